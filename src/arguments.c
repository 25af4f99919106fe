#include "arguments.h"

#include "analysis/diff.h"
#include "analysis/labels.h"
#include "analysis/span_choice.h"
#include "base/regex.h"
#include "ui/explorer.h"
#include "ui/switches.h"

#include <getopt.h>
#include <unistd.h>

enum option_id {
	OPTION_RANGE,
	OPTION_WORKER,
	OPTION_TASK,
	OPTION_SITE,
	OPTION_SPAN,
	OPTION_BAND,
	OPTION_WHERE,
	OPTION_METRIC,
	OPTION_FILTER,
	OPTION_TRANSFORM,
	OPTION_LABEL,
	OPTION_GROUP,
	OPTION_IDLE,
	OPTION_NO_INLINE,
	OPTION_BASE,
	OPTION_BASE_RANGE,
	OPTION_BASE_TYPICAL,
	OPTION_SCALE,
	OPTION_JSON,
	OPTION_LIMIT,
	OPTION_KIND,
	OPTION_SORT,
	OPTION_TEXTS,
	OPTION_AT,
	OPTION_NTH,
	OPTION_INVERT,
	OPTION_TO,
	OPTION_OUTPUT,
	OPTION_FORCE,
	OPTION_FOLLOW,
	OPTION_SET,
	OPTION_DO,
	OPTION_MAX_MEMORY,
	OPTION_SYMFS,
	OPTION_MAP_SOURCE,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_COUNT,
};

enum {
	FOUND_WORD = 1,     /* What getopt_long() returns for an argument that is no option. */
	FOUND_OPTION = 256, /* Plus an option_id. */
	HELP_COLUMN = 24,
};

static const struct option_info options[OPTION_COUNT] = {
	[OPTION_RANGE] = { "range", "RANGE", "a time range: 3.8s..3.9s, 03:12:40+-5s or ISO 8601",
			   "Selecting" },
	[OPTION_WORKER] = { "worker", "LIST", "these workers or threads: 0,w3,NAME", NULL },
	[OPTION_TASK] = { "task", "ID", "this task", NULL },
	[OPTION_SITE] = { "site", "SITE", "the tasks spawned here, such as main.rs:42", NULL },
	[OPTION_SPAN] = { "span", "NAME[@TIME]",
			  "the spans of this name, or the one that began then", NULL },
	[OPTION_BAND] = { "band", "FROM..TO", "the spans that took so long: 10ms..50ms, p99..",
			  NULL },
	[OPTION_WHERE] = { "where", "FILTER", "the spans with such a field: route=/cart", NULL },
	[OPTION_METRIC] = { "metric", "NAME", "cpu, off-cpu, or another that info lists", NULL },
	[OPTION_FILTER] = { "filter", "REGEX", "keep matching stacks, or with !REGEX drop them",
			    NULL },
	[OPTION_TRANSFORM] = { "transform", "STEP",
			       "focus:NAME, merge:NAME, drop:NAME, js and others", NULL },
	[OPTION_LABEL] = { "label", "KEY=REGEX", "keep samples so labelled, or with !KEY drop them",
			   NULL },
	[OPTION_GROUP] = { "group", "KEY", "root stacks at a label or thread, or group events",
			   NULL },
	[OPTION_IDLE] = { "idle", NULL, "count the samples of idle threads too", NULL },
	[OPTION_NO_INLINE] = { "no-inline", NULL, "charge inlined functions to their callers",
			       NULL },
	[OPTION_BASE] = { "base", "FILE", "show what changed since this profile", "Comparing" },
	[OPTION_BASE_RANGE] = { "base-range", "RANGE", "or since this range of the same trace",
				NULL },
	[OPTION_BASE_TYPICAL] = { "base-typical", NULL,
				  "or how the chosen spans differ from typical ones", NULL },
	[OPTION_SCALE] = { "scale", "HOW", "rate (per second), raw, or equal totals", NULL },
	[OPTION_JSON] = { "json", NULL, "print JSON rather than a table", "For commands" },
	[OPTION_LIMIT] = { "limit", "N", "print at most N rows; 0 means all", NULL },
	[OPTION_KIND] = { "kind", "KIND", "list only this kind of point or type of event", NULL },
	[OPTION_SORT] = { "sort", "ORDER",
			  "time, count, duration (events); a column (tasks, spans)", NULL },
	[OPTION_TEXTS] = { "texts", NULL, "put listings and other long texts in JSON (events)",
			   NULL },
	[OPTION_AT] = { "at", "TIME", "the worst point at this moment (explain)", NULL },
	[OPTION_NTH] = { "nth", "N", "the Nth incident, or point of a --kind (explain)", NULL },
	[OPTION_INVERT] = { "invert", NULL, "start from the leaves (tree, the explorer)", NULL },
	[OPTION_TO] = { "to", "FORMAT", "folded, pprof or svg (export)", NULL },
	[OPTION_OUTPUT] = { "output", "FILE", "write here, in the format its name ends in (export)",
			    NULL },
	[OPTION_FORCE] = { "force", NULL, "overwrite that file if it exists (export)", NULL },
	[OPTION_FOLLOW] = { "follow", NULL, "keep up with a trace that is being written",
			    "Other options" },
	[OPTION_SET] = { "set", "NAME=VALUE", "change a setting", NULL },
	[OPTION_DO] = { "do", "COMMAND", "run this : command as the explorer starts", NULL },
	[OPTION_MAX_MEMORY] = { "max-memory", "SIZE",
				"the memory budget; by default half of what is free", NULL },
	[OPTION_SYMFS] = { "symfs", "DIR", "look for the recorded binaries under DIR", NULL },
	[OPTION_MAP_SOURCE] = { "map-source", "FROM=TO",
				"look under TO for source recorded under FROM", NULL },
	[OPTION_HELP] = { "help", NULL, "print this help", NULL },
	[OPTION_VERSION] = { "version", NULL, "print the version", NULL },
};

