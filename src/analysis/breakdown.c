#include "analysis/breakdown.h"

#include <math.h>

/* Whether the stacks that end at `call` count in the total of `node`. `path` is that of an inverted
 * node, leaf first. */
static bool
holds(const struct tree *tree, const struct tree_node *node, const function_id *path, call_id call)
{
	const struct call *calls = tree->profile.calls->nodes;

	if (!tree->inverted)
		return call >= node->first && call < node->end;
	for (size_t depth = 0; depth < node->depth; depth++, call = calls[call].parent)
		if (calls[call].function != path[depth])
			return false;
	return true;
}

static int
compare_rows(const void *first, const void *second)
{
	const struct category_weight *a = first, *b = second;
	int order = COMPARE(fabs(b->whole), fabs(a->whole));

	order = order ? order : COMPARE(a->category.name, b->category.name);
	order = order ? order : COMPARE(fabs(b->weight), fabs(a->weight));
	return order ? order : COMPARE(a->category.subcategory, b->category.subcategory);
}

static void
order_rows(struct breakdown *breakdown)
{
	ARRAY(double) wholes = { 0 };
	struct map numbers = { 0 };

	array_extend(&wholes, breakdown->rows.count);
	array_each (row, &breakdown->rows)
		wholes.items[map_number(&numbers, row->category.name)] += row->weight;
	array_each (row, &breakdown->rows)
		row->whole = wholes.items[map_number(&numbers, row->category.name)];
	array_sort(&breakdown->rows, compare_rows);
	map_free(&numbers);
	array_free(&wholes);
}

struct breakdown
break_down(const struct tree *tree, node_id node, const struct selection *selection)
{
	const struct profile *profile = &tree->profile;
	struct breakdown breakdown = { 0 };
	struct map numbers = { 0 };
	struct sample_tally tally;
	struct error error;

	if (!profile->calls->categories || profile->is_diff)
		return breakdown;
	struct category *categories = stack_categories(profile->trace);
	double *weights = weigh_stacks(profile->trace, selection, &tally, NULL, &error);
	function_id *path = allocate(tree_node(tree, node)->depth, sizeof(*path));

	for (node_id at = node; at; at = tree_node(tree, at)->parent)
		path[tree_node(tree, at)->depth - 1] = tree_node(tree, at)->function;
	for (size_t id = 0; weights && id < profile->calls->stack_count; id++) {
		if (weights[id] == 0 ||
		    !holds(tree, tree_node(tree, node), path, profile->calls->of_stack[id]))
			continue;
		size_t row = map_number(&numbers, (uint64_t) categories[id].name << 32 |
							  categories[id].subcategory);

		array_extend(&breakdown.rows, row + 1);
		breakdown.rows.items[row].category = categories[id];
		breakdown.rows.items[row].weight += weights[id];
	}
	order_rows(&breakdown);
	map_free(&numbers);
	free(path);
	free(weights);
	free(categories);
	return breakdown;
}
