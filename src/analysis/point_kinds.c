#include "analysis/point_kinds.h"

#include "analysis/point_code.h"
#include "analysis/point_leaks.h"
#include "analysis/point_pauses.h"
#include "analysis/point_story.h"
#include "analysis/point_waits.h"

#define THRESHOLD(field) offsetof(struct settings, field)

static const struct table *
polls_of(const struct track *track)
{
	return &track->polls;
}

static const struct table *
parks_of(const struct track *track)
{
	return &track->parks;
}

static const struct table *
actives_of(const struct track *track)
{
	return &track->actives;
}

static const struct table *
waits_of(const struct track *track)
{
	return &track->waits;
}

static const struct table *
preemptions_of(const struct track *track)
{
	return &track->preemptions;
}

static bool
is_complete(const struct table *slices, size_t row, UNUSED const struct settings *settings)
{
	return table_get(slices, SLICE_STATE, row) == SLICE_COMPLETE;
}

static bool
is_mostly_off_cpu(const struct table *actives, size_t row, const struct settings *settings)
{
	int64_t length = table_get(actives, SLICE_DURATION, row);
	int64_t off = table_get(actives, ACTIVE_OFF_CPU, row);

	return off != NONE &&
	       (double) (length - off) * 100 < (double) length * (double) settings->on_cpu_percent;
}

/* Whatever was running when the recording stopped is unfinished, however brief. */
static int64_t
as_long_poll(UNUSED const struct track *track, const struct settings *settings)
{
	return settings->long_poll;
}

/* A thread's wait for a CPU is no worse after a wake than after a preemption. */
static int64_t
as_preemption(const struct track *track, const struct settings *settings)
{
	return track_is_switched(track) ? settings->preempted : -1;
}

/* A task woken before its first poll has waited only once. */
static bool
is_spawn_delay(const struct point_context *context, const struct point *point)
{
	int64_t delay = table_get(track_runs(point->track), POLL_SPAWN_DELAY, point->row);

	return delay >= point->value && delay > context->settings->spawn_delay;
}

/* A poll that blocks takes its worker off the CPU, and the poll says more. */
static bool
is_due_to_long_polls(const struct point_context *context, const struct point *point)
{
	const struct table *polls = &point->track->polls;
	struct row_range rows = slices_within(polls, point->range);
	int64_t threshold = context->settings->long_poll, explained = 0;

	for (size_t row = rows.first;
	     (row = table_find(polls, SLICE_DURATION, row, rows.end, threshold)) < rows.end; row++)
		explained += range_overlap(slice_range(polls, row), point->range);
	return explained > point->value / 2;
}

static const struct table *
loop_of(const struct track *track)
{
	return track->loop ? track->loop : &no_slices;
}

/* A virtual machine's log begins with its process, which is busy until it has loaded. */
static bool
is_start_up(const struct point_context *context, const struct point *point)
{
	const struct track *track = point->track;
	const struct table *samples = &track->samples[track->loop - track->stretches];

	if (!trace_is_vm(context->trace))
		return false;
	/* Some leave idle samples out, and then it is only the first stretch. */
	if (table_sum(samples, SAMPLE_IDLE, 0, samples->count) == 0)
		return point->range.start <= table_get(track->loop, SLICE_START, 0);
	return table_sum(samples, SAMPLE_IDLE, 0, instants_within(samples, point->range).first) ==
	       0;
}

/* It spans nearly all of the recording, or time in which its event loop mostly had nothing to do.
 */
static bool
is_routine_marker(const struct point_context *context, const struct point *point)
{
	const struct trace *trace = context->trace;

	if (range_overlap(point->range, (struct range){ trace->start, trace->end }) >
	    (trace->end - trace->start) / 10 * 9)
		return true;
	return point->track && point->track->loop &&
	       slices_coverage(point->track->loop, point->range).time < point->value / 2;
}

/* It lies within a long task, or holds one. The task says whose code it was, and says so once,
 * however many markers were open meanwhile. */
