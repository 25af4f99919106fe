#include "ui/help.h"

#include "base/text.h"
#include "ui/pager.h"
#include "ui/switches.h"

enum {
	KEYS_WIDTH = 13,
	COMMAND_WIDTH = 19,
	HELP_COLUMN = 2 + KEYS_WIDTH + 2 + COMMAND_WIDTH,
};

static const char introduction[] =
	"Where to start\n"
	"  The panes share one selection, which the top line shows. Rows marked ! are\n"
	"  the worst. Enter selects one, K explains it, and u comes back. Tab goes to\n"
	"  the next pane, gt to the next view, and C-w o gives a pane the whole screen.\n"
	"  In the timeline, K says what the symbols mean.\n\n";

static void
show(struct shell *shell, const char *title, struct buffer *text)
{
	layout_set_pager(&shell->layout, pager_open(&shell->session, title, buffer_text(text)));
	buffer_free(text);
}

static void
add_group(const struct keymap *keymap, enum action_group group, struct buffer *out)
{
	buffer_printf(out, "%s\n", group_title(group));
	for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
		const struct action_info *info = action_info(action);
		struct buffer keys = { 0 };

		if (info->group != group)
			continue;
		char *command = format_string(":%s %s", info->name, info->argument);

		keymap_describe(keymap, action, &keys);

		char *lead = format_string("  %-*s  %-*s", KEYS_WIDTH, buffer_text(&keys),
					   COMMAND_WIDTH, command);

		/* A lead too wide for its columns has a line to itself. */
		if (text_width(lead) > HELP_COLUMN)
			buffer_printf(out, "%s\n%*s  %s\n", lead, HELP_COLUMN, "", info->help);
		else
			buffer_printf(out, "%s  %s\n", lead, info->help);
		buffer_free(&keys);
		free(lead);
		free(command);
	}
	buffer_add(out, "\n");
}

void
show_help(struct shell *shell)
{
	static const enum action_group order[] = {
		GROUP_SELECTION, GROUP_SEARCH, GROUP_TIMELINE, GROUP_LIST,
		GROUP_TREE,      GROUP_PANES,  GROUP_MOVE,     GROUP_OTHER,
	};
	const struct pane *pane = layout_pane(&shell->layout, shell->layout.focus);
	unsigned own = pane ? pane->type->groups : 0;
	struct buffer text = { 0 };

	buffer_add(&text, introduction);
	for (size_t at = 0; at < COUNT_OF(order); at++)
		if (order[at] & own)
			add_group(&shell->keymap, order[at], &text);
	for (size_t at = 0; at < COUNT_OF(order); at++)
		if (!(order[at] & own))
			add_group(&shell->keymap, order[at], &text);
	buffer_add(&text, "Settings, changed with :set\n");
	list_settings(shell, &text);
	show(shell, "Help", &text);
}

void
show_settings(struct shell *shell)
{
	struct buffer text = { 0 };

	buffer_add(&text, "Change one with :set NAME=VALUE\n");
	list_settings(shell, &text);
	show(shell, "Settings", &text);
}

void
show_info(struct shell *shell)
{
	const struct trace *trace = shell->session.trace;
	struct buffer text = { 0 };

	if (trace->notices.count > 0)
		buffer_add(&text, trace->integrity != TRACE_WHOLE || trace->lost_data ? "Warnings\n"
										      : "Notes\n");
	array_each (notice, &trace->notices)
		buffer_printf(&text, "  %s\n", *notice);
	if (trace->is_excerpt)
		buffer_printf(
			&text,
			"Loaded\n  %s to %s, around --range; reopen with another to see the rest\n",
			format_time(trace, shell->settings.time, trace->start, MILLISECOND).text,
			format_time(trace, shell->settings.time, trace->end, MILLISECOND).text);
	buffer_printf(&text, "Trace\n  %-20s  %s\n  %-20s  %s\n", "format", trace->format, "length",
		      format_duration(trace->end - trace->start).text);
	if (trace->anchors.count > 0)
		buffer_printf(&text, "  %-20s  %s\n", "start",
			      format_date(trace, shell->settings.time, trace->start).text);
	array_each (property, &trace->properties)
		buffer_printf(&text, "  %-20s  %s\n", trace_text(trace, property->key),
			      trace_text(trace, property->value));
	buffer_add(&text, trace->records.count > 0 ? "Records\n" : "");
	array_each (record, &trace->records)
		buffer_printf(&text, "  %13s  %s\n", format_count((double) record->count).text,
			      trace_text(trace, record->name));
	buffer_add(&text, "Files\n");
	array_each (file, &trace->files)
		buffer_printf(&text, "  %s\n", *file);
	show(shell, "About this trace", &text);
}
