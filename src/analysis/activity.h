/* When one function ran. */
#ifndef TRAWL_ANALYSIS_ACTIVITY_H
#define TRAWL_ANALYSIS_ACTIVITY_H

#include "analysis/calls.h"

/* A window, cut as window_cell() cuts it. It has no padding, so it can be hashed. */
struct activity_request {
	struct range window;
	int32_t cells;
	function_id function;
};

struct activity {
	struct activity_request request;
	double peak;    /* The largest of the cells. */
	double cells[]; /* The magnitude of the samples that have the function on their stack. */
};

/* The window takes the place of the selection's range. The caller frees the result, which is NULL
 * where walk_samples() fails. */
struct activity *function_activity(const struct trace *trace, const struct calls *calls,
				   const struct selection *selection,
				   struct activity_request request, struct progress *progress,
				   struct error *error);

#endif
