#include "ui/commands.h"

#include "analysis/options.h"
#include "base/regex.h"
#include "base/text.h"
#include "ui/comparison.h"
#include "ui/dispatch.h"
#include "ui/help.h"
#include "ui/labels.h"
#include "ui/restore.h"
#include "ui/share.h"
#include "ui/switches.h"
#include "ui/transforms.h"

#include <errno.h>
#include <limits.h>

/* Ends the first word of `text`, and returns what follows it. */
static char *
split_word(char *text)
{
	char *rest = text + strcspn(text, " ");

	while (*rest == ' ')
		*rest++ = '\0';
	return rest;
}

static bool
parse_number(const char *text, int64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoll(text, &end, 10);
	return *text && !*end && errno == 0 && *number > 0;
}

/* Vi's abbreviations, which would otherwise name several. */
static enum action
command_named(const char *name)
{
	if (strcmp(name, "w") == 0 || strcmp(name, "w!") == 0)
		return name[1] ? ACTION_OVERWRITE : ACTION_WRITE;
	return strcmp(name, "h") == 0 ? ACTION_HELP : action_named(name);
}

bool
parse_command(char *line, struct request *request, struct error *error)
{
	char *name = line + strspn(line, " :"), *argument = split_word(name);
	int64_t row;

	for (size_t size = strlen(argument); size > 0 && argument[size - 1] == ' '; size--)
		argument[size - 1] = '\0';
	*request = (struct request){ ACTION_NONE, 1, false, argument };
	if (!*name)
		return true;
	if (parse_number(name, &row)) {
		*request = (struct request){ ACTION_FIRST, (int) MIN(row, INT_MAX), true, "" };
		return true;
	}
	if (strcmp(name, "q!") == 0 || strcmp(name, "qa") == 0)
		name[1] = '\0';
	enum action action = command_named(name);
	const struct action_info *info = action_info(action);

	if (action == ACTION_NONE)
		return fail(error, "'%s' names no one command; Tab completes, ? lists them", name);
	if (*argument ? !*info->argument : *info->argument && *info->argument != '[')
		return fail(error, "usage: :%s %s", info->name, info->argument);
	request->action = action;
	return true;
}

static void
complete_sites(const struct trace *trace, struct completions *completions)
{
	struct map seen = { 0 };

	array_each (task, &trace->tasks) {
		if (task->site && !map_get(&seen, task->site)) {
			map_put(&seen, task->site, 1);
			completions_add(completions, trace_text(trace, task->site));
		}
	}
	map_free(&seen);
}

/* Those that take an argument come first: the rest have keys, and are seldom typed. */
static void
complete_names(struct completions *completions)
{
	for (int bare = 0; bare <= 1; bare++) {
		for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
			const struct action_info *info = action_info(action);

			if (bare ? !*info->argument : *info->argument)
				array_push(&completions->words,
					   format_string("%s%s", info->name, bare ? "" : " "));
		}
	}
}

/* Returns the byte of `argument` at which the word to complete starts. */
static size_t
complete_argument(struct shell *shell, enum action action, const char *argument,
		  struct completions *completions)
{
	const struct trace *trace = shell->session.trace;
	struct pane *pane = dispatch_target(shell, action);
	const char *separator = NULL;

	if (action == ACTION_TRANSFORM)
		return complete_transform(trace, argument, completions);
	if (action == ACTION_METRIC) {
		array_each (metric, &trace->metrics)
			completions_add(completions, trace_text(trace, metric->name));
	} else if (action == ACTION_WORKER) {
		array_each (track, &trace->tracks)
			completions_add(completions, track_label(trace, track).text);
		separator = strrchr(argument, ',');
	} else if (action == ACTION_VIEW) {
		array_each (tab, &shell->layout.places[SLOT_VIEWS].tabs)
			completions_add(completions, (*tab)->type->name);
	} else if (action == ACTION_SITE) {
		complete_sites(trace, completions);
	} else if (action == ACTION_LABEL || action == ACTION_GROUP) {
		separator = complete_label(trace, action, argument, completions);
	} else if (action == ACTION_BASE || action == ACTION_SCALE) {
		complete_comparison(action, completions);
	} else if (action == ACTION_WRITE || action == ACTION_OVERWRITE || action == ACTION_SHARE ||
		   action == ACTION_SHARE_OVER) {
		complete_path(argument, completions);
	} else if (action == ACTION_SET) {
		complete_setting(argument, completions);
		separator = strchr(argument, '=');
	} else if (action == ACTION_MAP) {
		if ((separator = strchr(argument, ' ')))
			complete_names(completions);
	} else if (pane && pane->type->complete) {
		pane->type->complete(pane, action, completions);
	}
	return separator ? (size_t) (separator + 1 - argument) : 0;
}

