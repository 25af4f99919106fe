/* The list of spawn sites, or of tasks. */
#include "analysis/tasks.h"

#include "analysis/point_story.h"
#include "ui/pane.h"
#include "ui/recipe.h"

#include <inttypes.h>

enum {
	NAME_WIDTH = 22, /* What the columns leave for a name, at the least. */
	ID_WIDTH = 8,
};

struct tasks_view {
	struct pane pane;
	struct query list, order;
	enum task_order sort;
	bool is_swapped; /* From the grouping that the selection suggests. */
	uint64_t site_key;
	bool lost;              /* The rows have changed under the cursor, */
	struct task_row wanted; /* which was on this one. */
};

/* In the order of the screen. Where room is short, those of higher rank go first. */
static const struct column_look {
	enum task_order figure;
	const char *title, *thread_title;
	enum unit unit;
	int width, rank;
} columns[] = {
	{ TASK_ORDER_TASKS, "tasks", "threads", UNIT_COUNT, 7, 2 },
	{ TASK_ORDER_UNFINISHED, "unfin", "unfin", UNIT_COUNT, 6, 3 },
	{ TASK_ORDER_POLLS, "polls", "runs", UNIT_COUNT, 7, 4 },
	{ TASK_ORDER_BUSY, "busy", "busy", UNIT_NANOSECONDS, 8, 0 },
	{ TASK_ORDER_POLL_P50, "poll p50", "run p50", UNIT_NANOSECONDS, 9, 9 },
	{ TASK_ORDER_POLL_P99, "poll p99", "run p99", UNIT_NANOSECONDS, 9, 7 },
	{ TASK_ORDER_POLL_MAX, "poll max", "run max", UNIT_NANOSECONDS, 9, 1 },
	{ TASK_ORDER_DELAY_P50, "delay p50", "delay p50", UNIT_NANOSECONDS, 10, 11 },
	{ TASK_ORDER_DELAY_P99, "delay p99", "delay p99", UNIT_NANOSECONDS, 10, 10 },
	{ TASK_ORDER_DELAY_MAX, "delay max", "delay max", UNIT_NANOSECONDS, 10, 5 },
	{ TASK_ORDER_SPAWN_DELAY, "to start", "to start", UNIT_NANOSECONDS, 9, 6 },
	{ TASK_ORDER_LIFETIME, "lifetime", "lifetime", UNIT_NANOSECONDS, 9, 8 },
};

static void *
run_list(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	return list_tasks(input->trace, input->selection,
			  *(const enum task_grouping *) input->parameters, progress);
}

static void
free_list(void *list)
{
	task_list_free(list);
}

static size_t
size_of_list(const void *list)
{
	return ((const struct task_list *) list)->rows.count * sizeof(struct task_row);
}

struct ordering {
	size_t count;
	uint32_t *numbers;
};

static void *
run_order(const struct query_input *input, UNUSED struct progress *progress,
	  UNUSED struct error *error)
{
	const struct task_list *list = input->basis;
	struct ordering *ordering = allocate(1, sizeof(*ordering));

	ordering->count = list->rows.count;
	ordering->numbers = order_tasks(list, *(const enum task_order *) input->parameters);
	return ordering;
}

static void
free_order(void *ordering)
{
	free(((struct ordering *) ordering)->numbers);
	free(ordering);
}

static size_t
size_of_order(const void *ordering)
{
	return ((const struct ordering *) ordering)->count * sizeof(uint32_t);
}

static const struct query_type list_query = { run_list, free_list, size_of_list };
static const struct query_type order_query = { run_order, free_order, size_of_order };

static struct tasks_view *
view_of(struct pane *pane)
{
	return (struct tasks_view *) pane;
}

static const struct task_row *
row_at(struct pane *pane, size_t place)
{
	const struct task_list *list = view_of(pane)->list.result;
	const struct ordering *ordering = view_of(pane)->order.result;

	return place < pane->list.count ? &list->rows.items[ordering->numbers[place]] : NULL;
}

static bool
lists_threads(struct pane *pane)
{
	return pane->session->trace->runners.count > 0;
}

static enum task_grouping
grouping_of(struct pane *pane)
{
	bool by_task = pane->session->state.selection.site || lists_threads(pane);

	return by_task != view_of(pane)->is_swapped ? TASKS_BY_TASK : TASKS_BY_SITE;
}

