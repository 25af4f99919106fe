/* The flame graph. The rows of its list are the graph's, from the root. */
#include "analysis/flame.h"

#include "analysis/flame_search.h"
#include "ui/panes/boxes.h"
#include "ui/panes/stack_view.h"

enum {
	CONTEXT_ROWS = 2, /* Kept in view above the first branching. */
};

struct flame_place {
	node_id node;
	struct flame_span zoom;
};

struct flame_pane {
	struct pane pane;
	struct query calls, tree, origins;
	struct flame flame; /* Its tree is NULL unless there is something to draw. */
	struct flame_layout layout;
	struct flame_view shown; /* What the layout is of. */
	bool unfolded, upward;

	struct flame_place place, bookmark;
	size_t box; /* The cursor's. */
	ARRAY(uint64_t)
		path; /* The hashes of the cursor's node and its callers, innermost first. */
	bool moved;   /* The user has moved the cursor in this tree. */
	int height;

	struct flame_hits hits;
	char *pattern; /* That of `hits`, or NULL. */
};

static struct flame_pane *
self_of(struct pane *pane)
{
	return (struct flame_pane *) pane;
}

static const struct flame_box *
cursor_box(const struct flame_pane *self)
{
	return &self->layout.boxes.items[self->box];
}

static const struct tree_node *
node_of(const struct flame_pane *self, node_id node)
{
	return tree_node(self->flame.tree, node);
}

static const char *
name_of(const struct flame_pane *self, node_id node)
{
	return function_name(self->flame.tree->profile.trace, node_of(self, node)->function);
}

/* The frame that stands for a folded run: the innermost that is not the runtime's, if any. */
static node_id
face_of(const struct flame_pane *self, const struct flame_box *box)
{
	node_id node = box->last;

	for (uint32_t i = 0; node && i < box->frames; i++, node = node_of(self, node)->parent)
		if (origin_of(self->origins.result, node_of(self, node)->function) != ORIGIN_RUNTIME)
			return node;
	return box->last;
}

static void
lay_out(struct flame_pane *self)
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
		self->place.node = face_of(self, cursor_box(self));
	list_go(&self->pane.list, cursor_box(self)->row);
}

static void
go_to_box(struct flame_pane *self, size_t box)
{
	self->box = box;
	self->place.node = face_of(self, cursor_box(self));
	list_go(&self->pane.list, cursor_box(self)->row);
}

static bool
is_on_show(struct flame_pane *self, node_id node)
{
	const struct flame_box *box =
		&self->layout.boxes.items[flame_find(&self->layout, &self->flame, node)];

	return !box->crowd && flame_box_has(box, &self->flame, node);
}

static void
zoom_to(struct flame_pane *self, struct flame_span span)
{
	self->place.zoom = span;
	lay_out(self);
}

