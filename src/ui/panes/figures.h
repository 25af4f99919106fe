/* The columns of figures that the views of stacks share. */
#ifndef TRAWL_UI_PANES_FIGURES_H
#define TRAWL_UI_PANES_FIGURES_H

#include "analysis/calls.h"
#include "base/buffer.h"
#include "ui/canvas.h"

/* The widths of a figure and of the percentage after it, which is 0 if there is none. */
struct figure_widths {
	int value, share;
};

/* In the metric's unit, and with its sign in a diff. */
struct figure format_weight(const struct profile *profile, double value);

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

/* Appends "Title    3 of 40 samples". */
void describe_figure(struct buffer *out, const struct profile *profile, const char *title,
		     double value);

/* Appends a line for each, with no newline after the last. */
void describe_figures(struct buffer *out, const struct profile *profile, double total, double self);

#endif
