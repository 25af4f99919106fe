/* Typed events and their fields. A field goes by its name in every type of event. */
#ifndef TRAWL_ANALYSIS_EVENT_FIELDS_H
#define TRAWL_ANALYSIS_EVENT_FIELDS_H

#include "analysis/selection.h"
#include "base/buffer.h"

/* It refers into its trace, and means nothing without it. */
struct event {
	uint32_t type, row;
};

enum {
	COLUMN_OF_TYPE = -1, /* The type's name, which no column holds. */
	COLUMN_ABSENT = -2,
};

/* Where one type keeps a field, and what it holds. */
struct event_field {
	int column;
	enum field_kind kind;
	enum unit unit;
	int next; /* A name has a column for each kind of value that it takes: the next, or 0. */
	enum event_role target; /* Of a link. */
};

/* The fields that every event has, then NULL. A type's own field of the same name is reached by
 * putting a dot before it. */
extern const char *const common_fields[];

/* Spans aside. */
bool trace_has_events(const struct trace *trace);

struct event_field field_named(const struct trace *trace, const struct event_type *type,
			       const char *name);
struct event_field field_at(const struct event_type *type, size_t number);

/* Whether any type has the field. If none does, the message lists those that there are. */
bool check_field(const struct trace *trace, const char *name, struct error *error);

/* Visits the name of every field once, as field_named() takes it. */
void each_field_name(const struct trace *trace, void (*visit)(void *context, const char *name),
		     void *context);

/* NONE if the event lacks it. */
static inline int64_t
field_value(const struct event_type *type, struct event_field field, size_t row)
{
	if (field.column < 0)
		return field.column == COLUMN_OF_TYPE ? type->name : NONE;

	int64_t value = table_get(&type->rows, field.column, row);

	if (value == 0 && field.column == EVENT_NAME)
		return type->name;
	return value == 0 && field.column == EVENT_TASK ? NONE : value;
}

/* The field must have a next column. */
struct event_field field_after(const struct event_type *type, struct event_field field);

/* Of a named field's columns, the one that has this row's value, or else the last. */
static inline struct event_field
field_in_row(const struct event_type *type, struct event_field field, size_t row)
{
	while (field.next && field_value(type, field, row) == NONE)
		field = field_after(type, field);
	return field;
}

bool field_is_number(struct event_field field);
double field_number(struct event_field field, int64_t value);

/* Whether a value is a whole number that fits `integer`, as a real often is. */
bool field_integer(struct event_field field, int64_t value, int64_t *integer);

/* These append a value as trace text: rounded and with its unit, or so that no two numbers read
 * alike. A stack is its innermost function, and NONE is nothing. The first also shortens that, puts
 * a text on one line, and says what a link leads to. */
void field_text(const struct trace *trace, struct event_field field, int64_t value,
		struct buffer *out);
void field_exact_text(const struct trace *trace, struct event_field field, int64_t value,
		      struct buffer *out);

/* Appends what a link leads to: "#7 Order {price: double}", or "#3 total, baseline". */
void linked_event_text(const struct trace *trace, enum event_role target, int64_t row,
		       struct buffer *out);

static inline const struct event_type *
event_type_of(const struct trace *trace, struct event event)
{
	return &trace->event_types.items[event.type];
}

static inline int64_t
event_get(const struct trace *trace, struct event event, int column)
{
	return table_get(&event_type_of(trace, event)->rows, column, event.row);
}

string_id event_name(const struct trace *trace, struct event event);
struct range event_range(const struct trace *trace, struct event event);
const struct track *event_track(const struct trace *trace, struct event event); /* Or NULL. */

/* Whether links can lead to it. They call it by its row. */
bool event_is_linkable(const struct trace *trace, struct event event);

/* Appends the event's own fields on one line: "cents=1250 region=eu". Text that the name starts or
 * ends with is not repeated, and texts of many lines are left out. */
void event_summary(const struct trace *trace, struct event event, struct buffer *out);

/* Appends all that is known of it, a fact or a frame a line. */
void event_details(const struct trace *trace, enum time_style style, struct event event,
		   struct buffer *out);

/* Narrows `selection` to the event's range and track. */
void event_select(const struct trace *trace, struct event event, struct selection *selection);

/* Appends a new line with a frame's full name and its place. */
void frame_line(const struct trace *trace, frame_id id, struct buffer *out);

#endif
