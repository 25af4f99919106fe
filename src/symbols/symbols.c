#include "symbols/symbols.h"

#include "base/buffer.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/locate.h"

#include <strings.h>

enum {
	FILES_IN_NOTICE = 3
};

/* What one part wants of one binary. */
struct need {
	struct part *part;
	string_id library, build_id;
	const char *path;
	uint64_t code_end;
	ARRAY(struct address) addresses;
};

/* A file that gave no names, or too few. */
struct lack {
	char *text;
	size_t addresses;
};

struct namer {
	const char *root; /* --symfs, or "". */
	ARRAY(struct need) needs;
	ARRAY(struct lack) lacks;
	size_t addresses; /* In all the needs. */
};

static struct need *
find_need(struct namer *namer, const struct map *places, string_id library)
{
	size_t place = map_get(places, library);

	return place ? &namer->needs.items[place - 1] : NULL;
}

static void
gather_needs(struct namer *namer, struct part *part)
{
	bool *is_named = allocate(part->addresses.count, sizeof(*is_named));
	struct map places = { 0 };
	struct need *need;

	array_each (binary, &part->binaries) {
		if (!(need = find_need(namer, &places, binary->path))) {
			array_push(&namer->needs,
				   (struct need){
					   .part = part,
					   .library = binary->path,
					   .path = strings_text(&part->strings, binary->path) });
			map_put(&places, binary->path, namer->needs.count);
			need = array_last(&namer->needs);
		}
		need->code_end = MAX(need->code_end, binary->code_end);
	}
	array_each (build, &part->build_ids)
		if ((need = find_need(namer, &places, build->key)))
			need->build_id = build->value;
	array_each (symbol, &part->symbols)
		is_named[symbol->address] = true;
	for (size_t i = 0; i < part->addresses.count; i++) {
		struct address address = part->addresses.items[i];

		if (!is_named[i] && (need = find_need(namer, &places, address.library))) {
			array_push(&need->addresses, address);
			namer->addresses++;
		}
	}
	map_free(&places);
	free(is_named);
}

static bool
agrees_with_landmarks(const struct elf_file *file, const struct part *part)
{
	struct map addresses = { 0 };
	uint64_t shift = 0;
	bool has_shift = false, agrees = true;

	if (part->landmarks.count == 0)
		return true;
	array_each (landmark, &part->landmarks)
		if (landmark->symbol && landmark->address)
			map_put(&addresses, landmark->symbol, landmark->address);
	array_each (symbol, &file->symbols) {
		uint64_t address = map_get(&addresses, strings_find(&part->strings, symbol->name));

		if (!address)
			continue;
		agrees &= !has_shift || address - symbol->address == shift;
		shift = address - symbol->address;
		has_shift = true;
	}
	map_free(&addresses);
	return agrees;
}

/* Reads the file's symbols, unless its headers show that it is not the one that was recorded. */
static bool
read_if_same(struct elf_file *file, const struct need *need, const char *root, struct error *error)
{
	const char *build_id = strings_text(&need->part->strings, need->build_id);

	if (*build_id && (!file->build_id || strcasecmp(build_id, file->build_id) != 0))
		return fail(error, "a different build from the recorded %s", build_id);
	if (!*build_id && need->code_end && !elf_file_ends_code_at(file, need->code_end))
		return fail(error, "a different build, by its size");
	locate_debug_file(file, root);
	elf_file_read_symbols(file);
	if (!agrees_with_landmarks(file, need->part))
		return fail(error, "a different build, by its symbols");
	return true;
}

/* `symbol` may be NULL. */
static string_id
add_name(const struct need *need, const struct elf_symbol *symbol)
{
	char *name = symbol ? demangle(symbol->name) : NULL;
	string_id id = strings_add(&need->part->strings, name ? name : base_name(need->path));

	free(name);
	return id;
}

