#include "analysis/event_roles.h"

#include "model/vm.h"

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
	return role == ROLE_DEOPT ? DEOPT_REASON : role == ROLE_CODE ? CODE_TIER : 0;
}
