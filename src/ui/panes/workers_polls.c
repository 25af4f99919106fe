/* A worker's lane, drawn in layers: what it did when not polling, its load, and the polls that are
 * wide enough to be bars. */
#include "ui/panes/workers.h"

#include "base/text.h"

enum {
	NARROWEST_BAR = 2, /* In cells. */
	ROOMY_BAR = 8,     /* Wide enough to show its samples and still look like a bar. */
};

/* A lane being drawn. */
struct strip {
	const struct workers *self;
	const struct canvas *canvas;
	const struct track *track;
	struct point_context context; /* With no origins. */
	struct range window;
	size_t judged_active; /* The last active period looked at, and whether it was stopped. */
	bool stopped;
};

static struct range
cell_at(const struct strip *strip, int x)
{
	return window_cell(strip->window, strip->self->cells, x);
}

/* The slice that holds `time`, or the count. */
static size_t
slice_at(const struct table *slices, int64_t time)
{
	size_t row = slices_reaching(slices, time);

	return row < slices->count && table_get(slices, SLICE_START, row) <= time ? row
										  : slices->count;
}

/* Whether the worker was then in an active period that it spent off the CPU for no poll's sake. */
static bool
is_stopped(struct strip *strip, struct range cell)
{
	const struct point_kind *kind = &point_kinds[POINT_OFF_CPU_ACTIVE];
	size_t row = slice_at(&strip->track->actives, cell.start + (cell.end - cell.start) / 2);

	if (row == strip->track->actives.count)
		return false;

	struct point active = point_at(kind, strip->track, row);

	if (row != strip->judged_active) {
		strip->judged_active = row;
		strip->stopped =
			point_qualifies(kind, strip->track, row, strip->context.settings) &&
			!kind->is_redundant(&strip->context, &active);
	}
	return strip->stopped && range_overlap(active.range, cell) > (cell.end - cell.start) / 2;
}

/* CPU time is known only for whole active periods. This is true when the poll must have been
 * mostly off the CPU, however the rest of the period was spent. */
static bool
was_off_cpu(const struct track *track, struct range poll)
{
	int64_t length = poll.end - poll.start;
	size_t row = slice_at(&track->actives, poll.start + length / 2);

	if (row == track->actives.count || table_get(&track->actives, ACTIVE_OFF_CPU, row) == NONE)
		return false;
	return table_get(&track->actives, SLICE_DURATION, row) -
		       table_get(&track->actives, ACTIVE_OFF_CPU, row) <
	       length / 2;
}

static void
put(const struct strip *strip, int x, unsigned style, enum glyph glyph)
{
	canvas_fill(strip->canvas, x, 0, 1, style, glyph);
}

static void
draw_rest(struct strip *strip, int x)
{
	const struct track *track = strip->track;
	struct range cell = cell_at(strip, x);
	int64_t middle = cell.start + (cell.end - cell.start) / 2;
	size_t park = slice_at(&track->parks, middle);

	if (park < track->parks.count) {
		struct point wait = point_at(&point_kinds[POINT_SCHED], track, park);

		if (table_get(&track->parks, SLICE_STATE, park) != SLICE_COMPLETE &&
		    wait.range.end <= cell.end)
			put(strip, x, STYLE_FAINT, GLYPH_ARROW);
		else if (range_overlap(wait.range, cell) > (cell.end - cell.start) / 2)
			put(strip, x, STYLE_WAITING, GLYPH_SHADE);
		else
			put(strip, x, STYLE_FAINT, GLYPH_DOT);
	} else if (slice_at(&track->gaps, middle) < track->gaps.count) {
		canvas_text(strip->canvas, x, 0, 1, STYLE_WARNING, "?");
	} else if (instants_within(&track->parks, (struct range){ INT64_MIN, middle }).end > 0 ||
		   instants_within(&track->polls, (struct range){ INT64_MIN, middle }).end > 0 ||
		   slice_at(&track->actives, middle) < track->actives.count) {
		put(strip, x, STYLE_FAINT, GLYPH_RULE);
	}
}

/* What must show even in a cell that has polls, unless one of them is long. */
static void
draw_trouble(struct strip *strip, int x)
{
	struct range cell = cell_at(strip, x);
	struct coverage gaps = slices_coverage(&strip->track->gaps, cell);

	if (gaps.time > (cell.end - cell.start) / 2)
		canvas_text(strip->canvas, x, 0, 1, STYLE_WARNING, "?");
	else if (is_stopped(strip, cell))
		put(strip, x, STYLE_WAITING, GLYPH_SHADE);
}

