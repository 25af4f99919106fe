/* What a virtual machine logged at the lines of one file. An event goes to the innermost frame of
 * its place, so inlined code is marked where it was written. */
#ifndef TRAWL_ANALYSIS_LINE_MARKS_H
#define TRAWL_ANALYSIS_LINE_MARKS_H

#include "analysis/topic.h"
#include "base/buffer.h"
#include "model/vm.h"

/* The gravest first. */
enum mark_kind {
	MARK_DEOPT,
	MARK_MEGAMORPHIC,
	MARK_DEPRECATION,
	MARK_ROUTINE_DEOPT,
	MARK_CACHE,
	MARK_KINDS,
};

/* The deopts of one reason at a site, the misses of one cache, or the maps deprecated there. */
struct line_mark {
	uint32_t line;
	enum mark_kind kind;
	enum event_role role;
	size_t row; /* The last such event, or the last that left a cache megamorphic. */
	size_t count;
};

struct line_marks {
	ARRAY(struct line_mark) rows; /* By line, then kind, then the most frequent. */
};

/* Of the whole trace, since a cache's state outlasts any range. Free the rows with array_free(). */
struct line_marks list_line_marks(const struct trace *trace, string_id file);

/* The marks of one line, of which `*count` follow each other; NULL if there are none. */
const struct line_mark *marks_at(const struct line_marks *marks, size_t line, size_t *count);

struct topic mark_topic(const struct trace *trace, const struct line_mark *mark);

/* "file:line:column". */
const char *mark_site(const struct trace *trace, const struct line_mark *mark);

/* Appends "deopt: wrong map" or "megamorphic LoadIC weight". */
void describe_mark(struct buffer *out, const struct trace *trace, const struct line_mark *mark);

#endif
