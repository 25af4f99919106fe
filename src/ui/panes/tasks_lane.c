/* The lane of the selected task, in the workers pane. */
#include "ui/panes/workers.h"

#include "analysis/names.h"
#include "analysis/task_time.h"
#include "analysis/waker.h"

#include <inttypes.h>

struct task_cell {
	int64_t spent[TASK_STATES];
	struct task_stretch longest[TASK_STATES]; /* Those that fill most of it. */
};

struct strip_request {
	struct range window;
	int64_t task, count;
};

struct task_strip {
	struct strip_request request;
	int64_t polling; /* In the whole window. */
	struct task_cell cells[];
};

static const struct {
	enum glyph glyph;
	unsigned style;
} looks[TASK_UNKNOWN] = {
	{ GLYPH_LEVEL + GLYPH_LEVELS - 1, STYLE_BUSY },
	{ GLYPH_DASHES, STYLE_WAITING },
	{ GLYPH_RULE, STYLE_WARNING },
	{ GLYPH_SHADE, STYLE_WARNING },
	{ GLYPH_DOT, STYLE_FAINT },
};

static void
paint(void *context, const struct task_stretch *stretch)
{
	struct task_strip *strip = context;
	struct range window = strip->request.window;
	int count = (int) strip->request.count;
	int first = window_locate(window, count, stretch->range.start);
	int last = window_locate(window, count, stretch->range.end);

	if (stretch->state < TASK_QUEUED)
		strip->polling += range_overlap(stretch->range, window);
	for (int x = MAX(first, 0); x <= MIN(last, count - 1); x++) {
		struct range range = window_cell(window, count, x);
		struct task_stretch *longest = &strip->cells[x].longest[stretch->state];
		int64_t overlap = range_overlap(stretch->range, range);

		strip->cells[x].spent[stretch->state] += overlap;
		if (!longest->task || overlap > range_overlap(longest->range, range))
			*longest = *stretch;
	}
}

static size_t
strip_size(const void *strip)
{
	return (size_t) ((const struct task_strip *) strip)->request.count *
	       sizeof(struct task_cell);
}

static void *
run_strip(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	const struct strip_request *request = input->parameters;
	struct task_strip *strip =
		allocate(1, sizeof(*strip) + (size_t) request->count * sizeof(struct task_cell));

	strip->request = *request;
	walk_task_stretches(&(struct task_walk){ input->trace, &request->task, 1, paint, strip,
						 progress, &request->window,
						 .in_parallel = false });
	if (!is_cancelled(progress))
		return strip;
	free(strip);
	return NULL;
}

static const struct query_type strip_query = { run_strip, free, strip_size };

static struct strip_request
request_now(const struct workers *self)
{
	const struct state *state = &self->pane.session->state;

	return (struct strip_request){ state->window, state->scope.task, self->cells };
}

void
update_task_lane(struct workers *self)
{
	struct strip_request request = request_now(self);

	self->task.background = true;
	if (request.task)
		pane_ask(&self->pane, &self->task,
			 &(struct question){ &strip_query, 0, NULL, &request, sizeof(request),
					     NULL });
}

/* NULL while it is being worked out. */
static const struct task_strip *
strip_of(const struct workers *self)
{
	return self->task.pending ? NULL : self->task.result;
}

/* The state that fills most of a cell, but a poll shows through idleness. TASK_STATES if none. */
static enum task_state
state_of(const struct task_cell *cell)
{
	enum task_state most = TASK_RUNNING;

	for (enum task_state state = TASK_BLOCKED; state < TASK_IDLE; state++)
		if (cell->spent[state] > cell->spent[most])
			most = state;
	if (cell->spent[TASK_RUNNING] > 0 &&
	    cell->spent[most] < (cell->spent[TASK_IDLE] + cell->spent[TASK_UNKNOWN]) / 2)
		return TASK_RUNNING;
	if (cell->spent[most] > 0)
		return most;
	most = cell->spent[TASK_UNKNOWN] > cell->spent[TASK_IDLE] ? TASK_UNKNOWN : TASK_IDLE;
	return cell->spent[most] > 0 ? most : TASK_STATES;
}

