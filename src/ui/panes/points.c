/* The points of interest, as a quickfix list. It follows the scope that the user set, not the
 * selection, so going to a point leaves the list as it is. */
#include "ui/panes/points.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/hash.h"
#include "base/text.h"
#include "ui/recipe.h"

enum {
	FIRST_LIMIT = 500,
	LIMIT_GROWTH = 4,
	LOOK_AHEAD = 100, /* More rows are asked for when the cursor is this near the last. */
};

static const char stalls_name[] = "stalls", incidents_name[] = "incidents";
static const char *const order_names[] = {
	[POINTS_WORST_FIRST] = "worst",
	[POINTS_BY_TIME] = "time",
};

static bool
applies(const struct trace *trace)
{
	return trace->start < trace->end;
}

static bool
suits(const struct session *session)
{
	return trace_has_points(session->trace, session->settings);
}

static void
init(struct pane *pane)
{
	((struct points *) pane)->choice.kind = LIST_INCIDENTS;
}

static void
free_points(struct pane *pane)
{
	array_free(&((struct points *) pane)->lines);
	map_free(&((struct points *) pane)->opened);
}

/* The same in any load of the trace. */
static uint64_t
point_key(const struct point *point)
{
	return hash_mix(hash_mix((uintptr_t) point->kind, (uint64_t) point->range.start),
			(uint64_t) point->task);
}

/* How many lines an incident starts out with below its own. */
static size_t
lines_inherited(const struct points *self, const struct incident *incident)
{
	array_each (point, &incident->points)
		if (self->opened.count > 0 && map_get(&self->opened, point_key(point)))
			return incident->points.count;
	return 0;
}

static void
start_on_listing(struct points *self)
{
	struct pane *pane = &self->pane;
	const struct points_listing *listing = points_listing(pane);
	size_t cursor = 0;

	self->lines.count = 0;
	for (size_t head = 0; listing && head < listing->list->rows.count; head++) {
		size_t children =
			listing->incidents
				? lines_inherited(self, &listing->incidents->incidents.items[head])
				: 0;

		for (size_t child = 0; child <= children; child++)
			array_push(&self->lines, (struct points_line){ head, child });
	}
	map_free(&self->opened);
	list_set_count(&pane->list, self->lines.count);
	for (size_t row = 0; self->anchor.kind && row < pane->list.count; row++)
		if (point_compare(points_point(pane, row), &self->anchor, POINTS_BY_TIME) == 0)
			cursor = row;
	list_go(&pane->list, cursor);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct points *self = (struct points *) pane;
	const struct points *was = (const struct points *) old;

	self->choice = was->choice;
	self->key = was->key;
	self->visited = was->visited;
	for (size_t row = 0; row < old->list.count; row++)
		if (points_is_open(old, row))
			map_put(&self->opened, point_key(points_point(old, row)), 1);
	return false;
}

static uint64_t
row_key(struct pane *pane, size_t row)
{
	return hash_mix(point_key(points_point(pane, row)), points_incident(pane, row) != NULL);
}

static void
update(struct pane *pane)
{
	struct points *self = (struct points *) pane;
	const struct selection *scope = &pane->session->state.scope;
	const struct points_listing *listing = points_listing(pane);
	struct settings settings = *pane->session->settings;

	settings.time = TIME_RELATIVE; /* The rows do not depend on it. */

	uint64_t key = hash_mix(selection_hash(scope, POINT_SELECTION), settings_hash(&settings));

	key = hash_mix(hash_mix(key, self->choice.kind), self->choice.order);
	if (key != self->key) {
		self->key = key;
		self->choice.limit = FIRST_LIMIT;
		self->anchor.kind = NULL;
		self->visited = false;
	} else if (listing && listing->list->more && !self->query.pending &&
		   pane->list.cursor + LOOK_AHEAD >= self->choice.limit) {
		self->choice.limit *= LIMIT_GROWTH;
		self->anchor = *points_point(pane, pane->list.cursor);
	}
	if (pane_ask(pane, &self->query,
		     &(struct question){ &points_query, key, scope, &self->choice,
					 sizeof(self->choice), NULL }))
		start_on_listing(self);
}

static int
wanted_height(struct pane *pane)
{
	return (int) CLAMP(pane->list.count, 1, FIRST_LIMIT);
}

