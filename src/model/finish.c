#include "model/finish/steps.h"

#include "model/labels.h"

static int
compare_anchors(const void *left, const void *right)
{
	const struct clock_anchor *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->offset, b->offset);
}

static void
gather_times(struct finish *finish)
{
	struct trace *trace = finish->trace;

	trace->start = INT64_MAX;
	trace->end = INT64_MIN;
	array_each (piece, &finish->pieces) {
		if (piece->part->after_loss && trace->start <= trace->end)
			array_push(&finish->losses, trace->end);
		trace->duration = MAX(trace->duration, piece->part->duration);
		trace->start = MIN(trace->start, piece->part->start);
		trace->end = MAX(trace->end, piece->part->end);
		array_each (anchor, &piece->part->anchors)
			array_push(&trace->anchors, *anchor);
	}
	if (trace->start > trace->end)
		trace->start = trace->end = 0;
	array_each (piece, &finish->pieces)
		if (piece->part->origin)
			trace->dropped = trace->start - piece->part->origin;
	array_sort(&trace->anchors, compare_anchors);
}

static void
merge_properties(struct properties *all, struct map *numbers, const struct properties *more,
		 const string_id *strings)
{
	array_each (own, more) {
		size_t number = map_number(numbers, strings[own->key]);

		array_extend(all, number + 1);
		all->items[number] = (struct property){ strings[own->key], strings[own->value] };
	}
}

static void
gather_facts(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct map properties = { 0 }, sources = { 0 }, categories = { 0 }, records = { 0 };
	struct map builds = { 0 };

	array_each (piece, &finish->pieces) {
		const string_id *strings = piece->strings;

		merge_properties(&trace->properties, &properties, &piece->part->properties,
				 strings);
		merge_properties(&trace->sources, &sources, &piece->part->sources, strings);
		merge_properties(&trace->categories, &categories, &piece->part->categories,
				 strings);
		merge_properties(&trace->build_ids, &builds, &piece->part->build_ids, strings);
		array_each (own, &piece->part->records) {
			size_t number = map_number(&records, strings[own->name]);

			array_extend(&trace->records, number + 1);
			trace->records.items[number].name = strings[own->name];
			trace->records.items[number].count += own->count;
		}
		array_each (notice, &piece->part->notices)
			array_push(&trace->notices, copy_string(*notice));
		trace->lost_data |= piece->part->lost_data;
		trace->lacks_names |= piece->part->lacks_names;
		trace->integrity = MAX(trace->integrity, piece->part->integrity);
	}
	map_free(&properties);
	map_free(&sources);
	map_free(&categories);
	map_free(&builds);
	map_free(&records);
}

static void
name_or_schedule(void *context, size_t item)
{
	if (item == 0)
		finish_stacks(context);
	else
		finish_schedule(context, item - 1);
}

/* These write to separate parts of the trace. The longest go first. */
static void (*const independent_steps[])(struct finish *finish) = {
	finish_spans,
	finish_tasks,
	finish_samples,
	finish_events,
};

static void
run_independent_step(void *context, size_t item)
{
	independent_steps[item](context);
}

static void
add_task_change(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct counter *change = &finish->task_change;

	if (change->levels.count == 0 || trace_counter(trace, COUNTER_TASKS)) {
		table_free(&change->levels);
		return;
	}
	change->name = strings_add(&trace->strings, "task change");
	change->kind = COUNTER_TASK_CHANGE;
	array_push(&trace->counters, *change);
}

static void
join_poll_columns(struct finish *finish)
{
	for (size_t number = 0; number < finish->trace->tracks.count; number++) {
		struct table *polls = &finish->trace->tracks.items[number].polls;

		table_join(polls, &finish->tracks.items[number].poll_waits);
		table_join(polls, &finish->tracks.items[number].poll_samples);
	}
}

static void
finish_free(struct finish *finish)
{
	array_each (source, &finish->types)
		free(source->columns);
	array_each (work, &finish->tracks) {
		array_free(&work->sources);
		array_free(&work->bindings);
	}
	array_each (piece, &finish->pieces) {
		part_free(piece->part);
		free(piece->strings);
		free(piece->stacks);
		free(piece->tracks);
		for (int role = 0; role < ROLES; role++)
			free(piece->links[role]);
	}
	array_free(&finish->types);
	array_free(&finish->tracks);
	array_free(&finish->pieces);
	array_free(&finish->losses);
}

struct trace *
finish_trace(struct part *const *parts, size_t count, const struct progress *progress)
{
	struct trace *trace = trace_retain(allocate(1, sizeof(*trace)));
	struct finish finish = { .trace = trace, .progress = progress };

	for (size_t i = 0; i < count; i++) {
		part_seal(parts[i]);
		array_push(&finish.pieces, (struct piece){ .part = parts[i] });
	}
	finish_strings(&finish);
	gather_times(&finish);
	gather_facts(&finish);
	finish_tracks(&finish);
	finish_event_types(&finish);
	parallel_for(trace->tracks.count + 1, name_or_schedule, &finish);
	finish_threads(&finish);
	parallel_for(COUNT_OF(independent_steps), run_independent_step, &finish);
	finish_switches(&finish);
	finish_waits(&finish);
	finish_task_time(&finish);
	finish_stretches(&finish);
	join_poll_columns(&finish);
	add_task_change(&finish);
	if (!is_cancelled(progress))
		index_labels(trace, trace);
	finish_free(&finish);
	if (!is_cancelled(progress))
		return trace;
	trace_release(trace);
	return NULL;
}
