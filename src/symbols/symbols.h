/* The step of loading that names addresses from the binaries on this machine. */
#ifndef TRAWL_SYMBOLS_SYMBOLS_H
#define TRAWL_SYMBOLS_SYMBOLS_H

#include "base/work.h"
#include "model/part.h"

/* Gives a symbol to every address that lacks one and lies in one of its part's `binaries`. The
 * files are looked for under `symfs`, which may be NULL, and only those that were hit are opened.
 * Addresses that no matching file names become one function, called after their binary, and a
 * notice in `remarks` says why. */
void name_addresses(struct part *const *parts, size_t count, const char *symfs,
		    struct part *remarks, const struct progress *progress);

#endif
