/* The flame graph's layout, against sums over the samples' own text; and its SVG. */
#include "testing.h"

#include "analysis/flame_search.h"
#include "base/text.h"
#include "report/svg.h"
#include "stack_fixture.h"

#include <math.h>

enum {
	LINES = 60,
};

/* Stacks of one-letter names, which sort as their text does. */
struct lines {
	char stacks[LINES][8];
	int weights[LINES];
};

static struct trace *
random_lines(struct lines *lines, uint64_t *seed, bool inverted)
{
	char texts[LINES][32];
	const char *pointers[LINES + 1] = { 0 };

	*lines = (struct lines){ 0 };
	for (int i = 0; i < LINES; i++) {
		size_t depth = 1 + random_below(seed, 6);
		int size;

		lines->weights[i] = 1 + (int) random_below(seed, i % 10 ? 5 : 200);
		size = sprintf(texts[i], "%d", lines->weights[i]);
		for (size_t at = 0; at < depth; at++) {
			char name = (char) ('a' + random_below(seed, 4));

			lines->stacks[i][inverted ? depth - 1 - at : at] = name;
			size += sprintf(texts[i] + size, "%c%c", at ? ';' : ' ', name);
		}
		pointers[i] = texts[i];
	}
	return trace_from_lines(pointers);
}

static void
path_of(const struct tree *tree, node_id node, char *path)
{
	path[tree_node(tree, node)->depth] = '\0';
	for (; node; node = tree_node(tree, node)->parent)
		path[tree_node(tree, node)->depth - 1] =
			*function_name(tree->profile.trace, tree_node(tree, node)->function);
}

static double
weight_under(const struct lines *lines, const char *path)
{
	double weight = 0;

	for (int i = 0; i < LINES; i++)
		weight += starts_with(lines->stacks[i], path) ? lines->weights[i] : 0;
	return weight;
}

/* What lies to the left of `path` within `zoom`: a caller's own weight goes to the right. */
static double
weight_before(const struct lines *lines, const char *zoom, const char *path)
{
	double weight = 0;

	for (int i = 0; i < LINES; i++)
		if (starts_with(lines->stacks[i], zoom) && strcmp(lines->stacks[i], path) < 0 &&
		    !starts_with(path, lines->stacks[i]))
			weight += lines->weights[i];
	return weight;
}

static void
check_layout(const struct lines *lines, struct flame *flame, node_id zoomed, int width)
{
	struct flame_layout layout = { 0 };
	struct tree *tree = flame->tree;
	size_t frames = 0, wanted = 0;
	char zoom[8], path[8];
	double scale;

	path_of(tree, zoomed, zoom);
	scale = width / weight_under(lines, zoom);
	flame_lay_out(&layout, flame,
		      &(struct flame_view){ .width = width, .zoom = flame_span_of(flame, zoomed) });
	array_each (box, &layout.boxes) {
		path_of(tree, box->node, path);
		assert_int_equal(box->row, strlen(path));
		assert_true(box->width > 0 && box->x >= 0 && box->x + box->width <= width);
		if (box->row > 0) {
			const struct flame_box *parent =
				&layout.boxes.items[flame_find(&layout, flame, box->span.parent)];

			assert_true(box[-1].row < box->row || box[-1].x + box[-1].width <= box->x);
			assert_true(parent->x <= box->x &&
				    box->x + box->width <= parent->x + parent->width);
		}
		frames += !box->crowd;
		if (starts_with(zoom, path)) {
			assert_int_equal(box->width, width);
		} else if (box->crowd) {
			assert_true(weight_under(lines, path) * scale < 1);
		} else {
			assert_true(fabs(box->x - weight_before(lines, zoom, path) * scale) <= 1);
			assert_true(fabs(box->width - weight_under(lines, path) * scale) <= 1);
		}
	}
	for (node_id node = 0; wanted == 0 || node; node = tree_next(tree, node)) {
		path_of(tree, node, path);
		wanted += starts_with(zoom, path) ||
			  (starts_with(path, zoom) && weight_under(lines, path) * scale > 0.999999);
	}
	assert_int_equal(frames, wanted);
	array_free(&layout.boxes);
}

TEST(boxes_lie_where_the_sums_put_them)
{
	for (uint64_t round = 1; round <= 60; round++) {
		uint64_t seed = round;
		struct lines lines;
		struct trace *trace = random_lines(&lines, &seed, round % 2);
		struct flame flame = { .tree = tree_of(trace, NULL, round % 2) };

		check_layout(&lines, &flame, 0, 1 + (int) random_below(&seed, 300));
		for (int i = 0; i < 5; i++)
			check_layout(&lines, &flame,
				     (node_id) random_below(&seed, flame.tree->nodes.count),
				     1 + (int) random_below(&seed, 120));
		tree_free(flame.tree);
		flame_free(&flame);
		trace_release(trace);
	}
}

TEST(a_sample_counts_once_towards_the_hits)
{
	struct trace *trace = TRACE_OF("5 main;read;read_more;read", "3 main;read", "9 main;write");
	struct tree *tree = tree_of(trace, NULL, false);
	struct error error;
	struct regex *regex = regex_compile("read", &error);
	struct flame_hits hits = flame_search(tree, regex);

	assert_true(hits.weight == 8);
	flame_hits_free(&hits);
	regex_free(regex);
	tree_free(tree);
	trace_release(trace);
}

TEST(names_are_escaped_in_svg)
{
	struct trace *trace = TRACE_OF("5 main;</title><script>&\"\x01\xff\xef\xbf\xbf]]>");
	struct tree *tree = tree_of(trace, NULL, false);
	struct origins *origins = origins_new(trace, NULL);
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	write_flame_svg(out, tree, origins, "<script>\x1b", "");
	fclose(out);
	assert_null(strstr(text, "<script"));
	assert_null(strstr(text, "]]>"));
	assert_non_null(strstr(text, "&#60;/title&#62;&#60;script&#62;&#38;&#34;???"));
	for (size_t at = 0; at < size; at++)
		assert_true(text[at] == '\n' || (text[at] >= ' ' && text[at] <= '~'));
	free(text);
	origins_free(origins);
	tree_free(tree);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(boxes_lie_where_the_sums_put_them),
		cmocka_unit_test(a_sample_counts_once_towards_the_hits),
		cmocka_unit_test(names_are_escaped_in_svg),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
