/* A selection's filters, applied to points of interest. */
#ifndef TRAWL_ANALYSIS_POINT_FILTER_H
#define TRAWL_ANALYSIS_POINT_FILTER_H

#include "analysis/point_kinds.h"

struct point_filter;

/* The context must outlive it. Returns NULL with a message if a pattern is invalid. */
struct point_filter *point_filter_new(const struct point_context *context,
				      const struct selection *selection, struct error *error);
void point_filter_free(struct point_filter *filter);

/* A pattern matches a point by its kind, its description, its task, its site or any frame that
 * was sampled on its track while it lasted. */
bool point_filter_passes(struct point_filter *filter, const struct point *point);

/* As regex_check(), for all the patterns. */
bool point_filter_check(const struct point_filter *filter, struct error *error);

#endif
