#include "base/text.h"

#include <limits.h>
#include <string.h>

/* The marks, embeddings, overrides and isolates that change the direction of text. */
static bool
is_directional(wchar_t code)
{
	return code == 0x061c || code == 0x200e || code == 0x200f ||
	       (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

struct character
text_next(const char **text)
{
	wchar_t code = (unsigned char) **text;
	size_t size = 1;

	if (code >= 0x80) {
		size = mbrtowc(&code, *text, strnlen(*text, MB_LEN_MAX), &(mbstate_t){ 0 });
		if (size > MB_LEN_MAX) {
			size = 1;
			code = '?';
		}
	}
	*text += size;
	if (code >= ' ' && code <= '~')
		return (struct character){ code, 1 };
	if (code == '\t' || code == '\n' || code == '\r')
		return (struct character){ ' ', 1 };

	int width = is_directional(code) ? -1 : wcwidth(code);

	return width < 0 ? (struct character){ '?', 1 } : (struct character){ code, width };
}

int
text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += text_next(&text).width;
	return width;
}

void
text_append(struct buffer *out, const char *text)
{
	const char *run = text;

	while (*text) {
		const char *start = text;
		wchar_t code = text_next(&text).code;

		if (code < 0x80 && code != *start) {
			buffer_append(out, run, (size_t) (start - run));
			buffer_append(out, &(char){ (char) code }, 1);
			run = text;
		}
	}
	buffer_append(out, run, (size_t) (text - run));
}

/* The end of as many whole words as fit in `room` cells, or else of as many characters. */
static const char *
line_end(const char *text, int room)
{
	const char *end = text, *last_blank = NULL;

	while (*end) {
		const char *next = end;

		if (*end == ' ')
			last_blank = end;
		room -= text_next(&next).width;
		if (room < 0 && end > text)
			return last_blank ? last_blank : end;
		end = next;
	}
	return end;
}

void
text_wrap(struct buffer *out, const char *lead, const char *text, int width)
{
	struct buffer safe = { 0 };
	int indent = text_width(lead);

	text_append(&safe, text);
	buffer_add(out, lead);
	for (const char *line = buffer_text(&safe), *end;; line = end) {
		end = line_end(line += strspn(line, " "), width - indent);
		while (end > line && end[-1] == ' ')
			end--;
		buffer_append(out, line, (size_t) (end - line));
		buffer_add(out, "\n");
		if (!end[strspn(end, " ")])
			break;
		buffer_printf(out, "%*s", indent, "");
	}
	buffer_free(&safe);
}

void
text_append_lines(struct buffer *out, const char *text)
{
	char *lines = copy_string(text);

	for (char *rest = lines; rest;) {
		text_append(out, strsep(&rest, "\n"));
		buffer_add(out, rest ? "\n" : "");
	}
	free(lines);
}

bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool
ends_with(const char *text, const char *suffix)
{
	size_t size = strlen(text), suffix_size = strlen(suffix);

	return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

const char *
base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
