/* The Spans view, drawn and put into words. */
#include "ui/panes/spans.h"

#include "analysis/settings.h"
#include "analysis/span_choice.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum {
	FIGURE_WIDTH = 9,
	MARGIN = 2,
	TICK_SPACING = 12,
};

static struct figure
duration_of(int64_t duration)
{
	return duration == NONE ? (struct figure){ "" } : format_duration(duration);
}

static struct figure
time_of(const struct session *session, int64_t time)
{
	return format_time(session->trace, session->settings->time, time, 100 * MICROSECOND);
}

static struct event
span_at(const struct spans *self, size_t row)
{
	return shown_spans(self)->events[self->band.first + row];
}

/* NULL until it is known. */
static const int64_t *
split_at(const struct spans *self, size_t row)
{
	const struct span_page *page = self->page.result;
	const struct trace *trace = self->pane.session->trace;
	size_t place = page ? self->band.first + row - page->rows.first : 0;

	if (!page || place >= page->rows.count)
		return NULL;

	const struct task_time *time = &page->times[place];
	struct range range = event_range(trace, span_at(self, row));

	/* While the next page is pending, this one may be of another list. */
	return time->task == event_get(trace, span_at(self, row), EVENT_TASK) &&
			       time->range.start == range.start && time->range.end == range.end
		       ? time->spent
		       : NULL;
}

static void
draw_name(const struct spans *self, const struct canvas *canvas, size_t row)
{
	static const enum span_order orders[] = {
		SPANS_BY_COUNT, SPANS_BY_TOTAL, SPANS_BY_P50,
		SPAN_ORDERS,    SPANS_BY_P99,   SPANS_BY_MAX,
	};
	const struct span_summary *name = &shown_names(self)->rows[row];
	const struct figure figures[] = {
		format_count((double) name->count),
		duration_of(name->total),
		duration_of(name->p50),
		duration_of(name->p90),
		duration_of(name->p99),
		duration_of(name->max),
	};
	int x = 1, y = list_line(&self->pane.list, row);
	struct buffer title = { 0 };

	for (size_t i = 0; i < COUNT_OF(figures); i++, x += FIGURE_WIDTH)
		canvas_right(canvas, x, y, FIGURE_WIDTH,
			     orders[i] == self->order ? STYLE_FIGURE : STYLE_PLAIN,
			     figures[i].text);
	span_title(self->pane.session->trace, name, &title);
	x = canvas_name(canvas, x + MARGIN, y, canvas->width - x - MARGIN, STYLE_OWN,
			buffer_text(&title));
	buffer_free(&title);
	if (name->never_exited > 0)
		canvas_printf(canvas, x + MARGIN, y, STYLE_WARNING, "%s open",
			      format_count((double) name->never_exited).text);
}

static void
draw_names(const struct spans *self, const struct canvas *canvas)
{
	static const char *const headings[] = { "count", "total", "p50", "p90", "p99", "max" };
	int x = 1;

	for (size_t i = 0; i < COUNT_OF(headings); i++, x += FIGURE_WIDTH)
		canvas_right(canvas, x, 0, FIGURE_WIDTH, STYLE_HEADING, headings[i]);
	canvas_printf(canvas, x + MARGIN, 0, STYLE_HEADING, "name");
	for (size_t row = self->pane.list.top; row < list_end(&self->pane.list); row++)
		draw_name(self, canvas, row);
}

static int
histogram_height(const struct spans *self)
{
	return CLAMP((self->pane.height - 3) / 4, 1, 5);
}

/* Under the histogram come its axis, the band's split and the headings. */
int
spans_header_height(const struct spans *self)
{
	return self->pane.height < 6 ? 1 : histogram_height(self) + 3;
}

/* Heights go by the square root, so that a lone slow span shows beside a thousand quick ones. */
static void
draw_histogram(const struct spans *self, const struct canvas *canvas, const struct span_bins *bins)
{
	struct span_rows marked = marked_rows(self);
	int height = histogram_height(self);
	size_t most = 1;

	for (int bin = 0; bin < bins->count; bin++)
		most = MAX(most, span_bin_size(bins, bin));
	for (int bin = 0; bin < bins->count; bin++) {
		size_t first = span_bin_end(bins, bin + 1), end = span_bin_end(bins, bin);
		bool inside = end > marked.first && first < marked.first + marked.count;
		int level = (int) ceil(sqrt((double) (end - first) / (double) most) * height *
				       GLYPH_LEVELS);

		for (int y = height - 1; level > 0; y--, level -= GLYPH_LEVELS)
			canvas_fill(canvas, MARGIN + bin, y, 1, inside ? STYLE_BUSY : STYLE_FAINT,
				    GLYPH_LEVEL + MIN(level, GLYPH_LEVELS) - 1);
	}
}

