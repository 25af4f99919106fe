#include "analysis/tasks.h"

#include "analysis/event_walk.h"
#include "analysis/task_cache.h"
#include "analysis/timeline.h"
#include "base/sums.h"

const char *const task_order_names[TASK_ORDERS] = {
	"busy",     "tasks",     "unfinished", "polls",     "poll-p50",    "poll-p99",
	"poll-max", "delay-p50", "delay-p99",  "delay-max", "spawn-delay", "lifetime",
};

enum {
	SHARES = 4
};

struct distributions {
	struct histogram polls, delays, lifetimes;
};

/* A histogram for each of a million tasks would be too large. So a first pass counts each task's
 * values, and a second lays their buckets out, task by task. */
struct layout {
	uint16_t *buckets;
	size_t *next; /* By row. */
};

/* Lists the tasks of one range of ids. */
struct lister {
	const struct trace *trace;
	const struct selection *selection;
	const struct progress *progress;
	struct range range;
	string_id site;
	bool by_site;
	int64_t least, most;
	struct task_list *list;
	uint32_t *rows; /* By the task's or thread's place in the trace: its row plus one, or 0. */
	struct map sites;
	ARRAY(struct distributions) of_sites;
	struct distributions of_all;
	struct layout polls, delays;
	struct task_cache cache;
};

static const struct task_row empty_row = {
	.polls.max = NONE,
	.delays.max = NONE,
	.spawn_delay = NONE,
	.lifetime = NONE,
};

static size_t
site_row(struct lister *lister, string_id site)
{
	size_t number = map_number(&lister->sites, site);

	if (number == lister->list->rows.count) {
		array_push(&lister->list->rows, empty_row);
		array_last(&lister->list->rows)->site = site;
		array_extend(&lister->of_sites, number + 1);
	}
	return number;
}

static uint32_t
admit(struct lister *lister, const struct task *task)
{
	struct task_list *list = lister->list;
	size_t number = lister->by_site ? site_row(lister, task->site) : list->rows.count;
	int64_t lifetime =
		task->spawned != NONE && task->ended != NONE ? task->ended - task->spawned : NONE;
	bool unfinished = list->knows_ends && task->ended == NONE;

	if (lister->by_site) {
		histogram_add(&lister->of_sites.items[number].lifetimes, lifetime);
	} else {
		array_push(&list->rows, empty_row);
		list->rows.items[number].id = task->id;
		list->rows.items[number].site = task->site;
		list->rows.items[number].lifetime = lifetime;
		histogram_add(&lister->of_all.lifetimes, lifetime);
	}
	list->rows.items[number].tasks++;
	list->rows.items[number].unfinished += unfinished;
	return (uint32_t) number + 1;
}

static bool
is_selected(const struct lister *lister, int64_t id, string_id site)
{
	const struct selection *selection = lister->selection;

	return (!selection->task || id == selection->task) &&
	       (!selection->site || (lister->site && site == lister->site));
}

/* The row that a poll counts in, plus one; or 0. */
static inline size_t
row_of_poll(struct lister *lister, const struct track *track, size_t poll, int64_t id)
{
	const struct trace *trace = lister->trace;
	struct task thread = { track->key.id, NONE, NONE, track->name, false };
	const struct task *task =
		lister->list->of_threads ? &thread : cached_task(&lister->cache, trace, id);

	if (!task) {
		string_id site = (string_id) table_get(&track->polls, POLL_SITE, poll);

		return lister->by_site && is_selected(lister, 0, site) ? site_row(lister, site) + 1
								       : 0;
	}

	uint32_t *row = &lister->rows[task == &thread ? track - trace->tracks.items
						      : task - trace->tasks.items];

	if (!*row && is_selected(lister, task->id, task->site))
		*row = admit(lister, task);
	return *row;
}

struct poll {
	int64_t length, busy; /* NONE and 0 if it is unfinished. */
	int64_t delay, spawn_delay;
};

typedef void (*poll_visitor)(struct lister *lister, size_t row, const struct poll *poll);

