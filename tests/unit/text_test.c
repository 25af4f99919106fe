/* Text from a trace must stay text in a terminal. */
#include "testing.h"

#include "base/text.h"

#include <locale.h>

static void
check(const char *text, const char *safe, int width)
{
	struct buffer buffer = { 0 };

	text_append(&buffer, text);
	assert_string_equal(buffer_text(&buffer), safe);
	assert_int_equal(text_width(text), width);
	buffer_free(&buffer);
}

TEST(ordinary_text_is_kept)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	check("", "", 0);
	check("a::b<c>", "a::b<c>", 7);
	check("caf\u00e9", "caf\u00e9", 4);
	check("cafe\u0301", "cafe\u0301", 4);
	check("\u65e5\u672c", "\u65e5\u672c", 4);
}

TEST(nothing_is_left_for_a_terminal_to_obey)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	check("\033[2Jx\a\b\177", "?[2Jx???", 8);
	check("a\tb\r\nc", "a b  c", 6);
	check("a\302\233b", "a?b", 3);
	check("a\u202eb\u2066c", "a?b?c", 5);
	check("a\377b\300\257", "a?b??", 5);
	check("cut\346\227", "cut??", 5);
}

TEST(an_ascii_locale_gets_only_ascii)
{
	assert_non_null(setlocale(LC_CTYPE, "C"));
	check("caf\u00e9\233", "caf???", 6);
}

static void
check_wrap(const char *text, const char *wanted)
{
	struct buffer out = { 0 };

	text_wrap(&out, "- ", text, 8);
	assert_string_equal(buffer_text(&out), wanted);
	buffer_free(&out);
}

TEST(paragraphs_wrap_by_cells_under_their_lead)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	check_wrap("", "- \n");
	check_wrap("ab cde ", "- ab cde\n");
	check_wrap("ab cdef\ng", "- ab\n  cdef g\n");
	check_wrap("abcdefgh\033", "- abcdef\n  gh?\n");
	check_wrap("\u65e5\u672c abc", "- \u65e5\u672c\n  abc\n");
}

TEST(affixes_and_base_names)
{
	assert_true(starts_with("abc", "ab") && !starts_with("ab", "abc"));
	assert_true(ends_with("abc", "bc") && !ends_with("bc", "abc"));
	assert_string_equal(base_name("/a/b.rs"), "b.rs");
	assert_string_equal(base_name("b.rs"), "b.rs");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_text_is_kept),
		cmocka_unit_test(nothing_is_left_for_a_terminal_to_obey),
		cmocka_unit_test(an_ascii_locale_gets_only_ascii),
		cmocka_unit_test(paragraphs_wrap_by_cells_under_their_lead),
		cmocka_unit_test(affixes_and_base_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
