/* Costs, inlined lines, compilations and listings of a synthetic trace, against plain sums. */
#include "testing.h"

#include "analysis/flat.h"
#include "analysis/functions.h"
#include "analysis/line_marks.h"
#include "analysis/lines.h"
#include "analysis/listing.h"
#include "analysis/origin.h"
#include "stack_fixture.h"

enum {
	SAMPLES = 900,
	DEPTH = 5,
	SCRIPTS = 4, /* The last of them is only ever inlined. */
	FUNCTIONS = 6,
	LINES = 4,
	CODES = 3,
	OFFSETS = 12,
	INSTRUCTION_SIZE = 4,
};

static const char *const names[FUNCTIONS] = { "a", "b", "c", "tiny", "builtin", "native" };

struct position {
	size_t function, line;
};

/* Each frame is its own position, then those of what was inlined there, up to a line of 0. */
struct plain_sample {
	struct position frames[DEPTH][4];
	size_t depth, code, offset;
	bool called_out;
};

struct world {
	struct trace *trace;
	struct selection selection;
	struct plain_sample samples[SAMPLES];
	size_t selected; /* So many of the first. */
};

static frame_id
frame_at(struct part *part, struct position at, frame_id inlinee)
{
	bool script = at.function < SCRIPTS;
	string_id file = script ? strings_add(&part->strings,
					      at.function == SCRIPTS - 1 ? "tiny.js" : "main.js")
				: 0;
	struct function function = { .name = strings_add(&part->strings, names[at.function]),
				     .file = file,
				     .flags = script ? FUNCTION_SCRIPT : 0 };

	return stacks_frame(&part->stacks,
			    (struct frame){ .function = stacks_function(&part->stacks, function),
					    .file = file,
					    .line = (uint32_t) at.line,
					    .inlinee = inlinee });
}

static stack_id
random_stack(struct part *part, struct plain_sample *plain, uint64_t *seed)
{
	stack_id stack = 0;

	plain->depth = 1 + random_below(seed, DEPTH);
	for (size_t i = 0; i < plain->depth; i++) {
		struct position *chain = plain->frames[i];
		size_t function = random_below(seed, FUNCTIONS - 1);
		size_t count = function < SCRIPTS - 1 ? 1 + random_below(seed, 3) : 1;
		frame_id frame = 0;

		function += function >= SCRIPTS - 1;
		while (count-- > 0) {
			chain[count].function = count ? random_below(seed, SCRIPTS) : function;
			chain[count].line = 1 + random_below(seed, LINES - 1);
			frame = frame_at(part, chain[count], frame);
		}
		stack = stacks_push(&part->stacks, stack, frame);
	}
	return stack;
}

/* Three compilations of "a". The second is deoptimised twice, in its copy of "tiny". */
static void
add_events(struct part *part)
{
	stack_id outer =
		stacks_push(&part->stacks, 0, frame_at(part, (struct position){ 0, 1 }, 0));
	stack_id inner = stacks_push(&part->stacks, outer,
				     frame_at(part, (struct position){ SCRIPTS - 1, 2 }, 0));
	string_id listing = strings_add(
		&part->strings, "0\tmain.js:1\tpush\n4\tmain.js:1\tadd\n8\ttiny.js:2\tret\n");

	for (int64_t i = 0; i < CODES; i++) {
		int64_t *row = part_add_event(part, part_role_type(part, ROLE_CODE), 1 + i, NONE);

		row[CODE_PLACE] = outer;
		row[CODE_LISTING] = i > 0 ? (int64_t) listing : NONE;
	}
	for (int64_t i = 0; i < 2; i++) {
		int64_t *row = part_add_event(part, part_role_type(part, ROLE_DEOPT), 10 + i, NONE);

		row[DEOPT_PLACE] = inner;
		row[DEOPT_REASON] = strings_add(&part->strings, "wrong map");
		row[DEOPT_ROUTINE] = 0;
		row[DEOPT_CODE] = 1;
	}
}

