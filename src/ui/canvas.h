/* Drawing. A canvas is a band of the screen, blank at the start of each frame, with (0, 0) at its
 * top left. Whatever falls outside it is dropped, so any size is safe, and all text is made safe
 * for the terminal here. Only what differs from the last frame is sent. */
#ifndef TRAWL_UI_CANVAS_H
#define TRAWL_UI_CANVAS_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct regex;

/* A style is one of the named looks, with any of the modifiers or'ed in. Colour may be absent, so
 * it must never be the only sign of anything. */
enum style {
	STYLE_PLAIN,
	STYLE_FAINT,   /* Rulers, places, folded frames: what can be read second. */
	STYLE_HEADING, /* Column headings. */
	STYLE_ACCENT,  /* The focus and the selection. */
	STYLE_FIGURE,  /* The number that a row is about. */
	STYLE_OWN,     /* The application's own code. */
	STYLE_KERNEL,
	STYLE_BUSY,    /* Time spent working. */
	STYLE_WAITING, /* Time off the CPU, or in a queue. */
	STYLE_WARNING,
	STYLE_ALERT, /* A stall, or an error. */
	STYLE_MATCH, /* A search hit. */
	STYLE_PALETTE,
	STYLE_COUNT = STYLE_PALETTE + 12,

	STYLE_BOLD = 1 << 8,
	STYLE_REVERSE = 1 << 9,
	STYLE_UNDERLINE = 1 << 10,
};

/* Each is one cell wide, with an ASCII twin. */
enum glyph {
	GLYPH_RULE,      /* ─ - */
	GLYPH_BAR,       /* ━ = */
	GLYPH_DASHES,    /* ╌ ~ */
	GLYPH_UPRIGHT,   /* │ | */
	GLYPH_TICK,      /* ╷ | */
	GLYPH_DOT,       /* · . */
	GLYPH_BULLET,    /* • * */
	GLYPH_SHADE,     /* ░ : */
	GLYPH_ELLIPSIS,  /* … ~ */
	GLYPH_DASH,      /* – - */
	GLYPH_ARROW,     /* → > */
	GLYPH_CRUMB,     /* › > */
	GLYPH_SEPARATOR, /* · | */
	GLYPH_CLOSED,    /* ▸ + */
	GLYPH_OPEN,      /* ▾ - */
	GLYPH_UP,        /* ▲ ^ */
	GLYPH_DOWN,      /* ▼ v */
	GLYPH_LEVEL,     /* ▁ to █: GLYPH_LEVEL + 0 to GLYPH_LEVEL + GLYPH_LEVELS - 1. */
	GLYPH_LEVELS = 8,
	GLYPH_COUNT = GLYPH_LEVEL + GLYPH_LEVELS,
};

struct canvas {
	int top, left; /* On the screen. */
	int width, height;
	bool ascii;
	struct regex *highlight; /* Marked in whatever canvas_name() draws. May be NULL. */
};

/* The glyph as text, to build into a string. */
const char *glyph_text(bool ascii, enum glyph glyph);

/* A colour that is always the same for one hash, as flame graphs want. */
unsigned style_of_hash(uint64_t hash);

/* A part of `canvas`, cut to fit within it. */
struct canvas canvas_part(const struct canvas *canvas, int x, int y, int width, int height);

/* These draw at most `width` cells, ending in an ellipsis if the text is longer, and return the x
 * after the last cell drawn. canvas_name() is for what can be searched: it marks the hits. */
int canvas_text(const struct canvas *canvas, int x, int y, int width, unsigned style,
		const char *text);
int canvas_name(const struct canvas *canvas, int x, int y, int width, unsigned style,
		const char *text);

/* Draws up to the right edge. */
int canvas_printf(const struct canvas *canvas, int x, int y, unsigned style, const char *format,
		  ...) PRINTF_LIKE(5, 6);

/* Draws at the right of the `width` cells from `x`, and returns the x at which the text starts. */
int canvas_right(const struct canvas *canvas, int x, int y, int width, unsigned style,
		 const char *text);

/* Draws a glyph `count` times, and returns the x after it. */
int canvas_fill(const struct canvas *canvas, int x, int y, int count, unsigned style,
		enum glyph glyph);

void canvas_clear(const struct canvas *canvas);

/* Adds modifiers, such as STYLE_REVERSE, to cells that have been drawn. */
void canvas_modify(const struct canvas *canvas, int x, int y, int width, unsigned modifiers);

#endif
