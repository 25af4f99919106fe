/* The chosen function's source, with its weight and a virtual machine's marks beside each line. */
#include "ui/panes/source.h"

#include "analysis/names.h"
#include "analysis/settings.h"
#include "base/text.h"
#include "ui/panes/code_words.h"
#include "ui/recipe.h"

enum {
	PAN_WIDTH = 16,
	MARKS_IN_DETAIL = 2,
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
run_file(const struct query_input *input, UNUSED struct progress *progress,
	 UNUSED struct error *error)
{
	struct source_file *file = allocate(1, sizeof(*file));

	file->name = *(const string_id *) input->parameters;
	file->marks = list_line_marks(input->trace, file->name);
	source_load(&file->text, input->trace, file->name, &input->settings->source_paths);
	return file;
}

static void
free_file(void *result)
{
	struct source_file *file = result;

	source_free(&file->text);
	array_free(&file->marks.rows);
	free(file);
}

static size_t
size_of_file(const void *result)
{
	const struct source_file *file = result;

	return file->text.text.capacity + file->text.lines.capacity * sizeof(uint32_t) +
	       file->marks.rows.capacity * sizeof(struct line_mark);
}

static const struct query_type lines_query = { run_lines, free_lines, size_of_lines };
static const struct query_type file_query = { run_file, free_file, size_of_file };

static struct source_view *
view_of(struct pane *pane)
{
	return (struct source_view *) pane;
}

/* NULL if the row has no weight. */
static const struct line_weight *
weight_at(const struct source_view *view, size_t row)
{
	uint64_t place = map_get(&view->by_row, row);

	return place ? &lines_of(view)->rows.items[place - 1] : NULL;
}

/* Returns false if there is no such row. */
static bool
go_to_line(struct source_view *view, string_id file, uint32_t line)
{
	struct list *list = &view->base.pane.list;
	size_t count = text_of(view)->lines.count, row = count;

	if (file == file_of(view)->name && line >= 1 && line <= count)
		row = line - 1;
	else
		while (row < list->count &&
		       (source_row(view, row).file != file || source_row(view, row).line != line))
			row++;
	if (row == list->count)
		return false;
	list_go(list, row);
	list_centre(list);
	return true;
}

/* Goes to the hottest line that is cooler than the cursor's, or with `hotter` the reverse. From a
 * line with no weight, either way leads to the hottest. Returns false if there is none. */
static bool
step_by_heat(struct source_view *view, const struct line_weight *from, bool hotter)
{
	const struct line_weight *best = NULL;

	hotter &= from != NULL;
	array_each (line, &lines_of(view)->rows)
		if (line->line && line != from && (!from || is_hotter(line, from) == hotter) &&
		    (!best || is_hotter(line, best) != hotter))
			best = line;
	return best && go_to_line(view, best->file, best->line);
}

/* Marks are worth seeing even where the text is missing. */
static void
add_marked_strays(struct source_view *view)
{
	struct map listed = { 0 };

	array_each (stray, &view->strays)
		if (stray->file == file_of(view)->name)
			map_put(&listed, stray->line, 1);
	array_each (mark, &file_of(view)->marks.rows) {
		if (mark->line <= text_of(view)->lines.count || map_get(&listed, mark->line) ||
		    mark_topic(view->base.pane.session->trace, mark).function != view->function)
			continue;
		map_put(&listed, mark->line, 1);
		array_push(&view->strays,
			   (struct line_weight){ .file = file_of(view)->name, .line = mark->line });
	}
	map_free(&listed);
}

static void
list_rows(struct source_view *view)
{
	const struct function_lines *lines = lines_of(view);
	const struct function *function =
		&view->base.pane.session->trace->stacks.functions.items[view->function];
	size_t count = text_of(view)->lines.count;

	map_free(&view->by_row);
	view->strays.count = 0;
	view->offset = 0;
	array_each (line, &lines->rows) {
		bool stray = line->file != lines->file || line->line == 0 || line->line > count;

		map_put(&view->by_row, stray ? count + view->strays.count : line->line - 1,
			(uint64_t) (line - lines->rows.items) + 1);
		if (stray)
			array_push(&view->strays, *line);
	}
	add_marked_strays(view);
	list_set_count(&view->base.pane.list, count + view->strays.count);
	if (!step_by_heat(view, NULL, false) && !go_to_line(view, lines->file, function->line))
		list_go(&view->base.pane.list, 0);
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
	struct question text = { .type = &file_query,
				 .key = hash_mix(hash_bytes(maps, strlen(maps)), view->reads),
				 .parameters_size = sizeof(string_id) };

	view->shown &= !pane_ask(pane, &view->lines, &lines);
	if (view->lines.pending || !lines_of(view))
		return false;
	text.parameters = &lines_of(view)->file;
	view->shown &= !pane_ask(pane, &view->file, &text);
	return !view->file.pending && text_of(view);
}

static void
update(struct pane *pane)
{
	struct source_view *view = view_of(pane);
	bool changed = view_ask(&view->base);
	const struct visit *visit;

	if (pane_follow(pane) || changed)
		view->function = view_chosen_anyway(&view->base);
	if (!view->function || view_is_stale(&view->base) || !view->base.calls.result ||
	    !view_any_profile(&view->base) || !ask(view)) {
		view->shown = false;
		list_set_count(&pane->list, 0);
		return;
	}
	pane->list.header = source_has_headings(view) + (text_of(view)->found ? 0 : MISSING_LINES);
	list_fit(&pane->list, pane->height);
	if (!view->shown)
		list_rows(view);
	view->shown = true;
	if ((visit = pane_arrival(pane)) && visit->topic.line)
		go_to_line(view, visit->topic.file, visit->topic.line);
	pane_choose(pane, view->function);
}

static bool
applies(const struct trace *trace)
{
	return (trace_has_stacks(trace) || trace_role_type(trace, ROLE_CODE)) &&
	       trace_has_lines(trace);
}

static void
free_view(struct pane *pane)
{
	map_free(&view_of(pane)->by_row);
	array_free(&view_of(pane)->strays);
}

/* The only way to a function that has no frames of its own. */
static enum reaction
enter_inlinee(struct source_view *view)
{
	struct pane *pane = &view->base.pane;
	struct topic topic = { 0 };
	struct state next;

	if (pane->list.count > 0)
		topic.function = source_row(view, pane->list.cursor).inlinee;
	if (!topic.function)
		return REACTION_IGNORED;
	next = state_copy(&pane->session->state);
	pane_visit(pane, &next, pane->type, &topic);
	return REACTION_DONE;
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct source_view *view = view_of(pane);
	size_t cells = (size_t) request->count * PAN_WIDTH;
	bool hotter = request->action == ACTION_HOTTER_LINE, moved = view->shown;

	switch (request->action) {
	case ACTION_PLACE:
		view->offset = place_number(request, 'x');
		return REACTION_IGNORED;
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
	case ACTION_SELECT:
		return enter_inlinee(view);
	case ACTION_REDRAW:
		view->reads++;
		return REACTION_IGNORED;
	default:
		return REACTION_IGNORED;
	}
}

static const char *
hints(struct pane *pane)
{
	if (pane->list.count > 0 && source_row(view_of(pane), pane->list.cursor).inlinee)
		return "Enter inlined function  ]h/[h hot lines  gc code  gd back";
	if (trace_role_type(pane->session->trace, ROLE_CODE))
		return "]h/[h hot lines  K marks  gc code  h/l pan  gd back";
	return "]h/[h hot lines  h/l pan  gd back";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct source_view *view = view_of(pane);
	const struct profile *profile = view_any_profile(&view->base);
	const struct line_weight *weight;
	const struct line_mark *marks;
	size_t count;

	if (pane->list.count == 0)
		return;
	weight = weight_at(view, pane->list.cursor);
	marks = source_marks(view, pane->list.cursor, &count);
	source_add_position(out, view, pane->list.cursor);
	for (size_t i = 0; i < MIN(count, MARKS_IN_DETAIL); i++) {
		buffer_add(out, i ? "; " : ": ");
		describe_mark(out, pane->session->trace, &marks[i]);
	}
	if (!weight)
		return;
	buffer_printf(out, "%s %s of %s in ", count ? ";" : ":",
		      format_weight(profile, weight->total).text,
		      format_weight(profile, lines_of(view)->total).text);
	view_symbol(pane, out);
}

static void
describe_marks(struct buffer *out, const struct source_view *view, size_t row)
{
	const struct trace *trace = view->base.pane.session->trace;
	size_t count;
	const struct line_mark *marks = source_marks(view, row, &count);

	for (size_t i = 0; i < count; i++) {
		buffer_printf(out, "%s  ", base_name(mark_site(trace, &marks[i])));
		describe_mark(out, trace, &marks[i]);
		if (marks[i].role == ROLE_CACHE && marks[i].count > 1)
			buffer_printf(out, ", %zu misses", marks[i].count);
		buffer_add(out, i + 1 < count ? "\n" : "\n\n");
	}
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct source_view *view = view_of(pane);
	const struct source_text *source;

	if (!view->shown)
		return;
	source = text_of(view);
	if (pane->list.count > 0)
		describe_marks(out, view, pane->list.cursor);
	describe_function_fully(out, view_any_profile(&view->base), view->function, 0,
				lines_of(view)->total, lines_of(view)->self);
	describe_tiers(out, pane, view_any_profile(&view->base), view->function);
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
		source_add_position(out, view, row);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (pane->list.count > 0)
		source_add_position(out, view_of(pane), pane->list.cursor);
}

static void
spot(struct pane *pane, struct spot *spot)
{
	spot->function = view_of(pane)->function;
}

/* A marked line is about its gravest mark, which may be another function's. */
static void
topic(struct pane *pane, struct topic *topic)
{
	const struct source_view *view = view_of(pane);
	const struct line_mark *marks;
	size_t count;

	topic->function = view->function;
	if (pane->list.count == 0)
		return;
	marks = source_marks(view, pane->list.cursor, &count);
	if (marks)
		*topic = mark_topic(pane->session->trace, marks);
	/* A line's samples may well be in other code than a cache that merely warmed up there. */
	if (marks && marks->kind == MARK_CACHE)
		topic->code = 0;
	topic->file = source_row(view, pane->list.cursor).file;
	topic->line = source_row(view, pane->list.cursor).line;
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	recipe_choose(pane, recipe);
	if (view_of(pane)->offset)
		buffer_printf(&recipe->place, " x%zu", view_of(pane)->offset);
}

const struct pane_type source_pane = {
	.name = "Source",
	.slot = SLOT_VIEWS,
	.size = sizeof(struct source_view),
	.applies = applies,
	.free = free_view,
	.update = update,
	.title = view_title,
	.draw = source_draw,
	.act = act,
	.save = save,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = copy,
	.symbol = view_symbol,
	.spot = spot,
	.topic = topic,
	.row_text = row_text,
};