static int
make_world(void **state)
{
	struct world *world = allocate(1, sizeof(*world));
	struct part *part = part_new();
	uint32_t metric =
		part_metric(part, (struct metric){ .name = strings_add(&part->strings, "ticks"),
						   .unit = UNIT_SAMPLES });
	uint32_t track = part_track(part, (struct track_key){ TRACK_THREAD, 1, 1 });
	uint64_t seed = 4;

	add_events(part);
	for (size_t i = 0; i < SAMPLES; i++) {
		struct plain_sample *plain = &world->samples[i];
		struct sample sample = { .time = (int64_t) i * 10,
					 .track = track,
					 .weight = 1,
					 .stack = random_stack(part, plain, &seed) };

		plain->code = random_below(&seed, CODES);
		plain->offset = random_below(&seed, OFFSETS);
		plain->called_out = random_below(&seed, 2);
		sample.code = (uint32_t) plain->code + 1;
		sample.offset = (uint32_t) plain->offset * 2 + plain->called_out;
		part_see_time(part, sample.time);
		part_add_sample(part, metric, &sample);
	}
	part_seal(part);
	world->trace = finish_trace(&part, 1, NULL);
	world->selected = SAMPLES * 2 / 3;
	world->selection = selection_everything();
	world->selection.range = (struct range){ 0, (int64_t) world->selected * 10 - 5 };
	*state = world;
	return 0;
}

static int
free_world(void **state)
{
	trace_release(((struct world *) *state)->trace);
	free(*state);
	return 0;
}

TEST(native_leaves_cost_the_nearest_script)
{
	const struct world *world = *state;
	size_t costs[FUNCTIONS] = { 0 };
	struct profile profiles[2];
	struct error error;

	for (size_t i = 0; i < world->selected; i++) {
		const struct plain_sample *plain = &world->samples[i];
		size_t at = plain->depth;

		while (at > 0 && plain->frames[at - 1][0].function >= SCRIPTS)
			at--;
		costs[plain->frames[(at ? at : plain->depth) - 1][0].function]++;
	}
	assert_true(
		profile_init(&profiles[0], world->trace, NULL, &world->selection, NULL, &error));
	assert_true(profile_init_flat(&profiles[1], world->trace, &world->selection, &error));
	for (size_t i = 0; i < COUNT_OF(profiles); i++) {
		struct function_list list = list_functions(&profiles[i]);

		assert_int_equal(list.rows.count, FUNCTIONS - 1);
		for (size_t function = 0; function < FUNCTIONS; function++)
			array_each (row, &list.rows)
				if (row->function == find_function(world->trace, names[function]))
					assert_int_equal(row->cost, costs[function]);
		function_list_free(&list);
		profile_discard(&profiles[i]);
	}
}

static void
count_lines(const struct plain_sample *plain, size_t function, size_t *selves, size_t *totals)
{
	bool seen[LINES] = { false };

	for (size_t i = 0; i < plain->depth; i++) {
		for (const struct position *at = plain->frames[i]; at->line; at++) {
			if (at->function != function)
				continue;
			totals[at->line] += !seen[at->line];
			selves[at->line] += i + 1 == plain->depth && !at[1].line;
			seen[at->line] = true;
		}
	}
}

TEST(lines_count_inlined_copies)
{
	const struct world *world = *state;
	struct calls *calls = calls_new(world->trace, &world->selection, NULL);

	for (size_t function = 0; function < FUNCTIONS; function++) {
		size_t selves[LINES] = { 0 }, totals[LINES] = { 0 };
		struct function_lines lines;
		struct error error;

		for (size_t i = 0; i < world->selected; i++)
			count_lines(&world->samples[i], function, selves, totals);
		assert_true(weigh_lines(&lines, world->trace, calls, &world->selection,
					find_function(world->trace, names[function]), NULL,
					&error));
		assert_int_equal(lines.rows.count, LINES - 1);
		array_each (row, &lines.rows) {
			assert_int_equal(row->self, selves[row->line]);
			assert_int_equal(row->total, totals[row->line]);
		}
		array_free(&lines.rows);
	}
	calls_release(calls);
}

