#include "analysis/chart.h"

#include "analysis/function_search.h"
#include "analysis/timeline.h"

enum {
	GAP_INTERVALS = 4, /* A longer wait for the next sample means that nothing was running. */
	GAPS_MEASURED = 255,
	PROBES = 32, /* The most runs that are read to choose what a column shows. */
	SHORT_CLIMB = 32,
	RUN_BYTES = 16, /* Packed. */
};

static int64_t
run_get(const struct chart *chart, int column, size_t run)
{
	return table_get(&chart->runs, column, run);
}

static int64_t
run_stop(const struct chart *chart, size_t run)
{
	return run_get(chart, RUN_START, run) + run_get(chart, RUN_BUSY, run + 1) -
	       run_get(chart, RUN_BUSY, run);
}

static uint32_t
run_kept(const struct chart *chart, size_t run)
{
	return (uint32_t) -run_get(chart, RUN_BREAK, run);
}

/* Myers's skew-binary jumps. */
static void
link_calls(struct chart *chart)
{
	struct chart_call *about = allocate(chart->calls->count, sizeof(*about));

	for (call_id call = 1; call < chart->calls->count; call++) {
		call_id parent = chart->calls->nodes[call].parent, far = about[parent].jump;
		bool even = about[parent].depth - about[far].depth ==
			    about[far].depth - about[about[far].jump].depth;

		about[call].depth = about[parent].depth + 1;
		about[call].jump = even ? about[far].jump : parent;
	}
	chart->about = about;
}

static call_id
caller_at(const struct chart *chart, call_id call, uint32_t depth)
{
	while (chart->about[call].depth > depth) {
		call_id jump = chart->about[call].jump;

		call = chart->about[jump].depth >= depth ? jump : chart->calls->nodes[call].parent;
	}
	return call;
}

static bool
is_within(const struct chart *chart, call_id inner, call_id outer)
{
	return outer <= inner && inner < chart->calls->nodes[outer].end;
}

static call_id
common_caller(const struct chart *chart, call_id a, call_id b)
{
	/* Parents are mostly near in memory, so a short climb is quicker without the jumps. */
	for (int step = 0; step < SHORT_CLIMB && !is_within(chart, b, a); step++)
		a = chart->calls->nodes[a].parent;
	while (!is_within(chart, b, a))
		a = is_within(chart, b, chart->about[a].jump) ? chart->calls->nodes[a].parent
							      : chart->about[a].jump;
	return a;
}

static int
compare_gaps(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *) a, *(const int64_t *) b);
}

/* The median of some of the gaps between samples. */
static int64_t
usual_gap(const struct table *samples)
{
	int64_t gaps[GAPS_MEASURED] = { 0 };
	size_t count = samples->count > 0 ? MIN(samples->count - 1, (size_t) GAPS_MEASURED) : 0;

	for (size_t i = 0; i < count; i++) {
		size_t row = i * (samples->count - 1) / count;

		gaps[i] = table_get(samples, SAMPLE_TIME, row + 1) -
			  table_get(samples, SAMPLE_TIME, row);
	}
	qsort(gaps, count, sizeof(*gaps), compare_gaps);
	return gaps[count / 2];
}

struct builder {
	struct chart *chart;
	bool is_duration;
	call_id call;       /* That of the last sample, */
	size_t next_row;    /* the row after it, */
	int64_t stop, busy; /* where it ended, and the length of all so far. */
};

static int64_t
sample_length(const struct builder *builder, const struct table *samples, size_t row)
{
	int64_t time = table_get(samples, SAMPLE_TIME, row), interval = builder->chart->interval;
	bool last = row + 1 == samples->count;
	int64_t room = (last ? builder->chart->trace->end + interval
			     : table_get(samples, SAMPLE_TIME, row + 1)) -
		       time;

	if (builder->is_duration)
		return MAX(MIN(table_get(samples, SAMPLE_WEIGHT, row), last ? INT64_MAX / 4 : room),
			   0);
	return !last && room / GAP_INTERVALS < interval ? room : interval;
}

/* The innermost call that a sample continues from the one before. */
static call_id
continued_call(const struct builder *builder, const struct table *samples, size_t row,
	       stack_id stack)
{
	const struct chart *chart = builder->chart;

	if (row != builder->next_row || table_get(samples, SAMPLE_TIME, row) != builder->stop)
		return 0;
	for (int64_t entered = table_get(samples, SAMPLE_ENTERED, row); entered > 0 && stack;
	     entered--)
		stack = chart->trace->stacks.nodes.items[stack].parent;
	return common_caller(chart, chart->calls->of_stack[stack], builder->call);
}

