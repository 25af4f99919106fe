#include "analysis/survey.h"

#include <math.h>

enum {
	QUIET = 50, /* A thread is quiet if the busiest did this many times more. */
};

static double
share_of(double time, struct range range)
{
	return MIN(1, time / (double) MAX(range.end - range.start, 1));
}

struct load
polls_load(const struct table *polls, struct range range)
{
	struct coverage coverage = slices_coverage(polls, range);

	return (struct load){
		share_of((double) (coverage.time + coverage.unfinished_time), range),
		table_max(polls, SLICE_DURATION, coverage.rows.first, coverage.rows.end),
	};
}

static int64_t
worst_excess(const struct track *track, struct range range)
{
	struct row_range rows = slices_within(&track->waits, range);

	return table_max(&track->waits, WAIT_EXCESS, rows.first, rows.end);
}

struct load
track_load(const struct trace *trace, const struct track *track, const struct metric *metric,
	   struct range range)
{
	if (track_is_scheduled(track))
		return polls_load(&track->polls, range);

	struct load load = { 0, polls_load(track_turns(track), range).longest };

	if (track_is_switched(track)) {
		load.busy = polls_load(&track->runs, range).busy;
		load.longest = worst_excess(track, range);
	} else if (metric && metric_takes_time(metric)) {
		load.busy = polls_load(track_stretches(trace, track, metric), range).busy;
	} else if (metric) {
		const struct table *samples = &track->samples[metric - trace->metrics.items];
		struct row_range rows = instants_within(samples, range);

		if (rows.first < rows.end)
			load.busy = fabs((double) table_sum(samples, SAMPLE_WEIGHT, rows.first,
							    rows.end)) *
				    (double) track_samples(trace, track, metric, range) /
				    (double) (rows.end - rows.first);
	}
	return load;
}

struct survey *
survey_new(const struct trace *trace, const struct metric *metric, struct range window, int count,
	   struct progress *progress)
{
	struct survey *survey = allocate(1, sizeof(*survey) + (size_t) count * sizeof(struct load));
	bool scheduled = trace_is_scheduled(trace);
	double tracks = 0;

	survey->window = window;
	survey->count = count;
	for (int cell = 0; cell < count; cell++)
		survey->cells[cell].longest = NONE;
	array_each (track, &trace->tracks) {
		if (is_cancelled(progress)) {
			free(survey);
			return NULL;
		}
		if (track_is_scheduled(track) != scheduled)
			continue;
		tracks += scheduled;
		for (int cell = 0; cell < count; cell++) {
			struct load load =
				track_load(trace, track, metric, window_cell(window, count, cell));

			survey->cells[cell].busy += load.busy;
			survey->cells[cell].longest =
				MAX(survey->cells[cell].longest, load.longest);
		}
	}
	for (int cell = 0; cell < count && !scheduled; cell++)
		tracks = MAX(tracks, survey->cells[cell].busy);
	for (int cell = 0; cell < count; cell++)
		survey->cells[cell].busy /= MAX(tracks, 1);
	return survey;
}

int64_t
longest_poll(const struct trace *trace, struct range range)
{
	int64_t longest = NONE;

	array_each (track, &trace->tracks) {
		struct row_range rows = slices_within(track_turns(track), range);
		int64_t length =
			table_max(track_turns(track), SLICE_DURATION, rows.first, rows.end);
		int64_t excess = worst_excess(track, range);

		longest = MAX(longest, MAX(length, excess));
	}
	return longest;
}

static int
compare_loads(const void *first, const void *second, void *context)
{
	size_t a = *(const size_t *) first, b = *(const size_t *) second;
	const struct load *loads = context;

	if (loads[a].longest != loads[b].longest)
		return COMPARE(loads[b].longest, loads[a].longest);
	return loads[a].busy != loads[b].busy ? COMPARE(loads[b].busy, loads[a].busy)
					      : COMPARE(a, b);
}

size_t *
rank_tracks(const struct trace *trace, const struct metric *metric, struct range range)
{
	size_t count = trace->tracks.count, *order = allocate(count, sizeof(*order));
	struct load *loads = allocate(count, sizeof(*loads));

	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		loads[i] = track_load(trace, &trace->tracks.items[i], metric, range);
	}
	qsort_r(order, count, sizeof(*order), compare_loads, loads);
	free(loads);
	return order;
}

/* Whether it waited for something other than work, and for more than a moment. */
static bool
was_held_up(const struct track *track, struct range range)
{
	struct thread_states states = thread_states(track, range, true);

	return states.blocked - states.idle > (range.end - range.start) / QUIET;
}

struct standing {
	bool quiet;
	int64_t process;
	double process_busy, busy;
};

static int
compare_standings(const void *first, const void *second, void *context)
{
	size_t i = *(const size_t *) first, j = *(const size_t *) second;
	const struct standing *all = context, *a = &all[i], *b = &all[j];

	if (a->quiet != b->quiet)
		return COMPARE(a->quiet, b->quiet);
	if (a->process_busy != b->process_busy)
		return COMPARE(b->process_busy, a->process_busy);
	return a->process == b->process && a->busy != b->busy ? COMPARE(b->busy, a->busy)
							      : COMPARE(i, j);
}

size_t *
rank_threads(const struct trace *trace, const struct metric *metric, struct range range,
	     size_t *busy)
{
	size_t count = trace->tracks.count, *order = allocate(count, sizeof(*order));
	struct standing *all = allocate(count, sizeof(*all));
	double most = 0;

	for (size_t i = 0, first = 0; i < count; i++) {
		order[i] = i;
		all[i].process = trace->tracks.items[i].key.process;
		all[i].busy = track_load(trace, &trace->tracks.items[i], metric, range).busy;
		first = all[i].process == all[first].process ? first : i;
		all[first].process_busy += all[i].busy;
		most = MAX(most, all[i].busy);
	}
	*busy = 0;
	for (size_t i = 0; i < count; i++) {
		if (i > 0 && all[i].process == all[i - 1].process)
			all[i].process_busy = all[i - 1].process_busy;
		all[i].quiet =
			all[i].busy <= most / QUIET && !was_held_up(&trace->tracks.items[i], range);
		*busy += !all[i].quiet;
	}
	qsort_r(order, count, sizeof(*order), compare_standings, all);
	free(all);
	return order;
}
