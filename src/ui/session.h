/* What a pane sees of the explorer. */
#ifndef TRAWL_UI_SESSION_H
#define TRAWL_UI_SESSION_H

#include "base/buffer.h"
#include "ui/state.h"

struct events;
struct pane;
struct pane_type;
struct queries;
struct settings;

enum {
	MARK_COUNT = 26,
};

struct session {
	struct trace *trace; /* It lasts as long as the pane, and `queries` holds the reference. */
	struct settings *settings;
	bool wants_details; /* `K` is waiting, so update() may ask for what only details() needs. */
	bool ascii;         /* For glyph_text(). */
	struct pane *timeline; /* For a view that shares its axis; NULL if there is none. */

	/* A pane may change `window`, `cursor`, `function` and `inverted` in place: that is no undo
	 * step, though undo restores them. Anything else goes through session_commit(). */
	struct state state;
	const struct events *events_view; /* For the timeline to mark its cursor; or NULL. */

	const struct pane_type *wanted_view; /* An action may set it, to have that view shown. */

	/* The rest is the shell's. */
	ARRAY(struct state) past, future;
	struct state *marks[MARK_COUNT];
	bool follows; /* The user wants the trace kept up to date. */
	uint64_t visits, shown_visit;
	struct queries *queries;
	struct buffer message;
	bool complaint;
	char *question;
};

/* Makes `next`, which it takes over, the state, as one undo step unless state_same():
 *
 *	struct state next = state_copy(&session->state);
 *
 *	next.selection.task = task;
 *	session_commit(session, &next);
 */
void session_commit(struct session *session, struct state *next);

/* The same, but always an undo step: for a walk from function to function. */
void session_step(struct session *session, struct state *next);

/* These return false if there is nowhere to go. */
bool session_undo(struct session *session);
bool session_redo(struct session *session);

/* Leaves nothing to undo or redo. */
void session_forget(struct session *session);

/* Show a message, or an error, on the bottom line until the next key. */
void session_say(struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);
void session_complain(struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);

/* Opens the command line on `text`, such as "kind ", with its completions on show. */
void session_ask(struct session *session, const char *text);

/* Calls state_forget_ids() on the present state, the history and the marks. */
void session_forget_ids(struct session *session);

/* Frees the states and the message. */
void session_free(struct session *session);

#endif
