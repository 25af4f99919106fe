/* Usage, levels, surveys and matching polls, each against a plain scan of every row. */
#include "testing.h"

#include "random_trace.h"

#include "analysis/poll_match.h"
#include "analysis/survey.h"

#include <math.h>

static bool
is_within(struct range slice, struct range range)
{
	if (slice.start == slice.end)
		return slice.start >= range.start && slice.start <= range.end;
	if (range.start == range.end)
		return slice.start <= range.start && slice.end > range.start;
	return slice.start < range.end && slice.end > range.start;
}

static int64_t
check_coverage(const struct table *slices, struct range range, struct coverage got)
{
	int64_t count[2] = { 0 }, time[2] = { 0 }, longest = NONE, widest = 0;

	for (size_t row = 0; row < slices->count; row++) {
		struct range slice = slice_range(slices, row);
		bool unfinished = table_get(slices, SLICE_STATE, row) != SLICE_COMPLETE;
		int64_t inside = MIN(slice.end, range.end) - MAX(slice.start, range.start);

		if (!is_within(slice, range))
			continue;
		count[unfinished]++;
		time[unfinished] += inside;
		widest = MAX(widest, inside);
		longest = unfinished ? longest : MAX(longest, slice.end - slice.start);
	}
	assert_int_equal(got.count, count[0]);
	assert_int_equal(got.time, time[0]);
	assert_int_equal(got.unfinished, count[1]);
	assert_int_equal(got.unfinished_time, time[1]);
	if (widest > 0)
		assert_int_equal(
			range_overlap(slice_range(slices, slices_dominant(slices, range)), range),
			widest);
	return longest;
}

static int64_t
naive_peak(const struct table *levels, struct range range)
{
	int64_t before = NONE, peak = NONE;

	for (size_t row = 0; row < levels->count; row++) {
		int64_t time = table_get(levels, LEVEL_TIME, row);
		int64_t value = table_get(levels, LEVEL_VALUE, row);

		if (time <= range.start)
			before = value;
		if (time >= range.start && time <= range.end)
			peak = MAX(peak, value);
	}
	return MAX(before, peak);
}

static double
naive_on_cpu(const struct table *actives, struct range range)
{
	double known = 0, off = 0;

	for (size_t row = 0; row < actives->count; row++) {
		double inside = (double) range_overlap(slice_range(actives, row), range);

		if (inside == 0 || table_get(actives, ACTIVE_OFF_CPU, row) == NONE)
			continue;
		known += inside;
		off += inside * (double) table_get(actives, ACTIVE_OFF_CPU, row) /
		       (double) table_get(actives, SLICE_DURATION, row);
	}
	return known > 0 ? 1 - off / known : -1;
}

TEST(usage_agrees_with_a_scan)
{
	uint64_t seed = 1;
	struct trace *trace = random_trace(&seed);

	for (int round = 0; round < 400; round++) {
		struct range range = random_range(&seed, trace);

		array_each (track, &trace->tracks) {
			struct usage usage = track_usage(track, range);

			check_coverage(&track->parks, range, usage.parks);
			assert_int_equal(usage.longest_poll,
					 check_coverage(&track->polls, range, usage.polls));
			assert_int_equal(usage.deepest_queue, naive_peak(&track->queue, range));
			assert_true(fabs(usage.on_cpu - naive_on_cpu(&track->actives, range)) <
				    1e-4);
		}
	}
	trace_release(trace);
}

TEST(cells_tile_their_window)
{
	static const int64_t lengths[] = { 70, MICROSECOND + 1, HOUR, INT64_C(1) << 61 };

	for (size_t i = 0; i < COUNT_OF(lengths); i++) {
		struct range window = { 12345, 12345 + lengths[i] };
		int64_t next = window.start;

		for (int x = 0; x < 70; x++) {
			struct range cell = window_cell(window, 70, x);

			assert_int_equal(cell.start, next);
			assert_in_range(cell.end - cell.start, lengths[i] / 70,
					lengths[i] / 70 + 1);
			assert_int_equal(window_locate(window, 70, cell.start), x);
			assert_int_equal(window_locate(window, 70, cell.end - 1), x);
			next = cell.end;
		}
		assert_int_equal(next, window.end);
		assert_int_equal(window_locate(window, 70, window.start - 1), -1);
		assert_int_equal(window_locate(window, 70, window.end), 69);
		assert_int_equal(window_locate(window, 70, window.end + 1), 70);
	}
}

TEST(a_survey_loses_no_time_and_no_stall)
{
	uint64_t seed = 2;
	struct trace *trace = random_trace(&seed);
	struct range whole = { trace->start, trace->end };
	struct survey *survey = survey_new(trace, NULL, whole, 10, NULL);
	size_t *order = rank_tracks(trace, NULL, whole);
	int64_t longest = 0, marked = 0;
	double time = 0;

	array_each (track, &trace->tracks) {
		for (size_t row = 0; row < track->polls.count; row++) {
			time += (double) table_get(&track->polls, SLICE_DURATION, row);
			longest = MAX(longest, table_get(&track->polls, SLICE_DURATION, row));
		}
	}
	for (int x = 0; x < 10; x++) {
		struct range cell = window_cell(whole, 10, x);

		time -= survey->cells[x].busy * (double) (cell.end - cell.start) * 3;
		marked = MAX(marked, survey->cells[x].longest);
	}
	assert_true(fabs(time) < 1);
	assert_int_equal(marked, longest);
	assert_int_equal(longest_poll(trace, whole), longest);
	assert_int_equal(track_load(trace, &trace->tracks.items[order[0]], NULL, whole).longest,
			 longest);
	free(order);
	free(survey);
	trace_release(trace);
}

TEST(polls_match_by_task_or_site)
{
	uint64_t seed = 3;
	struct error error;
	struct trace *trace = random_trace(&seed);
	struct regex *regex = regex_compile("task 12$|b\\.rs", &error);
	struct poll_matcher matcher = poll_matcher_new(trace, regex);
	const struct table *polls = &trace->tracks.items[0].polls;
	size_t previous = 0, count = 0;
	struct table kept, dropped;

	poll_matcher_filter(&matcher, polls, false, &kept, NULL);
	poll_matcher_filter(&matcher, polls, true, &dropped, NULL);
	for (size_t row = 0; row < polls->count; row++) {
		int64_t task = table_get(polls, POLL_TASK, row);
		struct row_range after = { previous, polls->count }, upto = { 0, row + 1 };

		if (task != 12 && task % 3 != 1)
			continue;
		assert_int_equal(poll_matcher_find(&matcher, polls, after, false), row);
		assert_int_equal(poll_matcher_find(&matcher, polls, upto, true), row);
		assert_int_equal(table_get(&kept, POLL_TASK, count++), task);
		previous = row + 1;
	}
	assert_true(count > BLOCK_ROWS);
	assert_int_equal(kept.count, count);
	assert_int_equal(dropped.count, polls->count - count);
	table_free(&kept);
	table_free(&dropped);
	poll_matcher_free(&matcher);
	regex_free(regex);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(usage_agrees_with_a_scan),
		cmocka_unit_test(cells_tile_their_window),
		cmocka_unit_test(a_survey_loses_no_time_and_no_stall),
		cmocka_unit_test(polls_match_by_task_or_site),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
