/* The NAME=NUMBER arguments with which a generator is given an awkward shape. */
#ifndef TRAWL_TESTS_SHAPE_H
#define TRAWL_TESTS_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

struct shape_option {
	const char *name;
	uint64_t *value;
};

/* `words` ends with NULL and `options` with a row of no name. Fails unless each word names an
 * option and gives it a number above zero. */
bool shape_parse(char *const *words, const struct shape_option *options);

#endif
