/* Opening a trace: finding its files, recognising their format and reading them. */
#ifndef TRAWL_FORMATS_LOAD_H
#define TRAWL_FORMATS_LOAD_H

#include "base/work.h"
#include "model/times.h"

struct load_request {
	const char *const *paths; /* Files, directories, or "-" for standard input. */
	size_t path_count;
	const char *base;  /* A file or directory to attach as the baseline, or NULL. */
	const char *range; /* As parse_range() takes it, or NULL. Lets segments be skipped. */
	enum time_style time_style; /* Of the range. */
	const char *symfs;          /* Where to look for the recorded binaries, or NULL. */
	bool skips_dwarf;           /* Name addresses without their lines and inlined functions. */
	uint64_t max_memory;        /* In bytes; 0 means half of what is available. */
};

/* Returns the trace, with `integrity` and `notices` telling of anything that was lost. Returns
 * NULL with a message naming the file if nothing could be read, or if cancelled. `progress`, which
 * may be NULL, counts bytes of the files as stored. Any thread may call this. */
struct trace *load_trace(const struct load_request *request, struct progress *progress,
			 struct error *error);

#endif
