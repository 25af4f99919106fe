/* Messages refer forwards, and Go writes the strings last. So pprof.c sets them aside as they
 * stream in, still encoded, which is as small as they get, and resolve.c then translates them. */
#ifndef TRAWL_FORMATS_PPROF_READER_H
#define TRAWL_FORMATS_PPROF_READER_H

#include "base/buffer.h"
#include "formats/format.h"
#include "formats/pprof/wire.h"

/* A field of the profile that was set aside. */
struct held_field {
	uint64_t offset;    /* In the file. */
	size_t start, size; /* In `bodies`. */
};

struct held_profile {
	struct buffer bodies;
	ARRAY(struct held_field) fields[PPROF_FIELDS]; /* By number. */
	uint64_t numbers[PPROF_FIELDS];
	ARRAY(string_id) strings;
};

/* Fills the reading's part. */
bool pprof_resolve(const struct held_profile *held, struct reading *reading, struct error *error);

#endif
