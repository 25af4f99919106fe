#include "analysis/task_time.h"

#include "analysis/poll_parts.h"
#include "analysis/task_cache.h"
#include "base/merge.h"

/* The wake that a dump causes is put off until its worker has nothing else to do. */
#define LONGEST_SPURIOUS_WAIT MILLISECOND

enum {
	ID_REGIONS = 1 << 16
};

/* How far a task has been followed. */
struct life {
	int64_t until, polled_at; /* The end and start of its last poll. */
	size_t await;             /* The first row of the dump that is in force, plus one; or 0. */
	bool seen;
	bool await_is_fresh; /* The dump was taken in the last poll. */
};

/* The wanted tasks. */
struct cast {
	const struct task_walk *walk;
	ARRAY(uint32_t) places; /* In the trace, in order. A share is a run of them. */
	bool *wanted;           /* By place. */
	struct life *lives;     /* By place. */
	size_t shares;
};

/* Follows one share. */
struct walker {
	const struct task_walk *walk;
	const struct trace *trace;
	const struct cast *cast;
	size_t share;
	const uint32_t *first, *last; /* Of its places. */
	struct range range;
	struct poll_divider *dividers; /* By track. */
	int64_t horizon;               /* After this, some worker's events are missing. */
	size_t next_await;
	struct task_cache cache;

	/* Its ids, roughly: a block of polls holds few, so most blocks can be passed over. */
	int64_t least, most;
	int region_shift;
	bool regions[ID_REGIONS];
};

/* The polls of the wanted tasks on one track. */
enum pick_column {
	PICK_START,
	PICK_ROW,
	PICK_PLACE, /* The task's. */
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
	return &walker->cast->lives[task - walker->trace->tasks.items];
}

static size_t
region_of(const struct walker *walker, int64_t id)
{
	return ((uint64_t) id - (uint64_t) walker->least) >> walker->region_shift;
}

/* NULL unless the task is wanted. */
static inline const struct task *
wanted_task(struct walker *walker, int64_t id)
{
	if (id < walker->least || id > walker->most || !walker->regions[region_of(walker, id)])
		return NULL;

	const struct task *task = cached_task(&walker->cache, walker->trace, id);
	size_t place = task ? (size_t) (task - walker->trace->tasks.items) : SIZE_MAX;

	return place >= *walker->first && place <= *walker->last && walker->cast->wanted[place]
		       ? task
		       : NULL;
}

/* The stretch must begin where its task's life has got to. */
static inline void
advance(const struct walker *walker, struct life *life, const struct task_stretch *stretch)
{
	life->until = stretch->range.end;
	if (stretch->range.end > walker->range.start && stretch->range.start < walker->range.end)
		walker->walk->visit(walker->walk->context, stretch);
}

