/* Making text from a trace safe for a terminal, in the encoding of the current locale. */
#ifndef TRAWL_BASE_TEXT_H
#define TRAWL_BASE_TEXT_H

#include "base/buffer.h"

#include <stdbool.h>
#include <wchar.h>

struct character {
	wchar_t code;
	int width; /* In cells; 0 for a combining mark. */
};

/* Decodes the character at `*text`, which must not be the NUL, and steps past it. White space
 * becomes a blank. Anything a terminal might obey, reorder or fail to draw becomes '?'. */
struct character text_next(const char **text);

/* The cells that text_next()'s characters take. */
int text_width(const char *text);

/* Appends the safe form of `text`. */
void text_append(struct buffer *out, const char *text);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *base_name(const char *path);

#endif
