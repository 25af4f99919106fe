/* The lines that a reader of text could not use. They make one notice, however many they are and
 * in however many pieces the file was read. */
#ifndef TRAWL_FORMATS_SKIPPED_H
#define TRAWL_FORMATS_SKIPPED_H

#include "model/part.h"

struct line;

struct skipped {
	uint64_t lines_read; /* Good and bad. The reader sets it at its end. */
	uint64_t count;

	/* The first of those that cost the most. */
	enum integrity integrity;
	uint64_t number;
	const char *cause;
	char excerpt[64];
};

/* `cause` is a literal. A line that held no data, such as a tool's warning, is TRACE_WHOLE. */
void skip_line(struct skipped *skipped, enum integrity integrity, uint64_t number, struct line line,
	       const char *cause);

/* Adds those of the piece that comes next. */
void skipped_append(struct skipped *skipped, const struct skipped *next);

/* Makes the notice, if one is due. It names `path`, unless that is NULL. */
void skipped_note(const struct skipped *skipped, struct part *part, const char *path);

#endif
