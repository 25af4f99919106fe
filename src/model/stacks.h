/* What was running: functions, frames within them, and stacks of frames as a prefix tree.
 * All are interned, and item 0 of each array means "none". */
#ifndef TRAWL_MODEL_STACKS_H
#define TRAWL_MODEL_STACKS_H

#include "base/strings.h"

typedef uint32_t function_id;
typedef uint32_t frame_id;
typedef uint32_t stack_id;

enum function_flag {
	FUNCTION_KERNEL = 1 << 0,
	FUNCTION_UNNAMED = 1 << 1,         /* No symbol was found: named by address or library. */
	FUNCTION_SCRIPT = 1 << 2,          /* In JavaScript or another language that a VM runs. */
	FUNCTION_SCRIPT_RELEVANT = 1 << 3, /* Not script, but shown with it: GC, a built-in. */
	FUNCTION_LABEL = 1 << 14,          /* The root of a group of samples: see grouping.h. */
	FUNCTION_WHOLE_LIBRARY = 1 << 15,  /* In no frame: it stands for a collapsed library. */
};

/* Two functions are the same if all their fields are. A format that knows a function only by its
 * name leaves the rest 0. Every field is 32 bits wide, so that the bytes can be hashed. */
struct function {
	string_id name, library;
	string_id file; /* With `line` and `column`, where it is defined. */
	uint32_t line, column;
	uint32_t flags;
};

enum frame_flag {
	FRAME_INLINED = 1 << 0, /* Into the frame that called it. */
	FRAME_ADDRESS = 1 << 1, /* Only while loading: `function` is an address's number. */
};

struct frame {
	function_id function;
	string_id file; /* With `line`, where execution was; 0 if unknown. */
	uint32_t line;
	uint32_t flags;
	string_id category, subcategory; /* 0 means the caller's. */
	/* What was inlined at this line, where stacks leave that out: an earlier frame, or 0. */
	frame_id inlinee;
};

/* A parent always has a smaller id than its children. Stack 0 is the empty stack. */
struct stack {
	stack_id parent;
	frame_id frame;
};

/* Most names have one function, and most functions one frame. So the first item with each such key
 * is listed by it, and only the rest are hashed. */
struct keyed_index {
	ARRAY(uint32_t) firsts;
	struct index rest;
};

struct stacks {
	ARRAY(struct function) functions;
	ARRAY(struct frame) frames;
	ARRAY(struct stack) nodes;
	struct keyed_index function_index, frame_index;
	struct index node_index;
};

void stacks_init(struct stacks *stacks);
struct stacks stacks_copy(const struct stacks *stacks);
void stacks_free(struct stacks *stacks);

function_id stacks_function(struct stacks *stacks, struct function function);
frame_id stacks_frame(struct stacks *stacks, struct frame frame);

/* The stack in which `parent` has called `frame`. */
stack_id stacks_push(struct stacks *stacks, stack_id parent, frame_id frame);

/* Says that stacks_push() will soon be asked for this, so that memory is fetched meanwhile. */
void stacks_expect(const struct stacks *stacks, stack_id parent, frame_id frame);

/* What a function is collapsed into: its library, or else, as for a script, its file. Or 0. */
static inline string_id
function_library(const struct function *function)
{
	return function->library ? function->library : function->file;
}

/* Once sealed, adds a FUNCTION_WHOLE_LIBRARY for each library that lacks one. */
void stacks_add_libraries(struct stacks *stacks);

/* Frees the indexes. Nothing may be added afterwards. */
void stacks_seal(struct stacks *stacks);

#endif
