/* The points at which a virtual machine held its script up, to collect garbage or to compile. They
 * come from its timers and, where those are silent, from runs of samples in that state. */
#ifndef TRAWL_ANALYSIS_POINT_PAUSES_H
#define TRAWL_ANALYSIS_POINT_PAUSES_H

#include "analysis/point_kinds.h"

/* The functions of the table of kinds. */
void derive_pauses(const struct point_context *context, const struct selection *selection,
		   point_array *points);
void describe_pause(const struct point_context *context, const struct point *point,
		    struct buffer *subject, struct buffer *cause);

#endif
