/* Holds the transforms, alone and stacked, to their definitions on plain lists of frames. */
#include "testing.h"

#include "analysis/breakdown.h"
#include "analysis/functions.h"
#include "analysis/names.h"
#include "analysis/traced.h"
#include "analysis/tree_search.h"
#include "base/text.h"
#include "stack_fixture.h"

enum {
	ROUNDS = 600,
	SAMPLES = 300,
	DEPTH = 7,
	STEP = 10, /* Nanoseconds from one sample to the next, on average. */
	EVENTS = 6,
};

/* Functions are letters. The first two are script, in the library X; the next two are in Y. */
static const char letters[] = "abcde";

struct plain_frame {
	char name, category;
	bool inlined;
};

struct plain {
	struct plain_frame frames[DEPTH];
	size_t depth;
	char category; /* That of the recorded leaf. */
	int64_t time, lasts;
	bool dropped;
	char word[DEPTH + 1];
};

struct world {
	struct plain samples[SAMPLES];
	struct range events[EVENTS]; /* The even ones are called "gc". The end is not in them. */
	struct trace *trace;
	struct selection selection;
	enum transform_kind code;
};

static char
library_of(char name)
{
	return (char) (strchr("abX", name) ? 'X' : strchr("cdY", name) ? 'Y' : 0);
}

static string_id
intern_letter(struct part *part, char letter)
{
	return strings_add(&part->strings, (char[]){ letter, 0 });
}

static stack_id
random_stack(struct part *part, struct plain *plain, uint64_t *seed)
{
	stack_id stack = 0;

	plain->depth = random_below(seed, DEPTH + 1);
	plain->category = 'P';
	for (size_t i = 0; i < plain->depth; i++) {
		char name = letters[random_below(seed, strlen(letters))];
		char category = "PQ\0"[random_below(seed, 4)];
		struct function function = { .name = intern_letter(part, name),
					     .library = intern_letter(part, library_of(name)),
					     .flags = name <= 'b' ? FUNCTION_SCRIPT : 0 };
		struct frame frame = { .function = stacks_function(&part->stacks, function),
				       .category = intern_letter(part, category),
				       .flags = random_below(seed, 5) ? 0 : FRAME_INLINED };

		if (category)
			plain->category = category;
		plain->frames[i] = (struct plain_frame){ name, plain->category, frame.flags != 0 };
		stack = stacks_push(&part->stacks, stack, stacks_frame(&part->stacks, frame));
	}
	return stack;
}

static void
build_trace(struct world *world, uint64_t *seed)
{
	struct part *part = part_new();
	uint32_t metric = part_metric(part, (struct metric){ .name = intern_letter(part, 'm'),
							     .unit = UNIT_SAMPLES,
							     .interval = STEP });
	uint32_t track = part_track(part, (struct track_key){ TRACK_THREAD, 1, 1 });
	uint32_t type = part_event_type(part, intern_letter(part, 't'), false);
	int64_t time = 0;

	array_push(&part->categories, (struct property){ intern_letter(part, 'P'), 0 });
	array_push(&part->categories, (struct property){ intern_letter(part, 'Q'), 0 });
	for (struct plain *plain = world->samples; plain < world->samples + SAMPLES; plain++) {
		plain->time = time;
		plain->lasts = 1 + (int64_t) random_below(seed, 2 * STEP - 1);
		time += plain->lasts;
		part_see_time(part, plain->time);
		part_add_sample(part, metric,
				&(struct sample){ .time = plain->time,
						  .track = track,
						  .stack = random_stack(part, plain, seed),
						  .weight = 1 });
	}
	world->samples[SAMPLES - 1].lasts = STEP;
	for (size_t i = 0; i < EVENTS; i++) {
		int64_t start = (int64_t) random_below(seed, (uint64_t) time);
		int64_t *row = part_add_event(part, type, start, track);

		row[EVENT_DURATION] = (int64_t) random_below(seed, (uint64_t) time / 2);
		row[EVENT_NAME] = strings_add(&part->strings, i % 2 ? "paint" : "gc");
		world->events[i] = (struct range){ start, start + row[EVENT_DURATION] };
	}
	part_seal(part);
	world->trace = finish_trace(&part, 1, NULL);
}

static bool
is_shown(enum transform_kind code, char name)
{
	return code == TRANSFORM_ALL_CODE ||
	       (library_of(name) == 'X') == (code == TRANSFORM_SCRIPT);
}

/* Removes the frames from `first` up to `end`. */
static void
erase(struct plain *plain, size_t first, size_t end)
{
	memmove(plain->frames + first, plain->frames + end,
		(plain->depth - end) * sizeof(*plain->frames));
	plain->depth -= end - first;
}

