/* The spans that a selection holds, summed up by name or listed. Any other event that lasts, such
 * as a marker, counts as one too. A span is in a range if the two meet, and counts for its whole
 * length. The selection's `span` narrows them; its filters, which are on stacks, do not.
 *
 * Each function returns NULL if cancelled, or with a message if a filter is at fault. */
#ifndef TRAWL_ANALYSIS_SPANS_H
#define TRAWL_ANALYSIS_SPANS_H

#include "analysis/events.h"

/* What the answers depend on. */
#define SPAN_SELECTION (SELECTION_RANGE | SELECTION_TRACKS | SELECTION_TASK | SELECTION_SPAN)

/* The largest first, but for names and times. */
enum span_order {
	SPANS_BY_TOTAL, /* In a list, as all down to SPANS_BY_NAME are: the slowest first. */
	SPANS_BY_COUNT,
	SPANS_BY_P50,
	SPANS_BY_P99,
	SPANS_BY_MAX,
	SPANS_BY_NAME,
	SPANS_BY_TIME, /* Names go by their first span. */
	SPAN_ORDERS,
};

/* The durations are of the spans that ended, and NONE if none did. A percentile is the
 * shortest that so many do not exceed. */
struct span_summary {
	string_id name;
	size_t count;
	size_t never_exited; /* Of `count`. Their lengths are unknown. */
	int64_t total, min, p50, p90, p99, max;
	int64_t first;        /* When the earliest began. */
	struct event slowest; /* Of those that ended; if none did, any of them. */
	bool has_namesake;    /* Another call site gives its spans the same name. */
};

struct span_names {
	size_t spans; /* Under all the names. */
	size_t count;
	struct span_summary rows[];
};

bool trace_has_spans(const struct trace *trace);

const char *span_order_name(enum span_order order);
bool span_order_named(const char *name, enum span_order *order, struct error *error);

/* Appends the name, and if it has a namesake its call site: "query (db.rs:12)". A span_choice
 * takes either as its name. */
void span_title(const struct trace *trace, const struct span_summary *summary, struct buffer *out);

/* The same for all the spans of one summary, and for no others. */
uint64_t span_key(const struct trace *trace, struct event span);

/* Whether it was entered and never exited, so that its duration is only what was seen. */
bool span_is_open(const struct trace *trace, struct event span);

/* Appends its fields on one line, after "(never exited)" if so. */
void span_fields(const struct trace *trace, struct event span, struct buffer *out);

/* Visits them type by type, each in time order. `progress` may be NULL. */
bool walk_spans(const struct trace *trace, const struct selection *selection,
		void (*visit)(void *context, struct event span), void *context,
		const struct progress *progress, struct error *error);

/* Release both with free(). */
struct span_names *span_names_new(const struct trace *trace, const struct selection *selection,
				  enum span_order order, const struct progress *progress,
				  struct error *error);
struct event_list *span_list_new(const struct trace *trace, const struct selection *selection,
				 enum span_order order, const struct progress *progress,
				 struct error *error);

#endif
