#include "symbols/symbols.h"

#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/inlines.h"
#include "symbols/jit_map.h"
#include "symbols/kallsyms.h"
#include "symbols/lacks.h"
#include "symbols/machine.h"
#include "symbols/padding.h"

#include <string.h>

/* Fewer addresses than this may all lie in padding or stubs by chance. */
enum {
	TELLING_ADDRESSES = 16
};

enum {
	MOST_ROOTS = 16
};

/* The needs of all parts for one binary, which is read once. */
struct job {
	struct need *needs;
	size_t count;
	struct answers answers;
};

struct namer {
	struct symbol_options options;
	const struct progress *progress;
	struct needs needs;
	ARRAY(struct job) jobs;
};

/* A comparison of where a part's landmarks were with where a file has them. */
struct survey {
	struct elf_file *file;
	const struct part *part;
	struct map addresses; /* By the landmark's name. */
	uint64_t shift;
	bool has_shift, agrees;
};

static void
survey_symbol(void *context, struct elf_symbol symbol)
{
	struct survey *survey = context;
	string_id name =
		strings_find(&survey->part->strings, elf_name(&survey->file->names, symbol.name));
	uint64_t address = map_get(&survey->addresses, name);

	if (!address)
		return;
	survey->agrees &= !survey->has_shift || address - symbol.address == survey->shift;
	survey->shift = address - symbol.address;
	survey->has_shift = true;
}

static bool
agrees_with_landmarks(struct elf_file *file, const struct part *part)
{
	struct survey survey = { .file = file, .part = part, .agrees = true };

	if (part->landmarks.count == 0)
		return true;
	array_each (landmark, &part->landmarks)
		if (landmark->symbol && landmark->address)
			map_put(&survey.addresses, landmark->symbol, landmark->address);
	elf_file_visit_symbols(file, survey_symbol, &survey);
	map_free(&survey.addresses);
	return survey.agrees;
}

static void
name_from_table(struct answers *answers, struct elf_file *file, const uint64_t *linked)
{
	const struct elf_symbol *last = NULL;
	string_id name = 0;

	for (size_t i = 0; i < answers->addresses.count; i++) {
		const struct elf_symbol *symbol = elf_file_symbol_at(file, linked[i]);

		if (symbol && symbol != last) {
			char *mangled = elf_file_symbol_name(file, symbol);

			name = add_demangled(&answers->strings, mangled,
					     symbol->is_stub ? "@plt" : "");
			free(mangled);
		}
		if (symbol && name)
			answers_name(answers, &answers->addresses.items[i], name);
		last = symbol;
	}
}

/* A full table covers all the code that runs, so another build's addresses show by missing it. */
static bool
misses_functions(const struct answers *answers, const struct elf_file *file)
{
	size_t count = answers->addresses.count;

	return !file->is_stripped && count >= TELLING_ADDRESSES &&
	       answers->levels.count < count * 3 / 4;
}

static void
judge(struct job *job, struct elf_file *file, const uint64_t *linked)
{
	bool is_proof = is_proven(file, &job->needs->identity);
	bool is_refuted = !is_proof && (misses_functions(&job->answers, file) ||
					hits_padding(file, linked, job->answers.addresses.count));

	for (struct need *need = job->needs; need < job->needs + job->count; need++) {
		need->is_proven = is_proof;
		need->is_stripped = file->is_stripped;
		if (is_refuted || !agrees_with_landmarks(file, need->part))
			(void) fail(&need->why, "a different build, by its symbols");
	}
}

/* A process that has ended leaves its files in its container, where another may still run. */
static struct elf_file *
locate_in_any_root(const struct need *need, const char *symfs, struct error *error)
{
	struct identity identity = need->identity;
	struct elf_file *file = locate_binary(&identity, symfs, error);
	struct map tried = { 0 };
	struct error ignored;
	size_t roots = 0;

	array_each (binary, &need->part->binaries) {
		if (file || roots == MOST_ROOTS)
			break;
		if (binary->process <= 0 || map_get(&tried, (uint64_t) binary->process))
			continue;
		map_put(&tried, (uint64_t) binary->process, 1);
		if (!process_has_other_root(binary->process))
			continue;
		roots++;
		identity.process = binary->process;
		file = locate_binary(&identity, symfs, &ignored);
	}
	map_free(&tried);
	return file;
}

static bool
name_file(const struct namer *namer, struct job *job, struct error *error)
{
	struct elf_file *file = locate_in_any_root(job->needs, namer->options.symfs, error);
	struct answers *answers = &job->answers;

	if (!file || answers->addresses.count == 0) {
		bool found = file;

		elf_file_close(file);
		return found;
	}

	uint64_t *linked = allocate(answers->addresses.count, sizeof(*linked));

	for (size_t i = 0; i < answers->addresses.count; i++) {
		uint64_t value = answers->addresses.items[i].address;

		linked[i] = job->needs->binary.kind == BINARY_LINKED
				    ? file->base + value
				    : elf_file_address(file, value);
	}
	locate_debug_file(file, namer->options.symfs);
	elf_file_read_symbols(file);
	name_from_table(answers, file, linked);
	judge(job, file, linked);
	array_free(&file->symbols); /* Room for the DWARF. */
	if (!namer->options.skips_dwarf)
		add_inlines(answers, linked, file, namer->options.symfs, namer->progress);
	elf_file_close(file);
	free(linked);
	return true;
}