/* A transform may have taken away the leaf whose arguments these are. */
static int64_t
leaf_arguments(const struct chart *chart, const struct table *samples, size_t row, stack_id stack)
{
	const struct stacks *stacks = &chart->trace->stacks;
	int64_t arguments = table_get(samples, SAMPLE_ARGUMENTS, row);

	if (arguments <= 0 || stacks->frames.items[stacks->nodes.items[stack].frame].function !=
				      chart->calls->nodes[chart->calls->of_stack[stack]].function)
		return 0;
	return arguments;
}

static void
add_sample(struct builder *builder, const struct table *samples, size_t row, stack_id stack)
{
	struct chart *chart = builder->chart;
	call_id call = chart->calls->of_stack[stack], kept;
	int64_t time = table_get(samples, SAMPLE_TIME, row), length;

	if (!call)
		return;
	kept = common_caller(chart, continued_call(builder, samples, row, stack), call);
	length = sample_length(builder, samples, row);
	if (kept != call || call != builder->call) {
		table_append(&chart->runs, time, builder->busy, call,
			     -(int64_t) chart->about[kept].depth,
			     leaf_arguments(chart, samples, row, stack));
		chart->depth = MAX(chart->depth, chart->about[call].depth);
		/* Summed towards the root, these count a box for each frame in between. */
		chart->about[call].boxes++;
		chart->about[kept].boxes--;
	}
	builder->call = call;
	builder->next_row = row + 1;
	builder->stop = time + length;
	builder->busy += length;
}

static void
add_batch(void *builder, const struct sample_batch *batch)
{
	const struct chart *chart = ((struct builder *) builder)->chart;

	/* In a loop of their own, the lookups wait on memory together rather than in turn. */
	for (size_t i = 0; i < batch->count; i++) {
		call_id call = chart->calls->of_stack[batch->stacks[batch->offsets[i]]];

		__builtin_prefetch(&chart->calls->nodes[call]);
		__builtin_prefetch(&chart->calls->nodes[call - MIN(call, 5)]);
		__builtin_prefetch(&chart->about[call]);
	}
	for (size_t i = 0; i < batch->count; i++)
		add_sample(builder, batch->samples, batch->first + batch->offsets[i],
			   (stack_id) batch->stacks[batch->offsets[i]]);
}

static void
choose_interval(struct builder *builder, const struct metric *metric)
{
	struct chart *chart = builder->chart;

	builder->is_duration = metric->is_duration;
	chart->timed = metric->is_duration ||
		       (metric->kind != METRIC_OFF_CPU && metric->unit != UNIT_BYTES &&
			(metric->unit != UNIT_COUNT || metric->kind == METRIC_ON_CPU));
	if (chart->timed && !metric->is_duration)
		chart->interval =
			metric->interval > 0
				? metric->interval
				: usual_gap(&chart->track->samples[metric -
								   chart->trace->metrics.items]);
}

struct chart *
chart_new(const struct trace *trace, const struct calls *calls, const struct selection *selection,
	  const struct track *track, struct progress *progress, struct error *error)
{
	const struct metric *metric = selection_metric(selection, trace);
	struct chart *chart = allocate(1, sizeof(*chart));
	struct builder builder = { .chart = chart, .stop = trace->start };
	struct selection alone = *selection;
	struct track_key key = track->key;
	struct sample_tally tally;

	alone.range = ALL_TIME;
	alone.tracks.items = &key;
	alone.tracks.count = 1;
	chart->trace = trace;
	chart->track = track;
	chart->calls = calls ? calls_retain(calls) : calls_new(trace, selection, progress);
	table_init(&chart->runs, RUN_COLUMNS);
	if (chart->calls)
		link_calls(chart);
	if (metric)
		choose_interval(&builder, metric);
	if (!chart->calls ||
	    !walk_samples(trace, &alone, add_batch, &builder, &tally, progress, error)) {
		chart_free(chart);
		return NULL;
	}
	chart->count = chart->runs.count;
	table_append(&chart->runs, builder.stop, builder.busy, 0, 0, 0);
	table_seal(&chart->runs);
	for (size_t call = chart->calls->count - 1; call > 0; call--)
		chart->about[chart->calls->nodes[call].parent].boxes += chart->about[call].boxes;
	return chart;
}

void
chart_free(struct chart *chart)
{
	calls_release(chart->calls);
	table_free(&chart->runs);
	free(chart->about);
	free(chart);
}

size_t
chart_size(const struct chart *chart)
{
	return chart->count * RUN_BYTES + chart->calls->count * sizeof(*chart->about);
}

call_id
chart_call_at(const struct chart *chart, size_t run, uint32_t depth)
{
	call_id call = (call_id) run_get(chart, RUN_CALL, run);

	return chart->about[call].depth < depth ? 0 : caller_at(chart, call, depth);
}

