/* From a linker's name for a C++ or Rust function to the programmer's. */
#ifndef TRAWL_SYMBOLS_DEMANGLE_H
#define TRAWL_SYMBOLS_DEMANGLE_H

#include "base/strings.h"

/* The name without parameters, hash or "@version", for the caller to free. It need not have been
 * mangled. */
char *demangle(const char *symbol);

/* Interns that name with a suffix. */
string_id add_demangled(struct strings *strings, const char *symbol, const char *suffix);

#endif
