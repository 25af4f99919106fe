#include "ui/pane.h"

const struct pane_type *const pane_types[] = {
	&workers_pane,
	&points_pane,
	&tree_pane,
	NULL,
};

struct pane *
pane_open(const struct pane_type *type, struct session *session)
{
	struct pane *pane = allocate(1, type->size);

	pane->type = type;
	pane->session = session;
	if (type->init)
		type->init(pane);
	return pane;
}

void
pane_close(struct pane *pane)
{
	if (pane->type->free)
		pane->type->free(pane);
	array_each (query, &pane->queries)
		query_drop(pane->session->queries, *query);
	array_free(&pane->queries);
	free(pane);
}

void
pane_update(struct pane *pane)
{
	list_fit(&pane->list, pane->height);
	if (pane->type->update)
		pane->type->update(pane);
	/* A result that the pane no longer asks for must not keep it pending for ever. */
	array_each (query, &pane->queries) {
		if ((*query)->pending && !(*query)->asked)
			query_withdraw(*query);
		(*query)->asked = false;
	}
	list_fit(&pane->list, pane->height); /* The header may have changed. */
}

bool
pane_ask(struct pane *pane, struct query *query, const struct question *question)
{
	bool known = false;

	array_each (other, &pane->queries)
		known |= *other == query;
	if (!known)
		array_push(&pane->queries, query);
	query->asked = true;
	return query_ask(pane->session->queries, query, question);
}

const struct query *
pane_pending(const struct pane *pane, bool background_too)
{
	const struct query *newest = NULL;

	array_each (query, &pane->queries)
		if ((*query)->pending && (background_too || !(*query)->background))
			newest = query_newer(newest, *query);
	return newest;
}

static void
add_filter(struct selection *selection, const char *pattern, bool drop)
{
	if (*pattern) {
		array_push(&selection->filters, (struct filter){ copy_string(pattern), drop });
		return;
	}
	array_each (filter, &selection->filters)
		free(filter->pattern);
	selection->filters.count = 0;
}

void
pane_filter_stacks(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = state_copy(&pane->session->state);

	add_filter(&next.selection, pattern, drop);
	session_commit(pane->session, &next);
}

void
pane_filter_rows(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = state_copy(&pane->session->state);

	add_filter(&next.scope, pattern, drop);
	session_commit(pane->session, &next);
}

void
completions_add(struct completions *completions, const char *word)
{
	array_push(&completions->words, copy_string(word));
}
