/* Running a function's call frame program is the slow part of unwinding, and profiles return to
 * the same few addresses. So libdw runs it once for each address, and the outcome is kept as a few
 * sums and loads. */
#include "symbols/unwind.h"

#include "base/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

/* Registers go by their DWARF numbers, and these come after those of any machine. */
enum {
	REGISTER_PC = 32,
	REGISTER_CFA, /* The canonical frame address: the stack pointer before the call. */
	REGISTER_ZERO,
	REGISTER_COUNT,
};

enum {
	X86_64_PC = 16,
	EXPRESSION_DEPTH = 8,
};

struct layout {
	uint8_t frame_pointer, stack_pointer;
	uint64_t address_mask; /* Return addresses can be signed in their top bits. */
};

static const struct layout layouts[] = {
	[MACHINE_X86_64] = { 6, 7, UINT64_MAX },
	[MACHINE_ARM64] = { 29, 31, ((uint64_t) 1 << 48) - 1 },
};

/* A register plus `offset` or, if it `loads`, what is stored there plus `addend`. */
struct value {
	uint64_t offset, addend;
	uint8_t base;
	bool loads;
};

struct assignment {
	struct value value;
	uint8_t target;
};

/* From a frame to its caller. Registers that it does not assign keep their values. */
struct step {
	struct value cfa;
	size_t first, count; /* Its assignments. The outermost frame has none to the PC. */
	bool is_known;
	bool is_signal; /* The caller was interrupted, and made no call. */
};

struct frame_rules {
	struct elf_file *file;
	Dwarf_CFI *exceptions;
	Dwarf *debug; /* Opened when first needed, since that reads all the debug sections. */
	bool tried_debug;
	struct map numbers; /* From an offset to its place in `steps`. */
	ARRAY(struct step) steps;
	ARRAY(struct assignment) assignments;
};

struct registers {
	uint64_t values[REGISTER_COUNT];
	uint64_t known; /* A bit for each. */
};

struct walk {
	const struct stack_copy *copy;
	const struct layout *layout;
	uint64_t stack_start;
	struct registers registers;
};

struct frame_rules *
frame_rules_new(struct elf_file *file)
{
	struct frame_rules *rules = allocate(1, sizeof(*rules));

	rules->file = file;
	rules->exceptions = dwarf_getcfi_elf(file->elf);
	return rules;
}

void
frame_rules_free(struct frame_rules *rules)
{
	if (!rules)
		return;
	dwarf_cfi_end(rules->exceptions);
	dwarf_end(rules->debug);
	map_free(&rules->numbers);
	array_free(&rules->steps);
	array_free(&rules->assignments);
	free(rules);
}

static struct value
constant(uint64_t number)
{
	return (struct value){ .base = REGISTER_ZERO, .offset = number };
}

static bool
is_constant(struct value value)
{
	return value.base == REGISTER_ZERO && !value.loads;
}

static void
add_to(struct value *value, uint64_t number)
{
	*(value->loads ? &value->addend : &value->offset) += number;
}

static bool
dereference(struct value *value)
{
	bool was_address = !value->loads;

	value->loads = true;
	return was_address;
}

/* False unless the operation merely pushes a value. */
static bool
read_operand(const Dwarf_Op *op, struct value *value)
{
	if (op->atom == DW_OP_call_frame_cfa)
		*value = (struct value){ .base = REGISTER_CFA };
	else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = constant(op->atom - DW_OP_lit0);
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = constant(op->number);
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		*value = (struct value){ .base = op->atom - DW_OP_breg0, .offset = op->number };
	else if ((op->atom == DW_OP_bregx || op->atom == DW_OP_regx) && op->number < REGISTER_PC)
		*value = (struct value){ .base = (uint8_t) op->number, .offset = op->number2 };
	else
		return false;
	return true;
}

static bool
combine(uint8_t operation, struct value *left, uint64_t right)
{
	if (operation == DW_OP_plus)
		add_to(left, right);
	else if (operation == DW_OP_minus)
		add_to(left, -right);
	else if (operation == DW_OP_and && is_constant(*left))
		left->offset &= right;
	else if (operation == DW_OP_ge && is_constant(*left))
		left->offset = (int64_t) left->offset >= (int64_t) right;
	else if (operation == DW_OP_shl && is_constant(*left) && right < 64)
		left->offset <<= right;
	else
		return false;
	return true;
}

