/* The log that V8 writes for --prof and the --log flags. */
#ifndef TRAWL_FORMATS_V8_V8_H
#define TRAWL_FORMATS_V8_V8_H

#include "formats/format.h"

extern const struct format v8_log_format;

#endif