/* Returns how many addresses were left to the binary's own name. `file` may be NULL. */
static size_t
add_symbols(const struct need *need, const struct elf_file *file)
{
	struct map names = { 0 };
	size_t unnamed = 0;

	array_each (address, &need->addresses) {
		const struct elf_symbol *symbol =
			file ? elf_file_symbol_at(file, elf_file_address(file, address->value))
			     : NULL;
		struct function function = {
			.name = (string_id) map_get(&names, (uintptr_t) symbol),
			.library = need->library,
			.flags = address->flags | (symbol ? 0 : FUNCTION_UNNAMED),
		};

		if (!function.name && (function.name = add_name(need, symbol)))
			map_put(&names, (uintptr_t) symbol, function.name);
		part_add_symbol(need->part, *address, 0,
				(struct frame){ .function = stacks_function(&need->part->stacks,
									    function) });
		unnamed += !symbol;
	}
	map_free(&names);
	return unnamed;
}

/* Meets needs that share a path. One such as "[vdso]" is no file. */
static void
meet_needs(struct namer *namer, const struct need *needs, size_t count)
{
	char *path = format_string("%s%s", namer->root, needs->path);
	struct error why = { 0 };
	struct elf_file *file = needs->path[0] == '/' ? elf_file_open(path, &why) : NULL;
	size_t unnamed = 0;

	for (size_t i = 0; i < count; i++) {
		bool is_same = file && read_if_same(file, &needs[i], namer->root, &why);

		unnamed += add_symbols(&needs[i], is_same ? file : NULL);
	}

	/* System libraries are nearly all stripped, which seldom matters. */
	if (file && file->is_stripped && !why.message[0] && unnamed > namer->addresses / 4)
		(void) fail(&why, "stripped");
	if (why.message[0])
		array_push(&namer->lacks,
			   (struct lack){ format_string("%s (%s)", path, why.message), unnamed });
	elf_file_close(file);
	free(path);
}

static int
compare_lacks(const void *left, const void *right)
{
	const struct lack *a = left, *b = right;

	return a->addresses != b->addresses ? COMPARE(b->addresses, a->addresses)
					    : strcmp(a->text, b->text);
}

static void
tell_of_lacks(struct namer *namer, struct part *remarks)
{
	size_t shown = MIN(namer->lacks.count, FILES_IN_NOTICE);
	struct buffer list = { 0 };

	if (shown == 0)
		return;
	array_sort(&namer->lacks, compare_lacks);
	for (size_t i = 0; i < shown; i++)
		buffer_printf(&list, "%s%s", i > 0 ? ", " : "", namer->lacks.items[i].text);
	if (shown < namer->lacks.count)
		buffer_printf(&list, " and %zu more", namer->lacks.count - shown);
	part_note(remarks, TRACE_WHOLE,
		  "no native names from %s; put unstripped copies of what ran at the same paths "
		  "under a directory, and give that to --symfs",
		  buffer_text(&list));
	buffer_free(&list);
}

static int
compare_needs(const void *left, const void *right)
{
	const struct need *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static void
drop_unhit(struct namer *namer)
{
	size_t kept = 0;

	array_each (need, &namer->needs)
		if (need->addresses.count > 0)
			namer->needs.items[kept++] = *need;
	namer->needs.count = kept;
}

void
name_addresses(struct part *const *parts, size_t count, const char *symfs, struct part *remarks,
	       const struct progress *progress)
{
	struct namer namer = { .root = symfs ? symfs : "" };

	for (size_t i = 0; i < count; i++)
		if (parts[i]->binaries.count > 0)
			gather_needs(&namer, parts[i]);
	drop_unhit(&namer);
	array_sort(&namer.needs, compare_needs);
	for (size_t first = 0, end = 1; first < namer.needs.count && !is_cancelled(progress);
	     first = end++) {
		const struct need *needs = namer.needs.items;

		while (end < namer.needs.count && compare_needs(&needs[first], &needs[end]) == 0)
			end++;
		meet_needs(&namer, &needs[first], end - first);
	}
	tell_of_lacks(&namer, remarks);
	array_each (need, &namer.needs)
		array_free(&need->addresses);
	array_each (lack, &namer.lacks)
		free(lack->text);
	array_free(&namer.needs);
	array_free(&namer.lacks);
}
