/* Where the flame graph's cursor is, and what it is zoomed to. */
#include "ui/panes/flame_pane.h"
#include "ui/recipe.h"

enum {
	CONTEXT_ROWS = 2, /* Kept in view above the first branching. */
};

node_id
flame_face_of(const struct flame_pane *self, const struct flame_box *box)
{
	node_id node = box->last;

	for (uint32_t i = 0; node && i < box->frames; i++, node = node_of(self, node)->parent)
		if (origin_of(self->origins.result, node_of(self, node)->function) !=
		    ORIGIN_RUNTIME)
			return node;
	return box->last;
}

void
flame_refresh(struct flame_pane *self)
{
	struct flame_view view = { MAX(self->pane.width, 1), self->place.zoom,
				   self->unfolded ? NULL : self->origins.result };

	if (view.width == self->shown.width && view.folding == self->shown.folding &&
	    memcmp(&view.zoom, &self->shown.zoom, sizeof(view.zoom)) == 0)
		return;
	self->shown = view;
	flame_lay_out(&self->layout, &self->flame, &view);
	list_set_count(&self->pane.list, array_last(&self->layout.boxes)->row + 1);
	self->box = flame_find(&self->layout, &self->flame, self->place.node);
	if (!flame_box_has(cursor_box(self), &self->flame, self->place.node))
		self->place.node = flame_face_of(self, cursor_box(self));
	list_go(&self->pane.list, cursor_box(self)->row);
}

void
flame_go_to_box(struct flame_pane *self, size_t box)
{
	self->box = box;
	self->place.node = flame_face_of(self, cursor_box(self));
	list_go(&self->pane.list, cursor_box(self)->row);
}

static bool
is_on_show(struct flame_pane *self, node_id node)
{
	const struct flame_box *box =
		&self->layout.boxes.items[flame_find(&self->layout, &self->flame, node)];

	return !box->crowd && flame_box_has(box, &self->flame, node);
}

void
flame_zoom_to(struct flame_pane *self, struct flame_span span)
{
	self->place.zoom = span;
	flame_refresh(self);
}

void
flame_go_to_node(struct flame_pane *self, node_id node)
{
	if (!is_on_show(self, node))
		flame_zoom_to(self, (struct flame_span){ 0 });
	if (!is_on_show(self, node)) {
		node_id outer = node, parent;
		double room = flame_weight(self->flame.tree, node) * self->shown.width / 2;

		while ((parent = node_of(self, outer)->parent) &&
		       flame_weight(self->flame.tree, parent) <= room)
			outer = parent;
		flame_zoom_to(self, flame_span_of(&self->flame, outer));
	}
	if (!is_on_show(self, node))
		flame_zoom_to(self, flame_span_of(&self->flame, node));
	flame_go_to_box(self, flame_find(&self->layout, &self->flame, node));
	self->place.node = node;
}

/* The widest box of a function, or 0. */
static node_id
widest_of(struct flame_pane *self, const char *name)
{
	node_id best = 0;
	double widest = 0;

	array_each (box, &self->layout.boxes) {
		node_id node = box->last;

		for (uint32_t i = 0; i < box->frames && node && box->extent > widest; i++) {
			if (strcmp(name_of(self, node), name) == 0) {
				best = node;
				widest = box->extent;
			}
			node = node_of(self, node)->parent;
		}
	}
	return best;
}

void
flame_go_to_function(struct flame_pane *self, const char *name)
{
	node_id node = widest_of(self, name);

	if (!node)
		node = tree_find(self->flame.tree, name);
	if (node)
		flame_go_to_node(self, node);
}

void
flame_show_branching(struct flame_pane *self)
{
	struct list *list = &self->pane.list;
	size_t row = 0, height = (size_t) MAX(list->height, 1);

	array_each (box, &self->layout.boxes)
		if (box->width * 10 >= self->shown.width * 9)
			row = box->row;
	row -= MIN(row, (size_t) CONTEXT_ROWS);
	if (list->cursor + CONTEXT_ROWS >= row + height)
		row = list->cursor - height / 2;
	list->top = MIN(MIN(row, list->cursor), list->count - MIN(list->count, height));
}

void
flame_go_to_opening(struct flame_pane *self)
{
	size_t box = flame_find(&self->layout, &self->flame, tree_heaviest(self->flame.tree, 0));
	node_id node = self->layout.boxes.items[box].last, own = node;

	while (own &&
	       (origin_of(self->origins.result, node_of(self, own)->function) != ORIGIN_OWN ||
		flame_weight(self->flame.tree, own) * self->shown.width <
			flame_weight(self->flame.tree, 0)))
		own = node_of(self, own)->parent;
	flame_go_to_box(self, own ? flame_find(&self->layout, &self->flame, own) : box);
}

