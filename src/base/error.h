/* Why something failed, in words for the user. It may quote a trace: show it through text.h. */
#ifndef TRAWL_BASE_ERROR_H
#define TRAWL_BASE_ERROR_H

#include "base/memory.h"

#include <stdbool.h>

struct error {
	char message[1024];
};

/* Sets the message and returns false, so that a function can `return fail(...)`. The arguments
 * may include the old message. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* The analyzer sees one file at a time, and would follow paths on which it returned true. */
#ifdef __clang_analyzer__
#define fail(...) ((fail) (__VA_ARGS__) && false)
#endif

#endif
