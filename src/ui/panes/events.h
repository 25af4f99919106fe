/* What the files of the Events view share. */
#ifndef TRAWL_UI_PANES_EVENTS_H
#define TRAWL_UI_PANES_EVENTS_H

#include "analysis/events.h"
#include "ui/pane.h"

struct events {
	struct pane pane;
	struct query list, groups;
	bool grouped; /* Which of the two was last asked for. */
	enum event_order order;

	struct selection basis; /* The last selection that did not come from going to an event. */
	struct map visited;     /* The hashes of those since, which did. */

	/* What the cursor returns to in a new list. */
	bool has_anchor;
	struct event anchor;
	char *entered; /* A group's text, or NULL. */

	int duration_width, track_width; /* 0 where the column would be empty. */
};

/* events.c. Each is NULL if there is no such thing on show. */
const struct event_list *shown_events(const struct events *self);
const struct event_groups *shown_groups(const struct events *self);
const struct event *cursor_event(const struct events *self);
const struct event_group *cursor_group(const struct events *self);
const struct event *current_event(const struct session *session);

/* events_rows.c */
void measure_events(struct events *self);
void draw_events(struct pane *pane, const struct canvas *canvas);
void events_detail(struct pane *pane, struct buffer *out);
void events_details(struct pane *pane, struct buffer *out);
void events_copy(struct pane *pane, struct buffer *out);
void events_symbol(struct pane *pane, struct buffer *out);
void events_row_text(struct pane *pane, size_t row, struct buffer *out);

#endif
