#include "analysis/samples.h"

#include "analysis/labels.h"
#include "analysis/matcher.h"
#include "analysis/periods.h"
#include "analysis/shape.h"
#include "analysis/span_samples.h"
#include "analysis/task_samples.h"
#include "model/grouping.h"

struct walk {
	const struct selection *selection;
	struct range range;
	string_id site;
	bool live;
	bool clips; /* Samples are waits, which count for their part within the range. */
	struct label_sieve sieve;
	struct span_sieve *spans;   /* Or NULL. */
	const struct table *stacks; /* With `stack_column`, of the track in hand. */
	int stack_column;
	const bool *rejected; /* By the filters, for each stack; NULL if there are none. */
	ARRAY(struct periods) periods;
	void (*visit)(void *context, const struct sample_batch *batch);
	void *context;
	struct sample_tally *tally;
};

static bool
frame_matches(struct matcher *matcher, function_id id, string_id file)
{
	const struct function *function = &matcher->trace->stacks.functions.items[id];

	return string_matches(matcher, function->name) || string_matches(matcher, file) ||
	       string_matches(matcher, function->file) ||
	       string_matches(matcher, function->library);
}

static bool
apply_filter(const struct trace *trace, const struct shape *shape, const struct filter *filter,
	     bool *rejected, struct progress *progress, struct error *error)
{
	const struct stacks *stacks = &trace->stacks;
	struct matcher matcher;
	bool *in_frame, *in_path;

	if (!matcher_begin(&matcher, trace, filter->pattern, error))
		return false;
	in_frame = allocate(stacks->frames.count, sizeof(*in_frame));
	in_path = allocate(stacks->nodes.count, sizeof(*in_path));
	for (size_t id = 1; id < stacks->frames.count && !is_cancelled(progress); id++)
		in_frame[id] = frame_matches(&matcher, stacks->frames.items[id].function,
					     stacks->frames.items[id].file);
	for (stack_id id = 0; id < stacks->nodes.count; id++) {
		struct step step = shape_step(shape, stacks, id);
		frame_id frame = step_frame(stacks, id, step);

		if (step.function)
			in_path[id] = in_path[step.parent] ||
				      (frame ? in_frame[frame]
					     : frame_matches(&matcher, step.function, 0));
		rejected[id] = rejected[id] || in_path[shape_end(shape, id)] == filter->drop;
	}
	free(in_path);
	free(in_frame);
	return matcher_end(&matcher, error) && !is_cancelled(progress);
}

/* Sets `rejected`, for the caller to free, unless no stack can be. */
static bool
reject_stacks(const struct trace *trace, const struct selection *selection, bool **rejected,
	      struct progress *progress, struct error *error)
{
	struct shape shape = { 0 };
	bool wanted = selection->filters.count > 0, done = true;

	array_each (transform, &selection->transforms)
		wanted |= transform_types[transform->kind].drops;
	if (!wanted)
		return true;
	*rejected = allocate(trace->stacks.nodes.count, sizeof(**rejected));
	if (selection->transforms.count > 0)
		shape = shape_stacks(trace, selection, progress);
	for (size_t id = 0; shape.ends && id < trace->stacks.nodes.count; id++)
		(*rejected)[id] = shape.ends[id] == STACK_DROPPED;
	array_each (filter, &selection->filters)
		done = done && apply_filter(trace, &shape, filter, *rejected, progress, error);
	shape_free(&shape);
	return done;
}

static bool
find_all_periods(struct walk *walk, const struct trace *trace, struct error *error)
{
	array_each (transform, &walk->selection->transforms) {
		if (transform_types[transform->kind].operand != OPERAND_PATTERN)
			continue;
		array_push(&walk->periods, (struct periods){ 0 });
		if (!find_periods(trace, walk->selection, transform, array_last(&walk->periods),
				  error))
			return false;
	}
	return true;
}

