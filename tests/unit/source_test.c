#include "testing.h"

#include "analysis/source.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Loads `name` from a trace whose only source is "own.js", with the maps given up to a NULL. */
static struct source_text
load(const char *name, const char *root, const char *const *maps)
{
	struct trace trace = { 0 };
	struct source_paths paths = { .root = root };
	struct source_text source;
	struct error error;

	strings_init(&trace.strings);
	array_push(&trace.sources, (struct property){ strings_add(&trace.strings, "own.js"),
						      strings_add(&trace.strings, "one\ntwo\n") });
	for (; maps && *maps; maps++)
		assert_true(source_paths_add(&paths, *maps, &error));
	source_load(&source, &trace, strings_add(&trace.strings, name), &paths);
	array_free(&trace.sources);
	strings_free(&trace.strings);
	return source;
}

#define MAPS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void
expect_found(struct source_text source, const char *path)
{
	assert_true(source.found);
	assert_string_equal(source.path, path);
	assert_int_equal(source.lines.count, 4);
	assert_string_equal(source_line(&source, 1), "first");
	assert_string_equal(source_line(&source, 2), "");
	assert_string_equal(source_line(&source, 3), "a?b");
	assert_string_equal(source_line(&source, 4), "last");
	source_free(&source);
}

static void
expect_missing(struct source_text source, size_t tries, const char *first)
{
	assert_false(source.found);
	assert_int_equal(source.tried.count, tries);
	assert_true(starts_with(source.tried.items[0], first));
	source_free(&source);
}

TEST(the_traces_own_text_comes_first)
{
	struct source_text source = load("own.js", NULL, MAPS("=src"));

	assert_true(source.found);
	assert_int_equal(source.tried.count, 0);
	assert_int_equal(source.lines.count, 2);
	assert_string_equal(source_line(&source, 2), "two");
	source_free(&source);
}

TEST(paths_are_mapped)
{
	static const char text[] = "\xef\xbb\xbf"
				   "first\r\n\r\na\0b\nlast";
	FILE *file = fopen("src/a b.c", "w");

	assert_non_null(file);
	fwrite(text, 1, sizeof(text) - 1, file);
	fclose(file);
	expect_found(load("src/a b.c", NULL, NULL), "src/a b.c");
	expect_found(load("/a b.c", "src", NULL), "src/a b.c");
	expect_found(load("a b.c", NULL, MAPS("=src")), "src/a b.c");
	expect_found(load("/no/app/a b.c", NULL, MAPS("/no/app/=src", "/no=gone")), "src/a b.c");
	expect_found(load("file:///no/a%20b.c", NULL, MAPS("/no=src")), "src/a b.c");
	expect_found(load("webpack://app/a b.c", NULL, MAPS("webpack://app=src")), "src/a b.c");
	expect_missing(load("/no/apple/a b.c", NULL, MAPS("/no/app=src")), 1, "/no/apple/a b.c: ");
	expect_missing(load("/no/x.c", "root", MAPS("/no=old", "/no=new")), 4, "new/x.c: ");
	unlink("src/a b.c");
}

TEST(only_a_modest_regular_file_is_read)
{
	FILE *file = fopen("large", "w");

	assert_non_null(file);
	assert_int_equal(ftruncate(fileno(file), SOURCE_SIZE_LIMIT + 1), 0);
	fclose(file);
	assert_int_equal(mkfifo("pipe", 0600), 0);
	expect_missing(load("large", NULL, NULL), 1, "large: larger than");
	expect_missing(load("pipe", NULL, NULL), 1, "pipe: not a regular file");
	expect_missing(load("src", NULL, NULL), 1, "src: not a regular file");
	unlink("large");
	unlink("pipe");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_traces_own_text_comes_first),
		cmocka_unit_test(paths_are_mapped),
		cmocka_unit_test(only_a_modest_regular_file_is_read),
	};
	char folder[] = "source_test.XXXXXX";
	int failures;

	if (!mkdtemp(folder) || chdir(folder) != 0 || mkdir("src", 0700) != 0)
		return 1;
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	return failures || rmdir("src") != 0 || chdir("..") != 0 || rmdir(folder) != 0;
}
