/* A best-first search. The heap has an entry for each block of rows that may hold a point. At
 * first the entry is a bound taken from the block's extremes; only when that comes to the top is
 * the block read and sorted, and from then on the entry is its next point. Where the worst are
 * wanted, those far below the bound are left unread, and the entry is a bound again when their turn
 * comes. A derived point has an entry of its own. */
#include "analysis/points.h"

#include "analysis/point_filter.h"

/* One kind of point on one track, or in one type of event; or else derived points. */
struct source {
	const struct point_kind *kind;
	const struct track *track;
	const struct event_type *type;
	const struct table *table;
	int64_t threshold;
	struct row_range rows; /* Those that may meet the range. */
	point_array derived;   /* In place of all the rest, if there is no table. */
};

/* A block's remaining points as positions in it, the next one last. */
struct run {
	int64_t rest; /* The greatest value among the rows left unread, or NONE. */
	size_t count;
	uint8_t positions[];
};

struct entry {
	int64_t value, time;
	size_t source, row;
	struct run *run; /* NULL while the entry is only a bound. */
};

struct point_search {
	struct point_request request;
	struct point_filter *filter;
	string_id site;
	ARRAY(struct source) sources; /* By kind, then track. */
	ARRAY(struct entry) heap;
	size_t considered[POINT_KINDS];
	int64_t floor;
};

static int
compare_keys(const struct entry *a, const struct entry *b, enum point_order order)
{
	if (a->value != b->value && (order == POINTS_WORST_FIRST || a->time == b->time))
		return COMPARE(b->value, a->value);
	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->row, b->row);
}

static struct entry
entry_for(const struct point *point, size_t source)
{
	return (struct entry){ point->value, point->range.start, source, point->row, NULL };
}

int
point_compare(const struct point *a, const struct point *b, enum point_order order)
{
	int sources = a->kind != b->kind ? COMPARE(a->kind, b->kind)
		      : a->type          ? COMPARE(a->type, b->type)
					 : COMPARE(a->track, b->track);
	struct entry first = entry_for(a, sources > 0), second = entry_for(b, sources < 0);

	return compare_keys(&first, &second, order);
}

