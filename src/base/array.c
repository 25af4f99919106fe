#include "base/array.h"

#include <string.h>

void *
array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = MAX(wanted, *capacity + *capacity / 2 + 1);
	return reallocate(items, *capacity, size);
}

void
array_zero_to(void *items, size_t *count, size_t wanted, size_t size)
{
	if (wanted <= *count)
		return;
	memset((char *) items + *count * size, 0, (wanted - *count) * size);
	*count = wanted;
}