static struct figure
label(UNUSED const struct trace *trace, UNUSED const struct lane *lane)
{
	return (struct figure){ "task" };
}

static struct figure
draw(const struct workers *self, UNUSED const struct lane *lane, const struct canvas *canvas)
{
	const struct task_strip *strip = strip_of(self);

	if (!strip)
		return (struct figure){ "" };

	struct range window = strip->request.window;
	double length = (double) (window.end - window.start);

	for (int x = 0; x < strip->request.count; x++) {
		enum task_state state = state_of(&strip->cells[x]);

		if (state == TASK_RUNNING)
			draw_level(canvas, x, STYLE_BUSY,
				   (double) (strip->cells[x].spent[state] * strip->request.count) /
					   length);
		else if (state == TASK_UNKNOWN)
			canvas_text(canvas, x, 0, 1, STYLE_FAINT, "?");
		else if (state != TASK_STATES)
			canvas_fill(canvas, x, 0, 1, looks[state].style, looks[state].glyph);
	}
	return percent_figure((double) strip->polling / length);
}

static void
add_place(struct workers *self, const char *prefix, stack_id stack, struct buffer *out)
{
	struct point_context context = workers_context(self);
	struct landmarks marks = stack_landmarks(context.origins, stack);
	frame_id frame = marks.own ? marks.own : marks.leaf;
	const struct frame *place = &context.trace->stacks.frames.items[frame];

	if (!frame)
		return;
	buffer_add(out, prefix);
	short_name(out, frame_name(context.trace, frame));
	if (place->line)
		buffer_printf(out, ":%" PRIu32, place->line);
}

static void
describe_stretch(struct workers *self, const struct task_stretch *stretch, struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	int64_t wake =
		stretch->track ? table_get(&stretch->track->polls, POLL_WAKE, stretch->poll) : NONE;

	buffer_printf(out, " %s for %s", task_state_name(stretch->state),
		      format_duration(stretch->range.end - stretch->range.start).text);
	if (stretch->state < TASK_QUEUED && stretch->track)
		buffer_printf(out, " on %s", track_label(trace, stretch->track).text);
	add_place(self, " in ", stretch->stack, out);
	for (size_t row = stretch->awaits.first; row < stretch->awaits.end; row++)
		add_place(self, row == stretch->awaits.first ? " in " : " or ",
			  (stack_id) table_get(&trace->awaits, AWAIT_STACK, row), out);
	if (stretch->state == TASK_UNKNOWN) {
		buffer_add(out, ": no wake was recorded");
	} else if (wake != NONE) {
		buffer_add(out, "; woken by ");
		describe_waker(trace, (size_t) wake, out);
	} else if (!stretch->track) {
		buffer_add(out, "; not polled again");
	}
}

static void
detail(struct workers *self, UNUSED const struct lane *lane, struct buffer *out)
{
	const struct task_strip *strip = strip_of(self);

	if (!strip)
		return;

	const struct task_cell *cell =
		&strip->cells[CLAMP(cursor_column(self), 0, self->cells - 1)];
	enum task_state state = state_of(cell);

	describe_task(self->pane.session->trace, strip->request.task, 0, out);
	if (state == TASK_STATES)
		buffer_add(out, " was not seen alive here");
	else
		describe_stretch(self, &cell->longest[state], out);
	buffer_add(out, ".");
}

const struct lane_kind task_lane = { label, draw, detail, NULL, NULL };

void
add_task_key(const struct workers *self, struct buffer *out)
{
	static const char *const words[] = { "runs", "blocked", "no CPU", "queued", "idle" };

	buffer_add(out, " ");
	for (size_t i = 0; i < COUNT_OF(looks); i++)
		buffer_printf(out, " %s %s", glyph_text(self->pane.session->ascii, looks[i].glyph),
			      words[i]);
}
