#include "formats/pprof/pprof.h"

#include "formats/pprof/reader.h"

#include <inttypes.h>

#define MAGIC(text) text, sizeof(text) - 1

/* What was called pprof before it was a protocol buffer. */
static const struct {
	const char *magic;
	size_t size;
	const char *name;
} older_formats[] = {
	{ MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), "a gperftools CPU profile" },
	{ MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"), "a 32-bit gperftools CPU profile" },
	{ MAGIC("heap profile:"), "a heap profile in text" },
	{ MAGIC("heap_v2/"), "a jemalloc heap profile" },
	{ MAGIC("--- contention"), "a contention profile in text" },
	{ MAGIC("--- mutex:"), "a mutex profile in text" },
	{ MAGIC("goroutine profile:"), "a goroutine profile in text" },
	{ MAGIC("threadcreate profile:"), "a thread creation profile in text" },
};

static const char *
older_format(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(older_formats); i++)
		if (size >= older_formats[i].size &&
		    memcmp(bytes, older_formats[i].magic, older_formats[i].size) == 0)
			return older_formats[i].name;
	return NULL;
}

static bool
is_message(uint64_t number)
{
	return number <= PPROF_FUNCTION || number == PPROF_PERIOD_TYPE;
}

static bool
has_right_type(const struct proto_field *field)
{
	if (is_message(field->number) || field->number == PPROF_STRING)
		return field->type == WIRE_BYTES;
	return field->number >= PPROF_FIELDS || field->type == WIRE_VARINT ||
	       (field->number == PPROF_COMMENT && field->type == WIRE_BYTES);
}

/* There is no magic. But every message but a sample starts with a number in field 1, whose key is a
 * backspace, so text does not pass for one. */
static bool
recognise(const uint8_t *bytes, size_t size)
{
	struct proto profile = { bytes, bytes + size };
	struct proto_field field;
	uint64_t numbers[PPROF_FIELDS];

	while (proto_next(&profile, &field) == PROTO_FIELD && field.number < PPROF_FIELDS &&
	       has_right_type(&field))
		if (is_message(field.number) && proto_numbers(field.body, numbers) &&
		    (numbers[PPROF_ID] || numbers[PPROF_SAMPLE_VALUE]))
			return true;
	return older_format(bytes, size);
}

static void
hold(struct held_profile *held, struct part *part, const struct proto_field *field, uint64_t offset)
{
	size_t size = (size_t) (field->body.end - field->body.at);

	if (field->number == PPROF_STRING) {
		array_push(&held->strings, strings_intern(&part->strings, field->body.at, size));
	} else if (field->number < PPROF_FIELDS) {
		held->numbers[field->number] = field->value;
		array_push(&held->fields[field->number],
			   (struct held_field){ offset, held->bodies.size, size });
		buffer_append(&held->bodies, field->body.at, size);
	}
}

/* Leaves the input at the first field that is not whole and sound, and says what is wrong. */
static enum proto_step
hold_fields(struct held_profile *held, struct reading *reading)
{
	struct input *input = &reading->input;

	for (;;) {
		struct proto window = { input->at, input->end };
		struct proto_field field;
		enum proto_step step = proto_next(&window, &field);

		if (step == PROTO_BAD || (step == PROTO_FIELD && !has_right_type(&field)))
			return PROTO_BAD;
		if (step == PROTO_FIELD) {
			hold(held, reading->part, &field, input_offset(input));
			input->at = window.at;
		} else if (!input_more(input)) {
			return step;
		}
	}
}

static bool
read_profile(struct held_profile *held, struct reading *reading, struct error *error)
{
	static const char padding[INPUT_PADDING];
	enum proto_step step = hold_fields(held, reading);
	uint64_t offset = input_offset(&reading->input);

	buffer_append(&held->bodies, padding, sizeof(padding));

	bool resolved = pprof_resolve(held, reading, error);

	/* Whatever then failed to resolve is only a symptom of these. */
	if (step == PROTO_BAD)
		return fail(error, "at byte %" PRIu64 ": no field of a profile starts with 0x%02x",
			    offset, *reading->input.at);
	if (step == PROTO_END && reading->input.ending != SOURCE_CUT)
		return resolved;
	if (!resolved)
		return fail(error, "cut off at byte %" PRIu64 ", before the names of its samples",
			    offset);
	part_note(reading->part, TRACE_CUT, "cut off at byte %" PRIu64, offset);
	return true;
}

static bool
read_pprof(struct reading *reading, struct error *error)
{
	const char *older = older_format(reading->input.at, input_size(&reading->input));
	struct held_profile held = { 0 };

	if (older)
		return fail(error, "this is %s, an older pprof format; 'pprof -proto' converts it",
			    older);

	bool done = read_profile(&held, reading, error);

	for (size_t i = 0; i < PPROF_FIELDS; i++)
		array_free(&held.fields[i]);
	array_free(&held.strings);
	buffer_free(&held.bodies);
	return done;
}

const struct format pprof_format = { .name = "pprof", .recognise = recognise, .read = read_pprof };
