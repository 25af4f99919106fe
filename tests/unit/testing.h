/* cmocka, and what the unit tests share. Include it first. */
#ifndef TRAWL_TESTS_TESTING_H
#define TRAWL_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's would hide the one in base/error.h. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...) \
	(print_error("ERROR: " format "\n", ##__VA_ARGS__), _fail(__FILE__, __LINE__))

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The next of the numbers that the first value of `*seed` determines; and one in [0, bound). */
uint64_t random_next(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t bound);

#endif
