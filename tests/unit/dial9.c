/* The dial9 reader and the finishing steps, on synthetic traces whose answers are planted. */
#include "testing.h"

#include "recorder.h"

#include <math.h>

#define assert_column(table, column, ...)                             \
	check_column(table, column, (const int64_t[]){ __VA_ARGS__ }, \
		     sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t), __LINE__)

static void
check_column(const struct table *table, int column, const int64_t *wanted, size_t count, int line)
{
	_assert_int_equal(table->count, count, __FILE__, line);
	for (size_t row = 0; row < count; row++)
		_assert_int_equal((uint64_t) table_get(table, column, row), (uint64_t) wanted[row],
				  __FILE__, line);
}

static struct buffer
begin(void)
{
	struct buffer out = { 0 };

	record_header(&out);
	return out;
}

static const struct track *
track_of(const struct trace *trace, enum track_kind kind, int64_t id)
{
	const struct track *track = trace_track(trace, (struct track_key){ kind, 0, id });

	assert_non_null(track);
	return track;
}

static const struct table *
polls_of(const struct trace *trace, int worker)
{
	return &track_of(trace, TRACK_WORKER, worker)->polls;
}

static const struct table *
samples_of(const struct trace *trace, enum track_kind kind, int64_t id, const char *metric)
{
	assert_non_null(trace_metric(trace, metric));
	return &track_of(trace, kind, id)
			->samples[trace_metric(trace, metric) - trace->metrics.items];
}

/* Compares with the frames from the leaf to the root, inlined ones starred. */
static void
assert_stack(const struct trace *trace, int64_t stack, const char *wanted)
{
	const struct stacks *stacks = &trace->stacks;
	struct buffer got = { 0 };

	for (; stack; stack = stacks->nodes.items[stack].parent) {
		const struct frame *frame = &stacks->frames.items[stacks->nodes.items[stack].frame];

		buffer_printf(&got, "%s%s ",
			      trace_text(trace, stacks->functions.items[frame->function].name),
			      frame->flags & FRAME_INLINED ? "*" : "");
	}
	assert_string_equal(buffer_text(&got), wanted);
	buffer_free(&got);
}

static const char *
text_at(const struct trace *trace, const struct table *rows, int column, size_t row)
{
	return trace_text(trace, (string_id) table_get(rows, column, row));
}

TEST(unfinished_polls_and_parks_are_marked)
{
	struct buffer out = begin();

	record_poll_end(&out, 100, 0); /* The trace starts inside a poll. */
	record_poll(&out, 110, 110, 0, 1);
	record_poll_start(&out, 120, 0, 2);
	record_poll_start(&out, 130, 0, 3);
	record_park(&out, 145, 0, 0, 9);
	record_park(&out, 150, 0, 0, 9);
	record_unpark(&out, 170, 0, 0, 9, 4);
	record_poll_start(&out, 180, 0, 4);
	record_park(&out, 500, 7, 0, 10);
	record_poll(&out, 600, 700, 254, 5); /* The blocking pool is no worker. */

	struct trace *trace = load_recording(&out);
	const struct track *worker = track_of(trace, TRACK_WORKER, 0);

	assert_int_equal(trace->tracks.count, 2);
	assert_column(&worker->polls, SLICE_DURATION, 0, 10, 15, 520);
	assert_column(&worker->polls, SLICE_STATE, SLICE_COMPLETE, SLICE_CUT, SLICE_CUT,
		      SLICE_OPEN);
	assert_column(&worker->parks, SLICE_STATE, SLICE_CUT, SLICE_COMPLETE);
	assert_column(&worker->parks, PARK_WAIT, NONE, 4);
	assert_column(&track_of(trace, TRACK_WORKER, 7)->parks, SLICE_STATE, SLICE_OPEN);
	assert_true(trace_wall_time(trace, trace->start) == NONE);
	trace_release(trace);
}

TEST(equal_times_keep_file_order)
{
	struct buffer out = begin();

	record_poll(&out, 30, 40, 0, 2); /* A later batch may come first. */
	record_header(&out);
	record_unpark(&out, 10, 0, 0, 9, NONE);
	record_poll(&out, 10, 20, 0, 1);
	record_park(&out, 20, 0, 0, 9);
	record_unpark(&out, 20, 0, 0, 9, NONE);

	struct trace *trace = load_recording(&out);

	assert_column(polls_of(trace, 0), POLL_TASK, 1, 2);
	assert_column(polls_of(trace, 0), SLICE_STATE, SLICE_COMPLETE, SLICE_COMPLETE);
	assert_column(&trace->tracks.items[0].parks, SLICE_DURATION, 0);
	assert_column(&trace->tracks.items[0].actives, ACTIVE_OFF_CPU, NONE);
	trace_release(trace);
}

