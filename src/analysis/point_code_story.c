/* The points of point_code.h, in words. */
#include "analysis/point_code.h"

#include "analysis/maps.h"
#include "analysis/names.h"
#include "base/text.h"
#include "model/vm.h"

#include <inttypes.h>

static const char *
text_of(const struct trace *trace, const struct point *point, int column)
{
	return trace_text(trace,
			  (string_id) MAX(table_get(&point->type->rows, column, point->row), 0));
}

/* Appends "readWeight (faults.js:22)". */
static void
add_place(const struct trace *trace, const struct point *point, struct buffer *out)
{
	frame_id id = trace->stacks.nodes.items[point->place].frame;
	const struct frame *frame = &trace->stacks.frames.items[id];

	if (id)
		short_name(out, frame_name(trace, id));
	else
		buffer_add(out, "an unknown function");
	if (frame->file && frame->line)
		buffer_printf(out, " (%s:%" PRIu32 ")", base_name(trace_text(trace, frame->file)),
			      frame->line);
}

/* Names the function that the point is valued at, if that is not where it happened. */
static void
add_affected(const struct trace *trace, const struct point *point, const char *prefix,
	     struct buffer *out)
{
	frame_id frame = trace->stacks.nodes.items[point->place].frame;

	if (point->affected && point->affected != trace->stacks.frames.items[frame].function) {
		buffer_add(out, prefix);
		short_name(out, function_name(trace, point->affected));
	}
}

void
point_reason(const struct trace *trace, const struct point *point, struct buffer *out)
{
	const char *key;

	switch (point->type ? point->type->role : ROLE_NONE) {
	case ROLE_DEOPT:
		buffer_add(out, text_of(trace, point, DEOPT_REASON));
		break;
	case ROLE_CACHE:
		key = text_of(trace, point, CACHE_KEY);
		buffer_printf(out, "%s%s%s", text_of(trace, point, EVENT_NAME), *key ? " of " : "",
			      key);
		if (point->count > 1)
			buffer_printf(out, " met %s maps",
				      format_count((double) point->count).text);
		break;
	case ROLE_MAP_CHANGE:
		if (!map_deprecation_cause(trace, point->row, out))
			buffer_add(out, text_of(trace, point, MAP_CHANGE_REASON));
		break;
	default:
		break;
	}
}

void
describe_deopt(const struct point_context *context, const struct point *point,
	       struct buffer *subject, struct buffer *cause)
{
	add_place(context->trace, point, subject);
	if (point->value == NONE)
		buffer_add(cause, "routine: ");
	point_reason(context->trace, point, cause);
	add_affected(context->trace, point, ", inlined in ", cause);
}

void
describe_deopt_loop(const struct point_context *context, const struct point *point,
		    struct buffer *subject, struct buffer *cause)
{
	add_place(context->trace, point, subject);
	buffer_printf(cause, "%s times", format_count((double) point->count).text);
	add_affected(context->trace, point, " in ", cause);
	buffer_add(cause, ", first: ");
	point_reason(context->trace, point, cause);
}

void
describe_megamorphic(const struct point_context *context, const struct point *point,
		     struct buffer *subject, struct buffer *cause)
{
	add_place(context->trace, point, subject);
	point_reason(context->trace, point, cause);
}

void
describe_deprecation(const struct point_context *context, const struct point *point,
		     struct buffer *subject, struct buffer *cause)
{
	add_place(context->trace, point, subject);
	point_reason(context->trace, point, cause);
	if (cause->size == 0)
		buffer_printf(cause, "%s map%s", format_count((double) point->count).text,
			      point->count == 1 ? "" : "s");
	if (point->followers > 0)
		buffer_printf(cause, ", then %s deopt%s",
			      format_count((double) point->followers).text,
			      point->followers == 1 ? "" : "s");
	add_affected(context->trace, point, ", affects ", cause);
}
