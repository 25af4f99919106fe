/* Matches a pattern against a trace's strings, each distinct one once. */
#ifndef TRAWL_ANALYSIS_MATCHER_H
#define TRAWL_ANALYSIS_MATCHER_H

#include "base/regex.h"
#include "model/trace.h"

struct matcher {
	const struct trace *trace;
	struct regex *regex;
	int8_t *answers; /* For each string: 1 or -1, or 0 if untried. */
};

/* Returns false, with nothing to free, if the pattern is at fault. */
static inline bool
matcher_begin(struct matcher *matcher, const struct trace *trace, const char *pattern,
	      struct error *error)
{
	*matcher = (struct matcher){ trace, regex_compile(pattern, error), NULL };
	if (matcher->regex)
		matcher->answers = allocate(trace->strings.texts.count, sizeof(*matcher->answers));
	return matcher->regex != NULL;
}

static inline bool
string_matches(struct matcher *matcher, string_id id)
{
	if (id && !matcher->answers[id])
		matcher->answers[id] =
			regex_matches(matcher->regex, trace_text(matcher->trace, id)) ? 1 : -1;
	return matcher->answers[id] > 0;
}

/* Frees the matcher, and fails as regex_check() does. */
static inline bool
matcher_end(struct matcher *matcher, struct error *error)
{
	bool done = regex_check(matcher->regex, error);

	free(matcher->answers);
	regex_free(matcher->regex);
	return done;
}

#endif
