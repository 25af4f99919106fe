/* The Maps view: the tree of transitions between maps. A chain that does not branch is not
 * indented, or an object of twenty properties would run off the screen. */
#include "analysis/maps.h"

#include "analysis/event_fields.h"
#include "analysis/names.h"
#include "analysis/settings.h"
#include "base/regex.h"
#include "base/text.h"
#include "ui/recipe.h"

enum {
	COUNT_WIDTH = 8,
};

struct maps_view {
	struct pane pane;
	struct query query;
	const struct map_tree *tree; /* NULL until it is in. */
	bool *closed, *bookmark;     /* For each node. */
	ARRAY(uint32_t) rows;        /* The nodes on show, in order. */
};

static void *
run_tree(const struct query_input *input, UNUSED struct progress *progress,
	 UNUSED struct error *error)
{
	return map_tree_new(input->trace);
}

static void
free_tree(void *tree)
{
	map_tree_free(tree);
}

static size_t
size_of_tree(const void *tree)
{
	return ((const struct map_tree *) tree)->count *
	       (sizeof(struct map_node) + sizeof(uint32_t));
}

static const struct query_type tree_query = { run_tree, free_tree, size_of_tree };

static struct maps_view *
view_of(struct pane *pane)
{
	return (struct maps_view *) pane;
}

static struct event
event_of(const struct trace *trace, enum event_role role, uint32_t row)
{
	return (struct event){ (uint32_t) (trace_role_type(trace, role) - trace->event_types.items),
			       row };
}

static struct event
map_event(const struct maps_view *view, uint32_t node)
{
	return event_of(view->pane.session->trace, ROLE_MAP, view->tree->nodes[node].map);
}

static const char *
text_of(const struct trace *trace, struct event event, int column)
{
	int64_t string = event_get(trace, event, column);

	return string == NONE ? "" : trace_text(trace, (string_id) string);
}

static uint32_t
cursor_node(const struct maps_view *view)
{
	return view->rows.items[view->pane.list.cursor];
}

/* Lists the rows afresh. The cursor goes to `target`, or to the closed row that hides it. */
static void
list_rows(struct maps_view *view, uint32_t target)
{
	size_t cursor = 0;

	view->rows.count = 0;
	for (uint32_t node = 0; node < view->tree->count;
	     node += view->closed[node] ? view->tree->nodes[node].size : 1) {
		if (node <= target)
			cursor = view->rows.count;
		array_push(&view->rows, node);
	}
	list_set_count(&view->pane.list, view->rows.count);
	list_go(&view->pane.list, cursor);
}

static void
reveal(struct maps_view *view, uint32_t node)
{
	for (uint32_t above = view->tree->nodes[node].parent; above;
	     above = view->tree->nodes[above - 1].parent)
		view->closed[above - 1] = false;
	list_rows(view, node);
}

/* It opens on the latest deprecation, since the first are the runtime's start-up. */
static void
start(struct maps_view *view)
{
	view->tree = view->query.result;
	view->closed = allocate(view->tree->count, sizeof(bool));
	view->bookmark = allocate(view->tree->count, sizeof(bool));
	for (size_t node = 0; node < view->tree->count; node++)
		view->closed[node] =
			!view->tree->nodes[node].parent && !view->tree->nodes[node].deprecated;

	uint32_t latest = 0;

	for (uint32_t node = 0; node < view->tree->count; node++)
		if (view->tree->nodes[node].deprecation > view->tree->nodes[latest].deprecation)
			latest = node;
	reveal(view, latest);
}

static void
update(struct pane *pane)
{
	struct maps_view *view = view_of(pane);
	const struct visit *visit;

	pane->list.header = 1;
	pane_ask(pane, &view->query, &(struct question){ .type = &tree_query });
	if (!view->tree && view->query.result)
		start(view);
	if (view->tree && (visit = pane_arrival(pane)) && visit->topic.map)
		reveal(view, view->tree->node_of[visit->topic.map - 1]);
}

