/* The lanes that are drawn as levels: the summary, threads that have only samples, and counters. */
#include "ui/panes/workers.h"

#include <math.h>
#include <stdio.h>

enum {
	FEW_CELLS = 8, /* One in this many. */
};

void
draw_level(const struct canvas *canvas, int x, unsigned style, double share)
{
	int level = (int) ceil(share * GLYPH_LEVELS) - 1;

	canvas_fill(canvas, x, 0, 1, style, GLYPH_LEVEL + CLAMP(level, 0, GLYPH_LEVELS - 1));
}

/* A poll that runs through several cells is marked in the first. */
static bool
starts_stall(const struct load *loads, int x, int64_t floor)
{
	return loads[x].longest > floor && (x == 0 || loads[x - 1].longest != loads[x].longest);
}

/* A mark on most cells would say nothing. Raises `floor` towards `ceiling` until few exceed it. */
static int64_t
raise_floor(const struct load *loads, int count, int64_t floor, int64_t ceiling)
{
	for (; floor < ceiling; floor = MIN(floor + floor / 2 + 2, ceiling)) {
		int marked = 0;

		for (int x = 0; x < count; x++)
			marked += starts_stall(loads, x, floor);
		if (marked <= count / FEW_CELLS)
			break;
	}
	return floor;
}

void
draw_loads(const struct workers *self, const struct canvas *canvas, const struct load *loads,
	   int count, int64_t worst)
{
	int64_t long_poll = self->scheduled  ? self->pane.session->settings->long_poll
			    : self->switched ? self->pane.session->settings->long_wait
					     : self->pane.session->settings->long_task;
	int64_t floor =
		raise_floor(loads, count, MAX(worst / NEAR_WORST, long_poll), MAX(worst, 0) - 1);
	int64_t lesser = raise_floor(loads, count, long_poll, floor);

	for (int x = 0; x < count; x++) {
		if (starts_stall(loads, x, floor))
			canvas_text(canvas, x, 0, 1, STYLE_ALERT | STYLE_BOLD, "!");
		else if (loads[x].busy < 0)
			canvas_modify(canvas, x, 0, loads[x].longest > lesser, STYLE_UNDERLINE);
		else if (loads[x].longest > lesser)
			draw_level(canvas, x, STYLE_WARNING | STYLE_UNDERLINE, loads[x].busy);
		else if (loads[x].busy > 0 || loads[x].longest != NONE)
			draw_level(canvas, x, STYLE_BUSY, loads[x].busy);
	}
}

struct figure
percent_figure(double share)
{
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), share > 0 && share < 0.005 ? "<1%%" : "%.0f%%",
		 100 * share);
	return figure;
}

struct figure
cursor_words(const struct workers *self)
{
	const struct session *session = self->pane.session;
	struct range cell = cursor_cell(self);
	struct figure words;

	snprintf(words.text, sizeof(words.text), "%.30s + %.12s",
		 format_time(session->trace, session->settings->time, cell.start,
			     cell.end - cell.start)
			 .text,
		 format_duration(cell.end - cell.start).text);
	return words;
}

static struct figure
summary_label(UNUSED const struct trace *trace, UNUSED const struct lane *lane)
{
	return (struct figure){ "workers" };
}

static struct figure
draw_summary(const struct workers *self, UNUSED const struct lane *lane,
	     const struct canvas *canvas)
{
	const struct survey *survey = self->summary.result;
	double busy = 0;

	if (!survey)
		return (struct figure){ "" };
	canvas_fill(canvas, 0, 0, survey->count, STYLE_FAINT, GLYPH_DOT);
	draw_loads(self, canvas, survey->cells, survey->count, self->worst);
	for (int x = 0; x < survey->count; x++)
		busy += survey->cells[x].busy / survey->count;
	return percent_figure(busy);
}

static void
summary_detail(struct workers *self, UNUSED const struct lane *lane, struct buffer *out)
{
	struct survey *survey =
		survey_new(self->pane.session->trace, NULL, cursor_cell(self), 1, NULL);

	buffer_printf(out, "%s: %s busy on average", cursor_words(self).text,
		      percent_figure(survey->cells[0].busy).text);
	if (survey->cells[0].longest != NONE)
		buffer_printf(out, ", longest poll %s",
			      format_duration(survey->cells[0].longest).text);
	buffer_add(out, ".");
	free(survey);
}

