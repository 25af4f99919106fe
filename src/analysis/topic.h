/* What a row is about, so that one key can go from it to something related. */
#ifndef TRAWL_ANALYSIS_TOPIC_H
#define TRAWL_ANALYSIS_TOPIC_H

#include "analysis/event_fields.h"

/* Any part may be 0, for none. */
struct topic {
	function_id function; /* Of inlined code, the innermost. */
	string_id file;
	uint32_t line;
	uint32_t code, map; /* A row of the type with that role (model/vm.h), plus one. */
};

/* Of a place, as vm.h has them. It may be 0 or NONE. */
struct topic topic_of_place(const struct trace *trace, int64_t place);

/* The event's first stack, and its first links to code and to a map. Code and maps are about
 * themselves. */
struct topic topic_of_event(const struct trace *trace, struct event event);

#endif
