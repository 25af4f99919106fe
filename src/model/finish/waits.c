/* Judges why each thread waited and whether that was unusual for it, and makes the metric of time
 * off the CPU. Most waiting is idleness, which nothing in a recording marks as such. */
#include "model/finish/steps.h"

enum {
	TELLING_FRAMES = 24, /* At the leaf end of a stack. */
	FEWEST_FOR_HABIT = 8,
	FEWEST_FOR_GUESS = 3,
	OUTLIER = 4, /* Times as long as nine in ten of its like. */
};

/* Parts of functions' names. Earlier rows win, since a lock may well be made of a condition. */
static const struct {
	enum wait_reason reason;
	const char *parts[24];
} signs[] = {
	{ WAIT_FOR_LOCK,
	  { "lll_lock", "mutex_lock", "pthread_rwlock", "rwsem_down", "futex_lock_pi",
	    "lock_contended", "read_contended", "write_contended", "lock_slow", "fcntl_setlk",
	    "sys_flock", "ObjectMonitor::enter", "Mutex>::lock", "Mutex::lock",
	    "lock_exclusive_slow", "lock_shared_slow" } },
	{ WAIT_FOR_TIMER, { "nanosleep" } },
	{ WAIT_IDLE,
	  { "pthread_cond_",
	    "futex_abstimed_wait",
	    "sem_wait",
	    "pthread_join",
	    "pthread_clockjoin",
	    "do_wait",
	    "wait4",
	    "epoll_",
	    "ep_poll",
	    "do_sys_poll",
	    "do_select",
	    "io_cqring_wait",
	    "sys_accept",
	    "sigtimedwait",
	    "sigsuspend",
	    "sys_pause",
	    "::park",
	    "Condvar",
	    "runtime.futexsleep",
	    "n_tty_read",
	    "kthread" } },
};

/* The waits of one thread at one stack, or at any. Lengths leave out the wake delay. */
struct habit {
	ARRAY(int64_t) lengths; /* Of the complete ones. */
	int64_t usual, high;
	int64_t start, end;
	int64_t time, time_ended_by_peers, time_ended_by_threads;
	stack_id stack;
	enum wait_reason reason;
	bool is_rhythm;
};

struct judge {
	struct trace *trace;
	uint8_t *named;    /* By stack: the reason that its names give, plus one. */
	struct map places; /* Each track and stack at which there was a wait. */
};

static bool
has_name_with(const struct trace *trace, stack_id stack, const char *const *parts)
{
	const struct stacks *stacks = &trace->stacks;

	for (int depth = 0; stack && depth < TELLING_FRAMES; depth++) {
		struct stack node = stacks->nodes.items[stack];
		function_id function = stacks->frames.items[node.frame].function;
		const char *name = trace_text(trace, stacks->functions.items[function].name);

		for (const char *const *part = parts; *part; part++)
			if (strstr(name, *part))
				return true;
		stack = node.parent;
	}
	return false;
}

enum wait_reason
stack_wait_reason(const struct trace *trace, stack_id stack)
{
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (has_name_with(trace, stack, signs[i].parts))
			return signs[i].reason;
	return WAIT_FOR_OTHER;
}

static bool
is_unnamed(const struct stacks *stacks, stack_id stack)
{
	function_id leaf = stacks->frames.items[stacks->nodes.items[stack].frame].function;

	return stack && stacks->functions.items[leaf].flags & FUNCTION_UNNAMED;
}

static bool
may_be_lock(const struct trace *trace, stack_id stack)
{
	return is_unnamed(&trace->stacks, stack) ||
	       has_name_with(trace, stack, (const char *const[]){ "futex", NULL });
}

static uint64_t
place_key(int64_t track, int64_t stack)
{
	return (uint64_t) track << 32 | (uint64_t) stack;
}

static int
compare_lengths(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *) left, *(const int64_t *) right);
}

static void
add_wait(const struct judge *judge, struct habit *habit, const struct table *waits, size_t row)
{
	int64_t length = wait_asleep(waits, row), waker = table_get(waits, WAIT_WAKER, row);

	if (habit->lengths.count == 0)
		habit->start = table_get(waits, SLICE_START, row);
	habit->end = slice_end(waits, row);
	if (table_get(waits, SLICE_STATE, row) != SLICE_COMPLETE)
		return;
	array_push(&habit->lengths, length);
	habit->time += length;
	if (waker == NONE)
		return;
	habit->time_ended_by_threads += length;
	if (habit->stack && map_get(&judge->places, place_key(waker, habit->stack)))
		habit->time_ended_by_peers += length;
}

static void
measure(struct habit *habit)
{
	size_t count = habit->lengths.count;

	array_sort(&habit->lengths, compare_lengths);
	habit->usual = count > 0 ? habit->lengths.items[(count - 1) / 2] : 0;
	habit->high = count > 0 ? habit->lengths.items[(count - 1) * 9 / 10] : 0;
}

/* Where names do not tell, threads that wake each other from one place are taking turns at a lock,
 * and waits of one length that no thread ends are a timer's. */
static void
explain(const struct judge *judge, struct habit *habit)
{
	const struct trace *trace = judge->trace;
	uint8_t *named = &judge->named[habit->stack];

	if (!*named)
		*named = (uint8_t) (stack_wait_reason(trace, habit->stack) + 1);
	habit->reason = *named - 1;
	if (habit->reason == WAIT_FOR_OTHER && habit->lengths.count >= FEWEST_FOR_GUESS) {
		if (habit->time_ended_by_peers > habit->time / 2 &&
		    may_be_lock(trace, habit->stack))
			habit->reason = WAIT_FOR_LOCK;
		else if (is_unnamed(&trace->stacks, habit->stack) &&
			 habit->time_ended_by_threads == 0 &&
			 habit->high - habit->lengths.items[0] < habit->usual / 4)
			habit->reason = WAIT_FOR_TIMER;
	}
	/* Sleeps that go on from one end of the recording to the other are how a thread idles. */
	habit->is_rhythm =
		habit->reason == WAIT_FOR_TIMER &&
		(habit->end - habit->start + habit->usual) / 3 > (trace->end - trace->start) / 4;
}

