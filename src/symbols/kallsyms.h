/* Names for the kernel and its modules, from perf's copy of kallsyms or from the live one. */
#ifndef TRAWL_SYMBOLS_KALLSYMS_H
#define TRAWL_SYMBOLS_KALLSYMS_H

#include "symbols/answers.h"
#include "symbols/locate.h"

/* `text` is where _text was, or 0. Only a list of the recorded kernel is used. */
bool name_kernel(struct answers *answers, const struct identity *identity, uint64_t text,
		 struct error *error);

/* That of the running kernel, to be freed, or NULL. */
char *kernel_build_id(void);

#endif
