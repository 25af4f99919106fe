#include "analysis/timeline.h"

struct row_range
instants_within(const struct table *table, struct range range)
{
	size_t first = table_search(table, 0, range.start);
	size_t end = range.end == INT64_MAX ? table->count : table_search(table, 0, range.end + 1);

	return (struct row_range){ first, MAX(first, end) };
}

struct range
slice_range(const struct table *slices, size_t row)
{
	return (struct range){ table_get(slices, SLICE_START, row), slice_end(slices, row) };
}

int64_t
range_overlap(struct range a, struct range b)
{
	int64_t start = MAX(a.start, b.start), end = MIN(a.end, b.end);

	return start < end ? end - start : 0;
}

struct row_range
slices_within(const struct table *slices, struct range range)
{
	if (range.start > range.end)
		return (struct row_range){ 0 };

	struct row_range rows = instants_within(slices, range);

	if (rows.first > 0 && slice_end(slices, rows.first - 1) > range.start)
		rows.first--;
	if (rows.end > rows.first && range.start < range.end &&
	    table_get(slices, SLICE_START, rows.end - 1) == range.end &&
	    table_get(slices, SLICE_DURATION, rows.end - 1) > 0)
		rows.end--;
	return rows;
}

/* A column's sum over `rows`, with the first and last slice counted as far as they are inside. */
static int64_t
clipped_sum(const struct table *slices, int column, struct row_range rows, struct range range)
{
	int64_t sum = table_sum(slices, column, rows.first, rows.end);

	for (size_t row = rows.first; row < rows.end; row = MAX(row + 1, rows.end - 1)) {
		int64_t value = table_get(slices, column, row);
		int64_t length = table_get(slices, SLICE_DURATION, row);
		int64_t outside = length - range_overlap(slice_range(slices, row), range);

		if (value == length)
			sum -= outside;
		else if (value != NONE && outside > 0)
			sum -= (int64_t) ((double) value * (double) outside / (double) length);
	}
	return sum;
}

static size_t
next_unfinished(const struct table *slices, size_t first, size_t end)
{
	return table_find(slices, SLICE_STATE, first, end, SLICE_COMPLETE);
}

struct coverage
slices_coverage(const struct table *slices, struct range range)
{
	struct row_range rows = slices_within(slices, range);
	struct coverage coverage = { .rows = rows };

	for (size_t row = rows.first; (row = next_unfinished(slices, row, rows.end)) < rows.end;
	     row++) {
		coverage.unfinished++;
		coverage.unfinished_time += range_overlap(slice_range(slices, row), range);
	}
	coverage.count = (int64_t) (rows.end - rows.first) - coverage.unfinished;
	coverage.time = clipped_sum(slices, SLICE_DURATION, rows, range) - coverage.unfinished_time;
	return coverage;
}

size_t
slices_longest(const struct table *slices, struct row_range rows)
{
	int64_t longest = table_max(slices, SLICE_DURATION, rows.first, rows.end);

	return table_find(slices, SLICE_DURATION, rows.first, rows.end, longest - 1);
}

size_t
slices_dominant(const struct table *slices, struct range range)
{
	struct row_range rows = slices_within(slices, range);

	if (rows.first == rows.end)
		return slices->count;

	struct row_range inner = { rows.first + 1, rows.end - 1 };
	size_t best = rows.first;
	size_t rivals[] = { inner.first < inner.end ? slices_longest(slices, inner) : best,
			    rows.end - 1 };

	for (size_t i = 0; i < COUNT_OF(rivals); i++)
		if (range_overlap(slice_range(slices, rivals[i]), range) >
		    range_overlap(slice_range(slices, best), range))
			best = rivals[i];
	return best;
}

int64_t
levels_peak(const struct table *levels, struct range range)
{
	struct row_range rows = instants_within(levels, range);

	if (range.start > range.end)
		return NONE;
	if (rows.first > 0 &&
	    (rows.first == rows.end || table_get(levels, LEVEL_TIME, rows.first) > range.start))
		rows.first--;
	return table_max(levels, LEVEL_VALUE, rows.first, rows.end);
}

/* The first row from `first` on in which `column` is absent, or `end`. */
static size_t
next_absent(const struct table *table, int column, size_t first, size_t end)
{
	for (size_t row = first; row < end; row++) {
		const struct block *block = table_block(table, column, row);

		if (!block->sparse && block->max != NONE)
			row |= BLOCK_ROWS - 1;
		else if (table_get(table, column, row) == NONE)
			return row;
	}
	return end;
}

double
track_on_cpu(const struct track *track, struct range range)
{
	const struct table *actives = &track->actives;
	struct row_range rows = slices_within(actives, range);
	int64_t known = 0, off = 0;

	while ((rows.first = table_find(actives, ACTIVE_OFF_CPU, rows.first, rows.end, NONE)) <
	       rows.end) {
		struct row_range run = { rows.first, next_absent(actives, ACTIVE_OFF_CPU,
								 rows.first, rows.end) };

		known += clipped_sum(actives, SLICE_DURATION, run, range);
		off += clipped_sum(actives, ACTIVE_OFF_CPU, run, range);
		rows.first = run.end;
	}
	return known > 0 ? MAX(0, 1 - (double) off / (double) known) : -1;
}

