#include "ui/panes/tree_rows.h"

#include "analysis/names.h"
#include "base/text.h"
#include "ui/panes/figures.h"
#include "ui/panes/stack_view.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	TIME_WIDTH = 9,
	CATEGORY_WIDTH = 10, /* Or, where it is not wide, just... */
	INITIALS_WIDTH = 5,
	NARROW = 90,         /* Below this width the names need all the room. */
	WIDE = 110,          /* From this width on there is room for the lesser columns. */
	PACKAGES_SHOWN = 4,  /* In a fold's label... */
	FRAMES_SCANNED = 96, /* ...from among its first frames. */
};

/* The widths of the columns, 0 for those left out. */
struct columns {
	struct figure_widths total, self;
	int traced, category;
	uint32_t shift; /* Indentation that has scrolled off to the left. */
};

static const char *
name_of(const struct outline *outline, node_id node)
{
	return function_name(outline->tree->profile.trace,
			     tree_node(outline->tree, node)->function);
}

static enum origin
origin_of_node(const struct outline *outline, node_id node)
{
	return origin_of(outline->origins, tree_node(outline->tree, node)->function);
}

static struct figure
package_of(const struct outline *outline, node_id node)
{
	return origin_package(outline->origins, tree_node(outline->tree, node)->function);
}

/* The next frame of a run, or 0 after its last. */
static node_id
next_in_run(const struct outline *outline, struct run run, node_id node)
{
	return node == run.last ? 0 : tree_children(outline->tree, node).first;
}

static void
add_position(struct buffer *out, const struct outline *outline, node_id node, const char *prefix,
	     bool whole_path)
{
	const struct tree_node *at = tree_node(outline->tree, node);

	add_place(out, outline->tree->profile.trace, at->function, at->weight.frame, prefix,
		  whole_path);
}

/* Finds the first few packages of a run, at least one. The standard library is everywhere, so it
 * is named only alone. */
static size_t
find_packages(const struct outline *outline, struct run run, struct figure *names)
{
	size_t count = 0, scanned = 0;

	for (node_id node = run.first; node && count < PACKAGES_SHOWN && scanned++ < FRAMES_SCANNED;
	     node = next_in_run(outline, run, node)) {
		size_t i = 0;

		if (origin_of_node(outline, node) != ORIGIN_DEPENDENCY)
			continue;
		names[count] = package_of(outline, node);
		while (strcmp(names[i].text, names[count].text) != 0)
			i++;
		count += i == count && names[i].text[0];
	}
	if (count == 0)
		names[count++] = package_of(outline, run.last);
	return count;
}

/* ": tokio, hyper, axum", or as many as keep `out` within `width`. */
static void
add_packages(struct buffer *out, const struct outline *outline, struct run run, int width)
{
	struct figure names[PACKAGES_SHOWN];
	size_t count = find_packages(outline, run, names);

	for (size_t i = 0; i < count && names[i].text[0]; i++) {
		if (text_width(buffer_text(out)) + 2 + text_width(names[i].text) > width)
			break;
		buffer_printf(out, "%s%s", i ? ", " : ": ", names[i].text);
	}
}

/* "expand_fdtable → synchronize_rcu": the last two frames that say anything. */
static void
add_kernel_path(struct buffer *out, const struct outline *outline, struct run run, bool ascii)
{
	node_id outer = 0, inner = 0;

	for (node_id node = run.first; node; node = next_in_run(outline, run, node)) {
		if (!is_kernel_plumbing(name_of(outline, node))) {
			outer = inner;
			inner = node;
		}
	}
	if (outer) {
		short_name(out, name_of(outline, outer));
		buffer_printf(out, " %s ", glyph_text(ascii, GLYPH_ARROW));
	}
	short_name(out, name_of(outline, inner ? inner : run.last));
}

static void
label_fold(struct buffer *out, const struct outline *outline, const struct outline_row *row,
	   struct run run, bool ascii, int width)
{
	const char *ellipsis = glyph_text(ascii, GLYPH_ELLIPSIS);
	node_id caller = tree_node(outline->tree, run.first)->parent, destination;

