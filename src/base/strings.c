#include "base/strings.h"

#include "base/hash.h"

enum {
	FIRST_PAGE_SIZE = 1024,
	PAGE_DOUBLINGS = 8,
	LOOK_AHEAD = 16,
};

static string_id
store(struct strings *strings, const void *bytes, size_t size)
{
	uint32_t length = htole32((uint32_t) size);
	size_t needed = sizeof(length) + size + 1;

	if (needed > strings->spare_size) {
		size_t page = (size_t) FIRST_PAGE_SIZE << MIN(strings->pages.count, PAGE_DOUBLINGS);

		strings->spare_size = MAX(needed, page);
		strings->spare = reallocate(NULL, strings->spare_size, 1);
		array_push(&strings->pages, strings->spare);
	}

	char *text = mempcpy(strings->spare, &length, sizeof(length));

	*(char *) mempcpy(text, bytes, size) = '\0';
	strings->spare += needed;
	strings->spare_size -= needed;
	array_push(&strings->texts, text);
	return (string_id) strings->texts.count - 1;
}

static string_id
find(const struct strings *strings, struct probe *probe, const void *bytes, size_t size)
{
	string_id id;

	while ((id = index_next(&strings->index, probe)))
		if (strings_size(strings, id) == size &&
		    memcmp(strings_text(strings, id), bytes, size) == 0)
			break;
	return id;
}

void
strings_init(struct strings *strings)
{
	*strings = (struct strings){ 0 };
	store(strings, "", 0);
}

void
strings_free(struct strings *strings)
{
	array_each (page, &strings->pages)
		free(*page);
	array_free(&strings->pages);
	array_free(&strings->texts);
	index_free(&strings->index);
}

string_id
strings_intern(struct strings *strings, const void *bytes, size_t size)
{
	if (size == 0)
		return 0;

	struct probe probe = index_probe(&strings->index, hash_bytes(bytes, size));
	string_id id = find(strings, &probe, bytes, size);

	if (!id) {
		id = store(strings, bytes, size);
		index_insert(&strings->index, &probe, id);
	}
	return id;
}

string_id
strings_add(struct strings *strings, const char *text)
{
	return strings_intern(strings, text, strlen(text));
}

void
strings_adopt(struct strings *strings, const struct strings *from, string_id *ids)
{
	for (string_id id = 0; id < from->texts.count; id++) {
		string_id soon = id + LOOK_AHEAD;

		if (soon < from->texts.count && strings->index.slots) {
			uint64_t hash =
				hash_bytes(strings_text(from, soon), strings_size(from, soon));

			__builtin_prefetch(&strings->index.slots[hash & strings->index.mask]);
		}
		ids[id] = strings_intern(strings, strings_text(from, id), strings_size(from, id));
	}
}

string_id
strings_find(const struct strings *strings, const char *text)
{
	size_t size = strlen(text);
	struct probe probe = index_probe(&strings->index, hash_bytes(text, size));

	return find(strings, &probe, text, size);
}