node_id
flame_find_path(struct flame_pane *self)
{
	node_id node = 0;

	for (size_t depth = self->path.count; depth-- > 0;) {
		struct node_range children = tree_children(self->flame.tree, node);

		for (node = children.first; node < children.end; node++)
			if (node_of(self, node)->path == self->path.items[depth])
				break;
		if (node == children.end)
			return 0;
	}
	return node;
}

void
flame_follow_row(struct flame_pane *self)
{
	struct flame_box from = *cursor_box(self);
	int best = INT32_MIN;

	for (size_t at = 0; at < self->layout.boxes.count; at++) {
		const struct flame_box *box = &self->layout.boxes.items[at];
		int shared = MIN(box->x + box->width, from.x + from.width) - MAX(box->x, from.x);

		if (box->row == self->pane.list.cursor && shared > best) {
			best = shared;
			self->box = at;
		}
	}
	self->place.node = flame_face_of(self, cursor_box(self));
	self->moved = true;
}

void
flame_move_sideways(struct flame_pane *self, bool right, int count)
{
	const struct flame_box *boxes = self->layout.boxes.items;
	size_t at = self->box;

	for (; count > 0; count--) {
		size_t next = right ? at + 1 : at - 1;

		if (next >= self->layout.boxes.count || boxes[next].row != boxes[at].row)
			break;
		at = next;
	}
	flame_go_to_box(self, at);
}

void
flame_zoom_out(struct flame_pane *self)
{
	const struct tree *tree = self->flame.tree;
	struct flame_span zoom = self->place.zoom;
	node_id node = zoom.parent;
	double weight = 0;

	for (uint32_t place = zoom.first; place < zoom.end; place++)
		weight += flame_weight(tree, self->flame.by_name.items[place]);
	while (node && flame_weight(tree, node) < weight * 1.1)
		node = tree_node(tree, node)->parent;
	if (flame_weight(tree, node) >= flame_weight(tree, 0))
		node = 0;
	flame_zoom_to(self, flame_span_of(&self->flame, node));
}

/* From the root: how often to take the heaviest child, then the rank of another, and so on. */
static void
write_node(struct buffer *out, struct flame_pane *self, node_id node)
{
	size_t depth = node_of(self, node)->depth, steps = 0;
	uint32_t *ranks = allocate(depth + 1, sizeof(*ranks));

	for (; node; node = node_of(self, node)->parent)
		ranks[node_of(self, node)->depth] =
			node - tree_children(self->flame.tree, node_of(self, node)->parent).first;
	for (size_t level = 1; level <= depth; level++) {
		if (ranks[level] > 0)
			buffer_printf(out, "%zu.%u.", steps, ranks[level]);
		steps = ranks[level] > 0 ? 0 : steps + 1;
	}
	buffer_printf(out, "%zu", steps);
	free(ranks);
}

/* Goes as far as the tree does. */
static node_id
read_node(struct flame_pane *self, const char *word)
{
	node_id node = 0;

	for (bool is_rank = false; word; is_rank = !is_rank) {
		char *end;
		size_t number = strtoul(word, &end, 10), rank = is_rank ? number : 0;

		for (size_t steps = is_rank ? 1 : number; steps > 0; steps--) {
			struct node_range children = tree_children(self->flame.tree, node);

			if (rank >= children.end - children.first)
				return node;
			node = children.first + (node_id) rank;
		}
		word = *end == '.' ? end + 1 : NULL;
	}
	return node;
}

void
flame_save(struct pane *pane, struct recipe *recipe)
{
	struct flame_pane *self = (struct flame_pane *) pane;
	struct flame_span zoom = self->place.zoom;

	recipe->at_home = !self->flame.tree;
	if (recipe->at_home)
		return;
	buffer_printf(&recipe->place, "%s%s n", self->unfolded ? " F" : "",
		      self->upward ? " U" : "");
	write_node(&recipe->place, self, self->place.node);
	if (zoom.end) {
		buffer_printf(&recipe->place, " w%u z", zoom.end - zoom.first);
		write_node(&recipe->place, self, self->flame.by_name.items[zoom.first]);
	}
}

void
flame_restore(struct flame_pane *self, const struct request *request)
{
	node_id first = read_node(self, place_word(request, 'z'));
	struct flame_span zoom = { 0 };

	if (first) {
		size_t width = place_number(request, 'w');

		zoom = flame_span_of(&self->flame, first);

		size_t room = tree_children(self->flame.tree, zoom.parent).end - zoom.first;

		zoom.end = zoom.first + (uint32_t) CLAMP(width, 1, room);
	}
	self->unfolded = place_word(request, 'F');
	self->upward = place_word(request, 'U');
	self->place.node = read_node(self, place_word(request, 'n'));
	self->moved = true;
	self->shown.width = 0;
	flame_zoom_to(self, zoom);
}
