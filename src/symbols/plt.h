/* The stubs through which a file calls other libraries, which no symbol table lists. */
#ifndef TRAWL_SYMBOLS_PLT_H
#define TRAWL_SYMBOLS_PLT_H

#include "symbols/elf_file.h"

/* Appends them to the file's symbols, named for what they call. Knows x86-64 and arm64. */
void add_plt_stubs(struct elf_file *file);

#endif
