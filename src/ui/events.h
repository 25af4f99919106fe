/* The one place where the explorer sleeps. */
#ifndef TRAWL_UI_EVENTS_H
#define TRAWL_UI_EVENTS_H

#include "ui/input.h"
#include "ui/terminal.h"

/* Sleeps until there is input, a signal or a wake from another thread, or `watched`, unless it is
 * -1, is readable, or clock_now() reaches `deadline`, unless that is 0. Then reads all the input.
 * Returns false if the terminal has gone.
 */
bool await_events(struct terminal *terminal, struct input *input, int watched, int64_t deadline);

#endif
