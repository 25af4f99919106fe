/* The values in an event's fields that are not plain numbers. */
#include "formats/dial9/cursor.h"

#include <inttypes.h>

/* A list or map being walked. */
struct container {
	uint64_t left, count; /* In values, of which a map has two an entry. */
	enum wire_type type;
};

bool
wire_is_integer(enum wire_type type)
{
	return type == WIRE_I64 || type == WIRE_VARINT || type == WIRE_BOOL ||
	       (type >= WIRE_U8 && type <= WIRE_U32);
}

struct address
wire_address(uint64_t value)
{
	/* x86-64 and arm64 both put the kernel at the very top. */
	return (struct address){ .value = value,
				 .flags = value >> 56 == 0xff ? FUNCTION_KERNEL : 0 };
}

static string_id
intern_counted(struct wire *wire, const void *counted)
{
	return strings_intern(&wire->part->strings, (const uint8_t *) counted + sizeof(uint32_t),
			      load_u32(counted));
}

static string_id
pooled_string(struct wire *wire, int64_t id)
{
	struct wire_pooled *entry = wire_find_pooled(&wire->strings, (uint64_t) id);

	if (!entry)
		return strings_add(&wire->part->strings, "[unknown string]");
	if (!entry->interned)
		entry->interned = intern_counted(wire, wire->strings.bytes.bytes + entry->offset);
	return entry->interned;
}

static stack_id
intern_chain(struct wire *wire, const void *counted)
{
	const uint8_t *addresses = (const uint8_t *) counted + sizeof(uint32_t);
	size_t depth = load_u32(counted);
	uint64_t hash = hash_bytes(addresses, depth * sizeof(uint64_t));
	stack_id stack = (stack_id) map_get(&wire->chains, hash);

	if (stack || depth == 0)
		return stack;
	while (depth-- > 0) {
		struct address address =
			wire_address(load_u64(addresses + depth * sizeof(uint64_t)));

		stack = stacks_push(&wire->part->stacks, stack,
				    part_address_frame(wire->part, address));
	}
	map_put(&wire->chains, hash, stack);
	return stack;
}

stack_id
wire_stack(struct wire *wire, const struct wire_field *field)
{
	if (field->value == NONE)
		return 0;
	if (field->type != WIRE_POOLED_STACK)
		return field->type == WIRE_STACK ? intern_chain(wire, wire->frame + field->value)
						 : 0;

	struct wire_pooled *entry = wire_find_pooled(&wire->stacks, (uint64_t) field->value);

	if (entry && !entry->interned)
		entry->interned = intern_chain(wire, wire->stacks.bytes.bytes + entry->offset);
	return entry ? entry->interned : 0;
}

static void
write_number(struct wire *wire, enum wire_type type, int64_t value, struct buffer *text)
{
	if (type == WIRE_POOLED_STRING) {
		string_id string = pooled_string(wire, value);

		buffer_add(text, strings_text(&wire->part->strings, string));
	} else if (type == WIRE_F64) {
		buffer_printf(text, "%.15g", real_from_bits(value));
	} else if (type == WIRE_BOOL) {
		buffer_add(text, value ? "true" : "false");
	} else {
		buffer_printf(text, type == WIRE_I64 ? "%" PRId64 : "%" PRIu64, value);
	}
}

static void
walk_run(struct cursor *cursor, enum wire_type type, struct buffer *text)
{
	size_t count = cursor_u32(cursor);
	const uint8_t *bytes =
		cursor_take(cursor, type == WIRE_STACK ? count * sizeof(uint64_t) : count);

	if (text && type == WIRE_STRING)
		buffer_append(text, bytes, count);
	for (size_t i = 0; text && type == WIRE_BYTES && i < count; i++)
		buffer_printf(text, "%02x", bytes[i]);
	for (size_t i = 0; text && type == WIRE_STACK && i < count; i++)
		buffer_printf(text, "%s0x%" PRIx64, i > 0 ? " " : "",
			      load_u64(bytes + i * sizeof(uint64_t)));
}

