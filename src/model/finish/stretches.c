/* Joins a thread's samples into the stretches in which it was busy, and finds its event loop. */
#include "model/finish/steps.h"

enum {
	/* A thread that records its idling was busy through a lapse of this many intervals. */
	LONGEST_LAPSE = 10,
	/* Where a lapse is the only sign of idling, a shorter one must do. */
	LONGEST_WAKING_LAPSE = 4,
	/* With no idle samples, this many pauses between top-level calls make an event loop. */
	FEWEST_PAUSES = 8,
};

struct ancestry {
	function_id root;
	uint32_t depth;
};

struct joiner {
	struct trace *trace;
	struct ancestry *ancestries; /* By stack; NULL unless a metric is of durations. */
};

static struct ancestry *
trace_ancestries(const struct stacks *stacks)
{
	struct ancestry *all = allocate(stacks->nodes.count, sizeof(*all));

	for (size_t id = 1; id < stacks->nodes.count; id++) {
		struct stack node = stacks->nodes.items[id];

		all[id].depth = all[node.parent].depth + 1;
		all[id].root = node.parent ? all[node.parent].root
					   : stacks->frames.items[node.frame].function;
	}
	return all;
}

static bool
starts_top_level_call(const struct joiner *joiner, const struct table *samples, size_t row)
{
	struct ancestry now = joiner->ancestries[table_get(samples, SAMPLE_STACK, row)];

	return table_get(samples, SAMPLE_ENTERED, row) >= now.depth ||
	       now.root != joiner->ancestries[table_get(samples, SAMPLE_STACK, row - 1)].root;
}

/* When a sample stops standing for its thread. `next` is the next one's time, or NONE. */
static int64_t
sample_end(const struct metric *metric, const struct table *samples, size_t row, int64_t time,
	   int64_t next, bool idles)
{
	int64_t length = metric->interval;

	if (metric->is_duration || metric->unit == UNIT_NANOSECONDS)
		length = table_get(samples, SAMPLE_WEIGHT, row);
	length = CLAMP(length, 0, TIME_LIMIT - 1);
	if (next == NONE)
		return time + length;
	if (metric->omits_sleep && (next - time) / LONGEST_WAKING_LAPSE <= length)
		return next;
	if (!metric->is_duration &&
	    (idles ? (next - time) / LONGEST_LAPSE <= length : next - time - length <= length / 2))
		return next;
	return MIN(time + length, next);
}

/* Returns whether the samples are those of an event loop. */
static bool
join_samples(const struct joiner *joiner, const struct metric *metric, const struct table *samples,
	     struct table *stretches)
{
	bool idles = table_sum(samples, SAMPLE_IDLE, 0, samples->count) > 0;
	int64_t start = NONE, end = NONE, next = table_get(samples, SAMPLE_TIME, 0);
	size_t pauses = 0;

	for (size_t row = 0; row < samples->count; row++) {
		int64_t time = next;

		next = row + 1 < samples->count ? table_get(samples, SAMPLE_TIME, row + 1) : NONE;
		if (table_get(samples, SAMPLE_IDLE, row))
			continue;
		if (start != NONE &&
		    (time > end || (metric->is_duration && !idles &&
				    starts_top_level_call(joiner, samples, row)))) {
			table_append(stretches, start, end - start, SLICE_COMPLETE);
			pauses += time > end;
			start = NONE;
		}
		start = start == NONE ? time : start;
		end = sample_end(metric, samples, row, time, next, idles);
	}
	if (start != NONE)
		table_append(stretches, start, MAX(MIN(end, joiner->trace->end) - start, 0),
			     SLICE_COMPLETE);
	return idles || metric->omits_sleep || (metric->is_duration && pauses >= FEWEST_PAUSES);
}

static void
join_track(void *context, size_t number)
{
	const struct joiner *joiner = context;
	const struct trace *trace = joiner->trace;
	struct track *track = &trace->tracks.items[number];

	if (track->polls.count + track->parks.count > 0)
		return;
	track->stretches = allocate(trace->metrics.count, sizeof(*track->stretches));
	for (size_t i = 0; i < trace->metrics.count; i++) {
		const struct metric *metric = &trace->metrics.items[i];

		table_init(&track->stretches[i], SLICE_COLUMNS);
		if (metric_takes_time(metric) && track->samples[i].count > 0 &&
		    join_samples(joiner, metric, &track->samples[i], &track->stretches[i]) &&
		    metric->kind != METRIC_OFF_CPU && !track->loop)
			track->loop = &track->stretches[i];
		table_seal(&track->stretches[i]);
	}
}

void
finish_stretches(struct finish *finish)
{
	struct joiner joiner = { .trace = finish->trace };

	if (joiner.trace->start == joiner.trace->end || is_cancelled(finish->progress))
		return;
	array_each (metric, &joiner.trace->metrics)
		if (metric->is_duration && !joiner.ancestries)
			joiner.ancestries = trace_ancestries(&joiner.trace->stacks);
	parallel_for(joiner.trace->tracks.count, join_track, &joiner);
	free(joiner.ancestries);
}