static bool
name_binary(const struct namer *namer, struct job *job, struct error *error)
{
	const struct need *need = job->needs;

	if (need->binary.kind == BINARY_KERNEL)
		return name_kernel(&job->answers, &need->identity, need->binary.kernel_text, error);
	if (need->binary.kind == BINARY_JIT)
		return name_generated_code(&job->answers, &need->identity,
					   need->binary.inner_process, namer->options.symfs, error);
	return name_file(namer, job, error);
}

static void
run_job(void *context, size_t number)
{
	const struct namer *namer = context;
	struct job *job = &namer->jobs.items[number];
	struct error why = { 0 };

	for (size_t i = 0; i < job->count; i++)
		array_each (want, &job->needs[i].wants)
			array_push(&job->answers.addresses,
				   (struct answer){ .address = want->value });
	answers_prepare(&job->answers);

	bool found = !is_cancelled(namer->progress) && name_binary(namer, job, &why);

	for (struct need *need = job->needs; need < job->needs + job->count; need++) {
		if (!found)
			need->why = why;
		else if (!need->why.message[0])
			need->answers = &job->answers;
	}
}

static bool
is_file(const struct need *need)
{
	const char *path = need->identity.path;

	return need->binary.kind <= BINARY_LINKED && path[0] == '/' && !starts_with(path, "//") &&
	       !starts_with(path, "/memfd:") && !starts_with(path, "/dev/");
}

/* Two builds of a library are often of one size. So where one of a recording's files is missing or
 * different, this may be another machine, and the rest are used only if proven. */
static void
distrust_strangers(struct namer *namer, size_t part_count)
{
	const char **witnesses = allocate(part_count, sizeof(*witnesses));

	array_each (need, &namer->needs)
		if (is_file(need) && !need->answers &&
		    (need->wants.count > 0 || !witnesses[need->part_number]))
			witnesses[need->part_number] = need->identity.path;
	array_each (need, &namer->needs) {
		if (!is_file(need) || !need->answers || need->is_proven ||
		    !witnesses[need->part_number])
			continue;
		need->answers = NULL;
		(void) fail(&need->why, "in doubt, as %s is not the recorded one",
			    base_name(witnesses[need->part_number]));
	}
	free(witnesses);
}

/* `copies` holds the part's id for each of the answers' strings that it has. */
static string_id
copy_text(const struct need *need, string_id *copies, string_id id)
{
	if (!copies[id])
		copies[id] = strings_add(&need->part->strings,
					 strings_text(&need->answers->strings, id));
	return copies[id];
}

static void
add_unnamed(struct part *part, struct address address)
{
	const char *path = strings_text(&part->strings, address.library);
	struct function function = { .name = strings_add(&part->strings, base_name(path)),
				     .library = address.library,
				     .flags = address.flags | FUNCTION_UNNAMED };

	part_add_symbol(part, address, 0,
			(struct frame){ .function = stacks_function(&part->stacks, function) });
}

static void
add_symbols(const struct need *need)
{
	const struct answers *answers = need->answers;
	struct part *part = need->part;
	string_id *copies = allocate(answers ? answers->strings.texts.count : 1, sizeof(*copies));

	array_each (want, &need->wants) {
		struct address address = part->addresses.items[want->address];
		struct answer answer =
			answers ? answers->addresses.items[answers_search(answers, want->value)]
				: (struct answer){ 0 };

		if (answer.count == 0 && !need->binary.keeps_addresses)
			add_unnamed(part, address);
		for (uint32_t depth = 0; depth < answer.count; depth++) {
			struct level level = answers->levels.items[answer.first + depth];
			struct function function = { .name = copy_text(need, copies, level.name),
						     .library = address.library,
						     .flags = address.flags };

			part_add_symbol(part, address, depth,
					(struct frame){ .function = stacks_function(&part->stacks,
										    function),
							.file = copy_text(need, copies, level.file),
							.line = level.line });
		}
	}
	free(copies);
}

/* Equal if they mean the same code. */
static int
compare_binaries(const struct need *a, const struct need *b)
{
	const uint64_t left[] = { a->binary.kind, a->binary.kernel_text, a->identity.code_end,
				  a->identity.inode };
	const uint64_t right[] = { b->binary.kind, b->binary.kernel_text, b->identity.code_end,
				   b->identity.inode };
	int order = strcmp(a->identity.path, b->identity.path);

	order = order ? order : strcmp(a->identity.build_id, b->identity.build_id);
	order = order ? order : strcmp(a->identity.host, b->identity.host);
	return order ? order : memcmp(left, right, sizeof(left));
}

/* A job goes by its first need, which is the oldest, and so the strictest about a newer file. */
static int
compare_needs(const void *left, const void *right)
{
	const struct need *a = left, *b = right;
	int order = compare_binaries(a, b);

	return order ? order : COMPARE(a->part_number, b->part_number);
}

void
name_addresses(struct part *const *parts, size_t count, struct symbol_options options,
	       struct part *remarks, const struct progress *progress)
{
	struct namer namer = { .options = options, .progress = progress };

	gather_needs(&namer.needs, parts, count);
	array_sort(&namer.needs, compare_needs);
	array_each (need, &namer.needs) {
		if (namer.jobs.count == 0 || compare_binaries(need - 1, need) != 0)
			array_push(&namer.jobs, (struct job){ .needs = need });
		array_last(&namer.jobs)->count++;
	}
	parallel_for(namer.jobs.count, run_job, &namer);
	if (!options.symfs)
		distrust_strangers(&namer, count);
	tell_of_lacks(&namer.needs, parts, count, remarks);
	array_each (need, &namer.needs) {
		add_symbols(need);
		array_free(&need->wants);
	}
	array_each (job, &namer.jobs)
		answers_free(&job->answers);
	array_free(&namer.jobs);
	array_free(&namer.needs);
}
