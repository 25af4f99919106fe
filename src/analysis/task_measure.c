/* The ranges' edges are laid out task by task, in order of time, and each of a task's stretches
 * then passes those that it reaches. */
#include "analysis/task_measure.h"

#include "analysis/task_cache.h"

enum {
	MOVES_PER_EDGE = 8, /* Past this, edges are too far out of order to sort by insertion. */
};

struct edge {
	int64_t time;
	uint32_t range;
	int32_t sign; /* -1 at a start, 1 at an end. */
};

struct account {
	uint32_t next, end; /* Its task's edges that are still to come. */
	int32_t open;       /* For sums: how many of its ranges have begun and not ended. */
};

struct measurer {
	const struct trace *trace;
	struct edge *edges;
	uint32_t *numbers; /* By the task's place in the trace: its account plus one, or 0. */
	ARRAY(struct account) accounts;
	ARRAY(int64_t) tasks;
	struct range all;

	struct task_time *times;
	int64_t (*totals)[TASK_STATES]; /* By account: its task's times so far. */

	/* By share, and far enough apart for threads to share no cache line. */
	double sums[TASK_SHARES][4 * TASK_STATES];
};

static int
compare_edges(const void *first, const void *second)
{
	return COMPARE(((const struct edge *) first)->time, ((const struct edge *) second)->time);
}

static void
sort_edges(struct edge *edges, size_t count)
{
	size_t moves = 0;

	for (size_t next = 1; next < count; next++) {
		struct edge edge = edges[next];
		size_t place = next;

		for (; place > 0 && edges[place - 1].time > edge.time; place--)
			edges[place] = edges[place - 1];
		edges[place] = edge;
		moves += next - place;
		if (moves > MOVES_PER_EDGE * count) {
			qsort(edges, count, sizeof(*edges), compare_edges);
			return;
		}
	}
}

static size_t
account_number(struct measurer *measurer, const struct task *task)
{
	uint32_t *number = &measurer->numbers[task - measurer->trace->tasks.items];

	if (!*number) {
		array_push(&measurer->tasks, task->id);
		array_push(&measurer->accounts, (struct account){ 0 });
		*number = (uint32_t) measurer->accounts.count;
	}
	return *number - 1;
}

/* Returns each range's account plus one, or 0, and leaves in `end` the number of its edges. */
static uint32_t *
count_edges(struct measurer *measurer, const struct task_range *ranges, size_t count)
{
	struct task_cache *cache = allocate(1, sizeof(*cache));
	uint32_t *owners = allocate(count, sizeof(*owners));

	for (size_t i = 0; i < count; i++) {
		const struct task *task = cached_task(cache, measurer->trace, ranges[i].task);

		if (!task)
			continue;
		owners[i] = (uint32_t) account_number(measurer, task) + 1;
		measurer->accounts.items[owners[i] - 1].end += 2;
		measurer->all.start = MIN(measurer->all.start, ranges[i].range.start);
		measurer->all.end = MAX(measurer->all.end, ranges[i].range.end);
	}
	free(cache);
	return owners;
}

static struct measurer
measurer_new(const struct trace *trace, const struct task_range *ranges, size_t count)
{
	struct measurer measurer = { trace, allocate(2 * count, sizeof(struct edge)),
				     allocate(trace->tasks.count, sizeof(uint32_t)),
				     .all = { INT64_MAX, INT64_MIN } };
	uint32_t *owners = count_edges(&measurer, ranges, count), placed = 0;

	array_each (account, &measurer.accounts) {
		account->next = placed;
		placed += account->end;
		account->end = account->next;
	}
	for (uint32_t i = 0; i < count; i++) {
		if (!owners[i])
			continue;

		struct account *account = &measurer.accounts.items[owners[i] - 1];

		measurer.edges[account->end++] = (struct edge){ ranges[i].range.start, i, -1 };
		measurer.edges[account->end++] = (struct edge){ ranges[i].range.end, i, 1 };
	}
	array_each (account, &measurer.accounts)
		sort_edges(measurer.edges + account->next, account->end - account->next);
	free(owners);
	return measurer;
}

static void
measurer_free(struct measurer *measurer)
{
	array_free(&measurer->accounts);
	array_free(&measurer->tasks);
	free(measurer->edges);
	free(measurer->numbers);
	free(measurer->totals);
}

