#include "analysis/traced.h"

enum {
	SLACK = 2, /* How many intervals may pass for each sample, on average. */
};

struct tracing {
	int64_t interval;
	double *times; /* For each stack. */
};

static bool
weighs_one_each(const struct table *samples)
{
	for (size_t row = 0; row < samples->count; row += BLOCK_ROWS) {
		const struct block *weights = table_block(samples, SAMPLE_WEIGHT, row);

		if (weights->min != 1 || weights->max != 1 ||
		    table_block(samples, SAMPLE_FRACTION, row)->max != 0)
			return false;
	}
	return true;
}

static bool
can_trace(const struct trace *trace, const struct selection *selection)
{
	const struct metric *metric = selection_metric(selection, trace);

	if (!metric || metric->unit != UNIT_SAMPLES || metric->interval <= 0 ||
	    metric->kind == METRIC_OFF_CPU || metric->omits_sleep ||
	    selection_is_diff(selection, trace) || trace->start == trace->end)
		return false;
	array_each (track, &trace->tracks) {
		const struct table *samples = &track->samples[metric - trace->metrics.items];
		int64_t span;

		if (samples->count == 0)
			continue;
		span = table_get(samples, SAMPLE_TIME, samples->count - 1) -
		       table_get(samples, SAMPLE_TIME, 0);
		if (track->parks.count > 0 || !weighs_one_each(samples) ||
		    span / (int64_t) samples->count / SLACK > metric->interval)
			return false;
	}
	return true;
}

static void
add_times(void *context, const struct sample_batch *batch)
{
	const struct tracing *tracing = context;
	size_t rows = batch->offsets[batch->count - 1] + 1U, end = batch->first + rows;
	int64_t times[BLOCK_ROWS + 1];

	table_read(batch->samples, SAMPLE_TIME, batch->first, end, times);
	times[rows] = end < batch->samples->count ? table_get(batch->samples, SAMPLE_TIME, end)
						  : times[rows - 1] + tracing->interval;
	for (size_t i = 0; i < batch->count; i++) {
		size_t at = batch->offsets[i];

		tracing->times[batch->stacks[at]] += (double) (times[at + 1] - times[at]);
	}
}

double *
traced_times(const struct trace *trace, const struct calls *calls,
	     const struct selection *selection, struct progress *progress)
{
	struct tracing tracing = { 0 };
	double *times = NULL;
	struct sample_tally tally;
	struct error error;

	if (!can_trace(trace, selection))
		return NULL;
	tracing.interval = selection_metric(selection, trace)->interval;
	tracing.times = allocate(calls->stack_count, sizeof(*tracing.times));
	if (walk_samples(trace, selection, add_times, &tracing, &tally, progress, &error))
		times = allocate(calls->count, sizeof(*times));
	for (size_t id = 0; times && id < calls->stack_count; id++)
		if (tracing.times[id] != 0)
			times[calls->of_stack[id]] += tracing.times[id];
	free(tracing.times);
	return times;
}
