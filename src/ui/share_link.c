/* The options give the selection. All else is restored by `:` commands, each only if it must be. */
#include "analysis/diff.h"
#include "report/copies.h"
#include "report/link.h"
#include "ui/panes/events.h"
#include "ui/recipe.h"
#include "ui/share.h"

#include <ctype.h>
#include <inttypes.h>

struct plan {
	struct shell *shell;
	const struct state *state;
	struct link link;
	struct recipe steps;

	/* As they will be after the steps so far. */
	const struct pane *focus, *view;
};

static struct recipe
recipe_of(struct pane *pane)
{
	struct recipe recipe = { 0 };

	/* A view of stacks opens on the function that another had chosen. */
	recipe.at_home = !pane || (pane->list.cursor == 0 && !pane->type->spot);
	if (pane && pane->type->save)
		pane->type->save(pane, &recipe);
	return recipe;
}

static void
recipe_free(struct recipe *recipe)
{
	array_each (command, &recipe->commands)
		free(*command);
	array_free(&recipe->commands);
	buffer_free(&recipe->place);
}

/* Frees `argument`. */
static void
add_step(struct plan *plan, const char *command, char *argument)
{
	recipe_add(&plan->steps, "%s %s", command, argument);
	free(argument);
}

static void
go_to(struct plan *plan, const struct pane *pane)
{
	if (!pane || pane == plan->focus)
		return;

	bool is_view = pane->type->slot == SLOT_VIEWS;
	const char *title = pane->type->name;
	char *name = copy_bytes(title, is_view ? strlen(title) : strcspn(title, " "));

	for (char *letter = name; *letter; letter++)
		*letter = (char) tolower(*letter);
	add_step(plan, "view", name);
	plan->focus = pane;
	plan->view = is_view ? pane : plan->view;
}

static bool
same_range(struct range a, struct range b)
{
	return a.start == b.start && a.end == b.end;
}

static void
plan_scope(struct plan *plan)
{
	const unsigned parts = SELECTION_ALL & ~(SELECTION_FILTERS | SELECTION_SHAPE);
	struct selection scope = plan->state->scope, selection = plan->state->selection;

	/* Both only lend what they own. These two are never part of a scope. */
	scope.idle = selection.idle;
	scope.span = selection.span;
	if (selection_hash(&scope, parts) == selection_hash(&selection, parts))
		return;
	recipe_add(&plan->steps, "scope");
	if (!same_range(scope.range, ALL_TIME))
		add_step(plan, "scope range", link_range(&plan->link, scope.range));
	if (scope.tracks.count > 0)
		add_step(plan, "scope worker", link_tracks(plan->link.trace, &scope));
	if (scope.task)
		recipe_add(&plan->steps, "scope task %" PRId64, scope.task);
	else if (scope.site)
		recipe_add(&plan->steps, "scope site %s", scope.site);
	if (scope.metric)
		recipe_add(&plan->steps, "scope metric %s", scope.metric);
}

static void
follow_recipe(struct plan *plan, const struct pane *pane, const struct recipe *recipe)
{
	array_each (command, &recipe->commands) {
		go_to(plan, pane);
		recipe_add(&plan->steps, "%s", *command);
	}
}

static void
plan_filters(struct plan *plan, const struct pane *pane, const struct selection *rows)
{
	if (pane && rows->filters.count > 0) {
		go_to(plan, pane);
		recipe_keep(&plan->steps, rows);
	}
}

/* The timeline follows the filters of the Events view, though that is out of sight. */
static void
plan_event_filters(struct plan *plan)
{
	array_each (tab, &plan->shell->layout.places[SLOT_VIEWS].tabs)
		for (enum event_role role = 0; role < ROLES; role++)
			if (event_views[role].type == (*tab)->type)
				plan_filters(plan, *tab, &plan->state->event_rows[role]);
}

static void
plan_window(struct plan *plan, bool always)
{
	const struct state *state = plan->state;
	const struct trace *trace = plan->link.trace;
	struct state usual = { .cursor = trace->start };

	state_frame(&usual, trace, state->selection.range);

	bool framed = same_range(usual.window, state->window);

	if (!plan->shell->session.timeline || (framed && usual.cursor == state->cursor && !always))
		return;

	char *range = framed ? copy_string("") : link_range(&plan->link, state->window);

	recipe_add(&plan->steps, "window %s@%s", range,
		   format_exact_duration(MAX(state->cursor - state->window.start, 0)).text);
	free(range);
}

