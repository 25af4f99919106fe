/* The files that a request names, oldest first. Names decide only order, never format. */
#ifndef TRAWL_FORMATS_FILES_H
#define TRAWL_FORMATS_FILES_H

#include "formats/load.h"

/* A recorder seals, then compresses, each segment under a new name, and may be doing so now. */
struct file {
	ARRAY(char *) paths; /* Names for the same data, the most finished first. */
	char *stem;          /* The path without what a recorder adds to it over time. */
	int64_t sequence;    /* Its number in a rotation, or NONE. */
	uint64_t size;       /* As stored; 0 for a pipe. */
	bool listed;         /* Found in a directory, where it may vanish or be no trace at all. */
	bool is_gone;        /* It was deleted after it was read. */
};

struct file_list {
	ARRAY(struct file) files;
	bool has_pipe; /* Something in it cannot be read twice. */
};

/* A directory stands for its files or, if it has none, for those of its only subdirectory. */
bool list_files(struct file_list *list, const struct load_request *request, struct error *error);
void file_list_free(struct file_list *list);
void file_free(struct file *file);

/* Gives a segment every name that it may have by the time it is opened. */
void file_add_later_names(struct file *file);

/* As a file's `stem`, for the caller to free. */
char *stem_of(const char *path);

/* Whether the name is that of a segment which its recorder has not finished. */
bool is_unsealed(const char *path);

#endif
