/* :share, the handoff to a colleague. */
#ifndef TRAWL_UI_SHARE_H
#define TRAWL_UI_SHARE_H

#include "ui/shell.h"

/* Shows the handoff or, with an argument, writes it to that file. */
bool share(struct shell *shell, const struct request *request, struct error *error);

/* share_link.c: the command line that restores the screen, for the caller to free. */
char *share_link(struct shell *shell, int width);

#endif