static size_t
narrow_to_periods(struct sample_batch *batch, const struct periods *periods)
{
	const struct block *times = table_block(batch->samples, SAMPLE_TIME, batch->first);
	const struct range *ranges = periods->ranges.items;
	size_t before = batch->count, base = batch->first % BLOCK_ROWS, kept = 0, at = 0;

	for (size_t i = 0; i < before; i++) {
		int64_t time = block_get(times, base + batch->offsets[i]);

		if (at < periods->ranges.count && ranges[at].end < time)
			at = periods_reaching(periods, time);
		batch->offsets[kept] = batch->offsets[i];
		kept += (at < periods->ranges.count && ranges[at].start <= time) !=
			periods->outside;
	}
	batch->count = kept;
	return before - kept;
}

/* Keeps the samples whose value in `column` is from `low` to `high`, or with `outside`, the
 * others. Returns how many it dropped. A block's bounds mostly settle it unread. */
static size_t
narrow(struct sample_batch *batch, int column, int64_t low, int64_t high, bool outside)
{
	const struct block *block = table_block(batch->samples, column, batch->first);
	size_t before = batch->count, base = batch->first % BLOCK_ROWS, kept = 0;
	int64_t min = block->sparse ? NONE : block->min;

	if (block->max < low || min > high) {
		kept = outside ? before : 0;
	} else if (min >= low && block->max <= high) {
		kept = outside ? 0 : before;
	} else {
		for (size_t i = 0; i < before; i++) {
			int64_t value = block_get(block, base + batch->offsets[i]);

			batch->offsets[kept] = batch->offsets[i];
			kept += ((value >= low) & (value <= high)) != outside;
		}
	}
	batch->count = kept;
	return before - kept;
}

static size_t
drop_rejected(struct sample_batch *batch, const bool *rejected)
{
	size_t before = batch->count, kept = 0;
	bool drops[BLOCK_ROWS];

	/* In a loop of their own, the lookups wait on memory together rather than in turn. */
	for (size_t i = 0; i < before; i++)
		drops[i] = rejected[batch->stacks[batch->offsets[i]]];
	for (size_t i = 0; i < before; i++) {
		batch->offsets[kept] = batch->offsets[i];
		kept += !drops[i];
	}
	batch->count = kept;
	return before - kept;
}

static void
read_weights(struct sample_batch *batch, size_t rows)
{
	const struct block *weights = table_block(batch->samples, SAMPLE_WEIGHT, batch->first);
	const struct block *fractions = table_block(batch->samples, SAMPLE_FRACTION, batch->first);
	size_t base = batch->first % BLOCK_ROWS;

	if (weights->min == weights->max)
		for (size_t i = 0; i < BLOCK_ROWS; i++)
			batch->weights[i] = (double) weights->min;
	else
		for (size_t i = 0; i < rows; i++)
			batch->weights[i] = (double) block_get(weights, base + i);
	if (fractions->min != 0 || fractions->max != 0)
		for (size_t i = 0; i < rows; i++)
			batch->weights[i] += (double) block_get(fractions, base + i) / 1e9;
}

/* Waits never overlap, so only the first and the last can cross an edge. */
static void
clip_weights(struct sample_batch *batch, size_t rows, struct range range)
{
	for (size_t i = 0; i < rows; i = MAX(i + 1, rows - 1)) {
		int64_t start = table_get(batch->samples, SAMPLE_TIME, batch->first + i);
		int64_t end = start + table_get(batch->samples, SAMPLE_WEIGHT, batch->first + i);

		batch->weights[i] = (double) (MIN(end, range.end) - MAX(start, range.start));
	}
}

/* Visits what is selected of `rows` rows, all in one block. */
static void
walk_block(const struct walk *walk, struct sample_batch *batch, size_t rows)
{
	const struct selection *selection = walk->selection;

	for (size_t i = 0; i < BLOCK_ROWS; i++)
		batch->offsets[i] = (uint16_t) i;
	batch->count = rows;
	if (selection->task)
		narrow(batch, SAMPLE_TASK, selection->task, selection->task, false);
	if (selection->site)
		narrow(batch, SAMPLE_SITE, walk->site, walk->site, false);
	if (walk->spans)
		span_sieve_apply(walk->spans, batch);
	if (walk->live)
		narrow(batch, SAMPLE_RELEASED, NONE + 1, walk->range.end, true);
	if (walk->sieve.matches)
		walk->tally->filtered += label_sieve_apply(&walk->sieve, batch);
	if (batch->count == 0)
		return;
	table_read(walk->stacks, walk->stack_column, batch->first, batch->first + rows,
		   batch->stacks);
	array_each (periods, &walk->periods)
		walk->tally->filtered += narrow_to_periods(batch, periods);
	if (walk->rejected)
		walk->tally->filtered += drop_rejected(batch, walk->rejected);
	if (!selection->idle)
		walk->tally->idle += narrow(batch, SAMPLE_IDLE, 1, 1, true);
	if (batch->count == 0)
		return;
	read_weights(batch, rows);
	if (walk->clips)
		clip_weights(batch, rows, walk->range);
	walk->tally->selected += batch->count;
	walk->visit(walk->context, batch);
}

