/* Finding functions in a call tree. The hits are counted on the call nodes, so only the path to
 * the one that is wanted gets built.
 *
 * An inverted tree repeats each caller below every leaf that it leads to. So there each function
 * is one hit: its row at the top, or if it has none, where tree_find_call() puts it. */
#ifndef TRAWL_ANALYSIS_TREE_SEARCH_H
#define TRAWL_ANALYSIS_TREE_SEARCH_H

#include "analysis/tree.h"
#include "base/regex.h"

struct tree_hits {
	size_t count;
	/* Upright: for each call node and one more, the hits among those before it. Inverted: for
	 * each function, its rank plus one, or 0. */
	uint32_t *before;
	call_id *calls; /* Inverted: the heaviest call of each hit. */
};

/* Finds the nodes whose full names match. */
struct tree_hits tree_search(struct tree *tree, const struct regex *regex);

/* The same, from the result of match_functions(). */
struct tree_hits tree_hits_of(struct tree *tree, const bool *matched);
void tree_hits_free(struct tree_hits *hits);

bool tree_is_hit(const struct tree *tree, const struct tree_hits *hits, node_id node);

/* How many hits come before `node`: depth first or, inverted, with those at the top first. */
size_t tree_hits_before(const struct tree *tree, const struct tree_hits *hits, node_id node);

/* The hit that has `rank` others before it, which must be less than the count. */
node_id tree_hit(struct tree *tree, const struct tree_hits *hits, size_t rank);

#endif
