/* A flame graph as one SVG file, with no script and no reference to anything outside it. */
#ifndef TRAWL_REPORT_SVG_H
#define TRAWL_REPORT_SVG_H

#include "analysis/origin.h"
#include "analysis/tree.h"

#include <stdio.h>

/* An inverted tree hangs from the top. The texts may hold any bytes. The profile must have a
 * metric, and the caller checks `out` for errors. */
void write_flame_svg(FILE *out, struct tree *tree, const struct origins *origins, const char *title,
		     const char *subtitle);

#endif
