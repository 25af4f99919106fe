/* Explanations of schedules that were laid out by hand, and of random ones. */
#include "testing.h"

#include "random_trace.h"

#include "analysis/explain.h"
#include "analysis/points.h"
#include "model/finish.h"

enum {
	WORKER_LOOP = 1, /* The id that a worker's own loop goes by. */
};

static int64_t
at(int64_t milliseconds)
{
	return SECOND + milliseconds * MILLISECOND;
}

static struct part *
one_worker(void)
{
	struct part *part = part_new();

	part_track(part, (struct track_key){ TRACK_WORKER, 0, 0 });
	part_see_time(part, at(0));
	part_see_time(part, at(1000));
	return part;
}

static void
run_task(struct part *part, int64_t task, const char *site, int64_t start, int64_t end)
{
	part_start_poll(part, 0, at(start), task, strings_add(&part->strings, site), 0);
	part_end_poll(part, 0, at(end));
}

/* Checks the claims after the first, as lines of "KIND: TEXT", about the last poll. */
static void
expect_claims(struct part *part, int kind, const char *wanted)
{
	part_seal(part);

	struct trace *trace = finish_trace(&part, 1, NULL);
	struct settings settings = settings_default();
	struct origins *origins = origins_new(trace, NULL);
	const struct track *track = trace->tracks.items;
	struct point point = point_at(&point_kinds[kind], track, track->polls.count - 1);
	struct explanation explanation =
		explain_point(&(struct point_context){ trace, &settings, origins }, &point);
	struct buffer got = { 0 };

	array_each (claim, &explanation.claims)
		if (claim->kind != CLAIM_WHAT)
			buffer_printf(&got, "%s: %s\n", claim_kind_name(claim->kind),
				      buffer_text(&claim->text));
	assert_string_equal(buffer_text(&got), wanted);
	buffer_free(&got);
	explanation_free(&explanation);
	origins_free(origins);
	trace_release(trace);
}

TEST(a_wait_is_shared_out_by_site_and_its_wakes_are_followed)
{
	struct part *part = one_worker();

	part_add_wake(part, at(5), 10, WORKER_LOOP, 0);
	run_task(part, 10, "a.rs:1:1", 7, 20);
	part_add_wake(part, at(10), 20, WORKER_LOOP, 0);
	run_task(part, 11, "b.rs:2:1", 20, 50);
	run_task(part, 12, "b.rs:2:1", 50, 80);
	run_task(part, 13, "c.rs:3:1", 80, 110);
	run_task(part, 20, "d.rs:4:1", 110, 111);
	part_end_task(part, at(900), WORKER_LOOP);
	expect_claims(part, POINT_WAKE_DELAY,
		      "why: Tasks spawned at b.rs:2 took 60% of the worker's time, in 2 polls.\n"
		      "why: Tasks spawned at c.rs:3 took 30% of the worker's time.\n"
		      "why: Tasks spawned at a.rs:1 took 10% of the worker's time.\n"
		      "wake: It was woken by task 10 (a.rs:1), in a poll of 13.0 ms on w0.\n"
		      "wake: That task had waited 2.00 ms since it was woken by w0 between polls: "
		      "by the I/O or timer driver, or after a yield.\n");
}

TEST(a_stray_sample_does_not_explain_a_long_poll)
{
	struct part *part = one_worker();
	struct function function = { .name = strings_add(&part->strings, "app::parse") };
	struct frame frame = { .function = stacks_function(&part->stacks, function) };
	struct sample sample = {
		.time = at(11),
		.weight = 1,
		.stack = stacks_push(&part->stacks, 0, stacks_frame(&part->stacks, frame)),
	};

	part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
					   .unit = UNIT_SAMPLES,
					   .kind = METRIC_ON_CPU,
					   .interval = 10 * MILLISECOND });
	run_task(part, 10, "a.rs:1:1", 10, 510);
	part_add_sample(part, 0, &sample);
	expect_claims(part, POINT_LONG_POLL,
		      "unknown: CPU samples cover little of it, and no context switch was recorded "
		      "within it, so the trace cannot tell why.\n"
		      "record: Turn on scheduler events, to see the stack at which a thread "
		      "blocks.\n");
}

static void
check_every_point(const struct point_request *request)
{
	struct error error;
	struct point point;
	struct point_search *search = point_search_new(request, &error);

	for (int count = 0; count < 100 && point_search_next(search, &point); count++) {
		struct explanation explanation = explain_point(&request->context, &point);
		bool is_answered = false;

		assert_int_equal(explanation.claims.items[0].kind, CLAIM_WHAT);
		array_each (claim, &explanation.claims) {
			is_answered |= claim->kind == CLAIM_WHY || claim->kind == CLAIM_UNKNOWN;
			assert_true(claim->evidence.range.start <= claim->evidence.range.end);
		}
		assert_true(is_answered);
		explanation_free(&explanation);
	}
	point_search_free(search);
}

TEST(every_point_has_a_cause_or_is_said_to_have_none)
{
	for (uint64_t round = 1; round <= 5; round++) {
		uint64_t seed = round;
		struct trace *trace = random_trace(&seed);
		struct settings settings = settings_default();
		struct selection everything = selection_everything();
		struct origins *origins = origins_new(trace, NULL);

		for (size_t i = 0; i < POINT_KINDS; i++)
			check_every_point(&(struct point_request){ { trace, &settings, origins },
								   &everything,
								   .kind = &point_kinds[i] });
		origins_free(origins);
		trace_release(trace);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_is_shared_out_by_site_and_its_wakes_are_followed),
		cmocka_unit_test(a_stray_sample_does_not_explain_a_long_poll),
		cmocka_unit_test(every_point_has_a_cause_or_is_said_to_have_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
