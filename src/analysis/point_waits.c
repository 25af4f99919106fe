#include "analysis/point_waits.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/sums.h"

enum {
	MOST_RIVALS = 32, /* So that a point costs no more among thousands of threads. */
};

struct sum {
	struct point point;
	int64_t longest;
	const struct track *last_track;
};

struct sums {
	ARRAY(struct sum) all;
	struct map numbers;
};

const struct table *
point_slices(const struct point *point)
{
	if (point->kind == &point_kinds[POINT_PREEMPTED])
		return &point->track->preemptions;
	if (point->kind == &point_kinds[POINT_LONG_WAIT] || point->kind->derive == derive_wait_sums)
		return &point->track->waits;
	return NULL;
}

static const struct point_kind *
kind_of(int64_t reason)
{
	return &point_kinds[reason == WAIT_FOR_LOCK    ? POINT_LOCK_WAIT
			    : reason == WAIT_FOR_TIMER ? POINT_SLEEP
						       : POINT_IO_WAIT];
}

static void
add_to_sum(struct sums *sums, const struct track *track, size_t row, struct range range)
{
	const struct table *waits = &track->waits;
	int64_t reason = table_get(waits, WAIT_REASON, row);
	struct range wait = slice_range(waits, row);
	int64_t length = range_overlap(wait, range);
	size_t number =
		map_number(&sums->numbers,
			   (uint64_t) reason << 32 | (uint64_t) table_get(waits, WAIT_STACK, row));

	if (number == sums->all.count)
		array_push(&sums->all,
			   (struct sum){ { kind_of(reason), .range = wait }, -1, NULL });

	struct sum *sum = &sums->all.items[number];

	sum->point.value = saturating_add(sum->point.value, length);
	sum->point.count++;
	sum->point.threads += sum->last_track != track;
	sum->point.range.start = MIN(sum->point.range.start, wait.start);
	sum->point.range.end = MAX(sum->point.range.end, wait.end);
	sum->last_track = track;
	if (length > sum->longest) {
		sum->longest = length;
		sum->point.track = track;
		sum->point.row = row;
	}
}

void
derive_wait_sums(const struct point_context *context, const struct selection *selection,
		 point_array *points)
{
	struct sums sums = { 0 };

	array_each (track, &context->trace->tracks) {
		const struct table *waits = &track->waits;
		struct row_range rows = slices_within(waits, selection->range);

		if (!selection_has_track(selection, track))
			continue;
		for (size_t row = rows.first; (row = table_find(waits, WAIT_REASON, row, rows.end,
								WAIT_FOR_OTHER)) < rows.end;
		     row++)
			/* A long wait is a point of its own. */
			if (table_get(waits, WAIT_EXCESS, row) <= context->settings->long_wait)
				add_to_sum(&sums, track, row, selection->range);
	}
	array_each (sum, &sums.all)
		if (sum->point.value > point_threshold(sum->point.kind, context->settings))
			array_push(points, sum->point);
	array_free(&sums.all);
	map_free(&sums.numbers);
}

static void
add_name(const struct trace *trace, const char *prefix, frame_id frame, struct buffer *out)
{
	if (!frame)
		return;
	buffer_add(out, prefix);
	short_name(out, frame_name(trace, frame));
}

static void
add_owner(const struct point_context *context, const char *prefix, stack_id stack,
	  struct buffer *out)
{
	add_name(context->trace, prefix, stack_landmarks(context->origins, stack).own, out);
}

/* NULL for an interrupt, or if no wake was seen. */
static const struct track *
waker_of(const struct trace *trace, const struct point *point)
{
	int64_t number = table_get(&point->track->waits, WAIT_WAKER, point->row);

	return number == NONE ? NULL : &trace->tracks.items[number];
}

void
describe_wait_sum(const struct point_context *context, const struct point *point,
		  struct buffer *subject, struct buffer *cause)
{
	const struct table *waits = &point->track->waits;
	const struct track *waker = waker_of(context->trace, point);
	stack_id stack = point_stack(context, point);

