/* Pairs the entries and exits of spans by id alone, since a span may move between workers. */
#include "model/finish/steps.h"

struct open_span {
	int64_t id;
	uint32_t type;
	uint32_t depth; /* How many entries are awaiting their exits. */
	int64_t entered, entered_track;
	int64_t *row; /* Its row so far, in room for the widest type. */
};

struct pairing {
	struct finish *finish;
	struct merge merge;
	ARRAY(const struct type_source *) sources; /* The closes are merged after these. */
	struct map slots; /* From an id to its place in `spans`, plus one. */
	ARRAY(struct open_span) spans;
	ARRAY(size_t) vacant;
	size_t *poll_cursors;
	size_t widest;
	int64_t count;
};

static struct open_span *
find_span(const struct pairing *pairing, int64_t id)
{
	size_t slot = id == NONE ? 0 : map_get(&pairing->slots, (uint64_t) id);

	return slot ? &pairing->spans.items[slot - 1] : NULL;
}

static void
leave(struct pairing *pairing, struct open_span *span, int64_t time)
{
	int64_t duration = MAX(time - span->entered, 0);

	table_append(&pairing->finish->trace->span_entries, span->entered, duration,
		     span->entered_track, span->row[SPAN_NUMBER]);
	span->row[SPAN_ACTIVE] += duration;
	span->row[EVENT_DURATION] = span->entered + duration - span->row[EVENT_TIME];
	span->depth = 0;
}

static void
close_span(struct pairing *pairing, struct open_span *span, int64_t time)
{
	struct table *rows = &pairing->finish->trace->event_types.items[span->type].rows;

	span->row[SPAN_STATE] = span->depth > 0 ? SLICE_OPEN : SLICE_COMPLETE;
	if (span->depth > 0)
		leave(pairing, span, time);
	memcpy(table_add_row(rows), span->row, (size_t) rows->width * sizeof(*span->row));
	span->row[EVENT_TIME] = NONE;
	array_push(&pairing->vacant, (size_t) (span - pairing->spans.items));
	map_remove(&pairing->slots, (uint64_t) span->id);
}

/* Gives up the slots too, so that many losses do not each cost as much as the busiest time. */
static void
close_all(struct pairing *pairing, int64_t time)
{
	array_each (span, &pairing->spans) {
		if (span->row[EVENT_TIME] != NONE)
			close_span(pairing, span, time);
		free(span->row);
	}
	pairing->spans.count = pairing->vacant.count = 0;
}

static struct open_span *
vacant_span(struct pairing *pairing)
{
	if (pairing->vacant.count > 0)
		return &pairing->spans.items[pairing->vacant.items[--pairing->vacant.count]];
	array_push(&pairing->spans,
		   (struct open_span){ .row = allocate(pairing->widest, sizeof(int64_t)) });
	return array_last(&pairing->spans);
}

static int64_t
task_running(struct pairing *pairing, int64_t track, int64_t time)
{
	if (track == NONE)
		return 0;

	const struct table *polls = &pairing->finish->trace->tracks.items[track].polls;
	int64_t poll = poll_holding(polls, &pairing->poll_cursors[track], time);

	return poll == NONE ? 0 : table_get(polls, POLL_TASK, (size_t) poll);
}

static struct open_span *
open_span(struct pairing *pairing, const struct type_source *source, int64_t id)
{
	const struct merge *merge = &pairing->merge;
	struct open_span *span = vacant_span(pairing);
	const struct open_span *parent = find_span(pairing, merge_get(merge, SPAN_PARENT));
	int64_t *row = span->row, task = merge_get(merge, EVENT_TASK);

	*span = (struct open_span){ .id = id, .type = source->target, .row = row };
	for (size_t column = SPAN_FIELDS; column < pairing->widest; column++)
		row[column] = NONE;
	row[EVENT_TIME] = merge->key;
	row[EVENT_NAME] = source->piece->strings[merge_get(merge, EVENT_NAME)];
	row[EVENT_TRACK] = piece_track(source->piece, merge_get(merge, EVENT_TRACK));
	row[EVENT_TASK] = task ? task : task_running(pairing, row[EVENT_TRACK], merge->key);
	row[SPAN_NUMBER] = pairing->count++;
	row[SPAN_PARENT] = parent ? parent->row[SPAN_NUMBER] : NONE;
	row[EVENT_DURATION] = row[SPAN_ACTIVE] = 0;
	copy_fields(source, merge, row);
	if (id != NONE)
		map_put(&pairing->slots, (uint64_t) id, (size_t) (span - pairing->spans.items) + 1);
	return span;
}

