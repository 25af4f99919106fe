/* The chosen function's source, with its weight beside each line. The rows are the lines of the
 * text, and then the strays: lines with weight that the text does not hold. */
#include "analysis/source.h"

#include "analysis/lines.h"
#include "analysis/names.h"
#include "analysis/settings.h"
#include "base/text.h"
#include "ui/panes/function_view.h"

#include <stdio.h>

enum {
	TAB_WIDTH = 4,
	PAN_WIDTH = 16,
	MISSING_LINES = 2, /* What it takes to say that there is no text. */
};

struct source_view {
	struct function_view base;
	struct query lines, text;
	function_id function;
	bool shown;        /* The rows are of `function`, and both results are in. */
	struct map by_row; /* A row's place in the lines, plus one. */
	ARRAY(const struct line_weight *) strays;
	size_t offset;  /* The cells of text that are off to the left. */
	uint64_t reads; /* Raised to read the file again. */
};

static void *
run_lines(const struct query_input *input, struct progress *progress, struct error *error)
{
	struct function_lines *lines = allocate(1, sizeof(*lines));

	if (weigh_lines(lines, input->trace, input->basis, input->selection,
			*(const function_id *) input->parameters, progress, error))
		return lines;
	free(lines);
	return NULL;
}

static void
free_lines(void *lines)
{
	array_free(&((struct function_lines *) lines)->rows);
	free(lines);
}

static size_t
size_of_lines(const void *lines)
{
	return ((const struct function_lines *) lines)->rows.count * sizeof(struct line_weight);
}

static void *
run_text(const struct query_input *input, UNUSED struct progress *progress,
	 UNUSED struct error *error)
{
	struct source_text *source = allocate(1, sizeof(*source));

	source_load(source, input->trace, *(const string_id *) input->parameters,
		    &input->settings->source_paths);
	return source;
}

static void
free_text(void *source)
{
	source_free(source);
	free(source);
}

static size_t
size_of_text(const void *result)
{
	const struct source_text *source = result;

	return source->text.capacity + source->lines.capacity * sizeof(*source->lines.items);
}

static const struct query_type lines_query = { run_lines, free_lines, size_of_lines };
static const struct query_type text_query = { run_text, free_text, size_of_text };

static struct source_view *
view_of(struct pane *pane)
{
	return (struct source_view *) pane;
}

static const struct function_lines *
lines_of(const struct source_view *view)
{
	return view->lines.result;
}

static const struct source_text *
text_of(const struct source_view *view)
{
	return view->text.result;
}

/* NULL if the row has no weight. */
static const struct line_weight *
weight_at(const struct source_view *view, size_t row)
{
	uint64_t place = map_get(&view->by_row, row);

	return place ? &lines_of(view)->rows.items[place - 1] : NULL;
}

/* Goes to the hottest line that is cooler than the cursor's, or with `hotter` the reverse. From a
 * line with no weight, either way leads to the hottest. Returns false if there is none. */
static bool
step_by_heat(struct source_view *view, const struct line_weight *from, bool hotter)
{
	const struct line_weight *best = NULL;
	struct list *list = &view->base.pane.list;

	hotter &= from != NULL;
	array_each (line, &lines_of(view)->rows)
		if (line->line && line != from && (!from || is_hotter(line, from) == hotter) &&
		    (!best || is_hotter(line, best) != hotter))
			best = line;
	if (!best)
		return false;
	for (size_t i = 0; i < view->strays.count; i++) {
		if (view->strays.items[i] == best) {
			list_go(list, text_of(view)->lines.count + i);
			return true;
		}
	}
	list_go(list, best->line - 1);
	list_centre(list);
	return true;
}

