/* A function's weight, line by line. */
#ifndef TRAWL_ANALYSIS_LINES_H
#define TRAWL_ANALYSIS_LINES_H

#include "analysis/calls.h"

/* What the function called or inlined at a line is in that line's total, and not in its self. */
struct line_weight {
	double self;
	double total;        /* Counts a sample once, however often the line recurs in it. */
	double before;       /* The total before, in a diff, where the two above are changes. */
	function_id inlinee; /* One that was inlined at this line and has no frame, or 0. */
	string_id file;
	uint32_t line; /* 0 gathers the frames that have none. */
};

struct function_lines {
	ARRAY(struct line_weight) rows; /* By file, then line. */
	double self, total;             /* Of the whole function. */
	string_id file;                 /* That of the hottest line, else the function's own. */
};

/* Counts the copies of the function that are only a frame's `inlinee` too, unless the selection has
 * `no_inline`. `calls` must be of the selection's shape. Free the rows with array_free(). Returns
 * false where walk_samples() fails, leaving nothing to free. */
bool weigh_lines(struct function_lines *lines, const struct trace *trace, const struct calls *calls,
		 const struct selection *selection, function_id function, struct progress *progress,
		 struct error *error);

/* Whether `a` is the hotter: by |total|, then |self|, then the earlier. */
bool is_hotter(const struct line_weight *a, const struct line_weight *b);

/* Whether any frame or function knows its line. */
bool trace_has_lines(const struct trace *trace);

#endif
