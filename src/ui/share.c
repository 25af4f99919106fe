#include "ui/share.h"

#include "analysis/event_fields.h"
#include "analysis/explain.h"
#include "analysis/names.h"
#include "base/text.h"
#include "io/output.h"
#include "report/copies.h"
#include "report/export.h"
#include "ui/details.h"
#include "ui/pager.h"

enum {
	INNER_FRAMES = 20,
};

static bool
overlap(struct range a, struct range b)
{
	return a.start <= b.end && b.start <= a.end;
}

/* What the handoff is about. */
struct subject {
	struct pane *pane;
	bool is_point;
	struct point_context context;
	struct point point;
};

static struct subject
subject_in(struct pane *pane)
{
	struct subject subject = { .pane = pane };

	subject.is_point = pane && pane->type->point &&
			   pane->type->point(pane, &subject.context, &subject.point);
	return subject;
}

/* The point under the cursor; else the point that was gone to; else the row under the cursor. */
static struct subject
find_subject(const struct shell *shell)
{
	const struct state *state = &shell->session.state;
	struct subject here = subject_in(layout_pane(&shell->layout, shell->layout.focus));
	struct subject listed = subject_in(layout_pane(&shell->layout, SLOT_POINTS));
	struct range selected = state->selection.range;
	bool went = selected.start != state->scope.range.start ||
		    selected.end != state->scope.range.end;

	return !here.is_point && listed.is_point && went && overlap(listed.point.range, selected)
		       ? listed
		       : here;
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
end_line(struct buffer *out)
{
	if (!ends_with(buffer_text(out), "\n"))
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

/* An asynchronous stack has hundreds of frames, so past the first only the application's count. */
static void
add_cause_stack(struct buffer *out, const struct point_context *context, stack_id stack)
{
	const struct stacks *stacks = &context->trace->stacks;
	size_t shown = 0, skipped = 0;

	buffer_add(out, "\nStack, innermost first:");
	for (; stack; stack = stacks->nodes.items[stack].parent) {
		frame_id frame = stacks->nodes.items[stack].frame;

		if (shown++ >= INNER_FRAMES && stacks->nodes.items[stack].parent &&
		    origin_of(context->origins, stacks->frames.items[frame].function) !=
			    ORIGIN_OWN) {
			skipped++;
			continue;
		}
		if (skipped > 0)
			buffer_printf(out, "\n  (%zu more)", skipped);
		skipped = 0;
		frame_line(context->trace, frame, out);
	}
	end_line(out);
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

/* Returns the stack that explains the subject, or 0. */
static stack_id
add_explanation(struct buffer *out, const struct subject *subject)
{
	struct pane *pane = subject->pane;
	struct buffer details = { 0 };
	stack_id stack = 0;

	/* The timeline's details are mostly its legend. */
	if (pane && pane->type->details && pane->type->slot != SLOT_TIMELINE)
		pane->type->details(pane, &details);
	if (subject->is_point || details.size > 0)
		buffer_add(out, "\n");
	if (subject->is_point) {
		struct explanation explanation = explain_point(&subject->context, &subject->point);

		details_write(out, &explanation, buffer_text(&details), NULL);
		stack = explanation.cause.stack;
		explanation_free(&explanation);
	} else {
		buffer_add(out, buffer_text(&details));
	}
	end_line(out);
	buffer_free(&details);
	return stack;
}

/* What is needed at once comes first, so that it is on the first screen. */
static char *
compose(void *context, int width)
{
	struct shell *shell = context;
	const struct trace *trace = shell->session.trace;
	const struct selection *selection = &shell->session.state.selection;
	struct subject subject = find_subject(shell);
	struct range about =
		subject.is_point ? subject.point.range : selection_range(selection, trace);
	struct buffer text = { 0 };
	char *link = share_link(shell, width);

	add_time(&text, trace, about);
	if (subject.pane && subject.pane->type->detail)
		subject.pane->type->detail(subject.pane, &text);
	end_line(&text);
	buffer_printf(&text, "\nTo open this view:\n%s\n\n", link);
	advise_on_copies(&text, trace, needed_range(selection, about), width);

	stack_id stack = add_explanation(&text, &subject);

	if (stack) {
		add_cause_stack(&text, &subject.context, stack);
	} else if (!subject.is_point || shell->layout.focus == SLOT_VIEWS) {
		add_stack(&text, trace, layout_pane(&shell->layout, SLOT_VIEWS));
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
