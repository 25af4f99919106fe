/* Finding, on this machine, the file that a recorded process had mapped. Never over a network. */
#ifndef TRAWL_SYMBOLS_LOCATE_H
#define TRAWL_SYMBOLS_LOCATE_H

#include "symbols/elf_file.h"

/* What a recording says of a file. All but the path may be 0 or NULL. */
struct identity {
	const char *path;     /* As it was mapped: perhaps "[vdso]", or ending " (deleted)". */
	const char *build_id; /* In hex. */
	uint64_t code_end;    /* Where a mapping of its code ended, as an offset. */
	uint64_t inode;
	int32_t process; /* One that mapped it, through whose root it may be reached. */
	const char *host;
	int64_t written; /* When the recording was, in seconds since 1970. */
};

/* Tries the path under `symfs` (which may be NULL), or else as it is and in the process's
 * container; and perf's cache. Returns the first file that has the build id or, if none was
 * recorded, that nothing else speaks against. Otherwise the error says in a few words what is wrong
 * with the likeliest. Any thread may call this. */
struct elf_file *locate_binary(const struct identity *identity, const char *symfs,
			       struct error *error);

/* Whether the file that was located is known to be the one, rather than not known not to be. */
bool is_proven(const struct elf_file *file, const struct identity *identity);

/* Sets file->debug, if the file has no DWARF and a separate file of the same build is found. */
void locate_debug_file(struct elf_file *file, const char *symfs);

/* The file into which dwz moved what this one's DWARF shares with others, or NULL. */
struct elf_file *locate_shared_debug_file(const struct elf_file *file, const char *symfs);

/* The path of `name` ("elf", "debug", "vdso" or "kallsyms") in perf's cache, to be freed. */
char *cached_path(const char *build_id, const char *name);

/* Ids are equal whatever their case, and whatever zeros pad them. NULL equals nothing. */
bool is_same_build(const char *recorded, const char *found);

/* Whether the recording names a machine other than this. */
bool is_other_host(const char *host);

#endif
