/* Names for generated code, from the /tmp/perf-PID.map that a runtime writes. */
#ifndef TRAWL_SYMBOLS_JIT_MAP_H
#define TRAWL_SYMBOLS_JIT_MAP_H

#include "symbols/answers.h"
#include "symbols/locate.h"

/* Looks under `symfs`, in the process's container and at the path itself. `inner_process` and
 * `symfs` may be 0. */
bool name_generated_code(struct answers *answers, const struct identity *identity,
			 int32_t inner_process, const char *symfs, struct error *error);

#endif