static bool
applies(const struct trace *trace)
{
	const struct event_type *type = trace_role_type(trace, ROLE_MAP);

	return type && type->rows.count > 0;
}

static void
free_view(struct pane *pane)
{
	free(view_of(pane)->closed);
	free(view_of(pane)->bookmark);
	array_free(&view_of(pane)->rows);
}

/* The constructor or "+property", else the kind of edge and its reason. */
static void
add_label(const struct maps_view *view, uint32_t node, struct buffer *out)
{
	const struct trace *trace = view->pane.session->trace;
	struct event event = map_event(view, node);
	const char *name = text_of(trace, event, MAP_NAME);
	const char *reason = text_of(trace, event, MAP_REASON);

	if (*name)
		buffer_printf(out, "%s%s", view->tree->nodes[node].parent ? "+" : "", name);
	else
		buffer_printf(out, "(%s%s%s)", trace_text(trace, event_name(trace, event)),
			      *reason ? ": " : "", reason);
}

static void
add_deprecation(const struct maps_view *view, uint32_t node, struct buffer *out)
{
	uint32_t change = view->tree->nodes[node].deprecation;
	struct buffer cause = { 0 };

	if (!change)
		return;
	buffer_add(out, "  deprecated");
	if (map_deprecation_cause(view->pane.session->trace, change - 1, &cause))
		buffer_printf(out, " (%s)", buffer_text(&cause));
	buffer_free(&cause);
}

static void
add_maker(const struct trace *trace, struct event event, bool whole, struct buffer *out)
{
	struct topic topic = topic_of_event(trace, event);
	const char *site = text_of(trace, event, MAP_SITE);

	if (topic.function)
		buffer_printf(out, "%s ", function_name(trace, topic.function));
	buffer_add(out, whole ? site : base_name(site));
}

/* Whether a row starts a branch. The rest of a chain has no mark, unless it is closed. */
static bool
is_head(const struct map_tree *tree, const struct map_node *node)
{
	return !node->parent || tree->nodes[node->parent - 1].indent < node->indent;
}

static void
draw_row(const struct maps_view *view, const struct canvas *canvas, size_t row)
{
	uint32_t number = view->rows.items[row];
	const struct map_node *node = &view->tree->nodes[number];
	int y = list_line(&view->pane.list, row);
	int x = COUNT_WIDTH + 3 + (int) MIN(2 * node->indent, (uint32_t) canvas->width / 3);
	struct buffer text = { 0 };

	canvas_right(canvas, 1, y, COUNT_WIDTH, STYLE_FIGURE, format_count(node->size).text);
	if (node->size > 1 && (view->closed[number] || is_head(view->tree, node)))
		canvas_fill(canvas, x, y, 1, STYLE_FAINT,
			    view->closed[number] ? GLYPH_CLOSED : GLYPH_OPEN);
	else
		canvas_fill(canvas, x, y, 1, STYLE_FAINT,
			    is_head(view->tree, node) ? GLYPH_DOT : GLYPH_UPRIGHT);
	add_label(view, number, &text);
	x = canvas_name(canvas, x + 2, y, canvas->width - x - 2, STYLE_OWN, buffer_text(&text));
	buffer_truncate(&text, 0);
	add_deprecation(view, number, &text);
	x = 2 + canvas_text(canvas, x, y, canvas->width - x, STYLE_WARNING, buffer_text(&text));
	buffer_truncate(&text, 0);
	add_maker(view->pane.session->trace, map_event(view, number), false, &text);
	x = MAX(x, canvas->width / 2);
	canvas_text(canvas, x, y, canvas->width - x, STYLE_FAINT, buffer_text(&text));
	buffer_free(&text);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	if (pane->list.count == 0)
		return;
	canvas_printf(canvas, 1, 0, STYLE_HEADING, "%*s  transition", COUNT_WIDTH, "maps");
	canvas_printf(canvas, canvas->width / 2, 0, STYLE_HEADING, "made by");
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(view_of(pane), canvas, row);
	list_draw_cursor(&pane->list, canvas, pane->focused, COUNT_WIDTH + 1);
}

