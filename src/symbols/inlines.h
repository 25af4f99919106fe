/* Source lines and inlined functions, from DWARF. */
#ifndef TRAWL_SYMBOLS_INLINES_H
#define TRAWL_SYMBOLS_INLINES_H

#include "base/work.h"
#include "symbols/answers.h"
#include "symbols/elf_file.h"

/* Adds to the answers that have a name. `linked` holds the linked address of each. Whatever the
 * DWARF lacks, or has damaged, is left as it was. */
void add_inlines(struct answers *answers, const uint64_t *linked, const struct elf_file *file,
		 const char *symfs, const struct progress *progress);

#endif
