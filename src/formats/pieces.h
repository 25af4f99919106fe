/* Reading one large plain file on several cores, a piece on each. */
#ifndef TRAWL_FORMATS_PIECES_H
#define TRAWL_FORMATS_PIECES_H

#include "formats/segment.h"

struct pieces {
	ARRAY(struct segment) segments;
};

/* Fills `pieces` with the file's, in order. Returns false, leaving it empty, if the file cannot be
 * divided or anything at all was amiss, so that a plain read from the start has the last word. */
bool read_in_pieces(struct pieces *pieces, const struct file *file,
		    const struct load_request *request, struct progress *progress);

#endif
