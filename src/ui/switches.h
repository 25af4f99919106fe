/* `:set`: the settings of analysis/settings.h, and the switches that only the explorer has. */
#ifndef TRAWL_UI_SWITCHES_H
#define TRAWL_UI_SWITCHES_H

#include "ui/shell.h"

/* Takes "NAME=VALUE", or "NAME" to show a value. A switch is set by "NAME" and "noNAME" too. */
bool change_setting(struct shell *shell, const char *text, struct error *error);

/* Adds the names, or after "NAME=" the values. */
void complete_setting(const char *text, struct completions *completions);

/* Appends an indented line for each, with its value and meaning. */
void list_settings(const struct shell *shell, struct buffer *out);

#endif
