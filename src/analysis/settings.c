#include "analysis/settings.h"

#include "base/buffer.h"
#include "base/regex.h"

#include <inttypes.h>

#define AT(field) offsetof(struct settings, field)

_Static_assert(sizeof(enum time_style) == sizeof(int), "a choice is stored as an int");

static const char *const time_styles[] = {
	[TIME_RELATIVE] = "relative",
	[TIME_UNIVERSAL] = "utc",
	[TIME_LOCAL] = "local",
	NULL,
};

const struct setting setting_table[] = {
	{ "long-poll", SETTING_THRESHOLD, AT(long_poll), "1ms", "list polls longer than this",
	  NULL },
	{ "sched", SETTING_THRESHOLD, AT(sched), "100us", "list longer waits of a worker for a CPU",
	  NULL },
	{ "wake-delay", SETTING_THRESHOLD, AT(wake_delay), "100us",
	  "list longer waits from wake to poll", NULL },
	{ "cpu-sampled", SETTING_COUNT, AT(cpu_sampled), "0",
	  "list polls with more samples than this", NULL },
	{ "spawn-delay", SETTING_THRESHOLD, AT(spawn_delay), "100us",
	  "list longer waits from spawn to first poll", NULL },
	{ "off-cpu-active", SETTING_THRESHOLD, AT(off_cpu_active), "1ms",
	  "list longer active periods spent off the CPU", NULL },
	{ "on-cpu-percent", SETTING_PERCENT, AT(on_cpu_percent), "50",
	  "an active period is off the CPU below this share", NULL },
	{ "uninstrumented", SETTING_THRESHOLD, AT(uninstrumented), "any",
	  "list longer polls of tasks with no wake records", NULL },
	{ "unfinished-poll", SETTING_THRESHOLD, AT(unfinished_poll), "any",
	  "list longer polls whose end was not recorded", NULL },
	{ "long-wait", SETTING_THRESHOLD, AT(long_wait), "20ms",
	  "list a thread's waits this far beyond its usual", NULL },
	{ "preempted", SETTING_THRESHOLD, AT(preempted), "20ms",
	  "list longer waits of a thread for a CPU", NULL },
	{ "lock-wait", SETTING_THRESHOLD, AT(lock_wait), "20ms",
	  "list locks that were awaited for longer in all", NULL },
	{ "sleep", SETTING_THRESHOLD, AT(sleep), "20ms", "list places that slept for longer in all",
	  NULL },
	{ "io-wait", SETTING_THRESHOLD, AT(io_wait), "20ms",
	  "list places that awaited I/O for longer in all", NULL },
	{ "long-task", SETTING_THRESHOLD, AT(long_task), "50ms",
	  "list longer turns of an event loop", NULL },
	{ "long-marker", SETTING_THRESHOLD, AT(long_marker), "100ms",
	  "list longer markers and other events", NULL },
	{ "gc-pause", SETTING_THRESHOLD, AT(gc_pause), "20ms",
	  "list longer pauses to collect garbage", NULL },
	{ "compile-pause", SETTING_THRESHOLD, AT(compile_pause), "50ms",
	  "list longer pauses to parse or compile", NULL },
	{ "deopt-loop", SETTING_COUNT, AT(deopt_loop), "3",
	  "list functions deoptimised more often than this", NULL },
	{ "hot-percent", SETTING_PERCENT, AT(hot_percent), "1",
	  "merge in the deopts of functions with this share", NULL },
	{ "burst-gap", SETTING_THRESHOLD, AT(burst_gap), "20ms",
	  "count delays this near to each other as one episode", NULL },
	{ "follow-window", SETTING_THRESHOLD, AT(follow_window), "300s",
	  "keep this much recent time while following", NULL },
	{ "own", SETTING_REGEX, AT(own), "", "regex for your own functions; empty to guess", NULL },
	{ "time", SETTING_CHOICE, AT(time), "relative", "show times as relative, utc or local",
	  time_styles },
};

const size_t setting_count = COUNT_OF(setting_table);

static bool
parse_threshold(const char *text, int64_t *threshold, struct error *error)
{
	if (strcmp(text, "any") == 0)
		*threshold = -1;
	else if (!parse_duration(text, threshold))
		return fail(error, "'%s' is neither a duration, such as 10ms, nor 'any'", text);
	return true;
}

