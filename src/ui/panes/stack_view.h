/* What the panes that show the selection's call tree have in common. */
#ifndef TRAWL_UI_PANES_STACK_VIEW_H
#define TRAWL_UI_PANES_STACK_VIEW_H

#include "analysis/tree.h"
#include "ui/pane.h"

/* Whether there is anything for a view of stacks to show. */
bool trace_has_stacks(const struct trace *trace);

/* These ask the queries of tree_queries.h for the present state, and return whether a result has
 * changed. ask_tree() asks all three; of the calls, it does not tell. */
bool ask_origins(struct pane *pane, struct query *origins);
bool ask_calls(struct pane *pane, struct query *calls);
bool ask_tree(struct pane *pane, struct query *calls, struct query *tree, struct query *origins,
	      bool inverted);

/* The title of any such pane: the metric and its total, or in a diff its net change. `tree` may be
 * NULL. */
void title_tree(struct buffer *left, struct buffer *right, const struct tree *tree, bool ascii);

/* Appends `prefix` and the "file:line" of a frame, or else of its function, if the file is known.
 */
void add_place(struct buffer *out, const struct trace *trace, function_id id, frame_id at,
	       const char *prefix, bool whole_path);

/* Says why there are no stacks to show, and what to try, unless they are still being worked out. */
void draw_no_tree(const struct pane *pane, const struct canvas *canvas, const struct query *tree,
		  const struct query *origins);

#endif