/* The branch that holds a node or, if the node starts one, the branch above. */
static uint32_t
head_above(const struct map_tree *tree, uint32_t node)
{
	while (tree->nodes[node].parent) {
		node = tree->nodes[node].parent - 1;
		if (is_head(tree, &tree->nodes[node]))
			break;
	}
	return node;
}

/* The word counts the rows that have children: so many closed, so many open, and so on. */
static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct maps_view *view = view_of(pane);
	size_t count = 0;
	bool closed = true;

	recipe->at_home = view->rows.count == 0;
	buffer_add(&recipe->place, " f");
	array_each (node, &view->rows) {
		if (view->tree->nodes[*node].size > 1 && view->closed[*node] != closed) {
			buffer_printf(&recipe->place, "%zu.", count);
			closed = !closed;
			count = 0;
		}
		count += view->tree->nodes[*node].size > 1;
	}
	buffer_printf(&recipe->place, "%zu", count);
}

static void
restore(struct maps_view *view, const char *word)
{
	char *end;
	size_t count = strtoul(word, &end, 10);
	bool closed = true;

	for (uint32_t node = 0; node < view->tree->count;
	     node += view->closed[node] ? view->tree->nodes[node].size : 1) {
		for (; count == 0 && *end == '.'; closed = !closed)
			count = strtoul(end + 1, &end, 10);
		if (view->tree->nodes[node].size > 1 && count > 0) {
			view->closed[node] = closed;
			count--;
		}
	}
	list_rows(view, 0);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct maps_view *view = view_of(pane);

	if (pane->list.count == 0)
		return REACTION_IGNORED;

	uint32_t node = cursor_node(view);
	const struct map_node *here = &view->tree->nodes[node];

	switch (request->action) {
	case ACTION_LEFT:
		if (here->size > 1 && !view->closed[node] && is_head(view->tree, here))
			view->closed[node] = true;
		else
			node = head_above(view->tree, node);
		break;
	case ACTION_RIGHT:
		if (view->closed[node])
			view->closed[node] = false;
		else
			node += here->size > 1;
		break;
	case ACTION_OPEN:
	case ACTION_CLOSE:
		view->closed[node] = request->action == ACTION_CLOSE;
		break;
	case ACTION_SELECT:
	case ACTION_TOGGLE:
		view->closed[node] = !view->closed[node];
		break;
	case ACTION_PLACE:
		if (place_word(request, 'f'))
			restore(view, place_word(request, 'f'));
		return REACTION_IGNORED;
	case ACTION_OPEN_BELOW:
		memset(view->closed + node, 0, here->size * sizeof(bool));
		break;
	case ACTION_OPEN_ALL:
	case ACTION_CLOSE_ALL:
		for (size_t i = 0; i < view->tree->count; i++)
			view->closed[i] =
				request->action == ACTION_CLOSE_ALL && !view->tree->nodes[i].parent;
		break;
	default:
		return REACTION_IGNORED;
	}
	list_rows(view, node);
	return REACTION_DONE;
}

/* Each distinct name is tried once. `verdicts` holds 1 or -1, or 0 if untried. */
static bool
is_hit(const struct maps_view *view, const struct table *maps, uint32_t node, struct regex *regex,
       int8_t *verdicts)
{
	int64_t name = table_get(maps, MAP_NAME, view->tree->nodes[node].map);

	if (name == NONE || name == 0)
		return false;
	if (!verdicts[name])
		verdicts[name] = regex_matches(regex, trace_text(view->pane.session->trace,
								 (string_id) name))
					 ? 1
					 : -1;
	return verdicts[name] > 0;
}

