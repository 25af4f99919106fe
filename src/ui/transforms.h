/* The key `t` and the command :transform, for whichever view is on show. */
#ifndef TRAWL_UI_TRANSFORMS_H
#define TRAWL_UI_TRANSFORMS_H

#include "ui/shell.h"

/* Adds "KIND [OPERAND]" to the selection, as one undo step. Without an operand, it takes what is
 * under the cursor. */
bool add_transform(struct shell *shell, const char *text, struct error *error);

/* Adds the candidates, and returns the byte of `text` at which the word to complete starts. */
size_t complete_transform(const struct trace *trace, const char *text,
			  struct completions *completions);

#endif
