/* Questions about all the tracks of a timeline at once. */
#ifndef TRAWL_ANALYSIS_SURVEY_H
#define TRAWL_ANALYSIS_SURVEY_H

#include "analysis/timeline.h"
#include "base/work.h"

/* One track, or the mean of several, in one cell of a timeline. */
struct load {
	/* The share of the time in polls or, failing those, in samples. In a metric that takes no
	 * time, a track's is the samples' weight. */
	double busy;
	/* The whole length of the longest turn, finished or not, or the most by which a thread's
	 * wait exceeded its usual; or NONE. */
	int64_t longest;
};

struct load polls_load(const struct table *polls, struct range range);
struct load track_load(const struct trace *trace, const struct track *track,
		       const struct metric *metric, struct range range);

struct survey {
	struct range window;
	int count;
	struct load cells[];
};

/* The mean load of the workers in each of `count` cells, or else that of all threads together,
 * as a share of their peak. `metric` is for threads, and may be NULL. Release it with free().
 * Returns NULL if cancelled. */
struct survey *survey_new(const struct trace *trace, const struct metric *metric,
			  struct range window, int count, struct progress *progress);

/* The longest turn of any track that shares time with `range`, or NONE. */
int64_t longest_poll(const struct trace *trace, struct range range);

/* The numbers of all the tracks, worst first: by longest poll in `range`, then by load. The caller
 * frees them. */
size_t *rank_tracks(const struct trace *trace, const struct metric *metric, struct range range);

/* The same for a trace of threads: by process, the busiest first, and so within each. Threads that
 * did little beside the busiest come last; `*busy` is the number before those. */
size_t *rank_threads(const struct trace *trace, const struct metric *metric, struct range range,
		     size_t *busy);

#endif