const struct option_info *
option_info(size_t index)
{
	return index < OPTION_COUNT ? &options[index] : NULL;
}

static void
print_entry(FILE *stream, const char *prefix, const char *name, const char *separator,
	    const char *value, const char *help)
{
	int width = fprintf(stream, "  %s%s%s%s", prefix, name, value ? separator : "",
			    value ? value : "");

	fprintf(stream, "%*s%s\n", MAX(HELP_COLUMN - width, 1), "", help);
}

void
print_help(FILE *stream)
{
	fputs("Usage: trawl [OPTION]... FILE|DIR|- ...           explore a trace\n"
	      "       trawl COMMAND [OPTION]... FILE|DIR|- ...   print a report\n"
	      "\nCommands:\n",
	      stream);
	for (const struct command *command = command_table; command->name; command++)
		print_entry(stream, "", command->name, "", NULL, command->help);
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		if (options[i].section)
			fprintf(stream, "\n%s:\n", options[i].section);
		print_entry(stream, "--", options[i].name, " ", options[i].value, options[i].help);
	}
	fputs("\nSettings, with their defaults:\n", stream);
	for (const struct setting *row = setting_table; row < setting_table + setting_count; row++)
		print_entry(stream, "", row->name, "=", row->initial, row->help);
	fputs("\nIn the explorer, ? lists the keys and q quits. 'man trawl' has the rest.\n",
	      stream);
}

static bool
add_filter(struct selection_options *selection, const char *pattern, struct error *error)
{
	array_push(&selection->filters, pattern);
	return regex_valid(pattern + (*pattern == '!'), error);
}

static bool
add_transform(struct selection_options *selection, const char *text, struct error *error)
{
	struct transform transform;
	bool good = transform_parse(text, NULL, &transform, error);

	transform_free(&transform);
	array_push(&selection->transforms, text);
	return good;
}

