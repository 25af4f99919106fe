#include "testing.h"

#include "analysis/names.h"
#include "analysis/origin.h"
#include "stack_fixture.h"

static const char *const shortenings[][2] = {
	{ "<a::B<T> as c::D>::f::{{closure}}", "B::f" },
	{ "shop::ddb::DdbClient::query::{{closure}}::{{closure}}", "DdbClient::query" },
	{ "<shop::Cart>::add::<u8>::{closure#0}", "Cart::add" },
	{ "<F as axum::handler::Handler<(M,T1),S>>::call", "Handler::call" },
	{ "<&mut a::B<fn() -> u8> as c::D>::f", "B::f" },
	{ "core::ptr::drop_in_place<a::B<c::D>>", "ptr::drop_in_place" },
	{ "core::fmt::num::<impl core::fmt::Debug for u8>::fmt", "u8::fmt" },
	{ "core::slice::<impl [T]>::iter", "slice::iter" },
	{ "core::ops::function::FnOnce::call_once{{vtable.shim}}", "FnOnce::call_once" },
	{ "a::b::c::h0123456789abcdef", "b::c" },
	{ "std::vector<int, std::allocator<int> >::operator[](unsigned long) const",
	  "vector::operator[]" },
	{ "oopDesc* Manager::copy<false>(oopDesc*)", "Manager::copy" },
	{ "(anonymous namespace)::Less::operator()(int, int) const &", "Less::operator()" },
	{ "std::operator<< <char>(std::ostream&, char const*)", "std::operator<<" },
	{ "operator new(unsigned long)", "operator new" },
	{ "Loop::is_dominator(Node*, Node*) [clone .part.114]", "Loop::is_dominator" },
	{ "void sort<int>(int*)", "sort" },
	{ "a::operators::add", "operators::add" },
	{ "net/http.(*conn).serve.func1", "conn.serve.func1" },
	{ "main.main.func2.1", "main.main.func2" },
	{ "github.com/a/b.Map[go.shape.int].Get", "Map.Get" },
	{ "runtime/pprof.StopCPUProfile", "pprof.StopCPUProfile" },
	{ "java.util.HashMap.get(java.lang.Object)", "HashMap.get" },
	{ "java/util/HashMap.<init>", "HashMap.<init>" },
	{ "Ljava/lang/Thread;::run", "Thread::run" },
	{ "java/util/HashMap:.get", "HashMap.get" },
	{ "libc-2.15.so+0x36a93", "libc-2.15.so+0x36a93" },
	{ "org/shop/gen/Script_1", "Script_1" },
	{ "libc-2.15.so", "libc-2.15.so" },
	{ "Startup.prototype.observe", "Startup.observe" },
	{ "Module._extensions..js", "Module._extensions..js" },
	{ "JS:*parse /app/a.js:1:2", "parse" },
	{ "(garbage collector)", "(garbage collector)" },
	{ "loads (json/__init__.py:299)", "loads" },
	{ "__GI___socket", "socket" },
	{ "__GI___libc_write", "write" },
	{ "__writev", "writev" },
	{ "__memcpy_avx512_unaligned_erms", "memcpy" },
	{ "__libc_start_main", "__libc_start_main" },
	{ "__schedule", "__schedule" },
	{ "do_poll.constprop.0", "do_poll" },
	{ "[libc.so.6]", "[libc.so.6]" },
	{ "", "" },
};

TEST(names_shorten_by_structure)
{
	for (size_t i = 0; i < COUNT_OF(shortenings); i++) {
		struct buffer name = { 0 };

		short_name(&name, shortenings[i][0]);
		assert_string_equal(buffer_text(&name), shortenings[i][1]);
		buffer_free(&name);
	}
}

TEST(no_name_shortens_to_nothing)
{
	static const char *const parts[] = { "::", "<",  ">",     "(",  ")", "[", "{", " as ",
					     ".",  "/",  "a",     "__", " ", "*", "@", "operator",
					     "->", "JS", "impl ", ":",  "1", "&", ";", "__GI_" };
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		struct buffer name = { 0 }, brief = { 0 };

		for (uint64_t n = 1 + random_below(&seed, 8); n > 0; n--)
			buffer_add(&name, parts[random_below(&seed, COUNT_OF(parts))]);
		short_name(&brief, name.bytes);
		if (brief.size == 0 || name_roots(name.bytes).type.size > name.size)
			fail_msg("'%s'", name.bytes);
		buffer_free(&name);
		buffer_free(&brief);
	}
}

static void
check_origin(const struct trace *trace, const char *own, const char *name, enum origin origin,
	     const char *package)
{
	struct origins *origins = origins_new(trace, own);
	function_id function = find_function(trace, name);

	if (origin_of(origins, function) != origin)
		fail_msg("%s has origin %d, not %d", name, origin_of(origins, function), origin);
	assert_string_equal(origin_package(origins, function).text, package);
	origins_free(origins);
}

#define REGISTRY "/home/u/.cargo/registry/src/index-1/"

