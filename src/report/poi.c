/* The `poi` command: points of interest, worst first and never grouped. */
#include "report/command.h"

#include "analysis/names.h"
#include "analysis/point_code.h"
#include "analysis/point_story.h"

static const struct heading headings[] = {
	{ "value", "VALUE" }, { "unit", NULL },
	{ "kind", "KIND" },   { "time_ns", "TIME" },
	{ "end_ns", NULL },   { "worker", NULL },
	{ NULL, "WORKER" },   { "task", "TASK" },
	{ "site", NULL },     { "description", "DESCRIPTION" },
	{ "function", NULL }, { "file", NULL },
	{ "line", NULL },     { "reason", NULL },
	{ "count", NULL },    { "affects", NULL },
};

bool
check_poi(const struct command_options *options, struct error *error)
{
	return !options->kind || point_kind_named(options->kind, error);
}

/* Where in the code the point is: at its place, or else in the application's sampled function. */
static void
write_code(struct rows *rows, const struct point_context *context, const struct point *point)
{
	const struct trace *trace = context->trace;
	frame_id id = trace->stacks.nodes.items[point->place].frame;
	struct buffer reason = { 0 };

	if (!id && rows_wants_cell(rows))
		id = stack_landmarks(context->origins, point_stack(context, point)).own;

	const struct frame *frame = &trace->stacks.frames.items[id];

	point_reason(trace, point, &reason);
	rows_text(rows, id ? frame_name(trace, id) : NULL);
	rows_text(rows, frame->file ? trace_text(trace, frame->file) : NULL);
	rows_id(rows, frame->line ? (int64_t) frame->line : NONE);
	rows_text(rows, reason.size > 0 ? reason.bytes : NULL);
	rows_id(rows, point->count ? point->count : NONE);
	rows_text(rows, point->affected ? function_name(trace, point->affected) : NULL);
	buffer_free(&reason);
}

static void
write_point(struct rows *rows, const struct point_context *context, const struct point *point)
{
	const struct trace *trace = context->trace;
	struct buffer description = { 0 };

	point_describe(context, point, &description);
	rows_integer(rows, point->kind->unit, point->value);
	rows_text(rows, unit_name(point->kind->unit));
	rows_text(rows, point->kind->name);
	rows_time(rows, trace, context->settings->time, point->range.start);
	rows_time(rows, trace, context->settings->time, point->range.end);
	rows_id(rows, point->track ? point->track->key.id : NONE);
	rows_text(rows, track_label(trace, point->track).text);
	rows_id(rows, point->task ? point->task : NONE);
	rows_text(rows, point->site ? trace_text(trace, point->site) : NULL);
	rows_text(rows, buffer_text(&description));
	write_code(rows, context, point);
	buffer_free(&description);
}

bool
report_poi(const struct report *report, struct error *error)
{
	struct origins *origins = origins_new(report->trace, report->settings->own);
	struct point_request request = {
		.context = { report->trace, report->settings, origins },
		.selection = report->selection,
		.kind = report->options.kind ? point_kind_named(report->options.kind, error) : NULL,
	};
	struct point_search *search = point_search_new(&request, error);
	bool done = false;

	if (search) {
		struct rows *rows = rows_begin(&report->output, headings, COUNT_OF(headings));
		struct point point;

		while (point_search_next(search, &point) && rows_next(rows))
			write_point(rows, &request.context, &point);
		rows_end(rows, 0);
		advise_on_scheduling(report);
		done = point_search_check(search, error);
	}
	point_search_free(search);
	origins_free(origins);
	return done;
}
