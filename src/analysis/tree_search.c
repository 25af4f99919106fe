#include "analysis/tree_search.h"

#include "analysis/function_search.h"

#include <math.h>

static struct tree_hits
find_calls(const struct profile *profile, const bool *matched)
{
	const struct calls *calls = profile->calls;
	struct tree_hits hits = { .before = allocate(calls->count + 1, sizeof(*hits.before)) };

	for (size_t call = 1; call < calls->count; call++) {
		hits.count +=
			matched[calls->nodes[call].function] && profile->weights[call].peak > 0;
		hits.before[call + 1] = (uint32_t) hits.count;
	}
	return hits;
}

static int
compare_calls(const void *first, const void *second, void *context)
{
	const struct call_weight *weights = context;
	call_id a = *(const call_id *) first, b = *(const call_id *) second;
	int order = COMPARE(fabs(weights[b].total), fabs(weights[a].total));

	return order ? order : COMPARE(a, b);
}

/* For each function, its heaviest call among those found, or 0. */
static call_id *
heaviest_calls(const struct profile *profile, const struct tree_hits *found)
{
	call_id *best = allocate(profile->trace->stacks.functions.count, sizeof(*best));

	for (call_id call = 1; call < profile->calls->count; call++) {
		call_id *rival = &best[profile->calls->nodes[call].function];

		if (found->before[call + 1] > found->before[call] &&
		    (!*rival || compare_calls(&call, rival, profile->weights) < 0))
			*rival = call;
	}
	return best;
}

static struct tree_hits
rank_functions(struct tree *tree, const struct tree_hits *found)
{
	const struct profile *profile = &tree->profile;
	size_t functions = profile->trace->stacks.functions.count, at_top;
	struct tree_hits hits = { .before = allocate(functions, sizeof(*hits.before)),
				  .calls = allocate(functions, sizeof(*hits.calls)) };
	struct node_range top = tree_children(tree, 0);
	call_id *best = heaviest_calls(profile, found);

	for (node_id node = top.first; node < top.end; node++) {
		call_id *call = &best[tree_node(tree, node)->function];

		if (*call)
			hits.calls[hits.count++] = *call;
		*call = 0;
	}
	at_top = hits.count;
	for (size_t function = 1; function < functions; function++)
		if (best[function])
			hits.calls[hits.count++] = best[function];
	qsort_r(hits.calls + at_top, hits.count - at_top, sizeof(*hits.calls), compare_calls,
		profile->weights);
	for (uint32_t rank = 0; rank < hits.count; rank++)
		hits.before[profile->calls->nodes[hits.calls[rank]].function] = rank + 1;
	free(best);
	return hits;
}

struct tree_hits
tree_hits_of(struct tree *tree, const bool *matched)
{
	struct tree_hits found = find_calls(&tree->profile, matched), ranked;

	if (!tree->inverted)
		return found;
	ranked = rank_functions(tree, &found);
	tree_hits_free(&found);
	return ranked;
}

struct tree_hits
tree_search(struct tree *tree, const struct regex *regex)
{
	bool *matched = match_functions(tree->profile.trace, regex, false);
	struct tree_hits hits = tree_hits_of(tree, matched);

	free(matched);
	return hits;
}

void
tree_hits_free(struct tree_hits *hits)
{
	free(hits->before);
	free(hits->calls);
	*hits = (struct tree_hits){ 0 };
}

bool
tree_is_hit(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	call_id call = tree_node(tree, node)->first;

	if (tree->inverted)
		return hits->before[tree_node(tree, node)->function] > 0;
	return hits->before[call + 1] > hits->before[call];
}

static size_t
hits_within(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	return hits->before[tree_node(tree, node)->end] -
	       hits->before[tree_node(tree, node)->first];
}

static size_t
inverted_hits_before(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	size_t count = 0;

	if (tree_is_hit(tree, hits, node))
		return hits->before[tree_node(tree, node)->function] - 1;
	while (tree_node(tree, node)->parent)
		node = tree_node(tree, node)->parent;
	for (node_id elder = tree_node(tree, 0)->children.first; elder <= node; elder++)
		count += tree_is_hit(tree, hits, elder);
	return count;
}

size_t
tree_hits_before(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	size_t count = 0;

	if (tree->inverted)
		return inverted_hits_before(tree, hits, node);
	while (node) {
		node_id parent = tree_node(tree, node)->parent;

		for (node_id elder = tree_node(tree, parent)->children.first; elder < node; elder++)
			count += hits_within(tree, hits, elder);
		count += tree_is_hit(tree, hits, parent);
		node = parent;
	}
	return count;
}

node_id
tree_hit(struct tree *tree, const struct tree_hits *hits, size_t rank)
{
	node_id node = 0;

	if (tree->inverted)
		return tree_find_call(tree, hits->calls[rank]);
	while (rank > 0 || !tree_is_hit(tree, hits, node)) {
		rank -= tree_is_hit(tree, hits, node);
		for (node = tree_children(tree, node).first; rank >= hits_within(tree, hits, node);
		     node++)
			rank -= hits_within(tree, hits, node);
	}
	return node;
}
