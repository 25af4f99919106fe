#include "io/json_writer.h"

#include "base/memory.h"
#include "base/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistr.h>
#include <yajl/yajl_gen.h>

struct json {
	yajl_gen generator;
	FILE *stream;
	enum json_layout layout;
	bool in_string;
};

static void
write_escape(FILE *stream, ucs4_t code)
{
	uint16_t units[2];
	int count = u16_uctomb(units, code, COUNT_OF(units));

	for (int i = 0; i < count; i++)
		fprintf(stream, "\\u%04x", units[i]);
}

/* yajl escapes only the C0 controls, and passes on all other bytes as they come. */
static void
write_text(void *context, const char *text, size_t size)
{
	const struct json *json = context;
	const uint8_t *next = (const uint8_t *) text, *end = next + size;

	if (json->layout == JSON_LINES && !json->in_string && size == 1 && *text == '{')
		putc_unlocked('\n', json->stream);
	while (next < end) {
		ucs4_t code;

		next += u8_mbtouc(&code, next, (size_t) (end - next));
		if (code <= '~')
			putc_unlocked((int) code, json->stream);
		else
			write_escape(json->stream, code);
	}
}

struct json *
json_begin(FILE *stream, enum json_layout layout)
{
	struct json *json = allocate(1, sizeof(*json));

	*json = (struct json){ yajl_gen_alloc(NULL), stream, layout, false };
	yajl_gen_config(json->generator, yajl_gen_print_callback, write_text, json);
	yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
	yajl_gen_config(json->generator, yajl_gen_beautify, layout == JSON_INDENTED);
	return json;
}

void
json_end(struct json *json)
{
	if (json->layout != JSON_INDENTED)
		putc('\n', json->stream);
	yajl_gen_free(json->generator);
	free(json);
}

void
json_open_object(struct json *json)
{
	yajl_gen_map_open(json->generator);
}

void
json_close_object(struct json *json)
{
	yajl_gen_map_close(json->generator);
}

void
json_open_array(struct json *json)
{
	yajl_gen_array_open(json->generator);
}

void
json_close_array(struct json *json)
{
	yajl_gen_array_close(json->generator);
}

void
json_string(struct json *json, const char *text)
{
	json->in_string = true;
	yajl_gen_string(json->generator, (const unsigned char *) text, strlen(text));
	json->in_string = false;
}

void
json_integer(struct json *json, int64_t value)
{
	yajl_gen_integer(json->generator, value);
}

void
json_unsigned(struct json *json, uint64_t value)
{
	char text[sizeof("18446744073709551615")];

	yajl_gen_number(json->generator, text,
			(size_t) snprintf(text, sizeof(text), "%" PRIu64, value));
}

void
json_boolean(struct json *json, bool value)
{
	yajl_gen_bool(json->generator, value);
}

void
json_null(struct json *json)
{
	yajl_gen_null(json->generator);
}

void
json_number(struct json *json, double value)
{
	char digits[32];

	if (!isfinite(value))
		json_null(json);
	else if (value == floor(value) && fabs(value) < 0x1p63)
		json_integer(json, (int64_t) value);
	else
		yajl_gen_number(json->generator, digits,
				(size_t) snprintf(digits, sizeof(digits), "%.15g", value));
}

void
json_put_text(struct json *json, const char *key, const char *text)
{
	json_string(json, key);
	if (text)
		json_string(json, text);
	else
		json_null(json);
}

void
json_put_integer(struct json *json, const char *key, int64_t value)
{
	json_string(json, key);
	if (value == NONE)
		json_null(json);
	else
		json_integer(json, value);
}

void
json_put_number(struct json *json, const char *key, double value)
{
	json_string(json, key);
	json_number(json, value);
}