TEST(a_wake_serves_one_poll)
{
	struct buffer out = begin();

	record_wake(&out, 10, 1); /* With no poll before, the latest counts. */
	record_wake(&out, 40, 1);
	record_poll(&out, 50, 60, 0, 1);
	record_poll(&out, 70, 80, 0, 1); /* No wake of its own. */
	record_wake(&out, 100, 1);       /* Starved: the first counts, however long ago. */
	record_wake(&out, 3 * SECOND, 1);
	record_poll(&out, 3 * SECOND + 100, 3 * SECOND + 200, 0, 1);
	record_wake(&out, 3 * SECOND + 150, 1); /* While it runs. */
	record_poll(&out, 3 * SECOND + 230, 3 * SECOND + 240, 0, 1);

	struct trace *trace = load_recording(&out);

	assert_column(polls_of(trace, 0), POLL_WAKE_DELAY, 10, NONE, 3 * SECOND, 30);
	assert_column(polls_of(trace, 0), POLL_WAKE, 1, NONE, 2, 4);
	trace_release(trace);
}

enum {
	RANDOM_WORKERS = 5,
	RANDOM_TASKS = 12,
	RANDOM_POLLS = 3000
};

struct planted_poll {
	int64_t start, end, task;
};

/* The rule as written, by looking at everything. */
static int64_t
naive_delay(const struct planted_poll *polls, const struct planted_poll *wakes, size_t place)
{
	const struct planted_poll *poll = &polls[place], *previous = NULL;
	int64_t woken = NONE;

	for (size_t i = 0; i < place; i++)
		if (polls[i].task == poll->task)
			previous = &polls[i];
	for (const struct planted_poll *wake = wakes; wake < wakes + RANDOM_POLLS; wake++) {
		if (wake->task != poll->task || wake->start > poll->start ||
		    (previous && wake->start <= previous->start))
			continue;
		if (woken == NONE || (previous ? wake->start < woken : wake->start > woken))
			woken = wake->start;
	}
	return woken == NONE ? NONE
			     : MAX(poll->start - MAX(woken, previous ? previous->end : NONE), 0);
}

TEST(wake_delays_match_the_naive_rule)
{
	struct planted_poll polls[RANDOM_POLLS], wakes[RANDOM_POLLS];
	struct buffer out = begin();
	uint64_t seed = 9;

	for (size_t i = 0; i < RANDOM_POLLS; i++) {
		int64_t start = 10 * (int64_t) i + 1;

		polls[i] = (struct planted_poll){
			start, start + (int64_t) random_below(&seed, 10 * RANDOM_WORKERS),
			1 + (int64_t) random_below(&seed, RANDOM_TASKS)
		};
		wakes[i] =
			(struct planted_poll){ (int64_t) random_below(&seed, 10 * RANDOM_POLLS), 0,
					       1 + (int64_t) random_below(&seed, RANDOM_TASKS) };
		record_poll(&out, start, polls[i].end, (int) (i % RANDOM_WORKERS), polls[i].task);
		record_wake(&out, wakes[i].start, wakes[i].task);
	}

	struct trace *trace = load_recording(&out);

	for (size_t i = 0; i < RANDOM_POLLS; i++)
		assert_int_equal(table_get(polls_of(trace, (int) (i % RANDOM_WORKERS)),
					   POLL_WAKE_DELAY, i / RANDOM_WORKERS),
				 naive_delay(polls, wakes, i));
	trace_release(trace);
}

