/* Every command must say the same of a range, whether or not the rest of the trace was kept. */
#include "testing.h"

#include "recorder.h"

#include "analysis/options.h"
#include "report/command.h"

#include <inttypes.h>
#include <unistd.h>

enum {
	WORKERS = 3,
	TASKS = 40, /* Alive at any time. */
	BLOCKS = 30,
	ROUNDS = 6,
	STEPS = 24000,
	TICK = 100 * MICROSECOND,
	SPAN_ENTERED = FIRST_FREE_TYPE,
	SPAN_EXITED,
	SPAN_CLOSED,
	ALLOCATED,
	FREED,
};

struct worker {
	struct buffer batch;
	int64_t time, cpu_time;
	int thread;
};

struct simulation {
	uint64_t *seed;
	struct worker workers[WORKERS];
	struct {
		int64_t id, free_from;
		bool is_in_span;
	} tasks[TASKS];
	int64_t allocated_at[BLOCKS], last_id;
	struct buffer file;
};

static int64_t
below(struct simulation *self, int64_t bound)
{
	return (int64_t) random_below(self->seed, (uint64_t) bound);
}

static void
flush(struct simulation *self, struct worker *worker)
{
	record_header(&self->file);
	record_schema(&self->file, SPAN_ENTERED, "SpanEnter:request",
		      "worker_id:9 span_id:9 span_name:4 moment:9");
	record_schema(&self->file, SPAN_EXITED, "SpanExit:request",
		      "worker_id:9 span_id:9 span_name:4 moment:9");
	record_schema(&self->file, SPAN_CLOSED, "SpanCloseEvent", "span_id:9");
	record_schema(&self->file, ALLOCATED, "AllocEvent", "tid:9 size:9 addr:9 callchain:8");
	record_schema(&self->file, FREED, "FreeEvent", "addr:9 alloc_timestamp_ns:9");
	buffer_append(&self->file, buffer_text(&worker->batch), worker->batch.size);
	buffer_truncate(&worker->batch, 0);
}

static void
reallocate_block(struct simulation *self, struct worker *worker)
{
	int64_t block = below(self, 1 + below(self, BLOCKS));

	if (self->allocated_at[block] > worker->time)
		return;
	record_event(&worker->batch, FREED, worker->time);
	record(&worker->batch, "vv", block, self->allocated_at[block]);
	record_event(&worker->batch, ALLOCATED, self->allocated_at[block] = ++worker->time);
	record(&worker->batch, "vvvwq", N(worker->thread), 1000 * block + 1, block, N(1),
	       0x10 + block % 2);
}

/* A span's id is its task's place, so ids recur. */
static void
step_span(struct worker *worker, int type, int number, int64_t id)
{
	record_event(&worker->batch, type, ++worker->time);
	record(&worker->batch, "vvSv", N(number), id, "request", worker->time);
}

static void
poll_task(struct simulation *self, int number)
{
	struct worker *worker = &self->workers[number];
	struct buffer *out = &worker->batch;
	int64_t place = below(self, TASKS);
	__auto_type task = &self->tasks[place];

	if (task->free_from >= worker->time)
		return;
	if (!task->id) {
		record_event(out, SPAWN, worker->time++);
		record(out, "vSb", task->id = ++self->last_id, "src/main.rs:1:1", N(1));
	}
	for (int64_t wakes = below(self, 3); wakes > 0 && task->is_in_span; wakes--)
		record_wake(&self->workers[below(self, WORKERS)].batch,
			    task->free_from + below(self, worker->time - task->free_from),
			    task->id);
	record_poll_start(out, worker->time, number, task->id);
	step_span(worker, SPAN_ENTERED, number, place + 1);
	task->is_in_span = true;
	worker->time += TICK * below(self, below(self, 900) ? 12 : 3000);
	record_sample(out, worker->time, worker->thread, (int) below(self, 2),
		      0x10 + (uint64_t) place % 2, 0x20);
	step_span(worker, SPAN_EXITED, number, place + 1);
	record_poll_end(out, task->free_from = ++worker->time, number);
	if (below(self, 6) > 0)
		return;
	record_event(out, SPAN_CLOSED, ++worker->time);
	record(out, "v", place + 1);
	record_event(out, TERMINATE, task->free_from = worker->time);
	record(out, "v", task->id);
	task->id = task->is_in_span = 0;
}

static void
step(struct simulation *self)
{
	int number = 0;

	for (int other = 1; other < WORKERS; other++)
		number = self->workers[other].time < self->workers[number].time ? other : number;

	struct worker *worker = &self->workers[number];

	worker->time++;
	if (below(self, 5) == 0) {
		record_park(&worker->batch, worker->time, number,
			    worker->cpu_time += TICK * below(self, 30), worker->thread);
		worker->time += TICK * below(self, below(self, 500) ? 30 : 4000);
		worker->thread += below(self, 600) == 0;
		record_unpark(&worker->batch, worker->time, number, worker->cpu_time,
			      worker->thread, TICK * below(self, 4));
	} else if (below(self, 10) == 0) {
		reallocate_block(self, worker);
	} else {
		poll_task(self, number);
	}
	if (below(self, 400) == 0)
		flush(self, worker);
}

