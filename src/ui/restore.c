#include "ui/restore.h"

#include "ui/commands.h"

static bool
sets_scope(enum action action)
{
	return action == ACTION_RANGE || action == ACTION_WORKER || action == ACTION_TASK ||
	       action == ACTION_SITE || action == ACTION_METRIC;
}

/* Runs a command that sets both the scope and the selection, and keeps only the former. */
static bool
change_scope(struct shell *shell, const char *text, struct error *error)
{
	struct session *session = &shell->session;
	char *words = copy_string(text);
	struct request request;
	bool good = parse_command(words, &request, error) &&
		    (!*text || sets_scope(request.action) ||
		     fail(error, ":scope takes a command that selects, such as range 1s..2s"));
	struct state next = state_copy(&session->state);
	struct selection scope = selection_everything();

	if (good && *text) {
		size_t steps = session->past.count;

		run_command(shell, &request);
		scope = selection_copy(&session->state.scope);
		if (session->past.count > steps)
			session_undo(session);
	}
	if (good) {
		struct selection selection = selection_copy(&next.selection);

		state_set_scope(&next, &scope, SELECTION_ALL);
		selection_free(&next.selection);
		next.selection = selection;
	}
	session_commit(session, &next);
	selection_free(&scope);
	free(words);
	return good;
}

static bool
change_window(struct session *session, const char *text, struct error *error)
{
	const struct trace *trace = session->trace;
	struct state *state = &session->state;
	const char *at = strchrnul(text, '@');
	char *edges = copy_bytes(text, (size_t) (at - text));
	struct range window = state->window;
	int64_t offset = 0;
	bool good =
		(!*edges || parse_range(trace, session->settings->time, edges, &window, error)) &&
		(!*at || parse_duration(at + 1, &offset) ||
		 fail(error, "'%s' is not a duration, such as 40ms", at + 1));

	free(edges);
	if (!good)
		return false;
	state->window.start = CLAMP(window.start, trace->start, trace->end);
	state->window.end = CLAMP(window.end, state->window.start, trace->end);
	if (*at)
		state->cursor = (window.start == INT64_MIN ? trace->start : window.start) + offset;
	state->cursor = CLAMP(state->cursor, state->window.start, state->window.end);
	return true;
}

static bool
choose_function(struct session *session, const char *name, struct error *error)
{
	const struct trace *trace = session->trace;
	struct function_match match = function_match(trace, name);

	for (function_id function = 1; function < trace->stacks.functions.count; function++) {
		if (function_matches(trace, function, match)) {
			state_choose(&session->state, trace, function);
			return true;
		}
	}
	return fail(error, "no function's full name is '%s'", name);
}

bool
restore(struct shell *shell, const struct request *request, struct error *error)
{
	if (request->action == ACTION_SCOPE)
		return change_scope(shell, request->argument, error);
	if (request->action == ACTION_WINDOW)
		return change_window(&shell->session, request->argument, error);
	return choose_function(&shell->session, request->argument, error);
}