static void
add_to_row(struct task_row *row, const struct poll *poll)
{
	row->busy = saturating_add(row->busy, poll->busy);
	row->polls.count += poll->length != NONE;
	row->polls.max = MAX(row->polls.max, poll->length);
	row->delays.count += poll->delay != NONE;
	row->delays.max = MAX(row->delays.max, poll->delay);
	row->spawn_delay = MAX(row->spawn_delay, poll->spawn_delay);
}

static void
add_to_distributions(struct distributions *distributions, const struct poll *poll)
{
	histogram_add(&distributions->polls, poll->length);
	histogram_add(&distributions->delays, poll->delay);
}

static void
count_poll(struct lister *lister, size_t row, const struct poll *poll)
{
	add_to_row(&lister->list->rows.items[row], poll);
	add_to_distributions(lister->by_site ? &lister->of_sites.items[row] : &lister->of_all,
			     poll);
}

static void
lay_out_poll(struct lister *lister, size_t row, const struct poll *poll)
{
	if (poll->length >= 0)
		lister->polls.buckets[lister->polls.next[row]++] = histogram_bucket(poll->length);
	if (poll->delay >= 0)
		lister->delays.buckets[lister->delays.next[row]++] = histogram_bucket(poll->delay);
}

static bool
block_is_of_others(const struct lister *lister, const struct table *polls, size_t row)
{
	const struct block *ids = table_block(polls, POLL_TASK, row);

	return !lister->list->of_threads && (ids->max < lister->least || ids->min > lister->most);
}

/* Takes the rows of one block from `first`, of the `rows` that are in the range. */
static inline void
each_in_block(struct lister *lister, const struct track *track, struct row_range rows, size_t first,
	      poll_visitor visit)
{
	const struct table *polls = lister->list->of_threads ? &track->runs : &track->polls;
	int64_t ids[BLOCK_ROWS];
	uint32_t numbers[BLOCK_ROWS];
	size_t count = table_read(polls, POLL_TASK, first, rows.end, ids), wanted = 0;
	uint8_t places[BLOCK_ROWS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		places[wanted] = (uint8_t) i;
		wanted += lister->list->of_threads |
			  ((ids[i] >= lister->least) & (ids[i] <= lister->most));
	}
	for (size_t i = 0; i < wanted; i++)
		numbers[i] =
			(uint32_t) row_of_poll(lister, track, first + places[i], ids[places[i]]);
	for (size_t i = 0; i < wanted; i++) {
		size_t at = first + places[i];

		if (!numbers[i])
			continue;

		struct poll poll = { NONE, 0, table_get(polls, POLL_WAKE_DELAY, at),
				     table_get(polls, POLL_SPAWN_DELAY, at) };

		if (table_get(polls, SLICE_STATE, at) == SLICE_COMPLETE)
			poll.busy = poll.length = table_get(polls, SLICE_DURATION, at);
		if (poll.busy > 0 && (at == rows.first || at + 1 == rows.end))
			poll.busy = range_overlap(slice_range(polls, at), lister->range);
		visit(lister, numbers[i] - 1, &poll);
	}
}

static inline void
each_poll(struct lister *lister, poll_visitor visit)
{
	array_each (track, &lister->trace->tracks) {
		const struct table *polls = lister->list->of_threads ? &track->runs : &track->polls;
		struct row_range rows = slices_within(polls, lister->range);

		if (!selection_has_track(lister->selection, track))
			continue;
		for (size_t at = rows.first; at < rows.end && !is_cancelled(lister->progress);
		     at = (at | (BLOCK_ROWS - 1)) + 1)
			if (!block_is_of_others(lister, polls, at))
				each_in_block(lister, track, rows, at, visit);
	}
}

/* A task that is not polled is on no track. What was only seen to end may be a worker's loop. */
static void
admit_the_living(struct lister *lister)
{
	const struct trace *trace = lister->trace;

	if (lister->selection->tracks.count > 0 || !lister->list->knows_ends ||
	    lister->range.start > lister->range.end)
		return;
	array_each (task, &trace->tasks)
		if (task->id >= lister->least && task->id <= lister->most && task->site &&
		    task->spawned <= lister->range.end &&
		    (task->ended == NONE || task->ended >= lister->range.start) &&
		    is_selected(lister, task->id, task->site))
			lister->rows[task - trace->tasks.items] = admit(lister, task);
}

