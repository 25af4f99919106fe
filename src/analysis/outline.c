#include "analysis/outline.h"

#include "analysis/names.h"

#include <math.h>

/* A mark is the clock's reading above these bits. A node obeys the newest of its own mark and the
 * deep marks above it, so opening a whole subtree costs one mark. */
enum {
	MARK_OPEN = 1 << 0,
	MARK_DEEP = 1 << 1,
	MARK_TICK = 1 << 2,
};

enum {
	/* Opened fully, an inverted tree has a node for each frame of each stack. So a deep mark
	 * stops opening it at this many. */
	INVERTED_NODE_LIMIT = 500000,
	/* In a batched outline, one leap lists so many rows, and leaves closed what it then passes.
	 */
	LEAP_ROWS = 50000,
};

struct folds
folds_copy(const struct folds *folds)
{
	struct folds copy = *folds;

	copy.marks = map_copy(&folds->marks);
	copy.unfolded = map_copy(&folds->unfolded);
	return copy;
}

void
folds_free(struct folds *folds)
{
	map_free(&folds->marks);
	map_free(&folds->unfolded);
	*folds = (struct folds){ 0 };
}

static const struct tree_node *
node_at(const struct outline *outline, node_id node)
{
	return tree_node(outline->tree, node);
}

static enum origin
origin_at(const struct outline *outline, node_id node)
{
	return origin_of(outline->origins, node_at(outline, node)->function);
}

/* The heaviest child, or 0. */
static node_id
first_child(const struct outline *outline, node_id node)
{
	struct node_range children = tree_children(outline->tree, node);

	return children.first < children.end ? children.first : 0;
}

/* The callee or the caller, whichever way up the tree is; of several, the heaviest. Or 0. */
static node_id
neighbour(const struct outline *outline, node_id node, bool callee)
{
	return callee == outline->tree->inverted ? node_at(outline, node)->parent
						 : first_child(outline, node);
}

/* Whether the stack leaves the program here, never to come back. */
static bool
is_system_call(const struct outline *outline, node_id node)
{
	node_id caller;

	if (origin_at(outline, node) != ORIGIN_SYSTEM)
		return false;
	caller = neighbour(outline, node, false);
	if (!caller || origin_at(outline, caller) >= ORIGIN_SYSTEM)
		return false;
	while (node && origin_at(outline, node) >= ORIGIN_SYSTEM)
		node = neighbour(outline, node, true);
	return !node;
}

static bool
is_landmark(const struct outline *outline, node_id node)
{
	const struct tree_node *at = node_at(outline, node);
	enum origin origin = origin_at(outline, node);

	if (origin == ORIGIN_OWN || (outline->tree->inverted && !at->parent))
		return true;
	/* Every off-CPU stack ends in the scheduler, so that leaf says nothing. */
	if (at->weight.self != 0 && fabs(at->weight.self) * 10 >= fabs(at->weight.total))
		return origin != ORIGIN_KERNEL ||
		       !is_kernel_plumbing(
			       function_name(outline->tree->profile.trace, at->function));
	return is_system_call(outline, node);
}

static bool
is_unfolded(const struct outline *outline, node_id node)
{
	return node && map_get(&outline->folds.unfolded, node_at(outline, node)->path);
}

static bool
can_fold(const struct outline *outline, node_id node)
{
	return !outline->folds.unfold_all && !is_unfolded(outline, node) &&
	       !is_landmark(outline, node);
}

static struct run
run_from(const struct outline *outline, node_id first)
{
	struct call_weight weight = node_at(outline, first)->weight;
	struct run run = { first, first, 1, weight.self, false };
	bool folds = can_fold(outline, first),
	     in_kernel = origin_at(outline, first) == ORIGIN_KERNEL;
	node_id next;

	while ((next = first_child(outline, run.last)) && folds &&
	       fabs(node_at(outline, next)->weight.total) * 2 > fabs(weight.total) &&
	       (origin_at(outline, next) == ORIGIN_KERNEL) == in_kernel &&
	       can_fold(outline, next)) {
		run.last = next;
		run.length++;
		run.self += node_at(outline, next)->weight.self;
		run.has_children |= tree_has_siblings(outline->tree, next);
	}
	run.has_children |= next != 0;
	return run;
}

struct run
outline_run(const struct outline *outline, size_t row)
{
	return run_from(outline, outline->rows.items[row].node);
}

node_id
outline_destination(const struct outline *outline, struct run run)
{
	node_id node = first_child(outline, run.last);

	while (node && !is_landmark(outline, node))
		node = first_child(outline, node);
	return node;
}

