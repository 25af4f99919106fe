#include "analysis/origin.h"

#include "analysis/packages.h"
#include "base/regex.h"
#include "base/text.h"
#include "model/vm.h"

#include <stdio.h>

/* What the trace's files say of a crate or namespace. Any one frame can mislead, since its file
 * may be a macro's or an inlined callee's, so the evidence is pooled. */
enum evidence {
	SEEN_LOCAL = 1 << 0,   /* One of its frames is in a file of no package. */
	SEEN_FOREIGN = 1 << 1, /* One of its frames is in some package's file. */
	SEEN_PACKAGE = 1 << 2, /* A package's folder bears its name. */
};

struct origins {
	const struct trace *trace;
	struct regex *own;
	struct map crates;    /* Evidence, by crate_key(). */
	string_id *files;     /* For each function, its file or one of its frames'. */
	bool has_local_crate; /* So the application's files are known. */
	bool has_local_script;
	bool is_rust;
	bool is_machine; /* A virtual machine logged its code, so what is not script is its own. */
	atomic_uchar *verdicts; /* For each function, its origin plus one; 0 until it is judged. */
	atomic_uchar *reasons;  /* Likewise, for each stack's reason to wait. */
};

/* A package's hyphens are its crate's underscores. */
static uint64_t
crate_key(struct piece name)
{
	char text[64];
	size_t size = MIN(name.size, sizeof(text));

	for (size_t i = 0; i < size; i++)
		text[i] = (char) (name.text[i] == '-' ? '_' : name.text[i]);
	return hash_bytes(text, size);
}

static void
note(struct origins *origins, struct piece crate, enum evidence evidence)
{
	uint64_t key = crate_key(crate);

	map_put(&origins->crates, key, map_get(&origins->crates, key) | evidence);
}

/* SEEN_LOCAL or SEEN_FOREIGN, worked out once for each file. */
static enum evidence
file_evidence(struct origins *origins, string_id file, uint8_t *seen)
{
	if (!seen[file]) {
		struct package package = package_of_file(trace_text(origins->trace, file));

		seen[file] = package.origin == ORIGIN_OWN ? SEEN_LOCAL : SEEN_FOREIGN;
		if (package.origin != ORIGIN_OWN)
			note(origins, package.name, SEEN_PACKAGE);
	}
	return seen[file];
}

static void
weigh_frame(struct origins *origins, const struct frame *frame, uint8_t *seen)
{
	const struct function *function = &origins->trace->stacks.functions.items[frame->function];
	string_id file = function->file ? function->file : frame->file;
	string_id *kept = &origins->files[frame->function];
	enum evidence evidence;
	struct name_roots roots;

	if (!file || file == *kept || function->flags & FUNCTION_KERNEL)
		return;
	evidence = file_evidence(origins, file, seen);
	origins->has_local_script |= evidence == SEEN_LOCAL && function->flags & FUNCTION_SCRIPT &&
				     strchr(trace_text(origins->trace, file), '/');
	if (*kept && (evidence == SEEN_FOREIGN || seen[*kept] == SEEN_LOCAL))
		return;
	*kept = file;
	roots = name_roots(trace_text(origins->trace, function->name));
	/* A trait's implementation may be in either crate, so it says nothing against the type's.
	 */
	if (roots.type.size > 0)
		note(origins, roots.type, evidence);
	else if (roots.trait.size > 0 && evidence == SEEN_FOREIGN)
		note(origins, roots.trait, evidence);
	if (evidence == SEEN_LOCAL && roots.type.size > 0 && !origins->has_local_crate)
		origins->has_local_crate = !is_recorder_crate(roots.type);
}

/* Rust's own library and a majority of paths, among a spread of the functions. */
static bool
is_mostly_rust(const struct trace *trace)
{
	size_t count = trace->stacks.functions.count, paths = 0, plain = 0;
	bool has_core = false;

	for (size_t id = 1; id < count; id += 1 + count / 4096) {
		const char *name = function_name(trace, (function_id) id);

		if (trace->stacks.functions.items[id].flags & (FUNCTION_KERNEL | FUNCTION_UNNAMED))
			continue;
		*(strstr(name, "::") ? &paths : &plain) += 1;
		has_core |= strstr(name, "core::") || strstr(name, "{{closure}}");
	}
	return has_core && paths > plain;
}

