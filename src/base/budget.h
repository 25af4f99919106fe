/* The memory that trawl may use. Use is what the kernel says the process holds, which is what the
 * box feels: it takes in the allocator's waste and the libraries, as counting would not. */
#ifndef TRAWL_BASE_BUDGET_H
#define TRAWL_BASE_BUDGET_H

#include "base/error.h"

#include <stdint.h>

enum pressure {
	PRESSURE_NONE,
	PRESSURE_HIGH, /* Keep no more events: the rest is for symbols, finishing and queries. */
	PRESSURE_FULL, /* Read nothing more. */
};

/* Half of what the machine has available, or of what a cgroup or ulimit leaves this process.
 * It is never too little for a small trace. */
uint64_t budget_default(void);

/* The same with no floor, and with /proc and /sys taken from under `root`. */
uint64_t budget_under(const char *root);

/* As if `owed` more bytes were in use. Takes a few microseconds. */
enum pressure budget_pressure(uint64_t limit, uint64_t owed);

/* Watches over work on a loaded trace from another thread, which calls `exceeded` once if the
 * process outgrows the limit. Work may always take a few megabytes, however little is left. */
struct budget_guard *budget_guard_start(uint64_t limit, void (*exceeded)(void *context),
					void *context);

/* Says that the work did not fit, and what to do. Returns false. */
bool fail_over_budget(struct error *error, uint64_t limit);

/* Returns whether `exceeded` was called. */
bool budget_guard_finish(struct budget_guard *guard);

#endif