/* Sets `open`, and returns the deep mark that the row's children inherit. */
static uint32_t
apply_marks(const struct outline *outline, struct outline_row *row, bool hurried)
{
	const struct tree_node *node = node_at(outline, row->node);
	uint32_t own = (uint32_t) map_get(&outline->folds.marks, node->path);
	uint32_t mark = MAX(own, row->inherited);

	if (mark > own && (hurried || (outline->tree->inverted && !node->children.first &&
				       outline->tree->nodes.count > INVERTED_NODE_LIMIT)))
		row->open = false;
	else if (mark)
		row->open = mark & MARK_OPEN;
	else
		row->open = !outline->folds.ignore_heaviest &&
			    node->depth < outline->heaviest.count &&
			    outline->heaviest.items[node->depth] == row->node;
	return mark & MARK_DEEP ? mark : row->inherited;
}

/* Lightest first. Of equal branches, that which leaves the run last is its continuation. */
static int
compare_pending(const void *first, const void *second, void *tree)
{
	node_id a = ((const struct outline_row *) first)->node;
	node_id b = ((const struct outline_row *) second)->node;
	const struct tree_node *left = tree_node(tree, a), *right = tree_node(tree, b);
	int order = COMPARE(fabs(left->weight.total), fabs(right->weight.total));

	order = order ? order : COMPARE(left->depth, right->depth);
	return order ? order : COMPARE(b, a);
}

/* Pushes a run's children, the first last, as copies of `child`. */
static void
push_children(const struct outline *outline, struct run run, struct outline_row child,
	      struct row_list *pending)
{
	size_t base = pending->rows.count, count;

	for (node_id node = run.first;; node = first_child(outline, node)) {
		struct node_range children = tree_children(outline->tree, node);

		for (child.node = children.end; child.node-- > children.first + (node != run.last);)
			array_push(&pending->rows, child);
		if (node == run.last)
			break;
	}
	count = pending->rows.count - base;
	if (run.length > 1 && count > 1)
		qsort_r(pending->rows.items + base, count, sizeof(child), compare_pending,
			outline->tree);
	/* An only child is indented too if its parent has siblings, or it would pass for one. */
	for (size_t i = base; i < pending->rows.count; i++) {
		pending->rows.items[i].indent +=
			child.level > 0 && (count > 1 || child.has_siblings);
		pending->rows.items[i].has_siblings = count > 1;
	}
}

/* Lists the pending rows, last first, each followed by all that shows within it, until the
 * batch is full. */
static void
list_rows(const struct outline *outline, struct row_list *pending, struct row_list *out,
	  bool hurried)
{
	for (size_t left = outline->batch ? outline->batch : SIZE_MAX;
	     left > 0 && pending->rows.count > 0;) {
		struct outline_row row = pending->rows.items[--pending->rows.count];
		uint32_t inherited = apply_marks(outline, &row, hurried);

		array_push(&out->rows, row);
		if (!row.open)
			continue;
		left--;
		row.level++;
		row.inherited = inherited;
		push_children(outline, run_from(outline, row.node), row, pending);
	}
}

static void
forget_unlisted_within(struct outline *outline, uint32_t level)
{
	while (outline->unlisted.rows.count > 0 &&
	       array_last(&outline->unlisted.rows)->level > level)
		outline->unlisted.rows.count--;
}

/* Takes the rows from `first` on off the list, to be listed again after those of `pending`. */
static void
unlist(struct outline *outline, size_t first, const struct row_list *pending)
{
	struct row_list tops = { 0 };

	for (size_t row = first; row < outline->rows.count; row++)
		if (row == first || outline->rows.items[row].level <= array_last(&tops.rows)->level)
			array_push(&tops.rows, outline->rows.items[row]);
	if (tops.rows.count > 0)
		forget_unlisted_within(outline, array_last(&tops.rows)->level);
	while (tops.rows.count > 0)
		array_push(&outline->unlisted.rows, tops.rows.items[--tops.rows.count]);
	array_each (row, &pending->rows)
		array_push(&outline->unlisted.rows, *row);
	outline->rows.count = first;
	array_free(&tops.rows);
}

/* `start` is the number of rows that there were when the leap began. */
static void
leap(struct outline *outline, size_t start, size_t count)
{
	struct row_list made = { 0 };

	while (outline->rows.count + made.rows.count < count && outline->unlisted.rows.count > 0)
		list_rows(outline, &outline->unlisted, &made,
			  outline->batch &&
				  outline->rows.count + made.rows.count > start + LEAP_ROWS);
	array_each (row, &made.rows)
		array_push(&outline->rows, *row);
	array_free(&made.rows);
}

