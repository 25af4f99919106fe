#include "ui/panes/figures.h"

#include <math.h>

enum {
	SHARE_WIDTH = 7,
	FRACTION_WIDTH = 3,
};

struct figure
format_weight(const struct profile *profile, double value)
{
	return (profile->is_diff ? format_change : format_value)(profile->metric->unit, value);
}

struct figure_widths
figure_widths(const struct profile *profile)
{
	enum unit unit = profile->metric ? profile->metric->unit : UNIT_SAMPLES;
	double most =
		profile->magnitude + fabs(profile->weights ? profile->weights[0].before_total : 0);
	int widest = (int) strlen(format_value(unit, most).text);
	int least = unit == UNIT_BYTES || unit == UNIT_NANOSECONDS ? 8 : 5;
	/* Memory that was freed has a minus sign. */
	int sign = !profile->is_diff && profile->weights && profile->weights[0].total < 0;

	if (profile->is_diff)
		widest =
			1 + MAX(least, (int) strlen(format_count(floor(most)).text) * (least == 5) +
					       FRACTION_WIDTH);
	return (struct figure_widths){ 1 + sign + MAX(widest, least),
				       profile_has_shares(profile) ? SHARE_WIDTH + sign : 0 };
}

int
draw_figure_heading(const struct canvas *canvas, int x, int y, struct figure_widths widths,
		    const char *heading)
{
	canvas_right(canvas, x, y, widths.value, STYLE_HEADING, heading);
	if (widths.share > 0)
		canvas_right(canvas, x + widths.value, y, widths.share, STYLE_HEADING, "%");
	return x + widths.value + widths.share;
}

static int
draw_value(const struct canvas *canvas, int x, int y, int width, double value, struct figure figure)
{
	if (value == 0)
		canvas_fill(canvas, x + width - 1, y, 1, STYLE_FAINT, GLYPH_DASH);
	else
		canvas_right(canvas, x, y, width, STYLE_PLAIN, figure.text);
	return x + width;
}

int
draw_figure(const struct canvas *canvas, int x, int y, struct figure_widths widths,
	    const struct profile *profile, double value)
{
	x = draw_value(canvas, x, y, widths.value, value, format_weight(profile, value));
	if (value != 0 && widths.share > 0)
		canvas_printf(canvas, x, y, STYLE_FIGURE, "%*.1f%%", widths.share - 1,
			      100 * value / profile->magnitude);
	return x + widths.share;
}

int
draw_side_headings(const struct canvas *canvas, int x, int y, struct figure_widths widths,
		   const struct profile *profile)
{
	if (!profile->is_diff)
		return x;
	return draw_figure_heading(canvas, draw_figure_heading(canvas, x, y, widths, "before"), y,
				   widths, "after");
}

int
draw_sides(const struct canvas *canvas, int x, int y, struct figure_widths widths,
	   const struct profile *profile, double before, double change)
{
	const double sides[] = { before, settle_change(before + change, before) };

	for (size_t i = 0; profile->is_diff && i < COUNT_OF(sides); i++)
		x = draw_value(canvas, x, y, widths.value, sides[i],
			       format_value(profile->metric->unit, sides[i]));
	return x;
}

void
describe_figure(struct buffer *out, const struct profile *profile, const char *title, double value)
{
	enum unit unit = profile->metric->unit;
	const char *name = trace_text(profile->trace, profile->metric->name);

	buffer_printf(out, "%-9s%s ", title, format_weight(profile, value).text);
	if (!profile->is_diff)
		buffer_printf(out, "of %s ", format_value(unit, profile->magnitude).text);
	buffer_printf(out, "%s%s", name,
		      unit == UNIT_SAMPLES && strcmp(name, "samples") != 0 ? " samples" : "");
	if (profile->is_diff && profile->diff.scale == SCALE_RATE)
		buffer_printf(out, " %s", diff_scale_words(&profile->diff));
	if (profile->is_diff)
		buffer_add(out, " against the baseline");
	else if (profile_has_shares(profile))
		buffer_printf(out, " (%.1f%%)", 100 * value / profile->magnitude);
}

void
describe_figures(struct buffer *out, const struct profile *profile, double total, double self)
{
	if (!profile->metric)
		return;
	describe_figure(out, profile, "Total", total);
	buffer_add(out, "\n");
	describe_figure(out, profile, "Self", self);
}
