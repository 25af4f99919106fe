#include "analysis/tree.h"

#include "analysis/tree_order.h"

#include <float.h>
#include <math.h>

/* The inverted tree reverses no stacks. Each call node that has a self climbs towards the root
 * instead, a step for each level that is opened, and an inverted node owns the slice of climbers
 * whose paths end in its own. */
struct climber {
	call_id start;
	call_id next; /* The next node on its way, or 0. */
};

static void
add_child(struct tree *tree, node_id parent, function_id function)
{
	const struct trace *trace = tree->profile.trace;
	const struct function *named = &trace->stacks.functions.items[function];
	uint64_t name = hash_bytes(trace_text(trace, named->name),
				   strings_size(&trace->strings, named->name));
	struct tree_node child = {
		.path = hash_mix(tree_node(tree, parent)->path, name + named->line),
		.function = function,
		.parent = parent,
		.depth = tree_node(tree, parent)->depth + 1,
	};

	array_push(&tree->nodes, child);
}

static void
add_callees(struct tree *tree, node_id parent)
{
	const struct call *calls = tree->profile.calls->nodes;
	call_id end = tree_node(tree, parent)->end;

	for (call_id call = tree_node(tree, parent)->first + 1; call < end;
	     call = calls[call].end) {
		struct tree_node *child;

		if (tree->profile.weights[call].peak == 0)
			continue;
		add_child(tree, parent, calls[call].function);
		child = array_last(&tree->nodes);
		child->weight = tree->profile.weights[call];
		if (tree->profile.calls->categories)
			child->category = tree->profile.calls->categories[call];
		child->traced = tree->traced ? tree->traced[call] : 0;
		child->first = call;
		child->end = calls[call].end;
	}
}

/* Adds a climber's weight to the child for its next function, and counts it in that child's `end`.
 */
static void
weigh_climber(struct tree *tree, node_id parent, struct climber climber)
{
	const struct call_weight *reached = &tree->profile.weights[climber.next];
	function_id function = tree->profile.calls->nodes[climber.next].function;
	const struct call_weight *start = &tree->profile.weights[climber.start];
	double self = start->self, peak = MAX(fabs(self), DBL_MIN);
	struct tree_node *child;

	if (!tree->child_for[function]) {
		tree->child_for[function] = (node_id) tree->nodes.count;
		add_child(tree, parent, function);
	}
	child = &tree->nodes.items[tree->child_for[function]];
	child->end++;
	child->traced += tree->traced ? tree->traced[climber.start] : 0;
	child->weight.total += self;
	child->weight.self += parent == 0 ? self : 0;
	child->weight.before_total += start->before_self;
	child->weight.before_self += parent == 0 ? start->before_self : 0;
	child->weight.marks |= reached->marks;
	if (tree->profile.calls->categories)
		child->category = common_category(tree->profile.trace, child->category,
						  tree->profile.calls->categories[climber.next]);
	if (peak > child->weight.peak) {
		child->weight.peak = peak;
		child->weight.frame = reached->frame;
		child->weight.step = reached->step;
	}
}

/* Adds the top rows in the order of the functions' ids, in which their names lie in memory. */
static void
add_leaves(struct tree *tree)
{
	array_each (climber, &tree->climbers)
		tree->child_for[tree->profile.calls->nodes[climber->start].function] = 1;
	for (function_id id = 1; id < tree->profile.trace->stacks.functions.count; id++) {
		if (tree->child_for[id]) {
			tree->child_for[id] = (node_id) tree->nodes.count;
			add_child(tree, 0, id);
		}
	}
}

/* Shares the parent's slice out among its callers. Climbers that reached the root drop out. */
static void
add_callers(struct tree *tree, node_id parent)
{
	const struct call *calls = tree->profile.calls->nodes;
	uint32_t place = tree_node(tree, parent)->first;
	size_t count = tree_node(tree, parent)->end - place, first_child = tree->nodes.count;
	struct climber *climbers = allocate(count, sizeof(*climbers));

	if (parent == 0)
		add_leaves(tree);
	for (size_t i = 0; i < count; i++) {
		climbers[i] = tree->climbers.items[place + i];
		if (climbers[i].next)
			weigh_climber(tree, parent, climbers[i]);
	}
	for (size_t id = first_child; id < tree->nodes.count; id++) {
		struct tree_node *child = &tree->nodes.items[id];

		child->first = place;
		place += child->end;
		child->end = child->first;
	}
	for (size_t i = 0; i < count; i++) {
		struct call next = calls[climbers[i].next];

		if (climbers[i].next)
			tree->climbers
				.items[tree->nodes.items[tree->child_for[next.function]].end++] =
				(struct climber){ climbers[i].start, next.parent };
	}
	for (size_t id = first_child; id < tree->nodes.count; id++)
		tree->child_for[tree->nodes.items[id].function] = 0;
	free(climbers);
}

struct tree *
tree_new(struct profile *profile, bool inverted)
{
	struct tree *tree = allocate(1, sizeof(*tree));
	struct tree_node root = { .weight = profile->weights[0],
				  .path = inverted,
				  .end = (uint32_t) profile->calls->count };

	tree->profile = *profile;
	tree->inverted = inverted;
	if (inverted) {
		tree->child_for = allocate(profile->trace->stacks.functions.count, sizeof(node_id));
		for (call_id call = 1; call < profile->calls->count; call++)
			if (profile->weights[call].self != 0 ||
			    profile->weights[call].before_self != 0)
				array_push(&tree->climbers, (struct climber){ call, call });
		root.end = (uint32_t) tree->climbers.count;
		array_reserve(&tree->nodes, 2 * MIN(tree->climbers.count,
						    profile->trace->stacks.functions.count));
	}
	array_push(&tree->nodes, root);
	*profile = (struct profile){ 0 };
	return tree;
}

