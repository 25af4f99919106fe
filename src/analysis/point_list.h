/* The head of a list of points, described and ready to show. */
#ifndef TRAWL_ANALYSIS_POINT_LIST_H
#define TRAWL_ANALYSIS_POINT_LIST_H

#include "analysis/points.h"

struct point_row {
	struct point point;
	char *description;
};

struct point_list {
	ARRAY(struct point_row) rows;
	bool more; /* The limit cut it short. */
};

/* Returns NULL if cancelled, or with a message if a filter failed. */
struct point_list *point_list_new(const struct point_request *request, size_t limit,
				  struct error *error);

/* NULL is ignored. */
void point_list_free(struct point_list *list);

/* Appends all that is known of a row, a fact a line. */
void point_details(const struct point_context *context, const struct point *point,
		   struct buffer *out);

#endif
