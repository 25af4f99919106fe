/* Turns the calls and returns of one track, in time order, into samples: one for each stretch in
 * which a call was the innermost, weighing as much as it is long. */
#ifndef TRAWL_FORMATS_NESTING_H
#define TRAWL_FORMATS_NESTING_H

#include "model/part.h"

/* Times stay within this either side of zero, so that any duration is below TIME_LIMIT. */
#define SIGNED_TIME_LIMIT (TIME_LIMIT >> 1)

/* Set the first three and zero the rest. If the metric is not `is_duration`, the "times" only
 * measure weight, and every sample is put at the part's start. */
struct nesting {
	struct part *part;
	uint32_t metric, track;

	stack_id stack;
	uint32_t depth;
	uint32_t continuing; /* How many of the open calls the last sample had too. */
	int64_t time;
};

/* The metric of traced calls. */
uint32_t wall_metric(struct part *part);

/* Times must not decrease, and only an open call may be left. */
void nesting_enter(struct nesting *nesting, int64_t time, frame_id frame);
void nesting_leave(struct nesting *nesting, int64_t time);

#endif
