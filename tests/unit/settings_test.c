#include "testing.h"

#include "analysis/settings.h"
#include "base/buffer.h"

TEST(every_default_is_shown_as_it_is_typed)
{
	struct settings settings = settings_default();

	for (size_t i = 0; i < setting_count; i++) {
		char *value = setting_value(&settings, &setting_table[i]);

		assert_string_equal(value, setting_table[i].initial);
		free(value);
	}
	assert_int_equal(settings.long_poll, 1000000);
	assert_int_equal(settings.wake_delay, 100000);
}

TEST(each_change_shows_in_the_value_and_the_hash)
{
	static const char *const changes[][2] = {
		{ "long-poll", "1234567ns" }, { "sched", "any" },  { "cpu-sampled", "3" },
		{ "on-cpu-percent", "100" },  { "own", "^a=b::" }, { "time", "local" },
	};
	struct settings settings = settings_default();
	struct error error;

	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		char *assignment = format_string("%s=%s", changes[i][0], changes[i][1]), *value;
		uint64_t hash = settings_hash(&settings);

		assert_true(settings_assign(&settings, assignment, &error));
		value = setting_value(&settings, setting_find(changes[i][0]));
		assert_string_equal(value, changes[i][1]);
		assert_int_not_equal(settings_hash(&settings), hash);
		free(assignment);
		free(value);
	}
	assert_int_equal(settings.time, TIME_LOCAL);
}

TEST(a_mistake_changes_nothing)
{
	char *too_long = format_string("own=%0*d", SETTING_TEXT_SIZE, 0);
	const char *const mistakes[][2] = {
		{ "long=1ms", "no setting is called 'long'" },
		{ "long-poll", "as in long-poll=1ms" },
		{ "long-poll=soon", "long-poll: 'soon'" },
		{ "cpu-sampled=-1", "not a whole number" },
		{ "on-cpu-percent=101", "more than 100" },
		{ "own=(", "bad pattern" },
		{ too_long, "longer than" },
		{ "time=gmt", "relative, utc, local" },
	};
	struct settings settings = settings_default();
	uint64_t hash = settings_hash(&settings);
	struct error error;

	for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
		assert_false(settings_assign(&settings, mistakes[i][0], &error));
		assert_non_null(strstr(error.message, mistakes[i][1]));
		assert_int_equal(settings_hash(&settings), hash);
	}
	free(too_long);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_default_is_shown_as_it_is_typed),
		cmocka_unit_test(each_change_shows_in_the_value_and_the_hash),
		cmocka_unit_test(a_mistake_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
