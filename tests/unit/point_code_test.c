/* The points of a virtual machine, on traces in which each was planted. */
#include "testing.h"

#include "analysis/isolates.h"
#include "analysis/point_list.h"
#include "model/finish.h"

static int64_t
at(int64_t milliseconds)
{
	return SECOND + milliseconds * MILLISECOND;
}

/* It has `isolates` tracks, and samples 1 ms apart. */
static struct part *
new_machine(int isolates)
{
	struct part *part = part_new();

	part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
					   .unit = UNIT_SAMPLES,
					   .kind = METRIC_ON_CPU,
					   .interval = MILLISECOND });
	for (int id = 1; id <= isolates; id++)
		part_track(part, (struct track_key){ TRACK_THREAD, 1, id });
	part_see_time(part, at(0));
	part_see_time(part, at(1000));
	return part;
}

/* A name that starts with '_' is the runtime's. */
static frame_id
frame_of(struct part *part, const char *name, uint32_t line, frame_id inlinee)
{
	string_id file = strings_add(&part->strings, *name == '_' ? "node:fs" : "/srv/app/a.js");
	struct function function = { .name = strings_add(&part->strings, name),
				     .file = file,
				     .flags = FUNCTION_SCRIPT };

	return stacks_frame(&part->stacks, (struct frame){ stacks_function(&part->stacks, function),
							   file, line, .inlinee = inlinee });
}

static stack_id
place_of(struct part *part, const char *name, uint32_t line)
{
	return stacks_push(&part->stacks, 0, frame_of(part, name, line, 0));
}

static void
add_ticks(struct part *part, uint32_t track, int64_t start, int64_t end, stack_id stack,
	  enum vm_state state)
{
	for (int64_t time = start; time < end; time++)
		part_add_sample(part, 0,
				&(struct sample){ .time = at(time),
						  .track = track,
						  .stack = stack,
						  .weight = 1,
						  .idle = state == VM_IDLE,
						  .state = state });
}

static int64_t *
add_event(struct part *part, enum event_role role, int64_t time, const char *name, uint32_t line)
{
	stack_id place = place_of(part, name, line);
	string_id site = strings_add(&part->strings, name);
	int64_t *row = part_add_event(part, part_role_type(part, role), at(time), 0);

	row[EVENT_FIELDS] = place;
	if (role != ROLE_CODE)
		row[DEOPT_SITE] = site;
	return row;
}

static int64_t
add_code(struct part *part, int64_t time, const char *name)
{
	uint32_t type = part_role_type(part, ROLE_CODE);

	add_event(part, ROLE_CODE, time, name, 1);
	return (int64_t) part->event_types.items[type].rows.count - 1;
}

static void
add_deopt(struct part *part, int64_t time, const char *name, int64_t code, bool routine)
{
	int64_t *row = add_event(part, ROLE_DEOPT, time, name, 7);

	row[DEOPT_REASON] = strings_add(&part->strings, routine ? "OSR" : "wrong map");
	row[DEOPT_ROUTINE] = routine;
	row[DEOPT_CODE] = code;
}

static void
add_miss(struct part *part, int64_t time, const char *name, int64_t map, bool megamorphic)
{
	int64_t *row = add_event(part, ROLE_CACHE, time, name, 3);

	row[EVENT_NAME] = strings_add(&part->strings, "LoadIC");
	row[CACHE_KEY] = strings_add(&part->strings, "x");
	row[CACHE_MAP] = map;
	row[CACHE_MEGAMORPHIC] = megamorphic;
}

static void
add_timer(struct part *part, int64_t start, int64_t end, const char *name, int64_t state)
{
	int64_t *row = part_add_event(part, part_role_type(part, ROLE_TIMER), at(start), 0);

	row[EVENT_DURATION] = at(end) - at(start);
	row[EVENT_NAME] = strings_add(&part->strings, name);
	row[TIMER_STATE] = state;
}

