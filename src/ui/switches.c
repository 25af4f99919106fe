#include "ui/switches.h"

#include "base/text.h"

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

static bool
change_named(struct shell *shell, const char *text, const char *name, const char *value,
	     struct error *error)
{
	const struct setting *setting = setting_find(name);
	enum switch_id id = find_switch(name);

	if (!value && starts_with(name, "no") && find_switch(name + 2) < SWITCH_COUNT)
		return turn(shell, find_switch(name + 2), false, error);
	if (id < SWITCH_COUNT) {
		if (value && strcmp(value, "on") != 0 && strcmp(value, "off") != 0)
			return fail(error, "%s is on or off", name);
		return turn(shell, id, !value || strcmp(value, "on") == 0, error);
	}
	if (!setting)
		return fail(error, "no setting is called '%s'; :set lists them", name);
	if (value && !settings_assign(&shell->settings, text, error))
		return false;
	char *present = setting_value(&shell->settings, setting);

	session_say(&shell->session, "%s=%s", name, present);
	free(present);
	return true;
}

bool
change_setting(struct shell *shell, const char *text, struct error *error)
{
	char *name = copy_string(text), *value = name;

	strsep(&value, "=");
	bool good = change_named(shell, text, name, value, error);

	free(name);
	return good;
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
