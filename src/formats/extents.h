/* Which of a trace's files hold what, so that the right ones can be copied. */
#ifndef TRAWL_FORMATS_EXTENTS_H
#define TRAWL_FORMATS_EXTENTS_H

#include "formats/segment.h"

/* One for each segment, for the caller to free. Call it before any addresses are named. */
struct file_extent *measure_segments(const struct segment *segments, size_t count);

#endif
