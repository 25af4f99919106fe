#include "analysis/butterfly.h"

#include "analysis/names.h"

#include "analysis/functions.h"

#include <math.h>

enum {
	/* The callers of a function can far outnumber the call nodes, so opening everything stops
	 * at this many members. Opening row by row has no limit. */
	MEMBER_LIMIT = 400000,
};

/* A call node that a wing's node stands for. */
struct wing_member {
	function_id function;
	call_id call;
	call_id weighed; /* Whose weight it carries: among the callers, the centre's own call. */
};

static void
add_member(struct butterfly *butterfly, call_id call, call_id weighed)
{
	function_id function = butterfly->profile->calls->nodes[call].function;

	array_push(&butterfly->members, (struct wing_member){ function, call, weighed });
}

/* The first of `parent`'s children from `child` on that has anything to show, or 0. */
static call_id
shown_child(const struct profile *profile, call_id parent, call_id child)
{
	const struct call *calls = profile->calls->nodes;

	while (child < calls[parent].end && profile->weights[child].peak == 0)
		child = calls[child].end;
	return child < calls[parent].end ? child : 0;
}

/* Completes a node from its members, and appends it. */
static void
add_node(struct butterfly *butterfly, struct wing_node node)
{
	const struct profile *profile = butterfly->profile;
	double heaviest = -1;

	for (size_t i = node.first; i < node.end; i++) {
		struct wing_member member = butterfly->members.items[i];
		const struct call_weight *weight = &profile->weights[member.weighed];

		node.self += weight->self;
		node.total += weight->total;
		node.before += weight->before_total;
		node.marks |= profile->weights[member.call].marks;
		node.has_children |=
			node.wing == WING_CALLERS
				? profile->calls->nodes[member.call].parent != 0
				: shown_child(profile, member.call, member.call + 1) != 0;
		if (fabs(weight->total) > heaviest) {
			heaviest = fabs(weight->total);
			node.frame = profile->weights[member.call].frame;
		}
	}
	array_push(&butterfly->nodes, node);
}

static int
compare_members(const void *first, const void *second)
{
	const struct wing_member *a = first, *b = second;

	return a->function != b->function ? COMPARE(a->function, b->function)
					  : COMPARE(a->weighed, b->weighed);
}

static int
compare_nodes(const void *first, const void *second, void *profile)
{
	const struct wing_node *a = first, *b = second;
	int order = COMPARE(fabs(b->total), fabs(a->total));

	return order ? order
		     : compare_functions(((const struct profile *) profile)->trace, a->function,
					 b->function);
}

/* Appends the call nodes that lie one step outwards from a node's own. */
static void
step_outwards(struct butterfly *butterfly, const struct wing_node *node)
{
	const struct profile *profile = butterfly->profile;
	const struct call *calls = profile->calls->nodes;

	for (size_t i = node->first; i < node->end; i++) {
		struct wing_member member = butterfly->members.items[i];

		if (node->wing == WING_CALLEES)
			for (call_id child = member.call + 1;
			     (child = shown_child(profile, member.call, child));
			     child = calls[child].end)
				add_member(butterfly, child, child);
		else if (calls[member.call].parent)
			add_member(butterfly, calls[member.call].parent, member.weighed);
	}
}

static void
make_children(struct butterfly *butterfly, uint32_t id)
{
	struct wing_node parent = butterfly->nodes.items[id];
	size_t first = butterfly->members.count, first_child = butterfly->nodes.count, count;
	struct wing_member *members;
	bool branches;

	if (parent.first_child || !parent.has_children)
		return;
	step_outwards(butterfly, &parent);
	members = butterfly->members.items;
	count = butterfly->members.count;
	qsort(members + first, count - first, sizeof(*members), compare_members);
	/* Siblings are set in, and so is all that is within one, to tell it from the next. */
	branches =
		members[first].function != members[count - 1].function ||
		(parent.depth > 0 && butterfly->nodes.items[parent.parent].end_child >
					     butterfly->nodes.items[parent.parent].first_child + 1);
	for (size_t end = first; first < count; first = end) {
		while (end < count && members[end].function == members[first].function)
			end++;
		add_node(butterfly, (struct wing_node){
					    .function = members[first].function,
					    .wing = parent.wing,
					    .parent = id,
					    .depth = parent.depth + 1,
					    .indent = parent.indent + (branches || !parent.depth),
					    .first = first,
					    .end = end,
				    });
	}
	qsort_r(butterfly->nodes.items + first_child, butterfly->nodes.count - first_child,
		sizeof(struct wing_node), compare_nodes, (void *) butterfly->profile);
	butterfly->nodes.items[id].first_child = (uint32_t) first_child;
	butterfly->nodes.items[id].end_child = (uint32_t) butterfly->nodes.count;
}

