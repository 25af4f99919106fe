#include "ui/layout.h"

#include <strings.h>

enum {
	LEAST_LINES = 2,  /* With fewer for each pane, only the focused one is shown. */
	POINTS_LINES = 4, /* On a small screen; a larger one gives them a share. */
};

void
layout_init(struct layout *layout, struct session *session)
{
	static const enum slot by_preference[] = { SLOT_TIMELINE, SLOT_VIEWS, SLOT_POINTS };

	*layout = (struct layout){ 0 };
	for (const struct pane_type *const *type = pane_types; *type; type++)
		if ((*type)->applies(session->trace) &&
		    (!(*type)->suits || (*type)->suits(session)))
			array_push(&layout->places[(*type)->slot].tabs, pane_open(*type, session));
	for (size_t at = 0; at < COUNT_OF(by_preference); at++)
		if (layout_pane(layout, by_preference[at]))
			layout->focus = by_preference[at];
}

static void
inherit_place(struct place *place, const struct place *old)
{
	place->extra = old->extra;
	for (size_t tab = 0; tab < place->tabs.count; tab++) {
		for (size_t was = 0; was < old->tabs.count; was++) {
			if (place->tabs.items[tab]->type != old->tabs.items[was]->type)
				continue;
			pane_inherit(place->tabs.items[tab], old->tabs.items[was], was == old->tab);
			place->tab = was == old->tab ? tab : place->tab;
			place->last_tab = was == old->last_tab ? tab : place->last_tab;
		}
	}
}

void
layout_inherit(struct layout *layout, struct session *session, const struct layout *old)
{
	layout_init(layout, session);
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		inherit_place(&layout->places[slot], &old->places[slot]);
	if (layout_pane(layout, old->focus) && layout_pane(old, old->focus))
		layout->focus = old->focus;
	layout->maximised = old->maximised;
}

void
layout_free(struct layout *layout)
{
	layout_unshelve_pager(layout, layout->shelved_depth);
	layout_set_pager(layout, NULL);
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		array_each (pane, &layout->places[slot].tabs)
			pane_close(*pane);
		array_free(&layout->places[slot].tabs);
	}
}

struct pane *
layout_pane(const struct layout *layout, enum slot slot)
{
	const struct place *place = &layout->places[slot];

	return place->tabs.count > 0 ? place->tabs.items[place->tab] : NULL;
}

struct pane *
layout_focused(const struct layout *layout)
{
	return layout->pager ? layout->pager : layout_pane(layout, layout->focus);
}

bool
layout_show(struct layout *layout, const struct pane_type *type)
{
	struct place *place = &layout->places[type->slot];

	for (size_t tab = 0; tab < place->tabs.count; tab++) {
		if (place->tabs.items[tab]->type != type)
			continue;
		if (tab != place->tab)
			place->last_tab = place->tab;
		place->tab = tab;
		layout->focus = type->slot;
		layout_set_pager(layout, NULL);
		return true;
	}
	return false;
}

bool
layout_show_named(struct layout *layout, const char *name, struct error *error)
{
	struct buffer names = { 0 };

	for (enum slot slot = SLOT_COUNT; slot-- > 0;)
		array_each (tab, &layout->places[slot].tabs)
			if (*name && strncasecmp((*tab)->type->name, name, strlen(name)) == 0)
				return layout_show(layout, (*tab)->type);
	array_each (tab, &layout->places[SLOT_VIEWS].tabs)
		buffer_printf(&names, "%s%s", names.size ? ", " : "", (*tab)->type->name);
	fail(error, "this trace's views are: %s", names.size ? buffer_text(&names) : "none");
	buffer_free(&names);
	return false;
}

struct spot
layout_spot(const struct layout *layout)
{
	struct pane *panes[] = { layout_focused(layout), layout_pane(layout, SLOT_VIEWS) };
	struct spot spot = { 0 };

	for (size_t i = 0; i < COUNT_OF(panes) && !spot.function; i++)
		if (panes[i] && panes[i]->type->spot)
			panes[i]->type->spot(panes[i], &spot);
	return spot;
}

