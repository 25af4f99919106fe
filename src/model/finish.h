/* Turning parts into a trace. */
#ifndef TRAWL_MODEL_FINISH_H
#define TRAWL_MODEL_FINISH_H

#include "base/work.h"
#include "model/part.h"

/* Merges the parts of one run, oldest first, and frees them. There must be at least one. The
 * caller supplies the trace's format, title and files. Returns NULL only if cancelled. */
struct trace *finish_trace(struct part *const *parts, size_t count,
			   const struct progress *progress);

#endif
