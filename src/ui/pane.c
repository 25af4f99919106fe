#include "ui/pane.h"

#include "ui/comparison.h"

#include "analysis/names.h"
#include "analysis/tree.h"

enum {
	BEARING_REACH = 1000, /* How many rows a row may have moved by, and still be found. */
};

const struct pane_type *const pane_types[] = {
	&workers_pane,   &threads_pane, &points_pane, &tree_pane,   &functions_pane,
	&butterfly_pane, &flame_pane,   &chart_pane,  &source_pane, &disassembly_pane,
	&deopts_pane,    &caches_pane,  &code_pane,   &maps_pane,   &map_list_pane,
	&tasks_pane,     &spans_pane,   &events_pane, NULL,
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

/* 0 if the pane cannot tell its rows apart. */
static uint64_t
key_of_row(struct pane *pane, size_t row)
{
	struct buffer text = { 0 };
	uint64_t key = 0;

	if (pane->type->row_key)
		return pane->type->row_key(pane, row);
	if (pane->type->row_text) {
		pane->type->row_text(pane, row, &text);
		key = hash_bytes(buffer_text(&text), text.size);
	}
	buffer_free(&text);
	return key;
}

void
pane_inherit(struct pane *pane, struct pane *old, bool is_on_show)
{
	const struct list *list = &old->list;
	/* A reader who has not left the top of a list wants the top of the next one. */
	bool has_moved = list->cursor > 0 || old->session->past.count > 0;

	pane->visit = old->visit;
	pane->height = old->height;
	pane->bearing = old->bearing;
	if (!old->bearing.is_set && list->count > 0)
		pane->bearing = (struct bearing){
			true, is_on_show && has_moved ? key_of_row(old, list->cursor) : 0,
			list->cursor, list->cursor - MIN(list->top, list->cursor)
		};
	if (pane->type->inherit && pane->type->inherit(pane, old))
		pane->bearing.row = SIZE_MAX;
}

static size_t
find_bearing(struct pane *pane)
{
	size_t count = pane->list.count, near = MIN(pane->bearing.row, count - 1);
	uint64_t key = pane->bearing.key;

	for (size_t away = 0; key && away < BEARING_REACH; away++) {
		if (near + away < count && key_of_row(pane, near + away) == key)
			return near + away;
		if (away < near && key_of_row(pane, near - away - 1) == key)
			return near - away - 1;
	}
	return near;
}

static void
return_to_bearing(struct pane *pane)
{
	struct list *list = &pane->list;

	pane->bearing.is_set = false;
	if (list->count == 0)
		return;

	size_t row = pane->bearing.row == SIZE_MAX ? list->cursor : find_bearing(pane);

	list->top = row - MIN(row, pane->bearing.line);
	list_go(list, row);
}

void
pane_update(struct pane *pane)
{
	list_fit(&pane->list, pane->height);
	if (pane->type->update)
		pane->type->update(pane);
	if (pane->type->slot == SLOT_VIEWS)
		update_comparison(pane);
	/* A result that the pane no longer asks for must not keep it pending for ever. */
	array_each (query, &pane->queries) {
		if ((*query)->pending && !(*query)->asked)
			query_withdraw(*query);
		(*query)->asked = false;
	}
	list_fit(&pane->list, pane->height); /* The header may have changed. */
	if (pane->bearing.is_set && !pane_pending(pane, false))
		return_to_bearing(pane);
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

void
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

const char *
pane_follow(struct pane *pane)
{
	const char *name = pane->session->state.function;
	uint64_t known = pane->chosen;

	pane->chosen =
		name ? hash_mix(hash_bytes(name, strlen(name)), pane->session->state.namesake) : 0;
	return pane->chosen != known ? name : NULL;
}

void
pane_choose(struct pane *pane, function_id function)
{
	if (!pane->focused || !function)
		return;
	state_choose(&pane->session->state, pane->session->trace, function);
	pane_follow(pane);
}

void
pane_visit(struct pane *pane, struct state *next, const struct pane_type *view,
	   const struct topic *topic)
{
	struct session *session = pane->session;
	struct visit *left = &session->state.visit;

	*left = (struct visit){ .number = ++session->visits,
				.view = pane->type,
				.returning = true,
				.row = pane->list.cursor };
	if (pane->type->topic)
		pane->type->topic(pane, &left->topic);
	next->visit = (struct visit){ .number = ++session->visits, .view = view, .topic = *topic };
	if (topic->function)
		state_choose(next, session->trace, topic->function);
	session_step(session, next);
}

const struct visit *
pane_arrival(struct pane *pane)
{
	const struct visit *visit = &pane->session->state.visit;

	if (visit->view != pane->type || visit->number == pane->visit)
		return NULL;
	pane->visit = visit->number;
	return visit;
}

void
spot_of_node(struct spot *spot, const struct tree *tree, node_id node)
{
	size_t depth = tree_node(tree, node)->depth;

	spot->function = tree_node(tree, node)->function;
	spot->category = tree_node(tree, node)->category.name;
	spot->inverted = tree->inverted;
	array_extend(&spot->path, depth);
	for (size_t i = 0; i < depth; i++, node = tree_node(tree, node)->parent)
		spot->path.items[tree->inverted ? i : depth - 1 - i] =
			tree_node(tree, node)->function;
}

void
completions_add(struct completions *completions, const char *word)
{
	array_push(&completions->words, copy_string(word));
}
