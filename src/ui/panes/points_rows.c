/* The rows of the points pane, as cells and as text. */
#include "ui/panes/points.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/text.h"

enum {
	VALUE_WIDTH = 8,
	/* A narrower list of incidents leaves these columns to the detail line. */
	ROOM_FOR_WORKER = 100,
	ROOM_FOR_WAITING = 110,
};

static struct points_line
line_at(const struct pane *pane, size_t row)
{
	return ((const struct points *) pane)->lines.items[row];
}

const struct points_listing *
points_listing(const struct pane *pane)
{
	return ((const struct points *) pane)->query.result;
}

struct point_context
points_context(const struct pane *pane)
{
	return (struct point_context){ pane->session->trace, pane->session->settings,
				       points_listing(pane)->origins };
}

const struct point *
points_point(const struct pane *pane, size_t row)
{
	const struct points_listing *listing = points_listing(pane);

	if (!listing || row >= pane->list.count)
		return NULL;

	struct points_line line = line_at(pane, row);

	return line.child ? &listing->incidents->incidents.items[line.head]
				     .points.items[line.child - 1]
			  : &listing->list->rows.items[line.head].point;
}

const struct incident *
points_incident(const struct pane *pane, size_t row)
{
	if (!points_point(pane, row) || !points_listing(pane)->incidents ||
	    line_at(pane, row).child)
		return NULL;
	return &points_listing(pane)->incidents->incidents.items[line_at(pane, row).head];
}

bool
points_is_open(const struct pane *pane, size_t row)
{
	return row + 1 < pane->list.count && line_at(pane, row + 1).child == 1;
}

/* An incident may hold thousands of points, so they are described only when they are seen. */
static void
describe_row(const struct pane *pane, size_t row, struct buffer *out)
{
	struct point_context context = points_context(pane);
	struct points_line line = line_at(pane, row);

	if (line.child)
		point_describe(&context, points_point(pane, row), out);
	else
		buffer_add(out, points_listing(pane)->list->rows.items[line.head].description);
}

static struct figure
time_of(const struct pane *pane, int64_t time)
{
	const struct trace *trace = pane->session->trace;

	int64_t length = trace->end - trace->start;

	return format_time(trace, pane->session->settings->time, time,
			   length < 100 * MILLISECOND ? 10 * MICROSECOND
			   : length < SECOND          ? MILLISECOND
						      : 10 * MILLISECOND);
}

static struct figure
value_of(const struct point *point)
{
	if (point->value == NONE)
		return (struct figure){ "-" };
	return format_value(point->kind->unit, (double) point->value);
}

/* The cause comes last but matters most, so where room is short the subject gives way: first its
 * type or module, then its place, since half a line number would mislead, then its end. */
static void
draw_description(const struct canvas *canvas, int x, int y, const char *description)
{
	const char *cause = strstr(description, "  ");
	int room = canvas->width - x;

	if (cause && text_width(description) > room) {
		char *subject = copy_bytes(description, (size_t) (cause - description));
		const char *own_name = strstr(subject, "::");
		bool is_bare = own_name && !memchr(subject, ' ', (size_t) (own_name - subject));
		int width = MAX(room - text_width(cause), room / 3);
		const char *name = is_bare ? own_name + 2 : subject;
		char *place = ends_with(subject, ")") ? strstr(subject, " (") : NULL;

		if (place && text_width(name) > width)
			*place = '\0';
		x = canvas_name(canvas, x, y, width, STYLE_PLAIN, name);
		description = cause;
		free(subject);
	}
	canvas_name(canvas, x, y, canvas->width - x, STYLE_PLAIN, description);
}

/* Among incidents, only an alarm stands out. */
static unsigned
kind_style(const struct pane *pane, size_t row)
{
	const struct incident *incident = points_incident(pane, row);

	if (incident)
		return incident->is_alarm ? STYLE_ALERT : STYLE_PLAIN;
	if (points_listing(pane)->incidents)
		return STYLE_FAINT;
	return points_point(pane, row)->kind->place == PLACE_THROUGHOUT ? STYLE_ALERT
									: STYLE_WAITING;
}

/* Draws what only an incident has before its description. Returns where that begins. */
static int
draw_extent(const struct pane *pane, const struct canvas *canvas, size_t row, int x)
{
	const struct incident *incident = points_incident(pane, row);
	bool ascii = pane->session->ascii;
	int y = list_line(&pane->list, row);

	if (!incident)
		return x + 2;
	if (incident->is_alarm)
		canvas_text(canvas, 1, y, 1, STYLE_ALERT, "!");
	if (incident->points.count > 1)
		canvas_text(
			canvas, x - 1, y, 1, STYLE_FAINT,
			glyph_text(ascii, points_is_open(pane, row) ? GLYPH_OPEN : GLYPH_CLOSED));
	if (incident->repeats == 1)
		return x + 1;
	return canvas_printf(canvas, x + 1, y, STYLE_FIGURE, "%s%s%s ", ascii ? "x" : "×",
			     format_count((double) incident->repeats).text,
			     incident->is_partial ? "+" : "");
}

