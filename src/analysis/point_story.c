#include "analysis/point_story.h"

#include "analysis/cause.h"
#include "analysis/point_waits.h"

#include <ctype.h>
#include <inttypes.h>

stack_id
point_stack(const struct point_context *context, const struct point *point)
{
	return point->kind->place == PLACE_THROUGHOUT ? point_cause(context, point).stack : 0;
}

frame_id
blocking_call(const struct point_context *context, stack_id stack)
{
	struct cause cause = switch_cause(context, stack);

	return cause.call ? cause.call : cause.kernel;
}

/* Appends who was running and what it was doing. Both stay empty if there are no samples. */
static void
describe_samples(const struct point_context *context, const struct track *track, struct range range,
		 struct buffer *subject, struct buffer *out)
{
	struct cause cause = range_cause(context, track, range);

	add_frame_name(context->trace, "", cause.own, subject);
	if (cause.class == CAUSE_DESCHEDULED)
		buffer_add(out, "preempted");
	else
		cause_brief(context->trace, &cause, out);
}

void
describe_task(const struct trace *trace, int64_t task, string_id site, struct buffer *out)
{
	if (task)
		buffer_printf(out, "task %" PRIu64, (uint64_t) task);
	else
		buffer_add(out, site ? "a task" : "an unknown task");
	if (!site)
		return;
	buffer_add(out, " (");
	add_site(trace, site, out);
	buffer_add(out, ")");
}

void
describe_poll(const struct point_context *context, const struct point *point,
	      struct buffer *subject, struct buffer *cause)
{
	int64_t state = table_get(&point->track->polls, SLICE_STATE, point->row);
	struct buffer doing = { 0 };

	describe_samples(context, point->track, point->range, subject, &doing);
	if (subject->size == 0)
		describe_task(context->trace, point->task, point->site, subject);
	if (state != SLICE_COMPLETE)
		buffer_add(cause,
			   state == SLICE_OPEN ? "open at the trace's end" : "end not recorded");
	buffer_printf(cause, "%s%s", cause->size && doing.size ? ", " : "", buffer_text(&doing));
	buffer_free(&doing);
}

void
describe_long_task(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause)
{
	struct cause found = point_cause(context, point);

	add_frame_name(context->trace, "", found.own, subject);
	if (found.class == CAUSE_GC)
		buffer_add(cause, "mostly GC");
	else
		add_frame_name(context->trace, "in ", found.call, cause);
}

void
describe_marker(const struct point_context *context, const struct point *point,
		struct buffer *subject, struct buffer *cause)
{
	const struct trace *trace = context->trace;
	struct event event = point_event(trace, point);

	buffer_add(subject, trace_text(trace, event_name(trace, event)));
	add_frame_name(trace, "in ", point_cause(context, point).own, cause);
}

void
describe_wait(const struct point_context *context, const struct point *point,
	      struct buffer *subject, struct buffer *cause)
{
	const struct track *track = point->track;

	if (track_is_switched(track)) {
		describe_cpu_wait(context, point, cause);
		return;
	}

	struct cause found = point_cause(context, point);

	describe_task(context->trace, point->task, point->site, subject);
	if (found.holder_count > 0) {
		cause_brief(context->trace, &found, cause);
	} else if (found.class == CAUSE_QUEUED) {
		struct row_range ahead = slices_within(&track->polls, point->range);

		buffer_printf(cause, "behind %s polls",
			      format_count((double) (ahead.end - ahead.first)).text);
	} else if (found.class == CAUSE_PARKED) {
		buffer_printf(cause, "while %s was parked",
			      track_label(context->trace, track).text);
	}
}

void
describe_sched_wait(UNUSED const struct point_context *context, UNUSED const struct point *point,
		    UNUSED struct buffer *subject, struct buffer *cause)
{
	buffer_add(cause, "runnable, waiting for a CPU");
}

void
describe_active(const struct point_context *context, const struct point *point,
		struct buffer *subject, struct buffer *cause)
{
	int64_t length = point->range.end - point->range.start;

	buffer_printf(subject, "%.0f%% of %s awake", 100 * (double) point->value / (double) length,
		      format_duration(length).text);

	struct buffer who = { 0 };

	describe_samples(context, point->track, point->range, &who, cause);
	if (who.size > 0)
		buffer_printf(cause, " (%s)", who.bytes);
	buffer_free(&who);
}

void
point_describe(const struct point_context *context, const struct point *point, struct buffer *out)
{
	struct buffer subject = { 0 }, cause = { 0 };

	point->kind->describe(context, point, &subject, &cause);
	buffer_printf(out, "%s%s%s", buffer_text(&subject), subject.size && cause.size ? "  " : "",
		      buffer_text(&cause));
	buffer_free(&subject);
	buffer_free(&cause);
}