size_t
complete_command(struct shell *shell, const char *line, struct completions *completions)
{
	size_t start = strspn(line, " ");

	if (!strchr(line + start, ' ')) {
		complete_names(completions);
		return start;
	}
	char *words = copy_string(line), *argument = split_word(words + start);

	start = (size_t) (argument - words) +
		complete_argument(shell, command_named(words + start), argument, completions);
	free(words);
	return start;
}

/* The options check a range, worker, task, site or metric here just as on the command line. */
static bool
set_scope(struct session *session, struct selection_options *options, unsigned part,
	  struct error *error)
{
	struct selection chosen;

	options->settings = *session->settings;
	if (!selection_from_options(session->trace, options, &chosen, error))
		return false;
	struct state next = state_copy(&session->state);

	state_set_scope(&next, &chosen, part);
	if (part == SELECTION_RANGE)
		state_frame(&next, session->trace, chosen.range);
	session_commit(session, &next);
	selection_free(&chosen);
	return true;
}

static bool
choose_metric(struct session *session, const char *name, struct error *error)
{
	const struct trace *trace = session->trace;
	const struct metric *metric = selection_metric(&session->state.selection, trace);

	if (!*name) {
		if (trace->metrics.count < 2)
			return fail(error, "the trace has no other metric");
		metric = metric && metric < array_last(&trace->metrics) ? metric + 1
									: trace->metrics.items;
		name = trace_text(trace, metric->name);
	}
	if (trace_metric(trace, name) && trace_metric(trace, name) == trace->metrics.items)
		name = NULL;
	return set_scope(session, &(struct selection_options){ .metric = name }, SELECTION_METRIC,
			 error);
}

static bool
choose_scope(struct session *session, const struct request *request, struct error *error)
{
	const char *text = *request->argument ? request->argument : NULL;
	struct selection_options options = { 0 };

	switch (request->action) {
	case ACTION_RANGE:
		options.range = text;
		return set_scope(session, &options, SELECTION_RANGE, error);
	case ACTION_WORKER:
		options.workers.items = &text;
		options.workers.count = text != NULL;
		return set_scope(session, &options, SELECTION_TRACKS, error);
	case ACTION_TASK:
		if (text && !parse_number(text, &options.task))
			return fail(error, "'%s' is not a task's number", text);
		return set_scope(session, &options, SELECTION_TASK, error);
	default:
		options.site = text;
		return set_scope(session, &options, SELECTION_TASK, error);
	}
}

static bool
go_to_time(struct shell *shell, const char *text, struct error *error)
{
	const struct trace *trace = shell->session.trace;
	struct state *state = &shell->session.state;
	int64_t time, span = state->window.end - state->window.start;

	if (!layout_pane(&shell->layout, SLOT_TIMELINE))
		return fail(error, "the trace has no timeline");
	if (!parse_time(trace, shell->settings.time, text, &time, error))
		return false;
	if (time < trace->start || time > trace->end)
		return fail(
			error, "%s is outside the trace, which runs from %s to %s", text,
			format_time(trace, shell->settings.time, trace->start, MILLISECOND).text,
			format_time(trace, shell->settings.time, trace->end, MILLISECOND).text);
	if (time < state->window.start || time > state->window.end) {
		state->window.start = CLAMP(time - span / 2, trace->start, trace->end - span);
		state->window.end = state->window.start + span;
	}
	state->cursor = time;
	shell->layout.focus = SLOT_TIMELINE;
	return true;
}

static bool
use_mark(struct session *session, const struct request *request, struct error *error)
{
	const char *letter = request->argument;

	if (*letter < 'a' || *letter > 'z' || letter[1])
		return fail(error, "a mark is a letter from a to z");
	struct state **mark = &session->marks[*letter - 'a'];

	if (request->action == ACTION_JUMP) {
		if (!*mark)
			return fail(error, "mark %s is not set; m%s sets it", letter, letter);
		struct state next = state_copy(*mark);

		session_commit(session, &next);
		return true;
	}
	if (*mark)
		state_free(*mark);
	else
		*mark = allocate(1, sizeof(**mark));
	**mark = state_copy(&session->state);
	session_say(session, "Marked; '%s comes back here.", letter);
	return true;
}

static void
travel(struct session *session, const struct request *request)
{
	bool back = request->action == ACTION_UNDO;
	int done = 0;

	while (done < request->count && (back ? session_undo : session_redo)(session))
		done++;
	if (done == 0)
		session_say(session, "Nothing to %s.", back ? "undo" : "redo");
}