static size_t
opening_run(const struct chart *chart, size_t run, uint32_t depth)
{
	return table_find_last(&chart->runs, RUN_BREAK, 0, run + 1, -(int64_t) depth);
}

struct chart_box
chart_box_at(const struct chart *chart, size_t run, uint32_t depth)
{
	struct chart_box box = {
		.call = chart_call_at(chart, run, depth),
		.first = opening_run(chart, run, depth),
		.end = table_find(&chart->runs, RUN_BREAK, run + 1, chart->count, -(int64_t) depth),
	};

	box.start = run_get(chart, RUN_START, box.first);
	box.stop = run_stop(chart, box.end - 1);
	return box;
}

string_id
chart_arguments(const struct chart *chart, size_t run, uint32_t depth)
{
	size_t first = opening_run(chart, run, depth);

	return chart->about[run_get(chart, RUN_CALL, first)].depth == depth
		       ? (string_id) run_get(chart, RUN_ARGUMENTS, first)
		       : 0;
}

/* The runs that lie partly in [start, stop). An instant lies where it starts. */
static void
find_runs(const struct chart *chart, struct chart_column *column)
{
	column->first = MIN(table_search(&chart->runs, RUN_START, column->start), chart->count);
	column->end = MIN(table_search(&chart->runs, RUN_START, column->stop), chart->count);
	if (column->first > 0 && run_stop(chart, column->first - 1) > column->start)
		column->first--;
}

static int64_t
time_within(const struct chart *chart, const struct chart_column *column, size_t run)
{
	return MIN(run_stop(chart, run), column->stop) -
	       MAX(run_get(chart, RUN_START, run), column->start);
}

struct probe_run {
	call_id call;
	size_t run;
	double weight;
};

static int
compare_probes(const void *first, const void *second)
{
	const struct probe_run *a = first, *b = second;

	return a->call != b->call ? COMPARE(a->call, b->call) : COMPARE(a->run, b->run);
}

/* Every run of a column with its time there, or runs evenly spread through that time. */
static size_t
probe_column(const struct chart *chart, const struct chart_column *column, bool by_time,
	     struct probe_run *probes)
{
	size_t runs = column->end - column->first, count = MIN(runs, (size_t) PROBES);
	int64_t from = run_get(chart, RUN_BUSY, column->first + 1) -
		       time_within(chart, column, column->first);
	int64_t to = run_get(chart, RUN_BUSY, column->end - 1) +
		     time_within(chart, column, column->end - 1);

	by_time &= from < to;
	for (size_t i = 0; i < count; i++) {
		size_t run = column->first + (2 * i + 1) * runs / (2 * count);
		double weight = 1;

		if (by_time && runs == count) {
			weight = (double) time_within(chart, column, run);
		} else if (by_time) {
			double part = ((double) i + 0.5) / PROBES * (double) (to - from);

			run = table_search(&chart->runs, RUN_BUSY, from + (int64_t) part + 1) - 1;
		}
		probes[i] =
			(struct probe_run){ (call_id) run_get(chart, RUN_CALL, run), run, weight };
	}
	qsort(probes, count, sizeof(*probes), compare_probes);
	return count;
}

/* Follows the heaviest branch at each place where the stacks part, so that every row of a column
 * shows a callee of the one above. Call nodes are depth first, so a branch's probes are together.
 */
static size_t
dominant_run(const struct chart *chart, const struct probe_run *probes, size_t count)
{
	const struct probe_run *heaviest = probes;

	while (probes[0].call != probes[count - 1].call) {
		call_id fork = common_caller(chart, probes[0].call, probes[count - 1].call);
		size_t best = 0, best_end = 0;
		double most = -1;

		for (size_t first = 0, end = 0; first < count; first = end) {
			call_id branch =
				caller_at(chart, probes[first].call, chart->about[fork].depth + 1);
			call_id limit = branch == fork ? fork + 1 : chart->calls->nodes[branch].end;
			double weight = 0;

			for (; end < count && probes[end].call < limit; end++)
				weight += probes[end].weight;
			if (weight > most) {
				most = weight;
				best = first;
				best_end = end;
			}
		}
		heaviest = probes += best;
		count = best_end - best;
	}
	for (size_t i = 1; i < count; i++)
		if (probes[i].weight > heaviest->weight)
			heaviest = &probes[i];
	return heaviest->run;
}

/* The frames that last from run `first` to run `last`. */
static uint32_t
kept_through(const struct chart *chart, size_t first, size_t last)
{
	return first == last ? chart->about[run_get(chart, RUN_CALL, first)].depth
			     : (uint32_t) -table_max(&chart->runs, RUN_BREAK, first + 1, last + 1);
}

static void
join_column(const struct chart *chart, struct chart_column *columns, int at)
{
	struct chart_column *column = &columns[at];

	if (at > 0 && column[-1].first < column[-1].end && column->first < column->end)
		column->joined = kept_through(chart, column[-1].shown, column->shown);
}

