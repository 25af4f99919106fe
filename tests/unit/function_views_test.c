/* The function list, the butterfly, the strip and the lines, against sums over plain samples. */
#include "testing.h"

#include "analysis/activity.h"
#include "analysis/butterfly.h"
#include "analysis/flat.h"
#include "analysis/functions.h"
#include "analysis/lines.h"
#include "analysis/names.h"
#include "stack_fixture.h"

enum {
	ROUNDS = 40,
	SAMPLES = 300,
	DEPTH = 7,
	LETTERS = 4,
	LINES = 4,
	CELLS = 10,
	STEP = 10, /* From one sample to the next. */
};

/* Functions are letters, so a stack is a word. These are as the selection leaves them. */
struct plain_sample {
	char word[DEPTH + 1];
	uint32_t lines[DEPTH];
	int64_t time, weight;
	bool selected;
};

struct world {
	struct plain_sample samples[SAMPLES];
	struct trace *trace;
	struct selection selection;
	struct tree *tree;
	bool lasting;
};

static stack_id
random_stack(struct part *part, struct plain_sample *plain, bool no_inline, uint64_t *seed)
{
	size_t depth = random_below(seed, DEPTH + 1), kept = 0;
	stack_id stack = 0;

	for (size_t i = 0; i < depth; i++) {
		char name[] = { (char) ('a' + random_below(seed, LETTERS)), '\0' };
		struct function function = { .name = strings_add(&part->strings, name) };
		struct frame frame = { .function = stacks_function(&part->stacks, function),
				       .file = strings_add(&part->strings, "file") };

		frame.line = (uint32_t) random_below(seed, LINES);
		frame.flags = i > 0 && random_below(seed, 4) == 0 ? FRAME_INLINED : 0;
		stack = stacks_push(&part->stacks, stack, stacks_frame(&part->stacks, frame));
		if (!no_inline || !frame.flags) {
			plain->word[kept] = name[0];
			plain->lines[kept++] = frame.line;
		}
	}
	return stack;
}

static void
build_world(struct world *world, uint64_t seed)
{
	struct part *part = part_new();
	struct metric metric = { .name = strings_add(&part->strings, "time"),
				 .unit = UNIT_NANOSECONDS,
				 .is_duration = world->lasting = seed % 3 == 0 };
	uint32_t number = part_metric(part, metric);
	struct sample sample = { .track = part_track(part,
						     (struct track_key){ TRACK_THREAD, 1, 1 }) };
	struct range *range = &world->selection.range;

	world->selection = selection_everything();
	world->selection.no_inline = seed % 2;
	range->start = (int64_t) random_below(&seed, SAMPLES * STEP / 3);
	range->end = range->start + SAMPLES * STEP / 2;
	for (int64_t i = 0; i < SAMPLES; i++) {
		struct plain_sample *plain = &world->samples[i];

		*plain = (struct plain_sample){ .time = sample.time = i * STEP };
		plain->weight = sample.weight = 1 + (int64_t) random_below(&seed, STEP);
		plain->selected = plain->time >= range->start && plain->time <= range->end;
		sample.stack = random_stack(part, plain, world->selection.no_inline, &seed);
		part_see_time(part, sample.time);
		part_add_sample(part, number, &sample);
	}
	part_seal(part);
	world->trace = finish_trace(&part, 1, NULL);
	world->tree = tree_of(world->trace, &world->selection, false);
}

static void
in_every_world(void (*check)(const struct world *world, char letter, function_id function))
{
	struct world *world = allocate(1, sizeof(*world));

	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		build_world(world, seed);
		for (char name[] = "a"; name[0] < 'a' + LETTERS; name[0]++)
			check(world, name[0], find_function(world->trace, name));
		tree_free(world->tree);
		trace_release(world->trace);
	}
	free(world);
}

#define each_sample(plain, world)                                 \
	for (const struct plain_sample *plain = (world)->samples; \
	     (plain) < (world)->samples + SAMPLES; (plain)++)

