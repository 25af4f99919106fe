#include "analysis/point_pauses.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "model/vm.h"

enum {
	LONGEST_LAPSE = 5, /* In intervals, between two samples of one pause. */
};

/* NULL if the state is no pause. */
static const struct point_kind *
kind_of(int64_t state)
{
	if (state == VM_COLLECTING)
		return &point_kinds[POINT_GC_PAUSE];
	return state == VM_PARSING || state == VM_COMPILING || state == VM_OPTIMISING
		       ? &point_kinds[POINT_COMPILE_PAUSE]
		       : NULL;
}

static void
add_if_long(const struct point_context *context, struct point pause, point_array *points)
{
	pause.value = pause.range.end - pause.range.start;
	if (pause.kind && pause.value > point_threshold(pause.kind, context->settings))
		array_push(points, pause);
}

/* Timers nest and have twins, so those that overlap are one pause, named after the first. */
static void
find_timed(const struct point_context *context, const struct event_type *timers,
	   const struct point_kind *kind, point_array *points)
{
	const struct trace *trace = context->trace;
	struct point *open = allocate(trace->tracks.count + 1, sizeof(*open));

	for (size_t row = 0; row < timers->rows.count; row++) {
		if (kind_of(table_get(&timers->rows, TIMER_STATE, row)) != kind)
			continue;

		struct point timer = event_point(kind, trace, timers, row);
		struct point *pause =
			&open[timer.track ? timer.track - trace->tracks.items + 1 : 0];

		if (pause->kind && timer.range.start < pause->range.end) {
			pause->range.end = MAX(pause->range.end, timer.range.end);
		} else {
			add_if_long(context, *pause, points);
			*pause = timer;
		}
	}
	for (size_t i = 0; i <= trace->tracks.count; i++)
		add_if_long(context, open[i], points);
	free(open);
}

static void
find_sampled(const struct point_context *context, const struct track *track,
	     const struct metric *metric, point_array *points)
{
	const struct table *samples = &track->samples[metric - context->trace->metrics.items];
	struct point run = { 0 };

	for (size_t row = 0; (row = table_find(samples, SAMPLE_STATE, row, samples->count,
					       VM_SCRIPT)) < samples->count;
	     row++) {
		const struct point_kind *kind = kind_of(table_get(samples, SAMPLE_STATE, row));
		int64_t time = table_get(samples, SAMPLE_TIME, row);

		if (kind != run.kind || row != run.row + (size_t) run.count ||
		    (time - run.range.end) / LONGEST_LAPSE > metric->interval) {
			add_if_long(context, run, points);
			run = (struct point){ kind, track, row, .range.start = time };
		}
		run.range.end = time + metric->interval;
		run.count++;
	}
	add_if_long(context, run, points);
}

static int
compare_pauses(const void *first, const void *second)
{
	const struct point *a = first, *b = second;

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	return a->track != b->track ? COMPARE(a->track, b->track)
				    : COMPARE(a->range.start, b->range.start);
}

/* Where timers and samples tell of one pause, the timers are the more exact. */
static void
drop_repeats(point_array *points)
{
	size_t kept = 0;

	array_sort(points, compare_pauses);
	array_each (pause, points) {
		struct point *last = kept > 0 ? &points->items[kept - 1] : NULL;

		if (!last || last->kind != pause->kind || last->track != pause->track ||
		    !last->type == !pause->type || !range_overlap(last->range, pause->range))
			points->items[kept++] = *pause;
		else if (pause->type)
			*last = *pause;
	}
	points->count = kept;
}

/* The time of a track's first sample in the application, before which the runtime is starting. */
static int64_t
application_start(const struct point_context *context, const struct table *samples)
{
	for (size_t row = 0; row < samples->count; row++)
		if (stack_landmarks(context->origins,
				    (stack_id) table_get(samples, SAMPLE_STACK, row))
			    .own)
			return table_get(samples, SAMPLE_TIME, row);
	return NONE;
}

void
derive_pauses(const struct point_context *context, UNUSED const struct selection *selection,
	      point_array *points)
{
	const struct trace *trace = context->trace;
	const struct event_type *timers = trace_role_type(trace, ROLE_TIMER);
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);
	const struct track *track = NULL;
	int64_t started = NONE;

	if (!trace_is_vm(trace))
		return;
	for (int kind = POINT_GC_PAUSE; timers && kind <= POINT_COMPILE_PAUSE; kind++)
		find_timed(context, timers, &point_kinds[kind], points);
	for (size_t i = 0; metric && i < trace->tracks.count; i++)
		find_sampled(context, &trace->tracks.items[i], metric, points);
	drop_repeats(points);
	array_each (pause, points) {
		if (!metric || !pause->track)
			continue;
		if (pause->track != track)
			started = application_start(
				context, &pause->track->samples[metric - trace->metrics.items]);
		track = pause->track;
		pause->is_minor = pause->range.end <= started;
	}
}

/* A collection's samples have no stack, so what set it off is not known. */
void
describe_pause(const struct point_context *context, const struct point *point,
	       struct buffer *subject, struct buffer *cause)
{
	const struct trace *trace = context->trace;
	frame_id own = stack_landmarks(context->origins, point_stack(context, point)).own;

	if (own)
		short_name(subject, frame_name(trace, own));
	if (point->type)
		buffer_add(cause, trace_text(trace, event_name(trace, point_event(trace, point))));
	else
		buffer_printf(cause, "%s samples in a row",
			      format_count((double) point->count).text);
}
