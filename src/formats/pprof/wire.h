/* Protocol buffers, read in place. Ten bytes must be readable after the end of any message. */
#ifndef TRAWL_FORMATS_PPROF_WIRE_H
#define TRAWL_FORMATS_PPROF_WIRE_H

#include "base/bytes.h"
#include "io/profile_proto.h"

#include <stdbool.h>

/* What is left to read of a message. */
struct proto {
	const uint8_t *at, *end;
};

struct proto_field {
	uint64_t number;
	enum wire_type type;
	uint64_t value; /* A number, or the length of `body`. */
	struct proto body;
};

enum proto_step {
	PROTO_FIELD,
	PROTO_END,
	PROTO_SHORT, /* The field runs past the end. */
	PROTO_BAD,   /* No field starts like this. */
};

/* Moves past a field only if it returns PROTO_FIELD. The body of a varint is its own bytes, so a
 * repeated number reads alike whether or not it was packed. */
static inline enum proto_step
proto_next(struct proto *message, struct proto_field *field)
{
	const uint8_t *at = message->at;
	uint64_t key, size = 0;

	if (at == message->end)
		return PROTO_END;
	at = load_varint(at, &key);
	*field = (struct proto_field){ key >> 3, (enum wire_type)(key & 7), 0, { at, at } };
	if (at >= message->end)
		return PROTO_SHORT;
	if (field->type == WIRE_VARINT) {
		size = (uint64_t) (load_varint(at, &field->value) - at);
	} else if (field->type == WIRE_BYTES) {
		at = load_varint(at, &field->value);
		size = field->value;
	} else if (field->type == WIRE_64_BITS || field->type == WIRE_32_BITS) {
		size = field->type == WIRE_64_BITS ? 8 : 4;
	}
	if (field->number == 0 || (size == 0 && field->type != WIRE_BYTES))
		return PROTO_BAD;
	if (at > message->end || size > (uint64_t) (message->end - at))
		return PROTO_SHORT;
	field->body = (struct proto){ at, at + size };
	message->at = at + size;
	return PROTO_FIELD;
}

/* Sets each of PPROF_FIELDS numbers to the field of that number, or 0. Returns false if the message
 * is malformed. */
static inline bool
proto_numbers(struct proto message, uint64_t *numbers)
{
	struct proto_field field;

	memset(numbers, 0, PPROF_FIELDS * sizeof(*numbers));
	while (proto_next(&message, &field) == PROTO_FIELD)
		if (field.type == WIRE_VARINT && field.number < PPROF_FIELDS)
			numbers[field.number] = field.value;
	return message.at == message.end;
}

#endif