static struct trace *
finish(struct part *part)
{
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

/* Each row is "KIND MILLISECONDS DESCRIPTION". A NULL kind is the merged list. */
static void
expect_list(const struct trace *trace, const char *kind, const char *wanted)
{
	struct settings settings = settings_default();
	struct selection everything = selection_everything();
	struct origins *origins = origins_new(trace, NULL);
	struct error error;
	struct point_request request = { .context = { trace, &settings, origins },
					 .selection = &everything,
					 .kind = kind ? point_kind_named(kind, &error) : NULL };
	struct point_list *list = point_list_new(&request, SIZE_MAX, &error);
	struct buffer got = { 0 };

	array_each (row, &list->rows) {
		const struct point *point = &row->point;

		buffer_printf(&got, "%s %d %s\n", point->kind->name,
			      point->value == NONE ? -1 : (int) (point->value / MILLISECOND),
			      row->description);
	}
	assert_string_equal(buffer_text(&got), wanted);
	buffer_free(&got);
	point_list_free(list);
	origins_free(origins);
}

TEST(a_loop_needs_new_code_in_each_round)
{
	struct part *part = new_machine(1);

	add_ticks(part, 0, 0, 100, place_of(part, "looping", 1), VM_SCRIPT);
	add_ticks(part, 0, 100, 300, place_of(part, "recursive", 1), VM_SCRIPT);
	add_ticks(part, 0, 300, 600, place_of(part, "_runtime", 1), VM_SCRIPT);
	for (int64_t time = 10; time < 50; time += 10)
		add_deopt(part, time + 5, "looping", add_code(part, time, "looping"), false);

	int64_t code = add_code(part, 100, "recursive");

	add_deopt(part, 105, "recursive", code, true);
	for (int64_t time = 110; time < 115; time++)
		add_deopt(part, time, "recursive", code, false);
	add_deopt(part, 125, "recursive", add_code(part, 120, "recursive"), false);
	for (int64_t time = 310; time < 312; time++) {
		add_deopt(part, time, "_runtime", NONE, false);
		add_deopt(part, time, "cold", NONE, false);
	}

	struct trace *trace = finish(part);

	expect_list(trace, NULL,
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt-loop 100 looping (a.js:7)  4 times, first: wrong map\n");
	expect_list(trace, "deopt",
		    "deopt 300 _runtime (node:fs:7)  wrong map\n"
		    "deopt 300 _runtime (node:fs:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 200 recursive (a.js:7)  wrong map\n"
		    "deopt 100 looping (a.js:7)  wrong map\n"
		    "deopt 100 looping (a.js:7)  wrong map\n"
		    "deopt 100 looping (a.js:7)  wrong map\n"
		    "deopt 100 looping (a.js:7)  wrong map\n"
		    "deopt 0 cold (a.js:7)  wrong map\n"
		    "deopt 0 cold (a.js:7)  wrong map\n"
		    "deopt -1 recursive (a.js:7)  routine: OSR\n");
	trace_release(trace);
}

TEST(caches_and_maps_are_valued_at_the_functions_that_use_them)
{
	struct part *part = new_machine(1);
	frame_id inlining = frame_of(part, "caller", 2, frame_of(part, "reader", 3, 0));
	int64_t code = add_code(part, 0, "user");

	add_ticks(part, 0, 0, 10, place_of(part, "reader", 3), VM_SCRIPT);
	add_ticks(part, 0, 10, 40, stacks_push(&part->stacks, 0, inlining), VM_SCRIPT);
	add_ticks(part, 0, 40, 100, place_of(part, "user", 3), VM_SCRIPT);
	for (int64_t map = 0; map < 7; map++)
		add_event(part, ROLE_MAP, map, "maker", 1);
	for (int64_t miss = 0; miss < 12; miss++)
		add_miss(part, 10 + miss, "reader", miss % 6, miss >= 4);
	add_miss(part, 30, "user", 6, false);

	int64_t *change = add_event(part, ROLE_MAP_CHANGE, 50, "writer", 9);

	change[MAP_CHANGE_DEPRECATES] = 1;
	change[MAP_CHANGE_MAP] = 6;
	add_deopt(part, 52, "user", code, false);

	struct trace *trace = finish(part);

	expect_list(trace, NULL,
		    "deprecated-map 60 writer (a.js:9)  1 map, then 1 deopt, affects user\n"
		    "megamorphic 40 reader (a.js:3)  LoadIC of x met 6 maps\n");
	trace_release(trace);
}

TEST(a_pause_is_told_once_by_timers_or_else_by_samples)
{
	struct part *part = new_machine(1);

	add_ticks(part, 0, 0, 70, place_of(part, "_boot", 1), VM_COMPILING);
	add_ticks(part, 0, 70, 100, place_of(part, "main", 1), VM_SCRIPT);
	add_ticks(part, 0, 100, 140, 0, VM_COLLECTING);
	add_ticks(part, 0, 200, 230, 0, VM_COLLECTING);
	add_ticks(part, 0, 300, 315, 0, VM_COLLECTING);
	add_ticks(part, 0, 400, 460, place_of(part, "main", 1), VM_PARSING);
	add_timer(part, 0, 500, "Execute", NONE);
	add_timer(part, 99, 142, "Mark", VM_COLLECTING);
	add_timer(part, 100, 141, "Twin", VM_COLLECTING);

	struct trace *trace = finish(part);
	struct state_index *index = state_index_new(trace, NULL);
	struct state_counts counts =
		states_within(&index->tables[0], (struct range){ at(90), at(209) });

	expect_list(trace, NULL,
		    "compile-pause 60 main  60 samples in a row\n"
		    "gc-pause 43 Mark\n"
		    "gc-pause 30 30 samples in a row\n");
	assert_int_equal(counts.total, 60);
	assert_int_equal(counts.samples[VM_COLLECTING], 50);
	state_index_free(index);
	trace_release(trace);
}

TEST(each_thread_has_its_long_tasks_and_start_up_is_none)
{
	struct part *part = new_machine(5);

	add_code(part, 0, "main");
	for (uint32_t track = 0; track < 5; track++) {
		add_ticks(part, track, 0, 200, place_of(part, "load", 1), VM_SCRIPT);
		add_ticks(part, track, 200, 201, 0, VM_IDLE);
		add_ticks(part, track, 300, 400 - track, place_of(part, "work", 1), VM_SCRIPT);
		add_ticks(part, track, 400 - track, 401, 0, VM_IDLE);
	}

	struct trace *trace = finish(part);

	expect_list(trace, NULL,
		    "long-task 100 work\nlong-task 99 work\nlong-task 98 work\n"
		    "long-task 97 work\nlong-task 96 work\n");
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_needs_new_code_in_each_round),
		cmocka_unit_test(caches_and_maps_are_valued_at_the_functions_that_use_them),
		cmocka_unit_test(a_pause_is_told_once_by_timers_or_else_by_samples),
		cmocka_unit_test(each_thread_has_its_long_tasks_and_start_up_is_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
