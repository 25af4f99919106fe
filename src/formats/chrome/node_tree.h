/* A call tree whose nodes come in any order and name each other by id. Stacks are made only for
 * the nodes that are asked about. A zeroed tree is empty. */
#ifndef TRAWL_FORMATS_CHROME_NODE_TREE_H
#define TRAWL_FORMATS_CHROME_NODE_TREE_H

#include "model/part.h"

/* Nodes are numbered from 1, and 0 is none. */
struct node {
	uint32_t parent;
	frame_id frame; /* 0 for one that is left out of stacks. */
	stack_id stack;
	enum {
		NODE_NEW,
		NODE_CLIMBING,
		NODE_DONE
	} state;
};

struct node_link {
	int64_t id;
	uint32_t node;
	bool is_child; /* Of `node`; otherwise `id` is its parent. */
};

struct node_tree {
	ARRAY(struct node) nodes;
	ARRAY(uint32_t)
	dense;             /* Numbers by id. Ids mostly count from 1, and hashing them is slow. */
	struct map sparse; /* Those of the ids that were too high for that. */
	ARRAY(struct node_link) links;
	ARRAY(uint32_t) climb;
	bool has_cycle; /* One was met, and broken. */
};

uint32_t node_tree_add(struct node_tree *tree);
void node_tree_set_id(struct node_tree *tree, uint32_t node, uint64_t id);
uint32_t node_tree_find(const struct node_tree *tree, uint64_t id);

/* Call once all have been added, and before asking for a stack. */
void node_tree_link(struct node_tree *tree);

stack_id node_tree_stack(struct node_tree *tree, struct stacks *stacks, uint32_t node);

/* A stack for samples whose node is missing or has no frames. */
stack_id stack_of_label(struct part *part, const char *label);

void node_tree_free(struct node_tree *tree);

#endif
