#include "ui/panes/tree_queries.h"

#include "analysis/origin.h"
#include "analysis/settings.h"
#include "analysis/tree.h"

static void *
run_calls(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	return calls_new(input->trace, input->selection, progress);
}

static void
free_calls(void *calls)
{
	calls_release(calls);
}

static size_t
size_of_calls(const void *calls)
{
	return calls_size(calls);
}

static void *
make_tree(const struct query_input *input, bool inverted, struct progress *progress,
	  struct error *error)
{
	struct profile profile;
	struct tree *tree;

	if (!profile_init(&profile, input->trace, input->basis, input->selection, progress, error))
		return NULL;
	tree = tree_new(&profile, inverted);
	tree_trace(tree, input->selection, progress);
	tree_heaviest(tree, 0); /* Sorts what will be on show, while off the drawing thread. */
	return tree;
}

static void *
run_tree(const struct query_input *input, struct progress *progress, struct error *error)
{
	return make_tree(input, false, progress, error);
}

static void *
run_inverted(const struct query_input *input, struct progress *progress, struct error *error)
{
	return make_tree(input, true, progress, error);
}

static void
free_tree(void *tree)
{
	tree_free(tree);
}

static size_t
size_of_tree(const void *tree)
{
	return tree_size(tree);
}

static void *
run_origins(const struct query_input *input, UNUSED struct progress *progress,
	    UNUSED struct error *error)
{
	return origins_new(input->trace, input->settings->own);
}

static void
free_origins(void *origins)
{
	origins_free(origins);
}

static size_t
size_of_origins(const void *origins)
{
	return origins_size(origins);
}

const struct query_type calls_query = { run_calls, free_calls, size_of_calls };
const struct query_type tree_query = { run_tree, free_tree, size_of_tree };
const struct query_type inverted_query = { run_inverted, free_tree, size_of_tree };
const struct query_type origins_query = { run_origins, free_origins, size_of_origins };
