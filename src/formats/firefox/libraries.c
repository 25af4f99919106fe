/* The libraries that a profile lists, and the symbols that samply saves for them. */
#include "formats/firefox/profile.h"

#include "base/text.h"

#include <ctype.h>

/* The same id is written in either case, with dashes or with a digit for its age. This keeps the
 * first 16 bytes, in upper case. */
static string_id
normal_id(struct profile *profile, struct value id)
{
	for (const char *at = text_of(profile, string_of(id)); *at && profile->text.size < 32;
	     at++) {
		char digit = (char) toupper((unsigned char) *at);

		if (digit != '-')
			buffer_append(&profile->text, &digit, 1);
	}
	return intern_scratch(profile);
}

static int
compare_starts(const void *left, const void *right)
{
	const struct library *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

void
read_libraries(struct profile *profile, struct value array, struct libraries *libraries)
{
	for (struct cursor items = value_items(array); cursor_more(&items);) {
		struct value object = cursor_next(&items);
		string_id path = string_of(member(profile, object, "path"));
		string_id build_id = string_of(member(profile, object, "codeId"));
		string_id id = normal_id(profile, member(profile, object, "breakpadId"));

		path = path ? path : string_of(member(profile, object, "name"));
		array_push(libraries,
			   (struct library){ path, number_or(member(profile, object, "start"), 0),
					     number_or(member(profile, object, "end"), 0),
					     number_or(member(profile, object, "offset"), 0) });
		if (path && id)
			map_put(&profile->library_paths, id, path);
		if (!path || !build_id)
			continue;
		array_push(&profile->part->build_ids, (struct property){ path, build_id });
		array_push(&profile->part->binaries, (struct binary){ .path = path,
								      .kind = BINARY_LINKED,
								      .keeps_addresses = true });
	}
	if (profile->is_gecko)
		array_sort(libraries, compare_starts);
}

/* A symbol's inlined frames are those of whichever address samply met first, so they are left. */
static void
add_symbols(struct profile *profile, struct value object, const struct ids *strings)
{
	struct part *part = profile->part;
	string_id library = (string_id) map_get(
		&profile->library_paths, normal_id(profile, member(profile, object, "debug_id")));
	struct cursor symbols = value_items(member(profile, object, "symbol_table"));
	struct cursor pairs = value_items(member(profile, object, "known_addresses"));
	struct ids names = { 0 };

	while (cursor_more(&symbols))
		array_push(&names,
			   id_at(profile, object, member(profile, cursor_next(&symbols), "symbol"),
				 strings, "string"));
	while (library && cursor_more(&pairs)) {
		struct value pair = cursor_next(&pairs);
		struct address address = { .value = natural(value_item(pair, 0)),
					   .library = library,
					   .flags = library_flags(profile, library) };
		struct function function = {
			.name = id_at(profile, object, value_item(pair, 1), &names, "symbol"),
			.library = library,
			.flags = address.flags,
		};

		if (function.name)
			part_add_symbol(part, address, 0,
					(struct frame){ .function = stacks_function(&part->stacks,
										    function) });
	}
	array_free(&names);
}

/* A bad file of symbols costs the names, and does not make the profile itself partial. */
static void
read_symbols(struct profile *profile, struct input *input, const char *path)
{
	struct document document = { 0 };
	struct value root = pack_input(&document, &profile->part->strings, input);
	struct cursor libraries = value_items(member(profile, root, "data"));
	struct ids strings = { 0 };
	bool was_faulty = profile->is_faulty;

	read_strings(member(profile, root, "string_table"), &strings);
	while (cursor_more(&libraries))
		add_symbols(profile, cursor_next(&libraries), &strings);
	if (document.state != JSON_SOUND || profile->is_faulty != was_faulty)
		part_note(profile->part, TRACE_WHOLE, "symbols are missing: %s: %s", path,
			  document.state != JSON_SOUND ? document.error.message
						       : profile->fault.message);
	profile->is_faulty = was_faulty;
	array_free(&strings);
	document_free(&document);
}

void
read_sidecar(struct profile *profile)
{
	const char *own = profile->reading->path, *extension = strrchr(base_name(own), '.');
	char *path =
		format_string("%.*s.syms.json",
			      (int) (extension ? (size_t) (extension - own) : strlen(own)), own);
	struct input input;
	struct error error;

	if (strcmp(own, "-") != 0 && profile->part->addresses.count > 0 &&
	    input_open(&input, path, WHOLE_REGULAR_FILE, profile->reading->request->max_memory,
		       NULL, &error)) {
		read_symbols(profile, &input, path);
		input_close(&input);
	}
	free(path);
}

uint32_t
library_flags(const struct profile *profile, string_id library)
{
	const char *name = base_name(text_of(profile, library));

	return starts_with(name, "[kernel") || starts_with(name, "vmlinux") ? FUNCTION_KERNEL : 0;
}