/* What a wing holds of a word: from the first `letter` outwards. */
static void
cut_word(char *cut, const char *word, char letter, enum wing wing)
{
	const char *first = strchr(word, letter);
	size_t size = 0;

	if (first)
		size = wing == WING_CALLEES ? strlen(first) : (size_t) (first - word) + 1;
	for (size_t i = 0; i < size; i++)
		cut[i] = wing == WING_CALLEES ? first[i] : *(first - i);
	cut[size] = '\0';
}

static void
check_wing_node(const struct world *world, const struct butterfly *butterfly, uint32_t id)
{
	const struct wing_node *nodes = butterfly->nodes.items, *node = &nodes[id];
	char path[DEPTH + 1] = "", cut[DEPTH + 1];
	int64_t total = 0, self = 0, beyond = 0;

	for (size_t depth = node->depth + 1; depth-- > 0; id = nodes[id].parent)
		path[depth] = *function_name(world->trace, nodes[id].function);
	each_sample(plain, world)
	{
		cut_word(cut, plain->word, path[0], node->wing);
		if (plain->selected && strncmp(cut, path, strlen(path)) == 0) {
			total += plain->weight;
			self += strcmp(cut, path) == 0 ? plain->weight : 0;
		}
	}
	assert_int_equal(node->total, total);
	if (node->wing == WING_CALLEES)
		assert_int_equal(node->self, self);
	/* No child is missing, and the heavier come first. */
	for (uint32_t child = node->first_child; child < node->end_child; child++) {
		beyond += (int64_t) nodes[child].total;
		assert_true(child == node->first_child ||
			    nodes[child].total <= nodes[child - 1].total);
	}
	assert_int_equal(beyond, total - self);
	assert_int_equal(node->has_children, total != self);
}

static void
check_butterfly(const struct world *world, UNUSED char letter, function_id function)
{
	struct butterfly butterfly;
	struct wing_rows all = { 0 }, shown = { 0 };
	size_t first_count;
	uint32_t time;

	butterfly_init(&butterfly, &world->tree->profile, function);
	first_count = butterfly.nodes.count - 1;
	time = butterfly.clock;
	assert_true(butterfly_list(&butterfly, true, &all));
	assert_int_equal(all.count, butterfly.nodes.count - 1);
	for (uint32_t id = 0; id < butterfly.nodes.count; id++)
		check_wing_node(world, &butterfly, id);

	butterfly_open_below(&butterfly, WING_CALLERS, true);
	butterfly_open_below(&butterfly, WING_CALLEES, true);
	butterfly_list(&butterfly, false, &shown);
	assert_int_equal(shown.count, all.count);
	assert_memory_equal(shown.items, all.items, all.count * sizeof(*all.items));
	butterfly_rewind(&butterfly, time);
	butterfly_list(&butterfly, false, &shown);
	assert_int_equal(shown.count, first_count);
	array_free(&all);
	array_free(&shown);
	butterfly_free(&butterfly);
}

TEST(wings_hold_each_stack_once)
{
	in_every_world(check_butterfly);
}

static void
check_flat(const struct world *world, char letter, function_id function)
{
	int64_t self = 0, total = 0;
	struct profile profile;
	struct error error;

	each_sample(plain, world)
	{
		if (!plain->selected || !strchr(plain->word, letter))
			continue;
		total += plain->weight;
		self += strrchr(plain->word, letter)[1] ? 0 : plain->weight;
	}
	assert_true(profile_init_flat(&profile, world->trace, &world->selection, &error));

	struct function_list list = list_functions(&profile);

	array_each (row, &list.rows) {
		self -= row->function == function ? (int64_t) row->self : 0;
		total -= row->function == function ? (int64_t) row->total : 0;
	}
	assert_int_equal(self, 0);
	assert_int_equal(total, 0);
	function_list_free(&list);
	profile_discard(&profile);
}

TEST(the_flat_list_holds_each_stack_once)
{
	in_every_world(check_flat);
}

