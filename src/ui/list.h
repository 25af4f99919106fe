/* The cursor and scrolling of any list. It knows only how many rows there are: the owner draws
 * rows `top` to list_end() on demand. A zeroed list is empty. */
#ifndef TRAWL_UI_LIST_H
#define TRAWL_UI_LIST_H

#include "ui/action.h"
#include "ui/canvas.h"

struct list {
	size_t count;
	bool has_more;      /* Rows after those, which the owner will list when they are near. */
	size_t cursor, top; /* Both 0 in an empty list. */
	int height;         /* The rows in view. */
	int header;         /* The pane's lines above the first row. The owner sets it. */
};

/* Sets the number of rows, keeping the cursor on one of them. */
void list_set_count(struct list *list, size_t count);

/* Fits the list below its header in a pane of `height` lines. The shell does this for a pane. */
void list_fit(struct list *list, int height);

/* Moves the cursor, scrolling as little as will show it, or centring it if it was far away. */
void list_go(struct list *list, size_t row);

/* Scrolls the cursor to the middle. */
void list_centre(struct list *list);

/* Carries out a vertical motion of GROUP_MOVE. Returns false for any other action. */
bool list_act(struct list *list, const struct request *request);

/* The furthest row that list_act() could go to, if there were no end. */
size_t list_reach(const struct list *list, const struct request *request);

/* The row after the last in view. */
size_t list_end(const struct list *list);

/* The pane's line for a row in view. */
int list_line(const struct list *list, size_t row);

/* Moves the cursor to the row on the pane's line `y`. Returns false if there is none. */
bool list_click(struct list *list, int y);

/* Call after drawing the rows, which leave column 0 blank for the cursor's mark. With the focus,
 * the first `lead` cells are reversed too: a whole row would cost too many bytes to move. */
void list_draw_cursor(const struct list *list, const struct canvas *canvas, bool focused, int lead);

#endif
