#include "analysis/point_list.h"

#include "analysis/cause.h"
#include "analysis/names.h"
#include "analysis/point_story.h"
#include "analysis/point_waits.h"

#include <inttypes.h>

struct point_list *
point_list_new(const struct point_request *request, size_t limit, struct error *error)
{
	struct point_search *search = point_search_new(request, error);

	if (!search)
		return NULL;

	struct point_list *list = allocate(1, sizeof(*list));
	struct point point;

	while ((list->more = point_search_next(search, &point)) && list->rows.count < limit) {
		struct buffer description = { 0 };

		point_describe(&request->context, &point, &description);
		array_push(&list->rows, (struct point_row){ point, buffer_take(&description) });
	}
	if (is_cancelled(request->progress) || !point_search_check(search, error)) {
		point_list_free(list);
		list = NULL;
	}
	point_search_free(search);
	return list;
}

void
point_list_free(struct point_list *list)
{
	if (!list)
		return;
	array_each (row, &list->rows)
		free(row->description);
	array_free(&list->rows);
	free(list);
}

static void
add_range(const struct point_context *context, const char *name, struct range range,
	  struct buffer *out)
{
	const struct trace *trace = context->trace;
	enum time_style clock = context->settings->time == TIME_LOCAL ? TIME_LOCAL : TIME_UNIVERSAL;

	buffer_printf(out, "%-11s%s to %s\n", name,
		      format_time(trace, TIME_RELATIVE, range.start, MICROSECOND).text,
		      format_time(trace, TIME_RELATIVE, range.end, MICROSECOND).text);
	if (trace->anchors.count > 0)
		buffer_printf(out, "%-11s%s to %s (%s)\n", "Clock",
			      format_time(trace, clock, range.start, MICROSECOND).text,
			      format_time(trace, clock, range.end, MICROSECOND).text,
			      format_date(trace, clock, range.start).text);
}

static void
add_frame(const struct trace *trace, const char *name, frame_id id, struct buffer *out)
{
	const struct frame *frame = &trace->stacks.frames.items[id];

	if (!id)
		return;
	buffer_printf(out, "%-11s%s", name, frame_name(trace, id));
	if (frame->file)
		buffer_printf(out, "  %s:%" PRIu32, trace_text(trace, frame->file), frame->line);
	buffer_add(out, "\n");
}

static void
add_samples(const struct point_context *context, const struct point *point, struct buffer *out)
{
	const struct trace *trace = context->trace;
	struct cause cause = point_cause(context, point);

	array_each (metric, &trace->metrics)
		if (point->track && !metric->is_duration &&
		    (metric->kind == METRIC_ON_CPU ||
		     (metric->kind == METRIC_OFF_CPU && !track_is_switched(point->track))))
			buffer_printf(out, "%-11s%" PRId64 " %s on %s meanwhile\n", "Samples",
				      track_samples(trace, point->track, metric, point->range),
				      trace_text(trace, metric->name),
				      track_label(trace, point->track).text);
	add_frame(trace, "Your code", cause.own, out);
	add_frame(trace, "Caller", cause.caller != cause.own ? cause.caller : 0, out);
	add_frame(trace, "Call", cause.call, out);
	add_frame(trace, "Kernel", cause.kernel, out);
}

void
point_details(const struct point_context *context, const struct point *point, struct buffer *out)
{
	const struct trace *trace = context->trace;

	point_sentence(context, point, out);
	buffer_printf(out, "\n\n%-11s%s: %s\n", "Kind", point->kind->name, point->kind->help);
	if (point->place && point->affected && point->value != NONE)
		buffer_printf(out, "%-11s%s in %s, with its inlined copies and native calls\n",
			      "Value", format_duration(point->value).text,
			      function_name(trace, point->affected));
	else if (point->value != NONE)
		buffer_printf(out, "%-11s%s (%" PRId64 " %s)\n", "Value",
			      format_value(point->kind->unit, (double) point->value).text,
			      point->value, unit_name(point->kind->unit));
	add_range(context, "Time", point->range, out);
	if (point->track)
		buffer_printf(out, "%-11s%s\n", trace_is_scheduled(trace) ? "Worker" : "Thread",
			      track_label(trace, point->track).text);
	if (point->task)
		buffer_printf(out, "%-11s%" PRIu64 "\n", "Task", (uint64_t) point->task);
	if (point->site)
		buffer_printf(out, "%-11s%s\n", "Spawned", trace_text(trace, point->site));
	if (!point->place)
		add_samples(context, point, out);
	add_wait_details(context, point, out);
	if (point->type) {
		buffer_add(out, "\n");
		event_details(trace, context->settings->time, point_event(trace, point), out);
	}
}
