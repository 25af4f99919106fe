/* Asking libdw for each address's scopes walks a unit every time. Here the addresses are dealt to
 * their units first, and each unit that has any is walked once, in the order of its bytes. */
#include "symbols/inlines.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/locate.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

enum {
	UNITS_PER_THREAD = 4
};

/* An inlined call. The text is libdw's. */
struct scope {
	const char *name, *file; /* The callee, and where it was called. */
	uint32_t line;
	uint32_t outer; /* A place in the unit's scopes plus one, or 0 for the real function. */
};

struct target {
	uint64_t address;
	struct answer *answer;
	const char *file;
	uint32_t line;
	uint32_t scope; /* The innermost so far, numbered as `outer` is. */
	bool is_found;  /* Its function has been met. */
};

struct targets {
	struct target *items; /* Ascending. */
	size_t count, capacity;
};

struct unit {
	Dwarf_Off offset, end;
	const char *directory;
	struct targets targets;
	ARRAY(struct scope) scopes;
};

/* libdw's handles are not for sharing, so each thread has its own, over the same sections. */
struct handle {
	Dwarf *main, *shared;
};

struct lookup {
	ARRAY(struct handle) handles;
	ARRAY(struct unit) units;
	atomic_size_t next_unit;
	const struct progress *progress;
	struct answers *answers;
	struct map names, files; /* From libdw's text to the answers'. */
};

static struct target *
first_from(const struct targets *targets, uint64_t address)
{
	size_t low = 0, high = targets->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (targets->items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return targets->items + low;
}

/* Walks the targets that an entry's code holds. Start it zeroed but for the first two. */
struct hits {
	Dwarf_Die *entry;
	const struct targets *targets;
	ptrdiff_t range;
	Dwarf_Addr base, end;
	struct target *next;
};

static struct target *
next_hit(struct hits *hits)
{
	const struct target *last = hits->targets->items + hits->targets->count;
	Dwarf_Addr start;

	while (!hits->next || hits->next == last || hits->next->address >= hits->end) {
		hits->range =
			dwarf_ranges(hits->entry, hits->range, &hits->base, &start, &hits->end);
		if (hits->range <= 0)
			return NULL;
		/* Code that the linker dropped is left at 0 or 1. */
		hits->next = start > 1 ? first_from(hits->targets, start) : NULL;
	}
	return hits->next++;
}

static uint32_t
number_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? (uint32_t) value
										 : 0;
}

static const char *
text_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static struct scope
describe_call(Dwarf_Die *entry, Dwarf_Files *files)
{
	const char *name = text_of(entry, DW_AT_linkage_name);

	name = name ? name : text_of(entry, DW_AT_MIPS_linkage_name);
	return (struct scope){
		.name = name ? name : text_of(entry, DW_AT_name),
		.file = dwarf_hasattr(entry, DW_AT_call_file)
				? dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL,
						NULL)
				: NULL,
		.line = number_of(entry, DW_AT_call_line),
	};
}

/* Entries come outermost first, so a call lies within whatever its targets were last found in. */
static bool
visit_call(struct unit *unit, Dwarf_Die *entry, Dwarf_Files *files)
{
	struct hits hits = { .entry = entry, .targets = &unit->targets };
	uint32_t own = 0;

	for (struct target *target; (target = next_hit(&hits));) {
		if (!own) {
			array_push(&unit->scopes, describe_call(entry, files));
			array_last(&unit->scopes)->outer = target->scope;
			own = (uint32_t) unit->scopes.count;
		}
		target->scope = own;
	}
	return own;
}

static bool
visit_function(struct unit *unit, Dwarf_Die *entry)
{
	struct hits hits = { .entry = entry, .targets = &unit->targets };
	bool is_hit = false;

	for (struct target *target; (target = next_hit(&hits));) {
		target->scope = 0;
		target->is_found = is_hit = true;
	}
	return is_hit;
}

/* Returns whether its children matter. Few functions are defined within types or other functions,
 * which are most of a unit, so only a thorough walk looks there. */
static bool
visit(struct unit *unit, Dwarf_Die *entry, Dwarf_Files *files, bool is_thorough)
{
	switch (dwarf_tag(entry)) {
	case DW_TAG_inlined_subroutine:
		return visit_call(unit, entry, files);
	case DW_TAG_subprogram:
		return visit_function(unit, entry) || is_thorough;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		return true;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return is_thorough;
	default:
		return false;
	}
}

