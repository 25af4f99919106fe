#include "testing.h"

#include "analysis/names.h"
#include "analysis/outline.h"
#include "stack_fixture.h"

struct shown {
	struct trace *trace;
	struct origins *origins;
	struct outline outline;
};

static struct shown
show(struct trace *trace)
{
	struct shown shown = { .trace = trace, .origins = origins_new(trace, NULL) };

	outline_show(&shown.outline, tree_of(trace, NULL, false), shown.origins);
	return shown;
}

static void
shown_free(struct shown *shown)
{
	tree_free(shown->outline.tree);
	outline_free(&shown->outline);
	origins_free(shown->origins);
	trace_release(shown->trace);
}

/* Each row as a dot for each step of indentation, its first name, and the length of a fold. */
static char *
sketch(const struct outline *outline)
{
	struct buffer text = { 0 };

	for (size_t row = 0; row < outline->rows.count; row++) {
		struct run run = outline_run(outline, row);

		buffer_printf(&text, "%s%.*s%s", row ? " " : "",
			      (int) outline->rows.items[row].indent, "................",
			      function_name(outline->tree->profile.trace,
					    tree_node(outline->tree, run.first)->function));
		if (run.length > 1)
			buffer_printf(&text, "*%u", run.length);
	}
	return buffer_take(&text);
}

static void
check_sketch(const struct outline *outline, const char *expected)
{
	char *text = sketch(outline);

	assert_string_equal(text, expected);
	free(text);
}

TEST(folds_keep_the_application_the_call_and_the_leaf)
{
	struct shown shown = show(TRACE_OF("1 start_thread;tokio::a;tokio::b;app::f;mio::a;mio::b;"
					   "socket;k:sys_socket;k:synchronize_rcu;k:__schedule"));
	struct outline *outline = &shown.outline;

	check_sketch(outline, "start_thread*3 app::f mio::a*2 socket sys_socket*3");
	outline_unfold(outline, 2);
	check_sketch(outline, "start_thread*3 app::f mio::a mio::b socket sys_socket*3");
	assert_true(outline_refold(outline, 3));
	assert_false(outline_refold(outline, 1));
	assert_int_equal(outline_reveal(outline, tree_heaviest(outline->tree, 0), true), 5);
	check_sketch(outline, "start_thread*3 app::f mio::a*2 socket sys_socket*2 __schedule");
	shown_free(&shown);
}

TEST(a_fold_adopts_its_light_branches)
{
	struct shown shown = show(TRACE_OF("9 std::a;std::b;std::c;app::f;app::g;std::leaf",
					   "2 std::a;app::h;app::i", "1 std::a;std::b;std::other"));

	check_sketch(&shown.outline, "std::a*3 .app::f ..app::g ..std::leaf .app::h .std::other");
	shown_free(&shown);
}

TEST(a_stray_stack_does_not_choose_the_opening)
{
	struct shown shown = show(TRACE_OF("2 stray;x", "1 a;b", "1 a;c", "1 a;d"));

	check_sketch(&shown.outline, "a .b .c .d stray");
	shown_free(&shown);
}

TEST(what_was_opened_outlasts_the_tree)
{
	struct shown shown = show(TRACE_OF("9 a;b;c", "2 a;d;e", "1 a;f;g"));
	struct trace *other = TRACE_OF("1 a;f;g", "5 a;x;y", "3 a;d;e", "2 a;b;c");
	struct origins *origins = origins_new(other, NULL);

	outline_open(&shown.outline, 3, true, false);
	check_sketch(&shown.outline, "a .b ..c .d ..e .f");
	tree_free(shown.outline.tree);
	outline_show(&shown.outline, tree_of(other, NULL, false), origins);
	check_sketch(&shown.outline, "a .x ..y .d ..e .b .f");
	outline_open_all(&shown.outline, false);
	check_sketch(&shown.outline, "a");
	outline_open(&shown.outline, 0, true, true);
	check_sketch(&shown.outline, "a .x ..y .d ..e .b ..c .f ..g");
	shown_free(&shown);
	origins_free(origins);
	trace_release(other);
}

