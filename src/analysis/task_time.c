#include "analysis/task_time.h"

#include "analysis/poll_parts.h"
#include "base/merge.h"

/* The wake that a dump causes is put off until its worker has nothing else to do. */
#define LONGEST_SPURIOUS_WAIT MILLISECOND

/* How far a task has been followed. */
struct life {
	int64_t until, polled_at; /* The end and start of its last poll. */
	size_t await;             /* The first row of the dump that is in force, plus one; or 0. */
	bool wanted, seen;
	bool await_is_fresh; /* The dump was taken in the last poll. */
};

struct walker {
	const struct task_walk *walk;
	const struct trace *trace;
	struct range range;
	struct life *lives;            /* By the task's place in the trace. */
	struct poll_divider *dividers; /* By track. */
	int64_t least, most;           /* Of the wanted ids. */
	int64_t horizon;               /* After this, some worker's events are missing. */
	size_t next_await;
};

/* The polls of the wanted tasks on one track. */
enum pick_column {
	PICK_START,
	PICK_ROW,
	PICK_COLUMNS,
};

const char *
task_state_name(enum task_state state)
{
	static const char *const names[TASK_STATES] = {
		"running", "blocked", "descheduled", "waiting for a worker", "idle", "unknown",
	};

	return names[state];
}

static struct life *
life_of(const struct walker *walker, const struct task *task)
{
	return &walker->lives[task - walker->trace->tasks.items];
}

/* NULL unless the task is wanted. */
static const struct task *
wanted_task(const struct walker *walker, int64_t id)
{
	if (id < walker->least || id > walker->most)
		return NULL;

	const struct task *task = trace_task(walker->trace, id);

	return task && (!walker->walk->tasks || life_of(walker, task)->wanted) ? task : NULL;
}

static void
emit(void *context, const struct task_stretch *stretch)
{
	const struct walker *walker = context;
	struct life *life = life_of(walker, stretch->task);
	struct task_stretch rest = *stretch;

	/* Two polls of a task can overlap slightly. */
	rest.range.start = MAX(rest.range.start, life->until);
	if (rest.range.end <= rest.range.start)
		return;
	life->until = rest.range.end;
	if (rest.range.end > walker->range.start && rest.range.start < walker->range.end)
		walker->walk->visit(walker->walk->context, &rest);
}

static struct row_range
branches_from(const struct table *awaits, size_t first)
{
	struct row_range rows = { first, first + 1 };

	while (rows.end < awaits->count &&
	       table_get(awaits, AWAIT_TIME, rows.end) == table_get(awaits, AWAIT_TIME, first) &&
	       table_get(awaits, AWAIT_TASK, rows.end) == table_get(awaits, AWAIT_TASK, first))
		rows.end++;
	return rows;
}

/* Carries a life on to `end`, outside any poll. */
static void
wait_until(struct walker *walker, struct task_stretch stretch, enum task_state state, int64_t end)
{
	struct life *life = life_of(walker, stretch.task);

	if (end <= life->until)
		return;
	stretch.state = state;
	stretch.range = (struct range){ life->until, end };
	if (state == TASK_IDLE && life->await) {
		stretch.awaits = branches_from(&walker->trace->awaits, life->await - 1);
		if (end - life->until > LONGEST_SPURIOUS_WAIT)
			life->await = 0;
	}
	emit(walker, &stretch);
}

/* A dump is stamped within a nanosecond of its poll's start. Taking it may wake the task at once,
 * and then it describes the wait after the next poll. */
static void
note_dump(struct walker *walker, struct life *life, int64_t id, int64_t start)
{
	const struct table *awaits = &walker->trace->awaits;

	if (!life->await_is_fresh)
		life->await = 0;
	life->await_is_fresh = false;
	while (walker->next_await < awaits->count &&
	       table_get(awaits, AWAIT_TIME, walker->next_await) < start)
		walker->next_await++;
	for (size_t row = walker->next_await;
	     row < awaits->count && table_get(awaits, AWAIT_TIME, row) <= start + 1; row++) {
		if (table_get(awaits, AWAIT_TASK, row) == id) {
			life->await = row + 1;
			life->await_is_fresh = true;
			return;
		}
	}
}

static void
follow_poll(struct walker *walker, size_t number, size_t row)
{
	const struct track *track = &walker->trace->tracks.items[number];
	const struct table *polls = &track->polls;
	const struct task *task = wanted_task(walker, table_get(polls, POLL_TASK, row));

	if (!task)
		return;

	struct life *life = life_of(walker, task);
	struct task_stretch stretch = { .task = task, .track = track, .poll = row };
	struct range poll = slice_range(polls, row);
	int64_t delay = MAX(table_get(polls, POLL_WAKE_DELAY, row),
			    table_get(polls, POLL_SPAWN_DELAY, row));

	if (!life->seen)
		life->until = task->spawned != NONE ? MIN(task->spawned, poll.start)
						    : poll.start - MAX(delay, 0);
	life->seen = true;
	life->polled_at = poll.start;
	if (delay != NONE)
		wait_until(walker, stretch, TASK_IDLE, poll.start - delay);
	wait_until(walker, stretch, delay != NONE ? TASK_QUEUED : TASK_UNKNOWN, poll.start);
	note_dump(walker, life, task->id, poll.start);
	stretch.range = poll;
	if (table_get(polls, SLICE_STATE, row) == SLICE_CUT)
		wait_until(walker, stretch, TASK_UNKNOWN, poll.end);
	else
		divide_poll(&walker->dividers[number], &stretch, emit, walker);
}

