/* `:set`: the settings of analysis/settings.h, and the switches that only the explorer has. */
#ifndef TRAWL_UI_SWITCHES_H
#define TRAWL_UI_SWITCHES_H

#include "base/buffer.h"
#include "base/error.h"

struct completions;
struct selection_options;
struct shell;

/* Takes "NAME=VALUE", or "NAME" to show a value. A switch is set by "NAME" and "noNAME" too. */
bool change_setting(struct shell *shell, const char *text, struct error *error);

/* The same before there is an explorer, for the settings file and --set. */
bool preset_setting(struct selection_options *options, const char *text, struct error *error);

/* Adds the names, or after "NAME=" the values. */
void complete_setting(const char *text, struct completions *completions);

/* Appends an indented line for each, with its value and meaning. */
void list_settings(const struct shell *shell, struct buffer *out);

#endif