static struct trace *
random_trace(uint64_t *seed)
{
	static const char *const names[] = { "std::a", "std::a", "std::a", "std::b",    "mio::c",
					     "app::d", "read",   "k:e",    "k:schedule" };
	char *lines[13] = { 0 };
	struct trace *trace;

	for (size_t i = 0; i + 1 < COUNT_OF(lines); i++) {
		struct buffer line = { 0 };

		buffer_printf(&line, "%d std::a", 1 << random_below(seed, 8));
		for (uint64_t n = random_below(seed, 9); n > 0; n--)
			buffer_printf(&line, ";%s", names[random_below(seed, COUNT_OF(names))]);
		lines[i] = buffer_take(&line);
	}
	trace = trace_from_lines((const char *const *) lines);
	for (size_t i = 0; lines[i]; i++)
		free(lines[i]);
	return trace;
}

static void
check_sums(const struct outline *outline)
{
	for (size_t row = 0; row < outline->rows.count; row++) {
		const struct outline_row *rows = outline->rows.items;
		double sum = outline_run(outline, row).self;

		for (size_t below = row + 1; below < outline->rows.count; below++)
			if (outline_parent(outline, below) == row)
				sum += tree_node(outline->tree, rows[below].node)->weight.total;
		if (rows[row].open)
			assert_true(sum == tree_node(outline->tree, rows[row].node)->weight.total);
	}
}

static void
act_at_random(struct outline *outline, uint64_t *seed)
{
	size_t row = random_below(seed, outline->rows.count);
	node_id node = 1 + (node_id) random_below(seed, outline->tree->nodes.count - 1);

	switch (random_below(seed, 5)) {
	case 0:
		outline_unfold(outline, row);
		break;
	case 1:
		outline_refold(outline, row);
		break;
	case 2:
		row = outline_reveal(outline, node, true);
		assert_int_equal(outline_run(outline, row).first, node);
		assert_int_equal(outline_run(outline, row).length, 1);
		break;
	default:
		outline_open(outline, row, random_below(seed, 2), random_below(seed, 4) == 0);
	}
}

TEST(changing_rows_in_place_is_as_good_as_starting_again)
{
	for (uint64_t round = 1; round <= 200; round++) {
		uint64_t seed = round;
		struct shown shown = show(random_trace(&seed));

		for (int step = 0; step < 30; step++) {
			char *changed;

			act_at_random(&shown.outline, &seed);
			check_sums(&shown.outline);
			changed = sketch(&shown.outline);
			outline_rebuild(&shown.outline);
			check_sketch(&shown.outline, changed);
			free(changed);
		}
		shown_free(&shown);
	}
}

TEST(listing_in_batches_gives_the_same_rows)
{
	for (uint64_t round = 1; round <= 200; round++) {
		uint64_t seed = round;
		struct shown shown = show(random_trace(&seed));
		struct outline *whole = &shown.outline, lazy = { .batch = 1 + round % 3 };

		outline_show(&lazy, whole->tree, shown.origins);
		for (int step = 0; step < 30 && whole->rows.count > 0; step++) {
			size_t row = random_below(&seed, whole->rows.count);
			bool open = random_below(&seed, 4), deep = random_below(&seed, 2);

			assert_int_equal(outline_find(&lazy, whole->rows.items[row].node), row);
			outline_open(whole, row, open, deep);
			outline_open(&lazy, row, open, deep);
		}
		outline_extend(&lazy, SIZE_MAX);

		char *expected = sketch(whole);

		check_sketch(&lazy, expected);
		free(expected);
		outline_free(&lazy);
		shown_free(&shown);
	}
}

TEST(depth_is_no_limit)
{
	struct buffer line = { 0 };
	struct shown shown;

	buffer_add(&line, "1 app::f");
	for (int i = 0; i < 100000; i++)
		buffer_add(&line, ";std::g");
	shown = show(TRACE_OF(line.bytes));
	check_sketch(&shown.outline, "app::f std::g*99999 std::g");
	outline_unfold(&shown.outline, 1);
	assert_int_equal(shown.outline.rows.count, 100001);
	shown_free(&shown);
	buffer_free(&line);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(folds_keep_the_application_the_call_and_the_leaf),
		cmocka_unit_test(a_fold_adopts_its_light_branches),
		cmocka_unit_test(a_stray_stack_does_not_choose_the_opening),
		cmocka_unit_test(what_was_opened_outlasts_the_tree),
		cmocka_unit_test(changing_rows_in_place_is_as_good_as_starting_again),
		cmocka_unit_test(listing_in_batches_gives_the_same_rows),
		cmocka_unit_test(depth_is_no_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
