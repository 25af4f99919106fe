/* Loading several files as one trace. The segments are synthetic. */
#include "testing.h"

#include "analysis/names.h"
#include "recorder.h"
#include "report/copies.h"
#include "report/link.h"

#include <sys/stat.h>
#include <unistd.h>

#define WALL_OFFSET (INT64_C(1775185960) * SECOND) /* 2026-04-03 03:12:40 UTC */

/* Segment N is minute N. It ends one poll of 2 s, has one of N + 1 ms, and starts another. */
static struct buffer
segment(int number, const char *run)
{
	int64_t start = MINUTE * (number + 1);
	struct buffer out = { 0 };

	record_header(&out);
	record_clock(&out, start, start + WALL_OFFSET - MINUTE);
	record_metadata(&out, start, "boot_id", run);
	record_poll_end(&out, start + SECOND, 0);
	record_poll(&out, start + 30 * SECOND, start + 30 * SECOND + (number + 1) * MILLISECOND, 0,
		    1);
	record_sample(&out, start + 30 * SECOND, 5, 0, 0x10, 0x10);
	record_poll_start(&out, start + 59 * SECOND, 0, 2);
	return out;
}

static void
save_segment(struct buffer out, int number, const char *ending)
{
	char *path = format_string("trace.%d.bin%s", number, ending);

	save_recording(&out, path, strcmp(ending, ".gz") == 0);
	free(path);
}

static void
save_segments(int count)
{
	for (int number = 0; number < count; number++)
		save_segment(segment(number, "run"), number, number % 2 ? ".gz" : "");
}

static struct trace *
load_here(const char *range)
{
	const char *path = ".";
	struct error error;
	struct trace *trace = load_trace(
		&(struct load_request){ .paths = &path, .path_count = 1, .range = range }, NULL,
		&error);

	if (!trace)
		fail_msg("%s", error.message);
	return trace;
}

static size_t
count_complete(const struct trace *trace, int64_t duration)
{
	const struct table *polls = &trace->tracks.items[0].polls;
	size_t count = 0;

	for (size_t row = 0; row < polls->count; row++)
		count += table_get(polls, SLICE_STATE, row) == SLICE_COMPLETE &&
			 table_get(polls, SLICE_DURATION, row) == duration;
	return count;
}

static void
assert_refused(const char *const *paths, size_t count, const char *words)
{
	struct error error;

	assert_null(load_trace(&(struct load_request){ .paths = paths, .path_count = count }, NULL,
			       &error));
	if (!strstr(error.message, words))
		fail_msg("'%s' lacks '%s'", error.message, words);
}

TEST(polls_pair_across_segments_in_numeric_order)
{
	struct buffer junk = { 0 };

	save_segments(12);
	buffer_add(&junk, "not a trace\n");
	save_recording(&junk, "README", false);

	struct trace *trace = load_here(NULL);

	assert_int_equal(trace->integrity, TRACE_WHOLE);
	assert_int_equal(trace->files.count, 12);
	assert_string_equal(trace->files.items[10], "./trace.10.bin");
	assert_int_equal(count_complete(trace, 2 * SECOND), 11);
	trace_release(trace);
}

TEST(nothing_pairs_across_a_missing_segment)
{
	save_segments(3);
	assert_int_equal(unlink("trace.1.bin.gz"), 0);

	struct trace *trace = load_here(NULL);
	const struct table *polls = &trace->tracks.items[0].polls;

	assert_int_equal(table_max(polls, SLICE_DURATION, 0, polls->count), 3 * MILLISECOND);
	assert_non_null(strstr(trace->notices.items[0], "missing"));
	trace_release(trace);
}

TEST(a_half_written_gzip_gives_way_to_its_original)
{
	struct stat status;

	save_segments(2);
	save_segment(segment(0, "run"), 0, ".gz");
	save_segment(segment(1, "run"), 1, "");
	assert_int_equal(stat("trace.1.bin.gz", &status), 0);
	assert_int_equal(truncate("trace.1.bin.gz", status.st_size - 20), 0);

	struct trace *trace = load_here(NULL);

	assert_int_equal(trace->integrity, TRACE_WHOLE);
	assert_int_equal(trace->files.count, 2);
	assert_string_equal(trace->files.items[0], "./trace.0.bin.gz");
	assert_string_equal(trace->files.items[1], "./trace.1.bin");
	trace_release(trace);
}

