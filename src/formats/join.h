/* Making one trace of the segments of a run, once they have been read. */
#ifndef TRAWL_FORMATS_JOIN_H
#define TRAWL_FORMATS_JOIN_H

#include "formats/segment.h"

/* A recorder's idle threads hold their events back for at most this long. */
#define LONGEST_BUFFERING (30 * SECOND)

struct joining {
	const struct load_request *request;
	struct segment *segments; /* Oldest first, at least one, and each with a part. */
	size_t count;
	struct part *remarks; /* What belongs to no one segment, such as notices. */
	bool is_live;         /* The recorder may still hold events of the last moments. */
	struct progress *progress;
};

/* Names the addresses of the parts that have not been through this before. */
void name_segments(const struct joining *joining);

/* Uses up the parts and the remarks. Returns NULL only if cancelled. */
struct trace *join_segments(const struct joining *joining);

#endif
