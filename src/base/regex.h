/* The patterns that users type: PCRE2, ignoring case unless the pattern has a capital.
 *
 * A pattern also matches its own text, so that a pasted symbol such as "foo(int)" finds itself.
 * One that is no valid expression but has balanced brackets, such as "operator[]", is taken as
 * plain text. Subjects may hold any bytes. Threads may share a compiled pattern. */
#ifndef TRAWL_BASE_REGEX_H
#define TRAWL_BASE_REGEX_H

#include "base/error.h"

struct regex;

/* The bytes [start, end) of a subject. */
struct match {
	size_t start, end;
};

/* Returns NULL with a message that gives the cause and its offset. */
struct regex *regex_compile(const char *pattern, struct error *error);

/* Whether regex_compile() would succeed. */
bool regex_valid(const char *pattern, struct error *error);

/* NULL is ignored. */
void regex_free(struct regex *regex);

/* What was compiled. */
const char *regex_pattern(const struct regex *regex);

bool regex_matches(const struct regex *regex, const char *text);

/* Finds the first match that starts at or after byte `from`. It may be empty. */
bool regex_find(const struct regex *regex, const char *text, size_t from, struct match *match);

/* A subject that takes too much backtracking counts as no match, and after a few of those every
 * subject does, so that a scan ends promptly. Returns false with a message if any was given up. */
bool regex_check(const struct regex *regex, struct error *error);

/* A pattern for subjects that are `text` from end to end, for the caller to free. */
char *regex_quote(const char *text);

#endif
