/* What sets the events of a role (model/vm.h) apart when they are listed and grouped. */
#ifndef TRAWL_ANALYSIS_EVENT_ROLES_H
#define TRAWL_ANALYSIS_EVENT_ROLES_H

#include "analysis/event_fields.h"

enum severity {
	SEVERITY_NOISE, /* A routine change of tier, or a miss before there was a cache. */
	SEVERITY_PLAIN,
	SEVERITY_NOTABLE,
	SEVERITY_BAD,
};

/* Whether such events have a view of their own, and so are left out of the general one. */
bool role_has_view(enum event_role role);

enum severity event_severity(const struct trace *trace, struct event event);

/* The column of strings that sums a group up: a deopt's reason, or code's tier. 0 if none does. */
int role_note_column(enum event_role role);

#endif