/* Spells the frames on show, and says where each is. */
static void
spell_shown(struct plain *plain, enum transform_kind code, size_t *places)
{
	size_t count = 0;

	for (size_t i = 0; i < plain->depth; i++) {
		if (is_shown(code, plain->frames[i].name)) {
			places[count] = i;
			plain->word[count++] = plain->frames[i].name;
		}
	}
	plain->word[count] = '\0';
}

static void
collapse_runs(struct plain *plain, enum transform_kind code, char name)
{
	for (size_t outer = 0; outer < plain->depth; outer++) {
		for (size_t i = outer + 1; plain->frames[outer].name == name && i < plain->depth;) {
			if (plain->frames[i].name == name) {
				erase(plain, outer + 1, i + 1);
				i = outer + 1;
			} else if (is_shown(code, plain->frames[i++].name)) {
				break;
			}
		}
	}
}

/* The transforms that name one function, a library or a category. Returns whether it is kept. */
static bool
apply_name(struct plain *plain, enum transform_kind code, enum transform_kind kind, char name)
{
	size_t places[DEPTH];

	spell_shown(plain, TRANSFORM_ALL_CODE, places);
	bool holds = strchr(plain->word, name);
	size_t outer = holds ? (size_t) (strchr(plain->word, name) - plain->word) : 0;
	size_t inner = holds ? (size_t) (strrchr(plain->word, name) - plain->word) : 0;

	for (size_t i = plain->depth; i-- > 0;) {
		if ((kind == TRANSFORM_MERGE && plain->frames[i].name == name) ||
		    (kind == TRANSFORM_FOCUS_CATEGORY && plain->frames[i].category != name))
			erase(plain, i, i + 1);
		if (kind == TRANSFORM_COLLAPSE_LIBRARY && library_of(plain->frames[i].name) == name)
			plain->frames[i].name = name;
	}
	if (kind == TRANSFORM_FOCUS)
		erase(plain, 0, outer);
	if (kind == TRANSFORM_COLLAPSE && holds)
		erase(plain, outer + 1, plain->depth);
	if (kind == TRANSFORM_COLLAPSE_RECURSION && holds)
		erase(plain, outer + 1, inner + 1);
	if (kind == TRANSFORM_COLLAPSE_DIRECT || kind == TRANSFORM_COLLAPSE_LIBRARY)
		collapse_runs(plain, code, name);
	if (kind == TRANSFORM_FOCUS || kind == TRANSFORM_CONTAINS)
		return holds;
	return kind != TRANSFORM_DROP || !holds;
}

static bool
is_during_gc(const struct world *world, int64_t time)
{
	for (size_t i = 0; i < EVENTS; i += 2)
		if (time >= world->events[i].start && time < world->events[i].end)
			return true;
	return false;
}

static bool
apply(const struct world *world, struct plain *plain, enum transform_kind kind, const char *path)
{
	size_t places[DEPTH] = { 0 }, size = strlen(path);

	spell_shown(plain, world->code, places);
	bool starts = size && starts_with(plain->word, path), ends = ends_with(plain->word, path);
	size_t from = size && ends ? places[strlen(plain->word) - size] : 0;

	switch (kind) {
	case TRANSFORM_FOCUS_SUBTREE:
		erase(plain, 0, starts ? places[size - 1] : 0);
		return starts;
	case TRANSFORM_FOCUS_INVERTED:
		erase(plain, ends ? from + 1 : 0, plain->depth);
		return ends;
	case TRANSFORM_FOCUS_SELF:
		erase(plain, 0, from);
		return ends;
	case TRANSFORM_MERGE_NODE:
		if (starts)
			erase(plain, places[size - 1], places[size - 1] + 1);
		return true;
	case TRANSFORM_PREFIX:
		return starts;
	case TRANSFORM_LEAF:
		return ends;
	case TRANSFORM_DURING:
	case TRANSFORM_OUTSIDE:
		return is_during_gc(world, plain->time) == (kind == TRANSFORM_DURING);
	default:
		return kind >= TRANSFORM_SCRIPT || apply_name(plain, world->code, kind, *path);
	}
}

static void
add_random_transform(struct world *world, enum transform_kind kind, uint64_t *seed)
{
	static const char *const choices[] = { [OPERAND_FUNCTION] = letters,
					       [OPERAND_PATH] = letters,
					       [OPERAND_CATEGORY] = "PQ",
					       [OPERAND_LIBRARY] = "XY" };
	enum operand operand = transform_types[kind].operand;
	size_t size = operand == OPERAND_PATH ? 1 + random_below(seed, 2) : 1;
	struct buffer text = { 0 };
	struct transform transform;
	struct error error;
	char path[3] = "";

	buffer_printf(&text, "%s%s", transform_types[kind].name,
		      operand == OPERAND_PATTERN ? ":^gc" : "");
	for (size_t i = 0; operand != OPERAND_NONE && operand != OPERAND_PATTERN && i < size; i++) {
		path[i] = choices[operand][random_below(seed, strlen(choices[operand]))];
		buffer_printf(&text, "%c%c", i ? ';' : ':', path[i]);
	}
	assert_true(transform_parse(text.bytes, world->trace, &transform, &error));
	array_push(&world->selection.transforms, transform);
	for (struct plain *plain = world->samples; plain < world->samples + SAMPLES; plain++)
		plain->dropped |= !apply(world, plain, kind, path);
	if (kind >= TRANSFORM_SCRIPT)
		world->code = kind;
	buffer_free(&text);
}

