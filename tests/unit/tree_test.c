#include "testing.h"

#include "analysis/functions.h"
#include "analysis/names.h"
#include "analysis/tree_search.h"
#include "base/text.h"
#include "stack_fixture.h"

#include <math.h>

enum {
	ROUNDS = 60,
	SAMPLES = 1500, /* Several blocks for each track. */
	DEPTH = 6,
	LETTERS = 5,
	SPAN = 1000,
};

/* Functions are letters, so a stack is a word. */
struct plain_sample {
	char all[DEPTH + 1], outer[DEPTH + 1]; /* With and without the inlined frames. */
	int64_t time, released, task;
	int worker;
	double weight;
	bool idle, selected;
};

struct world {
	struct plain_sample samples[SAMPLES];
	struct trace *trace;
	struct selection selection;
	bool live;
};

static stack_id
random_stack(struct part *part, struct plain_sample *plain, uint64_t *seed)
{
	struct buffer text = { 0 };
	size_t depth = random_below(seed, DEPTH + 1), outer = 0;
	stack_id stack;

	for (size_t i = 0; i < depth; i++) {
		bool inlined = i > 0 && random_below(seed, 4) == 0;

		plain->all[i] = (char) ('a' + random_below(seed, LETTERS));
		if (!inlined)
			plain->outer[outer++] = plain->all[i];
		buffer_printf(&text, "%s%s%c|%d", i ? ";" : "", inlined ? "i:" : "", plain->all[i],
			      (int) random_below(seed, 2));
	}
	stack = stack_from_text(part, buffer_text(&text));
	buffer_free(&text);
	return stack;
}

/* Each worker polls task 1 in the first half of the trace, and task 2 in the second. */
static void
build_trace(struct world *world, uint64_t *seed)
{
	struct part *part = part_new();
	struct metric metric = { .name = strings_add(&part->strings, "m"),
				 .unit = UNIT_BYTES,
				 .kind = world->live ? METRIC_LIVE : METRIC_OTHER,
				 .interval = 0 };
	uint32_t number = part_metric(part, metric), tracks[2];

	for (int worker = 0; worker < 2; worker++) {
		tracks[worker] = part_track(part, (struct track_key){ TRACK_WORKER, 0, worker });
		for (int64_t half = 0; half < 2; half++) {
			part_start_poll(part, tracks[worker], half * SPAN / 2, half + 1,
					strings_add(&part->strings, half ? "late" : "early"), NONE);
			part_end_poll(part, tracks[worker], (half + 1) * SPAN / 2 - 1);
		}
	}
	for (int64_t i = 0; i < SAMPLES; i++) {
		struct plain_sample *plain = &world->samples[i];
		struct sample sample = {
			.time = (int64_t) random_below(seed, SPAN),
			.weight = (int64_t) random_below(seed, 9) - 2,
			.fraction = (int64_t) random_below(seed, 4) * 250000000,
			.idle = random_below(seed, 5) == 0,
			.key = i + 1,
		};

		*plain = (struct plain_sample){
			.time = sample.time,
			.released = world->live && i % 2 ? sample.time + 100 : NONE,
			.task = sample.time < SPAN / 2 ? 1 : 2,
			.worker = (int) random_below(seed, 2),
			.weight = (double) sample.weight + (double) sample.fraction / 1e9,
			.idle = sample.idle,
		};
		sample.track = tracks[plain->worker];
		sample.stack = random_stack(part, plain, seed);
		part_add_sample(part, number, &sample);
		if (plain->released != NONE)
			part_release(part, plain->released, sample.key);
	}
	part_see_time(part, 0);
	part_see_time(part, 2 * SPAN);
	part_seal(part);
	world->trace = finish_trace(&part, 1, NULL);
}

static bool
is_selected(const struct selection *selection, const struct plain_sample *sample)
{
	array_each (filter, &selection->filters)
		if ((strchr(sample->all, filter->pattern[0]) != NULL) == filter->drop)
			return false;
	return sample->time >= selection->range.start && sample->time <= selection->range.end &&
	       (selection->tracks.count == 0 || sample->worker == 1) &&
	       (!selection->task || sample->task == selection->task) &&
	       (!selection->site || sample->task == 2) && (selection->idle || !sample->idle) &&
	       (sample->released == NONE || sample->released > selection->range.end);
}

