/* The columns of figures that the views of stacks share. */
#ifndef TRAWL_UI_PANES_FIGURES_H
#define TRAWL_UI_PANES_FIGURES_H

#include "analysis/calls.h"
#include "ui/canvas.h"

/* The widths of a figure and of the percentage after it, which is 0 if there is none. */
struct figure_widths {
	int value, share;
};

struct figure_widths figure_widths(const struct profile *profile);

/* These return the x after the column. */
int draw_figure_heading(const struct canvas *canvas, int x, int y, struct figure_widths widths,
			const char *heading);
int draw_figure(const struct canvas *canvas, int x, int y, struct figure_widths widths,
		const struct profile *profile, double value);

/* The columns "before" and "after" of a change, which take no room unless there is a diff. */
int draw_side_headings(const struct canvas *canvas, int x, int y, struct figure_widths widths,
		       const struct profile *profile);
int draw_sides(const struct canvas *canvas, int x, int y, struct figure_widths widths,
	       const struct profile *profile, double before, double change);

#endif
