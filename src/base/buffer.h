/* Growable text. A zeroed buffer is empty. */
#ifndef TRAWL_BASE_BUFFER_H
#define TRAWL_BASE_BUFFER_H

#include "base/memory.h"

#include <stdarg.h>

struct buffer {
	char *bytes; /* NUL-terminated, or NULL before the first append. */
	size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Keeps the first `size` bytes. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* The contents, never NULL. They last until the buffer next changes. */
const char *buffer_text(const struct buffer *buffer);

/* Hands the contents to the caller, who frees them, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);

void buffer_free(struct buffer *buffer);

/* A formatted string for the caller to free. */
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