static bool
parse_whole(const char *text, int64_t most, int64_t *number, struct error *error)
{
	int64_t parsed;

	if (!parse_count(text, &parsed))
		return fail(error, "'%s' is not a whole number", text);
	if (parsed > most)
		return fail(error, "%s is more than %" PRId64, text, most);
	*number = parsed;
	return true;
}

static bool
parse_pattern(const char *text, char *pattern, struct error *error)
{
	size_t size = strlen(text) + 1;

	if (size > SETTING_TEXT_SIZE)
		return fail(error, "the pattern is longer than %d bytes", SETTING_TEXT_SIZE - 1);
	if (*text && !regex_valid(text, error))
		return false;
	memcpy(pattern, text, size);
	return true;
}

static bool
parse_choice(const char *text, const char *const *choices, int *choice, struct error *error)
{
	for (int i = 0; choices[i]; i++) {
		if (strcmp(text, choices[i]) == 0) {
			*choice = i;
			return true;
		}
	}
	fail(error, "'%s' is not one of %s", text, choices[0]);
	while (*++choices)
		fail(error, "%s, %s", error->message, *choices);
	return false;
}

static bool
parse_value(struct settings *settings, const struct setting *setting, const char *text,
	    struct error *error)
{
	void *field = (char *) settings + setting->offset;

	switch (setting->type) {
	case SETTING_THRESHOLD:
		return parse_threshold(text, field, error);
	case SETTING_COUNT:
		return parse_whole(text, INT64_MAX, field, error);
	case SETTING_PERCENT:
		return parse_whole(text, 100, field, error);
	case SETTING_REGEX:
		return parse_pattern(text, field, error);
	case SETTING_CHOICE:
		break;
	}
	return parse_choice(text, setting->choices, field, error);
}

struct settings
settings_default(void)
{
	struct settings settings = { 0 };
	struct error error;

	for (size_t i = 0; i < setting_count; i++)
		parse_value(&settings, &setting_table[i], setting_table[i].initial, &error);
	return settings;
}

const struct setting *
setting_find(const char *name)
{
	for (size_t i = 0; i < setting_count; i++)
		if (strcmp(setting_table[i].name, name) == 0)
			return &setting_table[i];
	return NULL;
}

bool
settings_assign(struct settings *settings, const char *assignment, struct error *error)
{
	size_t length = strcspn(assignment, "=");
	char *name = copy_bytes(assignment, length);
	const struct setting *setting = setting_find(name);

	free(name);
	if (!setting)
		return fail(error, "no setting is called '%.*s'", (int) length, assignment);
	if (!assignment[length])
		return fail(error, "%s needs a value, as in %s=%s", setting->name, setting->name,
			    *setting->initial ? setting->initial : "VALUE");
	return parse_value(settings, setting, assignment + length + 1, error) ||
	       fail(error, "%s: %s", setting->name, error->message);
}

/* In the largest unit that loses nothing, unlike format_duration(). */
static char *
format_threshold(int64_t threshold)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	if (threshold < 0)
		return copy_string("any");
	for (; threshold % 1000 == 0 && unit + 1 < COUNT_OF(units); unit++)
		threshold /= 1000;
	return format_string("%" PRId64 "%s", threshold, units[unit]);
}

char *
setting_value(const struct settings *settings, const struct setting *setting)
{
	const void *field = (const char *) settings + setting->offset;

	switch (setting->type) {
	case SETTING_THRESHOLD:
		return format_threshold(*(const int64_t *) field);
	case SETTING_COUNT:
	case SETTING_PERCENT:
		return format_string("%" PRId64, *(const int64_t *) field);
	case SETTING_REGEX:
		return copy_string(field);
	case SETTING_CHOICE:
		break;
	}
	return copy_string(setting->choices[*(const int *) field]);
}

uint64_t
settings_hash(const struct settings *settings)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < setting_count; i++) {
		char *value = setting_value(settings, &setting_table[i]);

		hash = hash_mix(hash, hash_bytes(value, strlen(value)));
		free(value);
	}
	return hash;
}
