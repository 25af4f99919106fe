/* What the Events view asks the query threads. */
#include "ui/panes/events.h"

#include "analysis/event_roles.h"
#include "model/vm.h"

/* The parameters are the order and the role, a digit each, and then any field. */
static struct event_request
request_of(const struct query_input *input, const struct progress *progress)
{
	const char *text = input->parameters;
	enum event_role role = (enum event_role)(text[1] - '0');

	return (struct event_request){ input->trace,
				       input->selection,
				       (enum event_order)(text[0] - '0'),
				       progress,
				       role == ROLE_NONE ? NULL
							 : trace_role_type(input->trace, role),
				       true,
				       false };
}

static void *
run_list(const struct query_input *input, struct progress *progress, struct error *error)
{
	struct event_request request = request_of(input, progress);

	return event_list_new(&request, error);
}

static size_t
list_size(const void *result)
{
	return ((const struct event_list *) result)->count * sizeof(struct event);
}

static void *
run_groups(const struct query_input *input, struct progress *progress, struct error *error)
{
	struct event_request request = request_of(input, progress);

	return event_groups_new(&request, (const char *) input->parameters + 2, error);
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

bool
ask_events(struct events *self)
{
	const struct state *state = &self->pane.session->state;
	struct selection selection = self->basis; /* Both lend what they own. */
	const char *group = state->event_group[self->role];
	char *text =
		format_string("%d%d%s", (int) self->order, (int) self->role, group ? group : "");

	selection.filters = state->event_rows[self->role].filters;

	uint64_t key = selection_hash(&selection, EVENT_SELECTION);
	bool changed = pane_ask(&self->pane, group ? &self->groups : &self->list,
				&(struct question){ group ? &groups_query : &list_query, key,
						    &selection, text, strlen(text) + 1, NULL });

	changed |= self->grouped != (group != NULL);
	self->grouped = group;
	free(text);
	return changed;
}
