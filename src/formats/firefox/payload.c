/* Turns a marker into a typed event, by the schema of its payload. */
#include "formats/firefox/profile.h"

#include "base/text.h"

#include <inttypes.h>

enum {
	MOST_FIELDS = 96,    /* Of one type: every field costs every row a cell. */
	DEEPEST_VALUE = 4,   /* Containers within this many others are shown as "...". */
	LONGEST_LABEL = 400, /* A template stops here, in bytes. */
};

/* Formats that are not listed show the value as it is. */
static const struct field_format {
	const char *name;
	enum field_kind kind;
	enum unit unit;
	double scale;
} field_formats[] = {
	{ "unique-string", FIELD_STRING, UNIT_COUNT, 0 },
	{ "flow-id", FIELD_STRING, UNIT_COUNT, 0 },
	{ "terminating-flow-id", FIELD_STRING, UNIT_COUNT, 0 },
	{ "duration", FIELD_SIGNED, UNIT_NANOSECONDS, MILLISECOND },
	{ "time", FIELD_SIGNED, UNIT_NANOSECONDS, MILLISECOND },
	{ "seconds", FIELD_SIGNED, UNIT_NANOSECONDS, MILLISECOND }, /* Only shown as seconds. */
	{ "milliseconds", FIELD_SIGNED, UNIT_NANOSECONDS, MILLISECOND },
	{ "microseconds", FIELD_SIGNED, UNIT_NANOSECONDS, MICROSECOND },
	{ "nanoseconds", FIELD_SIGNED, UNIT_NANOSECONDS, 1 },
	{ "bytes", FIELD_SIGNED, UNIT_BYTES, 1 },
	{ "integer", FIELD_SIGNED, UNIT_COUNT, 1 },
	{ "hexadecimal", FIELD_SIGNED, UNIT_COUNT, 1 },
	{ "pid", FIELD_SIGNED, UNIT_COUNT, 1 },
	{ "tid", FIELD_SIGNED, UNIT_COUNT, 1 },
};

struct cell {
	struct field field;
	int64_t value;
	int column;
};

/* One marker on its way to being an event. */
struct event {
	struct thread *thread;
	const struct marker *marker;
	const struct marker_schema *schema; /* Or NULL. */
	struct cell cells[MOST_FIELDS];
	size_t count;
	bool is_crowded;
};

static void
read_schema(struct profile *profile, struct value object, struct marker_schema *schema)
{
	struct cursor fields = value_items(
		either(member(profile, object, "fields"), member(profile, object, "data")));

	schema->label = string_of(either(member(profile, object, "tableLabel"),
					 either(member(profile, object, "tooltipLabel"),
						member(profile, object, "chartLabel"))));
	while (cursor_more(&fields)) {
		struct value field = cursor_next(&fields);
		const char *format = text_of(profile, string_of(member(profile, field, "format")));

		for (size_t i = 0; i < COUNT_OF(field_formats); i++)
			if (strcmp(format, field_formats[i].name) == 0)
				map_put(&schema->formats, string_of(member(profile, field, "key")),
					i + 1);
	}
}

void
read_marker_schemas(struct profile *profile, struct value array)
{
	for (struct cursor schemas = value_items(array); cursor_more(&schemas);) {
		struct value object = cursor_next(&schemas);
		string_id type = string_of(member(profile, object, "name"));

		if (!type || map_get(&profile->schema_numbers, type))
			continue;
		array_push(&profile->schemas, (struct marker_schema){ 0 });
		map_put(&profile->schema_numbers, type, profile->schemas.count);
		read_schema(profile, object, array_last(&profile->schemas));
	}
}

static void
append_container(struct profile *profile, struct value value,
		 int depth) // NOLINT(misc-no-recursion)
{
	struct cursor items = value_items(value), members = value_members(value);
	const char *separator = "";
	struct value inner;

	buffer_add(&profile->text, value.kind == VALUE_ARRAY ? "[" : "{");
	for (; cursor_more(&items); separator = ", ") {
		buffer_add(&profile->text, separator);
		append_value(profile, cursor_next(&items), depth - 1);
	}
	for (string_id key; cursor_member(&members, &key, &inner); separator = ", ") {
		buffer_printf(&profile->text, "%s%s: ", separator, text_of(profile, key));
		append_value(profile, inner, depth - 1);
	}
	buffer_add(&profile->text, value.kind == VALUE_ARRAY ? "]" : "}");
}

