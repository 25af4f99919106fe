/* How long spans took, and on what. A span's elapsed time is split by what its task was doing
 * meanwhile, since being entered does not mean running. */
#ifndef TRAWL_ANALYSIS_SPAN_TIME_H
#define TRAWL_ANALYSIS_SPAN_TIME_H

#include "analysis/spans.h"
#include "analysis/task_measure.h"

/* The most spans to split at once: a call may read every poll, and holds 72 bytes a span. */
enum {
	SPLIT_BATCH = 1 << 19
};

/* Whether the trace can split any. */
static inline bool
trace_splits_spans(const struct trace *trace)
{
	return trace->tasks.count > 0;
}

/* One for each span, for the caller to free. With no task, all of a span's time is unknown. */
struct task_time *split_spans(const struct trace *trace, const struct event *spans, size_t count,
			      const struct progress *progress);

/* Sets `spent` to the mean of any number of them, which must all differ. */
void mean_split(const struct trace *trace, const struct event *spans, size_t count,
		int64_t spent[TASK_STATES], const struct progress *progress);

/* A word for a column: "running", "blocked", "no CPU", "queued", "idle" or "unknown". */
const char *split_heading(enum task_state state);

/* Appends "82% idle, 15% waiting for a worker, 3% running", the largest first, leaving out what
 * rounds to nothing. */
void describe_split(struct buffer *out, const int64_t spent[TASK_STATES]);

/* The rest take a list that has the slowest first. This is how many took longer than `duration`. */
size_t spans_slower(const struct trace *trace, const struct event_list *list, int64_t duration);

/* A histogram of a list that is not empty, on a logarithmic scale from its fastest span to its
 * slowest. Bin 0 is the fastest. */
struct span_bins {
	const struct trace *trace;
	const struct event_list *list;
	int count;
};

/* The least duration of a bin, or with `count`, one more than the greatest of all. */
int64_t span_bin_start(const struct span_bins *bins, int bin);

/* The row after a bin's last, which is the first row of the bin before. */
size_t span_bin_end(const struct span_bins *bins, int bin);

static inline size_t
span_bin_size(const struct span_bins *bins, int bin)
{
	return span_bin_end(bins, bin) - span_bin_end(bins, bin + 1);
}

int span_bin_of(const struct span_bins *bins, size_t row);

#endif
