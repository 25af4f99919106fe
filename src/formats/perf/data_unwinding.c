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

/* What was mapped from one path. */
struct module {
	struct binary binary;
	string_id build_id;
	bool has_several_files, has_several_builds;
	bool was_sought;
	struct elf_file *file; /* NULL, like the rules, if it is not at hand. */
	struct frame_rules *rules;
};

struct unwinder {
	struct recording *recording;
	const struct address_space *space; /* Of the sample at hand. */
	struct map numbers;                /* From a path to its place in `modules`. */
	ARRAY(struct module) modules;
	size_t binaries_seen, build_ids_seen; /* Of the part's. */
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

static struct module *
module_of(struct unwinder *unwinder, string_id path)
{
	size_t number = map_number(&unwinder->numbers, path);

	if (number == unwinder->modules.count)
		array_push(&unwinder->modules, (struct module){ .binary.path = path });
	return &unwinder->modules.items[number];
}

/* Catches up with what the recording has said of its binaries. A redeploy or a second container
 * can put another program at a path, and the rules of one are wrong for the other. */
static void
identify_modules(struct unwinder *unwinder)
{
	const struct part *part = unwinder->recording->part;

	while (unwinder->binaries_seen < part->binaries.count) {
		struct binary binary = part->binaries.items[unwinder->binaries_seen++];
		struct module *module = module_of(unwinder, binary.path);

		module->has_several_files |= binary.inode && module->binary.inode &&
					     binary.inode != module->binary.inode;
		binary.code_end = MAX(binary.code_end, module->binary.code_end);
		module->binary = binary;
	}
	while (unwinder->build_ids_seen < part->build_ids.count) {
		struct property build = part->build_ids.items[unwinder->build_ids_seen++];
		struct module *module = module_of(unwinder, build.key);

		module->has_several_builds |= module->build_id && module->build_id != build.value;
		module->build_id = build.value;
	}
}

/* Why a binary is not at hand is told when its addresses are named. */
static void
open_module(const struct recording *recording, struct module *module)
{
	const char *symfs = recording->reading->request->symfs;
	const struct part *part = recording->part;
	struct identity identity = { .path = strings_text(&part->strings, module->binary.path),
				     .build_id = strings_text(&part->strings, module->build_id),
				     .code_end = module->binary.code_end,
				     .inode = module->binary.inode,
				     .process = module->binary.process,
				     .host = strings_text(&part->strings, part->host),
				     .written = part->written };

	module->was_sought = true;
	module->file = locate_binary(&identity, symfs, &(struct error){ 0 });
	if (!module->file)
		return;
	locate_debug_file(module->file, symfs);
	module->rules = frame_rules_new(module->file);
}

static bool
find_code(void *context, uint64_t address, struct code_place *place)
{
	struct unwinder *unwinder = context;
	const struct mapping *mapping = find_mapping(unwinder->space, address);

	if (!mapping)
		return false;

	struct module *module = module_of(unwinder, mapping->path);
	bool is_ambiguous =
		module->build_id ? module->has_several_builds : module->has_several_files;

	if (!module->was_sought)
		open_module(unwinder->recording, module);
	*place = (struct code_place){ is_ambiguous ? NULL : module->rules,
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
	identify_modules(unwinder);
	array_reserve(&unwinder->chain, parts->depth + 1 + MOST_FRAMES);

	uint64_t *chain = unwinder->chain.items;

	if (parts->depth > 0)
		memcpy(chain, parts->chain, parts->depth * WORD);
	chain[parts->depth++] = PERF_CONTEXT_USER;
	unwinder->space = thread_space(unwinder->recording, thread);
	parts->depth += unwind(&copy, find_code, unwinder, chain + parts->depth, MOST_FRAMES);
	parts->chain = (const uint8_t *) chain;
}
