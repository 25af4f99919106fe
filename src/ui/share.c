#include "ui/share.h"

#include "analysis/names.h"
#include "base/text.h"
#include "io/output.h"
#include "report/export.h"
#include "ui/pager.h"

static bool
overlap(struct range a, struct range b)
{
	return a.start <= b.end && b.start <= a.end;
}

/* The list of points, if its cursor is on what the screen is about. */
static struct pane *
current_points(const struct shell *shell)
{
	const struct state *state = &shell->session.state;
	struct pane *points = layout_pane(&shell->layout, SLOT_POINTS);
	struct range selected = state->selection.range;
	bool went = selected.start != state->scope.range.start ||
		    selected.end != state->scope.range.end;

	if (!points || points->list.count == 0)
		return NULL;
	return shell->layout.focus == SLOT_POINTS ||
			       (went && overlap(share_moment(points), selected))
		       ? points
		       : NULL;
}

static void
add_time(struct buffer *out, const struct trace *trace, struct range range)
{
	int64_t length = range.end - range.start;
	int64_t resolution = length > 0 && length < MILLISECOND ? MICROSECOND : MILLISECOND;

	buffer_add(out, trace->title);
	if (trace->anchors.count > 0)
		buffer_printf(out, ", %.10s %s UTC",
			      format_date(trace, TIME_UNIVERSAL, range.start).text,
			      format_time(trace, TIME_UNIVERSAL, range.start, resolution).text);
	else if (trace->end > trace->start)
		buffer_printf(out, ", %s in (it has no clock)",
			      format_time(trace, TIME_RELATIVE, range.start, resolution).text);
	if (length > 0)
		buffer_printf(out, ", for %s", format_duration(length).text);
	buffer_add(out, "\n");
}

static void
add_words(struct buffer *out, struct pane *pane, bool in_full)
{
	size_t before = out->size;

	if (pane && in_full && pane->type->details)
		pane->type->details(pane, out);
	else if (pane && pane->type->detail)
		pane->type->detail(pane, out);
	if (out->size > before && !ends_with(out->bytes, "\n"))
		buffer_add(out, "\n");
}

static void
add_stack(struct buffer *out, const struct trace *trace, struct pane *view)
{
	struct spot spot = { 0 };

	if (view && view->type->spot)
		view->type->spot(view, &spot);
	if (spot.path.count > 0)
		buffer_printf(out, "\nStack at the cursor of the %s view, innermost first:\n",
			      view->type->name);
	for (size_t i = spot.path.count; i-- > 0;) {
		buffer_add(out, "  ");
		text_append(out, function_name(trace, spot.path.items[i]));
		buffer_add(out, "\n");
	}
	array_free(&spot.path);
}

/* What is needed at once comes first, so that it is on the first screen. */
static char *
compose(void *context, int width)
{
	struct shell *shell = context;
	const struct trace *trace = shell->session.trace;
	const struct selection *selection = &shell->session.state.selection;
	struct pane *points = current_points(shell),
		    *view = layout_pane(&shell->layout, SLOT_VIEWS);
	struct pane *focused = layout_pane(&shell->layout, shell->layout.focus);
	struct selection about = { .range = share_moment(points) };
	struct range needed = selection_range(selection, trace);
	struct buffer text = { 0 };
	char *link = share_link(shell, width);

	if (about.range.start == INT64_MIN)
		about.range = needed;
	about.range = selection_range(&about, trace);
	if (selection->range.start == INT64_MIN && selection->range.end == INT64_MAX)
		needed = about.range;
	needed = (struct range){ MIN(needed.start, about.range.start),
				 MAX(needed.end, about.range.end) };
	if (selection->base.is_range)
		needed = (struct range){ MIN(needed.start, selection->base.range.start),
					 MAX(needed.end, selection->base.range.end) };
	add_time(&text, trace, about.range);
	add_words(&text, points ? points : focused, false);
	buffer_printf(&text, "\nTo open this view:\n%s\n\n", link);
	share_files(&text, trace, needed, width);
	if (points || (focused && focused == view)) {
		buffer_add(&text, "\n");
		add_words(&text, points ? points : view, true);
	}
	if (!points || focused == view)
		add_stack(&text, trace, view);
	free(link);
	return buffer_take(&text);
}

static bool
write_handoff(struct shell *shell, const char *path, bool force, struct error *error)
{
	struct output_file file;

	if (!may_overwrite(shell->session.trace, path, force, ":share!", error) ||
	    !output_open(&file, path, force, error))
		return false;

	char *text = compose(shell, 0);
	struct buffer safe = { 0 };

	text_append_lines(&safe, text);
	fputs(buffer_text(&safe), file.stream);
	buffer_free(&safe);
	free(text);
	return output_commit(&file, error);
}

bool
share(struct shell *shell, const struct request *request, struct error *error)
{
	if (!*request->argument) {
		layout_set_pager(&shell->layout,
				 pager_open_plain(&shell->session, "Share", compose, shell));
		return true;
	}

	char *path = expand_home(request->argument);
	bool good = write_handoff(shell, path, request->action == ACTION_SHARE_OVER, error);

	if (good)
		session_say(&shell->session, "Wrote %s.", path);
	free(path);
	return good;
}
