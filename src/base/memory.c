#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static void *
checked(void *memory)
{
	if (!memory) {
		fputs("trawl: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *
allocate(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *
reallocate(void *items, size_t count, size_t size)
{
	return checked(reallocarray(items, MAX(count, 1), size));
}

char *
copy_bytes(const void *bytes, size_t size)
{
	char *copy = reallocate(NULL, size + 1, 1);

	if (size > 0)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}

char *
copy_string(const char *text)
{
	return text ? copy_bytes(text, strlen(text)) : NULL;
}
