/* The call tree of the selection. */
#include "analysis/names.h"
#include "analysis/outline_text.h"
#include "analysis/tree_search.h"
#include "ui/panes/code_words.h"
#include "ui/panes/stack_view.h"
#include "ui/panes/tree_queries.h"
#include "ui/panes/tree_rows.h"
#include "ui/recipe.h"

enum {
	CONTEXT_ROWS = 2,  /* Kept in view below a hit. */
	STEP_LIMIT = 1000, /* For a count before `h` or `l`. */
	BATCH_ROWS = 4000, /* Open ones that are listed at a time: a few milliseconds' worth. */
};

struct tree_view {
	struct pane pane;
	struct query calls, tree, origins, breakdown;
	struct outline outline;
	struct folds bookmark;
	struct tree_hits hits;
	char *pattern;    /* That of `hits`, or NULL. */
	uint64_t place;   /* The path of the cursor's node. */
	uint64_t home;    /* The same, where show_opening() left it. */
	uint64_t subject; /* A hash of which samples the tree is about, filters aside. */
	int height;
	bool keeps_closed;   /* The pane that it replaces had the heaviest path closed. */
	function_id *turned; /* The cursor's path in the tree that `i` has asked for, or NULL. */
	size_t turned_count;
	string_id refuges[3]; /* The names of the cursor's function, its library and its parent. */
};

static struct tree_view *
view_of(struct pane *pane)
{
	return (struct tree_view *) pane;
}

static bool
has_rows(const struct tree_view *view)
{
	return view->outline.rows.count > 0;
}

static node_id
cursor_node(const struct tree_view *view)
{
	return view->outline.rows.items[view->pane.list.cursor].node;
}

static const char *
cursor_name(const struct tree_view *view)
{
	const struct tree *tree = view->outline.tree;

	return function_name(tree->profile.trace, tree_node(tree, cursor_node(view))->function);
}

/* Lists enough of the outline to show `row` at the top. */
static void
reach_row(struct tree_view *view, size_t row)
{
	outline_extend(&view->outline, row + (size_t) view->pane.height + 1);
	list_set_count(&view->pane.list, view->outline.rows.count);
	view->pane.list.has_more = view->outline.unlisted.rows.count > 0;
}

static void
go_to_row(struct tree_view *view, size_t row)
{
	reach_row(view, row);
	list_go(&view->pane.list, row);
}

static void
go_to_node(struct tree_view *view, node_id node)
{
	size_t row = outline_reveal(&view->outline, node, true);

	reach_row(view, row + CONTEXT_ROWS);
	go_to_row(view, MIN(row + CONTEXT_ROWS, view->outline.rows.count - 1));
	go_to_row(view, row);
}

/* Shows the end of the path to `leaf`, with the cursor on the innermost application frame. */
static void
show_path(struct tree_view *view, node_id leaf)
{
	struct outline *outline = &view->outline;
	struct list *list = &view->pane.list;
	size_t last = outline_find(outline, leaf), height = (size_t) MAX(list->height, 1), row;
	node_id own = leaf;

	while (own &&
	       origin_of(outline->origins, tree_node(outline->tree, own)->function) != ORIGIN_OWN)
		own = tree_node(outline->tree, own)->parent;
	row = own ? outline_find(outline, own) : last;
	reach_row(view, last);
	list->top = MIN(last < height ? 0 : last + 1 - height, row);
	list_go(list, row);
}

/* Shows the opening path as far down as it holds a tenth of the selection. */
static void
show_opening(struct tree_view *view)
{
	const struct tree *tree = view->outline.tree;
	node_id node = *array_last(&view->outline.heaviest);

	while (tree_node(tree, node)->parent && !outline_is_fair_share(&view->outline, node))
		node = tree_node(tree, node)->parent;
	show_path(view, node);
	view->home = tree_node(tree, cursor_node(view))->path;
}

static void
forget_hits(struct tree_view *view)
{
	tree_hits_free(&view->hits);
	free(view->pattern);
	view->pattern = NULL;
}

static void
init(struct pane *pane)
{
	view_of(pane)->outline.batch = BATCH_ROWS;
}