static void
distributions_free(struct distributions *distributions)
{
	histogram_free(&distributions->polls);
	histogram_free(&distributions->delays);
	histogram_free(&distributions->lifetimes);
}

static void
take_spreads(struct task_row *row, struct distributions *distributions)
{
	row->polls = histogram_spread(&distributions->polls);
	row->delays = histogram_spread(&distributions->delays);
	row->lifetime = histogram_percentile(&distributions->lifetimes, 50);
	distributions_free(distributions);
}

static struct layout
layout_new(const struct task_list *list, bool of_delays)
{
	struct layout layout = { .next = allocate(list->rows.count, sizeof(*layout.next)) };
	size_t total = 0;

	for (size_t i = 0; i < list->rows.count; i++) {
		const struct task_row *row = &list->rows.items[i];

		layout.next[i] = total;
		total += (size_t) (of_delays ? row->delays.count : row->polls.count);
	}
	layout.buckets = allocate(total, sizeof(*layout.buckets));
	return layout;
}

static struct spread
layout_spread(const struct layout *layout, size_t row, struct spread counted)
{
	return spread_of_buckets(layout->buckets + layout->next[row] - counted.count,
				 (size_t) counted.count, counted.max);
}

static void
spread_tasks(struct lister *lister)
{
	struct task_list *list = lister->list;

	lister->polls = layout_new(list, false);
	lister->delays = layout_new(list, true);
	each_poll(lister, lay_out_poll);
	for (size_t i = 0; i < list->rows.count && !is_cancelled(lister->progress); i++) {
		struct task_row *row = &list->rows.items[i];

		row->polls = layout_spread(&lister->polls, i, row->polls);
		row->delays = layout_spread(&lister->delays, i, row->delays);
	}
	free(lister->polls.buckets);
	free(lister->polls.next);
	free(lister->delays.buckets);
	free(lister->delays.next);
}

static void
list_share(void *context, size_t share)
{
	struct lister *lister = (struct lister *) context + share;

	admit_the_living(lister);
	each_poll(lister, count_poll);
	if (!lister->by_site)
		spread_tasks(lister);
}

/* The counts and extremes of the spreads are left to their histograms. */
static void
merge_row(struct task_row *row, const struct task_row *other)
{
	row->tasks += other->tasks;
	row->unfinished += other->unfinished;
	row->busy = saturating_add(row->busy, other->busy);
	row->spawn_delay = MAX(row->spawn_delay, other->spawn_delay);
}

static void
merge_distributions(struct distributions *distributions, const struct distributions *other)
{
	histogram_merge(&distributions->polls, &other->polls);
	histogram_merge(&distributions->delays, &other->delays);
	histogram_merge(&distributions->lifetimes, &other->lifetimes);
}

/* Moves a share's figures to the first's. */
static void
merge_share(struct lister *first, struct lister *share)
{
	for (size_t i = 0; i < share->list->rows.count; i++) {
		struct task_row *row = &share->list->rows.items[i];

		if (!first->by_site) {
			array_push(&first->list->rows, *row);
			continue;
		}

		size_t number = site_row(first, row->site);

		merge_row(&first->list->rows.items[number], row);
		merge_distributions(&first->of_sites.items[number], &share->of_sites.items[i]);
		distributions_free(&share->of_sites.items[i]);
	}
	merge_distributions(&first->of_all, &share->of_all);
	distributions_free(&share->of_all);
	task_list_free(share->list);
}

static int
compare_sites(const void *left, const void *right)
{
	const struct task_row *a = left, *b = right;

	return COMPARE(a->site, b->site);
}

static void
finish_list(struct lister *lister)
{
	struct task_list *list = lister->list;

	array_each (row, &list->rows)
		merge_row(&list->total, row);
	for (size_t i = 0; i < lister->of_sites.count; i++) {
		merge_distributions(&lister->of_all, &lister->of_sites.items[i]);
		take_spreads(&list->rows.items[i], &lister->of_sites.items[i]);
	}
	take_spreads(&list->total, &lister->of_all);
	/* So that ties do not go by tasks outside the range. */
	if (lister->by_site)
		array_sort(&list->rows, compare_sites);
}

