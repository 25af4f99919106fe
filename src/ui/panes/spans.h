/* What the files of the Spans view share. */
#ifndef TRAWL_UI_PANES_SPANS_H
#define TRAWL_UI_PANES_SPANS_H

#include "analysis/span_time.h"
#include "ui/pane.h"

/* Rows of the list of all a name's spans. */
struct span_rows {
	size_t first, count;
};

struct span_page {
	struct span_rows rows;
	struct task_time *times;
	bool notable[TASK_STATES]; /* Whether it earns a column. */
};

struct spans {
	struct pane pane;
	enum span_order order; /* Of the names. */
	bool listing;          /* It shows one name's spans, rather than the names. */
	struct query names;
	struct query all;      /* The name's spans, whatever the band, slowest first. */
	struct span_rows band; /* Those of them that are the pane's rows. */
	struct query mean;     /* The band's split. */
	struct query page;     /* The splits of the rows near the cursor. */
	uint64_t entered;      /* A hash of the name that was last listed. */
	bool marking;          /* A band is being marked, from `anchor` to the cursor. */
	size_t anchor;
};

/* NULL unless that is what the pane shows. The list is never empty. */
const struct span_names *shown_names(const struct spans *self);
const struct event_list *shown_spans(const struct spans *self);

/* The histogram, a bin to a column. There must be spans on show. */
struct span_bins spans_bins(const struct spans *self);

/* The rows being marked, or else the band. */
struct span_rows marked_rows(const struct spans *self);

/* The lines above the first span, at the pane's height. */
int spans_header_height(const struct spans *self);

void draw_spans(struct pane *pane, const struct canvas *canvas);
void spans_detail(struct pane *pane, struct buffer *out);
void spans_details(struct pane *pane, struct buffer *out);
void spans_row_text(struct pane *pane, size_t row, struct buffer *out);

#endif