/* Simplifies an expression, which works for those of signal frames, realigned stacks and PLTs. The
 * last ask where in its slot the PC is, and `address` can answer that. */
static bool
reduce(const Dwarf_Op *ops, size_t count, uint64_t address, struct value *result)
{
	struct value stack[EXPRESSION_DEPTH] = { 0 };
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (depth == EXPRESSION_DEPTH)
			return false;
		if (op > ops && op->atom == DW_OP_breg0 + X86_64_PC) {
			stack[depth++] = constant(address + op->number);
		} else if (read_operand(op, &stack[depth])) {
			depth++;
		} else if (depth > 0 && op->atom == DW_OP_plus_uconst) {
			add_to(&stack[depth - 1], op->number);
		} else if (depth > 0 && op->atom == DW_OP_deref) {
			if (!dereference(&stack[depth - 1]))
				return false;
		} else if (depth > 1 && is_constant(stack[depth - 1]) &&
			   combine(op->atom, &stack[depth - 2], stack[depth - 1].offset)) {
			depth--;
		} else {
			return false;
		}
	}
	*result = stack[depth > 0 ? depth - 1 : 0];
	return depth > 0;
}

/* Where the caller's register is. False if it is lost. */
static bool
find_register(Dwarf_Frame *frame, int number, uint64_t address, struct value *value)
{
	Dwarf_Op room[3] = { 0 }, *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
		return false;
	if (count == 0) {
		*value = (struct value){ .base = (uint8_t) number };
		return !ops;
	}
	if (ops[count - 1].atom == DW_OP_stack_value)
		return reduce(ops, count - 1, address, value);
	return reduce(ops, count, address, value) &&
	       (ops[0].atom == DW_OP_regx || dereference(value));
}

static void
read_step(struct frame_rules *rules, Dwarf_Frame *frame, uint64_t address, struct step *step)
{
	int link = dwarf_frame_info(frame, NULL, NULL, &step->is_signal);
	struct value value;
	Dwarf_Op *ops;
	size_t count;

	if (link < 0 || link >= REGISTER_PC || dwarf_frame_cfa(frame, &ops, &count) != 0 ||
	    !reduce(ops, count, address, &step->cfa))
		return;
	step->is_known = true;
	step->first = rules->assignments.count;
	for (int number = 0; number < REGISTER_PC; number++) {
		if (!find_register(frame, number, address, &value))
			continue;
		if (number == link)
			array_push(&rules->assignments, (struct assignment){ value, REGISTER_PC });
		if (value.base != number || value.offset || value.loads)
			array_push(&rules->assignments,
				   (struct assignment){ value, (uint8_t) number });
	}
	step->count = rules->assignments.count - step->first;
}

/* For the caller to free, or NULL. */
static Dwarf_Frame *
find_frame(struct frame_rules *rules, uint64_t address)
{
	struct elf_file *file = rules->file;
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(rules->exceptions, address, &frame) == 0)
		return frame;
	if (!rules->tried_debug)
		rules->debug = dwarf_begin_elf((file->debug ? file->debug : file)->elf,
					       DWARF_C_READ, NULL);
	rules->tried_debug = true;
	return dwarf_cfi_addrframe(dwarf_getcfi(rules->debug), address, &frame) == 0 ? frame : NULL;
}

static const struct step *
step_at(struct frame_rules *rules, uint64_t offset)
{
	size_t number = map_number(&rules->numbers, offset);
	struct step step = { 0 };

	if (number < rules->steps.count)
		return &rules->steps.items[number];

	uint64_t address = elf_file_address(rules->file, offset);
	Dwarf_Frame *frame = address ? find_frame(rules, address) : NULL;

	if (frame)
		read_step(rules, frame, address, &step);
	free(frame);
	array_push(&rules->steps, step);
	return array_last(&rules->steps);
}

static bool
is_known(const struct registers *registers, unsigned number)
{
	return registers->known >> number & 1;
}

static void
set_register(struct registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= (uint64_t) 1 << number;
}

