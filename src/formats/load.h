/* Opening a trace: finding its files, recognising their format and reading them. */
#ifndef TRAWL_FORMATS_LOAD_H
#define TRAWL_FORMATS_LOAD_H

#include "base/work.h"
#include "model/load_request.h"

/* Returns the trace, with `integrity` and `notices` telling of anything that was lost. Returns
 * NULL with a message naming the file if nothing could be read, or if cancelled. `progress`, which
 * may be NULL, counts bytes of the files as stored. Any thread may call this. */
struct trace *load_trace(const struct load_request *request, struct progress *progress,
			 struct error *error);

#endif