TEST(tasks_are_followed_from_spawn_to_end)
{
	struct buffer out = begin();

	record_event(&out, TERMINATE, 5);
	record(&out, "v", N(99));
	record_event(&out, SPAWN, 10);
	record(&out, "vSb", N(1), "src/plain.rs:2:2", N(0));
	record_poll(&out, 35, 40, 0, 1);
	record_poll(&out, 50, 60, 0, 1);
	record_poll(&out, 70, 80, 0, 2);
	record_wake(&out, 90, 77);

	struct trace *trace = load_recording(&out);

	assert_column(polls_of(trace, 0), POLL_SPAWN_DELAY, 25, NONE, NONE);
	assert_column(polls_of(trace, 0), POLL_UNINSTRUMENTED, 1, 1, 0);
	assert_int_equal(trace->tasks.count, 3);
	assert_null(trace_task(trace, 77));
	assert_int_equal(trace_task(trace, 99)->ended, 5);
	assert_string_equal(trace_text(trace, trace_task(trace, 2)->site), "src/main.rs:1:1");
	assert_null(trace_counter(trace, COUNTER_TASKS));
	assert_column(&trace_counter(trace, COUNTER_TASK_CHANGE)->levels, LEVEL_VALUE, -1, 0);
	trace_release(trace);
}

TEST(many_sleeping_tasks_keep_their_wake_delays)
{
	const int64_t tasks = 80000, later = tasks * 10;
	struct buffer out = begin();

	for (int64_t i = 0; i < tasks; i++)
		record_poll(&out, i * 10, i * 10 + 5, 0, i + 1);
	/* The second wake counts only for a task that is not known to have been polled. */
	for (int64_t i = 0; i < tasks; i++) {
		record_wake(&out, later + i * 10, i + 1);
		record_wake(&out, later + i * 10 + 2, i + 1);
		record_poll(&out, later + i * 10 + 3, later + i * 10 + 5, 0, i + 1);
	}

	struct trace *trace = load_recording(&out);

	assert_int_equal(trace->tasks.count, tasks);
	for (int64_t i = 0; i < tasks; i++)
		assert_int_equal(
			table_get(polls_of(trace, 0), POLL_WAKE_DELAY, (size_t) (tasks + i)), 3);
	trace_release(trace);
}

TEST(samples_follow_a_worker_that_changes_thread)
{
	struct buffer out = begin();

	record_unpark(&out, 100, 0, 1000, 11, NONE);
	record_park(&out, 200, 0, 1040, 11);
	record_unpark(&out, 300, 0, 1050, 11, NONE);
	record_park(&out, 400, 0, 5, 12); /* block_in_place moved it. */
	record_unpark(&out, 500, 0, 6, 12, NONE);
	record_poll(&out, 510, 520, 0, 3);
	record_sample(&out, 50, 11, 0, 1, 2);
	record_sample(&out, 350, 11, 0, 1, 2);
	record_sample(&out, 520, 12, 0, 1, 2);
	record_sample(&out, 510, 12, 1, 1, 2);
	record_sample(&out, 521, 12, 1, 1, 2);

	struct trace *trace = load_recording(&out);
	const struct track *worker = track_of(trace, TRACK_WORKER, 0);

	assert_column(&worker->gaps, SLICE_START, 300);
	assert_column(&worker->gaps, SLICE_DURATION, 100);
	assert_column(&worker->actives, ACTIVE_OFF_CPU, 60);
	assert_column(samples_of(trace, TRACK_WORKER, 0, "cpu"), SAMPLE_TASK, 0, 3);
	assert_column(samples_of(trace, TRACK_WORKER, 0, "off-cpu"), SAMPLE_IDLE, 0, 1);
	assert_column(samples_of(trace, TRACK_THREAD, 11, "cpu"), SAMPLE_TIME, 350);
	assert_column(&worker->polls, POLL_SAMPLES, 2);
	assert_int_equal(trace->tracks.count, 2);
	trace_release(trace);
}

TEST(addresses_expand_to_their_inlined_frames)
{
	struct buffer out = begin();

	record_sample(&out, 1, 5, 0, 0x10, 0x20);
	record_sample(&out, 2, 5, 0, 0xabc, 0x30);
	record_symbol(&out, 0x10, 3, "deepest");
	record_symbol(&out, 0x10, 0, "stale");
	record_symbol(&out, 0x10, 1, "inner");
	record_symbol(&out, 0x10, 0, "outer");
	record_symbol(&out, 0x20, 0, "main");
	record_symbol(&out, 0xabc, 1, "orphan");
	record_schema(&out, FIRST_FREE_TYPE, "CallframeDefEvent", "address:9 symbol:4 location:4");
	record_event(&out, FIRST_FREE_TYPE, 999);
	record(&out, "vSS", N(0x30), "early", "src/old.rs:12");

	struct trace *trace = load_recording(&out);
	const struct table *samples = samples_of(trace, TRACK_THREAD, 5, "cpu");

	assert_stack(trace, table_get(samples, SAMPLE_STACK, 0), "deepest* inner* outer main ");
	assert_stack(trace, table_get(samples, SAMPLE_STACK, 1), "0xabc early ");
	assert_int_equal(trace->end, 2);
	trace_release(trace);
}

