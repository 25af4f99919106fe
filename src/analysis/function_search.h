/* Trying a pattern on every function. Their names lie in memory in the order of their ids, so this
 * is much quicker than trying each as a tree or a list comes to it. */
#ifndef TRAWL_ANALYSIS_FUNCTION_SEARCH_H
#define TRAWL_ANALYSIS_FUNCTION_SEARCH_H

#include "base/regex.h"
#include "model/trace.h"

/* For each function, whether its full name matches or, with `places`, its file or its library. The
 * caller frees it. */
bool *match_functions(const struct trace *trace, const struct regex *regex, bool places);

/* The last answer, with places. A zeroed one is ready for use, on one trace. */
struct function_hits {
	char *pattern;
	bool *matched;
};

const bool *function_hits_for(struct function_hits *hits, const struct trace *trace,
			      const struct regex *regex);
void function_hits_free(struct function_hits *hits);

#endif
