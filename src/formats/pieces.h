/* Reading one large plain file on several cores, a piece on each. */
#ifndef TRAWL_FORMATS_PIECES_H
#define TRAWL_FORMATS_PIECES_H

#include "formats/segment.h"

/* So many bytes hold a boundary, if the file has any. */
enum {
	BOUNDARY_SEARCH_SIZE = 1280 << 10
};

struct pieces {
	ARRAY(struct segment) segments;
};

/* Fills `pieces` with the file's, in order. Returns false, leaving it empty, if the file cannot be
 * divided or anything at all was amiss, so that a plain read from the start has the last word. So
 * it does if `excerpt`, which may be NULL, will have to sift it. */
bool read_in_pieces(struct pieces *pieces, const struct file *file,
		    const struct load_request *request, const struct excerpt *excerpt,
		    struct progress *progress);

/* Reads up to `size` bytes and returns how many. INPUT_PADDING zeros follow them. */
size_t read_padded(int descriptor, uint8_t *bytes, size_t size, uint64_t offset);

#endif
