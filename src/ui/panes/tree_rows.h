/* How the rows of a call tree's outline are drawn and described. */
#ifndef TRAWL_UI_PANES_TREE_ROWS_H
#define TRAWL_UI_PANES_TREE_ROWS_H

#include "analysis/breakdown.h"
#include "analysis/outline.h"
#include "ui/list.h"

/* Draws the headings and the rows in view, with the cursor. */
void draw_outline(const struct outline *outline, const struct list *list,
		  const struct canvas *canvas, bool focused);

/* One line about a row, with its name in full. */
void describe_row(struct buffer *out, const struct outline *outline, size_t row);

/* A row's figures, and then its whole stack. */
void describe_row_fully(struct buffer *out, const struct outline *outline, size_t row,
			const struct breakdown *breakdown);

/* The full names of a row's frames, one to a line. */
void name_row(struct buffer *out, const struct outline *outline, size_t row);

#endif
