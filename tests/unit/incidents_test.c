/* Incidents against faults that were planted, and against the points that they are made of. */
#include "testing.h"

#include "random_trace.h"

#include "analysis/incidents.h"
#include "model/finish.h"

struct fixture {
	struct trace *trace;
	struct origins *origins;
	struct settings settings;
	struct selection selection;
	struct point_request request;
	struct incident_list *list;
};

static void
set_up(struct fixture *fixture, struct trace *trace)
{
	struct error error;

	*fixture = (struct fixture){ trace, origins_new(trace, "^app::"), settings_default(),
				     .selection = selection_everything() };
	fixture->request = (struct point_request){
		.context = { trace, &fixture->settings, fixture->origins },
		.selection = &fixture->selection,
	};
	fixture->list = incident_list_new(&fixture->request, &error);
}

static void
tear_down(struct fixture *fixture)
{
	incident_list_free(fixture->list);
	selection_free(&fixture->selection);
	origins_free(fixture->origins);
	trace_release(fixture->trace);
}

static uint64_t
identity(const struct point *point)
{
	return hash_mix(hash_mix((uintptr_t) point->kind, (uintptr_t) point->track), point->row);
}

TEST(incidents_hold_each_point_once)
{
	for (uint64_t round = 1; round <= 5; round++) {
		uint64_t seed = round;
		struct fixture fixture;
		struct map seen = { 0 };
		struct error error;
		struct point point;
		size_t held = 0;

		set_up(&fixture, random_trace(&seed));
		array_each (incident, &fixture.list->incidents) {
			assert_true(identity(&incident->lead) == identity(incident->points.items));
			array_each (member, &incident->points)
				map_put(&seen, identity(member), ++held);
		}
		assert_true(fixture.list->incidents.count < held);

		struct point_search *search = point_search_new(&fixture.request, &error);

		for (; point_search_next(search, &point); held--)
			assert_true(map_get(&seen, identity(&point)));
		assert_int_equal(held, 0);
		assert_int_equal(fixture.list->floor, 0);
		point_search_free(search);
		map_free(&seen);
		tear_down(&fixture);
	}
}

/* Times are in microseconds. */
static int64_t
at(int64_t time)
{
	return SECOND + time * MICROSECOND;
}

static struct part *
new_runtime(int workers)
{
	struct part *part = part_new();

	part_metric(part, (struct metric){ .name = strings_add(&part->strings, "off-cpu"),
					   .unit = UNIT_SAMPLES,
					   .kind = METRIC_OFF_CPU });
	for (int id = 0; id < workers; id++)
		part_track(part, (struct track_key){ TRACK_WORKER, 0, id });
	part_see_time(part, at(0));
	return part;
}

static void
add_poll(struct part *part, uint32_t worker, int64_t task, int64_t start, int64_t end)
{
	part_start_poll(part, worker, at(start), task,
			strings_add(&part->strings, "src/main.rs:7:5"), 0);
	part_end_poll(part, worker, at(end));
	part_see_time(part, at(end));
}

static void
add_blocked_poll(struct part *part, uint32_t worker, int64_t start, int64_t end, const char *own,
		 const char *call)
{
	struct function functions[] = {
		{ .name = strings_add(&part->strings, own) },
		{ .name = strings_add(&part->strings, call),
		  .library = strings_add(&part->strings, "libc.so.6") },
	};
	struct sample sample = { .time = at(start + 1), .weight = 1, .track = worker };

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		struct frame frame = { .function = stacks_function(&part->stacks, functions[i]) };

		sample.stack = stacks_push(&part->stacks, sample.stack,
					   stacks_frame(&part->stacks, frame));
	}
	add_poll(part, worker, 1 + worker, start, end);
	part_add_sample(part, 0, &sample);
}

/* Tasks that are woken at once, and then polled in turn from `start` on. */
static void
add_queue(struct part *part, int64_t woken, int64_t start, int64_t tasks, int64_t each)
{
	for (int64_t i = 0; i < tasks; i++) {
		part_add_wake(part, at(woken), woken * 100 + i, 0, NONE);
		add_poll(part, 0, woken * 100 + i, start + i * each, start + (i + 1) * each);
	}
}

