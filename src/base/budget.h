/* The memory that trawl may use. Use is what the kernel says the process holds, which is what the
 * box feels: it takes in the allocator's waste and the libraries, as counting would not. */
#ifndef TRAWL_BASE_BUDGET_H
#define TRAWL_BASE_BUDGET_H

#include <stdint.h>

enum pressure {
	PRESSURE_NONE,
	PRESSURE_HIGH, /* Keep no more events: the rest is for symbols, finishing and queries. */
	PRESSURE_FULL, /* Read nothing more. */
};

/* Half of what the machine, or the tightest cgroup around this process, has available. */
uint64_t budget_default(void);

/* Takes a few microseconds. */
enum pressure budget_pressure(uint64_t limit);

#endif
