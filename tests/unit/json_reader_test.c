#include "testing.h"

#include "io/json_reader.h"

#include <math.h>
#include <stdio.h>

static void
open_text(struct json_reader *json, const char *text)
{
	json_reader_open_bytes(json, text, strlen(text), 0);
}

static void
expect_ending(const char *text, enum json_state state, const char *message)
{
	struct json_reader json;
	struct error error = { "" };

	open_text(&json, text);
	json_skip(&json);
	assert_int_equal(json_finish(&json, &error), state == JSON_SOUND);
	assert_int_equal(json.state, state);
	assert_string_equal(error.message, message);
	json_reader_close(&json);
}

static int64_t
scaled(const char *text, int power)
{
	int64_t value = -999;

	json_to_scaled(&(struct json_token){ .text = text, .size = (uint32_t) strlen(text) }, power,
		       &value);
	return value;
}

TEST(integers_are_exact_or_refused)
{
	assert_int_equal(scaled("9223372036854775807", 0), INT64_MAX);
	assert_int_equal(scaled("9223372036854775808", 0), -999);
	assert_int_equal(scaled("1798907927320199.001", 3), 1798907927320199001);
	assert_int_equal(scaled("-1.0005", 3), -1001);
	assert_int_equal(scaled("25E-1", 0), 3);
	assert_int_equal(scaled("1e+18", 0), 1000000000000000000);
	assert_int_equal(scaled("1e99999999999999999999", 0), -999);
	assert_int_equal(scaled("1e-400", 0), 0);
	assert_int_equal(scaled("0x10", 0), -999);
	assert_int_equal(scaled("", 0), -999);
}

TEST(doubles_agree_with_the_c_library)
{
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		char text[64];
		double value = ldexp((double) random_next(&seed),
				     (int) random_below(&seed, 200) - 160),
		       got;
		int size = snprintf(text, sizeof(text), "%.*g", 1 + (int) random_below(&seed, 24),
				    value);

		assert_true(json_to_double(
			&(struct json_token){ .text = text, .size = (uint32_t) size }, &got));
		assert_true(fabs(got / strtod(text, NULL) - 1) < 1e-15);
	}
}

TEST(a_cut_is_told_from_damage)
{
	expect_ending("\xef\xbb\xbf{\"a\": [1, \"\xff\"]}\r\n", JSON_SOUND, "");
	expect_ending("{\"a\": [1, 2", JSON_CUT, "byte 11: the JSON is cut off");
	expect_ending("{\"a\": \"b", JSON_CUT, "byte 8: the JSON is cut off");
	expect_ending("[1, ?]", JSON_DAMAGED, "byte 5: bad JSON: invalid char in json text");
	expect_ending("{} {}", JSON_DAMAGED, "byte 4: bad JSON: trailing garbage");
}

TEST(nesting_has_a_limit)
{
	char *text = allocate(JSON_DEPTH_LIMIT + 2, 1);

	memset(text, '[', JSON_DEPTH_LIMIT);
	expect_ending(text, JSON_CUT, "byte 250000: the JSON is cut off");
	text[JSON_DEPTH_LIMIT] = '[';
	expect_ending(text, JSON_DAMAGED, "byte 250001: JSON nested more than 250000 deep");
	free(text);
}

TEST(the_first_failure_sticks)
{
	struct json_reader json;
	int64_t sum = 0;

	open_text(&json, "[1, null, \"2\", \"x\", 4, {}]");
	json_each_element (&json)
		sum += json_read_integer(&json, 100);
	assert_int_equal(sum, 203);
	assert_int_equal(json_peek(&json), JSON_END);
	assert_string_equal(json.error.message, "byte 18: expected a number, not 'x'");
	json_reader_close(&json);
}

/* Enough for the second thread, with tokens across every kind of edge between batches. */
TEST(long_input_reads_as_it_was_written)
{
	struct buffer text = { 0 }, captured = { 0 };
	struct json_reader json;
	const int count = 40000;
	int seen = 0;

	buffer_add(&text, "[");
	for (int i = 0; i < count; i++)
		buffer_printf(&text, "%s{\"n\":%d,\"s\":\"a\\n%d\",\"c\":[ \"%*d\" ]}",
			      i ? "," : "", i, i, i % 9000 ? 1 : 400000, i);
	buffer_add(&text, "]");
	json_reader_open_bytes(&json, text.bytes, text.size, 0);
	json_each_element (&json) {
		json_each_member (&json, key) {
			bool is_string = json_is(key, "s");

			if (json_is(key, "n")) {
				assert_int_equal(json_read_integer(&json, -1), seen);
				continue;
			}

			char *wanted = is_string ? format_string("a\n%d", seen)
						 : format_string("[ \"%*d\" ]",
								 seen % 9000 ? 1 : 400000, seen);

			buffer_truncate(&captured, 0);
			json_capture(&json, &captured);
			assert_string_equal(buffer_text(&captured), wanted);
			free(wanted);
		}
		seen++;
	}
	assert_int_equal(seen, count);
	assert_int_equal(json_offset(&json), text.size);
	json_reader_close(&json);
	buffer_free(&captured);
	buffer_free(&text);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_exact_or_refused),
		cmocka_unit_test(doubles_agree_with_the_c_library),
		cmocka_unit_test(a_cut_is_told_from_damage),
		cmocka_unit_test(nesting_has_a_limit),
		cmocka_unit_test(the_first_failure_sticks),
		cmocka_unit_test(long_input_reads_as_it_was_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
