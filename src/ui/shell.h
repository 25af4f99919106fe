/* The explorer once it has a trace: everything around the panes. */
#ifndef TRAWL_UI_SHELL_H
#define TRAWL_UI_SHELL_H

#include "analysis/settings.h"
#include "ui/keymap.h"
#include "ui/layout.h"
#include "ui/prompt.h"
#include "ui/search.h"
#include "ui/terminal.h"
#include "ui/writing.h"

struct load_request;

struct shell {
	struct terminal *terminal;
	const struct load_request *request;
	struct range loaded_range; /* That which chose the excerpt. */
	struct settings settings;
	struct session session;
	struct layout layout;
	struct keymap keymap;
	struct writing writing;

	struct prompt prompt;
	struct history commands, patterns;
	struct search search;
	bool untried; /* The pattern in the prompt has changed since it was last searched for. */

	/* A request that is waiting for a result, and holding up the keys behind it. */
	struct request held;
	struct buffer held_argument;
	bool quitting;
};

/* Takes over `selection`. */
void shell_init(struct shell *shell, struct terminal *terminal, struct trace *trace,
		const struct settings *settings, struct selection *selection);
void shell_free(struct shell *shell);

/* Brings the panes up to date, and carries out the held request if it can be now. Returns true if
 * the shell is ready for a key. */
bool shell_resume(struct shell *shell);

/* Takes one key. C-c may be given when the shell is not ready. */
void shell_key(struct shell *shell, const struct key *key);

/* Takes a line as if it had been typed after `:`, but for blanks in a name. The shell must be
 * ready. */
void shell_command(struct shell *shell, const char *line);

/* Does what was put off while keys were arriving. Call before drawing. */
void shell_settle(struct shell *shell);

#endif
