/* The stacks as a selection's transforms leave them. Nothing is copied or interned: each stack's
 * last frame is a step, which a transform removes or hangs from another, in one forward pass. */
#ifndef TRAWL_ANALYSIS_SHAPE_H
#define TRAWL_ANALYSIS_SHAPE_H

#include "analysis/selection.h"
#include "base/work.h"

#define STACK_DROPPED UINT32_MAX

/* Step 0 is the empty path. */
struct step {
	stack_id parent;      /* Smaller than the step's own id. */
	function_id function; /* 0 if the step is gone. */
};

/* Both arrays have an item for each of the trace's stacks. A zeroed shape changes nothing. */
struct shape {
	struct step *steps;
	stack_id *ends; /* The step at which the stack now ends, or STACK_DROPPED. */
};

/* Applies `no_inline`, the transforms in order, and then the filter on the kind of code. If
 * cancelled, it stops early. */
struct shape shape_stacks(const struct trace *trace, const struct selection *selection,
			  struct progress *progress);
void shape_free(struct shape *shape);

static inline struct step
shape_step(const struct shape *shape, const struct stacks *stacks, stack_id id)
{
	struct stack stack = stacks->nodes.items[id];

	return shape->steps
		       ? shape->steps[id]
		       : (struct step){ stack.parent, stacks->frames.items[stack.frame].function };
}

static inline stack_id
shape_end(const struct shape *shape, stack_id id)
{
	return shape->ends ? shape->ends[id] : id;
}

/* Whether `no_inline` hides a stack's last frame. */
static inline bool
is_inlined_step(const struct stacks *stacks, stack_id id)
{
	struct stack stack = stacks->nodes.items[id];

	return stack.parent && stacks->frames.items[stack.frame].flags & FRAME_INLINED;
}

/* The frame of step `id`, or 0 if it is gone or stands for a whole library. */
static inline frame_id
step_frame(const struct stacks *stacks, stack_id id, struct step step)
{
	frame_id frame = stacks->nodes.items[id].frame;

	return stacks->frames.items[frame].function == step.function ? frame : 0;
}

#endif
