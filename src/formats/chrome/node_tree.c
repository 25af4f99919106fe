#include "formats/chrome/node_tree.h"

enum {
	MOST_IDS_PER_NODE = 16
};

uint32_t
node_tree_add(struct node_tree *tree)
{
	if (tree->nodes.count == 0)
		array_push(&tree->nodes, (struct node){ .state = NODE_DONE });
	array_push(&tree->nodes, (struct node){ .state = NODE_NEW });
	return (uint32_t) tree->nodes.count - 1;
}

void
node_tree_set_id(struct node_tree *tree, uint32_t node, uint64_t id)
{
	if (id / MOST_IDS_PER_NODE > tree->nodes.count) {
		map_put(&tree->sparse, id, node);
		return;
	}
	array_extend(&tree->dense, id + 1);
	tree->dense.items[id] = node;
}

uint32_t
node_tree_find(const struct node_tree *tree, uint64_t id)
{
	if (id < tree->dense.count && tree->dense.items[id])
		return tree->dense.items[id];
	return (uint32_t) map_get(&tree->sparse, id);
}

void
node_tree_link(struct node_tree *tree)
{
	array_each (link, &tree->links) {
		uint32_t other = node_tree_find(tree, (uint64_t) link->id);

		if (other && link->is_child)
			tree->nodes.items[other].parent = link->node;
		else if (other)
			tree->nodes.items[link->node].parent = other;
	}
	array_free(&tree->links);
}

stack_id
node_tree_stack(struct node_tree *tree, struct stacks *stacks, uint32_t node)
{
	struct node *nodes = tree->nodes.items;

	for (; nodes[node].state == NODE_NEW; node = nodes[node].parent) {
		nodes[node].state = NODE_CLIMBING;
		array_push(&tree->climb, node);
	}
	if (nodes[node].state == NODE_CLIMBING) {
		tree->has_cycle = true;
		nodes[*array_last(&tree->climb)].parent = 0;
	}

	stack_id stack = nodes[node].stack;

	while (tree->climb.count > 0) {
		struct node *lower = &nodes[tree->climb.items[--tree->climb.count]];

		if (lower->frame)
			stack = stacks_push(stacks, stack, lower->frame);
		lower->stack = stack;
		lower->state = NODE_DONE;
	}
	return stack;
}

stack_id
stack_of_label(struct part *part, const char *label)
{
	struct function function = { .name = strings_add(&part->strings, label) };
	struct frame frame = { .function = stacks_function(&part->stacks, function) };

	return stacks_push(&part->stacks, 0, stacks_frame(&part->stacks, frame));
}

void
node_tree_free(struct node_tree *tree)
{
	array_free(&tree->nodes);
	array_free(&tree->links);
	array_free(&tree->climb);
	array_free(&tree->dense);
	map_free(&tree->sparse);
}
