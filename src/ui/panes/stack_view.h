/* What the panes that show the selection's call tree have in common. */
#ifndef TRAWL_UI_PANES_STACK_VIEW_H
#define TRAWL_UI_PANES_STACK_VIEW_H

#include "analysis/tree.h"
#include "ui/pane.h"

/* These ask the queries of tree_queries.h for the present state, and return whether a result has
 * changed. ask_tree() asks all three; of the calls, it does not tell. */
bool ask_origins(struct pane *pane, struct query *origins);
bool ask_calls(struct pane *pane, struct query *calls);
bool ask_tree(struct pane *pane, struct query *calls, struct query *tree, struct query *origins);

/* Appends the metric and its total. `tree` may be NULL. */
void title_tree(struct buffer *out, const struct tree *tree, bool ascii);

/* Says why there are no stacks to show, and what to try, unless they are still being worked out. */
void draw_no_tree(struct pane *pane, const struct canvas *canvas, const struct query *tree,
		  const struct query *origins);

#endif