static struct trace *
finish(struct part *part)
{
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

/* Each line is "[!]MICROSECONDS xREPEATS POINTS DESCRIPTION". */
static void
expect_incidents(struct part *part, const char *wanted)
{
	struct fixture fixture;
	struct buffer got = { 0 };

	set_up(&fixture, finish(part));
	array_each (incident, &fixture.list->incidents) {
		buffer_printf(&got, "%s%d x%zu %zu ", incident->is_alarm ? "!" : "",
			      (int) (incident->waiting / MICROSECOND), incident->repeats,
			      incident->points.count);
		incident_describe(&fixture.request.context, incident, &got);
		buffer_add(&got, "\n");
	}
	assert_string_equal(buffer_text(&got), wanted);
	buffer_free(&got);
	tear_down(&fixture);
}

/* Two polls of 100 ms, a task that waits 50 ms behind them, and a backlog of 0.5, 1 and 1.5 ms. */
static struct part *
new_standstill(int workers)
{
	struct part *part = new_runtime(workers);

	add_blocked_poll(part, 0, 0, 100000, "app::Db::query", "socket");
	add_blocked_poll(part, 1, 0, 100000, "app::Db::query", "socket");
	add_queue(part, 50000, 100000, 1, 500);
	add_queue(part, 100000, 100500, 3, 500);
	for (int worker = 2; worker < workers; worker++)
		add_poll(part, (uint32_t) worker, 9, 0, 10);
	return part;
}

TEST(a_standstill_is_one_with_its_delays_and_backlog)
{
	expect_incidents(new_standstill(2),
			 "!253000 x1 6 Db::query  blocked in socket (both workers)\n");
}

TEST(with_a_worker_free_a_later_queue_is_no_backlog)
{
	expect_incidents(new_standstill(3),
			 "!250000 x1 3 Db::query  blocked in socket (2 workers)\n"
			 "3000 x1 3 queued behind tasks from main.rs:7\n");
}

TEST(going_to_an_incident_selects_the_workers_that_it_held)
{
	struct fixture fixture;

	set_up(&fixture, finish(new_standstill(3)));
	incident_select(&fixture.request.context, fixture.list->incidents.items,
			&fixture.selection);
	assert_int_equal(fixture.selection.range.start, at(0));
	assert_int_equal(fixture.selection.range.end, at(100000));
	assert_int_equal(fixture.selection.tracks.count, 2);
	assert_int_equal(fixture.selection.task, 0);
	tear_down(&fixture);
}

TEST(repeats_add_up_but_alarms_come_first)
{
	struct part *part = new_runtime(2);

	for (int64_t i = 0; i < 14; i++)
		add_blocked_poll(part, 0, i * 10000, i * 10000 + 3000, "app::Log::write", "fsync");
	add_blocked_poll(part, 1, 0, 20000, "app::Db::query", "read");
	add_blocked_poll(part, 1, 30000, 39000, "app::Db::query", "connect");
	expect_incidents(part, "!20000 x1 1 Db::query  blocked in read\n"
			       "42000 x14 14 Log::write  blocked in fsync\n"
			       "9000 x1 1 Db::query  blocked in connect\n");
}

TEST(waiters_that_are_let_go_together_share_a_lock)
{
	struct part *part = new_runtime(3);

	add_blocked_poll(part, 0, 0, 90000, "app::Cart::add", "pthread_mutex_lock");
	add_blocked_poll(part, 1, 10000, 90100, "app::Cart::total", "pthread_mutex_lock");
	add_blocked_poll(part, 2, 20000, 50000, "app::Log::write", "pthread_mutex_lock");
	expect_incidents(part, "!170100 x1 2 Cart::add  blocked in pthread_mutex_lock (2 workers)\n"
			       "!30000 x1 1 Log::write  blocked in pthread_mutex_lock\n");
}

TEST(a_flood_of_delays_does_not_hide_a_shorter_poll)
{
	struct part *part = new_runtime(2);
	struct fixture fixture;

	add_queue(part, 1, 1, 60000, 10);
	add_blocked_poll(part, 1, 1000, 21000, "app::Db::query", "read");
	set_up(&fixture, finish(part));
	assert_int_equal(fixture.list->incidents.count, 2);
	assert_int_equal(fixture.list->incidents.items[1].lead.value, 20 * MILLISECOND);

	assert_true(fixture.list->incidents.items[0].is_partial);

	/* The delays are 0, 10, 20 us and so on, and all above the floor are there. */
	size_t left_out = 60000 - fixture.list->incidents.items[0].points.count;

	assert_int_equal(fixture.list->floor, (int64_t) (left_out - 1) * 10 * MICROSECOND);
	tear_down(&fixture);
}

TEST(tens_of_thousands_of_delays_are_all_counted)
{
	struct part *part = new_runtime(2);
	struct fixture fixture;

	add_queue(part, 1, 1, 20000, 10);
	set_up(&fixture, finish(part));
	assert_int_equal(fixture.list->floor, 0);
	assert_false(fixture.list->incidents.items[0].is_partial);
	assert_in_range(fixture.list->incidents.items[0].points.count, 19800, 20000);
	tear_down(&fixture);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(incidents_hold_each_point_once),
		cmocka_unit_test(a_standstill_is_one_with_its_delays_and_backlog),
		cmocka_unit_test(with_a_worker_free_a_later_queue_is_no_backlog),
		cmocka_unit_test(going_to_an_incident_selects_the_workers_that_it_held),
		cmocka_unit_test(repeats_add_up_but_alarms_come_first),
		cmocka_unit_test(waiters_that_are_let_go_together_share_a_lock),
		cmocka_unit_test(tens_of_thousands_of_delays_are_all_counted),
		cmocka_unit_test(a_flood_of_delays_does_not_hide_a_shorter_poll),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
