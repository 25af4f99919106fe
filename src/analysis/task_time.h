/* What tasks were doing at each moment of their lives. */
#ifndef TRAWL_ANALYSIS_TASK_TIME_H
#define TRAWL_ANALYSIS_TASK_TIME_H

#include "analysis/timeline.h"
#include "base/work.h"

/* The first three divide a poll. A switch is recorded with no length, so that division is an
 * estimate, which is held to the worker's CPU clock. */
enum task_state {
	TASK_RUNNING,
	TASK_BLOCKED,     /* Off the CPU, and not known to have been preempted. */
	TASK_DESCHEDULED, /* Preempted by the kernel. */
	TASK_QUEUED,      /* Woken or just spawned, and waiting for a worker. */
	TASK_IDLE,        /* Waiting to be woken. */
	TASK_UNKNOWN,     /* Queued or idle, with no wake recorded; or the data is missing. */
	TASK_STATES,
};

/* "running", "blocked", "descheduled", "waiting for a worker", "idle" or "unknown". */
const char *task_state_name(enum task_state state);

enum {
	TASK_SHARES = 4
};

struct task_stretch {
	const struct task *task;
	enum task_state state;
	struct range range;
	const struct track *track; /* With `poll`, the poll that it is in or leads to; or NULL. */
	size_t poll;
	stack_id stack;          /* Where it left the CPU, or 0. */
	struct row_range awaits; /* Of an idle task: the branches of its dump, if there is one. */
	size_t share;            /* The same for all of a task's, and less than TASK_SHARES. */
};

struct task_walk {
	const struct trace *trace;
	const int64_t *tasks; /* Ids, in any order; NULL for all. */
	size_t task_count;
	void (*visit)(void *context, const struct task_stretch *stretch);
	void *context;
	const struct progress *progress;
	const struct range *within; /* Only the stretches that share time with it; NULL for all. */
	bool in_parallel; /* Divides the tasks into shares, whose visits may come at once. */
};

/* Visits the stretches of the tasks' lives, in one pass over the polls. Each task's come in order
 * and end to end, from its spawn, or else the first that is seen of it. None is empty. */
void walk_task_stretches(const struct task_walk *walk);

#endif