struct origins *
origins_new(const struct trace *trace, const char *own)
{
	struct origins *origins = allocate(1, sizeof(*origins));
	uint8_t *seen = allocate(trace->strings.texts.count, sizeof(*seen));
	struct error ignored;

	origins->trace = trace;
	origins->own = own && *own ? regex_compile(own, &ignored) : NULL;
	origins->files = allocate(trace->stacks.functions.count, sizeof(*origins->files));
	origins->verdicts = allocate(trace->stacks.functions.count, sizeof(*origins->verdicts));
	origins->reasons = allocate(trace->stacks.nodes.count, sizeof(*origins->reasons));
	origins->is_rust = is_mostly_rust(trace);
	origins->is_machine = trace_role_type(trace, ROLE_CODE);
	array_each (frame, &trace->stacks.frames)
		weigh_frame(origins, frame, seen);
	free(seen);
	return origins;
}

void
origins_free(struct origins *origins)
{
	if (!origins)
		return;
	regex_free(origins->own);
	map_free(&origins->crates);
	free(origins->files);
	free(origins->verdicts);
	free(origins->reasons);
	free(origins);
}

size_t
origins_size(const struct origins *origins)
{
	return origins->trace->stacks.functions.count *
	       (sizeof(*origins->files) + sizeof(*origins->verdicts));
}

static struct package
guess_crate(const struct origins *origins, struct piece root)
{
	struct package package = package_of_root(root);
	uint64_t evidence = map_get(&origins->crates, crate_key(root));

	if (package.origin == ORIGIN_RUNTIME)
		return package;
	if (evidence & SEEN_PACKAGE || is_recorder_crate(root) ||
	    (evidence == SEEN_FOREIGN && origins->has_local_crate))
		package.origin = ORIGIN_DEPENDENCY;
	else if (evidence & SEEN_LOCAL)
		package.origin = ORIGIN_OWN;
	return package;
}

/* An implementation belongs to whichever of its type and trait is nearer the application: no
 * crate can implement anything for the crates that depend on it. */
static struct package
guess_path(const struct origins *origins, struct name_roots roots)
{
	struct package type, trait;

	if (roots.type.size == 0 || roots.trait.size == 0)
		return guess_crate(origins, roots.type.size > 0 ? roots.type : roots.trait);
	type = guess_crate(origins, roots.type);
	trait = guess_crate(origins, roots.trait);
	return trait.origin < type.origin ? trait : type;
}

static bool
is_c_source(const char *file)
{
	const char *dot = strrchr(file, '.');

	return dot && is_listed(".c .h .cc .cpp .S .s", (struct piece){ dot, strlen(dot) });
}

static struct package
guess_plain(const struct origins *origins, const char *name, const char *file)
{
	struct package by_file = package_of_file(file), by_name = package_of_name(name);

	if (by_file.origin != ORIGIN_OWN)
		return by_file;
	/* A script may call its own functions "read" or "path.join". */
	if (*file && !is_c_source(file) && !ends_with(file, ".go") && !ends_with(file, ".java"))
		return by_file;
	if (by_name.origin != ORIGIN_OWN || !origins->is_rust)
		return by_name;
	/* A Rust program builds the C that it depends on, so only the system's lacks files. */
	return *file ? (struct package){ ORIGIN_DEPENDENCY, { "C", 1 } }
		     : (struct package){ ORIGIN_SYSTEM, { "libc", 4 } };
}

/* Where every script is some package's, as when a tool is run, those are the application. */
static struct package
guess_in_machine(const struct origins *origins, function_id id, struct piece library)
{
	struct package package = package_of_file(trace_text(origins->trace, origins->files[id]));

	if (!(origins->trace->stacks.functions.items[id].flags & FUNCTION_SCRIPT))
		return (struct package){ ORIGIN_RUNTIME,
					 library.size ? library : (struct piece){ "v8", 2 } };
	if (package.origin == ORIGIN_DEPENDENCY && !origins->has_local_script)
		package.origin = ORIGIN_OWN;
	return package;
}

static struct package
guess(const struct origins *origins, function_id id)
{
	const struct trace *trace = origins->trace;
	const struct function *function = &trace->stacks.functions.items[id];
	const char *name = trace_text(trace, function->name);
	struct package library = package_of_library(trace_text(trace, function->library));
	struct name_roots roots;

	if (function->flags & FUNCTION_LABEL)
		return (struct package){ ORIGIN_OWN, { "", 0 } };
	if (function->flags & FUNCTION_KERNEL)
		return (struct package){ ORIGIN_KERNEL, { "kernel", 6 } };
	if (library.origin != ORIGIN_OWN)
		return library;
	if (origins->is_machine && !ends_with(trace_text(trace, function->library), ".node"))
		return guess_in_machine(origins, id, library.name);
	if (function->flags & FUNCTION_UNNAMED)
		return (struct package){ ORIGIN_DEPENDENCY, library.name };
	roots = name_roots(name);
	if (roots.type.size > 0 || roots.trait.size > 0)
		return guess_path(origins, roots);
	/* "<usize>::min" and the like: only the standard library has methods on primitives. */
	if (name[0] == '<' && strstr(name, ">::"))
		return (struct package){ ORIGIN_RUNTIME, { "std", 3 } };
	return guess_plain(origins, name, trace_text(trace, origins->files[id]));
}

