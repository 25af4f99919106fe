/* The points that come of threads' context switches. */
#ifndef TRAWL_ANALYSIS_POINT_WAITS_H
#define TRAWL_ANALYSIS_POINT_WAITS_H

#include "analysis/point_kinds.h"

/* The waits or preemptions among which the point's row is, or NULL if it is neither. The row of a
 * sum is its longest wait. */
const struct table *point_slices(const struct point *point);

/* Appends lines on a wait's wake and on what is usual. Other points have none. */
void add_wait_details(const struct point_context *context, const struct point *point,
		      struct buffer *out);

/* Appends who had the CPUs while the point's thread wanted one. */
void describe_cpu_wait(const struct point_context *context, const struct point *point,
		       struct buffer *cause);

/* The functions of the table of kinds. Waits for a lock, a timer or I/O hurt by their number, so
 * those at one stack are one point, whichever threads they were in. */
void derive_wait_sums(const struct point_context *context, const struct selection *selection,
		      point_array *points);
void describe_wait_sum(const struct point_context *context, const struct point *point,
		       struct buffer *subject, struct buffer *cause);
void select_wait_sum(const struct point_context *context, const struct point *point,
		     struct selection *selection);
void describe_long_wait(const struct point_context *context, const struct point *point,
			struct buffer *subject, struct buffer *cause);
void describe_preemption(const struct point_context *context, const struct point *point,
			 struct buffer *subject, struct buffer *cause);

#endif
