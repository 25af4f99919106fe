/* Whose code a function is, guessed from names, files and libraries, and so which few frames of a
 * deep stack tell its story. */
#ifndef TRAWL_ANALYSIS_ORIGIN_H
#define TRAWL_ANALYSIS_ORIGIN_H

#include "model/trace.h"

enum origin {
	ORIGIN_OWN,        /* The application's. */
	ORIGIN_DEPENDENCY, /* A crate, package or library that it uses. */
	ORIGIN_RUNTIME,    /* Its language's standard library or virtual machine. */
	ORIGIN_SYSTEM,     /* The C library, and whatever else wraps system calls. */
	ORIGIN_KERNEL,
};

/* The guesses for one trace, which must outlive them. Threads may share them. */
struct origins;

/* Costs one pass over the frames; each function is then judged when first asked about. `own`,
 * unless it is NULL, empty or invalid, is a pattern for the names, files or libraries of the
 * application's functions, and replaces the guess. */
struct origins *origins_new(const struct trace *trace, const char *own);

/* NULL is ignored. */
void origins_free(struct origins *origins);

/* In bytes. */
size_t origins_size(const struct origins *origins);

enum origin origin_of(const struct origins *origins, function_id function);

/* As stack_wait_reason(), which reads many names. */
enum wait_reason cached_wait_reason(const struct origins *origins, stack_id stack);

/* The crate, package or library: "tokio", "net/http", "libc", "kernel"; or "" if unknown. */
struct figure origin_package(const struct origins *origins, function_id function);

/* The frames that sum up a stack. Each is 0 if the stack has no such frame. */
struct landmarks {
	frame_id own;   /* The innermost of the application's. */
	frame_id call;  /* The outermost of the system frames at the leaf end: "socket". */
	frame_id cause; /* The innermost kernel frame that is not the scheduler's, nor on the way
			 * in from user space: "synchronize_rcu". */
	frame_id leaf;
};

struct landmarks stack_landmarks(const struct origins *origins, stack_id stack);

/* Whether a kernel function only enters the kernel or puts a thread to sleep, and so says nothing
 * of why. */
bool is_kernel_plumbing(const char *name);

/* Whether the stack of a context switch shows that the kernel took the CPU away. */
bool is_preemption(const struct trace *trace, stack_id stack);

#endif
