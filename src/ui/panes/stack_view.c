#include "ui/panes/stack_view.h"

#include "analysis/settings.h"
#include "ui/panes/tree_queries.h"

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
ask_tree(struct pane *pane, struct query *calls, struct query *tree, struct query *origins)
{
	const struct state *state = &pane->session->state;
	struct question question = { .type = state->inverted ? &inverted_query : &tree_query,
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
title_tree(struct buffer *out, const struct tree *tree, bool ascii)
{
	const struct metric *metric = tree ? tree->profile.metric : NULL;
	const char *separator = glyph_text(ascii, GLYPH_SEPARATOR);
	double total;

	if (!metric)
		return;
	total = tree_node(tree, 0)->weight.total;
	if (tree->inverted)
		buffer_printf(out, "inverted %s ", separator);
	buffer_printf(out, "%s %s ", trace_text(tree->profile.trace, metric->name), separator);
	if (tree->profile.is_diff) {
		describe_diff(out, &tree->profile.diff, glyph_text(ascii, GLYPH_ARROW));
		return;
	}
	buffer_add(out, format_value(metric->unit, total).text);
	if (metric->unit == UNIT_SAMPLES)
		buffer_add(out, total == 1 ? " sample" : " samples");
}

static const char *
advice(const struct profile *profile)
{
	if (profile->tally.idle > 0)
		return ":set idle counts them, gm tries the next metric, Backspace widens";
	if (profile->tally.filtered > 0)
		return "u undoes the filter; & then Enter clears every filter";
	if (profile->trace->metrics.count > 1)
		return "gm tries the next metric, Backspace widens the selection";
	return "Backspace widens the selection";
}

void
draw_no_tree(struct pane *pane, const struct canvas *canvas, const struct query *tree,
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
	canvas_printf(canvas, 1, 1, STYLE_FAINT, "%s", advice(&result->profile));
	buffer_free(&why);
}
