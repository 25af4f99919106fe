#include "dial9_wire.h"

#include "base/bytes.h"

enum tag {
	TAG_SCHEMA = 1,
	TAG_EVENT,
	TAG_STRINGS,
	TAG_STACKS,
	TAG_TIME,
};

static void
put(struct batch *batch, uint64_t value, size_t size)
{
	uint8_t bytes[sizeof(value)];

	store_u64(bytes, value);
	buffer_append(&batch->bytes, bytes, size);
}

static void
put_text(struct batch *batch, const char *text, size_t length_size)
{
	put(batch, strlen(text), length_size);
	buffer_add(&batch->bytes, text);
}

static void
put_tag(struct batch *batch, enum tag tag)
{
	if (batch->bytes.size == 0)
		buffer_append(&batch->bytes, "TRC\0\1", 5);
	put(batch, tag, 1);
}

/* Starts a pool frame of one entry, and returns the entry's id. */
static uint64_t
start_entry(struct batch *batch, enum tag tag, struct map *pool, uint64_t hash)
{
	map_put(pool, hash, pool->count + 1);
	put_tag(batch, tag);
	put(batch, 1, 4);
	put(batch, pool->count, 4);
	return pool->count;
}

uint64_t
batch_string(struct batch *batch, const char *text)
{
	uint64_t hash = hash_bytes(text, strlen(text)), id = map_get(&batch->strings, hash);

	if (!id) {
		id = start_entry(batch, TAG_STRINGS, &batch->strings, hash);
		put_text(batch, text, 4);
	}
	return id;
}

uint64_t
batch_stack(struct batch *batch, const uint64_t *addresses, size_t depth)
{
	uint64_t hash = hash_bytes(addresses, depth * sizeof(*addresses));
	uint64_t id = map_get(&batch->stacks, hash);

	if (!id) {
		id = start_entry(batch, TAG_STACKS, &batch->stacks, hash);
		put(batch, depth, 4);
		for (size_t i = 0; i < depth; i++)
			put(batch, addresses[i], 8);
	}
	return id;
}

static void
define_schema(struct batch *batch, const struct wire_schema *schema)
{
	size_t count = 0;

	while (schema->fields[count].name)
		count++;
	put_tag(batch, TAG_SCHEMA);
	put(batch, schema->id, 2);
	put_text(batch, schema->name, 2);
	put(batch, 1, 1);
	put(batch, count, 2);
	for (size_t i = 0; i < count; i++) {
		put_text(batch, schema->fields[i].name, 2);
		put(batch, (uint64_t) schema->fields[i].type, 1);
	}
	batch->schemas_defined |= UINT64_C(1) << schema->id;
}

static void
put_string_map(struct batch *batch, const char *const *texts)
{
	size_t count = 0;

	while (texts[count])
		count++;
	put(batch, count / 2, 4);
	for (size_t i = 0; i < count; i++)
		put_text(batch, texts[i], 4);
}

static void
put_value(struct batch *batch, int type, uint64_t value)
{
	if (type & WIRE_OPTIONAL) {
		put(batch, value != ABSENT, 1);
		if (value == ABSENT)
			return;
	}
	switch (type & ~WIRE_OPTIONAL) {
	case WIRE_VARINT:
		for (; value >= 0x80; value >>= 7)
			put(batch, value | 0x80, 1);
		/* fall through */
	case WIRE_BOOL:
	case WIRE_U8:
		put(batch, value, 1);
		break;
	case WIRE_STRING_MAP:
		put_string_map(batch, (const char *const *) (uintptr_t) value);
		break;
	default:
		put(batch, value, 4);
	}
}

void
batch_event(struct batch *batch, const struct wire_schema *schema, uint64_t time,
	    const uint64_t *values)
{
	if (!(batch->schemas_defined >> schema->id & 1))
		define_schema(batch, schema);
	if (time - batch->time >= 1 << 24) {
		put_tag(batch, TAG_TIME);
		put(batch, time, 8);
		batch->time = time;
	}
	put_tag(batch, TAG_EVENT);
	put(batch, schema->id, 2);
	put(batch, time - batch->time, 3);
	batch->time = time;
	for (const struct wire_field *field = schema->fields; field->name; field++)
		put_value(batch, field->type, *values++);
}

void
batch_flush(struct batch *batch, FILE *stream)
{
	fwrite(buffer_text(&batch->bytes), 1, batch->bytes.size, stream);
	buffer_free(&batch->bytes);
	map_free(&batch->strings);
	map_free(&batch->stacks);
	*batch = (struct batch){ 0 };
}