static void
plan_place(struct plan *plan, const struct pane *pane, struct recipe *recipe)
{
	if (recipe->at_home)
		return;
	place_write(&recipe->place, &pane->list);
	go_to(plan, pane);
	recipe_add(&plan->steps, "place%s", buffer_text(&recipe->place));
}

/* Each pane's height depends on what is in those above, so all the places come last. */
static void
plan_panes(struct plan *plan)
{
	const struct layout *layout = &plan->shell->layout;
	struct pane *panes[SLOT_COUNT];
	struct recipe recipes[SLOT_COUNT];

	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		panes[slot] = layout_pane(layout, slot);
		recipes[slot] = recipe_of(panes[slot]);
	}
	/* Without the focus, the timeline's row shows only in the count of a list that scrolls. */
	if (panes[SLOT_TIMELINE] && layout->focus != SLOT_TIMELINE)
		recipes[SLOT_TIMELINE].at_home |= panes[SLOT_TIMELINE]->list.count <=
						  (size_t) panes[SLOT_TIMELINE]->list.height;
	if (layout->maximised)
		recipe_add(&plan->steps, "maximise");
	plan_filters(plan, panes[SLOT_POINTS], &plan->state->scope);
	follow_recipe(plan, panes[SLOT_POINTS], &recipes[SLOT_POINTS]);
	plan_filters(plan, panes[SLOT_TIMELINE], &plan->state->lanes);
	plan_event_filters(plan);
	if (plan->view != panes[SLOT_VIEWS])
		go_to(plan, panes[SLOT_VIEWS]);
	follow_recipe(plan, panes[SLOT_VIEWS], &recipes[SLOT_VIEWS]);
	if (recipes[SLOT_VIEWS].moves_cursor)
		plan_place(plan, panes[SLOT_VIEWS], &recipes[SLOT_VIEWS]);
	plan_window(plan, recipes[SLOT_VIEWS].moves_cursor);
	recipes[SLOT_VIEWS].at_home |= recipes[SLOT_VIEWS].moves_cursor;
	for (int turn = 1; turn <= SLOT_COUNT; turn++) {
		int slot = ((int) layout->focus + turn) % SLOT_COUNT;

		plan_place(plan, panes[slot], &recipes[slot]);
		recipe_free(&recipes[slot]);
	}
	go_to(plan, panes[layout->focus]);
}

/* --range also chooses what to load, which must be what is loaded now. */
static void
plan_range(struct plan *plan, struct selection *selection)
{
	const struct trace *trace = plan->link.trace;
	struct range wanted = selection->range;

	if (trace->is_excerpt)
		selection->range = plan->shell->loaded_range;
	else if (trace->files.count > 2)
		selection->range = ALL_TIME;
	if (same_range(wanted, selection->range))
		return;
	add_step(plan, "range", link_range(&plan->link, wanted));
}

static char *
write_plan(struct plan *plan)
{
	struct load_request request = *plan->link.request;
	char **paths = allocate(request.path_count + 2, sizeof(*paths));
	struct link link = plan->link;

	for (size_t i = 0; i < request.path_count; i++)
		paths[i] = absolute_path(request.paths[i]);
	request.paths = (const char *const *) paths;
	request.base = paths[request.path_count] = absolute_path(request.base);
	request.symfs = paths[request.path_count + 1] = absolute_path(request.symfs);
	array_push(&plan->steps.commands, NULL);
	link.commands = (const char *const *) plan->steps.commands.items;
	link.request = &request;

	char *text = link_text(&link);

	for (size_t i = 0; i < request.path_count + 2; i++)
		free(paths[i]);
	free(paths);
	return text;
}

char *
share_link(struct shell *shell, int width)
{
	const struct session *session = &shell->session;
	const struct layout *layout = &shell->layout;
	const struct place *views = &layout->places[SLOT_VIEWS];
	struct selection selection = session->state.selection; /* It lends what it owns. */
	struct plan plan = {
		.shell = shell,
		.state = &session->state,
		.link = { .request = shell->request,
			  .trace = session->trace,
			  .selection = &selection,
			  .settings = session->settings,
			  .inverted = session->state.inverted,
			  .width = width },
	};

	/* A comparison opens on another view, with the focus on it. */
	if (!selection_is_diff(&selection, session->trace) && !selection.base.off) {
		plan.view = views->tabs.count > 0 ? views->tabs.items[0] : NULL;
		plan.focus = layout_pane(layout, SLOT_POINTS);
	}
	plan_range(&plan, &selection);
	plan_scope(&plan);
	plan_panes(&plan);

	char *text = write_plan(&plan);

	recipe_free(&plan.steps);
	return text;
}
