#include "analysis/event_fields.h"

#include "analysis/maps.h"
#include "analysis/names.h"

#include <inttypes.h>
#include <math.h>

enum {
	FLAT_TEXT_BYTES = 300,
};

const char *const common_fields[] = { "type", "name", "track", "task", "duration", NULL };

static const struct event_field common_columns[] = {
	{ COLUMN_OF_TYPE, FIELD_STRING, UNIT_COUNT, 0, ROLE_NONE },
	{ EVENT_NAME, FIELD_STRING, UNIT_COUNT, 0, ROLE_NONE },
	{ EVENT_TRACK, FIELD_SIGNED, UNIT_COUNT, 0, ROLE_NONE },
	{ EVENT_TASK, FIELD_UNSIGNED, UNIT_COUNT, 0, ROLE_NONE },
	{ EVENT_DURATION, FIELD_SIGNED, UNIT_NANOSECONDS, 0, ROLE_NONE },
};

bool
trace_has_events(const struct trace *trace)
{
	array_each (type, &trace->event_types)
		if (!type->is_span && type->rows.count > 0)
			return true;
	return false;
}

struct event_field
field_at(const struct event_type *type, size_t number)
{
	const struct field *field = &type->fields.items[number];

	return (struct event_field){ event_first_field(type) + (int) number, field->kind,
				     field->unit, 0, field->target };
}

static struct event_field
linked_field(const struct event_type *type, size_t number)
{
	struct event_field field = field_at(type, number);

	for (size_t i = number + 1; i < type->fields.count && !field.next; i++)
		if (type->fields.items[i].name == type->fields.items[number].name)
			field.next = field_at(type, i).column;
	return field;
}

struct event_field
field_after(const struct event_type *type, struct event_field field)
{
	return linked_field(type, (size_t) (field.next - event_first_field(type)));
}

/* NULL if the name is not a common field's. */
static const struct event_field *
common_field(const char *name)
{
	for (size_t i = 0; common_fields[i]; i++)
		if (strcmp(name, common_fields[i]) == 0)
			return &common_columns[i];
	return NULL;
}

struct event_field
field_named(const struct trace *trace, const struct event_type *type, const char *name)
{
	if (common_field(name))
		return *common_field(name);
	if (*name == '.' && common_field(name + 1))
		name++;
	for (size_t i = 0; i < type->fields.count; i++)
		if (strcmp(name, trace_text(trace, type->fields.items[i].name)) == 0)
			return linked_field(type, i);
	return (struct event_field){ .column = COLUMN_ABSENT };
}

void
each_field_name(const struct trace *trace, void (*visit)(void *context, const char *name),
		void *context)
{
	struct map seen = { 0 };

	for (size_t i = 0; common_fields[i]; i++)
		visit(context, common_fields[i]);
	array_each (type, &trace->event_types) {
		array_each (field, &type->fields) {
			if (type->is_span || map_get(&seen, field->name))
				continue;

			const char *own = trace_text(trace, field->name);
			char *name = format_string("%s%s", common_field(own) ? "." : "", own);

			map_put(&seen, field->name, 1);
			visit(context, name);
			free(name);
		}
	}
	map_free(&seen);
}

static void
list_name(void *context, const char *name)
{
	struct buffer *names = context;

	buffer_printf(names, "%s%s", names->size > 0 ? ", " : "", name);
}

bool
check_field(const struct trace *trace, const char *name, struct error *error)
{
	struct buffer names = { 0 };

	if (common_field(name))
		return true;
	array_each (type, &trace->event_types)
		if (!type->is_span && field_named(trace, type, name).column != COLUMN_ABSENT)
			return true;
	each_field_name(trace, list_name, &names);
	fail(error, "no event has a field called '%s'; the fields are %s", name, names.bytes);
	buffer_free(&names);
	return false;
}

bool
field_is_number(struct event_field field)
{
	return field.column != EVENT_TRACK &&
	       (field.kind == FIELD_SIGNED || field.kind == FIELD_UNSIGNED ||
		field.kind == FIELD_REAL);
}

double
field_number(struct event_field field, int64_t value)
{
	double real;

	if (field.kind != FIELD_REAL)
		return field.kind == FIELD_UNSIGNED ? (double) (uint64_t) value : (double) value;
	memcpy(&real, &value, sizeof(real));
	return real;
}

bool
field_integer(struct event_field field, int64_t value, int64_t *integer)
{
	double real = field_number(field, value);

	if (field.kind != FIELD_REAL) {
		*integer = value;
		return field_is_number(field) && (value >= 0 || field.kind == FIELD_SIGNED);
	}
	*integer = fabs(real) < 0x1p63 ? (int64_t) real : 0;
	return (double) *integer == real;
}

