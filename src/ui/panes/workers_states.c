/* The lane that says what a virtual machine was doing, as a letter in each cell. */
#include "ui/panes/workers.h"

#include "analysis/isolates.h"

#include <stdio.h>

enum {
	MUCH_GC = 3, /* A cell is given to GC if one sample in this many is. */
};

static const struct {
	const char *letter; /* NULL is drawn as a rule. */
	unsigned style;
} looks[VM_STATES] = {
	[VM_UNKNOWN] = { " ", STYLE_FAINT },
	[VM_SCRIPT] = { NULL, STYLE_BUSY },
	[VM_COLLECTING] = { "G", STYLE_ALERT | STYLE_BOLD },
	[VM_PARSING] = { "p", STYLE_WARNING },
	[VM_COMPILING] = { "c", STYLE_WARNING },
	[VM_OPTIMISING] = { "o", STYLE_WARNING },
	[VM_EXTERNAL] = { "x", STYLE_FAINT },
	[VM_WAITING] = { "w", STYLE_WAITING },
	[VM_IDLE] = { " ", STYLE_FAINT },
	[VM_LOGGING] = { "l", STYLE_FAINT },
	[VM_OTHER] = { ".", STYLE_FAINT },
};

static void *
run_states(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	return state_index_new(input->trace, progress);
}

static void
free_states(void *result)
{
	state_index_free(result);
}

static size_t
states_size(const void *result)
{
	const struct state_index *index = result;
	size_t rows = 0;

	for (size_t i = 0; i < index->count; i++)
		rows += index->tables[i].count;
	return rows * VM_STATES;
}

static const struct query_type states_query = { run_states, free_states, states_size };

void
update_states(struct workers *self)
{
	self->states.background = true;
	if (trace_is_vm(self->pane.session->trace))
		pane_ask(&self->pane, &self->states,
			 &(struct question){ &states_query, 0, NULL, NULL, 0, NULL });
}

static const struct table *
states_of(const struct workers *self, const struct lane *lane)
{
	const struct state_index *index = self->states.result;

	return index ? &index->tables[lane->track - self->pane.session->trace->tracks.items]
		     : &no_slices;
}

/* A sample lasts for an interval, which when zoomed in is many cells. */
static struct state_counts
states_in(const struct workers *self, const struct lane *lane, struct range cell)
{
	const struct metric *metric = metric_of_kind(self->pane.session->trace, METRIC_ON_CPU);

	cell.start = MIN(cell.start, cell.end - metric->interval);
	cell.end--;
	return states_within(states_of(self, lane), cell);
}

/* Idling counts for nothing, as the row above shows it. */
static enum vm_state
commonest(const struct state_counts *counts)
{
	enum vm_state best = VM_UNKNOWN;

	for (enum vm_state state = VM_SCRIPT; state < VM_STATES; state++)
		if (state != VM_IDLE && counts->samples[state] > counts->samples[best])
			best = state;
	return best;
}

static struct figure
draw_states(const struct workers *self, const struct lane *lane, const struct canvas *canvas)
{
	struct range window = self->pane.session->state.window;
	struct state_counts all = states_within(states_of(self, lane), window);
	double usual = (double) all.samples[VM_COLLECTING] / (double) MAX(all.total, 1);

	for (int x = 0; x < self->cells; x++) {
		struct state_counts counts =
			states_in(self, lane, window_cell(window, self->cells, x));
		int64_t collecting = counts.samples[VM_COLLECTING];
		enum vm_state state = collecting > 0 && collecting * MUCH_GC >= counts.total
					      ? VM_COLLECTING
					      : commonest(&counts);

		/* A long cell nearly always holds some, so only more than usual is marked. */
		if (state != VM_COLLECTING &&
		    (double) collecting > 2 * usual * (double) counts.total)
			canvas_text(canvas, x, 0, 1, STYLE_ALERT, "g");
		else if (looks[state].letter)
			canvas_text(canvas, x, 0, 1, looks[state].style, looks[state].letter);
		else
			canvas_fill(canvas, x, 0, 1, looks[state].style, GLYPH_RULE);
	}
	return all.total > 0 ? percent_figure(usual) : (struct figure){ "" };
}

static void
states_detail(struct workers *self, const struct lane *lane, struct buffer *out)
{
	struct state_counts counts = states_in(self, lane, cursor_cell(self));
	const char *separator = "";

	buffer_printf(out, "%s: ", cursor_words(self).text);
	for (enum vm_state state; (state = commonest(&counts)) != VM_UNKNOWN; separator = ", ") {
		buffer_printf(
			out, "%s%s %s", separator,
			percent_figure((double) counts.samples[state] / (double) counts.total).text,
			vm_state_name(state));
		counts.samples[state] = 0;
	}
	buffer_add(out, *separator ? "." : "idle.");
}

struct figure
isolate_lane_label(const struct trace *trace, const struct lane *lane, const char *name)
{
	struct figure label;

	if (lane->track && trace->tracks.count > 1)
		snprintf(label.text, sizeof(label.text), "%.12s %.32s", name,
			 track_label(trace, lane->track).text);
	else
		snprintf(label.text, sizeof(label.text), "%s", name);
	return label;
}

static struct figure
states_label(const struct trace *trace, const struct lane *lane)
{
	return isolate_lane_label(trace, lane, "state/GC");
}

const struct lane_kind state_lane = { states_label, draw_states, states_detail, states_of,
				      "sample" };

void
add_state_legend(const struct workers *self, struct buffer *out)
{
	buffer_printf(out,
		      "\nStates\n  G  GC, a third or more of the cell\n"
		      "  g  GC, over twice its share of the window\n  %s  %s\n",
		      glyph_text(self->pane.session->ascii, GLYPH_RULE), vm_state_name(VM_SCRIPT));
	for (enum vm_state state = VM_COLLECTING + 1; state < VM_STATES; state++)
		if (state != VM_IDLE)
			buffer_printf(out, "  %s  %s\n", looks[state].letter, vm_state_name(state));
	buffer_add(out, "The figure beside that row is GC's share of the samples.\n");
}
