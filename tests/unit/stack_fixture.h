/* Synthetic profiles for the tests of stacks. */
#ifndef TRAWL_TESTS_STACK_FIXTURE_H
#define TRAWL_TESTS_STACK_FIXTURE_H

#include "analysis/tree.h"
#include "model/finish.h"

/* The stack "outer;inner". After its name a frame may have "|FILE", then "|LIBRARY". A leading
 * "k:" puts it in the kernel, and "i:" inlines it. */
stack_id stack_from_text(struct part *part, const char *text);

/* A trace with one sample for each "WEIGHT STACK", up to a NULL. */
struct trace *trace_from_lines(const char *const *lines);

#define TRACE_OF(...) trace_from_lines((const char *const[]){ __VA_ARGS__, NULL })

struct tree *tree_of(const struct trace *trace, const struct selection *selection, bool inverted);

/* Fails the test if there is none. */
function_id find_function(const struct trace *trace, const char *name);

#endif
