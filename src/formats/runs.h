/* Telling whether two files are of one run of one process. Task ids, threads and addresses mean
 * nothing outside their own. */
#ifndef TRAWL_FORMATS_RUNS_H
#define TRAWL_FORMATS_RUNS_H

#include "formats/segment.h"

/* Why `later` cannot follow `earlier` in one trace, or NULL if it can. Both have parts. */
const char *why_unrelated(const struct segment *earlier, const struct segment *later);

#endif
