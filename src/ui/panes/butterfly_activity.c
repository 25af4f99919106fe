/* The rows above the Calls view: when its function ran, and when it was compiled. */
#include "ui/panes/butterfly.h"

#include "analysis/activity.h"
#include "analysis/timeline.h"
#include "ui/panes/code_words.h"
#include "ui/panes/workers.h"

#include <math.h>

static void *
run_activity(const struct query_input *input, struct progress *progress, struct error *error)
{
	return function_activity(input->trace, input->basis, input->selection,
				 *(const struct activity_request *) input->parameters, progress,
				 error);
}

static size_t
size_of_activity(const void *activity)
{
	return (size_t) ((const struct activity *) activity)->request.cells * sizeof(double);
}

static const struct query_type activity_query = { run_activity, free, size_of_activity };

/* NULL for a profile without time. */
static const struct workers *
timeline_of(const struct session *session)
{
	return (const struct workers *) session->timeline;
}

void
ask_activity(struct butterfly_view *view)
{
	const struct session *session = view->base.pane.session;
	const struct selection *selection = &session->state.selection;
	struct activity_request request = { session->state.window, timeline_of(session)->cells,
					    view->centre };

	view->activity.background = view->compilations.background = true;
	if (trace_role_type(session->trace, ROLE_CODE))
		ask_compilations(&view->base.pane, &view->compilations, view->centre);
	pane_ask(&view->base.pane, &view->activity,
		 &(struct question){
			 .type = &activity_query,
			 .key = selection_hash(selection, SELECTION_ALL & ~SELECTION_RANGE),
			 .selection = selection,
			 .parameters = &request,
			 .parameters_size = sizeof(request),
			 .basis = &view->base.calls,
		 });
}

static bool
has_strip(const struct pane *pane)
{
	return timeline_of(pane->session) && pane->height > 3;
}

static bool
has_code_marks(const struct pane *pane)
{
	return has_strip(pane) && pane->height > 4 &&
	       trace_role_type(pane->session->trace, ROLE_CODE);
}

int
activity_height(const struct pane *pane)
{
	return has_strip(pane) + has_code_marks(pane);
}

static void
draw_mark(const struct butterfly_view *view, const struct canvas *canvas, int64_t time,
	  unsigned style, char letter)
{
	struct activity_request request =
		((const struct activity *) view->activity.result)->request;
	int cell = window_locate(request.window, request.cells, time);

	if (cell >= 0 && cell < request.cells)
		canvas_printf(canvas, timeline_of(view->base.pane.session)->gutter + cell, 1, style,
			      "%c", letter);
}

/* Each compilation by its tier's initial, and each deopt. Where they share a cell, a deopt that is
 * a fault comes out on top. */
static void
draw_code_marks(const struct butterfly_view *view, const struct canvas *canvas)
{
	const struct trace *trace = view->base.pane.session->trace;
	const struct table *codes = &trace_role_type(trace, ROLE_CODE)->rows;
	const struct event_type *deopts = trace_role_type(trace, ROLE_DEOPT);
	const struct compilations *compilations = view->compilations.result;

	canvas_text(canvas, 1, 1, timeline_of(view->base.pane.session)->gutter - 2, STYLE_FAINT,
		    "code");
	if (!compilations || compilations->function != view->centre || !view->activity.result)
		return;
	array_each (row, &compilations->deopts)
		draw_mark(view, canvas, table_get(&deopts->rows, EVENT_TIME, *row), STYLE_FAINT,
			  'd');
	array_each (row, &compilations->rows)
		draw_mark(view, canvas, table_get(codes, EVENT_TIME, row->code), STYLE_ACCENT,
			  *event_string(trace, codes, CODE_TIER, row->code));
	array_each (row, &compilations->deopts)
		if (table_get(&deopts->rows, DEOPT_ROUTINE, *row) <= 0)
			draw_mark(view, canvas, table_get(&deopts->rows, EVENT_TIME, *row),
				  STYLE_ALERT, 'D');
}

/* When the centre ran, under the timeline's own cells. What the selection leaves out is faint. */
static void
draw_strip(const struct butterfly_view *view, const struct canvas *canvas)
{
	const struct session *session = view->base.pane.session;
	const struct activity *activity = view->activity.result;
	struct range selected = session->state.selection.range;
	int x = timeline_of(session)->gutter;

	canvas_text(canvas, 1, 0, x - 2, STYLE_FAINT,
		    view->butterfly.profile->is_diff ? "after" : "ran");
	if (!activity || activity->request.function != view->centre)
		return;
	for (int cell = 0; cell < activity->request.cells; cell++) {
		struct range time =
			window_cell(activity->request.window, activity->request.cells, cell);
		bool inside = time.end > selected.start && time.start <= selected.end;
		double weight = activity->cells[cell];

		if (weight > 0)
			canvas_fill(canvas, x + cell, 0, 1, inside ? STYLE_BUSY : STYLE_FAINT,
				    GLYPH_LEVEL - 1 +
					    (int) ceil(weight / activity->peak * GLYPH_LEVELS));
		else
			canvas_fill(canvas, x + cell, 0, 1, STYLE_FAINT, GLYPH_DOT);
	}
}

void
draw_activity(const struct butterfly_view *view, const struct canvas *canvas)
{
	if (has_strip(&view->base.pane))
		draw_strip(view, canvas);
	if (has_code_marks(&view->base.pane))
		draw_code_marks(view, canvas);
}