/* Puts the cursor on any node, zooming only if it must, and only as far as it must. */
static void
go_to_node(struct flame_pane *self, node_id node)
{
	if (!is_on_show(self, node))
		zoom_to(self, (struct flame_span){ 0 });
	if (!is_on_show(self, node)) {
		node_id outer = node, parent;
		double room = flame_weight(self->flame.tree, node) * self->shown.width / 2;

		while ((parent = node_of(self, outer)->parent) &&
		       flame_weight(self->flame.tree, parent) <= room)
			outer = parent;
		zoom_to(self, flame_span_of(&self->flame, outer));
	}
	if (!is_on_show(self, node))
		zoom_to(self, flame_span_of(&self->flame, node));
	go_to_box(self, flame_find(&self->layout, &self->flame, node));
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

static void
go_to_function(struct flame_pane *self, const char *name)
{
	node_id node = widest_of(self, name);

	if (!node)
		node = tree_find(self->flame.tree, name);
	if (node)
		go_to_node(self, node);
}

/* Scrolls past the callers that everything shares, as far as the cursor allows. */
static void
show_branching(struct flame_pane *self)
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

/* The innermost of the application's frames that is on show on the way to the heaviest stack. */
static void
go_to_opening(struct flame_pane *self)
{
	size_t box = flame_find(&self->layout, &self->flame, tree_heaviest(self->flame.tree, 0));
	node_id node = self->layout.boxes.items[box].last, own = node;

	while (own &&
	       (origin_of(self->origins.result, node_of(self, own)->function) != ORIGIN_OWN ||
		flame_weight(self->flame.tree, own) * self->shown.width <
			flame_weight(self->flame.tree, 0)))
		own = node_of(self, own)->parent;
	go_to_box(self, own ? flame_find(&self->layout, &self->flame, own) : box);
}

/* The node of this tree that has the path which the cursor had in the last, or 0. */
static node_id
find_path(struct flame_pane *self)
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

static void
forget_hits(struct flame_pane *self)
{
	flame_hits_free(&self->hits);
	free(self->pattern);
	self->pattern = NULL;
}

static void
free_pane(struct pane *pane)
{
	struct flame_pane *self = self_of(pane);

	forget_hits(self);
	flame_free(&self->flame);
	array_free(&self->layout.boxes);
	array_free(&self->path);
}

static void
start_on_tree(struct flame_pane *self)
{
	struct tree *tree = self->origins.result ? self->tree.result : NULL;
	const char *chosen = self->pane.session->state.function;
	node_id node;

	forget_hits(self);
	flame_free(&self->flame);
	self->flame.tree = tree && !profile_is_empty(&tree->profile) ? tree : NULL;
	self->place = self->bookmark = (struct flame_place){ 0 };
	self->shown.width = 0;
	list_set_count(&self->pane.list, 0);
	if (!self->flame.tree)
		return;
	lay_out(self);
	node = self->moved ? find_path(self) : 0;
	if (node)
		go_to_node(self, node);
	else
		go_to_opening(self);
	if (!node && self->moved && chosen)
		go_to_function(self, chosen);
	show_branching(self);
}

/* After the list has moved to another row: the widest box there that shares a column with the
 * cursor's, or else the nearest. */
static void
follow_row(struct flame_pane *self)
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
	self->place.node = face_of(self, cursor_box(self));
	self->moved = true;
}

static void
update(struct pane *pane)
{
	struct flame_pane *self = self_of(pane);
	const char *name;

	if (ask_tree(pane, &self->calls, &self->tree, &self->origins))
		start_on_tree(self);
	if (!self->flame.tree)
		return;
	lay_out(self);
	if (pane->list.cursor != cursor_box(self)->row)
		follow_row(self);
	name = pane_pending(pane, false) ? NULL : pane_follow(pane);
	if (name && strcmp(name, name_of(self, self->place.node)) != 0) {
		go_to_function(self, name);
		show_branching(self);
	} else if (pane->height != self->height) {
		show_branching(self);
	}
	self->height = pane->height;
	self->path.count = 0;
	for (node_id node = self->place.node; node; node = node_of(self, node)->parent)
		array_push(&self->path, node_of(self, node)->path);
	if (!pane_pending(pane, false))
		pane_choose(pane, node_of(self, self->place.node)->function);
}

static void
find_hits(struct flame_pane *self, const struct regex *regex)
{
	if (self->pattern && strcmp(self->pattern, regex_pattern(regex)) == 0)
		return;
	forget_hits(self);
	self->hits = flame_search(self->flame.tree, regex);
	self->pattern = copy_string(regex_pattern(regex));
}

static void
title(struct pane *pane, UNUSED struct buffer *left, struct buffer *right)
{
	const struct flame_pane *self = self_of(pane);
	const char *separator = glyph_text(pane->session->ascii, GLYPH_SEPARATOR);

	if (self->flame.tree && self->place.zoom.end)
		buffer_printf(right, "zoomed %s ", separator);
	title_tree(right, self->tree.result, pane->session->ascii);
}

static void
label_box(struct buffer *out, const struct flame_pane *self, const struct flame_box *box)
{
	flame_label(out, self->flame.tree, box == cursor_box(self) ? self->place.node : face_of(self, box));
	if (box->frames > 1)
		buffer_printf(out, " [%u frames]", box->frames);
}

