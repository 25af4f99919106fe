/* Finding the text of a source file that a trace names. */
#ifndef TRAWL_ANALYSIS_SOURCE_H
#define TRAWL_ANALYSIS_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/trace.h"

enum {
	SOURCE_MAPS_SIZE = 4096,
	SOURCE_SIZE_LIMIT = 16 << 20, /* In bytes, of a file on disk. */
};

/* Where to look. A plain value: copy it by assignment. */
struct source_paths {
	char maps[SOURCE_MAPS_SIZE]; /* Lines of FROM=TO, the newest first. */
	const char *root;            /* A copy of the recording machine's tree, or NULL. */
};

/* Adds "FROM=TO": a path that starts with the directory FROM is looked for under TO. An empty FROM
 * stands for every path. */
bool source_paths_add(struct source_paths *paths, const char *map, struct error *error);

/* Appends a regular file within the limit. The error does not name it. */
bool read_regular_file(struct buffer *text, const char *path, struct error *error);

struct source_text {
	bool found;
	char *path;            /* What was read; NULL if the text is the trace's own, or missing. */
	ARRAY(char *) tried;   /* "PATH: reason" for each path that failed. */
	ARRAY(uint32_t) lines; /* Where each starts in `text`. */
	struct buffer text;
};

/* Takes the trace's own copy if it has one. Otherwise tries each map that fits, the root, and the
 * name as it is; only a regular file within the limit is opened. May wait for the disk. */
void source_load(struct source_text *source, const struct trace *trace, string_id file,
		 const struct source_paths *paths);
void source_free(struct source_text *source);

/* A line, counted from 1, without its ending; "" if there is none. It is raw text. */
const char *source_line(const struct source_text *source, size_t line);

#endif
