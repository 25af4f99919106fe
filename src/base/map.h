/* A hash map from 64-bit keys to nonzero 64-bit values. A zeroed map is empty. */
#ifndef TRAWL_BASE_MAP_H
#define TRAWL_BASE_MAP_H

#include "base/hash.h"

struct map_entry {
	uint64_t key, value;
};

struct map {
	struct map_entry *entries; /* mask + 1 of them; those with value 0 are vacant. */
	size_t mask, count;
};

static inline size_t
map_home(const struct map *map, uint64_t key)
{
	return (size_t) ((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> 32) & map->mask;
}

/* Says that `key` will soon be looked up. */
static inline void
map_prefetch(const struct map *map, uint64_t key)
{
	if (map->entries)
		__builtin_prefetch(&map->entries[map_home(map, key)]);
}

/* The entry that holds `key`, or the vacant one where it belongs. The map must have entries. */
static inline struct map_entry *
map_locate(const struct map *map, uint64_t key)
{
	size_t position = map_home(map, key);

	while (map->entries[position].value && map->entries[position].key != key)
		position = (position + 1) & map->mask;
	return &map->entries[position];
}

/* The value of `key`, or 0. */
static inline uint64_t
map_get(const struct map *map, uint64_t key)
{
	return map->entries ? map_locate(map, key)->value : 0;
}

/* Sets the value of `key`, which must not be 0. */
void map_put(struct map *map, uint64_t key, uint64_t value);

/* Numbers keys from 0 in the order in which they first come, in a map used for nothing else. */
size_t map_number(struct map *map, uint64_t key);

void map_remove(struct map *map, uint64_t key);
struct map map_copy(const struct map *map);
void map_free(struct map *map);

#endif