static enum origin
judge(const struct origins *origins, function_id id)
{
	const struct trace *trace = origins->trace;
	const struct function *function = &trace->stacks.functions.items[id];
	const string_id texts[] = { function->name, function->library, origins->files[id] };
	enum origin origin = guess(origins, id).origin;

	/* Whoever groups the samples wants to see the groups, so they are never folded. */
	if (function->flags & FUNCTION_LABEL)
		return ORIGIN_OWN;
	if (!origins->own)
		return origin;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i] && regex_matches(origins->own, trace_text(trace, texts[i])))
			return ORIGIN_OWN;
	return origin == ORIGIN_OWN ? ORIGIN_DEPENDENCY : origin;
}

enum origin
origin_of(const struct origins *origins, function_id function)
{
	atomic_uchar *verdict = &origins->verdicts[function];

	if (!atomic_load_explicit(verdict, memory_order_relaxed))
		atomic_store_explicit(verdict, judge(origins, function) + 1, memory_order_relaxed);
	return atomic_load_explicit(verdict, memory_order_relaxed) - 1;
}

enum wait_reason
cached_wait_reason(const struct origins *origins, stack_id stack)
{
	atomic_uchar *reason = &origins->reasons[stack];

	if (!*reason)
		*reason = (unsigned char) (stack_wait_reason(origins->trace, stack) + 1);
	return *reason - 1;
}

struct figure
origin_package(const struct origins *origins, function_id function)
{
	struct piece name = guess(origins, function).name;
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), "%.*s",
		 (int) MIN(name.size, sizeof(figure.text)), name.text);
	return figure;
}

bool
is_kernel_plumbing(const char *name)
{
	return is_listed("schedule* __schedule* io_schedule* preempt_schedule* __cond_resched* "
			 "_cond_resched context_switch __switch_to* finish_task_switch* perf_* "
			 "__perf_* wait_for_co* __wait_* do_wait_for_common wait_woken entry_* "
			 "do_syscall_* x64_sys_call el0* invoke_syscall* do_el0_svc "
			 "syscall_exit_* exit_to_user_mode* irqentry_exit* [kernel]* 0x*",
			 (struct piece){ name, strlen(name) });
}

struct landmarks
stack_landmarks(const struct origins *origins, stack_id stack)
{
	const struct stacks *stacks = &origins->trace->stacks;
	struct landmarks marks = { .leaf = stacks->nodes.items[stack].frame };
	bool at_leaf_end = true;

	for (; stack && !marks.own; stack = stacks->nodes.items[stack].parent) {
		frame_id frame = stacks->nodes.items[stack].frame;
		function_id function = stacks->frames.items[frame].function;
		enum origin origin = origin_of(origins, function);

		if (origin == ORIGIN_OWN)
			marks.own = frame;
		else if (!at_leaf_end || stacks->functions.items[function].flags & FUNCTION_UNNAMED)
			continue;
		else if (origin == ORIGIN_SYSTEM)
			marks.call = frame;
		else if (origin != ORIGIN_KERNEL)
			at_leaf_end = false;
		else if (!marks.cause &&
			 !is_kernel_plumbing(function_name(origins->trace, function)))
			marks.cause = frame;
	}
	return marks;
}

/* It does so on its way back to user space. */
bool
is_preemption(const struct trace *trace, stack_id stack)
{
	const struct stacks *stacks = &trace->stacks;

	for (; stack; stack = stacks->nodes.items[stack].parent) {
		function_id function =
			stacks->frames.items[stacks->nodes.items[stack].frame].function;
		const char *name = function_name(trace, function);

		if (!(stacks->functions.items[function].flags & FUNCTION_KERNEL))
			return false;
		if (strstr(name, "exit_to_user_mode") || strstr(name, "irqentry_exit") ||
		    strstr(name, "preempt_schedule"))
			return true;
	}
	return false;
}
