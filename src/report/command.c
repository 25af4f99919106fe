#include "report/command.h"

const struct command command_table[] = {
	{ "report", "what was wrong and why, on one page", report_page, NULL, COMMAND_TELLS_NOTICES,
	  5 },
	{ "info", "what the trace holds", report_info, NULL, COMMAND_COUNTS_IDLE, 0 },
	{ "top", "functions by their own weight", report_top, NULL, COMMAND_COUNTS_IDLE, 20 },
	{ "tree", "the call tree", report_tree, NULL, COMMAND_TAKES_INVERT, 200 },
	{ "workers", "how each worker spent its time", report_workers, NULL, 0, 0 },
	{ "tasks", "polls and wake delays by spawn site or task", report_tasks, check_tasks,
	  COMMAND_ARRANGES, 20 },
	{ "poi", "points of interest, worst first", report_poi, check_poi, COMMAND_TAKES_KIND, 20 },
	{ "explain", "why the worst point happened, with the evidence", report_explain, check_poi,
	  COMMAND_TAKES_KIND | COMMAND_PICKS_POINT, 0 },
	{ "spans", "spans by name, or the slowest of one name", report_spans, check_spans,
	  COMMAND_TAKES_SORT, 20 },
	{ "events", "markers and custom events", report_events, check_events,
	  COMMAND_LISTS_EVENTS | COMMAND_TAKES_KIND, 50 },
	{ "export", "folded stacks, pprof or an SVG flame graph", report_export, check_export,
	  COMMAND_EXPORTS | COMMAND_TAKES_INVERT, 0 },
	{ 0 },
};

const struct command *
command_find(const char *name)
{
	for (const struct command *command = command_table; command->name; command++)
		if (strcmp(command->name, name) == 0)
			return command;
	return NULL;
}

struct selection
command_selection(const struct report *report)
{
	struct selection selection = *report->selection;

	selection.base.off |= !selection.base.is_range && !selection.base.is_typical &&
			      !report->trace->baseline && !selection.base.scale_given;
	return selection;
}
