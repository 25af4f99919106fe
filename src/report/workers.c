/* The `workers` command: how each worker spent the selected time. */
#include "report/command.h"

#include "analysis/timeline.h"

static const struct heading headings[] = {
	{ "id", NULL },
	{ "name", "WORKER" },
	{ "busy", "BUSY" },
	{ "on_cpu", "ON-CPU" },
	{ "polls", "POLLS" },
	{ "poll_ns", "POLLING" },
	{ "longest_poll_ns", "LONGEST" },
	{ "unfinished_polls", "UNFIN" },
	{ "parks", "PARKS" },
	{ "park_ns", "PARKED" },
	{ "deepest_queue", "QUEUE" },
	{ "runtime", "RUNTIME" },
};

static void
write_worker(struct rows *rows, const struct trace *trace, const struct track *track,
	     struct range range)
{
	struct usage usage = track_usage(track, range);

	rows_id(rows, track->key.id);
	rows_text(rows, track_label(trace, track).text);
	rows_share(rows, usage.busy, track_is_scheduled(track));
	rows_share(rows, usage.on_cpu, usage.on_cpu >= 0);
	rows_integer(rows, UNIT_COUNT, usage.polls.count);
	rows_integer(rows, UNIT_NANOSECONDS, usage.polls.time);
	rows_integer(rows, UNIT_NANOSECONDS, usage.longest_poll);
	rows_integer(rows, UNIT_COUNT, usage.polls.unfinished);
	rows_integer(rows, UNIT_COUNT, usage.parks.count);
	rows_integer(rows, UNIT_NANOSECONDS, usage.parks.time);
	rows_integer(rows, UNIT_COUNT, usage.deepest_queue);
	rows_text(rows, track->group ? trace_text(trace, track->group) : NULL);
}

bool
report_workers(const struct report *report, UNUSED struct error *error)
{
	const struct trace *trace = report->trace;
	struct rows *rows = rows_begin(&report->output, headings, COUNT_OF(headings));
	bool scheduled = trace_is_scheduled(trace);
	size_t total = 0;

	array_each (track, &trace->tracks) {
		if (track_is_scheduled(track) != scheduled ||
		    !selection_has_track(report->selection, track))
			continue;
		total++;
		if (rows_next(rows))
			write_worker(rows, trace, track, selection_range(report->selection, trace));
	}
	rows_end(rows, total);
	return true;
}
