/* The Events view: markers and custom events, listed or grouped by a field. Its filters and its
 * grouping are part of the state, so going into a group is a step that undo takes back. */
#include "ui/panes/events.h"

#include "analysis/event_filter.h"
#include "analysis/event_roles.h"
#include "analysis/settings.h"
#include "base/text.h"
#include "model/vm.h"
#include "ui/recipe.h"

static const char no_grouping[] = "none";

static const char *
grouping(const struct events *self)
{
	return self->pane.session->state.event_group[self->role];
}

/* These go by what the cursor indexes, not by the state: the timeline asks before update(). */
const struct event_groups *
shown_groups(const struct events *self)
{
	return self->grouped ? self->groups.result : NULL;
}

const struct event_list *
shown_events(const struct events *self)
{
	return self->grouped ? NULL : self->list.result;
}

const struct event *
cursor_event(const struct events *self)
{
	const struct event_list *list = shown_events(self);

	return list && list->count > 0 ? &list->events[self->pane.list.cursor] : NULL;
}

const struct event_group *
cursor_group(const struct events *self)
{
	const struct event_groups *groups = shown_groups(self);

	return groups && groups->rows.count > 0 ? &groups->rows.items[self->pane.list.cursor]
						: NULL;
}

static uint64_t
place_hash(const struct selection *selection)
{
	return selection_hash(selection, EVENT_SELECTION & ~SELECTION_FILTERS);
}

static void
init(struct pane *pane)
{
	struct events *self = (struct events *) pane;

	self->basis = selection_everything();
	while (event_views[self->role].type != pane->type)
		self->role++;
	free(pane->session->state.event_group[self->role]);
	pane->session->state.event_group[self->role] = copy_string(event_views[self->role].group);
	pane->list.header = 1;
}

static void
release(struct pane *pane)
{
	struct events *self = (struct events *) pane;

	selection_free(&self->basis);
	free(self->entered);
	map_free(&self->visited);
}

/* Going to an event changes the selection, but must not empty the list that it came from. */
static void
follow_selection(struct events *self)
{
	const struct state *state = &self->pane.session->state;
	uint64_t place = place_hash(&state->selection);

	if (map_get(&self->visited, place) || place == place_hash(&self->basis))
		return;
	selection_free(&self->basis);
	self->basis = selection_copy(&state->selection);
	map_free(&self->visited);
	self->visited = (struct map){ 0 };
}

/* As if the selection had come from going to one of the scope's events. */
static void
list_the_scope(struct events *self)
{
	const struct state *state = &self->pane.session->state;

	selection_free(&self->basis);
	self->basis = selection_copy(&state->scope);
	map_put(&self->visited, place_hash(&state->selection), 1);
}

static size_t
entered_row(const struct events *self, const struct event_groups *groups)
{
	struct buffer text = { 0 };
	size_t row = 0;

	for (; row < groups->rows.count; row++) {
		buffer_truncate(&text, 0);
		event_group_exact_text(self->pane.session->trace, groups, &groups->rows.items[row],
				       &text);
		if (strcmp(buffer_text(&text), self->entered) == 0)
			break;
	}
	buffer_free(&text);
	return row < groups->rows.count ? row : 0;
}

/* Finds the row that the cursor was on: the group that was gone into, or the same event. */
static size_t
former_row(const struct events *self)
{
	const struct event_groups *groups = shown_groups(self);
	const struct event_list *list = shown_events(self);

	if (groups && self->entered)
		return entered_row(self, groups);
	for (size_t row = 0; list && self->has_anchor && row < list->count; row++)
		if (list->events[row].row == self->anchor.row &&
		    list->events[row].type == self->anchor.type)
			return row;
	return 0;
}

static void
take_result(struct events *self)
{
	struct pane *pane = &self->pane;

	list_set_count(&pane->list, shown_groups(self)   ? shown_groups(self)->rows.count
				    : shown_events(self) ? shown_events(self)->count
							 : 0);
	list_go(&pane->list, former_row(self));
	measure_events(self);
	plan_columns(self);
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	struct events *self = (struct events *) pane;
	const struct events *was = (const struct events *) old;
	char **group = &pane->session->state.event_group[self->role];
	uint64_t place = place_hash(&pane->session->state.selection);

	free(*group);
	*group = copy_string(old->session->state.event_group[self->role]);
	self->order = was->order;
	self->basis = selection_copy(&was->basis);
	if (map_get(&was->visited, place))
		map_put(&self->visited, place, 1);
	return false;
}

