#include "ui/panes/boxes.h"

#include "analysis/flame.h"

/* A change of colour costs a dozen bytes, so boxes too narrow for a name are all grey. */
enum {
	LEAST_LABELLED = 5,
	MOST_CURSOR_FILL = 16,
};

bool
box_has_label(int width)
{
	return width >= LEAST_LABELLED;
}

static unsigned
box_style(const struct canvas *canvas, int width, struct box_look look)
{
	if (look.cursor)
		return STYLE_PLAIN | STYLE_BOLD | STYLE_UNDERLINE;
	if (look.hit)
		return STYLE_MATCH | STYLE_BOLD;
	if (look.flat && !box_has_label(width) && (look.crowd || width == 1))
		return STYLE_FAINT;
	if (canvas->highlight || look.hue == HUE_GREY || !box_has_label(width))
		return STYLE_FAINT | STYLE_REVERSE;
	return (STYLE_PALETTE + (unsigned) look.hue) | STYLE_REVERSE;
}

static const char *
box_edge(const struct canvas *canvas, int width, struct box_look look)
{
	if (look.cursor)
		return ">";
	if (look.hit)
		return "*";
	if (look.crowd)
		return ":";
	return glyph_text(canvas->ascii || !box_has_label(width), GLYPH_UPRIGHT);
}

void
draw_box(const struct canvas *canvas, int x, int y, int width, struct box_look look,
	 const char *label)
{
	unsigned style = box_style(canvas, width, look);
	int at = canvas_text(canvas, x, y, 1, style, box_edge(canvas, width, look));

	if (box_has_label(width))
		at = canvas_text(canvas, at, y, width - 1, style, label);
	/* The cursor leaves the rest of a wide box as it was, or moving it would cost too much. */
	if (look.cursor && x + width - at > MOST_CURSOR_FILL) {
		look.cursor = false;
		style = box_style(canvas, width, look);
	}
	for (; at < x + width; at++)
		canvas_text(canvas, at, y, 1, style, look.crowd ? ":" : " ");
}