static void
draw_row(const struct pane *pane, const struct canvas *canvas, size_t row)
{
	const struct points_listing *listing = points_listing(pane);
	const struct trace *trace = pane->session->trace;
	const struct point *point = points_point(pane, row);
	const struct incident *incident = points_incident(pane, row);
	bool is_tight =
		listing->incidents && trace_is_scheduled(trace) && canvas->width < ROOM_FOR_WORKER;
	int track_width = is_tight ? 0 : MIN(listing->track_width, canvas->width / 5);
	int time_width = text_width(time_of(pane, trace->end).text);
	int x = 1 + VALUE_WIDTH + 2, y = list_line(&pane->list, row);
	struct buffer description = { 0 };

	canvas_right(canvas, 1, y, VALUE_WIDTH,
		     line_at(pane, row).child ? STYLE_PLAIN : STYLE_FIGURE, value_of(point).text);
	canvas_name(canvas, x, y, listing->kind_width, kind_style(pane, row), point->kind->label);
	x += listing->kind_width + 1;
	canvas_right(canvas, x, y, time_width, STYLE_FAINT, time_of(pane, point->range.start).text);
	x += time_width + 2;
	if (listing->incidents && canvas->width >= ROOM_FOR_WAITING) {
		if (incident && incident->waiting > 0) {
			canvas_right(canvas, x, y, VALUE_WIDTH, STYLE_WAITING,
				     format_duration(incident->waiting).text);
			canvas_printf(canvas, x + VALUE_WIDTH, y, STYLE_FAINT,
				      incident->is_partial ? " or more" : " in all");
		}
		x += VALUE_WIDTH + text_width(" or more ");
	}
	canvas_name(canvas, x, y, track_width, STYLE_PLAIN, track_label(trace, point->track).text);
	x += track_width > 0 ? track_width + 2 : 0;
	if (listing->incidents)
		x = draw_extent(pane, canvas, row, x);
	describe_row(pane, row, &description);
	draw_description(canvas, x, y, buffer_text(&description));
	buffer_free(&description);
}

void
points_draw_rows(struct pane *pane, const struct canvas *canvas)
{
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(pane, canvas, row);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + VALUE_WIDTH);
}

/* The incident under the cursor, if there is more to it than its lead. */
static const struct incident *
group_under_cursor(const struct pane *pane)
{
	const struct incident *incident = points_incident(pane, pane->list.cursor);

	return incident && incident->points.count > 1 ? incident : NULL;
}

void
points_detail(struct pane *pane, struct buffer *out)
{
	const struct point *point = points_point(pane, pane->list.cursor);

	if (!point)
		return;

	struct point_context context = points_context(pane);

	point_sentence(&context, point, out);
	if (!group_under_cursor(pane))
		return;

	size_t size = out->size;

	/* The cause comes first, and the toll only if there is room for all of it. */
	buffer_add(out, " ");
	incident_toll(&context, group_under_cursor(pane), out);
	if (text_width(buffer_text(out)) >= pane->width)
		buffer_truncate(out, size);
}

bool
points_cursor_point(struct pane *pane, struct point_context *context, struct point *point)
{
	if (!points_point(pane, pane->list.cursor))
		return false;
	*context = points_context(pane);
	*point = *points_point(pane, pane->list.cursor);
	return true;
}

void
points_details(struct pane *pane, struct buffer *out)
{
	const struct point *point = points_point(pane, pane->list.cursor);
	const struct incident *incident = points_incident(pane, pane->list.cursor);

	if (!point)
		return;

	struct point_context context = points_context(pane);

	if (incident) {
		buffer_add(out, incident->is_alarm ? "An alarm. " : "Routine. ");
		if (incident->waiting > 0)
			incident_toll(&context, incident, out);
		buffer_add(out, "\n\n");
	}
	point_details(&context, point, out);
}

static void
add_row(struct pane *pane, size_t row, struct buffer *out)
{
	const struct point *point = points_point(pane, row);
	const struct incident *incident = points_incident(pane, row);

	buffer_printf(out, "%s  %s  %s  %s  ", value_of(point).text, point->kind->label,
		      time_of(pane, point->range.start).text,
		      track_label(pane->session->trace, point->track).text);
	if (incident && incident->repeats > 1)
		buffer_printf(out, "x%zu ", incident->repeats);
	describe_row(pane, row, out);
}

void
points_copy(struct pane *pane, struct buffer *out)
{
	if (points_point(pane, pane->list.cursor))
		add_row(pane, pane->list.cursor, out);
}

static void
add_function(const struct pane *pane, const struct point *point, struct buffer *out)
{
	struct point_context context = points_context(pane);
	frame_id own = stack_landmarks(context.origins, point_stack(&context, point)).own;

	buffer_add(out,
		   own ? frame_name(context.trace, own) : trace_text(context.trace, point->site));
}

void
points_symbol(struct pane *pane, struct buffer *out)
{
	if (points_point(pane, pane->list.cursor))
		add_function(pane, points_point(pane, pane->list.cursor), out);
}

void
points_row_text(struct pane *pane, size_t row, struct buffer *out)
{
	const struct trace *trace = pane->session->trace;
	const struct point *point = points_point(pane, row);

	add_row(pane, row, out);
	buffer_printf(out, "  %s  ", trace_text(trace, point->site));
	if (point->task)
		describe_task(trace, point->task, 0, out);
	buffer_add(out, "  ");
	add_function(pane, point, out);
}
