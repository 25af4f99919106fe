/* The perf.data reader, on synthetic files. Their binaries do not exist, so a frame is named after
 * the one that it fell in. */
#include "testing.h"

#include "formats/load.h"
#include "perf_writer.h"
#include "recorder.h"

#include <sys/stat.h>
#include <unistd.h>

#define WALL_OFFSET (INT64_C(1775185960) * SECOND)

static void
write_sample(struct perf_writer *writer, int64_t time, int32_t pid, uint64_t period, uint64_t leaf)
{
	perf_write_chain(writer, 0, time, pid, period, &leaf, 1);
}

/* Process 1 spends 30 ns in a and 5 in b, which has 7 faults. The second CPU's records come late.
 */
static struct perf_writer
plain_recording(void)
{
	struct perf_writer writer = { 0 };

	perf_add_event(&writer, "task-clock:u", PERF_COUNT_SW_CPU_CLOCK);
	perf_add_event(&writer, "page-faults", PERF_COUNT_SW_PAGE_FAULTS);
	perf_write_mapping(&writer, 0, 1, 0x1000, 0x1000, "/absent/a");
	write_sample(&writer, 100, 1, 10, 0x1000);
	write_sample(&writer, 300, 1, 5, 0x2000);
	perf_end_round(&writer);
	perf_write_mapping(&writer, 200, 1, 0x2000, 0x1000, "/absent/b");
	perf_write_chain(&writer, 1, 400, 1, 7, (uint64_t[]){ 0x2fff }, 1);
	perf_end_round(&writer);
	write_sample(&writer, 500, 1, 20, 0x1fff);
	return writer;
}

static struct trace *
try_loading(const char *path, struct error *error)
{
	return load_trace(&(struct load_request){ .paths = &path, .path_count = 1 }, NULL, error);
}

static struct trace *
load(const char *path)
{
	struct error error;
	struct trace *trace = try_loading(path, &error);

	if (!trace)
		fail_msg("%s", error.message);
	return trace;
}

static void
save(struct perf_writer *writer, enum perf_mode mode, const char *path)
{
	struct buffer file = perf_finish(writer, mode);

	save_recording(&file, path, strstr(path, ".gz"));
}

static struct trace *
load_written(struct perf_writer *writer, enum perf_mode mode)
{
	save(writer, mode, "perf.data");
	return load("perf.data");
}

static const char *
leaf_name(const struct trace *trace, stack_id stack)
{
	const struct stacks *stacks = &trace->stacks;
	function_id function = stacks->frames.items[stacks->nodes.items[stack].frame].function;

	return strings_text(&trace->strings, stacks->functions.items[function].name);
}

static int64_t
self(const struct trace *trace, const char *metric, const char *leaf)
{
	int64_t sum = 0;

	for (size_t i = 0; i < trace->metrics.count; i++) {
		if (strcmp(strings_text(&trace->strings, trace->metrics.items[i].name), metric) !=
		    0)
			continue;
		array_each (track, &trace->tracks) {
			const struct table *samples = &track->samples[i];

			for (size_t row = 0; row < samples->count; row++) {
				stack_id stack = (stack_id) table_get(samples, SAMPLE_STACK, row);

				if (strcmp(leaf_name(trace, stack), leaf) == 0)
					sum += table_get(samples, SAMPLE_WEIGHT, row);
			}
		}
	}
	return sum;
}

static void
assert_notice(const struct trace *trace, const char *words)
{
	array_each (notice, &trace->notices)
		if (strstr(*notice, words))
			return;
	fail_msg("no notice says '%s'", words);
}

/* The attr says cpu-clock, so only the names among the features can make it task-clock. */
static void
check_plain(struct trace *trace)
{
	assert_string_equal(trace->format, "perf-data");
	assert_int_equal(trace->integrity, TRACE_WHOLE);
	assert_int_equal(self(trace, "task-clock", "a"), 30);
	assert_int_equal(self(trace, "task-clock", "b"), 5);
	assert_int_equal(self(trace, "page-faults", "b"), 7);
	trace_release(trace);
}

TEST(every_mode_and_compression_reads_alike)
{
	static const uint32_t compressions[] = { 0, 81, 83 };

	for (enum perf_mode mode = PERF_FILE; mode <= PERF_PIPE; mode++) {
		for (size_t i = 0; i < COUNT_OF(compressions); i++) {
			struct perf_writer writer = plain_recording();

			if (compressions[i])
				perf_compress(&writer, compressions[i]);
			check_plain(load_written(&writer, mode));
		}
	}
}

TEST(features_at_the_end_are_found_through_gzip_and_pipes)
{
	struct perf_writer writer = plain_recording();
	int ends[2];

	save(&writer, PERF_FILE, "perf.data.gz");
	check_plain(load("perf.data.gz"));
	writer = plain_recording();

	struct buffer file = perf_finish(&writer, PERF_FILE);

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], file.bytes, file.size), file.size);
	close(ends[1]);
	dup2(ends[0], STDIN_FILENO);
	check_plain(load("-"));
	buffer_free(&file);
}

