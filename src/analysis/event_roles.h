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

/* The column of strings that sums a group up: a deopt's reason, a cache's kind or code's tier. 0 if
 * none does. */
int role_note_column(enum event_role role);

/* Some values read alike and are not: functions of one name, and the kinds of cache at one site.
 * This is a number that is the same only for the same one; or 0 if the text is enough. */
uint64_t event_identity(const struct trace *trace, struct event event, struct event_field field);

/* Appends what tells such a value apart, after a blank: " /app/a.js:3:14" or " LoadIC". Unless
 * `exact`, a place has no folders or column. */
void event_qualifier(const struct trace *trace, struct event event, struct event_field field,
		     bool exact, struct buffer *out);

#endif
