#include "ui/panes/function_view.h"

#include "analysis/functions.h"
#include "analysis/names.h"
#include "analysis/origin.h"
#include "analysis/tree.h"
#include "base/text.h"
#include "model/vm.h"

#include <math.h>

bool
view_ask(struct function_view *view)
{
	return ask_tree(&view->pane, &view->calls, &view->tree, &view->origins, false);
}

const struct profile *
view_profile(const struct function_view *view)
{
	const struct tree *tree = view->tree.result;

	return tree && !profile_is_empty(&tree->profile) ? &tree->profile : NULL;
}

bool
view_is_stale(const struct function_view *view)
{
	return view->calls.pending || view->tree.pending;
}

/* The function that bears the cost of a call node's self. */
static function_id
bearer_of(const struct profile *profile, call_id call)
{
	const struct call *nodes = profile->calls->nodes;
	function_id bearer = nodes[call].function;

	for (; call; call = nodes[call].parent)
		bearer = cost_bearer(&profile->trace->stacks, nodes[call].function, bearer);
	return bearer;
}

function_id
view_chosen(const struct function_view *view)
{
	const struct profile *profile = view_profile(view);
	const struct state *state = &view->pane.session->state;
	const struct trace *trace = view->pane.session->trace;
	string_id name = state->function ? strings_find(&trace->strings, state->function) : 0;
	call_id chosen = 0;
	double heaviest = -1;

	for (call_id call = 1; profile && call < profile->calls->count; call++) {
		const struct call_weight *weight = &profile->weights[call];
		function_id function = profile->calls->nodes[call].function;
		double size = fabs(state->function ? weight->total : weight->self);

		if (weight->peak == 0 ||
		    (state->function && trace->stacks.functions.items[function].name != name))
			continue;
		if (state->function && function == state->namesake)
			return function;
		if (size > heaviest) {
			heaviest = size;
			chosen = call;
		}
	}
	if (!chosen)
		return 0;
	return state->function ? profile->calls->nodes[chosen].function
			       : bearer_of(profile, chosen);
}

function_id
view_chosen_anyway(const struct function_view *view)
{
	const struct session *session = view->pane.session;
	const struct state *state = &session->state;

	if (trace_role_type(session->trace, ROLE_CODE) && state->function &&
	    state->namesake < session->trace->stacks.functions.count &&
	    strcmp(function_name(session->trace, state->namesake), state->function) == 0)
		return state->namesake;
	return view_chosen(view);
}

const struct profile *
view_any_profile(const struct function_view *view)
{
	const struct tree *tree = view->tree.result;

	return tree ? &tree->profile : NULL;
}

void
view_title(struct pane *pane, struct buffer *left, struct buffer *right)
{
	title_tree(left, right, ((struct function_view *) pane)->tree.result, pane->session->ascii);
}

void
view_symbol(struct pane *pane, struct buffer *out)
{
	struct spot spot = { 0 };

	pane->type->spot(pane, &spot);
	buffer_add(out, function_name(pane->session->trace, spot.function));
	array_free(&spot.path);
}

void
spot_of_frame(struct spot *spot, const struct trace *trace, function_id function, frame_id frame)
{
	spot->function = function;
	spot->category = trace->stacks.frames.items[frame].category;
}

void
view_draw_nothing(const struct function_view *view, const struct canvas *canvas)
{
	const char *chosen = view->pane.session->state.function;
	struct buffer name = { 0 };

	if (!view_profile(view) || !chosen || pane_pending(&view->pane, false)) {
		draw_no_tree(&view->pane, canvas, &view->tree, &view->origins);
		return;
	}
	short_name(&name, chosen);
	canvas_printf(canvas, 1, 0, STYLE_PLAIN, "no samples of %s in this selection",
		      buffer_text(&name));
	canvas_printf(canvas, 1, 1, STYLE_FAINT,
		      "u goes back, Backspace widens the selection, gt shows another view");
	buffer_free(&name);
}

void
view_draw_function(const struct function_view *view, const struct canvas *canvas, int x, int y,
		   function_id function, frame_id frame, const char *note, unsigned modifiers)
{
	const struct trace *trace = view->pane.session->trace;
	const struct origins *origins = view->origins.result;
	enum origin origin = origins ? origin_of(origins, function) : ORIGIN_DEPENDENCY;
	unsigned style = origin == ORIGIN_OWN      ? STYLE_OWN
			 : origin == ORIGIN_KERNEL ? STYLE_KERNEL
						   : STYLE_PLAIN;
	struct buffer label = { 0 }, place = { 0 };
	int end = canvas->width - 1;

	short_name(&label, function_name(trace, function));
	if (origins && origin != ORIGIN_OWN)
		buffer_add(&place, origin_package(origins, function).text);
	if (place.size == 0)
		add_place(&place, trace, function, frame, "", false);
	if (place.size == 0)
		buffer_add(&place,
			   base_name(trace_text(trace,
						trace->stacks.functions.items[function].library)));
	x = canvas_name(canvas, x, y, end - x, style | modifiers, buffer_text(&label));
	if (place.size > 0 && x + 2 + text_width(place.bytes) <= end)
		end = canvas_right(canvas, x, y, end - x, STYLE_FAINT, place.bytes) - 1;
	if (x + text_width(note) <= end)
		canvas_text(canvas, x, y, end - x, STYLE_FAINT, note);
	buffer_free(&label);
	buffer_free(&place);
}

void
describe_function(struct buffer *out, const struct trace *trace, function_id function,
		  frame_id frame)
{
	buffer_add(out, function_name(trace, function));
	add_place(out, trace, function, frame, " at ", false);
}

void
describe_function_fully(struct buffer *out, const struct profile *profile, function_id function,
			frame_id frame, double total, double self)
{
	const struct trace *trace = profile->trace;
	string_id library = trace->stacks.functions.items[function].library;

	buffer_printf(out, "%s\n\n", function_name(trace, function));
	describe_figures(out, profile, total, self);
	add_place(out, trace, function, frame, "\nSource   ", true);
	if (library)
		buffer_printf(out, "\nLibrary  %s", trace_text(trace, library));
	buffer_add(out, "\n");
}
