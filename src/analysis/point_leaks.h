/* The health check for leaking tasks as points, so that the explorer can list and go to them. */
#ifndef TRAWL_ANALYSIS_POINT_LEAKS_H
#define TRAWL_ANALYSIS_POINT_LEAKS_H

#include "analysis/point_kinds.h"

/* The functions of the table of kinds. A leak is on no track. Its value is the growth in live
 * tasks, and `affected` is where they were awaiting. */
void derive_leaks(const struct point_context *context, const struct selection *selection,
		  point_array *points);
void describe_leak(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause);
void select_leak(const struct point_context *context, const struct point *point,
		 struct selection *selection);

#endif
