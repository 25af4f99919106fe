/* The lane of a thread that has samples but no polls. */
#include "ui/panes/workers.h"

#include "analysis/categories.h"
#include "base/hash.h"

#include <stdio.h>

enum {
	PROBES = 8, /* The moments of a cell from which its category is judged. */
};

/* The category that most of a range's busy moments are in, or 0. */
static string_id
dominant_category(const struct workers *self, const struct track *track, struct range range)
{
	const struct trace *trace = self->pane.session->trace;
	const struct table *samples = &track->samples[self->metric - trace->metrics.items];
	struct row_range rows = instants_within(samples, range);
	string_id seen[PROBES], best = 0;
	int count = 0, most = 0;

	for (int probe = 0; self->categories && probe < PROBES; probe++) {
		size_t row = rows.first + (rows.end - rows.first) * (size_t) probe / PROBES;
		int votes = 0;

		/* Durations differ, so they are probed by time rather than by row. */
		if (self->metric->is_duration || rows.first == rows.end)
			row = table_search(samples, SAMPLE_TIME,
					   window_cell(range, PROBES, probe).end) -
			      1;
		if (row >= samples->count || table_get(samples, SAMPLE_IDLE, row))
			continue;
		seen[count++] = self->categories[table_get(samples, SAMPLE_STACK, row)].name;
		for (int i = 0; i < count; i++)
			votes += seen[i] == seen[count - 1];
		if (votes > most) {
			most = votes;
			best = seen[count - 1];
		}
	}
	return best;
}

static unsigned
cell_style(const struct workers *self, const struct track *track, struct range cell)
{
	const struct trace *trace = self->pane.session->trace;
	string_id category = dominant_category(self, track, cell);

	if (!category || category == trace->categories.items[0].key)
		return STYLE_BUSY;
	return style_of_hash(
		hash_bytes(trace_text(trace, category), strings_size(&trace->strings, category)));
}

/* Where a cell is shorter than the time between samples, they are drawn one by one. */
static bool
shows_samples(const struct workers *self, struct range cell)
{
	return !self->metric->is_duration && cell.end - cell.start < self->metric->interval;
}

static void
draw_cell(const struct workers *self, const struct track *track, const struct canvas *canvas, int x,
	  double share)
{
	const struct trace *trace = self->pane.session->trace;
	struct range cell = window_cell(self->pane.session->state.window, self->cells, x);

	if (self->metric && shows_samples(self, cell)) {
		if (track_samples(trace, track, self->metric, cell) > 0) {
			canvas_fill(canvas, x, 0, 1, cell_style(self, track, cell), GLYPH_BULLET);
			return;
		}
	} else if (share > 0) {
		draw_level(canvas, x, cell_style(self, track, cell), share);
		return;
	}
	if (track_samples(trace, track, metric_of_kind(trace, METRIC_OFF_CPU), cell) > 0)
		canvas_fill(canvas, x, 0, 1, STYLE_WAITING, GLYPH_DOWN);
}

static struct figure
draw_thread(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	const struct trace *trace = self->pane.session->trace;
	struct range window = self->pane.session->state.window;
	struct load *loads = allocate((size_t) self->cells, sizeof(*loads));
	double peak = 1;

	for (int x = 0; x < self->cells; x++) {
		loads[x] = track_load(trace, lane->track, self->metric,
				      window_cell(window, self->cells, x));
		peak = MAX(peak, loads[x].busy);
	}
	for (int x = 0; x < self->cells; x++) {
		draw_cell(self, lane->track, canvas, x, loads[x].busy / peak);
		loads[x].busy = -1;
	}
	draw_loads(self, canvas, loads, self->cells, self->worst);
	free(loads);
	if (!self->metric || !metric_takes_time(self->metric) || shows_samples(self, window))
		return (struct figure){ "" };
	return percent_figure(track_load(trace, lane->track, self->metric, window).busy);
}

static void
add_activity(struct workers *self, const struct track *track, struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	struct range cell = cursor_cell(self);
	double busy = track_load(trace, track, self->metric, cell).busy;
	string_id category = busy > 0 ? dominant_category(self, track, cell) : 0;

	if (metric_takes_time(self->metric))
		buffer_printf(out, " %s busy", percent_figure(busy).text);
	else
		buffer_printf(out, " %s %s", format_value(self->metric->unit, busy).text,
			      trace_text(trace, self->metric->name));
	if (metric_takes_time(self->metric) && !self->metric->is_duration)
		buffer_printf(out, ", %s samples",
			      format_count((double) track_samples(trace, track, self->metric, cell))
				      .text);
	if (category)
		buffer_printf(out, ", mostly %s", trace_text(trace, category));
}

static void
thread_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	const struct track *track = lane->track;
	int64_t switches = track_samples(trace, track, metric_of_kind(trace, METRIC_OFF_CPU),
					 cursor_cell(self));
	struct point task = cursor_poll(self);

	if (task.kind) {
		struct point_context context = workers_context(self);

		point_sentence(&context, &task, out);
		return;
	}
	buffer_printf(out, "%s: %s", cursor_words(self).text, track_label(trace, track).text);
	if (self->metric)
		add_activity(self, track, out);
	if (switches > 0)
		buffer_printf(out, ", %s off-CPU", format_count((double) switches).text);
	if (track->group)
		buffer_printf(out, " (%s)", trace_text(trace, track->group));
	buffer_add(out, ".");
}

struct point
cursor_task(const struct workers *self, const struct track *track)
{
	const struct point_kind *kind = &point_kinds[POINT_LONG_TASK];
	struct row_range rows = slices_within(track_turns(track), cursor_cell(self));

	if (rows.first == rows.end)
		return (struct point){ 0 };

	size_t row = slices_longest(track_turns(track), rows);

	return point_qualifies(kind, track, row, self->pane.session->settings)
		       ? point_at(kind, track, row)
		       : (struct point){ 0 };
}

/* Where there are several processes, a wide screen has room to say which. */
struct figure
thread_label(const struct trace *trace, const struct lane *lane)
{
	struct figure label = track_label(trace, lane->track);
	size_t used = strlen(label.text);

	if (lane->track->group &&
	    trace->tracks.items[0].key.process != array_last(&trace->tracks)->key.process)
		snprintf(label.text + used, sizeof(label.text) - used, " %s",
			 trace_text(trace, lane->track->group));
	return label;
}

static const struct table *
thread_steps(const struct workers *self, const struct lane *lane)
{
	const struct trace *trace = self->pane.session->trace;
	const struct table *stretches = track_stretches(trace, lane->track, self->metric);

	return stretches->count > 0 || !self->metric
		       ? stretches
		       : &lane->track->samples[self->metric - trace->metrics.items];
}

const struct lane_kind thread_lane = { thread_label, draw_thread, thread_detail, thread_steps,
				       "busy stretch" };
