/* Finding the polls whose task ("task 121") or spawn site a pattern matches. */
#ifndef TRAWL_ANALYSIS_POLL_MATCH_H
#define TRAWL_ANALYSIS_POLL_MATCH_H

#include "analysis/timeline.h"
#include "base/regex.h"
#include "base/work.h"

struct poll_matcher {
	const struct trace *trace;
	const struct regex *regex;
	ARRAY(int64_t) tasks; /* The ids that match, sorted. */
	struct map sites;     /* For those that have been tried, 1 more than whether they match. */
};

/* Costs one match for each distinct site; and one for each task only if the pattern has "task "
 * and is more than an id. The pattern must outlive it. */
struct poll_matcher poll_matcher_new(const struct trace *trace, const struct regex *regex);
void poll_matcher_free(struct poll_matcher *matcher);

/* The first, or last, matching poll among `rows`; `rows.end` if there is none. */
size_t poll_matcher_find(struct poll_matcher *matcher, const struct table *polls,
			 struct row_range rows, bool last);

/* Fills `kept` with the polls that match or, with `drop`, the others. It has the columns up to
 * POLL_SITE. The caller frees it, even if cancelled. Threads may share the matcher for this. */
void poll_matcher_filter(const struct poll_matcher *matcher, const struct table *polls, bool drop,
			 struct table *kept, const struct progress *progress);

#endif