static struct open_span *
enter(struct pairing *pairing, const struct type_source *source, int64_t id)
{
	const struct merge *merge = &pairing->merge;
	struct open_span *span = find_span(pairing, id);

	/* Where closes are not recorded, an id that returns under another name is a new span. */
	if (span &&
	    (span->type != source->target ||
	     span->row[EVENT_NAME] != source->piece->strings[merge_get(merge, EVENT_NAME)])) {
		close_span(pairing, span, merge->key);
		span = NULL;
	}
	if (!span)
		span = open_span(pairing, source, id);
	if (span->depth++ == 0) {
		/* A visit on another thread may have lasted into this one. */
		span->entered = MAX(merge->key, span->row[EVENT_TIME] + span->row[EVENT_DURATION]);
		span->entered_track = piece_track(source->piece, merge_get(merge, EVENT_TRACK));
	}
	return span;
}

static void
exit_span(struct pairing *pairing, const struct type_source *source, struct open_span *span,
	  int64_t time)
{
	if (span->type == source->target)
		copy_fields(source, &pairing->merge, span->row);
	if (--span->depth == 0)
		leave(pairing, span, time);
}

static void
apply_step(struct pairing *pairing, const struct type_source *source)
{
	const struct merge *merge = &pairing->merge;
	int64_t step = merge_get(merge, SPAN_STATE), id = merge_get(merge, SPAN_NUMBER);
	struct open_span *span;

	if (step == SPAN_WHOLE) {
		span = enter(pairing, source, NONE);
		leave(pairing, span, merge->key + merge_get(merge, EVENT_DURATION));
		close_span(pairing, span, merge->key);
	} else if (step == SPAN_ENTER) {
		enter(pairing, source, id);
	} else if (step == SPAN_VISIT) {
		exit_span(pairing, source, enter(pairing, source, id),
			  merge->key + merge_get(merge, EVENT_DURATION));
	} else if ((span = find_span(pairing, id)) && span->depth > 0) {
		exit_span(pairing, source, span, merge->key);
	}
}

static void
pair(struct pairing *pairing)
{
	struct merge *merge = &pairing->merge;
	struct open_span *span;
	size_t next_loss = 0;

	while (finish_next(pairing->finish, merge)) {
		int64_t lost = pass_loss(pairing->finish, &next_loss, merge->key);

		if (lost != NONE)
			close_all(pairing, lost);
		if (merge->source < pairing->sources.count)
			apply_step(pairing, pairing->sources.items[merge->source]);
		else if ((span = find_span(pairing, merge_get(merge, KEY_LOG_KEY))))
			close_span(pairing, span, merge->key);
	}
	close_all(pairing, pairing->finish->trace->end);
}

/* Spans are written as they end, and wanted in the order in which they began. */
static void
sort_span_table(void *context, size_t item)
{
	struct trace *trace = context;

	if (trace->event_types.items[item].is_span)
		table_sort(&trace->event_types.items[item].rows);
}

void
finish_spans(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct pairing pairing = {
		.finish = finish,
		.merge.consume = true,
		.poll_cursors = allocate(trace->tracks.count, sizeof(*pairing.poll_cursors)),
	};

	table_init(&trace->span_entries, ENTRY_COLUMNS);
	array_each (source, &finish->types) {
		if (!source->type->is_span)
			continue;
		array_push(&pairing.sources, source);
		merge_add(&pairing.merge, &source->type->rows);
		pairing.widest = MAX(pairing.widest,
				     (size_t) trace->event_types.items[source->target].rows.width);
	}
	array_each (piece, &finish->pieces)
		merge_add(&pairing.merge, &piece->part->span_closes);
	pair(&pairing);
	table_seal(&trace->span_entries);
	array_free(&pairing.spans);
	array_free(&pairing.vacant);
	array_free(&pairing.sources);
	map_free(&pairing.slots);
	free(pairing.poll_cursors);
	parallel_for(trace->event_types.count, sort_span_table, trace);
}