void
select_slice(UNUSED const struct point_context *context, const struct point *point,
	     struct selection *selection)
{
	if (point->track)
		array_push(&selection->tracks, point->track->key);
	selection->task = point->task;
}

/* Any worker of the runtime could have taken the task, so all of them kept it waiting. */
void
select_wait(const struct point_context *context, const struct point *point,
	    struct selection *selection)
{
	const struct trace *trace = context->trace;
	struct cause cause = point_cause(context, point);

	if (cause.holder_count > 0) {
		array_push(&selection->tracks, cause.holders->track->key);
		/* A poll that blocked before the wait began left its only sample then. */
		if (!telling_metric(trace, selection))
			selection->range.start =
				MIN(point->range.start, holder_point(cause.holders).range.start);
		return;
	}
	array_each (track, &trace->tracks)
		if (is_fellow_worker(point->track, track))
			array_push(&selection->tracks, track->key);
	if (selection->tracks.count == trace->tracks.count)
		selection->tracks.count = 0;
}

/* Whatever had the CPU instead may be any thread. */
void
select_every_track(UNUSED const struct point_context *context, UNUSED const struct point *point,
		   UNUSED struct selection *selection)
{
}

void
point_select(const struct point_context *context, const struct point *point,
	     struct selection *selection)
{
	const struct trace *trace = context->trace;

	free(selection->site);
	selection->site = NULL;
	span_choice_set(&selection->span, NULL);
	selection->task = 0;
	selection->tracks.count = 0;
	if (!point->place)
		selection->range = point->range;
	point->kind->select(context, point, selection);

	const struct metric *metric = telling_metric(trace, selection);

	if (point_slices(point) && point->kind != &point_kinds[POINT_PREEMPTED])
		metric = metric_of_kind(trace, METRIC_OFF_CPU);
	if (!metric)
		metric = loop_metric(trace, point->track);
	if (metric) {
		free(selection->metric);
		selection->metric = copy_string(trace_text(trace, metric->name));
	}
}

/* For a wait behind one poll, appends what that poll was doing. */
static void
add_root_cause(const struct point_context *context, const struct point *point, struct buffer *out)
{
	if (point->kind->place != PLACE_BEFORE || point_cause(context, point).holder_count == 0)
		return;

	struct cause root = point_root_cause(context, point);

	buffer_add(out, root.class != CAUSE_UNKNOWN ? ", which was " : "");
	cause_brief(context->trace, &root, out);
}

void
point_sentence(const struct point_context *context, const struct point *point, struct buffer *out)
{
	struct figure track = track_label(context->trace, point->track);
	struct figure length = format_duration(point->range.end - point->range.start);
	struct buffer subject = { 0 }, cause = { 0 };
	size_t start = out->size;

	point->kind->describe(context, point, &subject, &cause);
	if (point->kind == &point_kinds[POINT_TASK_LEAK]) {
		buffer_printf(out, "%s more alive after %s",
			      format_count((double) point->value).text, length.text);
		if (subject.size > 0)
			buffer_printf(out, ", awaiting in %s", subject.bytes);
	} else if (!point->type && (point->task || point->site)) {
		describe_task(context->trace, point->task, point->site, out);
		buffer_printf(out,
			      point->kind->place == PLACE_BEFORE ? " waited for %s for %s"
								 : " held %s for %s",
			      track.text, length.text);
	} else if (point->place) {
		buffer_printf(out, "%s in %s", point->kind->label, buffer_text(&subject));
	} else if (point->kind->derive == derive_wait_sums) {
		buffer_printf(out, "%s: %s %s %s", point->kind->label,
			      format_duration(point->value).text, subject.size > 0 ? "in" : "on",
			      subject.size > 0 ? subject.bytes : track.text);
	} else if (point_slices(point)) {
		buffer_printf(out, "%s%s%s", track.text, subject.size > 0 ? " in " : "",
			      buffer_text(&subject));
	} else {
		buffer_printf(out, "%s: %s on %s", point->kind->label,
			      format_value(point->kind->unit, (double) point->value).text,
			      track.text);
		if (!(point->track && track_is_scheduled(point->track)) && subject.size > 0)
			buffer_printf(out, ", %s", subject.bytes);
	}
	add_root_cause(context, point, &cause);
	buffer_printf(out, "%s%s.", cause.size > 0 ? ", " : "", buffer_text(&cause));
	/* A thread's name keeps its case. */
	if (!point_slices(point) || point->kind->derive)
		out->bytes[start] = (char) toupper(out->bytes[start]);
	buffer_free(&subject);
	buffer_free(&cause);
}
