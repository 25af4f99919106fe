#include "analysis/maps.h"

#include "analysis/event_walk.h"
#include "analysis/names.h"

enum {
	/* A machine gives up on maps at about a thousand properties, and makes a replacement at
	 * once. So these bounds lose nothing, and keep a question about one map quick. */
	LONGEST_PATH = 2048,
	NEARBY_MAPS = 256,
};

static const struct table *
rows_of(const struct trace *trace, enum event_role role)
{
	const struct event_type *type = trace_role_type(trace, role);

	return type ? &type->rows : NULL;
}

/* Fills `path` with the map and then its ancestors, and returns how many. */
static size_t
trace_path(const struct table *maps, int64_t map, uint32_t path[LONGEST_PATH])
{
	size_t count = 0;

	for (; map != NONE && count < LONGEST_PATH; map = table_get(maps, MAP_PARENT, (size_t) map))
		path[count++] = (uint32_t) map;
	return count;
}

string_id
map_constructor(const struct trace *trace, size_t map)
{
	const struct table *maps = rows_of(trace, ROLE_MAP);
	uint32_t path[LONGEST_PATH];
	size_t root = path[trace_path(maps, (int64_t) map, path) - 1];
	int64_t name = table_get(maps, MAP_NAME, root);

	return name == NONE || table_get(maps, MAP_PARENT, root) != NONE ? 0 : (string_id) name;
}

/* Another child of `parent` that adds the same property as `map`, among the nearby. */
static int64_t
find_twin(const struct table *maps, const struct map *nearby, int64_t parent, size_t map)
{
	uint64_t key = hash_mix((uint64_t) parent, (uint64_t) table_get(maps, MAP_NAME, map));
	uint64_t twin = map_get(nearby, key);

	return twin && twin - 1 != map ? (int64_t) twin - 1 : NONE;
}

/* The new branch leaves the old path at the property that changed, and then runs beside it. */
int64_t
map_replacement(const struct trace *trace, size_t change)
{
	const struct table *maps = rows_of(trace, ROLE_MAP);
	const struct table *changes = rows_of(trace, ROLE_MAP_CHANGE);
	struct map nearby = { 0 };
	uint32_t path[LONGEST_PATH];
	int64_t found = NONE;

	if (!maps)
		return NONE;

	size_t count = trace_path(maps, table_get(changes, MAP_CHANGE_MAP, change), path);
	size_t first = table_search(maps, EVENT_TIME, table_get(changes, EVENT_TIME, change));

	for (size_t row = MIN(first + NEARBY_MAPS, maps->count); row-- > first;)
		map_put(&nearby,
			hash_mix((uint64_t) table_get(maps, MAP_PARENT, row),
				 (uint64_t) table_get(maps, MAP_NAME, row)),
			row + 1);
	for (; count > 1; count--) {
		int64_t twin = find_twin(maps, &nearby, found == NONE ? path[count - 1] : found,
					 path[count - 2]);

		if (twin != NONE)
			found = twin;
		else if (found != NONE)
			break;
	}
	map_free(&nearby);
	return found;
}

static const char *
layout_of(const struct trace *trace, int64_t map)
{
	int64_t layout = table_get(rows_of(trace, ROLE_MAP), MAP_LAYOUT, (size_t) map);

	return layout == NONE ? "" : trace_text(trace, (string_id) layout);
}

/* Takes the text up to the first of `ends`, and passes that. */
static struct piece
take(const char **text, const char *ends)
{
	struct piece piece = { *text, strcspn(*text, ends) };

	*text += piece.size + ((*text)[piece.size] != '\0');
	return piece;
}

