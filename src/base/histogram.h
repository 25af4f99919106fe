/* The distribution of values that are not negative, in buckets that widen as they go up. A
 * percentile is within 2% of the truth, and the least and greatest values are exact. A zeroed
 * histogram is empty. */
#ifndef TRAWL_BASE_HISTOGRAM_H
#define TRAWL_BASE_HISTOGRAM_H

#include "base/array.h"

#include <stdint.h>

enum {
	HISTOGRAM_PRECISION = 5
}; /* Each doubling is cut into two to this many buckets. */

struct histogram {
	int64_t count, min, max;
	ARRAY(int64_t) buckets; /* Their counts. */
};

/* The usual figures. With a count of 0 the rest are NONE. */
struct spread {
	int64_t count, p50, p99, max;
};

/* Buckets are in the order of their values. */
static inline uint16_t
histogram_bucket(int64_t value)
{
	int shift = 63 - HISTOGRAM_PRECISION -
		    __builtin_clzll((uint64_t) value | 1U << HISTOGRAM_PRECISION);

	return (uint16_t) ((shift << HISTOGRAM_PRECISION) + (value >> shift));
}

/* The value in the middle of a bucket. */
int64_t histogram_value(uint16_t bucket);

/* A negative value, and so NONE, is ignored. */
void histogram_add(struct histogram *histogram, int64_t value);

/* Adds all of another's values. */
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* The least value that `percent` of all do not exceed, or NONE if there are none. */
int64_t histogram_percentile(const struct histogram *histogram, double percent);

struct spread histogram_spread(const struct histogram *histogram);

/* The same for values of which only the buckets were kept, which it reorders, and the greatest. */
struct spread spread_of_buckets(uint16_t *buckets, size_t count, int64_t max);

/* The true percentile, in linear time, of values that it reorders, none negative; NONE if there are
 * none. */
int64_t exact_percentile(int64_t *values, size_t count, double percent);

void histogram_free(struct histogram *histogram);

#endif
