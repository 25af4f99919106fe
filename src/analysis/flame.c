#include "analysis/flame.h"

#include "analysis/functions.h"
#include "analysis/names.h"

#include <math.h>

enum {
	LEAST_FOLD = 3,
	LEAST_CHANGE = 50, /* A change under this part of a node's weight is not coloured. */
};

/* Allows for rounding, so that a frame of exactly one column is on show. */
#define ONE_COLUMN (1 - 1e-9)

void
flame_free(struct flame *flame)
{
	array_free(&flame->by_name);
}

static double
larger_side(double before, double change)
{
	return MAX(fabs(before), fabs(before + change));
}

double
flame_weight(const struct tree *tree, node_id node)
{
	const struct call_weight *weight = &tree_node(tree, node)->weight;

	return larger_side(weight->before_total, weight->total);
}

static int
compare_names(const void *a, const void *b, void *context)
{
	const struct tree *tree = context;

	return compare_functions(tree->profile.trace,
				 tree_node(tree, *(const node_id *) a)->function,
				 tree_node(tree, *(const node_id *) b)->function);
}

static struct flame_span
children_of(struct flame *flame, node_id parent)
{
	struct node_range range = tree_children(flame->tree, parent);

	array_extend(&flame->by_name, flame->tree->nodes.count);
	if (range.first < range.end && !flame->by_name.items[range.first]) {
		for (node_id node = range.first; node < range.end; node++)
			flame->by_name.items[node] = node;
		qsort_r(flame->by_name.items + range.first, range.end - range.first,
			sizeof(node_id), compare_names, flame->tree);
	}
	return (struct flame_span){ parent, range.first, range.end };
}

struct flame_span
flame_span_of(struct flame *flame, node_id node)
{
	if (!node)
		return (struct flame_span){ 0 };

	struct flame_span span = children_of(flame, tree_node(flame->tree, node)->parent);

	while (flame->by_name.items[span.first] != node)
		span.first++;
	span.end = span.first + 1;
	return span;
}

struct placing {
	struct flame_layout *layout;
	struct flame *flame;
	const struct flame_view *view;
	node_id *path;  /* From the root to the zoom's parent, by depth... */
	uint32_t depth; /* ...and how many those are. */
};

/* The children of `node` that are in view, and the weight that would fill its width. */
static struct flame_span
shown_children(const struct placing *placing, node_id node, double *whole)
{
	struct flame *flame = placing->flame;
	uint32_t depth = tree_node(flame->tree, node)->depth;
	struct flame_span span = placing->view->zoom;

	if (depth >= placing->depth)
		span = children_of(flame, node);
	else if (depth + 1 < placing->depth)
		span = flame_span_of(flame, placing->path[depth + 1]);
	*whole = 0;
	for (uint32_t place = span.first; place < span.end; place++)
		*whole += flame_weight(flame->tree, flame->by_name.items[place]);
	if (depth >= placing->depth)
		*whole = MAX(*whole, flame_weight(flame->tree, node));
	return span;
}

/* As in the outline, the application's frames and the system call are never folded. */
static bool
is_foldable(const struct placing *placing, node_id node, bool kernel)
{
	enum origin origin =
		origin_of(placing->view->folding, tree_node(placing->flame->tree, node)->function);

	return origin != ORIGIN_OWN && origin != ORIGIN_SYSTEM &&
	       (origin == ORIGIN_KERNEL) == kernel;
}

/* Runs a box on through the callees that differ from it by less than a column, but for the last. */
static void
fold(const struct placing *placing, struct flame_box *box)
{
	struct flame *flame = placing->flame;
	bool kernel = is_foldable(placing, box->node, true);
	struct flame_box run = *box, ahead = *box;

	while (is_foldable(placing, ahead.last, kernel)) {
		double whole;
		struct flame_span span = shown_children(placing, ahead.last, &whole);
		node_id widest = 0;

		if (span.first == span.end || whole == 0)
			break;
		run = ahead;
		for (uint32_t place = span.first; place < span.end; place++)
			if (!widest || flame_weight(flame->tree, flame->by_name.items[place]) >
					       flame_weight(flame->tree, widest))
				widest = flame->by_name.items[place];
		ahead.extent *= flame_weight(flame->tree, widest) / whole;
		ahead.last = widest;
		ahead.frames++;
		if (ahead.extent < MAX(box->extent - ONE_COLUMN, box->extent * 0.9) ||
		    tree_node(flame->tree, widest)->depth == placing->depth)
			break;
	}
	if (run.frames >= LEAST_FOLD)
		*box = run;
}

