/* Finds the callers in a copy of a thread's registers and of the top of its stack. */
#ifndef TRAWL_SYMBOLS_UNWIND_H
#define TRAWL_SYMBOLS_UNWIND_H

#include "symbols/elf_file.h"

/* How to get from a function to its caller, anywhere in one binary. What is looked up is
 * remembered, so it is for one thread at a time. */
struct frame_rules;

/* Reads .eh_frame, and .debug_frame where that has nothing. The file must outlive the rules, and
 * the caller must have checked that it is the one that ran. */
struct frame_rules *frame_rules_new(struct elf_file *file);

/* NULL is ignored. */
void frame_rules_free(struct frame_rules *rules);

enum machine {
	MACHINE_X86_64,
	MACHINE_ARM64,
};

/* Neither pointer need be aligned. */
struct stack_copy {
	enum machine machine;
	uint64_t register_mask; /* By the kernel's numbers for perf events... */
	const void *registers;  /* ...and 8 bytes for each bit that is set. */
	const void *stack;      /* From the stack pointer up. */
	size_t stack_size;
};

/* What is mapped at an address. */
struct code_place {
	struct frame_rules *rules; /* NULL for generated code, or if the binary is not at hand. */
	uint64_t offset;           /* In its file. */
};

/* False if no code is mapped there. */
typedef bool code_finder(void *context, uint64_t address, struct code_place *place);

/* Writes at most `limit` addresses and returns how many. As in a chain from the kernel, the first
 * is where the thread was, and the others are each one past a byte of the calling instruction.
 * Code without rules is taken to keep a frame pointer. */
size_t unwind(const struct stack_copy *copy, code_finder *find, void *context, uint64_t *addresses,
	      size_t limit);

#endif
