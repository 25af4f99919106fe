#include "ui/prompt.h"

#include "base/text.h"

#include <ctype.h>

void
history_add(struct history *history, const char *line)
{
	if (*line && (history->lines.count == 0 || strcmp(*array_last(&history->lines), line) != 0))
		array_push(&history->lines, copy_string(line));
}

void
history_free(struct history *history)
{
	array_each (line, &history->lines)
		free(*line);
	array_free(&history->lines);
}

static void
close_menu(struct prompt *prompt)
{
	array_each (word, &prompt->menu.words)
		free(*word);
	array_free(&prompt->menu.words);
}

/* Puts `text` in place of the bytes [start, end), and the cursor after it. */
static enum prompt_outcome
replace(struct prompt *prompt, size_t start, size_t end, const char *text)
{
	char *tail = copy_string(buffer_text(&prompt->text) + end);

	buffer_truncate(&prompt->text, start);
	buffer_add(&prompt->text, text);
	prompt->cursor = prompt->text.size;
	buffer_add(&prompt->text, tail);
	free(tail);
	return PROMPT_CHANGED;
}

void
prompt_open(struct prompt *prompt, char sign, struct history *history, const char *text)
{
	prompt_close(prompt);
	prompt->sign = sign;
	prompt->history = history;
	replace(prompt, 0, 0, text);
}

void
prompt_close(struct prompt *prompt)
{
	close_menu(prompt);
	buffer_free(&prompt->text);
	free(prompt->draft);
	*prompt = (struct prompt){ 0 };
}

static bool
is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static size_t
character_before(const char *text, size_t at)
{
	while (at > 0 && is_continuation(text[--at]))
		;
	return at;
}

static size_t
character_after(const char *text, size_t at)
{
	while (text[at] && is_continuation(text[++at]))
		;
	return at;
}

static bool
is_word(char byte)
{
	return isalnum((unsigned char) byte) || byte == '_' || (byte & 0x80);
}

static size_t
word_before(const char *text, size_t at)
{
	while (at > 0 && !is_word(text[at - 1]))
		at--;
	while (at > 0 && is_word(text[at - 1]))
		at--;
	return at;
}

static enum prompt_outcome
recall(struct prompt *prompt, bool older)
{
	size_t count = prompt->history->lines.count;

	if (!prompt->draft) {
		prompt->draft = copy_string(buffer_text(&prompt->text));
		prompt->recalled = count;
	}
	for (size_t at = prompt->recalled; older ? at-- > 0 : at++ < count;) {
		const char *line = at < count ? prompt->history->lines.items[at] : prompt->draft;

		if (starts_with(line, prompt->draft)) {
			prompt->recalled = at;
			return replace(prompt, 0, prompt->text.size, line);
		}
	}
	return PROMPT_EDITING;
}

static enum prompt_outcome
choose(struct prompt *prompt, bool forward)
{
	size_t count = prompt->menu.words.count;

	if (prompt->chosen == count)
		prompt->chosen = forward ? 0 : count - 1;
	else
		prompt->chosen = (prompt->chosen + (forward ? 1 : count - 1)) % count;
	return replace(prompt, prompt->word, prompt->text.size,
		       prompt->menu.words.items[prompt->chosen]);
}

static bool
is_either(const struct key *key, const char *one, const char *other)
{
	return key_is(key, one) || key_is(key, other);
}

static enum prompt_outcome
edit(struct prompt *prompt, const struct key *key)
{
	const char *text = buffer_text(&prompt->text);
	size_t at = prompt->cursor;

	if (*key->text)
		return replace(prompt, at, at, key->text);
	if (key_is(key, "<Backspace>"))
		return *text ? replace(prompt, character_before(text, at), at, "")
			     : PROMPT_CANCELLED;
	if (is_either(key, "<Delete>", "<C-d>"))
		return replace(prompt, at, character_after(text, at), "");
	if (key_is(key, "<C-w>"))
		return replace(prompt, word_before(text, at), at, "");
	if (key_is(key, "<C-u>"))
		return replace(prompt, 0, at, "");
	if (key_is(key, "<C-k>"))
		return replace(prompt, at, prompt->text.size, "");
	if (is_either(key, "<Left>", "<C-b>"))
		prompt->cursor = character_before(text, at);
	else if (is_either(key, "<Right>", "<C-f>"))
		prompt->cursor = character_after(text, at);
	else if (is_either(key, "<Home>", "<C-a>"))
		prompt->cursor = 0;
	else if (is_either(key, "<End>", "<C-e>"))
		prompt->cursor = prompt->text.size;
	return PROMPT_EDITING;
}

