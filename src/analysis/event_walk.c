#include "analysis/event_walk.h"

#include "analysis/event_filter.h"
#include "analysis/event_roles.h"
#include "analysis/timeline.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
};

struct walk {
	const struct event_request *request;
	struct event_filter *filter;
	bool *tracks; /* Which are selected; NULL if all are. */
	string_id site;
	void (*visit)(void *context, struct event event);
	void *context;
};

static bool
is_selected(const struct walk *walk, const struct table *rows, size_t row)
{
	const struct selection *selection = walk->request->selection;

	/* A task takes its spans from worker to worker. */
	if (walk->tracks && !(walk->request->spans && table_get(rows, EVENT_TASK, row))) {
		int64_t track = table_get(rows, EVENT_TRACK, row);

		if (track == NONE || !walk->tracks[track])
			return false;
	}
	if (selection->task && table_get(rows, EVENT_TASK, row) != selection->task)
		return false;
	if (!selection->site)
		return true;

	const struct task *task =
		trace_task(walk->request->trace, table_get(rows, EVENT_TASK, row));

	return task && walk->site && task->site == walk->site;
}

/* Whether any event in a row's block could last until `time`. */
static bool
may_reach(const struct table *rows, size_t row, int64_t time)
{
	int64_t longest = table_block(rows, EVENT_DURATION, row)->max;

	return table_block(rows, EVENT_TIME, row)->max + MAX(longest, 0) >= time;
}

static void
walk_type(const struct walk *walk, uint32_t number)
{
	const struct event_type *type = &walk->request->trace->event_types.items[number];
	const struct table *rows = &type->rows;
	struct range range = walk->request->selection->range;
	struct row_range within = instants_within(rows, range);

	for (size_t row = 0; row < within.end; row++) {
		if (row % BLOCK_ROWS == 0 && is_cancelled(walk->request->progress))
			return;
		if (row < within.first && !may_reach(rows, row, range.start)) {
			row |= BLOCK_ROWS - 1;
			continue;
		}
		if (row < within.first &&
		    event_range(walk->request->trace, (struct event){ number, (uint32_t) row })
				    .end < range.start)
			continue;
		if (is_selected(walk, rows, row) && event_filter_passes(walk->filter, type, row))
			walk->visit(walk->context, (struct event){ number, (uint32_t) row });
	}
}

bool
type_has_spans(const struct event_type *type)
{
	return type->role == ROLE_NONE && type->rows.count > 0 &&
	       table_max(&type->rows, EVENT_DURATION, 0, type->rows.count) >= !type->is_span;
}

static bool
is_wanted(const struct event_request *request, const struct event_type *type)
{
	if (request->spans)
		return type_has_spans(type);
	if (request->type)
		return type == request->type;
	return !type->is_span && !(request->general && role_has_view(type->role));
}

bool
walk_events(const struct event_request *request, void (*visit)(void *context, struct event event),
	    void *context, struct error *error)
{
	const struct trace *trace = request->trace;
	const struct selection *selection = request->selection;
	struct walk walk = {
		.request = request,
		.filter = event_filter_new(trace, selection, error),
		.site = selection->site ? strings_find(&trace->strings, selection->site) : 0,
		.visit = visit,
		.context = context,
	};

	if (!walk.filter)
		return false;
	if (selection->tracks.count > 0)
		walk.tracks = allocate(trace->tracks.count, sizeof(*walk.tracks));
	for (size_t i = 0; walk.tracks && i < trace->tracks.count; i++)
		walk.tracks[i] = selection_has_track(selection, &trace->tracks.items[i]);
	for (uint32_t type = 0; type < trace->event_types.count; type++)
		if (is_wanted(request, &trace->event_types.items[type]))
			walk_type(&walk, type);

	bool done = !is_cancelled(request->progress) && event_filter_check(walk.filter, error);

	event_filter_free(walk.filter);
	free(walk.tracks);
	return done;
}

/* Moves the items to `to` in the order of one digit of their keys, stably. */
static void
sort_digit(const struct keyed *from, struct keyed *to, size_t count, int shift)
{
	size_t places[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void
sort_keys(const struct event_request *request, keyed_array *all)
{
	int64_t least = INT64_MAX, most = INT64_MIN;
	bool sorted = true;

	array_each (item, all) {
		int64_t value = (int64_t) item->key;

		sorted &= value >= most;
		least = MIN(least, value);
		most = MAX(most, value);
	}
	if (sorted)
		return;
	array_each (item, all)
		item->key -= (uint64_t) least;

	struct keyed *spare = reallocate(NULL, all->count, sizeof(*spare));
	uint64_t spread = (uint64_t) most - (uint64_t) least;

	for (int shift = 0; shift < 64 && spread >> shift && !is_cancelled(request->progress);
	     shift += DIGIT_BITS) {
		struct keyed *from = all->items;

		sort_digit(from, spare, all->count, shift);
		all->items = spare;
		all->capacity = all->count;
		spare = from;
	}
	free(spare);
}
