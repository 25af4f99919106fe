#include "symbols/kallsyms.h"

#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/machine.h"

#include <string.h>

/* The list gives no sizes, so code that it omits must not go to a function far before it. */
enum {
	LONGEST_FUNCTION = 256 << 10
};

struct entry {
	uint64_t address;
	const char *name; /* NULL for what only ends the function before it. */
	bool in_module;
};

struct listing {
	struct buffer bytes;
	ARRAY(struct entry) entries;
	uint64_t text;
};

char *
kernel_build_id(void)
{
	struct buffer notes = { 0 };
	char *id = read_whole(&notes, "/sys/kernel/notes")
			   ? build_id_in_notes((const uint8_t *) notes.bytes, notes.size, 4)
			   : NULL;

	buffer_free(&notes);
	return id;
}

static void
free_listing(struct listing *listing)
{
	buffer_free(&listing->bytes);
	array_free(&listing->entries);
	listing->text = 0;
}

/* Lines are "address type name", and then "\t[module]". Without permission, addresses are 0. */
static bool
read_listing(struct listing *listing, const char *path)
{
	free_listing(listing);

	char *rest = read_whole(&listing->bytes, "%s", path) ? listing->bytes.bytes : NULL;

	for (char *line; (line = cut_line(&rest));) {
		uint64_t address = strtoull(line, &line, 16);

		if (!address || strnlen(line, 4) < 4)
			continue;

		char *name = line + 3, *module = strchr(name, '\t');

		if (module)
			*module = '\0';

		bool is_code =
			strchr("tTwW", line[1]) && *name != '$' && !ends_with(name, "_etext");

		if (strcmp(name, "_text") == 0)
			listing->text = address;
		array_push(&listing->entries,
			   (struct entry){ address, is_code ? name : NULL, module });
	}
	return listing->entries.count > 0;
}

/* Each entry competes for the first address after it, so the list need not be sorted. Modules move
 * apart from the kernel, and so are known only from the boot that was recorded. */
static void
name_from(struct answers *answers, struct listing *listing, uint64_t shift, bool has_modules)
{
	struct entry *nearest = allocate(answers->addresses.count + 1, sizeof(*nearest));
	struct entry last = { 0 };
	string_id name = 0;

	array_each (entry, &listing->entries) {
		entry->address += shift;

		struct entry *rival = &nearest[answers_search(answers, entry->address)];

		if ((has_modules || !entry->in_module) &&
		    (entry->address > rival->address ||
		     (entry->address == rival->address && entry->name)))
			*rival = *entry;
	}
	for (size_t i = 0; i < answers->addresses.count; i++) {
		struct answer *answer = &answers->addresses.items[i];

		if (nearest[i].address) {
			last = nearest[i];
			name = last.name ? add_demangled(&answers->strings, last.name, "") : 0;
		}
		if (name && answer->address - last.address < LONGEST_FUNCTION)
			answers_name(answers, answer, name);
	}
	free(nearest);
}

static bool
name_from_cache(struct answers *answers, struct listing *listing, const char *build_id,
		uint64_t text)
{
	char *path = cached_path(build_id, "kallsyms");
	bool found = text && read_listing(listing, path) && listing->text;

	if (found)
		name_from(answers, listing, text - listing->text, text == listing->text);
	free(path);
	return found;
}

static bool
is_running(const char *build_id)
{
	char *own = kernel_build_id();
	bool is_same = is_same_build(build_id, own);

	free(own);
	return is_same;
}

static bool
name_from_live(struct answers *answers, struct listing *listing, const struct identity *identity,
	       uint64_t text, struct error *error)
{
	bool has_id = identity->build_id && *identity->build_id;
	bool is_this_boot = !is_other_host(identity->host) && boot_time() <= identity->written;

	if (has_id ? !is_running(identity->build_id) : !is_this_boot || !text)
		return fail(error, "not the running kernel");
	if (!read_listing(listing, "/proc/kallsyms"))
		return fail(error, "/proc/kallsyms needs root");
	is_this_boot &= !text || text == listing->text;
	if (!is_this_boot && !(has_id && text && listing->text))
		return fail(error, "not the running kernel");
	name_from(answers, listing, is_this_boot ? 0 : text - listing->text, is_this_boot);
	return true;
}

/* The copy is far quicker to read, but may be older than a module that was hit. */
bool
name_kernel(struct answers *answers, const struct identity *identity, uint64_t text,
	    struct error *error)
{
	struct listing listing = { 0 };
	bool is_cached = identity->build_id && *identity->build_id &&
			 name_from_cache(answers, &listing, identity->build_id, text);
	bool is_named = (is_cached && answers->levels.count == answers->addresses.count) ||
			name_from_live(answers, &listing, identity, text, error) || is_cached;

	free_listing(&listing);
	return is_named;
}
