/* Asking which process's trace to open. */
#ifndef TRAWL_UI_CHOOSING_H
#define TRAWL_UI_CHOOSING_H

#include "ui/input.h"
#include "ui/terminal.h"

/* If `path` holds the directories of several processes, sets `*folder` to the one that the user
 * picks, for the caller to free. Returns false if they quit instead. */
bool choose_folder(const char *path, struct terminal *terminal, struct input *input, char **folder);

#endif
