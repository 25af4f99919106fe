/* Telling a decompression bomb from a trace, by how little each long stretch was stored in. */
#ifndef TRAWL_IO_EXPANSION_H
#define TRAWL_IO_EXPANSION_H

#include <stdbool.h>
#include <stdint.h>

/* Real traces reach 50 to 1, and the text of one deep loop 200 with gzip or 1,000 with zstd. */
enum {
	EXPANSION_STRETCH = 256 << 20,
	GZIP_EXPANSION_LIMIT = 300,
	EXPANSION_LIMIT = 3000,
};

/* A zeroed one is ready for use. */
struct expansion {
	uint64_t unpacked;     /* In this stretch. */
	uint64_t stored_start; /* How much had been read when it began. */
};

/* Counts `size` more unpacked bytes, with `stored` read in all. Returns whether they end a stretch
 * that grew over `limit` times. */
static inline bool
expands_beyond(struct expansion *expansion, uint64_t size, uint64_t stored, unsigned limit)
{
	expansion->unpacked += size;
	if (expansion->unpacked < EXPANSION_STRETCH)
		return false;

	bool is_beyond = stored - expansion->stored_start < expansion->unpacked / limit;

	*expansion = (struct expansion){ .stored_start = stored };
	return is_beyond;
}

#endif