TEST(a_directory_is_merged_by_time)
{
	struct perf_writer writer = plain_recording();

	mkdir("threads", 0700);
	save_recording(&writer.records, "threads/data.1", false);
	write_sample(&writer, 250, 1, 0, 0x2000);
	save_recording(&writer.records, "threads/data.0", false);
	perf_write_name(&writer, 0, 1, "server", false);
	writer.is_directory = true;
	save(&writer, PERF_FILE, "threads/data");
	check_plain(load("threads"));
	check_plain(load("threads/data"));

	assert_int_equal(mkfifo("threads/data.2", 0600), 0);

	struct trace *trace = load("threads/data");

	assert_notice(trace, "data.2: not a regular file");
	trace_release(trace);
}

TEST(compressed_records_cannot_be_a_bomb)
{
	struct perf_writer writer = plain_recording(), filler = { 0 };
	static const uint8_t nothing[65000];

	for (int i = 0; i < 128; i++)
		perf_write_record(&filler, 72, 0, nothing, sizeof(nothing));
	perf_compress(&filler, 81);
	for (int i = 0; i < 100; i++)
		buffer_append(&writer.records, filler.records.bytes, filler.records.size);
	buffer_free(&filler.records);

	struct trace *trace = load_written(&writer, PERF_PIPE);

	assert_int_equal(trace->integrity, TRACE_PARTIAL);
	assert_notice(trace, "decompression bomb");
	trace_release(trace);
}

TEST(a_killed_recorder_leaves_its_whole_records)
{
	struct perf_writer writer = plain_recording();

	buffer_truncate(&writer.records, writer.records.size - 1);

	struct trace *trace = load_written(&writer, PERF_KILLED);

	assert_int_equal(trace->integrity, TRACE_CUT);
	assert_notice(trace, "perf was killed");
	assert_int_equal(self(trace, "cpu-clock", "a"), 10);
	assert_int_equal(self(trace, "page-faults", "b"), 7);
	trace_release(trace);
}

TEST(damage_is_placed_and_what_came_before_is_kept)
{
	struct perf_writer writer = plain_recording();
	uint64_t overrun[] = { 0x1000, 1, 600, 1, 1, 1000 };

	perf_write_record(&writer, PERF_RECORD_SAMPLE, 0, overrun, sizeof(overrun));

	struct buffer file = perf_finish(&writer, PERF_PIPE);
	char *place = format_string("byte %zu is damaged", file.size - sizeof(overrun) - 8);
	struct trace *trace = load_recording(&file);

	assert_int_equal(trace->integrity, TRACE_PARTIAL);
	assert_notice(trace, place);
	assert_int_equal(self(trace, "task-clock", "a"), 30);
	trace_release(trace);
	free(place);
}

TEST(any_cut_or_changed_byte_gives_a_trace_or_a_message)
{
	uint64_t seed = 1;

	for (int round = 0; round < 600; round++) {
		struct perf_writer writer = plain_recording();
		struct buffer file = perf_finish(&writer, round % 3);
		size_t place = 8 + random_below(&seed, file.size - 8);
		struct error error;

		if (round % 4 == 0)
			buffer_truncate(&file, place);
		else
			file.bytes[place] = (char) random_next(&seed);
		save_recording(&file, "perf.data", false);

		struct trace *trace = try_loading("perf.data", &error);

		assert_true(trace || strstr(error.message, "perf.data: "));
		if (trace && round % 12 == 0)
			assert_int_not_equal(trace->integrity, TRACE_WHOLE);
		trace_release(trace);
	}
}

TEST(losses_are_counted_once)
{
	struct perf_writer writer = plain_recording();

	perf_write_lost(&writer, 600, 5);
	perf_write_lost(&writer, 700, 7);
	perf_write_record(&writer, PERF_RECORD_LOST_SAMPLES, 0, (uint64_t[]){ 12, 0, 0, 1 }, 32);

	struct trace *trace = load_written(&writer, PERF_FILE);

	assert_true(trace->lost_data);
	assert_notice(trace, "lost 12 of 16 samples (75.0%)");
	trace_release(trace);
}

TEST(events_that_differ_only_in_modifiers_stay_apart)
{
	struct perf_writer writer = plain_recording();

	writer.names[1] = "task-clock:k";

	struct trace *trace = load_written(&writer, PERF_FILE);

	assert_int_equal(self(trace, "task-clock", "b"), 5);
	assert_int_equal(self(trace, "task-clock:k", "b"), 7);
	trace_release(trace);
}

