#include "ui/canvas.h"

#include "base/regex.h"
#include "base/text.h"
#include "ui/theme.h"

#include <string.h>

static const char *const glyphs[GLYPH_COUNT][2] = {
	[GLYPH_RULE] = { "─", "-" },
	[GLYPH_BAR] = { "━", "=" },
	[GLYPH_DASHES] = { "╌", "~" },
	[GLYPH_UPRIGHT] = { "│", "|" },
	[GLYPH_TICK] = { "╷", "|" },
	[GLYPH_DOT] = { "·", "." },
	[GLYPH_BULLET] = { "•", "*" },
	[GLYPH_SHADE] = { "░", ":" },
	[GLYPH_ELLIPSIS] = { "…", "~" },
	[GLYPH_DASH] = { "–", "-" },
	[GLYPH_ARROW] = { "→", ">" },
	[GLYPH_CRUMB] = { "›", ">" },
	[GLYPH_SEPARATOR] = { "·", "|" },
	[GLYPH_CLOSED] = { "▸", "+" },
	[GLYPH_OPEN] = { "▾", "-" },
	[GLYPH_UP] = { "▲", "^" },
	[GLYPH_DOWN] = { "▼", "v" },
	[GLYPH_LEVEL] = { "▁", "_" },
	{ "▂", "," },
	{ "▃", ";" },
	{ "▄", "+" },
	{ "▅", "o" },
	{ "▆", "x" },
	{ "▇", "X" },
	{ "█", "#" },
};

const char *
glyph_text(bool ascii, enum glyph glyph)
{
	return glyphs[glyph][ascii];
}

unsigned
style_of_hash(uint64_t hash)
{
	return STYLE_PALETTE + (unsigned) (hash % (STYLE_COUNT - STYLE_PALETTE));
}

struct canvas
canvas_part(const struct canvas *canvas, int x, int y, int width, int height)
{
	struct canvas part = *canvas;
	int left = CLAMP(x, 0, canvas->width), top = CLAMP(y, 0, canvas->height);

	part.left += left;
	part.top += top;
	part.width = CLAMP(x + width - left, 0, canvas->width - left);
	part.height = CLAMP(y + height - top, 0, canvas->height - top);
	return part;
}

/* Draws one character and the combining marks after it, and steps past them. */
static int
draw_character(const struct canvas *canvas, int x, int y, unsigned style, const char **text)
{
	struct character character = text_next(text);
	wchar_t codes[CCHARW_MAX + 1] = { character.code };
	attr_t attributes = theme_attributes(style);
	size_t count = 1;
	cchar_t cell;

	for (const char *next = *text; *next; *text = next) {
		struct character mark = text_next(&next);

		if (mark.width > 0)
			break;
		if (count < CCHARW_MAX)
			codes[count++] = mark.code;
	}
	if (character.width > 0 && x >= 0 && x + character.width <= canvas->width && y >= 0 &&
	    y < canvas->height) {
		setcchar(&cell, codes, attributes & ~A_COLOR, (short) PAIR_NUMBER(attributes),
			 NULL);
		mvadd_wch(canvas->top + y, canvas->left + x, &cell);
	}
	return x + character.width;
}

/* The end of the longest start of `text` that fits in `width` cells. */
static const char *
fitting_end(const char *text, int width)
{
	for (const char *next = text; *next; text = next)
		if ((width -= text_next(&next).width) < 0)
			break;
	return text;
}

static struct match
next_match(const struct regex *regex, const char *text, size_t from)
{
	struct match match;

	if (regex && regex_find(regex, text, from, &match))
		return match;
	return (struct match){ SIZE_MAX, SIZE_MAX };
}

static int
draw_text(const struct canvas *canvas, int x, int y, int width, unsigned style, const char *text,
	  const struct regex *regex)
{
	width = MIN(width, canvas->width - x);
	if (width <= 0)
		return x;
	const char *end = fitting_end(text, width);
	struct match match = next_match(regex, text, 0);
	bool cut = *end;

	if (cut)
		end = fitting_end(text, width - 1);
	for (const char *next = text; next < end;) {
		size_t at = (size_t) (next - text);

		if (at >= match.end)
			match = next_match(regex, text, at);
		bool hit = at >= match.start && at < match.end;

		x = draw_character(canvas, x, y, hit ? STYLE_MATCH : style, &next);
	}
	return cut ? canvas_fill(canvas, x, y, 1, style, GLYPH_ELLIPSIS) : x;
}

int
canvas_text(const struct canvas *canvas, int x, int y, int width, unsigned style, const char *text)
{
	return draw_text(canvas, x, y, width, style, text, NULL);
}

int
canvas_name(const struct canvas *canvas, int x, int y, int width, unsigned style, const char *text)
{
	return draw_text(canvas, x, y, width, style, text, canvas->highlight);
}

int
canvas_printf(const struct canvas *canvas, int x, int y, unsigned style, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	x = canvas_text(canvas, x, y, canvas->width - x, style, buffer_text(&text));
	buffer_free(&text);
	return x;
}

int
canvas_right(const struct canvas *canvas, int x, int y, int width, unsigned style, const char *text)
{
	int spare = width - text_width(text);

	spare = MAX(spare, 0);
	canvas_text(canvas, x + spare, y, width - spare, style, text);
	return x + spare;
}

int
canvas_fill(const struct canvas *canvas, int x, int y, int count, unsigned style, enum glyph glyph)
{
	for (; count > 0; count--, x++) {
		const char *text = glyph_text(canvas->ascii, glyph);

		draw_character(canvas, x, y, style, &text);
	}
	return x;
}

void
canvas_clear(const struct canvas *canvas)
{
	for (int y = 0; y < canvas->height; y++)
		mvhline(canvas->top + y, canvas->left, ' ', canvas->width);
}

void
canvas_modify(const struct canvas *canvas, int x, int y, int width, unsigned modifiers)
{
	struct canvas part = canvas_part(canvas, x, y, width, 1);

	for (int at = 0; part.height > 0 && at < part.width; at++) {
		wchar_t codes[CCHARW_MAX + 1];
		attr_t attributes;
		cchar_t cell;
		short pair;

		mvin_wch(part.top, part.left + at, &cell);
		getcchar(&cell, codes, &attributes, &pair, NULL);
		chgat(1, (attributes & ~A_COLOR) | theme_attributes(modifiers), pair, NULL);
	}
}
