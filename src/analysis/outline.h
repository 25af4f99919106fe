/* A call tree as the rows that a reader sees: which nodes are open, and which are folded away.
 *
 * A row stands for a run of frames. The application's frames, the system call at the end of a
 * stack, and any frame with much of a self are runs of one. The others fold into a run that
 * follows the heaviest callee for as long as that holds most of the run's weight; the lighter
 * branches that leave it on the way become the row's children too. So a row's total is always its
 * self plus its children's totals. */
#ifndef TRAWL_ANALYSIS_OUTLINE_H
#define TRAWL_ANALYSIS_OUTLINE_H

#include "analysis/origin.h"
#include "analysis/tree.h"

/* What the reader has opened and closed, by function path, so that it outlasts any one tree. */
struct folds {
	struct map marks, unfolded;
	uint32_t clock;
	bool unfold_all;
	bool ignore_heaviest; /* Until the next tree. Otherwise that path is open unless closed. */
};

struct folds folds_copy(const struct folds *folds);
void folds_free(struct folds *folds);

struct outline_row {
	node_id node;    /* The first of its run. */
	uint32_t level;  /* The rows that it is within. */
	uint32_t indent; /* Grows only where the tree branches. */
	uint32_t inherited;
	bool open, has_siblings;
};

/* Each node after the first is the first child of the one before. */
struct run {
	node_id first, last;
	uint32_t length;
	double self;
	bool has_children;
};

struct row_list {
	ARRAY(struct outline_row) rows;
};

/* A zeroed outline is empty. */
struct outline {
	struct tree *tree;
	const struct origins *origins;
	struct folds folds;
	ARRAY(node_id) heaviest; /* That path, by depth. */
	ARRAY(struct outline_row) rows;
	/* If not 0, a change stops listing after this many open rows, and leaves the rest of the
	 * outline to outline_extend(). */
	size_t batch;
	struct row_list unlisted; /* Last first, and without the rows within them. */
};

/* Shows another tree, or with NULL none. Both are borrowed. */
void outline_show(struct outline *outline, struct tree *tree, const struct origins *origins);
/* Whether a node holds a tenth of the selection. */
bool outline_is_fair_share(const struct outline *outline, node_id node);

void outline_free(struct outline *outline);

/* Lists the rows again, after a change to `folds`. */
void outline_rebuild(struct outline *outline);

/* Lists rows until there are `count` or more, or none is left. With a `batch`, this and
 * outline_find() bound their work: far enough on, a deep mark no longer opens rows. */
void outline_extend(struct outline *outline, size_t count);

struct run outline_run(const struct outline *outline, size_t row);

/* Where a run leads: the first frame on the heavier side below it that is never folded, or 0. */
node_id outline_destination(const struct outline *outline, struct run run);

/* The row that holds `node`, or else its nearest ancestor. It lists as far as that. */
size_t outline_find(struct outline *outline, node_id node);

/* The row that `row` is a child of, or `row` itself at the top. */
size_t outline_parent(const struct outline *outline, size_t row);

/* Shows or hides a row's children; with `deep`, those of all the rows within it too. */
void outline_open(struct outline *outline, size_t row, bool open, bool deep);
void outline_open_all(struct outline *outline, bool open);

/* Gives each frame of a row's run a row of its own. */
void outline_unfold(struct outline *outline, size_t row);

/* Undoes that for the frames around a row's. Returns false if it had not been unfolded. */
bool outline_refold(struct outline *outline, size_t row);

/* Opens the path to `node`, and with `alone` takes it out of its fold. Returns its row. */
size_t outline_reveal(struct outline *outline, node_id node, bool alone);

#endif
