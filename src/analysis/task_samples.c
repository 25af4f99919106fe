#include "analysis/task_samples.h"

#include "analysis/task_time.h"
#include "base/merge.h"

struct maker {
	const struct trace *trace;
	const struct selection *selection;
	const struct metric *on_cpu;          /* May be NULL. */
	struct stack_time *sums[TASK_SHARES]; /* If wanted, in place of what follows. */
	struct table *pending;                /* By track. */
	void (*visit)(void *context, const struct track *track, const struct table *samples);
	void *context;
};

static void
flush(struct maker *maker, const struct track *track)
{
	struct table *samples = &maker->pending[track - maker->trace->tracks.items];

	table_sort(samples);
	if (samples->count > 0)
		maker->visit(maker->context, track, samples);
	table_free(samples);
}

static void
add_sample(struct maker *maker, const struct task_stretch *stretch, int64_t time, stack_id stack,
	   int64_t weight)
{
	static const enum stand_in stand_ins[TASK_STATES] = {
		STAND_IN_RUNNING, STAND_IN_BLOCKED, STAND_IN_BLOCKED,
		STAND_IN_QUEUED,  STAND_IN_IDLE,    STAND_IN_UNKNOWN,
	};

	stack = stack ? stack : maker->trace->stand_ins + stand_ins[stretch->state];
	if (!maker->pending) {
		maker->sums[stretch->share][stack].weight += (double) weight;
		maker->sums[stretch->share][stack].samples++;
		return;
	}

	const struct track *track = stretch->track ? stretch->track : maker->trace->tracks.items;
	struct table *samples = &maker->pending[track - maker->trace->tracks.items];
	int64_t *row = memset(table_add_row(samples), 0, SAMPLE_COLUMNS * sizeof(*row));

	row[SAMPLE_TIME] = time;
	row[SAMPLE_STACK] = stack;
	row[SAMPLE_WEIGHT] = weight;
	row[SAMPLE_TASK] = stretch->task->id;
	row[SAMPLE_SITE] = stretch->task->site;
	row[SAMPLE_RELEASED] = row[SAMPLE_CODE] = NONE;
	if (samples->count == BLOCK_ROWS) {
		flush(maker, track);
		table_init(samples, SAMPLE_COLUMNS);
	}
}

/* A stretch is shared evenly among the stacks that were seen in it. */
static void
add_stretch(void *context, const struct task_stretch *stretch)
{
	struct maker *maker = context;
	struct range range = { MAX(stretch->range.start, maker->selection->range.start),
			       MIN(stretch->range.end, maker->selection->range.end) };
	struct row_range rows = stretch->awaits;
	const struct table *stacks = &maker->trace->awaits;
	int column = AWAIT_STACK;

	if (maker->selection->tracks.count > 0 &&
	    !(stretch->track && selection_has_track(maker->selection, stretch->track)))
		return;
	if (stretch->state == TASK_RUNNING && stretch->track && maker->on_cpu &&
	    (table_get(&stretch->track->polls, POLL_SAMPLES, stretch->poll) > 0 ||
	     table_get(&stretch->track->polls, SLICE_STATE, stretch->poll) != SLICE_COMPLETE)) {
		stacks = &stretch->track->samples[maker->on_cpu - maker->trace->metrics.items];
		column = SAMPLE_STACK;
		rows = instants_within(stacks, range);
	}

	int64_t left = range.end - range.start;

	if (rows.first == rows.end)
		add_sample(maker, stretch, range.start, stretch->stack, left);
	for (size_t row = rows.first; row < rows.end; row++) {
		int64_t share = left / (int64_t) (rows.end - row);

		add_sample(maker, stretch, range.start, (stack_id) table_get(stacks, column, row),
			   share);
		left -= share;
		if (stretch->state == TASK_RUNNING)
			range.start += share;
	}
}

/* A task ends within its last poll, so the polls that cross the edges are taken in. */
static struct range
widen_to_polls(const struct trace *trace, struct range range)
{
	struct range wide = range;

	array_each (track, &trace->tracks) {
		struct row_range rows = slices_within(&track->polls, range);

		if (rows.first == rows.end)
			continue;
		wide.start = MIN(wide.start, table_get(&track->polls, SLICE_START, rows.first));
		wide.end = MAX(wide.end, slice_end(&track->polls, rows.end - 1));
	}
	return wide;
}

static void
walk_selected(struct maker *maker, const struct progress *progress)
{
	const struct trace *trace = maker->trace;
	const struct selection *selection = maker->selection;
	string_id site = selection->site ? strings_find(&trace->strings, selection->site) : 0;
	struct range wide = widen_to_polls(trace, selection->range);
	ARRAY(int64_t) tasks = { 0 };

	maker->on_cpu = metric_of_kind(trace, METRIC_ON_CPU);
	array_each (task, &trace->tasks)
		if ((!selection->task || task->id == selection->task) &&
		    (!selection->site || (site && task->site == site)) &&
		    task->spawned <= wide.end && (task->ended == NONE || task->ended >= wide.start))
			array_push(&tasks, task->id);
	if (tasks.count > 0)
		walk_task_stretches(&(struct task_walk){ trace, tasks.items, tasks.count,
							 add_stretch, maker, progress,
							 &selection->range, !maker->pending });
	array_free(&tasks);
}

void
make_task_samples(const struct trace *trace, const struct selection *selection,
		  void (*visit)(void *context, const struct track *track,
				const struct table *samples),
		  void *context, const struct progress *progress)
{
	struct maker maker = { trace, selection,
			       .pending = allocate(trace->tracks.count, sizeof(*maker.pending)),
			       .visit = visit, .context = context };

	for (size_t number = 0; number < trace->tracks.count; number++)
		table_init(&maker.pending[number], SAMPLE_COLUMNS);
	walk_selected(&maker, progress);
	array_each (track, &trace->tracks)
		flush(&maker, track);
	free(maker.pending);
}

struct stack_time *
sum_task_samples(const struct trace *trace, const struct selection *selection,
		 const struct progress *progress)
{
	struct maker maker = { .trace = trace, .selection = selection };
	size_t stacks = trace->stacks.nodes.count;

	for (size_t share = 0; share < TASK_SHARES; share++)
		maker.sums[share] = allocate(stacks, sizeof(struct stack_time));
	walk_selected(&maker, progress);
	for (size_t share = 1; share < TASK_SHARES; share++) {
		for (size_t stack = 0; stack < stacks; stack++) {
			maker.sums[0][stack].weight += maker.sums[share][stack].weight;
			maker.sums[0][stack].samples += maker.sums[share][stack].samples;
		}
		free(maker.sums[share]);
	}
	return maker.sums[0];
}
