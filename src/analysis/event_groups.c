/* Groups events by the value of a field. */
#include "analysis/event_walk.h"

#include "analysis/event_roles.h"
#include "analysis/origin.h"
#include "analysis/topic.h"
#include "base/sums.h"

#include <errno.h>

enum {
	BATCH = 128,
};

struct pending {
	struct event event;
	struct event_field field;
	int64_t value;
	size_t group;
};

/* Values that read alike are one group, whatever their kinds. Integers and the trace's strings come
 * by the million, so they find their group without being written out. Each index holds a group's
 * number plus one. */
struct grouping {
	const struct trace *trace;
	struct event_groups *groups;
	const struct event_type *type;
	struct event_field field;
	struct map by_integer, by_identity;
	uint32_t *by_string;
	struct map by_value[FIELD_STATE + 1]; /* The other values, by their kind. */
	struct strings texts;                 /* Theirs, where the trace has no such string. */
	struct map by_text;
	struct buffer text;
	enum event_role role; /* Of the one type that is wanted. */
	struct map note_numbers;
	struct pending batch[BATCH];
	size_t batched;
};

static size_t
new_group(struct grouping *grouping, struct event event)
{
	array_push(&grouping->groups->rows,
		   (struct event_group){ .worst = event, .total = NONE, .longest = NONE });
	return grouping->groups->rows.count;
}

static size_t
group_in(struct grouping *grouping, struct map *index, uint64_t key, struct event event)
{
	size_t group = map_get(index, key);

	if (!group)
		map_put(index, key, group = new_group(grouping, event));
	return group;
}

/* Whether `text` is how an integer is written. */
static bool
reads_as_integer(const char *text, int64_t *integer)
{
	const char *digits = text + (*text == '-');
	char *end;

	if ((*digits < '1' || *digits > '9') && strcmp(text, "0") != 0)
		return false;
	errno = 0;
	*integer = strtoll(text, &end, 10);
	return !errno && !*end;
}

static size_t
group_of_string(struct grouping *grouping, string_id string, struct event event)
{
	uint32_t *group = &grouping->by_string[string];
	int64_t integer;

	if (!*group)
		*group = (uint32_t) (reads_as_integer(trace_text(grouping->trace, string), &integer)
					     ? group_in(grouping, &grouping->by_integer,
							(uint64_t) integer, event)
					     : new_group(grouping, event));
	return *group;
}

static size_t
group_of_text(struct grouping *grouping, const char *text, struct event event)
{
	string_id string = strings_find(&grouping->trace->strings, text);
	int64_t integer;

	if (string || !*text)
		return group_of_string(grouping, string, event);
	if (reads_as_integer(text, &integer))
		return group_in(grouping, &grouping->by_integer, (uint64_t) integer, event);
	return group_in(grouping, &grouping->by_text, strings_add(&grouping->texts, text), event);
}

static size_t
group_of(struct grouping *grouping, struct event event, struct event_field field, int64_t value)
{
	uint64_t identity = event_identity(grouping->trace, event, field);
	int64_t integer;

	if (identity)
		return group_in(grouping, &grouping->by_identity, identity, event);
	if (value == NONE || field.kind == FIELD_STRING || field.kind == FIELD_TEXT)
		return group_of_string(grouping, value == NONE ? 0 : (string_id) value, event);
	if (field_integer(field, value, &integer))
		return group_in(grouping, &grouping->by_integer, (uint64_t) integer, event);

	struct map *known = &grouping->by_value[field.kind];

	if (field.kind == FIELD_ADDRESS || field.kind == FIELD_LINK)
		return group_in(grouping, known, (uint64_t) value, event);

	size_t group = map_get(known, (uint64_t) value);

	if (!group) {
		buffer_truncate(&grouping->text, 0);
		field_exact_text(grouping->trace, field, value, &grouping->text);
		group = group_of_text(grouping, buffer_text(&grouping->text), event);
		map_put(known, (uint64_t) value, group);
	}
	return group;
}

static void
judge(struct grouping *grouping, struct event_group *group, struct event event)
{
	enum severity severity = event_severity(grouping->trace, event);
	int column = role_note_column(grouping->role);
	int64_t note = column ? event_get(grouping->trace, event, column) : NONE;

	if (severity > group->severity) {
		group->severity = severity;
		group->worst = event;
	}
	if (note == NONE || note == 0)
		return;

	size_t number = map_number(&grouping->note_numbers, (uint64_t) note);

	if (number >= 64)
		return;
	if (number == grouping->groups->notes.count)
		array_push(&grouping->groups->notes, (string_id) note);
	group->notes |= UINT64_C(1) << number;
}

static void
add_to_group(struct grouping *grouping, struct event_group *group, struct event event)
{
	struct event_groups *groups = grouping->groups;
	int64_t duration = event_get(grouping->trace, event, EVENT_DURATION);

	group->count++;
	groups->events++;
	if (grouping->role != ROLE_NONE)
		judge(grouping, group, event);
	if (duration == NONE)
		return;
	groups->timed = true;
	group->longest = MAX(group->longest, duration);
	group->total = saturating_add(MAX(group->total, 0), duration);
}

static void
add_batch(struct grouping *grouping)
{
	struct pending *end = grouping->batch + grouping->batched;

	for (struct pending *item = grouping->batch; item < end; item++) {
		item->group = group_of(grouping, item->event, item->field, item->value) - 1;
		__builtin_prefetch(&grouping->groups->rows.items[item->group]);
	}
	for (struct pending *item = grouping->batch; item < end; item++)
		add_to_group(grouping, &grouping->groups->rows.items[item->group], item->event);
	grouping->batched = 0;
}

