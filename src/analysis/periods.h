/* The times that the transforms `during` and `outside` are about. */
#ifndef TRAWL_ANALYSIS_PERIODS_H
#define TRAWL_ANALYSIS_PERIODS_H

#include "analysis/selection.h"

/* Sorted, and apart from one another. */
struct periods {
	ARRAY(struct range) ranges;
	bool outside; /* Keep what falls in none of them. */
};

/* Finds the events and spans of the selected tracks, or of no track, whose name, type or text
 * matches the transform's pattern. Each covers its start but not its end. The caller frees the
 * ranges, even after a failure. */
bool find_periods(const struct trace *trace, const struct selection *selection,
		  const struct transform *transform, struct periods *periods, struct error *error);

/* Sorts ranges that were added in any order, and joins those that overlap. */
void periods_join(struct periods *periods);

/* The first period that ends at or after `time`, or the count. */
size_t periods_reaching(const struct periods *periods, int64_t time);

#endif