static void
judge_wait(const struct habit *habit, const struct habit *overall, const struct table *waits,
	   size_t row, struct table *verdicts)
{
	enum wait_reason reason = habit->reason;
	bool is_open = table_get(waits, SLICE_STATE, row) != SLICE_COMPLETE;
	int64_t length = wait_asleep(waits, row), usual = NONE, excess = NONE;

	if (table_get(waits, WAIT_UNINTERRUPTIBLE, row) && reason != WAIT_FOR_LOCK)
		reason = WAIT_FOR_IO;

	const struct habit *like =
		habit->lengths.count < FEWEST_FOR_HABIT && reason == WAIT_FOR_OTHER ? overall
										    : habit;

	if (like->lengths.count >= FEWEST_FOR_HABIT)
		usual = like->usual;
	/* A thread whose work dried up is still waiting at the end, and that is no stall. */
	if (usual != NONE && reason != WAIT_IDLE && !is_open && length / OUTLIER > like->high)
		excess = length - usual;
	else if (habit->is_rhythm || (is_open && reason != WAIT_FOR_LOCK && reason != WAIT_FOR_IO))
		reason = WAIT_IDLE;
	table_append(verdicts, reason, usual, excess);
}

static void
judge_track(const struct judge *judge, struct table *waits)
{
	ARRAY(struct habit) habits = { 0 };
	struct habit overall = { 0 };
	struct map numbers = { 0 };
	struct table verdicts;

	for (size_t row = 0; row < waits->count; row++) {
		stack_id stack = (stack_id) table_get(waits, WAIT_STACK, row);
		size_t number = map_number(&numbers, stack);

		array_extend(&habits, number + 1);
		habits.items[number].stack = stack;
		add_wait(judge, &habits.items[number], waits, row);
		add_wait(judge, &overall, waits, row);
	}
	measure(&overall);
	array_each (habit, &habits) {
		measure(habit);
		explain(judge, habit);
	}
	table_init(&verdicts, WAIT_COLUMNS - WAIT_REASON);
	for (size_t row = 0; habits.items && row < waits->count; row++)
		judge_wait(&habits.items[map_number(&numbers,
						    (uint64_t) table_get(waits, WAIT_STACK, row))],
			   &overall, waits, row, &verdicts);
	table_seal(&verdicts);
	table_join(waits, &verdicts);
	array_each (habit, &habits)
		array_free(&habit->lengths);
	array_free(&habits);
	array_free(&overall.lengths);
	map_free(&numbers);
}

static struct table
off_cpu_samples(struct track *track)
{
	struct merge slices = { 0 };
	struct table samples;

	table_init(&samples, SAMPLE_COLUMNS);
	merge_add(&slices, &track->waits);
	merge_add(&slices, &track->preemptions);
	while (merge_next(&slices)) {
		int64_t *row = memset(table_add_row(&samples), 0, SAMPLE_COLUMNS * sizeof(*row));

		row[SAMPLE_TIME] = slices.key;
		row[SAMPLE_STACK] = merge_get(&slices, WAIT_STACK);
		row[SAMPLE_WEIGHT] = merge_get(&slices, SLICE_DURATION);
		row[SAMPLE_IDLE] =
			slices.source == 0 && merge_get(&slices, WAIT_REASON) == WAIT_IDLE;
		row[SAMPLE_RELEASED] = row[SAMPLE_CODE] = NONE;
	}
	table_seal(&samples);
	return samples;
}

/* It comes next after CPU time, and so before any mere count of switches. */
static void
add_off_cpu_metric(struct trace *trace)
{
	size_t count = trace->metrics.count;
	size_t place = count > 0 && trace->metrics.items[0].kind == METRIC_ON_CPU;

	array_extend(&trace->metrics, count + 1);
	memmove(trace->metrics.items + place + 1, trace->metrics.items + place,
		(count - place) * sizeof(struct metric));
	trace->metrics.items[place] =
		(struct metric){ .name = strings_add(&trace->strings, "off-cpu"),
				 .unit = UNIT_NANOSECONDS,
				 .kind = METRIC_OFF_CPU,
				 .is_duration = true };
	array_each (track, &trace->tracks) {
		struct table *samples = allocate(count + 1, sizeof(*samples));

		for (size_t metric = 0; metric < count; metric++)
			samples[metric + (metric >= place)] = track->samples[metric];
		samples[place] = off_cpu_samples(track);
		free(track->samples);
		track->samples = samples;
	}
}

void
finish_waits(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct judge judge = { .trace = trace };
	size_t slices = 0;

	array_each (track, &trace->tracks) {
		slices += track->waits.count + track->preemptions.count;
		for (size_t row = 0; row < track->waits.count; row++)
			map_put(&judge.places,
				place_key(track - trace->tracks.items,
					  table_get(&track->waits, WAIT_STACK, row)),
				1);
	}
	judge.named = allocate(slices > 0 ? trace->stacks.nodes.count : 1, 1);
	array_each (track, &trace->tracks)
		judge_track(&judge, &track->waits);
	if (slices > 0)
		add_off_cpu_metric(trace);
	map_free(&judge.places);
	free(judge.named);
}
