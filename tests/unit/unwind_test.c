/* The program unwinds copies of its own stack. The compiler says where each call returns to. */
#include "symbols/unwind.h"

#include "testing.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum {
	CALLS = 3,
	LIMIT = 64,
	MODULES = 32,
};

struct module {
	uint64_t bias;
	struct elf_file *file;
	struct frame_rules *rules;
};

struct process {
	struct module modules[MODULES];
	size_t count;
};

/* A signal handler has no other way to its test. */
static struct {
	const char *top;
	uint64_t registers[33], returns[CALLS];
	char stack[1 << 16];
	struct stack_copy copy;
} taken;

static int
add_module(struct dl_phdr_info *info, size_t size, void *context)
{
	struct process *process = context;
	struct error error;
	struct elf_file *file =
		elf_file_open(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", &error);

	(void) size;
	if (file)
		process->modules[process->count++] =
			(struct module){ info->dlpi_addr, file, frame_rules_new(file) };
	return process->count == MODULES;
}

static bool
find_loaded(void *context, uint64_t address, struct code_place *place)
{
	struct process *process = context;

	for (struct module *at = process->modules; at < process->modules + process->count; at++) {
		array_each (segment, &at->file->segments) {
			uint64_t within = address - at->bias - segment->address;

			if (within < segment->size) {
				*place = (struct code_place){ at->rules, segment->offset + within };
				return true;
			}
		}
	}
	return false;
}

/* The sanitizer would object to reading between variables. */
__attribute__((noinline, no_sanitize("address"))) static void
take_copy(void)
{
	const volatile char *bottom;
	ucontext_t context;

	getcontext(&context);
	taken.copy = (struct stack_copy){ .registers = taken.registers, .stack = taken.stack };
#if defined(__x86_64__)
	taken.copy.register_mask = 1 << 1 | 7 << 6;
	taken.registers[0] = (uint64_t) context.uc_mcontext.gregs[REG_RBX];
	taken.registers[1] = (uint64_t) context.uc_mcontext.gregs[REG_RBP];
	taken.registers[2] = (uint64_t) context.uc_mcontext.gregs[REG_RSP];
	taken.registers[3] = (uint64_t) context.uc_mcontext.gregs[REG_RIP];
	memcpy(&bottom, &taken.registers[2], sizeof(bottom));
#elif defined(__aarch64__)
	taken.copy.machine = MACHINE_ARM64;
	taken.copy.register_mask = ((uint64_t) 1 << 33) - 1;
	memcpy(taken.registers, context.uc_mcontext.regs, 31 * sizeof(uint64_t));
	taken.registers[31] = context.uc_mcontext.sp;
	taken.registers[32] = context.uc_mcontext.pc;
	memcpy(&bottom, &taken.registers[31], sizeof(bottom));
#else
	skip();
#endif
	taken.copy.stack_size = MIN((size_t) (taken.top - bottom), sizeof(taken.stack));
	for (size_t i = 0; i < taken.copy.stack_size; i++)
		taken.stack[i] = bottom[i];
	taken.returns[0] = (uint64_t) __builtin_return_address(0);
}

static void
on_signal(int number)
{
	(void) number;
	take_copy();
	__asm__ volatile(""); /* Not a tail call. */
}

/* A frame that is both realigned and of variable size needs an expression to describe it. */
__attribute__((noinline)) static void
realigned(size_t size, bool by_signal)
{
	_Alignas(64) volatile char aligned[64] = { 0 };
	volatile char *variable = __builtin_alloca(size);

	variable[0] = aligned[0];
	if (by_signal)
		raise(SIGUSR1);
	else
		take_copy();
	taken.returns[1] = (uint64_t) __builtin_return_address(0);
}

__attribute__((noinline)) static void
outermost(bool by_signal)
{
	volatile size_t size = 100;

	realigned(size, by_signal);
	taken.returns[2] = (uint64_t) __builtin_return_address(0);
}

static size_t
unwind_taken(uint64_t *addresses, size_t limit)
{
	struct process process = { 0 };
	size_t count;

	dl_iterate_phdr(add_module, &process);
	count = unwind(&taken.copy, find_loaded, &process, addresses, limit);
	/* The second time, from what was remembered. */
	assert_int_equal(unwind(&taken.copy, find_loaded, &process, addresses, limit), count);
	for (size_t i = 0; i < process.count; i++) {
		frame_rules_free(process.modules[i].rules);
		elf_file_close(process.modules[i].file);
	}
	return count;
}

static void
finds_each_caller(void **state)
{
	uint64_t addresses[LIMIT];

	(void) state;
	taken.top = __builtin_frame_address(0);
	outermost(false);
	assert_int_equal(unwind_taken(addresses, LIMIT), 1 + CALLS);
	assert_memory_equal(addresses + 1, taken.returns, sizeof(taken.returns));
	assert_int_equal(unwind_taken(addresses, 2), 2);
	taken.copy.stack_size = 0;
	assert_in_range(unwind_taken(addresses, LIMIT), 1, 2);
}

static void
passes_through_a_signal(void **state)
{
	uint64_t addresses[LIMIT];
	size_t count;

	(void) state;
#ifndef __x86_64__
	skip(); /* Elsewhere a handler returns into the vDSO, which has no file. */
#endif
	taken.top = __builtin_frame_address(0);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	outermost(true);
	count = unwind_taken(addresses, LIMIT);
	assert_in_range(count, CALLS + 3, LIMIT);
	assert_memory_equal(addresses + count - 2, taken.returns + 1, 2 * sizeof(uint64_t));
}

static bool
find_generated(void *context, uint64_t address, struct code_place *place)
{
	(void) context;
	(void) place;
	return address < 0x1000;
}

static void
follows_frame_pointers_without_rules(void **state)
{
	uint64_t registers[] = { 0x8010, 0x8000, 0x100 }, addresses[LIMIT];
	uint64_t stack[] = { 0, 0, 0x8020, 0x200, 0x8030, 0x300, 0x8010, 0x400 };
	const uint64_t expected[] = { 0x100, 0x200, 0x300, 0x400 };
	struct stack_copy copy = { MACHINE_X86_64, 7 << 6, registers, stack, sizeof(stack) };

	(void) state;
	/* The last frame points back at the first. */
	assert_int_equal(unwind(&copy, find_generated, NULL, addresses, LIMIT), 4);
	assert_memory_equal(addresses, expected, sizeof(expected));

	copy.machine = MACHINE_ARM64;
	copy.register_mask = (uint64_t) 0xd << 29;
	stack[3] |= (uint64_t) 0x5a << 48; /* Signed. */
	stack[7] = 0x7777;                 /* Not code. */
	assert_int_equal(unwind(&copy, find_generated, NULL, addresses, LIMIT), 3);
	assert_memory_equal(addresses, expected, 3 * sizeof(uint64_t));

	copy.register_mask = 0;
	assert_int_equal(unwind(&copy, find_generated, NULL, addresses, LIMIT), 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_each_caller),
		cmocka_unit_test(passes_through_a_signal),
		cmocka_unit_test(follows_frame_pointers_without_rules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
