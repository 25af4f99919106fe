#include "analysis/point_code.h"

#include "model/vm.h"

enum {
	/* The maps that one store deprecates are logged within this time of each other. */
	ONE_STORE = MILLISECOND,
};

struct finder {
	const struct point_context *context;
	const struct trace *trace;
	point_array *points;
	struct map times; /* By key_of() a function. */
	int64_t *totals;  /* By track, from 1. */
	struct {
		size_t first, end;
	} deprecations; /* Among `points`, in time order. */
};

/* Isolates share nothing, so whatever is counted is counted for one track. */
static uint64_t
key_of(const struct trace *trace, const struct track *track, uint32_t id)
{
	return (uint64_t) (track ? track - trace->tracks.items + 1 : 0) << 32 | id;
}

static int64_t
field_of(const struct point *point, int column)
{
	return table_get(&point->type->rows, column, point->row);
}

static function_id
innermost_function(const struct trace *trace, stack_id stack)
{
	return trace->stacks.frames.items[trace->stacks.nodes.items[stack].frame].function;
}

static function_id
compiled_function(const struct trace *trace, stack_id place)
{
	while (trace->stacks.nodes.items[place].parent)
		place = trace->stacks.nodes.items[place].parent;
	return innermost_function(trace, place);
}

/* For each stack, its innermost frame of script, or 0. The caller frees them. */
static frame_id *
script_frames(const struct stacks *stacks)
{
	frame_id *frames = allocate(stacks->nodes.count, sizeof(*frames));

	for (size_t id = 1; id < stacks->nodes.count; id++) {
		struct stack node = stacks->nodes.items[id];
		function_id function = stacks->frames.items[node.frame].function;

		frames[id] = stacks->functions.items[function].flags & FUNCTION_SCRIPT
				     ? node.frame
				     : frames[node.parent];
	}
	return frames;
}

/* A frame's time goes to its function and to each that was inlined there, once however often. */
static void
charge_frame(struct finder *finder, const struct track *track, frame_id id, uint64_t time,
	     uint64_t *last_charged)
{
	const struct frame *frames = finder->trace->stacks.frames.items;
	uint64_t stamp = key_of(finder->trace, track, id);

	for (; id; id = frames[id].inlinee) {
		uint64_t key = key_of(finder->trace, track, frames[id].function);

		if (last_charged[frames[id].function] != stamp)
			map_put(&finder->times, key, map_get(&finder->times, key) + time);
		last_charged[frames[id].function] = stamp;
	}
}

/* A function's time is its own, with that of the builtins and native code that it calls. */
static void
time_functions(struct finder *finder, const struct selection *selection)
{
	const struct trace *trace = finder->trace;
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);

	if (!metric || metric->interval <= 0)
		return;

	frame_id *frames = script_frames(&trace->stacks);
	uint64_t *last_charged = allocate(trace->stacks.functions.count, sizeof(*last_charged));

	array_each (track, &trace->tracks) {
		const struct table *samples = &track->samples[metric - trace->metrics.items];
		struct row_range rows = instants_within(samples, selection->range);
		struct map counts = { 0 };

		for (size_t row = rows.first; row < rows.end; row++) {
			frame_id frame = frames[table_get(samples, SAMPLE_STACK, row)];

			map_put(&counts, frame, map_get(&counts, frame) + 1);
		}
		for (size_t i = 0; counts.entries && i <= counts.mask; i++)
			charge_frame(finder, track, (frame_id) counts.entries[i].key,
				     counts.entries[i].value * (uint64_t) metric->interval,
				     last_charged);
		finder->totals[track - trace->tracks.items + 1] =
			track_samples(trace, track, metric, selection->range) * metric->interval;
		map_free(&counts);
	}
	free(last_charged);
	free(frames);
}

static int64_t
time_of(const struct finder *finder, const struct track *track, function_id function)
{
	return (int64_t) map_get(&finder->times, key_of(finder->trace, track, function));
}

/* Of the functions that a point affects, it is valued at the hottest. */
static void
affect(const struct finder *finder, struct point *point, function_id function)
{
	int64_t time = time_of(finder, point->track, function);

	if (!point->affected || time > point->value) {
		point->affected = function;
		point->value = time;
	}
}

/* The place is the first field of every role that has points. */
static struct point
point_of(const struct finder *finder, int kind, const struct event_type *type, size_t row)
{
	struct point point = event_point(&point_kinds[kind], finder->trace, type, row);

	point.place = (stack_id) MAX(field_of(&point, EVENT_FIELDS), 0);
	point.value = 0;
	point.count = 1;
	return point;
}