static void
punctuate(struct buffer *text, const char *mark)
{
	if (text)
		buffer_add(text, mark);
}

/* Steps to a container's next value and returns its type, or 0 if it is absent. */
static unsigned
next_in(struct container *container, struct cursor *cursor, struct buffer *text)
{
	bool is_second = container->type != WIRE_LIST && container->left % 2 == 1;

	if (container->left-- < container->count)
		punctuate(text, is_second ? ": " : ", ");
	if (container->type == WIRE_STRING_MAP)
		return WIRE_STRING;

	unsigned type = cursor_u8(cursor);

	if (type & WIRE_OPTIONAL && wire_is_type(type - WIRE_OPTIONAL))
		return cursor_u8(cursor) ? type - WIRE_OPTIONAL : 0;
	return type ? type : WIRE_OPTIONAL;
}

bool
wire_walk(struct wire *wire, struct cursor *cursor, enum wire_type outermost, struct buffer *text)
{
	struct container open[WIRE_MOST_NESTING];
	size_t depth = 0;

	for (unsigned type = outermost; !cursor_ran_out(cursor);
	     type = next_in(&open[depth - 1], cursor, text)) {
		if (type == 0) {
			punctuate(text, "null");
		} else if (!wire_is_type(type)) {
			return fail(&wire->damage, "a value of an unknown type");
		} else if (!wire_is_sized(type)) {
			int64_t value = cursor_number(cursor, type);

			if (text)
				write_number(wire, type, value, text);
		} else if (type == WIRE_STRING || type == WIRE_BYTES || type == WIRE_STACK) {
			walk_run(cursor, type, text);
		} else if (depth == WIRE_MOST_NESTING) {
			return fail(&wire->damage, "values nested over the limit of %d",
				    WIRE_MOST_NESTING);
		} else {
			uint64_t count =
				(uint64_t) cursor_u32(cursor) * (type == WIRE_LIST ? 1 : 2);

			open[depth++] = (struct container){ count, count, type };
			punctuate(text, type == WIRE_LIST ? "[" : "{");
		}
		while (depth > 0 && open[depth - 1].left == 0)
			punctuate(text, open[--depth].type == WIRE_LIST ? "]" : "}");
		if (depth == 0)
			break;
	}
	return true;
}

static struct cursor
cursor_at(const struct wire *wire, const struct wire_field *field)
{
	return (struct cursor){ wire->frame + field->value, wire->input->end };
}

string_id
wire_intern(struct wire *wire, const struct wire_field *field)
{
	if (field->type == WIRE_POOLED_STRING)
		return pooled_string(wire, field->value);
	if (field->type == WIRE_STRING)
		return intern_counted(wire, wire->frame + field->value);

	struct buffer text = { 0 };

	if (wire_is_sized(field->type)) {
		struct cursor cursor = cursor_at(wire, field);

		wire_walk(wire, &cursor, field->type, &text);
	} else {
		write_number(wire, field->type, field->value, &text);
	}

	string_id string = strings_intern(&wire->part->strings, text.bytes, text.size);

	buffer_free(&text);
	return string;
}

static string_id
take_counted(struct wire *wire, struct cursor *cursor)
{
	return intern_counted(wire, cursor_take(cursor, sizeof(uint32_t) + load_u32(cursor->at)));
}

void
wire_each_pair(struct wire *wire, const struct wire_field *field,
	       void (*visit)(void *context, string_id key, string_id value), void *context)
{
	if (field->value == NONE || field->type != WIRE_STRING_MAP)
		return;

	struct cursor cursor = cursor_at(wire, field);

	for (uint32_t count = cursor_u32(&cursor); count > 0; count--) {
		string_id key = take_counted(wire, &cursor);

		visit(context, key, take_counted(wire, &cursor));
	}
}
