/* Packed tables must answer exactly as a plain array does. */
#include "testing.h"

#include "base/table.h"

enum {
	QUERIES = 200
};

static const size_t sizes[] = {
	0, 1, 3, BLOCK_ROWS - 1, BLOCK_ROWS, BLOCK_ROWS + 1, 4 * BLOCK_ROWS, 5 * BLOCK_ROWS + 77,
};

/* Values that need `bytes` bytes, with the extremes of that width among them, of which
 * `absent_percent` are NONE. */
static int64_t *
make_values(uint64_t *seed, size_t count, int bytes, uint64_t absent_percent)
{
	uint64_t mask = bytes == 8 ? UINT64_MAX : (UINT64_C(1) << 8 * bytes) - 1;
	uint64_t base = bytes == 8 ? 0 : random_next(seed) % 2000 - 1000;
	int64_t *values = allocate(count + 1, sizeof(*values));

	for (size_t i = 0; i < count; i++) {
		const uint64_t choices[] = { 0, mask, mask >> 1,
					     (mask >> 1) + (bytes == 8 ? 2 : 0) };
		uint64_t choice = random_below(seed, 20);
		uint64_t offset = choice < COUNT_OF(choices) ? choices[choice] : random_next(seed);

		values[i] = (int64_t) (base + (offset & mask));
		if (random_below(seed, 100) < absent_percent)
			values[i] = NONE;
	}
	return values;
}

static struct table
make_table(const int64_t *values, size_t count)
{
	struct table table;

	table_init(&table, 2);
	for (size_t i = 0; i < count; i++)
		table_append(&table, (int64_t) i, values[i]);
	table_seal(&table);
	return table;
}

static void
check_rows(const struct table *table, const int64_t *values, size_t first, size_t end,
	   int64_t floor)
{
	size_t found = end, found_last = end;
	int64_t max = NONE, read[BLOCK_ROWS];
	uint64_t sum = 0;

	for (size_t i = first; i < end; i++) {
		sum += values[i] == NONE ? 0 : (uint64_t) values[i];
		max = MAX(max, values[i]);
		if (values[i] > floor) {
			found = MIN(found, i);
			found_last = i;
		}
	}
	assert_int_equal(table_sum(table, 1, first, end), sum);
	assert_int_equal(table_max(table, 1, first, end), max);
	assert_int_equal(table_find(table, 1, first, end, floor), found);
	assert_int_equal(table_find_last(table, 1, first, end, floor), found_last);
	for (size_t row = first, count; row < end; row += count) {
		count = table_read(table, 1, row, end, read);
		assert_in_range(count, 1, end - row);
		assert_memory_equal(read, values + row, count * sizeof(*read));
	}
}

static void
check_shape(uint64_t *seed, size_t count, int bytes, uint64_t absent_percent)
{
	int64_t *values = make_values(seed, count, bytes, absent_percent);
	struct table table = make_table(values, count);

	assert_int_equal(table.count, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(table_get(&table, 1, i), values[i]);
	check_rows(&table, values, 0, count, NONE);
	for (int i = 0; i < QUERIES; i++) {
		size_t a = random_below(seed, count + 1), b = random_below(seed, count + 1);

		if (i % 4 == 0)
			b -= b % BLOCK_ROWS;
		check_rows(&table, values, MIN(a, b), MAX(a, b),
			   values[random_below(seed, count + 1)]);
	}
	table_free(&table);
	free(values);
}

TEST(queries_match_an_array)
{
	static const uint64_t absent_percents[] = { 0, 10, 99, 100 };
	uint64_t seed = 1;

	for (size_t size = 0; size < COUNT_OF(sizes); size++)
		for (int bytes = 0; bytes <= 8; bytes++)
			for (size_t i = 0; i < COUNT_OF(absent_percents); i++)
				check_shape(&seed, sizes[size], bytes, absent_percents[i]);
}

TEST(search_finds_the_first_of_equals)
{
	uint64_t seed = 2;

	for (size_t size = 0; size < COUNT_OF(sizes); size++) {
		size_t count = sizes[size], expected = 0;
		int64_t *values = allocate(count + 1, sizeof(*values)), last = -50;

		for (size_t i = 0; i < count; i++)
			values[i] = last += random_below(&seed, 100) == 0 ? 3 : 0;

		struct table table = make_table(values, count);

		for (int64_t value = -52; value < last + 3; value++) {
			while (expected < count && values[expected] < value)
				expected++;
			assert_int_equal(table_search(&table, 1, value), expected);
		}
		table_free(&table);
		free(values);
	}
}

TEST(a_late_column_is_absent_from_earlier_rows)
{
	for (size_t size = 0; size < COUNT_OF(sizes); size++) {
		int64_t early = (int64_t) sizes[size];
		struct table table;

		table_init(&table, 1);
		for (int64_t i = 0; i < early; i++)
			table_append(&table, i);
		assert_int_equal(table_add_column(&table), 1);
		for (int64_t i = early; i < early + 300; i++)
			table_append(&table, i, 2);
		table_seal(&table);
		for (size_t i = 0; i < table.count; i++) {
			assert_int_equal(table_get(&table, 0, i), i);
			assert_int_equal(table_get(&table, 1, i), i < sizes[size] ? NONE : 2);
		}
		assert_int_equal(table_sum(&table, 1, 0, table.count), 600);
		table_free(&table);
	}
}

TEST(joining_keeps_both_sets_of_columns)
{
	uint64_t seed = 3;
	int64_t *left = make_values(&seed, 700, 2, 0), *right = make_values(&seed, 700, 5, 10);
	struct table table = make_table(left, 700), extra = make_table(right, 700);

	table_join(&table, &extra);
	assert_int_equal(table.width, 4);
	for (size_t i = 0; i < 700; i++) {
		assert_int_equal(table_get(&table, 1, i), left[i]);
		assert_int_equal(table_get(&table, 3, i), right[i]);
	}
	table_free(&table);
	free(left);
	free(right);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(queries_match_an_array),
		cmocka_unit_test(search_finds_the_first_of_equals),
		cmocka_unit_test(a_late_column_is_absent_from_earlier_rows),
		cmocka_unit_test(joining_keeps_both_sets_of_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
