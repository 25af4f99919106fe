/* The flat list of the selection's functions. */
#include "analysis/functions.h"

#include "analysis/function_search.h"
#include "analysis/names.h"
#include "analysis/tree.h"
#include "ui/panes/code_words.h"
#include "ui/panes/function_view.h"
#include "ui/recipe.h"

enum {
	FIRST_ROWS = 256, /* Sorted off the drawing thread. */
};

struct functions_view {
	struct function_view base;
	struct query functions;
	struct function_hits hits;
	enum function_order order;
	bool lost; /* The list has changed under the cursor. */
};

static const char *const order_names[ORDER_COUNT] = { "self", "total", "name", "cost" };

static void *
run_list(const struct query_input *input, UNUSED struct progress *progress,
	 UNUSED struct error *error)
{
	struct function_list *list = allocate(1, sizeof(*list));

	*list = list_functions(&((const struct tree *) input->basis)->profile);
	list->order = *(const enum function_order *) input->parameters;
	sort_functions(list, FIRST_ROWS);
	return list;
}

static void
free_list(void *list)
{
	function_list_free(list);
	free(list);
}

static size_t
size_of_list(const void *list)
{
	return ((const struct function_list *) list)->rows.count * sizeof(struct function_weight);
}

static const struct query_type list_query = { run_list, free_list, size_of_list };

static struct functions_view *
view_of(struct pane *pane)
{
	return (struct functions_view *) pane;
}

/* NULL if there are no rows. It lasts until another row is looked at. */
static const struct function_weight *
cursor_row(struct pane *pane)
{
	return pane->list.count ? function_at(view_of(pane)->functions.result, pane->list.cursor)
				: NULL;
}

static void
go_to_function(struct functions_view *view, function_id function)
{
	const struct function_list *list = view->functions.result;
	size_t place = 0;

	array_each (row, &list->rows)
		if (row->function == function)
			place = function_place(list, row);
	list_go(&view->base.pane.list, place);
}

static void
init(struct pane *pane)
{
	view_of(pane)->order = ORDER_COST;
}

static void
free_view(struct pane *pane)
{
	function_hits_free(&view_of(pane)->hits);
}

/* Where every cost is the self, there is no such column to speak of. */
static enum function_order
shown_order(const struct function_list *list, enum function_order order)
{
	return order == ORDER_COST && !(list && list->has_costs) ? ORDER_SELF : order;
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	view_of(pane)->order = ((const struct functions_view *) old)->order;
	return old->list.cursor > 0 && old->session->state.function;
}

static void
update(struct pane *pane)
{
	struct functions_view *view = view_of(pane);
	struct question question = { .type = &list_query,
				     .parameters = &view->order,
				     .parameters_size = sizeof(view->order),
				     .basis = &view->base.tree };
	const struct function_list *list;
	const struct visit *visit;

	view_ask(&view->base);
	if (view_profile(&view->base) && !view_is_stale(&view->base))
		view->lost |= pane_ask(pane, &view->functions, &question);
	list = view_profile(&view->base) ? view->functions.result : NULL;
	pane->list.header = pane->height > 3;
	list_fit(&pane->list, pane->height);
	list_set_count(&pane->list, list ? list->rows.count : 0);
	if (pane->list.count == 0 || view_is_stale(&view->base) || view->functions.pending)
		return;
	if ((visit = pane_arrival(pane)) && visit->topic.function &&
	    view_chosen(&view->base) != visit->topic.function)
		session_say(pane->session, "%s has no frames in this selection; u goes back.",
			    function_name(pane->session->trace, visit->topic.function));
	/* A reader at the top of the list wants the top of the next one. */
	if (pane_follow(pane) || (view->lost && pane->list.cursor > 0))
		go_to_function(view, view_chosen(&view->base));
	pane_choose(pane, cursor_row(pane)->function);
	view->lost = false;
}

/* Beside the cost, the self gives up its share to leave room for names. */
static struct figure_widths
self_widths(const struct function_list *list, struct figure_widths widths)
{
	return (struct figure_widths){ widths.value, list->has_costs ? 0 : widths.share };
}

