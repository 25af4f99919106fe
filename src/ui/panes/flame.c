/* The flame graph. The rows of its list are the graph's, from the root. */
#include "ui/panes/boxes.h"
#include "ui/panes/figures.h"
#include "ui/panes/flame_pane.h"
#include "ui/panes/stack_view.h"
#include "ui/recipe.h"

static struct flame_pane *
self_of(struct pane *pane)
{
	return (struct flame_pane *) pane;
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
restore_zoom(struct flame_pane *self, node_id node)
{
	while (node_of(self, node)->depth > self->zoom_depth)
		node = node_of(self, node)->parent;
	if (node)
		flame_zoom_to(self, flame_span_of(&self->flame, node));
	self->zoom_depth = 0;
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
	flame_refresh(self);
	node = self->moved ? flame_find_path(self) : 0;
	restore_zoom(self, node);
	if (node)
		flame_go_to_node(self, node);
	else
		flame_go_to_opening(self);
	if (!node && self->moved && chosen)
		flame_go_to_function(self, chosen);
	flame_show_branching(self);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct flame_pane *self = self_of(pane);
	const struct flame_pane *was = (const struct flame_pane *) old;

	self->unfolded = was->unfolded;
	self->upward = was->upward;
	self->moved = was->moved || was->place.zoom.end;
	self->zoom_depth = was->place.zoom.end ? node_of(was, was->place.zoom.parent)->depth + 1
					       : was->zoom_depth;
	array_each (path, &was->path)
		array_push(&self->path, *path);
	return true;
}

static void
update(struct pane *pane)
{
	struct flame_pane *self = self_of(pane);
	const char *name;

	if (ask_tree(pane, &self->calls, &self->tree, &self->origins,
		     pane->session->state.inverted))
		start_on_tree(self);
	if (!self->flame.tree)
		return;
	flame_refresh(self);
	if (pane->list.cursor != cursor_box(self)->row)
		flame_follow_row(self);
	name = pane_pending(pane, false) ? NULL : pane_follow(pane);
	if (name && strcmp(name, name_of(self, self->place.node)) != 0) {
		flame_go_to_function(self, name);
		flame_show_branching(self);
	} else if (pane->height != self->height) {
		flame_show_branching(self);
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
title(struct pane *pane, struct buffer *left, struct buffer *right)
{
	const struct flame_pane *self = self_of(pane);
	const char *separator = glyph_text(pane->session->ascii, GLYPH_SEPARATOR);

	if (self->flame.tree && self->place.zoom.end)
		buffer_printf(right, "zoomed %s ", separator);
	title_tree(left, right, self->tree.result, pane->session->ascii);
}

static void
label_box(struct buffer *out, const struct flame_pane *self, const struct flame_box *box)
{
	flame_label(out, self->flame.tree,
		    box == cursor_box(self) ? self->place.node : flame_face_of(self, box));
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

	buffer_printf(&text, " hits: %s", format_weight(profile, self->hits.weight).text);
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
	struct box_list boxes = { 0 };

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
			.hue = flame_hue(self->flame.tree, self->origins.result,
					 flame_face_of(self, box)),
			.crowd = box->crowd,
			.hit = canvas->highlight &&
			       flame_box_is_hit(&self->flame, &self->hits, box),
			.cursor = pane->focused && box == cursor_box(self),
		};

		buffer_truncate(&label, 0);
		if (box_has_label(box->width))
			label_box(&label, self, box);
		add_box(&boxes, box->x, line_of(self, box->row), box->width, look,
			buffer_text(&label));
	}
	for (int y = 0; y < canvas->height; y++)
		canvas_printf(canvas, 0, y, STYLE_FAINT, "%*s", canvas->width, "");
	draw_boxes(canvas, &boxes);
	if (canvas->highlight)
		draw_share(self, canvas);
	buffer_free(&label);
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
		flame_move_sideways(self, request->action == ACTION_RIGHT, request->count);
		break;
	case ACTION_SELECT:
	case ACTION_ZOOM_IN:
		flame_zoom_to(self, cursor_box(self)->span);
		flame_show_branching(self);
		break;
	case ACTION_ZOOM_OUT:
	case ACTION_ZOOM_ALL:
		if (request->action == ACTION_ZOOM_ALL)
			flame_zoom_to(self, (struct flame_span){ 0 });
		for (int step = 0; step < request->count && self->place.zoom.end; step++)
			flame_zoom_out(self);
		flame_show_branching(self);
		break;
	case ACTION_HEAVIEST:
		flame_go_to_node(self, tree_heaviest(self->flame.tree, self->place.node));
		break;
	case ACTION_FOLD:
		self->unfolded = !self->unfolded;
		break;
	case ACTION_PLACE:
		flame_restore(self, request);
		return REACTION_IGNORED;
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
	flame_go_to_node(self, flame_hit(&self->flame, &self->hits, rank));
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
		flame_refresh(self);
	}
}

static void
click(struct pane *pane, int x, int y)
{
	struct flame_pane *self = self_of(pane);

	if (!self->flame.tree)
		return;
	flame_go_to_box(self, self->box);
	array_each (box, &self->layout.boxes)
		if (box->row >= pane->list.top && box->row < list_end(&pane->list) &&
		    line_of(self, box->row) == y && box->x <= x && x < box->x + box->width)
			flame_go_to_box(self, (size_t) (box - self->layout.boxes.items));
	self->moved = true;
}

const struct pane_type flame_pane = {
	.name = "Flame",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TREE | GROUP_TIMELINE,
	.size = sizeof(struct flame_pane),
	.applies = trace_has_stacks,
	.free = free_pane,
	.inherit = inherit,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.save = flame_save,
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
