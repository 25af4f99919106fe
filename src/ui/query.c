#include "ui/query.h"

#include "analysis/cache.h"
#include "analysis/settings.h"
#include "base/budget.h"
#include "base/clock.h"
#include "model/grouping.h"
#include "model/labels.h"

#include <unistd.h>

enum {
	QUERY_THREADS = 2, /* So that a slow list does not hold up the tree. */
	CACHE_BYTES = 64 << 20,
	CACHE_BYTES_PER_STACK = 160, /* Where that is more: about two trees. */
	BUDGET_SHARE = 8,            /* The cache gets one part in so many, at most. */
};

/* Only the drawing thread makes and frees jobs. */
struct job {
	const struct query_type *type;
	struct query_input input;
	struct selection selection;
	struct settings settings;
	struct cache_entry *basis;
	int64_t asked;
	bool abandoned;

	struct progress progress;
	void *result;
	struct error error;
	bool is_too_large;
	atomic_bool finished;
};

struct queries {
	struct trace *trace;
	const struct settings *settings;
	int wake;
	uint64_t budget;
	struct cache cache;
	ARRAY(struct job *) jobs;
	pthread_t threads[QUERY_THREADS];
	size_t thread_count;

	pthread_mutex_t grouping;
	/* By their keys' places among the labels. Results point into them, so they stay. */
	ARRAY(struct trace *) grouped;

	pthread_mutex_t lock; /* For the rest. */
	pthread_cond_t stirred;
	ARRAY(struct job *) waiting;
	bool finishing;
};

/* NULL if cancelled. */
static const struct trace *
group_trace(struct queries *queries, const char *name, const struct progress *progress)
{
	const struct label *key = label_key(queries->trace, name);
	size_t place = (size_t) (key - queries->trace->labels.items);

	pthread_mutex_lock(&queries->grouping);
	array_extend(&queries->grouped, place + 1);
	if (!queries->grouped.items[place])
		queries->grouped.items[place] = trace_grouped(queries->trace, key, progress);

	const struct trace *grouped = queries->grouped.items[place];

	pthread_mutex_unlock(&queries->grouping);
	return grouped;
}

static void
stop_job(void *context)
{
	struct job *job = context;

	job->progress.cancelled = true;
}

static void
run_job(struct queries *queries, struct job *job)
{
	struct budget_guard *guard = budget_guard_start(queries->budget, stop_job, job);

	if (job->selection.group)
		job->input.trace = group_trace(queries, job->selection.group, &job->progress);
	if (!is_cancelled(&job->progress))
		job->result = job->type->run(&job->input, &job->progress, &job->error);
	job->is_too_large = budget_guard_finish(guard);
	job->finished = true;
	ssize_t written UNUSED = write(queries->wake, "", 1); /* A full pipe wakes it as well. */
}

static void *
serve(void *context)
{
	struct queries *queries = context;

	pthread_mutex_lock(&queries->lock);
	while (!queries->finishing) {
		if (queries->waiting.count == 0) {
			pthread_cond_wait(&queries->stirred, &queries->lock);
			continue;
		}
		struct job *job = queries->waiting.items[--queries->waiting.count];

		pthread_mutex_unlock(&queries->lock);
		run_job(queries, job);
		pthread_mutex_lock(&queries->lock);
	}
	pthread_mutex_unlock(&queries->lock);
	return NULL;
}

struct queries *
queries_start(struct trace *trace, const struct settings *settings, int wake)
{
	struct queries *queries = allocate(1, sizeof(*queries));

	queries->trace = trace_retain(trace);
	queries->settings = settings;
	queries->wake = wake;
	queries->budget = UINT64_MAX;
	queries->cache.limit = CACHE_BYTES;
	pthread_mutex_init(&queries->lock, NULL);
	pthread_mutex_init(&queries->grouping, NULL);
	pthread_cond_init(&queries->stirred, NULL);
	while (queries->thread_count < QUERY_THREADS &&
	       thread_start(&queries->threads[queries->thread_count], serve, queries))
		queries->thread_count++;
	return queries;
}

void
queries_fit_budget(struct queries *queries, uint64_t budget)
{
	size_t wanted =
		MAX(CACHE_BYTES, queries->trace->stacks.nodes.count * CACHE_BYTES_PER_STACK);

	queries->budget = budget;
	queries->cache.limit = MIN(wanted, budget / BUDGET_SHARE);
}

static void
free_job(struct queries *queries, struct job *job)
{
	if (job->result)
		job->type->free(job->result);
	cache_release(&queries->cache, job->basis);
	selection_free(&job->selection);
	free((void *) job->input.parameters);
	free(job);
}

