/* Leaks of tasks and of memory. A service that starts up or takes on load grows too, and then
 * levels off; a leak is growth that is steady and still going on when the range ends. */
#include "analysis/health_checks.h"

#include "analysis/names.h"
#include "analysis/samples.h"

#include <math.h>

enum {
	CELLS = 32,
	PARTS = 4,         /* Steady growth shows in each of this many parts of a window. */
	NARROWEST = 8,     /* The cells of the shortest window. */
	LEAST_TASKS = 100, /* The growth that is worth a warning. */
	LEAST_BYTES = 8 << 20,
	LEAST_SAMPLES = 20, /* Fewer allocations than this are a few large buffers. */
	DEVIATIONS = 4,     /* How far growth must exceed what comings and goings give by chance. */
};

#define SHORTEST_RANGE SECOND

/* How one thing changed in each cell of the range. */
struct growth {
	uint32_t key;
	double changes[CELLS];
	size_t steps[CELLS];
};

struct growths {
	struct range range;
	struct map numbers;
	ARRAY(struct growth) rows;
};

/* The last cells of a growth. */
struct rise {
	double amount;
	size_t steps;
	struct range range;
};

static void
add_change(struct growths *growths, uint32_t key, int64_t time, double change)
{
	if (time < growths->range.start || time > growths->range.end)
		return;

	size_t number = map_number(&growths->numbers, key);
	int cell = (int) (((double) time - (double) growths->range.start) * CELLS /
			  ((double) growths->range.end - (double) growths->range.start));

	cell = MIN(cell, CELLS - 1);
	array_extend(&growths->rows, number + 1);
	growths->rows.items[number].key = key;
	growths->rows.items[number].changes[cell] += change;
	growths->rows.items[number].steps[cell]++;
}

static void
growths_free(struct growths *growths)
{
	map_free(&growths->numbers);
	array_free(&growths->rows);
}

/* The longest window that ends with the range and in which no part grew by less than half its
 * share. Its amount is 0 if there is none. */
static struct rise
steady_rise(const struct growth *growth, struct range range)
{
	for (int width = CELLS; width >= NARROWEST; width -= PARTS) {
		struct rise rise = { .range = { window_cell(range, CELLS, CELLS - width).start,
						range.end } };
		double parts[PARTS] = { 0 }, least = INFINITY;

		for (int i = 0; i < width; i++) {
			parts[i * PARTS / width] += growth->changes[CELLS - width + i];
			rise.steps += growth->steps[CELLS - width + i];
		}
		for (int part = 0; part < PARTS; part++) {
			rise.amount += parts[part];
			least = MIN(least, parts[part]);
		}
		if (least > 0 && least * PARTS * 2 >= rise.amount)
			return rise;
	}
	return (struct rise){ 0 };
}

static double
rise_rate(struct rise rise)
{
	return rise.amount * SECOND / ((double) rise.range.end - (double) rise.range.start);
}

static bool
is_too_brief(struct checkup *checkup)
{
	if (checkup->range.end - checkup->range.start >= SHORTEST_RANGE)
		return false;
	checkup_conclude(checkup, VERDICT_UNKNOWN, "it takes %s to see a trend",
			 format_duration(SHORTEST_RANGE).text);
	return true;
}

static bool
is_outstanding(const struct task *task, string_id site, struct range range)
{
	return task->site == site && task->spawned >= range.start && task->spawned <= range.end &&
	       (task->ended == NONE || task->ended > range.end);
}

/* The application's function in which one of those tasks was last seen awaiting, or 0. */
static function_id
find_awaiting(const struct checkup *checkup, string_id site, struct range range)
{
	const struct trace *trace = checkup->trace;
	struct row_range rows = instants_within(&trace->awaits, range);

	for (size_t row = rows.end; row-- > rows.first;) {
		const struct task *task =
			trace_task(trace, table_get(&trace->awaits, AWAIT_TASK, row));

		if (task && is_outstanding(task, site, range)) {
			stack_id stack = (stack_id) table_get(&trace->awaits, AWAIT_STACK, row);
			frame_id own = stack_landmarks(checkup->context.origins, stack).own;

			return trace->stacks.frames.items[own].function;
		}
	}
	return 0;
}

static void
warn_of_tasks(struct checkup *checkup, string_id site, struct rise rise)
{
	struct finding *finding = checkup_warn(checkup, UNIT_COUNT, (int64_t) rise.amount);
	struct buffer *text = &finding->text;

	buffer_printf(text,
		      "Live tasks%s%s grew by %s after %s, about %s a second, and were still "
		      "growing at the end.",
		      site ? " spawned at " : "", trace_text(checkup->trace, site),
		      format_count(rise.amount).text, checkup_time(checkup, rise.range.start).text,
		      format_count(round(rise_rate(rise))).text);
	finding->site = site;
	finding->view = "tasks";
	finding->selection.range = rise.range;
	if (!site)
		return;
	free(finding->selection.site);
	finding->selection.site = copy_string(trace_text(checkup->trace, site));
	finding->function = find_awaiting(checkup, site, rise.range);
	if (finding->function) {
		buffer_add(text, " The newest was awaiting in ");
		short_name(text, function_name(checkup->trace, finding->function));
		buffer_add(text, ".");
	}
}

