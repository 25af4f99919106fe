/* The rows of the Events view, drawn and put into words. */
#include "ui/panes/events.h"

#include "analysis/settings.h"
#include "base/text.h"

enum {
	FIGURE_WIDTH = 9,
	MEASURED_ROWS = 1000,
};

static struct figure
time_of(const struct session *session, int64_t time)
{
	return format_time(session->trace, session->settings->time, time, 100 * MICROSECOND);
}

static struct figure
duration_of(int64_t duration)
{
	return duration == NONE ? (struct figure){ "" } : format_duration(duration);
}

static struct figure
track_of(const struct trace *trace, struct event event)
{
	const struct track *track = event_track(trace, event);

	return track ? track_label(trace, track) : (struct figure){ "" };
}

static bool
has_durations(const struct events *self)
{
	const struct event_groups *groups = shown_groups(self);
	const struct event_list *list = shown_events(self);

	return groups ? groups->timed : list && list->timed;
}

void
measure_events(struct events *self)
{
	const struct trace *trace = self->pane.session->trace;
	const struct event_list *list = trace->tracks.count > 1 ? shown_events(self) : NULL;

	self->duration_width = has_durations(self) ? FIGURE_WIDTH : 0;
	self->track_width = 0;
	for (size_t row = 0; list && row < list->count; row += list->count / MEASURED_ROWS + 1) {
		int width = text_width(track_of(trace, list->events[row]).text);

		self->track_width = MAX(self->track_width, width ? MAX(width, 5) : 0);
	}
}

/* Draws the columns before the name, and returns where that starts. */
static int
draw_columns(const struct events *self, const struct canvas *canvas, int y, bool heading,
	     const char *const texts[3])
{
	const struct session *session = self->pane.session;
	int x = 2 + text_width(time_of(session, session->trace->end).text);
	int track_width = MIN(self->track_width, canvas->width / 6);

	canvas_right(canvas, 1, y, x - 1, heading ? STYLE_HEADING : STYLE_FAINT, texts[0]);
	canvas_right(canvas, x, y, self->duration_width, heading ? STYLE_HEADING : STYLE_FIGURE,
		     texts[1]);
	x += self->duration_width + 2;
	canvas_name(canvas, x, y, track_width, heading ? STYLE_HEADING : STYLE_PLAIN, texts[2]);
	return x + (track_width ? track_width + 2 : 0);
}

static void
draw_event(const struct events *self, const struct canvas *canvas, int y, size_t row)
{
	struct event event = shown_events(self)->events[row];
	const struct session *session = self->pane.session;
	const struct trace *trace = session->trace;
	struct figure time = time_of(session, event_get(trace, event, EVENT_TIME));
	struct figure duration = duration_of(event_get(trace, event, EVENT_DURATION));
	struct figure track = track_of(trace, event);
	struct buffer summary = { 0 };
	int x = draw_columns(self, canvas, y, false,
			     (const char *const[]){ time.text, duration.text, track.text });

	if (self->column_count > 0) {
		draw_cells(self, canvas, x, row);
		return;
	}
	x = 2 + canvas_name(canvas, x, y, canvas->width - x, STYLE_OWN,
			    trace_text(trace, event_name(trace, event)));
	event_summary(trace, event, &summary);
	canvas_name(canvas, x, y, canvas->width - x, STYLE_PLAIN, buffer_text(&summary));
	buffer_free(&summary);
}

/* The count, the share, the total, the longest and the value. Returns where that starts. */
static int
draw_figures(const struct events *self, const struct canvas *canvas, int y, bool heading,
	     const char *const texts[5])
{
	int x = 1;

	for (int i = 0; i < (self->duration_width ? 4 : 2); i++, x += FIGURE_WIDTH)
		canvas_right(canvas, x, y, FIGURE_WIDTH,
			     heading                      ? STYLE_HEADING
			     : i == 2 * (int) self->order ? STYLE_FIGURE
							  : STYLE_PLAIN,
			     texts[i]);
	canvas_name(canvas, x + 2, y, canvas->width - x - 2, heading ? STYLE_HEADING : STYLE_PLAIN,
		    texts[4]);
	return x + 2;
}

static double
percent_of(const struct event_groups *groups, const struct event_group *group)
{
	return 100 * (double) group->count / (double) groups->events;
}

static void
draw_group(const struct events *self, const struct canvas *canvas, int y, size_t row)
{
	const struct event_groups *groups = shown_groups(self);
	const struct event_group *group = &groups->rows.items[row];
	char *share = format_string("%.1f%%", percent_of(groups, group));
	struct buffer value = { 0 };

	if (self->column_count == 0)
		event_group_text(self->pane.session->trace, groups, group, &value);

	int x = draw_figures(self, canvas, y, false,
			     (const char *const[]){ format_count((double) group->count).text, share,
						    duration_of(group->total).text,
						    duration_of(group->longest).text,
						    buffer_text(&value) });

	if (self->column_count > 0)
		draw_cells(self, canvas, x, row);
	buffer_free(&value);
	free(share);
}

