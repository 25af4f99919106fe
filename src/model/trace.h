/* The one model of every format. A trace is immutable and reference-counted, so any thread may
 * read it. Every table is sealed and sorted by its first column, a time. Times are nanoseconds
 * on the recorder's own clock: subtract trace_origin() to show one. Tasks go by their recorded ids.
 */
#ifndef TRAWL_MODEL_TRACE_H
#define TRAWL_MODEL_TRACE_H

#include "base/map.h"
#include "base/table.h"
#include "base/units.h"
#include "model/stacks.h"

#include <stdatomic.h>

/* The columns that polls, parks, actives and gaps begin with. Slices of one table never overlap. */
enum slice_column {
	SLICE_START,
	SLICE_DURATION, /* Of an unfinished slice, the length seen. */
	SLICE_STATE,
	SLICE_COLUMNS,
};

/* Only complete slices count towards totals. table_find() reaches the others quickly. */
enum slice_state {
	SLICE_COMPLETE,
	SLICE_CUT,  /* Its end was never recorded, and the worker went on to something else. */
	SLICE_OPEN, /* Still going when the trace ends. */
};

/* A poll is one turn of a task on a worker. */
enum poll_column {
	POLL_TASK = SLICE_COLUMNS, /* 0 if unknown. */
	POLL_SITE,                 /* Where the task was spawned: a string. */
	POLL_WAKE,                 /* The row of `wakes` that this poll served, or NONE. */
	POLL_WAKE_DELAY,           /* From ready to polled, at least 0; NONE if unknown. */
	POLL_SPAWN_DELAY,          /* From spawn to a task's first poll; NONE for other polls. */
	POLL_UNINSTRUMENTED,       /* 1 if the task's wakes are known to go unrecorded, else 0. */
	POLL_SAMPLES, /* On-CPU and off-CPU samples within it; 0 if it is unfinished. */
	POLL_COLUMNS,
};

/* A park is a worker asleep for want of work. */
enum park_column {
	PARK_WAIT = SLICE_COLUMNS, /* Spent runnable but waiting for a CPU, or NONE. */
	PARK_COLUMNS,
};

/* An active period lies between two parks. All are complete. */
enum active_column {
	ACTIVE_OFF_CPU = SLICE_COLUMNS, /* From 0 to the duration, or NONE if unknown. */
	ACTIVE_COLUMNS,
};

/* A thread's runs have the columns of polls, up to POLL_SPAWN_DELAY. Between runs it is preempted,
 * which leaves it runnable, or else it waits. */
enum preemption_column {
	PREEMPTION_STACK = SLICE_COLUMNS, /* Where it stopped, or 0. */
	PREEMPTION_COLUMNS,
};

/* A wait lasts until the thread next runs, so it includes the wake delay. A thread's runs,
 * preemptions, waits and gaps are slices that never overlap: to learn who ran during a wait, ask
 * slices_within() of the other tracks' runs. The wake came wait_asleep() after the wait's start,
 * and what the waker was doing then is in its stack, its runs and its samples. */
enum wait_column {
	WAIT_STACK = PREEMPTION_STACK,
	WAIT_DELAY,       /* From the wake to the end; NONE if no wake was seen. */
	WAIT_WAKER,       /* A track. NONE, where a wake was seen, means an interrupt. */
	WAIT_WAKER_STACK, /* Or 0. */
	WAIT_UNINTERRUPTIBLE,
	WAIT_REASON,
	WAIT_USUAL,  /* The median time asleep of its like, or NONE if they are too few. */
	WAIT_EXCESS, /* Its time asleep beyond that, if it is far out of line; else NONE. */
	WAIT_COLUMNS,
};

/* A guess: see finish/waits.c. */
enum wait_reason {
	WAIT_IDLE, /* It had nothing to do. */
	WAIT_FOR_OTHER,
	WAIT_FOR_LOCK,
	WAIT_FOR_TIMER,
	WAIT_FOR_IO, /* Or whatever else the kernel lets no signal interrupt. */
};

