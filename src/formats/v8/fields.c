#include "formats/v8/fields.h"

#include "model/part.h"

enum {
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_BITS = 10,
	REPLACEMENT_CHARACTER = 0xfffd,
};

/* Each digit's value plus one. */
static const uint8_t hex_digits[256] = {
	['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, /* */
	['A'] = 11, 12, 13, 14, 15, 16,              /* */
	['a'] = 11, 12, 13, 14, 15, 16,
};

static int
refuse(struct fields *fields, const char *problem)
{
	if (!fields->problem)
		fields->problem = problem;
	fields->rest.at = fields->rest.end;
	fields->ended = true;
	return 0;
}

struct line
take_rest(struct fields *fields)
{
	struct line text = fields->rest;

	if (fields->ended)
		refuse(fields, "a field is missing");
	fields->rest.at = text.end;
	fields->ended = true;
	return text;
}

struct line
take_text(struct fields *fields)
{
	struct line text = { fields->rest.at,
			     memchr(fields->rest.at, ',', line_size(fields->rest)) };

	if (!text.end)
		return take_rest(fields);
	fields->rest.at = text.end + 1;
	return text;
}

int64_t
take_number(struct fields *fields)
{
	struct line text = take_text(fields);
	bool negative = scan_prefix(&text, "-");
	int64_t value;

	if (!line_decimal(text, &value))
		return refuse(fields, "a field is not a number");
	return negative ? -value : value;
}

int64_t
take_time(struct fields *fields)
{
	int64_t time = take_number(fields);

	if (time < 0 || time >= TIME_LIMIT / 1000)
		return refuse(fields, "a time is out of range");
	return time * 1000;
}

uint64_t
scan_hex(struct line *text)
{
	const char *at = text->at;
	uint64_t value = 0;

	for (; at < text->end && hex_digits[(uint8_t) *at]; at++)
		value = value * 16 + hex_digits[(uint8_t) *at] - 1;
	text->at = at;
	return value;
}

uint32_t
scan_decimal(struct line *text)
{
	uint32_t value = 0;

	for (; text->at < text->end && is_digit(*text->at); text->at++)
		value = value * 10 + (uint32_t) (*text->at - '0');
	return value;
}

uint64_t
take_address(struct fields *fields)
{
	struct line *rest = &fields->rest;

	scan_prefix(rest, "0x");

	const char *digits = rest->at;
	uint64_t value = scan_hex(rest);

	fields->ended = rest->at == rest->end;
	if (rest->at == digits || rest->at - digits > 16 ||
	    (!fields->ended && !scan_prefix(rest, ",")))
		return (uint64_t) refuse(fields, "a field is not an address");
	return value;
}

struct line
scan_line(struct line *text)
{
	const char *newline = memchr(text->at, '\n', line_size(*text));
	struct line line = { text->at, newline ? newline : text->end };

	text->at = newline ? newline + 1 : text->end;
	return line;
}

/* A script that is run with an offset can have negative lines, which count as unknown. */
static bool
cut_number(struct line *text, uint32_t *value)
{
	const char *colon = memrchr(text->at, ':', line_size(*text));

	if (!colon)
		return false;

	struct line digits = { colon + 1, text->end };
	bool negative = scan_prefix(&digits, "-");
	int64_t number;

	if (!line_decimal(digits, &number))
		return false;
	*value = negative || number > INT32_MAX ? 0 : (uint32_t) number;
	text->end = colon;
	return true;
}

bool
cut_position(struct line *text, uint32_t *line, uint32_t *column)
{
	struct line rest = *text;

	if (cut_number(&rest, column) && cut_number(&rest, line)) {
		*text = rest;
		return true;
	}
	*line = *column = 0;
	return false;
}

static bool
scan_escape(struct line *text, const char *prefix, size_t count, uint32_t *code)
{
	if (line_size(*text) < 2 + count || !line_starts(*text, prefix))
		return false;

	struct line digits = { text->at + 2, text->at + 2 + count };

	*code = (uint32_t) scan_hex(&digits);
	if (digits.at == digits.end)
		text->at = digits.end;
	return digits.at == digits.end;
}

static uint32_t
join_surrogates(struct line *text, uint32_t unit)
{
	struct line rest = *text;
	uint32_t low;

	if (unit < HIGH_SURROGATE || unit >= LOW_SURROGATE + (1 << SURROGATE_BITS))
		return unit;
	if (unit >= LOW_SURROGATE || !scan_escape(&rest, "\\u", 4, &low) ||
	    low >> SURROGATE_BITS != LOW_SURROGATE >> SURROGATE_BITS)
		return REPLACEMENT_CHARACTER;
	*text = rest;
	return 0x10000 + ((unit - HIGH_SURROGATE) << SURROGATE_BITS) + low - LOW_SURROGATE;
}

/* A NUL would end the text for whatever shows it. */
static char *
put_character(char *out, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };

	code = code ? code : REPLACEMENT_CHARACTER;

	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = (char) (leads[more] | code >> 6 * more);
	while (more-- > 0)
		*out++ = (char) (0x80 | (code >> 6 * more & 0x3f));
	return out;
}

/* Writes no more bytes than it reads. */
static char *
put_escape(char *out, struct line *text, enum escapes escapes)
{
	uint32_t code;

	if (scan_prefix(text, "\\n")) {
		*out++ = '\n';
	} else if (scan_prefix(text, "\\x2C")) {
		*out++ = ',';
	} else if (scan_escape(text, "\\x", 2, &code)) {
		if (escapes == ESCAPED_LATIN1 || !code)
			return put_character(out, code);
		*out++ = (char) code;
	} else if (scan_escape(text, "\\u", 4, &code)) {
		return put_character(out, join_surrogates(text, code));
	} else {
		text->at += line_starts(*text, "\\\\") ? 2 : 1;
		*out++ = '\\';
	}
	return out;
}

struct line
unescape(struct buffer *room, struct line text, enum escapes escapes)
{
	const char *slash = memchr(text.at, '\\', line_size(text));

	if (!slash)
		return text;
	if (room->size < line_size(text)) {
		buffer_truncate(room, 0);
		buffer_append(room, text.at, line_size(text));
	}

	char *out = room->bytes;

	for (; slash; slash = memchr(text.at, '\\', line_size(text))) {
		out = mempcpy(out, text.at, (size_t) (slash - text.at));
		text.at = slash;
		out = put_escape(out, &text, escapes);
	}
	return (struct line){ room->bytes, mempcpy(out, text.at, line_size(text)) };
}