static void
widen(struct session *session, int count)
{
	struct state next = state_copy(&session->state);
	int done = 0;

	while (done < count && state_widen(&next, session->trace))
		done++;
	if (done == 0)
		session_say(session, "The whole trace is selected.");
	session_commit(session, &next);
}

bool
map_keys(struct keymap *keymap, const char *text, struct error *error)
{
	char *keys = copy_string(text), *command = split_word(keys);
	enum action action = action_named(command);
	struct request request = { action, 1, false, "" };
	/* An action that takes a letter may be bound without one. */
	bool good = ((action_info(action)->flags & TAKES_LETTER) ||
		     parse_command(command, &request, error)) &&
		    keymap_bind(keymap, keys, request.action, request.argument, error);

	free(keys);
	return good;
}

static bool
filter_pane(struct pane *pane, bool own_way, const char *text, struct error *error)
{
	bool drop = *text == '!';
	struct regex *regex = pane ? regex_compile(text + drop, error) : NULL;

	if (!pane)
		return fail(error, "there is nothing to filter here");
	if (!regex)
		return false;
	regex_free(regex);
	(own_way && pane->type->filter ? pane->type->filter : pane_filter_stacks)(pane, text + drop,
										  drop);
	return true;
}

void
keep_matching(struct shell *shell, const char *text)
{
	struct error error;

	if (!filter_pane(shell->layout.pager ? NULL : layout_focused(&shell->layout), true, text,
			 &error))
		session_complain(&shell->session, "%s", error.message);
}

/* The keys stay where they were, since the next step is often to select the other range. */
static void
show_changes(struct shell *shell)
{
	enum slot focus = shell->layout.focus;

	if (!shell->session.state.selection.base.off)
		layout_show(&shell->layout, &functions_pane);
	shell->layout.focus = focus;
}

bool
run_command(struct shell *shell, const struct request *request)
{
	struct session *session = &shell->session;
	const char *text = request->argument;
	struct error error;
	bool good = true;

	if (action_info(request->action)->group == GROUP_SELECTION &&
	    request->action != ACTION_MARK)
		layout_set_pager(&shell->layout, NULL);
	switch (request->action) {
	case ACTION_WIDEN:
		widen(session, request->count);
		break;
	case ACTION_UNDO:
	case ACTION_REDO:
		travel(session, request);
		break;
	case ACTION_MARK:
	case ACTION_JUMP:
		good = use_mark(session, request, &error);
		break;
	case ACTION_METRIC:
		good = choose_metric(session, text, &error);
		break;
	case ACTION_AT:
		good = go_to_time(shell, text, &error);
		break;
	case ACTION_RANGE:
	case ACTION_WORKER:
	case ACTION_TASK:
	case ACTION_SITE:
		good = choose_scope(session, request, &error);
		break;
	case ACTION_FILTER:
		good = filter_pane(layout_pane(&shell->layout, SLOT_VIEWS), false, text, &error);
		break;
	case ACTION_TRANSFORM:
		good = add_transform(shell, text, &error);
		break;
	case ACTION_INVERT:
		session->state.inverted = !session->state.inverted;
		break;
	case ACTION_LABEL:
	case ACTION_GROUP:
		good = choose_labels(session, request, &error);
		break;
	case ACTION_VIEW:
		good = layout_show_named(&shell->layout, request->argument, &error);
		break;
	case ACTION_BASE:
	case ACTION_SCALE:
		good = choose_comparison(session, request, &error);
		if (good && request->action == ACTION_BASE)
			show_changes(shell);
		break;
	case ACTION_WRITE:
	case ACTION_OVERWRITE:
		good = writing_start(&shell->writing, session, text,
				     request->action == ACTION_OVERWRITE, &error);
		break;
	case ACTION_SHARE:
	case ACTION_SHARE_OVER:
		good = share(shell, request, &error);
		break;
	case ACTION_SCOPE:
	case ACTION_WINDOW:
	case ACTION_CHOOSE:
		good = restore(shell, request, &error);
		break;
	case ACTION_SET:
		if (*text)
			good = change_setting(shell, text, &error);
		else
			show_settings(shell);
		break;
	case ACTION_MAP_SOURCE:
		good = source_paths_add(&shell->settings.source_paths, text, &error);
		break;
	case ACTION_MAP:
		good = map_keys(&shell->keymap, text, &error);
		break;
	default:
		return false;
	}
	if (!good)
		session_complain(session, "%s", error.message);
	return true;
}