/* As "%.17g" would, but 0.1 stays 0.1. */
static void
add_real(double real, struct buffer *out)
{
	size_t start = out->size;

	buffer_printf(out, "%.15g", real);
	if (strtod(out->bytes + start, NULL) == real)
		return;
	buffer_truncate(out, start);
	buffer_printf(out, "%.17g", real);
}

void
field_exact_text(const struct trace *trace, struct event_field field, int64_t value,
		 struct buffer *out)
{
	int64_t integer;

	if (value == NONE)
		return;
	if (field.column == EVENT_TRACK) {
		buffer_add(out, track_label(trace, &trace->tracks.items[value]).text);
		return;
	}
	switch (field.kind) {
	case FIELD_SIGNED:
		buffer_printf(out, "%" PRId64, value);
		break;
	case FIELD_UNSIGNED:
		buffer_printf(out, "%" PRIu64, (uint64_t) value);
		break;
	case FIELD_REAL:
		if (field_integer(field, value, &integer))
			buffer_printf(out, "%" PRId64, integer);
		else
			add_real(field_number(field, value), out);
		break;
	case FIELD_BOOLEAN:
		buffer_add(out, value ? "true" : "false");
		break;
	case FIELD_ADDRESS:
		buffer_printf(out, "0x%" PRIx64, (uint64_t) value);
		break;
	case FIELD_LINK:
		buffer_printf(out, "#%" PRId64, value);
		break;
	case FIELD_STATE:
		buffer_add(out, vm_state_name((enum vm_state) value));
		break;
	case FIELD_STRING:
	case FIELD_TEXT:
		buffer_add(out, trace_text(trace, (string_id) value));
		break;
	case FIELD_STACK:
		buffer_add(out, frame_name(trace, trace->stacks.nodes.items[value].frame));
		break;
	}
}

/* Puts the first lines of a text on one. */
static void
add_flattened(const char *text, struct buffer *out)
{
	for (size_t end = out->size + FLAT_TEXT_BYTES; *text && out->size < end;) {
		size_t size = strcspn(text, "\t\n");

		buffer_append(out, text, size);
		text += size;
		if (*text && *++text)
			buffer_add(out, text[-1] == '\t' ? ": " : ", ");
	}
	if (*text)
		buffer_add(out, "...");
}

void
linked_event_text(const struct trace *trace, enum event_role target, int64_t row,
		  struct buffer *out)
{
	const struct table *rows = &trace_role_type(trace, target)->rows;

	buffer_printf(out, "#%" PRId64, row);
	if (target == ROLE_CODE) {
		int64_t place = table_get(rows, CODE_PLACE, (size_t) row);
		int64_t tier = table_get(rows, CODE_TIER, (size_t) row);

		if (place == NONE || tier == NONE)
			return;
		buffer_add(out, " ");
		short_name(out, frame_name(trace, trace->stacks.nodes.items[place].frame));
		buffer_printf(out, ", %s", trace_text(trace, (string_id) tier));
		return;
	}

	string_id constructor = map_constructor(trace, (size_t) row);
	int64_t layout = table_get(rows, MAP_LAYOUT, (size_t) row);

	if (constructor)
		buffer_printf(out, " %s", trace_text(trace, constructor));
	if (layout == NONE || layout == 0)
		return;
	buffer_add(out, " {");
	add_flattened(trace_text(trace, (string_id) layout), out);
	buffer_add(out, "}");
}

/* A number with no unit may be an id, which separators would spoil. */
void
field_text(const struct trace *trace, struct event_field field, int64_t value, struct buffer *out)
{
	int64_t integer;

	if (value == NONE)
		return;
	if (field_is_number(field) && field.unit != UNIT_COUNT)
		buffer_add(out, format_value(field.unit, field_number(field, value)).text);
	else if (field.kind == FIELD_REAL && !field_integer(field, value, &integer))
		buffer_printf(out, "%.10g", field_number(field, value));
	else if (field.kind == FIELD_TEXT)
		add_flattened(trace_text(trace, (string_id) value), out);
	else if (field.kind == FIELD_LINK)
		linked_event_text(trace, field.target, value, out);
	else if (field.kind == FIELD_STACK)
		short_name(out, frame_name(trace, trace->stacks.nodes.items[value].frame));
	else
		field_exact_text(trace, field, value, out);
}

string_id
event_name(const struct trace *trace, struct event event)
{
	string_id name = (string_id) event_get(trace, event, EVENT_NAME);

	return name ? name : event_type_of(trace, event)->name;
}

struct range
event_range(const struct trace *trace, struct event event)
{
	int64_t start = event_get(trace, event, EVENT_TIME);
	int64_t duration = event_get(trace, event, EVENT_DURATION);

	return (struct range){ start, start + MAX(duration, 0) };
}