static struct world *
world_new(uint64_t round)
{
	struct world *world = allocate(1, sizeof(*world));
	uint64_t seed = round;
	size_t places[DEPTH];
	bool filtered = random_below(&seed, 4) == 0;

	build_trace(world, &seed);
	world->selection = selection_everything();
	world->code = TRANSFORM_ALL_CODE;
	world->selection.no_inline = random_below(&seed, 4) == 0;
	for (struct plain *plain = world->samples; plain < world->samples + SAMPLES; plain++)
		for (size_t i = plain->depth; world->selection.no_inline && i-- > 1;)
			erase(plain, i, i + plain->frames[i].inlined);
	for (uint64_t more = random_below(&seed, 4); more > 0; more--)
		add_random_transform(world, random_below(&seed, TRANSFORM_KINDS), &seed);
	add_random_transform(world, round % TRANSFORM_KINDS, &seed);
	if (filtered)
		array_push(&world->selection.filters, (struct filter){ copy_string("c"), true });
	for (struct plain *plain = world->samples; plain < world->samples + SAMPLES; plain++) {
		spell_shown(plain, world->code, places);
		plain->dropped |= filtered && strchr(plain->word, 'c');
	}
	return world;
}

/* A node's path, caller first. */
static void
spell_node(const struct tree *tree, node_id node, char *word)
{
	size_t depth = tree_node(tree, node)->depth;

	word[depth] = '\0';
	for (size_t i = 0; node; node = tree_node(tree, node)->parent, i++)
		word[tree->inverted ? i : depth - 1 - i] =
			*function_name(tree->profile.trace, tree_node(tree, node)->function);
}

struct sums {
	double total, self, traced, in_q;
};

static struct sums
naive_sums(const struct world *world, const char *word, bool inverted)
{
	struct sums sums = { 0 };

	for (const struct plain *at = world->samples; at < world->samples + SAMPLES; at++) {
		if (at->dropped || !(inverted ? ends_with : starts_with)(at->word, word))
			continue;
		sums.total++;
		sums.self += inverted ? strlen(word) == 1 : strcmp(at->word, word) == 0;
		sums.traced += (double) at->lasts;
		sums.in_q += at->category == 'Q';
	}
	return sums;
}

static void
check_breakdown(const struct world *world, const struct tree *tree, node_id node, struct sums sums)
{
	size_t size;
	struct node_address *address = address_of_node(tree, node, &size);
	struct breakdown breakdown = break_down(&tree->profile, address, &world->selection, NULL);

	array_each (row, &breakdown.rows) {
		sums.total -= row->weight;
		sums.in_q -= *trace_text(world->trace, row->category.name) == 'Q' ? row->weight : 0;
	}
	assert_true(sums.total == 0 && sums.in_q == 0);
	array_free(&breakdown.rows);
	free(address);
}

/* Every function on show is found, and inversion leaves the cursor on it. */
static void
check_turning(struct tree *tree, struct tree *other, node_id node)
{
	function_id function = tree_node(tree, node)->function;
	size_t count;
	function_id *path = tree_turn(tree, node, &count);
	node_id turned = tree_descend(other, path, count);
	node_id found = tree_find(tree, function_name(tree->profile.trace, function));

	assert_int_equal(tree_node(other, turned)->depth, count);
	assert_int_equal(tree_node(other, turned)->function, function);
	assert_int_equal(tree_node(tree, found)->function, function);
	free(path);
}

static void
check_tree(const struct world *world, struct tree *tree, struct tree *other)
{
	double frames = 0;
	char word[DEPTH + 1];

	tree_set_traced(tree,
			traced_times(world->trace, tree->profile.calls, &world->selection, NULL));
	for (node_id id = tree_next(tree, 0); id; id = tree_next(tree, id)) {
		spell_node(tree, id, word);
		struct sums sums = naive_sums(world, word, tree->inverted);

		assert_true(tree_node(tree, id)->weight.total == sums.total);
		assert_true(tree_node(tree, id)->weight.self == sums.self);
		assert_true(tree_node(tree, id)->traced == sums.traced);
		frames += sums.total;
		if (id % 32 == 1) {
			check_breakdown(world, tree, id, sums);
			check_turning(tree, other, id);
		}
	}
	for (const struct plain *at = world->samples; at < world->samples + SAMPLES; at++)
		frames -= at->dropped ? 0 : (double) strlen(at->word);
	assert_true(frames == 0);
	assert_true(tree_node(tree, 0)->weight.total == naive_sums(world, "", false).total);
}