static void
draw_empty(const struct events *self, const struct canvas *canvas)
{
	const struct query *query = self->grouped ? &self->groups : &self->list;

	if (query->pending)
		return;
	if (query->result)
		canvas_printf(canvas, 2, 0, STYLE_FAINT,
			      "No events in this selection: u undoes, Backspace widens.");
	else
		canvas_printf(canvas, 2, 0, STYLE_ALERT, "%s", query->error.message);
}

static void
draw_headings(struct events *self, const struct canvas *canvas)
{
	const struct event_groups *groups = shown_groups(self);
	int x = groups ? draw_figures(
				 self, canvas, 0, true,
				 (const char *const[]){ "count", "share", "total", "longest", "" })
		       : draw_columns(self, canvas, 0, true,
				      (const char *const[]){ "time", "duration", "track" });

	fit_columns(self, canvas->width - x);
	draw_column_headings(self, canvas, x);
	if (self->column_count == 0)
		canvas_name(canvas, x, 0, canvas->width - x, STYLE_HEADING,
			    groups ? groups->field : "name");
}

void
draw_events(struct pane *pane, const struct canvas *canvas)
{
	struct events *self = (struct events *) pane;
	const struct event_groups *groups = shown_groups(self);

	if (pane->list.count == 0) {
		draw_empty(self, canvas);
		return;
	}
	draw_headings(self, canvas);
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++) {
		int y = list_line(&pane->list, row);

		if (groups)
			draw_group(self, canvas, y, row);
		else
			draw_event(self, canvas, y, row);
	}
	list_draw_cursor(&pane->list, canvas, pane->focused, FIGURE_WIDTH + 1);
	/* The top of a list is no choice of the user's, so the next starts at its own top. */
	self->has_anchor = !groups && pane->list.cursor > 0;
	if (self->has_anchor)
		self->anchor = *cursor_event(self);
}

static void
add_group(const struct events *self, const struct event_group *group, struct buffer *out)
{
	const struct event_groups *groups = shown_groups(self);

	buffer_printf(out, "%s of %s %s", format_count((double) group->count).text,
		      format_count((double) groups->events).text, event_views[self->role].noun);
	if (group->total != NONE)
		buffer_printf(out, ", %s in all", format_duration(group->total).text);
	buffer_add(out, ": ");
	event_group_text(self->pane.session->trace, groups, group, out);
	add_cells_text(self, 1, (size_t) (group - groups->rows.items), out);
}

static void
add_event(const struct trace *trace, struct event event, struct buffer *out)
{
	string_id name = event_name(trace, event), type = event_type_of(trace, event)->name;

	buffer_add(out, trace_text(trace, name));
	if (name != type)
		buffer_printf(out, " (%s)", trace_text(trace, type));
	buffer_add(out, "  ");
	event_summary(trace, event, out);
}

void
events_detail(struct pane *pane, struct buffer *out)
{
	const struct events *self = (const struct events *) pane;

	if (cursor_group(self))
		add_group(self, cursor_group(self), out);
	else if (cursor_event(self))
		add_event(pane->session->trace, *cursor_event(self), out);
}

void
events_details(struct pane *pane, struct buffer *out)
{
	const struct event *event = cursor_event((const struct events *) pane);

	if (event)
		event_details(pane->session->trace, pane->session->settings->time, *event, out);
	else
		events_detail(pane, out);
}

void
events_row_text(struct pane *pane, size_t row, struct buffer *out)
{
	const struct events *self = (const struct events *) pane;
	const struct trace *trace = pane->session->trace;
	const struct event_groups *groups = shown_groups(self);

	if (groups) {
		event_group_text(trace, groups, &groups->rows.items[row], out);
		add_cells_text(self, 1, row, out);
		return;
	}
	add_event(trace, shown_events(self)->events[row], out);
	add_cells_text(self, 0, row, out);
	buffer_printf(out, "  %s", track_of(trace, shown_events(self)->events[row]).text);
}

void
events_copy(struct pane *pane, struct buffer *out)
{
	const struct event *event = cursor_event((const struct events *) pane);
	const struct trace *trace = pane->session->trace;

	if (event)
		buffer_printf(out, "%s  %s  ",
			      time_of(pane->session, event_get(trace, *event, EVENT_TIME)).text,
			      duration_of(event_get(trace, *event, EVENT_DURATION)).text);
	if (pane->list.count > 0)
		events_row_text(pane, pane->list.cursor, out);
}

void
events_symbol(struct pane *pane, struct buffer *out)
{
	const struct event *event = cursor_event((const struct events *) pane);
	const struct trace *trace = pane->session->trace;

	if (event)
		buffer_add(out, trace_text(trace, event_name(trace, *event)));
	else
		events_copy(pane, out);
}
