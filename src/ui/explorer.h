/* The interactive explorer. */
#ifndef TRAWL_UI_EXPLORER_H
#define TRAWL_UI_EXPLORER_H

#include "base/error.h"

struct load_request;
struct selection_options;
struct settings_file;

/* Whether `line` is a `:` command that may be run at the start. */
bool check_start_command(const char *line, struct error *error);

/* Takes over the terminal, loads the trace and explores it until the user quits. Returns the exit
 * status. A failure is told on standard error, once the terminal has been given back. */
int explore(const struct load_request *request, const struct selection_options *options,
	    const struct settings_file *file);

#endif