	add_owner(context, "", stack, subject);
	buffer_printf(cause, "%s %s%s", format_count((double) point->count).text,
		      point->kind == &point_kinds[POINT_SLEEP] ? "sleep" : "wait",
		      point->count > 1 ? "s" : "");
	if (point->threads > 1)
		buffer_printf(cause, " by %s threads", format_count((double) point->threads).text);
	else if (waker && point->count == 1)
		buffer_printf(cause, ", ended by %s", track_label(context->trace, waker).text);
	else if (point->kind == &point_kinds[POINT_IO_WAIT])
		add_name(context->trace, " in ", blocking_call(context, stack), cause);
	if (table_get(waits, SLICE_STATE, point->row) != SLICE_COMPLETE)
		buffer_add(cause, ", open at the trace's end");
}

void
select_wait_sum(const struct point_context *context, const struct point *point,
		struct selection *selection)
{
	stack_id stack = point_stack(context, point);

	array_each (track, &context->trace->tracks) {
		struct row_range rows = slices_within(&track->waits, point->range);

		while (rows.first < rows.end &&
		       table_get(&track->waits, WAIT_STACK, rows.first) != stack)
			rows.first++;
		if (rows.first < rows.end)
			array_push(&selection->tracks, track->key);
	}
}

void
describe_long_wait(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause)
{
	const struct table *waits = &point->track->waits;
	stack_id stack = point_stack(context, point);
	int64_t usual = table_get(waits, WAIT_USUAL, point->row);

	add_owner(context, "", stack, subject);
	buffer_printf(cause, "%s%s %s",
		      table_get(waits, WAIT_REASON, point->row) == WAIT_IDLE ? "idle" : "blocked",
		      table_get(waits, SLICE_STATE, point->row) == SLICE_COMPLETE ? ""
										  : " at least",
		      format_duration(point->range.end - point->range.start).text);
	add_name(context->trace, " in ", blocking_call(context, stack), cause);
	if (usual != NONE)
		buffer_printf(cause, ", usually %s", format_duration(usual).text);
}

/* Which CPU each thread was on is not known, so this says who ran, not who displaced it. */
void
describe_cpu_wait(const struct point_context *context, const struct point *point,
		  struct buffer *cause)
{
	const struct trace *trace = context->trace;
	const struct track *busiest = NULL;
	int64_t most = (point->range.end - point->range.start) / 2;

	for (size_t i = 0; i < MIN(trace->runners.count, MOST_RIVALS); i++) {
		const struct track *track = &trace->tracks.items[trace->runners.items[i].track];
		int64_t running = thread_states(track, point->range, false).running;

		if (running > most) {
			most = running;
			busiest = track;
		}
	}
	buffer_printf(cause, "no CPU for %s",
		      format_duration(point->range.end - point->range.start).text);
	if (busiest)
		buffer_printf(cause, " while %s ran", track_label(trace, busiest).text);
}

void
describe_preemption(const struct point_context *context, const struct point *point,
		    struct buffer *subject, struct buffer *cause)
{
	add_owner(context, "", point_stack(context, point), subject);
	describe_cpu_wait(context, point, cause);
}

void
add_wait_details(const struct point_context *context, const struct point *point, struct buffer *out)
{
	if (!point->track || point_slices(point) != &point->track->waits)
		return;

	const struct table *waits = &point->track->waits;
	const struct track *waker = waker_of(context->trace, point);
	int64_t delay = table_get(waits, WAIT_DELAY, point->row);

	if (point->count > 1)
		buffer_printf(out, "%-11s%s, whose wake follows\n", "Longest",
			      format_duration(table_get(waits, SLICE_DURATION, point->row)).text);
	if (delay == NONE) {
		buffer_printf(out, "%-11snot recorded, so the wake delay is unknown\n", "Wake");
		return;
	}
	buffer_printf(out, "%-11sby %s", "Wake",
		      waker ? track_label(context->trace, waker).text : "an interrupt");
	add_owner(context, " in ", (stack_id) table_get(waits, WAIT_WAKER_STACK, point->row), out);
	buffer_printf(out, ", %s before it ran\n", format_duration(delay).text);
}