static void
sift_down(struct point_search *search, size_t at)
{
	struct entry *heap = search->heap.items, moved = heap[at];
	enum point_order order = search->request.order;

	for (size_t child; (child = 2 * at + 1) < search->heap.count; at = child) {
		if (child + 1 < search->heap.count &&
		    compare_keys(&heap[child + 1], &heap[child], order) < 0)
			child++;
		if (compare_keys(&moved, &heap[child], order) <= 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

static void
add_bounds(struct point_search *search, size_t number)
{
	const struct source *source = &search->sources.items[number];
	const struct point_kind *kind = source->kind;

	for (size_t row = source->rows.first; row < source->rows.end;
	     row = (row | (BLOCK_ROWS - 1)) + 1) {
		if (table_block(source->table, kind->gate, row)->max <= source->threshold ||
		    (kind->flag && table_block(source->table, kind->flag, row)->max <= 0))
			continue;

		int64_t value = table_block(source->table, kind->value, row)->max;
		int64_t time = table_block(source->table, SLICE_START, row)->min;

		if (kind->place == PLACE_BEFORE)
			time -= value;
		if (time <= search->request.selection->range.end)
			array_push(&search->heap, (struct entry){ value, time, number, row, NULL });
	}
}

/* The slices that meet a range, if only at an edge. */
static struct row_range
slices_meeting(const struct table *slices, struct range range)
{
	return (struct row_range){ slices_reaching(slices, range.start),
				   instants_within(slices, range).end };
}

/* Events overlap, so any of the earlier ones may reach the range. */
static void
add_event_sources(struct point_search *search, const struct point_kind *kind)
{
	const struct point_request *request = &search->request;

	array_each (type, &request->context.trace->event_types) {
		if (type->is_span || type->role != ROLE_NONE)
			continue;
		array_push(
			&search->sources,
			(struct source){
				.kind = kind,
				.type = type,
				.table = &type->rows,
				.threshold = point_threshold(kind, request->context.settings),
				.rows.end =
					instants_within(&type->rows, request->selection->range).end,
			});
		add_bounds(search, search->sources.count - 1);
	}
}

static struct point
point_of(const struct point_search *search, const struct source *source, size_t row)
{
	if (!source->table)
		return source->derived.items[row];
	return source->type
		       ? event_point(source->kind, search->request.context.trace, source->type, row)
		       : point_at(source->kind, source->track, row);
}

static void
add_sources(struct point_search *search, const struct point_kind *kind)
{
	const struct point_request *request = &search->request;
	struct range range = request->selection->range;

	if (kind->place == PLACE_BEFORE)
		range.end = INT64_MAX;
	array_each (track, &request->context.trace->tracks) {
		struct source source = {
			.kind = kind,
			.track = track,
			.table = kind->table(track),
			.threshold = point_threshold(kind, request->context.settings),
			.rows = slices_meeting(kind->table(track), range),
		};

		if (!request->kind && kind->merged_threshold)
			source.threshold =
				MAX(source.threshold,
				    kind->merged_threshold(track, request->context.settings));
		if (source.rows.first < source.rows.end &&
		    selection_has_track(request->selection, track)) {
			array_push(&search->sources, source);
			add_bounds(search, search->sources.count - 1);
		}
	}
}

static bool
is_selected(const struct point_search *search, const struct point *point)
{
	const struct selection *selection = search->request.selection;

	return point->range.start <= selection->range.end &&
	       point->range.end >= selection->range.start &&
	       (selection->tracks.count == 0 ||
		(point->track && selection_has_track(selection, point->track))) &&
	       (!selection->task || point->task == selection->task) &&
	       (!search->site || point->site == search->site);
}

static void
add_derived_source(struct point_search *search, const struct point_kind *kind)
{
	const struct point_request *request = &search->request;
	struct source source = { 0 };

	kind->derive(&request->context, request->selection, &source.derived);
	for (size_t row = 0; row < source.derived.count; row++) {
		const struct point *point = &source.derived.items[row];

		if ((request->kind ? point->kind == request->kind : !point->is_minor) &&
		    is_selected(search, point))
			array_push(&search->heap,
				   (struct entry){ point->value, point->range.start,
						   search->sources.count, row, NULL });
	}
	array_push(&search->sources, source);
}

static void
add_kind(struct point_search *search, const struct point_kind *kind)
{
	if (kind->table)
		add_sources(search, kind);
	else if (!kind->derive)
		add_event_sources(search, kind);
	else if (search->request.kind || kind->derive != kind[-1].derive)
		add_derived_source(search, kind);
}

static struct row_range
rows_of_block(const struct source *source, size_t row)
{
	return (struct row_range){ MAX(row - row % BLOCK_ROWS, source->rows.first),
				   MIN((row | (BLOCK_ROWS - 1)) + 1, source->rows.end) };
}

/* Whether more rows than `most` may pass their thresholds. Each entry stands for one at least. */
static bool
may_exceed(const struct point_search *search, size_t most)
{
	size_t count = search->heap.count;

	for (size_t i = 0; i < search->heap.count && count <= most; i++) {
		const struct source *source = &search->sources.items[search->heap.items[i].source];

		if (!source->table)
			continue;

		struct row_range rows = rows_of_block(source, search->heap.items[i].row);
		int64_t gates[BLOCK_ROWS];
		size_t size =
			table_read(source->table, source->kind->gate, rows.first, rows.end, gates);

		for (size_t row = 0; row < size; row++)
			count += gates[row] > source->threshold;
		count--;
	}
	return count > most;
}

static void
make_heap(struct point_search *search)
{
	for (size_t at = search->heap.count / 2; at-- > 0;)
		sift_down(search, at);
}

struct point_search *
point_search_new(const struct point_request *request, struct error *error)
{
	const struct selection *selection = request->selection;
	struct point_filter *filter = point_filter_new(&request->context, selection, error);

	if (!filter)
		return NULL;

	struct point_search *search = allocate(1, sizeof(*search));

	search->request = *request;
	search->filter = filter;
	if (selection->site)
		search->site = strings_find(&request->context.trace->strings, selection->site);
	if (selection->site && !search->site)
		return search;
	for (size_t i = 0; i < POINT_KINDS; i++)
		if (request->kind ? request->kind == &point_kinds[i] : point_kinds[i].is_stall)
			add_kind(search, &point_kinds[i]);
	if (request->quota && !may_exceed(search, request->quota_from))
		search->request.quota = 0;
	make_heap(search);
	return search;
}

bool
point_search_check(const struct point_search *search, struct error *error)
{
	return point_filter_check(search->filter, error);
}

void
point_search_free(struct point_search *search)
{
	if (!search)
		return;
	array_each (entry, &search->heap)
		free(entry->run);
	array_each (source, &search->sources)
		array_free(&source->derived);
	array_free(&search->heap);
	array_free(&search->sources);
	point_filter_free(search->filter);
	free(search);
}

/* Takes from the front of `rows` the next point that passes the cheap tests. */
static bool
next_candidate(const struct point_search *search, const struct source *source,
	       struct row_range *rows, struct point *point)
{
	const struct point_kind *kind = source->kind;
	const struct settings *settings = search->request.context.settings;
	int column = kind->flag ? kind->flag : kind->gate;
	int64_t floor = kind->flag ? 0 : source->threshold;

	while ((rows->first = table_find(source->table, column, rows->first, rows->end, floor)) <
	       rows->end) {
		size_t row = rows->first++;

		if (table_get(source->table, kind->gate, row) <= source->threshold ||
		    (source->track && !point_qualifies(kind, source->track, row, settings)))
			continue;
		*point = point_of(search, source, row);
		if (is_selected(search, point))
			return true;
	}
	return false;
}

/* The costly tests, which are put off until a point is about to be listed. */
static bool
is_wanted(struct point_search *search, const struct point *point)
{
	const struct point_request *request = &search->request;

	if (point->kind->is_routine && point->kind->is_routine(&request->context, point))
		return false;
	if (!point_filter_passes(search->filter, point))
		return false;
	search->considered[point->kind - point_kinds]++;
	return request->kind || !point->kind->is_redundant ||
	       !point->kind->is_redundant(&request->context, point);
}

static int
compare_backwards(const void *a, const void *b, void *order)
{
	return compare_keys(b, a, *(const enum point_order *) order);
}

static struct run *
read_block(struct point_search *search, const struct entry *bound)
{
	const struct source *source = &search->sources.items[bound->source];
	struct row_range rows = rows_of_block(source, bound->row);
	bool in_stages = search->request.order == POINTS_WORST_FIRST &&
			 source->kind->gate == source->kind->value && bound->value > 0;
	int64_t values[BLOCK_ROWS], rest = NONE;
	size_t size = table_read(source->table, source->kind->value, rows.first, rows.end, values);
	struct entry entries[BLOCK_ROWS];
	struct point point;
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		struct row_range one = { rows.first + i, rows.first + i + 1 };

		if (in_stages && values[i] <= bound->value / 2)
			rest = MAX(rest, values[i]);
		else if (values[i] <= bound->value && next_candidate(search, source, &one, &point))
			entries[count++] = entry_for(&point, bound->source);
	}
	qsort_r(entries, count, sizeof(*entries), compare_backwards, &search->request.order);

	struct run *run = allocate(1, sizeof(*run) + count);

	run->rest = rest > source->threshold ? rest : NONE;
	for (; run->count < count; run->count++)
		run->positions[run->count] = (uint8_t) (entries[run->count].row % BLOCK_ROWS);
	return run;
}

static void
drop_top(struct point_search *search)
{
	free(search->heap.items[0].run);
	search->heap.items[0] = search->heap.items[--search->heap.count];
	sift_down(search, 0);
}

/* Replaces the top of the heap with the next point of its block. */
static void
advance(struct point_search *search)
{
	struct entry *top = search->heap.items;
	const struct source *source = &search->sources.items[top->source];
	struct run *run = top->run || !source->table ? top->run : read_block(search, top);

	if (run && run->count > 0) {
		size_t row = top->row - top->row % BLOCK_ROWS + run->positions[--run->count];
		struct point point = point_of(search, source, row);

		*top = entry_for(&point, top->source);
		top->run = run;
		sift_down(search, 0);
	} else if (run && run->rest != NONE) {
		*top = (struct entry){ run->rest, INT64_MIN, top->source, top->row, NULL };
		free(run);
		sift_down(search, 0);
	} else {
		top->run = run;
		drop_top(search);
	}
}

static bool
is_over_quota(const struct point_search *search, const struct entry *entry)
{
	const struct source *source = &search->sources.items[entry->source];
	const struct point_kind *kind =
		source->table ? source->kind : source->derived.items[entry->row].kind;

	return search->request.quota &&
	       search->considered[kind - point_kinds] >= search->request.quota;
}

static void
drop_over_quota(struct point_search *search)
{
	size_t kept = 0;

	array_each (entry, &search->heap) {
		if (is_over_quota(search, entry)) {
			search->floor = MAX(search->floor, entry->value);
			free(entry->run);
		} else {
			search->heap.items[kept++] = *entry;
		}
	}
	search->heap.count = kept;
	make_heap(search);
}

bool
point_search_next(struct point_search *search, struct point *point)
{
	while (search->heap.count > 0 && !is_cancelled(search->request.progress)) {
		struct entry top = search->heap.items[0];
		const struct source *source = &search->sources.items[top.source];
		bool is_bound = source->table && !top.run;

		if (is_over_quota(search, &top)) {
			drop_over_quota(search);
			continue;
		}
		advance(search);
		if (is_bound)
			continue;
		*point = point_of(search, source, top.row);
		if (is_wanted(search, point))
			return true;
	}
	return false;
}

int64_t
point_search_floor(const struct point_search *search)
{
	return search->floor;
}

bool
trace_has_points(const struct trace *trace, const struct settings *settings)
{
	if (trace_is_scheduled(trace) || trace_is_switched(trace) || trace_is_vm(trace))
		return true;

	struct selection everything = selection_everything();
	struct point_request request = { .context = { trace, settings, NULL },
					 .selection = &everything };
	struct error error;
	struct point point;
	struct point_search *search = point_search_new(&request, &error);
	bool found = search && point_search_next(search, &point);

	point_search_free(search);
	return found;
}