TEST(a_child_inherits_until_it_execs)
{
	struct perf_writer writer = plain_recording();

	perf_write_name(&writer, 600, 1, "parent", false);
	perf_write_fork(&writer, 700, 2, 1);
	perf_write_fork(&writer, 700, 3, 1);
	perf_write_mapping(&writer, 800, 1, 0x1000, 0x1000, "/absent/c");
	write_sample(&writer, 900, 2, 100, 0x1000);
	write_sample(&writer, 900, 1, 200, 0x1000);
	perf_write_name(&writer, 1000, 3, "child", true);
	write_sample(&writer, 1100, 3, 400, 0x1000);

	struct trace *trace = load_written(&writer, PERF_FILE);

	assert_int_equal(self(trace, "task-clock", "a"), 130);
	assert_int_equal(self(trace, "task-clock", "c"), 200);
	assert_int_equal(self(trace, "task-clock", "[unknown]"), 400);
	assert_string_equal(strings_text(&trace->strings, trace->tracks.items[1].name), "parent");
	assert_string_equal(strings_text(&trace->strings, trace->tracks.items[2].name), "child");
	trace_release(trace);
}

/* Snapshot N is newest first, and its maps come last. */
static void
save_snapshot(int number)
{
	struct perf_writer writer = { .is_backward = true, .wall_offset = WALL_OFFSET };
	char *path = format_string("perf.data.%d", number);

	perf_add_event(&writer, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK);
	for (int i = 3; i > 0; i--) {
		write_sample(&writer, number * HOUR + i * SECOND, 1, 10, 0x1000);
		perf_end_round(&writer);
	}
	perf_write_mapping(&writer, 0, 1, 0x1000, 0x1000, "/absent/a");
	save(&writer, PERF_FILE, path);
	free(path);
}

TEST(snapshots_open_together_on_the_wall_clock)
{
	save_snapshot(1);
	save_snapshot(2);

	struct trace *trace = load(".");

	assert_int_equal(self(trace, "cpu-clock", "a"), 60);
	assert_int_equal(trace->start, HOUR + SECOND);
	assert_int_equal(trace->anchors.items[0].offset, WALL_OFFSET);
	trace_release(trace);
}

enum {
	ADDRESSES = 40,
	DEEPEST = 12,
	SAMPLES = 3000,
};

/* Overlapping maps and chains that share their callers, against an owner for each address. */
TEST(stacks_agree_with_a_naive_model)
{
	struct perf_writer writer = { 0 };
	char owners[ADDRESSES + 1] = { 0 }, (*wanted)[DEEPEST + 1] = allocate(SAMPLES, DEEPEST + 1);
	uint64_t seed = 2, chain[DEEPEST] = { 0 };

	perf_add_event(&writer, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK);
	for (int64_t i = 0; i < SAMPLES; i++) {
		uint64_t start = i ? random_below(&seed, ADDRESSES) : 0;
		uint64_t size = i ? 1 + random_below(&seed, ADDRESSES - start) : ADDRESSES + 1;
		char path[] = { '/', '?', '/', (char) ('a' + i / 50 % 26), '\0' };
		size_t depth = 1 + random_below(&seed, DEEPEST);
		uint64_t *leaf = chain + DEEPEST - depth;

		if (i % 50 == 0) {
			perf_write_mapping(&writer, i + 1, 1, start, size, path);
			memset(owners + start, path[3], size);
		}
		chain[random_below(&seed, DEEPEST)] = random_below(&seed, ADDRESSES);
		for (size_t k = 0; k < depth; k++) {
			leaf[k] = MAX(leaf[k], 1);
			wanted[i][k] = owners[leaf[k] - (k > 0)];
		}
		perf_write_chain(&writer, 0, i + 1, 1, 1, leaf, depth);
		if (i % 70 == 0)
			perf_end_round(&writer);
	}

	struct trace *trace = load_written(&writer, PERF_FILE);
	const struct table *samples = trace->tracks.items[0].samples;

	assert_int_equal(samples->count, SAMPLES);
	for (size_t row = 0; row < SAMPLES; row++) {
		char got[DEEPEST + 1] = { 0 }, *at = got;

		for (stack_id stack = (stack_id) table_get(samples, SAMPLE_STACK, row); stack;
		     stack = trace->stacks.nodes.items[stack].parent)
			*at++ = *leaf_name(trace, stack);
		assert_string_equal(got, wanted[row]);
	}
	trace_release(trace);
	free(wanted);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int
main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(every_mode_and_compression_reads_alike),
		IN_SCRATCH(features_at_the_end_are_found_through_gzip_and_pipes),
		IN_SCRATCH(a_directory_is_merged_by_time),
		IN_SCRATCH(compressed_records_cannot_be_a_bomb),
		IN_SCRATCH(a_killed_recorder_leaves_its_whole_records),
		IN_SCRATCH(damage_is_placed_and_what_came_before_is_kept),
		IN_SCRATCH(any_cut_or_changed_byte_gives_a_trace_or_a_message),
		IN_SCRATCH(losses_are_counted_once),
		IN_SCRATCH(events_that_differ_only_in_modifiers_stay_apart),
		IN_SCRATCH(a_child_inherits_until_it_execs),
		IN_SCRATCH(snapshots_open_together_on_the_wall_clock),
		IN_SCRATCH(stacks_agree_with_a_naive_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
