/* The frames of a stream. values.c reads what is in an event's fields. */
#include "formats/dial9/cursor.h"

#include <inttypes.h>

enum tag {
	TAG_SCHEMA = 1,
	TAG_EVENT,
	TAG_STRING_POOL,
	TAG_STACK_POOL,
	TAG_TIME_RESET,
	TAG_ANNOTATIONS,
	TAG_HEADER = 'T',
};

enum {
	DELTA_SIZE = 3,
	LONGEST_ID_JUMP = 64,
};

static const uint8_t header[] = { 'T', 'R', 'C', 0, 1 };

static void
drop_schema(struct wire *wire, struct wire_schema *schema)
{
	if (schema->count > 0)
		part_count_records(wire->part, schema->name, schema->count);
	wire->schemas_by_id.items[schema->id] = NULL;
	free(schema->meaning);
	free(schema);
}

static void
clear_pool(struct wire_pool *pool)
{
	map_free(&pool->stray_places);
	pool->places.count = pool->entries.count = 0;
	buffer_truncate(&pool->bytes, 0);
}

static void
free_pool(struct wire_pool *pool)
{
	array_free(&pool->places);
	array_free(&pool->entries);
	buffer_free(&pool->bytes);
}

static void
start_batch(struct wire *wire)
{
	array_each (id, &wire->schema_ids)
		drop_schema(wire, wire->schemas_by_id.items[*id]);
	wire->schema_ids.count = 0;
	clear_pool(&wire->strings);
	clear_pool(&wire->stacks);
	wire->time = 0;
}

void
wire_free(struct wire *wire)
{
	start_batch(wire);
	array_free(&wire->schemas_by_id);
	array_free(&wire->schema_ids);
	free_pool(&wire->strings);
	free_pool(&wire->stacks);
	map_free(&wire->chains);
}

static inline struct wire_schema *
schema_of(const struct wire *wire, uint64_t id)
{
	return id < wire->schemas_by_id.count ? wire->schemas_by_id.items[id] : NULL;
}

static string_id
take_string(struct wire *wire, struct cursor *cursor, size_t size)
{
	const uint8_t *bytes = cursor_take(cursor, size);

	return cursor_ran_out(cursor) ? 0 : strings_intern(&wire->part->strings, bytes, size);
}

/* The frame readers return false on damage, and change nothing that matters if the cursor runs
 * out, since the frame will be read again when more of it has come. */

static bool
read_header(struct wire *wire, struct cursor *cursor)
{
	const uint8_t *rest = cursor_take(cursor, sizeof(header) - 1);

	if (cursor_ran_out(cursor))
		return true;
	if (memcmp(rest, header + 1, sizeof(header) - 2) != 0)
		return fail(&wire->damage, "a malformed header");
	if (rest[sizeof(header) - 2] != header[sizeof(header) - 1])
		return fail(&wire->damage, "TRC version %d, where only 1 is known",
			    rest[sizeof(header) - 2]);
	start_batch(wire);
	wire->batch_offset = input_offset(wire->input);
	return true;
}

static void
define_schema(struct wire *wire, struct wire_schema *schema)
{
	struct wire_schema *old = schema_of(wire, schema->id);

	if (old) {
		/* Repeating a schema does not take back its annotations. */
		for (size_t i = 0; i < MIN(old->field_count, schema->field_count); i++) {
			if (old->name != schema->name ||
			    old->fields[i].name != schema->fields[i].name)
				continue;
			schema->fields[i].unit = old->fields[i].unit;
			schema->fields[i].role = old->fields[i].role;
		}
		drop_schema(wire, old);
	} else {
		array_push(&wire->schema_ids, schema->id);
	}
	array_extend(&wire->schemas_by_id, (size_t) schema->id + 1);
	wire->schemas_by_id.items[schema->id] = schema;
}

