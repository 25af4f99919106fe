#include "analysis/task_samples.h"

#include "analysis/task_time.h"
#include "base/merge.h"

struct maker {
	const struct trace *trace;
	const struct selection *selection;
	const struct metric *on_cpu; /* May be NULL. */
	struct table *pending;       /* By track. */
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
add_sample(struct maker *maker, const struct task_stretch *stretch, stack_id stack, int64_t weight)
{
	static const enum stand_in stand_ins[TASK_STATES] = {
		STAND_IN_RUNNING, STAND_IN_BLOCKED, STAND_IN_BLOCKED,
		STAND_IN_QUEUED,  STAND_IN_IDLE,    STAND_IN_UNKNOWN,
	};
	const struct track *track = stretch->track ? stretch->track : maker->trace->tracks.items;
	struct table *samples = &maker->pending[track - maker->trace->tracks.items];
	int64_t *row = memset(table_add_row(samples), 0, SAMPLE_COLUMNS * sizeof(*row));

	row[SAMPLE_TIME] = stretch->range.start;
	row[SAMPLE_STACK] = stack ? stack : maker->trace->stand_ins + stand_ins[stretch->state];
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
add_stretch(void *context, const struct task_stretch *whole)
{
	struct maker *maker = context;
	struct task_stretch stretch = *whole;
	struct row_range rows = stretch.awaits;
	const struct table *stacks = &maker->trace->awaits;
	int column = AWAIT_STACK;

	if (maker->selection->tracks.count > 0 &&
	    !(stretch.track && selection_has_track(maker->selection, stretch.track)))
		return;
	stretch.range.start = MAX(stretch.range.start, maker->selection->range.start);
	stretch.range.end = MIN(stretch.range.end, maker->selection->range.end);
	if (stretch.state == TASK_RUNNING && stretch.track && maker->on_cpu &&
	    (table_get(&stretch.track->polls, POLL_SAMPLES, stretch.poll) > 0 ||
	     table_get(&stretch.track->polls, SLICE_STATE, stretch.poll) != SLICE_COMPLETE)) {
		stacks = &stretch.track->samples[maker->on_cpu - maker->trace->metrics.items];
		column = SAMPLE_STACK;
		rows = instants_within(stacks, stretch.range);
	}

	int64_t left = stretch.range.end - stretch.range.start;

	if (rows.first == rows.end)
		add_sample(maker, &stretch, stretch.stack, left);
	for (size_t row = rows.first; row < rows.end; row++) {
		int64_t share = left / (int64_t) (rows.end - row);

		add_sample(maker, &stretch, (stack_id) table_get(stacks, column, row), share);
		left -= share;
		if (stretch.state == TASK_RUNNING)
			stretch.range.start += share;
	}
}

void
make_task_samples(const struct trace *trace, const struct selection *selection,
		  void (*visit)(void *context, const struct track *track,
				const struct table *samples),
		  void *context, const struct progress *progress)
{
	struct maker maker = { trace,
			       selection,
			       metric_of_kind(trace, METRIC_ON_CPU),
			       allocate(trace->tracks.count, sizeof(*maker.pending)),
			       visit,
			       context };
	string_id site = selection->site ? strings_find(&trace->strings, selection->site) : 0;
	ARRAY(int64_t) tasks = { 0 };

	array_each (task, &trace->tasks)
		if (selection->task ? task->id == selection->task : site && task->site == site)
			array_push(&tasks, task->id);
	for (size_t number = 0; number < trace->tracks.count; number++)
		table_init(&maker.pending[number], SAMPLE_COLUMNS);
	if (tasks.count > 0 || (!selection->task && !selection->site))
		walk_task_stretches(&(struct task_walk){ trace, tasks.items, tasks.count,
							 add_stretch, &maker, progress,
							 &selection->range });
	array_each (track, &trace->tracks)
		flush(&maker, track);
	array_free(&tasks);
	free(maker.pending);
}
