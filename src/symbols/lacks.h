/* Telling the user which files gave no names, where that matters. */
#ifndef TRAWL_SYMBOLS_LACKS_H
#define TRAWL_SYMBOLS_LACKS_H

#include "symbols/needs.h"

/* The needs must have been looked for, and those of one path be adjacent. */
void tell_of_lacks(const struct needs *needs, struct part *const *parts, size_t count,
		   struct part *remarks);

#endif
