/* Loading a trace on another thread, behind a progress bar. */
#ifndef TRAWL_UI_LOADING_H
#define TRAWL_UI_LOADING_H

#include "formats/load.h"
#include "ui/input.h"
#include "ui/terminal.h"

/* Returns the trace, or NULL with a message. Keys typed meanwhile are left in `input`. If the user
 * quits or the terminal goes, this gives the terminal back and exits, since the thread may be
 * waiting on a pipe that never ends. */
struct trace *load_on_screen(const struct load_request *request, struct terminal *terminal,
			     struct input *input, struct error *error);

#endif
