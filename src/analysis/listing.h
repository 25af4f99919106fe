/* One compilation, to be read: its instructions with their weights, the source line before each
 * run of them, and then its feedback vector. */
#ifndef TRAWL_ANALYSIS_LISTING_H
#define TRAWL_ANALYSIS_LISTING_H

#include "analysis/compilations.h"
#include "analysis/source.h"

enum listing_kind {
	LISTING_INSTRUCTION, /* Without a listing, an offset that has samples; its text is "". */
	LISTING_SOURCE,      /* Its text is "" if the file was not found. */
	LISTING_HEADING,
	LISTING_FEEDBACK,
};

struct listing_row {
	enum listing_kind kind;
	int64_t offset;
	string_id file;
	uint32_t line; /* 0 if unknown. */
	double self, cost;
	size_t text; /* Where it starts in `texts`. */
};

struct listing {
	size_t code;
	bool recorded; /* There are real instructions. */
	ARRAY(struct listing_row) rows;
	struct buffer texts;
};

/* `code` is a row of ROLE_CODE. May wait for the disk. Returns NULL where walk_samples() fails. */
struct listing *listing_new(const struct trace *trace, const struct selection *selection,
			    size_t code, const struct source_paths *paths,
			    struct progress *progress, struct error *error);
void listing_free(struct listing *listing);

static inline const char *
listing_text(const struct listing *listing, size_t row)
{
	return listing->texts.bytes + listing->rows.items[row].text;
}

/* The next row in order of cost after `from`, or with `hotter` before it. From a row with no cost,
 * or from SIZE_MAX, it is the hottest. SIZE_MAX if there is none. */
size_t listing_step(const struct listing *listing, size_t from, bool hotter);

#endif
