#include "symbols/needs.h"

#include "symbols/kallsyms.h"
#include "symbols/machine.h"

#include <string.h>
#include <strings.h>

struct gatherer {
	struct needs *needs;
	struct map named; /* The processes' own addresses that any part has a symbol for. */
	struct part *part;
	size_t part_number;
	struct map places; /* From the part's libraries to their needs, plus one. */

	/* The live process of the last part that asked for one. */
	const char *run;
	int32_t process;
	struct code_mappings mappings;
};

static struct need *
find_need(const struct gatherer *gatherer, string_id library)
{
	size_t place = map_get(&gatherer->places, library);

	return place ? &gatherer->needs->items[place - 1] : NULL;
}

static struct need *
add_binary(struct gatherer *gatherer, struct binary binary)
{
	struct part *part = gatherer->part;
	string_id path = binary.kind == BINARY_KERNEL ? strings_add(&part->strings, KERNEL_PATH)
						      : binary.path;

	if (!map_get(&gatherer->places, path)) {
		array_push(gatherer->needs,
			   (struct need){
				   .part = part,
				   .part_number = gatherer->part_number,
				   .binary = binary,
				   .identity = { .path = strings_text(&part->strings, path),
						 .build_id = "",
						 .process = binary.process,
						 .host = strings_text(&part->strings, part->host),
						 .written = part->written } });
		map_put(&gatherer->places, path, gatherer->needs->count);
	}

	size_t place = map_get(&gatherer->places, path);
	struct need *need = &gatherer->needs->items[place - 1];

	map_put(&gatherer->places, binary.path, place);
	need->identity.code_end = MAX(need->identity.code_end, binary.code_end);
	need->binary.kernel_text = MAX(need->binary.kernel_text, binary.kernel_text);
	if (binary.inode && need->identity.inode && binary.inode != need->identity.inode)
		(void) fail(&need->why, "several files had this path");
	need->identity.inode = MAX(need->identity.inode, binary.inode);
	return need;
}

/* Copies of one build may share a path. Addresses in different builds cannot be told apart. */
static void
add_build_id(struct gatherer *gatherer, struct property build)
{
	struct need *need = find_need(gatherer, build.key);
	const struct strings *strings = &gatherer->part->strings;
	const char *id = strings_text(strings, build.value);

	if (!need || !*id || need->identity.path != strings_text(strings, build.key))
		return;
	if (!*need->identity.build_id)
		need->why.message[0] = '\0';
	else if (!is_same_build(need->identity.build_id, id) &&
		 !is_same_build(id, need->identity.build_id))
		(void) fail(&need->why, "several builds had this path");
	need->identity.build_id = id;
}

/* A run's name is random, so only its own process has a file open under that name. */
static bool
find_process(struct gatherer *gatherer)
{
	const struct part *part = gatherer->part;
	const char *run = strings_text(&part->strings, part->run);

	if (!gatherer->run || strcmp(gatherer->run, run) != 0) {
		gatherer->run = run;
		gatherer->process = process_writing_in(run, part->process);
		code_mappings_free(&gatherer->mappings);
		if (gatherer->process)
			code_mappings_read(&gatherer->mappings, gatherer->process);
	}
	return gatherer->process && process_start_time(gatherer->process) <= part->written;
}

static void
want_of_live_kernel(struct gatherer *gatherer, struct want want)
{
	struct strings *strings = &gatherer->part->strings;
	struct need *need =
		add_binary(gatherer, (struct binary){ .path = strings_add(strings, KERNEL_PATH),
						      .kind = BINARY_KERNEL,
						      .keeps_addresses = true });

	if (need->wants.count == 0) {
		char *id = kernel_build_id();

		need->identity.build_id = strings_text(strings, strings_add(strings, id ? id : ""));
		free(id);
	}
	array_push(&need->wants, want);
}

static void
want_of_live_process(struct gatherer *gatherer, struct want want)
{
	const struct code_mapping *mapping = code_mapping_at(&gatherer->mappings, want.value);

	if (!mapping)
		return;

	struct need *need = add_binary(
		gatherer,
		(struct binary){ .path = strings_add(&gatherer->part->strings, mapping->path),
				 .process = gatherer->process,
				 .inode = mapping->inode,
				 .keeps_addresses = true });

	want.value += mapping->offset - mapping->start;
	array_push(&need->wants, want);
}

static void
add_wants(struct gatherer *gatherer)
{
	const struct part *part = gatherer->part;
	bool *is_named = allocate(part->addresses.count, sizeof(*is_named));
	bool may_be_live = part->process > 0, is_live = false;

	array_each (symbol, &part->symbols)
		is_named[symbol->address] = true;
	for (uint32_t i = 0; i < part->addresses.count; i++) {
		struct address address = part->addresses.items[i];
		struct want want = { i, address.value };
		struct need *need = address.library ? find_need(gatherer, address.library) : NULL;

		if (need && !is_named[i])
			array_push(&need->wants, want);
		if (address.library || !may_be_live || map_get(&gatherer->named, address.value))
			continue;
		may_be_live = is_live = is_live || find_process(gatherer);
		if (is_live && address.flags & FUNCTION_KERNEL)
			want_of_live_kernel(gatherer, want);
		else if (is_live)
			want_of_live_process(gatherer, want);
	}
	free(is_named);
}

/* Files that were not hit matter only if one that was hit has nothing to prove it by. */
static void
drop_unhit(struct needs *needs, size_t first)
{
	bool wants_witnesses = false;
	size_t kept = first;

	for (size_t i = first; i < needs->count; i++) {
		const struct need *need = &needs->items[i];

		wants_witnesses |= need->wants.count > 0 && need->binary.kind <= BINARY_LINKED &&
				   need->identity.path[0] == '/' && !*need->identity.build_id &&
				   !need->identity.inode;
	}
	for (size_t i = first; i < needs->count; i++)
		if (needs->items[i].wants.count > 0 ||
		    (wants_witnesses && needs->items[i].binary.kind <= BINARY_LINKED))
			needs->items[kept++] = needs->items[i];
	needs->count = kept;
}

void
gather_needs(struct needs *needs, struct part *const *parts, size_t count)
{
	struct gatherer gatherer = { .needs = needs };

	for (size_t i = 0; i < count; i++)
		if (parts[i]->process > 0)
			array_each (symbol, &parts[i]->symbols)
				map_put(&gatherer.named,
					parts[i]->addresses.items[symbol->address].value, 1);
	for (size_t i = 0; i < count; i++) {
		size_t first = needs->count;

		if (parts[i]->is_named)
			continue;
		gatherer.part = parts[i];
		gatherer.part_number = i;
		array_each (binary, &parts[i]->binaries)
			add_binary(&gatherer, *binary);
		array_each (build, &parts[i]->build_ids)
			add_build_id(&gatherer, *build);
		add_wants(&gatherer);
		drop_unhit(needs, first);
		map_free(&gatherer.places);
	}
	map_free(&gatherer.named);
	code_mappings_free(&gatherer.mappings);
}
