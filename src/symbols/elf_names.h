/* A table of symbols' names. It can be megabytes, of which few are wanted, so it stays on disk. */
#ifndef TRAWL_SYMBOLS_ELF_NAMES_H
#define TRAWL_SYMBOLS_ELF_NAMES_H

#include "base/array.h"

#include <libelf.h>
#include <stdint.h>

/* A zeroed one has no names. */
struct elf_names {
	int descriptor;
	uint64_t offset, size;
	uint64_t window_start; /* Within the table. */
	ARRAY(char) window;
};

/* Turns to a section of the file that `descriptor` is open on, which must stay open. */
void elf_names_open(struct elf_names *names, int descriptor, Elf_Scn *section);
void elf_names_close(struct elf_names *names);

/* The name at a place in the table, or "". It lasts until the next call. */
const char *elf_name(struct elf_names *names, uint32_t place);

#endif
