/* Time as it passes for the program, not for a trace. */
#ifndef TRAWL_BASE_CLOCK_H
#define TRAWL_BASE_CLOCK_H

#include "base/units.h"

#include <time.h>

/* Nanoseconds since some moment in the past. It never goes back. */
static inline int64_t
clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

#endif
