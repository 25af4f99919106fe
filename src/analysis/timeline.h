/* What tracks and counters did over a stretch of time. The answers come from the tables' running
 * sums and maxima, so a stretch of an hour costs little more than one of a microsecond. */
#ifndef TRAWL_ANALYSIS_TIMELINE_H
#define TRAWL_ANALYSIS_TIMELINE_H

#include "analysis/selection.h"

/* Rows [first, end) of a table. */
struct row_range {
	size_t first, end;
};

/* The slices that share time with `range`. One that only touches its edge is left out, unless it
 * or the range has no length. */
struct row_range slices_within(const struct table *slices, struct range range);

/* The rows whose time lies in `range`. */
struct row_range instants_within(const struct table *table, struct range range);

struct range slice_range(const struct table *slices, size_t row);

/* The time that two ranges share, or 0. */
int64_t range_overlap(struct range a, struct range b);

/* The slices of one table over a range, with their times clipped to it. */
struct coverage {
	struct row_range rows;
	int64_t count, time;                 /* Of complete slices. */
	int64_t unfinished, unfinished_time; /* Of the others. */
};

struct coverage slices_coverage(const struct table *slices, struct range range);

/* The earliest of the longest slices among `rows`, of which there must be one. */
size_t slices_longest(const struct table *slices, struct row_range rows);

/* The slice that fills most of `range`, or the count if there is none. */
size_t slices_dominant(const struct table *slices, struct range range);

/* The highest level in force during `range`, or NONE if none was recorded by its end. */
int64_t levels_peak(const struct table *levels, struct range range);

/* The share of a track's active time in `range` that it spent on a CPU, or -1 if unknown. CPU time
 * is known only for whole active periods, so one that the range cuts counts in proportion. */
double track_on_cpu(const struct track *track, struct range range);

/* The samples of `metric` that a track took in `range`, idle ones left out. */
int64_t track_samples(const struct trace *trace, const struct track *track,
		      const struct metric *metric, struct range range);

/* The trace's first metric of a kind, or NULL. */
const struct metric *metric_of_kind(const struct trace *trace, enum metric_kind kind);

extern const struct table no_slices;

/* The slices in which a thread's samples of `metric`, which may be NULL, show it busy. */
const struct table *track_stretches(const struct trace *trace, const struct track *track,
				    const struct metric *metric);

/* What keeps other work waiting: a worker's polls, or the turns of a thread's event loop. */
const struct table *track_turns(const struct track *track);

/* The metric that threads are measured by: the selected one or, beside workers, CPU samples. */
const struct metric *thread_metric(const struct trace *trace, const struct selection *selection);

/* Whether it has polls or parks, rather than samples alone. */
bool track_is_scheduled(const struct track *track);
bool trace_is_scheduled(const struct trace *trace);

/* Whether context switches tell when it ran and when it waited. */
bool track_is_switched(const struct track *track);
bool trace_is_switched(const struct trace *trace);

/* What the trace's `scheduling_advice` would remedy, in a few words; or NULL. */
const char *scheduling_lack(const struct trace *trace);

/* A worker's polls, or a thread's runs, which have the same delays before them. */
const struct table *track_runs(const struct track *track);

/* How a thread spent a range, unfinished slices included. Blocked time includes wake delays. */
struct thread_states {
	int64_t running, preempted, blocked, idle, unknown; /* `idle` is a part of `blocked`. */
	int64_t preemptions, waits;
	int64_t wake_delay, wakes; /* Of the wakes that were seen. */
};

/* Leaves `idle` and the wakes at 0 unless `thorough` is set, which reads every wait. */
struct thread_states thread_states(const struct track *track, struct range range, bool thorough);

/* Whether it is a virtual machine's log (model/vm.h), whose tracks are isolates. */
bool trace_is_vm(const struct trace *trace);

struct usage {
	struct coverage polls, parks;
	double busy;           /* The share of the range in polls, unfinished ones too. */
	double on_cpu;         /* As track_on_cpu() gives it. */
	int64_t longest_poll;  /* The whole length of a complete poll, or NONE. */
	int64_t deepest_queue; /* Or NONE. */
};

struct usage track_usage(const struct track *track, struct range range);

/* Cell `cell` of a window that is cut into `cells` equal parts. It ends where the next starts. */
struct range window_cell(struct range window, int cells, int cell);

/* The cell that holds `time`: -1 before the window and `cells` after it. */
int window_locate(struct range window, int cells, int64_t time);

#endif
