/* Drawing the whole screen. */
#ifndef TRAWL_UI_FRAME_H
#define TRAWL_UI_FRAME_H

#include "ui/shell.h"

/* Work is shown only once it has taken this long, so that quick answers do not flicker. */
#define PROGRESS_INTERVAL (100 * MILLISECOND)

/* The layout must be up to date. */
void draw_frame(struct shell *shell);

/* Blanks the screen for a new frame, and returns all of it. */
struct canvas begin_frame(const struct terminal *terminal, bool ascii);

#endif