void
outline_extend(struct outline *outline, size_t count)
{
	leap(outline, outline->rows.count, count);
}

/* Puts what `pending` lists in place of the rows from `first` to `end`. */
static void
replace_rows(struct outline *outline, size_t first, size_t end, struct row_list *pending)
{
	struct row_list made = { 0 };
	size_t after, size = sizeof(struct outline_row);

	list_rows(outline, pending, &made, false);
	if (pending->rows.count > 0)
		unlist(outline, end, pending);
	array_free(&pending->rows);
	after = outline->rows.count - end;
	outline->rows.count = first + made.rows.count + after;
	array_reserve(&outline->rows, outline->rows.count);
	if (made.rows.count > 0) {
		memmove(outline->rows.items + first + made.rows.count, outline->rows.items + end,
			after * size);
		memcpy(outline->rows.items + first, made.rows.items, made.rows.count * size);
	}
	array_free(&made.rows);
}

static void
refresh(struct outline *outline, size_t row)
{
	struct row_list pending = { 0 };
	size_t end = row + 1;

	while (end < outline->rows.count &&
	       outline->rows.items[end].level > outline->rows.items[row].level)
		end++;
	if (end == outline->rows.count)
		forget_unlisted_within(outline, outline->rows.items[row].level);
	array_push(&pending.rows, outline->rows.items[row]);
	replace_rows(outline, row, end, &pending);
}

void
outline_rebuild(struct outline *outline)
{
	struct row_list pending = { 0 };

	outline->unlisted.rows.count = 0;
	if (outline->tree) {
		uint64_t mark = map_get(&outline->folds.marks, node_at(outline, 0)->path);

		push_children(outline, (struct run){ .length = 1 },
			      (struct outline_row){ .inherited = (uint32_t) mark }, &pending);
	}
	replace_rows(outline, 0, outline->rows.count, &pending);
}

/* Where samples are few, the heaviest stack can be any stray one that was seen twice. So it is
 * looked for only within the deepest node that holds most of `whole`. */
static node_id
main_path(const struct outline *outline, node_id node, double whole)
{
	node_id next;

	while ((next = first_child(outline, node)) &&
	       fabs(node_at(outline, next)->weight.total) * 2 > whole)
		node = next;
	return tree_heaviest(outline->tree, node);
}

bool
outline_is_fair_share(const struct outline *outline, node_id node)
{
	return fabs(node_at(outline, node)->weight.total) * 10 >= outline->tree->profile.magnitude;
}

/* The heaviest of the application's nodes that have a fair share, or 0. */
static node_id
heaviest_own(const struct outline *outline)
{
	ARRAY(node_id) pending = { 0 };
	node_id best = 0;

	array_push(&pending, 0);
	while (pending.count > 0) {
		struct node_range children =
			tree_children(outline->tree, pending.items[--pending.count]);

		for (node_id node = children.first;
		     node < children.end && outline_is_fair_share(outline, node); node++) {
			if (origin_at(outline, node) != ORIGIN_OWN)
				array_push(&pending, node);
			else if (!best || fabs(node_at(outline, node)->weight.total) >
						  fabs(node_at(outline, best)->weight.total))
				best = node;
		}
	}
	array_free(&pending);
	return best;
}

/* A collector or a runtime may weigh more, but the reader can do most about their own code. */
static node_id
opening_path(const struct outline *outline)
{
	node_id leaf = main_path(outline, 0, outline->tree->profile.magnitude), own;

	for (node_id node = leaf; node; node = node_at(outline, node)->parent)
		if (origin_at(outline, node) == ORIGIN_OWN && outline_is_fair_share(outline, node))
			return leaf;
	own = heaviest_own(outline);
	return own ? main_path(outline, own, fabs(node_at(outline, own)->weight.total)) : leaf;
}

void
outline_show(struct outline *outline, struct tree *tree, const struct origins *origins)
{
	outline->tree = tree;
	outline->origins = origins;
	/* What an inverted tree has to say is in its top rows. */
	outline->folds.ignore_heaviest = tree && tree->inverted;
	outline->heaviest.count = 0;
	if (tree) {
		node_id node = tree->inverted ? first_child(outline, 0) : opening_path(outline);

		array_extend(&outline->heaviest, node_at(outline, node)->depth + 1);
		for (; node; node = node_at(outline, node)->parent)
			outline->heaviest.items[node_at(outline, node)->depth] = node;
	}
	outline_rebuild(outline);
}

