/* The search for points against a scan and a sort, and what is said of points that were planted. */
#include "testing.h"

#include "random_trace.h"

#include "analysis/point_list.h"
#include "analysis/point_story.h"
#include "model/finish.h"

/* The rules, spelt out apart from the table of kinds. Returns whether the row is a point. */
static bool
naive_point(int kind, const struct track *track, size_t row, struct point *point)
{
	const struct table *table = kind == POINT_SCHED            ? &track->parks
				    : kind == POINT_OFF_CPU_ACTIVE ? &track->actives
								   : &track->polls;

	if (row >= table->count)
		return false;

	int64_t start = table_get(table, SLICE_START, row), end = slice_end(table, row);
	bool complete = table_get(table, SLICE_STATE, row) == SLICE_COMPLETE;

	*point = (struct point){ &point_kinds[kind], track, row, end - start,
				 .range = { start, end } };
	if (table == &track->polls) {
		point->task = table_get(table, POLL_TASK, row);
		point->site = (string_id) table_get(table, POLL_SITE, row);
	}
	switch (kind) {
	case POINT_LONG_POLL:
		return complete && end - start > 1000000;
	case POINT_UNFINISHED_POLL:
		return !complete;
	case POINT_UNINSTRUMENTED:
		return complete && table_get(table, POLL_UNINSTRUMENTED, row) == 1;
	case POINT_CPU_SAMPLED:
		point->value = table_get(table, POLL_SAMPLES, row);
		return complete && point->value > 0;
	case POINT_OFF_CPU_ACTIVE:
		point->value = table_get(table, ACTIVE_OFF_CPU, row);
		return end - start > 1000000 && point->value > (end - start) / 2;
	case POINT_SCHED:
		point->value = table_get(table, PARK_WAIT, row);
		point->range.start = MAX(start, end - MAX(point->value, 0));
		return complete && point->value > 100000;
	default:
		point->value = table_get(
			table, kind == POINT_WAKE_DELAY ? POLL_WAKE_DELAY : POLL_SPAWN_DELAY, row);
		point->range = (struct range){ start - MAX(point->value, 0), start };
		return point->value > 100000;
	}
}

static int
compare_naively(const void *first, const void *second, void *by_time)
{
	const struct point *a = first, *b = second;
	int value = COMPARE(b->value, a->value), time = COMPARE(a->range.start, b->range.start);
	int keys[] = { *(bool *) by_time ? time : value, value, time, COMPARE(a->track, b->track),
		       COMPARE(a->row, b->row) };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (keys[i])
			return keys[i];
	return 0;
}

static point_array
naive_points(const struct trace *trace, int kind, const struct selection *selection, bool by_time)
{
	point_array points = { 0 };
	struct point point;

	array_each (track, &trace->tracks)
		for (size_t row = 0; row < track->polls.count; row++)
			if (naive_point(kind, track, row, &point) &&
			    selection_has_track(selection, track) &&
			    point.range.end >= selection->range.start &&
			    point.range.start <= selection->range.end &&
			    (!selection->task || selection->task == point.task) &&
			    (!selection->site ||
			     strcmp(selection->site, trace_text(trace, point.site)) == 0))
				array_push(&points, point);
	if (points.count > 0)
		qsort_r(points.items, points.count, sizeof(point), compare_naively, &by_time);
	return points;
}

struct fixture {
	struct trace *trace;
	struct origins *origins;
	struct settings settings;
	struct selection selection;
	struct point_request request;
	struct error error;
};

static void
set_up(struct fixture *fixture, struct trace *trace)
{
	*fixture = (struct fixture){ .trace = trace,
				     .origins = origins_new(trace, "^app::"),
				     .settings = settings_default(),
				     .selection = selection_everything() };
	fixture->request = (struct point_request){
		.context = { trace, &fixture->settings, fixture->origins },
		.selection = &fixture->selection,
	};
}

static void
tear_down(struct fixture *fixture)
{
	selection_free(&fixture->selection);
	origins_free(fixture->origins);
	trace_release(fixture->trace);
}

static size_t
check_search(struct fixture *fixture, int kind, bool by_time)
{
	point_array wanted = naive_points(fixture->trace, kind, &fixture->selection, by_time);
	size_t count = wanted.count;
	struct point got;

	fixture->request.kind = &point_kinds[kind];
	fixture->request.order = by_time ? POINTS_BY_TIME : POINTS_WORST_FIRST;

	struct point_search *search = point_search_new(&fixture->request, &fixture->error);

	array_each (point, &wanted) {
		assert_true(point_search_next(search, &got));
		assert_ptr_equal(got.track, point->track);
		assert_int_equal(got.row, point->row);
		assert_int_equal(got.value, point->value);
		assert_int_equal(got.range.start, point->range.start);
		assert_int_equal(got.range.end, point->range.end);
	}
	assert_false(point_search_next(search, &got));
	point_search_free(search);
	array_free(&wanted);
	return count;
}

TEST(every_kind_agrees_with_a_scan)
{
	uint64_t seed = 1;
	struct fixture fixture;

	set_up(&fixture, random_trace(&seed));
	for (int round = 0; round < 60; round++) {
		for (int kind = 0; kind < POINT_LONG_WAIT; kind++)
			assert_true(check_search(&fixture, kind, round % 2) > 0 || round > 1);
		selection_free(&fixture.selection);
		if (round == 0)
			continue;
		fixture.selection.range = random_range(&seed, fixture.trace);
		if (round % 3 == 0)
			array_push(&fixture.selection.tracks, fixture.trace->tracks.items[1].key);
		if (round % 5 == 0)
			fixture.selection.site =
				copy_string(round % 10 ? "src/b.rs:2:1" : "nowhere");
		if (round % 7 == 0)
			fixture.selection.task = round;
	}
	tear_down(&fixture);
}