void
butterfly_init(struct butterfly *butterfly, const struct profile *profile, function_id function)
{
	const struct calls *calls = profile->calls;

	*butterfly = (struct butterfly){ .profile = profile };
	for (call_id call = 1; call < calls->count;) {
		bool shown = profile->weights[call].peak != 0;
		bool found = shown && calls->nodes[call].function == function;

		if (found)
			add_member(butterfly, call, call);
		call = shown && !found ? call + 1 : calls->nodes[call].end;
	}
	for (enum wing wing = WING_CALLERS; wing <= WING_CALLEES; wing++)
		add_node(butterfly, (struct wing_node){ .function = function,
							.wing = wing,
							.parent = wing,
							.end = butterfly->members.count });
	butterfly_open(butterfly, WING_CALLERS, true);
	butterfly_open(butterfly, WING_CALLEES, true);
}

void
butterfly_free(struct butterfly *butterfly)
{
	array_free(&butterfly->nodes);
	array_free(&butterfly->members);
}

void
butterfly_open(struct butterfly *butterfly, uint32_t node, bool open)
{
	if (open && !butterfly->nodes.items[node].opened) {
		make_children(butterfly, node);
		butterfly->nodes.items[node].opened = ++butterfly->clock;
	} else if (!open && node > WING_CALLEES) {
		butterfly->nodes.items[node].opened = 0;
	}
}

/* Appends the nodes within `top`, depth first. Returns false if the limit left some out. */
static bool
list_within(struct butterfly *butterfly, uint32_t top, bool all, struct wing_rows *rows)
{
	bool whole = true;

	for (uint32_t id = top;;) {
		const struct wing_node *node;

		if (all && butterfly->members.count < MEMBER_LIMIT)
			make_children(butterfly, id);
		node = &butterfly->nodes.items[id];
		whole &= !all || node->first_child || !node->has_children;
		if (node->first_child && (all || node->opened)) {
			id = node->first_child;
		} else {
			const struct wing_node *nodes = butterfly->nodes.items;

			while (id != top && id + 1 == nodes[nodes[id].parent].end_child)
				id = nodes[id].parent;
			if (id++ == top)
				return whole;
		}
		array_push(rows, id);
	}
}

bool
butterfly_open_below(struct butterfly *butterfly, uint32_t node, bool open)
{
	struct wing_rows within = { 0 };
	bool whole = list_within(butterfly, node, open, &within);

	butterfly_open(butterfly, node, open);
	array_each (id, &within)
		if (butterfly->nodes.items[*id].first_child)
			butterfly_open(butterfly, *id, open);
	array_free(&within);
	return whole;
}

void
butterfly_open_chain(struct butterfly *butterfly, uint32_t node)
{
	for (bool alone = true; alone && butterfly->members.count < MEMBER_LIMIT;) {
		butterfly_open(butterfly, node, true);
		alone = butterfly->nodes.items[node].end_child ==
			butterfly->nodes.items[node].first_child + 1;
		node = butterfly->nodes.items[node].first_child;
	}
}

void
butterfly_open_heaviest(struct butterfly *butterfly, uint32_t node)
{
	for (; butterfly->nodes.items[node].has_children;
	     node = butterfly->nodes.items[node].first_child)
		butterfly_open(butterfly, node, true);
}

