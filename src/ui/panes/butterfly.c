/* The chosen function: when it ran, its callers above it and its callees below. */
#include "ui/panes/butterfly.h"

#include "analysis/names.h"
#include "ui/panes/code_words.h"
#include "ui/recipe.h"

static struct butterfly_view *
view_of(struct pane *pane)
{
	return (struct butterfly_view *) pane;
}

static const struct wing_node *
node_at(const struct butterfly_view *view, size_t row)
{
	return &view->butterfly.nodes.items[view->rows.items[row]];
}

/* NULL if there are no rows. */
static const struct wing_node *
cursor_node(struct pane *pane)
{
	return pane->list.count ? node_at(view_of(pane), pane->list.cursor) : NULL;
}

/* Either root is on the centre's row. */
static size_t
row_of(const struct wing_rows *rows, uint32_t node)
{
	for (size_t row = 0; row < rows->count; row++)
		if (rows->items[row] == MAX(node, WING_CALLEES))
			return row;
	return 0;
}

/* Lists the rows again, with the cursor on `node`. Callers open upwards, so the list scrolls to
 * keep the cursor on its line of the screen. */
static void
show_node(struct butterfly_view *view, uint32_t node)
{
	struct list *list = &view->base.pane.list;
	size_t line = list->cursor - list->top, row;

	butterfly_list(&view->butterfly, false, &view->rows);
	row = row_of(&view->rows, node);
	list->count = view->rows.count;
	list->cursor = row;
	list->top = row - MIN(line, row);
	list_go(list, row);
}

static void
find_centre(struct butterfly_view *view)
{
	struct pane *pane = &view->base.pane;

	butterfly_free(&view->butterfly);
	view->rows.count = 0;
	view->centre = view_chosen(&view->base);
	list_set_count(&pane->list, 0);
	if (view->centre) {
		butterfly_init(&view->butterfly, view_profile(&view->base), view->centre);
		butterfly_open_chain(&view->butterfly, WING_CALLERS);
		butterfly_open_chain(&view->butterfly, WING_CALLEES);
		butterfly_restore_folds(&view->butterfly, &view->folds);
		show_node(view, WING_CALLEES);
		list_centre(&pane->list);
	}
}

static bool
has_headings(const struct pane *pane)
{
	return pane->height > 4 + activity_height(pane);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	const struct butterfly_view *was = (const struct butterfly_view *) old;

	view_of(pane)->folds = map_copy(&was->folds);
	if (old->list.count > 0)
		butterfly_save_folds(&was->butterfly, &view_of(pane)->folds);
	return false;
}

static uint64_t
row_key(struct pane *pane, size_t row)
{
	const struct wing_node *node = node_at(view_of(pane), row);
	const char *name = function_name(pane->session->trace, node->function);

	return hash_mix(hash_bytes(name, strlen(name)), (uint64_t) node->depth * 2 + node->wing);
}

static void
update(struct pane *pane)
{
	struct butterfly_view *view = view_of(pane);
	bool changed = view_ask(&view->base);

	pane->list.header = activity_height(pane) + has_headings(pane);
	list_fit(&pane->list, pane->height);
	if (pane_follow(pane) || changed)
		find_centre(view);
	else if (pane->height != view->height)
		list_centre(&pane->list);
	view->height = pane->height;
	if (!pane_pending(pane, false))
		map_free(&view->folds);
	pane_choose(pane, view->centre);
	if (view->centre && activity_height(pane) > 0 && view->base.calls.result &&
	    !view->base.calls.pending)
		ask_activity(view);
}

static void
free_view(struct pane *pane)
{
	butterfly_free(&view_of(pane)->butterfly);
	array_free(&view_of(pane)->rows);
	map_free(&view_of(pane)->folds);
	function_hits_free(&view_of(pane)->hits);
}

static enum glyph
glyph_of(const struct wing_node *node)
{
	if (!node->opened)
		return GLYPH_CLOSED;
	return node->wing == WING_CALLERS ? GLYPH_UP : GLYPH_OPEN;
}

