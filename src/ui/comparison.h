/* :base and :scale, and the line that keeps both sides of a diff in view. */
#ifndef TRAWL_UI_COMPARISON_H
#define TRAWL_UI_COMPARISON_H

#include "ui/pane.h"

bool choose_comparison(struct session *session, const struct request *request, struct error *error);
void complete_comparison(enum action action, struct completions *completions);

/* Asks for the totals on behalf of a view. */
void update_comparison(struct pane *view);

/* Writes them over a rule, if there is a diff. `view` may be NULL. */
void draw_comparison(const struct pane *view, const struct canvas *line);

#endif
