/* Loading a trace on another thread, behind a progress bar. */
#ifndef TRAWL_UI_LOADING_H
#define TRAWL_UI_LOADING_H

#include "formats/follow.h"
#include "ui/input.h"
#include "ui/terminal.h"

/* Returns the trace, or NULL with a message. Keys typed meanwhile are left in `input`. If the user
 * quits or the terminal goes, this gives the terminal back and exits, since the thread may be
 * waiting on a pipe that never ends. With a `follower`, that loads `window` of the trace, and this
 * waits for there to be one. */
struct trace *load_on_screen(const struct load_request *request, struct follower *follower,
			     int64_t window, struct terminal *terminal, struct input *input,
			     struct error *error);

#endif
