/* The stack chart, against a list of every box made with a stack of open ones. */
#include "testing.h"

#include "analysis/chart.h"
#include "analysis/names.h"
#include "stack_fixture.h"

enum {
	SAMPLES = 700,
	DEEPEST = 12,
	INTERVAL = 1000,
};

struct naive_box {
	int64_t start, stop;
	uint32_t depth;
	char name;
};

struct naive {
	ARRAY(struct naive_box) boxes; /* In order of opening. */
	size_t open[DEEPEST], depth;
};

static void
add_naively(struct naive *naive, const char *names, size_t entered, int64_t start, int64_t stop)
{
	size_t depth = strlen(names), kept = 0;

	while (kept < naive->depth && kept + entered < depth &&
	       naive->boxes.items[naive->open[kept]].name == names[kept] &&
	       naive->boxes.items[naive->open[kept]].stop == start)
		naive->boxes.items[naive->open[kept++]].stop = stop;
	for (; kept < depth; kept++) {
		naive->open[kept] = naive->boxes.count;
		array_push(&naive->boxes,
			   (struct naive_box){ start, stop, (uint32_t) kept + 1, names[kept] });
	}
	naive->depth = depth;
}

static struct trace *
random_samples(struct naive *naive, uint64_t *seed, bool is_duration)
{
	struct part *part = part_new();
	uint32_t metric =
		part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
						   .unit = UNIT_NANOSECONDS,
						   .interval = INTERVAL,
						   .is_duration = is_duration });
	struct sample sample = {
		.time = SECOND, .track = part_track(part, (struct track_key){ TRACK_THREAD, 1, 1 })
	};
	char names[DEEPEST + 1] = "";

	for (int i = 0; i < SAMPLES; i++) {
		bool gap = random_below(seed, 40) == 0 || i + 1 == SAMPLES;
		size_t depth = strlen(names) - random_below(seed, MIN(strlen(names), 3U) + 1);

		for (uint64_t more = random_below(seed, 4); more > 0 && depth < DEEPEST; more--)
			names[depth++] = (char) ('a' + random_below(seed, 3));
		names[depth] = '\0';
		sample.stack = 0;
		for (size_t at = 0; at < depth; at++) {
			stack_id alone = stack_from_text(part, (char[]){ names[at], '\0' });

			sample.stack = stacks_push(&part->stacks, sample.stack,
						   part->stacks.nodes.items[alone].frame);
		}
		sample.weight =
			gap && !is_duration ? INTERVAL : 1 + (int64_t) random_below(seed, 3000);
		sample.entered = is_duration ? (uint32_t) random_below(seed, 3) : 0;
		sample.idle = random_below(seed, 50) == 0;
		part_see_time(part, sample.time);
		part_see_time(part, sample.time + sample.weight);
		part_add_sample(part, metric, &sample);
		add_naively(naive, sample.idle ? "" : names, sample.entered, sample.time,
			    sample.time + sample.weight);
		sample.time += sample.weight + (gap ? 20 * INTERVAL : 0);
	}
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

static char
letter_of(const struct chart *chart, call_id call)
{
	return *function_name(chart->trace, chart->calls->nodes[call].function);
}

/* Searching for everything, or for one name, visits those boxes in order either way. */
static void
check_boxes(const struct chart *chart, const struct naive *naive, const char *pattern)
{
	struct error error;
	struct regex *regex = regex_compile(pattern, &error);
	struct chart_hits hits = chart_search(chart, regex);
	struct chart_place place = { 0 };
	size_t count = 0;

	array_each (wanted, &naive->boxes) {
		if (*pattern != '.' && *pattern != wanted->name)
			continue;

		struct chart_place next = chart_next_hit(chart, &hits, place, false);
		struct chart_place back = chart_next_hit(chart, &hits, next, true);
		struct chart_box box = chart_box_at(chart, next.run, next.depth);

		assert_int_equal(next.depth, wanted->depth);
		assert_int_equal(letter_of(chart, box.call), wanted->name);
		assert_int_equal(box.start, wanted->start);
		assert_int_equal(box.stop, wanted->stop);
		assert_int_equal(chart_box_at(chart, box.end - 1, next.depth).start, wanted->start);
		assert_true(count++ == 0 || (back.run == place.run && back.depth == place.depth));
		place = next;
	}
	assert_int_equal(hits.count, count);
	free(hits.nearest);
	regex_free(regex);
}

static void
check_cell(const struct chart *chart, const struct naive *naive, const struct chart_column *column,
	   uint32_t depth)
{
	call_id call = column->first < column->end ? chart_call_at(chart, column->shown, depth) : 0;
	struct chart_summary wanted = { 0 }, got = chart_summarise(chart, column, depth);
	int64_t times[3] = { 0 };

	array_each (box, &naive->boxes) {
		int64_t time = MIN(box->stop, column->stop) - MAX(box->start, column->start);

		if (box->depth != depth || time <= 0)
			continue;
		wanted.calls++;
		wanted.time += time;
		times[box->name - 'a'] += time;
	}
	assert_int_equal(got.calls, wanted.calls);
	assert_int_equal(got.time, wanted.time);
	assert_true(depth > column->steady || wanted.calls == 1);
	if (call)
		assert_int_equal(got.shown_time, times[letter_of(chart, call) - 'a']);
	if (depth == 1 && wanted.calls > 0 && column->end - column->first <= 32)
		assert_int_equal(got.shown_time, MAX(times[0], MAX(times[1], times[2])));
	if (call && depth <= column->joined)
		assert_int_equal(chart_box_at(chart, column[-1].shown, depth).start,
				 chart_box_at(chart, column->shown, depth).start);
}

TEST(boxes_and_columns_are_those_of_a_naive_chart)
{
	for (uint64_t round = 1; round <= 20; round++) {
		uint64_t seed = round;
		struct naive naive = { 0 };
		struct trace *trace = random_samples(&naive, &seed, round % 2);
		struct selection all = selection_everything();
		struct error error;
		struct chart *chart =
			chart_new(trace, NULL, &all, trace->tracks.items, NULL, &error);
		struct chart_column columns[64];
		int count = 1 + (int) random_below(&seed, COUNT_OF(columns));
		struct range window = { trace->start + (int64_t) random_below(&seed, 500000),
					trace->end };

		check_boxes(chart, &naive, ".");
		check_boxes(chart, &naive, "b");
		chart_columns(chart, window, false, columns, count);
		for (int x = 0; x < count; x++)
			for (uint32_t depth = 1; depth <= DEEPEST; depth++)
				check_cell(chart, &naive, &columns[x], depth);

		/* With the same widths, each stack in turn has as many columns. */
		window = (struct range){ trace->start, table_get(&chart->runs, RUN_START, 15) };
		chart_columns(chart, window, true, columns, 64);
		for (size_t x = 0; x < 64; x++)
			assert_int_equal(columns[x].shown, x / 4);
		chart_free(chart);
		array_free(&naive.boxes);
		trace_release(trace);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(boxes_and_columns_are_those_of_a_naive_chart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
