/* The top of an inverted tree has a row for each function, and most of those tie. Comparing their
 * names pair by pair would wait on memory, so they are sorted by keys instead: first the total,
 * and then, within each run of ties, the next eight bytes of the name. */
#include "analysis/tree_order.h"

#include "analysis/functions.h"

#include <endian.h>
#include <math.h>

enum {
	LEAD = 8,
	FEW = 48, /* Up to this many are simply compared. */
};

struct item {
	uint64_t key;
	uint32_t node;
	string_id name;
};

/* Items that have the same total, and the same first `offset` bytes of name. */
struct tie {
	size_t first, count, offset;
};

struct sorting {
	const struct trace *trace;
	const struct tree_node *nodes;
	struct item *items, *spare;
	ARRAY(struct tie) ties;
};

static int
compare_siblings(const void *first, const void *second, void *trace)
{
	const struct tree_node *a = first, *b = second;
	int order = COMPARE(fabs(b->weight.total), fabs(a->weight.total));

	return order ? order : compare_functions(trace, a->function, b->function);
}

static int
compare_items(const void *first, const void *second, void *context)
{
	const struct sorting *sorting = context;
	const struct item *a = first, *b = second;
	int order =
		strcmp(trace_text(sorting->trace, a->name), trace_text(sorting->trace, b->name));

	return order ? order
		     : compare_functions(sorting->trace, sorting->nodes[a->node].function,
					 sorting->nodes[b->node].function);
}

/* A radix sort, over the bytes in which the keys differ. */
static void
sort_by_key(struct item *items, struct item *spare, size_t count)
{
	uint64_t varying = 0;

	for (size_t i = 0; i < count; i++)
		varying |= items[i].key ^ items[0].key;
	for (int shift = 0; shift < 64; shift += 8) {
		uint32_t places[256 + 1] = { 0 };

		if (!(varying >> shift & 255))
			continue;
		for (size_t i = 0; i < count; i++)
			places[(items[i].key >> shift & 255) + 1]++;
		for (size_t byte = 1; byte < 256; byte++)
			places[byte] += places[byte - 1];
		for (size_t i = 0; i < count; i++)
			spare[places[items[i].key >> shift & 255]++] = items[i];
		memcpy(items, spare, count * sizeof(*items));
	}
}

/* Sorts by the present keys, and leaves the runs that tie for later. */
static void
split(struct sorting *sorting, struct tie run)
{
	struct item *items = sorting->items + run.first;

	sort_by_key(items, sorting->spare, run.count);
	for (size_t first = 0, end = 1; end <= run.count; end++) {
		if (end < run.count && items[end].key == items[first].key)
			continue;
		if (end - first > 1)
			array_push(&sorting->ties,
				   (struct tie){ run.first + first, end - first, run.offset });
		first = end;
	}
}

static void
break_tie(struct sorting *sorting, struct tie tie)
{
	struct item *items = sorting->items + tie.first;
	uint64_t any = 0;

	for (size_t i = 0; tie.count > FEW && i < tie.count; i++) {
		const char *name = trace_text(sorting->trace, items[i].name);
		size_t size = strings_size(&sorting->trace->strings, items[i].name);
		uint64_t key = 0;

		if (size >= tie.offset + sizeof(key))
			memcpy(&key, name + tie.offset, sizeof(key));
		else if (size > tie.offset)
			memcpy(&key, name + tie.offset, size - tie.offset);
		any |= items[i].key = be64toh(key);
	}
	tie.offset += sizeof(any);
	if (any)
		split(sorting, tie);
	else
		qsort_r(items, tie.count, sizeof(*items), compare_items, sorting);
}

/* Moves each node to its item's place, a cycle at a time. A second cursor runs ahead along the
 * cycle, so that the nodes are in the cache by the time they are moved. */
static void
arrange(struct tree_node *nodes, uint32_t *sources, size_t count)
{
	for (uint32_t start = 0; start < count; start++) {
		struct tree_node held = nodes[start];
		uint32_t place = start, ahead = start;

		for (int lead = 0; lead < LEAD && sources[ahead] != start; lead++)
			ahead = sources[ahead];
		while (sources[place] != start) {
			uint32_t from = sources[place];

			ahead = sources[ahead];
			__builtin_prefetch(&nodes[ahead]);
			__builtin_prefetch(&nodes[ahead].end);
			nodes[place] = nodes[from];
			sources[place] = place;
			place = from;
		}
		nodes[place] = held;
		sources[place] = place;
	}
}

void
sort_siblings(const struct trace *trace, struct tree_node *nodes, size_t count)
{
	struct sorting sorting = { .trace = trace, .nodes = nodes };
	uint32_t *sources;

	if (count <= FEW) {
		qsort_r(nodes, count, sizeof(*nodes), compare_siblings, (void *) trace);
		return;
	}
	sorting.items = allocate(2 * count, sizeof(*sorting.items));
	sorting.spare = sorting.items + count;
	for (uint32_t i = 0; i < count; i++) {
		double size = fabs(nodes[i].weight.total);
		uint64_t bits; /* Those of a positive double sort as it does. */

		memcpy(&bits, &size, sizeof(bits));
		sorting.items[i] =
			(struct item){ ~bits, i,
				       trace->stacks.functions.items[nodes[i].function].name };
	}
	split(&sorting, (struct tie){ .count = count });
	while (sorting.ties.count > 0)
		break_tie(&sorting, sorting.ties.items[--sorting.ties.count]);
	sources = allocate(count, sizeof(*sources));
	for (size_t i = 0; i < count; i++)
		sources[i] = sorting.items[i].node;
	arrange(nodes, sources, count);
	free(sources);
	array_free(&sorting.ties);
	free(sorting.items);
}
