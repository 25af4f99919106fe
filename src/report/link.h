/* The command line that opens the explorer at a place in a trace. */
#ifndef TRAWL_REPORT_LINK_H
#define TRAWL_REPORT_LINK_H

#include "analysis/selection.h"
#include "analysis/settings.h"
#include "model/load_request.h"

struct link {
	const struct load_request *request; /* Its paths, base and symfs are used as they are. */
	const struct trace *trace;
	const struct selection *selection;
	const struct settings *settings; /* Written unless both default and preset. */

	/* The rest may be left out. */
	const char *view;            /* As `:view` takes it. */
	const char *const *commands; /* More `:` commands, to run after that. Ends with NULL. */
	bool inverted;
	int width; /* Backslashes continue lines that would be wider. */
};

/* What a command line has in place of a pipe, which cannot be read again. */
#define PIPE_STAND_IN "FILE"

bool is_pipe_name(const char *path);
bool came_through_pipe(const struct load_request *request);

/* "trawl FILE --range ...", for a POSIX shell, and safe to show. The caller frees it. */
char *link_text(const struct link *link);

/* Just the options for its range, tracks, task, site and metric. The caller frees them. */
char *link_limits(const struct link *link);

/* These give text from which parse_time(), parse_range() and selection_add_tracks() make exactly
 * the same again, even once other segments have come or gone. The caller frees it. */
char *link_time(const struct link *link, int64_t time);
char *link_range(const struct link *link, struct range range);
char *link_tracks(const struct trace *trace, const struct selection *selection);

#endif
