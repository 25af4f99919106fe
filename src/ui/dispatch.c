#include "ui/dispatch.h"

#include "base/regex.h"
#include "ui/clipboard.h"
#include "ui/commands.h"
#include "ui/details.h"
#include "ui/help.h"
#include "ui/recipe.h"
#include "ui/related.h"

struct pane *
dispatch_target(const struct shell *shell, enum action action)
{
	const struct layout *layout = &shell->layout;
	struct pane *pane = layout_focused(layout);
	unsigned group = action_info(action)->group;

	if (action == ACTION_NEXT_POINT || action == ACTION_PREVIOUS_POINT)
		return layout_pane(layout, SLOT_POINTS);
	if (pane && pane->type->opens_rows && action >= ACTION_OPEN && action <= ACTION_CLOSE_ALL)
		return pane;
	if ((group & GROUPS_EVERYWHERE) || (pane && (pane->type->groups & group)))
		return pane;
	for (enum slot slot = 0; !layout->pager && slot < SLOT_COUNT; slot++)
		if ((pane = layout_pane(layout, slot)) && (pane->type->groups & group))
			return pane;
	return NULL;
}

bool
dispatch_must_wait(const struct shell *shell, const struct request *request)
{
	const struct pane *pane = dispatch_target(shell, request->action);

	if (!pane || (action_info(request->action)->flags & AT_ONCE))
		return false;
	if (request->action == ACTION_PLACE)
		return layout_pending(&shell->layout, true); /* Any result may add rows. */
	if (request->action == ACTION_SEARCH && !shell->layout.pager)
		return layout_pending(&shell->layout, false); /* It may go on to other panes. */
	if (request->action == ACTION_TRANSFORM ||
	    (request->action >= ACTION_SOURCE && request->action <= ACTION_HIDDEN_CLASS) ||
	    request->action == ACTION_INVERT || request->action == ACTION_SHARE ||
	    request->action == ACTION_SHARE_OVER || request->action == ACTION_WINDOW)
		return layout_pending(&shell->layout,
				      false); /* They are about the view's cursor. */
	return pane_pending(pane, false);
}

static void
tell_outcome(struct shell *shell)
{
	const struct search *search = &shell->search;

	session_say(&shell->session, "%s  /%s", search->outcome.message, search->pattern);
	shell->session.complaint = search->failed;
}

static void
start_search(struct shell *shell, const char *pattern, enum search_way way)
{
	if (search_for(&shell->search, &shell->layout, pattern, way))
		tell_outcome(shell);
	else
		session_complain(&shell->session, "%s", shell->search.outcome.message);
}

/* What a pane says of its cursor. Complains if that is nothing. */
static char *
text_under_cursor(struct pane *pane, void (*describe)(struct pane *, struct buffer *))
{
	struct buffer text = { 0 };

	if (describe)
		describe(pane, &text);
	if (text.size > 0)
		return buffer_take(&text);
	buffer_free(&text);
	session_complain(pane->session, "There is nothing for that under the cursor.");
	return NULL;
}

static void
search_symbol(struct shell *shell, struct pane *pane)
{
	char *symbol = text_under_cursor(pane, pane->type->symbol);

	if (!symbol)
		return;
	/* A tree is searched name by name, but a list's rows hold more than the name. */
	char *pattern = pane->type->groups & GROUP_TREE ? regex_quote(symbol) : copy_string(symbol);

	history_add(&shell->patterns, pattern);
	start_search(shell, pattern, SEARCH_FORWARD);
	free(pattern);
	free(symbol);
}

static void
repeat_search(struct shell *shell, struct pane *pane, const struct request *request)
{
	if (!shell->search.regex) {
		session_complain(&shell->session, "Search with / first.");
		return;
	}
	search_again(&shell->search, pane,
		     request->action == ACTION_NEXT_HIT ? SEARCH_FORWARD : SEARCH_BACKWARD,
		     request->count);
	tell_outcome(shell);
}

static void
show_details(struct shell *shell, struct pane *pane)
{
	const struct pane_type *type = pane->type;
	char *text = text_under_cursor(pane, type->details ? type->details : type->detail);

	if (text)
		layout_set_pager(&shell->layout, details_open(pane, text));
	free(text);
}

static void
copy(struct shell *shell, struct pane *pane)
{
	char *text =
		text_under_cursor(pane, pane->type->copy ? pane->type->copy : pane->type->detail);

	if (!text)
		return;
	clipboard_copy(shell->terminal, text);
	if (strchr(text, '\n'))
		session_say(&shell->session, "Copied it all.");
	else
		session_say(&shell->session, "Copied: %s", text);
	free(text);
}

