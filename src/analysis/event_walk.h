/* What the lists and the groups of events.h are both made with. */
#ifndef TRAWL_ANALYSIS_EVENT_WALK_H
#define TRAWL_ANALYSIS_EVENT_WALK_H

#include "analysis/events.h"

/* Whether it is a type of span, or of other events that last and have no view of their own. */
bool type_has_spans(const struct event_type *type);

/* Visits the selected events type by type, each in time order. */
bool walk_events(const struct event_request *request,
		 void (*visit)(void *context, struct event event), void *context,
		 struct error *error);

struct keyed {
	uint64_t key;
	union {
		struct event event;
		size_t group;
	};
};

typedef ARRAY(struct keyed) keyed_array;

/* A stable radix sort, of keys that were signed. */
void sort_keys(const struct event_request *request, keyed_array *all);

/* A visitor that appends to a keyed_array, and what makes a list of that; NULL if cancelled. */
void collect_event(void *context, struct event event);
struct event_list *list_events(const struct event_request *request, keyed_array *all);

/* The key that puts large figures first, and NONE last. */
static inline uint64_t
descending(int64_t figure)
{
	return (uint64_t) -MAX(figure, -1);
}

#endif
