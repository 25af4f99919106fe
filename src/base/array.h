/* Growable arrays of any type. A zeroed array is empty. Growing moves the items, and the macros
 * evaluate `array` more than once. Rows by the million belong in a table instead. */
#ifndef TRAWL_BASE_ARRAY_H
#define TRAWL_BASE_ARRAY_H

#include "base/memory.h"

#define ARRAY(type)                     \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

#define array_reserve(array, wanted)                                                       \
	((wanted) > (array)->capacity                                                      \
		 ? (void) ((array)->items = array_grow((array)->items, &(array)->capacity, \
						       (wanted), sizeof(*(array)->items))) \
		 : (void) 0)

/* Appends a value, which may be a compound literal. */
#define array_push(array, ...)                                  \
	do {                                                    \
		array_reserve(array, (array)->count + 1);       \
		(array)->items[(array)->count] = (__VA_ARGS__); \
		(array)->count++;                               \
	} while (0)

/* Lengthens the array with zeroed items until it has at least `wanted`. */
#define array_extend(array, wanted)                                                                \
	do {                                                                                       \
		array_reserve(array, wanted);                                                      \
		array_zero_to((array)->items, &(array)->count, (wanted), sizeof(*(array)->items)); \
	} while (0)

#define array_last(array) (&(array)->items[(array)->count - 1])

/* Loops with `item` pointing at each item in turn. */
#define array_each(item, array)                                  \
	for (__typeof__(*(array)->items) *item = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

#define array_sort(array, compare)                                                         \
	((array)->count > 1                                                                \
		 ? qsort((array)->items, (array)->count, sizeof(*(array)->items), compare) \
		 : (void) 0)

/* Gives an array that was copied by assignment items of its own. */
#define array_unshare(array)                                                                      \
	((array)->capacity = (array)->count,                                                      \
	 (array)->items = (array)->count > 0                                                      \
				  ? (void *) copy_bytes((array)->items,                           \
							(array)->count * sizeof(*(array)->items)) \
				  : NULL)

#define array_free(array)                               \
	do {                                            \
		free((array)->items);                   \
		(array)->items = NULL;                  \
		(array)->count = (array)->capacity = 0; \
	} while (0)

/* The macros' helpers. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
	__attribute__((returns_nonnull));
void array_zero_to(void *items, size_t *count, size_t wanted, size_t size);

#endif