static void
free_view(struct pane *pane)
{
	struct tree_view *view = view_of(pane);

	forget_hits(view);
	free(view->turned);
	folds_free(&view->bookmark);
	outline_free(&view->outline);
}

/* A filter or a change of shape keeps the reader's place, if that is still on show. Other samples
 * are another story, and are shown from their heaviest path. */
static void
place_cursor(struct tree_view *view)
{
	const struct outline *outline = &view->outline;
	uint64_t subject = selection_hash(&view->pane.session->state.selection,
					  SELECTION_ALL & ~(SELECTION_FILTERS | SELECTION_SHAPE));
	bool stays = subject == view->subject && view->place != view->home;

	view->subject = subject;
	for (size_t row = 0; stays && row < outline->rows.count; row++) {
		if (tree_node(outline->tree, outline->rows.items[row].node)->path == view->place) {
			go_to_row(view, row);
			return;
		}
	}
	show_opening(view);
	/* A transform moves a function to another path, or makes it part of something else. */
	for (size_t i = 0; stays && !view->turned && i < COUNT_OF(view->refuges); i++) {
		const char *name = trace_text(outline->tree->profile.trace, view->refuges[i]);
		node_id node = *name ? tree_find(outline->tree, name) : 0;

		if (node) {
			go_to_node(view, node);
			return;
		}
	}
}

static void
note_place(struct tree_view *view)
{
	struct tree *tree = view->outline.tree;
	const struct function *functions = tree->profile.trace->stacks.functions.items;
	const struct tree_node *node = tree_node(tree, cursor_node(view));

	view->place = node->path;
	view->refuges[0] = functions[node->function].name;
	view->refuges[1] = function_library(&functions[node->function]);
	view->refuges[2] = functions[tree_node(tree, node->parent)->function].name;
	free(view->turned);
	view->turned = tree->inverted == view->pane.session->state.inverted
			       ? NULL
			       : tree_turn(tree, cursor_node(view), &view->turned_count);
}

/* Puts the cursor on the same function, with as much in view as fits of the path that leads to it.
 */
static void
turn_cursor(struct tree_view *view)
{
	node_id node = tree_descend(view->outline.tree, view->turned, view->turned_count);

	place_cursor(view);
	view->pane.list.top = 0;
	if (node)
		go_to_node(view, node);
}

static void
share_function(struct tree_view *view)
{
	const char *name = pane_follow(&view->pane);
	node_id node;

	if (name && strcmp(name, cursor_name(view)) != 0 &&
	    (node = tree_find(view->outline.tree, name)))
		go_to_node(view, node);
	pane_choose(&view->pane, tree_node(view->outline.tree, cursor_node(view))->function);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct tree_view *view = view_of(pane);
	const struct tree_view *was = (const struct tree_view *) old;

	view->outline.folds = folds_copy(&was->outline.folds);
	view->place = was->place;
	view->home = was->home;
	view->subject = was->subject;
	view->height = was->height;
	view->keeps_closed = was->keeps_closed || was->outline.folds.ignore_heaviest;
	return true;
}

/* It takes a walk over the samples, so it is asked for only while `K` waits. */
static void
ask_breakdown(struct tree_view *view)
{
	const struct selection *selection = &view->pane.session->state.selection;
	struct question question = { .type = &breakdown_query,
				     .selection = selection,
				     .basis = &view->tree };
	struct node_address *address =
		address_of_node(view->outline.tree, cursor_node(view), &question.parameters_size);

	question.parameters = address;
	pane_ask(&view->pane, &view->breakdown, &question);
	free(address);
}

static bool
wants_breakdown(const struct tree_view *view)
{
	return view->pane.focused && view->pane.session->wants_details && !view->tree.pending &&
	       can_break_down(&view->outline.tree->profile);
}

