/* The samples that a selection holds. Every view of stacks starts here, so all agree on them. */
#ifndef TRAWL_ANALYSIS_SAMPLES_H
#define TRAWL_ANALYSIS_SAMPLES_H

#include "analysis/selection.h"
#include "base/buffer.h"
#include "base/work.h"

/* Consecutive rows of one track's samples. Only those at the `count` offsets are selected. */
struct sample_batch {
	const struct track *track;
	const struct table *samples;
	size_t first, count;
	uint16_t offsets[BLOCK_ROWS];
	int64_t stacks[BLOCK_ROWS]; /* These two are indexed by offset. */
	double weights[BLOCK_ROWS];
};

/* Numbers of samples, whatever they weigh. */
struct sample_tally {
	size_t selected;
	size_t idle, filtered; /* Left out for no other reason. */
};

/* Visits the selected samples track by track, in time order. Those that a transform drops are not
 * selected; the others come with their recorded stacks. Returns false if cancelled, or with
 * a message if a filter is at fault. */
bool walk_samples(const struct trace *trace, const struct selection *selection,
		  void (*visit)(void *context, const struct sample_batch *batch), void *context,
		  struct sample_tally *tally, struct progress *progress, struct error *error);

/* The selected weight of each stack, the empty one included, for the caller to free. NULL where
 * walk_samples() fails. */
double *weigh_stacks(const struct trace *trace, const struct selection *selection,
		     struct sample_tally *tally, struct progress *progress, struct error *error);

/* Appends why a selection with this tally has no stacks to show, such as "no cpu samples in this
 * 4 ms poll (99 Hz)". */
void explain_no_stacks(struct buffer *out, const struct trace *trace,
		       const struct selection *selection, const struct sample_tally *tally);

#endif
