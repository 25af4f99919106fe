/* :write, which exports the selection on a query thread while the explorer carries on. */
#ifndef TRAWL_UI_WRITING_H
#define TRAWL_UI_WRITING_H

#include "ui/pane.h"

#include <limits.h>

/* A zeroed one is idle. */
struct writing {
	struct query query;
	uint64_t serial; /* So that no write is answered from the cache. */
	struct write_order {
		char path[PATH_MAX];
		bool force;
	} order;
};

/* Only when none is pending. */
bool writing_start(struct writing *writing, struct session *session, const char *path, bool force,
		   struct error *error);

/* Says how a write ended, once it has. */
void writing_update(struct writing *writing, struct session *session);

/* With a leading ~/ replaced, for the caller to free. */
char *expand_home(const char *path);

/* Adds the files and folders whose paths start with `typed`. */
void complete_path(const char *typed, struct completions *completions);

#endif
