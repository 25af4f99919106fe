/* Which panes there are, which has the focus, and which lines of the screen each gets. */
#ifndef TRAWL_UI_LAYOUT_H
#define TRAWL_UI_LAYOUT_H

#include "ui/pane.h"

/* What is in one slot. */
struct place {
	ARRAY(struct pane *) tabs;
	size_t tab;
	size_t last_tab; /* The one that layout_show() left. */
	int extra;       /* Lines that the user has added or taken away. */
	int top;         /* The screen line of its title, or -1 if it is out of sight. */
};

struct layout {
	struct place places[SLOT_COUNT];
	enum slot focus;
	bool maximised;
	struct pane *pager;   /* Covers the rest, or NULL. */
	struct pane *shelved; /* The pager that the user left by one of its links, or NULL. */
	size_t shelved_depth; /* How many steps could be undone before that. */
	int top, bottom;      /* The panes have the lines [top, bottom). */
};

/* Opens every pane that applies to the session's trace. */
void layout_init(struct layout *layout, struct session *session);
/* The same, arranged as `old` is and with each cursor where it is there, but with no pager. */
void layout_inherit(struct layout *layout, struct session *session, const struct layout *old);
void layout_free(struct layout *layout);

/* The current tab of a slot, and the pane that gets the keys. NULL if there is none. */
struct pane *layout_pane(const struct layout *layout, enum slot slot);
struct pane *layout_focused(const struct layout *layout);

/* How many slots have a pane. */
int layout_count_places(const struct layout *layout);

/* Gives the focus to the pane of this type. Returns false if the trace has none. */
bool layout_show(struct layout *layout, const struct pane_type *type);

/* The same for the first view, or else pane, whose name starts with `name`, in any case. */
bool layout_show_named(struct layout *layout, const char *name, struct error *error);

/* What is under the cursor of the focused pane, or else of the view on show. Free its path. */
struct spot layout_spot(const struct layout *layout);

/* Takes over `pager`, which may be NULL, in place of any that is open. */
void layout_set_pager(struct layout *layout, struct pane *pager);

/* Puts the pager aside, and brings it back once undoing has reached `depth` again. */
void layout_shelve_pager(struct layout *layout, size_t depth);
void layout_unshelve_pager(struct layout *layout, size_t depth);

/* Shares out a screen of this size, and updates every slot's pane, in sight or not. */
void layout_update(struct layout *layout, int width, int height);

/* After layout_update(): the newest query that any slot's pane is waiting for, or NULL. */
const struct query *layout_pending(const struct layout *layout, bool background_too);

/* Carries out an action of GROUP_PANES. Returns false for any other. */
bool layout_act(struct layout *layout, const struct request *request);

/* The pane whose title or body is on screen line `*y`, which becomes relative to its body. */
struct pane *layout_pane_at(const struct layout *layout, int *y);

#endif
