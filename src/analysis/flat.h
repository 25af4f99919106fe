/* A short cut to the flat list, for a command that will ask nothing else. */
#ifndef TRAWL_ANALYSIS_FLAT_H
#define TRAWL_ANALYSIS_FLAT_H

#include "analysis/calls.h"

/* As profile_init(), but good only for list_functions() and the totals. Call nodes and their
 * weights are most of a profile's memory, so where stacks can be summed as they are, there is just
 * one node for each function. */
bool profile_init_flat(struct profile *profile, const struct trace *trace,
		       const struct selection *selection, struct error *error);

#endif
