#include "ui/shell.h"

#include "analysis/diff.h"
#include "ui/commands.h"
#include "ui/dispatch.h"

enum {
	WHEEL_ROWS = 3,
};

static void
tell_of_notices(struct session *session)
{
	const struct trace *trace = session->trace;

	/* A message hides the key hints, so for anything less the header's mark will do. */
	if (trace->notices.count == 0 || trace->integrity == TRACE_WHOLE)
		return;
	session_say(session, "%s", trace->notices.items[0]);
	session->complaint = trace->integrity == TRACE_PARTIAL;
}

void
shell_init(struct shell *shell, struct terminal *terminal, struct trace *trace,
	   const struct settings *settings, struct selection *selection)
{
	struct session *session = &shell->session;

	*shell = (struct shell){ .terminal = terminal, .settings = *settings };
	shell->search.keyboard = terminal->fd;
	session->trace = trace;
	session->settings = &shell->settings;
	session->ascii = !terminal->utf8;
	session->queries = queries_start(trace, &shell->settings, terminal->wake[1]);
	session->state.selection = *selection;
	*selection = (struct selection){ 0 };
	session->state.scope = selection_everything();
	session->state.cursor = trace->start;
	state_set_scope(&session->state, &session->state.selection, SELECTION_ALL);
	state_frame(&session->state, trace, session->state.selection.range);
	keymap_init(&shell->keymap);
	layout_init(&shell->layout, session);
	if (selection_is_diff(&session->state.selection, trace))
		layout_show(&shell->layout, &functions_pane);
	tell_of_notices(session);
	if (!layout_focused(&shell->layout))
		dispatch(shell, &(struct request){ ACTION_INFO, 1, false, "" });
}

void
shell_free(struct shell *shell)
{
	layout_free(&shell->layout);
	query_drop(shell->session.queries, &shell->writing.query);
	queries_finish(shell->session.queries);
	session_free(&shell->session);
	keymap_free(&shell->keymap);
	prompt_close(&shell->prompt);
	history_free(&shell->commands);
	history_free(&shell->patterns);
	search_free(&shell->search);
	buffer_free(&shell->held_argument);
}

static void
update(struct shell *shell)
{
	layout_update(&shell->layout, shell->terminal->width, shell->terminal->height);
	writing_update(&shell->writing, &shell->session);
}

static void
offer_completions(struct shell *shell)
{
	struct completions candidates = { 0 };
	size_t word = complete_command(shell, buffer_text(&shell->prompt.text), &candidates);

	prompt_offer(&shell->prompt, word, &candidates);
}

/* Quitting would lose a file that is being written, and one is written at a time. */
static bool
waits_for_writing(const struct shell *shell, enum action action)
{
	return shell->writing.query.pending &&
	       (action == ACTION_QUIT || action == ACTION_DISMISS || action == ACTION_WRITE ||
		action == ACTION_OVERWRITE);
}

bool
shell_resume(struct shell *shell)
{
	struct request request = shell->held;

	shell->session.wants_details = request.action == ACTION_DETAILS;
	update(shell);
	if (request.action == ACTION_NONE)
		return true;
	if (dispatch_must_wait(shell, &request) || waits_for_writing(shell, request.action))
		return false;
	shell->held.action = ACTION_NONE;
	dispatch(shell, &request);
	shell->session.wants_details = false;
	update(shell);
	if (shell->session.question) {
		prompt_open(&shell->prompt, ':', &shell->commands, shell->session.question);
		offer_completions(shell);
		session_ask(&shell->session, NULL);
	}
	return true;
}

static void
hold(struct shell *shell, const struct request *request)
{
	buffer_truncate(&shell->held_argument, 0);
	buffer_add(&shell->held_argument, request->argument);
	shell->held = *request;
	shell->held.argument = buffer_text(&shell->held_argument);
}

static void
accept_line(struct shell *shell, char sign, const char *line)
{
	struct request request = { ACTION_NONE, 1, false, line };
	struct error error;
	char *words = copy_string(line);

	if (sign == '/')
		request.action = *line ? ACTION_SEARCH : ACTION_NEXT_HIT;
	else if (sign == '&')
		keep_matching(shell, line);
	else if (!parse_command(words, &request, &error))
		session_complain(&shell->session, "%s", error.message);
	hold(shell, &request);
	free(words);
}

void
shell_command(struct shell *shell, const char *line)
{
	const char *blank = strchr(line, ' ');

	accept_line(shell, ':', line);
	/* A name from a trace may begin or end with blanks. */
	if (blank && (shell->held.action == ACTION_KEEP || shell->held.action == ACTION_CHOOSE))
		hold(shell, &(struct request){ shell->held.action, 1, false, blank + 1 });
}

static void
prompt_key(struct shell *shell, const struct key *key)
{
	struct prompt *prompt = &shell->prompt;
	enum prompt_outcome outcome = prompt_feed(prompt, key);

	if (outcome == PROMPT_CHANGED)
		shell->untried = prompt->sign == '/';
	if (outcome == PROMPT_WANTS_MENU && prompt->sign == ':')
		offer_completions(shell);
	if (outcome != PROMPT_ACCEPTED && outcome != PROMPT_CANCELLED)
		return;
	shell->untried = false;
	if (prompt->sign == '/')
		search_end(&shell->search, &shell->layout);
	if (outcome == PROMPT_ACCEPTED)
		accept_line(shell, prompt->sign, buffer_text(&prompt->text));
	prompt_close(prompt);
}

static void
mouse_key(struct shell *shell, const struct key *key)
{
	int y = key->y;
	struct pane *pane = layout_pane_at(&shell->layout, &y);
	bool up = key->kind == KEY_KIND_WHEEL_UP;

	if (!pane)
		return;
	if (key->kind == KEY_KIND_CLICK) {
		if (pane != shell->layout.pager)
			shell->layout.focus = pane->type->slot;
		list_click(&pane->list, y);
		if (y >= 0 && pane->type->click)
			pane->type->click(pane, key->x, y);
	} else if (pane->type->wheel) {
		pane->type->wheel(pane, key->x, up ? -1 : 1);
	} else {
		list_act(&pane->list, &(struct request){ up ? ACTION_SCROLL_UP : ACTION_SCROLL_DOWN,
							 WHEEL_ROWS, true, "" });
	}
}

void
shell_key(struct shell *shell, const struct key *key)
{
	struct pane *pane = layout_focused(&shell->layout);
	struct request request;

	buffer_truncate(&shell->session.message, 0);
	if (key->kind >= KEY_KIND_CLICK) {
		if (!shell->prompt.sign)
			mouse_key(shell, key);
	} else if (shell->prompt.sign) {
		prompt_key(shell, key);
	} else if (key->kind == KEY_KIND_PASTED) {
		session_complain(&shell->session, "To paste, first press / or & or :");
	} else if (keymap_feed(&shell->keymap, key, pane ? pane->type->groups : 0, &request)) {
		if (request.action == ACTION_NONE)
			session_say(&shell->session, "That key does nothing; ? lists the keys.");
		hold(shell, &request);
	}
}

void
shell_settle(struct shell *shell)
{
	if (!shell->untried)
		return;
	shell->untried = false;
	search_try(&shell->search, &shell->layout, buffer_text(&shell->prompt.text));
	update(shell);
}
