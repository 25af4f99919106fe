/* Splitting ranges of time by what a task was doing meanwhile. Any number of tasks and ranges, in
 * any order, take one pass over the polls. What lies outside a task's life is unknown. */
#ifndef TRAWL_ANALYSIS_TASK_MEASURE_H
#define TRAWL_ANALYSIS_TASK_MEASURE_H

#include "analysis/task_time.h"

struct task_time {
	int64_t task;
	struct range range;
	int64_t spent[TASK_STATES]; /* They add up to the range's length. */
};

/* Fills in `spent`. */
void measure_task_times(const struct trace *trace, struct task_time *times, size_t count,
			const struct progress *progress);

struct task_range {
	int64_t task;
	struct range range;
};

/* Adds the times of them all to `sums`. It is quickest if they are in order of time. */
void sum_task_times(const struct trace *trace, const struct task_range *ranges, size_t count,
		    double sums[TASK_STATES], const struct progress *progress);

#endif
