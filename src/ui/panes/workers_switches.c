/* The lane of a thread whose context switches were recorded. */
#include "ui/panes/workers.h"

enum look {
	LOOK_RUNNING,
	LOOK_PREEMPTED,
	LOOK_BLOCKED,
	LOOK_IDLE,
	LOOK_UNKNOWN,
	LOOK_NONE, /* It did not exist, or had not been heard of. */
};

static const struct {
	enum glyph glyph;
	unsigned style;
	const char *word, *meaning;
} looks[LOOK_UNKNOWN] = {
	{ GLYPH_LEVEL + GLYPH_LEVELS - 1, STYLE_BUSY, "running", "lower, for less of the cell" },
	{ GLYPH_SHADE, STYLE_WARNING, "no CPU", "preempted, or woken and not yet running" },
	{ GLYPH_DASHES, STYLE_WAITING, "blocked", "on a lock, a sleep, I/O or something else" },
	{ GLYPH_DOT, STYLE_FAINT, "idle", "waiting for work, or in its usual sleep" },
};

static enum look
look_of_wait(const struct table *waits, struct range cell)
{
	size_t row = slices_dominant(waits, cell);
	struct range wait = slice_range(waits, row);
	struct range delay = { wait.start + wait_asleep(waits, row), wait.end };

	if (range_overlap(delay, cell) > range_overlap(wait, cell) / 2)
		return LOOK_PREEMPTED;
	return table_get(waits, WAIT_REASON, row) == WAIT_IDLE ? LOOK_IDLE : LOOK_BLOCKED;
}

/* The state that fills most of a cell, except that work of any note shows through idleness. */
static enum look
look_of(const struct track *track, struct range cell, struct thread_states states)
{
	int64_t most =
		MAX(MAX(states.running, states.preempted), MAX(states.blocked, states.unknown));

	if (most == 0)
		return LOOK_NONE;
	if (most == states.running)
		return LOOK_RUNNING;
	if (most != states.blocked)
		return most == states.preempted ? LOOK_PREEMPTED : LOOK_UNKNOWN;

	enum look look = look_of_wait(&track->waits, cell);

	return look == LOOK_IDLE && states.running > most / GLYPH_LEVELS / 2 ? LOOK_RUNNING : look;
}

static struct figure
draw_switches(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	struct load *loads = allocate((size_t) self->cells, sizeof(*loads));

	for (int x = 0; x < self->cells; x++) {
		struct range cell = window_cell(session->state.window, self->cells, x);
		enum look look =
			look_of(lane->track, cell, thread_states(lane->track, cell, false));

		loads[x] = track_load(session->trace, lane->track, NULL, cell);
		if (look == LOOK_RUNNING)
			draw_level(canvas, x, STYLE_BUSY, loads[x].busy);
		else if (look == LOOK_UNKNOWN)
			canvas_text(canvas, x, 0, 1, STYLE_WARNING, "?");
		else if (look != LOOK_NONE)
			canvas_fill(canvas, x, 0, 1, looks[look].style, looks[look].glyph);
		loads[x].busy = -1;
	}
	draw_loads(self, canvas, loads, self->cells, self->worst);
	free(loads);
	return percent_figure(polls_load(&lane->track->runs, session->state.window).busy);
}

struct point
cursor_wait(const struct workers *self, const struct track *track)
{
	const struct point_kind *kinds[] = { &point_kinds[POINT_LONG_WAIT],
					     &point_kinds[POINT_PREEMPTED] };
	struct range cell = cursor_cell(self);
	struct row_range rows = slices_within(&track->waits, cell);
	int64_t excess = table_max(&track->waits, WAIT_EXCESS, rows.first, rows.end);

	if (excess > self->pane.session->settings->long_wait)
		return point_at(
			kinds[0], track,
			table_find(&track->waits, WAIT_EXCESS, rows.first, rows.end, excess - 1));
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		const struct table *slices = kinds[i]->table(track);
		size_t row = slices_dominant(slices, cell);

		if (row < slices->count &&
		    range_overlap(slice_range(slices, row), cell) > (cell.end - cell.start) / 2)
			return point_at(kinds[i], track, row);
	}
	return (struct point){ 0 };
}

static void
switches_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	struct point wait = cursor_wait(self, lane->track);
	struct range cell = cursor_cell(self);
	struct thread_states states = thread_states(lane->track, cell, false);
	const int64_t times[] = { states.running, states.preempted, states.blocked,
				  states.unknown };
	static const char *const words[] = { "running", "preempted", "blocked", "unknown" };
	const char *joint = " ";

	if (wait.kind) {
		struct point_context context = workers_context(self);

		point_sentence(&context, &wait, out);
		return;
	}
	buffer_printf(out, "%s: %s", cursor_words(self).text,
		      track_label(self->pane.session->trace, lane->track).text);
	for (size_t i = 0; i < COUNT_OF(times); i++) {
		if (times[i] == 0)
			continue;
		buffer_printf(
			out, "%s%s %s", joint,
			percent_figure((double) times[i] / (double) (cell.end - cell.start)).text,
			words[i]);
		joint = ", ";
	}
	buffer_add(out, *joint == ' ' ? " was not seen here." : ".");
}

static const struct table *
switch_steps(UNUSED const struct workers *self, const struct lane *lane)
{
	return &lane->track->runs;
}

const struct lane_kind switch_lane = { thread_label, draw_switches, switches_detail, switch_steps,
				       "run" };

void
add_switch_key(const struct workers *self, struct buffer *out)
{
	for (size_t i = 0; i < COUNT_OF(looks); i++)
		buffer_printf(out, "  %s %s", glyph_text(self->pane.session->ascii, looks[i].glyph),
			      looks[i].word);
}

void
add_switch_legend(const struct workers *self, struct buffer *out)
{
	buffer_add(out, "\nSymbols\n");
	for (size_t i = 0; i < COUNT_OF(looks); i++)
		buffer_printf(out, "  %s    %s: %s\n",
			      glyph_text(self->pane.session->ascii, looks[i].glyph), looks[i].word,
			      looks[i].meaning);
	buffer_add(out,
		   "  !    the start of a wait that is far longer than usual\n"
		   "  ?    unknown: context switches are missing\n"
		   "  [ ]  in the top row, the window; on the axis, the selected range\n"
		   "\nThe figure beside a thread is the share of the window for which it ran.\n"
		   "The selected threads are underlined.\n");
}