/* The user can do nothing about the runtime's own code, nor find code that has no file. */
static bool
is_in_runtime(const struct finder *finder, const struct point *point)
{
	function_id function = innermost_function(finder->trace, point->place);

	return !finder->trace->stacks.functions.items[function].file ||
	       origin_of(finder->context->origins, function) > ORIGIN_DEPENDENCY;
}

/* Only deopts are judged so: a cache's builtin has no frame, and so hides the function that it
 * slows. With no samples to judge by, nothing is cold. */
static bool
is_cold(const struct finder *finder, const struct point *point)
{
	int64_t total = finder->totals[key_of(finder->trace, point->track, 0) >> 32];

	return (double) point->value * 100 <
	       (double) total * (double) finder->context->settings->hot_percent;
}

/* One point for each store that deprecated maps. `owners` gets its number, from 1, by map. */
static void
find_deprecations(struct finder *finder, struct map *owners)
{
	const struct event_type *type = trace_role_type(finder->trace, ROLE_MAP_CHANGE);
	point_array *points = finder->points;
	struct map latest = { 0 };

	finder->deprecations.first = points->count;
	for (size_t row = 0; type && (row = table_find(&type->rows, MAP_CHANGE_DEPRECATES, row,
						       type->rows.count, 0)) < type->rows.count;
	     row++) {
		struct point point = point_of(finder, POINT_DEPRECATED_MAP, type, row);
		uint64_t key = key_of(finder->trace, point.track,
				      (uint32_t) field_of(&point, MAP_CHANGE_SITE));
		size_t number = map_get(&latest, key);

		if (number && point.range.start - points->items[number - 1].range.end < ONE_STORE) {
			/* The deepest map comes first, and the one whose field changed last. */
			points->items[number - 1].row = row;
			points->items[number - 1].range.end = point.range.end;
			points->items[number - 1].count++;
		} else {
			affect(finder, &point, innermost_function(finder->trace, point.place));
			array_push(points, point);
			number = points->count;
			map_put(&latest, key, number);
		}
		if (field_of(&point, MAP_CHANGE_MAP) != NONE)
			map_put(owners, (uint64_t) field_of(&point, MAP_CHANGE_MAP), number);
	}
	finder->deprecations.end = points->count;
	map_free(&latest);
}

/* A deprecation affects the functions whose caches had met its maps. */
static void
find_map_users(struct finder *finder, const struct event_type *caches, const struct map *owners)
{
	for (size_t row = 0; owners->count > 0 && row < caches->rows.count; row++) {
		size_t number =
			map_get(owners, (uint64_t) table_get(&caches->rows, CACHE_MAP, row));
		int64_t place = number ? table_get(&caches->rows, CACHE_PLACE, row) : 0;

		if (place > 0)
			affect(finder, &finder->points->items[number - 1],
			       innermost_function(finder->trace, (stack_id) place));
	}
}

static uint64_t
cache_key(const struct table *caches, size_t row)
{
	return hash_mix(hash_mix((uint64_t) table_get(caches, CACHE_SITE, row),
				 (uint64_t) table_get(caches, EVENT_NAME, row)),
			(uint64_t) table_get(caches, EVENT_TRACK, row));
}

/* A site stays megamorphic, so its point lasts to the end. It counts the maps that it met. */
static void
find_megamorphic_sites(struct finder *finder, const struct event_type *type)
{
	const struct table *caches = &type->rows;
	struct map sites = { 0 }, met = { 0 };

	for (size_t row = 0;
	     (row = table_find(caches, CACHE_MEGAMORPHIC, row, caches->count, 0)) < caches->count;
	     row++) {
		if (map_get(&sites, cache_key(caches, row)))
			continue;

		struct point point = point_of(finder, POINT_MEGAMORPHIC, type, row);

		affect(finder, &point, innermost_function(finder->trace, point.place));
		point.range.end = finder->trace->end;
		point.count = 0;
		array_push(finder->points, point);
		map_put(&sites, cache_key(caches, row), finder->points->count);
	}
	for (size_t row = 0; sites.count > 0 && row < caches->count; row++) {
		size_t number = map_get(&sites, cache_key(caches, row));
		int64_t map = number ? table_get(caches, CACHE_MAP, row) : NONE;
		uint64_t pair = (uint64_t) number << 32 | (uint32_t) map;

		if (map != NONE && !map_get(&met, pair)) {
			map_put(&met, pair, 1);
			finder->points->items[number - 1].count++;
		}
	}
	map_free(&sites);
	map_free(&met);
}

/* When the code that a deopt threw away was made; failing that, the deopt's own time. */
static int64_t
compiled_at(const struct trace *trace, const struct point *deopt)
{
	const struct event_type *code = trace_role_type(trace, ROLE_CODE);
	int64_t row = field_of(deopt, DEOPT_CODE);

	return code && row != NONE ? table_get(&code->rows, EVENT_TIME, (size_t) row)
				   : deopt->range.start;
}

