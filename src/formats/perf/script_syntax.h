/* The lines of `perf script`. Its -F can drop any field, but never reorders them. */
#ifndef TRAWL_FORMATS_PERF_SCRIPT_SYNTAX_H
#define TRAWL_FORMATS_PERF_SCRIPT_SYNTAX_H

#include "io/lines.h"

/* What marks a line as a header, from the weakest evidence to the strongest. */
enum header_mark {
	MARK_NONE,  /* Only that frames follow it. */
	MARK_EVENT, /* A number, then "event:". */
	MARK_TIME,
};

/* comm [pid/]tid [cpu] seconds: period event: rest. What is absent is empty, or NONE. */
struct script_header {
	enum header_mark mark;
	struct line comm, event, rest;
	int64_t process, thread, time, period;
	bool is_record; /* No sample: `event` is a name such as PERF_RECORD_SWITCH. */
};

/* address symbol+offset (module) */
struct script_frame {
	struct line address, symbol, module;
	bool is_inlined;
};

/* Returns false if the line has less than the `least` mark. */
bool parse_script_header(struct line line, enum header_mark least, struct script_header *header);

bool parse_script_frame(struct line line, struct script_frame *frame);

/* The frame at the end of a header, as samples without a callchain have; or an empty text. */
struct line find_header_frame(const struct script_header *header);

/* Whether this is what -F +srcline puts after a frame: "  shop.c:28 (inlined)". */
bool is_source_line(struct line line);

/* Takes the first word off `text`. It is empty if there is none. */
struct line take_word(struct line *text);

#endif
