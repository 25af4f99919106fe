/* Samples, allocations and counters. */
#include "formats/firefox/profile.h"

#include <math.h>

static const struct {
	const char *name;
	enum unit unit;
	enum metric_kind kind;
} metrics[PROFILE_METRICS] = {
	[SAMPLED] = { "cpu", UNIT_SAMPLES, METRIC_ON_CPU },
	[TRACED] = { "wall", UNIT_NANOSECONDS, METRIC_OTHER },
	[SIZED] = { "size", UNIT_BYTES, METRIC_OTHER },
	[CPU_USED] = { "cpu-time", UNIT_NANOSECONDS, METRIC_OTHER },
	[SCRIPT_ALLOCATED] = { "js-allocations", UNIT_BYTES, METRIC_OTHER },
	[ALLOCATED] = { "native-allocations", UNIT_BYTES, METRIC_OTHER },
	[RETAINED] = { "native-retained-allocations", UNIT_BYTES, METRIC_LIVE },
	[FREED_AT_SITE] = { "native-deallocations-sites", UNIT_BYTES, METRIC_OTHER },
	[FREED_MEMORY] = { "native-deallocations-memory", UNIT_BYTES, METRIC_OTHER },
};

void
declare_metrics(struct profile *profile, struct value meta)
{
	struct value units = member(profile, meta, "sampleUnits");
	double interval = number_or(member(profile, meta, "interval"), 0) * MILLISECOND;

	profile->is_timeless = member_is(profile, units, "time", "bytes");
	profile->cpu_scale = member_is(profile, units, "threadCPUDelta", "µs") ? MICROSECOND : 1;
	for (int i = 0; i < PROFILE_METRICS; i++) {
		struct metric metric = { .name = intern(profile, metrics[i].name),
					 .unit = metrics[i].unit,
					 .kind = metrics[i].kind };

		if (i <= CPU_USED && interval > 0 && !profile->is_timeless)
			metric.interval = whole(interval);
		if (i == CPU_USED &&
		    member_is(profile, units, "threadCPUDelta", "variable CPU cycles")) {
			metric.name = intern(profile, "cpu-cycles");
			metric.unit = UNIT_COUNT;
		}
		profile->metrics[i] = part_metric(profile->part, metric);
	}
}

static void
add_sample(struct thread *thread, enum profile_metric metric, struct sample *sample)
{
	sample->track = thread->track;
	part_add_sample(thread->profile->part, thread->profile->metrics[metric], sample);
}

struct linked_stack
stack_at(struct thread *thread, struct value where, struct value index)
{
	size_t row = row_of(thread->profile, where, index, thread->tables->stacks.count, "stack");

	return row == NO_ROW ? (struct linked_stack){ 0 } : thread->tables->stacks.items[row];
}

/* The same for a sample, whose leaf is where the thread was rather than where it will return. */
static struct linked_stack
sampled_stack_at(struct thread *thread, struct value where, struct value index)
{
	struct profile *profile = thread->profile;
	size_t row = row_of(profile, where, index, thread->tables->stacks.count, "stack");

	if (row == NO_ROW)
		return (struct linked_stack){ 0 };

	struct linked_stack *linked = &thread->tables->stacks.items[row];

	if (!linked->running)
		linked->running = profile->has_return_addresses
					  ? running_stack(profile, linked->stack)
					  : linked->stack;
	return *linked;
}

static void
expect_stack(const struct tables *tables, size_t row)
{
	if (row < tables->stacks.count)
		__builtin_prefetch(&tables->stacks.items[row]);
}

/* A table's times, which are either as they are or each since the last. */
struct times {
	struct cursor absolute, deltas;
	double last;
};

static struct times
times_of(struct profile *profile, struct value table)
{
	return (struct times){ .absolute = column(profile, table, "time"),
			       .deltas = column(profile, table, "timeDeltas") };
}

static double
next_time(struct times *times)
{
	if (cursor_more(&times->deltas))
		return times->last += number_or(cursor_next(&times->deltas), 0);
	return times->last = number_or(cursor_next(&times->absolute), times->last);
}

static enum profile_metric
weight_metric(struct profile *profile, struct value table)
{
	if (member_is(profile, table, "weightType", "tracing-ms"))
		return TRACED;
	if (member_is(profile, table, "weightType", "bytes"))
		return SIZED;
	/* Before there were types of weight, a weight was a duration. */
	return member(profile, table, "duration").kind == VALUE_ARRAY ? TRACED : SAMPLED;
}

