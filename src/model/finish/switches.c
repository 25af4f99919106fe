/* Pairs threads' context switches into runs, preemptions and waits. */
#include "model/finish/steps.h"

#include "base/buffer.h"

/* A wake can overtake the switch that it undoes, but only by this much. An older one was of a
 * thread that then had no need to sleep. */
#define LONGEST_OVERTAKING (20 * MICROSECOND)

enum phase {
	PHASE_UNKNOWN,
	PHASE_RUNNING,
	PHASE_PREEMPTED,
	PHASE_BLOCKED,
	PHASE_NEW,
	PHASE_DEAD,
};

struct thread {
	struct track *track;
	enum phase phase;
	int64_t since;
	stack_id stack; /* Where it stopped, or is about to. */
	bool uninterruptible;
	int64_t woken, waker; /* Each may be NONE. */
	stack_id waker_stack;
	int64_t run_delay, spawn_delay; /* What came before the present run, or NONE. */
};

struct switcher {
	struct finish *finish;
	struct thread *threads; /* By track. */
	struct map numbers;     /* From a thread's id to its track, plus one. */
	bool is_exact, has_exits;
	int64_t open_losses;
	int64_t trusted_since; /* A slice that began earlier may have lost switches within it. */
	size_t unpaired;
};

/* When a thread's samples first or last show it on a CPU, or else `otherwise`. */
static int64_t
sampled_edge(const struct trace *trace, const struct track *track, bool last, int64_t otherwise)
{
	for (size_t metric = 0; metric < trace->metrics.count; metric++) {
		const struct table *samples = &track->samples[metric];

		if (samples->count == 0)
			continue;

		int64_t time = table_get(samples, SAMPLE_TIME, last ? samples->count - 1 : 0);

		otherwise = last ? MAX(otherwise, time) : MIN(otherwise, time);
	}
	return otherwise;
}

static bool
is_trusted(const struct switcher *switcher, const struct thread *thread)
{
	return switcher->open_losses == 0 && thread->since >= switcher->trusted_since;
}

static int64_t
wake_delay(const struct thread *thread, int64_t time)
{
	return thread->woken == NONE ? NONE : time - MAX(thread->woken, thread->since);
}

static void
add_gap(const struct thread *thread, int64_t time)
{
	table_append(&thread->track->gaps, thread->since, time - thread->since, SLICE_COMPLETE);
}

static void
close_slice(const struct switcher *switcher, const struct thread *thread, int64_t time,
	    enum slice_state state)
{
	struct track *track = thread->track;
	int64_t start = thread->since, length = time - start;

	if (thread->phase == PHASE_NEW || thread->phase == PHASE_DEAD)
		return;
	if (!is_trusted(switcher, thread))
		add_gap(thread, time);
	else if (thread->phase == PHASE_PREEMPTED)
		table_append(&track->preemptions, start, length, state, thread->stack);
	else if (thread->phase == PHASE_BLOCKED)
		table_append(&track->waits, start, length, state, thread->stack,
			     wake_delay(thread, time), thread->waker, thread->waker_stack,
			     thread->uninterruptible);
	else
		table_append(&track->runs, start, length, state, 0, 0, NONE, thread->run_delay,
			     thread->spawn_delay);
}

static void
enter_phase(struct thread *thread, enum phase phase, int64_t time)
{
	if (phase != PHASE_BLOCKED || thread->woken < time - LONGEST_OVERTAKING) {
		thread->woken = thread->waker = NONE;
		thread->waker_stack = 0;
	}
	if (phase == PHASE_RUNNING) {
		thread->stack = 0;
		thread->uninterruptible = false;
	}
	thread->phase = phase;
	thread->since = time;
}

static void
switch_in(struct switcher *switcher, struct thread *thread, int64_t time)
{
	int64_t delay = is_trusted(switcher, thread) ? wake_delay(thread, time) : NONE;

	if (thread->phase == PHASE_RUNNING) {
		add_gap(thread, time);
		switcher->unpaired++;
	} else if (thread->phase != PHASE_UNKNOWN) {
		close_slice(switcher, thread, time, SLICE_COMPLETE);
	}
	thread->run_delay = thread->phase == PHASE_BLOCKED ? delay : NONE;
	thread->spawn_delay = thread->phase == PHASE_NEW ? delay : NONE;
	enter_phase(thread, PHASE_RUNNING, time);
}

