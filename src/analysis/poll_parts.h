/* Dividing a poll into the time on the CPU and off it. */
#ifndef TRAWL_ANALYSIS_POLL_PARTS_H
#define TRAWL_ANALYSIS_POLL_PARTS_H

#include "analysis/task_time.h"

/* For one track's polls, which are best taken in order. */
struct poll_divider {
	const struct trace *trace;
	const struct track *track;
	const struct table *switches, *samples; /* Each may be empty. */
	size_t active;                          /* The active period for which `scale` holds. */
	double scale;
};

struct poll_divider poll_divider_new(const struct trace *trace, const struct track *track);

/* Visits the parts of `whole`, which is a poll, in order. Some may be empty. */
void divide_poll(struct poll_divider *divider, const struct task_stretch *whole,
		 void (*visit)(void *context, const struct task_stretch *part), void *context);

#endif