int64_t
track_samples(const struct trace *trace, const struct track *track, const struct metric *metric,
	      struct range range)
{
	if (!metric)
		return 0;

	const struct table *samples = &track->samples[metric - trace->metrics.items];
	struct row_range rows = instants_within(samples, range);

	return (int64_t) (rows.end - rows.first) -
	       table_sum(samples, SAMPLE_IDLE, rows.first, rows.end);
}

const struct metric *
metric_of_kind(const struct trace *trace, enum metric_kind kind)
{
	array_each (metric, &trace->metrics)
		if (metric->kind == kind)
			return metric;
	return NULL;
}

static const struct column no_columns[SLICE_COLUMNS];
const struct table no_slices = { .width = SLICE_COLUMNS, .columns = (struct column *) no_columns };

const struct table *
track_stretches(const struct trace *trace, const struct track *track, const struct metric *metric)
{
	return track->stretches && metric ? &track->stretches[metric - trace->metrics.items]
					  : &no_slices;
}

const struct table *
track_turns(const struct track *track)
{
	return track->loop ? track->loop : &track->polls;
}

const struct metric *
thread_metric(const struct trace *trace, const struct selection *selection)
{
	return trace_is_scheduled(trace) ? metric_of_kind(trace, METRIC_ON_CPU)
					 : selection_metric(selection, trace);
}

bool
track_is_scheduled(const struct track *track)
{
	return track->polls.count > 0 || track->parks.count > 0;
}

bool
trace_is_scheduled(const struct trace *trace)
{
	array_each (track, &trace->tracks)
		if (track_is_scheduled(track))
			return true;
	return false;
}

bool
track_is_switched(const struct track *track)
{
	return track->runs.count + track->waits.count + track->preemptions.count > 0;
}

bool
trace_is_switched(const struct trace *trace)
{
	array_each (track, &trace->tracks)
		if (track_is_switched(track))
			return true;
	return false;
}

const char *
scheduling_lack(const struct trace *trace)
{
	if (!trace->scheduling_advice)
		return NULL;
	return trace_is_switched(trace) ? "scheduling was only partly recorded"
					: "scheduling was not recorded";
}

const struct table *
track_runs(const struct track *track)
{
	return track->runs.count > 0 ? &track->runs : &track->polls;
}

static int64_t
time_within(const struct table *slices, struct range range, int64_t *count)
{
	struct row_range rows = slices_within(slices, range);

	if (count)
		*count = (int64_t) (rows.end - rows.first);
	return clipped_sum(slices, SLICE_DURATION, rows, range);
}

struct thread_states
thread_states(const struct track *track, struct range range, bool thorough)
{
	const struct table *waits = &track->waits;
	struct row_range rows = thorough ? slices_within(waits, range) : (struct row_range){ 0 };
	struct thread_states states = { .running = time_within(&track->runs, range, NULL),
					.unknown = time_within(&track->gaps, range, NULL) };

	states.preempted = time_within(&track->preemptions, range, &states.preemptions);
	states.blocked = time_within(waits, range, &states.waits);
	for (size_t row = rows.first; row < rows.end; row++) {
		struct range wait = slice_range(waits, row);
		struct range delay = { wait.start + wait_asleep(waits, row), wait.end };

		if (table_get(waits, WAIT_REASON, row) == WAIT_IDLE)
			states.idle += range_overlap(wait, range);
		if (table_get(waits, WAIT_DELAY, row) != NONE && delay.start <= range.end) {
			states.wakes++;
			states.wake_delay += range_overlap(delay, range);
		}
	}
	return states;
}

bool
trace_is_vm(const struct trace *trace)
{
	array_each (type, &trace->event_types)
		if (type->role != ROLE_NONE)
			return true;
	return false;
}

static int64_t
longest_complete(const struct table *slices, struct row_range rows)
{
	int64_t longest = NONE;

	for (size_t row = rows.first, stop; row < rows.end; row = stop + 1) {
		stop = next_unfinished(slices, row, rows.end);

		int64_t length = table_max(slices, SLICE_DURATION, row, stop);

		longest = MAX(longest, length);
	}
	return longest;
}

struct usage
track_usage(const struct track *track, struct range range)
{
	struct usage usage = {
		.polls = slices_coverage(&track->polls, range),
		.parks = slices_coverage(&track->parks, range),
		.on_cpu = track_on_cpu(track, range),
		.deepest_queue = levels_peak(&track->queue, range),
	};

	usage.longest_poll = longest_complete(&track->polls, usage.polls.rows);
	if (range.start < range.end)
		usage.busy = (double) (usage.polls.time + usage.polls.unfinished_time) /
			     ((double) range.end - (double) range.start);
	return usage;
}

static int64_t
cell_start(struct range window, int cells, int cell)
{
	int64_t length = window.end - window.start;

	return window.start + length / cells * cell + length % cells * cell / cells;
}

struct range
window_cell(struct range window, int cells, int cell)
{
	return (struct range){ cell_start(window, cells, cell),
			       cell_start(window, cells, cell + 1) };
}

int
window_locate(struct range window, int cells, int64_t time)
{
	int low = 0, high = cells;

	if (time < window.start || time > window.end)
		return time < window.start ? -1 : cells;
	while (high - low > 1) {
		int middle = (low + high) / 2;

		if (cell_start(window, cells, middle) <= time)
			low = middle;
		else
			high = middle;
	}
	return low;
}
