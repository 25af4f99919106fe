/* The command line. */
#ifndef TRAWL_ARGUMENTS_H
#define TRAWL_ARGUMENTS_H

#include "analysis/options.h"
#include "report/command.h"
#include "ui/settings_file.h"

/* The strings point into argv. */
struct arguments {
	const struct command *command; /* NULL if none was named. */
	ARRAY(const char *) paths;
	struct selection_options selection;
	struct settings_file settings_file; /* Read first, so that the options win. */
	struct command_options options;
	const char *base;
	const char *symfs;
	uint64_t max_memory;
	int64_t limit; /* NONE if not given. */
	bool json, help, version;
};

/* Checks all that can be checked without a trace, so a failure is wrong usage. Call it once.
 * Whatever it returns, release the arguments with arguments_free(). */
bool arguments_parse(struct arguments *arguments, int argc, char **argv, struct error *error);
void arguments_free(struct arguments *arguments);

struct option_info {
	const char *name, *value, *help; /* `value` is NULL if it takes none. */
	const char *section;             /* The heading in the help, if this option starts one. */
};

/* NULL past the last option. */
const struct option_info *option_info(size_t index);

/* Writes what --help shows. */
void print_help(FILE *stream);

#endif
