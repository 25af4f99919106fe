#include "analysis/packages.h"

#include "base/text.h"

#include <ctype.h>

/* The first marker found in a path decides. */
static const struct {
	const char *marker;
	const char *name; /* Or NULL: the folder that follows names the package... */
	enum origin origin;
	int skip; /* ...after this many others. */
} file_rules[] = {
	{ "/rustc/", "std", ORIGIN_RUNTIME, 0 },
	{ "/rustlib/src/", "std", ORIGIN_RUNTIME, 0 },
	{ "/rust/deps/", NULL, ORIGIN_RUNTIME, 0 },
	{ "/registry/src/", NULL, ORIGIN_DEPENDENCY, 1 },
	{ "/git/checkouts/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "/pkg/mod/", NULL, ORIGIN_DEPENDENCY, 2 },
	{ "node_modules/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "site-packages/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "dist-packages/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "/vendor/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "third_party/", NULL, ORIGIN_DEPENDENCY, 0 },
	{ "/lib/python", "python", ORIGIN_RUNTIME, 0 },
	{ "<frozen ", "python", ORIGIN_RUNTIME, 0 },
	{ "node:", "node", ORIGIN_RUNTIME, 0 },
	{ "/include/c++/", "std", ORIGIN_RUNTIME, 0 },
	{ "sysdeps/", "libc", ORIGIN_SYSTEM, 0 },
	{ "nptl/", "libc", ORIGIN_SYSTEM, 0 },
	{ "malloc/malloc.c", "libc", ORIGIN_SYSTEM, 0 },
	{ "/glibc-", "libc", ORIGIN_SYSTEM, 0 },
	{ "/usr/include/", NULL, ORIGIN_DEPENDENCY, 0 },
};

static const char system_libraries[] =
	"libc libm libpthread librt libdl libresolv ld ld-linux* ld-musl* [vdso] linux-vdso "
	"libsystem_* ntdll kernel32";
static const char runtime_libraries[] =
	"libstdc++ libc++* libgcc_s libstd-* libjvm libjava libpython* python* node libnode libv8*";

static const char runtime_roots[] =
	"std core alloc __rustc compiler_builtins panic_unwind __gnu_cxx __cxxabiv1 v8 node";

/* For traces that name no files. */
static const char dependency_roots[] =
	"tokio* mio futures* hyper* h2 http http_body* httparse axum* tower* tonic* prost* actix* "
	"reqwest rustls* webpki ring openssl* aws_* serde* tracing* log bytes hashbrown indexmap "
	"smallvec slab sharded_slab parking_lot* lock_api crossbeam* rayon* dashmap once_cell "
	"pin_project* async_* socket2 libc nix rustix regex* aho_corasick memchr rand rand_* time "
	"chrono matchit sqlx* diesel redis anyhow backtrace flate2 miniz_oxide zstd* nu_ansi_term "
	"opentelemetry* boost absl folly google grpc* fmt spdlog asio tbb Eigen";

static const char go_library[] =
	"runtime internal sync net os io bufio bytes strings strconv fmt time context reflect sort "
	"slices maps math crypto encoding compress hash regexp unicode database log text html "
	"container errors path testing";
/* Profilers of Python often give a file's path from where it was imported. */
static const char python_library[] =
	"threading.py runpy.py socket.py socketserver.py selectors.py ssl.py subprocess.py "
	"contextlib.py functools.py asyncio/* concurrent/futures/* multiprocessing/* importlib/* "
	"json/__init__.py json/encoder.py json/decoder.py re/_* logging/__init__.py";
static const char java_library[] = "java javax jdk sun scala kotlin";
static const char hosted_packages[] =
	"golang.org/* google.golang.org/* go.uber.org/* go.opentelemetry.io/* gopkg.in/* "
	"io.netty* io/netty* io.grpc* io/grpc* org.apache* org/apache* org.eclipse* org/eclipse* "
	"org.springframework* org/springframework* org.hibernate* org/hibernate* com.google* "
	"com/google* com.fasterxml* com/fasterxml*";

static struct package
named(enum origin origin, const char *name)
{
	return (struct package){ origin, { name, strlen(name) } };
}

/* "tokio" of "tokio-1.50.0/src", "libc" of "libc-2.31.so", "gin" of "gin@v1.9.1". */
static struct piece
unversioned(const char *text)
{
	struct piece name = { text, text[0] ? 1 + strcspn(text + 1, "/@.") : 0 };

	for (size_t i = 1; i < name.size; i++)
		if (text[i] == '-' && isdigit((unsigned char) text[i + 1]))
			name.size = i;
	return name;
}

struct package
package_of_file(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(file_rules); i++) {
		const char *at = strstr(path, file_rules[i].marker);

		if (!at)
			continue;
		if (file_rules[i].name)
			return named(file_rules[i].origin, file_rules[i].name);
		/* One package may lie within another's folder. */
		for (const char *inner = at; inner; inner = strstr(at + 1, file_rules[i].marker))
			at = inner;
		at += strlen(file_rules[i].marker);
		for (int skipped = 0; skipped < file_rules[i].skip; skipped++) {
			const char *slash = strchr(at, '/');

			if (slash && !memchr(at, '@', (size_t) (slash - at)))
				at = slash + 1;
		}
		return (struct package){ file_rules[i].origin, unversioned(at) };
	}
	if (ends_with(path, ".py") &&
	    is_listed(python_library, (struct piece){ path, strlen(path) }))
		return named(ORIGIN_RUNTIME, "python");
	return named(ORIGIN_OWN, "");
}

