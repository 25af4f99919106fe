/* Traced time: each sample is taken to last until the next of its track, and the last for one
 * interval. */
#ifndef TRAWL_ANALYSIS_TRACED_H
#define TRAWL_ANALYSIS_TRACED_H

#include "analysis/calls.h"

/* The nanoseconds of self on each call node, for the caller to free. NULL if cancelled, or where
 * the figure would mislead: in a diff, unless every sample counts as one, and where the recorder
 * plainly took no samples while a thread slept. */
double *traced_times(const struct trace *trace, const struct calls *calls,
		     const struct selection *selection, struct progress *progress);

#endif
