/* Moving through time in the workers pane, and selecting from it. */
#include "ui/panes/workers.h"

#include <math.h>

enum {
	PAN_PARTS = 8, /* A small pan is this part of the window. */
};

static struct state *
state_of(const struct workers *self)
{
	return &self->pane.session->state;
}

static int64_t
window_length(const struct workers *self)
{
	return state_of(self)->window.end - state_of(self)->window.start;
}

/* The window nearest to the one asked for that lies in the trace. The arguments are doubles so that
 * a large count cannot overflow them; `before` is how much of it precedes `time`. */
static void
place_window(struct workers *self, int64_t time, double before, double wanted)
{
	const struct trace *trace = self->pane.session->trace;
	int64_t whole = trace->end - trace->start,
		least = MIN(MAX(MICROSECOND, self->cells), whole);
	int64_t length = wanted < (double) whole ? MAX((int64_t) wanted, least) : whole;
	double lead = before + ((double) length - wanted) * (wanted > 0 ? before / wanted : 0.5);
	int64_t start = time - (int64_t) CLAMP(lead, -(double) whole, (double) whole);

	start = CLAMP(start, trace->start, trace->end - length);
	state_of(self)->window = (struct range){ start, start + length };
}

void
settle_window(struct workers *self)
{
	const struct trace *trace = self->pane.session->trace;
	struct state *state = state_of(self);

	state->window.start = CLAMP(state->window.start, trace->start, trace->end);
	state->window.end = CLAMP(state->window.end, state->window.start, trace->end);

	int64_t length = window_length(self);

	if (length < MAX(MICROSECOND, self->cells))
		place_window(self, state->window.start + length / 2, (double) length / 2,
			     (double) length);
	state->cursor = CLAMP(state->cursor, state->window.start, state->window.end);
}

void
move_cursor(struct workers *self, int64_t time)
{
	struct state *state = state_of(self);
	double length = (double) window_length(self);

	state->cursor = time;
	if (time < state->window.start || time >= state->window.end)
		place_window(self, time, length / 2, length);
}

static void
move_to_column(struct workers *self, int column)
{
	struct range cell = window_cell(state_of(self)->window, self->cells, column);

	state_of(self)->cursor = cell.start + (cell.end - cell.start) / 2;
}

static void
pan(struct workers *self, double cells)
{
	double length = (double) window_length(self);

	place_window(self, state_of(self)->window.start, -cells * length / self->cells, length);
}

static void
move_by_cells(struct workers *self, double cells)
{
	double wanted = cursor_column(self) + cells, column = CLAMP(wanted, 0, self->cells - 1);

	if (wanted != column)
		pan(self, wanted - column);
	move_to_column(self, (int) column);
}

/* The time under the cursor stays there, unless it is beside one of the worst polls, which is
 * then what the user is after. */
static void
zoom(struct workers *self, int steps)
{
	struct state *state = state_of(self);
	struct point poll = cursor_poll(self);
	double factor = ldexp(1, -CLAMP(steps, -64, 64));

	if (poll.kind && poll.value > self->worst / NEAR_WORST &&
	    (state->cursor < poll.range.start || state->cursor > poll.range.end))
		state->cursor = MAX(poll.range.start, state->window.start);

	double length = (double) window_length(self);
	double before = (double) (state->cursor - state->window.start);

	/* At an edge of the screen, half of what was aimed at would be lost. */
	if (steps > 0)
		before = CLAMP(before, length / 4, length * 3 / 4);
	place_window(self, state->cursor, before * factor, length * factor);
}

static void
move_by_polls(struct workers *self, bool forward, size_t count)
{
	struct session *session = self->pane.session;
	const struct lane *lane = cursor_lane(self);

	if (!lane || !lane->kind->steps) {
		session_complain(session, "This row has no polls");
		return;
	}

	const struct table *polls = lane->kind->steps(self, lane);
	int64_t cursor = session->state.cursor;
	struct row_range here = instants_within(polls, (struct range){ cursor, cursor });
	size_t room = forward ? polls->count - here.end : here.first;

	count = MIN(count, room);
	if (count == 0)
		session_complain(session, "There is no %s %s", forward ? "later" : "earlier",
				 lane->kind->step);
	else
		move_cursor(self, table_get(polls, SLICE_START,
					    forward ? here.end + count - 1 : here.first - count));
}