static bool
block_may_be_wanted(const struct walker *walker, const struct table *table, int column, size_t row)
{
	const struct block *ids = table_block(table, column, row);

	return ids->max >= walker->least && ids->min <= walker->most;
}

static bool
is_wanted_poll(const struct walker *walker, const struct table *polls, size_t row)
{
	return wanted_task(walker, table_get(polls, POLL_TASK, row));
}

/* A lone task's range is explained by the two polls before it, and the one after. */
static struct row_range
telling_polls(const struct walker *walker, const struct table *polls)
{
	if (walker->least != walker->most || polls->count == 0)
		return (struct row_range){ 0, polls->count };

	struct row_range rows = slices_within(polls, walker->range);

	for (int found = 0; rows.first > 0 && found < 2;) {
		if (block_may_be_wanted(walker, polls, POLL_TASK, --rows.first))
			found += is_wanted_poll(walker, polls, rows.first);
		else
			rows.first -= rows.first % BLOCK_ROWS;
	}
	while (rows.end < polls->count && !is_wanted_poll(walker, polls, rows.end++))
		continue;
	return rows;
}

static void
pick_polls(const struct walker *walker, const struct table *polls, struct table *picks)
{
	struct row_range rows = telling_polls(walker, polls);

	table_init(picks, PICK_COLUMNS);
	for (size_t row = rows.first; row < rows.end && !is_cancelled(walker->walk->progress);
	     row++) {
		if (!block_may_be_wanted(walker, polls, POLL_TASK, row))
			row |= BLOCK_ROWS - 1;
		else if (is_wanted_poll(walker, polls, row))
			table_append(picks, table_get(polls, SLICE_START, row), (int64_t) row);
	}
	table_seal(picks);
}

static void
follow_polls(struct walker *walker)
{
	const struct trace *trace = walker->trace;
	struct table *picks =
		walker->walk->tasks ? allocate(trace->tracks.count, sizeof(*picks)) : NULL;
	struct merge merge = { 0 };

	for (size_t number = 0; number < trace->tracks.count; number++) {
		struct track *track = &trace->tracks.items[number];
		size_t gaps = track->gaps.count;

		if (gaps > 0 && table_get(&track->gaps, SLICE_STATE, gaps - 1) == SLICE_OPEN)
			walker->horizon = MIN(walker->horizon,
					      table_get(&track->gaps, SLICE_START, gaps - 1));
		walker->dividers[number] = poll_divider_new(trace, track);
		if (picks)
			pick_polls(walker, &track->polls, &picks[number]);
		merge_add(&merge, picks ? &picks[number] : &track->polls);
	}
	while (!is_cancelled(walker->walk->progress) && merge_next(&merge))
		follow_poll(walker, merge.source,
			    picks ? (size_t) merge_get(&merge, PICK_ROW) : merge.row);
	if (is_cancelled(walker->walk->progress))
		merge_free(&merge);
	for (size_t number = 0; picks && number < trace->tracks.count; number++)
		table_free(&picks[number]);
	free(picks);
}

static int64_t
end_of_life(const struct walker *walker, const struct task *task)
{
	return task->ended != NONE ? task->ended : walker->trace->end;
}

/* A wake that no poll served leaves its task in a queue. */
static void
follow_last_wakes(struct walker *walker)
{
	const struct table *wakes = &walker->trace->wakes;

	for (size_t row = 0; row < wakes->count && !is_cancelled(walker->walk->progress); row++) {
		if (!block_may_be_wanted(walker, wakes, WAKE_TASK, row)) {
			row |= BLOCK_ROWS - 1;
			continue;
		}

		struct task_stretch stretch = {
			.task = wanted_task(walker, table_get(wakes, WAKE_TASK, row)),
		};
		const struct life *life = stretch.task ? life_of(walker, stretch.task) : NULL;
		int64_t time = table_get(wakes, WAKE_TIME, row);

		if (!life || !life->seen || time <= life->polled_at)
			continue;

		int64_t end = MIN(end_of_life(walker, stretch.task), walker->horizon);

		wait_until(walker, stretch, TASK_IDLE, MIN(time, end));
		wait_until(walker, stretch, TASK_QUEUED, end);
	}
}

static void
finish_life(struct walker *walker, const struct task *task)
{
	struct task_stretch stretch = { .task = task };
	struct life *life = life_of(walker, task);
	int64_t end = end_of_life(walker, task);

	if (!life->seen && task->spawned == NONE)
		return;
	if (!life->seen) {
		life->until = task->spawned;
		wait_until(walker, stretch, TASK_QUEUED, MIN(end, walker->horizon));
	}
	/* Only a task that is known to record its wakes is known to have had none. */
	if (!task->uninstrumented && task->spawned != NONE && walker->trace->wakes.count > 0)
		wait_until(walker, stretch, TASK_IDLE, MIN(end, walker->horizon));
	wait_until(walker, stretch, TASK_UNKNOWN, end);
}

