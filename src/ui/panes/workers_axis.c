/* The two lines above the lanes: the whole trace with the window marked, and the window's times. */
#include "ui/panes/workers.h"

#include "base/text.h"

enum {
	TICK_PADDING = 4, /* The least room between one tick's label and the next. */
};

/* Draws a line along the cells that a range touches, of which there may be none. */
static void
draw_range(const struct canvas *canvas, struct range window, struct range range, unsigned style)
{
	int first = window_locate(window, canvas->width, range.start);
	int last = window_locate(window, canvas->width, MAX(range.start, range.end - 1));

	first = MAX(first, 0);
	canvas_fill(canvas, first, 0, last - first + 1, style, GLYPH_BAR);
	if (range.start >= window.start)
		canvas_text(canvas, first, 0, 1, style, "[");
	if (last > first)
		canvas_text(canvas, last, 0, 1, style, "]");
}

void
draw_overview(const struct workers *self, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	const struct survey *survey = self->overview.result;
	struct canvas cells = canvas_part(canvas, self->gutter, 0, self->cells, 1);
	struct range whole = whole_trace(session->trace), window = session->state.window;

	canvas_printf(canvas, 1, 0, STYLE_FAINT, "all");
	canvas_fill(&cells, 0, 0, self->cells, STYLE_FAINT, GLYPH_DOT);
	if (survey)
		draw_loads(self, &cells, survey->cells, survey->count, self->worst_ever);
	if (window.start <= whole.start && window.end >= whole.end)
		return;

	int first = window_locate(whole, self->cells, window.start);
	int last = window_locate(whole, self->cells, window.end);

	/* The brackets go outside the window so as not to hide what is in it.
	 */
	canvas_text(canvas, self->gutter + first - 1, 0, 1, STYLE_ACCENT | STYLE_BOLD, "[");
	canvas_text(canvas, self->gutter + last + 1, 0, 1, STYLE_ACCENT | STYLE_BOLD, "]");
}

/* Round steps: 1, 2 and 5 times a power of ten, but as a clock counts from ten seconds up. */
static int64_t
next_step(int64_t step)
{
	static const int64_t clock_steps[] = {
		15 * SECOND, 30 * SECOND, MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE,
		15 * MINUTE, 30 * MINUTE, HOUR,   2 * HOUR,   3 * HOUR,
	};
	int64_t digit = step;

	if (step >= 10 * SECOND) {
		for (size_t i = 0; i < COUNT_OF(clock_steps); i++)
			if (clock_steps[i] > step)
				return clock_steps[i];
		return step * 2;
	}
	while (digit % 10 == 0)
		digit /= 10;
	return digit == 2 ? step / 2 * 5 : step * 2;
}

static struct figure
tick_label(const struct session *session, int64_t time, int64_t step)
{
	return format_time(session->trace, session->settings->time, time, step);
}

static void
draw_ticks(const struct session *session, const struct canvas *canvas, struct range marked)
{
	const struct trace *trace = session->trace;
	struct range window = session->state.window;
	int64_t length = window.end - window.start, step = 1;
	bool wall = session->settings->time != TIME_RELATIVE && trace->anchors.count > 0;
	int64_t shown =
		wall ? trace_wall_time(trace, window.start) : window.start - trace_origin(trace);
	int opening = window_locate(window, canvas->width, marked.start);
	int closing = window_locate(window, canvas->width, MAX(marked.start, marked.end - 1));

	while (step < length &&
	       (double) step / (double) length * canvas->width <
		       text_width(tick_label(session, window.end, step).text) + 1 + TICK_PADDING)
		step = next_step(step);
	for (int64_t offset = (step - shown % step) % step; offset < length; offset += step) {
		struct figure label = tick_label(session, window.start + offset, step);
		int x = window_locate(window, canvas->width, window.start + offset);
		int end = x + 1 + text_width(label.text);

		/* The ends of the marked range matter more than a label. */
		if (end <= canvas->width && (opening < x || opening >= end) &&
		    (closing < x || closing >= end))
			canvas_printf(canvas, x, 0, STYLE_FAINT, "%s%s",
				      glyph_text(canvas->ascii, GLYPH_TICK), label.text);
	}
}

void
draw_axis(const struct workers *self, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	struct range marked = self->visual
				      ? visual_range(self)
				      : selection_range(&session->state.selection, session->trace);
	bool is_whole = marked.start <= session->trace->start && marked.end >= session->trace->end;

	if (canvas->width < 1)
		return;
	if (marked.start > marked.end || (is_whole && !self->visual))
		marked = (struct range){ INT64_MAX, INT64_MAX };
	draw_range(canvas, session->state.window, marked,
		   self->visual ? STYLE_WARNING : STYLE_ACCENT);
	draw_ticks(session, canvas, marked);
}
