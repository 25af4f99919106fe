#include "analysis/flame_search.h"

#include "analysis/function_search.h"

struct flame_hits
flame_search(struct tree *tree, const struct regex *regex)
{
	const struct profile *profile = &tree->profile;
	const struct calls *calls = profile->calls;
	bool *matched = match_functions(profile->trace, regex, false);
	struct flame_hits hits = {
		.nodes = tree->inverted ? (struct tree_hits){ 0 } : tree_hits_of(tree, matched),
		.matched = allocate(profile->trace->stacks.functions.count, sizeof(bool)),
	};
	call_id counted = 0; /* The end of the last outermost hit. */

	for (call_id call = 1; call < calls->count; call++) {
		function_id function = calls->nodes[call].function;

		if (!matched[function] || profile->weights[call].peak == 0)
			continue;
		hits.matched[function] = true;
		if (call >= counted) {
			hits.weight += profile->weights[call].total;
			counted = calls->nodes[call].end;
		}
	}
	for (function_id id = 1; id < profile->trace->stacks.functions.count; id++)
		if (hits.matched[id])
			array_push(&hits.functions, id);
	free(matched);
	return hits;
}

void
flame_hits_free(struct flame_hits *hits)
{
	tree_hits_free(&hits->nodes);
	array_free(&hits->functions);
	free(hits->matched);
	*hits = (struct flame_hits){ 0 };
}

bool
flame_box_is_hit(const struct flame *flame, const struct flame_hits *hits,
		 const struct flame_box *box)
{
	for (uint32_t place = box->span.first; place < box->span.end; place++)
		if (hits->matched[tree_node(flame->tree, flame->by_name.items[place])->function])
			return true;
	for (node_id node = box->last; node != box->node;
	     node = tree_node(flame->tree, node)->parent)
		if (hits->matched[tree_node(flame->tree, node)->function])
			return true;
	return false;
}

size_t
flame_hit_count(const struct flame *flame, const struct flame_hits *hits)
{
	return flame->tree->inverted ? hits->functions.count : hits->nodes.count;
}

node_id
flame_hit(struct flame *flame, const struct flame_hits *hits, size_t rank)
{
	const struct profile *profile = &flame->tree->profile;
	call_id call = 1;

	if (!flame->tree->inverted)
		return tree_hit(flame->tree, &hits->nodes, rank);
	while (profile->calls->nodes[call].function != hits->functions.items[rank] ||
	       profile->weights[call].peak == 0)
		call++;
	for (call_id other = call; other < profile->calls->count; other++)
		if (profile->calls->nodes[other].function == hits->functions.items[rank] &&
		    profile->weights[other].peak > profile->weights[call].peak)
			call = other;
	return tree_find_call(flame->tree, call);
}

size_t
flame_hits_before(const struct flame *flame, const struct flame_hits *hits, node_id node)
{
	size_t rank = 0;

	if (!flame->tree->inverted)
		return tree_hits_before(flame->tree, &hits->nodes, node);
	while (rank < hits->functions.count &&
	       hits->functions.items[rank] < tree_node(flame->tree, node)->function)
		rank++;
	return rank;
}
