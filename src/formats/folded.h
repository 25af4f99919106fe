/* Folded stacks: "main;parse;read 42", a stack a line. */
#ifndef TRAWL_FORMATS_FOLDED_H
#define TRAWL_FORMATS_FOLDED_H

#include "formats/format.h"

extern const struct format folded_format;

#endif