/* Adds a box within its parent's columns. One that rounds to nothing is left out, unless `eager`
 * finds it a free column. */
static void
add_box(const struct placing *placing, const struct flame_box *parent, struct flame_box box,
	bool eager)
{
	int limit = parent->x + parent->width, end = (int) lround(box.left + box.extent);
	const struct flame_box *before = array_last(&placing->layout->boxes);

	box.row = parent->row + 1;
	box.x = MAX((int) lround(box.left), parent->x);
	if (before->row == box.row)
		box.x = MAX(box.x, before->x + before->width);
	box.width = MIN(MAX(end, box.x + eager), limit) - box.x;
	box.last = box.node;
	box.frames = 1;
	if (box.width <= 0)
		return;
	if (placing->view->folding && !box.crowd)
		fold(placing, &box);
	array_push(&placing->layout->boxes, box);
}

static void
place_children(const struct placing *placing, struct flame_box parent)
{
	const struct tree *tree = placing->flame->tree;
	double whole, passed = 0;
	struct flame_span span = shown_children(placing, parent.last, &whole);
	struct flame_box crowd = { 0 };

	for (uint32_t place = span.first; place < span.end && whole > 0; place++) {
		node_id node = placing->flame->by_name.items[place];
		struct flame_box box = {
			.span = { span.parent, place, place + 1 },
			.node = node,
			.left = parent.left + passed / whole * parent.extent,
			.extent = flame_weight(tree, node) / whole * parent.extent,
		};

		passed += flame_weight(tree, node);
		if (box.extent >= ONE_COLUMN) {
			if (crowd.crowd)
				add_box(placing, &parent, crowd, false);
			crowd.crowd = false;
			add_box(placing, &parent, box, true);
			continue;
		}
		if (crowd.crowd) {
			crowd.span.end = place + 1;
			crowd.extent += box.extent;
			if (flame_weight(tree, node) > flame_weight(tree, crowd.node))
				crowd.node = node;
		} else {
			crowd = box;
			crowd.crowd = true;
		}
		/* A crowd is kept to about a column, so that zooming to it always shows more. */
		if (crowd.extent >= ONE_COLUMN) {
			add_box(placing, &parent, crowd, false);
			crowd.crowd = false;
		}
	}
	if (crowd.crowd)
		add_box(placing, &parent, crowd, true);
}

void
flame_lay_out(struct flame_layout *layout, struct flame *flame, const struct flame_view *view)
{
	struct placing placing = { .layout = layout, .flame = flame, .view = view };
	struct flame_box root = { .frames = 1, .width = view->width, .extent = view->width };

	if (view->zoom.end)
		placing.depth = tree_node(flame->tree, view->zoom.parent)->depth + 1;
	placing.path = allocate(placing.depth + 1, sizeof(*placing.path));
	for (node_id node = view->zoom.parent; node; node = tree_node(flame->tree, node)->parent)
		placing.path[tree_node(flame->tree, node)->depth] = node;
	layout->boxes.count = 0;
	array_push(&layout->boxes, root);
	for (size_t at = 0; at < layout->boxes.count; at++)
		if (!layout->boxes.items[at].crowd)
			place_children(&placing, layout->boxes.items[at]);
	free(placing.path);
}

bool
flame_box_has(const struct flame_box *box, struct flame *flame, node_id node)
{
	node_id member = box->last;

	if (box->crowd) {
		if (!node || tree_node(flame->tree, node)->parent != box->span.parent)
			return false;
		for (uint32_t place = box->span.first; place < box->span.end; place++)
			if (flame->by_name.items[place] == node)
				return true;
		return false;
	}
	while (member != node && member != box->node)
		member = tree_node(flame->tree, member)->parent;
	return member == node;
}

