/* A trace seen with its samples grouped by a label. */
#ifndef TRAWL_MODEL_GROUPING_H
#define TRAWL_MODEL_GROUPING_H

#include "base/work.h"
#include "model/trace.h"

/* A trace in which each sample's stack has a new root: the frame of its label with `key`, which
 * label_key() gave. It shares all else with `trace`, and adds to its stacks, so any id or pointer
 * that is good there is good here. NULL if cancelled. */
struct trace *trace_grouped(const struct trace *trace, const struct label *key,
			    const struct progress *progress);

/* The table whose `*column` holds the stack of each of a track's samples of a metric. */
const struct table *sample_stacks(const struct trace *trace, const struct track *track,
				  size_t metric, int *column);

/* trace_release()'s helper. Frees what a grouped trace does not share. */
void grouping_free(struct trace *grouped);

#endif