static bool
apply(struct arguments *arguments, enum option_id option, const char *value, struct error *error)
{
	struct selection_options *selection = &arguments->selection;

	switch (option) {
	case OPTION_RANGE:
		selection->range = value;
		return check_range(value, error);
	case OPTION_WORKER:
		array_push(&selection->workers, value);
		break;
	case OPTION_TASK:
		return (parse_count(value, &selection->task) && selection->task > 0) ||
		       fail(error, "'%s' is not a task id", value);
	case OPTION_SITE:
		selection->site = value;
		break;
	case OPTION_SPAN:
		selection->span = value;
		break;
	case OPTION_BAND:
		selection->band = value;
		return choose_band(NULL, value, NULL, NULL, error);
	case OPTION_WHERE:
		array_push(&selection->where, value);
		break;
	case OPTION_BASE_TYPICAL:
		selection->base_typical = true;
		break;
	case OPTION_METRIC:
		selection->metric = value;
		break;
	case OPTION_FILTER:
		return add_filter(selection, value, error);
	case OPTION_TRANSFORM:
		return add_transform(selection, value, error);
	case OPTION_LABEL:
		array_push(&selection->labels, value);
		return check_label_filter(value, error);
	case OPTION_GROUP:
		selection->group = value;
		break;
	case OPTION_IDLE:
		selection->idle = true;
		break;
	case OPTION_NO_INLINE:
		selection->no_inline = true;
		break;
	case OPTION_BASE:
		arguments->base = value;
		break;
	case OPTION_BASE_RANGE:
		selection->base_range = value;
		return check_range(value, error);
	case OPTION_SCALE:
		selection->scale_given = true;
		return parse_diff_scale(value, &selection->scale, error);
	case OPTION_JSON:
		arguments->json = true;
		break;
	case OPTION_LIMIT:
		return parse_count(value, &arguments->limit) ||
		       fail(error, "'%s' is not a number of rows", value);
	case OPTION_KIND:
		arguments->options.kind = value;
		break;
	case OPTION_SORT:
		arguments->options.sort = value;
		break;
	case OPTION_AT:
		arguments->options.at = value;
		break;
	case OPTION_NTH:
		return (parse_count(value, &arguments->options.nth) &&
			arguments->options.nth > 0) ||
		       fail(error, "--nth counts from 1, and '%s' is no such number", value);
	case OPTION_TEXTS:
		arguments->options.texts = true;
		break;
	case OPTION_INVERT:
		arguments->options.invert = selection->inverted = true;
		break;
	case OPTION_TO:
		arguments->options.to = value;
		break;
	case OPTION_OUTPUT:
		arguments->options.output = strcmp(value, "-") == 0 ? NULL : value;
		break;
	case OPTION_FORCE:
		arguments->options.force = true;
		break;
	case OPTION_FOLLOW:
		selection->follow = true;
		break;
	case OPTION_SET:
		return preset_setting(selection, value, error);
	case OPTION_DO:
		array_push(&selection->commands, value);
		return check_start_command(value, error);
	case OPTION_MAX_MEMORY:
		return (parse_bytes(value, &arguments->max_memory) && arguments->max_memory > 0) ||
		       fail(error, "'%s' is not a size, such as 512M", value);
	case OPTION_SYMFS:
		arguments->symfs = selection->settings.source_paths.root = value;
		break;
	case OPTION_MAP_SOURCE:
		return source_paths_add(&selection->settings.source_paths, value, error);
	case OPTION_HELP:
		arguments->help = true;
		break;
	case OPTION_VERSION:
		arguments->version = true;
		break;
	case OPTION_COUNT:
		break;
	}
	return true;
}

/* Only the first word can be a command, so "trawl info info" and "trawl ./info" read a file. */
static void
add_word(struct arguments *arguments, const char *word)
{
	if (!arguments->command && arguments->paths.count == 0 && command_find(word))
		arguments->command = command_find(word);
	else
		array_push(&arguments->paths, word);
}

/* Says why getopt_long() refused `word`. Its own messages would not be made safe to show. */
static bool
refuse(const char *word, struct error *error)
{
	int option = optopt - FOUND_OPTION;

	if (option < 0 || option >= OPTION_COUNT)
		return fail(error, "unknown option '%s'", word);
	if (!options[option].value)
		return fail(error, "--%s takes no value", options[option].name);
	return fail(error, "--%s needs a value: %s", options[option].name, options[option].value);
}

static bool
read_words(struct arguments *arguments, int argc, char **argv, struct error *error)
{
	struct option known[OPTION_COUNT + 1] = { 0 };

	for (int i = 0; i < OPTION_COUNT; i++)
		known[i] = (struct option){ options[i].name,
					    options[i].value ? required_argument : no_argument,
					    NULL, FOUND_OPTION + i };
	opterr = 0;
	for (int word = optind, found; (found = getopt_long(argc, argv, "-hV", known, NULL)) != -1;
	     word = optind) {
		int option = found == 'h'   ? OPTION_HELP
			     : found == 'V' ? OPTION_VERSION
					    : found - FOUND_OPTION;

		if (found == FOUND_WORD)
			add_word(arguments, optarg);
		else if (option < 0)
			return refuse(argv[word], error);
		else if (!apply(arguments, (enum option_id) option, optarg, error))
			return fail(error, "--%s: %s", options[option].name, error->message);
	}
	for (int i = optind; i < argc; i++)
		array_push(&arguments->paths, argv[i]);
	return true;
}