static struct world *
world_new(uint64_t seed)
{
	struct world *world = allocate(1, sizeof(*world));
	struct selection *selection = &world->selection;

	world->live = random_below(&seed, 3) == 0;
	build_trace(world, &seed);
	*selection = selection_everything();
	if (random_below(&seed, 2)) {
		selection->range.start = (int64_t) random_below(&seed, SPAN);
		selection->range.end = selection->range.start + (int64_t) random_below(&seed, SPAN);
	}
	if (random_below(&seed, 3) == 0)
		array_push(&selection->tracks, (struct track_key){ TRACK_WORKER, 0, 1 });
	selection->task = random_below(&seed, 4) ? 0 : 1 + (int64_t) random_below(&seed, 2);
	selection->site = random_below(&seed, 5) ? NULL : copy_string("late");
	selection->idle = random_below(&seed, 2);
	selection->no_inline = random_below(&seed, 2);
	for (uint64_t n = random_below(&seed, 3); n > 0; n--)
		array_push(&selection->filters,
			   (struct filter){
				   format_string("%c", (int) ('a' + random_below(&seed, LETTERS))),
				   random_below(&seed, 2) });
	for (size_t i = 0; i < SAMPLES; i++)
		world->samples[i].selected = is_selected(selection, &world->samples[i]);
	return world;
}

static void
world_free(struct world *world)
{
	selection_free(&world->selection);
	trace_release(world->trace);
	free(world);
}

static bool
is_word(const char *word, const char *other)
{
	return strcmp(word, other) == 0;
}

static bool
has_word(const char *word, const char *part)
{
	return strstr(word, part) != NULL;
}

/* The weight of the selected samples whose stacks stand in `relation` to `word`. */
static double
naive_weight(const struct world *world, bool (*relation)(const char *, const char *),
	     const char *word)
{
	double sum = 0;

	for (const struct plain_sample *at = world->samples; at < world->samples + SAMPLES; at++)
		if (at->selected &&
		    relation(world->selection.no_inline ? at->outer : at->all, word))
			sum += at->weight;
	return sum;
}

/* A node's path, caller first. */
static void
spell(const struct tree *tree, node_id node, char *word)
{
	size_t depth = tree_node(tree, node)->depth;

	word[depth] = '\0';
	for (size_t i = 0; node; node = tree_node(tree, node)->parent, i++)
		word[tree->inverted ? i : depth - 1 - i] =
			function_name(tree->profile.trace, tree_node(tree, node)->function)[0];
}

static void
check_order(const struct tree *tree, node_id id)
{
	const struct tree_node *node = tree_node(tree, id), *elder = node - 1;
	const struct trace *trace = tree->profile.trace;

	if (id == tree_node(tree, node->parent)->children.first)
		return;
	assert_true(fabs(elder->weight.total) >= fabs(node->weight.total));
	if (fabs(elder->weight.total) == fabs(node->weight.total))
		assert_true(strcmp(function_name(trace, elder->function),
				   function_name(trace, node->function)) < 0);
}

/* The weights are quarters, so every sum is exact. */
static void
check_tree(const struct world *world, bool inverted)
{
	struct tree *tree = tree_of(world->trace, &world->selection, inverted);
	double selves = naive_weight(world, is_word, ""), heaviest = 0;
	char word[DEPTH + 1];

	for (node_id id = tree_next(tree, 0); id; id = tree_next(tree, id)) {
		struct call_weight weight = tree_node(tree, id)->weight;

		spell(tree, id, word);
		assert_true(weight.total ==
			    naive_weight(world, inverted ? ends_with : starts_with, word));
		if (inverted)
			assert_true(weight.self == (word[1] ? 0 : weight.total));
		else
			assert_true(weight.self == naive_weight(world, is_word, word));
		heaviest = MAX(heaviest, fabs(naive_weight(world, is_word, word)));
		selves += weight.self;
		check_order(tree, id);
	}
	assert_true(selves == naive_weight(world, starts_with, ""));
	assert_true(selves == tree_node(tree, 0)->weight.total);
	spell(tree, tree_heaviest(tree, 0), word);
	assert_true(!word[0] ? heaviest == 0
			     : fabs(naive_weight(world, is_word, word)) == heaviest);
	tree_free(tree);
}

TEST(trees_agree_with_the_samples)
{
	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		struct world *world = world_new(seed);

		check_tree(world, seed % 2);
		world_free(world);
	}
}

TEST(functions_count_recursion_once)
{
	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		struct world *world = world_new(seed);
		struct tree *tree = tree_of(world->trace, &world->selection, false);
		struct function_list list = list_functions(&tree->profile);
		double selves = naive_weight(world, is_word, "");

		array_each (row, &list.rows) {
			const char *name = function_name(world->trace, row->function);

			assert_true(row->self == naive_weight(world, ends_with, name));
			assert_true(row->total == naive_weight(world, has_word, name));
			selves += row->self;
		}
		assert_true(selves == naive_weight(world, starts_with, ""));
		function_list_free(&list);
		tree_free(tree);
		world_free(world);
	}
}