TEST(runtimes_are_named_and_their_levels_added)
{
	struct buffer out = begin();

	record_schema(&out, FIRST_FREE_TYPE, "RuntimeMetricsEvent",
		      "runtime_name:4 global_queue_depth:13 alive_tasks:13");
	for (int i = 0; i < 4; i++) {
		record_event(&out, FIRST_FREE_TYPE, i < 2 ? 20 : 10);
		record(&out, "Sww", i % 2 ? "io" : "main", N(300 + i), N(i));
	}
	record_metadata(&out, 1, "runtime.io", "4,300");
	record_clock(&out, 10, 1000);
	record_clock(&out, 20, 5000);

	struct trace *trace = load_recording(&out);

	assert_column(&trace_counter(trace, COUNTER_QUEUE)->levels, LEVEL_VALUE, 605, 601);
	assert_column(&trace_counter(trace, COUNTER_TASKS)->levels, LEVEL_VALUE, 5, 1);
	assert_string_equal(trace_text(trace, track_of(trace, TRACK_WORKER, 300)->group), "io");
	assert_int_equal(trace_wall_time(trace, 19), 1009);
	assert_int_equal(trace_wall_time(trace, 21), 5001);
	trace_release(trace);
}

TEST(allocations_are_weighed_and_matched_to_frees)
{
	struct buffer out = begin();

	record_schema(&out, FIRST_FREE_TYPE, "AllocEvent", "tid:13 size:9 addr:9 callchain:8");
	record_schema(&out, FIRST_FREE_TYPE + 1, "FreeEvent",
		      "tid:13 addr:9 size:9 alloc_timestamp_ns:9");
	for (int64_t time = 10; time <= 30; time += 20) {
		record_event(&out, FIRST_FREE_TYPE, time);
		record(&out, "wvvwq", N(5), N(1000), N(0xbeef), N(1), N(0x10));
	}
	record_event(&out, FIRST_FREE_TYPE + 1, 20);
	record(&out, "wvvv", N(5), N(0xbeef), N(1000), N(10));
	record_metadata(&out, 40, "memory.sample_rate_bytes", "1000");

	struct trace *trace = load_recording(&out);
	int64_t weight = llround(1000 / (1 - exp(-1)));

	assert_column(samples_of(trace, TRACK_THREAD, 5, "allocated"), SAMPLE_WEIGHT, weight,
		      weight);
	assert_column(samples_of(trace, TRACK_THREAD, 5, "live"), SAMPLE_RELEASED, 20, NONE);
	trace_release(trace);
}

TEST(custom_events_keep_fields_of_every_type)
{
	struct buffer out = begin();

	record(&out, "bwwS", N(3), N(1), N(70000), "pooled");
	record_schema(
		&out, FIRST_FREE_TYPE, "Order",
		"delta:1 price:2 gift:3 token:5 port:12 took:13 note:0x87 lost:7 tags:14 name:7");
	record_annotation(&out, FIRST_FREE_TYPE, 5, "unit", "us");
	record_annotation(&out, 999, 0, "unit", "us");
	record_event(&out, FIRST_FREE_TYPE, 10);
	record(&out, "qqbShwbw", N(-5), real_to_bits(2.5), N(9), "\x01\xff", N(8080), N(3), N(0),
	       N(1));
	record(&out, "wbvbwbSbbw", N(2), N(9), N(7), N(15), N(1), N(4), "k", N(3), N(1), N(70000));

	struct trace *trace = load_recording(&out);
	const struct event_type *type = trace->event_types.items;

	assert_string_equal(trace_text(trace, type->name), "Order");
	assert_column(&type->rows, EVENT_FIELDS, -5);
	assert_column(&type->rows, EVENT_FIELDS + 1, real_to_bits(2.5));
	assert_column(&type->rows, EVENT_FIELDS + 2, 1);
	assert_string_equal(text_at(trace, &type->rows, EVENT_FIELDS + 3, 0), "01ff");
	assert_column(&type->rows, EVENT_FIELDS + 4, 8080);
	assert_column(&type->rows, EVENT_FIELDS + 5, 3000);
	assert_int_equal(type->fields.items[5].unit, UNIT_NANOSECONDS);
	assert_column(&type->rows, EVENT_FIELDS + 6, NONE);
	assert_string_equal(text_at(trace, &type->rows, EVENT_FIELDS + 7, 0), "[unknown string]");
	assert_string_equal(text_at(trace, &type->rows, EVENT_FIELDS + 8, 0), "[7, {k: true}]");
	assert_string_equal(text_at(trace, &type->rows, EVENT_FIELDS + 9, 0), "pooled");
	trace_release(trace);
}