static void
list_rows(struct source_view *view)
{
	const struct function_lines *lines = lines_of(view);
	const struct function *function =
		&view->base.pane.session->trace->stacks.functions.items[view->function];
	struct list *list = &view->base.pane.list;
	size_t count = text_of(view)->lines.count;

	map_free(&view->by_row);
	view->strays.count = 0;
	view->offset = 0;
	array_each (line, &lines->rows) {
		bool stray = line->file != lines->file || line->line == 0 || line->line > count;

		map_put(&view->by_row, stray ? count + view->strays.count : line->line - 1,
			(uint64_t) (line - lines->rows.items) + 1);
		if (stray)
			array_push(&view->strays, line);
	}
	list_set_count(list, count + view->strays.count);
	if (!step_by_heat(view, NULL, false)) {
		list_go(list, MAX(function->line, 1) - 1);
		list_centre(list);
	}
}

/* Returns whether both results are in. Clears `shown` if either has changed. */
static bool
ask(struct source_view *view)
{
	struct pane *pane = &view->base.pane;
	const struct selection *selection = &pane->session->state.selection;
	const char *maps = pane->session->settings->source_paths.maps;
	struct question lines = { .type = &lines_query,
				  .key = selection_hash(selection, SELECTION_ALL),
				  .selection = selection,
				  .parameters = &view->function,
				  .parameters_size = sizeof(view->function),
				  .basis = &view->base.calls };
	struct question text = { .type = &text_query,
				 .key = hash_mix(hash_bytes(maps, strlen(maps)), view->reads),
				 .parameters_size = sizeof(string_id) };

	view->shown &= !pane_ask(pane, &view->lines, &lines);
	if (view->lines.pending || !lines_of(view))
		return false;
	text.parameters = &lines_of(view)->file;
	view->shown &= !pane_ask(pane, &view->text, &text);
	return !view->text.pending && text_of(view);
}

static bool
has_headings(const struct source_view *view)
{
	return view->base.pane.height > (text_of(view)->found ? 3 : 3 + MISSING_LINES);
}

static void
update(struct pane *pane)
{
	struct source_view *view = view_of(pane);
	bool changed = view_ask(&view->base);

	if (pane_follow(pane) || changed)
		view->function = view_chosen(&view->base);
	if (!view->function || view_is_stale(&view->base) || !view->base.calls.result ||
	    !ask(view)) {
		view->shown = false;
		list_set_count(&pane->list, 0);
		return;
	}
	pane->list.header = has_headings(view) + (text_of(view)->found ? 0 : MISSING_LINES);
	list_fit(&pane->list, pane->height);
	if (!view->shown)
		list_rows(view);
	view->shown = true;
	pane_choose(pane, view->function);
}

static bool
applies(const struct trace *trace)
{
	return trace_has_stacks(trace) && trace_has_lines(trace);
}

