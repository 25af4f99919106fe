#include "testing.h"

#include "base/regex.h"

#include <string.h>

static bool
finds(const char *pattern, const char *text)
{
	struct error error;
	struct regex *regex = regex_compile(pattern, &error);
	bool found;

	assert_non_null(regex);
	found = regex_matches(regex, text);
	regex_free(regex);
	return found;
}

TEST(only_a_capital_makes_case_matter)
{
	assert_true(finds("ddb", "DdbClient"));
	assert_false(finds("Ddb", "ddb::get"));
	assert_true(finds("ddb\\W", "DDB::get"));
	assert_true(finds("\\p{Lu}db", "DDB"));
	assert_true(finds("é", "É"));
	assert_false(finds("É", "é"));
}

TEST(a_pasted_symbol_finds_itself)
{
	static const char *const symbols[] = { "operator[]",       "foo(int)",   "(*Server).Serve",
					       "a::{closure#0}",   "operator++", "pp$5.parse",
					       "App\\Models\\User" };

	for (size_t i = 0; i < COUNT_OF(symbols); i++) {
		char *quoted = regex_quote(symbols[i]);

		assert_true(finds(symbols[i], symbols[i]));
		assert_true(finds(quoted, symbols[i]));
		assert_false(finds(quoted, "foo(int) const"));
		free(quoted);
	}
	assert_true(finds("foo(int|long)", "foolong"));
}

TEST(a_bad_pattern_gives_its_offset)
{
	struct error error;

	assert_null(regex_compile("ab(c", &error));
	assert_non_null(strstr(error.message, "offset 4"));
	assert_null(regex_compile("ab\\", &error));
	assert_null(regex_compile("\xff", &error));
}

TEST(matches_have_positions_even_among_bad_bytes)
{
	struct error error;
	struct regex *regex = regex_compile("f.(o)", &error);
	struct match match;

	assert_true(regex_find(regex, "\xff foo f.(o)", 0, &match));
	assert_int_equal(match.start, 2);
	assert_int_equal(match.end, 5);
	assert_true(regex_find(regex, "\xff foo f.(o)", 5, &match));
	assert_int_equal(match.start, 6);
	assert_int_equal(match.end, 11);
	assert_false(regex_find(regex, "foo", 9, &match));
	assert_true(regex_check(regex, &error));
	regex_free(regex);
}

TEST(runaway_backtracking_is_reported)
{
	struct error error;
	struct regex *regex = regex_compile("(\\w+:*)+$", &error);

	assert_false(regex_matches(regex, "tokio::runtime::scheduler::multi_thread::worker::run!"));
	assert_false(regex_check(regex, &error));
	regex_free(regex);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_capital_makes_case_matter),
		cmocka_unit_test(a_pasted_symbol_finds_itself),
		cmocka_unit_test(a_bad_pattern_gives_its_offset),
		cmocka_unit_test(matches_have_positions_even_among_bad_bytes),
		cmocka_unit_test(runaway_backtracking_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