void
queries_finish(struct queries *queries)
{
	pthread_mutex_lock(&queries->lock);
	queries->finishing = true;
	pthread_cond_broadcast(&queries->stirred);
	pthread_mutex_unlock(&queries->lock);
	for (size_t at = 0; at < queries->thread_count; at++)
		pthread_join(queries->threads[at], NULL);
	array_each (job, &queries->jobs)
		free_job(queries, *job);
	array_free(&queries->jobs);
	array_free(&queries->waiting);
	cache_free(&queries->cache);
	array_each (grouped, &queries->grouped)
		trace_release(*grouped);
	array_free(&queries->grouped);
	pthread_mutex_destroy(&queries->grouping);
	trace_release(queries->trace);
	pthread_mutex_destroy(&queries->lock);
	pthread_cond_destroy(&queries->stirred);
	free(queries);
}

static void
sweep_jobs(struct queries *queries)
{
	size_t kept = 0;

	array_each (job, &queries->jobs) {
		if ((*job)->abandoned && (*job)->finished)
			free_job(queries, *job);
		else
			queries->jobs.items[kept++] = *job;
	}
	queries->jobs.count = kept;
}

static struct job *
make_job(struct queries *queries, const struct question *question)
{
	struct job *job = allocate(1, sizeof(*job));

	job->type = question->type;
	job->asked = clock_now();
	job->settings = *queries->settings;
	job->input = (struct query_input){ .trace = queries->trace, .settings = &job->settings };
	if (question->selection) {
		job->selection = selection_copy(question->selection);
		job->input.selection = &job->selection;
	}
	if (question->parameters)
		job->input.parameters = copy_bytes(question->parameters, question->parameters_size);
	if (question->basis && question->basis->entry) {
		job->basis = cache_find(&queries->cache, question->basis->entry->key);
		job->input.basis = job->basis->value;
	}
	array_push(&queries->jobs, job);
	return job;
}

static void
start_job(struct queries *queries, struct job *job)
{
	if (queries->thread_count == 0) {
		run_job(queries, job);
		return;
	}
	pthread_mutex_lock(&queries->lock);
	array_push(&queries->waiting, job);
	pthread_cond_signal(&queries->stirred);
	pthread_mutex_unlock(&queries->lock);
}

static void
abandon(struct query *query)
{
	query_stop(query);
	if (query->job)
		query->job->abandoned = true;
	query->job = NULL;
	query->pending = false;
}

/* Takes over the reference to `entry`, which may be NULL. */
static void
answer(struct queries *queries, struct query *query, struct cache_entry *entry)
{
	cache_release(&queries->cache, query->entry);
	query->entry = entry;
	query->result = entry ? entry->value : NULL;
}

static void
collect(struct queries *queries, struct query *query)
{
	struct job *job = query->job;
	struct cache_entry *entry = NULL;

	if (job->is_too_large) {
		fail_over_budget(&query->error, queries->budget);
	} else if (is_cancelled(&job->progress)) {
		fail(&query->error, "Stopped. C-l starts it again.");
	} else if (job->result) {
		entry = cache_add(&queries->cache,
				  (struct cache_entry){ .key = query->key,
							.value = job->result,
							.free = job->type->free,
							.measure = job->type->size });
		job->result = NULL;
	} else {
		query->error = job->error;
	}
	abandon(query);
	answer(queries, query, entry);
}

static uint64_t
key_of(const struct question *question)
{
	uint64_t key = hash_mix(question->key, (uintptr_t) question->type);

	if (question->parameters)
		key = hash_mix(key, hash_bytes(question->parameters, question->parameters_size));
	if (question->basis && question->basis->entry)
		key = hash_mix(key, question->basis->entry->key);
	return key | 1; /* 0 is for a query never asked. */
}

bool
query_ask(struct queries *queries, struct query *query, const struct question *question)
{
	uint64_t key = key_of(question);

	sweep_jobs(queries);
	if (key != query->key) {
		struct cache_entry *entry = cache_find(&queries->cache, key);

		abandon(query);
		query->key = key;
		query->error.message[0] = '\0';
		if (entry) {
			bool changed = entry != query->entry;

			answer(queries, query, entry);
			return changed;
		}
		query->job = make_job(queries, question);
		query->pending = true;
		start_job(queries, query->job);
	}
	if (!query->job || !query->job->finished)
		return false;
	collect(queries, query);
	return true;
}

void
query_stop(struct query *query)
{
	if (query->job)
		query->job->progress.cancelled = true;
}

void
query_retry(struct query *query)
{
	if (!query->result && !query->pending)
		query->key = 0;
}

void
query_withdraw(struct query *query)
{
	abandon(query);
	query->key = 0;
}

int64_t
query_age(const struct query *query)
{
	return clock_now() - query->job->asked;
}

int
query_percent(const struct query *query)
{
	uint64_t done = query->job->progress.done, total = query->job->progress.total;

	return total ? (int) (100 * (double) MIN(done, total) / (double) total) : -1;
}

const struct query *
query_newer(const struct query *a, const struct query *b)
{
	return !a || (b && b->job->asked > a->job->asked) ? b : a;
}

void
query_drop(struct queries *queries, struct query *query)
{
	query_withdraw(query);
	answer(queries, query, NULL);
}
