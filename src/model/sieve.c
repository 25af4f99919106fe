#include "model/sieve/steps.h"

uint8_t *
mark_window(struct table *table, struct range window)
{
	uint8_t *marks = allocate(table->count + 1, 1);

	table_seal(table);
	for (size_t first = 0; first < table->count; first += BLOCK_ROWS) {
		const struct block *times = table_block(table, 0, first);

		if (times->max < window.start || times->min > window.end)
			continue;
		for (size_t row = first; row < MIN(first + BLOCK_ROWS, table->count); row++)
			marks[row] = is_within(window, row_time(table, row));
	}
	marks[0] = MARK_KEEP;
	return marks;
}

static void
see_time(struct range *nearest, struct range window, int64_t time)
{
	if (time < window.start)
		nearest->start = MAX(nearest->start, time);
	else if (time > window.end)
		nearest->end = MIN(nearest->end, time);
}

void
mark_edges(const struct table *table, struct range window, uint8_t *marks, enum mark mark)
{
	struct range nearest = ALL_TIME;

	for (size_t row = 0; row < table->count; row++)
		see_time(&nearest, window, row_time(table, row));
	for (size_t row = 0; row < table->count; row++) {
		if (row_time(table, row) != nearest.start && row_time(table, row) != nearest.end)
			continue;
		for (size_t near = row - (row > 0); near <= row + 1; near++)
			marks[near] = marks[near] ? marks[near] : mark;
	}
}

void
keep_marked(struct table *table, uint8_t *marks,
	    void (*amend)(void *context, int64_t *values, size_t row), void *context)
{
	struct table kept;

	table_init(&kept, table->width);
	for (size_t row = 0; row < table->count; row++) {
		if (row > 0 && row % BLOCK_ROWS == 0)
			table_drop_block(table, row / BLOCK_ROWS - 1);
		if (!marks[row])
			continue;

		int64_t *values = table_add_row(&kept);

		for (int column = 0; column < table->width; column++)
			values[column] = table_get(table, column, row);
		if (amend)
			amend(context, values, row);
	}
	table_free(table);
	*table = kept;
	free(marks);
}

static void
sift_levels(struct table *levels, struct range window)
{
	uint8_t *marks = mark_window(levels, window);

	mark_edges(levels, window, marks, MARK_KEEP);
	keep_marked(levels, marks, NULL, NULL);
}

static void
sift_events(struct table *rows, struct range window)
{
	uint8_t *marks = mark_window(rows, window);

	for (size_t row = 0; row < rows->count; row++) {
		int64_t time = row_time(rows, row), duration = table_get(rows, EVENT_DURATION, row);

		marks[row] |= time < window.start && duration >= window.start - time;
	}
	keep_marked(rows, marks, NULL, NULL);
}

/* A track's nearest samples show that it exists, and may last into the window. One that is idle
 * shows that it records its idling. */
static void
sift_samples(const struct part *part, struct table *samples, struct range window)
{
	uint8_t *marks = mark_window(samples, window);
	struct range *nearest = allocate(part->tracks.count, sizeof(*nearest));
	bool *idles = allocate(part->tracks.count, sizeof(*idles));

	for (size_t track = 0; track < part->tracks.count; track++)
		nearest[track] = ALL_TIME;
	for (size_t row = 0; row < samples->count; row++)
		see_time(&nearest[table_get(samples, SAMPLE_LOG_TRACK, row)], window,
			 row_time(samples, row));
	for (size_t row = 0; row < samples->count; row++) {
		int64_t track = table_get(samples, SAMPLE_LOG_TRACK, row);
		bool first_idles = !idles[track] && table_get(samples, SAMPLE_LOG_IDLE, row);

		idles[track] |= first_idles;
		marks[row] |= first_idles || is_within(nearest[track], row_time(samples, row));
	}
	keep_marked(samples, marks, NULL, NULL);
	free(nearest);
	free(idles);
}

/* What has become of an allocation that was released outside the window. */
enum release {
	RELEASED_BEFORE = 1,
	RELEASE_NEEDLESS,
};

static void
sift_allocations(struct table *samples, struct range window, struct map *releases)
{
	uint8_t *marks = mark_window(samples, window);

	for (size_t row = 1; row < samples->count; row++) {
		uint64_t key = (uint64_t) table_get(samples, SAMPLE_LOG_KEY, row);

		if (row_time(samples, row) >= window.start)
			continue;
		marks[row] = !map_get(releases, key);
		if (!marks[row])
			map_put(releases, key, RELEASE_NEEDLESS);
	}
	keep_marked(samples, marks, NULL, NULL);
}

static void
sift_releases(struct table *log, struct range window, const struct map *releases)
{
	uint8_t *marks = mark_window(log, window);

	for (size_t row = 0; row < log->count; row++)
		marks[row] |= map_get(releases, (uint64_t) table_get(log, KEY_LOG_KEY, row)) ==
			      RELEASED_BEFORE;
	keep_marked(log, marks, NULL, NULL);
}

static void
sift_metrics(const struct sifting *sifting)
{
	struct map releases = { 0 };

	array_each (part, &sifting->parts) {
		struct table *log = &(*part)->releases;

		table_seal(log);
		for (size_t row = 0; row < log->count; row++)
			if (row_time(log, row) < sifting->window.start)
				map_put(&releases, (uint64_t) table_get(log, KEY_LOG_KEY, row),
					RELEASED_BEFORE);
	}
	array_each (part, &sifting->parts) {
		array_each (own, &(*part)->metrics) {
			if (own->metric.kind == METRIC_LIVE)
				sift_allocations(&own->samples, sifting->window, &releases);
			else
				sift_samples(*part, &own->samples, sifting->window);
		}
	}
	array_each (part, &sifting->parts)
		sift_releases(&(*part)->releases, sifting->window, &releases);
	map_free(&releases);
}

/* Two things stay whole: context switches, since a wait is judged against all of its like, and a
 * virtual machine's events, which link to each other by row. */
void
sift_parts(struct sieve *sieve, struct part *const *parts, size_t count)
{
	struct sifting sifting = { sieve, sieve->window, { parts, count } };

	sift_tasks(&sifting);
	sift_spans(&sifting);
	sift_metrics(&sifting);
	array_each (part, &sifting.parts) {
		array_each (counter, &(*part)->counters)
			sift_levels(&counter->levels, sieve->window);
		array_each (type, &(*part)->event_types)
			if (!type->is_span && type->role == ROLE_NONE)
				sift_events(&type->rows, sieve->window);
	}
}

bool
part_wants_fields(const struct part *part, struct range when, int64_t span)
{
	const struct sieve *sieve = part->sieve;

	return !sieve || (when.start <= sieve->window.end && when.end >= sieve->window.start) ||
	       (span != NONE && map_get(&sieve->spans, (uint64_t) span));
}

void
sieve_free(struct sieve *sieve)
{
	map_free(&sieve->absent_tasks);
	map_free(&sieve->spans);
	*sieve = (struct sieve){ 0 };
}

size_t
count_siftable(const struct part *part)
{
	size_t count = part->task_log.count + part->wakes.count + part->awaits.count +
		       part->releases.count + part->span_closes.count;

	array_each (track, &part->tracks)
		count += track->poll_log.count + track->park_log.count;
	array_each (metric, &part->metrics)
		count += metric->samples.count;
	array_each (counter, &part->counters)
		count += counter->levels.count;
	array_each (type, &part->event_types)
		count += type->role == ROLE_NONE ? type->rows.count : 0;
	return count;
}