enum sample_column {
	SAMPLE_TIME,
	SAMPLE_STACK,
	SAMPLE_WEIGHT,    /* In the metric's unit. */
	SAMPLE_FRACTION,  /* Billionths to add to the weight. */
	SAMPLE_TASK,      /* Of the poll it fell in, finished or not; else 0. */
	SAMPLE_SITE,      /* That poll's site; else 0. */
	SAMPLE_IDLE,      /* 1 if the thread had nothing to do, else 0. */
	SAMPLE_RELEASED,  /* In a metric of live memory, when it was freed; else NONE. */
	SAMPLE_LABELS,    /* A string of "key=value" lines, each ending in a newline; or 0. */
	SAMPLE_ARGUMENTS, /* A string of the leaf's arguments, as they would be typed; or 0. */
	SAMPLE_ENTERED,   /* How many frames at the leaf end are known to be new calls. */
	SAMPLE_STATE,     /* A vm_state (vm.h), or 0. */
	SAMPLE_CODE,      /* The row of the innermost script frame's code (vm.h), or NONE. */
	SAMPLE_OFFSET,    /* How far into that code it was, doubled, plus 1 if it had called out. */
	SAMPLE_COLUMNS,
};

/* A step series: each value holds until the next. */
enum level_column {
	LEVEL_TIME,
	LEVEL_VALUE,
	LEVEL_COLUMNS,
};

enum wake_column {
	WAKE_TIME,
	WAKE_TASK,
	WAKE_WAKER, /* 0 outside the runtime. An id that is no task's is a worker's own loop. */
	WAKE_TRACK, /* The track that issued the wake, or NONE. */
	WAKE_COLUMNS,
};

/* Where an idle task was awaiting. Rows with one time and task are branches of one wait. */
enum await_column {
	AWAIT_TIME,
	AWAIT_TASK,
	AWAIT_STACK,
	AWAIT_COLUMNS,
};

/* What every typed event has. Its own fields follow, from EVENT_FIELDS on. */
enum event_column {
	EVENT_TIME,
	EVENT_DURATION, /* NONE for an instant. */
	EVENT_NAME,     /* A string; 0 means the type's name. */
	EVENT_TRACK,    /* Or NONE. */
	EVENT_TASK,     /* Or 0. */
	EVENT_FIELDS,
};

/* A span is work that may run in several turns, on any worker. It lasts from its first entry to
 * its last exit, and its own fields follow from SPAN_FIELDS on. */
enum span_column {
	SPAN_NUMBER = EVENT_FIELDS, /* Counts all spans from 0, unlike recorded ids, which recur. */
	SPAN_PARENT,                /* The number of its explicit parent, or NONE. */
	SPAN_ACTIVE,                /* The time for which it was entered. */
	SPAN_STATE,                 /* SLICE_OPEN if it was entered and never exited. */
	SPAN_FIELDS,
};

/* One stretch for which a span was entered. Alone of the tables, these are only roughly sorted. */
enum entry_column {
	ENTRY_START,
	ENTRY_DURATION,
	ENTRY_TRACK, /* Or NONE. */
	ENTRY_SPAN,  /* Its number. */
	ENTRY_COLUMNS,
};

enum track_kind {
	TRACK_WORKER, /* A runtime's worker, which may move from thread to thread. */
	TRACK_THREAD,
};

/* Names a track in any load of the same run. */
struct track_key {
	enum track_kind kind;
	int64_t process, id;
};

/* Anything that runs things. Its tables may all be empty. */
struct track {
	struct track_key key;
	string_id name;   /* A thread's own name, if recorded. */
	string_id group;  /* Its runtime or process, if named. */
	string_id labels; /* Its thread and process, as a set (labels.h). */
	struct table polls, parks, actives;
	struct table runs, preemptions, waits; /* A thread's, from its context switches. */
	struct table gaps;     /* Slices in which it changed thread, or its events are missing. */
	struct table queue;    /* Levels of its local run queue. */
	struct table *samples; /* One table for each metric. */

	/* For each metric, the slices in which its samples show it busy; in a metric of durations,
	 * its top-level calls. NULL if it has polls or parks, or there is no time axis. */
	struct table *stretches;
	const struct table *loop; /* Those that are the turns of an event loop, or NULL. */
};

enum metric_kind {
	METRIC_OTHER,
	METRIC_ON_CPU,
	METRIC_OFF_CPU,   /* Leaving the CPU. With UNIT_SAMPLES these are counts, never times. */
	METRIC_LIVE,      /* A sample counts only if not released before the range ends. */
	METRIC_TASK_TIME, /* All of tasks' lives. Its tables are empty: walk_samples() makes them.
			   */
};

#define TASK_TIME_METRIC "task-time"

/* What that metric charges time to where no stack was recorded. */
enum stand_in {
	STAND_IN_RUNNING,
	STAND_IN_BLOCKED,
	STAND_IN_QUEUED,
	STAND_IN_IDLE,
	STAND_IN_UNKNOWN,
	STAND_INS,
};