void
tree_set_traced(struct tree *tree, double *times)
{
	const struct calls *calls = tree->profile.calls;

	tree->traced = times;
	for (size_t call = calls->count - 1; tree->traced && !tree->inverted && call > 0; call--)
		tree->traced[calls->nodes[call].parent] += tree->traced[call];
}

void
tree_free(struct tree *tree)
{
	if (!tree)
		return;
	profile_discard(&tree->profile);
	array_free(&tree->nodes);
	array_free(&tree->climbers);
	free(tree->child_for);
	free(tree->traced);
	free(tree);
}

size_t
tree_size(const struct tree *tree)
{
	return tree->profile.calls->count *
		       (sizeof(struct call_weight) + (tree->traced ? sizeof(double) : 0)) +
	       tree->nodes.capacity * sizeof(struct tree_node) +
	       tree->climbers.capacity * sizeof(struct climber);
}

struct node_range
tree_children(struct tree *tree, node_id node)
{
	node_id first = (node_id) tree->nodes.count;

	if (tree_node(tree, node)->children.first)
		return tree_node(tree, node)->children;
	if (tree->inverted)
		add_callers(tree, node);
	else
		add_callees(tree, node);
	sort_siblings(tree->profile.trace, tree->nodes.items + first, tree->nodes.count - first);
	tree->nodes.items[node].children =
		(struct node_range){ first, (node_id) tree->nodes.count };
	return tree_node(tree, node)->children;
}

bool
tree_has_siblings(const struct tree *tree, node_id node)
{
	struct node_range siblings = tree_node(tree, tree_node(tree, node)->parent)->children;

	return node && siblings.end - siblings.first > 1;
}

node_id
tree_next(struct tree *tree, node_id node)
{
	struct node_range children = tree_children(tree, node);

	if (children.first < children.end)
		return children.first;
	for (; node; node = tree_node(tree, node)->parent)
		if (node + 1 < tree_node(tree, tree_node(tree, node)->parent)->children.end)
			return node + 1;
	return 0;
}

node_id
tree_heaviest(struct tree *tree, node_id node)
{
	double peak = tree_node(tree, node)->weight.peak;

	for (;;) {
		struct node_range children = tree_children(tree, node);
		node_id child = children.first;

		while (child < children.end && tree_node(tree, child)->weight.peak != peak)
			child++;
		if (child == children.end)
			return node;
		node = child;
	}
}

static node_id
child_with(struct tree *tree, node_id node, function_id function)
{
	struct node_range children = tree_children(tree, node);

	for (node_id child = children.first; child < children.end; child++)
		if (tree_node(tree, child)->function == function)
			return child;
	return 0;
}

node_id
tree_descend(struct tree *tree, const function_id *path, size_t count)
{
	node_id node = 0, child;

	for (size_t i = 0; i < count && (child = child_with(tree, node, path[i])); i++)
		node = child;
	return node;
}

/* The first node with the largest |self| within `call`. */
static call_id
heaviest_call(const struct profile *profile, call_id call)
{
	const struct call *calls = profile->calls->nodes;
	double peak = profile->weights[call].peak;

	for (call_id child = call + 1; child < calls[call].end;) {
		if (profile->weights[child].peak == peak)
			call = child++;
		else
			child = calls[child].end;
	}
	return call;
}

node_id
tree_find_call(struct tree *tree, call_id call)
{
	const struct call *calls = tree->profile.calls->nodes;
	node_id node = tree->inverted ? child_with(tree, 0, calls[call].function) : 0;

	if (node)
		return node;
	if (tree->inverted) {
		for (call_id at = heaviest_call(&tree->profile, call); at >= call;
		     at = calls[at].parent)
			node = child_with(tree, node, calls[at].function);
		return node;
	}
	while (tree_node(tree, node)->first != call) {
		node = tree_children(tree, node).first;
		while (call < tree_node(tree, node)->first || call >= tree_node(tree, node)->end)
			node++;
	}
	return node;
}

node_id
tree_find(struct tree *tree, const char *name)
{
	const struct profile *profile = &tree->profile;
	const struct function *functions = profile->trace->stacks.functions.items;
	string_id wanted = strings_find(&profile->trace->strings, name);
	call_id best = 0;

	for (call_id call = 1; call < profile->calls->count; call++)
		if (functions[profile->calls->nodes[call].function].name == wanted &&
		    profile->weights[call].peak > 0 &&
		    (!best ||
		     fabs(profile->weights[call].total) > fabs(profile->weights[best].total)))
			best = call;
	return best ? tree_find_call(tree, best) : 0;
}

function_id *
tree_turn(struct tree *tree, node_id node, size_t *count)
{
	node_id end = tree_heaviest(tree, node);
	function_id *path;

	*count = tree_node(tree, end)->depth - tree_node(tree, node)->depth + 1;
	path = allocate(*count, sizeof(*path));
	for (size_t i = 0; i < *count; i++, end = tree_node(tree, end)->parent)
		path[i] = tree_node(tree, end)->function;
	return path;
}
