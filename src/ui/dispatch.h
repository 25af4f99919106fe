/* Who carries out a request: a pane, its list, the layout or the shell itself. */
#ifndef TRAWL_UI_DISPATCH_H
#define TRAWL_UI_DISPATCH_H

#include "ui/shell.h"

/* The pane that is offered an action, or NULL if none could take it. */
struct pane *dispatch_target(const struct shell *shell, enum action action);

/* Whether the request would act on a result that is about to be replaced. */
bool dispatch_must_wait(const struct shell *shell, const struct request *request);

void dispatch(struct shell *shell, const struct request *request);

#endif
