/* Whether there was more work than workers or CPUs to do it. */
#include "analysis/health_checks.h"

#include "base/sums.h"
#include "model/vm.h"

enum {
	DEEP_QUEUE = 100,
	UNEVEN_RATIO = 3,
	BUSY_PERCENT = 50, /* Below it, a runtime keeps work on few workers by design. */
	SATURATED_PERCENT = 90,
	LEAST_COUNT = 100, /* Of polls or samples, for a share to mean anything. */
	LEAST_PERIODS = 10,
	OFF_CPU_PERCENT = 10,    /* Of a worker's active periods. */
	CPU_WAIT_PERCENT = 25,   /* Of the time that was spent running. */
	COLLECTING_PERCENT = 20, /* Of an isolate's busy samples. */
};

#define LONG_CPU_WAIT MILLISECOND /* Any wake takes the kernel a little time. */
#define LEAST_CPU_WAIT (20 * MILLISECOND)

static double
percent(int64_t part, int64_t whole)
{
	return whole > 0 ? 100 * (double) part / (double) whole : 0;
}

static bool
is_selected_worker(const struct checkup *checkup, const struct track *track)
{
	return track_is_scheduled(track) && selection_has_track(checkup->selection, track);
}

/* From the last reading before `peak` that was not deep, to the first such after it. */
static struct range
deep_stretch(const struct table *levels, size_t peak)
{
	size_t first = peak, last = peak;

	while (first > 0 && table_get(levels, LEVEL_VALUE, first) > DEEP_QUEUE)
		first--;
	while (last + 1 < levels->count && table_get(levels, LEVEL_VALUE, last) > DEEP_QUEUE)
		last++;
	return (struct range){ table_get(levels, LEVEL_TIME, first),
			       table_get(levels, LEVEL_TIME, last) };
}

/* The site that spawned most tasks in `range`, and how many. */
static string_id
busiest_site(const struct trace *trace, struct range range, uint64_t *most)
{
	struct map counts = { 0 };
	string_id busiest = 0;

	*most = 0;
	array_each (task, &trace->tasks) {
		if (task->spawned < range.start || task->spawned > range.end)
			continue;

		uint64_t count = map_get(&counts, task->site) + 1;

		map_put(&counts, task->site, count);
		if (count > *most) {
			*most = count;
			busiest = task->site;
		}
	}
	map_free(&counts);
	return busiest;
}

static void
warn_of_queue(struct checkup *checkup, const struct table *levels, int64_t peak)
{
	struct row_range rows = instants_within(levels, checkup->range);
	size_t row = table_find(levels, LEVEL_VALUE, rows.first, rows.end, peak - 1);
	struct finding *finding = checkup_warn(checkup, UNIT_COUNT, peak);
	uint64_t spawned;

	if (row == rows.end) /* It was in force when the range began. */
		row = rows.first - 1;

	struct range stretch = deep_stretch(levels, row);
	int64_t time = table_get(levels, LEVEL_TIME, row);
	string_id site =
		busiest_site(checkup->trace, (struct range){ stretch.start, time }, &spawned);

	buffer_printf(&finding->text,
		      "The global queue reached %s tasks at %s, and was over %d for up to %s.",
		      format_count((double) peak).text, checkup_time(checkup, time).text,
		      DEEP_QUEUE, format_duration(stretch.end - stretch.start).text);
	if (table_get(levels, LEVEL_VALUE, levels->count - 1) > DEEP_QUEUE &&
	    stretch.end == table_get(levels, LEVEL_TIME, levels->count - 1))
		buffer_add(&finding->text, " It had not drained by the end.");
	if (site && spawned * 2 > (uint64_t) peak) {
		buffer_printf(&finding->text, " %s tasks were spawned at %s as it filled.",
			      format_count((double) spawned).text,
			      trace_text(checkup->trace, site));
		finding->site = site;
	}
	finding->selection.range = stretch;
}

void
check_queue(struct checkup *checkup)
{
	const struct counter *queue = trace_counter(checkup->trace, COUNTER_QUEUE);
	int64_t peak = queue ? levels_peak(&queue->levels, checkup->range) : NONE;

	if (peak > DEEP_QUEUE)
		warn_of_queue(checkup, &queue->levels, peak);
	else if (peak != NONE)
		checkup_conclude(checkup, VERDICT_FINE, "at most %s in the global queue",
				 format_count((double) peak).text);
	else if (trace_is_scheduled(checkup->trace))
		checkup_conclude(checkup, VERDICT_UNKNOWN, "the global queue was not recorded");
}

