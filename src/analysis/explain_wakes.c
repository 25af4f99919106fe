/* Following wakes back: from a poll to the poll that woke its task, or from a thread's wait to
 * what the thread that ended it was doing. */
#include "analysis/explain_claims.h"

#include "analysis/point_story.h"
#include "analysis/waker.h"

static bool
find_waking_poll(const struct trace *trace, size_t wake, struct holder *poll)
{
	size_t row = 0;
	const struct track *track = waking_poll(trace, wake, &row);

	if (track)
		*poll = (struct holder){ track, row, 0 };
	return track;
}

/* Taking a task dump wakes the task once more, for nothing. */
static bool
was_dumped(const struct trace *trace, const struct point *poll)
{
	struct row_range rows = instants_within(
		&trace->awaits, (struct range){ poll->range.start, poll->range.start });

	for (size_t row = rows.first; row < rows.end; row++)
		if (table_get(&trace->awaits, AWAIT_TASK, row) == poll->task)
			return true;
	return false;
}

/* Returns whether there is an earlier link, and then makes `poll` the poll that sent the wake. */
static bool
state_task_wake(const struct explainer *self, struct holder *poll, bool is_first)
{
	const struct trace *trace = self->trace;
	struct point woken = holder_point(poll);
	int64_t wake = table_get(&poll->track->polls, POLL_WAKE, poll->row);
	int64_t delay = table_get(&poll->track->polls, POLL_WAKE_DELAY, poll->row);

	if (wake == NONE)
		return false;

	struct buffer *text = add_claim(self, CLAIM_WAKE, is_first ? "It was" : "That task");

	if (!is_first && delay != NONE)
		buffer_printf(text, " had waited %s since it was", format_duration(delay).text);
	else if (!is_first)
		buffer_add(text, " was");
	buffer_add(text, " woken by ");
	if (!find_waking_poll(trace, (size_t) wake, poll)) {
		describe_waker(trace, (size_t) wake, text);
		cite(self, NULL,
		     (struct range){ table_get(&trace->wakes, WAKE_TIME, (size_t) wake),
				     woken.range.start },
		     NULL);
		return false;
	}

	struct point waker = holder_point(poll);

	cite(self, waker.track, waker.range, NULL);
	if (waker.task == woken.task) {
		buffer_add(text,
			   was_dumped(trace, &waker)
				   ? "its own previous poll, as happens when a task dump is taken"
				   : "its own previous poll");
		return false;
	}
	describe_task(trace, waker.task, waker.site, text);
	buffer_printf(text, ", in a poll of %s on %s", format_duration(waker.value).text,
		      track_label(trace, waker.track).text);
	return true;
}

void
explain_task_wakes(const struct explainer *self, const struct track *track, size_t poll)
{
	struct holder link = { track, poll, 0 };

	for (int count = 0; count < MOST_WAKES && state_task_wake(self, &link, count == 0);)
		count++;
}

/* Says how the waker spent the wait, and returns a wait of its own that took most of it, or else
 * the count of its waits. */
static size_t
state_waker_time(const struct explainer *self, const struct track *waker, struct range asleep)
{
	struct thread_states states = thread_states(waker, asleep, false);
	size_t row = slices_dominant(&waker->waits, asleep);
	struct figure name = track_label(self->trace, waker);

	if (row < waker->waits.count &&
	    range_overlap(slice_range(&waker->waits, row), asleep) > length_of(asleep) / 2) {
		struct cause cause = switch_cause(
			self->context, (stack_id) table_get(&waker->waits, WAIT_STACK, row));

		cause_phrase(self->trace, &cause,
			     add_claim(self, CLAIM_WAKE, "For most of that wait, %s was itself ",
				       name.text));
		cite(self, waker, slice_range(&waker->waits, row), cause.metric);
		return row;
	}
	if (states.running > 0) {
		struct buffer *text = add_claim(self, CLAIM_WAKE, "Until then %s ran for %s",
						name.text, format_duration(states.running).text);

		add_running_code(self, waker, asleep, text);
		if (states.preempted > length_of(asleep) / 10)
			buffer_printf(text, ", and waited %s for a CPU",
				      format_duration(states.preempted).text);
		cite(self, waker, asleep, metric_of_kind(self->trace, METRIC_ON_CPU));
	}
	return waker->waits.count;
}

void
explain_thread_wakes(const struct explainer *self, const struct track *track, size_t wait)
{
	const struct trace *trace = self->trace;

	for (int count = 0; count < MOST_WAKES / 2 && wait < track->waits.count; count++) {
		const struct table *waits = &track->waits;
		int64_t start = table_get(waits, SLICE_START, wait);
		int64_t number = table_get(waits, WAIT_WAKER, wait);
		struct range asleep = { start, start + wait_asleep(waits, wait) };
		stack_id stack = (stack_id) table_get(waits, WAIT_WAKER_STACK, wait);

		if (table_get(waits, WAIT_DELAY, wait) == NONE) {
			add_claim(self, CLAIM_UNKNOWN, "What woke %s is not recorded",
				  track_label(trace, track).text);
			return;
		}

		const struct track *waker = number == NONE ? NULL : &trace->tracks.items[number];
		struct buffer *text = add_claim(
			self, CLAIM_WAKE, "%s was woken by %s", track_label(trace, track).text,
			waker ? track_label(trace, waker).text : "an interrupt");

		cite(self, waker ? waker : track, asleep, NULL);
		if (!waker)
			return;
		add_frame_place(trace, " in ", stack_landmarks(self->context->origins, stack).own,
				text);
		track = waker;
		wait = state_waker_time(self, waker, asleep);
	}
}