/* Steps over an entry and its children. After a last child libdw says where the list ended, and
 * going on from there saves parsing the parent's children a second time. */
static bool
step_over(Dwarf *dwarf, Dwarf_Die *entry, const uint8_t *end)
{
	Dwarf_Die next;
	int status = dwarf_siblingof(entry, &next);

	if (status < 0 || !next.addr || next.addr <= entry->addr)
		return false;
	if (status == 0) {
		*entry = next;
		return true;
	}

	uint8_t *at = next.addr;

	while (at < end && *at == 0)
		at++;
	return at < end && dwarf_die_addr_die(dwarf, at, entry);
}

static void
walk_unit(struct unit *unit, Dwarf *dwarf, Dwarf_Die *root, bool is_thorough)
{
	const uint8_t *end = (const uint8_t *) root->addr + (unit->end - unit->offset);
	Dwarf_Files *files = NULL;
	Dwarf_Die entry, child;

	dwarf_getsrcfiles(root, &files, NULL);
	for (bool more = dwarf_child(root, &entry) == 0; more;) {
		if (visit(unit, &entry, files, is_thorough) && dwarf_child(&entry, &child) == 0)
			entry = child;
		else
			more = step_over(dwarf, &entry, end);
	}
}

static void
read_unit(struct unit *unit, Dwarf *dwarf)
{
	Dwarf_Die root;

	if (!dwarf_offdie(dwarf, unit->offset, &root))
		return;

	bool is_nested = dwarf_srclang(&root) == DW_LANG_Rust, is_complete = true;

	unit->directory = text_of(&root, DW_AT_comp_dir);
	walk_unit(unit, dwarf, &root, is_nested);
	array_each (target, &unit->targets) {
		Dwarf_Line *line = dwarf_getsrc_die(&root, target->address);
		int number = 0;

		dwarf_lineno(line, &number);
		target->file = dwarf_linesrc(line, NULL, NULL);
		target->line = (uint32_t) number;
		is_complete &= target->is_found;
	}
	if (!is_complete && !is_nested)
		walk_unit(unit, dwarf, &root, true);
}

static void
read_units(void *context, size_t handle)
{
	struct lookup *lookup = context;

	for (size_t i;
	     (i = lookup->next_unit++) < lookup->units.count && !is_cancelled(lookup->progress);)
		read_unit(&lookup->units.items[i], lookup->handles.items[handle].main);
}

