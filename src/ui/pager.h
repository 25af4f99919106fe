/* Text to read, wrapped to the screen: the help, and details. It is a pane that covers the rest. */
#ifndef TRAWL_UI_PAGER_H
#define TRAWL_UI_PAGER_H

#include "ui/pane.h"

/* Copies `title` and `text`. A line that is followed by an indented one is a heading, and a long
 * line wraps to its last column: what follows two blanks. Close it with pane_close(). */
struct pane *pager_open(struct session *session, const char *title, const char *text);

/* One with no margin or marks, so that its text can be selected with the mouse; `y` copies it all.
 * `compose` makes the text afresh for each width, where 0 means any. */
struct pane *pager_open_plain(struct session *session, const char *title,
			      char *(*compose)(void *context, int width), void *context);

/* Makes Enter, on the line that starts at byte `offset` of the text, go to the range, tracks, task,
 * site and metric of `selection`; and, if `topic` has a function, to its source. */
void pager_link(struct pane *pane, size_t offset, const struct selection *selection,
		struct topic topic);

#endif
