#include "analysis/event_roles.h"

#include "base/text.h"
#include "model/vm.h"

#include <inttypes.h>

bool
role_has_view(enum event_role role)
{
	return role == ROLE_CODE || role == ROLE_DEOPT || role == ROLE_CACHE || role == ROLE_MAP;
}

static enum severity
cache_severity(const struct trace *trace, struct event event)
{
	int64_t state = event_get(trace, event, CACHE_TO);

	if (event_get(trace, event, CACHE_MEGAMORPHIC) == 1)
		return SEVERITY_BAD;
	if (state != NONE && strcmp(trace_text(trace, (string_id) state), "polymorphic") == 0)
		return SEVERITY_NOTABLE;
	return event_get(trace, event, CACHE_MAP) == NONE ? SEVERITY_NOISE : SEVERITY_PLAIN;
}

enum severity
event_severity(const struct trace *trace, struct event event)
{
	switch (event_type_of(trace, event)->role) {
	case ROLE_CACHE:
		return cache_severity(trace, event);
	case ROLE_DEOPT:
		return event_get(trace, event, DEOPT_ROUTINE) == 1 ? SEVERITY_NOISE
								   : SEVERITY_PLAIN;
	case ROLE_CODE:
		return event_get(trace, event, CODE_OPTIMISED) == 1 ? SEVERITY_NOTABLE
								    : SEVERITY_PLAIN;
	default:
		return SEVERITY_PLAIN;
	}
}

int
role_note_column(enum event_role role)
{
	static const int columns[ROLES] = {
		[ROLE_DEOPT] = DEOPT_REASON,
		[ROLE_CACHE] = EVENT_NAME,
		[ROLE_CODE] = CODE_TIER,
	};

	return columns[role];
}

uint64_t
event_identity(const struct trace *trace, struct event event, struct event_field field)
{
	const struct event_type *type = event_type_of(trace, event);
	const struct stacks *stacks = &trace->stacks;
	int64_t value = type->role == ROLE_NONE ? NONE : field_value(type, field, event.row);

	if (value == NONE)
		return 0;
	if (type->role == ROLE_CACHE && field.column == CACHE_SITE)
		return (uint64_t) event_name(trace, event) << 32 | (uint64_t) value;
	if (field.kind != FIELD_STACK)
		return 0;

	function_id function = stacks->frames.items[stacks->nodes.items[value].frame].function;

	return stacks->functions.items[function].file ? function : 0;
}

void
event_qualifier(const struct trace *trace, struct event event, struct event_field field, bool exact,
		struct buffer *out)
{
	uint64_t identity = event_identity(trace, event, field);

	if (!identity)
		return;
	if (field.kind != FIELD_STACK) {
		buffer_printf(out, " %s", trace_text(trace, event_name(trace, event)));
		return;
	}

	const struct function *function = &trace->stacks.functions.items[identity];
	const char *file = trace_text(trace, function->file);

	buffer_printf(out, " %s:%" PRIu32, exact ? file : base_name(file), function->line);
	if (exact)
		buffer_printf(out, ":%" PRIu32, function->column);
}