static void
switch_out(struct switcher *switcher, struct thread *thread, int64_t time, enum phase next)
{
	if (thread->phase == PHASE_DEAD)
		return;
	if (thread->phase == PHASE_UNKNOWN)
		thread->since = sampled_edge(switcher->finish->trace, thread->track, false, time);
	if (thread->phase == PHASE_UNKNOWN || thread->phase == PHASE_RUNNING) {
		close_slice(switcher, thread, time, SLICE_COMPLETE);
	} else {
		add_gap(thread, time);
		switcher->unpaired++;
	}
	enter_phase(thread, next, time);
}

static void
wake(struct thread *thread, const struct piece *piece, const struct merge *log, bool is_new)
{
	if (is_new && (thread->phase == PHASE_UNKNOWN || thread->phase == PHASE_DEAD))
		enter_phase(thread, PHASE_NEW, log->key);
	/* A wake may be recorded both as it begins and as it ends. */
	if (thread->phase != PHASE_RUNNING && thread->woken >= thread->since)
		return;
	thread->woken = log->key;
	thread->waker = piece_track(piece, merge_get(log, SWITCH_LOG_TRACK));
	thread->waker_stack = piece->stacks[merge_get(log, SWITCH_LOG_STACK)];
}

/* NULL if the row is of a thread that has no track, as are those of other processes. */
static struct thread *
subject_of(struct switcher *switcher, const struct piece *piece, const struct merge *log)
{
	int64_t id = merge_get(log, SWITCH_LOG_THREAD);
	int64_t own = piece_track(piece, merge_get(log, SWITCH_LOG_TRACK));

	/* Ids are reused. */
	if (own != NONE && switcher->threads[own].track->key.id == id && id > 0) {
		map_put(&switcher->numbers, (uint64_t) id, (uint64_t) own + 1);
		return &switcher->threads[own];
	}

	uint64_t number = map_get(&switcher->numbers, (uint64_t) id);

	return number ? &switcher->threads[number - 1] : NULL;
}

static void
apply(struct switcher *switcher, const struct merge *log)
{
	const struct piece *piece = &switcher->finish->pieces.items[log->source];
	enum switch_step step = (enum switch_step) merge_get(log, SWITCH_LOG_STEP);
	bool is_echo = switcher->is_exact && !merge_get(log, SWITCH_LOG_EXACT);
	struct thread *thread = subject_of(switcher, piece, log);

	if (step == SWITCH_LOSS_BEGINS || step == SWITCH_LOSS_ENDS) {
		switcher->open_losses += step == SWITCH_LOSS_BEGINS ? 1 : -1;
		switcher->trusted_since = log->key;
	} else if (!thread) {
		return;
	} else if (step == SWITCH_WAKE || step == SWITCH_SPAWN) {
		wake(thread, piece, log, step == SWITCH_SPAWN);
	} else if (step == SWITCH_EXIT) {
		switcher->has_exits = true;
		switch_out(switcher, thread, log->key, PHASE_DEAD);
	} else if (step == SWITCH_IN) {
		if (!is_echo)
			switch_in(switcher, thread, log->key);
	} else {
		if (!is_echo)
			switch_out(switcher, thread, log->key,
				   step == SWITCH_PREEMPT ? PHASE_PREEMPTED : PHASE_BLOCKED);
		if (!merge_get(log, SWITCH_LOG_EXACT)) {
			thread->stack = piece->stacks[merge_get(log, SWITCH_LOG_STACK)];
			thread->uninterruptible = step == SWITCH_BLOCK_HARD;
		}
	}
}

