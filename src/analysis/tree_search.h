/* Finding functions in an upright call tree. The hits are counted on the call nodes, so only the
 * path to the one that is wanted gets built. */
#ifndef TRAWL_ANALYSIS_TREE_SEARCH_H
#define TRAWL_ANALYSIS_TREE_SEARCH_H

#include "analysis/tree.h"
#include "base/regex.h"

struct tree_hits {
	size_t count;
	uint32_t *before; /* For each call node and one more, the hits among those before it. */
};

/* Finds the nodes whose full names match. */
struct tree_hits tree_search(const struct tree *tree, const struct regex *regex);
void tree_hits_free(struct tree_hits *hits);

bool tree_is_hit(const struct tree *tree, const struct tree_hits *hits, node_id node);

/* How many hits come before `node`, depth first. */
size_t tree_hits_before(const struct tree *tree, const struct tree_hits *hits, node_id node);

/* The hit that has `rank` others before it, which must be less than the count. */
node_id tree_hit(struct tree *tree, const struct tree_hits *hits, size_t rank);

#endif
