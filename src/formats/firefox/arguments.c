/* The values that Firefox's JavaScript tracer records for each call. */
#include "formats/firefox/profile.h"

enum {
	BUFFER_VERSION = 2,
	MOST_ARGUMENTS = 4,
	OUT_OF_LINE = 15, /* As a number's flags: the number follows. */
};

enum value_type {
	TYPE_DOUBLE = 0,
	TYPE_INTEGER = 1,
	TYPE_BOOLEAN = 2,
	TYPE_UNDEFINED = 3,
	TYPE_NULL = 4,
	TYPE_STRING = 6,
	TYPE_SYMBOL = 7,
	TYPE_BIG_INTEGER = 9,
	TYPE_OBJECT = 12,
};

enum object_kind {
	OBJECT_FUNCTION = 3,
	OBJECT_BOXED = 4,
};

enum encoding {
	LATIN_1,
	UTF_16,
	UTF_8,
};

struct decoder {
	struct profile *profile;
	const struct traced_values *values;
	size_t at; /* Beyond the end, if a value was cut short. */
};

static void
decode_base64(struct buffer *out, const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned bits = 0, count = 0;

	for (const char *digit; *text && (digit = strchr(digits, *text)); text++) {
		bits = (bits << 6 | (unsigned) (digit - digits)) & 0xffff;
		if ((count += 6) >= 8) {
			count -= 8;
			buffer_append(out, &(uint8_t){ (uint8_t) (bits >> count) }, 1);
		}
	}
}

void
traced_values_read(struct traced_values *values, const struct thread *thread)
{
	const struct profile *profile = thread->profile;
	struct cursor shapes = value_items(member(profile, thread->object, "tracedObjectShapes"));
	struct value text = either(member(profile, thread->object, "tracedValuesBuffer"),
				   member(profile, thread->object, "tracedValues"));

	decode_base64(&values->bytes, text_of(profile, string_of(text)));
	if (values->bytes.size < 4 || load_u32(values->bytes.bytes) != BUFFER_VERSION)
		buffer_truncate(&values->bytes, 0);
	while (cursor_more(&shapes))
		array_push(&values->classes, string_of(value_item(cursor_next(&shapes), 0)));
}

void
traced_values_free(struct traced_values *values)
{
	buffer_free(&values->bytes);
	array_free(&values->classes);
}

/* A little-endian number. */
static uint64_t
take(struct decoder *decoder, size_t size)
{
	const struct buffer *bytes = &decoder->values->bytes;
	uint64_t number = 0;

	for (size_t i = 0; i < size; i++, decoder->at++)
		if (decoder->at < bytes->size)
			number |= (uint64_t) (uint8_t) bytes->bytes[decoder->at] << 8 * i;
	return number;
}

static void
describe_string(struct decoder *decoder, const char *before, const char *after)
{
	struct buffer *text = &decoder->profile->text;
	unsigned header = (unsigned) take(decoder, 2), encoding = header >> 14;

	buffer_add(text, before);
	for (unsigned left = header & 0x3fff; left > 0 && decoder->at < decoder->values->bytes.size;
	     left--) {
		unsigned unit = (unsigned) take(decoder, encoding == UTF_16 ? 2 : 1);

		if (unit == '"' || unit == '\\')
			buffer_printf(text, "\\%c", unit);
		else if (unit < ' ' || (unit > '~' && encoding != UTF_8))
			buffer_printf(text, "\\u%04x", unit);
		else
			buffer_append(text, &(uint8_t){ (uint8_t) unit }, 1);
	}
	buffer_add(text, after);
}

static void
describe_object(struct decoder *decoder)
{
	const struct ids *classes = &decoder->values->classes;
	uint64_t kind = take(decoder, 1);

	if (kind == OBJECT_FUNCTION) {
		describe_string(decoder, "function ", "");
		return;
	}

	uint64_t shape = kind == OBJECT_BOXED ? UINT64_MAX : take(decoder, 4);

	buffer_add(&decoder->profile->text,
		   shape < classes->count && classes->items[shape]
			   ? text_of(decoder->profile, classes->items[shape])
			   : "Object");
}

/* Returns whether the next value can be found: an object's preview is of no stated length. */
static bool
describe_value(struct decoder *decoder)
{
	struct buffer *text = &decoder->profile->text;
	int header = (int) take(decoder, 1), flags = header >> 4;

	switch (header & 15) {
	case TYPE_DOUBLE:
		buffer_printf(text, "%.15g",
			      flags == OUT_OF_LINE ? real_from_bits((int64_t) take(decoder, 8))
						   : 0);
		return true;
	case TYPE_INTEGER:
		buffer_printf(text, "%d",
			      flags == OUT_OF_LINE ? (int32_t) take(decoder, 4) : flags - 1);
		return true;
	case TYPE_BOOLEAN:
		buffer_add(text, flags ? "true" : "false");
		return true;
	case TYPE_UNDEFINED:
		buffer_add(text, "undefined");
		return true;
	case TYPE_NULL:
		buffer_add(text, "null");
		return true;
	case TYPE_STRING:
		describe_string(decoder, "\"", "\"");
		return true;
	case TYPE_SYMBOL:
		if (flags & 1)
			buffer_add(text, "Symbol()");
		else
			describe_string(decoder, "Symbol(\"", "\")");
		return true;
	case TYPE_BIG_INTEGER:
		describe_string(decoder, "", "n");
		return true;
	case TYPE_OBJECT:
		describe_object(decoder);
		return false;
	default:
		buffer_add(text, "?");
		return false;
	}
}

string_id
describe_arguments(struct profile *profile, const struct traced_values *values, double offset)
{
	if (!(offset >= 0 && offset < (double) values->bytes.size))
		return 0;

	struct decoder decoder = { profile, values, (size_t) offset };
	uint64_t count = take(&decoder, 4), shown = 0;

	for (bool goes_on = true; goes_on && shown < MIN(count, MOST_ARGUMENTS); shown++) {
		buffer_add(&profile->text, shown > 0 ? ", " : "");
		goes_on = describe_value(&decoder);
	}
	buffer_add(&profile->text, shown < count ? ", ..." : "");
	if (decoder.at > values->bytes.size)
		buffer_truncate(&profile->text, 0);
	return intern_scratch(profile);
}
