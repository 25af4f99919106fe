/* The call tree of a selection, upright or inverted, built only as far as it is looked at. */
#ifndef TRAWL_ANALYSIS_TREE_H
#define TRAWL_ANALYSIS_TREE_H

#include "analysis/calls.h"

/* Node 0 is the root, which stands for the whole selection and has no function. */
typedef uint32_t node_id;

/* Siblings are consecutive, in order of |total| and then name. */
struct node_range {
	node_id first, end;
};

struct tree_node {
	/* Inverted, only the root's children have a self, and `peak` is that of the heaviest stack
	 * which ends in the node's path. */
	struct call_weight weight;
	uint64_t path; /* A hash of the names from the root: the same in any tree of any load. */
	double traced; /* Its total in nanoseconds, if the tree has that. */
	struct category category; /* Zeroed if the trace has none. */
	function_id function;
	node_id parent;
	uint32_t depth; /* The root's is 0. */

	/* The rest is the tree's own. */
	struct node_range children; /* `first` is 0 until they are made. */
	uint32_t first, end;        /* Its call nodes or, inverted, its climbers. */
};

struct tree {
	struct profile profile;
	bool inverted;
	ARRAY(struct tree_node) nodes;
	ARRAY(struct climber) climbers;
	node_id *child_for; /* Inverted: for each function, 0 between uses. */
	double *traced;     /* For each call node, its total or, inverted, its self. May be NULL. */
};

/* Takes over the profile. */
struct tree *tree_new(struct profile *profile, bool inverted);

/* Gives a new tree the result of traced_times(), which it takes over. */
void tree_set_traced(struct tree *tree, double *times);

/* NULL is ignored. */
void tree_free(struct tree *tree);

/* In bytes, without the call nodes. */
size_t tree_size(const struct tree *tree);

/* The pointer lasts until more of the tree is made. */
static inline const struct tree_node *
tree_node(const struct tree *tree, node_id node)
{
	return &tree->nodes.items[node];
}

/* Makes them if need be. */
struct node_range tree_children(struct tree *tree, node_id node);

bool tree_has_siblings(const struct tree *tree, node_id node);

/* The next node depth first, or 0 after the last. */
node_id tree_next(struct tree *tree, node_id node);

/* The end of the path from `node` to the heaviest stack within it: the one with the largest |self|,
 * and of those the first shown that has none below it. This is not the path of the largest totals.
 */
node_id tree_heaviest(struct tree *tree, node_id node);

/* Follows a path of functions, as the tree shows it, for as far as it is there. */
node_id tree_descend(struct tree *tree, const function_id *path, size_t count);

/* Where a function of this name weighs most, or 0. Inverted, that is at the top if it has a self,
 * and otherwise below the heaviest leaf of its heaviest call. */
node_id tree_find(struct tree *tree, const char *name);

/* The same, for the function of a call node that is its heaviest. */
node_id tree_find_call(struct tree *tree, call_id call);

/* The path that a node has in the tree of the other direction, by way of the heaviest stack within
 * it. The caller frees it. */
function_id *tree_turn(struct tree *tree, node_id node, size_t *count);

#endif
