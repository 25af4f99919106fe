/* What the files of the points pane share: points.c asks and acts, and points_rows.c shows. */
#ifndef TRAWL_UI_PANES_POINTS_H
#define TRAWL_UI_PANES_POINTS_H

#include "ui/pane.h"

#include "analysis/incidents.h"
#include "analysis/point_list.h"

/* What can be listed, after the kinds. */
enum {
	LIST_STALLS = POINT_KINDS,
	LIST_INCIDENTS,
};

struct points_choice {
	size_t kind; /* An index of point_kinds, or one of the above. */
	size_t order, limit;
};

/* A query's result. */
struct points_listing {
	struct point_list *list;
	struct incident_list *incidents; /* One for each row of `list`, its lead; or NULL. */
	struct origins *origins;
	int kind_width, track_width;
	size_t alarms, leaks; /* The first does not count the second. */
};

/* A row on the screen. */
struct points_line {
	size_t head;  /* A row of the listing. */
	size_t child; /* 0 for that row itself; else one of its incident's points, from 1. */
};

struct points {
	struct pane pane;
	struct query query;
	struct points_choice choice;
	ARRAY(struct points_line) lines;
	uint64_t key;        /* Of all but the limit: while it holds, the list only grows. */
	struct point anchor; /* Where the cursor was when the list began to grow; else no kind. */
	struct map opened; /* The leads of the incidents that were open in the pane it replaces. */
	bool visited;      /* A point of this list has been gone to. */
};

/* NULL until there is one. */
const struct points_listing *points_listing(const struct pane *pane);
struct point_context points_context(const struct pane *pane);

/* These return NULL if there is no such row, or it is no incident. An incident's point is its lead.
 */
const struct point *points_point(const struct pane *pane, size_t row);
const struct incident *points_incident(const struct pane *pane, size_t row);

bool points_is_open(const struct pane *pane, size_t row);

/* points_query.c. Its parameters are a struct points_choice, and its result a listing. */
extern const struct query_type points_query;

/* points_lines.c */
enum reaction points_open_or_close(struct points *self, enum action action);
void points_save(struct points *self, struct recipe *recipe);
enum reaction points_restore(struct points *self, const struct request *request);

void points_draw_rows(struct pane *pane, const struct canvas *canvas);

/* The functions of the pane's type. */
void points_detail(struct pane *pane, struct buffer *out);
void points_details(struct pane *pane, struct buffer *out);
bool points_cursor_point(struct pane *pane, struct point_context *context, struct point *point);
void points_copy(struct pane *pane, struct buffer *out);
void points_symbol(struct pane *pane, struct buffer *out);
void points_row_text(struct pane *pane, size_t row, struct buffer *out);

#endif
