/* What the shells' completion scripts in packaging/ ask for, as `trawl --complete WORD...`. */
#ifndef TRAWL_COMPLETION_H
#define TRAWL_COMPLETION_H

#include <stddef.h>

/* Given the words after "trawl", prints what the last could become: on each line a whole word, a
 * tab, and what it means. A word that ends in = or : is still to be continued. Names of files are
 * left to the shell, by a line of ":files" or ":directories", a tab, and the part of the word that
 * comes before the name. No trace is read, since Tab must be instant. */
void print_completions(char *const *words, size_t count);

#endif
