/* Finding functions in a flame graph. */
#ifndef TRAWL_ANALYSIS_FLAME_SEARCH_H
#define TRAWL_ANALYSIS_FLAME_SEARCH_H

#include "analysis/flame.h"
#include "analysis/names.h"
#include "analysis/tree_search.h"

struct flame_hits {
	struct tree_hits nodes;       /* Of an upright tree. */
	ARRAY(function_id) functions; /* By id. */
	bool *matched;                /* For each function. */
	double weight;                /* Of the stacks that hold a hit, each counted once. */
};

struct flame_hits flame_search(struct tree *tree, const struct regex *regex);
void flame_hits_free(struct flame_hits *hits);

/* Whether any of the frames that a box stands for is a hit. */
bool flame_box_is_hit(const struct flame *flame, const struct flame_hits *hits,
		      const struct flame_box *box);

/* The hits are ordered as the tree's nodes are. An inverted tree is too large to count, so there a
 * hit is a function, where it weighs most. */
size_t flame_hit_count(const struct flame *flame, const struct flame_hits *hits);
node_id flame_hit(struct flame *flame, const struct flame_hits *hits, size_t rank);

/* How many hits come before `node`. */
size_t flame_hits_before(const struct flame *flame, const struct flame_hits *hits, node_id node);

#endif
