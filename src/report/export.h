/* Writing the selection's stacks for other tools: the `export` command, and the explorer's :write.
 */
#ifndef TRAWL_REPORT_EXPORT_H
#define TRAWL_REPORT_EXPORT_H

#include "analysis/calls.h"
#include "report/command.h"

/* Writes to the file that the report's options name, or else to its stream. `force` is how the user
 * asks to overwrite a file. Returns false if cancelled, or with a message. */
bool export_selection(const struct report *report, const char *force, struct progress *progress,
		      struct error *error);

/* What --to takes; NULL past the last. */
const char *export_format_name(size_t index);

/* The writers. The profile has a metric, and the caller checks `out` for errors. */
void write_folded(FILE *out, struct profile *profile, const struct report *report);
void write_pprof(FILE *out, struct profile *profile, const struct report *report);

/* Refuses a file that is being read, or one that exists unless `forced`, as `force` would do. */
bool may_overwrite(const struct trace *trace, const char *path, bool forced, const char *force,
		   struct error *error);

#endif