static int
line_of(const struct flame_pane *self, size_t row)
{
	int line = list_line(&self->pane.list, row);

	return self->upward ? self->pane.height - 1 - line : line;
}

/* On the row nearest the root, where the boxes are widest. */
static void
draw_share(const struct flame_pane *self, const struct canvas *canvas)
{
	const struct profile *profile = &self->flame.tree->profile;
	enum unit unit = profile->metric->unit;
	struct buffer text = { 0 };

	buffer_printf(
		&text, " hits: %s",
		(profile->is_diff ? format_change : format_value)(unit, self->hits.weight).text);
	if (!profile->is_diff && profile_has_shares(profile))
		buffer_printf(&text, " (%.1f%%)", 100 * self->hits.weight / profile->magnitude);
	else if (!profile->is_diff)
		buffer_printf(&text, " of %s", format_value(unit, profile->magnitude).text);
	canvas_right(canvas, 0, line_of(self, self->pane.list.top), canvas->width, STYLE_ACCENT,
		     buffer_text(&text));
	buffer_free(&text);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	struct flame_pane *self = self_of(pane);
	struct buffer label = { 0 };

	if (!self->flame.tree) {
		draw_no_tree(pane, canvas, &self->tree, &self->origins);
		return;
	}
	if (canvas->highlight)
		find_hits(self, canvas->highlight);
	array_each (box, &self->layout.boxes) {
		if (box->row < pane->list.top || box->row >= list_end(&pane->list))
			continue;

		struct box_look look = {
			.hue = flame_hue(self->flame.tree, self->origins.result, face_of(self, box)),
			.crowd = box->crowd,
			.hit = canvas->highlight &&
			       flame_box_is_hit(&self->flame, &self->hits, box),
			.cursor = pane->focused && box == cursor_box(self),
		};

		buffer_truncate(&label, 0);
		if (box_has_label(box->width))
			label_box(&label, self, box);
		draw_box(canvas, box->x, line_of(self, box->row), box->width, look,
			 buffer_text(&label));
	}
	if (canvas->highlight)
		draw_share(self, canvas);
	buffer_free(&label);
}

static void
move_sideways(struct flame_pane *self, bool right, int count)
{
	const struct flame_box *boxes = self->layout.boxes.items;
	size_t at = self->box;

	for (; count > 0; count--) {
		size_t next = right ? at + 1 : at - 1;

		if (next >= self->layout.boxes.count || boxes[next].row != boxes[at].row)
			break;
		at = next;
	}
	go_to_box(self, at);
}

/* To the nearest caller that is wider. */
static void
zoom_out(struct flame_pane *self)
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
	zoom_to(self, flame_span_of(&self->flame, node));
}

