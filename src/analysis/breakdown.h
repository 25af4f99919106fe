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

/* Each sample goes by the category of its recorded leaf, whatever the transforms have made of it.
 * `selection` must be the tree's. There are no rows in a diff, or without categories. */
struct breakdown break_down(const struct tree *tree, node_id node,
			    const struct selection *selection);

#endif
