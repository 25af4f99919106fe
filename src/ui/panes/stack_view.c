#include "ui/panes/stack_view.h"

#include "analysis/settings.h"
#include "base/text.h"
#include "ui/panes/figures.h"
#include "ui/panes/tree_queries.h"

#include <inttypes.h>
#include <math.h>

bool
trace_has_stacks(const struct trace *trace)
{
	return trace->metrics.count > 0 && trace->stacks.nodes.count > 1;
}

bool
ask_origins(struct pane *pane, struct query *origins)
{
	const char *own = pane->session->settings->own;

	return pane_ask(
		pane, origins,
		&(struct question){ .type = &origins_query, .key = hash_bytes(own, strlen(own)) });
}

bool
ask_calls(struct pane *pane, struct query *calls)
{
	const struct selection *selection = &pane->session->state.selection;

	return pane_ask(pane, calls,
			&(struct question){ .type = &calls_query,
					    .key = selection_hash(selection, SELECTION_SHAPE),
					    .selection = selection });
}

bool
ask_tree(struct pane *pane, struct query *calls, struct query *tree, struct query *origins,
	 bool inverted)
{
	const struct state *state = &pane->session->state;
	struct question question = { .type = inverted ? &inverted_query : &tree_query,
				     .key = selection_hash(&state->selection, SELECTION_ALL),
				     .selection = &state->selection };
	bool changed = ask_origins(pane, origins);

	ask_calls(pane, calls);
	if (calls->pending)
		return changed;
	question.basis = calls->result ? calls : NULL;
	return pane_ask(pane, tree, &question) || changed;
}

void
title_tree(struct buffer *left, struct buffer *right, const struct tree *tree, bool ascii)
{
	const struct metric *metric = tree ? tree->profile.metric : NULL;

	if (!metric)
		return;
	const struct profile *profile = &tree->profile;
	const char *name = trace_text(profile->trace, metric->name);
	double total = tree_node(tree, 0)->weight.total;

	if (tree->inverted)
		buffer_add(left, "inverted");
	if (strcmp(name, "samples") != 0)
		buffer_printf(right, "%s %s ", name, glyph_text(ascii, GLYPH_SEPARATOR));
	buffer_add(right, format_weight(profile, total).text);
	if (metric->unit == UNIT_SAMPLES)
		buffer_add(right, fabs(total) == 1 ? " sample" : " samples");
	if (profile->is_diff)
		buffer_add(right, profile->diff.scale != SCALE_RATE ? " net"
				  : profile->diff.per_span          ? "/span net"
								    : "/s net");
}

void
add_place(struct buffer *out, const struct trace *trace, function_id id, frame_id at,
	  const char *prefix, bool whole_path)
{
	const struct frame *frame = &trace->stacks.frames.items[at];
	const struct function *function = &trace->stacks.functions.items[id];
	const char *file = trace_text(trace, frame->file ? frame->file : function->file);
	uint32_t line = frame->line ? frame->line : function->line;

	if (!*file)
		return;
	buffer_printf(out, "%s%s", prefix, whole_path ? file : base_name(file));
	if (line)
		buffer_printf(out, ":%" PRIu32, line);
}

static const char *
advice(const struct profile *profile, const struct selection *selection)
{
	if (selection->transforms.count > 0)
		return "Backspace takes off the last transform";
	if (profile->tally.idle > 0)
		return ":set idle counts them, gm tries the next metric, Backspace widens";
	if (profile->tally.filtered > 0)
		return "u undoes the filter; & then Enter clears every filter";
	if (profile->trace->metrics.count > 1)
		return "gm tries the next metric, Backspace widens the selection";
	return "Backspace widens the selection";
}

void
draw_no_tree(const struct pane *pane, const struct canvas *canvas, const struct query *tree,
	     const struct query *origins)
{
	const struct tree *result = tree->result;
	struct buffer why = { 0 };

	if (pane_pending(pane, false))
		return;
	if (!result || !origins->result) {
		canvas_printf(canvas, 1, 0, STYLE_ALERT, "%s",
			      (result ? origins : tree)->error.message);
		return;
	}
	explain_no_stacks(&why, result->profile.trace, &pane->session->state.selection,
			  &result->profile.tally);
	canvas_printf(canvas, 1, 0, STYLE_PLAIN, "%s", buffer_text(&why));
	canvas_printf(canvas, 1, 1, STYLE_FAINT, "%s",
		      advice(&result->profile, &pane->session->state.selection));
	buffer_free(&why);
}
