/* Pairs one track's starts and ends into polls, parks and active periods. */
#include "model/finish/steps.h"

struct scheduler {
	struct track *track;
	struct track_work *work;
	uint32_t number;
	int64_t queue;

	int64_t poll_start, task, site; /* A start is NONE while nothing is open. */
	int64_t park_start;
	struct parking waking; /* The one that began the open active period. */
};

static void
close_poll(struct scheduler *scheduler, int64_t time, enum slice_state state)
{
	if (scheduler->poll_start == NONE)
		return;
	table_append(&scheduler->track->polls, scheduler->poll_start,
		     MAX(time - scheduler->poll_start, 0), state, scheduler->task, scheduler->site);
	scheduler->poll_start = NONE;
}

static void
close_park(struct scheduler *scheduler, int64_t time, enum slice_state state, int64_t wait)
{
	if (scheduler->park_start == NONE)
		return;
	table_append(&scheduler->track->parks, scheduler->park_start,
		     MAX(time - scheduler->park_start, 0), state, wait);
	scheduler->park_start = NONE;
}

static void
close_active(struct scheduler *scheduler, const struct parking *parking)
{
	const struct parking *waking = &scheduler->waking;
	int64_t off_cpu = NONE;

	if (waking->time == NONE || waking->thread != parking->thread)
		return;

	int64_t duration = parking->time - waking->time;

	if (waking->cpu_time != NONE && parking->cpu_time != NONE)
		off_cpu = duration - CLAMP(parking->cpu_time - waking->cpu_time, 0, duration);
	table_append(&scheduler->track->actives, waking->time, duration, SLICE_COMPLETE, off_cpu);
}

static void
close_all(struct scheduler *scheduler, int64_t time, enum slice_state state)
{
	close_poll(scheduler, time, state);
	close_park(scheduler, time, state, NONE);
	scheduler->waking.time = NONE;
}

static void
see_queue(struct scheduler *scheduler, int64_t time, int64_t depth)
{
	if (depth == NONE || depth == scheduler->queue)
		return;
	table_append(&scheduler->track->queue, time, depth);
	scheduler->queue = depth;
}

/* A worker changes thread with no event, so the change lies somewhere between two parkings. */
static void
see_thread(struct scheduler *scheduler, int64_t time, int64_t thread)
{
	struct track_work *work = scheduler->work;
	struct binding *last = work->bindings.count > 0 ? array_last(&work->bindings) : NULL;

	if (thread == NONE)
		return;
	if (last && last->thread == thread) {
		last->end = time;
		return;
	}
	if (last)
		table_append(&scheduler->track->gaps, last->end, time - last->end, SLICE_COMPLETE);
	array_push(&work->bindings,
		   (struct binding){ thread, time, time, !last, scheduler->number });
}

static void
apply_poll(struct scheduler *scheduler, const struct merge *log)
{
	int64_t site = merge_get(log, POLL_LOG_SITE);

	close_poll(scheduler, log->key, site == NONE ? SLICE_COMPLETE : SLICE_CUT);
	if (site == NONE)
		return;
	scheduler->poll_start = log->key;
	scheduler->task = merge_get(log, POLL_LOG_TASK);
	scheduler->site = scheduler->work->sources.items[log->source].piece->strings[site];
	see_queue(scheduler, log->key, merge_get(log, POLL_LOG_QUEUE));
}

static void
apply_parking(struct scheduler *scheduler, const struct merge *log)
{
	struct parking parking = {
		.time = log->key,
		.cpu_time = merge_get(log, PARK_LOG_CPU),
		.thread = merge_get(log, PARK_LOG_THREAD),
	};

	if (merge_get(log, PARK_LOG_WAKING)) {
		close_park(scheduler, parking.time, SLICE_COMPLETE, merge_get(log, PARK_LOG_WAIT));
		scheduler->waking = parking;
	} else {
		close_active(scheduler, &parking);
		close_all(scheduler, parking.time, SLICE_CUT);
		scheduler->park_start = parking.time;
	}
	see_queue(scheduler, parking.time, merge_get(log, PARK_LOG_QUEUE));
	see_thread(scheduler, parking.time, parking.thread);
}

/* Equal times keep the order of the files. */
static bool
poll_comes_first(const struct merge *polls, const struct merge *parks)
{
	if (polls->key != parks->key)
		return polls->key < parks->key;
	if (polls->source != parks->source)
		return polls->source < parks->source;
	return (int64_t) polls->row < merge_get(parks, PARK_LOG_AFTER);
}

