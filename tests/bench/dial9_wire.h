/* Writing dial9's wire format as its recorder does: each thread fills a batch that begins with a
 * header, and defines each schema, string and stack the first time that the batch needs it. */
#ifndef TRAWL_TESTS_DIAL9_WIRE_H
#define TRAWL_TESTS_DIAL9_WIRE_H

#include "base/buffer.h"
#include "base/map.h"

#include <stdio.h>

enum wire_type {
	WIRE_BOOL = 3,
	WIRE_STACK = 6,
	WIRE_STRING = 7,
	WIRE_VARINT = 9,
	WIRE_STRING_MAP = 10,
	WIRE_U8 = 11,
	WIRE_U32 = 13,
	WIRE_OPTIONAL = 0x80,
};

/* The value of an optional field that is left out. */
#define ABSENT UINT64_MAX

struct wire_schema {
	uint16_t id; /* Below 64. */
	const char *name;
	struct wire_field {
		const char *name;
		int type;
	} fields[8]; /* Up to the first with no name. */
};

/* A zeroed batch is empty. */
struct batch {
	struct buffer bytes;
	uint64_t time, schemas_defined;
	struct map strings, stacks; /* Pool ids, by the hash of what they stand for. */
};

/* These return pool ids, which last until the batch is flushed. */
uint64_t batch_string(struct batch *batch, const char *text);
uint64_t batch_stack(struct batch *batch, const uint64_t *addresses, size_t depth);

/* A WIRE_STRING_MAP's value points at its keys and values in turn, ending with NULL. */
void batch_event(struct batch *batch, const struct wire_schema *schema, uint64_t time,
		 const uint64_t *values);

/* Writes the batch and leaves it empty. */
void batch_flush(struct batch *batch, FILE *stream);

#endif
