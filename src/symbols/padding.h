/* Telling another build by where its samples fall: nothing runs between functions. */
#ifndef TRAWL_SYMBOLS_PADDING_H
#define TRAWL_SYMBOLS_PADDING_H

#include "symbols/elf_file.h"

/* Whether any of these linked addresses is in the filler that aligns a function. The file's symbols
 * must have been read. Its call frame rules stand in for those that were stripped. */
bool hits_padding(const struct elf_file *file, const uint64_t *linked, size_t count);

#endif