void
butterfly_reveal(struct butterfly *butterfly, uint32_t node)
{
	while (node > WING_CALLEES) {
		node = butterfly->nodes.items[node].parent;
		butterfly_open(butterfly, node, true);
	}
}

void
butterfly_rewind(struct butterfly *butterfly, uint32_t time)
{
	for (uint32_t id = 0; id < butterfly->nodes.count; id++)
		if (butterfly->nodes.items[id].opened > time)
			butterfly_open(butterfly, id, false);
}

bool
butterfly_list(struct butterfly *butterfly, bool all, struct wing_rows *rows)
{
	bool whole;

	rows->count = 0;
	whole = list_within(butterfly, WING_CALLERS, all, rows);
	for (size_t i = 0; i < rows->count / 2; i++) {
		uint32_t held = rows->items[i];

		rows->items[i] = rows->items[rows->count - 1 - i];
		rows->items[rows->count - 1 - i] = held;
	}
	array_push(rows, WING_CALLEES);
	return list_within(butterfly, WING_CALLEES, all, rows) && whole;
}

static void
queue_children(const struct butterfly *butterfly, uint32_t node, struct wing_rows *queue)
{
	const struct wing_node *at = &butterfly->nodes.items[node];

	for (uint32_t child = at->first_child; child < at->end_child; child++)
		if (butterfly->nodes.items[child].has_children)
			array_push(queue, child);
}

void
butterfly_write(struct buffer *out, const struct butterfly *butterfly)
{
	struct wing_rows queue = { 0 };
	size_t end = out->size;

	queue_children(butterfly, WING_CALLERS, &queue);
	queue_children(butterfly, WING_CALLEES, &queue);
	for (size_t i = 0; i < queue.count; i++) {
		bool open = butterfly->nodes.items[queue.items[i]].opened;

		buffer_add(out, open ? "o" : "c");
		if (open) {
			queue_children(butterfly, queue.items[i], &queue);
			end = out->size;
		}
	}
	buffer_truncate(out, end);
	array_free(&queue);
}

void
butterfly_read(struct butterfly *butterfly, const char *word)
{
	struct wing_rows queue = { 0 };

	queue_children(butterfly, WING_CALLERS, &queue);
	queue_children(butterfly, WING_CALLEES, &queue);
	for (size_t i = 0; i < queue.count; i++) {
		butterfly_open(butterfly, queue.items[i], *word == 'o');
		if (*word == 'o')
			queue_children(butterfly, queue.items[i], &queue);
		word += *word == 'o' || *word == 'c';
	}
	array_free(&queue);
}

enum {
	FOLD_CLOSED = 1,
	FOLD_OPEN,
};

/* `paths` holds those of the earlier nodes, which include its parent. */
static uint64_t
path_of(const struct butterfly *butterfly, uint32_t id, const uint64_t *paths)
{
	const struct wing_node *node = &butterfly->nodes.items[id];
	const char *name = function_name(butterfly->profile->trace, node->function);

	return hash_mix(node->depth > 0 ? paths[node->parent] : node->wing,
			hash_bytes(name, strlen(name)));
}

void
butterfly_save_folds(const struct butterfly *butterfly, struct map *folds)
{
	uint64_t *paths = allocate(butterfly->nodes.count, sizeof(*paths));

	for (uint32_t id = 0; id < butterfly->nodes.count; id++) {
		paths[id] = path_of(butterfly, id, paths);
		map_put(folds, paths[id],
			butterfly->nodes.items[id].opened ? FOLD_OPEN : FOLD_CLOSED);
	}
	free(paths);
}

void
butterfly_restore_folds(struct butterfly *butterfly, const struct map *folds)
{
	ARRAY(uint64_t) paths = { 0 };

	for (uint32_t id = 0; id < butterfly->nodes.count; id++) {
		array_push(&paths, path_of(butterfly, id, paths.items));

		uint64_t fold = map_get(folds, paths.items[id]);

		if (fold)
			butterfly_open(butterfly, id, fold == FOLD_OPEN);
	}
	array_free(&paths);
}