static void
weigh(struct sample *sample, enum profile_metric metric, double weight)
{
	sample->weight = whole(metric == TRACED ? weight * MILLISECOND : weight);
	if (metric != TRACED && fabs(weight - (double) sample->weight) < 1)
		sample->fraction = whole((weight - (double) sample->weight) * 1e9);
	if (sample->fraction < 0) {
		sample->weight--;
		sample->fraction += 1000000000;
	}
}

void
read_samples(struct thread *thread)
{
	struct profile *profile = thread->profile;
	struct value table = member(profile, thread->object, "samples");
	struct cursor stacks = column(profile, table, "stack");
	struct cursor later_stacks = cursor_ahead(stacks, ROWS_AHEAD);
	struct cursor weights = column_or(profile, table, "weight", "duration");
	struct cursor cpu_deltas = column(profile, table, "threadCPUDelta");
	struct cursor arguments = column(profile, table, "argumentValues");
	struct times times = times_of(profile, table);
	enum profile_metric metric = weight_metric(profile, table);
	struct traced_values values = { 0 };
	size_t row = 0;

	traced_values_read(&values, thread);
	for (; cursor_more(&stacks) && has_room(profile, row); row++) {
		struct linked_stack linked = sampled_stack_at(thread, table, cursor_next(&stacks));
		double weight = number_or(cursor_next(&weights), 1);
		double cpu = number_or(cursor_next(&cpu_deltas), 0);
		struct value offset = cursor_next(&arguments);
		struct sample sample = { .time = thread_time(thread, next_time(&times)),
					 .stack = linked.running,
					 .idle = linked.is_idle };

		expect_stack(thread->tables, natural(cursor_next(&later_stacks)));
		/* The first covers an unknown time before the profile. */
		if (cpu > 0 && row > 0 && sample.stack) {
			sample.weight = whole(cpu * profile->cpu_scale);
			add_sample(thread, CPU_USED, &sample);
		}
		if (offset.kind == VALUE_NUMBER) {
			sample.arguments = describe_arguments(profile, &values, offset.number);
			sample.entered = 1;
		}
		/* One with no stack weighs nothing, but shows that the calls before it ended. */
		weigh(&sample, metric, sample.stack ? weight : 0);
		add_sample(thread, metric, &sample);
	}
	part_count_records(profile->part, intern(profile, "samples"), row);
	traced_values_free(&values);
}

void
add_script_allocation(struct thread *thread, struct sample sample, string_id class)
{
	struct profile *profile = thread->profile;

	if (class) {
		buffer_printf(&profile->text, "class=%s\n", text_of(profile, class));
		sample.labels = intern_scratch(profile);
	}
	if (sample.stack)
		add_sample(thread, SCRIPT_ALLOCATED, &sample);
}

static void
add_if_stacked(struct thread *thread, enum profile_metric metric, struct sample *sample)
{
	if (sample->stack)
		add_sample(thread, metric, sample);
}

/* An address may be allocated twice with no free recorded between, so each has a key of its own. */
void
add_native_allocation(struct thread *thread, struct sample sample, struct value address)
{
	uint64_t place = (uint64_t) real_to_bits(number_or(address, 0));
	uint64_t latest = map_get(&thread->live, place);

	if (sample.weight == 0)
		return;
	add_if_stacked(thread, sample.weight > 0 ? ALLOCATED : FREED_AT_SITE, &sample);
	if (address.kind != VALUE_NUMBER)
		return;
	if (sample.weight > 0) {
		sample.key = ++thread->profile->allocation_count;
		array_push(&thread->allocations, (struct allocation){ sample.key, sample.stack });
		map_put(&thread->live, place, thread->allocations.count);
		add_if_stacked(thread, RETAINED, &sample);
	} else if (latest) {
		const struct allocation *allocation = &thread->allocations.items[latest - 1];

		map_remove(&thread->live, place);
		part_release(thread->profile->part, sample.time, allocation->key);
		sample.stack = allocation->stack;
		add_if_stacked(thread, FREED_MEMORY, &sample);
	}
}

