#include "ui/panes/chart_queries.h"

#include "analysis/chart.h"

#include <math.h>

static void
weigh_batch(void *context, const struct sample_batch *batch)
{
	struct busy_tracks *busy = context;
	double weight = 0;

	if (busy->count == 0 || array_last(busy)->track != batch->track)
		array_push(busy, (struct busy_track){ batch->track, 0 });
	for (size_t i = 0; i < batch->count; i++)
		weight += fabs(batch->weights[batch->offsets[i]]);
	array_last(busy)->weight += weight;
}

static int
compare_tracks(const void *first, const void *second)
{
	const struct busy_track *a = first, *b = second;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->track, b->track);
}

static void
free_busy_tracks(void *result)
{
	array_free((struct busy_tracks *) result);
	free(result);
}

static void *
run_busy_tracks(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct metric *metric = selection_metric(input->selection, input->trace);

	if (metric && metric->kind == METRIC_TASK_TIME) {
		fail(error, "tasks overlap, so %s has no chart; gm changes the metric",
		     TASK_TIME_METRIC);
		return NULL;
	}

	struct busy_tracks *busy = allocate(1, sizeof(*busy));

	if (!walk_samples(input->trace, input->selection, weigh_batch, busy, &busy->tally, progress,
			  error)) {
		free_busy_tracks(busy);
		return NULL;
	}
	array_sort(busy, compare_tracks);
	return busy;
}

static size_t
size_of_busy_tracks(const void *busy)
{
	return ((const struct busy_tracks *) busy)->capacity * sizeof(struct busy_track);
}

static void *
run_chart(const struct query_input *input, struct progress *progress, struct error *error)
{
	const int64_t *track = input->parameters;

	return chart_new(input->trace, input->basis, input->selection,
			 &input->trace->tracks.items[*track], progress, error);
}

static void
free_chart(void *chart)
{
	chart_free(chart);
}

static size_t
size_of_chart(const void *chart)
{
	return chart_size(chart);
}

const struct query_type busy_tracks_query = { run_busy_tracks, free_busy_tracks,
					      size_of_busy_tracks };
const struct query_type chart_query = { run_chart, free_chart, size_of_chart };