/* Of the selected samples in some bytes of one code. */
static struct compilation
sum_offsets(const struct world *world, size_t code, size_t first, size_t size)
{
	struct compilation sum = { 0 };

	for (const struct plain_sample *plain = world->samples;
	     plain < world->samples + world->selected; plain++) {
		if (plain->code == code && plain->offset >= first && plain->offset < first + size) {
			sum.cost += 1;
			sum.self += !plain->called_out;
		}
	}
	return sum;
}

TEST(compilations_have_their_samples_and_endings)
{
	const struct world *world = *state;
	struct compilations outer =
		list_compilations(world->trace, find_function(world->trace, "a"));
	struct compilations inner =
		list_compilations(world->trace, find_function(world->trace, "tiny"));
	struct error error;

	assert_true(weigh_compilations(&outer, world->trace, &world->selection, NULL, &error));
	assert_int_equal(outer.rows.count, CODES);
	array_each (row, &outer.rows) {
		assert_int_equal(row->cost, sum_offsets(world, row->code, 0, OFFSETS).cost);
		assert_int_equal(row->self, sum_offsets(world, row->code, 0, OFFSETS).self);
		assert_int_equal(row->deopt, row->code == 1 ? 0 : NONE);
	}
	assert_int_equal(inner.rows.count, 0);
	assert_int_equal(inner.deopts.count, 2);
	compilations_free(&outer);
	compilations_free(&inner);
}

TEST(instructions_have_the_samples_within_them)
{
	const struct world *world = *state;

	for (size_t code = 0; code < CODES; code++) {
		struct error error;
		struct listing *listing = listing_new(world->trace, &world->selection, code,
						      &(struct source_paths){ 0 }, NULL, &error);
		size_t size = code > 0 ? INSTRUCTION_SIZE : 1, stepped = 0;
		double last = SAMPLES;

		assert_int_equal(listing->recorded, code > 0);
		assert_int_equal(listing->rows.count, code > 0 ? 3 + 2 : OFFSETS);
		for (size_t at = SIZE_MAX; (at = listing_step(listing, at, false)) != SIZE_MAX;
		     stepped++) {
			const struct listing_row *row = &listing->rows.items[at];
			struct compilation sum =
				sum_offsets(world, code, (size_t) row->offset, size);

			assert_int_equal(row->cost, sum.cost);
			assert_int_equal(row->self, sum.self);
			assert_true(row->cost <= last);
			last = row->cost;
		}
		assert_int_equal(stepped, OFFSETS / size);
		listing_free(listing);
	}
}

TEST(an_inlined_deopt_marks_the_file_it_was_written_in)
{
	const struct trace *trace = ((const struct world *) *state)->trace;
	struct line_marks outer = list_line_marks(trace, strings_find(&trace->strings, "main.js"));
	struct line_marks inner = list_line_marks(trace, strings_find(&trace->strings, "tiny.js"));
	struct buffer text = { 0 };
	size_t count;

	assert_int_equal(outer.rows.count, 0);
	assert_null(marks_at(&inner, 1, &count));
	describe_mark(&text, trace, marks_at(&inner, 2, &count));
	assert_int_equal(count, 1);
	assert_string_equal(buffer_text(&text), "2 deopts: wrong map");
	buffer_free(&text);
	array_free(&inner.rows);
	array_free(&outer.rows);
}

TEST(what_is_not_script_is_the_machines_own)
{
	const struct trace *trace = ((const struct world *) *state)->trace;
	struct origins *origins = origins_new(trace, NULL);

	for (size_t function = 0; function < FUNCTIONS; function++)
		assert_int_equal(origin_of(origins, find_function(trace, names[function])),
				 function < SCRIPTS ? ORIGIN_OWN : ORIGIN_RUNTIME);
	origins_free(origins);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(native_leaves_cost_the_nearest_script),
		cmocka_unit_test(lines_count_inlined_copies),
		cmocka_unit_test(compilations_have_their_samples_and_endings),
		cmocka_unit_test(instructions_have_the_samples_within_them),
		cmocka_unit_test(an_inlined_deopt_marks_the_file_it_was_written_in),
		cmocka_unit_test(what_is_not_script_is_the_machines_own),
	};

	return cmocka_run_group_tests(tests, make_world, free_world);
}
