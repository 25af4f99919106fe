/* Synthetic traces of workers at work, for holding the analyses of time to naive ones. */
#ifndef TRAWL_TESTS_RANDOM_TRACE_H
#define TRAWL_TESTS_RANDOM_TRACE_H

#include "model/times.h"

/* Three workers, with a few blocks of polls each. Times are coarse, so that ties and polls of no
 * length are common; some polls are unfinished, and some workers change thread. */
struct trace *random_trace(uint64_t *seed);

/* Some of them reach outside the trace, and some have no length. */
struct range random_range(uint64_t *seed, const struct trace *trace);

#endif
