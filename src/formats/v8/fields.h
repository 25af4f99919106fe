/* The fields of one line of a V8 log, taken from the left. */
#ifndef TRAWL_FORMATS_V8_FIELDS_H
#define TRAWL_FORMATS_V8_FIELDS_H

#include "base/buffer.h"
#include "io/lines.h"

/* After a failure the fields are all 0 or empty, so a record is checked once, when all are taken.
 */
struct fields {
	struct line rest;
	bool ended;          /* The last field has been taken. */
	const char *problem; /* The first. */
};

struct line take_text(struct fields *fields);

/* All that is left, commas included. */
struct line take_rest(struct fields *fields);

int64_t take_number(struct fields *fields);
uint64_t take_address(struct fields *fields);

/* From microseconds to nanoseconds. */
int64_t take_time(struct fields *fields);

/* These step past the digits that `text` starts with. No digits make 0. */
uint64_t scan_hex(struct line *text);
uint32_t scan_decimal(struct line *text);

/* Steps past `prefix`, if `text` starts with it. */
static inline bool
scan_prefix(struct line *text, const char *prefix)
{
	bool found = line_starts(*text, prefix);

	text->at += found ? strlen(prefix) : 0;
	return found;
}

/* Steps past the first line of a text that has been unescaped, and returns it. */
struct line scan_line(struct line *text);

/* Takes ":LINE:COLUMN" off the end of `text`, if it is there. */
bool cut_position(struct line *text, uint32_t *line, uint32_t *column);

/* What "\xHH" stands for: a character, or, in V8's dumps of objects, a byte of UTF-8. */
enum escapes {
	ESCAPED_LATIN1,
	ESCAPED_BYTES,
};

/* The text in UTF-8. It lasts as long as `text` does, and until `room` is next used. */
struct line unescape(struct buffer *room, struct line text, enum escapes escapes);

#endif
