/* The stack chart's state. chart_rows.c draws and words it; chart.c has the queries and keys. */
#ifndef TRAWL_UI_PANES_CHART_VIEW_H
#define TRAWL_UI_PANES_CHART_VIEW_H

#include "analysis/chart.h"
#include "analysis/names.h"
#include "ui/panes/workers.h"

struct chart_view {
	struct pane pane;
	struct query calls, origins, tracks, index;
	const struct chart *chart; /* NULL unless there is something to draw. */
	const struct track *track;
	bool same_widths;

	ARRAY(struct chart_column) columns;
	uint64_t columns_key;
	int column;        /* The cursor's... */
	int64_t seen_time; /* ...for this value of the state's. */

	struct chart_hits hits;
	char *pattern;          /* That of `hits`, or NULL. */
	struct chart_place hit; /* The last gone to, which its column shows; depth 0 if none. */
};

static inline struct chart_view *
view_of(struct pane *pane)
{
	return (struct chart_view *) pane;
}

static inline struct workers *
timeline_of(const struct chart_view *view)
{
	return (struct workers *) view->pane.session->timeline;
}

static inline int
width_of(const struct chart_view *view)
{
	return (int) view->columns.count;
}

static inline uint32_t
cursor_depth(const struct chart_view *view)
{
	return (uint32_t) view->pane.list.cursor + 1;
}

static inline call_id
cell_call(const struct chart_view *view, int x, uint32_t depth)
{
	const struct chart_column *column = &view->columns.items[x];

	return column->first < column->end ? chart_call_at(view->chart, column->shown, depth) : 0;
}

static inline call_id
cursor_call(const struct chart_view *view)
{
	return view->chart ? cell_call(view, view->column, cursor_depth(view)) : 0;
}

static inline function_id
function_of(const struct chart_view *view, call_id call)
{
	return view->chart->calls->nodes[call].function;
}

static inline string_id
category_of(const struct chart_view *view, call_id call)
{
	return view->chart->calls->categories ? view->chart->calls->categories[call].name : 0;
}

static inline const char *
name_of(const struct chart_view *view, call_id call)
{
	return function_name(view->chart->trace, function_of(view, call));
}

static inline bool
is_joined(const struct chart_view *view, int x, uint32_t depth)
{
	return x < width_of(view) && view->columns.items[x].joined >= depth;
}

/* Whether a cell holds several calls, and is not just the end of a longer one. */
bool chart_is_crowded(const struct chart_view *view, int x, uint32_t depth);

/* With a search on, `hits` must be up to date. */
void chart_draw_rows(struct chart_view *view, const struct canvas *canvas);

/* For the pane_type. */
void chart_detail(struct pane *pane, struct buffer *out);

void chart_details(struct pane *pane, struct buffer *out);

#endif