static struct chart_column
column_of_time(const struct chart *chart, struct range window, int at, int count)
{
	struct chart_column column = {
		.start = window_cell(window, count, at).start,
		.stop = at + 1 < count ? window_cell(window, count, at + 1).start : window.end + 1,
	};

	find_runs(chart, &column);
	return column;
}

static struct chart_column
column_of_runs(const struct chart *chart, const struct chart_column *whole, int at, int count)
{
	size_t runs = whole->end - whole->first;
	struct chart_column column = {
		.first = whole->first + runs * (size_t) at / (size_t) count,
		.end = whole->first + runs * (size_t) (at + 1) / (size_t) count,
	};

	column.end = MAX(column.end, column.first + 1);
	column.start = MAX(run_get(chart, RUN_START, column.first), whole->start);
	column.stop = MIN(run_stop(chart, column.end - 1), whole->stop);
	return column;
}

void
chart_columns(const struct chart *chart, struct range window, bool same_widths,
	      struct chart_column *columns, int count)
{
	struct chart_column whole = column_of_time(chart, window, 0, 1);
	struct probe_run probes[PROBES];

	same_widths &= whole.first < whole.end;
	for (int at = 0; at < count; at++) {
		struct chart_column *column = &columns[at];

		*column = same_widths ? column_of_runs(chart, &whole, at, count)
				      : column_of_time(chart, window, at, count);
		if (column->first == column->end)
			continue;
		column->shown = dominant_run(chart, probes,
					     probe_column(chart, column, !same_widths, probes));
		column->steady = kept_through(chart, column->first, column->end - 1);
		join_column(chart, columns, at);
	}
}

void
chart_show_run(const struct chart *chart, struct chart_column *columns, int count, int at,
	       size_t run)
{
	columns[at].shown = run;
	join_column(chart, columns, at);
	if (at + 1 < count)
		join_column(chart, columns, at + 1);
}

struct chart_summary
chart_summarise(const struct chart *chart, const struct chart_column *column, uint32_t depth)
{
	const struct call *nodes = chart->calls->nodes;
	function_id shown = nodes[chart_call_at(chart, column->shown, depth)].function;
	struct chart_summary summary = { 0 };
	call_id call = 0;

	for (size_t run = column->first; run < column->end; run++) {
		bool opens = run == column->first || run_kept(chart, run) < depth;

		if (opens)
			call = chart_call_at(chart, run, depth);
		if (!call)
			continue;

		int64_t time = time_within(chart, column, run);

		summary.calls += opens;
		summary.time += time;
		if (nodes[call].function == shown) {
			summary.shown_calls += opens;
			summary.shown_time += time;
		}
	}
	return summary;
}

struct chart_hits
chart_search(const struct chart *chart, const struct regex *regex)
{
	struct chart_hits hits = { .nearest = allocate(chart->calls->count, sizeof(call_id)) };
	bool *matched = match_functions(chart->trace, regex, false);

	for (call_id call = 1; call < chart->calls->count; call++) {
		struct call node = chart->calls->nodes[call];

		hits.nearest[call] = hits.nearest[node.parent];
		if (chart->about[call].boxes > 0 && matched[node.function]) {
			hits.nearest[call] = call;
			hits.count += (size_t) chart->about[call].boxes;
		}
	}
	free(matched);
	return hits;
}

/* Of the hits that a run opens deeper than `low` and no deeper than `high`, the depth of the
 * innermost or the outermost; or 0. */
static uint32_t
hit_within(const struct chart *chart, const struct chart_hits *hits, size_t run, uint32_t low,
	   uint32_t high, bool innermost)
{
	call_id call =
		hits->nearest[caller_at(chart, (call_id) run_get(chart, RUN_CALL, run), high)];
	uint32_t depth = 0;

	if (call)
		low = MAX(low, run_kept(chart, run));
	for (; chart->about[call].depth > low && !(innermost && depth);
	     call = hits->nearest[chart->calls->nodes[call].parent])
		depth = chart->about[call].depth;
	return depth;
}

struct chart_place
chart_next_hit(const struct chart *chart, const struct chart_hits *hits, struct chart_place from,
	       bool backward)
{
	size_t run = from.run;
	uint32_t depth = backward ? hit_within(chart, hits, run, 0, MAX(from.depth, 1) - 1, true)
				  : hit_within(chart, hits, run, from.depth, UINT32_MAX, false);

	while (!depth) {
		if (backward)
			run = (run > 0 ? run : chart->count) - 1;
		else
			run = run + 1 < chart->count ? run + 1 : 0;
		depth = hit_within(chart, hits, run, 0, UINT32_MAX, backward);
	}
	return (struct chart_place){ run, depth };
}