static void
draw_samples(const struct strip *strip, int x, struct range cell)
{
	const struct trace *trace = strip->context.trace;

	if (track_samples(trace, strip->track, metric_of_kind(trace, METRIC_ON_CPU), cell) > 0)
		put(strip, x, STYLE_BUSY, GLYPH_BULLET);
	else if (track_samples(trace, strip->track, metric_of_kind(trace, METRIC_OFF_CPU), cell) >
		 0)
		put(strip, x, STYLE_WAITING, GLYPH_DOWN);
}

/* Centres the fullest label that leaves some of the bar showing at each end. */
static void
label_bar(const struct strip *strip, const struct table *polls, size_t row, int first, int width)
{
	const struct trace *trace = strip->context.trace;
	int64_t task = table_get(polls, POLL_TASK, row);
	struct buffer label = { 0 };

	for (int parts = 3; parts > 0; parts--) {
		buffer_truncate(&label, 0);
		buffer_add(&label, " ");
		if (parts > 1) {
			describe_task(trace, task,
				      parts > 2 ? (string_id) table_get(polls, POLL_SITE, row) : 0,
				      &label);
			buffer_printf(&label, " %s ",
				      glyph_text(strip->canvas->ascii, GLYPH_SEPARATOR));
		}
		buffer_printf(&label, "%s ",
			      format_duration(table_get(polls, SLICE_DURATION, row)).text);

		int needed = text_width(label.bytes);

		if (needed + 2 * parts <= width) {
			canvas_name(strip->canvas, first + (width - needed) / 2, 0, needed,
				    STYLE_PLAIN, label.bytes);
			break;
		}
	}
	buffer_free(&label);
}

static void
draw_bar(const struct strip *strip, const struct table *polls, size_t row, int first, int end,
	 bool follows)
{
	struct range poll = slice_range(polls, row);
	bool unfinished = table_get(polls, SLICE_STATE, row) != SLICE_COMPLETE;
	bool is_long = poll.end - poll.start > strip->context.settings->long_poll;
	unsigned style = is_long ? STYLE_ALERT : STYLE_BUSY;
	enum glyph glyph = was_off_cpu(strip->track, poll) ? GLYPH_SHADE : GLYPH_BAR;

	canvas_fill(strip->canvas, first, 0, end - first, style, unfinished ? GLYPH_DASHES : glyph);
	if (poll.start >= strip->window.start && is_long)
		canvas_text(strip->canvas, first, 0, 1, style | STYLE_BOLD, "!");
	else if (poll.start >= strip->window.start && follows)
		put(strip, first, style, GLYPH_UPRIGHT);
	/* The first cell keeps its mark, so the earliest samples go to the second. */
	for (int x = first + 1; x < end && end - first >= ROOMY_BAR; x++) {
		struct range cell = cell_at(strip, x);

		if (x == first + 1)
			cell.start = strip->window.start;
		draw_samples(
			strip, x,
			(struct range){ MAX(cell.start, poll.start), MIN(cell.end - 1, poll.end) });
	}
	if (unfinished && poll.end <= strip->window.end)
		put(strip, end - 1, style, GLYPH_ARROW);
	label_bar(strip, polls, row, first, end - first);
}

/* The poll that fills most of a cell, or the count. */
static size_t
owner_of(const struct strip *strip, const struct table *polls, int x)
{
	struct range cell = cell_at(strip, x);
	size_t row = slice_at(polls, cell.start + (cell.end - cell.start) / 2);

	if (row < polls->count &&
	    range_overlap(slice_range(polls, row), cell) >= (cell.end - cell.start) / 2)
		return row;
	return polls->count;
}

/* Finds the bar that starts at cell `x`, if any, and returns the cell after it. */
static int
bar_end(const struct strip *strip, const struct table *polls, int x, size_t *row)
{
	int end = x + 1;

	*row = owner_of(strip, polls, x);
	while (*row < polls->count && end < strip->self->cells &&
	       owner_of(strip, polls, end) == *row)
		end++;
	if (end - x < NARROWEST_BAR)
		*row = polls->count;
	return end;
}

struct bar {
	size_t row;
	int first, end;
};

