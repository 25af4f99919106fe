/* Call nodes. A stack is a path of frames and a call node a path of functions, so stacks that
 * differ only in lines or inlining share a node. */
#ifndef TRAWL_ANALYSIS_CALLS_H
#define TRAWL_ANALYSIS_CALLS_H

#include "analysis/categories.h"
#include "analysis/diff.h"
#include "analysis/shape.h"

typedef uint32_t call_id;

/* Nodes are stored depth first, so Y is within X exactly when X <= Y < X's `end`. Node 0 is the
 * empty path, and holds all the others. */
struct call {
	function_id function;
	call_id parent, end;
};

/* Immutable and reference-counted. It depends only on the trace and on SELECTION_SHAPE. */
struct calls {
	atomic_int references;
	struct call *nodes;
	size_t count;
	call_id *of_stack; /* Where each stack's samples go. walk_samples() skips dropped stacks. */
	size_t stack_count;
	struct category *categories; /* Of each node; NULL if the trace has none. */
	struct shape shape;          /* For the frames that a stack is left with. */
	call_id *of_step;            /* It is `of_stack` if the shape is zeroed. */
};

/* NULL if cancelled. */
struct calls *calls_new(const struct trace *trace, const struct selection *selection,
			struct progress *progress);
struct calls *calls_retain(const struct calls *calls);

/* NULL is ignored. */
void calls_release(struct calls *calls);

/* In bytes. */
size_t calls_size(const struct calls *calls);

enum call_mark {
	CALL_INLINED = 1 << 0,     /* Some of its selected frames were inlined... */
	CALL_NOT_INLINED = 1 << 1, /* ...and some were not. */
};

struct call_weight {
	double self, total; /* In a diff, after less before. */
	double before_self, before_total;
	double peak;    /* The largest |self| within the node; 0 if it has nothing to show. */
	frame_id frame; /* The heaviest of its frames, for a source position; 0 for a library. */
	stack_id step;  /* The recorded stack that ends in that frame. */
	uint32_t marks;
};

/* The selection's weight on each call node. Node 0's total counts the empty stacks too. */
struct profile {
	const struct trace *trace;
	const struct metric *metric; /* NULL if the trace has none. */
	struct calls *calls;
	struct call_weight *weights;
	double magnitude;    /* The sum of every |self|, of which percentages are taken. */
	double *moved_costs; /* Only in a flat profile: for each function, its cost less its self.
			      */
	struct sample_tally tally;
	bool is_diff;
	struct diff diff;
};

/* `calls` must be of the selection's shape, or NULL to have them made. The trace must outlive the
 * profile. Returns false if cancelled, or with a message, leaving nothing to free. */
bool profile_init(struct profile *profile, const struct trace *trace, const struct calls *calls,
		  const struct selection *selection, struct progress *progress,
		  struct error *error);
void profile_discard(struct profile *profile);

/* Whether there is no function to show. */
bool profile_is_empty(const struct profile *profile);

/* Whether percentages would mean much: under a hundred samples, counts say more. */
bool profile_has_shares(const struct profile *profile);

/* Sums that ought to be equal differ in their last bits once scaled. This takes that for none. */
double settle_change(double change, double before);

/* " (inlined)", " (partly inlined)" or "". */
const char *inlining_note(uint32_t marks);

/* The function that a node's heaviest frame was inlined into, or 0. */
function_id inlined_into(const struct trace *trace, const struct call_weight *weight);

#endif
