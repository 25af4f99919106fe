/* Turns the text of a callchain into a stack, parsing as little of it as it can. */
#ifndef TRAWL_FORMATS_PERF_SCRIPT_STACKS_H
#define TRAWL_FORMATS_PERF_SCRIPT_STACKS_H

#include "base/memo.h"
#include "formats/skipped.h"
#include "io/lines.h"

/* A frame's place in the text of its sample. Its source line, if any, lies from `end` to `last`. */
struct frame_text {
	uint32_t start, end, last;
	uint32_t line; /* Counting from the sample's header. */
};

struct script_stacks {
	struct part *part;
	struct skipped *skipped;
	ARRAY(struct frame_text) chain; /* The caller fills this, leaf first. */

	struct memo *callers, *frames, *functions;
	ARRAY(frame_id) joined;   /* Runs of methods inlined into a JIT frame, each ending in 0. */
	struct map joined_starts; /* From the hash of a frame's symbol to its run. */
	ARRAY(uint64_t) pending;
};

void script_stacks_init(struct script_stacks *stacks, struct part *part, struct skipped *skipped);
void script_stacks_free(struct script_stacks *stacks);

/* The stack of the frames in `chain`, for the sample that starts at `text`, on line `number`. */
stack_id script_stack(struct script_stacks *stacks, const char *text, uint64_t number);

#endif
