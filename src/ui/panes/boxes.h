/* The boxes of the flame graph and the stack chart. */
#ifndef TRAWL_UI_PANES_BOXES_H
#define TRAWL_UI_PANES_BOXES_H

#include "ui/canvas.h"

/* Each is told by its first cell, so that none depends on colour. */
struct box_look {
	bool flat;  /* If narrow, it is not reversed: that costs 30 bytes for each gap beside it. */
	int hue;    /* See analysis/flame.h. */
	bool crowd; /* It stands for more than it shows. */
	bool hit;   /* Of a search. */
	bool cursor; /* It is underlined, not filled in. */
};

void draw_box(const struct canvas *canvas, int x, int y, int width, struct box_look look,
	      const char *label);

/* Whether a box this wide has room for a label. */
bool box_has_label(int width);

#endif
