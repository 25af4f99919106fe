#include "analysis/activity.h"

#include "analysis/functions.h"
#include "analysis/timeline.h"

#include <math.h>

struct activity_walk {
	struct activity *activity;
	const struct calls *calls;
	const bool *within;
	bool lasting; /* The weights are durations. */
};

/* Shares a stretch of time among the cells that it touches. */
static void
spread(struct activity *activity, struct range stretch)
{
	struct range window = activity->request.window;
	int cells = activity->request.cells;
	int first = window_locate(window, cells, stretch.start);
	int last = window_locate(window, cells, stretch.end);

	for (int cell = MAX(first, 0); cell <= MIN(last, cells - 1); cell++)
		activity->cells[cell] +=
			(double) range_overlap(stretch, window_cell(window, cells, cell));
}

static int
cell_of(struct activity_request request, const struct sample_batch *batch, size_t offset)
{
	int cell = window_locate(request.window, request.cells,
				 table_get(batch->samples, SAMPLE_TIME, batch->first + offset));

	return CLAMP(cell, 0, request.cells - 1);
}

static void
add_samples(void *context, const struct sample_batch *batch)
{
	const struct activity_walk *walk = context;
	struct activity *activity = walk->activity;
	struct activity_request request = activity->request;
	int first = cell_of(request, batch, batch->offsets[0]);
	bool in_one_cell = first == cell_of(request, batch, batch->offsets[batch->count - 1]);

	for (size_t i = 0; i < batch->count; i++) {
		size_t offset = batch->offsets[i];
		double weight = fabs(batch->weights[offset]);

		if (!walk->within[walk->calls->of_stack[batch->stacks[offset]]])
			continue;
		if (walk->lasting) {
			int64_t time =
				table_get(batch->samples, SAMPLE_TIME, batch->first + offset);
			int64_t length =
				(int64_t) MIN(weight, (double) (request.window.end - time));

			spread(activity, (struct range){ time, time + length });
		} else {
			activity->cells[in_one_cell ? first : cell_of(request, batch, offset)] +=
				weight;
		}
	}
}

struct activity *
function_activity(const struct trace *trace, const struct calls *calls,
		  const struct selection *selection, struct activity_request request,
		  struct progress *progress, struct error *error)
{
	const struct metric *metric = selection_metric(selection, trace);
	struct activity *activity =
		allocate(1, sizeof(*activity) + (size_t) request.cells * sizeof(double));
	bool *within = calls_within(calls, request.function), done;
	struct activity_walk walk = { activity, calls, within, metric && metric->is_duration };
	struct selection widened = *selection;
	struct sample_tally tally;

	activity->request = request;
	widened.range = request.window;
	if (walk.lasting)
		widened.range.start = trace->start; /* A long sample may reach into the window. */
	done = walk_samples(trace, &widened, add_samples, &walk, &tally, progress, error);
	free(within);
	if (!done) {
		free(activity);
		return NULL;
	}
	for (int cell = 0; cell < request.cells; cell++)
		activity->peak = MAX(activity->peak, activity->cells[cell]);
	return activity;
}