static void
emit_part(void *context, const struct task_stretch *part)
{
	const struct walker *walker = context;
	struct life *life = life_of(walker, part->task);

	if (part->range.end <= MAX(part->range.start, life->until))
		return;
	if (part->range.start >= life->until) {
		advance(walker, life, part);
		return;
	}

	/* Two polls of a task can overlap slightly. */
	struct task_stretch rest = *part;

	rest.range.start = life->until;
	advance(walker, life, &rest);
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
static inline void
wait_until(struct walker *walker, struct task_stretch *stretch, enum task_state state, int64_t end)
{
	struct life *life = life_of(walker, stretch->task);

	if (end <= life->until)
		return;
	stretch->state = state;
	stretch->range = (struct range){ life->until, end };
	if (state == TASK_IDLE && life->await) {
		stretch->awaits = branches_from(&walker->trace->awaits, life->await - 1);
		if (end - life->until > LONGEST_SPURIOUS_WAIT)
			life->await = 0;
	}
	advance(walker, life, stretch);
	stretch->awaits = (struct row_range){ 0 };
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
follow_poll(struct walker *walker, size_t number, size_t row, const struct task *task)
{
	const struct track *track = &walker->trace->tracks.items[number];
	const struct table *polls = &track->polls;
	struct life *life = life_of(walker, task);
	struct task_stretch stretch = {
		.task = task, .track = track, .poll = row, .share = walker->share
	};
	struct range poll = { table_get(polls, SLICE_START, row), slice_end(polls, row) };
	int64_t delay = MAX(table_get(polls, POLL_WAKE_DELAY, row),
			    table_get(polls, POLL_SPAWN_DELAY, row));

	if (!life->seen)
		life->until = task->spawned != NONE ? MIN(task->spawned, poll.start)
						    : poll.start - MAX(delay, 0);
	life->seen = true;
	life->polled_at = poll.start;
	if (delay != NONE)
		wait_until(walker, &stretch, TASK_IDLE, poll.start - delay);
	wait_until(walker, &stretch, delay != NONE ? TASK_QUEUED : TASK_UNKNOWN, poll.start);
	note_dump(walker, life, task->id, poll.start);
	stretch.state = TASK_RUNNING;
	stretch.range = poll;
	if (table_get(polls, SLICE_STATE, row) == SLICE_CUT)
		wait_until(walker, &stretch, TASK_UNKNOWN, poll.end);
	else
		divide_poll(&walker->dividers[number], &stretch, emit_part, walker);
}

static bool
block_may_be_wanted(const struct walker *walker, const struct table *table, int column, size_t row)
{
	const struct block *ids = table_block(table, column, row);

	if (ids->max < walker->least || ids->min > walker->most)
		return false;

	size_t first = region_of(walker, MAX(ids->min, walker->least));
	size_t last = region_of(walker, MIN(ids->max, walker->most));

	return memchr(walker->regions + first, true, last - first + 1);
}

static bool
is_wanted_poll(struct walker *walker, const struct table *polls, size_t row)
{
	return wanted_task(walker, table_get(polls, POLL_TASK, row));
}

/* A lone task's range is explained by the two polls before it, and the one after. */
static struct row_range
telling_polls(struct walker *walker, const struct table *polls)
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

/* Reads the ids of the next block that may hold a wanted task, and moves the start of `rows` to
 * it. Returns how many, or 0 at the end. */
static size_t
read_ids(const struct walker *walker, const struct table *table, int column, struct row_range *rows,
	 int64_t *ids)
{
	while (rows->first < rows->end && !is_cancelled(walker->walk->progress)) {
		if (block_may_be_wanted(walker, table, column, rows->first))
			return table_read(table, column, rows->first, rows->end, ids);
		rows->first = (rows->first | (BLOCK_ROWS - 1)) + 1;
	}
	return 0;
}

static void
pick_polls(struct walker *walker, const struct table *polls, struct table *picks)
{
	struct row_range rows = telling_polls(walker, polls);
	int64_t ids[BLOCK_ROWS];

	table_init(picks, PICK_COLUMNS);
	for (size_t count; (count = read_ids(walker, polls, POLL_TASK, &rows, ids));) {
		for (size_t i = 0; i < count; i++, rows.first++) {
			const struct task *task = wanted_task(walker, ids[i]);

			if (task)
				table_append(picks, table_get(polls, SLICE_START, rows.first),
					     (int64_t) rows.first,
					     task - walker->trace->tasks.items);
		}
	}
	table_seal(picks);
}

static void
follow_polls(struct walker *walker)
{
	const struct trace *trace = walker->trace;
	struct table *picks = allocate(trace->tracks.count, sizeof(*picks));
	struct merge merge = { .consume = true };

	for (size_t number = 0; number < trace->tracks.count; number++) {
		struct track *track = &trace->tracks.items[number];
		size_t gaps = track->gaps.count;

		if (gaps > 0 && table_get(&track->gaps, SLICE_STATE, gaps - 1) == SLICE_OPEN)
			walker->horizon = MIN(walker->horizon,
					      table_get(&track->gaps, SLICE_START, gaps - 1));
		walker->dividers[number] = poll_divider_new(trace, track);
		pick_polls(walker, &track->polls, &picks[number]);
		merge_add(&merge, &picks[number]);
	}
	while (!is_cancelled(walker->walk->progress) && merge_next(&merge))
		follow_poll(walker, merge.source, (size_t) merge_get(&merge, PICK_ROW),
			    &trace->tasks.items[merge_get(&merge, PICK_PLACE)]);
	if (is_cancelled(walker->walk->progress))
		merge_free(&merge);
	for (size_t number = 0; number < trace->tracks.count; number++)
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
follow_wake(struct walker *walker, const struct task *task, int64_t time)
{
	const struct life *life = life_of(walker, task);

	if (!life->seen || time <= life->polled_at)
		return;

	struct task_stretch stretch = { .task = task, .share = walker->share };
	int64_t end = MIN(end_of_life(walker, task), walker->horizon);

	wait_until(walker, &stretch, TASK_IDLE, MIN(time, end));
	wait_until(walker, &stretch, TASK_QUEUED, end);
}

static void
follow_last_wakes(struct walker *walker)
{
	const struct table *wakes = &walker->trace->wakes;
	struct row_range rows = { 0, wakes->count };
	int64_t ids[BLOCK_ROWS];

	for (size_t count; (count = read_ids(walker, wakes, WAKE_TASK, &rows, ids));) {
		for (size_t i = 0; i < count; i++, rows.first++) {
			const struct task *task = wanted_task(walker, ids[i]);

			if (task)
				follow_wake(walker, task, table_get(wakes, WAKE_TIME, rows.first));
		}
	}
}

static void
finish_life(struct walker *walker, const struct task *task)
{
	struct task_stretch stretch = { .task = task, .share = walker->share };
	struct life *life = life_of(walker, task);
	int64_t end = end_of_life(walker, task);

	if (!life->seen && task->spawned == NONE)
		return;
	if (!life->seen) {
		life->until = task->spawned;
		wait_until(walker, &stretch, TASK_QUEUED, MIN(end, walker->horizon));
	}
	/* Only a task that is known to record its wakes is known to have had none. */
	if (!task->uninstrumented && task->spawned != NONE && walker->trace->wakes.count > 0)
		wait_until(walker, &stretch, TASK_IDLE, MIN(end, walker->horizon));
	wait_until(walker, &stretch, TASK_UNKNOWN, end);
}

static void
outline_ids(struct walker *walker)
{
	const struct task *tasks = walker->trace->tasks.items;

	walker->least = INT64_MAX;
	walker->most = INT64_MIN;
	for (const uint32_t *place = walker->first; place <= walker->last; place++) {
		walker->least = MIN(walker->least, tasks[*place].id);
		walker->most = MAX(walker->most, tasks[*place].id);
	}
	while (region_of(walker, walker->most) >= ID_REGIONS)
		walker->region_shift++;
	for (const uint32_t *place = walker->first; place <= walker->last; place++)
		walker->regions[region_of(walker, tasks[*place].id)] = true;
}

static void
walk_share(void *context, size_t share)
{
	const struct cast *cast = context;
	const struct trace *trace = cast->walk->trace;
	struct walker *walker = allocate(1, sizeof(*walker));

	walker->walk = cast->walk;
	walker->trace = trace;
	walker->cast = cast;
	walker->share = share;
	walker->first = cast->places.items + cast->places.count * share / cast->shares;
	walker->last = cast->places.items + cast->places.count * (share + 1) / cast->shares - 1;
	walker->range = cast->walk->within ? *cast->walk->within : ALL_TIME;
	walker->dividers = allocate(trace->tracks.count, sizeof(*walker->dividers));
	walker->horizon = INT64_MAX;
	outline_ids(walker);
	follow_polls(walker);
	follow_last_wakes(walker);
	for (const uint32_t *place = walker->first;
	     place <= walker->last && !is_cancelled(cast->walk->progress); place++)
		finish_life(walker, &trace->tasks.items[*place]);
	free(walker->dividers);
	free(walker);
}

void
walk_task_stretches(const struct task_walk *walk)
{
	const struct trace *trace = walk->trace;
	struct cast cast = { walk, .wanted = allocate(trace->tasks.count, sizeof(*cast.wanted)),
			     .lives = allocate(trace->tasks.count, sizeof(*cast.lives)) };
	struct task_cache *cache = allocate(1, sizeof(*cache));

	for (size_t i = 0; walk->tasks && i < walk->task_count; i++) {
		const struct task *task = cached_task(cache, trace, walk->tasks[i]);

		if (task)
			cast.wanted[task - trace->tasks.items] = true;
	}
	free(cache);
	for (uint32_t place = 0; place < trace->tasks.count; place++) {
		if (!walk->tasks || cast.wanted[place]) {
			cast.wanted[place] = true;
			array_push(&cast.places, place);
		}
	}
	cast.shares = MIN(cast.places.count, walk->in_parallel ? TASK_SHARES : 1);
	parallel_for(cast.shares, walk_share, &cast);
	array_free(&cast.places);
	free(cast.wanted);
	free(cast.lives);
}
