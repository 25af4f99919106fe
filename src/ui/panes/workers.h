/* What the files of the workers pane share. The pane is an overview, a time axis and a list of
 * lanes. Each lane is a label, a figure and a row of cells, drawn by its kind. */
#ifndef TRAWL_UI_PANES_WORKERS_H
#define TRAWL_UI_PANES_WORKERS_H

#include "analysis/point_story.h"
#include "analysis/survey.h"
#include "ui/pane.h"

enum {
	NEAR_WORST = 4, /* A poll is near the worst if it is over a quarter as long. */
};

struct workers;

struct lane {
	const struct lane_kind *kind;
	const struct track *track;     /* Or NULL. */
	const struct counter *counter; /* Or NULL. */
	const struct event_type *type; /* Or NULL. */
};

struct lane_kind {
	struct figure (*label)(const struct trace *trace, const struct lane *lane);
	/* Draws on a canvas that is one line of `cells` cells, and returns the lane's figure. */
	struct figure (*draw)(const struct workers *self, const struct lane *lane,
			      const struct canvas *canvas);
	/* Appends a sentence on the cell under the cursor. */
	void (*detail)(struct workers *self, const struct lane *lane, struct buffer *out);
	/* The table whose rows `w` and `b` step through, and what a row is. May be NULL. */
	const struct table *(*steps)(const struct workers *self, const struct lane *lane);
	const char *step;
};

extern const struct lane_kind summary_lane, worker_lane, thread_lane, counter_lane, queue_lane,
	event_lane, state_lane, switch_lane, task_lane;

/* `&` on this pane. It keeps or drops the lanes that it names or, if it names none, polls. */
struct lane_filter {
	char *pattern; /* Of the state's filter, as it was last seen; NULL if there is none. */
	struct regex *regex;
	bool drop, names_lanes;
	struct query polls;
};

struct workers {
	struct pane pane;
	ARRAY(struct lane) lanes;
	size_t wanted_lanes; /* How many there are when all have room. */
	uint64_t lanes_key, point_key;
	int label_width, gutter, cells; /* The cells start at column `gutter`. */

	bool scheduled;              /* The trace has workers, not only threads. */
	bool switched;               /* Its threads have context switches. */
	const struct metric *metric; /* For threads; may be NULL. */
	struct category *categories; /* By stack, or NULL. */
	bool has_new_marks;          /* Since the lanes were listed. */
	struct query marks;          /* For the lanes of events. */
	struct query states;         /* For the lanes of a virtual machine's state. */
	struct query task;           /* For the lane of the selected task. */

	struct query overview, summary; /* Surveys of the whole trace and of the window. */
	struct range measured;          /* The window for which `worst` holds. */
	int64_t worst, worst_ever;      /* The longest poll there, and anywhere; or NONE. */

	bool visual;    /* A range is being selected, */
	int64_t anchor; /* from here to the cursor. */

	struct lane_filter filter;
	struct origins *origins; /* Made when first needed, for the settings of `origins_key`. */
	uint64_t origins_key;
};

/* workers.c */
struct range whole_trace(const struct trace *trace);
const struct lane *cursor_lane(const struct workers *self); /* NULL if there are no lanes. */
int cursor_column(const struct workers *self);
struct range cursor_cell(const struct workers *self);
struct range visual_range(const struct workers *self);
struct point_context workers_context(struct workers *self);

/* workers_lanes.c */

/* Lists the lanes afresh if anything that decides them has changed. */
void update_lanes(struct workers *self);

/* Every lane, in the order that they have when all fit and no filter is on. */
void each_lane(const struct workers *self, void (*visit)(void *context, struct lane lane),
	       void *context);

void workers_save(struct pane *pane, struct recipe *recipe);

/* workers_cells.c */

void draw_level(const struct canvas *canvas, int x, unsigned style, double share);
struct figure compact_figure(double value, const char *sign); /* At most five cells. */

/* Draws loads as levels, marking long polls; those to be marked most are near `worst`. A negative
 * load has been drawn already, and gets only the marks. */
void draw_loads(const struct workers *self, const struct canvas *canvas, const struct load *loads,
		int count, int64_t worst);
struct figure track_lane_label(const struct trace *trace, const struct lane *lane);
struct figure percent_figure(double share);
struct figure cursor_words(const struct workers *self); /* "3.81 s + 67.0 ms" */
void add_legend(const struct workers *self, struct buffer *out);

/* workers_polls.c */

/* The poll that the cursor is on, which is of no kind if the cell holds none or a crowd. */
struct point cursor_poll(const struct workers *self);

/* workers_threads.c */

/* The long task under the cursor, which is of no kind if there is none. */
struct point cursor_task(const struct workers *self, const struct track *track);

struct figure thread_label(const struct trace *trace, const struct lane *lane);

/* workers_switches.c */

/* The wait or preemption under the cursor, which is of no kind if there is none. */
struct point cursor_wait(const struct workers *self, const struct track *track);
void add_switch_key(const struct workers *self, struct buffer *out); /* For the title. */
void add_switch_legend(const struct workers *self, struct buffer *out);

/* tasks_lane.c */
void update_task_lane(struct workers *self);
void add_task_key(const struct workers *self, struct buffer *out); /* For the title. */

/* workers_events.c */
void update_marks(struct workers *self);
const struct table *lane_marks(const struct workers *self, const struct lane *lane);

/* workers_states.c */
void update_states(struct workers *self);
void add_state_legend(const struct workers *self, struct buffer *out);

/* `name`, and whose lane it is if there are several isolates. */
struct figure isolate_lane_label(const struct trace *trace, const struct lane *lane,
				 const char *name);

/* workers_axis.c */
void draw_overview(const struct workers *self, const struct canvas *canvas);
void draw_axis(const struct workers *self, const struct canvas *canvas);

/* workers_keys.c */

/* Makes the window valid: within the trace, not too narrow, and around the cursor. */
void settle_window(struct workers *self);
void move_cursor(struct workers *self, int64_t time);
bool move_in_time(struct workers *self, const struct request *request); /* False if no motion. */
enum reaction workers_act(struct pane *pane, const struct request *request);
void workers_click(struct pane *pane, int x, int y);
void workers_wheel(struct pane *pane, int x, int steps);

/* workers_search.c */
struct hits workers_search(struct pane *pane, struct regex *regex, enum search_way way);
void workers_filter(struct pane *pane, const char *pattern, bool drop);
void free_filter(struct lane_filter *filter);
void update_filter(struct workers *self);
bool filter_keeps(const struct workers *self, const struct lane *lane);

/* A track's polls, or those of them that the filter keeps. */
const struct table *shown_polls(const struct workers *self, const struct track *track);

#endif