TEST(a_partial_sort_brings_the_heaviest_forward)
{
	uint64_t seed = 1;

	for (size_t wanted = 0; wanted <= 101; wanted++) {
		struct function_list list = { 0 };

		for (size_t i = 0; i < 100; i++) {
			size_t other = random_below(&seed, i + 1);

			array_extend(&list.rows, i + 1);
			list.rows.items[i] = list.rows.items[other];
			list.rows.items[other].self = (double) i;
		}
		sort_functions(&list, wanted);
		for (size_t i = 0; i < MIN(wanted, 100); i++)
			assert_true(list.rows.items[i].self == (double) (99 - i));
		function_list_free(&list);
	}
}

TEST(hits_come_in_the_order_shown)
{
	struct error error;
	struct regex *regex = regex_compile("[bd]", &error);

	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		struct world *world = world_new(seed);
		struct tree *tree = tree_of(world->trace, &world->selection, false);
		struct tree_hits hits = tree_search(tree, regex);
		size_t count = 0;

		for (node_id id = tree_next(tree, 0); id; id = tree_next(tree, id)) {
			assert_int_equal(tree_hits_before(tree, &hits, id), count);
			if (strpbrk(function_name(world->trace, tree_node(tree, id)->function),
				    "bd"))
				assert_int_equal(tree_hit(tree, &hits, count++), id);
		}
		assert_int_equal(hits.count, count);
		tree_hits_free(&hits);
		tree_free(tree);
		world_free(world);
	}
	regex_free(regex);
}

TEST(nodes_show_inlining_and_their_heaviest_position)
{
	struct trace *trace = TRACE_OF("1 a|x.c;i:b;i:c", "5 a|y.c;b;i:c");
	struct tree *tree = tree_of(trace, NULL, false);
	node_id a = tree_next(tree, 0), b = tree_next(tree, a), c = tree_next(tree, b);
	struct frame frame = trace->stacks.frames.items[tree_node(tree, a)->weight.frame];

	assert_string_equal(trace_text(trace, frame.file), "y.c");
	assert_string_equal(inlining_note(tree_node(tree, a)->weight.marks), "");
	assert_string_equal(inlining_note(tree_node(tree, b)->weight.marks), " (partly inlined)");
	assert_string_equal(inlining_note(tree_node(tree, c)->weight.marks), " (inlined)");
	tree_free(tree);
	trace_release(trace);
}

static void
check_empty(const struct trace *trace, const struct selection *selection, const char *why)
{
	struct tree *tree = tree_of(trace, selection, false);
	struct buffer text = { 0 };

	assert_true(profile_is_empty(&tree->profile));
	explain_no_stacks(&text, trace, selection, &tree->profile.tally);
	assert_string_equal(buffer_text(&text), why);
	buffer_free(&text);
	tree_free(tree);
}

TEST(filters_see_files_and_libraries_and_emptiness_is_explained)
{
	struct trace *trace = TRACE_OF("1 a|cart.c", "1 b||libz.so", "1");
	struct selection selection = selection_everything();

	array_push(&selection.filters, (struct filter){ copy_string("cart|libz"), true });
	check_empty(trace, &selection, "the selected cpu samples have no stacks, or no weight");
	array_push(&selection.filters, (struct filter){ copy_string("."), false });
	check_empty(trace, &selection, "no cpu sample passes the filter (of 3)");
	selection.range = (struct range){ 11 * MILLISECOND, 15 * MILLISECOND };
	check_empty(trace, &selection, "no cpu samples in this 4.00 ms range (99 Hz)");
	selection_free(&selection);
	trace_release(trace);
}

TEST(cancelled_work_gives_nothing)
{
	struct trace *trace = TRACE_OF("1 a;b");
	struct selection selection = selection_everything();
	struct progress progress = { .cancelled = true };
	struct sample_tally tally;
	struct error error;

	assert_null(calls_new(trace, &selection, &progress));
	assert_null(weigh_stacks(trace, &selection, &tally, &progress, &error));
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trees_agree_with_the_samples),
		cmocka_unit_test(functions_count_recursion_once),
		cmocka_unit_test(a_partial_sort_brings_the_heaviest_forward),
		cmocka_unit_test(hits_come_in_the_order_shown),
		cmocka_unit_test(nodes_show_inlining_and_their_heaviest_position),
		cmocka_unit_test(filters_see_files_and_libraries_and_emptiness_is_explained),
		cmocka_unit_test(cancelled_work_gives_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