enum {
	ENTER = FIRST_FREE_TYPE,
	EXIT,
	CLOSE
};

static void
record_step(struct buffer *out, int type, int64_t time, int worker, const char *name,
	    const char *route)
{
	record_event(out, type, time);
	record(out, "vvSS", N(worker), INT64_MIN, name, route);
}

TEST(spans_pair_across_workers)
{
	struct buffer out = begin();

	record_schema(&out, ENTER, "SpanEnter:site", "worker_id:9 span_id:9 span_name:4 route:4");
	record_schema(&out, EXIT, "SpanExit:site", "worker_id:9 span_id:9 span_name:4 route:4");
	record_schema(&out, CLOSE, "SpanCloseEvent", "span_id:9");
	record_poll(&out, 5, 25, 1, 42);
	record_step(&out, ENTER, 50, 0, "get", "early");
	record_step(&out, ENTER, 52, 0, "get", "early"); /* Entering twice counts once. */
	record_step(&out, EXIT, 54, 0, "get", "early");
	record_step(&out, EXIT, 60, 0, "get", "final");
	record_step(&out, ENTER, 10, 1, "get", "early");
	record_step(&out, EXIT, 20, 1, "get", "early");
	record_event(&out, CLOSE, 61);
	record(&out, "v", INT64_MIN);
	record_step(&out, ENTER, 70, 0, "get", "again");
	record_step(&out, EXIT, 75, 0, "get", "again");
	record_step(&out, ENTER, 80, 0, "put", "renamed");
	record_poll(&out, 90, 100, 0, 43);

	struct trace *trace = load_recording(&out);
	const struct table *spans = &trace->event_types.items[0].rows;

	assert_column(spans, EVENT_DURATION, 50, 5, 20);
	assert_column(spans, SPAN_ACTIVE, 20, 5, 20);
	assert_column(spans, EVENT_TASK, 42, 0, 0);
	assert_column(spans, SPAN_STATE, SLICE_COMPLETE, SLICE_COMPLETE, SLICE_OPEN);
	assert_string_equal(text_at(trace, spans, SPAN_FIELDS, 0), "final");
	assert_column(&trace->span_entries, ENTRY_SPAN, 0, 0, 1, 2);
	assert_column(&trace->span_entries, ENTRY_TRACK, 1, 0, 0, 0);
	trace_release(trace);
}

TEST(one_event_can_be_a_whole_span)
{
	struct buffer out = begin();

	for (int type = FIRST_FREE_TYPE; type < FIRST_FREE_TYPE + 2; type++) {
		record_schema(&out, type, type == FIRST_FREE_TYPE ? "Query" : "Confused",
			      "took:9 task:9");
		record_annotation(&out, type, 0, "dial9.role", "span.duration");
		record_annotation(&out, type, 0, "unit", "ms");
		record_annotation(&out, type, 1, "dial9.role",
				  type == FIRST_FREE_TYPE ? "tokio.task_id" : "span.start");
		record_event(&out, type, SECOND);
		record(&out, "vv", N(250), N(8));
	}

	struct trace *trace = load_recording(&out);

	assert_column(&trace->event_types.items[0].rows, EVENT_TIME, 750 * MILLISECOND);
	assert_column(&trace->event_types.items[0].rows, EVENT_DURATION, 250 * MILLISECOND);
	assert_column(&trace->event_types.items[0].rows, EVENT_TASK, 8);
	assert_false(trace->event_types.items[1].is_span);
	trace_release(trace);
}

