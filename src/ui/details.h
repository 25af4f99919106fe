/* What `K` shows. */
#ifndef TRAWL_UI_DETAILS_H
#define TRAWL_UI_DETAILS_H

#include "ui/pane.h"

/* A pager of the pane's `details`. If its cursor is on a point, the point's sentence gives way to
 * its explanation, whose claims lead to their evidence. */
struct pane *details_open(struct pane *pane, const char *details);

struct explanation;

/* Appends the text of that pager. `starts`, unless NULL, gets the offset of each claim. */
void details_write(struct buffer *out, const struct explanation *explanation, const char *details,
		   size_t *starts);

#endif
