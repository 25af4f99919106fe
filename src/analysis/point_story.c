#include "analysis/point_story.h"

#include "analysis/names.h"
#include "analysis/point_waits.h"
#include "base/text.h"
#include "model/vm.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	/* Enough to tell where a stretch of any length spent its time. */
	MOST_SAMPLES_READ = 256,
};

struct tally {
	int64_t on_cpu, off_cpu;
};

static void
tally_samples(const struct trace *trace, const struct track *track, struct range range,
	      struct tally *tally)
{
	tally->on_cpu += track_samples(trace, track, metric_of_kind(trace, METRIC_ON_CPU), range);
	tally->off_cpu += track_samples(trace, track, metric_of_kind(trace, METRIC_OFF_CPU), range);
}

/* The metric that explains a range, or NULL if it has no samples. A stray CPU sample does not
 * outweigh a context switch when most of the ticks are missing. */
static const struct metric *
telling_metric(const struct trace *trace, struct tally tally, struct range range)
{
	const struct metric *on_cpu = metric_of_kind(trace, METRIC_ON_CPU);

	if (tally.on_cpu > 0 &&
	    (tally.off_cpu == 0 || on_cpu->interval == 0 ||
	     tally.on_cpu + 1 >= (range.end - range.start) / 2 / on_cpu->interval))
		return on_cpu;
	return tally.off_cpu > 0 ? metric_of_kind(trace, METRIC_OFF_CPU) : NULL;
}

/* The context switch after which nothing more was heard for longest. */
static stack_id
longest_switch(const struct table *samples, struct range range)
{
	struct row_range rows = instants_within(samples, range);
	int64_t longest = -1, next = range.end;
	stack_id stack = 0;

	for (size_t row = rows.end; row-- > rows.first;) {
		int64_t time = table_get(samples, SAMPLE_TIME, row);

		if (next - time >= longest && !table_get(samples, SAMPLE_IDLE, row)) {
			longest = next - time;
			stack = (stack_id) table_get(samples, SAMPLE_STACK, row);
		}
		next = time;
	}
	return stack;
}

static function_id
function_of(const struct trace *trace, frame_id frame)
{
	return trace->stacks.frames.items[frame].function;
}

/* The row to read at one of the steps through a range. Durations differ, so they go by time. */
static size_t
probed_row(const struct metric *metric, const struct table *samples, struct range range,
	   struct row_range rows, size_t probe)
{
	if (!metric->is_duration)
		return rows.first + probe * ((rows.end - rows.first) / MOST_SAMPLES_READ + 1);
	if (probe == MOST_SAMPLES_READ)
		return rows.end;

	size_t after = table_search(samples, SAMPLE_TIME,
				    window_cell(range, MOST_SAMPLES_READ, (int) probe).start + 1);

	return MAX(after, 1) - 1;
}

/* A stack with the commonest application function and, given that, the commonest leaf. */
static stack_id
typical_stack(const struct point_context *context, const struct metric *metric,
	      const struct table *samples, struct range range)
{
	struct row_range rows = instants_within(samples, range);
	struct map owners = { 0 }, leaves = { 0 };
	uint64_t best_score = 0;
	stack_id best = 0;

	for (size_t probe = 0, row;
	     (row = probed_row(metric, samples, range, rows, probe)) < rows.end; probe++) {
		stack_id stack = (stack_id) table_get(samples, SAMPLE_STACK, row);
		struct landmarks marks = stack_landmarks(context->origins, stack);
		uint64_t own = function_of(context->trace, marks.own);
		uint64_t leaf = own << 32 | function_of(context->trace, marks.leaf);

		if (table_get(samples, SAMPLE_IDLE, row))
			continue;
		map_put(&owners, own, map_get(&owners, own) + 1);
		map_put(&leaves, leaf, map_get(&leaves, leaf) + 1);

		uint64_t score = map_get(&owners, own) << 32 | map_get(&leaves, leaf);

		if (score > best_score) {
			best_score = score;
			best = stack;
		}
	}
	map_free(&owners);
	map_free(&leaves);
	return best;
}

