/* The tree of maps, and the causes of deprecations, on traces in which they were planted. */
#include "testing.h"

#include "analysis/maps.h"
#include "model/finish.h"

/* Each event comes a nanosecond after the last. */
static int64_t *
add_event(struct part *part, enum event_role role)
{
	int64_t time = SECOND;

	array_each (type, &part->event_types)
		time += (int64_t) type->rows.count;
	part_see_time(part, time);
	return part_add_event(part, part_role_type(part, role), time, NONE);
}

static int64_t
add_map(struct part *part, int64_t parent, const char *name, const char *layout)
{
	int64_t *row = add_event(part, ROLE_MAP);
	uint32_t type = part_role_type(part, ROLE_MAP);

	row[MAP_PARENT] = parent;
	row[MAP_NAME] = strings_add(&part->strings, name);
	row[MAP_LAYOUT] = strings_add(&part->strings, layout);
	return (int64_t) part->event_types.items[type].rows.count - 1;
}

static void
deprecate(struct part *part, int64_t map)
{
	int64_t *row = add_event(part, ROLE_MAP_CHANGE);

	row[MAP_CHANGE_MAP] = map;
	row[MAP_CHANGE_DEPRECATES] = 1;
}

static struct trace *
finish(struct part *part)
{
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

static void
expect_cause(const struct trace *trace, size_t change, const char *wanted)
{
	struct buffer cause = { 0 };

	assert_int_equal(map_deprecation_cause(trace, change, &cause), *wanted != '\0');
	assert_string_equal(buffer_text(&cause), wanted);
	buffer_free(&cause);
}

TEST(deprecations_name_the_property_that_changed)
{
	struct part *part = part_new();
	int64_t other = add_map(part, add_map(part, NONE, "Other", ""), "price", "price\tany\n");
	int64_t id = add_map(part, add_map(part, NONE, "Order", ""), "id", "id\tint\n");
	int64_t price = add_map(part, id, "price", "id\tint\nprice\tint\n");
	int64_t count = add_map(part, price, "count", "id\tint\nprice\tint\ncount\tint\n");
	int64_t note = add_map(part, price, "note", "id\tint\nprice\tint\nnote\tany\n");

	deprecate(part, count);
	deprecate(part, note);
	deprecate(part, price);
	deprecate(part, other);

	int64_t new_price = add_map(part, id, "price", "id\tint\nprice\tdouble");
	int64_t new_count = add_map(part, new_price, "count", "id\tint\nprice\tdouble\ncount\tint");
	struct trace *trace = finish(part);

	assert_int_equal(map_replacement(trace, 0), new_count);
	assert_int_equal(map_replacement(trace, 1), new_price);
	assert_int_equal(map_replacement(trace, 2), new_price);
	assert_int_equal(map_replacement(trace, 3), NONE);
	for (size_t change = 0; change < 3; change++)
		expect_cause(trace, change, "price: int to double");
	expect_cause(trace, 3, "");
	assert_string_equal(trace_text(trace, map_constructor(trace, (size_t) note)), "Order");

	struct map_tree *tree = map_tree_new(trace);

	assert_int_equal(tree->nodes[0].size, 7);
	assert_int_equal(tree->nodes[0].deprecated, 3);
	assert_int_equal(tree->nodes[tree->node_of[id]].indent, 1);
	assert_int_equal(tree->nodes[tree->node_of[note]].indent, 3);
	assert_int_equal(tree->nodes[tree->node_of[new_count]].indent, 2);
	map_tree_free(tree);
	trace_release(trace);
}

TEST(random_forests_are_laid_out_depth_first)
{
	enum {
		MAPS = 2000
	};
	struct part *part = part_new();
	int64_t parents[MAPS];
	uint32_t sizes[MAPS] = { 0 };
	uint64_t seed = 1;

	for (int64_t map = 0; map < MAPS; map++) {
		parents[map] = map % 100 ? (int64_t) random_below(&seed, (uint64_t) map) : NONE;
		add_map(part, parents[map], "x", "");
		for (int64_t above = map; above != NONE; above = parents[above])
			sizes[above]++;
	}

	struct trace *trace = finish(part);
	struct map_tree *tree = map_tree_new(trace);

	assert_int_equal(tree->count, MAPS);
	for (size_t map = 0; map < MAPS; map++) {
		uint32_t node = tree->node_of[map];

		assert_int_equal(tree->nodes[node].map, map);
		assert_int_equal(tree->nodes[node].size, sizes[map]);
		for (int64_t above = parents[map]; above != NONE; above = parents[above])
			assert_in_range(node, tree->node_of[above] + 1,
					tree->node_of[above] + sizes[above] - 1);
	}
	map_tree_free(tree);
	trace_release(trace);
}

TEST(a_long_chain_is_not_indented)
{
	struct part *part = part_new();
	int64_t map = NONE;

	for (int i = 0; i < 200000; i++)
		map = add_map(part, map, "x", "");
	deprecate(part, map);

	struct trace *trace = finish(part);
	struct map_tree *tree = map_tree_new(trace);

	assert_int_equal(tree->nodes[tree->node_of[map]].indent, 1);
	expect_cause(trace, 0, "");
	map_tree_free(tree);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(deprecations_name_the_property_that_changed),
		cmocka_unit_test(random_forests_are_laid_out_depth_first),
		cmocka_unit_test(a_long_chain_is_not_indented),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
