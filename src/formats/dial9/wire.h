/* dial9's TRC wire format: self-describing events, with no idea of what they mean.
 *
 * A stream is frames with a tag and no length. A header starts each thread's batch and forgets the
 * schemas, the string and stack pools and the time base. Pooled values are interned only when they
 * are asked for, so events that are not kept cost no memory. */
#ifndef TRAWL_FORMATS_DIAL9_WIRE_H
#define TRAWL_FORMATS_DIAL9_WIRE_H

#include "base/buffer.h"
#include "io/input.h"
#include "model/part.h"

#define WIRE_MAGIC "TRC"

enum {
	WIRE_MOST_FIELDS = 1024,
	WIRE_MOST_NESTING = 64,
	WIRE_LARGEST_FRAME = 64 << 20,
};

enum wire_type {
	WIRE_I64 = 1,
	WIRE_F64,
	WIRE_BOOL,
	WIRE_STRING,
	WIRE_BYTES,
	WIRE_POOLED_STACK,
	WIRE_POOLED_STRING,
	WIRE_STACK,
	WIRE_VARINT,
	WIRE_STRING_MAP,
	WIRE_U8,
	WIRE_U16,
	WIRE_U32,
	WIRE_LIST,
	WIRE_MAP,
	WIRE_OPTIONAL = 0x80,
};

struct wire_field {
	string_id name;
	string_id unit, role; /* From annotations. */
	uint8_t type;
	bool optional;
	uint8_t size; /* See wire_size(). */

	/* In the current event: the number, or NONE if absent. Other types are read by the
	 * functions below. */
	int64_t value;
};

struct wire_schema {
	string_id name;
	uint16_t id;
	bool timed;
	void *meaning;  /* The caller's, to be free()d whenever the schema changes. */
	uint64_t count; /* The caller's tally of events, which goes to the part's record counts. */
	size_t field_count;
	struct wire_field fields[];
};

struct wire_pooled {
	size_t offset; /* Of its count and contents in the pool's bytes. */
	uint32_t interned;
};

struct wire_pool {
	/* From an id to its place in `entries`, plus one. Recorders count their ids up from 0, so
	 * the map holds only those that jump ahead. */
	ARRAY(size_t) places;
	struct map stray_places;
	ARRAY(struct wire_pooled) entries;
	struct buffer bytes;
};

enum wire_result {
	WIRE_EVENT,
	WIRE_END,
	WIRE_CUT,
	WIRE_DAMAGED,
};

struct wire {
	struct input *input;
	struct part *part;

	struct wire_schema *schema; /* Of the current event. */
	int64_t time;               /* Of the last event that had one. */
	const uint8_t *frame;
	struct error damage;
	uint64_t batch_offset; /* Of the last header. */

	ARRAY(struct wire_schema *) schemas_by_id;
	ARRAY(uint16_t) schema_ids;
	struct wire_pool strings, stacks;
	struct map chains; /* From the hash of a callchain to its stack. */
};

/* A wire starts zeroed, but for `input` and `part`. */
void wire_free(struct wire *wire);

/* Reads up to the next event. After WIRE_CUT or WIRE_DAMAGED the input is at the bad frame. */
enum wire_result wire_next(struct wire *wire);

/* The first bytes that look like a header, though they could be in a string; or NULL. */
const uint8_t *wire_find_header(const uint8_t *bytes, size_t size);

/* Moves past damage to the next header. Returns false if there is none. */
bool wire_recover(struct wire *wire);

bool wire_is_integer(enum wire_type type);

/* wire_string's helper. */
string_id wire_intern(struct wire *wire, const struct wire_field *field);

static inline struct wire_pooled *
wire_find_pooled(const struct wire_pool *pool, uint64_t id)
{
	size_t place = id < pool->places.count ? pool->places.items[id] : 0;

	if (!place)
		place = map_get(&pool->stray_places, id);
	return place ? &pool->entries.items[place - 1] : NULL;
}

/* A field of the current event as text, whatever its type; 0 if absent. */
static inline string_id
wire_string(struct wire *wire, const struct wire_field *field)
{
	const struct wire_pooled *entry =
		field->type == WIRE_POOLED_STRING
			? wire_find_pooled(&wire->strings, (uint64_t) field->value)
			: NULL;

	if (entry && entry->interned)
		return entry->interned;
	return field->value == NONE ? 0 : wire_intern(wire, field);
}

/* A field as a stack of addresses; 0 if absent or no stack. */
stack_id wire_stack(struct wire *wire, const struct wire_field *field);

/* Calls `visit` with each key and value of a string map. */
void wire_each_pair(struct wire *wire, const struct wire_field *field,
		    void (*visit)(void *context, string_id key, string_id value), void *context);

struct address wire_address(uint64_t value);

#endif
