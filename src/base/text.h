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

/* Appends `lead` as it is, then the safe form of `text` as lines of at most `width` cells, each
 * under the first and ending in a newline. Only a word too long for any line is split. */
void text_wrap(struct buffer *out, const char *lead, const char *text, int width);

/* The same, but the ends of lines are kept. */
void text_append_lines(struct buffer *out, const char *text);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *base_name(const char *path);

#endif
