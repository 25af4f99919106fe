/* The Source pane: source.c has its queries and keys, and source_rows.c the drawing. The rows are
 * the lines of the text, and then the strays: lines with weight that the text does not hold. */
#ifndef TRAWL_UI_PANES_SOURCE_H
#define TRAWL_UI_PANES_SOURCE_H

#include "analysis/line_marks.h"
#include "analysis/lines.h"
#include "analysis/source.h"
#include "ui/panes/function_view.h"

enum {
	MISSING_LINES = 2, /* What it takes to say that there is no text. */
};

struct source_file {
	string_id name;
	struct source_text text;
	struct line_marks marks;
};

struct source_view {
	struct function_view base;
	struct query lines, file;
	function_id function;
	bool shown;        /* The rows are of `function`, and both results are in. */
	struct map by_row; /* A row's place in the lines, plus one. */
	ARRAY(struct line_weight) strays;
	size_t offset;  /* The cells of text that are off to the left. */
	uint64_t reads; /* Raised to read the file again. */
};

static inline const struct function_lines *
lines_of(const struct source_view *view)
{
	return view->lines.result;
}

static inline const struct source_file *
file_of(const struct source_view *view)
{
	return view->file.result;
}

static inline const struct source_text *
text_of(const struct source_view *view)
{
	return &file_of(view)->text;
}

static inline bool
source_has_headings(const struct source_view *view)
{
	return view->base.pane.height > (text_of(view)->found ? 3 : 3 + MISSING_LINES);
}

/* Any row's file and line, with its weight if it has any. */
struct line_weight source_row(const struct source_view *view, size_t row);

/* As marks_at(). */
const struct line_mark *source_marks(const struct source_view *view, size_t row, size_t *count);

/* Appends "file:line". */
void source_add_position(struct buffer *out, const struct source_view *view, size_t row);

void source_draw(struct pane *pane, const struct canvas *canvas);

#endif
