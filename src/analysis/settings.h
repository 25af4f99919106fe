/* What the user can tune, by `--set NAME=VALUE`, the explorer's `:set` or the settings file. */
#ifndef TRAWL_ANALYSIS_SETTINGS_H
#define TRAWL_ANALYSIS_SETTINGS_H

#include "analysis/source.h"
#include "model/times.h"

enum {
	SETTING_TEXT_SIZE = 512
};

/* A plain value: copy it by assignment. */
struct settings {
	/* What a point of each kind must exceed: nanoseconds, but samples for `cpu_sampled`. */
	int64_t long_poll, sched, wake_delay, cpu_sampled, spawn_delay;
	int64_t off_cpu_active; /* Of the period's length, not of its time off the CPU. */
	int64_t uninstrumented, unfinished_poll; /* -1 lets a poll of no length count. */

	int64_t long_task, long_marker, gc_pause, compile_pause;
	int64_t long_wait, preempted, lock_wait, sleep, io_wait;
	int64_t deopt_loop;  /* In rounds. */
	int64_t hot_percent; /* Deopts of functions with less of the samples are minor. */

	int64_t on_cpu_percent; /* An off-cpu-active period had less of the CPU than this. */

	int64_t burst_gap; /* The longest lull within a burst of delays; -1 is any distance. */

	int64_t follow_window; /* -1 is as much as fits. */

	char own[SETTING_TEXT_SIZE]; /* Matches the application's functions; "" means guess. */
	enum time_style time;

	struct source_paths source_paths; /* Set by options and a command of their own. */
	const struct presets *presets;    /* Or NULL. */
};

/* As the settings file left them, which a printed command may have to undo. */
struct presets {
	struct settings settings;
	bool idle, no_inline;
};

enum setting_type {
	SETTING_THRESHOLD, /* A duration, or "any" for -1. */
	SETTING_COUNT,
	SETTING_PERCENT,
	SETTING_REGEX,
	SETTING_CHOICE, /* An enum, whose values `choices` names in order. */
};

struct setting {
	const char *name;
	enum setting_type type;
	size_t offset;       /* In struct settings. */
	const char *initial; /* As it would be typed. */
	const char *help;
	const char *const *choices; /* Ends with NULL. Only a SETTING_CHOICE has them. */
};

extern const struct setting setting_table[];
extern const size_t setting_count;

struct settings settings_default(void);

/* NULL if there is no such setting. */
const struct setting *setting_find(const char *name);

/* Applies "NAME=VALUE". On failure nothing changes, and the message says what was expected. */
bool settings_assign(struct settings *settings, const char *assignment, struct error *error);

/* The present value as it would be typed, for the caller to free. */
char *setting_value(const struct settings *settings, const struct setting *setting);

/* A key under which to cache a result that depends on the settings. */
uint64_t settings_hash(const struct settings *settings);

#endif
