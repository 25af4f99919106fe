/* The user's file of `:set`, `:map` and `:map-source` commands. */
#ifndef TRAWL_UI_SETTINGS_FILE_H
#define TRAWL_UI_SETTINGS_FILE_H

#include "analysis/options.h"

struct shell;

struct settings_file {
	struct presets presets;
	ARRAY(char *) mappings; /* The argument of each good `:map`. */
	ARRAY(char *) mistakes; /* Each "PATH:LINE: why". */
};

/* Applies the good lines to `options`, which then point into `file`. There need be no file. */
void settings_file_read(struct settings_file *file, struct selection_options *options);
void settings_file_free(struct settings_file *file);

/* Binds the keys, and shows the first mistake. */
void settings_file_apply(const struct settings_file *file, struct shell *shell);

#endif