static void
update(struct pane *pane)
{
	struct events *self = (struct events *) pane;
	const struct visit *visit;

	pane->session->events_view = self;
	follow_selection(self);
	if (ask_events(self))
		take_result(self);
	if (!(self->grouped ? &self->groups : &self->list)->pending && (visit = pane_arrival(pane)))
		list_go(&pane->list, visit->row);
}

static void
title(struct pane *pane, struct buffer *left, struct buffer *right)
{
	const struct events *self = (const struct events *) pane;
	const char *group = grouping(self);

	/* The general view's filters are in the header, since the timeline follows them. */
	if (self->role != ROLE_NONE)
		array_each (filter, &pane->session->state.event_rows[self->role].filters)
			buffer_printf(left, "%s&%s%s", left->size > 0 ? " " : "",
				      filter->drop ? "!" : "", filter->pattern);
	if (group)
		buffer_printf(right, "by %s", group);
	else
		buffer_add(right, self->order == EVENTS_BY_TIME ? "by time" : "longest first");
}

static void
set_grouping(const struct events *self, struct state *state, const char *field)
{
	free(state->event_group[self->role]);
	state->event_group[self->role] = copy_string(field);
}

static void
enter_group(struct events *self, const struct event_group *group)
{
	struct session *session = self->pane.session;
	struct state next = state_copy(&session->state);
	struct buffer text = { 0 };

	event_group_exact_text(session->trace, shown_groups(self), group, &text);
	free(self->entered);
	self->entered = copy_string(buffer_text(&text));
	buffer_free(&text);
	self->has_anchor = false;
	array_push(&next.event_rows[self->role].filters,
		   (struct filter){
			   .pattern = format_string("%s=%s", grouping(self), self->entered) });
	set_grouping(self, &next, NULL);
	session_commit(session, &next);
}

/* Drops the newest filter and, if it chose one value of a field, shows the others again. */
static bool
leave_group(struct events *self)
{
	struct session *session = self->pane.session;

	if (session->state.event_rows[self->role].filters.count == 0)
		return false;

	struct state next = state_copy(&session->state);
	char *pattern = next.event_rows[self->role]
				.filters.items[--next.event_rows[self->role].filters.count]
				.pattern;
	char *field = filter_field(session->trace, pattern);

	if (field && pattern[strlen(field)] == '=') {
		set_grouping(self, &next, field);
		free(self->entered);
		self->entered = copy_string(pattern + strlen(field) + 1);
	}
	session_commit(session, &next);
	free(field);
	free(pattern);
	return true;
}

static void
go_to_event(struct events *self, struct event event)
{
	struct session *session = self->pane.session;
	struct state next = state_copy(&session->state);

	event_select(session->trace, event, &next.selection);
	next.cursor = next.selection.range.start;
	/* Framing an instant would leave nothing else in view. */
	if (next.selection.range.start < next.selection.range.end)
		state_frame(&next, session->trace, next.selection.range);
	else if (next.cursor < next.window.start || next.cursor > next.window.end)
		next.window = (struct range){ session->trace->start, session->trace->end };
	map_put(&self->visited, place_hash(&next.selection), 1);
	session_commit(session, &next);
}

static void
forget_group(struct events *self)
{
	free(self->entered);
	self->entered = NULL;
}

static void
choose_grouping(struct events *self, const char *field)
{
	struct session *session = self->pane.session;
	struct error error;
	bool none = strcmp(field, no_grouping) == 0;

	if (!*field) {
		session_ask(session, "kind ");
	} else if (none || check_field(session->trace, field, &error)) {
		struct state next = state_copy(&session->state);

		set_grouping(self, &next, none ? NULL : field);
		session_commit(session, &next);
	} else {
		session_complain(session, "%s", error.message);
	}
}

static void
choose_order(struct events *self, const char *name)
{
	struct error error;

	if (!*name)
		self->order = self->order == EVENTS_BY_TIME ? EVENTS_BY_DURATION : EVENTS_BY_TIME;
	else if (!event_order_named(name, &self->order, &error))
		session_complain(self->pane.session, "%s", error.message);
	self->has_anchor = false;
	forget_group(self);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct events *self = (struct events *) pane;
	const struct state *state = &pane->session->state;

	switch (request->action) {
	case ACTION_SELECT:
	case ACTION_RIGHT:
		if (cursor_group(self))
			enter_group(self, cursor_group(self));
		else if (cursor_event(self) && request->action == ACTION_SELECT)
			go_to_event(self, *cursor_event(self));
		return REACTION_DONE;
	case ACTION_WIDEN:
		if (place_hash(&state->selection) != place_hash(&state->scope))
			return REACTION_IGNORED;
		return leave_group(self) ? REACTION_DONE : REACTION_IGNORED;
	case ACTION_LEFT:
		leave_group(self);
		return REACTION_DONE;
	case ACTION_KIND:
		forget_group(self);
		choose_grouping(self, request->argument);
		return REACTION_DONE;
	case ACTION_PLACE:
		if (place_word(request, 's'))
			list_the_scope(self);
		return REACTION_IGNORED;
	case ACTION_SORT:
		choose_order(self, request->argument);
		return REACTION_DONE;
	default:
		return REACTION_IGNORED;
	}
}

