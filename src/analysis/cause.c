#include "analysis/cause.h"

#include "analysis/names.h"
#include "analysis/point_waits.h"
#include "model/vm.h"

enum {
	/* Enough to tell where a stretch of any length spent its time. */
	MOST_SAMPLES_READ = 256,
	QUEUE_PROBES = 64, /* The same for the polls ahead of a wait, over all workers. */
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

/* A stray CPU sample does not outweigh a context switch when most of the ticks are missing. */
static const struct metric *
weigh_tally(const struct trace *trace, struct tally tally, struct range range)
{
	const struct metric *on_cpu = metric_of_kind(trace, METRIC_ON_CPU);

	if (tally.on_cpu > 0 &&
	    (tally.off_cpu == 0 || on_cpu->interval == 0 ||
	     tally.on_cpu + 1 >= (range.end - range.start) / 2 / on_cpu->interval))
		return on_cpu;
	return tally.off_cpu > 0 ? metric_of_kind(trace, METRIC_OFF_CPU) : NULL;
}

const struct metric *
telling_metric(const struct trace *trace, const struct selection *selection)
{
	struct tally tally = { 0 };

	array_each (track, &trace->tracks)
		if (selection_has_track(selection, track))
			tally_samples(trace, track, selection->range, &tally);
	return weigh_tally(trace, tally, selection->range);
}

const struct metric *
loop_metric(const struct trace *trace, const struct track *track)
{
	return track && track->loop ? &trace->metrics.items[track->loop - track->stretches] : NULL;
}

static function_id
function_of(const struct trace *trace, frame_id frame)
{
	return trace->stacks.frames.items[frame].function;
}

static enum origin
frame_origin(const struct point_context *context, frame_id frame)
{
	return origin_of(context->origins, function_of(context->trace, frame));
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

static uint64_t
count_one(struct map *counts, uint64_t key)
{
	uint64_t count = map_get(counts, key) + 1;

	map_put(counts, key, count);
	return count;
}

/* Its stack has the commonest application function and, given that, the commonest leaf. */
static struct cause
running_cause(const struct point_context *context, const struct metric *metric,
	      const struct table *samples, struct range range)
{
	struct row_range rows = instants_within(samples, range);
	struct map owners = { 0 }, leaves = { 0 };
	struct cause cause = { .class = CAUSE_ON_CPU };
	uint64_t best = 0;
	int64_t collecting = 0;

	for (size_t probe = 0, row;
	     (row = probed_row(metric, samples, range, rows, probe)) < rows.end; probe++) {
		if (table_get(samples, SAMPLE_IDLE, row))
			continue;

		stack_id stack = (stack_id) table_get(samples, SAMPLE_STACK, row);
		struct landmarks marks = stack_landmarks(context->origins, stack);
		uint64_t own = function_of(context->trace, marks.own);
		uint64_t leaf = own << 32 | function_of(context->trace, marks.leaf);
		uint64_t score = count_one(&owners, own) << 32 | count_one(&leaves, leaf);

		collecting += table_get(samples, SAMPLE_STATE, row) == VM_COLLECTING ? 1 : -1;
		if (score > best) {
			best = score;
			cause.stack = stack;
			cause.own = marks.own;
			cause.call = marks.leaf == marks.own ? 0
				     : marks.call            ? marks.call
							     : marks.leaf;
		}
	}
	map_free(&owners);
	map_free(&leaves);
	if (collecting > 0)
		cause.class = CAUSE_GC;
	return cause;
}

/* The part of a stack that ends in `frame`, or 0. */
static stack_id
stack_at(const struct trace *trace, stack_id stack, frame_id frame)
{
	while (stack && trace->stacks.nodes.items[stack].frame != frame)
		stack = trace->stacks.nodes.items[stack].parent;
	return stack;
}

/* The C library's syscall() stands for any call at all, so its caller says more. */
static frame_id
telling_call(const struct trace *trace, stack_id stack, struct landmarks marks)
{
	const struct stack *nodes = trace->stacks.nodes.items;

	if (!marks.call || strcmp(frame_name(trace, marks.call), "syscall") != 0)
		return marks.call;

	frame_id caller = nodes[nodes[stack_at(trace, stack, marks.call)].parent].frame;

	if (caller && caller != marks.own)
		return caller;
	return marks.cause ? marks.cause : marks.call;
}

static frame_id
find_caller(const struct point_context *context, stack_id stack)
{
	const struct stack *nodes = context->trace->stacks.nodes.items;

	while (stack && frame_origin(context, nodes[stack].frame) > ORIGIN_DEPENDENCY)
		stack = nodes[stack].parent;
	return nodes[stack].frame;
}

/* The innermost kernel function whose purpose is known; failing that, `otherwise`. */
static frame_id
find_kernel_frame(const struct point_context *context, stack_id stack, frame_id otherwise)
{
	const struct stack *nodes = context->trace->stacks.nodes.items;

	for (; stack && frame_origin(context, nodes[stack].frame) == ORIGIN_KERNEL;
	     stack = nodes[stack].parent)
		if (kernel_activity(frame_name(context->trace, nodes[stack].frame)))
			return nodes[stack].frame;
	return otherwise;
}

static enum cause_class
class_of_reason(int64_t reason)
{
	return reason == WAIT_FOR_LOCK    ? CAUSE_LOCK
	       : reason == WAIT_FOR_TIMER ? CAUSE_SLEEP
					  : CAUSE_BLOCKED;
}

/* Lines and kernel frames are left out: threads that wait for one thing differ in them. */
static struct cause
with_key(const struct trace *trace, struct cause cause)
{
	bool is_call = cause.class >= CAUSE_BLOCKED && cause.class <= CAUSE_SLEEP;

	cause.key = hash_mix(0, cause.class);
	if (cause.class == CAUSE_DESCHEDULED || cause.class == CAUSE_GC)
		return cause;
	cause.key = hash_mix(cause.key, function_of(trace, cause.own));
	cause.key = hash_mix(cause.key, is_call ? function_of(trace, cause.call) : 0);
	cause.key = hash_mix(cause.key, cause.own ? 0 : cause.site);
	return cause;
}

struct cause
switch_cause(const struct point_context *context, stack_id stack)
{
	const struct trace *trace = context->trace;
	struct landmarks marks = stack_landmarks(context->origins, stack);
	struct cause cause = {
		.class = CAUSE_DESCHEDULED,
		.metric = metric_of_kind(trace, METRIC_OFF_CPU),
		.stack = stack,
		.own = marks.own,
	};

	if (!is_preemption(context->trace, stack)) {
		cause.class = class_of_reason(stack_wait_reason(trace, stack));
		cause.call = telling_call(trace, stack, marks);
		cause.caller = find_caller(context, stack);
		cause.kernel = find_kernel_frame(context, stack, marks.cause);
	}
	return with_key(trace, cause);
}

struct cause
range_cause(const struct point_context *context, const struct track *track, struct range range)
{
	const struct trace *trace = context->trace;
	struct cause cause = { 0 };
	struct tally tally = { 0 };

	if (track)
		tally_samples(trace, track, range, &tally);

	const struct metric *metric = weigh_tally(trace, tally, range);

	if (!metric)
		metric = loop_metric(trace, track);
	if (track && metric) {
		const struct table *samples = &track->samples[metric - trace->metrics.items];

		cause = metric->kind == METRIC_OFF_CPU
				? switch_cause(context, longest_switch(samples, range))
				: running_cause(context, metric, samples, range);
	}
	cause.metric = metric;
	return with_key(trace, cause);
}

bool
is_fellow_worker(const struct track *track, const struct track *other)
{
	return track_is_scheduled(other) && other->group == track->group;
}

static bool
is_most_of(int64_t time, struct range range)
{
	return time > (range.end - range.start) / 2;
}

static void
add_holder(struct cause *cause, const struct track *track, struct range range)
{
	size_t row = slices_dominant(&track->polls, range);

	if (row == track->polls.count || cause->holder_count == MOST_HOLDERS)
		return;

	int64_t time = range_overlap(slice_range(&track->polls, row), range);

	if (is_most_of(time, range))
		cause->holders[cause->holder_count++] = (struct holder){ track, row, time };
}

/* Looks at what a worker was polling at evenly spaced moments. */
static string_id
commonest_site(const struct table *polls, struct range range)
{
	struct map counts = { 0 };
	uint64_t best = 0;
	string_id site = 0;

	for (int probe = 0; probe < QUEUE_PROBES; probe++) {
		size_t row = slices_reaching(polls, window_cell(range, QUEUE_PROBES, probe).start);

		if (row == polls->count || table_get(polls, SLICE_START, row) >= range.end)
			break;

		string_id found = (string_id) table_get(polls, POLL_SITE, row);

		if (count_one(&counts, found) > best) {
			best++;
			site = found;
		}
	}
	map_free(&counts);
	return site;
}

static bool
is_filled_by(const struct table *slices, struct range range)
{
	struct coverage coverage = slices_coverage(slices, range);

	return is_most_of(coverage.time + coverage.unfinished_time, range);
}

static struct cause
queue_cause(const struct trace *trace, const struct point *point)
{
	const struct track *own = point->track;
	struct cause cause = { .class = CAUSE_QUEUED };

	add_holder(&cause, own, point->range);
	if (cause.holder_count == 0 && is_filled_by(&own->polls, point->range)) {
		cause.site = commonest_site(&own->polls, point->range);
		return cause;
	}
	array_each (track, &trace->tracks)
		if (track != own && is_fellow_worker(own, track))
			add_holder(&cause, track, point->range);
	if (cause.holder_count > 0 && cause.holders[0].track == own)
		cause.site = holder_point(cause.holders).site;
	else
		cause = (struct cause){ .class = is_filled_by(&own->parks, point->range)
							 ? CAUSE_PARKED
							 : CAUSE_UNKNOWN };
	return cause;
}

static struct cause
wait_cause(const struct point_context *context, const struct point *point)
{
	const struct table *slices = point_slices(point);
	struct cause cause =
		switch_cause(context, (stack_id) table_get(slices, WAIT_STACK, point->row));

	if (slices == &point->track->waits)
		cause.class = class_of_reason(table_get(slices, WAIT_REASON, point->row));
	else
		cause = (struct cause){ CAUSE_DESCHEDULED, .stack = cause.stack, .own = cause.own };
	return cause;
}

/* The classes that a point's kind settles. */
static enum cause_class
class_of_kind(const struct point_kind *kind)
{
	switch (kind - point_kinds) {
	case POINT_SCHED:
		return CAUSE_DESCHEDULED;
	case POINT_GC_PAUSE:
		return CAUSE_GC;
	case POINT_COMPILE_PAUSE:
		return CAUSE_COMPILING;
	case POINT_DEOPT:
	case POINT_DEOPT_LOOP:
		return CAUSE_DEOPT;
	case POINT_MEGAMORPHIC:
		return CAUSE_MEGAMORPHIC;
	case POINT_DEPRECATED_MAP:
		return CAUSE_DEPRECATED_MAP;
	default:
		return CAUSE_UNKNOWN;
	}
}

struct cause
point_cause(const struct point_context *context, const struct point *point)
{
	const struct trace *trace = context->trace;
	struct cause cause = { .class = class_of_kind(point->kind) };

	if (point->place) {
		cause.stack = point->place;
		cause.own = trace->stacks.nodes.items[point->place].frame;
	} else if (point_slices(point)) {
		cause = wait_cause(context, point);
	} else if (point->kind->place == PLACE_BEFORE) {
		cause = track_is_switched(point->track)
				? (struct cause){ .class = CAUSE_DESCHEDULED }
				: queue_cause(trace, point);
	} else if (point->kind->place == PLACE_THROUGHOUT) {
		cause = range_cause(context, point->track, point->range);
		cause.site = point->site;
		if (class_of_kind(point->kind))
			cause.class = class_of_kind(point->kind);
	}
	return with_key(trace, cause);
}

struct point
holder_point(const struct holder *holder)
{
	bool is_complete =
		table_get(&holder->track->polls, SLICE_STATE, holder->row) == SLICE_COMPLETE;

	return point_at(&point_kinds[is_complete ? POINT_LONG_POLL : POINT_UNFINISHED_POLL],
			holder->track, holder->row);
}

struct cause
point_root_cause(const struct point_context *context, const struct point *point)
{
	struct cause cause = point_cause(context, point);

	if (cause.holder_count == 0)
		return cause;

	struct point poll = holder_point(cause.holders);

	return point_cause(context, &poll);
}
