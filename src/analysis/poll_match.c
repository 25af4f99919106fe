#include "analysis/poll_match.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static bool
site_matches(struct poll_matcher *matcher, string_id site)
{
	uint64_t verdict = map_get(&matcher->sites, site);

	if (!verdict) {
		verdict = 1 +
			  (site && regex_matches(matcher->regex, trace_text(matcher->trace, site)));
		map_put(&matcher->sites, site, verdict);
	}
	return verdict > 1;
}

static int
compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *) a, *(const int64_t *) b);
}

/* The id in "task 121" or "^task 121$", or else 0. */
static int64_t
task_named(const char *pattern)
{
	char *end;

	if (!starts_with(pattern, "task "))
		return 0;

	int64_t id = (int64_t) strtoull(pattern + strlen("task "), &end, 10);

	return !*end || strcmp(end, "$") == 0 ? id : 0;
}

struct poll_matcher
poll_matcher_new(const struct trace *trace, const struct regex *regex)
{
	struct poll_matcher matcher = { .trace = trace, .regex = regex };
	const char *pattern = regex_pattern(regex) + (*regex_pattern(regex) == '^');
	int64_t named = task_named(pattern);
	bool by_name = !named && strstr(pattern, "task ");
	struct figure name;

	array_each (task, &trace->tasks) {
		if (by_name)
			snprintf(name.text, sizeof(name.text), "task %" PRIu64,
				 (uint64_t) task->id);
		if (task->id == named || site_matches(&matcher, task->site) ||
		    (by_name && regex_matches(regex, name.text)))
			array_push(&matcher.tasks, task->id);
	}
	array_sort(&matcher.tasks, compare_ids);
	return matcher;
}

void
poll_matcher_free(struct poll_matcher *matcher)
{
	array_free(&matcher->tasks);
	map_free(&matcher->sites);
}

/* The place of the first matching task that is `least` or more. */
static size_t
task_place(const struct poll_matcher *matcher, int64_t least)
{
	size_t low = 0, high = matcher->tasks.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (matcher->tasks.items[middle] < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
has_task_between(const struct poll_matcher *matcher, int64_t least, int64_t most)
{
	size_t place = task_place(matcher, least);

	return place < matcher->tasks.count && matcher->tasks.items[place] <= most;
}

static bool
poll_matches(struct poll_matcher *matcher, const struct table *polls, size_t row)
{
	int64_t task = table_get(polls, POLL_TASK, row);

	return task ? has_task_between(matcher, task, task)
		    : site_matches(matcher, (string_id) table_get(polls, POLL_SITE, row));
}

static bool
block_may_match(const struct poll_matcher *matcher, const struct table *polls, size_t row)
{
	const struct block *tasks = table_block(polls, POLL_TASK, row);

	return tasks->min <= 0 || has_task_between(matcher, tasks->min, tasks->max);
}

size_t
poll_matcher_find(struct poll_matcher *matcher, const struct table *polls, struct row_range rows,
		  bool last)
{
	for (size_t done = 0; rows.first + done < rows.end; done++) {
		size_t row = last ? rows.end - 1 - done : rows.first + done;

		if (!block_may_match(matcher, polls, row))
			done += last ? row % BLOCK_ROWS : BLOCK_ROWS - 1 - row % BLOCK_ROWS;
		else if (poll_matches(matcher, polls, row))
			return row;
	}
	return rows.end;
}

/* Leaves `near` only those of the matcher's tasks that a block could hold. */
static void
narrow_tasks(struct poll_matcher *near, const struct poll_matcher *matcher,
	     const struct block *tasks)
{
	size_t first = task_place(matcher, tasks->sparse ? NONE : tasks->min);
	size_t end = MIN(task_place(matcher, tasks->max) + 1, matcher->tasks.count);

	near->tasks.items = first < end ? matcher->tasks.items + first : NULL;
	near->tasks.count = first < end ? end - first : 0;
}

void
poll_matcher_filter(const struct poll_matcher *matcher, const struct table *polls, bool drop,
		    struct table *kept, const struct progress *progress)
{
	struct poll_matcher near = { .trace = matcher->trace, .regex = matcher->regex };

	table_init(kept, POLL_SITE + 1);
	for (size_t row = 0; row < polls->count && !is_cancelled(progress); row++) {
		if (row % BLOCK_ROWS == 0)
			narrow_tasks(&near, matcher, table_block(polls, POLL_TASK, row));
		if (poll_matches(&near, polls, row) == drop)
			continue;

		int64_t *values = table_add_row(kept);

		for (int column = 0; column <= POLL_SITE; column++)
			values[column] = table_get(polls, column, row);
	}
	table_seal(kept);
	map_free(&near.sites);
}