static bool
check_command(const struct arguments *arguments, struct error *error)
{
	const struct command *command = arguments->command;
	const char *name = command ? command->name : "the explorer";
	unsigned flags = command ? command->flags : COMMAND_TAKES_INVERT;

	if (arguments->options.kind && !(flags & COMMAND_TAKES_KIND))
		return fail(error, "%s does not take --kind", name);
	if (arguments->options.sort &&
	    !(flags & (COMMAND_TAKES_SORT | COMMAND_LISTS_EVENTS | COMMAND_ARRANGES)))
		return fail(error, "%s does not take --sort", name);
	if (arguments->options.texts && !(flags & COMMAND_LISTS_EVENTS))
		return fail(error, "%s does not take --texts", name);
	if ((arguments->options.at || arguments->options.nth) && !(flags & COMMAND_PICKS_POINT))
		return fail(error, "%s does not take --at or --nth", name);
	if (arguments->options.at && arguments->selection.range)
		return fail(error, "give --at or --range, not both");
	if (arguments->options.invert && !(flags & COMMAND_TAKES_INVERT))
		return fail(error, "%s does not take --invert", name);
	if (arguments->selection.base_typical &&
	    (!arguments->selection.span || arguments->base || arguments->selection.base_range))
		return fail(error, "--base-typical needs --span, and no other baseline");
	if (arguments->base && arguments->selection.span)
		return fail(error, "--base keeps no spans; compare them with --base-range");
	if (arguments->base && arguments->selection.base_range)
		return fail(error, "give --base or --base-range, not both");
	if ((arguments->options.to || arguments->options.output || arguments->options.force) &&
	    !(flags & COMMAND_EXPORTS))
		return fail(error, "%s does not take --to, --output or --force", name);
	if ((flags & COMMAND_EXPORTS) && (arguments->json || arguments->limit != NONE))
		return fail(error, "%s does not take --json or --limit", name);
	if (command && arguments->selection.commands.count > 0)
		return fail(error, "%s does not take --do", name);
	if (!command && arguments->limit != NONE)
		return fail(error, "%s does not take --limit", name);
	return !command || !command->check || command->check(&arguments->options, error);
}

static bool
check_follow(const struct arguments *arguments, struct error *error)
{
	if (!arguments->selection.follow)
		return true;
	if (arguments->command || arguments->json || !isatty(STDOUT_FILENO))
		return fail(error,
			    "--follow is for the explorer, so it needs a terminal and no command");
	if (arguments->base)
		return fail(error, "give --follow or --base, not both");
	array_each (path, &arguments->paths)
		if (strcmp(*path, "-") == 0)
			return fail(error, "--follow needs a file or a directory, not a pipe");
	return true;
}

bool
arguments_parse(struct arguments *arguments, int argc, char **argv, struct error *error)
{
	*arguments = (struct arguments){ .selection.settings = settings_default(), .limit = NONE };
	settings_file_read(&arguments->settings_file, &arguments->selection);
	if (!read_words(arguments, argc, argv, error))
		return false;
	if (arguments->help || arguments->version)
		return true;
	if (arguments->paths.count == 0)
		return fail(error, "name a trace file, a directory, or - for standard input");
	if (arguments->command &&
	    (arguments->command->flags & (COMMAND_LISTS_EVENTS | COMMAND_ARRANGES))) {
		arguments->options.group = arguments->selection.group;
		arguments->selection.group = NULL;
	}
	return check_command(arguments, error) && check_follow(arguments, error);
}

void
arguments_free(struct arguments *arguments)
{
	settings_file_free(&arguments->settings_file);
	array_free(&arguments->paths);
	array_free(&arguments->selection.workers);
	array_free(&arguments->selection.filters);
	array_free(&arguments->selection.labels);
	array_free(&arguments->selection.where);
	array_free(&arguments->selection.commands);
	array_free(&arguments->selection.transforms);
}