enum prompt_outcome
prompt_feed(struct prompt *prompt, const struct key *key)
{
	bool older = is_either(key, "<Up>", "<C-p>"), newer = is_either(key, "<Down>", "<C-n>");
	bool tab = is_either(key, "<Tab>", "<S-Tab>");

	if (prompt->menu.words.count > 0 && (tab || older || newer))
		return choose(prompt, newer || key_is(key, "<Tab>"));
	if (older || newer)
		return recall(prompt, older);
	close_menu(prompt);
	free(prompt->draft);
	prompt->draft = NULL;
	if (tab)
		return PROMPT_WANTS_MENU;
	if (is_either(key, "<Esc>", "<C-c>"))
		return PROMPT_CANCELLED;
	if (!key_is(key, "<Enter>"))
		return edit(prompt, key);
	history_add(prompt->history, buffer_text(&prompt->text));
	return PROMPT_ACCEPTED;
}

/* The length of what all the words start with, in whole characters. */
static size_t
shared_start(const struct completions *menu)
{
	const char *first = menu->words.items[0];
	size_t size = strlen(first);

	array_each (word, &menu->words)
		while (strncmp(*word, first, size) != 0)
			size = character_before(first, size);
	return size;
}

void
prompt_offer(struct prompt *prompt, size_t word, struct completions *candidates)
{
	const char *typed = buffer_text(&prompt->text) + word;
	bool by_start = false;

	array_each (candidate, &candidates->words)
		by_start |= starts_with(*candidate, typed);
	array_each (candidate, &candidates->words) {
		if (by_start ? starts_with(*candidate, typed)
			     : strcasestr(*candidate, typed) != NULL)
			array_push(&prompt->menu.words, *candidate);
		else
			free(*candidate);
	}
	array_free(&candidates->words);
	prompt->word = word;
	prompt->chosen = prompt->menu.words.count;
	if (prompt->menu.words.count == 1) {
		choose(prompt, true);
		close_menu(prompt);
	} else if (by_start) {
		char *shared = copy_bytes(prompt->menu.words.items[0], shared_start(&prompt->menu));

		replace(prompt, word, prompt->text.size, shared);
		free(shared);
	}
}

int
prompt_draw(const struct prompt *prompt, const struct canvas *canvas)
{
	const char *text = buffer_text(&prompt->text);
	int x = 1 + text_width(text) - text_width(text + prompt->cursor);

	while (x >= canvas->width - 1 && text < buffer_text(&prompt->text) + prompt->cursor)
		x -= text_next(&text).width;
	canvas_printf(canvas, 0, 0, STYLE_PLAIN, "%c%s", prompt->sign, text);
	return MIN(x, canvas->width - 1);
}

static int
column_width(const struct prompt *prompt)
{
	int widest = 0;

	array_each (word, &prompt->menu.words)
		widest = MAX(widest, text_width(*word));
	return widest + 2;
}

int
prompt_menu_height(const struct prompt *prompt, int width)
{
	size_t columns = (size_t) MAX(width / column_width(prompt), 1);

	return (int) ((prompt->menu.words.count + columns - 1) / columns);
}

void
prompt_draw_menu(const struct prompt *prompt, const struct canvas *canvas)
{
	int width = column_width(prompt), columns = MAX(canvas->width / width, 1);
	size_t count = prompt->menu.words.count, page = (size_t) columns * (size_t) canvas->height;

	if (page == 0)
		return;
	size_t first = prompt->chosen < count ? prompt->chosen / page * page : 0;

	for (size_t at = first; at < MIN(first + page, count); at++)
		canvas_text(canvas, 1 + (int) (at - first) % columns * width,
			    (int) (at - first) / columns, width,
			    at == prompt->chosen ? STYLE_REVERSE : STYLE_PLAIN,
			    prompt->menu.words.items[at]);
}
