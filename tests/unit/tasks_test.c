/* Holds the figures of tasks, and the stretches of their lives, to naive ones. */
#include "testing.h"

#include "analysis/task_measure.h"
#include "analysis/tasks.h"
#include "random_trace.h"
#include "recorder.h"

typedef ARRAY(int64_t) values;

static int
compare_values(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *) a, *(const int64_t *) b);
}

static void
check_spread(struct spread spread, values *all)
{
	assert_int_equal(spread.count, all->count);
	array_sort(all, compare_values);
	if (all->count > 0) {
		int64_t p50 = all->items[(all->count + 1) / 2 - 1];
		int64_t p99 = all->items[(all->count * 99 + 99) / 100 - 1];

		assert_true(llabs(spread.p50 - p50) <= p50 / 50);
		assert_true(llabs(spread.p99 - p99) <= p99 / 50);
	}
	assert_int_equal(spread.max, all->count > 0 ? *array_last(all) : NONE);
	array_free(all);
}

static void
percentiles_are_close_at_any_size(UNUSED void **state)
{
	uint64_t seed = 1;

	for (int bits = 1; bits < 63; bits++) {
		struct histogram histogram = { 0 };
		values all = { 0 };

		for (int i = 0; i < bits * 7; i++) {
			seed = hash_mix(seed, 1);
			array_push(&all, (int64_t) (seed >> (64 - bits)));
			histogram_add(&histogram, *array_last(&all));
		}
		check_spread(histogram_spread(&histogram), &all);
		histogram_free(&histogram);
	}
}

static void
check_row(const struct trace *trace, struct range range, const struct task_row *row)
{
	values lengths = { 0 }, delays = { 0 };
	int64_t busy = 0;

	array_each (track, &trace->tracks) {
		const struct table *polls = &track->polls;
		struct row_range rows = slices_within(polls, range);

		for (size_t at = rows.first; at < rows.end; at++) {
			const struct task *task =
				trace_task(trace, table_get(polls, POLL_TASK, at));

			if (row->id ? !task || task->id != row->id
				    : (task ? task->site : table_get(polls, POLL_SITE, at)) !=
					      row->site)
				continue;
			if (table_get(polls, POLL_WAKE_DELAY, at) != NONE)
				array_push(&delays, table_get(polls, POLL_WAKE_DELAY, at));
			if (table_get(polls, SLICE_STATE, at) != SLICE_COMPLETE)
				continue;
			array_push(&lengths, table_get(polls, SLICE_DURATION, at));
			busy += range_overlap(slice_range(polls, at), range);
		}
	}
	assert_int_equal(row->busy, busy);
	check_spread(row->polls, &lengths);
	check_spread(row->delays, &delays);
}

static void
rows_match_a_naive_count(UNUSED void **state)
{
	uint64_t seed = 2;
	struct trace *trace = random_trace(&seed);
	struct selection selection = selection_everything();
	size_t checked = 0;

	for (int round = 0; round < 20; round++) {
		struct task_list *list = list_tasks(
			trace, &selection, round % 2 ? TASKS_BY_TASK : TASKS_BY_SITE, NULL);

		array_each (row, &list->rows)
			check_row(trace, selection_range(&selection, trace), row);
		checked += list->rows.count;
		task_list_free(list);
		if (round > 0)
			selection.range = random_range(&seed, trace);
	}
	assert_true(checked > 20);
	trace_release(trace);
}

static void
add_overlap(void *context, const struct task_stretch *stretch)
{
	struct task_time *time = context;

	if (stretch->task->id == time->task)
		time->spent[stretch->state] += range_overlap(stretch->range, time->range);
}

/* A lone task's range is found by a short cut, and many are measured by running totals. */
static void
ranges_match_a_walk_of_everything(UNUSED void **state)
{
	uint64_t seed = 3;
	struct trace *trace = random_trace(&seed);
	struct task_time times[60];

	for (size_t i = 0; i < COUNT_OF(times); i++)
		times[i] =
			(struct task_time){ .task = trace->tasks.items[i % trace->tasks.count].id,
					    .range = random_range(&seed, trace) };
	measure_task_times(trace, times, COUNT_OF(times), NULL);

	struct task_range ranges[COUNT_OF(times)];
	double sums[TASK_STATES] = { 0 };

	for (size_t i = 0; i < COUNT_OF(times); i++)
		ranges[i] = (struct task_range){ times[i].task, times[i].range };
	sum_task_times(trace, ranges, COUNT_OF(ranges), sums, NULL);
	for (int kind = 0; kind < TASK_STATES; kind++) {
		int64_t sum = 0;

		for (size_t i = 0; i < COUNT_OF(times); i++)
			sum += times[i].spent[kind];
		assert_int_equal((int64_t) sums[kind], sum);
	}
	for (size_t i = 0; i < COUNT_OF(times); i++) {
		struct task_time naive = { .task = times[i].task, .range = times[i].range };
		struct task_time alone = naive;

		walk_task_stretches(&(struct task_walk){
			.trace = trace, .visit = add_overlap, .context = &naive });
		measure_task_times(trace, &alone, 1, NULL);
		assert_memory_equal(times[i].spent, naive.spent, TASK_UNKNOWN * sizeof(int64_t));
		assert_memory_equal(alone.spent, naive.spent, TASK_UNKNOWN * sizeof(int64_t));
	}
	trace_release(trace);
}

static void
a_planted_life_is_recovered(UNUSED void **state)
{
	struct buffer out = { 0 };
	struct task_time time = { .task = 7, .range = { 1000, 9000 } };

	record_header(&out);
	record_unpark(&out, 1000, 0, 1, 50, 0);
	record_poll(&out, 1000, 1100, 0, 7);
	record_wake(&out, 2000, 7);
	record_poll(&out, 2300, 5300, 0, 7);
	record_sample(&out, 2800, 50, 1, 0x10, 0x20);
	record_poll(&out, 6000, 6100, 0, 7); /* With no wake. */
	record_wake(&out, 7000, 7);          /* With no poll. */
	record_park(&out, 9000, 0, 6001, 50);

	struct trace *trace = load_recording(&out);

	measure_task_times(trace, &time, 1, NULL);
	assert_int_equal(time.spent[TASK_RUNNING], 1200);
	assert_int_equal(time.spent[TASK_BLOCKED], 2000);
	assert_int_equal(time.spent[TASK_QUEUED], 2300);
	assert_int_equal(time.spent[TASK_IDLE], 1800);
	assert_int_equal(time.spent[TASK_UNKNOWN], 700);
	trace_release(trace);
	buffer_free(&out);
}

static void
exact_percentiles_match_a_count(UNUSED void **state)
{
	int64_t numbers[3000];

	for (size_t count = 1; count <= COUNT_OF(numbers); count = count * 3 / 2 + 1) {
		for (size_t i = 0; i < count; i++)
			numbers[i] =
				(int64_t) (hash_mix(count, i) >> (1 + hash_mix(i, count) % 63));
		for (size_t percent = 1; percent <= 100; percent += 11) {
			int64_t found = exact_percentile(numbers, count, (double) percent);
			size_t below = 0, within = 0;

			for (size_t i = 0; i < count; i++) {
				below += numbers[i] < found;
				within += numbers[i] <= found;
			}
			assert_true(100 * below < percent * count &&
				    100 * within >= percent * count);
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_close_at_any_size),
		cmocka_unit_test(exact_percentiles_match_a_count),
		cmocka_unit_test(rows_match_a_naive_count),
		cmocka_unit_test(ranges_match_a_walk_of_everything),
		cmocka_unit_test(a_planted_life_is_recovered),
	};

	return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
