/* What the timeline shows of each isolate of a virtual machine (model/vm.h), indexed so that a
 * stretch of any length costs the same. */
#ifndef TRAWL_ANALYSIS_ISOLATES_H
#define TRAWL_ANALYSIS_ISOLATES_H

#include "analysis/events.h"
#include "analysis/timeline.h"
#include "model/vm.h"

/* A table for each track, with a row for each sample: its time in place of VM_UNKNOWN, then a
 * column for each state, which is 1 or 0. */
struct state_index {
	size_t count;
	struct table tables[];
};

/* Returns NULL if cancelled. */
struct state_index *state_index_new(const struct trace *trace, const struct progress *progress);
void state_index_free(struct state_index *index);

struct state_counts {
	int64_t total, samples[VM_STATES];
};

/* The samples that one of those tables has in `range`. */
struct state_counts states_within(const struct table *states, struct range range);

/* Deals the marks of events that have a role into ROLES tables for each track, by track and then
 * role. Release it with event_marks_free(). */
struct event_marks *isolate_marks_new(const struct trace *trace, const struct event_marks *marks);

#endif
