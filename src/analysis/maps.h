/* Maps, or hidden classes (model/vm.h). A map is a row of the type with ROLE_MAP. */
#ifndef TRAWL_ANALYSIS_MAPS_H
#define TRAWL_ANALYSIS_MAPS_H

#include "base/buffer.h"
#include "model/vm.h"

/* These take a row of the type with ROLE_MAP_CHANGE that deprecates a map, and need no index. The
 * first is the map that took its place or, failing that, an ancestor's; or NONE. The second appends
 * why, as "price: small integer to double", or returns false if the trace does not tell. */
int64_t map_replacement(const struct trace *trace, size_t change);
bool map_deprecation_cause(const struct trace *trace, size_t change, struct buffer *out);

/* The constructor that the map's root is named after, or 0. */
string_id map_constructor(const struct trace *trace, size_t map);

struct map_node {
	uint32_t map;
	uint32_t parent;      /* A node's number plus one, or 0. */
	uint32_t size;        /* Itself and all below it, which are the nodes that follow. */
	uint32_t indent;      /* How many of its ancestors are roots or have several children. */
	uint32_t deprecation; /* The change that retired it, plus one; or 0. */
	uint32_t deprecated;  /* How many of the `size` are. */
};

/* Depth first. Roots with the most deprecated maps come first, then the largest; children are in
 * the order of their creation. */
struct map_tree {
	size_t count;
	struct map_node *nodes;
	uint32_t *node_of; /* For each map. */
};

/* The trace must have maps. */
struct map_tree *map_tree_new(const struct trace *trace);
void map_tree_free(struct map_tree *tree);

#endif