void
append_value(struct profile *profile, struct value value, int depth) // NOLINT(misc-no-recursion)
{
	if (value.kind == VALUE_NULL)
		buffer_add(&profile->text, "null");
	else if (value.kind == VALUE_BOOLEAN)
		buffer_add(&profile->text, is_true(value) ? "true" : "false");
	else if (value.kind == VALUE_NUMBER)
		buffer_printf(&profile->text, "%.15g", value.number);
	else if (value.kind == VALUE_STRING)
		buffer_add(&profile->text, text_of(profile, value.string));
	else if (depth > 0)
		append_container(profile, value, depth);
	else
		buffer_add(&profile->text, "...");
}

/* A Gecko payload holds a whole thread, of one sample. */
stack_id
payload_stack(struct thread *thread, struct value data)
{
	struct profile *profile = thread->profile;
	struct value samples = member(profile, member(profile, data, "stack"), "samples");
	struct cursor stacks = column(profile, samples, "stack");
	struct value cause = member(profile, member(profile, data, "cause"), "stack");

	return stack_at(thread, data, either(cursor_next(&stacks), cause)).stack;
}

static const struct cell *
find_cell(const struct event *event, string_id name)
{
	for (size_t i = 0; i < event->count; i++)
		if (event->cells[i].field.name == name)
			return &event->cells[i];
	return NULL;
}

/* Of cells with one name, the first stays. */
static void
add_cell(struct event *event, struct field field, int64_t value)
{
	if (event->count == MOST_FIELDS)
		event->is_crowded = true;
	else if (!find_cell(event, field.name))
		event->cells[event->count++] = (struct cell){ .field = field, .value = value };
}

static void
add_own_cell(struct event *event, const char *name, enum field_kind kind, int64_t value)
{
	if (value)
		add_cell(event,
			 (struct field){ .name = intern(event->thread->profile, name),
					 .kind = kind },
			 value);
}

static void
add_member(struct event *event, struct value data, string_id key, struct value value)
{
	struct profile *profile = event->thread->profile;
	size_t place = event->schema ? map_get(&event->schema->formats, key) : 0;
	const struct field_format *format = place ? &field_formats[place - 1] : NULL;
	struct field field = { .name = key, .kind = FIELD_STRING };

	if (value.kind == VALUE_NUMBER && format && format->kind == FIELD_STRING) {
		add_cell(event, field,
			 id_at(profile, data, value, event->thread->tables->strings, "string"));
	} else if (value.kind == VALUE_NUMBER && format) {
		add_cell(event,
			 (struct field){ .name = key, .kind = format->kind, .unit = format->unit },
			 whole(value.number * format->scale));
	} else if (value.kind == VALUE_NUMBER) {
		field.kind = FIELD_REAL;
		add_cell(event, field, real_to_bits(value.number));
	} else if (value.kind == VALUE_BOOLEAN) {
		field.kind = FIELD_BOOLEAN;
		add_cell(event, field, is_true(value));
	} else if (value.kind == VALUE_STRING) {
		add_cell(event, field, value.string);
	} else if (value.kind != VALUE_NULL) {
		append_value(profile, value, DEEPEST_VALUE);
		add_cell(event, field, intern_scratch(profile));
	}
}

static void
add_payload(struct event *event, struct value data)
{
	struct cursor members = value_members(data);
	struct value value;

	for (string_id key; cursor_member(&members, &key, &value);) {
		const char *name = text_of(event->thread->profile, key);

		if (value.kind == VALUE_OBJECT &&
		    (strcmp(name, "stack") == 0 || strcmp(name, "cause") == 0))
			add_own_cell(event, "stack", FIELD_STACK,
				     payload_stack(event->thread, data));
		else if (strcmp(name, "type") != 0)
			add_member(event, data, key, value);
	}
}

static void
append_cell(struct profile *profile, const struct cell *cell)
{
	struct buffer *text = &profile->text;

	if (cell->field.kind == FIELD_STRING)
		buffer_add(text, text_of(profile, (string_id) cell->value));
	else if (cell->field.kind == FIELD_BOOLEAN)
		buffer_add(text, cell->value ? "true" : "false");
	else if (cell->field.kind == FIELD_REAL)
		buffer_printf(text, "%.15g", real_from_bits(cell->value));
	else if (cell->field.unit == UNIT_COUNT)
		buffer_printf(text, "%" PRId64, cell->value);
	else
		buffer_add(text, format_value(cell->field.unit, (double) cell->value).text);
}

/* Of "'a' : 'b'", adds one or the other. */
static void
append_choice(struct buffer *text, const char *choices, bool is_first)
{
	const char *quote = strchr(choices, '\'');

	for (int skipped = is_first ? 0 : 2; quote && skipped > 0; skipped--)
		quote = strchr(quote + 1, '\'');
	if (quote)
		buffer_append(text, quote + 1, strcspn(quote + 1, "'"));
}

