#include "ui/theme.h"

#include "ui/canvas.h"

enum {
	DEFAULT = -1,
	LOOK_MASK = STYLE_BOLD - 1,
};

/* The background is the terminal's own, so the rich colours are mid tones, which read on black and
 * on white. Of the basic eight, yellow and blue each vanish on one of those. */
static const struct look {
	short rich, basic;
	attr_t attributes, without_colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { DEFAULT, DEFAULT, A_NORMAL, A_NORMAL },
	[STYLE_FAINT] = { 244, DEFAULT, A_NORMAL, A_DIM },
	[STYLE_HEADING] = { 244, DEFAULT, A_NORMAL, A_DIM },
	[STYLE_ACCENT] = { 32, COLOR_CYAN, A_BOLD, A_NORMAL },
	[STYLE_FIGURE] = { DEFAULT, DEFAULT, A_NORMAL, A_NORMAL },
	[STYLE_OWN] = { DEFAULT, DEFAULT, A_BOLD, A_NORMAL },
	[STYLE_KERNEL] = { 133, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
	[STYLE_BUSY] = { 71, COLOR_GREEN, A_NORMAL, A_NORMAL },
	[STYLE_WAITING] = { 68, COLOR_CYAN, A_NORMAL, A_NORMAL },
	[STYLE_WARNING] = { 172, COLOR_MAGENTA, A_NORMAL, A_BOLD },
	[STYLE_ALERT] = { 167, COLOR_RED, A_BOLD, A_NORMAL },
	[STYLE_MATCH] = { 172, COLOR_YELLOW, A_REVERSE, A_NORMAL },
	[STYLE_PALETTE] = { 166, COLOR_RED, A_NORMAL, A_NORMAL },
	{ 172, COLOR_YELLOW, A_NORMAL, A_NORMAL },
	{ 136, COLOR_YELLOW, A_NORMAL, A_NORMAL },
	{ 106, COLOR_GREEN, A_NORMAL, A_NORMAL },
	{ 71, COLOR_GREEN, A_NORMAL, A_NORMAL },
	{ 36, COLOR_CYAN, A_NORMAL, A_NORMAL },
	{ 37, COLOR_CYAN, A_NORMAL, A_NORMAL },
	{ 68, COLOR_CYAN, A_NORMAL, A_NORMAL },
	{ 104, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
	{ 134, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
	{ 168, COLOR_RED, A_NORMAL, A_NORMAL },
	{ 173, COLOR_RED, A_NORMAL, A_NORMAL },
};

/* COLORS is 0 unless start_color() was called. */
static short
colour_of(const struct look *look)
{
	if (COLORS >= 256)
		return look->rich;
	return (short) (COLORS >= 8 ? look->basic : DEFAULT);
}

void
theme_start(void)
{
	const char *no_colour = getenv("NO_COLOR");

	if ((no_colour && *no_colour) || !has_colors())
		return;
	start_color();
	use_default_colors();
	for (int style = 1; style < STYLE_COUNT; style++)
		init_pair((short) style, colour_of(&looks[style]), DEFAULT);
}

attr_t
theme_attributes(unsigned style)
{
	const struct look *look = &looks[style & LOOK_MASK];
	attr_t colour =
		colour_of(look) == DEFAULT ? look->without_colour : COLOR_PAIR(style & LOOK_MASK);

	return look->attributes | colour | (style & STYLE_BOLD ? A_BOLD : 0) |
	       (style & STYLE_REVERSE ? A_REVERSE : 0) |
	       (style & STYLE_UNDERLINE ? A_UNDERLINE : 0);
}