static void
toggle_track(struct workers *self)
{
	struct session *session = self->pane.session;
	const struct lane *lane = cursor_lane(self);

	if (!lane || !lane->track) {
		session_complain(session, "This row is not a worker or thread");
		return;
	}

	struct state next = state_copy(&session->state);
	size_t kept = 0;

	array_each (key, &next.scope.tracks)
		if (track_key_compare(*key, lane->track->key) != 0)
			next.scope.tracks.items[kept++] = *key;
	if (kept == next.scope.tracks.count)
		array_push(&next.scope.tracks, lane->track->key);
	else
		next.scope.tracks.count = kept;
	state_follow_scope(&next);
	session_commit(session, &next);
}

static enum reaction
select_here(struct workers *self)
{
	struct session *session = self->pane.session;
	struct state next = state_copy(&session->state);
	struct point poll = cursor_poll(self);

	if (poll.kind && !self->visual) {
		struct point_context context = workers_context(self);

		point_select(&context, &poll, &next.selection);
		next.cursor = poll.range.start;
	} else {
		next.scope.range = self->visual ? visual_range(self) : cursor_cell(self);
		state_follow_scope(&next);
	}
	state_frame(&next, session->trace, next.selection.range);
	session_commit(session, &next);
	self->visual = false;
	return REACTION_SHOW_VIEW;
}

bool
move_in_time(struct workers *self, const struct request *request)
{
	const struct trace *trace = self->pane.session->trace;
	double count = request->count;
	int small = MAX(self->cells / PAN_PARTS, 1), half = MAX(self->cells / 2, 1);

	switch (request->action) {
	case ACTION_LEFT:
	case ACTION_RIGHT:
		move_by_cells(self, request->action == ACTION_LEFT ? -count : count);
		return true;
	case ACTION_PAN_LEFT:
	case ACTION_PAN_RIGHT:
		pan(self, (request->action == ACTION_PAN_LEFT ? -count : count) * small);
		return true;
	case ACTION_PAN_HALF_LEFT:
	case ACTION_PAN_HALF_RIGHT:
		pan(self, (request->action == ACTION_PAN_HALF_LEFT ? -count : count) * half);
		return true;
	case ACTION_NEXT_POLL:
	case ACTION_PREVIOUS_POLL:
		move_by_polls(self, request->action == ACTION_NEXT_POLL, (size_t) request->count);
		return true;
	case ACTION_START:
	case ACTION_END:
		move_cursor(self, request->action == ACTION_START ? trace->start : trace->end);
		return true;
	case ACTION_ZOOM_IN:
	case ACTION_ZOOM_OUT:
		zoom(self, request->action == ACTION_ZOOM_IN ? request->count : -request->count);
		return true;
	case ACTION_ZOOM_ALL:
		state_of(self)->window = whole_trace(trace);
		return true;
	default:
		return false;
	}
}

enum reaction
workers_act(struct pane *pane, const struct request *request)
{
	struct workers *self = (struct workers *) pane;

	switch (request->action) {
	case ACTION_SELECT:
		return select_here(self);
	case ACTION_TOGGLE_TRACK:
		toggle_track(self);
		return REACTION_DONE;
	case ACTION_VISUAL:
		self->visual = !self->visual;
		self->anchor = state_of(self)->cursor;
		return REACTION_DONE;
	case ACTION_CANCEL:
		if (!self->visual)
			return REACTION_IGNORED;
		self->visual = false;
		return REACTION_DONE;
	default:
		return move_in_time(self, request) ? REACTION_DONE : REACTION_IGNORED;
	}
}

void
workers_click(struct pane *pane, int x, int y)
{
	struct workers *self = (struct workers *) pane;

	if (x < self->gutter)
		return;
	if (y == 0)
		move_cursor(self, window_cell(whole_trace(pane->session->trace), self->cells,
					      x - self->gutter)
					  .start);
	else
		move_to_column(self, x - self->gutter);
}

void
workers_wheel(struct pane *pane, int x, int steps)
{
	struct workers *self = (struct workers *) pane;

	if (x < self->gutter) {
		list_act(&pane->list,
			 &(struct request){ steps < 0 ? ACTION_SCROLL_UP : ACTION_SCROLL_DOWN,
					    abs(steps), false, "" });
		return;
	}
	move_to_column(self, x - self->gutter);
	zoom(self, steps < 0 ? 1 : -1);
}
