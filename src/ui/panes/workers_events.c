/* The lanes of events: one for each type, and one for them all. They show what the Events view
 * would list if all time were selected. */
#include "ui/panes/events.h"
#include "ui/panes/workers.h"

#include "analysis/isolates.h"

struct marks {
	struct event_marks *by_type;
	struct event_marks *by_isolate; /* NULL unless there are several. */
};

static void *
run_marks(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct trace *trace = input->trace;
	struct event_marks *by_type = event_marks_new(
		&(struct event_request){
			.trace = trace, .selection = input->selection, .progress = progress },
		error);

	if (!by_type)
		return NULL;

	struct marks *marks = allocate(1, sizeof(*marks));

	marks->by_type = by_type;
	if (trace_is_vm(trace) && trace->tracks.count > 1)
		marks->by_isolate = isolate_marks_new(trace, by_type);
	return marks;
}

static void
free_marks(void *result)
{
	struct marks *marks = result;

	event_marks_free(marks->by_type);
	if (marks->by_isolate)
		event_marks_free(marks->by_isolate);
	free(marks);
}

static size_t
marks_size(const void *result)
{
	const struct event_marks *marks = ((const struct marks *) result)->by_type;

	return marks->tables[marks->count - 1].count * 3 * sizeof(int64_t);
}

static const struct query_type marks_query = { run_marks, free_marks, marks_size };

void
update_marks(struct workers *self)
{
	const struct session *session = self->pane.session;
	struct selection selection = session->state.scope; /* Both lend what they own. */

	if (!trace_has_events(session->trace))
		return;
	selection.range = ALL_TIME;
	selection.filters = session->state.event_rows[ROLE_NONE].filters;
	self->marks.background = true;
	if (pane_ask(&self->pane, &self->marks,
		     &(struct question){ &marks_query, selection_hash(&selection, EVENT_SELECTION),
					 &selection, NULL, 0, NULL }))
		self->has_new_marks = true;
}

const struct table *
lane_marks(const struct workers *self, const struct lane *lane)
{
	const struct trace *trace = self->pane.session->trace;
	const struct marks *marks = self->marks.result;

	if (!marks)
		return &no_slices;
	if (lane->track && marks->by_isolate)
		return &marks->by_isolate->tables[(lane->track - trace->tracks.items) * ROLES +
						  lane->type->role];
	return &marks->by_type->tables[lane->type ? (size_t) (lane->type - trace->event_types.items)
						  : marks->by_type->count - 1];
}

static struct figure
events_label(const struct trace *trace, const struct lane *lane)
{
	return isolate_lane_label(trace, lane,
				  lane->type ? trace_text(trace, lane->type->name) : "events");
}

/* A cell has its start but not its end, unless that is the window's. */
static struct row_range
marks_in(const struct workers *self, const struct table *marks, int x)
{
	struct range cell = window_cell(self->pane.session->state.window, self->cells, x);

	cell.end -= x + 1 < self->cells;
	return instants_within(marks, cell);
}

static void
mark_current(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	const struct event *event = current_event(session);

	if (!event || (lane->type && lane->type != event_type_of(session->trace, *event)) ||
	    (lane->track && lane->track != event_track(session->trace, *event)))
		return;

	struct range range = event_range(session->trace, *event);
	int first = window_locate(session->state.window, self->cells, range.start);
	int last = window_locate(session->state.window, self->cells, range.end);

	canvas_fill(canvas, first, 0, last - first + 1, STYLE_ACCENT, GLYPH_BAR);
	canvas_fill(canvas, first, 0, 1, STYLE_ACCENT | STYLE_BOLD, GLYPH_UP);
}

static struct figure
draw_marks(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	const struct table *marks = lane_marks(self, lane);
	struct range window = self->pane.session->state.window;
	/* Deopts are few, and each of them matters. */
	bool is_deopt = lane->type && lane->type->role == ROLE_DEOPT;
	size_t peak = is_deopt ? 2 : GLYPH_LEVELS, total = 0;

	for (int x = 0; x < self->cells; x++) {
		struct row_range rows = marks_in(self, marks, x);

		peak = MAX(peak, rows.end - rows.first);
		total += rows.end - rows.first;
	}
	for (int x = 0; x < self->cells; x++) {
		struct row_range rows = marks_in(self, marks, x);

		if (rows.first < rows.end)
			draw_level(canvas, x, is_deopt ? STYLE_WARNING : STYLE_PLAIN,
				   (double) (rows.end - rows.first) / (double) peak);
		else if (rows.first > 0 && table_get(marks, MARK_REACH, rows.first - 1) >
						   window_cell(window, self->cells, x).start)
			canvas_fill(canvas, x, 0, 1, STYLE_PLAIN, GLYPH_RULE);
	}
	mark_current(self, lane, canvas);
	return compact_figure((double) total, "");
}

static void
marks_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	const struct table *marks = lane_marks(self, lane);
	struct row_range rows = marks_in(self, marks, cursor_column(self));

	buffer_printf(out, "%s: ", cursor_words(self).text);
	if (rows.first == rows.end) {
		buffer_add(out, "no event starts here.");
		return;
	}

	size_t row = table_search(marks, MARK_TIME, self->pane.session->state.cursor);

	row = CLAMP(row, rows.first, rows.end - 1);

	struct event event = { (uint32_t) table_get(marks, MARK_TYPE, row),
			       (uint32_t) table_get(marks, MARK_ROW, row) };

	if (rows.end - rows.first > 1)
		buffer_printf(out, "%s events, such as ",
			      format_count((double) (rows.end - rows.first)).text);
	buffer_printf(out, "%s  ", trace_text(trace, event_name(trace, event)));
	event_summary(trace, event, out);
}

const struct lane_kind event_lane = { events_label, draw_marks, marks_detail, lane_marks, "event" };
