/* Follows every task through its spawn, wakes and polls, in one pass, to find how long each poll
 * was kept waiting. */
#include "model/finish/steps.h"

#include "base/buffer.h"

enum {
	MANY_LIVES = 1 << 15,
	LOOK_AHEAD = 32,
};

/* What is known of a task that is alive. */
struct life {
	int64_t id;
	int64_t polled_until; /* NONE before its first poll. */
	int64_t wake_row,
		wake_time;    /* The wake that its next poll will serve; the row may be NONE. */
	uint32_t number;      /* In the trace's tasks, plus one; 0 if it has only been woken. */
	uint32_t losses : 31; /* How many had been passed when it was last heard of. */
	uint32_t spawn_pending : 1;
};

struct follower {
	struct finish *finish;
	struct merge spawns_and_wakes, polls;
	struct map slots; /* From a task's id to its place in `lives`, plus one. */
	ARRAY(struct life) lives;
	ARRAY(size_t) vacant;
	size_t losses; /* How many have been passed. */
	/* By task: `losses` plus one, if its life held only that it had been polled. */
	ARRAY(uint32_t) resting;
	size_t next_rest; /* So many lives call for rest_idle_lives(). */
	int64_t change;
	int64_t horizon; /* After this, a task that seems to wait may be running unrecorded. */
};

static struct life
new_life(const struct follower *follower, int64_t id, uint32_t number)
{
	return (struct life){ .id = id,
			      .polled_until = NONE,
			      .wake_row = NONE,
			      .number = number,
			      .losses = follower->losses & INT32_MAX };
}

static void
vacate(struct follower *follower, struct life *life)
{
	array_push(&follower->vacant, (size_t) (life - follower->lives.items) + 1);
	map_remove(&follower->slots, (uint64_t) life->id);
	life->polled_until = NONE;
}

/* A million tasks that sleep or have leaked then cost four bytes each. */
static void
rest_idle_lives(struct follower *follower, int64_t now)
{
	array_extend(&follower->resting, follower->finish->trace->tasks.count);
	array_each (life, &follower->lives) {
		if (life->polled_until == NONE || life->polled_until > now ||
		    life->wake_row != NONE)
			continue;
		follower->resting.items[life->number - 1] = life->losses + 1U;
		vacate(follower, life);
	}
	follower->next_rest = MAX(follower->slots.count * 2, follower->lives.count);
}

static void
rouse(struct follower *follower, struct life *life, int64_t now)
{
	const struct trace *trace = follower->finish->trace;
	const struct task *task = trace_task(trace, life->id);
	size_t place = task ? (size_t) (task - trace->tasks.items) : SIZE_MAX;

	if (place < follower->resting.count &&
	    follower->resting.items[place] == follower->losses + 1) {
		follower->resting.items[place] = 0;
		life->number = (uint32_t) place + 1;
		life->polled_until = now;
	}
}

static struct life *
begin_life(struct follower *follower, int64_t id, int64_t now)
{
	size_t slot = follower->lives.count + 1;

	if (follower->slots.count >= follower->next_rest)
		rest_idle_lives(follower, now);
	if (follower->vacant.count > 0)
		slot = follower->vacant.items[--follower->vacant.count];
	else
		array_extend(&follower->lives, slot);

	struct life *life = &follower->lives.items[slot - 1];

	*life = new_life(follower, id, 0);
	map_put(&follower->slots, (uint64_t) id, slot);
	if (follower->resting.count > 0)
		rouse(follower, life, now);
	return life;
}

static inline struct life *
life_of(struct follower *follower, int64_t id, int64_t now)
{
	size_t slot = map_get(&follower->slots, (uint64_t) id);
	struct life *life = slot ? &follower->lives.items[slot - 1] : begin_life(follower, id, now);

	/* Whatever was waiting when data was lost may have been polled since. */
	if (life->losses != follower->losses)
		*life = new_life(follower, id, life->number);
	return life;
}

static struct task *
task_of(struct trace *trace, struct life *life)
{
	if (life->number)
		return &trace->tasks.items[life->number - 1];

	int64_t id = life->id;
	struct probe probe = index_probe(&trace->task_index, task_hash(id));

	while ((life->number = index_next(&trace->task_index, &probe)))
		if (trace->tasks.items[life->number - 1].id == id)
			return &trace->tasks.items[life->number - 1];
	array_push(&trace->tasks, (struct task){ .id = id, .spawned = NONE, .ended = NONE });
	life->number = (uint32_t) trace->tasks.count;
	index_insert(&trace->task_index, &probe, life->number);

	uint64_t soon = task_hash((int64_t) ((uint64_t) id + LOOK_AHEAD));

	__builtin_prefetch(&trace->task_index.slots[soon & trace->task_index.mask]);
	return array_last(&trace->tasks);
}

static void
follow_spawn_or_end(struct follower *follower, const struct piece *piece, const struct merge *log)
{
	int64_t id = merge_get(log, TASK_LOG_TASK), site = merge_get(log, TASK_LOG_SITE);

	follower->change += site == NONE ? -1 : 1;
	table_append(&follower->finish->task_change.levels, log->key, follower->change);
	if (!id)
		return;

	struct life *life = life_of(follower, id, log->key);
	struct task *task = task_of(follower->finish->trace, life);

	if (site == NONE) {
		task->ended = log->key;
		vacate(follower, life);
		return;
	}
	task->spawned = log->key;
	task->site = piece->strings[site];
	task->uninstrumented = merge_get(log, TASK_LOG_UNINSTRUMENTED);
	life->spawn_pending = life->polled_until == NONE;
}

