#include "testing.h"

#include "analysis/cache.h"

#include <stdbool.h>

struct value {
	size_t size;
	bool freed;
};

static void
free_value(void *value)
{
	assert_false(((struct value *) value)->freed);
	((struct value *) value)->freed = true;
}

static size_t
measure_value(const void *value)
{
	return ((const struct value *) value)->size;
}

static struct cache_entry *
add(struct cache *cache, uint64_t key, struct value *value)
{
	return cache_add(cache, (struct cache_entry){ .key = key,
						      .value = value,
						      .free = free_value,
						      .measure = measure_value });
}

TEST(the_least_recently_used_goes_first)
{
	struct value values[] = { { .size = 40 }, { .size = 40 }, { .size = 40 } };
	struct cache cache = { .limit = 100 };

	cache_release(&cache, add(&cache, 0, &values[0]));
	cache_release(&cache, add(&cache, 1, &values[1]));
	cache_release(&cache, cache_find(&cache, 0));
	cache_release(&cache, add(&cache, 2, &values[2]));
	assert_true(!values[0].freed && values[1].freed && !values[2].freed);
	assert_null(cache_find(&cache, 1));
	cache_free(&cache);
	assert_true(values[0].freed && values[2].freed);
}

TEST(a_value_in_use_stays_and_is_measured_afterwards)
{
	struct value small = { .size = 10 }, growing = { .size = 10 };
	struct cache cache = { .limit = 100 };
	struct cache_entry *first = add(&cache, 1, &growing), *second = cache_find(&cache, 1);

	growing.size = 1000;
	cache_release(&cache, add(&cache, 2, &small));
	cache_release(&cache, first);
	assert_false(growing.freed);
	cache_release(&cache, second);
	assert_true(growing.freed && !small.freed);
	cache_free(&cache);
}

TEST(small_values_are_bounded_in_number)
{
	struct value values[CACHE_ENTRIES + 1] = { 0 };
	struct cache cache = { .limit = 100 };

	for (size_t at = 0; at < COUNT_OF(values); at++)
		cache_release(&cache, add(&cache, at, &values[at]));
	assert_true(values[0].freed && !values[1].freed);
	cache_free(&cache);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_least_recently_used_goes_first),
		cmocka_unit_test(a_value_in_use_stays_and_is_measured_afterwards),
		cmocka_unit_test(small_values_are_bounded_in_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
