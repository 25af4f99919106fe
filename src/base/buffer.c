#include "base/buffer.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

/* Lengthens the buffer and returns the new room. */
static char *
lengthen(struct buffer *buffer, size_t size)
{
	size_t wanted = buffer->size + size + 1;

	if (!buffer->bytes || wanted > buffer->capacity)
		buffer->bytes = array_grow(buffer->bytes, &buffer->capacity, MAX(wanted, 64), 1);
	buffer->size += size;
	buffer->bytes[buffer->size] = '\0';
	return buffer->bytes + buffer->size - size;
}

void
buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size > 0)
		memcpy(lengthen(buffer, size), bytes, size);
}

void
buffer_add(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void
buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	char brief[256];
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(brief, sizeof(brief), format, arguments);
	size_t size = (size_t) MAX(length, 0);

	if (size < sizeof(brief))
		buffer_append(buffer, brief, size);
	else
		vsnprintf(lengthen(buffer, size), size + 1, format, again);
	va_end(again);
}

void
buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void
buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size < buffer->size) {
		buffer->size = size;
		buffer->bytes[size] = '\0';
	}
}

const char *
buffer_text(const struct buffer *buffer)
{
	return buffer->bytes ? buffer->bytes : "";
}

char *
buffer_take(struct buffer *buffer)
{
	char *text = buffer->bytes ? buffer->bytes : copy_string("");

	*buffer = (struct buffer){ 0 };
	return text;
}

void
buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

char *
format_string(const char *format, ...)
{
	struct buffer buffer = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&buffer, format, arguments);
	va_end(arguments);
	return buffer_take(&buffer);
}
