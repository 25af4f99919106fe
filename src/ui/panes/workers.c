/* The workers pane: its layout, and what it tells the shell. */
#include "ui/panes/workers.h"

#include "analysis/categories.h"
#include "analysis/point_list.h"
#include "base/hash.h"
#include "base/text.h"

enum {
	HEADER_LINES = 2, /* The overview and the axis. */
	FIGURE_WIDTH = 5,
};

struct range
whole_trace(const struct trace *trace)
{
	return (struct range){ trace->start, trace->end };
}

const struct lane *
cursor_lane(const struct workers *self)
{
	return self->lanes.count > 0 ? &self->lanes.items[self->pane.list.cursor] : NULL;
}

int
cursor_column(const struct workers *self)
{
	const struct state *state = &self->pane.session->state;
	int column = window_locate(state->window, self->cells, state->cursor);

	return CLAMP(column, 0, self->cells - 1);
}

struct range
cursor_cell(const struct workers *self)
{
	return window_cell(self->pane.session->state.window, self->cells, cursor_column(self));
}

struct range
visual_range(const struct workers *self)
{
	const struct state *state = &self->pane.session->state;
	struct range range = cursor_cell(self), first = { self->anchor, self->anchor };
	int column = window_locate(state->window, self->cells, self->anchor);

	if (column >= 0 && column < self->cells)
		first = window_cell(state->window, self->cells, column);
	return (struct range){ MIN(range.start, first.start), MAX(range.end, first.end) };
}

struct point_context
workers_context(struct workers *self)
{
	const struct session *session = self->pane.session;
	const char *own = session->settings->own;
	uint64_t key = hash_bytes(own, strlen(own));

	if (!self->origins || key != self->origins_key) {
		origins_free(self->origins);
		self->origins = origins_new(session->trace, own);
		self->origins_key = key;
	}
	return (struct point_context){ session->trace, session->settings, self->origins };
}

struct survey_request {
	struct range window;
	int64_t cells, metric; /* Its number, or -1. */
};

static void *
run_survey(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	const struct survey_request *request = input->parameters;

	return survey_new(input->trace,
			  request->metric < 0 ? NULL
					      : &input->trace->metrics.items[request->metric],
			  request->window, (int) request->cells, progress);
}

static size_t
survey_size(const void *result)
{
	return (size_t) ((const struct survey *) result)->count * sizeof(struct load);
}

static const struct query_type survey_query = { run_survey, free, survey_size };

/* A survey's cost grows with the number of tracks, so it is never made while a key waits. */
static void
ask_survey(struct workers *self, struct query *query, struct range window)
{
	struct survey_request request = {
		window, self->cells,
		self->metric ? self->metric - self->pane.session->trace->metrics.items : -1
	};

	query->background = true;
	pane_ask(&self->pane, query,
		 &(struct question){ &survey_query, 0, NULL, &request, sizeof(request), NULL });
}

static bool
has_workers(const struct trace *trace)
{
	return trace->start < trace->end && trace_is_scheduled(trace);
}

static bool
has_threads(const struct trace *trace)
{
	return trace->start < trace->end && !trace_is_scheduled(trace) &&
	       trace->tracks.count + trace->counters.count + trace_has_events(trace) > 0;
}

struct label_measure {
	const struct trace *trace;
	int width;
};

static void
measure_label(void *context, struct lane lane)
{
	struct label_measure *measure = context;
	int width = text_width(lane.kind->label(measure->trace, &lane).text);

	measure->width = MAX(measure->width, width);
}

static void
init(struct pane *pane)
{
	struct workers *self = (struct workers *) pane;
	struct label_measure measure = { pane->session->trace, sizeof("all") - 1 };

	self->scheduled = trace_is_scheduled(measure.trace);
	self->switched = trace_is_switched(measure.trace);
	self->categories = stack_categories(measure.trace);
	each_lane(self, measure_label, &measure);
	pane->session->timeline = pane;
	self->label_width = measure.width;
	self->worst_ever = longest_poll(measure.trace, whole_trace(measure.trace));
	pane->list.header = HEADER_LINES;
}

static void
release(struct pane *pane)
{
	struct workers *self = (struct workers *) pane;

	free_filter(&self->filter);
	free(self->categories);
	origins_free(self->origins);
	array_free(&self->lanes);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct workers *self = (struct workers *) pane;
	const struct workers *was = (const struct workers *) old;

	self->visual = was->visual;
	self->anchor = was->anchor;
	self->point_key = was->point_key;
	return false;
}

static uint64_t
row_key(struct pane *pane, size_t row)
{
	const struct lane *lane = &((struct workers *) pane)->lanes.items[row];
	struct figure label = lane->kind->label(pane->session->trace, lane);

	return hash_bytes(label.text, strlen(label.text));
}

static void
update(struct pane *pane)
{
	struct workers *self = (struct workers *) pane;
	const struct trace *trace = pane->session->trace;
	const struct range *window = &pane->session->state.window;

	self->gutter = 1 + MIN(self->label_width, pane->width / (self->scheduled ? 9 : 5)) +
		       FIGURE_WIDTH + 1;
	self->cells = MAX(pane->width - self->gutter - 1, 1); /* The overview's "]" needs room. */
	settle_window(self);
	self->metric = thread_metric(trace, &pane->session->state.selection);
	update_marks(self);
	update_states(self);
	update_task_lane(self);
	update_filter(self);
	update_lanes(self);
	if (window->start != self->measured.start || window->end != self->measured.end) {
		self->measured = *window;
		self->worst = longest_poll(trace, *window);
	}
	ask_survey(self, &self->overview, whole_trace(trace));
	if (self->lanes.count > 0 && self->lanes.items[0].kind == &summary_lane)
		ask_survey(self, &self->summary, *window);
}