static void
close_thread(const struct switcher *switcher, struct thread *thread)
{
	const struct trace *trace = switcher->finish->trace;
	bool is_off = thread->phase == PHASE_BLOCKED || thread->phase == PHASE_PREEMPTED;
	int64_t end = trace->end;

	if (thread->phase == PHASE_UNKNOWN) {
		thread->since = sampled_edge(trace, thread->track, false, INT64_MAX);
		if (thread->since == INT64_MAX || thread->track->key.id <= 0 || !switcher->is_exact)
			return;
	}

	int64_t seen = sampled_edge(trace, thread->track, true, thread->since);

	/* Where exits go unrecorded, a thread that falls silent may be gone. */
	if (!is_off && (!switcher->has_exits || thread->phase == PHASE_UNKNOWN))
		end = seen;
	end = MAX(end, thread->since);
	if (is_off && (seen > thread->since || (!switcher->is_exact && switcher->unpaired > 0)))
		add_gap(thread, end);
	else
		close_slice(switcher, thread, end, SLICE_OPEN);
}

static void
pair_switches(struct switcher *switcher, struct merge *log)
{
	struct finish *finish = switcher->finish;
	struct trace *trace = finish->trace;
	size_t next_loss = 0;

	for (size_t number = 0; number < trace->tracks.count; number++) {
		struct track *track = &trace->tracks.items[number];

		switcher->threads[number] = (struct thread){ .track = track,
							     .woken = NONE,
							     .waker = NONE,
							     .run_delay = NONE,
							     .spawn_delay = NONE };
		if (track->key.id > 0)
			map_put(&switcher->numbers, (uint64_t) track->key.id, number + 1);
		table_free(&track->gaps);
		table_init(&track->gaps, SLICE_COLUMNS);
	}
	while (finish_next(finish, log)) {
		if (pass_loss(finish, &next_loss, log->key) != NONE)
			switcher->trusted_since = log->key;
		apply(switcher, log);
	}
	for (size_t number = 0; number < trace->tracks.count; number++) {
		close_thread(switcher, &switcher->threads[number]);
		table_seal(&trace->tracks.items[number].gaps);
	}
	if (switcher->unpaired > 0)
		array_push(&trace->notices,
			   format_string("%s context switches have no partner, so the time before "
					 "each counts as unknown",
					 format_count((double) switcher->unpaired).text));
}

static int
compare_runners(const void *left, const void *right)
{
	const struct runner *a = left, *b = right;

	return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->track, b->track);
}

static void
rank_runners(struct trace *trace)
{
	for (size_t number = 0; number < trace->tracks.count; number++) {
		const struct table *runs = &trace->tracks.items[number].runs;

		if (runs->count > 0)
			array_push(&trace->runners,
				   (struct runner){ number, table_sum(runs, SLICE_DURATION, 0,
								      runs->count) });
	}
	array_sort(&trace->runners, compare_runners);
}

void
finish_switches(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct switcher switcher = { .finish = finish, .trusted_since = INT64_MIN };
	struct merge log = { .consume = true };
	unsigned facts = 0;

	array_each (piece, &finish->pieces) {
		facts |= piece->part->switch_facts;
		merge_add(&log, &piece->part->switch_log);
		if (piece->part->scheduling_advice)
			trace->scheduling_advice = piece->part->scheduling_advice;
	}
	if (facts == SWITCHES_ALL)
		trace->scheduling_advice = NULL;
	array_each (track, &trace->tracks) {
		table_init(&track->runs, POLL_UNINSTRUMENTED);
		table_init(&track->preemptions, PREEMPTION_COLUMNS);
		table_init(&track->waits, WAIT_REASON);
	}
	switcher.is_exact = facts & SWITCHES_EXACT;
	switcher.threads = allocate(trace->tracks.count, sizeof(*switcher.threads));
	if (facts & (SWITCHES_EXACT | SWITCHES_PLACED))
		pair_switches(&switcher, &log);
	else
		merge_free(&log);
	array_each (track, &trace->tracks) {
		table_seal(&track->runs);
		table_seal(&track->preemptions);
		table_seal(&track->waits);
	}
	rank_runners(trace);
	map_free(&switcher.numbers);
	free(switcher.threads);
}
