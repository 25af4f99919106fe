#include "analysis/cause.h"

#include "analysis/names.h"
#include "analysis/point_waits.h"
#include "model/vm.h"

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

/* Whether there are CPU samples, and not so few that most of the ticks are missing. */
static bool
is_well_sampled(const struct trace *trace, struct tally tally, struct range range)
{
	const struct metric *on_cpu = metric_of_kind(trace, METRIC_ON_CPU);

	return tally.on_cpu > 0 &&
	       (on_cpu->interval == 0 ||
		tally.on_cpu + 1 >= (range.end - range.start) / 2 / on_cpu->interval);
}

/* A stray CPU sample does not outweigh a context switch. */
static const struct metric *
weigh_tally(const struct trace *trace, struct tally tally, struct range range)
{
	if (tally.off_cpu > 0 && !is_well_sampled(trace, tally, range))
		return metric_of_kind(trace, METRIC_OFF_CPU);
	return tally.on_cpu > 0 ? metric_of_kind(trace, METRIC_ON_CPU) : NULL;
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

	size_t after = table_search(samples, SAMPLE_TIME,
				    window_cell(range, MOST_SAMPLES_READ, (int) probe).start + 1);

	return MAX(after, 1) - 1;
}

/* The part of a stack that ends in `frame`, or 0. */
static stack_id
stack_at(const struct trace *trace, stack_id stack, frame_id frame)
{
	while (stack && trace->stacks.nodes.items[stack].frame != frame)
		stack = trace->stacks.nodes.items[stack].parent;
	return stack;
}

/* The nearest other function of the application's above its innermost. */
static frame_id
own_caller(const struct point_context *context, stack_id stack, frame_id own)
{
	const struct trace *trace = context->trace;
	const struct stack *nodes = trace->stacks.nodes.items;

	stack = stack_at(trace, stack, own);
	while (stack && (frame_origin(context, nodes[stack].frame) != ORIGIN_OWN ||
			 function_of(trace, nodes[stack].frame) == function_of(trace, own)))
		stack = nodes[stack].parent;
	return nodes[stack].frame;
}

/* A sample, and the keys under which it is counted: each is narrower than the one before. */
struct witness {
	stack_id stack;
	struct landmarks marks;
	frame_id caller;
	uint64_t keys[3];
};

static struct witness
hear_witness(const struct point_context *context, stack_id stack, struct map *counts)
{
	struct witness witness = { stack, .marks = stack_landmarks(context->origins, stack) };
	uint64_t key = 0;

	witness.caller = own_caller(context, stack, witness.marks.own);

	const frame_id frames[] = { witness.marks.own, witness.caller, witness.marks.leaf };

	for (size_t i = 0; i < COUNT_OF(frames); i++) {
		key = witness.keys[i] = hash_mix(key, function_of(context->trace, frames[i]));
		map_put(counts, key, map_get(counts, key) + 1);
	}
	return witness;
}

/* Takes the commonest application function, then its commonest caller, then leaf. */
static void
choose_witness(const struct witness *witnesses, size_t count, const struct map *counts,
	       struct cause *cause)
{
	uint64_t best = 0;

	for (const struct witness *witness = witnesses; witness < witnesses + count; witness++) {
		struct landmarks marks = witness->marks;
		uint64_t score = 0;

		for (size_t i = 0; i < COUNT_OF(witness->keys); i++)
			score = score << 16 | map_get(counts, witness->keys[i]);
		if (score <= best)
			continue;
		best = score;
		cause->stack = witness->stack;
		cause->own = marks.own;
		cause->caller = witness->caller;
		cause->call = marks.leaf == marks.own ? 0 : marks.call ? marks.call : marks.leaf;
		cause->share = (double) map_get(counts, witness->keys[0]) / (double) count;
	}
}