/* Adds what the text between a template's braces stands for. */
static void
append_term(const struct event *event, char *term)
{
	static const char data[] = "marker.data.";
	struct profile *profile = event->thread->profile;
	const struct marker *marker = event->marker;
	char *choices = strstr(term, " ?");

	if (choices)
		*choices++ = '\0';
	if (starts_with(term, data)) {
		const struct cell *cell = find_cell(
			event, strings_find(&profile->part->strings, term + strlen(data)));

		if (choices)
			append_choice(&profile->text, choices, cell && cell->value);
		else if (cell)
			append_cell(profile, cell);
	} else if (strcmp(term, "marker.name") == 0) {
		buffer_add(&profile->text, text_of(profile, marker->name));
	} else if (strcmp(term, "marker.category") == 0) {
		buffer_add(&profile->text, text_of(profile, marker->category));
	} else if (strcmp(term, "marker.start") == 0) {
		buffer_add(&profile->text, format_duration(marker->start).text);
	} else if (strcmp(term, "marker.end") == 0 && marker->end != NONE) {
		buffer_add(&profile->text, format_duration(marker->end).text);
	} else if (strcmp(term, "marker.duration") == 0 && marker->end != NONE) {
		buffer_add(&profile->text, format_duration(marker->end - marker->start).text);
	}
}

/* The marker's own name leads, unless the template has it or it only repeats the type. */
static string_id
event_name(const struct event *event, string_id type)
{
	struct profile *profile = event->thread->profile;
	struct buffer *text = &profile->text;
	string_id name = event->marker->name;
	const char *rest = text_of(profile, event->schema ? event->schema->label : 0);
	char term[LONGEST_LABEL];

	if (!*rest)
		return name;
	if (name != type && !strstr(rest, "{marker.name}"))
		buffer_printf(text, "%s: ", text_of(profile, name));
	while (*rest && text->size < LONGEST_LABEL) {
		size_t size = strcspn(rest, *rest == '{' ? "}" : "{");

		if (*rest == '{' && rest[size] && size <= sizeof(term)) {
			memcpy(term, rest + 1, size - 1);
			term[size++ - 1] = '\0';
			append_term(event, term);
		} else {
			buffer_append(text, rest, size);
		}
		rest += size;
	}
	/* What joined a missing field to the rest. */
	while (text->size > 0 && strchr(" -:", text->bytes[text->size - 1]))
		buffer_truncate(text, text->size - 1);
	return text->size > 0 ? intern_scratch(profile) : name;
}

static int
column_for(struct event *event, struct event_type *type, struct field field)
{
	if (type->fields.count < MOST_FIELDS)
		return event_type_field(type, field);
	array_each (known, &type->fields)
		if (known->name == field.name && known->kind == field.kind)
			return event_type_field(type, field);
	event->is_crowded = true;
	return -1;
}

static void
store(struct event *event, string_id type)
{
	struct profile *profile = event->thread->profile;
	struct part *part = profile->part;
	const struct marker *marker = event->marker;
	uint32_t number = part_event_type(part, type, false);
	string_id name = event_name(event, type);

	for (size_t i = 0; i < event->count; i++)
		event->cells[i].column =
			column_for(event, &part->event_types.items[number], event->cells[i].field);

	int64_t *row = part_add_event(part, number, marker->start, event->thread->track);

	row[EVENT_NAME] = name;
	row[EVENT_DURATION] = marker->end == NONE ? NONE : MAX(marker->end - marker->start, 0);
	for (size_t i = 0; i < event->count; i++)
		if (event->cells[i].column >= 0)
			row[event->cells[i].column] = event->cells[i].value;
	if (event->is_crowded && !map_get(&profile->crowded_types, type)) {
		map_put(&profile->crowded_types, type, 1);
		part_note(part, TRACE_WHOLE, "only %d fields of its %s markers are kept",
			  MOST_FIELDS, text_of(profile, type));
	}
}

void
add_marker(struct thread *thread, const struct marker *marker)
{
	struct profile *profile = thread->profile;
	string_id type = string_of(either(member(profile, marker->data[1], "type"),
					  member(profile, marker->data[0], "type")));
	size_t schema = map_get(&profile->schema_numbers, type);
	struct event event; /* Too large to clear for every marker. */

	event.thread = thread;
	event.marker = marker;
	event.schema = schema ? &profile->schemas.items[schema - 1] : NULL;
	event.count = 0;
	event.is_crowded = false;
	add_own_cell(&event, "marker", FIELD_STRING, marker->name);
	add_own_cell(&event, "category", FIELD_STRING, marker->category);
	add_own_cell(&event, "incomplete", FIELD_BOOLEAN, marker->is_incomplete);
	add_payload(&event, marker->data[1]);
	add_payload(&event, marker->data[0]);
	store(&event, type ? type : intern(profile, "Marker"));
}
