/* Context switches and sched tracepoints in synthetic perf.data files. */
#include "testing.h"

#include "formats/load.h"
#include "perf_writer.h"
#include "recorder.h"

enum {
	SWITCH_EVENT = 1,
	WAKE_EVENT,
	TRACING_DATA = 66,
	OUT = PERF_RECORD_MISC_SWITCH_OUT,
	OUT_PREEMPTED = OUT | 1 << 14,
	HARD_INTERRUPT = 8,
};

/* No kernel lays them out like this, so they can only be read by these descriptions. */
static const char formats[] = "name: sched_switch\nID: 71\nformat:\n"
			      "\tfield:long prev_state;\toffset:8;\tsize:4;\tsigned:1;\n"
			      "\tfield:pid_t next_pid;\toffset:0;\tsize:4;\tsigned:1;\n"
			      "\tfield:pid_t prev_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
			      "\nprint fmt: \"\"\n\0\0\0"
			      "name: sched_waking\nID: 7\nformat:\n"
			      "\tfield:unsigned char common_flags;\toffset:8;\tsize:1;\tsigned:0;\n"
			      "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n"
			      "\tfield:pid_t pid;\toffset:4;\tsize:4;\tsigned:1;\n"
			      "\nprint fmt: \"\"\n";

static void
add_tracepoint(struct perf_writer *writer, const char *name, uint64_t id)
{
	struct perf_event_attr *attr = &writer->attrs[writer->event_count];

	perf_add_event(writer, name, id);
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->sample_period = 1;
	attr->sample_type |= PERF_SAMPLE_RAW;
}

static struct perf_writer
new_recording(void)
{
	struct perf_writer writer = { 0 };

	perf_add_event(&writer, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK);
	add_tracepoint(&writer, "sched:sched_switch", 71);
	add_tracepoint(&writer, "sched:sched_waking", 7);
	perf_write_record(&writer, TRACING_DATA, 0, &(uint64_t){ sizeof(formats) }, 8);
	buffer_append(&writer.records, formats, sizeof(formats));
	return writer;
}

static void
write_switch(struct perf_writer *writer, uint64_t time, uint64_t thread, uint16_t misc)
{
	uint64_t trailer[] = { thread << 32 | thread, time, 1 };

	perf_write_record(writer, PERF_RECORD_SWITCH, misc, trailer, sizeof(trailer));
}

/* `state` is a wake's flags. */
static void
write_tracepoint(struct perf_writer *writer, uint64_t event, uint64_t time, uint64_t thread,
		 uint32_t subject, uint32_t next, uint32_t state)
{
	struct {
		uint64_t ip, task, time, id, period, depth;
		uint32_t raw_size, raw[3];
	} body = { 0x1000, thread << 32 | thread,   time, event + 1, 1, 0,
		   12,     { next, subject, state } };

	perf_write_record(writer, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body, sizeof(body));
}

static struct trace *
load_written(struct perf_writer *writer)
{
	const char *path = "perf.data";
	struct buffer file = perf_finish(writer, PERF_PIPE);
	struct error error;

	save_recording(&file, path, false);

	struct trace *trace =
		load_trace(&(struct load_request){ .paths = &path, .path_count = 1 }, NULL, &error);

	if (!trace)
		fail_msg("%s", error.message);
	return trace;
}

static void
assert_slice(const struct table *slices, size_t row, int64_t start, int64_t end)
{
	assert_true(row < slices->count);
	assert_int_equal(table_get(slices, SLICE_START, row), start);
	assert_int_equal(slice_end(slices, row), end);
}

