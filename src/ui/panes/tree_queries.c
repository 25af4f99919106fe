#include "ui/panes/tree_queries.h"

#include "analysis/breakdown.h"
#include "analysis/origin.h"
#include "analysis/settings.h"
#include "analysis/traced.h"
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

/* The weights and the traced time each take a walk over the samples, so they go side by side. */
struct weighing {
	const struct query_input *input;
	struct progress *progress;
	struct error *error;
	struct profile profile;
	double *times;
	bool done;
};

static void
weigh(void *context, size_t item)
{
	struct weighing *work = context;
	const struct query_input *input = work->input;

	if (item == 0)
		work->done = profile_init(&work->profile, input->trace, input->basis,
					  input->selection, work->progress, work->error);
	else if (input->basis)
		work->times =
			traced_times(input->trace, input->basis, input->selection, work->progress);
}

static void *
make_tree(const struct query_input *input, bool inverted, struct progress *progress,
	  struct error *error)
{
	struct weighing work = { .input = input, .progress = progress, .error = error };
	struct tree *tree;

	parallel_for(2, weigh, &work);
	if (!work.done || is_cancelled(progress)) {
		profile_discard(&work.profile);
		free(work.times);
		return NULL;
	}
	tree = tree_new(&work.profile, inverted);
	tree_set_traced(tree, work.times);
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

static void
free_breakdown(void *breakdown)
{
	array_free(&((struct breakdown *) breakdown)->rows);
	free(breakdown);
}

static void *
run_breakdown(const struct query_input *input, struct progress *progress,
	      UNUSED struct error *error)
{
	const struct tree *tree = input->basis;
	struct breakdown *breakdown = allocate(1, sizeof(*breakdown));

	*breakdown = break_down(&tree->profile, input->parameters, input->selection, progress);
	if (!is_cancelled(progress))
		return breakdown;
	free_breakdown(breakdown);
	return NULL;
}

static size_t
size_of_breakdown(const void *breakdown)
{
	return ((const struct breakdown *) breakdown)->rows.capacity *
	       sizeof(struct category_weight);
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
const struct query_type breakdown_query = { run_breakdown, free_breakdown, size_of_breakdown };
const struct query_type origins_query = { run_origins, free_origins, size_of_origins };