static void
draw_headings(const struct canvas *canvas, struct figure_widths widths,
	      const struct profile *profile, const struct function_list *list)
{
	enum function_order order = shown_order(list, list->order);
	int x = list->has_costs ? draw_figure_heading(canvas, 1, 0, widths, "cost") : 1;

	x = draw_figure_heading(canvas, x, 0, self_widths(list, widths), "self");
	x = draw_side_headings(canvas, x, 0, widths, profile);
	x = draw_figure_heading(canvas, x, 0, widths, "total");
	canvas_printf(canvas, x + 2, 0, STYLE_HEADING, "function, by %s%s", order_names[order],
		      order == ORDER_COST ? " (self + native callees)" : "");
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	struct functions_view *view = view_of(pane);
	const struct profile *profile = view_profile(&view->base);
	struct function_list *list = view->functions.result;
	struct figure_widths widths;

	if (pane->list.count == 0) {
		view_draw_nothing(&view->base, canvas);
		return;
	}
	widths = figure_widths(profile);
	if (pane->list.header > 0)
		draw_headings(canvas, widths, profile, list);
	for (size_t place = pane->list.top; place < list_end(&pane->list); place++) {
		const struct function_weight *row = function_at(list, place);
		int y = list_line(&pane->list, place);
		int x = list->has_costs ? draw_figure(canvas, 1, y, widths, profile, row->cost) : 1;

		x = draw_figure(canvas, x, y, self_widths(list, widths), profile, row->self);
		x = draw_sides(canvas, x, y, widths, profile, row->before_self, row->self);
		x = draw_figure(canvas, x, y, widths, profile, row->total);
		view_draw_function(&view->base, canvas, x + 2, y, row->function, row->frame, "", 0);
	}
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + widths.value);
}

static void
choose_order(struct pane *pane, const char *name)
{
	enum function_order shown =
		shown_order(view_of(pane)->functions.result, view_of(pane)->order);
	enum function_order order = *name ? 0 : (shown + 1) % ORDER_COUNT;

	while (*name && order < ORDER_COUNT && strcmp(name, order_names[order]) != 0)
		order++;
	if (order == ORDER_COUNT) {
		session_complain(pane->session, "'%s' is not an order; Tab lists them", name);
		return;
	}
	view_of(pane)->order = order;
	list_go(&pane->list, 0);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	if (request->action == ACTION_SORT)
		choose_order(pane, request->argument);
	else if (request->action == ACTION_SELECT && cursor_row(pane))
		pane->session->wanted_view = &butterfly_pane;
	else
		return REACTION_IGNORED;
	return REACTION_DONE;
}

static void
complete(UNUSED struct pane *pane, enum action action, struct completions *completions)
{
	for (size_t i = 0; action == ACTION_SORT && i < ORDER_COUNT; i++)
		completions_add(completions, order_names[i]);
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "Enter calls  gd source  s sort  & filter";
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct function_weight *row = cursor_row(pane);

	if (row)
		describe_function(out, pane->session->trace, row->function, row->frame);
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct function_weight *row = cursor_row(pane);
	const struct profile *profile = view_profile(&view_of(pane)->base);

	if (!row)
		return;
	describe_function_fully(out, profile, row->function, row->frame, row->total, row->self);
	if (row->cost != row->self) {
		describe_figure(out, profile, "Cost", row->cost);
		buffer_add(out, ", with native code charged to the script that called it\n");
	}
	describe_tiers(out, pane, profile, row->function);
}

static void
spot(struct pane *pane, struct spot *spot)
{
	const struct function_weight *row = cursor_row(pane);

	if (row)
		spot_of_frame(spot, pane->session->trace, row->function, row->frame);
}

/* One pass over the rows as they lie, since going through them in order would sort them all. */
static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	const struct function_list *list = view_of(pane)->functions.result;
	const struct function_weight *here = cursor_row(pane), *next = NULL, *wrapped = NULL;
	int sign = way == SEARCH_BACKWARD ? -1 : 1;
	size_t count = 0, passed = 0;
	const bool *matched;

	if (!here)
		return (struct hits){ 0 };
	matched = function_hits_for(&view_of(pane)->hits, list->trace, regex);
	array_each (row, &list->rows) {
		const struct function_weight **best = &next;

		if (!matched[row->function])
			continue;
		count++;
		if (sign * compare_function_rows(list, row, here) < (way != SEARCH_HERE)) {
			best = &wrapped;
			passed++;
		}
		if (!*best || sign * compare_function_rows(list, row, *best) < 0)
			*best = row;
	}
	if (count == 0)
		return (struct hits){ 0 };
	list_go(&pane->list, function_place(list, next ? next : wrapped));
	passed %= count;
	return (struct hits){ .position = sign > 0 ? passed + 1 : count - passed, .count = count };
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	if (view_of(pane)->order != ORDER_COST)
		recipe_add(recipe, "sort %s", order_names[view_of(pane)->order]);
}

const struct pane_type functions_pane = {
	.name = "Functions",
	.slot = SLOT_VIEWS,
	.groups = GROUP_LIST,
	.size = sizeof(struct functions_view),
	.applies = trace_has_stacks,
	.init = init,
	.free = free_view,
	.inherit = inherit,
	.update = update,
	.title = view_title,
	.draw = draw,
	.act = act,
	.save = save,
	.complete = complete,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = view_symbol,
	.symbol = view_symbol,
	.spot = spot,
	.search = search,
};