/* `shift` is the indentation that has scrolled off to the left. */
static void
draw_row(const struct butterfly_view *view, const struct canvas *canvas, size_t row,
	 struct figure_widths widths, uint32_t shift)
{
	const struct profile *profile = view->butterfly.profile;
	const struct wing_node *node = node_at(view, row);
	int y = list_line(&view->base.pane.list, row);
	int x = draw_figure(canvas, 1, y, widths, profile, node->total);

	x = draw_sides(canvas, x, y, widths, profile, node->before, node->total);
	widths.share = 0;
	if (node->wing == WING_CALLEES)
		draw_figure(canvas, x, y, widths, profile, node->self);
	x += widths.value + 2;
	if (node->indent < shift)
		canvas_fill(canvas, x - 1, y, 1, STYLE_FAINT, GLYPH_ELLIPSIS);
	else
		x += 2 * (int) MIN(node->indent - shift, (uint32_t) canvas->width);
	if (node->depth == 0)
		canvas_fill(canvas, x, y, 1, STYLE_ACCENT | STYLE_BOLD, GLYPH_BULLET);
	else if (node->has_children)
		canvas_fill(canvas, x, y, 1, STYLE_FAINT, glyph_of(node));
	view_draw_function(&view->base, canvas, x + 2, y, node->function, node->frame,
			   inlining_note(node->marks), node->depth == 0 ? STYLE_BOLD : 0);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	const struct butterfly_view *view = view_of(pane);
	uint32_t step = (uint32_t) MAX(canvas->width / 16, 1), steps;
	struct figure_widths widths;

	if (!cursor_node(pane)) {
		view_draw_nothing(&view->base, canvas);
		return;
	}
	widths = figure_widths(view->butterfly.profile);
	steps = cursor_node(pane)->indent / step;
	draw_activity(view, canvas);
	if (has_headings(pane)) {
		int y = pane->list.header - 1;
		int x = draw_figure_heading(canvas, 1, y, widths, "total");

		x = draw_side_headings(canvas, x, y, widths, view->butterfly.profile);
		canvas_printf(canvas, x, y, STYLE_HEADING, "%*s  callers above %s, callees below",
			      widths.value, "self", glyph_text(canvas->ascii, GLYPH_BULLET));
	}
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(view, canvas, row, widths, steps < 2 ? 0 : (steps - 1) * step);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + widths.value);
}

/* One step of `h` or `l`, or of `zc`. Returns the cursor's new node. */
static uint32_t
step_sideways(struct butterfly *butterfly, uint32_t id, enum action action)
{
	struct wing_node node = butterfly->nodes.items[id];

	if (action == ACTION_RIGHT) {
		butterfly_open(butterfly, id, true);
		return node.has_children ? butterfly->nodes.items[id].first_child : id;
	}
	if (!node.opened || !node.has_children) {
		id = node.parent;
		if (action == ACTION_LEFT)
			return id;
	}
	butterfly_open(butterfly, id, false);
	return id;
}

/* The centre stands for both wings. */
static void
open_below(struct butterfly_view *view, uint32_t node, bool open)
{
	bool whole = butterfly_open_below(&view->butterfly, node, open);

	if (node == WING_CALLEES)
		whole &= butterfly_open_below(&view->butterfly, WING_CALLERS, open);
	if (!whole)
		session_say(view->base.pane.session,
			    "Too many rows to open at once; l opens more.");
}

