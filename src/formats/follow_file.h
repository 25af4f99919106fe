/* What has been read of one file that may still grow, be renamed, or vanish. */
#ifndef TRAWL_FORMATS_FOLLOW_FILE_H
#define TRAWL_FORMATS_FOLLOW_FILE_H

#include "formats/segment.h"

struct followed_file {
	struct file file;
	/* Oldest first. A plain file has many, so that only the last is read again as it grows. */
	ARRAY(struct segment) pieces;
	const struct format *format; /* NULL until it is known. */
	struct error error;          /* Why there are no pieces. */
	bool is_growing;             /* It is unsealed, or has grown and has no name to tell by. */
	bool is_of_earlier_run;

	/* The rest is follow_file.c's. */
	char *path; /* The name that it had when last seen. */
	uint64_t stamp;
	uint64_t settled;     /* The bytes before this are in pieces that will not be read again. */
	uint64_t fingerprint; /* Of the last of those bytes. */
};

/* What the files of one trace share. */
struct following {
	const struct load_request *request;
	struct progress *progress;
	int64_t window;
	struct part *symbols; /* Those of the pieces that have gone, which others may rely on. */
};

enum file_change {
	FILE_SAME,
	FILE_CHANGED,
	FILE_REWRITTEN, /* What was read before is no longer in it, and has been forgotten. */
};

/* Takes over `file`. */
struct followed_file *followed_file_new(struct file *file);
void followed_file_free(struct followed_file *followed);

/* Reads what is new. A deleted file keeps its pieces. A format that has no segments gets none. */
enum file_change followed_file_update(struct followed_file *followed,
				      const struct following *following);

/* Of its events; start > end if there are none. */
struct range followed_file_range(const struct followed_file *followed);

/* Lets go of the events of the oldest pieces that end before `time`, but for the last piece. */
void followed_file_trim(struct followed_file *followed, const struct following *following,
			int64_t time);

/* Lets go of every piece. Their symbols are kept, unless `following` is NULL. */
void followed_file_empty(struct followed_file *followed, const struct following *following);

#endif