TEST(gzip_members_follow_each_other)
{
	save_segment(segment(0, "run"), 0, ".gz");
	save_segment(segment(1, "run"), 0, ".gz");

	struct trace *trace = load_here(NULL);

	assert_int_equal(count_complete(trace, 2 * SECOND), 1);
	trace_release(trace);
}

TEST(an_active_segment_borrows_symbols)
{
	struct buffer sealed = segment(0, "run");

	record_symbol(&sealed, 0x10, 0, "main");
	save_segment(sealed, 0, ".gz");
	save_segment(segment(1, "run"), 1, ".active");

	struct trace *trace = load_here(NULL);

	assert_int_equal(trace->tracks.items[1].samples[0].count, 2);
	for (size_t row = 0; row < 2; row++) {
		int64_t stack = table_get(&trace->tracks.items[1].samples[0], SAMPLE_STACK, row);

		assert_string_equal(frame_name(trace, trace->stacks.nodes.items[stack].frame),
				    "main");
	}
	array_each (function, &trace->stacks.functions)
		assert_false(function->flags & FUNCTION_UNNAMED);
	trace_release(trace);
}

TEST(a_link_outlasts_rotation)
{
	const struct range range = { 3 * MINUTE + 30 * SECOND + 120,
				     3 * MINUTE + 31 * SECOND + 121 };
	const char *path = ".";
	struct range read;
	struct error error;

	save_segments(4);

	struct trace *trace = load_here(NULL);
	struct load_request request = { .paths = &path, .path_count = 1 };
	char *text = link_range(&(struct link){ .request = &request, .trace = trace }, range);

	assert_string_equal(text, "2026-04-03T03:15:10.00000012Z+1.000000001s");
	trace_release(trace);
	assert_int_equal(unlink("trace.0.bin") | unlink("trace.1.bin.gz"), 0);
	trace = load_here(NULL);
	assert_true(parse_range(trace, TIME_LOCAL, text, &read, &error));
	assert_memory_equal(&read, &range, sizeof(range));
	free(text);
	trace_release(trace);
}

static void
assert_files(const struct trace *trace, int64_t time, const char *numbers, bool warns)
{
	struct buffer text = { 0 }, found = { 0 };

	advise_on_copies(&text, trace, (struct range){ time, time + MILLISECOND }, 0);
	for (const char *at = text.bytes; (at = strstr(at, "/trace.")); at++)
		buffer_append(&found, at + strlen("/trace."), 1);
	assert_string_equal(buffer_text(&found), numbers);
	assert_int_equal(strstr(text.bytes, "still being written") != NULL, warns);
	buffer_free(&text);
	buffer_free(&found);
}

TEST(a_handoff_names_the_segments_that_matter)
{
	for (int number = 0; number < 3; number++) {
		struct buffer sealed = segment(number, "run");

		record_symbol(&sealed, number < 2 ? 0x10 : 0x20, 0, "main");
		save_segment(sealed, number, ".gz");
	}
	save_segment(segment(3, "run"), 3, ".active");

	struct trace *trace = load_here(NULL);

	assert_files(trace, MINUTE + 30 * SECOND, "0", false);
	assert_files(trace, 2 * MINUTE - 1, "01", false);
	assert_files(trace, 4 * MINUTE + 30 * SECOND, "13", true);
	trace_release(trace);
}

TEST(a_range_keeps_all_of_a_small_trace)
{
	static const char *const ranges[] = { "329s..331s", "03:18:10+-1s",
					      "2026-04-03T05:18:09+02:00..03:18:11" };

	save_segments(12);
	for (size_t i = 0; i < COUNT_OF(ranges); i++) {
		struct trace *trace = load_here(ranges[i]);

		assert_int_equal(trace->start, MINUTE);
		assert_false(trace->is_excerpt);
		assert_int_equal(trace->files.count, 12);
		assert_int_equal(trace->notices.count, 0);
		trace_release(trace);
	}
}

TEST(different_runs_are_not_merged)
{
	save_segment(segment(0, "before"), 0, "");
	save_segment(segment(1, "after"), 1, "");
	save_segment(segment(2, "after"), 2, "");
	assert_refused((const char *[]){ "trace.0.bin", "trace.1.bin" }, 2, "different processes");

	struct trace *trace = load_here(NULL);

	assert_int_equal(trace->files.count, 2);
	assert_non_null(strstr(trace->notices.items[0], "earlier run"));
	trace_release(trace);
}

