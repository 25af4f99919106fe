/* A profile's JSON, packed. Its tables refer to one another and come in any order, so nothing can
 * be linked until all are read. Packed, with strings interned, it takes about half the room of its
 * text, and any container is stepped over at once.
 *
 * Asking a value for what it is not gives a null, so paths need no checks along the way. */
#ifndef TRAWL_FORMATS_FIREFOX_VALUE_H
#define TRAWL_FORMATS_FIREFOX_VALUE_H

#include "base/strings.h"

#include <stdbool.h>

/* The first byte of a packed value. */
enum tag {
	TAG_NULL,
	TAG_FALSE,
	TAG_TRUE,
	TAG_SHORT,  /* An unsigned 16-bit number follows. */
	TAG_LONG,   /* A signed 32-bit number. */
	TAG_REAL,   /* A double. */
	TAG_STRING, /* A 32-bit id. */
	TAG_ARRAY,  /* The 32-bit size of the items, and the items. */
	TAG_OBJECT, /* The size, its 64-bit offset in the file, and pairs of a key's id and a value.
		     */
	TAG_TINY,   /* This and above stand for the numbers from -1 on. */
};

enum {
	ARRAY_HEADER = 1 + 4,
	OBJECT_HEADER = 1 + 4 + 8,
};

enum value_kind {
	VALUE_NULL,
	VALUE_BOOLEAN,
	VALUE_NUMBER,
	VALUE_STRING,
	VALUE_ARRAY,
	VALUE_OBJECT,
};

/* A zeroed value is null. */
struct value {
	enum value_kind kind;
	union {
		string_id string;
		uint32_t size; /* Of a container's `bytes`. */
	};
	union {
		double number; /* Of a boolean, 0 or 1. */
		const uint8_t *bytes;
	};
};

/* Unpacks the value at `*at` and steps over it. */
static inline struct value
value_unpack(const uint8_t **at)
{
	const uint8_t *bytes = *at;
	struct value value = { .kind = VALUE_NUMBER };

	*at = bytes + 1;
	switch (*bytes) {
	case TAG_NULL:
		return (struct value){ 0 };
	case TAG_FALSE:
	case TAG_TRUE:
		return (struct value){ .kind = VALUE_BOOLEAN, .number = *bytes == TAG_TRUE };
	case TAG_SHORT:
		value.number = load_u16(*at);
		*at += 2;
		return value;
	case TAG_LONG:
		value.number = (int32_t) load_u32(*at);
		*at += 4;
		return value;
	case TAG_REAL:
		value.number = real_from_bits((int64_t) load_u64(*at));
		*at += 8;
		return value;
	case TAG_STRING:
		*at += 4;
		return (struct value){ .kind = VALUE_STRING, .string = load_u32(bytes + 1) };
	case TAG_ARRAY:
	case TAG_OBJECT:
		value.kind = *bytes == TAG_ARRAY ? VALUE_ARRAY : VALUE_OBJECT;
		value.size = load_u32(bytes + 1);
		value.bytes = bytes + (*bytes == TAG_ARRAY ? ARRAY_HEADER : OBJECT_HEADER);
		*at = value.bytes + value.size;
		return value;
	default:
		value.number = *bytes - TAG_TINY - 1;
		return value;
	}
}

static inline double
number_or(struct value value, double otherwise)
{
	return value.kind == VALUE_NUMBER ? value.number : otherwise;
}

/* A number from 0 to 2^32 - 1, such as a line; anything else is 0. */
static inline uint32_t
natural(struct value value)
{
	double number = number_or(value, 0);

	return number > 0 && number <= UINT32_MAX ? (uint32_t) number : 0;
}

static inline string_id
string_of(struct value value)
{
	return value.kind == VALUE_STRING ? value.string : 0;
}

static inline bool
is_true(struct value value)
{
	return (value.kind == VALUE_BOOLEAN || value.kind == VALUE_NUMBER) && value.number != 0;
}

static inline struct value
either(struct value first, struct value second)
{
	return first.kind != VALUE_NULL ? first : second;
}

/* Walks an array's items, an object's members or a table's column. */
struct cursor {
	const uint8_t *at, *end;
	size_t place; /* If not 0, the items are rows, and this counts from 1 to the cell wanted. */
};

struct cursor value_items(struct value array);
struct cursor value_members(struct value object);

struct value value_item(struct value array, size_t index);

static inline bool
cursor_more(const struct cursor *cursor)
{
	return cursor->at != cursor->end;
}

/* The next item. Columns and rows may be short, so past the end come nulls. */
static inline __attribute__((always_inline)) struct value
cursor_next(struct cursor *cursor)
{
	struct value item = cursor_more(cursor) ? value_unpack(&cursor->at) : (struct value){ 0 };

	return cursor->place ? value_item(item, cursor->place - 1) : item;
}

/* A cursor some items further on, to tell what will be wanted from memory. */
static inline struct cursor
cursor_ahead(struct cursor cursor, int items)
{
	while (items-- > 0)
		cursor_next(&cursor);
	return cursor;
}

/* Steps to an object's next member. Returns false after the last. */
bool cursor_member(struct cursor *cursor, string_id *key, struct value *value);

struct value value_find(struct value object, string_id key);

/* Where an object begins in the file, or 0. */
uint64_t value_offset(struct value object);

#endif