static bool
knows_ends(const struct trace *trace)
{
	array_each (task, &trace->tasks)
		if (task->spawned != NONE || task->ended != NONE)
			return true;
	return false;
}

/* Gives each a copy of the first, with its own list and ids. Returns how many there are. */
static size_t
divide_ids(struct lister *listers)
{
	const struct trace *trace = listers->trace;
	struct task_list list = { .total = empty_row,
				  .of_threads =
					  !trace_is_scheduled(trace) && trace_is_switched(trace),
				  .knows_ends = knows_ends(trace) };
	size_t count = 1;

	for (size_t share = 1; share < SHARES && trace->tasks.count > 0 && !list.of_threads;
	     share++) {
		int64_t id = trace->tasks.items[trace->tasks.count * share / SHARES].id;

		if (id <= listers[count - 1].least)
			continue;
		listers[count] = listers[count - 1];
		listers[count - 1].most = id - 1;
		listers[count++].least = id;
	}
	for (size_t share = 0; share < count; share++) {
		listers[share].list = allocate(1, sizeof(list));
		*listers[share].list = list;
	}
	return count;
}

struct task_list *
list_tasks(const struct trace *trace, const struct selection *selection,
	   enum task_grouping grouping, const struct progress *progress)
{
	struct lister *listers = allocate(SHARES, sizeof(*listers));

	*listers = (struct lister){
		.trace = trace,
		.selection = selection,
		.progress = progress,
		.range = selection_range(selection, trace),
		.site = selection->site ? strings_find(&trace->strings, selection->site) : 0,
		.by_site = grouping == TASKS_BY_SITE,
		.least = INT64_MIN,
		.most = INT64_MAX,
		.rows = allocate(MAX(trace->tasks.count, trace->tracks.count),
				 sizeof(*listers->rows)),
	};

	size_t shares = divide_ids(listers);
	struct task_list *list = listers->list;

	parallel_for(shares, list_share, listers);
	for (size_t share = 1; share < shares; share++)
		merge_share(listers, &listers[share]);
	finish_list(listers);
	for (size_t share = 0; share < shares; share++) {
		array_free(&listers[share].of_sites);
		map_free(&listers[share].sites);
	}
	free(listers->rows);
	free(listers);
	if (!is_cancelled(progress))
		return list;
	task_list_free(list);
	return NULL;
}

void
task_list_free(struct task_list *list)
{
	if (list)
		array_free(&list->rows);
	free(list);
}

int64_t
task_row_figure(const struct task_row *row, enum task_order order)
{
	const int64_t figures[TASK_ORDERS] = {
		row->busy,       row->tasks,      row->unfinished,  row->polls.count,
		row->polls.p50,  row->polls.p99,  row->polls.max,   row->delays.p50,
		row->delays.p99, row->delays.max, row->spawn_delay, row->lifetime,
	};

	return figures[order];
}

enum task_order
task_order_named(const char *name)
{
	enum task_order order = 0;

	while (order < TASK_ORDERS && strcmp(name, task_order_names[order]) != 0)
		order++;
	return order;
}

uint32_t *
order_tasks(const struct task_list *list, enum task_order order)
{
	keyed_array keys = { 0 };

	array_reserve(&keys, list->rows.count);
	for (size_t i = 0; i < list->rows.count; i++)
		array_push(&keys, (struct keyed){ .key = descending(task_row_figure(
							  &list->rows.items[i], order)),
						  .group = i });
	sort_keys(&(struct event_request){ 0 }, &keys);

	uint32_t *numbers = allocate(keys.count, sizeof(*numbers));

	for (size_t i = 0; i < keys.count; i++)
		numbers[i] = (uint32_t) keys.items[i].group;
	array_free(&keys);
	return numbers;
}

bool
trace_has_tasks(const struct trace *trace)
{
	return trace->tasks.count > 0 || trace_is_scheduled(trace) || trace_is_switched(trace);
}
