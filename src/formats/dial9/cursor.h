/* Bounds-checked reading within one frame. Running out sets `at` past `end`, after which every
 * read gives zeros, so a caller need only check once it has finished. */
#ifndef TRAWL_FORMATS_DIAL9_CURSOR_H
#define TRAWL_FORMATS_DIAL9_CURSOR_H

#include "formats/dial9/wire.h"

struct cursor {
	const uint8_t *at, *end;
};

static inline bool
cursor_ran_out(const struct cursor *cursor)
{
	return cursor->at > cursor->end;
}

/* Steps over `size` bytes and returns them. The input's padding makes a word there readable. */
static inline const uint8_t *
cursor_take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *taken = cursor->at;

	if (cursor_ran_out(cursor) || size > (uint64_t) (cursor->end - cursor->at))
		return cursor->at = cursor->end + 1;
	cursor->at += size;
	return taken;
}

static inline uint8_t
cursor_u8(struct cursor *cursor)
{
	return *cursor_take(cursor, 1);
}

static inline uint16_t
cursor_u16(struct cursor *cursor)
{
	return load_u16(cursor_take(cursor, 2));
}

static inline uint32_t
cursor_u32(struct cursor *cursor)
{
	return load_u32(cursor_take(cursor, 4));
}

static inline uint64_t
cursor_varint(struct cursor *cursor)
{
	uint64_t value;
	const uint8_t *after = load_varint(cursor->at, &value);

	cursor->at = MIN(after, cursor->end + 1);
	return value;
}

/* The bytes in a value of a type, or 0 if that varies. */
static inline uint8_t
wire_size(enum wire_type type)
{
	switch (type) {
	case WIRE_U8:
	case WIRE_BOOL:
		return 1;
	case WIRE_U16:
		return 2;
	case WIRE_U32:
	case WIRE_POOLED_STACK:
	case WIRE_POOLED_STRING:
		return 4;
	case WIRE_I64:
	case WIRE_F64:
		return 8;
	default:
		return 0;
	}
}

/* A number of one to eight bytes. */
static inline int64_t
load_number(const uint8_t *bytes, unsigned size)
{
	return (int64_t) (load_u64(bytes) & UINT64_MAX >> (64 - size * 8));
}

/* A value of a type that is a number or a pool id. */
static inline int64_t
cursor_number(struct cursor *cursor, enum wire_type type)
{
	uint8_t size = wire_size(type);

	return size ? load_number(cursor_take(cursor, size), size)
		    : (int64_t) cursor_varint(cursor);
}

static inline bool
wire_is_sized(enum wire_type type)
{
	return (1U << type) & (1U << WIRE_STRING | 1U << WIRE_BYTES | 1U << WIRE_STACK |
			       1U << WIRE_STRING_MAP | 1U << WIRE_LIST | 1U << WIRE_MAP);
}

static inline bool
wire_is_type(unsigned type)
{
	return type >= WIRE_I64 && type <= WIRE_MAP;
}

/* Steps over a value of any type, appending it to `text` unless that is NULL. Returns false, with
 * the wire's `damage` set, if it is malformed. */
bool wire_walk(struct wire *wire, struct cursor *cursor, enum wire_type type, struct buffer *text);

#endif
