#include "formats/runs.h"

/* With no name for the run, a longer silence or a bigger step of the clock means another one. */
#define LONGEST_SILENCE (10 * MINUTE)
#define BIGGEST_CLOCK_STEP MINUTE

static struct range
poll_range(const struct part_track *track)
{
	const struct table *log = &track->poll_log;

	if (log->count == 0)
		return (struct range){ INT64_MAX, INT64_MIN };
	return (struct range){ table_get(log, POLL_LOG_TIME, 0),
			       table_get(log, POLL_LOG_TIME, log->count - 1) };
}

static int64_t
parking_at(const struct part_track *track, int column, bool at_end)
{
	const struct table *log = &track->park_log;

	return log->count > 0 ? table_get(log, column, at_end ? log->count - 1 : 0) : NONE;
}

/* How the workers that two parts share compare. */
struct comparison {
	size_t shared;
	size_t concurrent; /* Polling throughout the same time in both. */
	size_t moved;      /* On another thread in the later. */
};

static void
compare_worker(struct comparison *comparison, const struct part_track *earlier,
	       const struct part_track *later)
{
	struct range a = poll_range(earlier), b = poll_range(later);
	int64_t old_thread = parking_at(earlier, PARK_LOG_THREAD, true);
	int64_t new_thread = parking_at(later, PARK_LOG_THREAD, false);
	int64_t new_cpu_time = parking_at(later, PARK_LOG_CPU, false);

	if (a.start > a.end || b.start > b.end)
		return;
	comparison->shared++;
	comparison->concurrent += MIN(a.end, b.end) - MAX(a.start, b.start) >
				  MAX(a.end - a.start, b.end - b.start) / 2;
	/* In a container a restart brings the same thread ids, but with fresh CPU clocks. */
	comparison->moved +=
		(old_thread != NONE && new_thread != NONE && old_thread != new_thread) ||
		(new_cpu_time != NONE &&
		 new_cpu_time < parking_at(earlier, PARK_LOG_CPU, true) / 2);
}

static struct comparison
compare_workers(const struct part *earlier, const struct part *later)
{
	struct comparison comparison = { 0 };
	struct map workers = { 0 };

	for (size_t i = 0; i < earlier->tracks.count; i++)
		if (earlier->tracks.items[i].key.kind == TRACK_WORKER)
			map_put(&workers, (uint64_t) earlier->tracks.items[i].key.id, i + 1);
	array_each (track, &later->tracks) {
		size_t place = map_get(&workers, (uint64_t) track->key.id);

		if (place && track->key.kind == TRACK_WORKER)
			compare_worker(&comparison, &earlier->tracks.items[place - 1], track);
	}
	map_free(&workers);
	return comparison;
}

static bool
clocks_disagree(const struct part *a, const struct part *b)
{
	return a->anchors.count > 0 && b->anchors.count > 0 &&
	       llabs(array_last(&a->anchors)->offset - b->anchors.items[0].offset) >
		       BIGGEST_CLOCK_STEP;
}

const char *
why_unrelated(const struct segment *earlier, const struct segment *later)
{
	const struct part *a = earlier->part, *b = later->part;
	struct comparison workers = compare_workers(a, b);

	if (earlier->format != later->format)
		return "their formats differ";
	if (!later->format->has_segments && !later->format->has_file_per_thread)
		return "each is a whole profile";
	if (workers.concurrent * 2 > workers.shared)
		return "they record the same workers at the same time";
	if (a->run && b->run)
		return strcmp(strings_text(&a->strings, a->run),
			      strings_text(&b->strings, b->run)) != 0
			       ? "they were recorded by different processes"
			       : NULL;
	if (clocks_disagree(a, b))
		return "their clocks disagree";
	if (workers.shared > 1 && workers.moved == workers.shared)
		return "every worker is on another thread";
	if (earlier->extent == READ_EVERYTHING && a->start <= a->end && b->start <= b->end &&
	    MAX(b->start - a->end, a->start - b->end) > LONGEST_SILENCE)
		return "they are far apart in time";
	return NULL;
}
