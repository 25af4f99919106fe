/* What the files of the dial9 reader share. */
#ifndef TRAWL_FORMATS_DIAL9_READER_H
#define TRAWL_FORMATS_DIAL9_READER_H

#include "formats/dial9/meaning.h"

enum {
	BLOCKING_POOL = 254, /* These two worker ids are no workers. */
	UNKNOWN_WORKER = 255,
};

struct reader {
	struct wire wire;
	struct part *part;
	const struct meaning *meaning; /* Of the current event. */
	int64_t last_worker, last_track;
	uint64_t batch_offset;
	int64_t batch_track;  /* The one worker that has polled or parked in this batch. */
	bool batch_is_shared; /* More than one has, as in early releases. */
	uint32_t on_cpu, off_cpu, allocated, live;
	uint32_t queue, tasks;

	int64_t epoch; /* The wall-clock time on the first metadata of an early release, or NONE. */
	bool other_run; /* The metadata has just named a different process. */
};

static inline int64_t
number(const struct reader *reader, enum slot slot)
{
	return reader->meaning->slots[slot]->value;
}

static inline int64_t
number_or_zero(const struct reader *reader, enum slot slot)
{
	return number(reader, slot) == NONE ? 0 : number(reader, slot);
}

static inline string_id
text(struct reader *reader, enum slot slot)
{
	return wire_string(&reader->wire, reader->meaning->slots[slot]);
}

/* The track of the current event's worker, or NONE. */
static inline int64_t
dial9_worker_track(struct reader *reader)
{
	int64_t worker = number(reader, SLOT_WORKER);

	if (worker == NONE || worker == BLOCKING_POOL || worker == UNKNOWN_WORKER)
		return NONE;
	if (worker != reader->last_worker) {
		reader->last_worker = worker;
		reader->last_track =
			part_track(reader->part, (struct track_key){ TRACK_WORKER, 0, worker });
	}
	return reader->last_track;
}

/* profile.c: samples, allocations and symbols. */
void dial9_declare_metrics(struct reader *reader);
void dial9_sample(struct reader *reader);
void dial9_allocate(struct reader *reader);
void dial9_free(struct reader *reader);
void dial9_symbol(struct reader *reader);
void dial9_set_frequency(struct reader *reader, int64_t hertz);
void dial9_set_sample_bytes(struct reader *reader, int64_t bytes);

/* metadata.c */
void dial9_metadata_read(struct reader *reader);
void dial9_metadata_end(struct reader *reader);

#endif