static void
walk_track(struct walk *walk, const struct track *track, size_t metric, struct progress *progress)
{
	const struct table *samples = &track->samples[metric];
	struct sample_batch batch = { .track = track, .samples = samples };
	size_t end = walk->range.end == INT64_MAX
			     ? samples->count
			     : table_search(samples, SAMPLE_TIME, walk->range.end + 1);

	walk->stacks = sample_stacks(walk->sieve.trace, track, metric, &walk->stack_column);
	batch.first = table_search(samples, SAMPLE_TIME, walk->range.start);
	if (walk->clips && batch.first > 0 && walk->range.start <= walk->range.end &&
	    table_get(samples, SAMPLE_TIME, batch.first - 1) +
			    table_get(samples, SAMPLE_WEIGHT, batch.first - 1) >
		    walk->range.start)
		batch.first--;
	while (batch.first < end && !is_cancelled(progress)) {
		size_t rows = MIN(end - batch.first, BLOCK_ROWS - batch.first % BLOCK_ROWS);

		walk_block(walk, &batch, rows);
		batch.first += rows;
	}
}

static void
walk_made_samples(void *context, const struct track *track, const struct table *samples)
{
	struct walk *walk = context;
	struct sample_batch batch = { .track = track, .samples = samples };

	walk->stacks = samples;
	walk->stack_column = SAMPLE_STACK;
	walk_block(walk, &batch, samples->count);
}

bool
walk_samples(const struct trace *trace, const struct selection *selection,
	     void (*visit)(void *context, const struct sample_batch *batch), void *context,
	     struct sample_tally *tally, struct progress *progress, struct error *error)
{
	const struct metric *metric = selection_metric(selection, trace);
	struct walk walk = {
		.selection = selection,
		.range = selection->range,
		.site = selection->site ? strings_find(&trace->strings, selection->site) : 0,
		.live = metric && metric->kind == METRIC_LIVE,
		.clips = metric && metric->kind == METRIC_OFF_CPU && metric->is_duration,
		.visit = visit,
		.context = context,
		.tally = tally,
	};
	bool *rejected = NULL, done;

	*tally = (struct sample_tally){ 0 };
	if (!metric || (selection->site && !walk.site))
		return true;
	if (metric->kind == METRIC_TASK_TIME && selection->group)
		return fail(error, "%s cannot be grouped by a label", TASK_TIME_METRIC);
	done = label_sieve_init(&walk.sieve, trace, selection, error) &&
	       find_all_periods(&walk, trace, error) &&
	       reject_stacks(trace, selection, &rejected, progress, error);
	if (done && selection_has_spans(selection))
		done = (walk.spans = span_sieve_new(trace, selection, progress, error));
	walk.rejected = rejected;
	if (done && metric->kind == METRIC_TASK_TIME)
		make_task_samples(trace, selection, walk_made_samples, &walk, progress);
	array_each (track, &trace->tracks)
		if (done && selection_has_track(selection, track))
			walk_track(&walk, track, (size_t) (metric - trace->metrics.items),
				   progress);
	array_each (periods, &walk.periods)
		array_free(&periods->ranges);
	array_free(&walk.periods);
	span_sieve_free(walk.spans);
	free(walk.sieve.matches);
	free(rejected);
	return done && !is_cancelled(progress);
}

static void
add_weights(void *context, const struct sample_batch *batch)
{
	double *weights = context;

	for (size_t i = 0; i < batch->count; i++)
		weights[batch->stacks[batch->offsets[i]]] += batch->weights[batch->offsets[i]];
}

