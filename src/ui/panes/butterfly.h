/* What the files of the Calls view share. */
#ifndef TRAWL_UI_PANES_BUTTERFLY_H
#define TRAWL_UI_PANES_BUTTERFLY_H

#include "analysis/butterfly.h"
#include "analysis/function_search.h"
#include "ui/panes/function_view.h"

struct butterfly_view {
	struct function_view base;
	struct query activity, compilations;
	struct butterfly butterfly;
	struct function_hits hits;
	struct wing_rows rows; /* Empty if there is no centre. */
	function_id centre;
	uint32_t bookmark;
	int height;
	struct map folds; /* Of the pane that it replaces, until they have been applied. */
};

/* butterfly_activity.c. The height is 0 without a time axis, or without room. */
int activity_height(const struct pane *pane);
void ask_activity(struct butterfly_view *view);
void draw_activity(const struct butterfly_view *view, const struct canvas *canvas);

#endif
