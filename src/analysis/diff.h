/* Comparing a selection with a baseline: typical spans, another range of the trace, another file,
 * or the "before" that a file holds of one of its metrics, in that order of choice. */
#ifndef TRAWL_ANALYSIS_DIFF_H
#define TRAWL_ANALYSIS_DIFF_H

#include "analysis/samples.h"

struct diff_side {
	double total; /* As recorded, in `unit`. */
	enum unit unit;
	int64_t duration; /* 0 if unknown. */
	size_t spans;     /* How many are selected. */
};

struct diff {
	struct diff_side before, after;
	enum diff_scale scale; /* As applied: never per second unless both durations are known. */
	bool per_span;         /* Spans are selected, so a rate is for each of them. */
};

bool selection_is_diff(const struct selection *selection, const struct trace *trace);

static inline bool
compares_with_typical(const struct selection *selection)
{
	return selection->base.is_typical && selection->span.name;
}

/* The metric of `base` that `metric` can be compared with, or NULL. */
const struct metric *like_metric(const struct trace *base, const struct metric *metric);

/* Given weigh_stacks() of the selection as the `count` values of `after`, returns the same of its
 * baseline for the caller to free, and brings both to one scale. NULL if cancelled, or with a
 * message. */
double *weigh_baseline(const struct trace *trace, const struct selection *selection, double *after,
		       size_t count, struct diff *diff, struct progress *progress,
		       struct error *error);

/* Appends "120 in 2.00 s -> 300 in 4.00 s, per second", with `arrow` between. */
void describe_diff(struct buffer *out, const struct diff *diff, const char *arrow);

/* "per second", "per span", "raw" or "at equal totals". */
const char *diff_scale_words(const struct diff *diff);

/* "rate", "raw" or "equal". */
const char *diff_scale_name(enum diff_scale scale);
bool parse_diff_scale(const char *text, enum diff_scale *scale, struct error *error);

#endif