/* A deprecation speaks for the deopts of older code that come just after it. */
static void
fold_into_deprecations(struct finder *finder, size_t first, size_t end)
{
	struct point *points = finder->points->items;
	size_t next = finder->deprecations.first;
	struct map latest = { 0 }; /* By track. */

	for (size_t i = first; i < end; i++) {
		struct point *deopt = &points[i];

		for (; next < finder->deprecations.end &&
		       points[next].range.start <= deopt->range.start;
		     next++)
			if (!is_in_runtime(finder, &points[next]))
				map_put(&latest, key_of(finder->trace, points[next].track, 0),
					next + 1);

		size_t number = map_get(&latest, key_of(finder->trace, deopt->track, 0));
		struct point *cause = number ? &points[number - 1] : NULL;

		if (!cause || deopt->value == NONE ||
		    compiled_at(finder->trace, deopt) > cause->range.start ||
		    deopt->range.start - cause->range.start > finder->context->settings->burst_gap)
			continue;
		affect(finder, cause, deopt->affected);
		cause->range.end = MAX(cause->range.end, deopt->range.end);
		cause->followers++;
		deopt->is_minor = true;
	}
	map_free(&latest);
}

/* A round of a loop throws away code that was made since the round before. One change can throw
 * away several copies at once, and a recursive function leaves one copy many times. */
static void
find_deopt_loops(struct finder *finder, size_t first, size_t end)
{
	point_array loops = { 0 };
	struct map numbers = { 0 };
	int64_t most = finder->context->settings->deopt_loop;

	for (size_t i = first; i < end; i++) {
		const struct point *deopt = &finder->points->items[i];

		if (deopt->value == NONE)
			continue;

		size_t number =
			map_number(&numbers, key_of(finder->trace, deopt->track, deopt->affected));

		if (number == loops.count) {
			array_push(&loops, *deopt);
			loops.items[number].kind = &point_kinds[POINT_DEOPT_LOOP];
			loops.items[number].is_minor = false;
		} else if (compiled_at(finder->trace, deopt) > loops.items[number].range.end) {
			loops.items[number].range.end = deopt->range.end;
			loops.items[number].count++;
		}
	}
	/* One round is warming up. Short of a loop, the first deopt speaks for the rest. */
	for (size_t i = first; i < end; i++) {
		struct point *deopt = &finder->points->items[i];

		if (deopt->value == NONE)
			continue;

		const struct point *loop = &loops.items[map_number(
			&numbers, key_of(finder->trace, deopt->track, deopt->affected))];

		deopt->is_minor |= loop->count == 1 || loop->count > most ||
				   loop->row != deopt->row || is_cold(finder, deopt);
	}
	array_each (loop, &loops)
		if (loop->count > most && loop->affected)
			array_push(finder->points, *loop);
	array_free(&loops);
	map_free(&numbers);
}

static void
find_deopts(struct finder *finder, const struct event_type *type)
{
	size_t first = finder->points->count, end = first + type->rows.count;

	for (size_t row = 0; row < type->rows.count; row++) {
		struct point point = point_of(finder, POINT_DEOPT, type, row);

		affect(finder, &point, compiled_function(finder->trace, point.place));
		point.is_minor = field_of(&point, DEOPT_ROUTINE) > 0;
		if (point.is_minor)
			point.value = NONE;
		array_push(finder->points, point);
	}
	fold_into_deprecations(finder, first, end);
	find_deopt_loops(finder, first, end);
}

void
derive_code_points(const struct point_context *context, const struct selection *selection,
		   point_array *points)
{
	const struct trace *trace = context->trace;
	const struct event_type *caches = trace_role_type(trace, ROLE_CACHE);
	const struct event_type *deopts = trace_role_type(trace, ROLE_DEOPT);

	if (!caches && !deopts && !trace_role_type(trace, ROLE_MAP_CHANGE))
		return;

	struct finder finder = { context, trace, points,
				 .totals = allocate(trace->tracks.count + 1, sizeof(int64_t)) };
	struct map owners = { 0 };

	time_functions(&finder, selection);
	find_deprecations(&finder, &owners);
	if (caches) {
		find_map_users(&finder, caches, &owners);
		find_megamorphic_sites(&finder, caches);
	}
	if (deopts)
		find_deopts(&finder, deopts);
	array_each (point, points)
		point->is_minor |= is_in_runtime(&finder, point);
	map_free(&owners);
	map_free(&finder.times);
	free(finder.totals);
}