	if (outline->tree->inverted) {
		node_id first = run.first;

		/* Only a frame that all the run's weight passes through can speak for it. */
		while (first != run.last && is_kernel_plumbing(name_of(outline, first)) &&
		       !tree_has_siblings(outline->tree, next_in_run(outline, run, first)))
			first = next_in_run(outline, run, first);
		short_name(out, name_of(outline, first));
		buffer_printf(out, " %s %" PRIu32 " frames", ellipsis, run.length);
		return;
	}
	if (origin_of_node(outline, run.first) == ORIGIN_KERNEL) {
		add_kernel_path(out, outline, run, ascii);
		buffer_printf(out, " %s %" PRIu32 " frames", ellipsis, run.length);
		return;
	}
	/* Where the application hands over for good, what it asked for is half the story. */
	destination = outline_destination(outline, run);
	if (caller && origin_of_node(outline, caller) == ORIGIN_OWN &&
	    (!destination || origin_of_node(outline, destination) != ORIGIN_OWN)) {
		short_name(out, name_of(outline, run.first));
		buffer_add(out, " ");
	}
	buffer_printf(out, "%s %" PRIu32 " frames", ellipsis, run.length);
	if (!row->open && destination) {
		buffer_printf(out, " %s ", glyph_text(ascii, GLYPH_ARROW));
		short_name(out, name_of(outline, destination));
	} else {
		add_packages(out, outline, run, width);
	}
}

/* Where the application's frames are, and whose the others are. */
static void
label_place(struct buffer *out, const struct outline *outline, const struct outline_row *row,
	    struct run run, bool wide)
{
	enum origin origin = origin_of_node(outline, run.first);

	if (origin == ORIGIN_OWN) {
		add_position(out, outline, run.first, "", false);
	} else if (run.length == 1) {
		buffer_add(out, package_of(outline, run.first).text);
		if (wide)
			add_position(out, outline, run.first, " ", false);
	} else if (origin == ORIGIN_KERNEL || !row->open || outline->tree->inverted) {
		struct figure names[PACKAGES_SHOWN];

		find_packages(outline, run, names);
		buffer_add(out, names[0].text);
	}
}

static unsigned
style_of_run(const struct outline *outline, struct run run)
{
	enum origin origin = origin_of_node(outline, run.first);

	if (origin == ORIGIN_OWN)
		return STYLE_OWN;
	if (origin == ORIGIN_KERNEL)
		return STYLE_KERNEL;
	return run.length > 1 ? STYLE_FAINT : STYLE_PLAIN;
}

/* "JS" for "JavaScript", or else the name's start: an ellipsis would leave too little. */
static struct figure
abbreviate(const char *name, int width)
{
	struct figure brief = { 0 };
	int capitals = 0;

	for (const char *at = name; *at && *at != ' ' && capitals < width; at++)
		if (*at >= 'A' && *at <= 'Z')
			brief.text[capitals++] = *at;
	if (capitals < 2 || text_width(name) <= width)
		snprintf(brief.text, sizeof(brief.text), "%.*s", width, name);
	return brief;
}

/* The name tells categories apart where there is no colour. */
static int
draw_category(const struct outline *outline, node_id node, const struct canvas *canvas, int x,
	      int y, int width)
{
	const char *name = trace_text(outline->tree->profile.trace,
				      tree_node(outline->tree, node)->category.name);

	if (width == 0)
		return x;
	canvas_text(canvas, x, y, width, style_of_hash(hash_bytes(name, strlen(name))),
		    abbreviate(name, width).text);
	return x + width + 1;
}