TEST(rust_is_judged_by_crate)
{
	struct trace *trace = TRACE_OF(
		"1 start_thread;core::ops::call|/rustc/1/library/core/src/ops.rs;"
		"dial9_core::run|/src/dial9/src/lib.rs;odd_one::run|" REGISTRY
		"odd-one-1.2.3/src/a.rs;"
		"odd_one::inlined|/srv/shop/src/a.rs;renamed::f|" REGISTRY "other-0.1.0/src/a.rs",
		"1 shop::in_macro|" REGISTRY
		"tokio-1.0.0/src/select.rs;shop::cart|/srv/shop/src/a.rs;"
		"<alloc::Box<T> as shop::Price>::get;<F as tokio::Task>::poll;sha_block|/ssl/sha.c");

	check_origin(trace, NULL, "start_thread", ORIGIN_SYSTEM, "libc");
	check_origin(trace, NULL, "core::ops::call", ORIGIN_RUNTIME, "std");
	check_origin(trace, NULL, "dial9_core::run", ORIGIN_DEPENDENCY, "dial9_core");
	check_origin(trace, NULL, "odd_one::inlined", ORIGIN_DEPENDENCY, "odd_one");
	check_origin(trace, NULL, "renamed::f", ORIGIN_DEPENDENCY, "renamed");
	check_origin(trace, NULL, "shop::in_macro", ORIGIN_OWN, "shop");
	check_origin(trace, NULL, "<alloc::Box<T> as shop::Price>::get", ORIGIN_OWN, "shop");
	check_origin(trace, NULL, "<F as tokio::Task>::poll", ORIGIN_DEPENDENCY, "tokio");
	check_origin(trace, NULL, "sha_block", ORIGIN_DEPENDENCY, "C");
	check_origin(trace, "^odd_one", "odd_one::run", ORIGIN_OWN, "odd_one");
	check_origin(trace, "^odd_one", "shop::cart", ORIGIN_DEPENDENCY, "shop");
	trace_release(trace);
}

TEST(other_languages_are_judged_by_name_file_and_library)
{
	struct trace *trace = TRACE_OF(
		"1 parse||/opt/app;inflate||/usr/lib/libz.so.1;qsort||/lib/libc-2.31.so;"
		"void std::sort<int>(int*);Server::run();hyper::serve",
		"1 main.main;net/http.(*conn).serve;syscall.Syscall;"
		"github.com/a/gin.Next|/go/pkg/mod/github.com/a/gin@v1.9.1/context.go",
		"1 read|/app/a.js;next|/app/node_modules/express/lib/a.js;emit|node:events",
		"1 java.lang.Thread.run;io.netty.Loop.run;com.shop.Cart.add",
		"1 get|/usr/lib/python3.11/site-packages/flask/app.py;loads|/usr/lib/python3.11/a.py");

	check_origin(trace, NULL, "parse", ORIGIN_OWN, "");
	check_origin(trace, NULL, "inflate", ORIGIN_DEPENDENCY, "libz");
	check_origin(trace, NULL, "qsort", ORIGIN_SYSTEM, "libc");
	check_origin(trace, NULL, "void std::sort<int>(int*)", ORIGIN_RUNTIME, "std");
	check_origin(trace, NULL, "Server::run()", ORIGIN_OWN, "Server");
	check_origin(trace, NULL, "hyper::serve", ORIGIN_DEPENDENCY, "hyper");
	check_origin(trace, NULL, "main.main", ORIGIN_OWN, "");
	check_origin(trace, NULL, "net/http.(*conn).serve", ORIGIN_RUNTIME, "net/http");
	check_origin(trace, NULL, "syscall.Syscall", ORIGIN_SYSTEM, "syscall");
	check_origin(trace, NULL, "github.com/a/gin.Next", ORIGIN_DEPENDENCY, "gin");
	check_origin(trace, NULL, "read", ORIGIN_OWN, "");
	check_origin(trace, NULL, "next", ORIGIN_DEPENDENCY, "express");
	check_origin(trace, NULL, "emit", ORIGIN_RUNTIME, "node");
	check_origin(trace, NULL, "java.lang.Thread.run", ORIGIN_RUNTIME, "java");
	check_origin(trace, NULL, "io.netty.Loop.run", ORIGIN_DEPENDENCY, "netty");
	check_origin(trace, NULL, "com.shop.Cart.add", ORIGIN_OWN, "");
	check_origin(trace, NULL, "get", ORIGIN_DEPENDENCY, "flask");
	check_origin(trace, NULL, "loads", ORIGIN_RUNTIME, "python");
	trace_release(trace);
}

TEST(landmarks_sum_up_a_blocked_stack)
{
	struct trace *trace = TRACE_OF(
		"1 start_thread;shop::main;tokio::poll;shop::query;mio::connect;__GI___socket;syscall;"
		"k:do_syscall_64;k:expand_fdtable;k:synchronize_rcu;k:__wait_rcu_gp;k:__schedule");
	struct origins *origins = origins_new(trace, NULL);
	int64_t stack = table_get(&trace->tracks.items[0].samples[0], SAMPLE_STACK, 0);
	struct landmarks marks = stack_landmarks(origins, (stack_id) stack);

	assert_string_equal(frame_name(trace, marks.own), "shop::query");
	assert_string_equal(frame_name(trace, marks.call), "__GI___socket");
	assert_string_equal(frame_name(trace, marks.cause), "synchronize_rcu");
	assert_string_equal(frame_name(trace, marks.leaf), "__schedule");
	assert_int_equal(stack_landmarks(origins, 0).leaf, 0);
	origins_free(origins);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_shorten_by_structure),
		cmocka_unit_test(no_name_shortens_to_nothing),
		cmocka_unit_test(rust_is_judged_by_crate),
		cmocka_unit_test(other_languages_are_judged_by_name_file_and_library),
		cmocka_unit_test(landmarks_sum_up_a_blocked_stack),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
