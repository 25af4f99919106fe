#include "analysis/waker.h"

#include "analysis/point_story.h"
#include "analysis/timeline.h"

const struct track *
waking_poll(const struct trace *trace, size_t wake, size_t *poll)
{
	int64_t number = table_get(&trace->wakes, WAKE_TRACK, wake);
	int64_t time = table_get(&trace->wakes, WAKE_TIME, wake);

	if (number == NONE)
		return NULL;

	const struct track *track = &trace->tracks.items[number];
	struct row_range rows = slices_within(&track->polls, (struct range){ time, time });

	*poll = rows.first;
	return rows.first < rows.end ? track : NULL;
}

void
describe_waker(const struct trace *trace, size_t wake, struct buffer *out)
{
	size_t poll;
	const struct track *track = waking_poll(trace, wake, &poll);
	int64_t number = table_get(&trace->wakes, WAKE_TRACK, wake);
	const struct task *task =
		trace_task(trace, track ? table_get(&track->polls, POLL_TASK, poll)
					: table_get(&trace->wakes, WAKE_WAKER, wake));

	if (task && task->id == table_get(&trace->wakes, WAKE_TASK, wake))
		buffer_add(out, "itself");
	else if (track || (task && task->site)) /* A worker's loop may be seen to end. */
		describe_task(trace, task ? task->id : 0, task ? task->site : 0, out);
	else if (number == NONE)
		buffer_add(out, "a thread that is no worker");
	else
		buffer_printf(out, "%s between polls: by the I/O or timer driver, or after a yield",
			      track_label(trace, &trace->tracks.items[number]).text);
}
