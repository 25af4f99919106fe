/* What the finishing steps share. Each step reads the parts' raw tables in time order, freeing
 * them as it goes, so that a load never holds both forms of all its events. */
#ifndef TRAWL_MODEL_FINISH_STEPS_H
#define TRAWL_MODEL_FINISH_STEPS_H

#include "base/merge.h"
#include "model/finish.h"

/* A part, and the trace's ids for each of its own. */
struct piece {
	struct part *part;
	string_id *strings;
	stack_id *stacks;
	uint32_t *tracks;
	uint32_t *links[ROLES]; /* By row, for the roles that fields link to; else NULL. */
};

/* A stretch for which a thread was a worker. */
struct binding {
	int64_t thread;
	int64_t start, end;
	bool is_first; /* The worker's first, which reaches back to the start of the trace. */
	uint32_t worker;
};

struct track_source {
	const struct piece *piece;
	struct part_track *track;
};

/* What is kept about each of the trace's tracks until the end. */
struct track_work {
	ARRAY(struct track_source) sources;
	ARRAY(struct binding) bindings; /* A worker's at first; then moved to their threads. */
	bool needed;
	int64_t horizon;  /* After this its events are missing; INT64_MAX if none are. */
	bool is_buffered; /* They are missing only because the trace is live. */
	struct table poll_waits, poll_samples; /* Columns to be joined to the polls. */
};

/* A part's event type, and where its fields go in the trace's. */
struct type_source {
	const struct piece *piece;
	struct event_type *type;
	uint32_t target;
	int *columns;
};

struct finish {
	struct trace *trace;
	const struct progress *progress;
	ARRAY(struct piece) pieces;
	ARRAY(struct track_work) tracks;
	ARRAY(struct type_source) types;
	ARRAY(int64_t) losses; /* The times after which data is missing, in order. */
	struct counter task_change;
};

/* merge_next(), unless the load was cancelled. */
static inline bool
finish_next(const struct finish *finish, struct merge *merge)
{
	if (!is_cancelled(finish->progress))
		return merge_next(merge);
	merge_free(merge);
	return false;
}

static inline int64_t
piece_track(const struct piece *piece, int64_t track)
{
	return track == NONE ? NONE : piece->tracks[track];
}

static inline int64_t
piece_link(const struct piece *piece, enum event_role role, int64_t row)
{
	return row == NONE ? NONE : piece->links[role][row];
}

/* If `time` is past the loss numbered `*next`, steps past it and returns when it began. */
static inline int64_t
pass_loss(const struct finish *finish, size_t *next, int64_t time)
{
	int64_t began = NONE;

	while (*next < finish->losses.count && finish->losses.items[*next] < time) {
		began = began == NONE ? finish->losses.items[*next] : began;
		++*next;
	}
	return began;
}

/* The poll that holds `time`, both ends included, or NONE. `*cursor` starts at 0, and `time` must
 * not go backwards from one call to the next. */
int64_t poll_holding(const struct table *polls, size_t *cursor, int64_t time);

/* Copies the fields present in the merge's current row into `row`, in the trace's ids. */
void copy_fields(const struct type_source *source, const struct merge *merge, int64_t *row);

/* The steps, in the order in which they depend on each other. */
void finish_strings(struct finish *finish);
void finish_stacks(struct finish *finish);
void finish_tracks(struct finish *finish);
void finish_event_types(struct finish *finish);
void finish_schedule(struct finish *finish, size_t number);
void finish_threads(struct finish *finish);
void finish_samples(struct finish *finish);
void finish_tasks(struct finish *finish);
void finish_spans(struct finish *finish);
void finish_events(struct finish *finish);

/* After finish_samples(), in this order. */
void finish_switches(struct finish *finish);
void finish_waits(struct finish *finish);
void finish_task_time(struct finish *finish);
void finish_stretches(struct finish *finish);

/* The track that a raw sample belongs to. */
uint32_t sample_track(const struct finish *finish, const struct piece *piece,
		      const struct table *samples, size_t row);

#endif