struct package
package_of_library(const char *path)
{
	struct package package = { ORIGIN_OWN, unversioned(base_name(path)) };

	if (is_listed(system_libraries, package.name))
		package.origin = ORIGIN_SYSTEM;
	else if (is_listed(runtime_libraries, package.name))
		package.origin = ORIGIN_RUNTIME;
	else if ((starts_with(path, "/usr/lib") || starts_with(path, "/lib")) &&
		 strstr(path, ".so"))
		package.origin = ORIGIN_DEPENDENCY;
	else if (package_of_file(path).origin != ORIGIN_OWN)
		return package_of_file(path);
	return package;
}

struct package
package_of_root(struct piece root)
{
	if (is_listed("core alloc __rustc", root))
		return named(ORIGIN_RUNTIME, "std");
	if (is_listed("JavaCalls JavaThread", root))
		return named(ORIGIN_RUNTIME, "java");
	if (is_listed(runtime_roots, root))
		return (struct package){ ORIGIN_RUNTIME, root };
	return (struct package){ is_listed(dependency_roots, root) ? ORIGIN_DEPENDENCY : ORIGIN_OWN,
				 root };
}

bool
is_recorder_crate(struct piece root)
{
	return is_listed("dial9 dial9_* pprof", root);
}

/* "net/http" of "net/http.(*conn).serve". */
static struct piece
import_path(const char *name)
{
	const char *slash = memrchr(name, '/', strcspn(name, "([ "));
	const char *last = slash ? slash : name;

	return (struct piece){ name, (size_t) (last - name) + strcspn(last, ".") };
}

struct package
package_of_name(const char *name)
{
	struct piece whole = { name, strlen(name) }, first = { name, strcspn(name, "./") };
	bool is_path = name[first.size] && (!strchr(name, ':') || strstr(name, ":."));

	if (is_libc_name(name))
		return named(ORIGIN_SYSTEM, "libc");
	if (is_listed("Py* _Py*", whole) && !is_path)
		return named(ORIGIN_RUNTIME, "python");
	if (is_listed("(root)", whole))
		return named(ORIGIN_RUNTIME, "");
	if (is_listed("Builtins_* Builtin:* uv_* (program) (idle) (garbage*", whole))
		return named(ORIGIN_RUNTIME, "node");
	if (is_listed(
		    "Interpreter call_stub java_start JavaMain JVM_* jni_* Java_java_* Java_sun_* "
		    "itable_stub vtable_stub",
		    whole))
		return named(ORIGIN_RUNTIME, "java");
	if (is_listed("_Unwind_* __cxa_* __rust_* __rdl_*", whole))
		return named(ORIGIN_RUNTIME, "std");
	if (is_listed("syscall.* internal/runtime/syscall.* runtime/internal/syscall.*", whole))
		return named(ORIGIN_SYSTEM, "syscall");
	if (is_listed(hosted_packages, whole)) {
		const char *second = name + first.size + 1;

		return (struct package){ ORIGIN_DEPENDENCY,
					 is_listed("io org com", first)
						 ? (struct piece){ second, strcspn(second, "./") }
						 : import_path(name) };
	}
	if (is_path && is_listed(go_library, first))
		return (struct package){ ORIGIN_RUNTIME, import_path(name) };
	if (is_path && (is_listed(java_library, first) || starts_with(name, "Ljava/")))
		return named(ORIGIN_RUNTIME, "java");
	/* Folded stacks put the file in the name. */
	return package_of_file(name);
}