/* With the root at the bottom, the keys still move the way that they point. */
static enum action
turned(enum action action)
{
	static const enum action opposites[][2] = {
		{ ACTION_DOWN, ACTION_UP },
		{ ACTION_FIRST, ACTION_LAST },
		{ ACTION_HIGH, ACTION_LOW },
		{ ACTION_HALF_DOWN, ACTION_HALF_UP },
		{ ACTION_PAGE_DOWN, ACTION_PAGE_UP },
		{ ACTION_SCROLL_DOWN, ACTION_SCROLL_UP },
		{ ACTION_SCROLL_TOP, ACTION_SCROLL_BOTTOM },
	};

	for (size_t i = 0; i < COUNT_OF(opposites); i++)
		for (int side = 0; side < 2; side++)
			if (opposites[i][side] == action)
				return opposites[i][!side];
	return action;
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct flame_pane *self = self_of(pane);
	struct request motion = *request;

	if (!self->flame.tree)
		return REACTION_IGNORED;
	switch (request->action) {
	case ACTION_LEFT:
	case ACTION_RIGHT:
		move_sideways(self, request->action == ACTION_RIGHT, request->count);
		break;
	case ACTION_SELECT:
	case ACTION_ZOOM_IN:
		zoom_to(self, cursor_box(self)->span);
		show_branching(self);
		break;
	case ACTION_ZOOM_OUT:
	case ACTION_ZOOM_ALL:
		if (request->action == ACTION_ZOOM_ALL)
			zoom_to(self, (struct flame_span){ 0 });
		for (int step = 0; step < request->count && self->place.zoom.end; step++)
			zoom_out(self);
		show_branching(self);
		break;
	case ACTION_HEAVIEST:
		go_to_node(self, tree_heaviest(self->flame.tree, self->place.node));
		break;
	case ACTION_FOLD:
		self->unfolded = !self->unfolded;
		break;
	case ACTION_FLIP:
		self->upward = !self->upward;
		break;
	default:
		motion.action = self->upward ? turned(request->action) : request->action;
		return list_act(&pane->list, &motion) ? REACTION_DONE : REACTION_IGNORED;
	}
	self->moved = true;
	return REACTION_DONE;
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "Enter zoom  - out  i invert  zi flip  zf unfold";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct flame_pane *self = self_of(pane);

	if (!self->flame.tree)
		return;
	if (cursor_box(self)->span.end - cursor_box(self)->span.first > 1)
		buffer_printf(out, "%u narrow frames; this has ",
			      cursor_box(self)->span.end - cursor_box(self)->span.first);
	flame_describe(out, self->flame.tree, self->place.node);
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct flame_pane *self = self_of(pane);

	for (node_id node = self->place.node; node; node = node_of(self, node)->parent) {
		flame_describe(out, self->flame.tree, node);
		buffer_add(out, "\n");
	}
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	if (self_of(pane)->place.node)
		buffer_add(out, name_of(self_of(pane), self_of(pane)->place.node));
}

static void
spot(struct pane *pane, struct spot *spot)
{
	if (self_of(pane)->place.node)
		spot_of_node(spot, self_of(pane)->flame.tree, self_of(pane)->place.node);
}

static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct flame_pane *self = self_of(pane);
	struct tree *tree = self->flame.tree;
	size_t rank, count;
	bool on_hit;

	if (!tree)
		return (struct hits){ 0 };
	find_hits(self, regex);
	count = flame_hit_count(&self->flame, &self->hits);
	if (count == 0)
		return (struct hits){ 0 };
	rank = flame_hits_before(&self->flame, &self->hits, self->place.node);
	on_hit = self->hits.matched[tree_node(tree, self->place.node)->function];
	if (way == SEARCH_BACKWARD)
		rank += count - 1;
	else if (way == SEARCH_FORWARD)
		rank += on_hit;
	else if (!on_hit)
		rank = 0; /* On the heaviest branch, which is likely to need no zoom. */
	rank %= count;
	go_to_node(self, flame_hit(&self->flame, &self->hits, rank));
	self->moved = true;
	return (struct hits){ .position = rank + 1, .count = count };
}

static void
bookmark(struct pane *pane, bool restore)
{
	struct flame_pane *self = self_of(pane);

	if (!restore) {
		self->bookmark = self->place;
	} else if (self->flame.tree) {
		self->place = self->bookmark;
		self->shown.width = 0;
		lay_out(self);
	}
}

static void
click(struct pane *pane, int x, int y)
{
	struct flame_pane *self = self_of(pane);

	if (!self->flame.tree)
		return;
	go_to_box(self, self->box);
	array_each (box, &self->layout.boxes)
		if (box->row >= pane->list.top && box->row < list_end(&pane->list) &&
		    line_of(self, box->row) == y && box->x <= x && x < box->x + box->width)
			go_to_box(self, (size_t) (box - self->layout.boxes.items));
	self->moved = true;
}

static bool
applies(const struct trace *trace)
{
	return tree_pane.applies(trace);
}

const struct pane_type flame_pane = {
	.name = "Flame",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TREE | GROUP_TIMELINE,
	.size = sizeof(struct flame_pane),
	.applies = applies,
	.free = free_pane,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = symbol,
	.symbol = symbol,
	.spot = spot,
	.search = search,
	.bookmark = bookmark,
	.click = click,
};
