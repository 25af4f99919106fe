#include "model/trace.h"

#include "model/grouping.h"
#include "model/labels.h"

struct trace *
trace_retain(struct trace *trace)
{
	atomic_fetch_add(&trace->references, 1);
	return trace;
}

void
track_free(struct track *track, size_t metric_count)
{
	table_free(&track->polls);
	table_free(&track->parks);
	table_free(&track->actives);
	table_free(&track->runs);
	table_free(&track->preemptions);
	table_free(&track->waits);
	table_free(&track->gaps);
	table_free(&track->queue);
	for (size_t i = 0; i < metric_count; i++)
		table_free(&track->samples[i]);
	free(track->samples);
	for (size_t i = 0; track->stretches && i < metric_count; i++)
		table_free(&track->stretches[i]);
	free(track->stretches);
}

static void
free_tables(struct trace *trace)
{
	array_each (track, &trace->tracks)
		track_free(track, trace->metrics.count);
	array_each (counter, &trace->counters)
		table_free(&counter->levels);
	array_each (type, &trace->event_types) {
		array_free(&type->fields);
		table_free(&type->rows);
	}
	table_free(&trace->wakes);
	table_free(&trace->awaits);
	table_free(&trace->span_entries);
}

void
trace_release(struct trace *trace)
{
	if (!trace || atomic_fetch_sub(&trace->references, 1) > 1)
		return;
	if (trace->ungrouped) {
		grouping_free(trace);
		return;
	}
	if (trace->baseline) {
		trace->baseline->strings = (struct strings){ 0 };
		trace->baseline->stacks = (struct stacks){ 0 };
		share_labels(trace->baseline, &(struct trace){ 0 });
	}
	trace_release(trace->baseline);
	free_tables(trace);
	array_each (notice, &trace->notices)
		free(*notice);
	array_each (file, &trace->files)
		free(*file);
	array_free(&trace->notices);
	array_free(&trace->files);
	array_free(&trace->extents);
	array_free(&trace->anchors);
	array_free(&trace->runners);
	array_free(&trace->properties);
	array_free(&trace->sources);
	array_free(&trace->build_ids);
	array_free(&trace->labels);
	array_free(&trace->label_lists);
	map_free(&trace->label_sets);
	array_free(&trace->categories);
	array_free(&trace->records);
	array_free(&trace->metrics);
	array_free(&trace->tracks);
	array_free(&trace->counters);
	array_free(&trace->event_types);
	array_free(&trace->tasks);
	index_free(&trace->task_index);
	stacks_free(&trace->stacks);
	strings_free(&trace->strings);
	free(trace->title);
	free(trace);
}

const struct task *
trace_task(const struct trace *trace, int64_t id)
{
	struct probe probe = index_probe(&trace->task_index, task_hash(id));

	for (uint32_t number; (number = index_next(&trace->task_index, &probe));)
		if (trace->tasks.items[number - 1].id == id)
			return &trace->tasks.items[number - 1];
	return NULL;
}

int
track_key_compare(struct track_key a, struct track_key b)
{
	if (a.kind != b.kind)
		return COMPARE(a.kind, b.kind);
	return a.process != b.process ? COMPARE(a.process, b.process) : COMPARE(a.id, b.id);
}

static int
compare_key_to_track(const void *key, const void *track)
{
	return track_key_compare(*(const struct track_key *) key,
				 ((const struct track *) track)->key);
}

const struct track *
trace_track(const struct trace *trace, struct track_key key)
{
	if (trace->tracks.count == 0)
		return NULL;
	return bsearch(&key, trace->tracks.items, trace->tracks.count, sizeof(struct track),
		       compare_key_to_track);
}

const struct metric *
trace_metric(const struct trace *trace, const char *name)
{
	array_each (metric, &trace->metrics)
		if (strcmp(trace_text(trace, metric->name), name) == 0)
			return metric;
	return NULL;
}

const struct counter *
trace_counter(const struct trace *trace, enum counter_kind kind)
{
	array_each (counter, &trace->counters)
		if (counter->kind == kind)
			return counter;
	return NULL;
}

/* The offset of the last anchor at or before `moment`, or else of the first. */
static int64_t
clock_offset(const struct trace *trace, int64_t moment, bool is_wall_time)
{
	const struct clock_anchor *anchors = trace->anchors.items;
	size_t low = 0, high = trace->anchors.count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (anchors[middle].time + (is_wall_time ? anchors[middle].offset : 0) <= moment)
			low = middle;
		else
			high = middle;
	}
	return anchors[low].offset;
}

int64_t
trace_wall_time(const struct trace *trace, int64_t time)
{
	return trace->anchors.count > 0 ? time + clock_offset(trace, time, false) : NONE;
}

int64_t
trace_time_at(const struct trace *trace, int64_t wall_time)
{
	return trace->anchors.count > 0 ? wall_time - clock_offset(trace, wall_time, true) : NONE;
}

size_t
slices_reaching(const struct table *slices, int64_t time)
{
	size_t row = table_search(slices, SLICE_START, time);

	return row > 0 && slice_end(slices, row - 1) >= time ? row - 1 : row;
}

void
trace_confine(struct trace *trace)
{
	if (!trace->is_excerpt)
		return;
	trace->dropped += trace->excerpt_start - trace->start;
	trace->start = trace->excerpt_start;
	trace->end = trace->excerpt_end;
}
