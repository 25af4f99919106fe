/* Quantities as they are read and typed. */
#include "testing.h"

#include "base/memory.h"
#include "base/units.h"

TEST(durations_have_three_digits)
{
	static const struct {
		int64_t value;
		const char *text;
	} cases[] = {
		{ 0, "0 ns" },
		{ 999, "999 ns" },
		{ 1000, "1.00 us" },
		{ 9996, "10.0 us" },
		{ 99960, "100 us" },
		{ 999600, "1.00 ms" },
		{ 179400000, "179 ms" },
		{ -4710000000, "-4.71 s" },
		{ 119 * SECOND, "119 s" },
		{ HOUR - 1, "59m 59s" },
		{ -125 * SECOND, "-2m 05s" },
		{ 62 * MINUTE, "1h 02m" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(format_duration(cases[i].value).text, cases[i].text);
}

TEST(sizes_and_counts_read_well)
{
	assert_string_equal(format_bytes(512).text, "512 B");
	assert_string_equal(format_bytes(1000).text, "0.98 KiB");
	assert_string_equal(format_bytes(1.5 * 1024 * 1024).text, "1.50 MiB");
	assert_string_equal(format_count(999).text, "999");
	assert_string_equal(format_count(31004).text, "31,004");
	assert_string_equal(format_count(-123456789).text, "-123,456,789");
	assert_string_equal(format_count(1234.5).text, "1,234.50");
	assert_string_equal(format_value(UNIT_NANOSECONDS, 2.5e6).text, "2.50 ms");
}

TEST(durations_parse_exactly)
{
	static const struct {
		const char *text;
		int64_t value;
	} cases[] = {
		{ "250us", 250000 },      { "250µs", 250000 },
		{ "1.5 s", 1500000000 },  { "3.8", 3800000000 },
		{ "2m", 2 * MINUTE },     { "2ms", 2000000 },
		{ "1h30m", 90 * MINUTE }, { "2m 05s", 125 * SECOND },
		{ ".5ms", 500000 },       { "86400.000000001s", 86400 * SECOND + 1 },
	};
	static const char *const wrong[] = {
		"",    "s",   ".",         "-1s",   "1e3",         "0x10",
		"nan", "inf", "5 parsecs", "1.2.3", "9999999999h",
	};
	int64_t value;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(parse_duration(cases[i].text, &value));
		assert_int_equal(value, cases[i].value);
	}
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		if (parse_duration(wrong[i], &value))
			fail_msg("accepted '%s'", wrong[i]);
}

TEST(sizes_and_counts_parse_exactly)
{
	static const char *const wrong[] = {
		"", "M", "-1", "+1", "1X", "1e3", "0x10", "1MB2", "99999999999999999999",
	};
	uint64_t bytes;
	int64_t count;

	assert_true(parse_bytes("4096", &bytes) && bytes == 4096);
	assert_true(parse_bytes("512m", &bytes) && bytes == 512 << 20);
	assert_true(parse_bytes("2GiB", &bytes) && bytes == UINT64_C(2) << 30);
	assert_true(parse_bytes("1.5 GB", &bytes) && bytes == 3 << 29);
	assert_true(parse_count("010", &count) && count == 10);
	assert_false(parse_count("1.5", &count));
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		if (parse_bytes(wrong[i], &bytes) || parse_count(wrong[i], &count))
			fail_msg("accepted '%s'", wrong[i]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_have_three_digits),
		cmocka_unit_test(sizes_and_counts_read_well),
		cmocka_unit_test(durations_parse_exactly),
		cmocka_unit_test(sizes_and_counts_parse_exactly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
