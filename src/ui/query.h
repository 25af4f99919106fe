/* Work too slow for the thread that draws. A pane keeps a zeroed `struct query` for each result
 * that it needs and, in its update(), says which result it wants now:
 *
 *	uint64_t key = selection_hash(&state->selection, SELECTION_ALL);
 *
 *	if (pane_ask(pane, &self->tree, &(struct question){ &tree_query, key, &state->selection }))
 *		start_on(self->tree.result);
 *
 * A result that is not cached is worked out on another thread, and update() is called again when
 * it arrives. Meanwhile the pane goes on drawing the old one, the shell shows the progress in its
 * title, and keys typed ahead for the pane wait. Asking for another key, or an update() that does
 *not ask, cancels the work. */
#ifndef TRAWL_UI_QUERY_H
#define TRAWL_UI_QUERY_H

#include "analysis/selection.h"
#include "base/work.h"

struct cache_entry;
struct job;
struct queries;
struct settings;

/* Copies, which last only for the run: a result may point into the trace, but not into the rest. */
struct query_input {
	const struct trace *trace;
	const struct selection *selection; /* NULL if the question had none. */
	const struct settings *settings;
	const void *parameters;
	const void *basis;
};

struct query_type {
	/* Runs on another thread, perhaps beside other queries. Returns NULL if cancelled, or with
	 * a message if it failed. */
	void *(*run)(const struct query_input *input, struct progress *progress,
		     struct error *error);
	void (*free)(void *result);
	size_t (*size)(const void *result); /* Roughly, in bytes, for the cache's bound. */
};

struct question {
	const struct query_type *type;
	/* A hash of all that the result depends on: parts of the selection, and settings. The type,
	 * the parameters and the basis are added for you. */
	uint64_t key;
	const struct selection *selection; /* May be NULL. */
	const void *parameters;            /* Plain bytes with no padding or pointers, or NULL. */
	size_t parameters_size;
	/* A query whose present result the run will read, so what it reads must not be extended. Or
	 * NULL. */
	const struct query *basis;
};

struct query {
	/* The newest answer: NULL before the first, or after a failure. It lasts until the next
	 * asking that returns true. The drawing thread may extend it, as a lazy tree does. */
	void *result;
	bool pending;       /* `result` answers an earlier question. */
	struct error error; /* Why `result` is NULL when not pending: show it in the pane. */
	bool background;    /* Set this if keys need not wait for it. */

	/* The rest is the engine's. */
	uint64_t key;
	bool asked; /* In this update. */
	struct cache_entry *entry;
	struct job *job;
};

/* Starts the threads. They write a byte to `wake` whenever a job ends. */
struct queries *queries_start(struct trace *trace, const struct settings *settings, int wake);

/* Sizes the cache for the trace, and has a query fail rather than outgrow the budget. */
void queries_fit_budget(struct queries *queries, uint64_t budget);

/* Every query must have been dropped. */
void queries_finish(struct queries *queries);

/* Returns true if `result` has changed. Panes call pane_ask() instead. */
bool query_ask(struct queries *queries, struct query *query, const struct question *question);

/* Gives up the pending work: the query fails as "stopped" until its question changes. */
void query_stop(struct query *query);

/* Makes the next asking try again, if the last failed. */
void query_retry(struct query *query);

/* Forgets the pending question, and keeps the old result. */
void query_withdraw(struct query *query);

/* Of a pending query: nanoseconds since it was asked, and per cent done, or -1 if unknown. */
int64_t query_age(const struct query *query);
int query_percent(const struct query *query);

/* Of two pending queries, either of which may be NULL, the one asked later. */
const struct query *query_newer(const struct query *a, const struct query *b);

/* Cancels any work and lets go of the result. */
void query_drop(struct queries *queries, struct query *query);

#endif