static void
recentre(struct session *session, function_id function)
{
	struct state next = state_copy(&session->state);

	state_choose(&next, session->trace, function);
	session_step(session, &next);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct butterfly_view *view = view_of(pane);
	struct butterfly *butterfly = &view->butterfly;
	uint32_t node;

	if (!cursor_node(pane))
		return REACTION_IGNORED;
	node = view->rows.items[pane->list.cursor];
	switch (request->action) {
	case ACTION_SELECT:
		if (cursor_node(pane)->function != view->centre)
			recentre(pane->session, cursor_node(pane)->function);
		node = WING_CALLEES;
		break;
	case ACTION_LEFT:
	case ACTION_RIGHT:
	case ACTION_CLOSE:
		for (size_t i = 0; i < (size_t) request->count && i < butterfly->nodes.count; i++)
			node = step_sideways(butterfly, node, request->action);
		break;
	case ACTION_OPEN:
	case ACTION_TOGGLE:
		butterfly_open(butterfly, node,
			       request->action == ACTION_OPEN || !cursor_node(pane)->opened);
		break;
	case ACTION_OPEN_BELOW:
		open_below(view, node, true);
		break;
	case ACTION_OPEN_ALL:
		open_below(view, WING_CALLEES, true);
		break;
	case ACTION_CLOSE_ALL:
		open_below(view, node = WING_CALLEES, false);
		break;
	case ACTION_PLACE:
		if (place_word(request, 'f'))
			butterfly_read(butterfly, place_word(request, 'f'));
		show_node(view, node);
		return REACTION_IGNORED;
	case ACTION_HEAVIEST:
		if (node == WING_CALLEES) {
			butterfly_open_heaviest(butterfly, WING_CALLERS);
			butterfly_open_heaviest(butterfly, WING_CALLEES);
		} else {
			butterfly_open_heaviest(butterfly, node);
		}
		break;
	default:
		return REACTION_IGNORED;
	}
	show_node(view, node);
	return REACTION_DONE;
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "Enter centre  h/l close/open  e heaviest  gd source";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct wing_node *node = cursor_node(pane);

	if (!node)
		return;
	if (node->depth > 0)
		buffer_add(out, node->wing == WING_CALLERS ? "Caller " : "Callee ");
	describe_function(out, pane->session->trace, node->function, node->frame);
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct wing_node *node = cursor_node(pane);

	if (!node)
		return;
	describe_function_fully(out, view_of(pane)->butterfly.profile, node->function, node->frame,
				node->total, node->self);
	if (node->wing == WING_CALLERS)
		buffer_printf(out, "\nThe figures are those of %s when reached from here.\n",
			      function_name(pane->session->trace, view_of(pane)->centre));
	describe_tiers(out, pane, view_of(pane)->butterfly.profile, node->function);
}

static void
spot(struct pane *pane, struct spot *spot)
{
	const struct wing_node *node = cursor_node(pane);

	if (node)
		spot_of_frame(spot, pane->session->trace, node->function, node->frame);
}

/* Looks through both wings at full depth, and opens the way to the hit. */
static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct butterfly_view *view = view_of(pane);
	struct wing_rows all = { 0 };
	struct hits hits = { 0 };
	size_t here, rank = 0;
	const bool *matched;

	if (!cursor_node(pane))
		return hits;
	matched = function_hits_for(&view->hits, pane->session->trace, regex);
	hits.more = !butterfly_list(&view->butterfly, true, &all);
	here = row_of(&all, view->rows.items[pane->list.cursor]) + (way == SEARCH_FORWARD);
	for (size_t row = 0; row < all.count; row++) {
		if (matched[view->butterfly.nodes.items[all.items[row]].function]) {
			all.items[hits.count++] = all.items[row];
			rank += row < here;
		}
	}
	if (hits.count > 0) {
		rank = (rank + hits.count - (way == SEARCH_BACKWARD)) % hits.count;
		hits.position = rank + 1;
		butterfly_reveal(&view->butterfly, all.items[rank]);
		show_node(view, all.items[rank]);
	}
	array_free(&all);
	return hits;
}

static void
bookmark(struct pane *pane, bool restore)
{
	struct butterfly_view *view = view_of(pane);

	if (!restore) {
		view->bookmark = view->butterfly.clock;
	} else if (cursor_node(pane)) {
		butterfly_rewind(&view->butterfly, view->bookmark);
		show_node(view, WING_CALLEES);
	}
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	recipe_choose(pane, recipe);
	if (cursor_node(pane)) {
		buffer_add(&recipe->place, " f");
		butterfly_write(&recipe->place, &view_of(pane)->butterfly);
	}
}

const struct pane_type butterfly_pane = {
	.name = "Calls",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TREE,
	.size = sizeof(struct butterfly_view),
	.applies = trace_has_stacks,
	.free = free_view,
	.inherit = inherit,
	.row_key = row_key,
	.update = update,
	.title = view_title,
	.draw = draw,
	.act = act,
	.save = save,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = view_symbol,
	.symbol = view_symbol,
	.spot = spot,
	.search = search,
	.bookmark = bookmark,
};
