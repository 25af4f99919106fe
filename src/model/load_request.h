/* What a trace is opened from, and how. formats/ carries it out, and report/ can repeat it. */
#ifndef TRAWL_MODEL_LOAD_REQUEST_H
#define TRAWL_MODEL_LOAD_REQUEST_H

#include "model/times.h"

struct load_request {
	const char *const *paths; /* Files, directories, or "-" for standard input. */
	size_t path_count;
	const char *base;  /* A file or directory to attach as the baseline, or NULL. */
	const char *range; /* As parse_range() takes it, or NULL. Lets the rest be left out. */
	enum time_style time_style; /* Of the range. */
	const char *symfs;          /* Where to look for the recorded binaries, or NULL. */
	bool skips_dwarf;           /* Name addresses without their lines and inlined functions. */
	uint64_t max_memory;        /* In bytes; 0 means half of what is available. */
	bool has_default_memory;    /* `max_memory` was not asked for. */
	size_t most_rows; /* With a range, all is kept of a trace of so few; 0 goes by the budget.
			   */
};

#endif
