#include "formats/skipped.h"

#include "io/lines.h"

#include <inttypes.h>
#include <stdio.h>

void
skip_line(struct skipped *skipped, enum integrity integrity, uint64_t number, struct line line,
	  const char *cause)
{
	if (skipped->count++ > 0 && integrity <= skipped->integrity)
		return;
	line = line_trim(line);

	size_t size = MIN(line_size(line), sizeof(skipped->excerpt) - sizeof("..."));

	while (size > 0 && size < line_size(line) && (line.at[size] & 0xc0) == 0x80)
		size--;
	snprintf(skipped->excerpt, sizeof(skipped->excerpt), "%.*s%s", (int) size, line.at,
		 size < line_size(line) ? "..." : "");
	skipped->integrity = integrity;
	skipped->number = number;
	skipped->cause = cause;
}

void
skipped_append(struct skipped *skipped, const struct skipped *next)
{
	struct skipped before = *skipped;

	if (next->count > 0 && (before.count == 0 || next->integrity > before.integrity)) {
		*skipped = *next;
		skipped->number += before.lines_read;
	}
	skipped->count = before.count + next->count;
	skipped->lines_read = before.lines_read + next->lines_read;
}

void
skipped_note(const struct skipped *skipped, struct part *part, const char *path)
{
	if (skipped->count > 0)
		part_note(part, skipped->integrity,
			  "%s%sline %" PRIu64 ": %s: \"%s\" (%s line%s skipped)", path ? path : "",
			  path ? ": " : "", skipped->number, skipped->cause, skipped->excerpt,
			  format_count((double) skipped->count).text,
			  skipped->count == 1 ? "" : "s");
}
