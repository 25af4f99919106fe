/* Each check, on a synthetic trace with its fault planted, and on a healthy one that looks alike.
 */
#include "testing.h"

#include "analysis/health.h"
#include "recorder.h"

enum {
	QUEUE = FIRST_FREE_TYPE,
	ENTER,
	EXIT,
	DUMP,
	STEPS = 1000, /* Of 4 ms each. */
};

#define STEP (4 * MILLISECOND)

static struct buffer
begin(void)
{
	struct buffer out = { 0 };

	record_header(&out);
	record_schema(&out, QUEUE, "QueueSampleEvent", "global_queue:9");
	record_schema(&out, ENTER, "SpanEnter:site", "worker_id:9 span_id:9 span_name:4");
	record_schema(&out, EXIT, "SpanExit:site", "worker_id:9 span_id:9 span_name:4");
	record_schema(&out, DUMP, "TaskDumpEvent", "task_id:9 callchain:8");
	record_poll(&out, 0, 1, 0, 1);
	return out;
}

/* The check's first finding must have this verdict, and `words` in its text. */
static void
expect(struct buffer *out, const char *check, enum verdict verdict, const char *words)
{
	record_poll(out, STEPS * STEP, STEPS * STEP + 1, 0, 1);

	struct trace *trace = load_recording(out);
	struct origins *origins = origins_new(trace, NULL);
	const struct settings settings = settings_default();
	const struct point_context context = { trace, &settings, origins };
	const struct selection everything = selection_everything();
	finding_array findings = { 0 };
	struct error error;
	size_t at = 0;

	assert_true(check_health(&context, &everything, &findings, &error));
	while (at < findings.count && strcmp(findings.items[at].check, check) != 0)
		at++;
	assert_true(at < findings.count);
	if (findings.items[at].verdict != verdict ||
	    !strstr(buffer_text(&findings.items[at].text), words))
		fail_msg("%s says: %s", check, buffer_text(&findings.items[at].text));
	findings_free(&findings);
	origins_free(origins);
	trace_release(trace);
	buffer_free(out);
}

/* A task is spawned at each step up to `last`. One in `kept` never ends; the rest live as long as
 * `life` steps. */
static struct buffer
spawn_tasks(int64_t last, int64_t life, int64_t kept)
{
	struct buffer out = begin();

	for (int64_t step = 0; step < STEPS; step++) {
		int64_t ending = step - life;

		if (step < last) {
			record_event(&out, SPAWN, step * STEP + 2);
			record(&out, "vSb", step + 2, "src/session.rs:7:1", N(1));
		}
		if (ending >= 0 && ending < last && ending % kept != 0) {
			record_event(&out, TERMINATE, step * STEP + 3);
			record(&out, "v", ending + 2);
		}
	}
	return out;
}

/* Of the task that was spawned at `step`. */
static void
record_dump(struct buffer *out, int64_t step, const char *function)
{
	record_event(out, DUMP, step * STEP + 2);
	record(out, "vwq", step + 2, N(1), step);
	record_symbol(out, (uint64_t) step, 0, function);
}

TEST(a_leak_is_growth_that_goes_on)
{
	struct buffer out = spawn_tasks(STEPS, 0, 1);

	expect(&out, "task-leak", VERDICT_WARNING, "src/session.rs:7:1 grew by 1,000");
	out = spawn_tasks(STEPS, 0, 4);
	expect(&out, "task-leak", VERDICT_WARNING, "grew by 250");
	out = spawn_tasks(STEPS, 0, 4);
	record_dump(&out, 800, "shop::session::keep_alive");
	record_dump(&out, 801, "shop::session::say_goodbye"); /* This task ends. */
	expect(&out, "task-leak", VERDICT_WARNING, "awaiting in session::keep_alive");
	out = spawn_tasks(STEPS / 2, 0, 1); /* A pool that has filled. */
	expect(&out, "task-leak", VERDICT_FINE, "");
	out = spawn_tasks(STEPS, 300, STEPS); /* 300 are in flight at the end. */
	expect(&out, "task-leak", VERDICT_FINE, "");
	out = begin();
	expect(&out, "task-leak", VERDICT_UNKNOWN, "spawns");
}

static struct buffer
fill_queue(int64_t depth)
{
	struct buffer out = begin();

	for (int64_t step = 0; step < STEPS; step++) {
		record_event(&out, QUEUE, step * STEP);
		record(&out, "v", step >= 500 && step < 509 ? depth : 0);
	}
	return out;
}