static void
draw_row(const struct outline *outline, size_t index, const struct canvas *canvas, int y,
	 const struct columns *columns)
{
	const struct profile *profile = &outline->tree->profile;
	const struct outline_row *row = &outline->rows.items[index];
	struct run run = outline_run(outline, index);
	struct call_weight weight = tree_node(outline->tree, run.first)->weight;
	struct buffer label = { 0 }, place = { 0 };
	const char *note = run.length == 1 ? inlining_note(weight.marks) : "";
	int x = draw_figure(canvas, 1, y, columns->total, profile, weight.total);
	int end = canvas->width - 1;

	if (canvas->width >= WIDE)
		x = draw_sides(canvas, x, y, columns->total, profile, weight.before_total,
			       weight.total);
	x = draw_figure(canvas, x, y, columns->self, profile, run.self) + 2;
	if (columns->traced > 0) {
		canvas_right(
			canvas, x - 2, y, columns->traced, STYLE_PLAIN,
			format_value(UNIT_NANOSECONDS, tree_node(outline->tree, run.first)->traced)
				.text);
		x += columns->traced;
	}
	x = draw_category(outline, run.first, canvas, x, y, columns->category);
	if (row->indent < columns->shift)
		canvas_fill(canvas, x - 1, y, 1, STYLE_FAINT, GLYPH_ELLIPSIS);
	else
		x += 2 * (int) MIN(row->indent - columns->shift, (uint32_t) canvas->width);
	if (run.has_children || run.length > 1)
		canvas_fill(canvas, x, y, 1, STYLE_FAINT,
			    row->open && run.has_children ? GLYPH_OPEN : GLYPH_CLOSED);
	x += 2;
	if (run.length > 1)
		label_fold(&label, outline, row, run, canvas->ascii, end - x);
	else
		short_name(&label, name_of(outline, run.first));
	label_place(&place, outline, row, run, canvas->width >= WIDE);

	/* The name comes first, then the place, then the note, each whole or not at all. */
	x = canvas_name(canvas, x, y, end - x, style_of_run(outline, run), buffer_text(&label));
	if (place.size > 0 && x + 2 + text_width(buffer_text(&place)) <= end)
		end = canvas_right(canvas, x, y, end - x, STYLE_FAINT, buffer_text(&place)) - 1;
	if (x + text_width(note) <= end)
		canvas_text(canvas, x, y, end - x, STYLE_FAINT, note);
	buffer_free(&label);
	buffer_free(&place);
}

static struct columns
plan_columns(const struct outline *outline, const struct list *list, int width)
{
	const struct profile *profile = &outline->tree->profile;
	uint32_t step = (uint32_t) MAX(width / 16, 1);
	uint32_t indent = outline->rows.items[list->cursor].indent;
	struct columns columns = {
		.total = figure_widths(profile),
		.self = figure_widths(profile),
		/* In steps, so that most moves leave the other rows where they are. */
		.shift = indent < 2 * step ? 0 : (indent / step - 1) * step,
	};

	if (width < WIDE)
		columns.self.share = 0;
	if (outline->tree->traced && width >= WIDE)
		columns.traced = TIME_WIDTH;
	if (profile->trace->categories.count > 1 && width >= NARROW)
		columns.category = width >= WIDE ? CATEGORY_WIDTH : INITIALS_WIDTH;
	return columns;
}

static void
draw_headings(const struct canvas *canvas, const struct columns *columns,
	      const struct profile *profile)
{
	int x = draw_figure_heading(canvas, 1, 0, columns->total, "total");

	if (canvas->width >= WIDE)
		x = draw_side_headings(canvas, x, 0, columns->total, profile);
	x = draw_figure_heading(canvas, x, 0, columns->self, "self");
	canvas_right(canvas, x, 0, columns->traced, STYLE_HEADING, "traced");
	canvas_text(canvas, x + columns->traced + 2, 0, columns->category, STYLE_HEADING,
		    columns->category == CATEGORY_WIDTH ? "category" : "cat.");
}

void
draw_outline(const struct outline *outline, const struct list *list, const struct canvas *canvas,
	     bool focused)
{
	struct columns columns = plan_columns(outline, list, canvas->width);

	if (list->header > 0)
		draw_headings(canvas, &columns, &outline->tree->profile);
	for (size_t row = list->top; row < list_end(list); row++)
		draw_row(outline, row, canvas, list_line(list, row), &columns);
	list_draw_cursor(list, canvas, focused, 1 + columns.total.value);
}

