/* The events that a selection holds: listed, grouped, or laid out for a timeline. Spans are left
 * out. Each function returns NULL if cancelled, or with a message if a name or filter is at fault.
 */
#ifndef TRAWL_ANALYSIS_EVENTS_H
#define TRAWL_ANALYSIS_EVENTS_H

#include "analysis/event_fields.h"
#include "base/work.h"

/* What the answers depend on. An event is in a range if the two meet. For the filters, see
 * event_filter.h. */
#define EVENT_SELECTION (SELECTION_RANGE | SELECTION_TRACKS | SELECTION_TASK | SELECTION_FILTERS)

enum event_order {
	EVENTS_BY_TIME,     /* Groups: the commonest first. */
	EVENTS_BY_DURATION, /* The longest first. Groups: by their total. */
};

struct event_request {
	const struct trace *trace;
	const struct selection *selection;
	enum event_order order;
	const struct progress *progress; /* May be NULL. */
	const struct event_type *type;   /* The only one wanted, or NULL. */
	bool general; /* Whether to leave out the roles that have views of their own. */
	bool spans;   /* For spans.h: the types that have spans, instead. */
};

/* Takes "time" or "count", and "duration". */
bool event_order_named(const char *name, enum event_order *order, struct error *error);

struct event_list {
	size_t count;
	bool timed; /* Whether any has a duration. */
	struct event events[];
};

/* Ties go by time, type and row. Release it with free(). */
struct event_list *event_list_new(const struct event_request *request, struct error *error);

/* The events whose field reads the same, with its event_qualifier(). */
struct event_group {
	struct event worst; /* The first of its most severe (event_roles.h). */
	uint32_t count;
	uint32_t severity;
	uint64_t notes;         /* A bit for each of the `notes` below that it has. */
	int64_t total, longest; /* Of their durations; NONE if all are instants. */
};

struct event_groups {
	char *field;
	ARRAY(struct event_group) rows;
	ARRAY(string_id) notes; /* The first 64 values of the role's note column. */
	size_t events;
	bool timed; /* Whether any has a duration. */
};

/* Where one type is wanted, the most severe groups come first. */
struct event_groups *event_groups_new(const struct event_request *request, const char *field,
				      struct error *error);
void event_groups_free(struct event_groups *groups);

/* These append a group's value: as field_text() does, or "(none)"; and as field_exact_text() does,
 * which is how a filter names the group. */
void event_group_text(const struct trace *trace, const struct event_groups *groups,
		      const struct event_group *group, struct buffer *out);
void event_group_exact_text(const struct trace *trace, const struct event_groups *groups,
			    const struct event_group *group, struct buffer *out);

/* Appends the group's notes, such as its deopts' reasons: the worst event's first, but tiers
 * in the order in which the trace reached them. */
void event_group_notes(const struct trace *trace, const struct event_groups *groups,
		       const struct event_group *group, struct buffer *out);

enum mark_column {
	MARK_TIME,
	MARK_REACH, /* The latest end of this event and those before it. */
	MARK_TYPE,
	MARK_ROW,
	MARK_COLUMNS,
};

/* Tables in time order: one for each of the trace's types, then one for them all. */
struct event_marks {
	size_t count;
	struct table tables[];
};

/* Appends a row to a table of marks. `reach` is the caller's to keep from one row to the next. */
void add_mark(struct table *marks, int64_t *reach, struct range range, struct event event);

/* The request must be for time order. */
struct event_marks *event_marks_new(const struct event_request *request, struct error *error);
void event_marks_free(struct event_marks *marks);

#endif
