#include "ui/related.h"

static const struct destination {
	enum action action;
	const char *view;
	const char *no_view, *no_topic;
} destinations[] = {
	{ ACTION_SOURCE, "Source", "This trace has no line numbers.", "This has no source line." },
	{ ACTION_FUNCTION, "Functions", "This trace has no samples.", "This is in no function." },
	{ ACTION_CODE, "Disassembly", "This trace has no compiled code.", "This has no code." },
	{ ACTION_HIDDEN_CLASS, "Maps", "This trace has no maps.", "This has no map." },
};

static const struct pane_type *
view_named(const struct layout *layout, const char *name)
{
	array_each (tab, &layout->places[SLOT_VIEWS].tabs)
		if (strcmp((*tab)->type->name, name) == 0)
			return (*tab)->type;
	return NULL;
}

static struct topic
topic_under_cursor(const struct layout *layout, struct pane *pane)
{
	struct topic topic = { 0 };

	if (pane->type->topic)
		pane->type->topic(pane, &topic);
	if (!topic.function && !(pane->type->topic && pane->type->slot == SLOT_VIEWS)) {
		struct spot spot = layout_spot(layout);

		topic.function = spot.function;
		array_free(&spot.path);
	}
	return topic;
}

static bool
leads_to(const struct pane *pane, const struct topic *topic, enum action action)
{
	if (action == ACTION_HIDDEN_CLASS)
		return topic->map;
	/* A view that names no topics leaves the choice of function to the next. */
	return topic->function || (action == ACTION_CODE && topic->code) || !pane->type->topic ||
	       pane->type->slot != SLOT_VIEWS;
}

void
go_to_related(struct session *session, struct layout *layout, enum action action)
{
	const struct destination *to = destinations;
	struct place *views = &layout->places[SLOT_VIEWS];
	struct pane *pane = layout_pane(layout, layout->focus);

	while (to->action != action)
		to++;

	const struct pane_type *view = view_named(layout, to->view);

	if (!view) {
		session_complain(session, "%s", to->no_view);
		return;
	}
	if (action == ACTION_SOURCE && layout_focused(layout)->type == view) {
		views->tab = views->last_tab;
		return;
	}

	struct topic topic = topic_under_cursor(layout, pane);
	struct state next;

	if (!leads_to(pane, &topic, action)) {
		session_complain(session, "%s", to->no_topic);
		return;
	}
	next = state_copy(&session->state);
	pane_visit(pane, &next, view, &topic);
}

void
follow_visit(struct session *session, struct layout *layout)
{
	const struct visit *visit = &session->state.visit;

	if (visit->number != session->shown_visit && visit->view)
		layout_show(layout, visit->view);
	session->shown_visit = visit->number;
}
