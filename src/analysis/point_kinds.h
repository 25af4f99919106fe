/* Points of interest, and the table of their kinds. A point is one row of one of the trace's
 * tables, or is derived from many; its kind says how to find it and how to put it into words. */
#ifndef TRAWL_ANALYSIS_POINT_KINDS_H
#define TRAWL_ANALYSIS_POINT_KINDS_H

#include "analysis/event_fields.h"
#include "analysis/origin.h"
#include "analysis/settings.h"
#include "analysis/timeline.h"
#include "base/buffer.h"

/* Of two points that tie, the earlier kind comes first. */
enum {
	POINT_LONG_POLL,
	POINT_UNFINISHED_POLL,
	POINT_WAKE_DELAY,
	POINT_SPAWN_DELAY,
	POINT_SCHED,
	POINT_OFF_CPU_ACTIVE,
	POINT_CPU_SAMPLED,
	POINT_UNINSTRUMENTED,
	POINT_LONG_WAIT,
	POINT_PREEMPTED,
	POINT_LOCK_WAIT,
	POINT_SLEEP,
	POINT_IO_WAIT,
	POINT_LONG_TASK,
	POINT_LONG_MARKER,
	POINT_GC_PAUSE,
	POINT_COMPILE_PAUSE,
	POINT_DEOPT_LOOP,
	POINT_MEGAMORPHIC,
	POINT_DEPRECATED_MAP,
	POINT_DEOPT,
	POINT_TASK_LEAK,
	POINT_KINDS,
};

/* It refers into its trace, and means nothing without it. */
struct point {
	const struct point_kind *kind;
	const struct track *track; /* NULL for an event that is on none. */
	size_t row;
	int64_t value;                 /* In the kind's unit; NONE ranks last. */
	struct range range;            /* Its start is the point's time. */
	int64_t task;                  /* Or 0. */
	string_id site;                /* Where the task was spawned, or 0. */
	const struct event_type *type; /* Whose row it is, if it is an event; else NULL. */

	/* Only a derived point has these. Its row is that of the event that speaks for it. */
	stack_id place;       /* Where in the code it happened (model/vm.h), or 0. */
	function_id affected; /* Whose time is its value, or 0. */
	int64_t count;        /* Of what it sums up: a loop's rounds, a site's maps. */
	int64_t followers;    /* The points of other kinds that it speaks for. */
	int64_t threads;      /* How many shared in the waits that it sums up. */
	bool is_minor;        /* It is listed only under its own kind. */
};

typedef ARRAY(struct point) point_array;

/* What points are found in and described by. */
struct point_context {
	const struct trace *trace;
	const struct settings *settings;
	const struct origins *origins;
};

/* Where a point lies, relative to the slice that it comes from. */
enum point_place {
	PLACE_THROUGHOUT,
	PLACE_BEFORE, /* A wait, as long as the value, that ends where the slice starts. */
	PLACE_AT_END, /* The slice's last part, no longer than the value. */
};

struct point_kind {
	const char *name;  /* As typed: "long-poll". */
	const char *label; /* As shown: "long poll". */
	const char *help;
	enum unit unit;
	bool is_stall; /* It belongs in the list that merges kinds. */

	/* A row qualifies if its `flag` column is positive, its `gate` column exceeds the threshold
	 * and `accepts` agrees. The search skips whole blocks by the first two, and orders the rest
	 * by the `value` column. A `flag` of 0 and an `accepts` of NULL let everything pass. With
	 * no `table`, the rows are those of every type of event. */
	const struct table *(*table)(const struct track *track);
	int flag, gate, value;
	size_t threshold; /* Its offset in struct settings. */
	bool (*accepts)(const struct table *table, size_t row, const struct settings *settings);
	enum point_place place;

	/* In place of all that, a derived kind works its points out, into an empty array. Kinds
	 * whose points bear on each other share one function, and are neighbours in the table. The
	 * search then drops the points that are not selected. */
	void (*derive)(const struct point_context *context, const struct selection *selection,
		       point_array *points);

	/* Whether to leave the point out of every list. May be NULL. */
	bool (*is_routine)(const struct point_context *context, const struct point *point);

	/* Whether the merged list is better without this point, as another kind tells the same
	 * story or it is no stall. May be NULL. */
	bool (*is_redundant)(const struct point_context *context, const struct point *point);

	/* A higher threshold for the merged list, which spares reading the rows. May be NULL. */
	int64_t (*merged_threshold)(const struct track *track, const struct settings *settings);

	/* A point with a greater value makes its incident an alarm. With 0, none does. */
	int64_t alarm;

	/* See point_story.h. */
	void (*describe)(const struct point_context *context, const struct point *point,
			 struct buffer *subject, struct buffer *cause);
	void (*select)(const struct point_context *context, const struct point *point,
		       struct selection *selection);
};

extern const struct point_kind point_kinds[POINT_KINDS];

/* Returns NULL with a message that lists the kinds. */
const struct point_kind *point_kind_named(const char *name, struct error *error);

int64_t point_threshold(const struct point_kind *kind, const struct settings *settings);

bool point_qualifies(const struct point_kind *kind, const struct track *track, size_t row,
		     const struct settings *settings);

/* The point that a row would be, whether or not it qualifies. */
struct point point_at(const struct point_kind *kind, const struct track *track, size_t row);

/* The same for a kind whose rows are events, and the event that such a point is. */
struct point event_point(const struct point_kind *kind, const struct trace *trace,
			 const struct event_type *type, size_t row);
struct event point_event(const struct trace *trace, const struct point *point);

#endif