/* With many groups the time goes on waiting for memory, so a batch of events waits together. */
static void
batch_event(void *context, struct event event)
{
	struct grouping *grouping = context;
	const struct event_type *type = event_type_of(grouping->trace, event);

	if (type != grouping->type) {
		grouping->type = type;
		grouping->field = field_named(grouping->trace, type, grouping->groups->field);
	}

	struct event_field field = field_in_row(type, grouping->field, event.row);
	int64_t value = field_value(type, field, event.row);
	const struct map *index =
		field_is_number(field) ? &grouping->by_integer : &grouping->by_value[field.kind];

	if (field.kind == FIELD_STRING && value != NONE)
		__builtin_prefetch(&grouping->by_string[value]);
	else if (index->entries)
		__builtin_prefetch(&index->entries[map_home(index, (uint64_t) value)]);
	grouping->batch[grouping->batched++] = (struct pending){ event, field, value, 0 };
	if (grouping->batched == BATCH)
		add_batch(grouping);
}

/* The runtime's own code, which is mostly start-up, comes after the program's. */
static void
sort_by_severity(const struct event_request *request, const struct event_group *rows,
		 keyed_array *all)
{
	struct origins *origins = origins_new(request->trace, NULL);

	array_each (item, all) {
		const struct event_group *group = &rows[item->group];
		function_id function = topic_of_event(request->trace, group->worst).function;
		bool matters = group->severity > SEVERITY_NOISE && function &&
			       origin_of(origins, function) < ORIGIN_RUNTIME;

		item->key = descending(group->severity + (matters ? SEVERITY_BAD : 0));
	}
	sort_keys(request, all);
	origins_free(origins);
}

/* By severity, by the figure that was asked for, then by the other, then as they were met. */
static void
sort_groups(const struct event_request *request, struct event_groups *groups)
{
	struct event_group *rows = groups->rows.items;
	keyed_array all = { 0 };

	for (size_t i = 0; i < groups->rows.count; i++)
		array_push(&all, (struct keyed){ .group = i });
	for (int pass = 0; pass < 2; pass++) {
		bool by_total = pass == (request->order == EVENTS_BY_DURATION);

		if (by_total && !groups->timed)
			continue;
		array_each (item, &all)
			item->key = descending(by_total ? rows[item->group].total
							: rows[item->group].count);
		sort_keys(request, &all);
	}
	if (request->type && request->type->role != ROLE_NONE)
		sort_by_severity(request, rows, &all);
	groups->rows.items = allocate(all.count, sizeof(*rows));
	groups->rows.capacity = all.count;
	for (size_t i = 0; i < all.count; i++)
		groups->rows.items[i] = rows[all.items[i].group];
	free(rows);
	array_free(&all);
}

struct event_groups *
event_groups_new(const struct event_request *request, const char *field, struct error *error)
{
	if (!check_field(request->trace, field, error))
		return NULL;

	struct event_groups *groups = allocate(1, sizeof(*groups));
	struct grouping grouping = {
		.trace = request->trace,
		.groups = groups,
		.role = request->type ? request->type->role : ROLE_NONE,
		.by_string = allocate(request->trace->strings.texts.count, sizeof(uint32_t)),
	};

	groups->field = copy_string(field);
	strings_init(&grouping.texts);

	bool done = walk_events(request, batch_event, &grouping, error);

	add_batch(&grouping);
	map_free(&grouping.by_integer);
	map_free(&grouping.by_identity);
	free(grouping.by_string);
	for (size_t kind = 0; kind < COUNT_OF(grouping.by_value); kind++)
		map_free(&grouping.by_value[kind]);
	strings_free(&grouping.texts);
	map_free(&grouping.by_text);
	map_free(&grouping.note_numbers);
	buffer_free(&grouping.text);
	if (done)
		sort_groups(request, groups);
	if (done && !is_cancelled(request->progress))
		return groups;
	event_groups_free(groups);
	return NULL;
}

void
event_groups_free(struct event_groups *groups)
{
	free(groups->field);
	array_free(&groups->rows);
	array_free(&groups->notes);
	free(groups);
}

void
event_group_text(const struct trace *trace, const struct event_groups *groups,
		 const struct event_group *group, struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, group->worst);
	struct event_field field =
		field_in_row(type, field_named(trace, type, groups->field), group->worst.row);
	size_t before = out->size;

	field_text(trace, field, field_value(type, field, group->worst.row), out);
	/* A cache's kind is among its notes. */
	if (field.kind == FIELD_STACK)
		event_qualifier(trace, group->worst, field, false, out);
	if (out->size == before)
		buffer_add(out, "(none)");
}

void
event_group_exact_text(const struct trace *trace, const struct event_groups *groups,
		       const struct event_group *group, struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, group->worst);
	struct event_field field =
		field_in_row(type, field_named(trace, type, groups->field), group->worst.row);

	field_exact_text(trace, field, field_value(type, field, group->worst.row), out);
	event_qualifier(trace, group->worst, field, true, out);
}

void
event_group_notes(const struct trace *trace, const struct event_groups *groups,
		  const struct event_group *group, struct buffer *out)
{
	enum event_role role = event_type_of(trace, group->worst)->role;
	bool has_lead = group->notes && role != ROLE_CODE;
	int64_t first = has_lead ? event_get(trace, group->worst, role_note_column(role)) : NONE;
	size_t start = out->size;

	if (first != NONE)
		buffer_add(out, trace_text(trace, (string_id) first));
	for (size_t i = 0; i < groups->notes.count; i++)
		if ((group->notes >> i & 1) && groups->notes.items[i] != first)
			buffer_printf(out, "%s%s", out->size > start ? "; " : "",
				      trace_text(trace, groups->notes.items[i]));
}