TEST(a_full_batch_is_not_a_hang)
{
	struct buffer out = begin();
	int64_t time = 100;

	record_wake(&out, 50, 7);
	record_poll(&out, SECOND, SECOND + 1, 1, 7);
	for (size_t start = out.size; out.size - start < 1023 * 1024; time += 10) {
		if (out.size == start)
			record_header(&out);
		record_poll_end(&out, time, 0);
		record_poll_start(&out, time + 5, 0, 1);
	}

	struct trace *trace = load_recording(&out);
	const struct table *polls = polls_of(trace, 0);

	assert_int_equal(table_get(polls, SLICE_STATE, polls->count - 1), SLICE_CUT);
	assert_int_equal(table_max(polls, SLICE_DURATION, 0, polls->count), 5);
	assert_column(polls_of(trace, 1), POLL_WAKE_DELAY, NONE);
	trace_release(trace);
}

TEST(damage_keeps_what_came_before_and_the_symbols)
{
	struct buffer out = begin();

	record_poll(&out, 10, 20, 0, 1);
	record_sample(&out, 15, 5, 0, 0x10, 0x10);

	char *place = format_string("synthetic: at byte %zu: the unknown frame tag 0x7f", out.size);

	record(&out, "bq", N(0x7f), N(-1));
	record_header(&out);
	record_poll(&out, 30, 40, 0, 1);
	record_symbol(&out, 0x10, 0, "main");

	struct trace *trace = load_recording(&out);

	assert_int_equal(trace->integrity, TRACE_PARTIAL);
	assert_string_equal(trace->notices.items[0], place);
	assert_column(polls_of(trace, 0), SLICE_START, 10);
	assert_stack(trace, table_get(samples_of(trace, TRACK_THREAD, 5, "cpu"), SAMPLE_STACK, 0),
		     "main main ");
	free(place);
	trace_release(trace);
}

TEST(every_cut_keeps_the_whole_frames)
{
	struct buffer whole = begin();

	record_poll(&whole, 10, 20, 0, 1);

	size_t first = whole.size;

	record_header(&whole);
	record_metadata(&whole, 25, "key", "value");
	record_sample(&whole, 25, 5, 0, 1, 2);
	record_poll(&whole, 30, 40, 0, 1);
	for (size_t size = first; size <= whole.size; size++) {
		struct buffer out = { 0 };

		buffer_append(&out, whole.bytes, size);

		struct trace *trace = load_recording(&out);
		const struct table *polls = polls_of(trace, 0);

		assert_int_not_equal(trace->integrity, TRACE_PARTIAL);
		assert_true(size != whole.size - 1 || trace->integrity == TRACE_CUT);
		assert_int_equal(table_sum(polls, SLICE_DURATION, 0, polls->count),
				 size == whole.size ? 20 : 10);
		trace_release(trace);
	}
	buffer_free(&whole);
}

TEST(a_frame_may_be_larger_than_the_window)
{
	enum {
		SIZE = 1500000
	};
	struct buffer out = begin();
	char *value = memset(allocate(SIZE + 1, 1), 'x', SIZE);

	record_metadata(&out, 1, "big", value);
	record_poll(&out, 10, 20, 0, 1);

	struct trace *trace = load_recording(&out);

	assert_string_equal(trace_text(trace, trace->properties.items[0].value), value);
	assert_column(polls_of(trace, 0), SLICE_DURATION, 10);
	free(value);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unfinished_polls_and_parks_are_marked),
		cmocka_unit_test(equal_times_keep_file_order),
		cmocka_unit_test(a_wake_serves_one_poll),
		cmocka_unit_test(wake_delays_match_the_naive_rule),
		cmocka_unit_test(tasks_are_followed_from_spawn_to_end),
		cmocka_unit_test(many_sleeping_tasks_keep_their_wake_delays),
		cmocka_unit_test(samples_follow_a_worker_that_changes_thread),
		cmocka_unit_test(addresses_expand_to_their_inlined_frames),
		cmocka_unit_test(runtimes_are_named_and_their_levels_added),
		cmocka_unit_test(allocations_are_weighed_and_matched_to_frees),
		cmocka_unit_test(custom_events_keep_fields_of_every_type),
		cmocka_unit_test(spans_pair_across_workers),
		cmocka_unit_test(one_event_can_be_a_whole_span),
		cmocka_unit_test(a_full_batch_is_not_a_hang),
		cmocka_unit_test(damage_keeps_what_came_before_and_the_symbols),
		cmocka_unit_test(every_cut_keeps_the_whole_frames),
		cmocka_unit_test(a_frame_may_be_larger_than_the_window),
	};

	return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