static void
mark_wanted(struct walker *walker)
{
	const struct task_walk *walk = walker->walk;

	walker->least = walk->tasks ? INT64_MAX : INT64_MIN;
	walker->most = walk->tasks ? INT64_MIN : INT64_MAX;
	for (size_t i = 0; walk->tasks && i < walk->task_count; i++) {
		const struct task *task = trace_task(walker->trace, walk->tasks[i]);

		if (!task)
			continue;
		life_of(walker, task)->wanted = true;
		walker->least = MIN(walker->least, task->id);
		walker->most = MAX(walker->most, task->id);
	}
}

void
walk_task_stretches(const struct task_walk *walk)
{
	const struct trace *trace = walk->trace;
	struct walker walker = {
		.walk = walk,
		.trace = trace,
		.range = walk->within ? *walk->within : ALL_TIME,
		.lives = allocate(trace->tasks.count, sizeof(*walker.lives)),
		.dividers = allocate(trace->tracks.count, sizeof(*walker.dividers)),
		.horizon = INT64_MAX,
	};

	mark_wanted(&walker);
	follow_polls(&walker);
	follow_last_wakes(&walker);
	array_each (task, &trace->tasks)
		if (!walk->tasks || life_of(&walker, task)->wanted)
			finish_life(&walker, task);
	free(walker.lives);
	free(walker.dividers);
}

/* A moment at which a task's totals so far are wanted: to subtract at a start, to add at an end. */
struct edge {
	int64_t task, time;
	struct task_time *owner;
	int sign;
};

struct account {
	size_t next, end; /* Its task's edges that are still to come. */
	int64_t totals[TASK_STATES];
};

struct measurer {
	ARRAY(struct edge) edges;
	ARRAY(struct account) accounts;
	ARRAY(int64_t) tasks;
	struct map numbers; /* From a task's id to its account. */
};

static int
compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return a->task != b->task ? COMPARE(a->task, b->task) : COMPARE(a->time, b->time);
}

static void
settle_edge(const struct edge *edge, const struct account *account)
{
	for (int state = 0; state < TASK_STATES; state++)
		edge->owner->spent[state] += edge->sign * account->totals[state];
}

static void
account_for(void *context, const struct task_stretch *stretch)
{
	struct measurer *measurer = context;
	struct account *account =
		&measurer->accounts
			 .items[map_number(&measurer->numbers, (uint64_t) stretch->task->id)];

	for (; account->next < account->end; account->next++) {
		const struct edge *edge = &measurer->edges.items[account->next];

		if (edge->time > stretch->range.end)
			break;
		settle_edge(edge, account);
		if (edge->time > stretch->range.start)
			edge->owner->spent[stretch->state] +=
				edge->sign * (edge->time - stretch->range.start);
	}
	account->totals[stretch->state] += stretch->range.end - stretch->range.start;
}

static void
open_accounts(struct measurer *measurer)
{
	array_sort(&measurer->edges, compare_edges);
	for (size_t i = 0; i < measurer->edges.count; i++) {
		int64_t task = measurer->edges.items[i].task;

		if (map_number(&measurer->numbers, (uint64_t) task) == measurer->tasks.count) {
			array_push(&measurer->tasks, task);
			array_push(&measurer->accounts, (struct account){ .next = i });
		}
		array_last(&measurer->accounts)->end = i + 1;
	}
}

void
measure_task_times(const struct trace *trace, struct task_time *times, size_t count,
		   const struct progress *progress)
{
	struct measurer measurer = { 0 };
	struct range all = { INT64_MAX, INT64_MIN };

	if (count == 0)
		return;
	for (struct task_time *time = times; time < times + count; time++) {
		memset(time->spent, 0, sizeof(time->spent));
		array_push(&measurer.edges,
			   (struct edge){ time->task, time->range.start, time, -1 });
		array_push(&measurer.edges, (struct edge){ time->task, time->range.end, time, 1 });
		all = (struct range){ MIN(all.start, time->range.start),
				      MAX(all.end, time->range.end) };
	}
	open_accounts(&measurer);
	walk_task_stretches(&(struct task_walk){ trace, measurer.tasks.items, measurer.tasks.count,
						 account_for, &measurer, progress, &all });
	array_each (account, &measurer.accounts)
		while (account->next < account->end)
			settle_edge(&measurer.edges.items[account->next++], account);
	for (struct task_time *time = times; time < times + count; time++) {
		time->spent[TASK_UNKNOWN] = time->range.end - time->range.start;
		for (int state = 0; state < TASK_UNKNOWN; state++)
			time->spent[TASK_UNKNOWN] -= time->spent[state];
	}
	array_free(&measurer.edges);
	array_free(&measurer.accounts);
	array_free(&measurer.tasks);
	map_free(&measurer.numbers);
}