static void
follow_sites(const struct checkup *checkup, struct growths *growths)
{
	const struct selection *selection = checkup->selection;

	array_each (task, &checkup->trace->tasks) {
		if ((selection->task && task->id != selection->task) ||
		    (selection->site &&
		     strcmp(selection->site, trace_text(checkup->trace, task->site)) != 0))
			continue;
		add_change(growths, task->site, task->spawned, 1);
		add_change(growths, task->site, task->ended, -1);
	}
}

static void
follow_levels(const struct table *levels, struct growths *growths)
{
	struct row_range rows = instants_within(levels, growths->range);

	for (size_t row = rows.first + 1; row < rows.end; row++) {
		double change = (double) table_get(levels, LEVEL_VALUE, row) -
				(double) table_get(levels, LEVEL_VALUE, row - 1);

		if (change != 0)
			add_change(growths, 0, table_get(levels, LEVEL_TIME, row), change);
	}
}

static bool
has_spawns(const struct trace *trace)
{
	array_each (task, &trace->tasks)
		if (task->spawned != NONE)
			return true;
	return false;
}

void
check_task_leaks(struct checkup *checkup)
{
	const struct counter *live = trace_counter(checkup->trace, COUNTER_TASKS);
	struct growths growths = { .range = checkup->range };

	if (!trace_is_scheduled(checkup->trace) || is_too_brief(checkup))
		return;
	if (has_spawns(checkup->trace))
		follow_sites(checkup, &growths);
	else if (live && live->levels.count > 0)
		follow_levels(&live->levels, &growths);
	else
		checkup_conclude(checkup, VERDICT_UNKNOWN, "spawns were not recorded");
	array_each (growth, &growths.rows) {
		struct rise rise = steady_rise(growth, checkup->range);

		if (rise.amount >= LEAST_TASKS &&
		    rise.amount >= DEVIATIONS * sqrt((double) rise.steps))
			warn_of_tasks(checkup, growth->key, rise);
	}
	checkup_conclude(checkup, VERDICT_FINE, "no steady growth in live tasks");
	growths_free(&growths);
}

struct allocations {
	const struct checkup *checkup;
	struct growths growths;
	struct map owners; /* From a stack to its function, plus one. */
};

/* The application's function that allocated, or else the innermost. */
static function_id
owner_of(struct allocations *allocations, stack_id stack)
{
	uint64_t known = map_get(&allocations->owners, stack);

	if (known)
		return (function_id) (known - 1);

	const struct checkup *checkup = allocations->checkup;
	struct landmarks marks = stack_landmarks(checkup->context.origins, stack);
	function_id owner =
		checkup->trace->stacks.frames.items[marks.own ? marks.own : marks.leaf].function;

	map_put(&allocations->owners, stack, (uint64_t) owner + 1);
	return owner;
}

static void
add_allocations(void *context, const struct sample_batch *batch)
{
	struct allocations *allocations = context;

	for (size_t i = 0; i < batch->count; i++) {
		size_t offset = batch->offsets[i];

		add_change(&allocations->growths,
			   owner_of(allocations, (stack_id) batch->stacks[offset]),
			   table_get(batch->samples, SAMPLE_TIME, batch->first + offset),
			   batch->weights[offset]);
	}
}

static void
warn_of_memory(struct checkup *checkup, const char *metric, function_id function, struct rise rise)
{
	struct finding *finding =
		checkup_warn(checkup, UNIT_BYTES, (int64_t) MIN(rise.amount, 0x1p62));

	if (function)
		short_name(&finding->text, function_name(checkup->trace, function));
	else
		buffer_add(&finding->text, "Unknown code");
	buffer_printf(&finding->text,
		      " allocated about %s after %s that was not freed, at a steady %s a second.",
		      format_bytes(rise.amount).text, checkup_time(checkup, rise.range.start).text,
		      format_bytes(rise_rate(rise)).text);
	finding->function = function;
	finding->selection.range = rise.range;
	free(finding->selection.metric);
	finding->selection.metric = copy_string(metric);
}

void
check_memory_growth(struct checkup *checkup)
{
	const struct metric *metric = metric_of_kind(checkup->trace, METRIC_LIVE);

	if (!metric && trace_is_scheduled(checkup->trace))
		checkup_conclude(checkup, VERDICT_UNKNOWN,
				 "allocations and frees were not recorded");
	if (!metric || is_too_brief(checkup))
		return;

	struct allocations allocations = { checkup, .growths.range = checkup->range };
	struct selection selection = selection_copy(checkup->selection);
	struct sample_tally tally;

	free(selection.metric);
	selection.metric = copy_string(trace_text(checkup->trace, metric->name));
	checkup->failed = !walk_samples(checkup->trace, &selection, add_allocations, &allocations,
					&tally, NULL, checkup->error);
	array_each (growth, &allocations.growths.rows) {
		struct rise rise = steady_rise(growth, checkup->range);

		if (rise.amount >= LEAST_BYTES && rise.steps >= LEAST_SAMPLES)
			warn_of_memory(checkup, selection.metric, growth->key, rise);
	}
	checkup_conclude(checkup, VERDICT_FINE, "no steady growth in live memory");
	selection_free(&selection);
	growths_free(&allocations.growths);
	map_free(&allocations.owners);
}
