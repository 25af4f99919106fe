/* The samples of METRIC_TASK_TIME, which are too many to store and so are made when asked for. */
#ifndef TRAWL_ANALYSIS_TASK_SAMPLES_H
#define TRAWL_ANALYSIS_TASK_SAMPLES_H

#include "analysis/selection.h"
#include "base/work.h"

/* Visits sorted tables of at most a block of samples, in no order, which together weigh the time
 * that the selected tasks were alive in the range. A wait is on the track of the poll it led to. */
void make_task_samples(const struct trace *trace, const struct selection *selection,
		       void (*visit)(void *context, const struct track *track,
				     const struct table *samples),
		       void *context, const struct progress *progress);

struct stack_time {
	double weight;
	size_t samples;
};

/* The sums of those samples by stack, which are much quicker to find. The caller frees them. */
struct stack_time *sum_task_samples(const struct trace *trace, const struct selection *selection,
				    const struct progress *progress);

#endif