static bool
evaluate(const struct walk *walk, struct value value, uint64_t *result)
{
	uint64_t position;

	if (!is_known(&walk->registers, value.base))
		return false;
	*result = walk->registers.values[value.base] + value.offset;
	if (!value.loads)
		return true;
	position = *result - walk->stack_start;
	if (position >= walk->copy->stack_size || walk->copy->stack_size - position < 8)
		return false;
	memcpy(result, (const char *) walk->copy->stack + position, 8);
	*result += value.addend;
	return true;
}

/* Moves to the caller's frame. False if there is none, or the copy ends first. */
static bool
take_step(struct walk *walk, struct value cfa, const struct assignment *assignments, size_t count)
{
	unsigned stack_pointer = walk->layout->stack_pointer;
	struct registers *callee = &walk->registers, caller = *callee;
	uint64_t value;

	if (!evaluate(walk, cfa, &value))
		return false;
	set_register(callee, REGISTER_CFA, value);
	set_register(&caller, stack_pointer, value);
	caller.values[REGISTER_PC] = 0;
	/* After an epilogue has popped a register, its rule still points below the stack pointer,
	 * outside the copy. So a register that cannot be loaded keeps its value. */
	for (size_t i = 0; i < count; i++)
		if (evaluate(walk, assignments[i].value, &value))
			set_register(&caller, assignments[i].target, value);
	caller.values[REGISTER_PC] &= walk->layout->address_mask;
	if (caller.values[stack_pointer] < callee->values[stack_pointer] ||
	    (caller.values[stack_pointer] == callee->values[stack_pointer] &&
	     caller.values[REGISTER_PC] == callee->values[REGISTER_PC]))
		return false;
	*callee = caller;
	return caller.values[REGISTER_PC] != 0;
}

static bool
follow_frame_pointer(struct walk *walk)
{
	uint8_t base = walk->layout->frame_pointer;
	const struct assignment saved[] = {
		{ { .base = base, .offset = 0, .loads = true }, base },
		{ { .base = base, .offset = 8, .loads = true }, REGISTER_PC },
	};

	return take_step(walk, (struct value){ .base = base, .offset = 16 }, saved,
			 COUNT_OF(saved));
}

/* The DWARF number of one of the kernel's, or -1. */
static int
renumber(enum machine machine, unsigned number)
{
	static const int x86_64[] = { 0,  3,  2,  1,  4, 5, 6,  7,  REGISTER_PC, -1, -1, -1,
				      -1, -1, -1, -1, 8, 9, 10, 11, 12,          13, 14, 15 };

	if (machine == MACHINE_ARM64)
		return number <= REGISTER_PC ? (int) number : -1;
	return number < COUNT_OF(x86_64) ? x86_64[number] : -1;
}

static void
read_registers(const struct stack_copy *copy, struct registers *registers)
{
	const char *next = copy->registers;

	set_register(registers, REGISTER_ZERO, 0);
	for (uint64_t mask = copy->register_mask; mask; mask &= mask - 1, next += 8) {
		int number = renumber(copy->machine, (unsigned) __builtin_ctzll(mask));
		uint64_t value;

		memcpy(&value, next, 8);
		if (number >= 0)
			set_register(registers, (unsigned) number, value);
	}
}

size_t
unwind(const struct stack_copy *copy, code_finder *find, void *context, uint64_t *addresses,
       size_t limit)
{
	struct walk walk = { .copy = copy, .layout = &layouts[copy->machine] };
	bool is_exact = true, goes_on;
	size_t count = 0;

	read_registers(copy, &walk.registers);
	walk.stack_start = walk.registers.values[walk.layout->stack_pointer];
	goes_on = is_known(&walk.registers, REGISTER_PC);
	while (goes_on && count < limit) {
		uint64_t address = walk.registers.values[REGISTER_PC] - !is_exact;
		struct code_place place = { 0 };
		const struct step *step;

		/* A return to nowhere comes of a wrong guess at a frame pointer. */
		if (!find(context, address, &place) && count > 0)
			break;
		addresses[count] = address + (count > 0);
		count++;
		step = place.rules ? step_at(place.rules, place.offset) : NULL;
		is_exact = step && step->is_signal;
		if (step && step->is_known)
			goes_on = step->count > 0 &&
				  take_step(&walk, step->cfa,
					    place.rules->assignments.items + step->first,
					    step->count);
		else
			goes_on = follow_frame_pointer(&walk);
	}
	return count;
}