static bool
shares_long_task(const struct point_context *context, const struct point *point)
{
	const struct table *loop = point->track ? loop_of(point->track) : &no_slices;
	size_t row = slices_dominant(loop, point->range);
	int64_t threshold = context->settings->long_task;

	return row < loop->count && table_get(loop, SLICE_DURATION, row) > threshold &&
	       range_overlap(slice_range(loop, row), point->range) >
		       MIN(threshold, point->value / 10 * 9);
}

const struct point_kind point_kinds[POINT_KINDS] = {
	[POINT_LONG_POLL] = {
		.name = "long-poll",
		.label = "long poll",
		.help = "a task kept its worker for long",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = polls_of,
		.gate = SLICE_DURATION,
		.value = SLICE_DURATION,
		.threshold = THRESHOLD(long_poll),
		.alarm = 10 * MILLISECOND,
		.accepts = is_complete,
		.describe = describe_poll,
		.select = select_slice,
	},
	[POINT_UNFINISHED_POLL] = {
		.name = "unfinished-poll",
		.label = "unfinished",
		.help = "a poll whose end is not in the trace",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = polls_of,
		.flag = SLICE_STATE,
		.gate = SLICE_DURATION,
		.value = SLICE_DURATION,
		.threshold = THRESHOLD(unfinished_poll),
		.alarm = 10 * MILLISECOND,
		.merged_threshold = as_long_poll,
		.describe = describe_poll,
		.select = select_slice,
	},
	[POINT_WAKE_DELAY] = {
		.name = "wake-delay",
		.label = "wake delay",
		.help = "a woken task waited for a worker, or a thread for a CPU",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = track_runs,
		.gate = POLL_WAKE_DELAY,
		.value = POLL_WAKE_DELAY,
		.threshold = THRESHOLD(wake_delay),
		.alarm = 5 * MILLISECOND,
		.place = PLACE_BEFORE,
		.is_redundant = is_spawn_delay,
		.merged_threshold = as_preemption,
		.describe = describe_wait,
		.select = select_wait,
	},
	[POINT_SPAWN_DELAY] = {
		.name = "spawn-delay",
		.label = "spawn delay",
		.help = "a new task or thread waited for its first turn",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = track_runs,
		.gate = POLL_SPAWN_DELAY,
		.value = POLL_SPAWN_DELAY,
		.threshold = THRESHOLD(spawn_delay),
		.alarm = 5 * MILLISECOND,
		.place = PLACE_BEFORE,
		.merged_threshold = as_preemption,
		.describe = describe_wait,
		.select = select_wait,
	},
	[POINT_SCHED] = {
		.name = "sched",
		.label = "sched wait",
		.help = "a woken worker waited for a CPU",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = parks_of,
		.gate = PARK_WAIT,
		.value = PARK_WAIT,
		.threshold = THRESHOLD(sched),
		.alarm = 5 * MILLISECOND,
		.accepts = is_complete,
		.place = PLACE_AT_END,
		.describe = describe_sched_wait,
		.select = select_every_track,
	},
	[POINT_OFF_CPU_ACTIVE] = {
		.name = "off-cpu-active",
		.label = "off CPU",
		.help = "a worker with work to do was mostly off the CPU",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = actives_of,
		.gate = SLICE_DURATION,
		.value = ACTIVE_OFF_CPU,
		.threshold = THRESHOLD(off_cpu_active),
		.alarm = 10 * MILLISECOND,
		.accepts = is_mostly_off_cpu,
		.is_redundant = is_due_to_long_polls,
		.describe = describe_active,
		.select = select_slice,
	},
	[POINT_CPU_SAMPLED] = {
		.name = "cpu-sampled",
		.label = "sampled",
		.help = "a poll that holds samples, on or off the CPU",
		.unit = UNIT_SAMPLES,
		.table = polls_of,
		.gate = POLL_SAMPLES,
		.value = POLL_SAMPLES,
		.threshold = THRESHOLD(cpu_sampled),
		.accepts = is_complete,
		.describe = describe_poll,
		.select = select_slice,
	},
	[POINT_UNINSTRUMENTED] = {
		.name = "uninstrumented",
		.label = "no wakes",
		.help = "a poll of a task whose wakes are not recorded",
		.unit = UNIT_NANOSECONDS,
		.table = polls_of,
		.flag = POLL_UNINSTRUMENTED,
		.gate = SLICE_DURATION,
		.value = SLICE_DURATION,
		.threshold = THRESHOLD(uninstrumented),
		.accepts = is_complete,
		.describe = describe_poll,
		.select = select_slice,
	},
	[POINT_LONG_WAIT] = {
		.name = "long-wait",
		.label = "long wait",
		.help = "a thread was blocked for this much longer than it usually is there",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = waits_of,
		.gate = WAIT_EXCESS,
		.value = WAIT_EXCESS,
		.threshold = THRESHOLD(long_wait),
		.alarm = 100 * MILLISECOND,
		.describe = describe_long_wait,
		.select = select_slice,
	},
	[POINT_PREEMPTED] = {
		.name = "preempted",
		.label = "preempted",
		.help = "a thread with work to do lost its CPU",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = preemptions_of,
		.gate = SLICE_DURATION,
		.value = SLICE_DURATION,
		.threshold = THRESHOLD(preempted),
		.alarm = 100 * MILLISECOND,
		.accepts = is_complete,
		.describe = describe_preemption,
		.select = select_every_track,
	},
	[POINT_LOCK_WAIT] = {
		.name = "lock-wait",
		.label = "lock wait",
		.help = "the time for which threads waited for a lock at one place",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.threshold = THRESHOLD(lock_wait),
		.alarm = 100 * MILLISECOND,
		.derive = derive_wait_sums,
		.describe = describe_wait_sum,
		.select = select_wait_sum,
	},
	[POINT_SLEEP] = {
		.name = "sleep",
		.label = "sleep",
		.help = "the time slept at one place, other than by a thread that always does",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.threshold = THRESHOLD(sleep),
		.alarm = 100 * MILLISECOND,
		.derive = derive_wait_sums,
		.describe = describe_wait_sum,
		.select = select_wait_sum,
	},
	[POINT_IO_WAIT] = {
		.name = "io-wait",
		.label = "I/O wait",
		.help = "the time blocked uninterruptibly at one place, mostly for a disk",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.threshold = THRESHOLD(io_wait),
		.alarm = 100 * MILLISECOND,
		.derive = derive_wait_sums,
		.describe = describe_wait_sum,
		.select = select_wait_sum,
	},
	[POINT_LONG_TASK] = {
		.name = "long-task",
		.label = "long task",
		.help = "an event loop went for long without idling",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.table = loop_of,
		.gate = SLICE_DURATION,
		.value = SLICE_DURATION,
		.threshold = THRESHOLD(long_task),
		.alarm = 100 * MILLISECOND,
		.is_redundant = is_start_up,
		.describe = describe_long_task,
		.select = select_slice,
	},
	[POINT_LONG_MARKER] = {
		.name = "long-marker",
		.label = "marker",
		.help = "a marker or other event lasted long",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.gate = EVENT_DURATION,
		.value = EVENT_DURATION,
		.threshold = THRESHOLD(long_marker),
		.is_routine = is_routine_marker,
		.is_redundant = shares_long_task,
		.describe = describe_marker,
		.select = select_slice,
	},
	[POINT_GC_PAUSE] = {
		.name = "gc-pause",
		.label = "GC pause",
		.help = "collecting garbage held the script up",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.threshold = THRESHOLD(gc_pause),
		.alarm = 50 * MILLISECOND,
		.derive = derive_pauses,
		.describe = describe_pause,
		.select = select_slice,
	},
	[POINT_COMPILE_PAUSE] = {
		.name = "compile-pause",
		.label = "compiling",
		.help = "parsing or compiling held the script up",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.threshold = THRESHOLD(compile_pause),
		.alarm = 100 * MILLISECOND,
		.derive = derive_pauses,
		.describe = describe_pause,
		.select = select_slice,
	},
	[POINT_DEOPT_LOOP] = {
		.name = "deopt-loop",
		.label = "deopt loop",
		.help = "a function was optimised and thrown away again and again",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.derive = derive_code_points,
		.describe = describe_deopt_loop,
		.select = select_slice,
	},
	[POINT_MEGAMORPHIC] = {
		.name = "megamorphic",
		.label = "megamorphic",
		.help = "a property access met too many shapes of object to be quick",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.derive = derive_code_points,
		.describe = describe_megamorphic,
		.select = select_slice,
	},
	[POINT_DEPRECATED_MAP] = {
		.name = "deprecated-map",
		.label = "deprecated",
		.help = "a field changed its representation, which retired a shape of object",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.derive = derive_code_points,
		.describe = describe_deprecation,
		.select = select_slice,
	},
	[POINT_DEOPT] = {
		.name = "deopt",
		.label = "deopt",
		.help = "optimised code was thrown away",
		.unit = UNIT_NANOSECONDS,
		.is_stall = true,
		.derive = derive_code_points,
		.describe = describe_deopt,
		.select = select_slice,
	},
	[POINT_TASK_LEAK] = {
		.name = "task-leak",
		.label = "task leak",
		.help = "live tasks grew steadily by this many, and were still growing at the end",
		.unit = UNIT_COUNT,
		.derive = derive_leaks,
		.describe = describe_leak,
		.select = select_leak,
	},
};

