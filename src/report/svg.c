#include "report/svg.h"

#include "analysis/flame.h"
#include "base/text.h"

#include <limits.h>

/* In pixels. */
enum {
	PAGE_WIDTH = 1400,
	MARGIN = 12,
	HEADING = 64,
	FOOTING = 34,
	ROW = 18,
	PADDING = 4,
	COLUMNS_PER_PIXEL = 2,
};

#define LETTER_WIDTH 7.25

static const char *const fills[HUE_COUNT] = {
	"#f5966b", "#f8c265", "#e3c77b", "#bcd978", "#8fd190", "#7fd3b7", "#86d0dc",
	"#8fb8ec", "#b3b0ee", "#cfa5e8", "#eea0bd", "#f4ad85", "#d4d4d4",
};

/* Writes at most `cells` of the text, in ASCII. text_next() lets through nothing that XML bans. */
static void
write_text(FILE *out, const char *text, int cells)
{
	bool cut = text_width(text) > cells;

	for (cells -= cut; *text;) {
		struct character character = text_next(&text);

		if ((cells -= character.width) < 0)
			break;
		if (character.code > '~' || strchr("<>&\"'", (int) character.code))
			fprintf(out, "&#%ld;", (long) character.code);
		else
			putc_unlocked((int) character.code, out);
	}
	if (cut)
		fputs("&#8230;", out);
}

static void
write_line(FILE *out, const char *class, int y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, MARGIN, y);
	write_text(out, text, INT_MAX);
	fputs("</text>\n", out);
}

/* Lengths are written from integers, since a locale may have a decimal comma. */
static void
write_length(FILE *out, const char *name, int columns)
{
	fprintf(out, " %s=\"%d.%d\"", name, columns / COLUMNS_PER_PIXEL,
		columns % COLUMNS_PER_PIXEL * 10 / COLUMNS_PER_PIXEL);
}

static void
write_box(FILE *out, const struct tree *tree, const struct origins *origins,
	  const struct flame_box *box, int y)
{
	int x = MARGIN * COLUMNS_PER_PIXEL + box->x, pixels = box->width / COLUMNS_PER_PIXEL;
	int letters = (int) ((pixels - PADDING) / LETTER_WIDTH);
	struct buffer text = { 0 };

	if (box->span.end - box->span.first > 1)
		buffer_printf(&text, "%u small frames; the widest has ",
			      box->span.end - box->span.first);
	flame_describe(&text, tree, box->node);
	fputs("<g><title>", out);
	write_text(out, buffer_text(&text), INT_MAX);
	fputs("</title><rect", out);
	write_length(out, "x", x);
	write_length(out, "width", box->width - (pixels > 2));
	fprintf(out, " y=\"%d\" height=\"%d\" rx=\"2\" fill=\"%s\"/>", y, ROW - 1,
		fills[box->crowd ? HUE_GREY : flame_hue(tree, origins, box->node)]);
	if (letters >= 3) {
		buffer_truncate(&text, 0);
		flame_label(&text, tree, box->node);
		fprintf(out, "<text x=\"%d\" y=\"%d\">", x / COLUMNS_PER_PIXEL + PADDING,
			y + ROW - 5);
		write_text(out, buffer_text(&text), letters);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
	buffer_free(&text);
}

static void
write_head(FILE *out, int height)
{
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\">\n"
		"<style>\n"
		"text { font-family: monospace; font-size: 12px; fill: #1c1c1c }\n"
		"g text { pointer-events: none }\n"
		"g:hover rect { stroke: #1c1c1c }\n"
		".title { font-family: sans-serif; font-size: 18px; font-weight: bold }\n"
		".note { font-family: sans-serif; fill: #666 }\n"
		"</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fcfcfa\"/>\n",
		PAGE_WIDTH, height, PAGE_WIDTH, height);
}

void
write_flame_svg(FILE *out, struct tree *tree, const struct origins *origins, const char *title,
		const char *subtitle)
{
	struct flame flame = { .tree = tree };
	struct flame_view view = { .width = (PAGE_WIDTH - 2 * MARGIN) * COLUMNS_PER_PIXEL };
	struct flame_layout layout = { 0 };

	flame_lay_out(&layout, &flame, &view);

	int last = (int) array_last(&layout.boxes)->row;
	int height = HEADING + (last + 1) * ROW + FOOTING;

	write_head(out, height);
	write_line(out, "title", 28, title);
	write_line(out, "note", 48, subtitle);
	array_each (box, &layout.boxes)
		write_box(out, tree, origins, box,
			  HEADING +
				  ROW * (tree->inverted ? (int) box->row : last - (int) box->row));
	write_line(
		out, "note", height - MARGIN,
		tree->profile.is_diff
			? "Width is the larger of before and after. Orange grew and blue shrank. "
			  "Point at a frame for its figures."
			: "Width is the total; frames are in order of name, not time. "
			  "Point at a frame for its figures.");
	fputs("</svg>\n", out);
	array_free(&layout.boxes);
	flame_free(&flame);
}
