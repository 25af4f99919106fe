#include "formats/folded_names.h"

static bool
looks_like_file(struct line text)
{
	return line_find(text, ".") || line_find(text, "/") ||
	       (line_starts(text, "<") && line_ends(text, ">"));
}

/* Takes ":12" off the end. */
static bool
take_position(struct line *text, int64_t *position)
{
	const char *colon = memrchr(text->at, ':', line_size(*text));

	if (!colon || !line_decimal((struct line){ colon + 1, text->end }, position) ||
	    *position > UINT32_MAX)
		return false;
	text->end = colon;
	return true;
}

/* The file's name in what is left of one of these once the line is gone:
 *
 *	tax (billing.py:2)		py-spy
 *	tax - billing.rb:2		rbspy
 *	billing.py:tax:2		Austin
 *	JS:*tax /srv/billing.js:2:14	Node */
static struct line
find_file(struct line text, bool in_parentheses)
{
	const char *mark = line_find(text, in_parentheses ? " (" : " - ");

	if (mark)
		return (struct line){ mark + (in_parentheses ? 2 : 3), text.end };
	if (in_parentheses)
		return (struct line){ text.end, text.end };
	mark = memrchr(text.at, ':', line_size(text));
	if (mark && !line_find((struct line){ mark, text.end }, " ") &&
	    !line_find((struct line){ mark, text.end }, "/"))
		return (struct line){ text.at, mark };
	mark = memrchr(text.at, ' ', line_size(text));
	return (struct line){ mark ? mark + 1 : text.at, text.end };
}

static void
locate(struct part *part, struct line text, struct frame *frame)
{
	bool in_parentheses = line_ends(text, ")");
	int64_t line, before_column;

	text.end -= in_parentheses;
	if (text.at == text.end || !is_digit(text.end[-1]) || !take_position(&text, &line))
		return;
	if (take_position(&text, &before_column))
		line = before_column;

	struct line file = find_file(text, in_parentheses);

	if (looks_like_file(file)) {
		frame->file = strings_intern(&part->strings, file.at, line_size(file));
		frame->line = (uint32_t) line;
	}
}

static void
take_suffix(struct part *part, struct line *name, struct function *function, struct frame *frame)
{
	const size_t size = strlen("_[k]");

	if (line_size(*name) < size || name->end[-1] != ']' ||
	    memcmp(name->end - size, "_[", 2) != 0)
		return;
	switch (name->end[-2]) {
	case 'k':
		function->flags = FUNCTION_KERNEL;
		break;
	case 'j':
	case '0':
	case '1':
		function->flags = FUNCTION_SCRIPT;
		break;
	case 'i':
		/* A Java method must be the same function here as where it is marked _[j]. */
		function->flags = looks_like_file(*name) ? FUNCTION_SCRIPT : 0;
		frame->flags = FRAME_INLINED;
		break;
	case 'w':
		frame->category = strings_add(&part->strings, "Waker");
		break;
	default:
		return;
	}
	name->end -= size;
}

frame_id
folded_frame(struct part *part, struct line name)
{
	struct function function = { 0 };
	struct frame frame = { 0 };

	take_suffix(part, &name, &function, &frame);
	if (line_size(line_trim(name)) == 0)
		function.name = strings_add(&part->strings, "[unknown]");
	else
		function.name = strings_intern(&part->strings, name.at, line_size(name));
	locate(part, name, &frame);
	function.file = frame.file;
	frame.function = stacks_function(&part->stacks, function);
	return stacks_frame(&part->stacks, frame);
}