/* To the row that the cursor was on, or from a task to its site. */
static void
return_to_row(struct pane *pane, const struct task_row *wanted)
{
	size_t place = 0;

	while (place < pane->list.count &&
	       (row_at(pane, place)->site != wanted->site ||
		(row_at(pane, place)->id && row_at(pane, place)->id != wanted->id)))
		place++;
	list_go(&pane->list, place < pane->list.count ? place : 0);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct tasks_view *view = view_of(pane);
	const struct tasks_view *was = (const struct tasks_view *) old;

	view->sort = was->sort;
	view->is_swapped = was->is_swapped;
	view->site_key = was->site_key;
	return false;
}

/* The selected task or thread does not narrow the list, so that its neighbours are a key away. */
static void
update(struct pane *pane)
{
	struct tasks_view *view = view_of(pane);
	struct selection selection = pane->session->state.selection;
	uint64_t site_key;

	selection.task = 0;
	if (lists_threads(pane))
		selection.tracks.count = 0;
	site_key = selection_hash(&selection, SELECTION_TASK);
	view->is_swapped &= site_key == view->site_key;
	view->site_key = site_key;
	if (!view->lost && pane->list.count > 0)
		view->wanted = *row_at(pane, pane->list.cursor);

	enum task_grouping grouping = grouping_of(pane);
	uint64_t key =
		selection_hash(&selection, SELECTION_RANGE | SELECTION_TRACKS | SELECTION_TASK);

	view->lost |= pane_ask(pane, &view->list,
			       &(struct question){ &list_query, key, &selection, &grouping,
						   sizeof(grouping), NULL });
	if (view->list.result && !view->list.pending)
		pane_ask(pane, &view->order,
			 &(struct question){ &order_query, 0, NULL, &view->sort, sizeof(view->sort),
					     &view->list });

	const struct ordering *ordering = view->order.result;
	bool is_ready = ordering && view->list.result &&
			!(view->lost && (view->order.pending || view->list.pending));

	pane->list.header = pane->height > 2;
	list_fit(&pane->list, pane->height);
	list_set_count(&pane->list, is_ready ? ordering->count : 0);
	if (is_ready && view->lost)
		return_to_row(pane, &view->wanted);
	view->lost &= !is_ready;
}

static bool
has_column(struct pane *pane, enum task_order figure)
{
	const struct task_list *list = view_of(pane)->list.result;

	if (figure == TASK_ORDER_TASKS)
		return grouping_of(pane) == TASKS_BY_SITE;
	if (figure == TASK_ORDER_UNFINISHED)
		return list->knows_ends;
	return task_row_figure(&list->total, figure) != NONE;
}

/* No row's count is wider than the total. */
static int
column_width(const struct task_list *list, const struct column_look *column)
{
	int64_t total =
		column->unit == UNIT_COUNT ? task_row_figure(&list->total, column->figure) : 0;

	return MAX(column->width, 1 + (int) strlen(format_count((double) total).text));
}

/* Sets the width of each column that there is room for, the sorted one first of all. */
static void
fit_columns(struct pane *pane, int *widths)
{
	struct tasks_view *view = view_of(pane);
	int room = pane->width - NAME_WIDTH - (grouping_of(pane) == TASKS_BY_TASK ? ID_WIDTH : 0);

	for (int rank = -1; rank < (int) COUNT_OF(columns); rank++) {
		for (size_t i = 0; i < COUNT_OF(columns); i++) {
			int width = column_width(view->list.result, &columns[i]);

			if ((columns[i].figure == view->sort ? -1 : columns[i].rank) != rank ||
			    !has_column(pane, columns[i].figure) || (width > room && rank >= 0))
				continue;
			widths[i] = width;
			room -= width;
		}
	}
}

static void
add_name(struct pane *pane, const struct task_row *row, struct buffer *out)
{
	const char *site = trace_text(pane->session->trace, row->site);

	if (row->id)
		buffer_printf(out, "%s %" PRIu64 "%s", lists_threads(pane) ? "thread" : "task",
			      (uint64_t) row->id, *site ? " " : "");
	buffer_add(out, *site || row->id ? site : "(unknown)");
}

static void
row_text(struct pane *pane, size_t place, struct buffer *out)
{
	add_name(pane, row_at(pane, place), out);
}

