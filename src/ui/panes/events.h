/* What the files of the Events view share. */
#ifndef TRAWL_UI_PANES_EVENTS_H
#define TRAWL_UI_PANES_EVENTS_H

#include "analysis/events.h"
#include "ui/pane.h"

enum {
	EVENT_COLUMNS_MAX = 6,
};

/* What a role's view shows. The lists name fields, and end at NULL. */
struct event_view {
	const struct pane_type *type;
	const char *noun;  /* For its events. */
	const char *group; /* The grouping that it starts with. */
	const char *columns[EVENT_COLUMNS_MAX + 1];
	const char *group_columns[EVENT_COLUMNS_MAX - 1]; /* From each group's worst event. */
};

extern const struct event_view event_views[ROLES];

struct view_column {
	const char *field, *heading;
	int width;
};

struct events {
	struct pane pane;
	enum event_role role;
	struct query list, groups;
	bool grouped; /* Which of the two was last asked for. */
	enum event_order order;

	struct selection basis; /* The last selection that did not come from going to an event. */
	struct map visited;     /* The hashes of those since, which did. */

	/* What the cursor returns to in a new list. */
	bool has_anchor;
	struct event anchor;
	char *entered; /* A group's text, or NULL. */

	int duration_width, track_width;               /* 0 where the column would be empty. */
	struct view_column columns[EVENT_COLUMNS_MAX]; /* Only a role's view has any. */
	size_t column_count;
};

/* events.c. Each is NULL if there is no such thing on show. */
const struct event_list *shown_events(const struct events *self);
const struct event_groups *shown_groups(const struct events *self);
const struct event *cursor_event(const struct events *self);
const struct event_group *cursor_group(const struct events *self);
const struct event *current_event(const struct session *session);

/* events_queries.c. Asks for the list or the groups. Returns whether what is on show changed. */
bool ask_events(struct events *self);

/* events_columns.c. Plan whenever the result changes, and fit before drawing. */
void plan_columns(struct events *self);
void fit_columns(struct events *self, int room);
void draw_column_headings(const struct events *self, const struct canvas *canvas, int x);
void draw_cells(const struct events *self, const struct canvas *canvas, int x, size_t row);
void add_cells_text(const struct events *self, size_t first, size_t row, struct buffer *out);

/* events_rows.c */
void measure_events(struct events *self);
void draw_events(struct pane *pane, const struct canvas *canvas);
void events_detail(struct pane *pane, struct buffer *out);
void events_details(struct pane *pane, struct buffer *out);
void events_copy(struct pane *pane, struct buffer *out);
void events_symbol(struct pane *pane, struct buffer *out);
void events_row_text(struct pane *pane, size_t row, struct buffer *out);

#endif
