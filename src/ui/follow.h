/* Keeping the explorer up with a trace that is being written. A newer trace is loaded on another
 * thread and gets panes of its own, which replace those on the screen once their results are in. */
#ifndef TRAWL_UI_FOLLOW_H
#define TRAWL_UI_FOLLOW_H

#include "formats/follow.h"
#include "ui/shell.h"

struct follow;

/* Takes over `follower`, which loaded the shell's trace; with NULL it starts out stopped. */
struct follow *follow_new(struct shell *shell, const struct load_request *request,
			  struct follower *follower);
void follow_free(struct follow *follow);

/* Call before each frame, with the panes up to date. Starts or stops as the session says, and may
 * give the shell another trace. `has_acted` says that keys have been taken since the last call, and
 * `is_urgent` that a load should not wait its turn. */
void follow_update(struct follow *follow, struct shell *shell, bool has_acted, bool is_urgent);

/* What await_events() must also wait for. */
int follow_descriptor(const struct follow *follow);
int64_t follow_deadline(const struct follow *follow);

/* Whether a newer trace is on its way, and will come with no further key. */
bool follow_is_busy(const struct follow *follow, const struct shell *shell);

#endif
