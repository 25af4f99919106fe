#include "model/sieve.h"

static void
include(struct range *reach, struct range range, int64_t start, int64_t end)
{
	if (start > range.end || end < range.start)
		return;
	reach->start = MIN(reach->start, start);
	reach->end = MAX(reach->end, end);
}

static void
include_slices(struct range *reach, struct range range, const struct table *slices)
{
	for (size_t row = slices_reaching(slices, range.start); row < slices->count; row++)
		include(reach, range, table_get(slices, SLICE_START, row), slice_end(slices, row));
}

static void
include_polls(struct range *reach, struct range range, const struct table *polls)
{
	for (size_t row = slices_reaching(polls, range.start); row < polls->count; row++) {
		int64_t delay = MAX(table_get(polls, POLL_WAKE_DELAY, row),
				    table_get(polls, POLL_SPAWN_DELAY, row));

		include(reach, range, table_get(polls, SLICE_START, row) - MAX(delay, 0),
			slice_end(polls, row));
	}
}

struct range
reach_of_range(const struct trace *trace, struct range range)
{
	struct range reach = range;

	array_each (track, &trace->tracks) {
		include_polls(&reach, range, &track->polls);
		include_slices(&reach, range, &track->actives);
		for (size_t metric = 0; track->stretches && metric < trace->metrics.count; metric++)
			include_slices(&reach, range, &track->stretches[metric]);
	}
	array_each (type, &trace->event_types) {
		for (size_t row = 0; type->is_span && row < type->rows.count; row++) {
			int64_t start = table_get(&type->rows, EVENT_TIME, row);

			include(&reach, range, start,
				start + table_get(&type->rows, EVENT_DURATION, row));
		}
	}
	return reach;
}