static bool
read_schema(struct wire *wire, struct cursor *cursor)
{
	uint16_t id = cursor_u16(cursor);
	string_id name = take_string(wire, cursor, cursor_u16(cursor));
	bool timed = cursor_u8(cursor), sound = true;
	size_t count = cursor_u16(cursor);

	if (count > WIRE_MOST_FIELDS)
		return fail(&wire->damage, "a schema of %zu fields, over the limit of %d", count,
			    WIRE_MOST_FIELDS);

	struct wire_schema *schema = allocate(1, sizeof(*schema) + count * sizeof(*schema->fields));

	*schema = (struct wire_schema){
		.name = name, .id = id, .timed = timed, .field_count = count
	};
	for (struct wire_field *field = schema->fields; sound && field < schema->fields + count;
	     field++) {
		field->name = take_string(wire, cursor, cursor_u16(cursor));
		field->type = cursor_u8(cursor);
		field->optional = field->type & WIRE_OPTIONAL;
		field->type &= WIRE_OPTIONAL - 1;
		field->size = wire_size(field->type);
		sound = wire_is_type(field->type) ||
			fail(&wire->damage, "a schema with the unknown field type %d", field->type);
	}
	if (sound && !cursor_ran_out(cursor))
		define_schema(wire, schema);
	else
		free(schema);
	return sound;
}

static void
place_last_entry(struct wire_pool *pool, size_t id)
{
	if (id >= pool->places.count + LONGEST_ID_JUMP) {
		map_put(&pool->stray_places, id, pool->entries.count);
		return;
	}
	array_extend(&pool->places, id + 1);
	pool->places.items[id] = pool->entries.count;
}

static bool
read_pool(struct wire_pool *pool, struct cursor *cursor, size_t item_size)
{
	uint32_t count = cursor_u32(cursor);
	struct cursor again = *cursor;

	for (uint32_t i = 0; i < count && !cursor_ran_out(cursor); i++) {
		cursor_u32(cursor);
		cursor_take(cursor, (uint64_t) cursor_u32(cursor) * item_size);
	}
	for (uint32_t i = 0; i < count && !cursor_ran_out(cursor); i++) {
		uint32_t id = cursor_u32(&again);
		size_t size = sizeof(uint32_t) + load_u32(again.at) * item_size;

		array_push(&pool->entries, (struct wire_pooled){ .offset = pool->bytes.size });
		place_last_entry(pool, id);
		buffer_append(&pool->bytes, cursor_take(&again, size), size);
	}
	return true;
}

static bool
read_time_reset(struct wire *wire, struct cursor *cursor)
{
	uint64_t time = (uint64_t) cursor_number(cursor, WIRE_I64);

	if (time >= TIME_LIMIT - HOUR)
		return fail(&wire->damage, "the impossible time %" PRIu64, time);
	if (!cursor_ran_out(cursor))
		wire->time = (int64_t) time;
	return true;
}

static bool
read_annotations(struct wire *wire, struct cursor *cursor)
{
	struct wire_schema *schema = schema_of(wire, cursor_varint(cursor));

	for (size_t count = cursor_u16(cursor); count > 0; count--) {
		size_t place = cursor_u16(cursor);
		string_id key = take_string(wire, cursor, cursor_u16(cursor));
		string_id value = take_string(wire, cursor, cursor_u32(cursor));
		const char *key_text = strings_text(&wire->part->strings, key);

		if (!schema || place >= schema->field_count || cursor_ran_out(cursor))
			continue;
		if (strcmp(key_text, "unit") == 0)
			schema->fields[place].unit = value;
		else if (strcmp(key_text, "dial9.role") == 0)
			schema->fields[place].role = value;
		free(schema->meaning);
		schema->meaning = NULL;
	}
	return true;
}

