#include "analysis/tree_search.h"

#include "analysis/names.h"

struct tree_hits
tree_search(const struct tree *tree, const struct regex *regex)
{
	const struct profile *profile = &tree->profile;
	const struct calls *calls = profile->calls;
	struct tree_hits hits = { .before = allocate(calls->count + 1, sizeof(*hits.before)) };
	int8_t *answers = allocate(profile->trace->stacks.functions.count, sizeof(*answers));

	for (size_t call = 1; call < calls->count; call++) {
		function_id function = calls->nodes[call].function;

		if (profile->weights[call].peak > 0) {
			if (!answers[function])
				answers[function] =
					regex_matches(regex,
						      function_name(profile->trace, function))
						? 1
						: -1;
			hits.count += answers[function] > 0;
		}
		hits.before[call + 1] = (uint32_t) hits.count;
	}
	free(answers);
	return hits;
}

void
tree_hits_free(struct tree_hits *hits)
{
	free(hits->before);
	*hits = (struct tree_hits){ 0 };
}

bool
tree_is_hit(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	call_id call = tree_node(tree, node)->first;

	return hits->before[call + 1] > hits->before[call];
}

static size_t
hits_within(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	return hits->before[tree_node(tree, node)->end] -
	       hits->before[tree_node(tree, node)->first];
}

size_t
tree_hits_before(const struct tree *tree, const struct tree_hits *hits, node_id node)
{
	size_t count = 0;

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

	while (rank > 0 || !tree_is_hit(tree, hits, node)) {
		rank -= tree_is_hit(tree, hits, node);
		for (node = tree_children(tree, node).first; rank >= hits_within(tree, hits, node);
		     node++)
			rank -= hits_within(tree, hits, node);
	}
	return node;
}
