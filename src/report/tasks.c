/* The `tasks` command: polls and wake delays, by spawn site or by task. */
#include "report/command.h"

#include "analysis/tasks.h"

enum {
	HEADING_ID,
	HEADING_TASKS,
	HEADING_UNFINISHED,
	HEADING_POLLS,
	HEADING_SPAWN_DELAY = 12,
	HEADING_LIFETIME,
	HEADING_SITE,
	HEADINGS,
};

static const struct heading all_headings[HEADINGS] = {
	{ "task", "TASK" },
	{ "tasks", "TASKS" },
	{ "unfinished", "UNFIN" },
	{ "polls", "POLLS" },
	{ "busy_ns", "BUSY" },
	{ "poll_p50_ns", "P50" },
	{ "poll_p99_ns", "P99" },
	{ "poll_max_ns", "MAX" },
	{ "measured_delays", "WAKES" },
	{ "delay_p50_ns", "DELAY-P50" },
	{ "delay_p99_ns", "P99" },
	{ "delay_max_ns", "MAX" },
	{ "spawn_delay_max_ns", "TO-START" },
	{ "lifetime_ns", "LIFETIME" },
	{ "site", "SPAWNED AT" },
};

bool
check_tasks(const struct command_options *options, struct error *error)
{
	if (options->group && strcmp(options->group, "site") != 0 &&
	    strcmp(options->group, "task") != 0)
		return fail(error, "tasks are grouped by site or task, not '%s'", options->group);
	if (options->sort && task_order_named(options->sort) == TASK_ORDERS)
		return fail(error,
			    "'%s' is not an order: give busy, tasks, unfinished, polls, lifetime, "
			    "spawn-delay, or poll- or delay- with p50, p99 or max",
			    options->sort);
	return true;
}

static void
write_spread(struct rows *rows, const struct spread *spread)
{
	rows_integer(rows, UNIT_NANOSECONDS, spread->p50);
	rows_integer(rows, UNIT_NANOSECONDS, spread->p99);
	rows_integer(rows, UNIT_NANOSECONDS, spread->max);
}

static void
write_row(struct rows *rows, const struct trace *trace, const struct task_list *list,
	  const struct task_row *row)
{
	if (row->id)
		rows_id(rows, row->id);
	else
		rows_none(rows);
	rows_integer(rows, UNIT_COUNT, row->tasks);
	rows_integer(rows, UNIT_COUNT, list->knows_ends ? row->unfinished : NONE);
	rows_integer(rows, UNIT_COUNT, row->polls.count);
	rows_integer(rows, UNIT_NANOSECONDS, row->busy);
	write_spread(rows, &row->polls);
	rows_integer(rows, UNIT_COUNT, row->delays.count);
	write_spread(rows, &row->delays);
	rows_integer(rows, UNIT_NANOSECONDS, row->spawn_delay);
	rows_integer(rows, UNIT_NANOSECONDS, row->lifetime);
	rows_text(rows, row->site ? trace_text(trace, row->site) : NULL);
}

static void
choose_headings(struct heading *headings, const struct task_list *list, bool by_task)
{
	memcpy(headings, all_headings, sizeof(all_headings));
	if (list->of_threads) {
		headings[HEADING_ID].title = "THREAD";
		headings[HEADING_TASKS].title = "THREADS";
		headings[HEADING_POLLS].title = "RUNS";
		headings[HEADING_SITE].title = "NAME";
	}
	if (!list->knows_ends)
		headings[HEADING_UNFINISHED].title = headings[HEADING_LIFETIME].title = NULL;
	if (list->total.spawn_delay == NONE)
		headings[HEADING_SPAWN_DELAY].title = NULL;
	headings[by_task ? HEADING_TASKS : HEADING_ID].title = NULL;
}

bool
report_tasks(const struct report *report, struct error *error)
{
	const struct command_options *options = &report->options;
	bool by_task = options->group ? strcmp(options->group, "task") == 0
				      : report->selection->site || report->selection->task;

	if (!trace_has_tasks(report->trace))
		return fail(error, "this trace has neither tasks nor context switches");

	struct task_list *list = list_tasks(report->trace, report->selection,
					    by_task ? TASKS_BY_TASK : TASKS_BY_SITE, NULL);
	uint32_t *order = order_tasks(list, options->sort ? task_order_named(options->sort)
							  : TASK_ORDER_BUSY);
	struct heading headings[HEADINGS];

	choose_headings(headings, list, by_task);

	struct rows *rows = rows_begin(&report->output, headings, HEADINGS);

	for (size_t i = 0; i < list->rows.count && rows_next(rows); i++)
		write_row(rows, report->trace, list, &list->rows.items[order[i]]);
	rows_end(rows, list->rows.count);
	advise_on_scheduling(report);
	free(order);
	task_list_free(list);
	return true;
}