TEST(a_queue_is_deep_over_a_hundred)
{
	struct buffer out = fill_queue(101);

	expect(&out, "queue", VERDICT_WARNING,
	       "101 tasks at 2.000 s, and was over 100 for up to 40.0 ms");
	out = fill_queue(100);
	expect(&out, "queue", VERDICT_FINE, "100");
	out = begin();
	expect(&out, "queue", VERDICT_UNKNOWN, "not recorded");
}

static struct buffer
load_workers(int64_t first_percent, int64_t second_percent)
{
	struct buffer out = begin();

	for (int64_t time = 2; time < STEPS * STEP; time += STEP) {
		record_poll(&out, time, time + STEP * first_percent / 100, 0, 2);
		record_poll(&out, time, time + STEP * second_percent / 100, 1, 3);
	}
	return out;
}

TEST(uneven_workers_matter_only_under_load)
{
	struct buffer out = load_workers(10, 80);

	expect(&out, "workers", VERDICT_WARNING, "w1 was busy for 80% of the time, and w0 for 10%");
	out = load_workers(1, 20);
	expect(&out, "workers", VERDICT_FINE, "20%");
	out = load_workers(70, 80);
	expect(&out, "workers", VERDICT_FINE, "80%");
	out = load_workers(95, 97);
	expect(&out, "workers", VERDICT_WARNING, "Every worker was busy for at least 95%");
}

/* At each step the worker waits for a CPU, then polls for 1.5 ms and uses `cpu` of that. */
static struct buffer
starve_worker(int64_t wait, int64_t cpu)
{
	struct buffer out = begin();

	for (int64_t step = 0; step < STEPS; step++) {
		int64_t woken = step * STEP + 2400 * MICROSECOND;

		record_park(&out, step * STEP + 2, 0, step * cpu, 7);
		record_unpark(&out, woken, 0, step * cpu, 7, wait);
		record_poll(&out, woken + 1, woken + 1 + 1500 * MICROSECOND, 0, 2);
	}
	return out;
}

TEST(contention_shows_in_waits_or_in_cpu_time)
{
	struct buffer out = starve_worker(2 * MILLISECOND, 1500 * MICROSECOND);

	expect(&out, "cpu-contention", VERDICT_WARNING,
	       "waited 2.00 s for a CPU, and ran for 1.50 s");
	out = starve_worker(NONE, 300 * MICROSECOND);
	expect(&out, "cpu-contention", VERDICT_WARNING, "mostly off the CPU");
	out = starve_worker(900 * MICROSECOND, 1500 * MICROSECOND);
	expect(&out, "cpu-contention", VERDICT_FINE, "");
}

/* Spans last 1 ms, but for the one at step `odd`, which lasts `length` or with NONE never exits. */
static struct buffer
enter_spans(int64_t odd, int64_t length)
{
	struct buffer out = begin();

	for (int64_t step = 0; step < STEPS; step++) {
		record_event(&out, ENTER, step * STEP);
		record(&out, "vvS", N(0), step + 1, "get");
		if (step == odd && length == NONE)
			continue;
		record_event(&out, EXIT, step * STEP + (step == odd ? length : MILLISECOND));
		record(&out, "vvS", N(0), step + 1, "get");
	}
	return out;
}

TEST(spans_are_judged_by_their_like)
{
	struct buffer out = enter_spans(250, 200 * MILLISECOND);

	expect(&out, "spans", VERDICT_WARNING, "\"get\" spans took 200 ms, at 1.000 s");
	out = enter_spans(250, 20 * MILLISECOND);
	expect(&out, "spans", VERDICT_FINE, "");
	out = enter_spans(250, NONE);
	expect(&out, "spans", VERDICT_WARNING, "1 of 1,000 \"get\" spans stayed entered");
	out = enter_spans(STEPS - 5, NONE); /* It was in flight at the end. */
	expect(&out, "spans", VERDICT_FINE, "");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_leak_is_growth_that_goes_on),
		cmocka_unit_test(a_queue_is_deep_over_a_hundred),
		cmocka_unit_test(uneven_workers_matter_only_under_load),
		cmocka_unit_test(contention_shows_in_waits_or_in_cpu_time),
		cmocka_unit_test(spans_are_judged_by_their_like),
	};

	return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
