/* The stack chart of one track: which calls were under way when.
 *
 * A box is one call, and a run is a stretch with one stack. Only the runs are stored, each with
 * the number of frames that it keeps from the run before, so the size does not depend on the depth
 * of the stacks. The box at depth D around a run reaches to the nearest runs that keep fewer. */
#ifndef TRAWL_ANALYSIS_CHART_H
#define TRAWL_ANALYSIS_CHART_H

#include "analysis/calls.h"
#include "base/regex.h"

enum chart_column_id {
	RUN_START,
	RUN_BUSY, /* The length of all the runs before it. */
	RUN_CALL,
	RUN_BREAK, /* Minus the frames that it keeps, since a table finds maxima. */
	RUN_ARGUMENTS,
	RUN_COLUMNS,
};

struct chart_call {
	uint32_t depth; /* The outermost frame's is 1. */
	call_id jump;   /* A caller, so chosen that any other is a logarithm of steps away. */
	int64_t boxes;
};

/* Immutable. */
struct chart {
	const struct trace *trace;
	const struct track *track;
	struct calls *calls;
	struct chart_call *about; /* For each call node. */
	struct table runs;        /* `count` of them, and then an empty one. */
	size_t count;
	uint32_t depth;   /* The greatest. */
	int64_t interval; /* What a lone sample lasts; 0 if lengths were recorded, or unknown. */
	bool timed;       /* Otherwise the samples are instants, such as allocations. */
};

/* Takes all of the selection but its range and tracks. A sample lasts until the track's next,
 * unless that is many intervals away. `calls` are as for profile_init(). Returns NULL if
 * cancelled, or with a message. */
struct chart *chart_new(const struct trace *trace, const struct calls *calls,
			const struct selection *selection, const struct track *track,
			struct progress *progress, struct error *error);
void chart_free(struct chart *chart);

/* In bytes, roughly. */
size_t chart_size(const struct chart *chart);

/* The call node of a run's frame at `depth`, or 0 if its stack is shorter. */
call_id chart_call_at(const struct chart *chart, size_t run, uint32_t depth);

/* The runs [first, end), and the times [start, stop) from the first to the last. */
struct chart_box {
	call_id call;
	size_t first, end;
	int64_t start, stop;
};

/* The run's stack must reach `depth`. */
struct chart_box chart_box_at(const struct chart *chart, size_t run, uint32_t depth);

/* The arguments of that box's call, or 0 if they were not recorded. */
string_id chart_arguments(const struct chart *chart, size_t run, uint32_t depth);

/* One column of the screen. It shows the stack that takes most of it, judged from a few evenly
 * spread runs where it holds many. */
struct chart_column {
	int64_t start, stop;
	size_t first, end; /* The runs that it touches, which may be none. */
	size_t shown;      /* One of them. */
	uint32_t steady;   /* Down to this depth, it holds just one box at each. */
	uint32_t joined;   /* Down to this depth, it shows the same boxes as the column before. */
};

/* Divides a window into `count` columns of equal time or, with `same_widths`, of equally many
 * runs. */
void chart_columns(const struct chart *chart, struct range window, bool same_widths,
		   struct chart_column *columns, int count);

/* Makes column `at` show another of its runs. */
void chart_show_run(const struct chart *chart, struct chart_column *columns, int count, int at,
		    size_t run);

/* Exactly what a column holds at one depth: of all calls, and of the function on show. */
struct chart_summary {
	size_t calls, shown_calls;
	int64_t time, shown_time;
};

struct chart_summary chart_summarise(const struct chart *chart, const struct chart_column *column,
				     uint32_t depth);

/* The boxes of the functions whose full names match. */
struct chart_hits {
	size_t count;
	call_id *nearest; /* For each call node, the innermost hit of it and its callers, or 0. */
};

struct chart_hits chart_search(const struct chart *chart, const struct regex *regex);

/* A box, by its first run. Boxes are ordered by that, and then by depth. */
struct chart_place {
	size_t run;
	uint32_t depth;
};

/* The hit after or before a place, wrapping at the ends. There must be one. */
struct chart_place chart_next_hit(const struct chart *chart, const struct chart_hits *hits,
				  struct chart_place from, bool backward);

#endif
