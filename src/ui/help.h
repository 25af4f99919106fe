/* The pages that the explorer writes about itself and the trace. Each opens the pager. */
#ifndef TRAWL_UI_HELP_H
#define TRAWL_UI_HELP_H

#include "ui/shell.h"

/* Every action with its present keys, starting with those of the focused pane. */
void show_help(struct shell *shell);

void show_settings(struct shell *shell);
void show_info(struct shell *shell);

#endif
