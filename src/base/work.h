/* Long work: telling how far it has got, stopping it, and spreading it over the cores. */
#ifndef TRAWL_BASE_WORK_H
#define TRAWL_BASE_WORK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Shared by the thread that works and the one that watches. A zeroed one is ready for use. */
struct progress {
	atomic_bool cancelled;
	atomic_uint_fast64_t done, total; /* In any one unit; the total is 0 while unknown. */
};

/* Whether the work should stop. Work with no progress (NULL) always runs to its end. */
static inline bool
is_cancelled(const struct progress *progress)
{
	return progress && atomic_load_explicit(&progress->cancelled, memory_order_relaxed);
}

/* How many threads parallel_for() uses: TRAWL_THREADS, or else the CPUs allowed, up to four,
 * since the rest of the machine has a service to run. */
size_t thread_limit(void);

/* Starts a thread with asynchronous signals blocked, leaving them to the main thread. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *context);

/* Calls run(context, 0) to run(context, count - 1), starting them in order, on this thread and
 * others. Returns when all have finished. */
void parallel_for(size_t count, void (*run)(void *context, size_t item), void *context);

#endif
