/* :share, the handoff to a colleague. */
#ifndef TRAWL_UI_SHARE_H
#define TRAWL_UI_SHARE_H

#include "ui/shell.h"

/* Shows the handoff or, with an argument, writes it to that file. */
bool share(struct shell *shell, const struct request *request, struct error *error);

/* share_link.c: the command line that restores the screen, for the caller to free. */
char *share_link(struct shell *shell, int width);

/* When the thing under a pane's cursor happened, or ALL_TIME if it does not say. */
struct range share_moment(struct pane *pane);

/* share_files.c: appends which files hold a range, and how urgent it is to copy them. */
void share_files(struct buffer *out, const struct trace *trace, struct range range, int width);

/* A path that works from any folder, for the caller to free. NULL and "-" stay as they are. */
char *absolute_path(const char *path);

#endif
