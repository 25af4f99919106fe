#include "analysis/survey.h"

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

struct load
track_load(const struct trace *trace, const struct track *track, struct range range)
{
	if (track_is_scheduled(track))
		return polls_load(&track->polls, range);

	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);
	double samples = (double) track_samples(trace, track, metric, range);

	return (struct load){ metric ? share_of(samples * (double) MAX(metric->interval, 1), range)
				     : 0,
			      NONE };
}

struct survey *
survey_new(const struct trace *trace, struct range window, int count, struct progress *progress)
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
		tracks++;
		for (int cell = 0; cell < count; cell++) {
			struct load load =
				track_load(trace, track, window_cell(window, count, cell));

			survey->cells[cell].busy += load.busy;
			survey->cells[cell].longest =
				MAX(survey->cells[cell].longest, load.longest);
		}
	}
	for (int cell = 0; cell < count; cell++)
		survey->cells[cell].busy /= MAX(tracks, 1);
	return survey;
}

int64_t
longest_poll(const struct trace *trace, struct range range)
{
	int64_t longest = NONE;

	array_each (track, &trace->tracks) {
		struct row_range rows = slices_within(&track->polls, range);
		int64_t length = table_max(&track->polls, SLICE_DURATION, rows.first, rows.end);

		longest = MAX(longest, length);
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
rank_tracks(const struct trace *trace, struct range range)
{
	size_t count = trace->tracks.count, *order = allocate(count, sizeof(*order));
	struct load *loads = allocate(count, sizeof(*loads));

	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		loads[i] = track_load(trace, &trace->tracks.items[i], range);
	}
	qsort_r(order, count, sizeof(*order), compare_loads, loads);
	free(loads);
	return order;
}