static bool
same(struct piece a, struct piece b)
{
	return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

bool
map_deprecation_cause(const struct trace *trace, size_t change, struct buffer *out)
{
	int64_t replacement = map_replacement(trace, change);
	size_t start = out->size;

	if (replacement == NONE)
		return false;

	const char *after = layout_of(trace, replacement);
	const char *before = layout_of(
		trace, table_get(rows_of(trace, ROLE_MAP_CHANGE), MAP_CHANGE_MAP, change));

	while (*before && *after) {
		struct piece name = take(&before, "\t"), was = take(&before, "\n");

		if (!same(name, take(&after, "\t")))
			break;

		struct piece is = take(&after, "\n");

		/* A field's first value goes unrecorded, and of those only a double needs a new
		 * map. */
		if (is_listed("none", was) && is_listed("double", is))
			buffer_printf(out, "%s%.*s: became double", out->size > start ? ", " : "",
				      (int) name.size, name.text);
		else if (!is_listed("none", was) && !same(was, is))
			buffer_printf(out, "%s%.*s: %.*s to %.*s", out->size > start ? ", " : "",
				      (int) name.size, name.text, (int) was.size, was.text,
				      (int) is.size, is.text);
	}
	return out->size > start;
}

/* A map's place in the tree, by its row. Links are rows plus one. */
struct family {
	uint32_t parent, first_child, next_sibling;
};

static struct family *
link_families(const struct table *maps)
{
	struct family *families = allocate(maps->count, sizeof(*families));

	for (size_t row = maps->count; row-- > 0;) {
		int64_t parent = table_get(maps, MAP_PARENT, row);

		if (parent == NONE)
			continue;
		families[row].parent = (uint32_t) parent + 1;
		families[row].next_sibling = families[parent].first_child;
		families[parent].first_child = (uint32_t) row + 1;
	}
	return families;
}

static void
add_node(struct map_tree *tree, const struct family *families, uint32_t map)
{
	struct map_node *node = &tree->nodes[tree->count];

	tree->node_of[map] = (uint32_t) tree->count++;
	*node = (struct map_node){ .map = map, .size = 1 };
	if (!families[map].parent)
		return;

	const struct family *parent = &families[families[map].parent - 1];

	node->parent = tree->node_of[families[map].parent - 1] + 1;
	node->indent = tree->nodes[node->parent - 1].indent +
		       (!parent->parent || families[parent->first_child - 1].next_sibling);
}

static void
add_root(struct map_tree *tree, const struct family *families, uint32_t root)
{
	for (uint32_t map = root;;) {
		add_node(tree, families, map);
		if (families[map].first_child) {
			map = families[map].first_child - 1;
			continue;
		}
		while (map != root && !families[map].next_sibling)
			map = families[map].parent - 1;
		if (map == root)
			return;
		map = families[map].next_sibling - 1;
	}
}

static void
lay_out(struct map_tree *tree, const struct family *families, const keyed_array *roots,
	const struct table *changes)
{
	tree->count = 0;
	array_each (root, roots)
		add_root(tree, families, (uint32_t) root->group);
	for (size_t row = 0; changes && row < changes->count; row++) {
		int64_t map = table_get(changes, MAP_CHANGE_MAP, row);

		if (map != NONE && table_get(changes, MAP_CHANGE_DEPRECATES, row) == 1)
			tree->nodes[tree->node_of[map]].deprecation = (uint32_t) row + 1;
	}
	for (size_t i = tree->count; i-- > 0;) {
		struct map_node *node = &tree->nodes[i];

		node->deprecated += node->deprecation != 0;
		if (!node->parent)
			continue;
		tree->nodes[node->parent - 1].size += node->size;
		tree->nodes[node->parent - 1].deprecated += node->deprecated;
	}
}

/* The roots' order depends on their sums, so the tree is laid out twice. */
struct map_tree *
map_tree_new(const struct trace *trace)
{
	const struct table *maps = rows_of(trace, ROLE_MAP);
	const struct table *changes = rows_of(trace, ROLE_MAP_CHANGE);
	struct family *families = link_families(maps);
	struct map_tree *tree = allocate(1, sizeof(*tree));
	keyed_array roots = { 0 };

	tree->nodes = allocate(maps->count, sizeof(*tree->nodes));
	tree->node_of = allocate(maps->count, sizeof(*tree->node_of));
	for (size_t row = 0; row < maps->count; row++)
		if (!families[row].parent)
			array_push(&roots, (struct keyed){ .group = row });
	lay_out(tree, families, &roots, changes);
	array_each (root, &roots) {
		const struct map_node *node = &tree->nodes[tree->node_of[root->group]];

		root->key =
			descending((int64_t) node->deprecated * (int64_t) maps->count + node->size);
	}
	sort_keys(&(struct event_request){ .trace = trace }, &roots);
	lay_out(tree, families, &roots, changes);
	array_free(&roots);
	free(families);
	return tree;
}

void
map_tree_free(struct map_tree *tree)
{
	free(tree->nodes);
	free(tree->node_of);
	free(tree);
}