static int
wanted_height(struct pane *pane)
{
	return HEADER_LINES + (int) MAX(((struct workers *) pane)->wanted_lanes, 1);
}

static void
title(struct pane *pane, struct buffer *left, UNUSED struct buffer *right)
{
	const struct workers *self = (const struct workers *) pane;
	struct range window = pane->session->state.window;

	buffer_printf(left, "%s a cell",
		      format_duration((window.end - window.start) / self->cells).text);
	if (scheduling_lack(pane->session->trace))
		buffer_printf(left, " %s %s (K)", glyph_text(pane->session->ascii, GLYPH_SEPARATOR),
			      scheduling_lack(pane->session->trace));
	else if (self->switched && !self->filter.pattern)
		add_switch_key(self, left);
	else if (pane->session->state.scope.task)
		add_task_key(self, left);
	if (self->filter.pattern)
		buffer_printf(left, " %s &%s%s", glyph_text(pane->session->ascii, GLYPH_SEPARATOR),
			      self->filter.drop ? "!" : "", self->filter.pattern);
}

static void
draw_lane(const struct workers *self, const struct canvas *canvas, size_t row)
{
	const struct session *session = self->pane.session;
	const struct selection *selection = &session->state.selection;
	const struct lane *lane = &self->lanes.items[row];
	int y = list_line(&self->pane.list, row), figure_x = self->gutter - 1 - FIGURE_WIDTH;
	struct canvas cells = canvas_part(canvas, self->gutter, y, self->cells, 1);
	unsigned style = lane->track ? STYLE_PLAIN : STYLE_FAINT;

	if (lane->track && selection->tracks.count > 0)
		style = selection_has_track(selection, lane->track) ? STYLE_ACCENT | STYLE_UNDERLINE
								    : STYLE_FAINT;
	canvas_name(canvas, 1, y, figure_x - 1, style,
		    lane->kind->label(session->trace, lane).text);
	canvas_right(canvas, figure_x, y, FIGURE_WIDTH, STYLE_FAINT,
		     lane->kind->draw(self, lane, &cells).text);
	if (row == self->pane.list.cursor && self->pane.focused)
		canvas_modify(&cells, cursor_column(self), 0, 1, STYLE_REVERSE);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	const struct workers *self = (const struct workers *) pane;
	struct canvas axis = canvas_part(canvas, self->gutter, 1, self->cells, 1);

	draw_overview(self, canvas);
	draw_axis(self, &axis);
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_lane(self, canvas, row);
	if (self->lanes.count == 0)
		canvas_printf(canvas, 1, HEADER_LINES, STYLE_FAINT,
			      "The filter leaves no rows: & and Enter clears it.");
	else if (pane->focused)
		list_draw_cursor(&pane->list, canvas, true, 1);
}

static const char *
hints(struct pane *pane)
{
	const struct workers *self = (const struct workers *) pane;

	if (self->visual)
		return "Enter select the range  Esc cancel";
	return self->scheduled ? "w/b poll  +/- zoom  v range  Enter select  K symbols"
			       : "w/b step  +/- zoom  v range  Space thread  K symbols";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	struct workers *self = (struct workers *) pane;
	const struct lane *lane = cursor_lane(self);

	if (self->visual) {
		const struct session *session = pane->session;
		struct range range = visual_range(self), cell = cursor_cell(self);

		buffer_printf(out, "Selecting %s from %s.",
			      format_duration(range.end - range.start).text,
			      format_time(session->trace, session->settings->time, range.start,
					  cell.end - cell.start)
				      .text);
	} else if (lane) {
		lane->kind->detail(self, lane, out);
	}
}

static void
details(struct pane *pane, struct buffer *out)
{
	struct workers *self = (struct workers *) pane;
	struct point poll = cursor_poll(self);

	if (poll.kind) {
		struct point_context context = workers_context(self);

		point_details(&context, &poll, out);
	} else {
		detail(pane, out);
		buffer_add(out, "\n");
	}
	if (trace_is_vm(pane->session->trace))
		add_state_legend(self, out);
	if (scheduling_lack(pane->session->trace))
		buffer_printf(out, "\nTo see where threads wait and who wakes them, %s.\n",
			      pane->session->trace->scheduling_advice);
	if (self->switched)
		add_switch_legend(self, out);
	else
		add_legend(self, out);
}

static bool
cursor_point(struct pane *pane, struct point_context *context, struct point *point)
{
	*context = workers_context((struct workers *) pane);
	*point = cursor_poll((struct workers *) pane);
	return point->kind;
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	struct point poll = cursor_poll((struct workers *) pane);

	if (poll.kind && poll.task)
		describe_task(pane->session->trace, poll.task, 0, out);
}

/* One pane under two names, since it is titled for what it shows. */
#define TIMELINE_PANE                                                                            \
	.slot = SLOT_TIMELINE, .groups = GROUP_TIMELINE, .size = sizeof(struct workers),         \
	.init = init, .free = release, .inherit = inherit, .row_key = row_key, .update = update, \
	.wanted_height = wanted_height, .title = title, .draw = draw, .act = workers_act,        \
	.hints = hints, .detail = detail, .details = details, .point = cursor_point,             \
	.symbol = symbol, .search = workers_search, .filter = workers_filter,                    \
	.click = workers_click, .wheel = workers_wheel, .save = workers_save

const struct pane_type workers_pane = { .name = "Workers", .applies = has_workers, TIMELINE_PANE };
const struct pane_type threads_pane = { .name = "Threads", .applies = has_threads, TIMELINE_PANE };
