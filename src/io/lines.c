#include "io/lines.h"

#include <inttypes.h>
#include <unistr.h>

static uint16_t
unit_at(const struct lines *lines, const uint8_t *bytes)
{
	return (uint16_t) (bytes[!lines->is_big_endian] << 8 | bytes[lines->is_big_endian]);
}

/* Appends as many whole characters as there are, and returns the first byte that is left.
 * iconv() would load a module of the system's, which a static binary cannot count on. */
static const uint8_t *
convert(struct lines *lines, const uint8_t *bytes, size_t size)
{
	array_reserve(&lines->converted, lines->converted.count + size / 2 * 3 + 1);

	const uint8_t *end = bytes + size;
	uint8_t *to = (uint8_t *) lines->converted.items + lines->converted.count;

	while (end - bytes >= 2) {
		size_t count = end - bytes >= 4 ? 2 : 1;
		uint16_t units[] = { unit_at(lines, bytes), unit_at(lines, bytes + 2 * count - 2) };
		ucs4_t character;
		int used = u16_mbtoucr(&character, units, count);

		if (used == -1)
			lines->problem = "it is not valid UTF-16";
		if (used < 0)
			break;
		to += u8_uctomb(to, character, 4);
		bytes += 2 * (size_t) used;
	}
	lines->at = lines->converted.items;
	lines->end = (const char *) to;
	lines->converted.count = (size_t) (lines->end - lines->at);
	return bytes;
}

/* Returns the first byte that is still needed. */
static const uint8_t *
begin(struct lines *lines, const uint8_t *bytes, size_t size)
{
	struct line text = { (const char *) bytes, (const char *) bytes + size };

	*lines = (struct lines){ .at = text.at, .end = text.end };
	if (line_starts(text, "\xef\xbb\xbf"))
		lines->at += 3;
	if (!line_starts(text, "\xff\xfe") && !line_starts(text, "\xfe\xff"))
		return bytes;
	lines->is_converted = true;
	lines->is_big_endian = bytes[0] == 0xfe;
	return convert(lines, bytes + 2, size - 2);
}

static void
choose_newline(struct lines *lines)
{
	struct line text = { lines->at, lines->end };
	const char *first = line_find(text, "\n") ? NULL : line_find(text, "\r");

	lines->newline = first && first + 1 < text.end ? '\r' : '\n';
}

void
lines_open(struct lines *lines, struct input *input)
{
	input_want(input, 3);
	input->at = begin(lines, input->at, input_size(input));
	lines->input = input;
	choose_newline(lines);
}

void
lines_open_bytes(struct lines *lines, const uint8_t *bytes, size_t size)
{
	begin(lines, bytes, size);
	choose_newline(lines);
}

bool
lines_close(struct lines *lines, struct error *error)
{
	array_free(&lines->converted);
	return !lines->problem ||
	       fail(error, "line %" PRIu64 ": %s", lines->number + 1, lines->problem);
}

/* Moves the window to start at `kept`, and lengthens it. */
static bool
slide(struct lines *lines, const char *kept)
{
	struct input *input = lines->input;
	bool more;

	if (lines->is_converted) {
		lines->converted.count = (size_t) (lines->end - kept);
		memmove(lines->converted.items, kept, lines->converted.count);
		more = input_more(input);
		input->at = convert(lines, input->at, input_size(input));
	} else {
		input->at = (const uint8_t *) kept;
		more = input_more(input);
		lines->at = (const char *) input->at;
		lines->end = (const char *) input->end;
	}
	return more;
}

const char *
lines_refill(struct lines *lines)
{
	for (bool more = lines->input; more && !lines->problem;) {
		const char *kept = lines->held ? lines->held : lines->at;
		size_t start = (size_t) (lines->at - kept), searched = (size_t) (lines->end - kept);

		if (searched > LINE_LIMIT) {
			lines->problem = "it is longer than the limit of 256 MiB";
			break;
		}
		more = slide(lines, kept);

		struct line fresh = { lines->at + searched, lines->end };
		const char *newline = memchr(fresh.at, lines->newline, line_size(fresh));

		if (lines->held)
			lines->held = lines->at;
		lines->at += start;
		if (newline)
			return newline;
	}
	/* Where the input broke off, what is left is only a part of a line. */
	if (lines->problem || lines->at == lines->end ||
	    (lines->input && lines->input->ending != SOURCE_ENDED))
		return NULL;
	lines->unterminated = true;
	return lines->end;
}

const uint8_t *
find_line_start(const uint8_t *bytes, size_t size)
{
	const uint8_t *newline = memchr(bytes, '\n', size);

	return newline && !memchr(bytes, '\0', size) ? newline + 1 : NULL;
}
