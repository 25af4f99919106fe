/* An executable or shared library: what identifies it, and which function is where. */
#ifndef TRAWL_SYMBOLS_ELF_FILE_H
#define TRAWL_SYMBOLS_ELF_FILE_H

#include "base/array.h"
#include "base/error.h"
#include "symbols/elf_names.h"

#include <libelf.h>
#include <stdint.h>

struct elf_symbol {
	uint64_t address, size; /* As linked. */
	uint32_t name;          /* Its place in the file's `names`, or `stub_names`. */
	uint8_t binding;
	bool is_stub; /* It only jumps to the function of that name. */
};

/* Code that is loaded from the file. */
struct elf_segment {
	uint64_t offset, address, size;
	uint64_t alignment; /* The largest pages that it can be loaded into. */
};

struct elf_file {
	int descriptor;
	struct Elf *elf;
	char *path;
	char *build_id; /* In hex, or NULL. */
	uint64_t inode;
	int64_t changed; /* When it was made or last written, in seconds since 1970. */
	uint64_t base;   /* The address that its first segment was linked for. */
	ARRAY(struct elf_segment) segments;

	struct elf_file *debug; /* Set by locate_debug_file(), and closed with this one. */

	/* Set by elf_file_read_symbols(). */
	ARRAY(struct elf_symbol) symbols; /* By address. Aliases apart, none is within another. */
	bool is_stripped;                 /* They are only those that it exports. */
	struct elf_names names, stub_names;
};

/* The build id among some notes, in hex, for the caller to free. Or NULL. */
char *build_id_in_notes(const uint8_t *notes, size_t size, size_t alignment);

/* Reads the headers of a regular file, which need hold no code. The error is a few words, without
 * the path. Nothing is mapped, so the file may be replaced or truncated at any time. */
struct elf_file *elf_file_open(const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

/* Whether a mapping of its code would end at this offset, on pages of a usual size. */
bool elf_file_ends_code_at(const struct elf_file *file, uint64_t offset);

/* The section of that name, unless it is absent or has no contents. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);

/* The address that the code at an offset in the file was linked for, or 0. */
uint64_t elf_file_address(const struct elf_file *file, uint64_t offset);

/* Reads the functions in its own table, or its debug file's. A damaged one leaves none. Does
 * nothing the second time. */
void elf_file_read_symbols(struct elf_file *file);

/* Visits those functions, without the stubs, in the table's order, in which their names are
 * quickest to read. */
typedef void elf_symbol_visitor(void *context, struct elf_symbol symbol);
void elf_file_visit_symbols(struct elf_file *file, elf_symbol_visitor *visit, void *context);

/* The function that holds the byte at a linked address, or NULL. */
const struct elf_symbol *elf_file_symbol_at(const struct elf_file *file, uint64_t address);

/* The best of that function's mangled names, for the caller to free. It may be empty. */
char *elf_file_symbol_name(struct elf_file *file, const struct elf_symbol *symbol);

#endif