const struct lane_kind summary_lane = { summary_label, draw_summary, summary_detail, NULL, NULL };

struct figure
track_lane_label(const struct trace *trace, const struct lane *lane)
{
	return track_label(trace, lane->track);
}

struct counter_words {
	const char *label, *before, *after;
};

static const struct counter_words counter_words[] = {
	[COUNTER_QUEUE] = { "queue", "up to ", " tasks in the global queue" },
	[COUNTER_TASKS] = { "tasks", "up to ", " live tasks" },
	[COUNTER_TASK_CHANGE] = { "tasks+-", "",
				  " tasks since the trace began; no count was recorded" },
};

static const struct table *
levels_of(const struct lane *lane)
{
	return lane->counter ? &lane->counter->levels : &lane->track->queue;
}

static bool
is_change(const struct lane *lane)
{
	return lane->counter && lane->counter->kind == COUNTER_TASK_CHANGE;
}

struct figure
compact_figure(double value, const char *sign)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	struct figure figure;
	size_t prefix = 0;

	for (; fabs(value) >= (prefix > 0 ? 1000 : 10000) && prefix + 1 < COUNT_OF(prefixes);
	     prefix++)
		value = trunc(value / 1000);
	snprintf(figure.text, sizeof(figure.text), "%s%.*f%s", sign,
		 value != trunc(value) ? (fabs(value) < 100) + (fabs(value) < 10) : 0, value,
		 prefixes[prefix]);
	return figure;
}

static bool
is_other(const struct lane *lane)
{
	return lane->counter && lane->counter->kind == COUNTER_OTHER;
}

static double
level_value(const struct lane *lane, int64_t level)
{
	return (double) level / pow(10, lane->counter ? lane->counter->decimals : 0);
}

static struct figure
level_figure(const struct lane *lane, int64_t level)
{
	if (!is_other(lane) ||
	    (lane->counter->unit != UNIT_NANOSECONDS && lane->counter->unit != UNIT_BYTES))
		return compact_figure(level_value(lane, level),
				      is_change(lane) && level >= 0 ? "+" : "");

	/* "12.5 MiB" is too wide: "12M". */
	struct figure whole = format_value(lane->counter->unit, level_value(lane, level)), figure;
	char *unit;
	double number = strtod(whole.text, &unit);

	unit += *unit == ' ';
	snprintf(figure.text, sizeof(figure.text), "%.*f%.*s", fabs(number) < 10, number,
		 unit[0] && unit[1] == 's' ? 2 : 1, unit);
	return figure;
}

static struct figure
draw_levels(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	int64_t *peaks = allocate((size_t) self->cells, sizeof(*peaks)), low = 0, high = NONE;
	bool is_queue = !lane->counter || lane->counter->kind == COUNTER_QUEUE;

	for (int x = 0; x < self->cells; x++) {
		peaks[x] =
			levels_peak(levels_of(lane),
				    window_cell(self->pane.session->state.window, self->cells, x));
		high = MAX(high, peaks[x]);
		low = peaks[x] == NONE ? low : MIN(low, peaks[x]);
	}

	/* One colour throughout: a queue empties often, and each change of colour costs bytes. */
	unsigned style = is_queue ? STYLE_WAITING : STYLE_FAINT;

	for (int x = 0; x < self->cells; x++) {
		if (peaks[x] == 0 && !is_change(lane))
			canvas_fill(canvas, x, 0, 1, style, GLYPH_DOT);
		else if (peaks[x] != NONE)
			draw_level(canvas, x, style,
				   ((double) peaks[x] - (double) low) /
					   MAX((double) high - (double) low, GLYPH_LEVELS));
	}
	free(peaks);
	return high == NONE ? (struct figure){ "" } : level_figure(lane, high);
}