/* As the report counts them, which has leaks among its health checks. */
static void
add_alarms(const struct points_listing *listing, const char *dot, struct buffer *out)
{
	size_t start = out->size;

	add_tally(out, start, listing->alarms, "incident");
	add_tally(out, start, listing->leaks, "leak");
	buffer_printf(out, "%s %s ", out->size > start ? "" : "no alarm", dot);
}

static void
title(struct pane *pane, struct buffer *left, UNUSED struct buffer *right)
{
	const struct points *self = (const struct points *) pane;
	const char *dot = glyph_text(pane->session->ascii, GLYPH_SEPARATOR);
	const struct points_listing *listing = points_listing(pane);
	bool by_time = self->choice.order == POINTS_BY_TIME;

	if (self->choice.kind != LIST_INCIDENTS)
		buffer_printf(left, "%s %s ",
			      self->choice.kind == LIST_STALLS
				      ? stalls_name
				      : point_kinds[self->choice.kind].name,
			      dot);
	else if (listing && listing->incidents)
		add_alarms(listing, dot, left);
	buffer_add(left, by_time ? "in time order" : "worst first");
	if (listing && listing->list->more)
		buffer_printf(left, " %s the %s %s", dot, by_time ? "first" : "worst",
			      format_count((double) pane->list.count).text);
	if (listing && listing->incidents && listing->incidents->floor > 0)
		buffer_printf(left, " %s some under %s uncounted", dot,
			      format_duration(listing->incidents->floor).text);
	array_each (filter, &pane->session->state.scope.filters)
		buffer_printf(left, " %s &%s%s", dot, filter->drop ? "!" : "", filter->pattern);
}

static void
draw_empty(struct points *self, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	const struct selection everything = selection_everything();
	bool merged = self->choice.kind >= POINT_KINDS;
	bool narrowed = selection_hash(&session->state.scope, POINT_SELECTION) !=
			selection_hash(&everything, POINT_SELECTION);
	size_t usual = trace_is_scheduled(session->trace)  ? POINT_LONG_POLL
		       : trace_is_switched(session->trace) ? POINT_LONG_WAIT
							   : POINT_LONG_TASK;
	const char *name = point_kinds[merged ? usual : self->choice.kind].name;

	if (self->query.pending)
		return;
	if (!self->query.result)
		canvas_printf(canvas, 2, 0, STYLE_ALERT, "%s", self->query.error.message);
	else if (narrowed)
		canvas_printf(canvas, 2, 0, STYLE_FAINT,
			      "No %s in this selection: u undoes, Backspace widens.",
			      merged ? "stalls" : name);
	else if (!merged && point_kinds[self->choice.kind].derive && !setting_find(name))
		canvas_printf(canvas, 2, 0, STYLE_FAINT,
			      "None was recorded: f lists another kind.");
	else
		canvas_printf(
			canvas, 2, 0, STYLE_FAINT,
			"No %s over the threshold: f lists another kind, :set %s= changes it.",
			merged ? "stalls" : "points", name);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	if (pane->list.count == 0)
		draw_empty((struct points *) pane, canvas);
	else
		points_draw_rows(pane, canvas);
}

static void
topic(struct pane *pane, struct topic *topic)
{
	const struct point *point = points_point(pane, pane->list.cursor);
	const struct trace *trace = pane->session->trace;

	if (point && point->place)
		*topic = topic_of_event(trace, point_event(trace, point));
}

static enum reaction
go(struct points *self)
{
	struct session *session = self->pane.session;
	const struct point *point = points_point(&self->pane, self->pane.list.cursor);
	const struct incident *incident = points_incident(&self->pane, self->pane.list.cursor);

	if (!point) {
		session_complain(session, "There is no point to go to");
		return REACTION_DONE;
	}

	struct point_context context = points_context(&self->pane);
	struct state next = state_copy(&session->state);
	struct topic about = { 0 };

	if (point->place)
		state_follow_scope(&next);
	if (incident)
		incident_select(&context, incident, &next.selection);
	else
		point_select(&context, point, &next.selection);
	next.cursor = point->range.start;
	state_frame(&next, session->trace, selection_range(&next.selection, session->trace));
	if (point->place) {
		topic(&self->pane, &about);
		pane_visit(&self->pane, &next, &source_pane, &about);
	} else {
		session_commit(session, &next);
	}
	/* Tasks that pile up are idle, so samples say nothing of them. */
	if (point->kind == &point_kinds[POINT_TASK_LEAK])
		session->wanted_view = &tasks_pane;
	self->visited = true;
	return REACTION_SHOW_VIEW;
}