void
layout_set_pager(struct layout *layout, struct pane *pager)
{
	if (layout->pager)
		pane_close(layout->pager);
	layout->pager = pager;
}

void
layout_shelve_pager(struct layout *layout, size_t depth)
{
	if (layout->shelved)
		pane_close(layout->shelved);
	layout->shelved = layout->pager;
	layout->shelved_depth = depth;
	layout->pager = NULL;
}

void
layout_unshelve_pager(struct layout *layout, size_t depth)
{
	if (!layout->shelved || depth > layout->shelved_depth)
		return;
	layout_set_pager(layout, layout->shelved);
	layout->shelved = NULL;
	if (depth < layout->shelved_depth)
		layout_set_pager(layout, NULL);
}

int
layout_count_places(const struct layout *layout)
{
	int count = 0;

	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		count += layout->places[slot].tabs.count > 0;
	return count;
}

/* What a pane above the last gets of the `room` left to it and those below. */
static int
usual_lines(struct pane *pane, int room, int screen_height)
{
	int share = pane->type->slot == SLOT_TIMELINE
			    ? screen_height / 3 - 1
			    : MIN(MAX(POINTS_LINES, room * 3 / 10), room / 2);

	if (!pane->type->wanted_height)
		return share;
	/* A pane that is still finding its place would lose it by shrinking meanwhile. */
	int wanted = pane->bearing.is_set ? pane->height : pane->type->wanted_height(pane);

	return CLAMP(wanted, 1, share);
}

/* The most that the points may have, so that a view in use gets the lines that it asks for. */
static int
lines_to_spare(const struct layout *layout, int room)
{
	struct pane *view = layout_pane(layout, SLOT_VIEWS);

	if (layout->focus != SLOT_VIEWS || !view || !view->type->wanted_height)
		return room;
	return MAX(room - view->type->wanted_height(view), 1);
}

/* Returns whether any pane's height changed. */
static bool
share_lines(struct layout *layout, int screen_height)
{
	int left = layout_count_places(layout), top = layout->top;
	bool alone = layout->maximised || layout->bottom - top < left * (1 + LEAST_LINES);
	bool changed = false;

	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		struct place *place = &layout->places[slot];
		struct pane *pane = layout_pane(layout, slot);

		place->top = -1;
		if (!pane || (alone && slot != layout->focus))
			continue;
		int room = layout->bottom - top - (alone ? 1 : left), lines = MAX(room, 0);

		if (!alone && --left > 0) {
			int usual = usual_lines(pane, room, screen_height);

			if (slot == SLOT_POINTS)
				usual = MIN(usual, lines_to_spare(layout, room));
			lines = CLAMP(usual + place->extra, 1, room - left);
			place->extra = place->extra ? lines - usual : 0;
		}
		changed |= pane->height != lines;
		pane->height = lines;
		place->top = top;
		top += 1 + lines;
	}
	return changed;
}

static void
update_panes(struct layout *layout, int width)
{
	array_each (tab, &layout->places[SLOT_VIEWS].tabs)
		(*tab)->focused = *tab == layout_focused(layout);
	for (enum slot slot = 0; slot <= SLOT_COUNT; slot++) {
		struct pane *pane = slot < SLOT_COUNT ? layout_pane(layout, slot) : layout->pager;

		if (!pane)
			continue;
		pane->width = width;
		pane->focused = pane == layout_focused(layout);
		pane_update(pane);
	}

	struct pane *timeline = layout_pane(layout, SLOT_TIMELINE);

	/* A view needs the timeline's axis, but the timeline follows the event that one chooses. */
	if (timeline && timeline->session->events_view)
		pane_update(timeline);
}

