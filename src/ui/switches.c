#include "ui/switches.h"

#include "analysis/options.h"
#include "base/text.h"
#include "ui/shell.h"

enum switch_id {
	SWITCH_MOUSE,
	SWITCH_ASCII,
	SWITCH_IDLE,
	SWITCH_INLINE,
	SWITCH_COUNT,
};

static const struct {
	const char *name, *help;
} switches[SWITCH_COUNT] = {
	[SWITCH_MOUSE] = { "mouse", "click and scroll, at the cost of selecting text" },
	[SWITCH_ASCII] = { "ascii", "draw with ASCII alone" },
	[SWITCH_IDLE] = { "idle", "count idle samples too" },
	[SWITCH_INLINE] = { "inline", "show inlined functions as frames" },
};

/* SWITCH_COUNT if there is none. */
static enum switch_id
find_switch(const char *name)
{
	enum switch_id id = 0;

	while (id < SWITCH_COUNT && strcmp(switches[id].name, name) != 0)
		id++;
	return id;
}

static bool
is_on(const struct shell *shell, enum switch_id id)
{
	const struct selection *selection = &shell->session.state.selection;
	const bool values[SWITCH_COUNT] = {
		[SWITCH_MOUSE] = shell->terminal->mouse,
		[SWITCH_ASCII] = shell->session.ascii,
		[SWITCH_IDLE] = selection->idle,
		[SWITCH_INLINE] = !selection->no_inline,
	};

	return values[id];
}

static bool
turn(struct shell *shell, enum switch_id id, bool on, struct error *error)
{
	if (id == SWITCH_MOUSE) {
		terminal_set_mouse(shell->terminal, on);
	} else if (id == SWITCH_ASCII) {
		if (!on && !shell->terminal->utf8)
			return fail(error, "the locale is not UTF-8; start with LC_ALL=C.UTF-8");
		shell->session.ascii = on;
	} else {
		struct state next = state_copy(&shell->session.state);

		if (id == SWITCH_IDLE)
			next.selection.idle = on;
		else
			next.selection.no_inline = !on;
		session_commit(&shell->session, &next);
	}
	session_say(&shell->session, "%s=%s", switches[id].name, on ? "on" : "off");
	return true;
}

/* What "NAME", "noNAME" or "NAME=VALUE" asks for. */
struct change {
	const struct setting *setting; /* NULL if it turns a switch. */
	enum switch_id id;
	bool on;
};

static bool
parse_named(const char *name, const char *value, struct change *change, struct error *error)
{
	bool negated = !value && starts_with(name, "no") && find_switch(name + 2) < SWITCH_COUNT;

	*change = (struct change){ setting_find(name), find_switch(negated ? name + 2 : name),
				   value ? strcmp(value, "on") == 0 : !negated };
	if (change->id == SWITCH_COUNT)
		return change->setting ||
		       fail(error, "no setting is called '%s'; :set lists them", name);
	return !value || change->on || strcmp(value, "off") == 0 ||
	       fail(error, "%s is on or off", name);
}

static bool
parse_change(const char *text, struct change *change, struct error *error)
{
	char *name = copy_string(text), *value = name;

	strsep(&value, "=");
	bool good = parse_named(name, value, change, error);

	free(name);
	return good;
}

bool
change_setting(struct shell *shell, const char *text, struct error *error)
{
	struct change change;

	if (!parse_change(text, &change, error))
		return false;
	if (!change.setting)
		return turn(shell, change.id, change.on, error);
	if (strchr(text, '=') && !settings_assign(&shell->settings, text, error))
		return false;
	char *present = setting_value(&shell->settings, change.setting);

	session_say(&shell->session, "%s=%s", change.setting->name, present);
	free(present);
	return true;
}

bool
preset_setting(struct selection_options *options, const char *text, struct error *error)
{
	struct change change;

	if (!parse_change(text, &change, error))
		return false;
	if (change.setting)
		return settings_assign(&options->settings, text, error);
	if (change.id == SWITCH_MOUSE)
		options->mouse = change.on;
	else if (change.id == SWITCH_ASCII)
		options->ascii = change.on;
	else if (change.id == SWITCH_IDLE)
		options->idle = change.on;
	else
		options->no_inline = !change.on;
	return true;
}

static void
complete_value(const char *name, struct completions *completions)
{
	const struct setting *setting = setting_find(name);

	if (find_switch(name) < SWITCH_COUNT) {
		completions_add(completions, "on");
		completions_add(completions, "off");
	} else if (setting && setting->choices) {
		for (const char *const *choice = setting->choices; *choice; choice++)
			completions_add(completions, *choice);
	} else if (setting) {
		completions_add(completions, setting->initial);
	}
}

void
complete_setting(const char *text, struct completions *completions)
{
	if (strchr(text, '=')) {
		char *name = copy_bytes(text, strcspn(text, "="));

		complete_value(name, completions);
		free(name);
		return;
	}
	for (enum switch_id id = 0; id < SWITCH_COUNT; id++) {
		completions_add(completions, switches[id].name);
		if (starts_with(text, "n"))
			array_push(&completions->words, format_string("no%s", switches[id].name));
	}
	for (size_t at = 0; at < setting_count; at++)
		array_push(&completions->words, format_string("%s=", setting_table[at].name));
}

static void
list_one(struct buffer *out, const char *name, const char *value, const char *help)
{
	buffer_printf(out, "  %s=%-*s  %s\n", name, 21 - (int) strlen(name), value, help);
}

void
list_settings(const struct shell *shell, struct buffer *out)
{
	for (enum switch_id id = 0; id < SWITCH_COUNT; id++)
		list_one(out, switches[id].name, is_on(shell, id) ? "on" : "off",
			 switches[id].help);
	for (size_t at = 0; at < setting_count; at++) {
		char *value = setting_value(&shell->settings, &setting_table[at]);

		list_one(out, setting_table[at].name, value, setting_table[at].help);
		free(value);
	}
}
