/* A selection's filters, applied to events. Each is FIELD:REGEX; or FIELD, one of = != < <= > >=
 * and a value; or else a pattern for any of an event's text. */
#ifndef TRAWL_ANALYSIS_EVENT_FILTER_H
#define TRAWL_ANALYSIS_EVENT_FILTER_H

#include "analysis/event_fields.h"

struct event_filter;

/* The selection must outlive it. Returns NULL with a message if a filter is invalid. */
struct event_filter *event_filter_new(const struct trace *trace, const struct selection *selection,
				      struct error *error);
void event_filter_free(struct event_filter *filter);

/* Quickest when the rows of one type come together. */
bool event_filter_passes(struct event_filter *filter, const struct event_type *type, size_t row);

/* As regex_check(), for all the patterns. */
bool event_filter_check(const struct event_filter *filter, struct error *error);

/* The field that a filter is about, for the caller to free; or NULL if it is about any text. */
char *filter_field(const struct trace *trace, const char *pattern);

#endif
