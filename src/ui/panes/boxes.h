/* The boxes of the flame graph and the stack chart. */
#ifndef TRAWL_UI_PANES_BOXES_H
#define TRAWL_UI_PANES_BOXES_H

#include "base/array.h"
#include "ui/canvas.h"

/* Each is told by its first cell, so that none depends on colour. */
struct box_look {
	bool flat;  /* If narrow, it is not reversed: that costs 30 bytes for each gap beside it. */
	int hue;    /* See analysis/flame.h. */
	bool crowd; /* It stands for more than it shows. */
	bool hit;   /* Of a search. */
	bool cursor; /* It is underlined, not filled in. */
};

struct box {
	int x, y, width;
	struct box_look look;
	char *label;
};

struct box_list {
	struct box *items;
	size_t count, capacity;
};

/* Copies the label. */
void add_box(struct box_list *boxes, int x, int y, int width, struct box_look look,
	     const char *label);

/* Draws them and empties the list. Where colouring them all would send too many bytes, the
 * narrowest are only outlined. The gaps should be STYLE_FAINT, as those are. */
void draw_boxes(const struct canvas *canvas, struct box_list *boxes);

/* For a cursor that is on no box. */
void draw_lone_cursor(const struct canvas *canvas, int x, int y);

/* Whether a box this wide has room for a label. */
bool box_has_label(int width);

#endif
