#include "analysis/breakdown.h"

#include <math.h>

/* Whether the stacks that end at `call` count in the total of `node`. */
static bool
holds(const struct profile *profile, const struct node_address *node, call_id call)
{
	const struct call *calls = profile->calls->nodes;

	if (node->depth == 0)
		return call >= node->first && call < node->end;
	for (size_t depth = 0; depth < node->depth; depth++, call = calls[call].parent)
		if (calls[call].function != node->path[depth])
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

struct node_address *
address_of_node(const struct tree *tree, node_id node, size_t *size)
{
	uint32_t depth = tree->inverted ? tree_node(tree, node)->depth : 0;
	struct node_address *address;

	*size = sizeof(*address) + depth * sizeof(*address->path);
	address = allocate(1, *size);
	address->depth = depth;
	address->first = tree->inverted ? 0 : tree_node(tree, node)->first;
	address->end = tree->inverted ? UINT32_MAX : tree_node(tree, node)->end;
	for (; depth > 0; node = tree_node(tree, node)->parent)
		address->path[--depth] = tree_node(tree, node)->function;
	return address;
}

bool
can_break_down(const struct profile *profile)
{
	return profile->calls->categories && !profile->is_diff;
}

struct breakdown
break_down(const struct profile *profile, const struct node_address *node,
	   const struct selection *selection, struct progress *progress)
{
	struct breakdown breakdown = { 0 };
	struct map numbers = { 0 };
	struct sample_tally tally;
	struct error error;

	if (!can_break_down(profile))
		return breakdown;
	struct category *categories = stack_categories(profile->trace);
	double *weights = weigh_stacks(profile->trace, selection, &tally, progress, &error);

	for (size_t id = 0; weights && id < profile->calls->stack_count; id++) {
		if (weights[id] == 0 || !holds(profile, node, profile->calls->of_stack[id]))
			continue;
		size_t row = map_number(&numbers, (uint64_t) categories[id].name << 32 |
							  categories[id].subcategory);

		array_extend(&breakdown.rows, row + 1);
		breakdown.rows.items[row].category = categories[id];
		breakdown.rows.items[row].weight += weights[id];
	}
	order_rows(&breakdown);
	map_free(&numbers);
	free(weights);
	free(categories);
	return breakdown;
}
