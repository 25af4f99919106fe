/* The Events view: markers and custom events, listed or grouped by a field. Its filters and its
 * grouping are part of the state, so going into a group is a step that undo takes back. */
#include "ui/panes/events.h"

#include "analysis/event_filter.h"
#include "analysis/settings.h"
#include "base/text.h"

static const char no_grouping[] = "none";

static void *
run_list(const struct query_input *input, struct progress *progress, struct error *error)
{
	const enum event_order *order = input->parameters;

	return event_list_new(
		&(struct event_request){ input->trace, input->selection, *order, progress }, error);
}

static size_t
list_size(const void *result)
{
	return ((const struct event_list *) result)->count * sizeof(struct event);
}

/* The parameters are the order, as a digit, and then the field. */
static void *
run_groups(const struct query_input *input, struct progress *progress, struct error *error)
{
	const char *text = input->parameters;
	struct event_request request = { input->trace, input->selection,
					 (enum event_order)(*text - '0'), progress };

	return event_groups_new(&request, text + 1, error);
}

static void
free_groups(void *result)
{
	event_groups_free(result);
}

static size_t
groups_size(const void *result)
{
	return ((const struct event_groups *) result)->rows.count * sizeof(struct event_group);
}

static const struct query_type list_query = { run_list, free, list_size };
static const struct query_type groups_query = { run_groups, free_groups, groups_size };

const struct event_groups *
shown_groups(const struct events *self)
{
	return self->pane.session->state.event_group ? self->groups.result : NULL;
}

const struct event_list *
shown_events(const struct events *self)
{
	return self->pane.session->state.event_group ? NULL : self->list.result;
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
	pane->session->events_view = self;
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

static bool
ask(struct events *self)
{
	const struct state *state = &self->pane.session->state;
	struct selection selection = self->basis; /* Both lend what they own. */
	char *text = state->event_group
			     ? format_string("%d%s", (int) self->order, state->event_group)
			     : NULL;

	selection.filters = state->event_rows.filters;

	uint64_t key = selection_hash(&selection, EVENT_SELECTION);
	bool changed =
		text ? pane_ask(&self->pane, &self->groups,
				&(struct question){ &groups_query, key, &selection, text,
						    strlen(text) + 1, NULL })
		     : pane_ask(&self->pane, &self->list,
				&(struct question){ &list_query, key, &selection, &self->order,
						    sizeof(self->order), NULL });

	changed |= self->grouped != (text != NULL);
	self->grouped = text;
	free(text);
	return changed;
}

static void
update(struct pane *pane)
{
	struct events *self = (struct events *) pane;

	follow_selection(self);
	if (!ask(self))
		return;
	list_set_count(&pane->list, shown_groups(self)   ? shown_groups(self)->rows.count
				    : shown_events(self) ? shown_events(self)->count
							 : 0);
	list_go(&pane->list, former_row(self));
	measure_events(self);
}

static void
title(struct pane *pane, UNUSED struct buffer *left, struct buffer *right)
{
	const struct events *self = (const struct events *) pane;
	const char *group = pane->session->state.event_group;

	if (group)
		buffer_printf(right, "by %s", group);
	else
		buffer_add(right, self->order == EVENTS_BY_TIME ? "by time" : "longest first");
}

static void
set_grouping(struct state *state, const char *field)
{
	free(state->event_group);
	state->event_group = copy_string(field);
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
	array_push(&next.event_rows.filters,
		   (struct filter){
			   .pattern = format_string("%s=%s", next.event_group, self->entered) });
	set_grouping(&next, NULL);
	session_commit(session, &next);
}

/* Drops the newest filter and, if it chose one value of a field, shows the others again. */
static bool
leave_group(struct events *self)
{
	struct session *session = self->pane.session;

	if (session->state.event_rows.filters.count == 0)
		return false;

	struct state next = state_copy(&session->state);
	char *pattern = next.event_rows.filters.items[--next.event_rows.filters.count].pattern;
	char *field = filter_field(session->trace, pattern);

	if (field && pattern[strlen(field)] == '=') {
		set_grouping(&next, field);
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
choose_grouping(struct session *session, const char *field)
{
	struct error error;
	bool none = strcmp(field, no_grouping) == 0;

	if (!*field) {
		session_ask(session, "kind ");
	} else if (none || check_field(session->trace, field, &error)) {
		struct state next = state_copy(&session->state);

		set_grouping(&next, none ? NULL : field);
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
		choose_grouping(pane->session, request->argument);
		return REACTION_DONE;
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
		completions_add(completions, pane->session->state.event_group ? "count" : "time");
		completions_add(completions, "duration");
	}
}

static const char *
hints(struct pane *pane)
{
	const struct state *state = &pane->session->state;

	if (state->event_group)
		return "Enter list these  f group  s sort  & filter";
	return state->event_rows.filters.count > 0 ? "Enter go there  h back  f group  s sort"
						   : "Enter go there  f group  s sort  & filter";
}

static void
filter(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = state_copy(&pane->session->state);

	add_filter(&next.event_rows, pattern, drop);
	session_commit(pane->session, &next);
}

/* The timeline is drawn first, and asks here which event to mark. */
const struct event *
current_event(const struct session *session)
{
	const struct events *self = session->events_view;

	return self && self->pane.focused ? cursor_event(self) : NULL;
}

const struct pane_type events_pane = {
	.name = "Events",
	.slot = SLOT_VIEWS,
	.groups = GROUP_LIST,
	.size = sizeof(struct events),
	.applies = trace_has_events,
	.init = init,
	.free = release,
	.update = update,
	.title = title,
	.draw = draw_events,
	.act = act,
	.complete = complete,
	.hints = hints,
	.detail = events_detail,
	.details = events_details,
	.copy = events_copy,
	.symbol = events_symbol,
	.row_text = events_row_text,
	.filter = filter,
};