static void
update(struct pane *pane)
{
	struct tree_view *view = view_of(pane);
	bool changed;

	/* Before asking, which may free the tree. */
	if (has_rows(view))
		note_place(view);
	changed = ask_tree(pane, &view->calls, &view->tree, &view->origins,
			   pane->session->state.inverted);
	pane->list.header = pane->height > 3;
	list_fit(&pane->list, pane->height);
	if (changed) {
		forget_hits(view);
		outline_show(&view->outline, view->origins.result ? view->tree.result : NULL,
			     view->origins.result);
		if (view->keeps_closed && has_rows(view)) {
			view->keeps_closed = false;
			view->outline.folds.ignore_heaviest = true;
			outline_rebuild(&view->outline);
		}
	}
	reach_row(view, pane->list.cursor);
	if (!has_rows(view))
		return;
	if (changed && view->turned)
		turn_cursor(view);
	else if (changed)
		place_cursor(view);
	else if (pane->height != view->height && view->place == view->home)
		show_opening(view);
	view->height = pane->height;
	if (!pane_pending(pane, false))
		share_function(view);
	if (wants_breakdown(view))
		ask_breakdown(view);
}

static void
title(struct pane *pane, struct buffer *left, struct buffer *right)
{
	title_tree(left, right, view_of(pane)->outline.tree, pane->session->ascii);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	const struct tree_view *view = view_of(pane);

	if (has_rows(view))
		draw_outline(&view->outline, &pane->list, canvas, pane->focused);
	else
		draw_no_tree(pane, canvas, &view->tree, &view->origins);
}

/* Shows a row's children, or failing that its folded frames. Returns false if neither is hidden. */
static bool
open_row(struct outline *outline, size_t row)
{
	struct run run = outline_run(outline, row);

	if (run.has_children && !outline->rows.items[row].open)
		outline_open(outline, row, true, false);
	else if (run.length > 1)
		outline_unfold(outline, row);
	else
		return false;
	return true;
}

static bool
shows_children(const struct outline *outline, size_t row)
{
	return outline->rows.items[row].open && outline_run(outline, row).has_children;
}

/* As in vi: the innermost thing that is open around the cursor. */
static void
close_row(struct outline *outline, size_t row)
{
	if (!outline_refold(outline, row))
		outline_open(outline,
			     shows_children(outline, row) ? row : outline_parent(outline, row),
			     false, false);
}

/* One step of `h` or `l`. Returns the cursor's new row. */
static size_t
step_sideways(struct outline *outline, size_t row, bool right)
{
	outline_extend(outline, row + 2);
	if (right)
		return open_row(outline, row) || !shows_children(outline, row) ? row : row + 1;
	if (!shows_children(outline, row))
		return outline_parent(outline, row);
	outline_open(outline, row, false, false);
	return row;
}

/* Returns false for an action that is not about opening and closing. */
static bool
change_outline(struct outline *outline, size_t row, enum action action)
{
	switch (action) {
	case ACTION_OPEN:
		open_row(outline, row);
		return true;
	case ACTION_CLOSE:
		close_row(outline, row);
		return true;
	case ACTION_SELECT:
	case ACTION_TOGGLE:
		if (!open_row(outline, row) && !outline_refold(outline, row))
			outline_open(outline, row, false, false);
		return true;
	case ACTION_OPEN_BELOW:
		outline_open(outline, row, true, true);
		return true;
	case ACTION_OPEN_ALL:
	case ACTION_CLOSE_ALL:
		outline_open_all(outline, action == ACTION_OPEN_ALL);
		return true;
	case ACTION_FOLD:
		outline->folds.unfold_all = !outline->folds.unfold_all;
		outline_rebuild(outline);
		return true;
	default:
		return false;
	}
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct tree_view *view = view_of(pane);
	struct outline *outline = &view->outline;
	size_t row = pane->list.cursor;
	node_id node;

	if (!has_rows(view))
		return REACTION_IGNORED;
	node = cursor_node(view);
	if (request->action == ACTION_LEFT || request->action == ACTION_RIGHT) {
		size_t steps = MIN((size_t) MAX(request->count, 1), STEP_LIMIT);

		while (steps-- > 0)
			row = step_sideways(outline, row, request->action == ACTION_RIGHT);
		go_to_row(view, row);
	} else if (request->action == ACTION_HEAVIEST) {
		node = tree_heaviest(outline->tree, node);
		outline_reveal(outline, node, false);
		show_path(view, node);
	} else if (place_word(request, 'f')) {
		outline_read(outline, place_word(request, 'f'));
		go_to_row(view, 0);
		return REACTION_IGNORED;
	} else if (change_outline(outline, row, request->action)) {
		go_to_row(view, outline_find(outline, node));
	} else {
		reach_row(view, list_reach(&pane->list, request));
		return REACTION_IGNORED;
	}
	return REACTION_DONE;
}

