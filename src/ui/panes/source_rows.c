/* Drawing the Source pane. */
#include "analysis/names.h"
#include "base/text.h"
#include "ui/panes/source.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	TAB_WIDTH = 4,
};

static const struct {
	char letter;
	enum style style;
} mark_looks[MARK_KINDS] = {
	[MARK_DEOPT] = { 'D', STYLE_ALERT },         [MARK_MEGAMORPHIC] = { 'M', STYLE_WARNING },
	[MARK_DEPRECATION] = { 'X', STYLE_WARNING }, [MARK_ROUTINE_DEOPT] = { 'd', STYLE_FAINT },
	[MARK_CACHE] = { 'c', STYLE_FAINT },
};

struct line_weight
source_row(const struct source_view *view, size_t row)
{
	size_t count = text_of(view)->lines.count;
	uint64_t place = map_get(&view->by_row, row);

	if (row >= count)
		return view->strays.items[row - count];
	return place ? lines_of(view)->rows.items[place - 1]
		     : (struct line_weight){ .file = file_of(view)->name,
					     .line = (uint32_t) row + 1 };
}

const struct line_mark *
source_marks(const struct source_view *view, size_t row, size_t *count)
{
	struct line_weight line = source_row(view, row);

	return marks_at(&file_of(view)->marks, line.file == file_of(view)->name ? line.line : 0,
			count);
}

void
source_add_position(struct buffer *out, const struct source_view *view, size_t row)
{
	struct line_weight line = source_row(view, row);

	if (line.line)
		buffer_printf(out, "%s:%" PRIu32,
			      base_name(trace_text(view->base.pane.session->trace, line.file)),
			      line.line);
	else
		buffer_add(out, "(no line recorded)");
}

/* Appends the cells [first, first + width) of a line, made safe and with its tabs expanded. */
static void
add_cells(struct buffer *out, const char *line, size_t first, size_t width)
{
	for (size_t cell = 0; *line && cell < first + width;) {
		const char *start = line;
		size_t cells = (size_t) text_next(&line).width;

		if (*start == '\t')
			cells = TAB_WIDTH - cell % TAB_WIDTH;
		if (*start != '\t' && cell >= first)
			buffer_append(out, start, (size_t) (line - start));
		else if (cell + cells > first)
			buffer_printf(out, "%*s", (int) (cell + cells - MAX(cell, first)), "");
		cell += cells;
	}
}

/* Draws the line's gravest mark, or else what was inlined there, at the right of its `text`, which
 * starts at `x`. A fault may take some room from the text. Returns where that must end. */
static int
draw_note(const struct source_view *view, const struct canvas *canvas, size_t row, int x,
	  const char *text)
{
	const struct trace *trace = view->base.pane.session->trace;
	function_id inlinee = source_row(view, row).inlinee;
	size_t count;
	const struct line_mark *mark = source_marks(view, row, &count);
	bool grave = mark && mark->kind < MARK_ROUTINE_DEOPT;
	int room = canvas->width - x - text_width(text) - 3, end = canvas->width;
	struct buffer note = { 0 };

	if (inlinee && !grave)
		buffer_printf(&note, "inlines %s", function_name(trace, inlinee));
	else if (mark)
		describe_mark(&note, trace, mark);
	if (grave)
		room = MAX(room, (canvas->width - x) * 2 / 5);
	if (note.size > 0 && (grave || text_width(note.bytes) <= room)) {
		room = MIN(room, text_width(note.bytes));
		end -= room + 2;
		canvas_text(canvas, end + 1, list_line(&view->base.pane.list, row), room,
			    grave ? mark_looks[mark->kind].style : STYLE_FAINT, note.bytes);
	}
	buffer_free(&note);
	return end;
}

static void
draw_row(const struct source_view *view, const struct canvas *canvas, size_t row,
	 struct figure_widths widths)
{
	const struct profile *profile = view_any_profile(&view->base);
	struct line_weight weight = source_row(view, row);
	bool weighs = map_get(&view->by_row, row);
	size_t count = text_of(view)->lines.count, mark_count;
	const struct line_mark *mark = source_marks(view, row, &mark_count);
	int y = list_line(&view->base.pane.list, row);
	int x = 1 + (profile->is_diff ? 4 : 2) * widths.value + widths.share;
	struct buffer text = { 0 };

	if (weighs) {
		int after = draw_figure(canvas, 1, y, widths, profile, weight.total);

		after = draw_sides(canvas, after, y, widths, profile, weight.before, weight.total);
		draw_figure(canvas, after, y, (struct figure_widths){ widths.value, 0 }, profile,
			    weight.self);
	}
	if (mark)
		canvas_printf(canvas, x + 1, y, mark_looks[mark->kind].style, "%c",
			      mark_looks[mark->kind].letter);
	x += file_of(view)->marks.rows.count > 0 ? 3 : 2;
	if (row < count) {
		x = canvas_printf(canvas, x, y, STYLE_FAINT, "%*zu ",
				  snprintf(NULL, 0, "%zu", count), row + 1);
		add_cells(&text, source_line(text_of(view), row + 1), view->offset,
			  (size_t) canvas->width);
	} else {
		source_add_position(&text, view, row);
	}
	canvas_name(canvas, x, y, draw_note(view, canvas, row, x, buffer_text(&text)) - x,
		    weighs ? STYLE_BOLD : STYLE_PLAIN, buffer_text(&text));
	buffer_free(&text);
}

static void
draw_missing(const struct source_text *source, const struct canvas *canvas)
{
	if (source->tried.count == 0) {
		canvas_printf(canvas, 1, 0, STYLE_WARNING, "No source file is recorded for this.");
		canvas_printf(canvas, 1, 1, STYLE_FAINT,
			      "Lines need debug information when recording; gd goes back");
		return;
	}
	canvas_printf(canvas, 1, 0, STYLE_WARNING, "Tried %s", source->tried.items[0]);
	canvas_printf(canvas, 1, 1, STYLE_FAINT,
		      ":map-source FROM=TO says where the source is; K lists the paths tried");
}

static void
draw_headings(const struct source_view *view, const struct canvas *canvas,
	      struct figure_widths widths)
{
	const struct trace *trace = view->base.pane.session->trace;
	int y = view->base.pane.list.header - 1;
	int x = draw_figure_heading(canvas, 1, y, widths, "total");
	struct buffer name = { 0 };

	x = draw_side_headings(canvas, x, y, widths, view_any_profile(&view->base));
	short_name(&name, function_name(trace, view->function));
	if (lines_of(view)->file)
		buffer_printf(&name, " in %s", base_name(trace_text(trace, lines_of(view)->file)));
	canvas_printf(canvas, x, y, STYLE_HEADING, "%*s  %s", widths.value, "self",
		      buffer_text(&name));
	buffer_free(&name);
}

void
source_draw(struct pane *pane, const struct canvas *canvas)
{
	const struct source_view *view = (const struct source_view *) pane;
	struct figure_widths widths;

	if (!view->shown) {
		if (!view->function || !view_any_profile(&view->base))
			view_draw_nothing(&view->base, canvas);
		else if (!pane_pending(pane, false))
			canvas_printf(canvas, 1, 0, STYLE_ALERT, "%s",
				      (lines_of(view) ? &view->file : &view->lines)->error.message);
		return;
	}
	widths = figure_widths(view_any_profile(&view->base));
	if (!text_of(view)->found)
		draw_missing(text_of(view), canvas);
	if (source_has_headings(view))
		draw_headings(view, canvas, widths);
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(view, canvas, row, widths);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + widths.value);
}
