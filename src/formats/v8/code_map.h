/* Which code is at an address just now. Code goes by a nonzero number. A zeroed map is empty. */
#ifndef TRAWL_FORMATS_V8_CODE_MAP_H
#define TRAWL_FORMATS_V8_CODE_MAP_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* A node of a treap, ordered by `start`. */
struct code_range {
	uint64_t start;
	uint32_t size; /* 0 once it has been removed. */
	uint32_t below, above;
};

struct code_map {
	ARRAY(struct code_range) ranges; /* By the code's number. */
	uint32_t root;
	uint64_t changes;
};

/* Puts code that is not in the map there, and removes all that it overlaps. */
void code_map_put(struct code_map *map, uint32_t code, uint64_t start, uint32_t size);

void code_map_remove(struct code_map *map, uint32_t code);

/* The code that holds `address`, and that which starts there; or 0. */
uint32_t code_map_find(const struct code_map *map, uint64_t address);
uint32_t code_map_find_start(const struct code_map *map, uint64_t address);

#endif