static void
free_view(struct pane *pane)
{
	map_free(&view_of(pane)->by_row);
	array_free(&view_of(pane)->strays);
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

/* Appends "file:line" for any row. */
static void
add_position(struct buffer *out, const struct source_view *view, size_t row)
{
	const struct line_weight *weight = weight_at(view, row);
	const char *file = trace_text(view->base.pane.session->trace,
				      weight ? weight->file : lines_of(view)->file);

	if (weight && !weight->line)
		buffer_add(out, "(no line recorded)");
	else
		buffer_printf(out, "%s:%zu", base_name(file), weight ? weight->line : row + 1);
}

static void
draw_row(const struct source_view *view, const struct canvas *canvas, size_t row,
	 struct figure_widths widths)
{
	const struct profile *profile = view_profile(&view->base);
	const struct line_weight *weight = weight_at(view, row);
	size_t count = text_of(view)->lines.count;
	int y = list_line(&view->base.pane.list, row), x = 1 + 2 * widths.value + widths.share;
	struct buffer text = { 0 };

	if (weight)
		draw_figure(canvas, draw_figure(canvas, 1, y, widths, profile, weight->total), y,
			    (struct figure_widths){ widths.value, 0 }, profile, weight->self);
	if (row < count) {
		x = canvas_printf(canvas, x, y, STYLE_FAINT, "  %*zu ",
				  snprintf(NULL, 0, "%zu", count), row + 1);
		add_cells(&text, source_line(text_of(view), row + 1), view->offset,
			  (size_t) canvas->width);
	} else {
		x += 2;
		add_position(&text, view, row);
	}
	canvas_name(canvas, x, y, canvas->width - x, weight ? STYLE_BOLD : STYLE_PLAIN,
		    buffer_text(&text));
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

	short_name(&name, function_name(trace, view->function));
	if (lines_of(view)->file)
		buffer_printf(&name, " in %s", base_name(trace_text(trace, lines_of(view)->file)));
	canvas_printf(canvas, x, y, STYLE_HEADING, "%*s  %s", widths.value, "self",
		      buffer_text(&name));
	buffer_free(&name);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	const struct source_view *view = view_of(pane);
	struct figure_widths widths;

	if (!view->shown) {
		if (!view->function)
			view_draw_nothing(&view->base, canvas);
		else if (!pane_pending(pane, false))
			canvas_printf(canvas, 1, 0, STYLE_ALERT, "%s",
				      (lines_of(view) ? &view->text : &view->lines)->error.message);
		return;
	}
	widths = figure_widths(view_profile(&view->base));
	if (!text_of(view)->found)
		draw_missing(text_of(view), canvas);
	if (has_headings(view))
		draw_headings(view, canvas, widths);
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(view, canvas, row, widths);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + widths.value);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct source_view *view = view_of(pane);
	size_t cells = (size_t) request->count * PAN_WIDTH;
	bool hotter = request->action == ACTION_HOTTER_LINE, moved = view->shown;

	switch (request->action) {
	case ACTION_LEFT:
		view->offset -= MIN(cells, view->offset);
		return REACTION_DONE;
	case ACTION_RIGHT:
		view->offset += cells;
		return REACTION_DONE;
	case ACTION_COOLER_LINE:
	case ACTION_HOTTER_LINE:
		for (int i = 0; i < request->count && moved; i++)
			moved = step_by_heat(view, weight_at(view, pane->list.cursor), hotter);
		if (!moved)
			session_say(pane->session, "No %s line.", hotter ? "hotter" : "cooler");
		return REACTION_DONE;
	case ACTION_REDRAW:
		view->reads++;
		return REACTION_IGNORED;
	default:
		return REACTION_IGNORED;
	}
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "]h/[h hot lines  h/l pan  gd back";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct source_view *view = view_of(pane);
	const struct line_weight *weight;

	if (pane->list.count == 0)
		return;
	weight = weight_at(view, pane->list.cursor);
	add_position(out, view, pane->list.cursor);
	if (!weight)
		return;
	buffer_printf(out, ": %s of %s in ",
		      format_weight(view_profile(&view->base), weight->total).text,
		      format_weight(view_profile(&view->base), lines_of(view)->total).text);
	view_symbol(pane, out);
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct source_view *view = view_of(pane);
	const struct source_text *source = text_of(view);

	if (!view->shown)
		return;
	describe_function_fully(out, view_profile(&view->base), view->function, 0,
				lines_of(view)->total, lines_of(view)->self);
	if (source->found)
		buffer_printf(out, "\nThe text is from %s.\n",
			      source->path ? source->path : "the trace");
	array_each (path, &source->tried)
		buffer_printf(out, "\nTried %s", *path);
	if (!source->found && source->tried.count > 0)
		buffer_add(out,
			   "\n\n:map-source FROM=TO, or the option --map-source, looks under TO "
			   "for the paths that start with FROM. C-l tries again.\n");
}

static void
row_text(struct pane *pane, size_t row, struct buffer *out)
{
	const struct source_view *view = view_of(pane);

	if (row < text_of(view)->lines.count)
		buffer_add(out, source_line(text_of(view), row + 1));
	else
		add_position(out, view, row);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (pane->list.count > 0)
		add_position(out, view_of(pane), pane->list.cursor);
}

static void
spot(struct pane *pane, struct spot *spot)
{
	spot->function = view_of(pane)->function;
}

const struct pane_type source_pane = {
	.name = "Source",
	.slot = SLOT_VIEWS,
	.size = sizeof(struct source_view),
	.applies = applies,
	.free = free_view,
	.update = update,
	.title = view_title,
	.draw = draw,
	.act = act,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = copy,
	.symbol = view_symbol,
	.spot = spot,
	.row_text = row_text,
};
