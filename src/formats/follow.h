/* Loading a trace again and again while it is being written. What was decoded is kept, so each
 * load reads only new bytes; a format that has no segments is read afresh. */
#ifndef TRAWL_FORMATS_FOLLOW_H
#define TRAWL_FORMATS_FOLLOW_H

#include "formats/load.h"

struct follower;

/* How much to keep, to the nearest segment or piece of one. */
struct follow_limits {
	int64_t window; /* The recent time; -1 is all that the memory budget allows. */
	int64_t held; /* An earlier time that is still wanted, or NONE. It stretches the window. */
};

/* The request's strings must outlast it. Times will count from the origin of `earlier`, a load of
 * the same files, or with NULL from the first load's start. Returns NULL if it cannot be followed.
 */
struct follower *follower_new(const struct load_request *request, const struct trace *earlier,
			      struct error *error);

/* NULL is ignored. */
void follower_free(struct follower *follower);

/* For poll(): readable when follower_stirred() may return true. */
int follower_descriptor(const struct follower *follower);

/* Whether a file has been touched since the last call. */
bool follower_stirred(struct follower *follower);

/* Returns NULL if there is nothing new to show, with a message if that is because nothing can be
 * read. Any thread may call this, but nothing else may use the follower meanwhile. */
struct trace *follower_load(struct follower *follower, struct follow_limits limits,
			    struct progress *progress, struct error *error);

#endif