static struct figure
figure_text(enum unit unit, int64_t value)
{
	return value == NONE ? (struct figure){ "-" } : format_value(unit, (double) value);
}

/* A path gives up its leading folders, since its end says most. */
static void
draw_name(struct pane *pane, const struct canvas *canvas, int x, int y, const struct task_row *row)
{
	bool selected = row->id && row->id == pane->session->state.selection.task;
	unsigned style = selected ? STYLE_ACCENT | STYLE_UNDERLINE : STYLE_PLAIN;
	const char *site = trace_text(pane->session->trace, row->site);
	struct buffer name = { 0 };

	add_name(pane, &(struct task_row){ .id = row->id, .site = row->id ? 0 : row->site }, &name);
	if (row->id || !row->site)
		x = 1 + canvas_name(canvas, x, y, canvas->width - x, style, buffer_text(&name));
	while ((int) strlen(site) > canvas->width - x && strchr(site, '/'))
		site = strchr(site, '/') + 1;
	canvas_name(canvas, x, y, canvas->width - x, row->id ? STYLE_FAINT : style, site);
	buffer_free(&name);
}

static void
draw_row(struct pane *pane, const struct canvas *canvas, const int *widths, size_t place)
{
	const struct task_row *row = row_at(pane, place);
	int x = 1, y = list_line(&pane->list, place);

	for (size_t i = 0; i < COUNT_OF(columns); x += widths[i++]) {
		int64_t value = task_row_figure(row, columns[i].figure);
		unsigned style =
			columns[i].figure == view_of(pane)->sort ? STYLE_FIGURE : STYLE_PLAIN;

		if (widths[i] > 0)
			canvas_right(canvas, x, y, widths[i], value > 0 ? style : STYLE_FAINT,
				     figure_text(columns[i].unit, value).text);
	}
	draw_name(pane, canvas, x + 2, y, row);
}

static const char *
row_kind(struct pane *pane)
{
	if (grouping_of(pane) == TASKS_BY_TASK)
		return lists_threads(pane) ? "thread" : "task";
	return lists_threads(pane) ? "name" : "spawned at";
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	struct tasks_view *view = view_of(pane);
	int widths[COUNT_OF(columns)] = { 0 }, x = 1;

	if (pane->list.count == 0) {
		if (!view->list.pending && !view->order.pending)
			canvas_printf(canvas, 1, 0, STYLE_FAINT, "%s",
				      view->list.result
					      ? "No tasks in this selection; Backspace widens it."
					      : view->list.error.message);
		return;
	}
	fit_columns(pane, widths);
	for (size_t i = 0; pane->list.header && i < COUNT_OF(columns); x += widths[i++])
		if (widths[i] > 0)
			canvas_right(canvas, x, 0, widths[i], STYLE_HEADING,
				     lists_threads(pane) ? columns[i].thread_title
							 : columns[i].title);
	if (pane->list.header)
		canvas_printf(canvas, x + 2, 0, STYLE_HEADING, "%s", row_kind(pane));
	for (size_t place = pane->list.top; place < list_end(&pane->list); place++)
		draw_row(pane, canvas, widths, place);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1);
}

static void
title(struct pane *pane, struct buffer *left, UNUSED struct buffer *right)
{
	buffer_printf(left, "by %s", task_order_names[view_of(pane)->sort]);
}

static void
choose_order(struct pane *pane, const char *name)
{
	struct tasks_view *view = view_of(pane);
	enum task_order order = *name ? task_order_named(name) : (view->sort + 1) % TASK_ORDERS;

	if (order == TASK_ORDERS) {
		session_complain(pane->session, "'%s' is not an order; Tab lists them", name);
		return;
	}
	while (!*name && view->list.result && !has_column(pane, order))
		order = (order + 1) % TASK_ORDERS;
	view->sort = order;
	list_go(&pane->list, 0);
}

static void
choose_grouping(struct pane *pane, const char *name)
{
	if (*name && strcmp(name, "site") != 0 && strcmp(name, "task") != 0)
		session_complain(pane->session, "'%s' is neither site nor task", name);
	else if (!*name || (*name == 't') != (grouping_of(pane) == TASKS_BY_TASK))
		view_of(pane)->is_swapped ^= true;
}

