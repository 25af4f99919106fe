/* What Chrome, its DevTools and Node write, and the many tools that copy their trace events. */
#ifndef TRAWL_FORMATS_CHROME_CHROME_H
#define TRAWL_FORMATS_CHROME_CHROME_H

#include "formats/format.h"

extern const struct format cpuprofile_format, heapprofile_format, trace_events_format;

#endif
