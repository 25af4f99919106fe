/* The bytes of a file or pipe, with any gzip or zstd around them removed. */
#ifndef TRAWL_IO_SOURCE_H
#define TRAWL_IO_SOURCE_H

#include "base/error.h"
#include "base/work.h"

enum source_end {
	SOURCE_FLOWING,
	SOURCE_ENDED,
	SOURCE_CUT,     /* The compressed data stops short. */
	SOURCE_FAILED,  /* It is damaged, or could not be read. */
	SOURCE_STOPPED, /* By source_stop() or cancellation. */
};

/* Bytes [start, end) of a regular file, taken as they are. With no end it is the whole source. */
struct stretch {
	uint64_t start, end;
	bool is_regular; /* Refuse a pipe or a device, as for a path that the user did not give. */
};

#define WHOLE_REGULAR_FILE ((struct stretch){ .is_regular = true })

struct source;

/* "-" is standard input. Stored bytes are added to `progress`, which may be NULL, as they are
 * read. On failure errno says why, and the message does not name the file. */
struct source *source_open(const char *path, struct stretch stretch, struct progress *progress,
			   struct error *error);
void source_close(struct source *source);

/* Reads `size` bytes, or fewer if the source ends. */
size_t source_read(struct source *source, uint8_t *bytes, size_t size);

/* How the source ended; and for SOURCE_CUT and SOURCE_FAILED, why. */
enum source_end source_end(const struct source *source, struct error *why);

/* About how large the data is when unpacked, or 0 if that is unknown. Any thread may ask. */
uint64_t source_size(const struct source *source);

/* From any thread: makes a read that waits on a pipe give up. */
void source_stop(struct source *source);

#endif
