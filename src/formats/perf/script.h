/* The text that `perf script` prints. */
#ifndef TRAWL_FORMATS_PERF_SCRIPT_H
#define TRAWL_FORMATS_PERF_SCRIPT_H

#include "formats/format.h"

extern const struct format perf_script_format;

#endif
