/* What the views about functions share: the list, the butterfly and the source. */
#ifndef TRAWL_UI_PANES_FUNCTION_VIEW_H
#define TRAWL_UI_PANES_FUNCTION_VIEW_H

#include "analysis/calls.h"
#include "ui/panes/figures.h"
#include "ui/panes/stack_view.h"

/* The start of each such pane's own struct. */
struct function_view {
	struct pane pane;
	struct query calls, tree, origins;
};

/* Asks for the selection's profile. Returns whether it has changed. */
bool view_ask(struct function_view *view);

/* NULL if there is none, or if it is empty. */
const struct profile *view_profile(const struct function_view *view);

/* Whether the profile is still that of an earlier selection. */
bool view_is_stale(const struct function_view *view);

/* The function that the state has chosen, or with no choice whichever bears the heaviest self. 0 if
 * the profile lacks it. Costs a pass over the call nodes. */
function_id view_chosen(const struct function_view *view);

/* The same, but where code is recorded a function needs no samples: it may have been inlined
 * everywhere, or deoptimised between two of them. */
function_id view_chosen_anyway(const struct function_view *view);

/* The profile even if it is empty, for such a function. */
const struct profile *view_any_profile(const struct function_view *view);

/* For a pane_type: the metric and the selection's total. */
void view_title(struct pane *pane, struct buffer *left, struct buffer *right);

/* For a pane_type: the full name of the function that its spot() gives. */
void view_symbol(struct pane *pane, struct buffer *out);

void spot_of_frame(struct spot *spot, const struct trace *trace, function_id function,
		   frame_id frame);

/* Says why there is no profile, or else that it lacks the chosen function. */
void view_draw_nothing(const struct function_view *view, const struct canvas *canvas);

/* From `x` to the right edge: the short name, a note, and the frame's place or library. */
void view_draw_function(const struct function_view *view, const struct canvas *canvas, int x, int y,
			function_id function, frame_id frame, const char *note, unsigned modifiers);

/* Appends the full name and the frame's place. */
void describe_function(struct buffer *out, const struct trace *trace, function_id function,
		       frame_id frame);

/* Appends that, then the figures and the whole paths, on several lines. */
void describe_function_fully(struct buffer *out, const struct profile *profile,
			     function_id function, frame_id frame, double total, double self);

#endif
