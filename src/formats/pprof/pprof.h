/* pprof's profile.proto, as written by Go, gperftools' pprof and most continuous profilers. */
#ifndef TRAWL_FORMATS_PPROF_PPROF_H
#define TRAWL_FORMATS_PPROF_PPROF_H

#include "formats/format.h"

extern const struct format pprof_format;

#endif
