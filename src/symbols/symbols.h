/* The step of loading that names addresses from the binaries on this machine. */
#ifndef TRAWL_SYMBOLS_SYMBOLS_H
#define TRAWL_SYMBOLS_SYMBOLS_H

#include "base/work.h"
#include "model/part.h"

struct symbol_options {
	const char *symfs; /* Where to look first, or NULL. */
	bool skips_dwarf;  /* Do without source lines and inlined functions. */
};

/* Gives symbols to every address that lacks one and lies in one of its part's `binaries`, or in its
 * live `process`. Addresses that no matching file names become one function, called after their
 * binary, and a notice in `remarks` says why if they are many. */
void name_addresses(struct part *const *parts, size_t count, struct symbol_options options,
		    struct part *remarks, const struct progress *progress);

#endif
