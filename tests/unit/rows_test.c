/* Tables and JSON from the same calls. */
#include "testing.h"

#include "report/rows.h"

#include <locale.h>
#include <math.h>

static const struct heading headings[] = {
	{ "value", "VALUE" },
	{ "id", NULL },
	{ NULL, "SHARE" },
	{ "name", "NAME" },
};

struct item {
	double value;
	const char *name;
};

static char *
print_items(struct output output, const struct item *items, size_t count)
{
	char *text;
	size_t size;

	output.stream = open_memstream(&text, &size);

	struct rows *rows = rows_begin(&output, headings, COUNT_OF(headings));

	for (size_t i = 0; i < count && rows_next(rows); i++) {
		rows_value(rows, UNIT_COUNT, items[i].value);
		rows_id(rows, i == 1 ? NONE : INT64_MAX);
		rows_share(rows, 1, (double) i);
		rows_text(rows, items[i].name);
	}
	rows_end(rows, count);
	fclose(output.stream);
	return text;
}

static void
check(struct output output, const struct item *items, size_t count, const char *expected)
{
	char *text = print_items(output, items, count);

	assert_string_equal(text, expected);
	free(text);
}

static const struct item plain[] = {
	{ 1234567, "a::very::long::function::name" },
	{ 0.25, "{" },
	{ 3, NULL },
};

TEST(a_table_is_aligned)
{
	check((struct output){ 0 }, plain, 3,
	      "    VALUE   SHARE  NAME\n"
	      "1,234,567       -  a::very::long::function::name\n"
	      "     0.25  100.0%  {\n"
	      "        3   50.0%  -\n");
}

TEST(only_a_terminal_cuts_names_and_a_cut_table_says_so)
{
	check((struct output){ .width = 38, .limit = 1 }, plain, 3,
	      "    VALUE  SHARE  NAME\n"
	      "1,234,567  -      a::very::long::fu...\n"
	      "(1 of 3 rows; --limit 0 gives all)\n");
	check((struct output){ .width = 47, .limit = 1 }, plain, 1,
	      "    VALUE  SHARE  NAME\n"
	      "1,234,567  -      a::very::long::function::name\n");
}

TEST(json_has_plain_numbers)
{
	check((struct output){ .json = true }, plain, 0, "[]\n");
	check((struct output){ .json = true }, plain, 3,
	      "[\n{\"value\":1234567,\"id\":9223372036854775807,"
	      "\"name\":\"a::very::long::function::name\"},\n"
	      "{\"value\":0.25,\"id\":null,\"name\":\"{\"},\n"
	      "{\"value\":3,\"id\":9223372036854775807,\"name\":null}]\n");
}

TEST(hostile_names_stay_text)
{
	const struct item item = { NAN, "\033[2J\"\\\n\177\302\233\u202e\377\U0001f600" };

	check((struct output){ .json = true }, &item, 1,
	      "[\n{\"value\":null,\"id\":9223372036854775807,\"name\":"
	      "\"\\u001B[2J\\\"\\\\\\n\\u007f\\u009b\\u202e\\ufffd\\ud83d\\ude00\"}]\n");
	check((struct output){ 0 }, &(struct item){ 1, item.name }, 1,
	      "VALUE  SHARE  NAME\n"
	      "    1  -      ?[2J\"\\ ????"
	      "\U0001f600\n");
}

TEST(rows_past_those_measured_are_all_written)
{
	enum {
		COUNT = 2500
	};
	struct item *items = allocate(COUNT, sizeof(*items));
	size_t lines = 0;

	for (size_t i = 0; i < COUNT; i++)
		items[i] = (struct item){ (double) i, "name" };

	char *text = print_items((struct output){ 0 }, items, COUNT);

	for (const char *line = text; *line; line = strchr(line, '\n') + 1, lines++)
		assert_int_equal(strcspn(line, "\n"), strlen("VALUE  100.0%  NAME"));
	assert_int_equal(lines, COUNT + 1);
	assert_non_null(strstr(text, "\n2,499    0.0%  name\n"));
	free(text);
	free(items);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_is_aligned),
		cmocka_unit_test(only_a_terminal_cuts_names_and_a_cut_table_says_so),
		cmocka_unit_test(json_has_plain_numbers),
		cmocka_unit_test(hostile_names_stay_text),
		cmocka_unit_test(rows_past_those_measured_are_all_written),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
