/* A switch says when a worker left the CPU, but not when it came back. That was before the next
 * sign of life, and the CPU clock says how much all the absences of an active period add up to. */
#include "analysis/poll_parts.h"

#include "analysis/origin.h"

static const struct table *
samples_of_kind(const struct trace *trace, const struct track *track, enum metric_kind kind)
{
	const struct metric *metric = metric_of_kind(trace, kind);

	return metric ? &track->samples[metric - trace->metrics.items] : &no_slices;
}

struct poll_divider
poll_divider_new(const struct trace *trace, const struct track *track)
{
	return (struct poll_divider){ .trace = trace,
				      .track = track,
				      .switches = samples_of_kind(trace, track, METRIC_OFF_CPU),
				      .samples = samples_of_kind(trace, track, METRIC_ON_CPU),
				      .active = SIZE_MAX };
}

static int64_t
first_after(const struct table *table, int64_t time)
{
	size_t row = table->count > 0 ? table_search(table, 0, time + 1) : 0;

	return row < table->count ? table_get(table, 0, row) : INT64_MAX;
}

/* The longest that the worker can have been away after a switch, if it was back by `limit`. */
static int64_t
longest_absence(const struct poll_divider *divider, size_t row, int64_t limit)
{
	int64_t time = table_get(divider->switches, SAMPLE_TIME, row);
	int64_t sample = first_after(divider->samples, time);

	if (row + 1 < divider->switches->count)
		limit = MIN(limit, table_get(divider->switches, SAMPLE_TIME, row + 1));
	return MIN(limit, sample) - time;
}

static int64_t
next_poll_edge(const struct table *polls, int64_t time)
{
	size_t row = slices_reaching(polls, time);

	if (row == polls->count)
		return INT64_MAX;

	struct range poll = slice_range(polls, row);

	return poll.start > time ? poll.start : poll.end;
}

/* The active period that holds a poll and has a CPU time, or the count. */
static size_t
timed_active(const struct table *actives, struct range poll)
{
	size_t row = slices_reaching(actives, poll.end);

	return row < actives->count && table_get(actives, SLICE_START, row) <= poll.start &&
			       table_get(actives, ACTIVE_OFF_CPU, row) != NONE
		       ? row
		       : actives->count;
}

/* The share of its longest absences for which the worker really was away. */
static double
absence_scale(struct poll_divider *divider, struct range poll)
{
	const struct table *actives = &divider->track->actives;
	size_t active = timed_active(actives, poll);

	if (active == actives->count)
		return 1;
	if (active == divider->active)
		return divider->scale;

	struct range range = slice_range(actives, active);
	struct row_range rows = instants_within(divider->switches, range);
	int64_t away = table_get(actives, ACTIVE_OFF_CPU, active), most = 0;

	for (size_t row = rows.first; row < rows.end; row++) {
		int64_t edge = next_poll_edge(&divider->track->polls,
					      table_get(divider->switches, SAMPLE_TIME, row));

		most += longest_absence(divider, row, MIN(edge, range.end));
	}
	divider->active = active;
	divider->scale = away < most ? (double) away / (double) most : 1;
	return divider->scale;
}

/* With no switches, only the time off the CPU that the rest of the active period cannot hold. */
static int64_t
proven_absence(const struct table *actives, struct range poll)
{
	size_t active = timed_active(actives, poll);

	if (active == actives->count)
		return 0;

	int64_t rest = table_get(actives, SLICE_DURATION, active) - (poll.end - poll.start);

	return MAX(table_get(actives, ACTIVE_OFF_CPU, active) - rest, 0);
}

void
divide_poll(struct poll_divider *divider, const struct task_stretch *whole,
	    void (*visit)(void *context, const struct task_stretch *part), void *context)
{
	const struct table *polls = &divider->track->polls;
	struct task_stretch running = *whole, away = *whole;
	struct range poll = whole->range;
	struct row_range rows = { 0 };

	if (divider->switches->count == 0 && poll.end - poll.start > 100 * MICROSECOND) {
		away.state = TASK_BLOCKED;
		running.range.start += proven_absence(&divider->track->actives, poll);
		away.range.end = running.range.start;
		visit(context, &away);
	} else if (divider->switches->count > 0 &&
		   (table_get(polls, POLL_SAMPLES, whole->poll) > 0 ||
		    table_get(polls, SLICE_STATE, whole->poll) != SLICE_COMPLETE)) {
		rows = instants_within(divider->switches, poll);
	}
	for (size_t row = rows.first; row < rows.end; row++) {
		double length = (double) longest_absence(divider, row, poll.end) *
				absence_scale(divider, poll);

		away.range.start = running.range.end =
			table_get(divider->switches, SAMPLE_TIME, row);
		away.range.end = away.range.start + (int64_t) length;
		away.stack = (stack_id) table_get(divider->switches, SAMPLE_STACK, row);
		away.state =
			is_preemption(divider->trace, away.stack) ? TASK_DESCHEDULED : TASK_BLOCKED;
		visit(context, &running);
		visit(context, &away);
		running.range = (struct range){ away.range.end, poll.end };
	}
	visit(context, &running);
}
