/* perf.data, as `perf record` writes it to a file, a pipe or a directory. */
#ifndef TRAWL_FORMATS_PERF_DATA_H
#define TRAWL_FORMATS_PERF_DATA_H

#include "formats/format.h"

extern const struct format perf_data_format;

#endif
