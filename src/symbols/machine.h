/* What /proc says of this machine and its processes. Times are in seconds since 1970. */
#ifndef TRAWL_SYMBOLS_MACHINE_H
#define TRAWL_SYMBOLS_MACHINE_H

#include "base/array.h"
#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* Appends the contents of a regular file, whose path is given as to printf. */
bool read_whole(struct buffer *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ends the line at `*rest` with a NUL, steps over it and returns it. NULL after the last. */
char *cut_line(char **rest);

int64_t boot_time(void);

/* INT64_MAX if there is no such process. */
int64_t process_start_time(int32_t process);

/* What a process calls itself within its container, or 0. */
int32_t process_inner_id(int32_t process);

/* Whether it is alive, and sees other mounts than we do. */
bool process_has_other_root(int32_t process);

/* The process that calls itself `inner_id` and has a file open in a directory of that name, or 0.
 */
int32_t process_writing_in(const char *directory, int32_t inner_id);

struct code_mapping {
	uint64_t start, end, offset, inode;
	const char *path;
};

struct code_mappings {
	ARRAY(struct code_mapping) list; /* Of files only, ascending. */
	struct buffer text;
};

void code_mappings_read(struct code_mappings *mappings, int32_t process);
const struct code_mapping *code_mapping_at(const struct code_mappings *mappings, uint64_t address);
void code_mappings_free(struct code_mappings *mappings);

#endif
