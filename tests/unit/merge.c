#include "testing.h"

#include "base/merge.h"

enum {
	TABLES = 4,
	KEY = 0,
	ORDER
};

struct planted {
	int64_t key, order;
};

static int
compare_planted(const void *left, const void *right)
{
	const struct planted *a = left, *b = right;

	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->order, b->order);
}

/* Keys drift upwards, and stray by up to `disorder`. */
static void
check_merge(uint64_t seed, uint64_t disorder)
{
	ARRAY(struct planted) wanted = { 0 };
	struct merge merge = { .consume = true };
	struct table tables[TABLES];

	for (struct table *table = tables; table < tables + TABLES; table++) {
		table_init(table, 2);
		for (int64_t row = (int64_t) random_below(&seed, 1500); row < 1200; row++) {
			struct planted planted = { row / 3 +
							   (int64_t) random_below(&seed, disorder),
						   (int64_t) wanted.count };

			array_push(&wanted, planted);
			table_append(table, planted.key, planted.order);
		}
		table_seal(table);
		merge_add(&merge, table);
	}
	array_sort(&wanted, compare_planted);
	array_each (planted, &wanted) {
		assert_true(merge_next(&merge));
		assert_int_equal(merge.key, planted->key);
		assert_int_equal(merge_get(&merge, ORDER), planted->order);
	}
	assert_false(merge_next(&merge));
	for (struct table *table = tables; table < tables + TABLES; table++)
		table_free(table);
	array_free(&wanted);
}

TEST(merging_is_a_stable_sort)
{
	for (uint64_t seed = 1; seed <= 40; seed++)
		check_merge(seed, (uint64_t) 1 << seed % 20);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(merging_is_a_stable_sort) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
