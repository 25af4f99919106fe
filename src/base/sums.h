/* One duration always fits, but a sum of those that overlap has no bound: a million tasks that
 * each wait for three hours are already too much. */
#ifndef TRAWL_BASE_SUMS_H
#define TRAWL_BASE_SUMS_H

#include <stdint.h>

/* Stops at the largest value. `more` must not be negative. */
static inline int64_t
saturating_add(int64_t sum, int64_t more)
{
	return __builtin_add_overflow(sum, more, &sum) ? INT64_MAX : sum;
}

#endif