static void
check_inverted_search(const struct world *world, struct tree *tree)
{
	struct error error;
	struct regex *regex = regex_compile("[a-e]", &error);
	struct tree_hits hits = tree_search(tree, regex);
	size_t count = 0;

	for (const char *letter = letters; *letter; letter++) {
		bool seen = false;

		for (const struct plain *at = world->samples; at < world->samples + SAMPLES; at++)
			seen |= !at->dropped && strchr(at->word, *letter);
		count += seen;
	}
	assert_int_equal(hits.count, count);
	for (size_t rank = 0; rank < count; rank++)
		assert_int_equal(tree_hits_before(tree, &hits, tree_hit(tree, &hits, rank)), rank);
	tree_hits_free(&hits);
	regex_free(regex);
}

static void
transforms_agree_with_plain_lists(UNUSED void **state)
{
	for (uint64_t round = 1; round <= ROUNDS; round++) {
		struct world *world = world_new(round);

		for (int inverted = 0; inverted <= 1; inverted++) {
			struct tree *tree = tree_of(world->trace, &world->selection, inverted);
			struct tree *other = tree_of(world->trace, &world->selection, !inverted);

			check_tree(world, tree, other);
			if (inverted)
				check_inverted_search(world, tree);
			tree_free(other);
			tree_free(tree);
		}
		selection_free(&world->selection);
		trace_release(world->trace);
		free(world);
	}
}

static void
text_round_trips(UNUSED void **state)
{
	static const char *const names[] = { "f<[u8; 4]>", "a\\;b\\", " x:y@z", "" };

	for (enum transform_kind kind = 0; kind < TRANSFORM_KINDS; kind++) {
		enum operand operand = transform_types[kind].operand;
		size_t count = operand == OPERAND_PATH ? COUNT_OF(names) : operand != OPERAND_NONE;
		struct transform transform = { .kind = kind }, again;
		struct buffer text = { 0 };
		struct error error;

		for (size_t i = 0; i < count; i++)
			array_push(&transform.names, copy_string(names[i]));
		transform_write(&text, &transform);
		assert_true(transform_parse(text.bytes, NULL, &again, &error));
		assert_int_equal(again.kind, kind);
		assert_int_equal(again.names.count, count);
		for (size_t i = 0; i < count; i++)
			assert_string_equal(again.names.items[i], names[i]);
		transform_free(&again);
		transform_free(&transform);
		buffer_free(&text);
	}
}

static void
namesakes_are_told_apart(UNUSED void **state)
{
	struct trace *trace = TRACE_OF("1 main;run||one@1", "2 main;run||two");
	function_id first = find_function(trace, "run");
	struct selection selection = selection_everything();
	struct transform transform = { .kind = TRANSFORM_DROP };
	struct tree *tree;

	transform_add_functions(&transform, trace, &first, 1);
	array_push(&selection.transforms, transform);
	tree = tree_of(trace, &selection, false);
	assert_true(tree_node(tree, 0)->weight.total == 2);
	tree_free(tree);
	selection_free(&selection);
	trace_release(trace);
}

/* Enough to be sorted by keys, with long shared prefixes and names that are prefixes of others. */
static void
many_siblings_are_in_order(UNUSED void **state)
{
	char *lines[3000 + 1] = { NULL };
	uint64_t seed = 1;

	for (size_t i = 0; i + 1 < COUNT_OF(lines); i++)
		lines[i] =
			format_string("%d %.*s%.*d||lib%zu", (int) random_below(&seed, 3) + 1,
				      (int) random_below(&seed, 3) * 8 + 8,
				      "some::rather::long::path", (int) random_below(&seed, 2),
				      (int) (random_below(&seed, 2) * random_below(&seed, 300)), i);
	struct trace *trace = trace_from_lines((const char *const *) lines);
	struct tree *tree = tree_of(trace, NULL, true);
	struct node_range top = tree_children(tree, 0);

	assert_int_equal(top.end - top.first, COUNT_OF(lines) - 1);
	for (node_id id = top.first + 1; id < top.end; id++) {
		const struct tree_node *a = tree_node(tree, id - 1), *b = a + 1;

		assert_true(a->weight.total > b->weight.total ||
			    (a->weight.total == b->weight.total &&
			     compare_functions(trace, a->function, b->function) < 0));
	}
	for (char **line = lines; *line; line++)
		free(*line);
	tree_free(tree);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(transforms_agree_with_plain_lists),
		cmocka_unit_test(text_round_trips),
		cmocka_unit_test(namesakes_are_told_apart),
		cmocka_unit_test(many_siblings_are_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
