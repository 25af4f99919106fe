#include "ui/panes/boxes.h"

#include "analysis/flame.h"

/* A change of colour costs a dozen bytes, so boxes too narrow for a name are all grey. */
enum {
	LEAST_LABELLED = 5,
	MOST_CURSOR_FILL = 16,
	HIT_FAVOUR = 4, /* A hit stays filled for as long as a box so many times its width. */
};

/* What curses sends to a terminal of 256 colours, and what a slow link can spare. */
enum {
	COLOUR_BYTES = 11,
	ATTRIBUTE_BYTES = 29,
	BYTES_PER_TEN_CELLS = 14,
	FEWEST_CELLS = 80 * 24, /* A smaller pane may spend as much. */
};

bool
box_has_label(int width)
{
	return width >= LEAST_LABELLED;
}

static bool
is_filled(const struct box *box, int least)
{
	if (box->look.hit)
		return box->width * HIT_FAVOUR >= least;
	return box->width >= least && !(box->look.flat && !box_has_label(box->width) &&
					(box->look.crowd || box->width == 1));
}

static unsigned
box_style(const struct canvas *canvas, const struct box *box, int least)
{
	if (!is_filled(box, least))
		return STYLE_FAINT;
	if (box->look.hit)
		return STYLE_MATCH | STYLE_BOLD;
	if (canvas->highlight || box->look.hue == HUE_GREY || !box_has_label(box->width))
		return STYLE_FAINT | STYLE_REVERSE;
	return (STYLE_PALETTE + (unsigned) box->look.hue) | STYLE_REVERSE;
}

/* To go from one style to the next. Gaps are faint. */
static int
change_bytes(unsigned from, unsigned to)
{
	return from == to ? 0 : (from ^ to) >= STYLE_BOLD ? ATTRIBUTE_BYTES : COLOUR_BYTES;
}

/* To send every box afresh. The cursor is left out, so that moving it changes nothing else. */
static int
estimate_bytes(const struct canvas *canvas, const struct box_list *boxes, int least)
{
	unsigned last = STYLE_FAINT;
	int bytes = 0, x = 0, y = -1;

	array_each (box, boxes) {
		unsigned style = box_style(canvas, box, least);

		if (box->y != y || box->x > x) {
			bytes += change_bytes(last, STYLE_FAINT) +
				 (box->y != y ? 8 : MIN(box->x - x, 8));
			last = STYLE_FAINT;
		}
		bytes += change_bytes(last, style) + box->width + 2 * box_has_label(box->width);
		last = style;
		x = box->x + box->width;
		y = box->y;
	}
	return bytes;
}

static int
least_filled_width(const struct canvas *canvas, const struct box_list *boxes)
{
	int least = 1;

	while (least <= canvas->width * HIT_FAVOUR &&
	       estimate_bytes(canvas, boxes, least) * 10 >
		       MAX(canvas->width * canvas->height, FEWEST_CELLS) * BYTES_PER_TEN_CELLS)
		least += 1 + least / 4;
	return least;
}

static const char *
box_edge(const struct canvas *canvas, const struct box *box)
{
	if (box->look.cursor)
		return ">";
	if (box->look.hit)
		return "*";
	if (box->look.crowd)
		return ":";
	return glyph_text(canvas->ascii || !box_has_label(box->width), GLYPH_UPRIGHT);
}

static void
draw_box(const struct canvas *canvas, const struct box *box, int least)
{
	unsigned own = box_style(canvas, box, least);
	unsigned style = box->look.cursor ? STYLE_PLAIN | STYLE_BOLD | STYLE_UNDERLINE : own;
	const char *fill = box->look.crowd ? ":" : is_filled(box, least) ? " " : "_";
	int at = canvas_text(canvas, box->x, box->y, 1, style, box_edge(canvas, box));
	int end = box->x + box->width;

	if (box_has_label(box->width))
		at = canvas_text(canvas, at, box->y, box->width - 1, style, box->label);
	/* The cursor leaves the rest of a wide box as it was, or moving it would cost too much. */
	if (end - at > MOST_CURSOR_FILL)
		style = own;
	for (; at < end; at++)
		canvas_text(canvas, at, box->y, 1, style, fill);
}

void
add_box(struct box_list *boxes, int x, int y, int width, struct box_look look, const char *label)
{
	array_push(boxes, (struct box){ x, y, width, look, copy_string(label) });
}

static int
compare_boxes(const void *first, const void *second)
{
	const struct box *a = first, *b = second;

	return a->y != b->y ? COMPARE(a->y, b->y) : COMPARE(a->x, b->x);
}

void
draw_boxes(const struct canvas *canvas, struct box_list *boxes)
{
	array_sort(boxes, compare_boxes);

	int least = least_filled_width(canvas, boxes);

	array_each (box, boxes) {
		draw_box(canvas, box, least);
		free(box->label);
	}
	array_free(boxes);
}

void
draw_lone_cursor(const struct canvas *canvas, int x, int y)
{
	draw_box(canvas, &(struct box){ x, y, 1, { .cursor = true }, NULL }, 1);
}
