/* Takes out of parts the rows that a window of time does not need. What is left finishes into a
 * trace that, within the window, is the same as the whole would have been. Outside it lie only
 * scraps: the other ends of what crosses its edges, and what is alive at them.
 *
 * Rows come in any order of time, so one goes only when the rows at hand prove it needless, and
 * parts may be sifted again and again while a reader adds to them. */
#ifndef TRAWL_MODEL_SIEVE_H
#define TRAWL_MODEL_SIEVE_H

#include "model/part.h"
#include "model/times.h"

/* Set `window` in a zeroed one. */
struct sieve {
	struct range window;
	struct map absent_tasks; /* Those that live wholly outside it, 64 ids to a value. */
	struct map spans;        /* The ids of those that may be open at its end. */
	int64_t witness;         /* A task that stays, to show that spawns were recorded. */
	/* The earliest step of a span that came only after steps beyond the window had gone, so
	 * that its end may be among them. A second reading that `knows_spans` misses none. */
	int64_t late_span;
	bool has_late_span, has_cut_spans;
	bool knows_spans; /* `spans` is from an earlier reading. */
};

/* Sifts all the parts of one run, and leaves their tables sealed or fit for appending. */
void sift_parts(struct sieve *sieve, struct part *const *parts, size_t count);

/* Strings are never taken out of a part, so a reader asks this before it fills in the fields of an
 * event that lasts for `when`. `span` is the id of the span that it is a step of, or NONE. */
bool part_wants_fields(const struct part *part, struct range when, int64_t span);

void sieve_free(struct sieve *sieve);

/* How many rows a part has, of those that may be sifted. */
size_t count_siftable(const struct part *part);

/* `range`, widened to hold all of each poll, delay, stretch and span that meets it. */
struct range reach_of_range(const struct trace *trace, struct range range);

#endif
