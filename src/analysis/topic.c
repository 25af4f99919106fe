#include "analysis/topic.h"

struct topic
topic_of_place(const struct trace *trace, int64_t place)
{
	if (place == NONE || place == 0)
		return (struct topic){ 0 };

	const struct frame *frame =
		&trace->stacks.frames.items[trace->stacks.nodes.items[place].frame];

	return (struct topic){ .function = frame->function,
			       .file = frame->file,
			       .line = frame->line };
}

/* NONE if the event has no such field, or no value for it. */
static int64_t
first_value(const struct event_type *type, size_t row, enum field_kind kind, enum event_role target)
{
	for (size_t i = 0; i < type->fields.count; i++)
		if (type->fields.items[i].kind == kind && type->fields.items[i].target == target)
			return field_value(type, field_at(type, i), row);
	return NONE;
}

static uint32_t
related_row(const struct event_type *type, uint32_t row, enum event_role role)
{
	int64_t link = type->role == role ? row : first_value(type, row, FIELD_LINK, role);

	return link == NONE ? 0 : (uint32_t) link + 1;
}

struct topic
topic_of_event(const struct trace *trace, struct event event)
{
	const struct event_type *type = event_type_of(trace, event);
	struct topic topic =
		topic_of_place(trace, first_value(type, event.row, FIELD_STACK, ROLE_NONE));

	topic.code = related_row(type, event.row, ROLE_CODE);
	topic.map = related_row(type, event.row, ROLE_MAP);
	return topic;
}
