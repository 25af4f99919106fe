#include "base/histogram.h"

#include "base/table.h"

#include <math.h>

enum {
	FEW_VALUES = 64
}; /* Up to this many, sorting is quicker than counting. */

int64_t
histogram_value(uint16_t bucket)
{
	int shift = MAX((bucket >> HISTOGRAM_PRECISION) - 1, 0);
	int64_t least = (int64_t) (bucket - (shift << HISTOGRAM_PRECISION)) << shift;

	return least + (INT64_C(1) << shift) / 2;
}

void
histogram_add(struct histogram *histogram, int64_t value)
{
	if (value < 0)
		return;

	size_t bucket = histogram_bucket(value);

	if (bucket >= histogram->buckets.count)
		array_extend(&histogram->buckets, bucket + 1);
	histogram->buckets.items[bucket]++;
	histogram->min = histogram->count > 0 ? MIN(histogram->min, value) : value;
	histogram->max = MAX(histogram->max, value);
	histogram->count++;
}

void
histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	if (other->count == 0)
		return;
	array_extend(&histogram->buckets, other->buckets.count);
	for (size_t bucket = 0; bucket < other->buckets.count; bucket++)
		histogram->buckets.items[bucket] += other->buckets.items[bucket];
	histogram->min = histogram->count > 0 ? MIN(histogram->min, other->min) : other->min;
	histogram->max = MAX(histogram->max, other->max);
	histogram->count += other->count;
}

/* Counts from 1. */
static int64_t
rank_of(int64_t count, double percent)
{
	int64_t rank = (int64_t) ceil((double) count * percent / 100);

	return CLAMP(rank, 1, count);
}

int64_t
histogram_percentile(const struct histogram *histogram, double percent)
{
	if (histogram->count == 0)
		return NONE;

	int64_t rank = rank_of(histogram->count, percent);
	uint16_t bucket = histogram_bucket(histogram->min);

	if (rank == 1 || rank == histogram->count)
		return rank == 1 ? histogram->min : histogram->max;
	while ((rank -= histogram->buckets.items[bucket]) > 0)
		bucket++;

	int64_t value = histogram_value(bucket);

	return CLAMP(value, histogram->min, histogram->max);
}

struct spread
histogram_spread(const struct histogram *histogram)
{
	return (struct spread){ histogram->count, histogram_percentile(histogram, 50),
				histogram_percentile(histogram, 99),
				histogram->count > 0 ? histogram->max : NONE };
}

static struct spread
spread_of_few(uint16_t *buckets, size_t count, int64_t max)
{
	for (size_t next = 1; next < count; next++) {
		uint16_t bucket = buckets[next];
		size_t place = next;

		for (; place > 0 && buckets[place - 1] > bucket; place--)
			buckets[place] = buckets[place - 1];
		buckets[place] = bucket;
	}

	int64_t median = count > 1 ? histogram_value(buckets[(count - 1) / 2]) : max;

	return (struct spread){ (int64_t) count, MIN(median, max), max, max };
}

struct spread
spread_of_buckets(uint16_t *buckets, size_t count, int64_t max)
{
	struct histogram histogram = { 0 };

	if (count > 0 && count <= FEW_VALUES)
		return spread_of_few(buckets, count, max);
	for (size_t i = 0; i < count; i++)
		histogram_add(&histogram, MIN(histogram_value(buckets[i]), max));
	histogram.max = max;

	struct spread spread = histogram_spread(&histogram);

	histogram_free(&histogram);
	return spread;
}

/* Moves to the front the values that share a bucket with the one of a rank, and returns how many.
 * The rank becomes that among them. */
static size_t
narrow_to_rank(int64_t *values, size_t count, int64_t least, int64_t most, int64_t *rank)
{
	int64_t counts[64 << HISTOGRAM_PRECISION];
	size_t bucket = 0, kept = 0;

	memset(counts, 0, (histogram_bucket(most - least) + 1U) * sizeof(*counts));
	for (size_t i = 0; i < count; i++)
		counts[histogram_bucket(values[i] - least)]++;
	while (*rank > counts[bucket])
		*rank -= counts[bucket++];
	for (size_t i = 0; i < count; i++) {
		int64_t value = values[i];

		if (histogram_bucket(value - least) == bucket) {
			values[i] = values[kept];
			values[kept++] = value;
		}
	}
	return kept;
}

int64_t
exact_percentile(int64_t *values, size_t count, double percent)
{
	if (count == 0)
		return NONE;
	for (int64_t rank = rank_of((int64_t) count, percent);;) {
		int64_t least = values[0], most = values[0];

		for (size_t i = 1; i < count; i++) {
			least = MIN(least, values[i]);
			most = MAX(most, values[i]);
		}
		if (least == most || rank == (int64_t) count)
			return most;
		count = narrow_to_rank(values, count, least, most, &rank);
	}
}

void
histogram_free(struct histogram *histogram)
{
	array_free(&histogram->buckets);
	*histogram = (struct histogram){ 0 };
}
