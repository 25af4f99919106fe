/* The layout of a flame graph, in whole columns: a terminal's cells, or parts of a pixel. Only
 * what is wide enough to see is laid out, so the tree is built no further than that. */
#ifndef TRAWL_ANALYSIS_FLAME_H
#define TRAWL_ANALYSIS_FLAME_H

#include "analysis/origin.h"
#include "analysis/tree.h"

/* Siblings are consecutive in the tree, so the same numbers serve as places in order of name. */
struct flame {
	struct tree *tree; /* Borrowed. */
	ARRAY(node_id) by_name;
};

/* The places [first, end) among the children of `parent`. A zeroed span is the whole graph. */
struct flame_span {
	node_id parent;
	uint32_t first, end;
};

struct flame_view {
	int width;
	struct flame_span zoom;        /* Fills the width, and so do its callers. */
	const struct origins *folding; /* Unless NULL, runs of others' frames take one row. */
};

/* A frame, a folded run of frames, or a crowd of siblings each narrower than a column. */
struct flame_box {
	struct flame_span span; /* Zooming to this makes the box fill the width. */
	node_id node;           /* The first of a run, or the widest of a crowd. */
	node_id last;           /* The last of a run; otherwise `node`. */
	uint32_t row, frames;   /* `frames` is the length of the run. */
	int x, width;
	bool crowd;
	double left, extent; /* `x` and `width` before rounding. */
};

/* Row by row from the root, each from left to right. */
struct flame_layout {
	ARRAY(struct flame_box) boxes;
};

void flame_free(struct flame *flame);

/* What a node's width stands for: its total or, in a diff, the larger of before and after. Where
 * some callees grew and others shrank they are narrowed to fit their caller. */
double flame_weight(const struct tree *tree, node_id node);

/* The span that holds just `node`. */
struct flame_span flame_span_of(struct flame *flame, node_id node);

/* Replaces the boxes. */
void flame_lay_out(struct flame_layout *layout, struct flame *flame, const struct flame_view *view);

/* The box that shows `node`, or else the nearest of its callers' that is on show. */
size_t flame_find(const struct flame_layout *layout, struct flame *flame, node_id node);

/* Whether `node` is one of the frames of a box. */
bool flame_box_has(const struct flame_box *box, struct flame *flame, node_id node);

/* Around the colour wheel from orange, in the order of the explorer's palette. */
enum {
	HUE_GROWN = 0,
	HUE_SHRUNK = 7,
	HUE_GREY = 12,
	HUE_COUNT,
};

/* A function's colour, which is the same in any view of any trace: its category's if that has
 * one, else by name within the family for its origin. `category` may be 0. */
int function_hue(const struct trace *trace, const struct origins *origins, function_id function,
		 string_id category);

/* The same for a node, but in a diff it tells growth from shrinkage. */
int flame_hue(const struct tree *tree, const struct origins *origins, node_id node);

/* Append a node's short name, after its change in a diff; and its figures, then its full name. */
void flame_label(struct buffer *out, const struct tree *tree, node_id node);
void flame_describe(struct buffer *out, const struct tree *tree, node_id node);

#endif
