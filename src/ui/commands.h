/* The command line, and the actions that change the selection, the settings and the bindings. */
#ifndef TRAWL_UI_COMMANDS_H
#define TRAWL_UI_COMMANDS_H

#include "ui/shell.h"

/* Parses "NAME [ARGUMENT]", or a row number. The argument points into `line`, which is cut up. An
 * empty line is ACTION_NONE. */
bool parse_command(char *line, struct request *request, struct error *error);

/* Adds the candidates for the last word of `line`, and returns the byte at which it starts. */
size_t complete_command(struct shell *shell, const char *line, struct completions *completions);

/* Returns false if the action is not one of these. */
bool run_command(struct shell *shell, const struct request *request);

/* Takes "KEYS COMMAND", or "KEYS" to unbind them. */
bool map_keys(struct keymap *keymap, const char *text, struct error *error);

/* Filters the focused pane by "REGEX" or "!REGEX"; "" clears its filters. */
void keep_matching(struct shell *shell, const char *text);

#endif