TEST(a_copy_is_not_counted_twice)
{
	struct buffer out = segment(0, "run");

	save_segments(1);
	save_recording(&out, "copy", false);
	assert_refused((const char *[]){ "trace.0.bin", "copy" }, 2, "at the same time");
}

TEST(a_directory_of_processes_needs_a_choice)
{
	assert_int_equal(mkdir("abcd-1", 0700) || chdir("abcd-1"), 0);
	save_segments(2);
	assert_int_equal(chdir(".."), 0);

	struct trace *trace = load_here(NULL);

	assert_int_equal(trace->files.count, 2);
	trace_release(trace);
	assert_int_equal(mkdir("efgh-2", 0700), 0);
	assert_refused((const char *[]){ "." }, 1, "abcd-1 efgh-2");
}

TEST(other_versions_are_refused_by_name)
{
	struct buffer out = { 0 };

	buffer_append(&out, "TRC\0\2", 5);
	save_recording(&out, "next", false);
	assert_refused((const char *[]){ "next" }, 1, "next: at byte 0: TRC version 2");
	buffer_add(&out, "TOKIOTRC....");
	save_recording(&out, "first", false);
	assert_refused((const char *[]){ "first" }, 1, "dial9 0.1");
}

TEST(the_budget_keeps_the_newest)
{
	const char *path = ".";
	struct error error;

	for (int number = 0; number < 6; number++) {
		struct buffer out = segment(number, "run");

		while (out.size < 600000)
			record_wake(&out, MINUTE * (number + 1), 9);
		save_segment(out, number, "");
	}

	struct trace *trace = load_trace(
		&(struct load_request){ .paths = &path, .path_count = 1, .max_memory = 1 }, NULL,
		&error);

	assert_int_equal(trace->integrity, TRACE_PARTIAL);
	assert_int_equal(trace->files.count, 1);
	assert_int_equal(count_complete(trace, 6 * MILLISECOND), 1);
	assert_non_null(strstr(*array_last(&trace->notices), "--range"));
	trace_release(trace);
}

/* Loads polls of 7 ns that fill 9 MB, with `decoy` in a string just past the middle. */
static void
check_pieces(const char *decoy, size_t decoy_size)
{
	struct buffer out = segment(0, "run");
	size_t count = 0;

	for (bool planted = false; out.size < 9000000; count++) {
		if (!planted && out.size > 4600000) {
			record_event(&out, METADATA, 1);
			record(&out, "wSw", N(1), "decoy", N(decoy_size));
			buffer_append(&out, decoy, decoy_size);
			planted = true;
		}
		/* Polls straddle the batches, and so the pieces. */
		record_poll_start(&out, 2 * MINUTE + 10 * (int64_t) count, 1, 1);
		if (count % 8000 == 0 && (planted || out.size < 4000000))
			record_header(&out);
		record_poll_end(&out, 2 * MINUTE + 10 * (int64_t) count + 7, 1);
	}
	save_recording(&out, "large", false);
	setenv("TRAWL_THREADS", "2", 1);

	struct trace *trace = load_here(NULL);
	const struct table *polls = &trace->tracks.items[1].polls;

	assert_int_equal(trace->integrity, TRACE_WHOLE);
	assert_int_equal(trace->files.count, 1);
	assert_int_equal(polls->count, count);
	assert_int_equal(table_sum(polls, SLICE_DURATION, 0, count), 7 * count);
	trace_release(trace);
}

TEST(a_large_file_reads_the_same_in_pieces)
{
	check_pieces("plain", 5);
	check_pieces("TRC\0\1", 5);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int
main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(polls_pair_across_segments_in_numeric_order),
		IN_SCRATCH(nothing_pairs_across_a_missing_segment),
		IN_SCRATCH(a_half_written_gzip_gives_way_to_its_original),
		IN_SCRATCH(gzip_members_follow_each_other),
		IN_SCRATCH(an_active_segment_borrows_symbols),
		IN_SCRATCH(a_range_keeps_all_of_a_small_trace),
		IN_SCRATCH(a_link_outlasts_rotation),
		IN_SCRATCH(a_handoff_names_the_segments_that_matter),
		IN_SCRATCH(different_runs_are_not_merged),
		IN_SCRATCH(a_copy_is_not_counted_twice),
		IN_SCRATCH(a_directory_of_processes_needs_a_choice),
		IN_SCRATCH(other_versions_are_refused_by_name),
		IN_SCRATCH(the_budget_keeps_the_newest),
		IN_SCRATCH(a_large_file_reads_the_same_in_pieces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