static void
levels_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	static const struct counter_words local = { "", "up to ",
						    " tasks in this worker's own queue" };
	const struct counter_words *words =
		lane->counter ? &counter_words[lane->counter->kind] : &local;
	int64_t peak = levels_peak(levels_of(lane), cursor_cell(self));

	if (peak == NONE)
		buffer_printf(out, "%s: nothing recorded yet.", cursor_words(self).text);
	else if (is_other(lane) && lane->counter->unit == UNIT_COUNT)
		buffer_printf(out, "%s: %s up to %.*f.", cursor_words(self).text,
			      trace_text(self->pane.session->trace, lane->counter->name),
			      lane->counter->decimals, level_value(lane, peak));
	else if (is_other(lane))
		buffer_printf(out, "%s: %s up to %s.", cursor_words(self).text,
			      trace_text(self->pane.session->trace, lane->counter->name),
			      format_value(lane->counter->unit, level_value(lane, peak)).text);
	else
		buffer_printf(out, "%s: %s%s%s%s.", cursor_words(self).text, words->before,
			      is_change(lane) && peak >= 0 ? "+" : "",
			      format_count((double) peak).text, words->after);
}

static struct figure
levels_label(const struct trace *trace, const struct lane *lane)
{
	struct figure label;

	if (lane->counter)
		snprintf(label.text, sizeof(label.text), "%s",
			 is_other(lane) ? trace_text(trace, lane->counter->name)
					: counter_words[lane->counter->kind].label);
	else
		snprintf(label.text, sizeof(label.text), "%.40s queue",
			 track_label(trace, lane->track).text);
	return label;
}

static const struct table *
level_steps(UNUSED const struct workers *self, const struct lane *lane)
{
	return levels_of(lane);
}

const struct lane_kind counter_lane = { levels_label, draw_levels, levels_detail, level_steps,
					"value" };
const struct lane_kind queue_lane = { levels_label, draw_levels, levels_detail, level_steps,
				      "value" };

void
add_legend(const struct workers *self, struct buffer *out)
{
	static const struct {
		enum glyph glyph;
		const char *text, *meaning;
	} symbols[] = {
		{ .text = "!",
		  .meaning =
			  "one of the longest polls or tasks in view, or the start of a long poll" },
		{ GLYPH_UP, NULL, "the event under the cursor of the Events view" },
		{ GLYPH_BAR, NULL, "one poll" },
		{ GLYPH_UPRIGHT, NULL, "the start of a poll that follows another" },
		{ GLYPH_SHADE, NULL, "off the CPU: blocked, preempted or waiting for a CPU" },
		{ GLYPH_DASHES, NULL, "a poll that is unfinished" },
		{ GLYPH_ARROW, NULL, "where an unfinished poll or park was last seen" },
		{ GLYPH_BULLET, NULL, "a CPU sample" },
		{ GLYPH_DOWN, NULL, "an off-CPU sample: the thread left the CPU here" },
		{ GLYPH_DOT, NULL, "parked; in a queue's row, empty" },
		{ GLYPH_RULE, NULL, "awake, between polls; in a row of events, one goes on" },
		{ .text = "?",
		  .meaning = "the worker moved to another thread at some time in here" },
		{ .text = "[ ]",
		  .meaning = "in the top row, the window; on the axis, the selected range" },
	};
	bool ascii = self->pane.session->ascii;

	buffer_add(out, "\nSymbols\n  ");
	for (int level = 0; level < GLYPH_LEVELS; level++)
		buffer_add(out, glyph_text(ascii, GLYPH_LEVEL + level));
	buffer_add(out, "  the busy share of a cell; underlined, it holds a long poll\n");
	for (size_t i = 0; i < COUNT_OF(symbols); i++) {
		const char *text = symbols[i].text;

		buffer_printf(out, "  %s%*s%s\n", text ? text : glyph_text(ascii, symbols[i].glyph),
			      GLYPH_LEVELS + 2 - (text ? (int) strlen(text) : 1), "",
			      symbols[i].meaning);
	}
	buffer_add(
		out,
		"\nThe figure beside a row is its busy share, or its peak, in the window.\n"
		"In a row of events it is their number. A thread's colour is its main category.\n"
		"The selected tracks are underlined.\n");
}
