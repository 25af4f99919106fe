/* Drawing the stack chart, and describing what is under its cursor. */
#include "analysis/flame.h"
#include "analysis/names.h"
#include "ui/panes/boxes.h"
#include "ui/panes/chart_view.h"

/* Neighbouring cells of one row that are drawn as one box. */
struct segment {
	int first, end;
	call_id call; /* 0 for a blank. */
	bool crowd;
};

bool
chart_is_crowded(const struct chart_view *view, int x, uint32_t depth)
{
	return view->columns.items[x].steady < depth && !is_joined(view, x, depth) &&
	       !is_joined(view, x + 1, depth) &&
	       view->columns.items[x].end - view->columns.items[x].first > 1;
}

static struct segment
segment_from(const struct chart_view *view, int x, uint32_t depth)
{
	struct segment segment = { x, x + 1, cell_call(view, x, depth),
				   chart_is_crowded(view, x, depth) };

	while (segment.end < width_of(view) &&
	       (is_joined(view, segment.end, depth) ||
		(cell_call(view, segment.end, depth) == segment.call &&
		 (!segment.call || (segment.crowd && chart_is_crowded(view, segment.end, depth))))))
		segment.end++;
	return segment;
}

static void
add_arguments(struct buffer *out, const struct chart_view *view, int x, uint32_t depth)
{
	string_id arguments = chart_arguments(view->chart, view->columns.items[x].shown, depth);

	if (arguments)
		buffer_printf(out, "(%s)", trace_text(view->chart->trace, arguments));
}

static void
draw_segment(const struct chart_view *view, const struct canvas *canvas, struct segment segment,
	     uint32_t depth, struct buffer *label, struct box_list *boxes)
{
	const struct chart *chart = view->chart;
	int y = list_line(&view->pane.list, depth - 1), width = segment.end - segment.first;
	int beside = 0; /* The blank cells after a narrow box, which its name may take. */
	struct box_look look = {
		.hue = function_hue(chart->trace, view->origins.result,
				    function_of(view, segment.call),
				    category_of(view, segment.call)),
		.crowd = segment.crowd,
		.flat = true,
		.hit = canvas->highlight && view->hits.nearest[segment.call] == segment.call,
		.cursor = view->pane.focused && depth == cursor_depth(view) && !segment.crowd &&
			  segment.first <= view->column && view->column < segment.end,
	};

	buffer_truncate(label, 0);
	if (!box_has_label(width) && segment.end < width_of(view) &&
	    !cell_call(view, segment.end, depth))
		beside = segment_from(view, segment.end, depth).end - segment.end - 1;
	if (box_has_label(MAX(width, beside))) {
		short_name(label, name_of(view, segment.call));
		if (!segment.crowd)
			add_arguments(label, view, segment.first, depth);
	}
	add_box(boxes, segment.first, y, width, look, buffer_text(label));
	canvas_text(canvas, segment.end, y, beside, STYLE_FAINT, buffer_text(label));
}

void
chart_draw_rows(struct chart_view *view, const struct canvas *canvas)
{
	const struct list *list = &view->pane.list;
	int gutter = timeline_of(view)->gutter;
	struct canvas cells = canvas_part(canvas, gutter, 0, width_of(view), canvas->height);
	struct buffer label = { 0 };
	struct box_list boxes = { 0 };

	if (list->header && view->same_widths)
		canvas_printf(&cells, 0, 0, STYLE_FAINT, "in order, not to scale: %s stacks",
			      format_count((double) (array_last(&view->columns)->end -
						     view->columns.items[0].first))
				      .text);
	else if (list->header)
		draw_axis(timeline_of(view), &cells);
	for (size_t row = list->top; row < list_end(list); row++) {
		uint32_t depth = (uint32_t) row + 1;

		/* The gaps are in the colour of the narrow boxes, which saves changing it. */
		canvas_printf(canvas, 1, list_line(list, row), STYLE_FAINT, "%*u%*s", gutter - 2,
			      depth, width_of(view) + 1, "");
		for (struct segment segment = { 0 }; segment.end < width_of(view);) {
			segment = segment_from(view, segment.end, depth);
			if (segment.call)
				draw_segment(view, &cells, segment, depth, &label, &boxes);
		}
	}
	draw_boxes(&cells, &boxes);
	if (view->pane.focused &&
	    (!cursor_call(view) || chart_is_crowded(view, view->column, cursor_depth(view))))
		draw_lone_cursor(&cells, view->column, list_line(list, list->cursor));
	buffer_free(&label);
}

static void
describe_crowd(struct buffer *out, const struct chart_view *view)
{
	struct chart_summary summary = chart_summarise(
		view->chart, &view->columns.items[view->column], cursor_depth(view));

	buffer_printf(out, "%s of %s calls", format_count((double) summary.shown_calls).text,
		      format_count((double) summary.calls).text);
	if (view->chart->timed)
		buffer_printf(out, ", %s of %s", format_duration(summary.shown_time).text,
			      format_duration(summary.time).text);
	buffer_printf(out, " in this column: %s", name_of(view, cursor_call(view)));
}

void
chart_detail(struct pane *pane, struct buffer *out)
{
	const struct chart_view *view = view_of(pane);
	const struct session *session = pane->session;
	struct chart_box box;

	if (!cursor_call(view))
		return;
	if (chart_is_crowded(view, view->column, cursor_depth(view))) {
		describe_crowd(out, view);
		return;
	}
	box = chart_box_at(view->chart, view->columns.items[view->column].shown,
			   cursor_depth(view));
	if (view->chart->timed)
		buffer_printf(out, "%s%s ", view->chart->interval ? "about " : "",
			      format_duration(box.stop - box.start).text);
	buffer_printf(out, "at %s: %s",
		      format_time(session->trace, session->settings->time, box.start,
				  MAX((box.stop - box.start) / 10, MICROSECOND))
			      .text,
		      name_of(view, box.call));
	add_arguments(out, view, view->column, cursor_depth(view));
}

void
chart_details(struct pane *pane, struct buffer *out)
{
	const struct chart_view *view = view_of(pane);

	if (!cursor_call(view))
		return;
	chart_detail(pane, out);
	buffer_add(out, "\n\nStack, innermost first:\n");
	for (call_id call = cursor_call(view); call; call = view->chart->calls->nodes[call].parent)
		buffer_printf(out, "  %s\n", name_of(view, call));
}
