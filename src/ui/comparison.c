#include "ui/comparison.h"

#include "analysis/diff.h"
#include "analysis/options.h"

static bool
choose_base(struct session *session, const char *text, struct state *next, struct error *error)
{
	struct selection_options options = { .base_range = text, .settings = *session->settings };
	struct base_choice *base = &next->selection.base;
	struct selection chosen;

	base->off = strcmp(text, "none") == 0;
	base->is_typical = strcmp(text, "typical") == 0;
	base->is_range = !base->off && !base->is_typical && strcmp(text, "file") != 0;
	if (base->is_typical)
		return next->selection.span.name ||
		       fail(error, "first choose spans in the Spans view");
	if (!base->is_range)
		return base->off || selection_is_diff(&next->selection, session->trace) ||
		       fail(error,
			    "no file was given to compare with; start trawl with --base FILE");
	if (session->trace->start == session->trace->end)
		return fail(error, "this profile has no times; compare two files with --base FILE");
	if (!*text) {
		base->range = selection_range(&next->selection, session->trace);
		session_say(session,
			    "This range is the baseline. Select another to compare with it.");
		return true;
	}
	if (!selection_from_options(session->trace, &options, &chosen, error))
		return false;
	base->range = chosen.base.range;
	selection_free(&chosen);
	return true;
}

bool
choose_comparison(struct session *session, const struct request *request, struct error *error)
{
	struct state next = state_copy(&session->state);
	bool good =
		request->action == ACTION_BASE
			? choose_base(session, request->argument, &next, error)
			: parse_diff_scale(request->argument, &next.selection.base.scale, error);

	if (good)
		session_commit(session, &next);
	else
		state_free(&next);
	return good;
}

void
complete_comparison(enum action action, struct completions *completions)
{
	for (enum diff_scale scale = SCALE_RATE; action == ACTION_SCALE && scale <= SCALE_EQUAL;
	     scale++)
		completions_add(completions, diff_scale_name(scale));
	if (action == ACTION_BASE) {
		completions_add(completions, "none");
		completions_add(completions, "file");
		completions_add(completions, "typical");
	}
}

static void *
run_totals(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct trace *trace = input->trace;
	struct diff *diff = allocate(1, sizeof(*diff));
	struct sample_tally tally;
	double *after = weigh_stacks(trace, input->selection, &tally, progress, error);
	double *before = after ? weigh_baseline(trace, input->selection, after,
						trace->stacks.nodes.count, diff, progress, error)
			       : NULL;

	if (!before) {
		free(diff);
		diff = NULL;
	}
	free(before);
	free(after);
	return diff;
}

static size_t
size_of_totals(UNUSED const void *diff)
{
	return sizeof(struct diff);
}

static const struct query_type totals_query = { run_totals, free, size_of_totals };

void
update_comparison(struct pane *view)
{
	const struct selection *selection = &view->session->state.selection;

	view->comparison.background = true;
	if (selection_is_diff(selection, view->session->trace))
		pane_ask(view, &view->comparison,
			 &(struct question){ .type = &totals_query,
					     .key = selection_hash(selection, SELECTION_ALL),
					     .selection = selection });
}

void
draw_comparison(const struct pane *view, const struct canvas *line)
{
	struct buffer text = { 0 };

	if (!view || !view->comparison.result ||
	    !selection_is_diff(&view->session->state.selection, view->session->trace))
		return;
	describe_diff(&text, view->comparison.result, glyph_text(line->ascii, GLYPH_ARROW));
	canvas_printf(line, 1, 0, STYLE_ACCENT, " %s ", buffer_text(&text));
	buffer_free(&text);
}
