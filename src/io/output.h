/* Writing a file so that it appears whole or not at all. */
#ifndef TRAWL_IO_OUTPUT_H
#define TRAWL_IO_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct output_file {
	FILE *stream;
	const char *name;
	char *path, *temporary; /* NULL for a device or a pipe, which is written directly. */
	bool replace;
};

/* Whether writing to `path` would destroy a file. */
bool output_exists(const char *path);

/* Whether two paths lead to one file. "-" is standard input. */
bool is_same_file(const char *path, const char *other);

/* Opens a temporary file beside `name`, which must outlast it. */
bool output_open(struct output_file *file, const char *name, bool replace, struct error *error);

/* One of these must follow. The first puts the file in place, unless any write failed, or the name
 * is taken and `replace` was not given. */
bool output_commit(struct output_file *file, struct error *error);
void output_abandon(struct output_file *file);

/* A stream that gzips into `out`, which stays open when it is closed and gets any errors. */
FILE *gzip_stream(FILE *out);

#endif