/* Whether it is of tasks' time, and cares for nothing in a sample but its stack. */
static bool
can_sum_task_time(const struct trace *trace, const struct selection *selection)
{
	const struct metric *metric = selection_metric(selection, trace);

	array_each (transform, &selection->transforms)
		if (transform_types[transform->kind].operand == OPERAND_PATTERN)
			return false;
	return metric && metric->kind == METRIC_TASK_TIME && !selection->group &&
	       selection->labels.count == 0 && !selection_has_spans(selection);
}

static bool
weigh_task_time(const struct trace *trace, const struct selection *selection, double *weights,
		struct sample_tally *tally, struct progress *progress, struct error *error)
{
	bool *rejected = NULL;
	bool done = reject_stacks(trace, selection, &rejected, progress, error);
	struct stack_time *sums = done ? sum_task_samples(trace, selection, progress) : NULL;

	*tally = (struct sample_tally){ 0 };
	for (size_t stack = 0; done && stack < trace->stacks.nodes.count; stack++) {
		if (rejected && rejected[stack]) {
			tally->filtered += sums[stack].samples;
		} else {
			tally->selected += sums[stack].samples;
			weights[stack] = sums[stack].weight;
		}
	}
	free(sums);
	free(rejected);
	return done && !is_cancelled(progress);
}

double *
weigh_stacks(const struct trace *trace, const struct selection *selection,
	     struct sample_tally *tally, struct progress *progress, struct error *error)
{
	double *weights = allocate(trace->stacks.nodes.count, sizeof(*weights));

	if (can_sum_task_time(trace, selection)
		    ? weigh_task_time(trace, selection, weights, tally, progress, error)
		    : walk_samples(trace, selection, add_weights, weights, tally, progress, error))
		return weights;
	free(weights);
	return NULL;
}

/* Whether the range is just one poll of a selected track. */
static bool
is_one_poll(const struct trace *trace, const struct selection *selection)
{
	array_each (key, &selection->tracks) {
		const struct track *track = trace_track(trace, *key);
		size_t row =
			track ? table_search(&track->polls, SLICE_START, selection->range.start)
			      : 0;

		if (track && row < track->polls.count &&
		    table_get(&track->polls, SLICE_START, row) == selection->range.start &&
		    slice_end(&track->polls, row) == selection->range.end)
			return true;
	}
	return false;
}

static void
describe_extent(struct buffer *out, const struct trace *trace, const struct selection *selection)
{
	struct range range = selection_range(selection, trace);

	if (range.start > range.end)
		buffer_add(out, " in a range outside the trace");
	else if (selection_has_spans(selection))
		buffer_add(out,
			   selection->span.start != NONE ? " in this span" : " in these spans");
	else if (range.start > trace->start || range.end < trace->end)
		buffer_printf(out, " in this %s %s", format_duration(range.end - range.start).text,
			      is_one_poll(trace, selection) ? "poll" : "range");
	else if (selection->task || selection->site || selection->tracks.count > 0)
		buffer_add(out, " in this selection");
}

void
explain_no_stacks(struct buffer *out, const struct trace *trace, const struct selection *selection,
		  const struct sample_tally *tally)
{
	const struct metric *metric = selection_metric(selection, trace);
	const char *name = metric ? trace_text(trace, metric->name) : NULL;

	if (!metric) {
		buffer_add(out, "this trace has no samples");
	} else if (tally->selected > 0 && selection->transforms.count > 0) {
		buffer_add(out, "the transforms leave no frames");
	} else if (tally->selected > 0) {
		buffer_printf(out, "the selected %s samples have no stacks, or no weight", name);
	} else if (tally->idle > 0) {
		buffer_printf(out, "only idle %s samples (%s)", name,
			      format_count((double) tally->idle).text);
		describe_extent(out, trace, selection);
	} else if (tally->filtered > 0) {
		buffer_printf(out, "no %s sample passes the %s (of %s)", name,
			      selection->transforms.count > 0 ? "transforms" : "filter",
			      format_count((double) tally->filtered).text);
	} else {
		buffer_printf(out, "no %s samples", name);
		describe_extent(out, trace, selection);
		if (metric->interval > 0)
			buffer_printf(out, " (%.0f Hz)",
				      (double) SECOND / (double) metric->interval);
	}
}
