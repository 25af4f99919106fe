#include "analysis/span_samples.h"

#include "analysis/periods.h"
#include "analysis/spans.h"

enum {
	NEAR_POLLS = 8
};

/* Entries come roughly in order, so what was found for a track's last mostly serves its next. */
struct bearings {
	size_t poll;
	struct range unsampled; /* It lies between two samples. */
};

struct span_sieve {
	const struct trace *trace;
	struct periods *tracks; /* When the spans were entered, on each. */
	const struct metric *metric;
	struct bearings *bearings; /* By track. */
	struct map sampled; /* From each task that has samples to its place in `tasks`, plus 1. */
	ARRAY(struct periods) tasks;
	ARRAY(int64_t)
	chosen; /* By number: the span's task, NONE if it has none, 0 if not chosen. */
};

static void
find_sampled_tasks(struct span_sieve *sieve, const struct table *samples)
{
	for (size_t row = 0;
	     (row = table_find(samples, SAMPLE_TASK, row, samples->count, 0)) < samples->count;
	     row++) {
		size_t place = map_number(&sieve->sampled,
					  (uint64_t) table_get(samples, SAMPLE_TASK, row));

		array_extend(&sieve->tasks, place + 1);
	}
}

static struct periods *
periods_of_task(const struct span_sieve *sieve, int64_t task)
{
	size_t place = task > 0 ? map_get(&sieve->sampled, (uint64_t) task) : 0;

	return place ? &sieve->tasks.items[place - 1] : NULL;
}

static bool
outlasts_poll(const struct table *polls, struct range range, size_t *near)
{
	for (size_t row = *near; row < MIN(*near + NEAR_POLLS, polls->count) &&
				 table_get(polls, SLICE_START, row) <= range.start;
	     row++) {
		if (slice_end(polls, row) > range.end) {
			*near = row;
			return false;
		}
	}
	*near = slices_reaching(polls, range.end);
	return *near == polls->count || table_get(polls, SLICE_START, *near) > range.start;
}

static bool
may_hold_samples(struct span_sieve *sieve, size_t track, struct range range)
{
	const struct trace *trace = sieve->trace;
	const struct table *samples =
		&trace->tracks.items[track].samples[sieve->metric - trace->metrics.items];
	struct range *gap = &sieve->bearings[track].unsampled;

	if (sieve->metric->kind == METRIC_TASK_TIME)
		return true;
	if (range.start <= gap->start || range.end >= gap->end) {
		size_t row = table_search(samples, SAMPLE_TIME, range.start);

		gap->start = row > 0 ? table_get(samples, SAMPLE_TIME, row - 1) : INT64_MIN;
		gap->end = row < samples->count ? table_get(samples, SAMPLE_TIME, row) : INT64_MAX;
	}
	return range.end >= gap->end;
}

/* Another task may enter a span, so the track counts if it is known, but only within one poll. */
static void
add_entry(struct span_sieve *sieve, int64_t task, int64_t track, int64_t start, int64_t duration)
{
	struct range range = { start, start + MIN(duration - 1, INT64_MAX - MAX(start, 0)) };
	bool on_track = track != NONE && may_hold_samples(sieve, (size_t) track, range);
	struct periods *periods = periods_of_task(sieve, task);

	if (duration <= 0 || (!on_track && !periods))
		return;
	if (track != NONE && (task <= 0 || !outlasts_poll(&sieve->trace->tracks.items[track].polls,
							  range, &sieve->bearings[track].poll)))
		periods = on_track ? &sieve->tracks[track] : NULL;
	if (periods)
		array_push(&periods->ranges, range);
}

static void
add_span(void *context, struct event span)
{
	struct span_sieve *sieve = context;
	const struct trace *trace = sieve->trace;
	int64_t task = event_get(trace, span, EVENT_TASK);

	if (event_type_of(trace, span)->is_span) {
		size_t number = (size_t) event_get(trace, span, SPAN_NUMBER);

		array_extend(&sieve->chosen, number + 1);
		sieve->chosen.items[number] = task ? task : NONE;
	} else {
		add_entry(sieve, task, event_get(trace, span, EVENT_TRACK),
			  event_get(trace, span, EVENT_TIME),
			  event_get(trace, span, EVENT_DURATION));
	}
}

static void
add_entries(struct span_sieve *sieve, const struct progress *progress)
{
	const struct table *entries = &sieve->trace->span_entries;
	int64_t numbers[BLOCK_ROWS];

	for (size_t row = 0; row < entries->count && !is_cancelled(progress);) {
		size_t count = table_read(entries, ENTRY_SPAN, row, entries->count, numbers);

		for (size_t i = 0; i < count; i++, row++)
			if ((size_t) numbers[i] < sieve->chosen.count &&
			    sieve->chosen.items[numbers[i]])
				add_entry(sieve, sieve->chosen.items[numbers[i]],
					  table_get(entries, ENTRY_TRACK, row),
					  table_get(entries, ENTRY_START, row),
					  table_get(entries, ENTRY_DURATION, row));
	}
	array_free(&sieve->chosen);
}

struct span_sieve *
span_sieve_new(const struct trace *trace, const struct selection *selection,
	       const struct progress *progress, struct error *error)
{
	struct span_sieve *sieve = allocate(1, sizeof(*sieve));
	size_t metric = (size_t) (selection_metric(selection, trace) - trace->metrics.items);

	sieve->trace = trace;
	sieve->metric = &trace->metrics.items[metric];
	sieve->bearings = allocate(trace->tracks.count, sizeof(*sieve->bearings));
	sieve->tracks = allocate(trace->tracks.count, sizeof(*sieve->tracks));
	array_each (track, &trace->tracks)
		find_sampled_tasks(sieve, &track->samples[metric]);
	if (!walk_spans(trace, selection, add_span, sieve, progress, error)) {
		span_sieve_free(sieve);
		return NULL;
	}
	add_entries(sieve, progress);
	for (size_t i = 0; i < trace->tracks.count; i++)
		periods_join(&sieve->tracks[i]);
	array_each (periods, &sieve->tasks)
		periods_join(periods);
	return sieve;
}

void
span_sieve_free(struct span_sieve *sieve)
{
	if (!sieve)
		return;
	for (size_t i = 0; i < sieve->trace->tracks.count; i++)
		array_free(&sieve->tracks[i].ranges);
	array_each (periods, &sieve->tasks)
		array_free(&periods->ranges);
	array_free(&sieve->tasks);
	array_free(&sieve->chosen);
	map_free(&sieve->sampled);
	free(sieve->bearings);
	free(sieve->tracks);
	free(sieve);
}

static bool
covers(const struct periods *periods, int64_t time)
{
	size_t at = periods ? periods_reaching(periods, time) : 0;

	return periods && at < periods->ranges.count && periods->ranges.items[at].start <= time;
}

void
span_sieve_apply(const struct span_sieve *sieve, struct sample_batch *batch)
{
	const struct periods *on_track = &sieve->tracks[batch->track - sieve->trace->tracks.items];
	size_t kept = 0;

	for (size_t i = 0; i < batch->count; i++) {
		size_t row = batch->first + batch->offsets[i];
		int64_t time = table_get(batch->samples, SAMPLE_TIME, row);
		int64_t task = table_get(batch->samples, SAMPLE_TASK, row);

		batch->offsets[kept] = batch->offsets[i];
		kept += covers(on_track, time) || covers(periods_of_task(sieve, task), time);
	}
	batch->count = kept;
}