static void
tracepoints_lend_their_stacks_and_wakes_to_switches(UNUSED void **state)
{
	struct perf_writer writer = new_recording();

	write_switch(&writer, 100, 1, 0);
	write_switch(&writer, 100, 2, 0);
	write_tracepoint(&writer, SWITCH_EVENT, 195, 1, 1, 0, 2);
	write_switch(&writer, 200, 1, OUT);
	write_tracepoint(&writer, WAKE_EVENT, 470, 2, 1, 2, 0);
	write_switch(&writer, 500, 1, 0);
	write_switch(&writer, 600, 1, OUT_PREEMPTED);
	write_switch(&writer, 650, 1, 0);
	write_switch(&writer, 700, 1, OUT);
	write_tracepoint(&writer, WAKE_EVENT, 790, 2, 1, 2, HARD_INTERRUPT);
	write_switch(&writer, 800, 1, 0);

	struct trace *trace = load_written(&writer);
	const struct track *track = trace->tracks.items;
	const struct table *waits = &track->waits;

	assert_slice(&track->runs, 0, 100, 200);
	assert_slice(&track->preemptions, 0, 600, 650);
	assert_int_equal(waits->count, 2);
	assert_slice(waits, 0, 200, 500);
	assert_int_not_equal(table_get(waits, WAIT_STACK, 0), 0);
	assert_int_equal(table_get(waits, WAIT_REASON, 0), WAIT_FOR_IO);
	assert_int_equal(table_get(waits, WAIT_DELAY, 0), 30);
	assert_int_equal(trace->tracks.items[table_get(waits, WAIT_WAKER, 0)].key.id, 2);
	assert_int_equal(table_get(waits, WAIT_DELAY, 1), 10);
	assert_int_equal(table_get(waits, WAIT_WAKER, 1), NONE);
	assert_null(trace->scheduling_advice);
	trace_release(trace);
}

static void
tracepoints_alone_give_slices(UNUSED void **state)
{
	struct perf_writer writer = new_recording();

	write_tracepoint(&writer, SWITCH_EVENT, 100, 1, 1, 2, 0x100);
	write_tracepoint(&writer, SWITCH_EVENT, 300, 2, 2, 1, 1);
	write_tracepoint(&writer, SWITCH_EVENT, 700, 1, 1, 2, 0x20);

	struct trace *trace = load_written(&writer);

	assert_slice(&trace->tracks.items[0].preemptions, 0, 100, 300);
	assert_int_equal(trace->tracks.items[0].waits.count, 0);
	assert_slice(&trace->tracks.items[1].waits, 0, 300, 700);
	assert_non_null(trace->scheduling_advice);
	trace_release(trace);
}

static void
lost_records_make_no_wait(UNUSED void **state)
{
	struct perf_writer writer = new_recording();

	write_switch(&writer, 100, 1, 0);
	write_switch(&writer, 200, 1, OUT);
	perf_write_lost(&writer, 800, 2);
	write_switch(&writer, 900, 1, 0);
	write_switch(&writer, 950, 1, OUT);
	write_switch(&writer, 990, 1, 0);

	struct trace *trace = load_written(&writer);

	assert_int_equal(trace->tracks.items[0].waits.count, 1);
	assert_slice(&trace->tracks.items[0].waits, 0, 950, 990);
	trace_release(trace);
}

static void
an_overwritten_ring_makes_no_wait(UNUSED void **state)
{
	struct perf_writer writer = { .is_backward = true };

	perf_add_event(&writer, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK);
	/* The thread left the quiet CPU at 1 s, and the busy one's ring begins at 10 s. */
	for (uint64_t second = 19; second >= 10; second--)
		write_switch(&writer, second * SECOND, 1, second % 2 ? OUT : 0);
	write_switch(&writer, 20 * SECOND, 1, 0);
	write_switch(&writer, 1 * SECOND, 1, OUT);

	struct trace *trace = load_written(&writer);

	assert_slice(&trace->tracks.items[0].gaps, trace->tracks.items[0].gaps.count - 1, SECOND,
		     10 * SECOND);
	assert_int_equal(trace->tracks.items[0].waits.count, 5);
	trace_release(trace);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int
main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(tracepoints_lend_their_stacks_and_wakes_to_switches),
		IN_SCRATCH(tracepoints_alone_give_slices),
		IN_SCRATCH(lost_records_make_no_wait),
		IN_SCRATCH(an_overwritten_ring_makes_no_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
