/* What a point of interest was, in words and as a selection. Only what the trace shows is said:
 * a point with no evidence has no cause. */
#ifndef TRAWL_ANALYSIS_POINT_STORY_H
#define TRAWL_ANALYSIS_POINT_STORY_H

#include "analysis/points.h"

/* Appends one line of trace text: who ("DdbClient::query_metric"; failing samples, the task and
 * its spawn site), two blanks, and why ("blocked in socket", "behind task 121"). */
void point_describe(const struct point_context *context, const struct point *point,
		    struct buffer *out);

/* Narrows `selection` to the point's range, and to the tracks, task and metric whose stacks explain
 * it. Its filters and shape stay as they are, and so does its range for a point that has a place
 * in the code, which is about all of a function's time. */
void point_select(const struct point_context *context, const struct point *point,
		  struct selection *selection);

/* Appends "task 7 (faults.rs:23)", or as much of that as is known. */
void describe_task(const struct trace *trace, int64_t task, string_id site, struct buffer *out);

/* Appends a whole sentence, which may use the length of a line. */
void point_sentence(const struct point_context *context, const struct point *point,
		    struct buffer *out);

/* The stack that the description of a point's own work comes from, or 0. A wait has none. */
stack_id point_stack(const struct point_context *context, const struct point *point);

/* The system call, or else the kernel function, in which a stack blocked; or 0. */
frame_id blocking_call(const struct point_context *context, stack_id stack);

/* The functions of the table of kinds. */
void describe_poll(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause);
void describe_wait(const struct point_context *context, const struct point *point,
		   struct buffer *subject, struct buffer *cause);
void describe_sched_wait(const struct point_context *context, const struct point *point,
			 struct buffer *subject, struct buffer *cause);
void describe_active(const struct point_context *context, const struct point *point,
		     struct buffer *subject, struct buffer *cause);
void describe_long_task(const struct point_context *context, const struct point *point,
			struct buffer *subject, struct buffer *cause);
void describe_marker(const struct point_context *context, const struct point *point,
		     struct buffer *subject, struct buffer *cause);
void select_slice(const struct point_context *context, const struct point *point,
		  struct selection *selection);
void select_wait(const struct point_context *context, const struct point *point,
		 struct selection *selection);
void select_every_track(const struct point_context *context, const struct point *point,
			struct selection *selection);

#endif
