/* Incidents: points of interest gathered by cause. Points that overlap and share a cause are one
 * episode, together with the waits that they caused, and the episodes of one cause are one
 * incident. */
#ifndef TRAWL_ANALYSIS_INCIDENTS_H
#define TRAWL_ANALYSIS_INCIDENTS_H

#include "analysis/points.h"

struct incident {
	struct point lead;  /* It speaks for the incident: explain this one. */
	struct range range; /* Of the lead's episode. */
	size_t tracks;      /* The workers or threads that the lead's episode held. */
	size_t repeats;     /* Its episodes: 1 if it happened once. */
	int64_t waiting;    /* The time that all of them cost, which ranks it. */
	bool is_alarm;      /* It is worth waking someone for; else it is routine. */
	bool is_partial;    /* The list has a floor, so `repeats` and `waiting` may be too low. */
	point_array points; /* The lead, then the rest, worst first. */
};

struct incident_list {
	ARRAY(struct incident) incidents; /* Alarms first, then by `waiting`. */
	int64_t floor; /* If not 0, points were too many, and some no longer than this are left out.
			*/
};

/* The request's kind and order are ignored. Returns NULL if cancelled, or with a message if a
 * filter failed. */
struct incident_list *incident_list_new(const struct point_request *request, struct error *error);

/* Adds an alarm for each leak of tasks, for a list that has no health checks beside it. */
void incident_list_add_leaks(struct incident_list *list, const struct point_request *request);

/* NULL is ignored. */
void incident_list_free(struct incident_list *list);

/* Appends one line, as point_describe() does for the lead, with what the rest adds to it:
 * "DdbClient::query_metric  blocked in socket (both workers)". */
void incident_describe(const struct point_context *context, const struct incident *incident,
		       struct buffer *out);

/* Appends a sentence on its extent: "2.10 s lost on 3 occasions, with 41 delays." */
void incident_toll(const struct point_context *context, const struct incident *incident,
		   struct buffer *out);

/* Appends "3 incidents" to the list that began at `start`, unless there are none. */
void add_tally(struct buffer *out, size_t start, size_t count, const char *noun);

/* As point_select(), for the lead's episode. */
void incident_select(const struct point_context *context, const struct incident *incident,
		     struct selection *selection);

#endif
