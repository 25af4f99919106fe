#include "formats/firefox/pack.h"

#include <math.h>

#define MAGIC "\xdc\xdfJSLB\x01\x00"

/* A container is a header, a table of slabs, and the slabs: arrays of numbers, or JSON in which
 * {"$s": N} stands for another slab. */
enum {
	CONTAINER_VERSION = 8,
	CONTAINER_COUNT = 12,
	CONTAINER_ROOT = 16,
	CONTAINER_HEADER = 20,
	SLAB_ENTRY = 12,

	/* These two stop cycles, and files that multiply themselves. */
	DEEPEST_SLAB = 8,
	MOST_REUSE = 8,
};

enum slab_type {
	SLAB_I8,
	SLAB_U8,
	SLAB_I16,
	SLAB_U16,
	SLAB_I32,
	SLAB_U32,
	SLAB_F32,
	SLAB_F64,
	SLAB_I64,
	SLAB_U64,
	SLAB_JSON,
};

struct packer {
	struct document *document;
	struct strings *strings;
	const uint8_t *container; /* Or NULL. */
	size_t container_size, unpacked_size;
	int depth;
};

static void pack_slab(struct packer *packer, double index);

/* Appends the low `size` bytes of `bits`. */
static inline void
put(struct packer *packer, uint64_t bits, size_t size)
{
	struct document *document = packer->document;

	array_reserve(&document->packed, document->packed.count + sizeof(bits));
	store_u64(document->packed.items + document->packed.count, bits);
	document->packed.count += size;
}

static inline void
put_integer(struct packer *packer, int32_t integer)
{
	if (integer >= -1 && integer < UINT8_MAX - TAG_TINY)
		put(packer, (uint64_t) integer + TAG_TINY + 1, 1);
	else if (integer >= 0 && integer <= UINT16_MAX)
		put(packer, (uint64_t) integer << 8 | TAG_SHORT, 3);
	else
		put(packer, (uint64_t) (uint32_t) integer << 8 | TAG_LONG, 5);
}

static inline void
put_number(struct packer *packer, double number)
{
	int32_t integer = number > INT32_MIN && number < INT32_MAX ? (int32_t) number : 0;

	if (integer == number) {
		put_integer(packer, integer);
	} else {
		put(packer, TAG_REAL, 1);
		put(packer, (uint64_t) real_to_bits(number), 8);
	}
}

static void
damage(struct packer *packer, enum json_state state, const struct error *error)
{
	if (packer->document->state != JSON_SOUND)
		return;
	packer->document->state = state;
	packer->document->error = *error;
}

/* Fills in the size of the array or object that begins at `start`. */
static void
seal(struct packer *packer, size_t start)
{
	uint8_t *header = packer->document->packed.items + start;
	size_t body = start + (*header == TAG_ARRAY ? ARRAY_HEADER : OBJECT_HEADER);
	uint32_t size;

	if (packer->document->packed.count - body > UINT32_MAX) {
		damage(packer, JSON_DAMAGED, &(struct error){ "its tables take more than 4 GB" });
		packer->document->packed.count = body;
	}
	size = htole32((uint32_t) (packer->document->packed.count - body));
	memcpy(header + 1, &size, sizeof(size));
}

/* If the object just sealed at `start` stands for a slab, puts the slab in its place. */
static void
splice_slab(struct packer *packer, size_t start) /* NOLINT(misc-no-recursion) */
{
	const uint8_t *at = packer->document->packed.items + start;
	struct cursor members = value_members(value_unpack(&at));
	struct value index;
	string_id key;

	if (!cursor_member(&members, &key, &index) || cursor_more(&members) ||
	    strcmp(strings_text(packer->strings, key), "$s") != 0)
		return;
	packer->document->packed.count = start;
	pack_slab(packer, number_or(index, -1));
}

static void
put_scalar(struct packer *packer, struct json_reader *json, const struct json_token *token)
{
	double number = 0;
	uint64_t digits;

	if (token->kind == JSON_NUMBER && json_to_natural(token, &digits) && digits <= INT32_MAX) {
		put_integer(packer, (int32_t) digits);
	} else if (token->kind == JSON_NUMBER) {
		if (!json_to_double(token, &number))
			json_fail(json, "a number is out of range");
		put_number(packer, number);
	} else if (token->kind == JSON_STRING) {
		uint64_t id = strings_intern(packer->strings, token->text, token->size);

		put(packer, id << 8 | TAG_STRING, 5);
	} else if (token->kind == JSON_TRUE || token->kind == JSON_FALSE) {
		put(packer, token->kind == JSON_TRUE ? TAG_TRUE : TAG_FALSE, 1);
	} else {
		put(packer, TAG_NULL, 1);
	}
}

/* Packs exactly one value, however the text ends, and closes the reader. */
static void
pack_json(struct packer *packer, struct json_reader *json) /* NOLINT(misc-no-recursion) */
{
	ARRAY(size_t) open = { 0 };
	struct error error;

	do {
		const struct json_token *token = json_next(json);

		if (token->kind == JSON_KEY) {
			put(packer, strings_intern(packer->strings, token->text, token->size), 4);
			if (json_peek(json) == JSON_END)
				put(packer, TAG_NULL, 1);
		} else if (token->kind == JSON_ARRAY) {
			array_push(&open, packer->document->packed.count);
			put(packer, TAG_ARRAY, ARRAY_HEADER);
		} else if (token->kind == JSON_OBJECT) {
			array_push(&open, packer->document->packed.count);
			put(packer, TAG_OBJECT, ARRAY_HEADER);
			put(packer, json_offset(json) - 1, 8);
		} else if (token->kind > JSON_CLOSE || open.count == 0) {
			put_scalar(packer, json, token);
		} else {
			seal(packer, open.items[--open.count]);
			if (packer->container)
				splice_slab(packer, open.items[open.count]);
		}
	} while (open.count > 0);
	if (!json_finish(json, &error))
		damage(packer, json->state, &error);
	json_reader_close(json);
	array_free(&open);
}

