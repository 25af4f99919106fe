/* Listing points of interest in order, only as far as they are asked for. */
#ifndef TRAWL_ANALYSIS_POINTS_H
#define TRAWL_ANALYSIS_POINTS_H

#include "analysis/point_kinds.h"
#include "base/work.h"

enum point_order {
	POINTS_WORST_FIRST, /* By value, then time. */
	POINTS_BY_TIME,     /* By time, then value. */
};

/* The parts of a selection that narrow a search. A point is in a range if the two meet. */
#define POINT_SELECTION (SELECTION_RANGE | SELECTION_TRACKS | SELECTION_TASK | SELECTION_FILTERS)

/* Everything that it refers to must outlive the search. */
struct point_request {
	struct point_context context;
	const struct selection *selection;
	const struct point_kind *kind; /* NULL merges the stalls, each told once. */
	enum point_order order;
	const struct progress *progress; /* May be NULL. */
	size_t quota;      /* If not 0, the most points of any one kind to consider. */
	size_t quota_from; /* The quota is waived if there are no more points than this in all. */
};

struct point_search;

/* Costs one step for each block of rows, and for derived kinds a pass over what they come from.
 * Returns NULL with a message if a filter is invalid. */
struct point_search *point_search_new(const struct point_request *request, struct error *error);

/* Returns false with a message if a filter was too costly to apply to everything. */
bool point_search_check(const struct point_search *search, struct error *error);

/* Whether the trace has polls, context switches or a virtual machine's events, or else any point at
 * all with these settings. */
bool trace_has_points(const struct trace *trace, const struct settings *settings);

/* NULL is ignored. */
void point_search_free(struct point_search *search);

/* Returns false at the end, or once cancelled. */
bool point_search_next(struct point_search *search, struct point *point);

/* The greatest value that the quota has cost so far, or 0. */
int64_t point_search_floor(const struct point_search *search);

/* The order of a search. Remaining ties go by kind, track and row. */
int point_compare(const struct point *a, const struct point *b, enum point_order order);

#endif
