#include "analysis/samples.h"

#include "base/regex.h"

struct walk {
	const struct selection *selection;
	struct range range;
	string_id site;
	bool live;
	const bool *rejected; /* By the filters, for each stack; NULL if there are none. */
	void (*visit)(void *context, const struct sample_batch *batch);
	void *context;
	struct sample_tally *tally;
};

/* Matches each distinct string once. */
struct matcher {
	const struct trace *trace;
	struct regex *regex;
	int8_t *answers; /* For each string: 1 or -1, or 0 if untried. */
};

static bool
string_matches(struct matcher *matcher, string_id id)
{
	if (id && !matcher->answers[id])
		matcher->answers[id] =
			regex_matches(matcher->regex, trace_text(matcher->trace, id)) ? 1 : -1;
	return matcher->answers[id] > 0;
}

static bool
frame_matches(struct matcher *matcher, const struct frame *frame)
{
	const struct function *function = &matcher->trace->stacks.functions.items[frame->function];

	return string_matches(matcher, function->name) || string_matches(matcher, frame->file) ||
	       string_matches(matcher, function->file) ||
	       string_matches(matcher, function->library);
}

static bool
apply_filter(const struct trace *trace, const struct filter *filter, bool *rejected,
	     struct progress *progress, struct error *error)
{
	const struct stacks *stacks = &trace->stacks;
	struct matcher matcher = { trace, regex_compile(filter->pattern, error), NULL };
	bool *in_frame, *in_stack, done;

	if (!matcher.regex)
		return false;
	matcher.answers = allocate(trace->strings.texts.count, sizeof(*matcher.answers));
	in_frame = allocate(stacks->frames.count, sizeof(*in_frame));
	in_stack = allocate(stacks->nodes.count, sizeof(*in_stack));
	for (size_t id = 1; id < stacks->frames.count && !is_cancelled(progress); id++)
		in_frame[id] = frame_matches(&matcher, &stacks->frames.items[id]);
	for (size_t id = 0; id < stacks->nodes.count; id++) {
		struct stack stack = stacks->nodes.items[id];

		in_stack[id] = in_stack[stack.parent] | in_frame[stack.frame];
		rejected[id] |= in_stack[id] == filter->drop;
	}
	done = regex_check(matcher.regex, error) && !is_cancelled(progress);
	free(in_stack);
	free(in_frame);
	free(matcher.answers);
	regex_free(matcher.regex);
	return done;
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

	for (size_t i = 0; i < before; i++) {
		batch->offsets[kept] = batch->offsets[i];
		kept += !rejected[batch->stacks[batch->offsets[i]]];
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
	if (walk->live)
		narrow(batch, SAMPLE_RELEASED, NONE + 1, walk->range.end, true);
	if (batch->count == 0)
		return;
	table_read(batch->samples, SAMPLE_STACK, batch->first, batch->first + rows, batch->stacks);
	if (walk->rejected)
		walk->tally->filtered += drop_rejected(batch, walk->rejected);
	if (!selection->idle)
		walk->tally->idle += narrow(batch, SAMPLE_IDLE, 1, 1, true);
	if (batch->count == 0)
		return;
	read_weights(batch, rows);
	walk->tally->selected += batch->count;
	walk->visit(walk->context, batch);
}

static void
walk_track(const struct walk *walk, const struct track *track, const struct table *samples,
	   struct progress *progress)
{
	struct sample_batch batch = { .track = track, .samples = samples };
	size_t end = walk->range.end == INT64_MAX
			     ? samples->count
			     : table_search(samples, SAMPLE_TIME, walk->range.end + 1);

	batch.first = table_search(samples, SAMPLE_TIME, walk->range.start);
	while (batch.first < end && !is_cancelled(progress)) {
		size_t rows = MIN(end - batch.first, BLOCK_ROWS - batch.first % BLOCK_ROWS);

		walk_block(walk, &batch, rows);
		batch.first += rows;
	}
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
		.visit = visit,
		.context = context,
		.tally = tally,
	};
	bool *rejected = NULL, done = true;

	*tally = (struct sample_tally){ 0 };
	if (!metric || (selection->site && !walk.site))
		return true;
	if (selection->filters.count > 0)
		walk.rejected = rejected = allocate(trace->stacks.nodes.count, sizeof(*rejected));
	array_each (filter, &selection->filters)
		done = done && apply_filter(trace, filter, rejected, progress, error);
	array_each (track, &trace->tracks)
		if (done && selection_has_track(selection, track))
			walk_track(&walk, track, &track->samples[metric - trace->metrics.items],
				   progress);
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

double *
weigh_stacks(const struct trace *trace, const struct selection *selection,
	     struct sample_tally *tally, struct progress *progress, struct error *error)
{
	double *weights = allocate(trace->stacks.nodes.count, sizeof(*weights));

	if (walk_samples(trace, selection, add_weights, weights, tally, progress, error))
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
	} else if (tally->selected > 0) {
		buffer_printf(out, "the selected %s samples have no stacks, or no weight", name);
	} else if (tally->idle > 0) {
		buffer_printf(out, "only idle %s samples (%s)", name,
			      format_count((double) tally->idle).text);
		describe_extent(out, trace, selection);
	} else if (tally->filtered > 0) {
		buffer_printf(out, "no %s sample passes the filter (of %s)", name,
			      format_count((double) tally->filtered).text);
	} else {
		buffer_printf(out, "no %s samples", name);
		describe_extent(out, trace, selection);
		if (metric->interval > 0)
			buffer_printf(out, " (%.0f Hz)",
				      (double) SECOND / (double) metric->interval);
	}
}