static const char *
hints(struct pane *pane)
{
	return has_rows(view_of(pane)) ? "h/l close/open  e heaviest  i invert  t transform"
				       : "gm metric  Backspace widen";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	if (has_rows(view_of(pane)))
		describe_row(out, &view_of(pane)->outline, pane->list.cursor);
}

static void
details(struct pane *pane, struct buffer *out)
{
	struct tree_view *view = view_of(pane);

	if (!has_rows(view))
		return;
	describe_row_fully(out, &view->outline, pane->list.cursor,
			   wants_breakdown(view) ? view->breakdown.result : NULL);
	describe_tiers(out, pane, &view->outline.tree->profile,
		       tree_node(view->outline.tree, cursor_node(view))->function);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (has_rows(view_of(pane)))
		name_row(out, &view_of(pane)->outline, pane->list.cursor);
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	if (has_rows(view_of(pane)))
		buffer_add(out, cursor_name(view_of(pane)));
}

static void
spot(struct pane *pane, struct spot *spot)
{
	if (has_rows(view_of(pane)))
		spot_of_node(spot, view_of(pane)->outline.tree, cursor_node(view_of(pane)));
}

static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct tree_view *view = view_of(pane);
	struct tree *tree = view->outline.tree;
	struct error ignored;
	size_t rank, count;

	if (!has_rows(view))
		return (struct hits){ 0 };
	if (!view->pattern || strcmp(view->pattern, regex_pattern(regex)) != 0) {
		forget_hits(view);
		view->hits = tree_search(tree, regex);
		/* A search that was given up is tried again, so that the shell hears of it again.
		 */
		if (regex_check(regex, &ignored))
			view->pattern = copy_string(regex_pattern(regex));
	}
	count = view->hits.count;
	if (count == 0)
		return (struct hits){ 0 };
	rank = tree_hits_before(tree, &view->hits, cursor_node(view));
	if (way == SEARCH_BACKWARD)
		rank += count - 1;
	else if (way == SEARCH_FORWARD &&
		 outline_run(&view->outline, pane->list.cursor).length == 1)
		rank += tree_is_hit(tree, &view->hits, cursor_node(view));
	rank %= count;
	go_to_node(view, tree_hit(tree, &view->hits, rank));
	return (struct hits){ .position = rank + 1, .count = count };
}

static void
bookmark(struct pane *pane, bool restore)
{
	struct tree_view *view = view_of(pane);
	struct folds *to = restore ? &view->outline.folds : &view->bookmark;
	const struct folds *from = restore ? &view->bookmark : &view->outline.folds;
	bool moved = from->clock != to->clock || from->unfolded.count != to->unfolded.count;

	folds_free(to);
	*to = folds_copy(from);
	if (restore && moved) {
		outline_rebuild(&view->outline);
		reach_row(view, 0);
	}
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	struct tree_view *view = view_of(pane);
	const struct folds *folds = &view->outline.folds;
	struct list list = pane->list;
	uint64_t home = view->home;

	recipe->at_home = !has_rows(view);
	if (recipe->at_home)
		return;
	if (folds->clock || folds->unfold_all ||
	    folds->ignore_heaviest != view->outline.tree->inverted) {
		buffer_add(&recipe->place, " f");
		outline_write(&recipe->place, &view->outline);
		return;
	}
	show_opening(view);
	recipe->at_home = list.cursor == pane->list.cursor && list.top == pane->list.top;
	pane->list = list;
	view->home = home;
}

const struct pane_type tree_pane = {
	.name = "Tree",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TREE,
	.size = sizeof(struct tree_view),
	.applies = trace_has_stacks,
	.init = init,
	.free = free_view,
	.inherit = inherit,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.save = save,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = copy,
	.symbol = symbol,
	.spot = spot,
	.search = search,
	.bookmark = bookmark,
};