static void
check_lines(const struct world *world, char letter, function_id function)
{
	int64_t self[LINES] = { 0 }, total[LINES] = { 0 }, whole = 0;
	struct function_lines lines;
	struct error error;

	each_sample(plain, world)
	{
		bool seen[LINES] = { false };

		for (size_t i = 0; plain->selected && plain->word[i]; i++) {
			if (plain->word[i] != letter)
				continue;
			total[plain->lines[i]] += seen[plain->lines[i]] ? 0 : plain->weight;
			self[plain->lines[i]] += plain->word[i + 1] ? 0 : plain->weight;
			seen[plain->lines[i]] = true;
		}
		whole += plain->selected && strchr(plain->word, letter) ? plain->weight : 0;
	}
	assert_true(weigh_lines(&lines, world->trace, world->tree->profile.calls, &world->selection,
				function, NULL, &error));
	assert_int_equal(lines.total, whole);
	array_each (row, &lines.rows) {
		assert_int_equal(row->self, self[row->line]);
		assert_int_equal(row->total, total[row->line]);
		total[row->line] = 0;
	}
	for (size_t line = 0; line < LINES; line++)
		assert_int_equal(total[line], 0);
	array_free(&lines.rows);
}

TEST(a_line_counts_each_stack_once)
{
	in_every_world(check_lines);
}

static void
check_activity(const struct world *world, char letter, function_id function)
{
	const int64_t start = 503, length = 137;
	struct activity_request request = { { start, start + CELLS * length }, CELLS, function };
	int64_t cells[CELLS] = { 0 };
	struct error error;
	struct activity *activity = function_activity(world->trace, world->tree->profile.calls,
						      &world->selection, request, NULL, &error);

	each_sample(plain, world)
	{
		for (int64_t part = 0; strchr(plain->word, letter) && part < plain->weight;
		     part++) {
			int64_t time = plain->time + (world->lasting ? part : 0);

			if (time >= start && time < request.window.end)
				cells[(time - start) / length]++;
		}
	}
	for (size_t cell = 0; cell < CELLS; cell++)
		assert_int_equal(activity->cells[cell], cells[cell]);
	free(activity);
}

TEST(the_strip_holds_the_window)
{
	in_every_world(check_activity);
}

static int
compare_plainly(const void *first, const void *second, void *list)
{
	return compare_function_rows(list, first, second);
}

TEST(rows_are_found_in_any_order)
{
	struct part *part = part_new();
	struct trace *trace;
	uint64_t seed = 1;

	for (uint32_t line = 1; line <= SAMPLES; line++)
		stacks_function(&part->stacks, (struct function){ .line = line });
	part_seal(part);
	trace = finish_trace(&part, 1, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		struct function_list list = { .trace = trace, .order = round % ORDER_COUNT };
		struct function_weight sorted[SAMPLES];

		assert_true(trace->stacks.functions.count > SAMPLES);
		for (function_id id = 1; id <= SAMPLES; id++) {
			sorted[id - 1] = (struct function_weight){ .function = id };
			sorted[id - 1].self = (double) random_below(&seed, 5);
			sorted[id - 1].total = (double) random_below(&seed, 5);
			array_push(&list.rows, sorted[id - 1]);
		}
		qsort_r(sorted, SAMPLES, sizeof(*sorted), compare_plainly, &list);
		for (int look = 0; look < 20; look++) {
			size_t place = random_below(&seed, SAMPLES);
			const struct function_weight *any = &list.rows.items[place];

			assert_int_equal(sorted[function_place(&list, any)].function,
					 any->function);
			assert_int_equal(function_at(&list, place)->function,
					 sorted[place].function);
		}
		function_list_free(&list);
	}
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wings_hold_each_stack_once),
		cmocka_unit_test(the_flat_list_holds_each_stack_once),
		cmocka_unit_test(a_line_counts_each_stack_once),
		cmocka_unit_test(the_strip_holds_the_window),
		cmocka_unit_test(rows_are_found_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