/* The workers of one runtime, which share their work with no others. */
struct runtime {
	const struct track *busiest, *idlest;
	double most, least; /* The percentage of the range that those two spent in polls. */
	int64_t polls;
};

static void
add_worker(struct runtime *runtime, const struct track *track, struct range range)
{
	struct coverage polls = slices_coverage(&track->polls, range);
	double busy = percent(polls.time + polls.unfinished_time, range.end - range.start);

	if (!runtime->busiest || busy > runtime->most) {
		runtime->busiest = track;
		runtime->most = busy;
	}
	if (!runtime->idlest || busy < runtime->least) {
		runtime->idlest = track;
		runtime->least = busy;
	}
	runtime->polls += polls.count;
}

static void
judge_runtime(struct checkup *checkup, const struct runtime *runtime)
{
	const struct trace *trace = checkup->trace;
	const char *name = trace_text(trace, runtime->busiest->group);

	if (runtime->polls < LEAST_COUNT)
		return;
	if (runtime->least > SATURATED_PERCENT)
		buffer_printf(&checkup_warn(checkup, UNIT_COUNT, (int64_t) runtime->least)->text,
			      "Every worker%s%s was busy for at least %.0f%% of the time.",
			      *name ? " of " : "", name, runtime->least);
	else if (runtime->most > BUSY_PERCENT && runtime->most > UNEVEN_RATIO * runtime->least)
		buffer_printf(&checkup_warn(checkup, UNIT_COUNT, (int64_t) runtime->most)->text,
			      "The work was uneven: %s was busy for %.0f%% of the time, and %s for "
			      "%.0f%%.",
			      track_label(trace, runtime->busiest).text, runtime->most,
			      track_label(trace, runtime->idlest).text, runtime->least);
}

void
check_workers(struct checkup *checkup)
{
	ARRAY(struct runtime) runtimes = { 0 };
	struct map numbers = { 0 };
	double most = 0;

	array_each (track, &checkup->trace->tracks) {
		if (!is_selected_worker(checkup, track))
			continue;

		size_t number = map_number(&numbers, track->group);

		array_extend(&runtimes, number + 1);
		add_worker(&runtimes.items[number], track, checkup->range);
	}
	array_each (runtime, &runtimes) {
		judge_runtime(checkup, runtime);
		most = MAX(most, runtime->most);
	}
	if (runtimes.count > 0)
		checkup_conclude(checkup, VERDICT_FINE, "the busiest worker was %.*f%% busy",
				 most < 10, most);
	array_free(&runtimes);
	map_free(&numbers);
}

/* How long tracks that had work to do went without a CPU. */
struct starvation {
	int64_t running, waiting, worst_waiting;
	const struct track *worst;
	bool is_known;
};

static void
add_starvation(struct starvation *sum, const struct track *track, int64_t running, int64_t waiting)
{
	sum->is_known = true;
	sum->running = saturating_add(sum->running, running);
	sum->waiting = saturating_add(sum->waiting, waiting);
	if (waiting > sum->worst_waiting) {
		sum->worst = track;
		sum->worst_waiting = waiting;
	}
}

/* The sum of a column's values that exceed `floor`. */
static int64_t
sum_above(const struct table *table, int column, struct row_range rows, int64_t floor)
{
	int64_t sum = 0;

	for (size_t row = rows.first;
	     (row = table_find(table, column, row, rows.end, floor)) < rows.end; row++)
		sum = saturating_add(sum, table_get(table, column, row));
	return sum;
}

static void
weigh_starvation(const struct checkup *checkup, const struct track *track, struct starvation *sum)
{
	struct row_range parks = slices_within(&track->parks, checkup->range);

	if (track_is_switched(track)) {
		struct thread_states states = thread_states(track, checkup->range, false);
		struct row_range waits = slices_within(&track->waits, checkup->range);

		add_starvation(sum, track, states.running,
			       states.preempted +
				       sum_above(&track->waits, WAIT_DELAY, waits, LONG_CPU_WAIT));
	} else if (table_max(&track->parks, PARK_WAIT, parks.first, parks.end) > 0) {
		add_starvation(sum, track, slices_coverage(&track->polls, checkup->range).time,
			       sum_above(&track->parks, PARK_WAIT, parks, LONG_CPU_WAIT));
	}
}