static void
offer_field(void *context, const char *name)
{
	completions_add(context, name);
}

static void
complete(struct pane *pane, enum action action, struct completions *completions)
{
	if (action == ACTION_KIND) {
		completions_add(completions, no_grouping);
		each_field_name(pane->session->trace, offer_field, completions);
	} else if (action == ACTION_SORT) {
		completions_add(completions, grouping((struct events *) pane) ? "count" : "time");
		completions_add(completions, "duration");
	}
}

static const char *
hints(struct pane *pane)
{
	const struct events *self = (const struct events *) pane;
	const struct state *state = &pane->session->state;

	if (self->role != ROLE_NONE)
		return grouping(self) ? "Enter list these  gd source  f group  & filter"
				      : "gd source  gc code  gh map  h back  f group";
	if (grouping(self))
		return "Enter list these  f group  s sort  & filter";
	return state->event_rows[self->role].filters.count > 0
		       ? "Enter go there  h back  f group  s sort"
		       : "Enter go there  f group  s sort  & filter";
}

static void
filter(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = state_copy(&pane->session->state);

	add_filter(&next.event_rows[((struct events *) pane)->role], pattern, drop);
	session_commit(pane->session, &next);
}

/* The timeline is drawn first, and asks here which event to mark. */
const struct event *
current_event(const struct session *session)
{
	const struct events *self = session->events_view;

	return self && self->pane.focused ? cursor_event(self) : NULL;
}

static void
topic(struct pane *pane, struct topic *topic)
{
	const struct events *self = (const struct events *) pane;
	const struct event *event =
		cursor_group(self) ? &cursor_group(self)->worst : cursor_event(self);

	if (event)
		*topic = topic_of_event(pane->session->trace, *event);
}

static bool
has_general(const struct trace *trace)
{
	array_each (type, &trace->event_types)
		if (!type->is_span && !role_has_view(type->role) && type->rows.count > 0)
			return true;
	return false;
}

static bool
has_role(const struct trace *trace, enum event_role role)
{
	return trace_role_type(trace, role) && trace_role_type(trace, role)->rows.count > 0;
}

static bool
has_deopts(const struct trace *trace)
{
	return has_role(trace, ROLE_DEOPT);
}

static bool
has_caches(const struct trace *trace)
{
	return has_role(trace, ROLE_CACHE);
}

static bool
has_code(const struct trace *trace)
{
	return has_role(trace, ROLE_CODE);
}

static bool
has_maps(const struct trace *trace)
{
	return has_role(trace, ROLE_MAP);
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct events *self = (const struct events *) pane;
	const char *group = grouping(self) ? grouping(self) : no_grouping;
	const char *usual = event_views[self->role].group;

	if (strcmp(group, usual ? usual : no_grouping) != 0)
		recipe_add(recipe, "kind %s", group);
	if (self->order != EVENTS_BY_TIME)
		recipe_add(recipe, "sort duration");
	if (place_hash(&self->basis) != place_hash(&pane->session->state.selection))
		recipe_add(recipe, "place s");
}

#define EVENTS_PANE(tab, test)                                                                   \
	{                                                                                        \
		.name = (tab), .slot = SLOT_VIEWS, .groups = GROUP_LIST,                         \
		.size = sizeof(struct events), .applies = (test), .init = init, .free = release, \
		.inherit = inherit, .update = update, .title = title, .draw = draw_events,       \
		.act = act, .save = save, .complete = complete, .hints = hints,                  \
		.detail = events_detail, .details = events_details, .copy = events_copy,         \
		.symbol = events_symbol, .topic = topic, .row_text = events_row_text,            \
		.filter = filter,                                                                \
	}

const struct pane_type events_pane = EVENTS_PANE("Events", has_general);
const struct pane_type deopts_pane = EVENTS_PANE("Deopts", has_deopts);
const struct pane_type caches_pane = EVENTS_PANE("ICs", has_caches);
const struct pane_type code_pane = EVENTS_PANE("Code", has_code);
const struct pane_type map_list_pane = EVENTS_PANE("Map list", has_maps);
