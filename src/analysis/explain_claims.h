/* What the files that make up an explanation share. */
#ifndef TRAWL_ANALYSIS_EXPLAIN_CLAIMS_H
#define TRAWL_ANALYSIS_EXPLAIN_CLAIMS_H

#include "analysis/explain.h"

enum {
	MOST_WAKES = 4, /* In a chain. */
};

struct explainer {
	const struct point_context *context;
	const struct trace *trace;
	struct explanation *explanation;
};

/* Starts a claim and returns its text, which lasts until the next claim. The full stop is added
 * later. */
struct buffer *add_claim(const struct explainer *self, enum claim_kind kind, const char *format,
			 ...) PRINTF_LIKE(3, 4);

/* Gives the newest claim its evidence, and returns that to be narrowed. A NULL track means all,
 * and a NULL metric the one that tells most. */
struct selection *cite(const struct explainer *self, const struct track *track, struct range range,
		       const struct metric *metric);

/* "98%" of a range. */
struct figure share_of(int64_t time, struct range range);

static inline int64_t
length_of(struct range range)
{
	return range.end - range.start;
}

/* explain_work.c: what a track did throughout a point, and which other threads ran in a range. */
void explain_work(const struct explainer *self, const struct point *point,
		  const struct cause *cause);
void explain_rivals(const struct explainer *self, const struct track *track, struct range range,
		    enum cause_class class);

/* Says what is lacking for a point whose cause is unknown. */
void explain_gap(const struct explainer *self, const struct point *point,
		 const struct cause *cause);

/* Appends " in f (a.c:3)" for what a track's CPU samples show in a range, if anything. */
void add_running_code(const struct explainer *self, const struct track *track, struct range range,
		      struct buffer *out);

/* explain_queue.c: a task's wait for a worker, and the waits that came with a poll. */
void explain_queue(const struct explainer *self, const struct point *point,
		   const struct cause *cause);
void explain_fellows(const struct explainer *self, const struct point *point,
		     const struct cause *cause);

/* explain_wakes.c: the chain of wakes before a poll, and before the end of a thread's wait. */
void explain_task_wakes(const struct explainer *self, const struct track *track, size_t poll);
void explain_thread_wakes(const struct explainer *self, const struct track *track, size_t wait);

/* explain_code.c: a point that has a place in a virtual machine's code. */
void explain_code(const struct explainer *self, const struct point *point,
		  const struct cause *cause);

#endif
