#include "analysis/events.h"

#include "analysis/event_filter.h"
#include "analysis/timeline.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
};

bool
event_order_named(const char *name, enum event_order *order, struct error *error)
{
	if (strcmp(name, "duration") == 0)
		*order = EVENTS_BY_DURATION;
	else if (strcmp(name, "time") == 0 || strcmp(name, "count") == 0)
		*order = EVENTS_BY_TIME;
	else
		return fail(error, "the orders are time (for groups, count) and duration");
	return true;
}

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

	if (walk->tracks) {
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

/* Visits the selected events type by type, each in time order. */
static bool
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
		if (!trace->event_types.items[type].is_span)
			walk_type(&walk, type);

	bool done = !is_cancelled(request->progress) && event_filter_check(walk.filter, error);

	event_filter_free(walk.filter);
	free(walk.tracks);
	return done;
}

struct keyed {
	uint64_t key;
	struct event event;
};

typedef ARRAY(struct keyed) keyed_array;

static void
collect(void *context, struct event event)
{
	array_push((keyed_array *) context, (struct keyed){ .event = event });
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

/* A stable radix sort: times upwards, or durations downwards with instants last. */
static void
sort_by(const struct event_request *request, keyed_array *all, int column)
{
	int64_t least = INT64_MAX, most = INT64_MIN;
	bool sorted = true;

	array_each (item, all) {
		int64_t value = event_get(request->trace, item->event, column);

		value = column == EVENT_TIME ? value : -MAX(value, -1);
		sorted &= value >= most;
		least = MIN(least, value);
		most = MAX(most, value);
		item->key = (uint64_t) value;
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

struct event_list *
event_list_new(const struct event_request *request, struct error *error)
{
	keyed_array all = { 0 };
	struct event_list *list = NULL;
	bool done = walk_events(request, collect, &all, error);

	if (done)
		sort_by(request, &all, EVENT_TIME);
	if (done && request->order == EVENTS_BY_DURATION)
		sort_by(request, &all, EVENT_DURATION);
	if (done && !is_cancelled(request->progress)) {
		list = allocate(1, sizeof(*list) + all.count * sizeof(struct event));
		array_each (item, &all)
			list->events[list->count++] = item->event;
	}
	array_free(&all);
	return list;
}

struct grouping {
	const struct trace *trace;
	struct event_groups *groups; /* Until they are sorted, each row is at its text's id. */
	const struct event_type *type;
	struct event_field field;
	struct map texts; /* From a value of this type to its text, plus one. */
	struct buffer text;
};

static string_id
text_of(struct grouping *grouping, struct event event)
{
	const struct event_type *type = event_type_of(grouping->trace, event);

	if (type != grouping->type) {
		grouping->type = type;
		grouping->field = field_named(grouping->trace, type, grouping->groups->field);
		map_free(&grouping->texts);
		grouping->texts = (struct map){ 0 };
	}

	int64_t value = field_value(type, grouping->field, event.row);
	uint64_t known = map_get(&grouping->texts, (uint64_t) value);

	if (!known) {
		buffer_truncate(&grouping->text, 0);
		field_exact_text(grouping->trace, grouping->field, value, &grouping->text);
		known = strings_add(&grouping->groups->texts, buffer_text(&grouping->text)) + 1U;
		map_put(&grouping->texts, (uint64_t) value, known);
	}
	return (string_id) (known - 1);
}

static void
add_to_group(void *context, struct event event)
{
	struct grouping *grouping = context;
	struct event_groups *groups = grouping->groups;
	string_id text = text_of(grouping, event);
	int64_t duration = event_get(grouping->trace, event, EVENT_DURATION);

	array_extend(&groups->rows, (size_t) text + 1);

	struct event_group *group = &groups->rows.items[text];

	if (group->count == 0)
		*group = (struct event_group){ text, event, 0, NONE, NONE };
	group->count++;
	groups->events++;
	if (duration == NONE)
		return;
	group->longest = MAX(group->longest, duration);
	if (__builtin_add_overflow(MAX(group->total, 0), duration, &group->total))
		group->total = INT64_MAX;
}

static int
compare_counts(const void *first, const void *second)
{
	const struct event_group *a = first, *b = second;

	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->text, b->text);
}

static int
compare_totals(const void *first, const void *second)
{
	const struct event_group *a = first, *b = second;

	return a->total != b->total ? COMPARE(b->total, a->total) : compare_counts(a, b);
}

struct event_groups *
event_groups_new(const struct event_request *request, const char *field, struct error *error)
{
	if (!check_field(request->trace, field, error))
		return NULL;

	struct event_groups *groups = allocate(1, sizeof(*groups));
	struct grouping grouping = { .trace = request->trace, .groups = groups };

	groups->field = copy_string(field);
	strings_init(&groups->texts);

	bool done = walk_events(request, add_to_group, &grouping, error);

	map_free(&grouping.texts);
	buffer_free(&grouping.text);
	if (!done) {
		event_groups_free(groups);
		return NULL;
	}
	if (groups->rows.count > 0 && groups->rows.items[0].count == 0)
		groups->rows.items[0] = groups->rows.items[--groups->rows.count];
	array_sort(&groups->rows,
		   request->order == EVENTS_BY_DURATION ? compare_totals : compare_counts);
	return groups;
}

void
event_groups_free(struct event_groups *groups)
{
	free(groups->field);
	strings_free(&groups->texts);
	array_free(&groups->rows);
	free(groups);
}

void
event_group_text(const struct trace *trace, const struct event_groups *groups,
		 const struct event_group *group, struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, group->first);
	struct event_field field = field_named(trace, type, groups->field);

	if (group->text)
		field_text(trace, field, field_value(type, field, group->first.row), out);
	else
		buffer_add(out, "(none)");
}

static void
add_mark(struct table *marks, int64_t *reach, struct range range, struct event event)
{
	*reach = marks->count > 0 ? MAX(*reach, range.end) : range.end;
	table_append(marks, range.start, *reach, event.type, event.row);
}

struct event_marks *
event_marks_new(const struct event_request *request, struct error *error)
{
	struct event_list *list = event_list_new(request, error);
	size_t all = request->trace->event_types.count;

	if (!list)
		return NULL;

	struct event_marks *marks = allocate(1, sizeof(*marks) + (all + 1) * sizeof(struct table));
	int64_t *reaches = allocate(all + 1, sizeof(*reaches));

	for (; marks->count <= all; marks->count++)
		table_init(&marks->tables[marks->count], MARK_COLUMNS);
	for (size_t i = 0; i < list->count; i++) {
		struct event event = list->events[i];
		struct range range = event_range(request->trace, event);

		add_mark(&marks->tables[event.type], &reaches[event.type], range, event);
		add_mark(&marks->tables[all], &reaches[all], range, event);
	}
	for (size_t i = 0; i < marks->count; i++)
		table_seal(&marks->tables[i]);
	free(reaches);
	free(list);
	return marks;
}

void
event_marks_free(struct event_marks *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		table_free(&marks->tables[i]);
	free(marks);
}