/* The part's track that has its last event, of which there must be one. */
static const struct part_track *
last_source(const struct track_work *work)
{
	const struct part_track *last = work->sources.items[0].track;

	array_each (source, &work->sources)
		if (source->track->poll_log.count + source->track->park_log.count > 0)
			last = source->track;
	return last;
}

/* What was open when a track's events break off says nothing of a hang. */
static void
break_off(struct scheduler *scheduler, int64_t time, int64_t end)
{
	close_all(scheduler, time, SLICE_CUT);
	table_append(&scheduler->track->gaps, time, MAX(end - time, 0), SLICE_OPEN);
	scheduler->work->horizon = time;
}

static void
replay(const struct finish *finish, struct scheduler *scheduler, struct merge *polls,
       struct merge *parks)
{
	bool more_polls = finish_next(finish, polls), more_parks = finish_next(finish, parks);
	size_t next_loss = 0;
	int64_t time = NONE;

	while (more_polls || more_parks) {
		bool is_poll = !more_parks || (more_polls && poll_comes_first(polls, parks));
		int64_t lost =
			pass_loss(finish, &next_loss, time = is_poll ? polls->key : parks->key);

		if (lost != NONE)
			close_all(scheduler, lost, SLICE_CUT);
		if (is_poll) {
			apply_poll(scheduler, polls);
			more_polls = finish_next(finish, polls);
		} else {
			apply_parking(scheduler, parks);
			more_parks = finish_next(finish, parks);
		}
	}
	if (time != NONE && last_source(scheduler->work)->interrupted) {
		break_off(scheduler, time, finish->trace->end);
	} else if (time != NONE && last_source(scheduler->work)->drained) {
		scheduler->work->is_buffered = true;
		scheduler->poll_start = NONE; /* Its end is yet to be written. */
		break_off(scheduler, MAX(time, last_source(scheduler->work)->drained),
			  finish->trace->end);
	}
	if (next_loss < finish->losses.count)
		close_all(scheduler, finish->losses.items[next_loss], SLICE_CUT);
	close_all(scheduler, finish->trace->end, SLICE_OPEN);
}

void
finish_schedule(struct finish *finish, size_t number)
{
	struct track *track = &finish->trace->tracks.items[number];
	struct track_work *work = &finish->tracks.items[number];
	struct merge polls = { .consume = true }, parks = { .consume = true };
	struct scheduler scheduler = { .track = track,
				       .work = work,
				       .number = (uint32_t) number,
				       .queue = NONE,
				       .poll_start = NONE,
				       .park_start = NONE,
				       .waking.time = NONE };

	work->horizon = INT64_MAX;
	table_init(&track->polls, POLL_WAKE);
	table_init(&track->parks, PARK_COLUMNS);
	table_init(&track->actives, ACTIVE_COLUMNS);
	table_init(&track->gaps, SLICE_COLUMNS);
	table_init(&track->queue, LEVEL_COLUMNS);
	array_each (source, &work->sources) {
		merge_add(&polls, &source->track->poll_log);
		merge_add(&parks, &source->track->park_log);
	}
	replay(finish, &scheduler, &polls, &parks);
	if (work->bindings.count > 0)
		array_last(&work->bindings)->end = INT64_MAX;
	table_seal(&track->polls);
	table_seal(&track->parks);
	table_seal(&track->actives);
	table_seal(&track->gaps);
	table_seal(&track->queue);
}

int64_t
poll_holding(const struct table *polls, size_t *cursor, int64_t time)
{
	size_t next = *cursor;

	while (next < polls->count && table_block(polls, SLICE_START, next)->max <= time)
		next = MIN((next | (BLOCK_ROWS - 1)) + 1, polls->count);
	while (next < polls->count && table_get(polls, SLICE_START, next) <= time)
		next++;
	*cursor = next;
	if (next == 0 || slice_end(polls, next - 1) < time)
		return NONE;
	/* On the very edge between two polls, a complete one has the better claim. */
	if (next > 1 && table_get(polls, SLICE_STATE, next - 1) != SLICE_COMPLETE &&
	    slice_end(polls, next - 2) == time)
		next--;
	return (int64_t) next - 1;
}
