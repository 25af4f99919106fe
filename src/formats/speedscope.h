/* speedscope's own format, which py-spy, rbspy and dotnet-trace write. */
#ifndef TRAWL_FORMATS_SPEEDSCOPE_H
#define TRAWL_FORMATS_SPEEDSCOPE_H

#include "formats/format.h"

extern const struct format speedscope_format;

#endif
