/* Checked allocation. None of these returns NULL: the budget stops a load long before the
 * allocator would fail, so a failure here is reported and aborts. */
#ifndef TRAWL_BASE_MEMORY_H
#define TRAWL_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(MIN(value, high), low)

/* Negative, zero or positive, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define UNUSED __attribute__((unused))

/* Room for `count` zeroed items. Release with free(). */
void *allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* Resizes `items`, which may be NULL. New room is not zeroed. */
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Copies of `size` bytes with a NUL after them, and of a string. NULL copies to NULL. */
char *copy_bytes(const void *bytes, size_t size) __attribute__((malloc, returns_nonnull));
char *copy_string(const char *text);

#endif
