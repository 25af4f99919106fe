/* A pane is a table of functions, and one row of the table in pane.c. Its own struct begins with a
 * `struct pane`. The shell draws the title rule, and the lines below the panes.
 *
 * Before a pane draws, acts or is searched, its size is set and update() is called, so it compares
 * the session's state with what it last saw there and needs no other notice of a change. Every
 * function but applies() and draw() may be NULL. Text goes to the end of the buffer given, raw. */
#ifndef TRAWL_UI_PANE_H
#define TRAWL_UI_PANE_H

#include "ui/list.h"
#include "ui/query.h"
#include "ui/session.h"

/* From the top of the screen down. The panes of one slot are its tabs. */
enum slot {
	SLOT_TIMELINE,
	SLOT_POINTS,
	SLOT_VIEWS,
	SLOT_COUNT,
};

enum reaction {
	REACTION_IGNORED, /* Not this pane's: the shell tries it on `list`, or does it itself. */
	REACTION_DONE,
	REACTION_SHOW_VIEW, /* Done, and the answer is in the views: bring them into sight. */
};

enum search_way {
	SEARCH_HERE, /* The first hit at or after the cursor. */
	SEARCH_FORWARD,
	SEARCH_BACKWARD,
};

struct hits {
	size_t position; /* Of the hit now under the cursor, from 1; 0 if unknown. */
	size_t count;    /* 0 if there is none. */
	bool more;       /* The counting was cut short. */
};

/* What a transform acts on. */
struct spot {
	function_id function; /* 0 if there is none. */
	/* Callers first. It ends with the function or, inverted, runs from it to a leaf. May be
	 * empty. */
	ARRAY(function_id) path;
	bool inverted;
	string_id category; /* Or 0. */
};

struct point;
struct point_context;
struct recipe;
struct tree;

/* Fills a zeroed spot from a node of a call tree. */
void spot_of_node(struct spot *spot, const struct tree *tree, uint32_t node);

/* Where a list's cursor was before the trace was replaced. */
struct bearing {
	bool is_set;
	uint64_t key; /* Of its row, or 0 to go by the number alone. */
	size_t row;
	size_t line; /* How many rows in view were above it. */
};

struct pane {
	const struct pane_type *type;
	struct session *session;
	int width, height; /* Below the title. */
	bool focused;
	bool holds_trace; /* Set while something is half done that a newer trace would undo. */
	/* A pane with rows keeps list.count and list.header right, and so gets every motion, the
	 * wheel, clicks and "3/41" in its title. Others leave it empty. */
	struct list list;
	struct query comparison;       /* The shell's: the totals of a diff. */
	ARRAY(struct query *) queries; /* Those that pane_ask() has seen. */
	struct bearing bearing;        /* The shell's: to return to, once the results are in. */
	uint64_t chosen;               /* A hash of the chosen function that it last knew of. */
	uint64_t visit;                /* The number of the last that pane_arrival() returned. */
};

/* Words that could complete an argument. Add every candidate: the shell picks those that fit. */
struct completions {
	ARRAY(char *) words;
};

struct pane_type {
	const char *name; /* In the title or tab: "Tree". */
	enum slot slot;
	unsigned
		groups; /* Those of GROUP_TIMELINE, GROUP_TREE and GROUP_LIST that it answers to. */
	bool opens_rows; /* It answers to the actions that open and close, though it is no tree. */
	size_t size;     /* Of the pane's own struct, which starts out zeroed. */

	/* Whether the trace has data for it. If not, it takes no room. */
	bool (*applies)(const struct trace *trace);
	bool (*suits)(const struct session *session); /* A further test, which the settings sway. */
	void (*init)(struct pane *pane);
	void (*free)(struct pane *pane); /* The shell drops the queries afterwards. */
	/* Following opens each pane anew on each newer trace. After init(), this copies from the
	 * pane that it replaces what the user chose there, such as an order or folds: never a
	 * pointer or an id of the old trace. Returns true if it will place its own cursor.
	 * Otherwise the shell looks for the row that had the same row_key(), or else row_text(), or
	 * else number. */
	bool (*inherit)(struct pane *pane, const struct pane *old);
	uint64_t (*row_key)(struct pane *pane, size_t row);

	/* Asks for results and catches up with the state. Must be quick when nothing has changed.
	 */
	void (*update)(struct pane *pane);
	/* The lines that would show everything; it may get fewer. Without it, all it can get.
	 * A view has what is left, and with the focus takes up to this many from the points. */
	int (*wanted_height)(struct pane *pane);
	/* What follows the name, such as "worst first", and what goes at the right of the rule. */
	void (*title)(struct pane *pane, struct buffer *left, struct buffer *right);
	void (*draw)(struct pane *pane, const struct canvas *canvas);