/* What any pane gets without doing it itself. */
static bool
act_for_pane(struct shell *shell, struct pane *pane, const struct request *request)
{
	switch (request->action) {
	case ACTION_SEARCH:
		if (*request->argument) {
			start_search(shell, request->argument, SEARCH_HERE);
		} else {
			search_begin(&shell->search, &shell->layout);
			prompt_open(&shell->prompt, '/', &shell->patterns, "");
		}
		break;
	case ACTION_NEXT_HIT:
	case ACTION_PREVIOUS_HIT:
		repeat_search(shell, pane, request);
		break;
	case ACTION_SEARCH_SYMBOL:
		search_symbol(shell, pane);
		break;
	case ACTION_KEEP:
		if (*request->argument)
			keep_matching(shell, request->argument);
		else
			prompt_open(&shell->prompt, '&', &shell->patterns, "");
		break;
	case ACTION_DETAILS:
		if (pane == shell->layout.pager)
			layout_set_pager(&shell->layout, NULL);
		else
			show_details(shell, pane);
		break;
	case ACTION_PLACE:
		place_list(&pane->list, request);
		break;
	case ACTION_COPY:
		copy(shell, pane);
		break;
	default:
		return list_act(&pane->list, request);
	}
	return true;
}

static void
for_each_query(struct layout *layout, void (*visit)(struct query *query))
{
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		array_each (pane, &layout->places[slot].tabs)
			array_each (query, &(*pane)->queries)
				visit(*query);
}

static bool
act_for_shell(struct shell *shell, const struct request *request)
{
	struct layout *layout = &shell->layout;

	switch (request->action) {
	case ACTION_COMMAND:
		prompt_open(&shell->prompt, ':', &shell->commands, "");
		break;
	case ACTION_HELP:
		show_help(shell);
		break;
	case ACTION_SOURCE:
	case ACTION_FUNCTION:
	case ACTION_CODE:
	case ACTION_HIDDEN_CLASS:
		go_to_related(&shell->session, layout, request->action);
		break;
	case ACTION_INFO:
		show_info(shell);
		break;
	case ACTION_FOLLOW:
		shell->session.follows = !shell->session.follows;
		break;
	case ACTION_CANCEL:
		if (!shell->search.marking)
			layout_set_pager(layout, NULL);
		shell->search.marking = false;
		break;
	case ACTION_STOP:
		query_stop(&shell->writing.query);
		if (!layout_pending(layout, true) && !shell->writing.query.pending)
			session_say(&shell->session, "Nothing to stop; q quits.");
		for_each_query(layout, query_stop);
		break;
	case ACTION_REDRAW:
		for_each_query(layout, query_retry);
		terminal_repaint();
		break;
	case ACTION_SUSPEND:
		terminal_suspend(shell->terminal);
		break;
	case ACTION_DISMISS:
	case ACTION_QUIT:
		shell->quitting = request->action == ACTION_QUIT || !layout->pager;
		layout_set_pager(layout, NULL);
		break;
	default:
		return layout_act(layout, request) || run_command(shell, request);
	}
	return true;
}

static void
show_view(struct layout *layout)
{
	layout_set_pager(layout, NULL);
	if (layout_pane(layout, SLOT_VIEWS) && layout->places[SLOT_VIEWS].top < 0)
		layout->focus = SLOT_VIEWS;
}

void
dispatch(struct shell *shell, const struct request *request)
{
	const struct action_info *info = action_info(request->action);
	struct pane *pane = dispatch_target(shell, request->action);
	enum reaction reaction = REACTION_IGNORED;

	/* A key of another pane's takes the focus there, so that the next keys follow it. */
	if (pane && !(info->group & GROUPS_EVERYWHERE))
		shell->layout.focus = pane->type->slot;
	if (pane && pane->type->act)
		reaction = pane->type->act(pane, request);
	if (shell->session.wanted_view)
		layout_show(&shell->layout, shell->session.wanted_view);
	shell->session.wanted_view = NULL;
	if (reaction == REACTION_SHOW_VIEW && pane == shell->layout.pager)
		layout_shelve_pager(&shell->layout, shell->session.past.count - 1);
	if (reaction == REACTION_SHOW_VIEW)
		show_view(&shell->layout);
	if (reaction != REACTION_IGNORED || (pane && act_for_pane(shell, pane, request)) ||
	    act_for_shell(shell, request))
		follow_visit(&shell->session, &shell->layout);
	else if (info->group != GROUP_MOVE)
		session_say(&shell->session, "'%s' does nothing here.", info->name);
	if (request->action == ACTION_UNDO)
		layout_unshelve_pager(&shell->layout, shell->session.past.count);
}