static int
compare_targets(const void *left, const void *right)
{
	const struct target *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

/* Several units may claim a function that the linker merged. The first has it. */
static void
deal_targets(struct lookup *lookup, const struct targets *all)
{
	Dwarf *dwarf = lookup->handles.items[0].main;
	Dwarf_Off end;
	Dwarf_Die root;
	size_t header;

	for (Dwarf_Off at = 0; dwarf_nextcu(dwarf, at, &end, &header, NULL, NULL, NULL) == 0 &&
			       end > at + header && dwarf_offdie(dwarf, at + header, &root);
	     at = end) {
		struct unit unit = { .offset = at + header, .end = end };
		struct hits hits = { .entry = &root, .targets = all };

		for (struct target *target; (target = next_hit(&hits)); target->is_found = true)
			if (!target->is_found)
				array_push(&unit.targets, *target);
		array_sort(&unit.targets, compare_targets);
		if (unit.targets.count > 0)
			array_push(&lookup->units, unit);
	}
}

static string_id
add_name(struct lookup *lookup, const char *name)
{
	string_id id = (string_id) map_get(&lookup->names, (uintptr_t) name);

	if (!id && name && (id = add_demangled(&lookup->answers->strings, name, "")))
		map_put(&lookup->names, (uintptr_t) name, id);
	return id;
}

static string_id
add_file(struct lookup *lookup, const struct unit *unit, const char *file)
{
	string_id id = (string_id) map_get(&lookup->files, (uintptr_t) file);

	if (id || !file || !*file)
		return id;

	bool is_whole = *file == '/' || !unit->directory || starts_with(file, unit->directory);
	char *path = is_whole ? copy_string(file) : format_string("%s/%s", unit->directory, file);

	id = strings_add(&lookup->answers->strings, path);
	map_put(&lookup->files, (uintptr_t) file, id);
	free(path);
	return id;
}

/* A call's place belongs to the level outside it. The real function keeps its symbol's name. */
static void
answer_target(struct lookup *lookup, const struct unit *unit, const struct target *target)
{
	struct answers *answers = lookup->answers;
	struct level level = { .file = add_file(lookup, unit, target->file), .line = target->line };
	size_t first = answers->levels.count;

	for (uint32_t place = target->scope; place && place <= unit->scopes.count;) {
		const struct scope *scope = &unit->scopes.items[place - 1];

		if ((level.name = add_name(lookup, scope->name)))
			array_push(&answers->levels, level);
		level.file = add_file(lookup, unit, scope->file);
		level.line = scope->line;
		place = scope->outer;
	}
	level.name = answers->levels.items[target->answer->first].name;
	array_push(&answers->levels, level);
	for (struct level *a = &answers->levels.items[first], *b = array_last(&answers->levels);
	     a < b; a++, b--) {
		level = *a;
		*a = *b;
		*b = level;
	}
	target->answer->first = (uint32_t) first;
	target->answer->count = (uint32_t) (answers->levels.count - first);
}

/* libdw reads and inflates every section that it knows, unless that seems to have no contents. */
static void
hide_unused_sections(const struct elf_file *file)
{
	static const char *const unused[] = { ".debug_loc",     ".debug_loclists", ".debug_macro",
					      ".debug_macinfo", ".debug_pubnames", ".debug_frame",
					      ".debug_aranges" };
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(unused); i++) {
		Elf_Scn *section = elf_file_section(file, unused[i]);

		if (!gelf_getshdr(section, &header))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

static bool
add_handle(struct lookup *lookup, const struct elf_file *file, const struct elf_file *shared)
{
	struct handle handle = { dwarf_begin_elf(file->elf, DWARF_C_READ, NULL),
				 shared ? dwarf_begin_elf(shared->elf, DWARF_C_READ, NULL) : NULL };

	if (!handle.main || (shared && !handle.shared)) {
		dwarf_end(handle.main);
		dwarf_end(handle.shared);
		return false;
	}
	if (shared)
		dwarf_setalt(handle.main, handle.shared);
	array_push(&lookup->handles, handle);
	return true;
}

static void
look_up(struct lookup *lookup, const uint64_t *linked, const struct elf_file *file,
	const struct elf_file *shared)
{
	struct targets all = { 0 };

	for (size_t i = 0; i < lookup->answers->addresses.count; i++) {
		struct answer *answer = &lookup->answers->addresses.items[i];

		if (answer->count > 0)
			array_push(&all, (struct target){ .address = linked[i], .answer = answer });
	}
	array_sort(&all, compare_targets);
	if (all.count > 0 && add_handle(lookup, file, shared))
		deal_targets(lookup, &all);
	array_free(&all);
	for (size_t i = 1; i < MIN(thread_limit(), lookup->units.count / UNITS_PER_THREAD); i++)
		add_handle(lookup, file, shared);
	parallel_for(lookup->handles.count, read_units, lookup);
	array_each (unit, &lookup->units) {
		array_each (target, &unit->targets)
			answer_target(lookup, unit, target);
		array_free(&unit->targets);
		array_free(&unit->scopes);
	}
}

void
add_inlines(struct answers *answers, const uint64_t *linked, const struct elf_file *file,
	    const char *symfs, const struct progress *progress)
{
	struct lookup lookup = { .answers = answers, .progress = progress };

	file = file->debug ? file->debug : file;
	if (!elf_file_section(file, ".debug_info"))
		return;

	struct elf_file *shared = locate_shared_debug_file(file, symfs);

	/* libdw would look for a missing one itself, and take any file of that name. */
	if (!shared && elf_file_section(file, ".gnu_debugaltlink"))
		return;
	hide_unused_sections(file);
	look_up(&lookup, linked, file, shared);
	array_each (handle, &lookup.handles) {
		dwarf_end(handle->main);
		dwarf_end(handle->shared);
	}
	elf_file_close(shared);
	array_free(&lookup.handles);
	array_free(&lookup.units);
	map_free(&lookup.names);
	map_free(&lookup.files);
}
