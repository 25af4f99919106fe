/* The traces that give times and names a meaning for the targets that parse commands. */
#ifndef TRAWL_TESTS_FUZZ_SAMPLE_H
#define TRAWL_TESTS_FUZZ_SAMPLE_H

#include "model/trace.h"

/* One of the project's samples, chosen by any number. It is loaded once, from under $SOURCE or the
 * current folder, and kept. */
struct trace *sample_trace(size_t choice);

#endif
