#include "formats/v8/code_map.h"

#include "base/hash.h"

static uint64_t
priority(uint32_t code)
{
	return hash_mix(0, code);
}

/* The last code that starts at or before `address`, or 0. */
static uint32_t
find_before(const struct code_map *map, uint64_t address)
{
	uint32_t found = 0;

	for (uint32_t code = map->root; code;) {
		const struct code_range *range = &map->ranges.items[code];

		found = range->start <= address ? code : found;
		code = range->start <= address ? range->above : range->below;
	}
	return found;
}

uint32_t
code_map_find(const struct code_map *map, uint64_t address)
{
	uint32_t code = find_before(map, address);
	const struct code_range *ranges = map->ranges.items;

	return code && address - ranges[code].start < ranges[code].size ? code : 0;
}

uint32_t
code_map_find_start(const struct code_map *map, uint64_t address)
{
	uint32_t code = find_before(map, address);

	return code && map->ranges.items[code].start == address ? code : 0;
}

static uint32_t *
link_towards(struct code_range *range, uint64_t address)
{
	return address < range->start ? &range->below : &range->above;
}

void
code_map_remove(struct code_map *map, uint32_t code)
{
	struct code_range *ranges = map->ranges.items;
	uint32_t *link = &map->root, low = ranges[code].below, high = ranges[code].above;

	while (*link != code)
		link = link_towards(&ranges[*link], ranges[code].start);
	while (low && high) {
		if (priority(low) > priority(high)) {
			*link = low;
			link = &ranges[low].above;
			low = *link;
		} else {
			*link = high;
			link = &ranges[high].below;
			high = *link;
		}
	}
	*link = low ? low : high;
	ranges[code].size = 0;
	map->changes++;
}

static void
insert(struct code_map *map, uint32_t code)
{
	struct code_range *ranges = map->ranges.items, *range = &ranges[code];
	uint32_t *link = &map->root, *low = &range->below, *high = &range->above;

	while (*link && priority(*link) > priority(code))
		link = link_towards(&ranges[*link], range->start);
	for (uint32_t rest = *link; rest;) {
		if (ranges[rest].start < range->start) {
			*low = rest;
			low = &ranges[rest].above;
			rest = *low;
		} else {
			*high = rest;
			high = &ranges[rest].below;
			rest = *high;
		}
	}
	*low = *high = 0;
	*link = code;
}

void
code_map_put(struct code_map *map, uint32_t code, uint64_t start, uint32_t size)
{
	array_extend(&map->ranges, (size_t) code + 1);
	size = MAX(size, 1);

	struct code_range *ranges = map->ranges.items;
	uint64_t last = start + MIN(size - 1, UINT64_MAX - start);

	for (uint32_t old; (old = find_before(map, last));) {
		if (ranges[old].start < start && start - ranges[old].start >= ranges[old].size)
			break;
		code_map_remove(map, old);
	}
	ranges[code] = (struct code_range){ .start = start, .size = size };
	insert(map, code);
	map->changes++;
}