/* Returns its length. */
static int64_t
save_random_trace(uint64_t *seed, int files, bool gzip)
{
	struct simulation self = { .seed = seed };

	for (int i = 0; i < WORKERS; i++)
		self.workers[i] = (struct worker){ .time = MINUTE, .thread = 1000 * (i + 1) };
	for (int file = 0; file < files; file++) {
		char *path = format_string("trace.%d.bin%s", file, gzip ? ".gz" : "");

		record_header(&self.file);
		record_metadata(&self.file, MINUTE, "boot_id", "run");
		record_symbol(&self.file, 0x10, 0, "parse");
		record_symbol(&self.file, 0x11, 0, "write");
		record_symbol(&self.file, 0x20, 0, "main");
		for (int i = 0; i < STEPS / files; i++)
			step(&self);
		for (int i = 0; i < WORKERS; i++)
			flush(&self, &self.workers[i]);
		save_recording(&self.file, path, gzip);
		free(path);
	}
	for (int i = 0; i < WORKERS; i++)
		buffer_free(&self.workers[i].batch);
	return self.workers[0].time - MINUTE;
}

static char *
answer(const struct command *command, const struct load_request *request, const struct trace *trace,
       const char *metric)
{
	struct selection_options options = { .range = request->range,
					     .metric = metric,
					     .settings = settings_default() };
	struct selection selection;
	struct error error;
	char *text;
	size_t size;
	struct report report = { .request = request,
				 .trace = trace,
				 .selection = &selection,
				 .settings = &options.settings,
				 .output = { .stream = open_memstream(&text, &size),
					     .json = true } };

	if (!selection_from_options(trace, &options, &selection, &error) ||
	    !command->run(&report, &error))
		fail_msg("%s: %s", command->name, error.message);
	selection_free(&selection);
	assert_int_equal(fclose(report.output.stream), 0);
	return text;
}

static void
assert_same_answer(const char *name, const char *metric, const struct load_request *request,
		   const struct trace *whole, const struct trace *excerpt)
{
	char *wanted = answer(command_find(name), request, whole, metric);
	char *found = answer(command_find(name), request, excerpt, metric);
	size_t at = 0;

	while (wanted[at] && wanted[at] == found[at])
		at++;
	if (wanted[at] != found[at])
		fail_msg("%s of %s in %s:\n%.600s\nbecame\n%.600s", name, metric, request->range,
			 wanted + at - MIN(at, 300), found + at - MIN(at, 300));
	free(wanted);
	free(found);
}

static void
check_ranges(uint64_t seed, int files, bool gzip)
{
	static const char *const commands[] = { "report",  "workers", "tasks", "poi",
						"explain", "spans",   "events" };
	static const char *const metrics[] = { "cpu", "off-cpu", "allocated", "live", "task-time" };
	const char *path = ".";
	int64_t length = save_random_trace(&seed, files, gzip);
	struct load_request request = { .paths = &path, .path_count = 1, .most_rows = 5000 };
	size_t kept = 0;
	struct error error;
	struct trace *whole = load_trace(&request, NULL, &error);

	for (int round = 0; round < ROUNDS; round++) {
		char *range = format_string("%" PRIu64 "ns+%" PRIu64 "ns",
					    random_below(&seed, (uint64_t) length),
					    random_below(&seed, round % 2 ? SECOND : SECOND / 50));

		request.range = range;

		struct trace *excerpt = load_trace(&request, NULL, &error);

		assert_true(excerpt->is_excerpt);
		assert_int_equal(excerpt->integrity, TRACE_WHOLE);
		assert_int_equal(excerpt->notices.count, whole->notices.count);
		kept += excerpt->wakes.count;
		if (files == 1)
			assert_same_answer("info", NULL, &request, whole, excerpt);
		for (size_t i = 0; i < COUNT_OF(commands); i++)
			assert_same_answer(commands[i], NULL, &request, whole, excerpt);
		for (size_t i = 0; i < COUNT_OF(metrics); i++)
			assert_same_answer("tree", metrics[i], &request, whole, excerpt);
		trace_release(excerpt);
		free(range);
	}

	assert_true(kept < whole->wakes.count * ROUNDS / 2);
	trace_release(whole);
}

TEST(a_plain_file)
{
	check_ranges(1, 1, false);
}

TEST(a_compressed_file)
{
	check_ranges(2, 1, true);
}

TEST(a_directory)
{
	check_ranges(3, 5, false);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_plain_file, enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(a_compressed_file, enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(a_directory, enter_scratch, leave_scratch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