static struct figure
draw_worker(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	const struct table *polls = shown_polls(self, lane->track);
	struct strip strip = {
		self,
		canvas,
		lane->track,
		{ session->trace, session->settings, NULL },
		session->state.window,
		SIZE_MAX,
		false,
	};
	struct load *loads = allocate((size_t) self->cells, sizeof(*loads));
	ARRAY(struct bar) bars = { 0 };

	for (int x = 0; x < self->cells; x++)
		loads[x] = polls_load(polls, cell_at(&strip, x));
	for (struct bar bar = { 0 }; bar.end < self->cells;) {
		bar.first = bar.end;
		bar.end = bar_end(&strip, polls, bar.first, &bar.row);
		if (bar.row == polls->count)
			continue;
		array_push(&bars, bar);
		/* The bar has its own mark, which the cells that it only touches need not repeat.
		 */
		for (int x = MAX(bar.first - 1, 0); x < MIN(bar.end + 1, self->cells); x++)
			if (loads[x].longest == table_get(polls, SLICE_DURATION, bar.row))
				loads[x].longest = -1;
	}
	for (int x = 0; x < self->cells; x++)
		if (loads[x].longest == NONE)
			draw_rest(&strip, x);
	draw_loads(self, canvas, loads, self->cells, self->worst);
	for (int x = 0; x < self->cells; x++)
		if (loads[x].longest <= session->settings->long_poll)
			draw_trouble(&strip, x);
	array_each (bar, &bars)
		draw_bar(&strip, polls, bar->row, bar->first, bar->end,
			 bar > bars.items && bar[-1].end == bar->first);
	array_free(&bars);
	free(loads);
	return percent_figure(polls_load(polls, strip.window).busy);
}

struct point
cursor_poll(const struct workers *self)
{
	const struct session *session = self->pane.session;
	const struct lane *lane = cursor_lane(self);

	if (lane && lane->kind == &thread_lane)
		return cursor_task(self, lane->track);
	if (lane && lane->kind == &switch_lane)
		return cursor_wait(self, lane->track);
	if (!lane || lane->kind != &worker_lane)
		return (struct point){ 0 };

	const struct table *shown = shown_polls(self, lane->track), *polls = &lane->track->polls;
	struct range cell = cursor_cell(self),
		     here = { session->state.cursor, session->state.cursor };
	struct row_range rows = instants_within(shown, here);
	bool exact = rows.first < rows.end;

	if (!exact)
		rows = slices_within(shown, cell);
	if (rows.first == rows.end)
		return (struct point){ 0 };

	size_t row = slices_dominant(shown, cell);

	if (exact || range_overlap(slice_range(shown, row), cell) < (cell.end - cell.start) / 2) {
		row = slices_longest(shown, rows);
		if (!exact && rows.end - rows.first > 1 &&
		    table_get(shown, SLICE_DURATION, row) <= session->settings->long_poll)
			return (struct point){ 0 };
	}
	here.start = here.end = table_get(shown, SLICE_START, row);
	row = slices_longest(polls, instants_within(polls, here));
	return point_at(&point_kinds[table_get(polls, SLICE_STATE, row) == SLICE_COMPLETE
					     ? POINT_LONG_POLL
					     : POINT_UNFINISHED_POLL],
			lane->track, row);
}

static void
worker_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	const struct track *track = lane->track;
	struct point poll = cursor_poll(self);
	struct range cell = cursor_cell(self);

	if (poll.kind) {
		struct point_context context = workers_context(self);

		point_sentence(&context, &poll, out);
		return;
	}

	struct usage usage = track_usage(track, cell);
	int64_t middle = cell.start + (cell.end - cell.start) / 2;
	size_t park = slice_at(&track->parks, middle);

	buffer_printf(out, "%s: %s ", cursor_words(self).text,
		      track_label(self->pane.session->trace, track).text);
	if (usage.polls.count > 0)
		buffer_printf(out, "%s busy in %s polls, the longest %s",
			      percent_figure(usage.busy).text,
			      format_count((double) usage.polls.count).text,
			      format_duration(usage.longest_poll).text);
	else if (park < track->parks.count)
		buffer_printf(out, "parked for %s%s",
			      table_get(&track->parks, SLICE_STATE, park) == SLICE_COMPLETE
				      ? ""
				      : "at least ",
			      format_duration(table_get(&track->parks, SLICE_DURATION, park)).text);
	else if (slice_at(&track->gaps, middle) < track->gaps.count)
		buffer_add(out, "moved to another thread at some time in this gap");
	else
		buffer_add(out, "has no poll or park here");
	if (usage.on_cpu >= 0 && usage.on_cpu < 0.9)
		buffer_printf(out, "; on CPU for %s of its time awake",
			      percent_figure(usage.on_cpu).text);
	buffer_add(out, ".");
}

static const struct table *
worker_steps(const struct workers *self, const struct lane *lane)
{
	return shown_polls(self, lane->track);
}

const struct lane_kind worker_lane = { track_lane_label, draw_worker, worker_detail, worker_steps,
				       "poll" };