/* Kept out of line, so that the loop over events has the registers to itself. */
__attribute__((noinline)) static bool
read_other_frame(struct wire *wire, struct cursor *cursor, enum tag tag)
{
	switch (tag) {
	case TAG_HEADER:
		return read_header(wire, cursor);
	case TAG_SCHEMA:
		return read_schema(wire, cursor);
	case TAG_STRING_POOL:
		return read_pool(&wire->strings, cursor, 1);
	case TAG_STACK_POOL:
		return read_pool(&wire->stacks, cursor, sizeof(uint64_t));
	case TAG_TIME_RESET:
		return read_time_reset(wire, cursor);
	case TAG_ANNOTATIONS:
		return read_annotations(wire, cursor);
	default:
		return fail(&wire->damage, "the unknown frame tag 0x%02x", tag);
	}
}

/* No number is longer than the input's padding, so the bounds are checked only between them. */
static inline bool
read_event(struct wire *wire, struct cursor *cursor)
{
	const uint8_t *at = cursor->at + sizeof(uint16_t), *end = cursor->end;
	uint16_t id = load_u16(cursor->at);
	struct wire_schema *schema = schema_of(wire, id);

	if (!schema) {
		cursor_u16(cursor);
		return fail(&wire->damage, "an event of the undefined type %d", id);
	}

	struct wire_field *field = schema->fields, *last = field + schema->field_count;
	int64_t delta = 0;

	if (__builtin_expect(schema->timed, true)) {
		delta = load_number(at, DELTA_SIZE);
		at += DELTA_SIZE;
	}
	for (; field < last && at <= end; field++) {
		if (field->optional && !*at++) {
			field->value = NONE;
		} else if (field->type == WIRE_VARINT) {
			at = load_varint(at, (uint64_t *) &field->value);
		} else if (field->size) {
			field->value = load_number(at, field->size);
			at += field->size;
		} else {
			field->value = at - wire->frame;
			cursor->at = at;
			if (!wire_walk(wire, cursor, field->type, NULL))
				return false;
			at = cursor->at;
		}
	}
	cursor->at = at;
	wire->schema = schema;
	if (at <= end)
		wire->time = MIN(wire->time + delta, TIME_LIMIT - 1);
	return true;
}

const uint8_t *
wire_find_header(const uint8_t *bytes, size_t size)
{
	return memmem(bytes, size, header, sizeof(header));
}

static const uint8_t *
find_header(const struct input *input)
{
	return input_size(input) > 1 ? wire_find_header(input->at + 1, input_size(input) - 1)
				     : NULL;
}

/* The frame goes on past the window. Doubling it keeps the rereading linear. */
__attribute__((noinline)) static enum wire_result
fetch_more(struct wire *wire)
{
	struct input *input = wire->input;
	size_t had = input_size(input);

	if (had > WIRE_LARGEST_FRAME) {
		fail(&wire->damage, "a frame over the limit of %d MiB", WIRE_LARGEST_FRAME >> 20);
		return WIRE_DAMAGED;
	}
	input_want(input, had * 2 + 1);
	if (input_size(input) > had)
		return WIRE_EVENT;
	if (!find_header(input))
		return had > 0 ? WIRE_CUT : WIRE_END;
	fail(&wire->damage, "a frame that runs on past the end of the file");
	return WIRE_DAMAGED;
}

enum wire_result
wire_next(struct wire *wire)
{
	struct input *input = wire->input;

	for (;;) {
		struct cursor cursor = { input->at + 1, input->end };
		enum tag tag = *(wire->frame = input->at);
		bool sound = tag == TAG_EVENT ? read_event(wire, &cursor)
					      : cursor_ran_out(&cursor) ||
							read_other_frame(wire, &cursor, tag);

		if (cursor_ran_out(&cursor)) {
			enum wire_result result = fetch_more(wire);

			if (result != WIRE_EVENT)
				return result;
			continue;
		}
		if (!sound)
			return WIRE_DAMAGED;
		input->at = cursor.at;
		if (tag == TAG_EVENT)
			return WIRE_EVENT;
	}
}

bool
wire_recover(struct wire *wire)
{
	struct input *input = wire->input;
	const uint8_t *found;

	while (!(found = find_header(input))) {
		input->at = input->end - MIN(input_size(input), sizeof(header));
		if (!input_more(input))
			return false;
	}
	input->at = found;
	return true;
}
