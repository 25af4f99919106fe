/* What the weight of a node of a call tree is made of, by category. */
#ifndef TRAWL_ANALYSIS_BREAKDOWN_H
#define TRAWL_ANALYSIS_BREAKDOWN_H

#include "analysis/tree.h"

struct category_weight {
	struct category category;
	double weight;
	double whole; /* That of all the category's rows. */
};

struct breakdown {
	ARRAY(struct category_weight) rows; /* The heaviest category's first, heaviest first. */
};

/* A node in plain bytes, so that one thread can break it down while another extends the tree. */
struct node_address {
	call_id first, end; /* Upright, its call nodes. */
	uint32_t depth;     /* Inverted, the length of... */
	function_id path[]; /* ...its path, leaf first. */
};

/* For the caller to free. */
struct node_address *address_of_node(const struct tree *tree, node_id node, size_t *size);

/* Not in a diff, or without categories. */
bool can_break_down(const struct profile *profile);

/* Each sample goes by the category of its recorded leaf, whatever the transforms have made of it.
 * `selection` must be the profile's. There are no rows if it is cancelled. */
struct breakdown break_down(const struct profile *profile, const struct node_address *node,
			    const struct selection *selection, struct progress *progress);

#endif
