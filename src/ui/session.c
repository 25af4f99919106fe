#include "ui/session.h"

static void
forget_future(struct session *session)
{
	array_each (state, &session->future)
		state_free(state);
	array_free(&session->future);
}

/* Beyond an excerpt lie only scraps, which no view may count. */
static void
confine(const struct trace *trace, struct state *state)
{
	if (!trace->is_excerpt)
		return;
	state->selection.range = selection_range(&state->selection, trace);
	state->scope.range = selection_range(&state->scope, trace);
}

void
session_step(struct session *session, struct state *next)
{
	confine(session->trace, next);
	array_push(&session->past, session->state);
	forget_future(session);
	session->state = *next;
}

void
session_commit(struct session *session, struct state *next)
{
	confine(session->trace, next);
	if (!state_same(&session->state, next)) {
		session_step(session, next);
		return;
	}
	state_free(&session->state);
	session->state = *next;
}

bool
session_undo(struct session *session)
{
	if (session->past.count == 0)
		return false;
	array_push(&session->future, session->state);
	session->state = session->past.items[--session->past.count];
	return true;
}

bool
session_redo(struct session *session)
{
	if (session->future.count == 0)
		return false;
	array_push(&session->past, session->state);
	session->state = session->future.items[--session->future.count];
	return true;
}

PRINTF_LIKE(3, 0)
static void
set_message(struct session *session, bool complaint, const char *format, va_list arguments)
{
	buffer_truncate(&session->message, 0);
	buffer_vprintf(&session->message, format, arguments);
	session->complaint = complaint;
}

void
session_say(struct session *session, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_message(session, false, format, arguments);
	va_end(arguments);
}

void
session_complain(struct session *session, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_message(session, true, format, arguments);
	va_end(arguments);
}

void
session_ask(struct session *session, const char *text)
{
	free(session->question);
	session->question = copy_string(text);
}

void
session_forget_ids(struct session *session)
{
	state_forget_ids(&session->state, session->trace);
	array_each (state, &session->past)
		state_forget_ids(state, session->trace);
	array_each (state, &session->future)
		state_forget_ids(state, session->trace);
	for (int mark = 0; mark < MARK_COUNT; mark++)
		if (session->marks[mark])
			state_forget_ids(session->marks[mark], session->trace);
}

void
session_forget(struct session *session)
{
	forget_future(session);
	array_each (state, &session->past)
		state_free(state);
	array_free(&session->past);
}

void
session_free(struct session *session)
{
	session_forget(session);
	for (int mark = 0; mark < MARK_COUNT; mark++) {
		if (session->marks[mark])
			state_free(session->marks[mark]);
		free(session->marks[mark]);
	}
	state_free(&session->state);
	buffer_free(&session->message);
	free(session->question);
}