static void
walk_accounts(struct measurer *measurer,
	      void (*visit)(void *context, const struct task_stretch *stretch),
	      const struct progress *progress)
{
	if (measurer->tasks.count > 0)
		walk_task_stretches(&(struct task_walk){
			measurer->trace, measurer->tasks.items, measurer->tasks.count, visit,
			measurer, progress, &measurer->all, .in_parallel = true });
}

static size_t
account_of(const struct measurer *measurer, const struct task_stretch *stretch)
{
	return measurer->numbers[stretch->task - measurer->trace->tasks.items] - 1;
}

/* Takes an account's next edge, unless that is after `time`. */
static const struct edge *
edge_until(const struct measurer *measurer, struct account *account, int64_t time)
{
	return account->next < account->end && measurer->edges[account->next].time <= time
		       ? &measurer->edges[account->next++]
		       : NULL;
}

/* A range's times are its task's totals at its end, less those at its start. */
static void
settle_edges(struct measurer *measurer, size_t number, const struct task_stretch *stretch)
{
	struct account *account = &measurer->accounts.items[number];

	for (const struct edge *edge; (edge = edge_until(measurer, account, stretch->range.end));) {
		int64_t *spent = measurer->times[edge->range].spent;

		for (int state = 0; state < TASK_STATES; state++)
			spent[state] += edge->sign * measurer->totals[number][state];
		if (edge->time > stretch->range.start)
			spent[stretch->state] += edge->sign * (edge->time - stretch->range.start);
	}
}

static void
add_to_times(void *context, const struct task_stretch *stretch)
{
	struct measurer *measurer = context;
	size_t number = account_of(measurer, stretch);

	settle_edges(measurer, number, stretch);
	measurer->totals[number][stretch->state] += stretch->range.end - stretch->range.start;
}

void
measure_task_times(const struct trace *trace, struct task_time *times, size_t count,
		   const struct progress *progress)
{
	struct task_range *ranges = allocate(count, sizeof(*ranges));

	for (size_t i = 0; i < count; i++) {
		memset(times[i].spent, 0, sizeof(times[i].spent));
		ranges[i] = (struct task_range){ times[i].task, times[i].range };
	}

	struct measurer measurer = measurer_new(trace, ranges, count);

	free(ranges);
	measurer.times = times;
	measurer.totals = allocate(measurer.accounts.count, sizeof(*measurer.totals));
	walk_accounts(&measurer, add_to_times, progress);
	for (size_t number = 0; number < measurer.accounts.count; number++)
		settle_edges(&measurer, number,
			     &(struct task_stretch){ .range = { INT64_MAX, INT64_MAX } });
	for (struct task_time *time = times; time < times + count; time++) {
		time->spent[TASK_UNKNOWN] = time->range.end - time->range.start;
		for (int state = 0; state < TASK_UNKNOWN; state++)
			time->spent[TASK_UNKNOWN] -= time->spent[state];
	}
	measurer_free(&measurer);
}

/* A moment counts once for each range that is open. */
static void
add_to_sums(void *context, const struct task_stretch *stretch)
{
	struct measurer *measurer = context;
	struct account *account = &measurer->accounts.items[account_of(measurer, stretch)];
	double *sum = &measurer->sums[stretch->share][stretch->state];
	int64_t counted = stretch->range.start;

	for (const struct edge *edge; (edge = edge_until(measurer, account, stretch->range.end));) {
		if (edge->time > counted)
			*sum += account->open * (double) (edge->time - counted);
		counted = MAX(counted, edge->time);
		account->open -= edge->sign;
	}
	*sum += account->open * (double) (stretch->range.end - counted);
}

void
sum_task_times(const struct trace *trace, const struct task_range *ranges, size_t count,
	       double sums[TASK_STATES], const struct progress *progress)
{
	struct measurer measurer = measurer_new(trace, ranges, count);
	double unknown = 0;

	walk_accounts(&measurer, add_to_sums, progress);
	for (size_t i = 0; i < count; i++)
		unknown += (double) (ranges[i].range.end - ranges[i].range.start);
	for (size_t share = 0; share < TASK_SHARES; share++) {
		for (int state = 0; state < TASK_UNKNOWN; state++) {
			sums[state] += measurer.sums[share][state];
			unknown -= measurer.sums[share][state];
		}
	}
	sums[TASK_UNKNOWN] += MAX(unknown, 0);
	measurer_free(&measurer);
}
