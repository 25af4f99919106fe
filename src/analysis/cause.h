/* Why a point of interest happened, as a few facts that are cheap to find: the cost does not grow
 * with the point's length. Only what the trace shows is given. explain.h says it in full. */
#ifndef TRAWL_ANALYSIS_CAUSE_H
#define TRAWL_ANALYSIS_CAUSE_H

#include "analysis/point_kinds.h"

enum cause_class {
	CAUSE_UNKNOWN,
	CAUSE_ON_CPU,
	CAUSE_BLOCKED, /* In a call that is neither of the next two. */
	CAUSE_LOCK,
	CAUSE_SLEEP,
	CAUSE_DESCHEDULED, /* It could have run, but had no CPU. */
	CAUSE_QUEUED,      /* Behind other polls. */
	CAUSE_PARKED,      /* Its worker was asleep, though there was work. */
	CAUSE_GC,
	CAUSE_COMPILING,
	CAUSE_DEOPT,
	CAUSE_MEGAMORPHIC,
	CAUSE_DEPRECATED_MAP,
	CAUSE_CLASSES,
};

/* As in JSON: "on-cpu". */
const char *cause_class_name(enum cause_class class);

/* A poll that held a worker for most of a wait. */
struct holder {
	const struct track *track;
	size_t row;
	int64_t time; /* That it shares with the wait. */
};

enum {
	MOST_HOLDERS = 8
};

/* It refers into its trace. Any field but the first two is 0 where the trace does not tell. */
struct cause {
	enum cause_class class;
	uint64_t key; /* Equal for points of one trace that share a cause. */

	const struct metric *metric; /* Whose samples tell of it. */
	stack_id stack;              /* The typical one, which the frames are from. */
	frame_id own;                /* The application's innermost, with its file and line. */
	frame_id call;   /* The call that blocked; on the CPU, where the time went, if not `own`. */
	frame_id caller; /* Who made a call that blocked, the standard library aside; on the CPU,
			  * the application's function that called `own`. */
	frame_id kernel; /* What the kernel was doing for it: "expand_fdtable". */
	double share;    /* On the CPU, the share of the samples that are in `own`. */

	/* The spawn site of the work that is to blame: a poll's own or, for CAUSE_QUEUED, the one
	 * whose polls took most of the workers' time. */
	string_id site;

	/* For CAUSE_QUEUED. The wait's own worker comes first. With none, the polls were many. */
	struct holder holders[MOST_HOLDERS];
	size_t holder_count;
};

struct cause point_cause(const struct point_context *context, const struct point *point);

/* The same, but for a wait behind one long poll it is that poll's cause. */
struct cause point_root_cause(const struct point_context *context, const struct point *point);

/* What a track's samples say of any range. */
struct cause range_cause(const struct point_context *context, const struct track *track,
			 struct range range);

/* The same by its CPU samples alone, however few. With none, the cause is unknown. */
struct cause running_cause(const struct point_context *context, const struct track *track,
			   struct range range);

enum cpu_bound {
	CPU_UNCERTAIN,
	MOSTLY_ON_CPU,
	MOSTLY_OFF_CPU,
};

/* What the CPU time of a worker's active period proves about a range within it. */
enum cpu_bound bound_on_cpu(const struct track *track, struct range range);

/* Why a thread left the CPU at a stack. */
struct cause switch_cause(const struct point_context *context, stack_id stack);

/* The part of point_cause() for a task's wait for a worker. It has no key. */
struct cause queue_cause(const struct trace *trace, const struct point *point);

/* Returns false if no one poll of the track fills most of the range. */
bool find_holder(const struct track *track, struct range range, struct holder *holder);

struct point holder_point(const struct holder *holder);

/* Whether two tracks are workers of one runtime, so that either could take the other's tasks. */
bool is_fellow_worker(const struct track *track, const struct track *other);

/* The metric that explains what the selected tracks did in the selected range, or NULL. */
const struct metric *telling_metric(const struct trace *trace, const struct selection *selection);

/* The metric that a thread's event loop was found in, or NULL. */
const struct metric *loop_metric(const struct trace *trace, const struct track *track);

/* In words (cause_words.c). All append trace text. */

/* "blocked in socket", "on CPU under checkout, in memcpy", "behind task 103"; or nothing. */
void cause_brief(const struct trace *trace, const struct cause *cause, struct buffer *out);

/* "blocked in socket, called at http.rs:834 on behalf of DdbClient::query_metric (ddb.rs:71),
 * while the kernel grew the descriptor table (expand_fdtable)". */
void cause_phrase(const struct trace *trace, const struct cause *cause, struct buffer *out);

/* What a kernel function is known to be for, "grew the descriptor table"; or NULL. */
const char *kernel_activity(const char *name);

/* `prefix` and "DdbClient::query_metric", or nothing for frame 0. */
void add_frame_name(const struct trace *trace, const char *prefix, frame_id frame,
		    struct buffer *out);

/* The same, and " (ddb.rs:71)" if that is known. */
void add_frame_place(const struct trace *trace, const char *prefix, frame_id frame,
		     struct buffer *out);

/* "faults.rs:23". */
void add_site(const struct trace *trace, string_id site, struct buffer *out);

#endif