static double
slab_number(enum slab_type type, const uint8_t *bytes)
{
	uint32_t bits;
	float real;

	switch (type) {
	case SLAB_I8:
		return (int8_t) *bytes;
	case SLAB_U8:
		return *bytes;
	case SLAB_I16:
		return (int16_t) load_u16(bytes);
	case SLAB_U16:
		return load_u16(bytes);
	case SLAB_I32:
		return (int32_t) load_u32(bytes);
	case SLAB_U32:
		return load_u32(bytes);
	case SLAB_F32:
		bits = load_u32(bytes);
		memcpy(&real, &bits, sizeof(real));
		return real;
	case SLAB_F64:
		return real_from_bits((int64_t) load_u64(bytes));
	case SLAB_I64:
		return (double) (int64_t) load_u64(bytes);
	default:
		return (double) load_u64(bytes);
	}
}

static void
pack_numbers(struct packer *packer, enum slab_type type, const uint8_t *bytes, size_t size)
{
	static const uint8_t widths[SLAB_JSON] = { 1, 1, 2, 2, 4, 4, 4, 8, 8, 8 };
	size_t start = packer->document->packed.count;

	put(packer, TAG_ARRAY, ARRAY_HEADER);
	for (size_t at = 0; at + widths[type] <= size; at += widths[type]) {
		double number = slab_number(type, bytes + at);

		if (isfinite(number))
			put_number(packer, number);
		else
			put(packer, TAG_NULL, 1);
	}
	seal(packer, start);
}

/* A slab's entry in the table, or NULL with a message. */
static const uint8_t *
find_slab(struct packer *packer, double index, struct error *error)
{
	uint32_t count = load_u32(packer->container + CONTAINER_COUNT);

	if (!(index >= 0 && index < count)) {
		fail(error, "byte %d: there are %u slabs, but slab %.15g is wanted",
		     CONTAINER_COUNT, count, index);
		return NULL;
	}

	size_t place = CONTAINER_HEADER + (size_t) index * SLAB_ENTRY;
	const uint8_t *entry = packer->container + place;
	const char *fault = NULL;

	if (place + SLAB_ENTRY > packer->container_size ||
	    (uint64_t) load_u32(entry + 4) + load_u32(entry + 8) > packer->container_size)
		fault = "lies beyond the end of the file";
	else if (load_u32(entry) > SLAB_JSON)
		fault = "is of an unknown type";
	else if (packer->depth == DEEPEST_SLAB || (packer->unpacked_size += load_u32(entry + 8)) >
							  MOST_REUSE * packer->container_size)
		fault = "is included in itself, or over and over";
	if (fault)
		fail(error, "byte %zu: slab %.15g %s", place, index, fault);
	return fault ? NULL : entry;
}

static void
pack_slab(struct packer *packer, double index) /* NOLINT(misc-no-recursion) */
{
	struct error error;
	const uint8_t *entry = find_slab(packer, index, &error);
	struct json_reader json;

	if (!entry) {
		damage(packer, JSON_DAMAGED, &error);
		put(packer, TAG_NULL, 1);
		return;
	}

	uint32_t type = load_u32(entry), offset = load_u32(entry + 4), size = load_u32(entry + 8);

	if (type != SLAB_JSON) {
		pack_numbers(packer, type, packer->container + offset, size);
		return;
	}
	json_reader_open_bytes(&json, packer->container + offset, size, offset);
	packer->depth++;
	pack_json(packer, &json);
	packer->depth--;
}

/* Slabs come in any order, so the whole file is taken into the window. */
static void
pack_container(struct packer *packer, struct input *input)
{
	struct error error;

	while (input_want(input, 2 * input_size(input)))
		;
	packer->container = input->at;
	packer->container_size = input_size(input);
	if (packer->container_size < CONTAINER_HEADER) {
		fail(&error, "byte %zu: the header is cut short", packer->container_size);
	} else if (load_u32(input->at + CONTAINER_VERSION) != 1) {
		fail(&error, "byte %d: this is JSLB version %u, and only 1 is known",
		     CONTAINER_VERSION, load_u32(input->at + CONTAINER_VERSION));
	} else {
		pack_slab(packer, load_u32(input->at + CONTAINER_ROOT));
		return;
	}
	damage(packer, JSON_DAMAGED, &error);
	put(packer, TAG_NULL, 1);
}

bool
is_container(const uint8_t *bytes, size_t size)
{
	return size >= sizeof(MAGIC) - 1 && memcmp(bytes, MAGIC, sizeof(MAGIC) - 1) == 0;
}

static struct value
root_of(const struct document *document)
{
	const uint8_t *at = document->packed.items;

	return value_unpack(&at);
}

struct value
pack_input(struct document *document, struct strings *strings, struct input *input)
{
	struct packer packer = { .document = document, .strings = strings };
	struct json_reader json;

	if (is_container(input->at, input_size(input))) {
		pack_container(&packer, input);
	} else {
		json_reader_open(&json, input);
		pack_json(&packer, &json);
	}
	return root_of(document);
}

struct value
pack_text(struct document *document, struct strings *strings, string_id text)
{
	struct packer packer = { .document = document, .strings = strings };
	struct json_reader json;

	json_reader_open_bytes(&json, strings_text(strings, text), strings_size(strings, text), 0);
	pack_json(&packer, &json);
	return root_of(document);
}

void
document_free(struct document *document)
{
	array_free(&document->packed);
}
