/* What a source of names says of some addresses. It owns its text, so sources can be read on
 * several threads and closed before any part is touched. */
#ifndef TRAWL_SYMBOLS_ANSWERS_H
#define TRAWL_SYMBOLS_ANSWERS_H

#include "base/strings.h"

/* A function, and the place in it where execution was, if known. */
struct level {
	string_id name, file;
	uint32_t line;
};

struct answer {
	uint64_t address;
	uint32_t first, count; /* Its levels: the real function, then those inlined. May be none. */
};

struct answers {
	ARRAY(struct answer) addresses; /* Ascending and distinct. */
	ARRAY(struct level) levels;
	struct strings strings;
};

void answers_free(struct answers *answers);

/* Sorts the addresses that were pushed, and drops repeats. Call once, before the rest. */
void answers_prepare(struct answers *answers);

/* The place of the first address that is not below this one. */
size_t answers_search(const struct answers *answers, uint64_t address);

/* Gives an address a single level. */
void answers_name(struct answers *answers, struct answer *answer, string_id name);

#endif
