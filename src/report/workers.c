/* The `workers` command: how each worker spent the selected time. */
#include "report/command.h"

#include "analysis/survey.h"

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

/* A thread has the keys of a worker too, so that one script reads both. */
static const struct heading thread_headings[] = {
	{ "id", NULL },
	{ "name", "THREAD" },
	{ "busy", "BUSY" },
	{ "on_cpu", NULL },
	{ "polls", NULL },
	{ "poll_ns", NULL },
	{ "longest_poll_ns", NULL },
	{ "unfinished_polls", NULL },
	{ "parks", NULL },
	{ "park_ns", NULL },
	{ "deepest_queue", NULL },
	{ "runtime", NULL },
	{ "busy_ns", "TIME" },
	{ "longest_busy_ns", "LONGEST" },
	{ "samples", "SAMPLES" },
	{ "pid", "PID" },
	{ NULL, "PROCESS" },
};

/* Where there are context switches, these follow, and the table shows only these. */
static const struct heading state_headings[] = {
	{ "running_ns", "RUNNING" },  { "preempted_ns", "PREEMPTED" },
	{ "preemptions", "TIMES" },   { "blocked_ns", "BLOCKED" },
	{ "waits", "TIMES" },         { "idle_ns", NULL },
	{ "wake_delay_ns", "DELAY" }, { "wakes", "WAKES" },
	{ "unknown_ns", NULL },
};

enum {
	NAMING_HEADINGS = 2,
	SWITCHED_HEADINGS = COUNT_OF(thread_headings) + COUNT_OF(state_headings),
};

static struct rows *
begin_switched(const struct output *output, struct heading *all)
{
	memcpy(all, thread_headings, sizeof(thread_headings));
	memcpy(all + COUNT_OF(thread_headings), state_headings, sizeof(state_headings));
	for (size_t i = NAMING_HEADINGS; i < COUNT_OF(thread_headings); i++)
		all[i].title = NULL;
	return rows_begin(output, all, SWITCHED_HEADINGS);
}

static void
write_states(struct rows *rows, const struct track *track, struct range range)
{
	struct thread_states states = thread_states(track, range, true);

	if (!track_is_switched(track)) {
		for (size_t i = 0; i < COUNT_OF(state_headings); i++)
			rows_none(rows);
		return;
	}
	rows_integer(rows, UNIT_NANOSECONDS, states.running);
	rows_integer(rows, UNIT_NANOSECONDS, states.preempted);
	rows_integer(rows, UNIT_COUNT, states.preemptions);
	rows_integer(rows, UNIT_NANOSECONDS, states.blocked);
	rows_integer(rows, UNIT_COUNT, states.waits);
	rows_integer(rows, UNIT_NANOSECONDS, states.idle);
	rows_integer(rows, UNIT_NANOSECONDS, states.wakes > 0 ? states.wake_delay : NONE);
	rows_integer(rows, UNIT_COUNT, states.wakes);
	rows_integer(rows, UNIT_NANOSECONDS, states.unknown);
}

static void
write_worker(struct rows *rows, const struct trace *trace, const struct track *track,
	     const struct metric *metric, struct range range)
{
	struct usage usage = track_usage(track, range);
	bool timed = track->stretches && metric && metric_takes_time(metric);

	rows_id(rows, track->key.id);
	rows_text(rows, track_label(trace, track).text);
	rows_share(rows, timed ? track_load(trace, track, metric, range).busy : usage.busy,
		   timed || track_is_scheduled(track));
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

static void
write_sampling(struct rows *rows, const struct trace *trace, const struct track *track,
	       const struct metric *metric, struct range range)
{
	const struct table *stretches = track_stretches(trace, track, metric);

	rows_integer(rows, UNIT_NANOSECONDS,
		     stretches->count > 0 ? slices_coverage(stretches, range).time : NONE);
	rows_integer(rows, UNIT_NANOSECONDS, polls_load(stretches, range).longest);
	rows_integer(rows, UNIT_COUNT, track_samples(trace, track, metric, range));
	rows_id(rows, track->key.process);
	rows_text(rows, track->group ? trace_text(trace, track->group) : NULL);
}

void
advise_on_scheduling(const struct report *report)
{
	const char *lack = scheduling_lack(report->trace);

	if (lack && !report->output.json)
		print_notice("%s: %s", lack, report->trace->scheduling_advice);
}

bool
report_workers(const struct report *report, UNUSED struct error *error)
{
	const struct trace *trace = report->trace;
	const struct metric *metric = thread_metric(trace, report->selection);
	struct range range = selection_range(report->selection, trace);
	bool scheduled = trace_is_scheduled(trace), switched = trace_is_switched(trace);
	struct heading all[SWITCHED_HEADINGS];
	struct rows *rows = scheduled  ? rows_begin(&report->output, headings, COUNT_OF(headings))
			    : switched ? begin_switched(&report->output, all)
				       : rows_begin(&report->output, thread_headings,
						    COUNT_OF(thread_headings));
	size_t total = 0, busy,
	       *order = scheduled ? NULL : rank_threads(trace, metric, range, &busy);

	for (size_t i = 0; i < trace->tracks.count; i++) {
		const struct track *track = &trace->tracks.items[order ? order[i] : i];

		if (track_is_scheduled(track) != scheduled ||
		    !selection_has_track(report->selection, track))
			continue;
		total++;
		if (!rows_next(rows))
			continue;
		write_worker(rows, trace, track, metric, range);
		if (!scheduled)
			write_sampling(rows, trace, track, metric, range);
		if (switched)
			write_states(rows, track, range);
	}
	free(order);
	rows_end(rows, total);
	advise_on_scheduling(report);
	return true;
}
