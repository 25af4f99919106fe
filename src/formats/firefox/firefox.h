/* The Firefox Profiler's formats, which samply, Python and perf write too. */
#ifndef TRAWL_FORMATS_FIREFOX_FIREFOX_H
#define TRAWL_FORMATS_FIREFOX_FIREFOX_H

#include "formats/format.h"

/* Processed profiles, as JSON or JSLB; and those that Firefox itself writes. One reader takes both,
 * and says which it met. */
extern const struct format firefox_format, gecko_format;

#endif