/* Whether the kernel took the CPU away, which it does on its way back to user space. */
static bool
is_preemption(const struct point_context *context, stack_id stack)
{
	const struct trace *trace = context->trace;

	for (; stack; stack = trace->stacks.nodes.items[stack].parent) {
		frame_id frame = trace->stacks.nodes.items[stack].frame;
		const char *name = frame_name(trace, frame);

		if (origin_of(context->origins, function_of(trace, frame)) != ORIGIN_KERNEL)
			return false;
		if (strstr(name, "exit_to_user_mode") || strstr(name, "irqentry_exit") ||
		    strstr(name, "preempt_schedule"))
			return true;
	}
	return false;
}

/* The C library's syscall() stands for any call at all, so its caller says more. */
static frame_id
telling_call(const struct trace *trace, stack_id stack, struct landmarks marks)
{
	const struct stack *nodes = trace->stacks.nodes.items;

	if (strcmp(frame_name(trace, marks.call), "syscall") != 0)
		return marks.call;
	while (nodes[stack].frame != marks.call)
		stack = nodes[stack].parent;

	frame_id caller = nodes[nodes[stack].parent].frame;

	if (caller && caller != marks.own)
		return caller;
	return marks.cause ? marks.cause : marks.call;
}

static void
add_frame(struct buffer *out, const char *prefix, const struct trace *trace, frame_id frame)
{
	if (!frame)
		return;
	buffer_add(out, prefix);
	short_name(out, frame_name(trace, frame));
}

static const struct metric *
loop_metric(const struct trace *trace, const struct track *track)
{
	return track && track->loop ? &trace->metrics.items[track->loop - track->stretches] : NULL;
}

/* What a track's samples say of a range. */
struct evidence {
	const struct metric *metric; /* NULL if they say nothing. */
	stack_id stack;
};

static struct evidence
find_evidence(const struct point_context *context, const struct track *track, struct range range)
{
	const struct trace *trace = context->trace;
	struct tally tally = { 0 };

	if (!track)
		return (struct evidence){ 0 };
	tally_samples(trace, track, range, &tally);

	struct evidence evidence = { .metric = telling_metric(trace, tally, range) };

	if (!evidence.metric)
		evidence.metric = loop_metric(trace, track);
	if (evidence.metric) {
		const struct table *samples =
			&track->samples[evidence.metric - trace->metrics.items];

		evidence.stack = evidence.metric->kind != METRIC_OFF_CPU
					 ? typical_stack(context, evidence.metric, samples, range)
					 : longest_switch(samples, range);
	}
	return evidence;
}

stack_id
point_stack(const struct point_context *context, const struct point *point)
{
	if (point->place || point->kind->place != PLACE_THROUGHOUT)
		return point->place;
	if (point_slices(point))
		return (stack_id) table_get(point_slices(point), WAIT_STACK, point->row);
	return find_evidence(context, point->track, point->range).stack;
}

frame_id
blocking_call(const struct point_context *context, stack_id stack)
{
	struct landmarks marks = stack_landmarks(context->origins, stack);

	return marks.call ? telling_call(context->trace, stack, marks) : marks.cause;
}

/* Appends who was running and what it was doing. Both stay empty if there are no samples. */
static void
describe_samples(const struct point_context *context, const struct track *track, struct range range,
		 struct buffer *subject, struct buffer *cause)
{
	const struct trace *trace = context->trace;
	struct evidence evidence = find_evidence(context, track, range);

	if (!evidence.metric)
		return;

	struct landmarks marks = stack_landmarks(context->origins, evidence.stack);

