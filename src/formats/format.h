/* What a reader is, and the table of them. */
#ifndef TRAWL_FORMATS_FORMAT_H
#define TRAWL_FORMATS_FORMAT_H

#include "formats/load.h"
#include "formats/skipped.h"
#include "io/input.h"
#include "model/part.h"

/* How many of a file's first bytes its format is told by. */
enum {
	OPENING_SIZE = 256 << 10
};

/* The most frames that one record may spell out. Memory is checked only between records. */
#define STACK_DEPTH_LIMIT 250000
#define TOO_DEEP "more than 250,000 frames"

/* How much of a segment is wanted. Formats without segments are always asked for everything. */
enum extent {
	READ_EVERYTHING,
	READ_OPENING, /* When it was begun, and its clock. */
};

/* One file on its way into one part. */
struct reading {
	const char *path;
	const struct load_request *request;
	enum extent extent;
	struct input input;
	struct part *part;
	struct skipped skipped; /* The loader makes the notice. */

	/* What `recognise` was given, so that every piece of a file can decide alike. It lasts
	 * until the input next moves. */
	const uint8_t *opening;
	size_t opening_size;
	/* What was recognised. A reader of several kindred formats says here which it has met. */
	const struct format *format;
};

struct format {
	const char *name;

	/* Given the first bytes: a quarter of a megabyte, or the whole of a smaller file. */
	bool (*recognise)(const uint8_t *bytes, size_t size);

	/* For JSON, instead: paths such as "nodes", "shared.frames" or "threads[].samples" that no
	 * other format has, then NULL. The first to occur decides, and all before it is held in
	 * memory, so list whatever may come early. */
	const char *const *json_keys;

	/* On bad input, returns false with the place and the cause, and what is in the part is
	 * kept. A tail that is merely cut off is a part_note(). The loader adds the file's name,
	 * and itself reports read errors, bad compression and the memory limit. */
	bool (*read)(struct reading *reading, struct error *error);

	/* Optional. Given bytes from the middle of a file, the first place at which `read` could
	 * begin, or NULL. With this a large file is read in pieces, on several cores, each into its
	 * own part. */
	const uint8_t *(*find_boundary)(const uint8_t *bytes, size_t size);

	bool can_be_sifted; /* Its reader keeps no row's number while the input moves: see sieve.h.
			     */
	bool is_verbose;    /* A file is many times larger than the trace that it makes. */
	bool has_segments;  /* One run may be rotated over several files. */
	/* Each thread of a run writes a file, on a clock that starts with it. The main thread's id
	 * is 1, and the loader numbers the others. */
	bool has_file_per_thread;
};

/* The format of an input whose window holds its first bytes, or NULL with a message. */
const struct format *recognise_input(struct input *input, struct error *error);

/* The same from those bytes alone, which is not enough for JSON. */
const struct format *recognise_format(const uint8_t *bytes, size_t size, struct error *error);

#endif