static void
select_row(struct pane *pane, const struct task_row *row)
{
	struct session *session = pane->session;
	const struct task *task = trace_task(session->trace, row->id);

	if (!row->id && (lists_threads(pane) || !row->site)) {
		choose_grouping(pane, "task");
		return;
	}

	struct state next = state_copy(&session->state);

	if (lists_threads(pane)) {
		next.selection.tracks.count = 0;
		array_each (track, &session->trace->tracks)
			if (track->key.id == row->id)
				array_push(&next.selection.tracks, track->key);
	} else if (task) {
		next.selection.task = next.scope.task = task->id;
		state_frame(&next, session->trace,
			    (struct range){ task->spawned,
					    task->ended == NONE ? INT64_MAX : task->ended });
	} else {
		free(next.scope.site);
		next.scope.site = copy_string(trace_text(session->trace, row->site));
		next.scope.task = 0;
		state_follow_scope(&next);
	}
	session_commit(session, &next);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	if (request->action == ACTION_SORT)
		choose_order(pane, request->argument);
	else if (request->action == ACTION_KIND)
		choose_grouping(pane, request->argument);
	else if (request->action == ACTION_SELECT && pane->list.count > 0)
		select_row(pane, row_at(pane, pane->list.cursor));
	else
		return REACTION_IGNORED;
	return REACTION_DONE;
}

static void
complete(UNUSED struct pane *pane, enum action action, struct completions *completions)
{
	for (size_t i = 0; action == ACTION_SORT && i < TASK_ORDERS; i++)
		completions_add(completions, task_order_names[i]);
	if (action == ACTION_KIND) {
		completions_add(completions, "site");
		completions_add(completions, "task");
	}
}

static const char *
hints(struct pane *pane)
{
	if (pane->session->state.selection.task &&
	    trace_metric(pane->session->trace, TASK_TIME_METRIC))
		return ":metric " TASK_TIME_METRIC " for its stacks  Backspace widen";
	return grouping_of(pane) == TASKS_BY_SITE ? "Enter its tasks  s sort  f by task  K figures"
						  : "Enter select  s sort  f by site  K figures";
}

static void
add_spread(struct buffer *out, const struct spread *spread)
{
	if (spread->count > 0)
		buffer_printf(out, ": p50 %s, p99 %s, max %s", format_duration(spread->p50).text,
			      format_duration(spread->p99).text, format_duration(spread->max).text);
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct task_row *row = row_at(pane, pane->list.cursor);

	if (!row)
		return;
	buffer_printf(out, "Wake delay, known for %s of %s %s",
		      format_count((double) row->delays.count).text,
		      format_count((double) MAX(row->polls.count, row->delays.count)).text,
		      lists_threads(pane) ? "runs" : "polls");
	add_spread(out, &row->delays);
	buffer_add(out, ".");
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct task_row *row = row_at(pane, pane->list.cursor);

	if (!row)
		return;
	add_name(pane, row, out);
	buffer_add(out, "\n\n");
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		if (has_column(pane, columns[i].figure))
			buffer_printf(out, "%-12s%s\n",
				      lists_threads(pane) ? columns[i].thread_title
							  : columns[i].title,
				      figure_text(columns[i].unit,
						  task_row_figure(row, columns[i].figure))
					      .text);
	buffer_add(out, "\n");
	detail(pane, out);
	buffer_add(out, "\n\"unfin\" counts the tasks still alive when the trace ends.\n"
			"\"to start\" is the longest wait for a first poll.\n"
			"A site's lifetime is the median. Percentiles are within 2%.\n");
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	if (pane->list.count > 0)
		row_text(pane, pane->list.cursor, out);
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct tasks_view *view = view_of(pane);

	if (view->is_swapped)
		recipe_add(recipe, "kind %s", grouping_of(pane) == TASKS_BY_TASK ? "task" : "site");
	if (view->sort != 0)
		recipe_add(recipe, "sort %s", task_order_names[view->sort]);
	recipe->at_home = pane->list.cursor == 0 && !pane->session->state.selection.task;
}

const struct pane_type tasks_pane = {
	.name = "Tasks",
	.slot = SLOT_VIEWS,
	.groups = GROUP_LIST,
	.size = sizeof(struct tasks_view),
	.applies = trace_has_tasks,
	.inherit = inherit,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.save = save,
	.complete = complete,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = symbol,
	.symbol = symbol,
	.row_text = row_text,
};