const struct track *
event_track(const struct trace *trace, struct event event)
{
	int64_t number = event_get(trace, event, EVENT_TRACK);

	return number == NONE ? NULL : &trace->tracks.items[number];
}

/* Whether `name` starts or ends with `text`, in whole words. */
static bool
name_says(const char *name, const char *text)
{
	size_t whole = strlen(name), part = strlen(text);

	if (part == 0 || part >= whole)
		return strcmp(name, text) == 0;
	return (strncmp(name, text, part) == 0 && strchr(" :", name[part])) ||
	       (strcmp(name + whole - part, text) == 0 && name[whole - part - 1] == ' ');
}

/* A role's events have all its fields, whether or not there is anything to say. */
static bool
is_blank(const struct event_type *type, struct event_field field, int64_t value)
{
	return type->role != ROLE_NONE && value == 0 &&
	       (field.kind == FIELD_STRING || field.kind == FIELD_TEXT ||
		field.kind == FIELD_STACK || field.kind == FIELD_BOOLEAN);
}

bool
event_is_linkable(const struct trace *trace, struct event event)
{
	enum event_role role = event_type_of(trace, event)->role;

	return role == ROLE_CODE || role == ROLE_MAP;
}

void
event_summary(const struct trace *trace, struct event event, struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, event);
	const char *name = trace_text(trace, event_name(trace, event)), *gap = "";

	if (event_is_linkable(trace, event)) {
		buffer_printf(out, "#%" PRIu32, event.row);
		gap = " ";
	}
	for (size_t i = 0; i < type->fields.count; i++) {
		struct event_field field = field_at(type, i);
		int64_t value = field_value(type, field, event.row);

		if (value == NONE || field.kind == FIELD_TEXT || is_blank(type, field, value) ||
		    (field.kind == FIELD_STRING &&
		     name_says(name, trace_text(trace, (string_id) value))))
			continue;
		buffer_printf(out, "%s%s=", gap, trace_text(trace, type->fields.items[i].name));
		(field.kind == FIELD_LINK ? field_exact_text : field_text)(trace, field, value,
									   out);
		gap = " ";
	}
}

void
frame_line(const struct trace *trace, frame_id id, struct buffer *out)
{
	const struct frame *frame = &trace->stacks.frames.items[id];

	buffer_printf(out, "\n  %s", frame_name(trace, id));
	if (frame->file)
		buffer_printf(out, "  %s:%" PRIu32, trace_text(trace, frame->file), frame->line);
}

static void
add_stack(const struct trace *trace, stack_id stack, struct buffer *out)
{
	for (; stack; stack = trace->stacks.nodes.items[stack].parent)
		frame_line(trace, trace->stacks.nodes.items[stack].frame, out);
}

static void
add_lines(const char *text, struct buffer *out)
{
	for (bool fresh = true; *text; fresh = *text++ == '\n') {
		if (fresh)
			buffer_add(out, "\n  ");
		if (*text == '\t')
			buffer_add(out, "  ");
		else if (*text != '\n')
			buffer_append(out, text, 1);
	}
}

static void
add_fact(const struct trace *trace, struct event event, const char *name, struct event_field field,
	 struct buffer *out)
{
	int64_t value = field_value(event_type_of(trace, event), field, event.row);

	if (value == NONE || is_blank(event_type_of(trace, event), field, value))
		return;
	buffer_printf(out, "%-16s ", name);
	if (field.kind == FIELD_STACK)
		add_stack(trace, (stack_id) value, out);
	else if (field.kind == FIELD_TEXT)
		add_lines(trace_text(trace, (string_id) value), out);
	else
		field_text(trace, field, value, out);
	if (field_is_number(field) && field.unit != UNIT_COUNT) {
		buffer_add(out, " (");
		field_exact_text(trace, field, value, out);
		buffer_printf(out, " %s)", unit_name(field.unit));
	}
	buffer_add(out, "\n");
}

void
event_details(const struct trace *trace, enum time_style style, struct event event,
	      struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, event);

	buffer_printf(out, "%-16s %s\n", "time",
		      format_time(trace, style, event_range(trace, event).start, MICROSECOND).text);
	for (size_t i = 0; common_fields[i]; i++)
		add_fact(trace, event, common_fields[i], common_columns[i], out);
	buffer_add(out, "\n");
	for (size_t i = 0; i < type->fields.count; i++)
		add_fact(trace, event, trace_text(trace, type->fields.items[i].name),
			 field_at(type, i), out);
}

void
event_select(const struct trace *trace, struct event event, struct selection *selection)
{
	const struct track *track = event_track(trace, event);

	selection->range = event_range(trace, event);
	selection->tracks.count = 0;
	if (track)
		array_push(&selection->tracks, track->key);
}
