/* Reading one file of a trace into a part. */
#ifndef TRAWL_FORMATS_SEGMENT_H
#define TRAWL_FORMATS_SEGMENT_H

#include "base/units.h"
#include "formats/excerpt.h"
#include "formats/files.h"
#include "formats/format.h"

struct segment {
	const struct file *file;
	struct stretch stretch;  /* Of a piece, whose `format` is known beforehand. */
	const uint8_t *opening;  /* Of a piece: its file's first OPENING_SIZE bytes. */
	struct skipped skipped;  /* Of a piece, which leaves the notice to whoever divided it. */
	struct excerpt *excerpt; /* If not NULL, what sifts the part as it grows. */
	enum extent extent;
	const char *path;            /* Which of the file's names was read. */
	const struct format *format; /* NULL if it was not recognised. */
	struct part *part;           /* NULL if nothing was readable; `error` then says why. */
	bool is_stranger;            /* It is gone, empty or no trace. */
	bool hit_limit;              /* The memory budget stopped it. */
	struct figure fitted;        /* Then how much was read before that, such as "12%". */
	struct error error;
};

/* Reads `segment->file`, replacing whatever the segment held. Notices and errors name the file.
 * `request->max_memory` must be set. */
void segment_read(struct segment *segment, enum extent extent, const struct load_request *request,
		  struct progress *progress);

void segment_clear(struct segment *segment);

/* What a message calls a path, which may be "-". */
const char *display_name(const char *path);

#endif