size_t
flame_find(const struct flame_layout *layout, struct flame *flame, node_id node)
{
	uint32_t depth = tree_node(flame->tree, node)->depth;
	node_id *path = allocate(depth + 1, sizeof(*path));
	size_t found = 0;

	for (; node; node = tree_node(flame->tree, node)->parent)
		path[tree_node(flame->tree, node)->depth] = node;
	for (size_t at = 1; at < layout->boxes.count; at++) {
		const struct flame_box *box = &layout->boxes.items[at];
		uint32_t level = tree_node(flame->tree, box->node)->depth;

		if (level <= depth && flame_box_has(box, flame, path[level]))
			found = at;
	}
	free(path);
	return found;
}

/* -1 if the category has no colour of its own. */
static int
category_hue(const struct trace *trace, string_id category)
{
	static const char *const colours[HUE_COUNT] = {
		"orange", "yellow", "brown",   "lightgreen", "green",    "teal",     "lightblue",
		"blue",   "purple", "magenta", "red",        "lightred", "darkgrey",
	};

	array_each (known, &trace->categories)
		for (int hue = 0; known->key == category && hue < HUE_COUNT; hue++)
			if (strcmp(trace_text(trace, known->value), colours[hue]) == 0)
				return hue;
	return -1;
}

int
function_hue(const struct trace *trace, const struct origins *origins, function_id function,
	     string_id category)
{
	static const uint8_t families[][4] = {
		[ORIGIN_OWN] = { 0, 1, 2, 11 },     [ORIGIN_DEPENDENCY] = { 3, 4, 5, 4 },
		[ORIGIN_RUNTIME] = { 6, 7, 6, 7 },  [ORIGIN_SYSTEM] = { 8, 8, 8, 8 },
		[ORIGIN_KERNEL] = { 9, 10, 9, 10 },
	};
	const char *name = function_name(trace, function);
	int hue = category ? category_hue(trace, category) : -1;

	return hue >= 0
		       ? hue
		       : families[origin_of(origins, function)][hash_bytes(name, strlen(name)) % 4];
}

int
flame_hue(const struct tree *tree, const struct origins *origins, node_id node)
{
	const struct tree_node *shown = tree_node(tree, node);

	if (!tree->profile.is_diff)
		return node ? function_hue(tree->profile.trace, origins, shown->function,
					   shown->category.name)
			    : HUE_GREY;
	if (fabs(shown->weight.total) * LEAST_CHANGE <= flame_weight(tree, node))
		return HUE_GREY;
	return shown->weight.total > 0 ? HUE_GROWN : HUE_SHRUNK;
}

static const char *
name_of(const struct tree *tree, node_id node)
{
	return node ? function_name(tree->profile.trace, tree_node(tree, node)->function) : "all";
}

void
flame_label(struct buffer *out, const struct tree *tree, node_id node)
{
	double change = tree_node(tree, node)->weight.total;

	if (tree->profile.is_diff && change != 0)
		buffer_printf(out, "%s ", format_change(tree->profile.metric->unit, change).text);
	short_name(out, name_of(tree, node));
}

void
flame_describe(struct buffer *out, const struct tree *tree, node_id node)
{
	const struct profile *profile = &tree->profile;
	struct call_weight weight = tree_node(tree, node)->weight;
	enum unit unit = profile->metric->unit;

	if (profile->is_diff) {
		buffer_add(out, format_change(unit, weight.total).text);
		buffer_printf(out, " (%s to %s)", format_value(unit, weight.before_total).text,
			      format_value(unit, weight.before_total + weight.total).text);
	} else {
		buffer_add(out, format_value(unit, weight.total).text);
		if (unit == UNIT_SAMPLES)
			buffer_add(out, weight.total == 1 ? " sample" : " samples");
		if (profile_has_shares(profile))
			buffer_printf(out, " (%.1f%%)", 100 * weight.total / profile->magnitude);
		if (weight.self != 0)
			buffer_printf(out, ", self %s", format_value(unit, weight.self).text);
	}
	buffer_printf(out, ": %s%s", name_of(tree, node), node ? inlining_note(weight.marks) : "");
}