struct metric {
	string_id name;
	enum unit unit;
	enum metric_kind kind;
	int64_t interval;   /* The time between samples, or 0 if there is none. */
	bool is_duration;   /* A sample lasts for its weight, from its time on, and nothing ran
			       between. */
	bool omits_sleep;   /* It is of an event loop, whose idling may be only a gap. */
	string_id baseline; /* The name of a metric that the file gives as this one's "before", or
			       0. */
};

enum counter_kind {
	COUNTER_OTHER,
	COUNTER_QUEUE,       /* The global run queue. */
	COUNTER_TASKS,       /* Live tasks. */
	COUNTER_TASK_CHANGE, /* Spawns less exits since the start: not a count, and maybe negative.
			      */
};

struct counter {
	string_id name;
	enum unit unit;
	enum counter_kind kind;
	struct table levels;
	int decimals; /* Its values are in units of ten to the minus this. */
};

struct task {
	int64_t id;
	int64_t spawned, ended; /* NONE if outside the trace. */
	string_id site;
	bool uninstrumented;
};

enum field_kind {
	FIELD_SIGNED,
	FIELD_UNSIGNED,
	FIELD_REAL, /* The bits of a double. */
	FIELD_BOOLEAN,
	FIELD_STRING,
	FIELD_STACK,
	FIELD_TEXT,    /* A string of many lines, too long for a list. */
	FIELD_ADDRESS, /* Shown in hex. */
	FIELD_LINK,    /* A row of the type whose role is the field's `target`. */
	FIELD_STATE,   /* A vm_state. */
};

/* The types of event whose fields are known: see vm.h. */
enum event_role {
	ROLE_NONE,
	ROLE_CODE,
	ROLE_DEOPT,
	ROLE_CACHE,
	ROLE_MAP,
	ROLE_MAP_CHANGE,
	ROLE_TIMER,
	ROLES,
};

/* A column of a typed event, NONE in the rows that lack it. */
struct field {
	string_id name;
	enum field_kind kind;
	enum unit unit;
	enum event_role target;
};

/* Events, or spans, that have the same fields. */
struct event_type {
	string_id name;
	bool is_span;
	ARRAY(struct field) fields;
	struct table rows;
	enum event_role role;
};

/* From `time` on, wall-clock time is the trace's time plus `offset`. */
struct clock_anchor {
	int64_t time, offset;
};

struct property {
	string_id key, value;
};

/* An ARRAY with a name. */
struct properties {
	struct property *items;
	size_t count, capacity;
};

/* See labels.h. Each key has one with no value, for the samples that lack it. */
struct label {
	string_id key, value;
	frame_id frame; /* The root of its samples' stacks, when they are grouped by its key. */
};

struct record_count {
	string_id name;
	uint64_t count;
};

enum integrity {
	TRACE_WHOLE,
	TRACE_CUT,     /* A file stops in mid-record, as live ones do. */
	TRACE_PARTIAL, /* Damage or the memory budget cost some of it. */
};

/* What one of a trace's files holds. */
struct file_extent {
	int64_t start, end;
	bool rotates;       /* It is numbered, so its recorder may delete it. */
	bool borrows_names; /* It has no symbols, */
	bool lends_names;   /* and this one has some that such a file needs. */
};

struct runner {
	size_t track;
	int64_t time; /* In all its runs. */
};

struct trace {
	atomic_int references;
	const char *format;
	char *title; /* The file's or directory's name. */
	enum integrity integrity;
	bool lost_data;        /* The recording has holes, though its files may be whole. */
	bool lacks_names;      /* Much of its native code is unnamed. */
	ARRAY(char *) notices; /* What the user should know about the load, a sentence each. */
	ARRAY(char *) files;   /* Those that were read, oldest first. */
	ARRAY(struct file_extent) extents; /* One for each of those. */
	/* How to record context switches with their stacks and wakes, if the recorder could have
	 * and any of those is missing; else NULL. */
	const char *scheduling_advice;
	ARRAY(struct runner) runners; /* The threads that have runs, busiest first. */
	size_t skipped_files;         /* Those that lie wholly outside an excerpt. */
	/* An excerpt is whole only between these times, and has mere scraps of the rest. */
	bool is_excerpt;
	int64_t excerpt_start, excerpt_end;

	int64_t start, end; /* The first and last event. Equal when there is no time axis. */
	int64_t dropped;    /* Of a followed or confined trace, how far `start` has moved on: see
			       trace_origin(). */
	int64_t duration; /* Where there is no time axis: how long was recorded, or 0 if unknown. */
	ARRAY(struct clock_anchor) anchors;
	struct properties properties;
	struct properties sources;    /* From a file's name to its text. */
	struct properties categories; /* From a name to a colour's; the first is the default. */
	struct properties build_ids;  /* From a library's path to its build id, in hex. */
	ARRAY(struct record_count) records; /* By the format's own names for them. */

