/* An executable or shared library: what identifies it, and which function is where. */
#ifndef TRAWL_SYMBOLS_ELF_FILE_H
#define TRAWL_SYMBOLS_ELF_FILE_H

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

struct elf_symbol {
	uint64_t address, size; /* As linked. */
	const char *name;       /* Mangled. */
	uint32_t rank;          /* Of several names for one function, the lowest is used. */
};

/* Code that is loaded from the file. */
struct elf_segment {
	uint64_t offset, address, size;
};

struct elf_file {
	int descriptor;
	struct Elf *elf;
	char *build_id; /* In hex, or NULL. */
	ARRAY(struct elf_segment) segments;

	/* Set by elf_file_read_symbols(). */
	struct elf_file *debug; /* Its separate debug file, if it is stripped and has one. */
	ARRAY(struct elf_symbol) symbols; /* The functions, by address. None is within another. */
	bool is_stripped;                 /* They are only those that it exports. */
};

/* Reads the headers of a regular file. The error is a few words, without the path. Nothing is
 * mapped, so the file may be replaced or truncated at any time. */
struct elf_file *elf_file_open(const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

/* Whether a mapping of its code would end at this offset, on pages of a usual size. */
bool elf_file_ends_code_at(const struct elf_file *file, uint64_t offset);

/* A debug file is looked for by build id, in /usr/lib/debug under the directory `root`, which may
 * be "". A damaged table leaves no symbols. Does nothing the second time. */
void elf_file_read_symbols(struct elf_file *file, const char *root);

/* The function that holds the byte at an offset in the file, or NULL. */
const struct elf_symbol *elf_file_symbol_at(const struct elf_file *file, uint64_t offset);

#endif
