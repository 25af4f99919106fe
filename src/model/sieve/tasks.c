/* Sifts polls, parks, wakes, spawns and dumps. A task that is alive at an edge keeps its spawn and
 * its end, its two polls before the window and its one after, and the wakes that they serve. */
#include "model/sieve/steps.h"

/* When a task's polls nearest the window began. */
struct neighbours {
	int64_t second_last, last, next;
};

struct census {
	struct sieve *sieve;
	struct map numbers;
	ARRAY(struct neighbours) tasks;
};

static bool
is_absent(const struct sieve *sieve, int64_t task)
{
	return !task ||
	       map_get(&sieve->absent_tasks, (uint64_t) task / 64) >> (uint64_t) task % 64 & 1;
}

static void
find_absent(struct sieve *sieve, struct table *log)
{
	table_seal(log);
	for (size_t row = 0; row < log->count; row++) {
		uint64_t task = (uint64_t) table_get(log, TASK_LOG_TASK, row);
		bool is_spawn = table_get(log, TASK_LOG_SITE, row) != NONE;

		if (is_spawn && !sieve->witness && !is_absent(sieve, (int64_t) task))
			sieve->witness = (int64_t) task;
		if ((int64_t) task != sieve->witness &&
		    (is_spawn ? row_time(log, row) > sieve->window.end
			      : row_time(log, row) < sieve->window.start))
			map_put(&sieve->absent_tasks, task / 64,
				map_get(&sieve->absent_tasks, task / 64) | UINT64_C(1)
										   << task % 64);
	}
}

/* NULL if the task is absent. It lasts until the next call. */
static struct neighbours *
neighbours_of(struct census *census, int64_t task)
{
	if (task == NONE || is_absent(census->sieve, task))
		return NULL;

	size_t number = map_number(&census->numbers, (uint64_t) task);

	if (number == census->tasks.count)
		array_push(&census->tasks, (struct neighbours){ INT64_MIN, INT64_MIN, INT64_MAX });
	return &census->tasks.items[number];
}

static void
find_neighbours(struct census *census, struct table *log)
{
	struct range window = census->sieve->window;

	table_seal(log);
	for (size_t row = 0; row < log->count; row++) {
		struct neighbours *task = neighbours_of(census, table_get(log, POLL_LOG_TASK, row));

		if (!task)
			continue;

		int64_t time = row_time(log, row);

		if (time > window.end) {
			task->next = MIN(task->next, time);
		} else if (time < window.start && time != task->last) {
			task->second_last = MAX(task->second_last, MIN(task->last, time));
			task->last = MAX(task->last, time);
		}
	}
}

/* `slack` is how long after the start of its poll a row may be stamped. */
static bool
is_needed(struct census *census, int64_t id, int64_t time, int64_t slack)
{
	const struct neighbours *task = neighbours_of(census, id);

	return task && time >= task->second_last && time - slack <= task->next;
}

static void
sift_by_task(struct census *census, struct table *table, int column)
{
	uint8_t *marks = mark_window(table, census->sieve->window);

	for (size_t row = 0; row < table->count; row++)
		marks[row] |=
			is_needed(census, table_get(table, column, row), row_time(table, row), 1);
	keep_marked(table, marks, NULL, NULL);
}

static void
sift_task_log(const struct sieve *sieve, struct table *log)
{
	uint8_t *marks = allocate(log->count + 1, 1);

	for (size_t row = 0; row < log->count; row++)
		marks[row] = !is_absent(sieve, table_get(log, TASK_LOG_TASK, row)) ||
			     is_within(sieve->window, row_time(log, row));
	keep_marked(log, marks, NULL, NULL);
}

/* The ends of each run of rows that are in order, as their partners are in some other run. */
static void
mark_loose_ends(const struct table *log, uint8_t *marks)
{
	for (size_t row = 0; row < log->count; row++) {
		if (row + 1 < log->count && row_time(log, row) <= row_time(log, row + 1))
			continue;
		for (size_t end = row; end <= row + 1; end++)
			marks[end] = marks[end] ? marks[end] : MARK_SCRAP;
	}
}

static uint8_t *
mark_polls(struct census *census, struct table *log)
{
	struct range window = census->sieve->window;
	uint8_t *marks = mark_window(log, window);

	if (log->count > 0 && !is_within(window, row_time(log, 0)))
		marks[0] = MARK_SCRAP;
	for (size_t row = 0; row < log->count; row++) {
		if (!is_needed(census, table_get(log, POLL_LOG_TASK, row), row_time(log, row), 0))
			continue;
		marks[row] = MARK_KEEP;
		marks[row + 1] = marks[row + 1] ? marks[row + 1] : MARK_SCRAP;
	}
	mark_edges(log, window, marks, MARK_SCRAP);
	mark_loose_ends(log, marks);
	return marks;
}

static void
forget_task(void *marks, int64_t *values, size_t row)
{
	if (((uint8_t *) marks)[row] == MARK_SCRAP && values[POLL_LOG_TASK] != NONE)
		values[POLL_LOG_TASK] = 0;
}

/* Counts the polls that stay, up to where each parking came. */
struct renumbering {
	const uint8_t *marks;
	int64_t passed, kept;
};

static void
renumber_parking(void *context, int64_t *values, UNUSED size_t row)
{
	struct renumbering *polls = context;

	while (polls->passed < values[PARK_LOG_AFTER])
		polls->kept += polls->marks[polls->passed++] != MARK_DROP;
	values[PARK_LOG_AFTER] = polls->kept;
}

static void
sift_track(struct census *census, struct part_track *track)
{
	struct table *parks = &track->park_log;
	uint8_t *poll_marks = mark_polls(census, &track->poll_log);
	uint8_t *marks = mark_window(parks, census->sieve->window);

	mark_edges(parks, census->sieve->window, marks, MARK_KEEP);
	mark_loose_ends(parks, marks);
	for (size_t row = 1; row < parks->count; row++)
		if (table_get(parks, PARK_LOG_THREAD, row - 1) !=
		    table_get(parks, PARK_LOG_THREAD, row))
			marks[row - 1] = marks[row] = MARK_KEEP;
	keep_marked(parks, marks, renumber_parking, &(struct renumbering){ .marks = poll_marks });
	keep_marked(&track->poll_log, poll_marks, forget_task, poll_marks);
}

void
sift_tasks(const struct sifting *sifting)
{
	struct census census = { .sieve = sifting->sieve };

	array_each (part, &sifting->parts)
		find_absent(sifting->sieve, &(*part)->task_log);
	array_each (part, &sifting->parts)
		array_each (track, &(*part)->tracks)
			find_neighbours(&census, &track->poll_log);
	array_each (part, &sifting->parts) {
		array_each (track, &(*part)->tracks)
			sift_track(&census, track);
		sift_by_task(&census, &(*part)->wakes, WAKE_TASK);
		sift_by_task(&census, &(*part)->awaits, AWAIT_TASK);
		sift_task_log(sifting->sieve, &(*part)->task_log);
	}
	map_free(&census.numbers);
	array_free(&census.tasks);
}