static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct maps_view *view = view_of(pane);

	if (pane->list.count == 0)
		return (struct hits){ 0 };

	const struct table *maps = &trace_role_type(pane->session->trace, ROLE_MAP)->rows;
	int8_t *verdicts = allocate(pane->session->trace->strings.texts.count, 1);
	uint32_t from = cursor_node(view) + (way == SEARCH_FORWARD);
	ARRAY(uint32_t) nodes = { 0 };
	struct hits hits = { 0 };
	size_t before = 0;

	for (uint32_t node = 0; node < view->tree->count; node++) {
		if (!is_hit(view, maps, node, regex, verdicts))
			continue;
		array_push(&nodes, node);
		before += node < from;
	}
	if (nodes.count > 0) {
		hits.count = nodes.count;
		hits.position = (before + nodes.count - (way == SEARCH_BACKWARD)) % nodes.count + 1;
		reveal(view, nodes.items[hits.position - 1]);
	}
	array_free(&nodes);
	free(verdicts);
	return hits;
}

static void
bookmark(struct pane *pane, bool restore)
{
	struct maps_view *view = view_of(pane);
	struct list list = pane->list;

	if (!view->tree)
		return;
	memcpy(restore ? view->closed : view->bookmark, restore ? view->bookmark : view->closed,
	       view->tree->count * sizeof(bool));
	if (!restore)
		return;
	list_rows(view, 0);
	pane->list = list;
	list_set_count(&pane->list, view->rows.count);
}

/* A map's parents may be older than any range, so the tree follows no selection. */
static void
title(UNUSED struct pane *pane, UNUSED struct buffer *left, struct buffer *right)
{
	buffer_add(right, "whole trace");
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct maps_view *view = view_of(pane);

	if (pane->list.count == 0)
		return;
	linked_event_text(pane->session->trace, ROLE_MAP, view->tree->nodes[cursor_node(view)].map,
			  out);
	add_deprecation(view, cursor_node(view), out);
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct maps_view *view = view_of(pane);
	const struct trace *trace = pane->session->trace;

	if (pane->list.count == 0)
		return;

	uint32_t change = view->tree->nodes[cursor_node(view)].deprecation;
	int64_t replacement = change ? map_replacement(trace, change - 1) : NONE;

	detail(pane, out);
	if (change) {
		buffer_printf(out, "\n%-16s ", "deprecated by");
		add_maker(trace, event_of(trace, ROLE_MAP_CHANGE, change - 1), true, out);
	}
	if (replacement != NONE) {
		buffer_printf(out, "\n%-16s ", "new branch");
		linked_event_text(trace, ROLE_MAP, replacement, out);
	}
	buffer_add(out, "\n\n");
	event_details(trace, pane->session->settings->time, map_event(view, cursor_node(view)),
		      out);
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	const struct maps_view *view = view_of(pane);

	if (pane->list.count > 0)
		buffer_add(out, text_of(pane->session->trace, map_event(view, cursor_node(view)),
					MAP_NAME));
}

/* What matters about a deprecated map is the code that caused that. */
static void
topic(struct pane *pane, struct topic *topic)
{
	const struct maps_view *view = view_of(pane);
	const struct trace *trace = pane->session->trace;

	if (pane->list.count == 0)
		return;

	uint32_t change = view->tree->nodes[cursor_node(view)].deprecation;

	*topic = topic_of_event(trace, change ? event_of(trace, ROLE_MAP_CHANGE, change - 1)
					      : map_event(view, cursor_node(view)));
}

static void
refuse_filter(struct pane *pane, UNUSED const char *pattern, UNUSED bool drop)
{
	session_complain(pane->session, "The tree has every map; & filters the Map list.");
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "/ property  h/l fold  gd source  gc code";
}

const struct pane_type maps_pane = {
	.name = "Maps",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TREE,
	.size = sizeof(struct maps_view),
	.applies = applies,
	.free = free_view,
	.update = update,
	.draw = draw,
	.act = act,
	.save = save,
	.title = title,
	.hints = hints,
	.detail = detail,
	.details = details,
	.symbol = symbol,
	.topic = topic,
	.search = search,
	.bookmark = bookmark,
	.filter = refuse_filter,
};