static void
read_allocation_table(struct thread *thread, const char *name, bool is_script)
{
	struct profile *profile = thread->profile;
	struct value table = member(profile, thread->object, name);
	struct cursor stacks = column(profile, table, "stack");
	struct cursor weights = column_or(profile, table, "weight", "duration");
	struct cursor details = column(profile, table, is_script ? "className" : "memoryAddress");
	struct times times = times_of(profile, table);

	for (size_t row = 0; cursor_more(&stacks) && has_room(profile, row); row++) {
		struct sample sample = {
			.time = thread_time(thread, next_time(&times)),
			.stack = stack_at(thread, table, cursor_next(&stacks)).stack,
			.weight = whole(number_or(cursor_next(&weights), 0)),
		};

		if (is_script)
			add_script_allocation(thread, sample, string_of(cursor_next(&details)));
		else
			add_native_allocation(thread, sample, cursor_next(&details));
	}
}

void
read_allocations(struct thread *thread)
{
	read_allocation_table(thread, "jsAllocations", true);
	read_allocation_table(thread, "nativeAllocations", false);
}

static struct value
counter_samples(const struct profile *profile, struct value counter)
{
	struct value groups = either(member(profile, counter, "sampleGroups"),
				     member(profile, counter, "sample_groups"));

	return member(profile, either(value_item(groups, 0), either(groups, counter)), "samples");
}

static bool
is_accumulated(const struct profile *profile, struct value counter)
{
	struct value display = member(profile, counter, "display");

	if (member(profile, display, "graphType").kind == VALUE_STRING)
		return member_is(profile, display, "graphType", "line-accumulated");
	return member_is(profile, counter, "category", "Memory");
}

static uint32_t
declare_counter(struct profile *profile, struct value counter, struct value pid, bool is_rate)
{
	enum unit unit = UNIT_COUNT;

	if (member_is(profile, counter, "category", "Memory") ||
	    member_is(profile, counter, "category", "Bandwidth"))
		unit = UNIT_BYTES;
	else if (member_is(profile, counter, "name", "processCPU"))
		unit = UNIT_NANOSECONDS;
	buffer_add(&profile->text, text_of(profile, string_of(member(profile, counter, "name"))));
	buffer_add(&profile->text, is_rate ? "/s" : "");
	if (pid.kind != VALUE_NULL) {
		buffer_add(&profile->text, " ");
		append_value(profile, pid, 0);
	}

	uint32_t number = part_counter(profile->part, intern_scratch(profile), unit, COUNTER_OTHER);

	profile->part->counters.items[number].decimals = is_rate && unit == UNIT_COUNT ? 3 : 0;
	return number;
}

/* A count is the change since the one before, so the first says nothing, and neither does the
 * level at which memory began: it is measured from its lowest. */
static double
lowest_sum(struct cursor counts)
{
	double sum = 0, lowest = 0;

	for (cursor_next(&counts); cursor_more(&counts); lowest = MIN(lowest, sum))
		sum += number_or(cursor_next(&counts), 0);
	return lowest;
}

static void
read_counter(struct thread *clock, struct value pid)
{
	struct profile *profile = clock->profile;
	struct value table = counter_samples(profile, clock->object);
	struct cursor counts = column(profile, table, "count");
	struct times times = times_of(profile, table);
	bool is_rate = !is_accumulated(profile, clock->object);

	if (!cursor_more(&counts))
		return;

	uint32_t number = declare_counter(profile, clock->object, pid, is_rate);
	double scale = pow(10, profile->part->counters.items[number].decimals) * SECOND;
	double level = is_rate ? 0 : -lowest_sum(counts);
	int64_t since = thread_time(clock, next_time(&times));

	for (cursor_next(&counts); cursor_more(&counts);) {
		double count = number_or(cursor_next(&counts), 0);
		int64_t time = thread_time(clock, next_time(&times));

		if (!is_rate)
			part_add_level(profile->part, number, since, whole(level));
		level += count;
		if (is_rate && time > since) {
			part_add_level(profile->part, number, since,
				       whole(level * scale / (double) (time - since)));
			level = 0;
		}
		since = time;
	}
	part_add_level(profile->part, number, since, is_rate ? 0 : whole(level));
	part_see_time(profile->part, clock->start);
	part_see_time(profile->part, clock->end);
}

void
read_counters(struct profile *profile, struct value array, double shift, struct value pid)
{
	for (struct cursor counters = value_items(array); cursor_more(&counters);) {
		struct thread clock = { .profile = profile,
					.object = cursor_next(&counters),
					.shift = shift,
					.start = INT64_MAX,
					.end = INT64_MIN };

		read_counter(&clock, either(member(profile, clock.object, "pid"), pid));
	}
}
