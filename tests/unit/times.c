#include "testing.h"

#include "model/times.h"

#include <time.h>

#define START (1000 * SECOND)
#define MIDNIGHT (INT64_C(1775260800) * SECOND) /* date -u -d 2026-04-04 +%s */

/* Twenty seconds, with midnight in the middle. */
static struct trace
around_midnight(struct clock_anchor *anchor)
{
	*anchor = (struct clock_anchor){ START, MIDNIGHT - 10 * SECOND - START };
	return (struct trace){ .start = START,
			       .end = START + 20 * SECOND,
			       .anchors = { anchor, 1, 1 } };
}

TEST(ranges_are_read_in_every_style)
{
	static const struct {
		const char *text;
		int64_t start, end; /* In milliseconds from the start. */
	} cases[] = {
		{ "3.8s..3.9s", 3800, 3900 },
		{ "3.8 s .. 3900 ms", 3800, 3900 },
		{ "1+250ms", 1000, 1250 },
		{ "23:59:58.5..00:00:01", 8500, 11000 },
		{ "00:00+-5s", 5000, 15000 },
		{ "2026-04-04T02:00:00+02:00+-1s", 9000, 11000 },
		{ "2026-04-03 23:59:59 UTC..2026-04-04T00:00:00.25Z", 9000, 10250 },
	};
	struct clock_anchor anchor;
	struct trace trace = around_midnight(&anchor);
	struct range range;
	struct error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(check_range(cases[i].text, &error));
		assert_true(parse_range(&trace, TIME_RELATIVE, cases[i].text, &range, &error));
		assert_int_equal(range.start - START, cases[i].start * MILLISECOND);
		assert_int_equal(range.end - START, cases[i].end * MILLISECOND);
	}
	assert_true(parse_range(&trace, TIME_RELATIVE, "2s..", &range, &error));
	assert_int_equal(range.end, INT64_MAX);
}

TEST(bad_ranges_are_refused)
{
	static const char *const texts[] = { "",        "3s",   "2s..1s", "soon..",
					     "25:00..", "1s+-", "1e9..",  "9999-01-01T00:00.." };
	struct error error;
	int64_t time;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_false(check_range(texts[i], &error));
	assert_false(parse_time(&(struct trace){ 0 }, TIME_RELATIVE, "03:12:40", &time, &error));
	assert_non_null(strstr(error.message, "no wall clock"));
}

TEST(times_are_shown_to_the_resolution)
{
	struct clock_anchor anchor;
	struct trace trace = around_midnight(&anchor);
	int64_t time = START + 3812345678, read;
	struct error error;

	assert_string_equal(format_time(&trace, TIME_RELATIVE, time, MILLISECOND).text, "3.812 s");
	assert_string_equal(format_time(&trace, TIME_UNIVERSAL, time, SECOND).text, "23:59:53");
	assert_string_equal(format_date(&trace, TIME_RELATIVE, time).text,
			    "2026-04-03 23:59:53 UTC");
	setenv("TZ", "JST-9", 1);
	tzset();
	assert_string_equal(format_time(&trace, TIME_LOCAL, time, 20 * MILLISECOND).text,
			    "08:59:53.81");
	for (enum time_style style = TIME_RELATIVE; style <= TIME_LOCAL; style++) {
		assert_true(parse_time(&trace, style, format_time(&trace, style, time, 1).text,
				       &read, &error));
		assert_int_equal(read, time);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_are_read_in_every_style),
		cmocka_unit_test(bad_ranges_are_refused),
		cmocka_unit_test(times_are_shown_to_the_resolution),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