static void
draw_axis(const struct spans *self, const struct canvas *canvas, const struct span_bins *bins,
	  int y)
{
	struct span_rows marked = marked_rows(self);
	int cursor = span_bin_of(bins, self->band.first + self->pane.list.cursor);
	int from = span_bin_of(bins, marked.first + marked.count - 1);

	if (self->marking || marked.count < bins->list->count)
		canvas_fill(canvas, MARGIN + from, y, span_bin_of(bins, marked.first) - from + 1,
			    STYLE_ACCENT, GLYPH_BAR);
	for (int bin = 0; bin < bins->count; bin += TICK_SPACING) {
		struct figure label = format_duration(span_bin_start(bins, bin));
		int end = bin + text_width(label.text);

		if (end < bins->count && (cursor <= bin || cursor > end))
			canvas_printf(canvas, MARGIN + bin, y, STYLE_FAINT, "%s%s",
				      glyph_text(canvas->ascii, GLYPH_TICK), label.text);
	}
	canvas_fill(canvas, MARGIN + cursor, y, 1, STYLE_ACCENT, GLYPH_UP);
}

static void
draw_band(const struct spans *self, const struct canvas *canvas, int y)
{
	const struct trace *trace = self->pane.session->trace;
	const struct event_list *list = shown_spans(self);
	struct span_rows rows = marked_rows(self);
	struct buffer text = { 0 };

	buffer_add(&text, format_count((double) rows.count).text);
	if (rows.count < list->count)
		buffer_printf(&text, " of %s", format_count((double) list->count).text);
	buffer_add(&text, list->count == 1 ? " span" : " spans");
	if (self->marking || !trace_splits_spans(trace)) {
		buffer_add(&text, ", ");
		describe_band(&text,
			      (struct range){
				      event_get(trace, list->events[rows.first + rows.count - 1],
						EVENT_DURATION),
				      event_get(trace, list->events[rows.first], EVENT_DURATION) });
	} else if (self->mean.result && !self->mean.pending) {
		buffer_add(&text, ": ");
		describe_split(&text, self->mean.result);
	}
	canvas_printf(canvas, MARGIN, y, STYLE_BOLD, "%s", buffer_text(&text));
	buffer_free(&text);
}

/* Draws the cells of the states that have a column, and returns where the fields start. */
static int
draw_split(const struct spans *self, const struct canvas *canvas, int x, int y, bool heading,
	   const int64_t *spent)
{
	const struct span_page *page = self->page.result;

	for (enum task_state state = 0; page && state < TASK_STATES; state++) {
		if (!page->notable[state])
			continue;
		if (heading)
			canvas_right(canvas, x, y, FIGURE_WIDTH, STYLE_HEADING,
				     split_heading(state));
		else if (spent && spent[state] > 0)
			canvas_right(canvas, x, y, FIGURE_WIDTH, STYLE_PLAIN,
				     format_duration(spent[state]).text);
		x += FIGURE_WIDTH;
	}
	return x + MARGIN;
}

static void
draw_span(const struct spans *self, const struct canvas *canvas, int time_width, size_t row)
{
	const struct session *session = self->pane.session;
	struct event span = span_at(self, row);
	struct range range = event_range(session->trace, span);
	int y = list_line(&self->pane.list, row);
	int x = draw_split(self, canvas, 1 + FIGURE_WIDTH, y, false, split_at(self, row));
	struct buffer fields = { 0 };

	canvas_right(canvas, 1, y, FIGURE_WIDTH, STYLE_FIGURE,
		     format_duration(range.end - range.start).text);
	canvas_right(canvas, x, y, time_width,
		     range.start == session->state.selection.span.start ? STYLE_ACCENT
									: STYLE_FAINT,
		     time_of(session, range.start).text);
	x += time_width + MARGIN;
	span_fields(session->trace, span, &fields);
	canvas_name(canvas, x, y, canvas->width - x, STYLE_PLAIN, buffer_text(&fields));
	buffer_free(&fields);
}