/* Returns whether the worker's time on the CPU is known. */
static bool
judge_actives(struct checkup *checkup, const struct track *track, int64_t *stalled, int64_t *all)
{
	const struct point_kind *kind = &point_kinds[POINT_OFF_CPU_ACTIVE];
	const struct settings *settings = checkup->context.settings;
	const struct table *actives = &track->actives;
	struct row_range rows = slices_within(actives, checkup->range);

	for (size_t row = rows.first;
	     (row = table_find(actives, kind->gate, row, rows.end,
			       point_threshold(kind, settings))) < rows.end;
	     row++)
		*stalled += point_qualifies(kind, track, row, settings);
	*all += (int64_t) (rows.end - rows.first);
	return table_max(actives, ACTIVE_OFF_CPU, rows.first, rows.end) != NONE;
}

void
check_cpu_contention(struct checkup *checkup)
{
	const struct trace *trace = checkup->trace;
	bool has_workers = trace_is_scheduled(trace);
	struct starvation sum = { 0 };
	int64_t stalled = 0, periods = 0;

	array_each (track, &trace->tracks) {
		if (!selection_has_track(checkup->selection, track))
			continue;
		weigh_starvation(checkup, track, &sum);
		if (track_is_scheduled(track))
			sum.is_known |= judge_actives(checkup, track, &stalled, &periods);
	}
	if (sum.waiting > LEAST_CPU_WAIT && percent(sum.waiting, sum.running) > CPU_WAIT_PERCENT)
		buffer_printf(&checkup_warn(checkup, UNIT_NANOSECONDS, sum.waiting)->text,
			      "%s with work to do waited %s for a CPU, and ran for %s. %s waited "
			      "longest, %s.",
			      has_workers ? "Workers" : "Threads",
			      format_duration(sum.waiting).text, format_duration(sum.running).text,
			      track_label(trace, sum.worst).text,
			      format_duration(sum.worst_waiting).text);
	if (stalled >= LEAST_PERIODS && percent(stalled, periods) > OFF_CPU_PERCENT)
		buffer_printf(&checkup_warn(checkup, UNIT_COUNT, stalled)->text,
			      "In %s of their %s active periods, workers were mostly off the CPU: "
			      "preempted, throttled or blocked.",
			      format_count((double) stalled).text,
			      format_count((double) periods).text);
	if (sum.is_known)
		checkup_conclude(checkup, VERDICT_FINE, "%s seldom lacked a CPU",
				 has_workers ? "workers" : "threads");
	else if (has_workers)
		checkup_conclude(checkup, VERDICT_UNKNOWN, "workers' CPU times were not recorded");
	else if (scheduling_lack(trace))
		checkup_conclude(checkup, VERDICT_UNKNOWN, "%s", scheduling_lack(trace));
}

void
check_collecting(struct checkup *checkup)
{
	const struct trace *trace = checkup->trace;
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);
	int64_t busy = 0, collecting = 0;

	if (!metric || !trace_is_vm(trace))
		return;
	array_each (track, &trace->tracks) {
		const struct table *samples = &track->samples[metric - trace->metrics.items];
		struct row_range rows = instants_within(samples, checkup->range);

		if (!selection_has_track(checkup->selection, track))
			continue;
		busy += track_samples(trace, track, metric, checkup->range);
		for (size_t row = rows.first; row < rows.end; row++)
			collecting += table_get(samples, SAMPLE_STATE, row) == VM_COLLECTING;
	}
	if (busy < LEAST_COUNT)
		checkup_conclude(checkup, VERDICT_UNKNOWN, "there are too few samples");
	else if (percent(collecting, busy) > COLLECTING_PERCENT)
		buffer_printf(&checkup_warn(checkup, UNIT_SAMPLES, collecting)->text,
			      "Collecting garbage took %.0f%% of the time that was not idle.",
			      percent(collecting, busy));
	else
		checkup_conclude(checkup, VERDICT_FINE,
				 "collecting garbage took %.0f%% of the work",
				 percent(collecting, busy));
}