static struct cause
typical_cause(const struct point_context *context, const struct metric *metric,
	      const struct table *samples, struct range range)
{
	struct row_range rows = instants_within(samples, range);
	struct witness witnesses[MOST_SAMPLES_READ];
	struct map counts = { 0 };
	size_t count = 0, collecting = 0;

	for (size_t probe = 0, row;
	     probe < MOST_SAMPLES_READ &&
	     (row = probed_row(metric, samples, range, rows, probe)) < rows.end;
	     probe++) {
		if (table_get(samples, SAMPLE_IDLE, row))
			continue;
		if (table_get(samples, SAMPLE_STATE, row) == VM_COLLECTING)
			collecting++;
		else
			witnesses[count++] = hear_witness(
				context, (stack_id) table_get(samples, SAMPLE_STACK, row), &counts);
	}

	struct cause cause = { collecting > count ? CAUSE_GC : CAUSE_ON_CPU, .metric = metric };

	choose_witness(witnesses, count, &counts, &cause);
	cause.share *= (double) count / (double) MAX(count + collecting, 1);
	map_free(&counts);
	return cause;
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
		cause.class = class_of_reason(cached_wait_reason(context->origins, stack));
		cause.call = telling_call(trace, stack, marks);
		cause.caller = find_caller(context, stack);
		cause.kernel = find_kernel_frame(context, stack, marks.cause);
	}
	return with_key(trace, cause);
}

static const struct table *
samples_of(const struct trace *trace, const struct track *track, const struct metric *metric)
{
	return &track->samples[metric - trace->metrics.items];
}

struct cause
running_cause(const struct point_context *context, const struct track *track, struct range range)
{
	const struct trace *trace = context->trace;
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);

	if (!track || track_samples(trace, track, metric, range) == 0)
		metric = loop_metric(trace, track);
	if (!track || !metric)
		return with_key(trace, (struct cause){ 0 });
	return with_key(trace,
			typical_cause(context, metric, samples_of(trace, track, metric), range));
}

enum cpu_bound
bound_on_cpu(const struct track *track, struct range range)
{
	const struct table *actives = &track->actives;
	size_t row = slices_reaching(actives, range.end);
	int64_t half = (range.end - range.start) / 2;

	if (row == actives->count || table_get(actives, SLICE_START, row) > range.start)
		return CPU_UNCERTAIN;

	int64_t off = table_get(actives, ACTIVE_OFF_CPU, row);

	if (off == NONE)
		return CPU_UNCERTAIN;
	if (off < half)
		return MOSTLY_ON_CPU;
	return table_get(actives, SLICE_DURATION, row) - off < half ? MOSTLY_OFF_CPU
								    : CPU_UNCERTAIN;
}

/* A worker's CPU clock overrules its samples, which are few. */
struct cause
range_cause(const struct point_context *context, const struct track *track, struct range range)
{
	const struct trace *trace = context->trace;
	struct tally tally = { 0 };

	if (!track)
		return running_cause(context, track, range);
	tally_samples(trace, track, range, &tally);

	enum cpu_bound bound = bound_on_cpu(track, range);
	bool ran = bound == CPU_UNCERTAIN ? is_well_sampled(trace, tally, range)
					  : bound == MOSTLY_ON_CPU;

	if (!ran && tally.off_cpu > 0)
		return switch_cause(
			context, longest_switch(samples_of(trace, track,
							   metric_of_kind(trace, METRIC_OFF_CPU)),
						range));

	struct cause cause = running_cause(context, track, range);

	if (track_is_scheduled(track))
		cause.class = ran ? CAUSE_ON_CPU : CAUSE_UNKNOWN;
	return with_key(trace, cause);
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
		/* A sample at the edge of a collection says nothing of it. */
		if (point->kind == &point_kinds[POINT_GC_PAUSE])
			cause = (struct cause){ .metric = cause.metric };
		cause.site = point->site;
		if (class_of_kind(point->kind))
			cause.class = class_of_kind(point->kind);
	}
	return with_key(trace, cause);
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
