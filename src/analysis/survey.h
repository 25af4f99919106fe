/* Questions about all the tracks of a timeline at once. */
#ifndef TRAWL_ANALYSIS_SURVEY_H
#define TRAWL_ANALYSIS_SURVEY_H

#include "analysis/timeline.h"
#include "base/work.h"

/* One track, or the mean of several, in one cell of a timeline. */
struct load {
	double busy;     /* The share of the time in polls or, failing those, in CPU samples. */
	int64_t longest; /* The whole length of the longest poll, finished or not; or NONE. */
};

struct load polls_load(const struct table *polls, struct range range);
struct load track_load(const struct trace *trace, const struct track *track, struct range range);

struct survey {
	struct range window;
	int count;
	struct load cells[];
};

/* The mean load of the workers in each of `count` cells, or of all threads if there are no workers.
 * Release it with free(). Returns NULL if cancelled. */
struct survey *survey_new(const struct trace *trace, struct range window, int count,
			  struct progress *progress);

/* The longest poll of any track that shares time with `range`, or NONE. */
int64_t longest_poll(const struct trace *trace, struct range range);

/* The numbers of all the tracks, worst first: by longest poll in `range`, then by load. The caller
 * frees them. */
size_t *rank_tracks(const struct trace *trace, struct range range);

#endif
