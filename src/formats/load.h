/* Opening a trace: finding its files, recognising their format and reading them. */
#ifndef TRAWL_FORMATS_LOAD_H
#define TRAWL_FORMATS_LOAD_H

#include "base/work.h"
#include "model/load_request.h"

/* Returns the trace, with `integrity` and `notices` telling of anything that was lost. Returns
 * NULL with a message naming the file if nothing could be read, or if cancelled. `progress`, which
 * may be NULL, counts bytes of the files as stored. Any thread may call this. */
struct trace *load_trace(const struct load_request *request, struct progress *progress,
			 struct error *error);

/* One process's directory, in a directory of them. */
struct folder {
	char *path;
	int64_t written; /* When it or a file in it last changed, in seconds since 1970. */
	uint64_t size;
	size_t file_count;
};

struct folders {
	struct folder *items;
	size_t count, capacity;
};

/* Newest first. There are none unless `path` is a directory that holds only directories. */
struct folders list_folders(const char *path);
void folders_free(struct folders *folders);

#endif
