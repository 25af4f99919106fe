/* What the panes share, as one value, so that undo, marks and the breadcrumbs can work on it. It
 * holds times, recorded ids and names rather than rows of the screen, and owns all its memory. */
#ifndef TRAWL_UI_STATE_H
#define TRAWL_UI_STATE_H

#include "analysis/selection.h"
#include "analysis/topic.h"

struct pane_type;

/* One end of a step from a row to something related. */
struct visit {
	uint64_t number;              /* No other has it. 0 before the first. */
	const struct pane_type *view; /* The pane that has the focus. */
	struct topic topic;           /* What its cursor is on. */
	bool returning;               /* This is the end that was left. */
	size_t row; /* Then the cursor's row, for a list that has no topic for each. */
};

struct state {
	/* What the views are about. Going to a point or a poll changes only this. */
	struct selection selection;
	/* The range, tracks, task, site and metric that the user set. It drives the list of points,
	 * and its filters are on that list's rows, not on stacks. */
	struct selection scope;
	struct selection lanes; /* Only its filters are used. */
	/* For the list of each role's events, or with ROLE_NONE of the rest: its filters, and the
	 * field that it is grouped by or NULL. */
	struct selection event_rows[ROLES];
	char *event_group[ROLES];
	struct range window;  /* What the timeline shows. */
	int64_t cursor;       /* The timeline's cursor: a time within the window. */
	char *function;       /* The full name of the chosen function, or NULL. */
	function_id namesake; /* Which of those with that name, if it is still one of them. */
	bool inverted;        /* Views of stacks start from the leaves. */
	struct visit visit;
};

struct state state_copy(const struct state *state);
void state_free(struct state *state);

void state_choose(struct state *state, const struct trace *trace, function_id function);

/* Makes a state fit for `trace`, a later load of its own, by dropping what may mean nothing there.
 */
void state_forget_ids(struct state *state, const struct trace *trace);

/* Whether the two differ in nothing that undo cares about: the window and cursor do not count. */
bool state_same(const struct state *a, const struct state *b);

/* Call after changing the scope's range, tracks, task, site or metric. Copies all five to the
 * selection, which so leaves any point that was gone to. */
void state_follow_scope(struct state *state);

/* Gives the scope these parts of `from`: any but the filters and the shape. A new metric leaves
 * the rest of the selection as it is; anything else is followed. */
void state_set_scope(struct state *state, const struct selection *from, unsigned parts);

/* Makes the window show `range` with a margin on each side, and brings the cursor within it. */
void state_frame(struct state *state, const struct trace *trace, struct range range);

/* Drops the narrowest limit: the newest transform, else of the spans, the task, else the tracks,
 * the range, or the newest filter. A limit that came from going to a point gives way to the
 * scope's. Returns false if there is none. */
bool state_widen(struct state *state, const struct trace *trace);

#endif