static void
follow_wake(struct follower *follower, const struct piece *piece, const struct merge *log)
{
	struct table *wakes = &follower->finish->trace->wakes;
	int64_t id = merge_get(log, WAKE_TASK);
	struct life *life = life_of(follower, id, log->key);

	/* Later wakes find the task already queued. But with no poll seen yet, earlier wakes may
	 * have been served by polls from before the trace. */
	if (life->wake_row == NONE || life->polled_until == NONE) {
		life->wake_row = (int64_t) wakes->count;
		life->wake_time = log->key;
	}
	table_append(wakes, log->key, id, merge_get(log, WAKE_WAKER),
		     piece_track(piece, merge_get(log, WAKE_TRACK)));
}

static void
follow_poll(struct follower *follower, const struct merge *polls)
{
	struct table *waits = &follower->finish->tracks.items[polls->source].poll_waits;
	int64_t id = merge_get(polls, POLL_TASK), start = polls->key, delay = NONE;

	if (!id) {
		table_append(waits, NONE, NONE, NONE, 0);
		return;
	}

	struct life *life = life_of(follower, id, start);
	struct task *task = task_of(follower->finish->trace, life);

	if (start > follower->horizon) {
		life->wake_row = NONE;
		life->spawn_pending = false;
	}
	/* A task woken while it runs cannot be queued until that poll returns. */
	if (life->wake_row != NONE)
		delay = MAX(start - MAX(life->wake_time, life->polled_until), 0);
	table_append(waits, life->wake_row, delay,
		     life->spawn_pending ? start - task->spawned : NONE, task->uninstrumented);
	if (!task->site)
		task->site = (string_id) merge_get(polls, POLL_SITE);
	life->wake_row = NONE;
	life->spawn_pending = false;
	life->polled_until = merge_get(polls, SLICE_STATE) == SLICE_OPEN
				     ? start
				     : start + merge_get(polls, SLICE_DURATION);
}

static void
follow(struct follower *follower)
{
	const struct finish *finish = follower->finish;
	struct merge *others = &follower->spawns_and_wakes, *polls = &follower->polls;
	bool more_others = finish_next(finish, others), more_polls = finish_next(finish, polls);
	size_t pieces = finish->pieces.count;

	while (more_others || more_polls) {
		bool is_wake = others->source >= pieces;
		/* At one instant a spawn or wake comes before a poll, and an end after it. */
		bool is_poll = !more_others || (more_polls && polls->key < others->key) ||
			       (more_polls && polls->key == others->key && !is_wake &&
				merge_get(others, TASK_LOG_SITE) == NONE);

		pass_loss(finish, &follower->losses, is_poll ? polls->key : others->key);
		if (is_poll) {
			follow_poll(follower, polls);
			more_polls = finish_next(finish, polls);
			continue;
		}
		if (is_wake)
			follow_wake(follower, &finish->pieces.items[others->source - pieces],
				    others);
		else
			follow_spawn_or_end(follower, &finish->pieces.items[others->source],
					    others);
		more_others = finish_next(finish, others);
	}
}

static void
tell_of_horizon(const struct finish *finish, int64_t horizon)
{
	struct trace *trace = finish->trace;
	bool is_lost = false;

	array_each (work, &finish->tracks)
		is_lost |= work->horizon < trace->end && !work->is_buffered;
	trace->lost_data |= is_lost;
	array_push(
		&trace->notices,
		format_string(
			"a worker's events after %s are %s, so later wake and spawn delays are unknown",
			format_duration(horizon - trace_origin(trace)).text,
			is_lost ? "missing" : "not written yet"));
}

void
finish_tasks(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct follower follower = { .finish = finish,
				     .spawns_and_wakes.consume = true,
				     .next_rest = MANY_LIVES,
				     .horizon = INT64_MAX };

	table_init(&trace->wakes, WAKE_COLUMNS);
	table_init(&finish->task_change.levels, LEVEL_COLUMNS);
	array_each (piece, &finish->pieces)
		merge_add(&follower.spawns_and_wakes, &piece->part->task_log);
	array_each (piece, &finish->pieces)
		merge_add(&follower.spawns_and_wakes, &piece->part->wakes);
	for (size_t number = 0; number < trace->tracks.count; number++) {
		follower.horizon = MIN(follower.horizon, finish->tracks.items[number].horizon);
		merge_add(&follower.polls, &trace->tracks.items[number].polls);
		table_init(&finish->tracks.items[number].poll_waits, POLL_SAMPLES - POLL_WAKE);
	}
	if (follower.horizon < trace->end)
		tell_of_horizon(finish, follower.horizon);
	follow(&follower);
	for (size_t number = 0; number < trace->tracks.count; number++)
		table_seal(&finish->tracks.items[number].poll_waits);
	table_seal(&trace->wakes);
	table_seal(&finish->task_change.levels);
	map_free(&follower.slots);
	array_free(&follower.lives);
	array_free(&follower.vacant);
	array_free(&follower.resting);
}