	add_frame(subject, "", trace, marks.own);
	if (evidence.metric->kind == METRIC_ON_CPU) {
		buffer_add(cause, "on CPU");
		if (marks.leaf != marks.own)
			add_frame(cause, " in ", trace, marks.call ? marks.call : marks.leaf);
	} else if (is_preemption(context, evidence.stack)) {
		buffer_add(cause, "preempted");
	} else if (marks.call) {
		add_frame(cause, "blocked in ", trace, telling_call(trace, evidence.stack, marks));
	} else {
		buffer_add(cause, "left the CPU");
		add_frame(cause, " in ", trace, marks.cause);
	}
}

void
describe_task(const struct trace *trace, int64_t task, string_id site, struct buffer *out)
{
	const char *place = base_name(trace_text(trace, site)), *colon = strrchr(place, ':');
	int length = (int) (colon && colon != strchr(place, ':') ? (size_t) (colon - place)
								 : strlen(place));

	if (task)
		buffer_printf(out, "task %" PRIu64, (uint64_t) task);
	else
		buffer_add(out, site ? "a task" : "an unknown task");
	if (site)
		buffer_printf(out, " (%.*s)", length, place);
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

static bool
is_mostly_collecting(const struct trace *trace, const struct point *point)
{
	const struct metric *metric = loop_metric(trace, point->track);
	const struct table *samples = &point->track->samples[metric - trace->metrics.items];
	struct row_range rows = instants_within(samples, point->range);
	int64_t balance = 0;

	for (size_t probe = 0, row;
	     (row = probed_row(metric, samples, point->range, rows, probe)) < rows.end; probe++)
		balance += table_get(samples, SAMPLE_STATE, row) == VM_COLLECTING ? 1 : -1;
	return balance > 0;
}

void
describe_long_task(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause)
{
	struct landmarks marks = stack_landmarks(context->origins, point_stack(context, point));

	add_frame(subject, "", context->trace, marks.own);
	if (is_mostly_collecting(context->trace, point))
		buffer_add(cause, "mostly GC");
	else if (marks.leaf != marks.own)
		add_frame(cause, "in ", context->trace, marks.call ? marks.call : marks.leaf);
}

void
describe_marker(const struct point_context *context, const struct point *point,
		struct buffer *subject, struct buffer *cause)
{
	const struct trace *trace = context->trace;
	struct event event = point_event(trace, point);

	buffer_add(subject, trace_text(trace, event_name(trace, event)));
	add_frame(cause, "in ", trace,
		  stack_landmarks(context->origins, point_stack(context, point)).own);
}

static bool
is_most_of(int64_t time, struct range range)
{
	return time > (range.end - range.start) / 2;
}

/* The poll that held the worker for most of a wait, or the count of polls. */
static size_t
holder_of(const struct point *point)
{
	const struct table *polls = &point->track->polls;
	size_t row = slices_dominant(polls, point->range);

	if (row < polls->count &&
	    is_most_of(range_overlap(slice_range(polls, row), point->range), point->range))
		return row;
	return polls->count;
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

	size_t holder = holder_of(point);
	struct coverage polls = slices_coverage(&track->polls, point->range);
	struct coverage parks = slices_coverage(&track->parks, point->range);

	describe_task(context->trace, point->task, point->site, subject);
	if (holder < track->polls.count) {
		buffer_add(cause, "behind ");
		describe_task(context->trace, table_get(&track->polls, POLL_TASK, holder), 0,
			      cause);
	} else if (is_most_of(polls.time + polls.unfinished_time, point->range)) {
		buffer_printf(cause, "behind %s polls",
			      format_count((double) (polls.count + polls.unfinished)).text);
	} else if (is_most_of(parks.time + parks.unfinished_time, point->range)) {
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
	const struct table *polls = &point->track->polls;
	size_t holder = holder_of(point);

	if (holder < polls->count) {
		struct tally tally = { 0 };

		array_push(&selection->tracks, point->track->key);
		/* A poll that blocked before the wait began left its only sample then. */
		tally_samples(trace, point->track, point->range, &tally);
		if (tally.on_cpu + tally.off_cpu == 0)
			selection->range.start =
				MIN(point->range.start, table_get(polls, SLICE_START, holder));
		return;
	}
	array_each (track, &trace->tracks)
		if (track_is_scheduled(track) && track->group == point->track->group)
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
	struct tally tally = { 0 };

	free(selection->site);
	selection->site = NULL;
	selection->task = 0;
	selection->tracks.count = 0;
	if (!point->place)
		selection->range = point->range;
	point->kind->select(context, point, selection);
	array_each (track, &trace->tracks)
		if (selection_has_track(selection, track))
			tally_samples(trace, track, selection->range, &tally);

	const struct metric *metric = telling_metric(trace, tally, selection->range);

	if (point_slices(point) && point->kind != &point_kinds[POINT_PREEMPTED])
		metric = metric_of_kind(trace, METRIC_OFF_CPU);
	if (!metric)
		metric = loop_metric(trace, point->track);
	if (metric) {
		free(selection->metric);
		selection->metric = copy_string(trace_text(trace, metric->name));
	}
}

void
burst_describe(const struct point_context *context, const struct burst *burst, struct buffer *out)
{
	const struct point *worst = &burst->worst;
	struct buffer subject = { 0 }, cause = { 0 };

	if (burst->count > 1)
		buffer_printf(out, "a burst of %s", format_count((double) burst->count).text);
	if (burst->count == 1 || !worst->kind->bursts_across_sites) {
		buffer_add(out, burst->count > 1 ? ": " : "");
		point_describe(context, worst, out);
		return;
	}
	worst->kind->describe(context, worst, &subject, &cause);
	if (cause.size > 0)
		buffer_printf(out, ", worst %s", cause.bytes);
	buffer_free(&subject);
	buffer_free(&cause);
}

void
burst_sentence(const struct point_context *context, const struct burst *burst, struct buffer *out)
{
	const struct point *point = &burst->worst;
	struct figure track = track_label(context->trace, point->track);
	struct figure length = format_duration(point->range.end - point->range.start);
	struct buffer subject = { 0 }, cause = { 0 };
	size_t start = out->size;

	point->kind->describe(context, point, &subject, &cause);
	if (burst->count > 1)
		buffer_printf(out, "worst of %s in %s: ", format_count((double) burst->count).text,
			      format_duration(burst->range.end - burst->range.start).text);
	if (!point->type && (point->task || point->site)) {
		describe_task(context->trace, point->task,
			      burst->count > 1 && point->task ? 0 : point->site, out);
		buffer_printf(out,
			      point->kind->place == PLACE_BEFORE ? " waited for %s for %s"
								 : " held %s for %s",
			      track.text, length.text);
	} else if (point->place) {
		buffer_printf(out, "%s in %s", point->kind->label, buffer_text(&subject));
	} else if (point->kind->derive == derive_wait_sums) {
		buffer_printf(out, "%s: %s in %s", point->kind->label,
			      format_duration(point->value).text,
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
	buffer_printf(out, "%s%s.", cause.size > 0 ? ", " : "", buffer_text(&cause));
	/* A thread's name keeps its case. */
	if (burst->count > 1 || !point_slices(point) || point->kind->derive)
		out->bytes[start] = (char) toupper(out->bytes[start]);
	buffer_free(&subject);
	buffer_free(&cause);
}

void
burst_select(const struct point_context *context, const struct burst *burst,
	     struct selection *selection)
{
	const struct point *worst = &burst->worst;

	point_select(context, worst, selection);
	if (burst->count == 1)
		return;
	selection->range.start = MIN(selection->range.start, burst->range.start);
	selection->range.end = burst->range.end;
	if (worst->kind->bursts_across_sites)
		return;
	selection->task = 0;
	selection->tracks.count = 0;
	if (worst->site)
		selection->site = copy_string(trace_text(context->trace, worst->site));
}
