#include "analysis/events.h"

#include "analysis/event_walk.h"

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

void
collect_event(void *context, struct event event)
{
	array_push((keyed_array *) context, (struct keyed){ .event = event });
}

static void
sort_by(const struct event_request *request, keyed_array *all, int column)
{
	array_each (item, all) {
		int64_t value = event_get(request->trace, item->event, column);

		item->key = column == EVENT_TIME ? (uint64_t) value : descending(value);
	}
	sort_keys(request, all);
}

struct event_list *
list_events(const struct event_request *request, keyed_array *all)
{
	sort_by(request, all, EVENT_TIME);
	if (request->order == EVENTS_BY_DURATION)
		sort_by(request, all, EVENT_DURATION);
	if (is_cancelled(request->progress))
		return NULL;

	struct event_list *list = allocate(1, sizeof(*list) + all->count * sizeof(struct event));

	array_each (item, all) {
		list->events[list->count++] = item->event;
		list->timed = list->timed ||
			      event_get(request->trace, item->event, EVENT_DURATION) != NONE;
	}
	return list;
}

struct event_list *
event_list_new(const struct event_request *request, struct error *error)
{
	keyed_array all = { 0 };
	struct event_list *list = walk_events(request, collect_event, &all, error)
					  ? list_events(request, &all)
					  : NULL;

	array_free(&all);
	return list;
}

void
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
