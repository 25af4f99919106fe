/* Traces of a Tokio runtime, recorded by dial9. */
#ifndef TRAWL_FORMATS_DIAL9_DIAL9_H
#define TRAWL_FORMATS_DIAL9_DIAL9_H

#include "formats/format.h"

extern const struct format dial9_format;

#endif
