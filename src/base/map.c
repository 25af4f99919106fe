#include "base/map.h"

#include "base/memory.h"

enum {
	SMALL_MAP = 1 << 15
};

static void
grow(struct map *map)
{
	struct map old = *map;

	map->mask = old.entries ? old.mask * 2 + 1 : 15;
	map->entries = allocate(map->mask + 1, sizeof(*map->entries));
	for (size_t i = 0; old.entries && i <= old.mask; i++)
		if (old.entries[i].value)
			*map_locate(map, old.entries[i].key) = old.entries[i];
	free(old.entries);
}

void
map_put(struct map *map, uint64_t key, uint64_t value)
{
	/* While it is small, room is cheaper than collisions. */
	if (!map->entries || map->count * 8 > map->mask * (map->mask < SMALL_MAP ? 2 : 5))
		grow(map);

	struct map_entry *entry = map_locate(map, key);

	map->count += entry->value == 0;
	*entry = (struct map_entry){ key, value };
}

size_t
map_number(struct map *map, uint64_t key)
{
	size_t number = map_get(map, key);

	if (!number)
		map_put(map, key, number = map->count + 1);
	return number - 1;
}

void
map_remove(struct map *map, uint64_t key)
{
	if (!map_get(map, key))
		return;

	size_t hole = (size_t) (map_locate(map, key) - map->entries);

	/* Pull back each later entry that the hole would cut off from its home. */
	for (size_t i = (hole + 1) & map->mask; map->entries[i].value; i = (i + 1) & map->mask) {
		size_t home = map_home(map, map->entries[i].key);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].value = 0;
	map->count--;
}

struct map
map_copy(const struct map *map)
{
	struct map copy = *map;

	if (map->entries)
		copy.entries =
			(void *) copy_bytes(map->entries, (map->mask + 1) * sizeof(*map->entries));
	return copy;
}

void
map_free(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}
