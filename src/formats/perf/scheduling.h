/* What perf's records and the sched tracepoints say of running and waiting, in its text and in its
 * data alike. `track` is the thread that was on the CPU when the record was made. */
#ifndef TRAWL_FORMATS_PERF_SCHEDULING_H
#define TRAWL_FORMATS_PERF_SCHEDULING_H

#include "io/lines.h"
#include "model/part.h"

enum sched_event {
	SCHED_EVENT_NONE,
	SCHED_EVENT_SWITCH,
	SCHED_EVENT_WAKE,
	SCHED_EVENT_SPAWN,
};

/* A tracepoint's fields. */
struct sched_fields {
	enum sched_event event;
	int64_t thread; /* The one that leaves the CPU, or is woken. */
	int64_t next;   /* The one that takes the CPU. */
	char state;     /* Of the one that leaves, as ps(1) would show it. */
	bool in_interrupt;
};

/* By a name such as "sched:sched_switch". */
enum sched_event sched_event_named(struct line name);

/* Reads the fields of `fields->event` as perf prints them. Returns false if any is missing. */
bool parse_sched_fields(struct line text, struct sched_fields *fields);

/* Whether a stack whose frames have names already runs through an interrupt's handler. */
bool is_interrupt_stack(const struct part *part, stack_id stack);

void perf_add_tracepoint(struct part *part, const struct sample *sample,
			 const struct sched_fields *fields);

/* A SWITCH or EXIT record. */
void perf_add_switch(struct part *part, int64_t time, uint32_t track, enum switch_step step);

/* Records were lost up to `time`, and from `since` on, which is NONE if unknown. */
void perf_add_loss(struct part *part, int64_t since, int64_t time);

/* Call once for each part, so that a user who lacks any of this is told how to get it. */
void perf_advise_on_scheduling(struct part *part);

#endif