static void
add_inlining(struct buffer *out, const struct outline *outline, node_id node)
{
	const struct trace *trace = outline->tree->profile.trace;
	const struct call_weight *weight = &tree_node(outline->tree, node)->weight;
	function_id outer = inlined_into(trace, weight);

	buffer_add(out, inlining_note(weight->marks));
	if (!outer)
		return;
	buffer_truncate(out, out->size - strlen(")"));
	buffer_add(out, " into ");
	short_name(out, function_name(trace, outer));
	buffer_add(out, ")");
}

static void
add_provenance(struct buffer *out, const struct trace *trace, const struct tree_node *node)
{
	const struct function *function = &trace->stacks.functions.items[node->function];

	if (function->library && function->library != function->name)
		buffer_printf(out, " in %s", base_name(trace_text(trace, function->library)));
	if (trace->categories.count > 1)
		buffer_printf(out, " [%s%s%s]", trace_text(trace, node->category.name),
			      node->category.subcategory ? ": " : "",
			      trace_text(trace, node->category.subcategory));
}

void
describe_row(struct buffer *out, const struct outline *outline, size_t row)
{
	struct run run = outline_run(outline, row);

	if (run.length == 1) {
		buffer_add(out, name_of(outline, run.first));
		add_inlining(out, outline, run.first);
		add_position(out, outline, run.first, " at ", false);
		add_provenance(out, outline->tree->profile.trace,
			       tree_node(outline->tree, run.first));
		return;
	}
	buffer_printf(out, "%" PRIu32 " folded frames, from ", run.length);
	short_name(out, name_of(outline, run.first));
	buffer_add(out, " to ");
	short_name(out, name_of(outline, run.last));
}

static void
describe_categories(struct buffer *out, const struct tree *tree, const struct breakdown *breakdown)
{
	const struct trace *trace = tree->profile.trace;
	enum unit unit = tree->profile.metric->unit;

	array_each (row, &breakdown->rows) {
		if (row == breakdown->rows.items)
			buffer_add(out, "\nThe total, by category:\n");
		if (row == breakdown->rows.items || row[-1].category.name != row->category.name)
			buffer_printf(out, "%10s  %s\n", format_value(unit, row->whole).text,
				      trace_text(trace, row->category.name));
		if (row->category.subcategory)
			buffer_printf(out, "%10s    %s\n", format_value(unit, row->weight).text,
				      trace_text(trace, row->category.subcategory));
	}
}

void
describe_row_fully(struct buffer *out, const struct outline *outline, size_t row,
		   const struct breakdown *breakdown)
{
	const struct profile *profile = &outline->tree->profile;
	struct run run = outline_run(outline, row);

	describe_row(out, outline, row);
	buffer_add(out, "\n\n");
	describe_figures(out, profile, tree_node(outline->tree, run.first)->weight.total, run.self);
	buffer_add(out, "\n");
	if (profile->metric->kind == METRIC_OFF_CPU && profile->metric->unit == UNIT_SAMPLES)
		buffer_add(out, "Each sample is one switch off the CPU, however long it lasted.\n");
	if (outline->tree->traced)
		buffer_printf(
			out, "Traced   %s, taking each sample to last until the next\n",
			format_value(UNIT_NANOSECONDS, tree_node(outline->tree, run.first)->traced)
				.text);
	if (breakdown)
		describe_categories(out, outline->tree, breakdown);
	buffer_printf(out, "\nStack, %s, with * on the application's frames:\n",
		      outline->tree->inverted ? "from here to the leaf" : "innermost first");
	for (node_id node = run.last; node; node = tree_node(outline->tree, node)->parent) {
		buffer_printf(out, "%c %s%s",
			      origin_of_node(outline, node) == ORIGIN_OWN ? '*' : ' ',
			      name_of(outline, node),
			      inlining_note(tree_node(outline->tree, node)->weight.marks));
		add_position(out, outline, node, "\n      ", true);
		buffer_add(out, "\n");
	}
}

void
name_row(struct buffer *out, const struct outline *outline, size_t row)
{
	struct run run = outline_run(outline, row);

	for (node_id node = run.first; node; node = next_in_run(outline, run, node))
		buffer_printf(out, "%s%s", node == run.first ? "" : "\n", name_of(outline, node));
}