static int64_t
at(int64_t milliseconds)
{
	return SECOND + milliseconds * MILLISECOND;
}

static void
add_poll(struct part *part, int64_t task, int64_t start, int64_t end)
{
	part_start_poll(part, 0, at(start), task, strings_add(&part->strings, "src/main.rs:7:5"),
			0);
	if (end)
		part_end_poll(part, 0, at(end));
}

/* The stack is `own`, then `leaf` in the C library. */
static void
add_sample(struct part *part, uint32_t metric, int64_t time, const char *own, const char *leaf)
{
	struct function functions[] = {
		{ .name = strings_add(&part->strings, own) },
		{ .name = strings_add(&part->strings, leaf),
		  .library = strings_add(&part->strings, "libc.so.6") },
	};
	struct sample sample = { .time = at(time), .weight = 1 };

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		struct frame frame = { .function = stacks_function(&part->stacks, functions[i]) };

		sample.stack = stacks_push(&part->stacks, sample.stack,
					   stacks_frame(&part->stacks, frame));
	}
	part_add_sample(part, metric, &sample);
}

/* On one worker: task 1 blocks while task 2 waits, task 3 computes, task 4 leaves no samples, and
 * task 5 is still running at the end. */
static struct trace *
planted_trace(void)
{
	struct part *part = part_new();
	uint32_t cpu =
		part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
						   .unit = UNIT_SAMPLES,
						   .kind = METRIC_ON_CPU,
						   .interval = 10 * MILLISECOND });
	uint32_t off =
		part_metric(part, (struct metric){ .name = strings_add(&part->strings, "off-cpu"),
						   .unit = UNIT_SAMPLES,
						   .kind = METRIC_OFF_CPU,
						   .interval = 0 });

	part_track(part, (struct track_key){ TRACK_WORKER, 0, 0 });
	part_add_parking(part, 0, &(struct parking){ at(0), true, 0, 1, NONE, 9 });
	add_poll(part, 1, 0, 200);
	add_sample(part, cpu, 1, "app::Db::prepare", "memcpy");
	add_sample(part, off, 2, "app::Db::query", "read");
	part_add_wake(part, at(50), 2, 0, NONE);
	add_poll(part, 2, 200, 200);
	part_add_parking(part, 0, &(struct parking){ at(201), false, 0, 2 * MILLISECOND, NONE, 9 });
	add_poll(part, 3, 300, 340);
	for (int64_t time = 305; time < 340; time += 10)
		add_sample(part, cpu, time, "app::Cart::total", time == 305 ? "malloc" : "memcpy");
	add_sample(part, off, 320, "app::Cart::total", "write");
	add_poll(part, 4, 400, 430);
	add_poll(part, 5, 500, 0);
	part_see_time(part, at(0));
	part_see_time(part, at(520));
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

TEST(planted_stalls_are_told_once_and_truly)
{
	static const struct {
		const char *description, *metric;
		int64_t start, end, task;
	} wanted[] = {
		{ "Db::query  blocked in read", "off-cpu", 0, 200, 1 },
		{ "task 2 (main.rs:7)  behind task 1", "off-cpu", 0, 200, 0 },
		{ "Cart::total  on CPU in memcpy", "cpu", 300, 340, 3 },
		{ "task 4 (main.rs:7)", NULL, 400, 430, 4 },
		{ "task 5 (main.rs:7)  open at the trace's end", NULL, 500, 520, 5 },
	};
	struct fixture fixture;

	set_up(&fixture, planted_trace());

	struct point_list *list = point_list_new(&fixture.request, 10, &fixture.error);

	assert_int_equal(list->rows.count, COUNT_OF(wanted));
	for (size_t i = 0; i < COUNT_OF(wanted); i++) {
		struct selection selection = selection_everything();

		point_select(&fixture.request.context, &list->rows.items[i].point, &selection);
		assert_string_equal(list->rows.items[i].description, wanted[i].description);
		assert_string_equal(selection.metric ? selection.metric : "",
				    wanted[i].metric ? wanted[i].metric : "");
		assert_int_equal(selection.range.start, at(wanted[i].start));
		assert_int_equal(selection.range.end, at(wanted[i].end));
		assert_int_equal(selection.task, wanted[i].task);
		assert_int_equal(selection.tracks.count, 1);
		selection_free(&selection);
	}
	point_list_free(list);
	tear_down(&fixture);
}

TEST(filters_match_words_sites_and_stacks)
{
	static const struct {
		const char *pattern;
		bool drop;
		size_t count;
	} cases[] = {
		{ "blocked", false, 1 },       { "blocked", true, 4 },  { "malloc", false, 1 },
		{ "src/main", false, 5 },      { "task 3$", false, 1 }, { "wake-delay", true, 4 },
		{ "no such thing", false, 0 },
	};
	struct fixture fixture;

	set_up(&fixture, planted_trace());
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		array_push(&fixture.selection.filters,
			   (struct filter){ copy_string(cases[i].pattern), cases[i].drop });

		struct point_list *list = point_list_new(&fixture.request, 10, &fixture.error);

		assert_int_equal(list->rows.count, cases[i].count);
		point_list_free(list);
		selection_free(&fixture.selection);
	}
	tear_down(&fixture);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_agrees_with_a_scan),
		cmocka_unit_test(planted_stalls_are_told_once_and_truly),
		cmocka_unit_test(filters_match_words_sites_and_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