void
outline_free(struct outline *outline)
{
	folds_free(&outline->folds);
	array_free(&outline->heaviest);
	array_free(&outline->rows);
	array_free(&outline->unlisted.rows);
}

/* The last of the rows that starts on the path, which has a node for each depth; or `count`. */
static size_t
last_on_path(const struct outline *outline, const struct outline_row *rows, size_t count,
	     const node_id *path, size_t depths)
{
	for (size_t row = count; row-- > 0;) {
		uint32_t depth = node_at(outline, rows[row].node)->depth;

		if (depth < depths && path[depth] == rows[row].node)
			return row;
	}
	return count;
}

size_t
outline_find(struct outline *outline, node_id node)
{
	const struct row_list *unlisted = &outline->unlisted;
	size_t found, start = outline->rows.count, depths = node_at(outline, node)->depth + 1;
	node_id *path = allocate(depths, sizeof(*path));

	for (; node; node = node_at(outline, node)->parent)
		path[node_at(outline, node)->depth] = node;
	while (last_on_path(outline, unlisted->rows.items, unlisted->rows.count, path, depths) <
	       unlisted->rows.count)
		leap(outline, start, outline->rows.count + outline->rows.count / 4 + 1);
	found = last_on_path(outline, outline->rows.items, outline->rows.count, path, depths);
	free(path);
	return found < outline->rows.count ? found : 0;
}

size_t
outline_parent(const struct outline *outline, size_t row)
{
	uint32_t level = outline->rows.items[row].level;

	while (level > 0 && outline->rows.items[row].level >= level)
		row--;
	return row;
}

static void
mark(struct outline *outline, node_id node, uint32_t bits)
{
	outline->folds.clock += MARK_TICK;
	map_put(&outline->folds.marks, node_at(outline, node)->path, outline->folds.clock | bits);
}

/* Every frame of a run is marked, since in another tree any of them may start one. */
void
outline_open(struct outline *outline, size_t row, bool open, bool deep)
{
	struct run run = outline_run(outline, row);

	for (node_id node = run.last; open && node != run.first;
	     node = node_at(outline, node)->parent)
		mark(outline, node, MARK_OPEN);
	mark(outline, run.first, (open ? MARK_OPEN : 0) | (deep ? MARK_DEEP : 0));
	refresh(outline, row);
}

void
outline_open_all(struct outline *outline, bool open)
{
	map_free(&outline->folds.marks);
	outline->folds.ignore_heaviest = true;
	if (open)
		mark(outline, 0, MARK_OPEN | MARK_DEEP);
	else
		map_free(&outline->folds.unfolded);
	outline_rebuild(outline);
}

/* Opens one node, leaving a deep mark that already does so. */
static void
open_node(struct outline *outline, node_id node, bool unfold)
{
	uint64_t path = node_at(outline, node)->path;

	if ((map_get(&outline->folds.marks, path) & (MARK_OPEN | MARK_DEEP)) !=
	    (MARK_OPEN | MARK_DEEP))
		mark(outline, node, MARK_OPEN);
	if (unfold)
		map_put(&outline->folds.unfolded, path, true);
}

void
outline_unfold(struct outline *outline, size_t row)
{
	struct run run = outline_run(outline, row);

	for (node_id node = run.last; run.length-- > 0; node = node_at(outline, node)->parent)
		open_node(outline, node, true);
	refresh(outline, row);
}

bool
outline_refold(struct outline *outline, size_t row)
{
	node_id node = outline->rows.items[row].node;

	if (outline->folds.unfold_all || !is_unfolded(outline, node))
		return false;
	while (is_unfolded(outline, node_at(outline, node)->parent) &&
	       first_child(outline, node_at(outline, node)->parent) == node)
		node = node_at(outline, node)->parent;
	for (; is_unfolded(outline, node); node = first_child(outline, node))
		map_remove(&outline->folds.unfolded, node_at(outline, node)->path);
	outline_rebuild(outline);
	return true;
}

size_t
outline_reveal(struct outline *outline, node_id node, bool alone)
{
	size_t row = outline_find(outline, node);

	/* Taking a frame out of an open fold must not hide the rest of the fold. */
	if (alone && can_fold(outline, node)) {
		open_node(outline, node, true);
		for (node_id below = first_child(outline, node); below && can_fold(outline, below);
		     below = first_child(outline, below))
			open_node(outline, below, false);
	} else if (outline->rows.items[row].node == node) {
		return row;
	}
	for (node_id above = node_at(outline, node)->parent; above;
	     above = node_at(outline, above)->parent)
		open_node(outline, above, false);
	refresh(outline, row);
	return outline_find(outline, node);
}