	struct strings strings;
	struct stacks stacks;
	ARRAY(struct metric) metrics; /* The first is the default. */
	ARRAY(struct track) tracks;   /* Workers, then threads, each by process and id. */
	ARRAY(struct counter) counters;
	ARRAY(struct event_type) event_types;
	ARRAY(struct task) tasks;
	struct index task_index;
	stack_id stand_ins; /* The first of STAND_INS stacks, if there is METRIC_TASK_TIME. */
	struct table wakes, awaits, span_entries;

	ARRAY(struct label) labels; /* The first means none. */
	ARRAY(uint32_t) label_lists;
	struct map label_sets; /* From a set's string to its place in `label_lists`. */

	/* Only in a grouped trace (grouping.h). */
	struct trace *ungrouped;
	struct table *grouped_stacks; /* By track, then metric: what replaces SAMPLE_STACK. */

	/* What to compare with, or NULL. It has only metrics and tracks of samples, and shares this
	 * trace's strings and stacks. */
	struct trace *baseline;
};

struct trace *trace_retain(struct trace *trace);

/* Frees the trace with its last reference. NULL is ignored. */
void trace_release(struct trace *trace);

/* Makes an excerpt begin and end where it is whole. Only its one holder may call this. */
void trace_confine(struct trace *trace);

/* Frees the tables of a track that is being left out of a trace. */
void track_free(struct track *track, size_t metric_count);

/* Whether its samples stand for stretches of a thread's time. */
static inline bool
metric_takes_time(const struct metric *metric)
{
	return metric->is_duration || (metric->kind != METRIC_OFF_CPU && metric->interval > 0) ||
	       (metric->kind == METRIC_ON_CPU && metric->unit == UNIT_NANOSECONDS);
}

static inline int
event_first_field(const struct event_type *type)
{
	return type->is_span ? SPAN_FIELDS : EVENT_FIELDS;
}

static inline const char *
trace_text(const struct trace *trace, string_id id)
{
	return strings_text(&trace->strings, id);
}

/* What relative times count from. It stays put when a followed trace loses its oldest part. */
static inline int64_t
trace_origin(const struct trace *trace)
{
	return trace->start - trace->dropped;
}

/* How long was recorded, with or without a time axis; 0 if unknown. */
static inline int64_t
trace_duration(const struct trace *trace)
{
	return trace->end > trace->start ? trace->end - trace->start : trace->duration;
}

/* The tracks that were recorded as such: a file that names no thread has just a stand-in. */
static inline size_t
trace_track_count(const struct trace *trace)
{
	const struct track *only = trace->tracks.count == 1 ? trace->tracks.items : NULL;

	return only && only->key.kind == TRACK_THREAD && !only->key.id && !only->name
		       ? 0
		       : trace->tracks.count;
}

/* Task ids come in sequence, so neighbours are kept in one cache line of `task_index`. */
static inline uint64_t
task_hash(int64_t id)
{
	return hash_mix(0, (uint64_t) id / 8) * 8 + (uint64_t) id % 8;
}

/* These return NULL if there is no such thing. */
const struct task *trace_task(const struct trace *trace, int64_t id);
const struct track *trace_track(const struct trace *trace, struct track_key key);
const struct metric *trace_metric(const struct trace *trace, const char *name);
const struct counter *trace_counter(const struct trace *trace, enum counter_kind kind);

/* Orders keys as the tracks are ordered. */
int track_key_compare(struct track_key a, struct track_key b);

/* Nanoseconds since the Unix epoch at `time`, and the reverse. NONE if the trace has no clock. */
int64_t trace_wall_time(const struct trace *trace, int64_t time);
int64_t trace_time_at(const struct trace *trace, int64_t wall_time);

/* The first slice that ends at or after `time`, or the count. */
size_t slices_reaching(const struct table *slices, int64_t time);

static inline int64_t
slice_end(const struct table *slices, size_t row)
{
	return table_get(slices, SLICE_START, row) + table_get(slices, SLICE_DURATION, row);
}

/* What the names in a stack say that it waited for; WAIT_FOR_OTHER if nothing. */
enum wait_reason stack_wait_reason(const struct trace *trace, stack_id stack);

/* A wait's length up to its wake, or all of it if none was seen. */
static inline int64_t
wait_asleep(const struct table *waits, size_t row)
{
	int64_t delay = table_get(waits, WAIT_DELAY, row);

	return table_get(waits, SLICE_DURATION, row) - MAX(delay, 0);
}

#endif
