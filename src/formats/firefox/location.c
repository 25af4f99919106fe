/* A Gecko profile has no functions: each frame is a text, in one of a few forms. */
#include "formats/firefox/profile.h"

#include "base/text.h"

#include <ctype.h>

struct span {
	const char *start, *end;
};

static string_id
intern_span(struct profile *profile, const char *start, const char *end)
{
	return strings_intern(&profile->part->strings, start, (size_t) (end - start));
}

/* "0x7f12ab34" */
static bool
parse_address(const char *text, const struct libraries *libraries, struct address *address)
{
	size_t low = 0, high = libraries->count;
	char *end;

	if (!starts_with(text, "0x") || !isxdigit((unsigned char) text[2]))
		return false;
	*address = (struct address){ .value = strtoull(text, &end, 16) };
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (libraries->items[middle].start <= (double) address->value)
			low = middle + 1;
		else
			high = middle;
	}
	if (low > 0 && (double) address->value < libraries->items[low - 1].end) {
		const struct library *library = &libraries->items[low - 1];

		address->library = library->path;
		address->value -= (uint64_t) whole(library->start - library->offset);
	}
	return *end == '\0';
}

/* Takes `mark` and a number off the end of `text`, if they are there. */
static bool
drop_number(struct span *text, char mark, uint32_t *number)
{
	const char *digits = text->end;

	while (digits > text->start && isdigit((unsigned char) digits[-1]))
		digits--;
	if (digits == text->end || digits == text->start || digits[-1] != mark)
		return false;
	*number = (uint32_t) strtoul(digits, NULL, 10);
	text->end = digits - 1;
	return true;
}

/* "NAME (in LIBRARY)", perhaps followed by " + 12" or " (FILE:LINE)" */
static bool
parse_native(struct profile *profile, struct span text, struct function *function)
{
	static const char mark[] = " (in ", thunk[] = "non-virtual thunk to ";
	const char *open = strstr(text.start, mark);
	const char *close = open ? strchr(open, ')') : NULL;
	uint32_t line;

	if (!close || (close[1] && close[1] != ' ' && close[1] != ')'))
		return false;
	/* A library's own name may end in a bracket, as in "(deleted)". */
	close += close[1] == ')';
	if (starts_with(text.start, thunk) && text.start + strlen(thunk) <= open)
		text.start += strlen(thunk);
	function->name = intern_span(profile, text.start, open);
	function->library = intern_span(profile, open + strlen(mark), close);
	if (starts_with(close, ") (") && text.end[-1] == ')') {
		struct span file = { close + strlen(") ("), text.end - 1 };

		if (drop_number(&file, ':', &line))
			function->file = intern_span(profile, file.start, file.end);
	}
	return true;
}

/* Takes "[N]", a row of the table of sources, off the end. */
static void
drop_source(struct span *text)
{
	struct span rest = { text->start, text->end - 1 };
	uint32_t source;

	if (text->end > text->start && *rest.end == ']' && drop_number(&rest, '[', &source))
		*text = rest;
}

/* Takes ":LINE" or ":LINE:COLUMN" off the end. */
static bool
drop_position(struct span *text, struct function *function)
{
	uint32_t last;

	if (!drop_number(text, ':', &last))
		return false;
	if (drop_number(text, ':', &function->line))
		function->column = last;
	else
		function->line = last;
	return true;
}

/* Where the last `mark` in `text` begins, or NULL. */
static const char *
find_last(struct span text, const char *mark)
{
	size_t size = strlen(mark);

	for (const char *end = text.end; (size_t) (end - text.start) >= size; end--)
		if (memcmp(end - size, mark, size) == 0)
			return end - size;
	return NULL;
}

/* "NAME (URL:LINE:COLUMN)", or for the top level of a script "URL:LINE:COLUMN" */
static bool
parse_script(struct profile *profile, struct span text, struct function *function)
{
	struct function script = { .flags = FUNCTION_SCRIPT };
	const char *open = NULL;

	drop_source(&text);
	if (text.end > text.start && text.end[-1] == ')') {
		text.end--;
		drop_source(&text);
		if (!(open = find_last(text, " (")))
			return false;
		script.name = intern_span(profile, text.start, open);
		text.start = open + strlen(" (");
	}
	if (!drop_position(&text, &script))
		return false;

	const char *arrow = find_last(text, " -> ");

	script.file = intern_span(profile, arrow ? arrow + strlen(" -> ") : text.start, text.end);
	if (!open) {
		buffer_printf(&profile->text, "(root scope) %s", text_of(profile, script.file));
		script.name = intern_scratch(profile);
	}
	*function = script;
	return true;
}

bool
parse_location(struct profile *profile, string_id location, const struct libraries *libraries,
	       struct function *function, struct address *address)
{
	const char *start = text_of(profile, location);
	struct span text = { start, start + strlen(start) };

	if (parse_address(start, libraries, address))
		return true;
	if (!parse_native(profile, text, function) && !parse_script(profile, text, function))
		function->name = location;
	return false;
}
