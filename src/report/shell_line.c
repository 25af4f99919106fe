#include "report/shell_line.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char plain[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";

/* How to write one character, or one byte of a character that cannot be shown. */
struct piece {
	char text[24];
	int width;
	bool quoted;
};

static struct piece
next_piece(const char **word, bool quoted)
{
	const char *start = *word;
	struct character character = text_next(word);
	struct piece piece = { .width = character.width, .quoted = quoted };
	bool replaced =
		(character.code == '?' || character.code == ' ') && character.code != *start;

	if (!replaced && *start != '\'') {
		memcpy(piece.text, start, (size_t) (*word - start));
		return piece;
	}
	*word = start + 1;
	piece.quoted = false;
	/* Not every sh has $'...', and $(...) loses a newline, which is IFS's third character. */
	if (*start == '\'' || *start == '\n')
		strcpy(piece.text, *start == '\n' ? "\"${IFS#??}\"" : "\\'");
	else
		snprintf(piece.text, sizeof(piece.text), "\"$(printf '\\%o')\"",
			 (unsigned char) *start);
	piece.width = (int) strlen(piece.text);
	return piece;
}

static void
put(struct shell_line *line, const char *text, int width)
{
	buffer_add(line->out, text);
	line->column += width;
}

static void
set_quote(struct shell_line *line, bool *open, bool wanted)
{
	if (*open != wanted)
		put(line, "'", 1);
	*open = wanted;
}

static void
continue_line(struct shell_line *line)
{
	buffer_add(line->out, "\\\n");
	line->column = 0;
}

static void
put_word(struct shell_line *line, const char *word)
{
	const int reserve = (int) strlen("'' \\");
	bool quoted = word[strspn(word, plain)] || *word == '=', open = false;

	set_quote(line, &open, !*word);
	while (*word) {
		struct piece piece = next_piece(&word, quoted);

		if (line->width && line->column > 0 &&
		    line->column + piece.width + reserve > line->width) {
			set_quote(line, &open, false);
			continue_line(line);
		}
		set_quote(line, &open, piece.quoted);
		put(line, piece.text, piece.width);
	}
	set_quote(line, &open, false);
}

static int
word_width(const char *word)
{
	struct buffer text = { 0 };
	struct shell_line line = { .out = &text };

	put_word(&line, word);
	buffer_free(&text);
	return line.column;
}

static void
make_room(struct shell_line *line, int width)
{
	if (line->column == 0)
		return;
	put(line, " ", 1);
	if (line->width && line->column + width + (int) strlen("'' \\") > line->width) {
		continue_line(line);
		put(line, "  ", 2);
	}
}

void
shell_line_add(struct shell_line *line, const char *word)
{
	make_room(line, word_width(word));
	put_word(line, word);
}

void
shell_line_add_pair(struct shell_line *line, const char *option, const char *value)
{
	make_room(line, word_width(option) + 1 + word_width(value));
	put_word(line, option);
	put(line, " ", 1);
	put_word(line, value);
}
