#include "completion.h"

#include "analysis/diff.h"
#include "analysis/point_kinds.h"
#include "analysis/spans.h"
#include "analysis/tasks.h"
#include "analysis/transform.h"
#include "arguments.h"
#include "base/text.h"
#include "report/export.h"
#include "ui/action.h"

/* The word being completed. */
struct typed {
	const struct command *command; /* NULL for the explorer. */
	const char *word;
	const char *rest; /* The part of `word` that an offer takes the place of. */
};

static void
offer(struct typed typed, const char *name, const char *ending, const char *help)
{
	if (starts_with(name, typed.rest))
		printf("%.*s%s%s\t%s\n", (int) (typed.rest - typed.word), typed.word, name, ending,
		       help);
}

static void
offer_each(struct typed typed, const char *const *names)
{
	for (; *names; names++)
		offer(typed, *names, "", "");
}

static void
offer_paths(struct typed typed, const char *kind)
{
	printf(":%s\t%.*s\n", kind, (int) (typed.rest - typed.word), typed.word);
}

static bool
is_for(struct typed typed, const char *command)
{
	return typed.command == command_find(command);
}

static void
offer_files(struct typed typed)
{
	offer_paths(typed, "files");
}

static void
offer_directories(struct typed typed)
{
	offer_paths(typed, "directories");
}

static void
offer_mapping(struct typed typed)
{
	if (!strchr(typed.rest, '='))
		return;
	typed.rest = strchr(typed.rest, '=') + 1;
	offer_directories(typed);
}

static void
offer_metrics(struct typed typed)
{
	offer_each(typed, (const char *[]){ "cpu", "off-cpu", NULL });
}

static void
offer_transforms(struct typed typed)
{
	for (size_t i = 0; i < TRANSFORM_KINDS; i++)
		offer(typed, transform_types[i].name, transform_types[i].operand ? ":" : "", "");
}

static void
offer_groups(struct typed typed)
{
	if (is_for(typed, "tasks"))
		offer_each(typed, (const char *[]){ "site", "task", NULL });
	else if (!is_for(typed, "events"))
		offer(typed, "thread", "", "");
}

static void
offer_scales(struct typed typed)
{
	for (enum diff_scale scale = SCALE_RATE; scale <= SCALE_EQUAL; scale++)
		offer(typed, diff_scale_name(scale), "", "");
}

static void
offer_kinds(struct typed typed)
{
	for (size_t i = 0; !is_for(typed, "events") && i < POINT_KINDS; i++)
		offer(typed, point_kinds[i].name, "", point_kinds[i].help);
}

static void
offer_orders(struct typed typed)
{
	for (size_t i = 0; is_for(typed, "tasks") && i < TASK_ORDERS; i++)
		offer(typed, task_order_names[i], "", "");
	for (enum span_order order = 0; is_for(typed, "spans") && order < SPAN_ORDERS; order++)
		offer(typed, span_order_name(order), "", "");
	if (is_for(typed, "events"))
		offer_each(typed, (const char *[]){ "time", "count", "duration", NULL });
}

static void
offer_formats(struct typed typed)
{
	for (size_t i = 0; export_format_name(i); i++)
		offer(typed, export_format_name(i), "", "");
}

static void
offer_settings(struct typed typed)
{
	for (const struct setting *row = setting_table; row < setting_table + setting_count;
	     row++) {
		size_t size = strlen(row->name);
		struct typed value = typed;

		offer(typed, row->name, "=", row->help);
		if (!starts_with(typed.rest, row->name) || typed.rest[size] != '=')
			continue;
		value.rest += size + 1;
		if (row->choices)
			offer_each(value, row->choices);
		else if (*row->initial)
			offer(value, row->initial, "", "the default");
	}
}

static void
offer_actions(struct typed typed)
{
	for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
		if (!(action_info(action)->flags & BY_HAND))
			offer(typed, action_info(action)->name, "", action_info(action)->help);
}

/* Each goes by an option's name, or by what the help calls its value. */
static const struct {
	const char *name;
	void (*offer)(struct typed typed);
} values[] = {
	{ "FILE", offer_files },           { "DIR", offer_directories },
	{ "map-source", offer_mapping },   { "metric", offer_metrics },
	{ "transform", offer_transforms }, { "group", offer_groups },
	{ "scale", offer_scales },         { "kind", offer_kinds },
	{ "sort", offer_orders },          { "to", offer_formats },
	{ "set", offer_settings },         { "do", offer_actions },
};

static void
offer_value(struct typed typed, const struct option_info *option)
{
	for (size_t i = 0; option && i < COUNT_OF(values); i++)
		if (strcmp(values[i].name, option->name) == 0 ||
		    strcmp(values[i].name, option->value) == 0)
			values[i].offer(typed);
}

/* The option that "--NAME" or "--NAME=..." names, if it takes a value. */
static const struct option_info *
option_with_value(const char *word)
{
	const struct option_info *option;

	for (size_t i = 0; starts_with(word, "--") && (option = option_info(i)); i++)
		if (option->value && strcspn(word + 2, "=") == strlen(option->name) &&
		    starts_with(word + 2, option->name))
			return option;
	return NULL;
}

static void
offer_option(struct typed typed)
{
	if (strchr(typed.word, '=')) {
		typed.rest = strchr(typed.word, '=') + 1;
		offer_value(typed, option_with_value(typed.word));
		return;
	}
	for (size_t i = 0; option_info(i); i++) {
		char *name = format_string("--%s", option_info(i)->name);

		offer(typed, name, "", option_info(i)->help);
		free(name);
	}
}

void
print_completions(char *const *words, size_t count)
{
	struct typed typed = { .word = words[count - 1], .rest = words[count - 1] };
	const struct option_info *awaiting = NULL;
	bool is_first = true;

	for (size_t i = 0; i + 1 < count; i++) {
		if (awaiting) {
			awaiting = NULL;
		} else if (strcmp(words[i], "--") == 0) {
			offer_files(typed);
			return;
		} else if (words[i][0] == '-' && words[i][1]) {
			awaiting = strchr(words[i], '=') ? NULL : option_with_value(words[i]);
		} else if (is_first) {
			typed.command = command_find(words[i]);
			is_first = false;
		}
	}
	if (awaiting) {
		offer_value(typed, awaiting);
	} else if (typed.word[0] == '-') {
		offer_option(typed);
	} else {
		for (const struct command *row = command_table; is_first && row->name; row++)
			offer(typed, row->name, "", row->help);
		offer_files(typed);
	}
}