	/* The focused pane is offered every action first, ACTION_CANCEL included. ACTION_NEXT_POINT
	 * and ACTION_PREVIOUS_POINT go to SLOT_POINTS wherever the focus is, and a typed command of
	 * a group that the focused pane lacks goes to the first pane that has it. */
	enum reaction (*act)(struct pane *pane, const struct request *request);
	/* Offers arguments for one of its actions. */
	void (*complete)(struct pane *pane, enum action action, struct completions *completions);
	/* A few keys worth knowing now, with two blanks between: "Enter go there  s sort". */
	const char *(*hints)(struct pane *pane);

	/* About what is under the cursor: a sentence for the detail line; any number of lines for
	 * `K`; the text for `y`; and the full name for `*`. The middle two default to the first. */
	void (*detail)(struct pane *pane, struct buffer *out);
	void (*details)(struct pane *pane, struct buffer *out);
	void (*copy)(struct pane *pane, struct buffer *out);
	void (*symbol)(struct pane *pane, struct buffer *out);

	/* For `K` to explain: the point of interest under the cursor, if there is one. */
	bool (*point)(struct pane *pane, struct point_context *context, struct point *point);

	/* For `t`: fills in a zeroed spot with the function under the cursor. */
	void (*spot)(struct pane *pane, struct spot *spot);
	/* For `gd`, `gf`, `gc` and `gh`: fills in a zeroed topic. Without it, spot() serves. */
	void (*topic)(struct pane *pane, struct topic *topic);

	/* Supplying the text of a row of `list`, with names in full, is enough to be searched. */
	void (*row_text)(struct pane *pane, size_t row, struct buffer *out);
	/* Or a pane searches itself: it moves the cursor to a hit, wrapping at the ends. */
	struct hits (*search)(struct pane *pane, struct regex *regex, enum search_way way);
	/* While a pattern is typed, the shell returns to where the search began before each try,
	 * and on Esc. It keeps `list` and the timeline's window itself; this saves or restores the
	 * rest, such as the rows that were opened. */
	void (*bookmark)(struct pane *pane, bool restore);
	/* `&`, with a pattern that compiles, or "" to clear. Without it, stacks are filtered. */
	void (*filter)(struct pane *pane, const char *pattern, bool drop);

	/* For :share: adds to a recipe (recipe.h) whatever the state and `list` do not hold. */
	void (*save)(struct pane *pane, struct recipe *recipe);

	/* A click, after the pane has taken the focus and `list` has moved its cursor. */
	void (*click)(struct pane *pane, int x, int y);
	/* The wheel; `steps` is negative for up. Without it, `list` scrolls. */
	void (*wheel)(struct pane *pane, int x, int steps);
};

/* Every kind of pane, in the order of their tabs, then NULL. */
extern const struct pane_type *const pane_types[];

extern const struct pane_type workers_pane, points_pane, tree_pane, flame_pane, chart_pane;
extern const struct pane_type functions_pane, butterfly_pane, source_pane, disassembly_pane;
extern const struct pane_type events_pane, spans_pane, tasks_pane, threads_pane;
extern const struct pane_type deopts_pane, caches_pane, code_pane, maps_pane, map_list_pane;

/* See query.h. `query` must be part of the pane's own struct. */
bool pane_ask(struct pane *pane, struct query *query, const struct question *question);

/* Adds a filter to a selection, or with "" clears them. */
void add_filter(struct selection *selection, const char *pattern, bool drop);

/* Adds a filter to the selection, or to the scope, as one undo step. "" clears them. */
void pane_filter_stacks(struct pane *pane, const char *pattern, bool drop);
void pane_filter_rows(struct pane *pane, const char *pattern, bool drop);

/* Keeping the chosen function from view to view. Once its results are in, a pane's update() does:
 *
 *	if ((name = pane_follow(pane)))
 *		move the cursor to the heaviest function of that name, if there is one;
 *	pane_choose(pane, the function under the cursor);
 *
 * The first returns the full name once after it was chosen elsewhere, and else NULL. The second
 * does nothing unless the pane has the focus. */
const char *pane_follow(struct pane *pane);
void pane_choose(struct pane *pane, function_id function);

/* Commits `next`, as an undo step that shows `view` with its cursor on `topic`, whose function
 * becomes the chosen one. Undoing it returns to this pane and what its cursor is on. */
void pane_visit(struct pane *pane, struct state *next, const struct pane_type *view,
		const struct topic *topic);

/* For update(), once the results are in: the visit that this pane's cursor should now go to. Each
 * is returned once, and otherwise NULL. */
const struct visit *pane_arrival(struct pane *pane);

void completions_add(struct completions *completions, const char *word);

/* The rest is for the shell. */
struct pane *pane_open(const struct pane_type *type, struct session *session);
void pane_close(struct pane *pane);
void pane_update(struct pane *pane);

/* Gives a new pane the place that the user has in `old`, which is of its type. */
void pane_inherit(struct pane *pane, struct pane *old, bool is_on_show);

/* Right after pane_update(): the newest query that is being worked out, or NULL. */
const struct query *pane_pending(const struct pane *pane, bool background_too);

#endif