/* The first step goes to the row under the cursor, which would otherwise be skipped. */
static enum reaction
step(struct points *self, bool forward, size_t count)
{
	struct list *list = &self->pane.list;
	size_t room = forward ? list->count - 1 - list->cursor : list->cursor;

	if (list->count == 0)
		return go(self);
	count -= !self->visited;
	if (count > 0 && room == 0) {
		session_complain(self->pane.session, "This is the %s point",
				 forward ? "last" : "first");
		return REACTION_DONE;
	}
	list_go(list, forward ? list->cursor + MIN(count, room) : list->cursor - MIN(count, room));
	return go(self);
}

static void
choose_kind(struct points *self, const char *name)
{
	struct error error;
	const struct point_kind *kind;

	if (!*name)
		session_ask(self->pane.session, "kind ");
	else if (strcmp(name, stalls_name) == 0)
		self->choice.kind = LIST_STALLS;
	else if (strcmp(name, incidents_name) == 0)
		self->choice.kind = LIST_INCIDENTS;
	else if ((kind = point_kind_named(name, &error)))
		self->choice.kind = (size_t) (kind - point_kinds);
	else
		session_complain(self->pane.session, "%s", error.message);
}

static void
choose_order(struct points *self, const char *name)
{
	size_t order = 0;

	while (order < COUNT_OF(order_names) && strcmp(name, order_names[order]) != 0)
		order++;
	if (!*name)
		self->choice.order = (self->choice.order + 1) % COUNT_OF(order_names);
	else if (order < COUNT_OF(order_names))
		self->choice.order = order;
	else
		session_complain(self->pane.session, "The orders are worst and time");
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct points *self = (struct points *) pane;

	switch (request->action) {
	case ACTION_SELECT:
		return go(self);
	case ACTION_NEXT_POINT:
	case ACTION_PREVIOUS_POINT:
		return step(self, request->action == ACTION_NEXT_POINT, (size_t) request->count);
	case ACTION_PLACE:
		return points_restore(self, request);
	case ACTION_KIND:
		choose_kind(self, request->argument);
		return REACTION_DONE;
	case ACTION_SORT:
		choose_order(self, request->argument);
		return REACTION_DONE;
	default:
		return points_open_or_close(self, request->action);
	}
}

static void
complete(UNUSED struct pane *pane, enum action action, struct completions *completions)
{
	if (action == ACTION_KIND) {
		completions_add(completions, incidents_name);
		completions_add(completions, stalls_name);
		for (size_t i = 0; i < POINT_KINDS; i++)
			completions_add(completions, point_kinds[i].name);
	}
	for (size_t i = 0; action == ACTION_SORT && i < COUNT_OF(order_names); i++)
		completions_add(completions, order_names[i]);
}

static const char *
hints(struct pane *pane)
{
	if (((struct points *) pane)->choice.kind == LIST_INCIDENTS)
		return "Enter go there  l open  f kind  s sort";
	return "Enter go there  f kind  s sort";
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct points_choice *choice = &((struct points *) pane)->choice;

	if (choice->kind != LIST_INCIDENTS)
		recipe_add(recipe, "kind %s",
			   choice->kind == LIST_STALLS ? stalls_name
						       : point_kinds[choice->kind].name);
	if (choice->order != POINTS_WORST_FIRST)
		recipe_add(recipe, "sort %s", order_names[choice->order]);
	points_save((struct points *) pane, recipe);
}

const struct pane_type points_pane = {
	.name = "Points of interest",
	.slot = SLOT_POINTS,
	.groups = GROUP_LIST,
	.opens_rows = true,
	.size = sizeof(struct points),
	.applies = applies,
	.suits = suits,
	.init = init,
	.free = free_points,
	.inherit = inherit,
	.row_key = row_key,
	.update = update,
	.wanted_height = wanted_height,
	.title = title,
	.draw = draw,
	.act = act,
	.save = save,
	.complete = complete,
	.hints = hints,
	.detail = points_detail,
	.details = points_details,
	.point = points_cursor_point,
	.copy = points_copy,
	.symbol = points_symbol,
	.topic = topic,
	.row_text = points_row_text,
	.filter = pane_filter_rows,
};
