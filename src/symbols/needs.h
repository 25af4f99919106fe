/* What the parts want named, and of which code. */
#ifndef TRAWL_SYMBOLS_NEEDS_H
#define TRAWL_SYMBOLS_NEEDS_H

#include "model/part.h"
#include "symbols/locate.h"

#define KERNEL_PATH "[kernel.kallsyms]"

struct want {
	uint32_t address; /* Its number in the part. */
	uint64_t value;   /* What to look up. */
};

/* What one part wants of one binary. The kernel's modules count as the kernel. */
struct need {
	struct part *part;
	size_t part_number;
	struct binary binary;
	struct identity identity; /* Its text is the part's. */
	ARRAY(struct want) wants; /* None, if it can only bear witness to the others. */

	/* Set when it has been looked for. */
	const struct answers *answers; /* NULL if `why` says that no file may be used. */
	struct error why;
	bool is_proven, is_stripped;
};

struct needs {
	struct need *items;
	size_t count, capacity;
};

/* Leaves out the addresses that have symbols already. */
void gather_needs(struct needs *needs, struct part *const *parts, size_t count);

#endif
