/* Which files someone else needs, to see a range of a trace. */
#ifndef TRAWL_REPORT_COPIES_H
#define TRAWL_REPORT_COPIES_H

#include "base/buffer.h"
#include "model/times.h"

/* Appends lines that name them, quoted for a shell within `width` (or 0), and say how urgent it is
 * to copy them. */
void advise_on_copies(struct buffer *out, const struct trace *trace, struct range range, int width);

/* A path that works from any folder, for the caller to free. NULL and "-" stay as they are. */
char *absolute_path(const char *path);

#endif
