/* The lines of a text, parsed in place. A byte order mark is skipped, and one that says UTF-16 has
 * the text converted to UTF-8. */
#ifndef TRAWL_IO_LINES_H
#define TRAWL_IO_LINES_H

#include "base/array.h"
#include "io/input.h"

#include <string.h>

/* The most that one line may be, together with any that are held. */
enum {
	LINE_LIMIT = 256 << 20
};

/* A line or a part of one. It has no NUL at its end, and may have some within. */
struct line {
	const char *at, *end;
};

struct lines {
	uint64_t number;   /* Of the line last given, from 1. */
	bool unterminated; /* That line was the last, and had no newline. */

	/* Set this to a place in the line last given to keep all the text from there on, and to
	 * NULL to let it go. The text may still move, and this moves with it. */
	const char *held;

	const char *at, *end;
	char newline; /* CR, if the text opens with lines and has no LF among them. */
	const char *problem;
	struct input *input;
	bool is_converted, is_big_endian;
	ARRAY(char) converted;
};

/* Reads from the start of the input's window, which it then owns. */
void lines_open(struct lines *lines, struct input *input);

/* Reads the first bytes of a file, as when recognising it. The last line may be a fragment. */
void lines_open_bytes(struct lines *lines, const uint8_t *bytes, size_t size);

/* Returns false, with the line and the cause, if the lines ended before the text did. */
bool lines_close(struct lines *lines, struct error *error);

/* lines_next()'s helper: extends the text to the next newline. */
const char *lines_refill(struct lines *lines);

/* Gives the next line without its LF, CRLF or CR. It lasts until the next call. */
static inline bool
lines_next(struct lines *lines, struct line *line)
{
	const char *end = memchr(lines->at, lines->newline, (size_t) (lines->end - lines->at));

	if (!end && !(end = lines_refill(lines)))
		return false;
	*line = (struct line){ lines->at, end };
	lines->at = end + !lines->unterminated;
	lines->number++;
	while (line->end > line->at && line->end[-1] == '\r')
		line->end--;
	return true;
}

/* Given bytes from the middle of a file, where the next line starts. NULL if none does, or if they
 * are UTF-16, which can be read only from its start. */
const uint8_t *find_line_start(const uint8_t *bytes, size_t size);

static inline size_t
line_size(struct line line)
{
	return (size_t) (line.end - line.at);
}

static inline bool
is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline bool
is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

/* Without the blanks at either end. */
static inline struct line
line_trim(struct line line)
{
	while (line.at < line.end && is_blank(line.end[-1]))
		line.end--;
	while (line.at < line.end && is_blank(*line.at))
		line.at++;
	return line;
}

static inline bool
line_starts(struct line line, const char *text)
{
	return line_size(line) >= strlen(text) && memcmp(line.at, text, strlen(text)) == 0;
}

static inline bool
line_ends(struct line line, const char *text)
{
	size_t size = strlen(text);

	return line_size(line) >= size && memcmp(line.end - size, text, size) == 0;
}

static inline bool
line_is(struct line line, const char *text)
{
	return line_size(line) == strlen(text) && line_starts(line, text);
}

/* Where `text` first occurs, or NULL. */
static inline const char *
line_find(struct line line, const char *text)
{
	return memmem(line.at, line_size(line), text, strlen(text));
}

/* Returns false unless the whole is a decimal number of at most 18 digits. */
static inline bool
line_decimal(struct line line, int64_t *value)
{
	int64_t number = 0;

	if (line.at == line.end || line_size(line) > 18)
		return false;
	for (; line.at < line.end; line.at++) {
		if (!is_digit(*line.at))
			return false;
		number = number * 10 + (*line.at - '0');
	}
	*value = number;
	return true;
}

#endif