static void
draw_list(const struct spans *self, const struct canvas *canvas)
{
	const struct list *list = &self->pane.list;
	const struct session *session = self->pane.session;
	struct span_bins bins = spans_bins(self);
	int time_width = text_width(time_of(session, session->trace->end).text);
	int y = list->header - 1, x = draw_split(self, canvas, 1 + FIGURE_WIDTH, y, true, NULL);

	if (list->header > 1) {
		draw_histogram(self, canvas, &bins);
		draw_axis(self, canvas, &bins, y - 2);
		draw_band(self, canvas, y - 1);
	}
	canvas_right(canvas, 1, y, FIGURE_WIDTH, STYLE_HEADING, "elapsed");
	canvas_right(canvas, x, y, time_width, STYLE_HEADING, "began");
	canvas_printf(canvas, x + time_width + MARGIN, y, STYLE_HEADING, "fields");
	for (size_t row = list->top; row < list_end(list); row++)
		draw_span(self, canvas, time_width, row);
}

void
draw_spans(struct pane *pane, const struct canvas *canvas)
{
	const struct spans *self = (const struct spans *) pane;
	const struct query *query = self->listing ? &self->all : &self->names;

	if (pane->list.count > 0) {
		(self->listing ? draw_list : draw_names)(self, canvas);
		list_draw_cursor(&pane->list, canvas, pane->focused, FIGURE_WIDTH + 1);
	} else if (!query->pending && query->result) {
		canvas_printf(canvas, MARGIN, 0, STYLE_FAINT,
			      "No spans in this selection: u undoes, Backspace widens.");
	} else if (!query->pending) {
		canvas_printf(canvas, MARGIN, 0, STYLE_ALERT, "%s", query->error.message);
	}
}

static void
add_name(const struct trace *trace, const struct span_summary *name, struct buffer *out)
{
	span_title(trace, name, out);
	buffer_printf(out, ": %s span%s", format_count((double) name->count).text,
		      name->count == 1 ? "" : "s");
	if (name->never_exited > 0)
		buffer_printf(out, ", %s never exited",
			      format_count((double) name->never_exited).text);
	if (name->max != NONE)
		buffer_printf(out, ", %s to %s", format_duration(name->min).text,
			      format_duration(name->max).text);
}

static void
add_span(const struct spans *self, size_t row, struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	struct event span = span_at(self, row);
	int64_t task = event_get(trace, span, EVENT_TASK);

	buffer_printf(out, "%s%s", span_is_open(trace, span) ? "Never exited after " : "",
		      format_duration(event_get(trace, span, EVENT_DURATION)).text);
	if (task)
		buffer_printf(out, " in task %" PRIu64, (uint64_t) task);
	else if (event_track(trace, span))
		buffer_printf(out, " on %s", track_label(trace, event_track(trace, span)).text);
	buffer_add(out, ": ");
	if (split_at(self, row))
		describe_split(out, split_at(self, row));
	else
		event_summary(trace, span, out);
}

void
spans_detail(struct pane *pane, struct buffer *out)
{
	const struct spans *self = (const struct spans *) pane;

	if (pane->list.count > 0 && self->listing)
		add_span(self, pane->list.cursor, out);
	else if (pane->list.count > 0)
		add_name(pane->session->trace, &shown_names(self)->rows[pane->list.cursor], out);
}

void
spans_details(struct pane *pane, struct buffer *out)
{
	const struct spans *self = (const struct spans *) pane;

	spans_detail(pane, out);
	if (pane->list.count == 0 || !self->listing)
		return;

	const int64_t *spent = split_at(self, pane->list.cursor);

	buffer_add(out, "\n\n");
	for (enum task_state state = 0; spent && state < TASK_STATES; state++)
		if (spent[state] > 0)
			buffer_printf(out, "%9s %s\n", format_duration(spent[state]).text,
				      task_state_name(state));
	buffer_add(out, spent ? "\n" : "");
	event_details(pane->session->trace, pane->session->settings->time,
		      span_at(self, pane->list.cursor), out);
}

void
spans_row_text(struct pane *pane, size_t row, struct buffer *out)
{
	const struct spans *self = (const struct spans *) pane;

	if (self->listing)
		span_fields(pane->session->trace, span_at(self, row), out);
	else
		span_title(pane->session->trace, &shown_names(self)->rows[row], out);
}