void
layout_update(struct layout *layout, int width, int height)
{
	/* Above the panes is the header, and below them a rule, the detail line and the hints. A
	 * small screen does without the rule, then the detail line, then the header. */
	layout->top = height >= 5;
	layout->bottom = MAX(height - 1 - (height >= 8) - (height >= 20), layout->top);
	if (layout->pager)
		layout->pager->height = MAX(height - 2 - layout->top, 0);
	/* The panes need their sizes to update, and may then want others. */
	share_lines(layout, height);
	update_panes(layout, width);
	if (share_lines(layout, height))
		update_panes(layout, width);
}

const struct query *
layout_pending(const struct layout *layout, bool background_too)
{
	const struct query *query = NULL;

	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		if (layout_pane(layout, slot))
			query = query_newer(
				query, pane_pending(layout_pane(layout, slot), background_too));
	return query;
}

/* The nearest slot with a pane in a direction, or the focus itself if there is none. */
static enum slot
neighbour(const struct layout *layout, int step, bool wrap)
{
	for (int tries = 1; tries < SLOT_COUNT; tries++) {
		int slot = (int) layout->focus + tries * step;

		if (wrap)
			slot = (slot + SLOT_COUNT) % SLOT_COUNT;
		if (slot >= 0 && slot < SLOT_COUNT && layout_pane(layout, (enum slot) slot))
			return (enum slot) slot;
	}
	return layout->focus;
}

/* The last pane has what the others leave, so it grows by their shrinking. */
static void
resize(struct layout *layout, int lines)
{
	if (neighbour(layout, 1, false) != layout->focus) {
		layout->places[layout->focus].extra += lines;
		return;
	}
	for (int slot = (int) layout->focus - 1; slot >= 0; slot--) {
		struct pane *pane = layout_pane(layout, (enum slot) slot);
		int taken = pane ? MIN(lines, pane->height - 1) : 0;

		layout->places[slot].extra -= taken;
		lines -= taken;
	}
}

static void
switch_view(struct layout *layout, const struct request *request)
{
	struct place *place = &layout->places[SLOT_VIEWS];
	size_t count = place->tabs.count, steps = (size_t) request->count;

	if (count == 0)
		return;
	if (request->action == ACTION_PREVIOUS_VIEW)
		place->tab = (place->tab + count - steps % count) % count;
	else
		place->tab = request->counted ? MIN(steps, count) - 1 : (place->tab + 1) % count;
	layout->focus = SLOT_VIEWS;
}

bool
layout_act(struct layout *layout, const struct request *request)
{
	enum action action = request->action;

	switch (action) {
	case ACTION_NEXT_PANE:
	case ACTION_PREVIOUS_PANE:
		layout->focus = neighbour(layout, action == ACTION_NEXT_PANE ? 1 : -1, true);
		break;
	case ACTION_PANE_BELOW:
	case ACTION_PANE_ABOVE:
		for (int step = 0; step < MIN(request->count, SLOT_COUNT); step++)
			layout->focus =
				neighbour(layout, action == ACTION_PANE_BELOW ? 1 : -1, false);
		break;
	case ACTION_TALLER:
	case ACTION_SHORTER:
		if (!layout->maximised)
			resize(layout, MIN(request->count, layout->bottom) *
					       (action == ACTION_TALLER ? 1 : -1));
		break;
	case ACTION_BALANCE:
		layout->maximised = false;
		for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
			layout->places[slot].extra = 0;
		break;
	case ACTION_MAXIMISE:
		layout->maximised = !layout->maximised;
		break;
	case ACTION_NEXT_VIEW:
	case ACTION_PREVIOUS_VIEW:
		switch_view(layout, request);
		break;
	default:
		return false;
	}
	layout_set_pager(layout, NULL);
	return true;
}

struct pane *
layout_pane_at(const struct layout *layout, int *y)
{
	if (layout->pager) {
		*y -= layout->top + 1;
		return layout->pager;
	}
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		int top = layout->places[slot].top;

		if (top >= 0 && *y >= top && *y <= top + layout_pane(layout, slot)->height) {
			*y -= top + 1;
			return layout_pane(layout, slot);
		}
	}
	return NULL;
}
