/* Merges what needs no pairing: typed events, awaits and counters. */
#include "model/finish/steps.h"

static void
add_type_source(struct finish *finish, struct map *numbers, const struct piece *piece,
		struct event_type *own)
{
	struct trace *trace = finish->trace;
	struct event_type type = { .name = piece->strings[own->name],
				   .is_span = own->is_span,
				   .role = own->role };
	size_t number = map_number(numbers, (uint64_t) type.name * 2 + type.is_span);
	int *columns = allocate(own->fields.count, sizeof(*columns));

	if (number == trace->event_types.count) {
		table_init(&type.rows, event_first_field(&type));
		array_push(&trace->event_types, type);
	}
	for (size_t i = 0; i < own->fields.count; i++) {
		struct field field = own->fields.items[i];

		field.name = piece->strings[field.name];
		columns[i] = event_type_field(&trace->event_types.items[number], field);
	}
	array_push(&finish->types, (struct type_source){ piece, own, (uint32_t) number, columns });
}

/* Works out where merge_events() will put each row, so that links to it can be copied. */
static void
place_link_targets(struct finish *finish, enum event_role role)
{
	ARRAY(uint32_t *) places = { 0 };
	struct merge merge = { 0 };

	array_each (piece, &finish->pieces) {
		array_each (own, &piece->part->event_types) {
			if (own->role != role)
				continue;
			piece->links[role] = allocate(own->rows.count, sizeof(uint32_t));
			array_push(&places, piece->links[role]);
			merge_add(&merge, &own->rows);
		}
	}
	for (uint32_t row = 0; places.count > 0 && merge_next(&merge); row++)
		places.items[merge.source][merge.row] = row;
	array_free(&places);
}

void
finish_event_types(struct finish *finish)
{
	struct map numbers = { 0 };

	array_each (piece, &finish->pieces)
		array_each (own, &piece->part->event_types)
			if (own->rows.count > 0)
				add_type_source(finish, &numbers, piece, own);
	map_free(&numbers);
	place_link_targets(finish, ROLE_CODE);
	place_link_targets(finish, ROLE_MAP);
}

void
copy_fields(const struct type_source *source, const struct merge *merge, int64_t *row)
{
	int first = event_first_field(source->type);

	for (size_t i = 0; i < source->type->fields.count; i++) {
		const struct field *field = &source->type->fields.items[i];
		int64_t value = merge_get(merge, first + (int) i);

		if (value == NONE)
			continue;
		if (field->kind == FIELD_STRING || field->kind == FIELD_TEXT)
			value = source->piece->strings[value];
		else if (field->kind == FIELD_STACK)
			value = source->piece->stacks[value];
		else if (field->kind == FIELD_LINK)
			value = piece_link(source->piece, field->target, value);
		row[source->columns[i]] = value;
	}
}

static void
copy_event(struct table *rows, const struct type_source *source, const struct merge *merge)
{
	int64_t *row = table_add_row(rows);

	for (int column = EVENT_FIELDS; column < rows->width; column++)
		row[column] = NONE;
	row[EVENT_TIME] = merge->key;
	row[EVENT_DURATION] = merge_get(merge, EVENT_DURATION);
	row[EVENT_NAME] = source->piece->strings[merge_get(merge, EVENT_NAME)];
	row[EVENT_TRACK] = piece_track(source->piece, merge_get(merge, EVENT_TRACK));
	row[EVENT_TASK] = merge_get(merge, EVENT_TASK);
	copy_fields(source, merge, row);
}

static void
merge_events(struct finish *finish)
{
	ARRAY(const struct type_source *) sources = { 0 };
	struct merge merge = { .consume = true };

	array_each (source, &finish->types) {
		if (source->type->is_span)
			continue;
		array_push(&sources, source);
		merge_add(&merge, &source->type->rows);
	}
	while (sources.count > 0 && finish_next(finish, &merge)) {
		const struct type_source *source = sources.items[merge.source];

		copy_event(&finish->trace->event_types.items[source->target].rows, source, &merge);
	}
	array_each (type, &finish->trace->event_types)
		if (!type->is_span)
			table_seal(&type->rows);
	array_free(&sources);
}

static void
merge_awaits(struct finish *finish)
{
	struct table *awaits = &finish->trace->awaits;
	struct merge merge = { .consume = true };

	table_init(awaits, AWAIT_COLUMNS);
	array_each (piece, &finish->pieces)
		merge_add(&merge, &piece->part->awaits);
	while (finish_next(finish, &merge))
		table_append(
			awaits, merge.key, merge_get(&merge, AWAIT_TASK),
			finish->pieces.items[merge.source].stacks[merge_get(&merge, AWAIT_STACK)]);
	table_seal(awaits);
}

static void
merge_levels(const struct finish *finish, struct counter *counter, struct merge *merge)
{
	int64_t *last = NULL;

	table_init(&counter->levels, LEVEL_COLUMNS);
	while (finish_next(finish, merge)) {
		int64_t value = merge_get(merge, LEVEL_VALUE);

		if (last && last[LEVEL_TIME] == merge->key && counter->kind != COUNTER_OTHER)
			value = (int64_t) ((uint64_t) value + (uint64_t) last[LEVEL_VALUE]);
		else
			last = table_add_row(&counter->levels);
		last[LEVEL_TIME] = merge->key;
		last[LEVEL_VALUE] = value;
	}
	table_seal(&counter->levels);
}

static void
merge_counters(struct finish *finish)
{
	struct trace *trace = finish->trace;
	ARRAY(struct merge) merges = { 0 };
	struct map numbers = { 0 };

	array_each (piece, &finish->pieces) {
		array_each (own, &piece->part->counters) {
			struct counter counter = *own;

			counter.name = piece->strings[own->name];

			if (own->levels.count == 0)
				continue;

			size_t number = map_number(&numbers, counter.name);

			if (number == merges.count) {
				array_push(&trace->counters, counter);
				array_push(&merges, (struct merge){ .consume = true });
			}
			merge_add(&merges.items[number], &own->levels);
		}
	}
	for (size_t number = 0; number < merges.count; number++)
		merge_levels(finish, &trace->counters.items[number], &merges.items[number]);
	array_free(&merges);
	map_free(&numbers);
}

void
finish_events(struct finish *finish)
{
	merge_events(finish);
	merge_awaits(finish);
	merge_counters(finish);
}
