#include "analysis/cache.h"

#include <string.h>

static struct cache_entry *
take_out(struct cache *cache, size_t at)
{
	struct cache_entry **place = &cache->entries.items[at], *entry = *place;

	memmove(place, place + 1, (--cache->entries.count - at) * sizeof(struct cache_entry *));
	return entry;
}

static void
free_entry(struct cache_entry *entry)
{
	entry->free(entry->value);
	free(entry);
}

static void
trim(struct cache *cache)
{
	size_t size = 0, count = 0;

	for (size_t at = cache->entries.count; at-- > 0;) {
		struct cache_entry *entry = cache->entries.items[at];

		if (entry->references > 0)
			continue;
		if (count == CACHE_ENTRIES || entry->size > cache->limit - size) {
			free_entry(take_out(cache, at));
		} else {
			size += entry->size;
			count++;
		}
	}
}

struct cache_entry *
cache_find(struct cache *cache, uint64_t key)
{
	array_each (entry, &cache->entries) {
		if ((*entry)->key == key) {
			(*entry)->references++;
			return *entry;
		}
	}
	return NULL;
}

struct cache_entry *
cache_add(struct cache *cache, struct cache_entry entry)
{
	struct cache_entry *added = allocate(1, sizeof(*added));

	*added = entry;
	added->references = 1;
	array_push(&cache->entries, added);
	return added;
}

void
cache_release(struct cache *cache, struct cache_entry *entry)
{
	size_t at = 0;

	if (!entry || --entry->references > 0)
		return;
	entry->size = entry->measure ? entry->measure(entry->value) : 0;
	while (cache->entries.items[at] != entry)
		at++;
	take_out(cache, at);
	array_push(&cache->entries, entry);
	trim(cache);
}

void
cache_free(struct cache *cache)
{
	array_each (entry, &cache->entries)
		free_entry(*entry);
	array_free(&cache->entries);
}
