/* Learning that files have changed, without asking again and again. */
#ifndef TRAWL_IO_WATCH_H
#define TRAWL_IO_WATCH_H

#include "base/array.h"
#include "base/error.h"

struct watched {
	int number;
	char *prefix; /* Of the names that matter in its directory. */
};

struct watch {
	int descriptor; /* Readable when something may have changed. */
	ARRAY(struct watched) places;
};

/* Whatever it returns, release the watch with watch_close(). */
bool watch_open(struct watch *watch, struct error *error);
void watch_close(struct watch *watch);

/* Watches a directory's files, or the files whose paths begin with a path that is no directory.
 * Adding one twice does no harm. */
bool watch_add(struct watch *watch, const char *path, struct error *error);

/* Whether anything has changed since the last call. It does not wait. */
bool watch_take(struct watch *watch);

#endif
