#include "ui/share.h"

#include "analysis/event_fields.h"
#include "analysis/names.h"
#include "base/text.h"
#include "io/output.h"
#include "report/copies.h"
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
			       (went && overlap(share_moment(points).range, selected))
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

static struct range
unite(struct range a, struct range b)
{
	return (struct range){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

/* With no range selected, the point alone says which files matter. */
static struct range
needed_range(const struct selection *selection, struct range about)
{
	struct range range = selection->range;

	range = range.start == INT64_MIN && range.end == INT64_MAX ? about : unite(range, about);
	return selection->base.is_range ? unite(range, selection->base.range) : range;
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
	struct pane *subject = points ? points : layout_pane(&shell->layout, shell->layout.focus);
	struct moment moment = share_moment(subject);
	struct range about =
		moment.range.start == INT64_MIN ? selection_range(selection, trace) : moment.range;
	struct buffer text = { 0 };
	char *link = share_link(shell, width);

	add_time(&text, trace, about);
	add_words(&text, subject, false);
	buffer_printf(&text, "\nTo open this view:\n%s\n\n", link);
	advise_on_copies(&text, trace, needed_range(selection, about), width);
	if (subject && subject->type->slot != SLOT_TIMELINE) {
		buffer_add(&text, "\n");
		add_words(&text, subject, true);
	}
	if (moment.stack) {
		buffer_add(&text, "\nStack, innermost first:");
		stack_lines(trace, moment.stack, &text);
		buffer_add(&text, "\n");
	} else if (!points || shell->layout.focus == SLOT_VIEWS) {
		add_stack(&text, trace, view);
	}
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