const struct point_kind *
point_kind_named(const char *name, struct error *error)
{
	for (size_t i = 0; i < POINT_KINDS; i++)
		if (strcmp(point_kinds[i].name, name) == 0)
			return &point_kinds[i];
	fail(error, "no kind of point is called '%s'; the kinds are", name);
	for (size_t i = 0; i < POINT_KINDS; i++)
		fail(error, "%s%s %s", error->message, i > 0 ? "," : "", point_kinds[i].name);
	return NULL;
}

int64_t
point_threshold(const struct point_kind *kind, const struct settings *settings)
{
	return *(const int64_t *) ((const char *) settings + kind->threshold);
}

bool
point_qualifies(const struct point_kind *kind, const struct track *track, size_t row,
		const struct settings *settings)
{
	const struct table *table = kind->table(track);

	return (!kind->flag || table_get(table, kind->flag, row) > 0) &&
	       table_get(table, kind->gate, row) > point_threshold(kind, settings) &&
	       (!kind->accepts || kind->accepts(table, row, settings));
}

struct point
point_at(const struct point_kind *kind, const struct track *track, size_t row)
{
	const struct table *table = kind->table(track);
	struct point point = {
		.kind = kind,
		.track = track,
		.row = row,
		.value = table_get(table, kind->value, row),
		.range = slice_range(table, row),
	};
	int64_t length = MAX(point.value, 0);

	if (kind->place == PLACE_BEFORE)
		point.range = (struct range){ point.range.start - length, point.range.start };
	else if (kind->place == PLACE_AT_END)
		point.range.start =
			point.range.end - MIN(length, point.range.end - point.range.start);
	if (table == &track->polls) {
		point.task = table_get(table, POLL_TASK, row);
		point.site = (string_id) table_get(table, POLL_SITE, row);
	}
	return point;
}

struct event
point_event(const struct trace *trace, const struct point *point)
{
	return (struct event){ (uint32_t) (point->type - trace->event_types.items),
			       (uint32_t) point->row };
}

struct point
event_point(const struct point_kind *kind, const struct trace *trace, const struct event_type *type,
	    size_t row)
{
	struct point point = { .kind = kind, .type = type, .row = row };
	struct event event = point_event(trace, &point);

	point.track = event_track(trace, event);
	point.value = event_get(trace, event, kind->value);
	point.range = event_range(trace, event);
	point.task = event_get(trace, event, EVENT_TASK);
	return point;
}
