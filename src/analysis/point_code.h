/* The points that tell of a virtual machine's code (model/vm.h): deopts, deopt loops, megamorphic
 * sites and deprecated maps. None lasts for a time of its own, so each is valued at the time of
 * the function that it affects. */
#ifndef TRAWL_ANALYSIS_POINT_CODE_H
#define TRAWL_ANALYSIS_POINT_CODE_H

#include "analysis/point_kinds.h"

/* The functions of the table of kinds. */
void derive_code_points(const struct point_context *context, const struct selection *selection,
			point_array *points);
void describe_deopt(const struct point_context *context, const struct point *point,
		    struct buffer *subject, struct buffer *cause);
void describe_deopt_loop(const struct point_context *context, const struct point *point,
			 struct buffer *subject, struct buffer *cause);
void describe_megamorphic(const struct point_context *context, const struct point *point,
			  struct buffer *subject, struct buffer *cause);
void describe_deprecation(const struct point_context *context, const struct point *point,
			  struct buffer *subject, struct buffer *cause);

/* Appends the reason that a point's event gives, or else that its fields imply; maybe nothing. */
void point_reason(const struct trace *trace, const struct point *point, struct buffer *out);

#endif
