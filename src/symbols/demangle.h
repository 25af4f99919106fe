/* From a linker's name for a C++ or Rust function to the programmer's. */
#ifndef TRAWL_SYMBOLS_DEMANGLE_H
#define TRAWL_SYMBOLS_DEMANGLE_H

/* The name as perf shows it, without parameters or hash, for the caller to free. A name that is
 * not mangled is copied. */
char *demangle(const char *symbol);

#endif
