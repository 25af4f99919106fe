/* With `--call-graph dwarf` a sample has a copy of the stack in place of the user's half of its
 * chain. The copies are large, so they are unwound as they go by. */
#include "formats/load.h"
#include "formats/perf/recording.h"
#include "symbols/locate.h"
#include "symbols/unwind.h"

enum {
	WORD = sizeof(uint64_t),
	MOST_FRAMES = UINT16_MAX / WORD, /* Each takes room in the copy, and that in its record. */
};

/* The registers that perf asks for, which tell the machine even if the file does not. */
#define X86_64_REGISTERS 0xff0fffU
#define X86_64_OPTIONAL 0x00f000U
#define ARM64_REGISTERS 0x1ffffffffU
#define ARM64_OPTIONAL ((uint64_t) 1 << 46)

/* Both are NULL if the binary is not at hand. */
struct module {
	struct elf_file *file;
	struct frame_rules *rules;
};

struct unwinder {
	struct recording *recording;
	const struct address_space *space; /* Of the sample at hand. */
	struct map numbers;                /* From a path to its place in `modules`. */
	ARRAY(struct module) modules;
	ARRAY(uint64_t) chain;
	bool met_other_machine;
};

struct unwinder *
unwinder_new(struct recording *recording)
{
	struct unwinder *unwinder = allocate(1, sizeof(*unwinder));

	unwinder->recording = recording;
	return unwinder;
}

void
unwinder_free(struct unwinder *unwinder)
{
	array_each (module, &unwinder->modules) {
		frame_rules_free(module->rules);
		elf_file_close(module->file);
	}
	map_free(&unwinder->numbers);
	array_free(&unwinder->modules);
	array_free(&unwinder->chain);
	free(unwinder);
}

static struct identity
identify(const struct part *part, string_id path)
{
	struct identity identity = { .path = strings_text(&part->strings, path),
				     .host = strings_text(&part->strings, part->host),
				     .written = part->written };

	array_each (binary, &part->binaries) {
		if (binary->path == path) {
			identity.code_end = MAX(identity.code_end, binary->code_end);
			identity.inode = binary->inode;
			identity.process = binary->process;
		}
	}
	array_each (build, &part->build_ids)
		if (build->key == path)
			identity.build_id = strings_text(&part->strings, build->value);
	return identity;
}

/* Why a binary is not at hand is told when its addresses are named. */
static struct module
open_module(const struct recording *recording, string_id path)
{
	const char *symfs = recording->reading->request->symfs;
	struct identity identity = identify(recording->part, path);
	struct elf_file *file = locate_binary(&identity, symfs, &(struct error){ 0 });

	if (!file)
		return (struct module){ 0 };
	locate_debug_file(file, symfs);
	return (struct module){ file, frame_rules_new(file) };
}

static bool
find_code(void *context, uint64_t address, struct code_place *place)
{
	struct unwinder *unwinder = context;
	const struct mapping *mapping = find_mapping(unwinder->space, address);

	if (!mapping)
		return false;

	size_t number = map_number(&unwinder->numbers, mapping->path);

	if (number == unwinder->modules.count)
		array_push(&unwinder->modules, open_module(unwinder->recording, mapping->path));
	*place = (struct code_place){ unwinder->modules.items[number].rules,
				      address - mapping->start + mapping->offset };
	return true;
}

static bool
find_machine(uint64_t mask, uint64_t abi, enum machine *machine)
{
	*machine = (mask & ~ARM64_OPTIONAL) == ARM64_REGISTERS ? MACHINE_ARM64 : MACHINE_X86_64;
	return abi == PERF_SAMPLE_REGS_ABI_64 &&
	       (*machine == MACHINE_ARM64 ||
		(mask & ~(uint64_t) X86_64_OPTIONAL) == X86_64_REGISTERS);
}

void
unwind_sample(struct unwinder *unwinder, const struct recorded_thread *thread,
	      const struct record *record, struct sample_parts *parts)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct stack_copy copy = { .register_mask = attr->sample_regs_user,
				   .registers = parts->registers,
				   .stack = parts->user_stack,
				   .stack_size = parts->user_stack_size };

	if (!parts->registers || !attr->exclude_callchain_user)
		return;
	if (!find_machine(copy.register_mask, parts->register_abi, &copy.machine)) {
		if (!unwinder->met_other_machine)
			part_note(
				unwinder->recording->part, TRACE_WHOLE,
				"only x86-64 and arm64 stacks can be unwound, so some callers are "
				"missing; record with --call-graph fp");
		unwinder->met_other_machine = true;
		return;
	}
	array_reserve(&unwinder->chain, parts->depth + 1 + MOST_FRAMES);

	uint64_t *chain = unwinder->chain.items;

	if (parts->depth > 0)
		memcpy(chain, parts->chain, parts->depth * WORD);
	chain[parts->depth++] = PERF_CONTEXT_USER;
	unwinder->space = thread_space(unwinder->recording, thread);
	parts->depth += unwind(&copy, find_code, unwinder, chain + parts->depth, MOST_FRAMES);
	parts->chain = (const uint8_t *) chain;
}
