#include "ui/keymap.h"

#include "base/text.h"

#include <string.h>

enum {
	COUNT_LIMIT = 99999999,
};

static void
add_binding(struct keymap *keymap, char *keys, enum action action, const char *argument)
{
	array_push(&keymap->bindings, (struct binding){ keys, action, copy_string(argument) });
}

void
keymap_init(struct keymap *keymap)
{
	*keymap = (struct keymap){ 0 };
	for (enum action action = 0; action < ACTION_COUNT; action++) {
		for (const char *keys = action_info(action)->keys; *keys;) {
			size_t size = strcspn(keys, " ");

			add_binding(keymap, copy_bytes(keys, size), action, "");
			keys += size + strspn(keys + size, " ");
		}
	}
}

static void
free_binding(struct binding *binding)
{
	free(binding->keys);
	free(binding->argument);
}

void
keymap_free(struct keymap *keymap)
{
	array_each (binding, &keymap->bindings)
		free_binding(binding);
	array_free(&keymap->bindings);
	buffer_free(&keymap->prefix);
}

/* As vi does, "<c-w>" is taken for "<C-w>". */
static bool
begins(const char *keys, const char *prefix)
{
	for (bool named = false; *prefix; keys++, prefix++) {
		if (named ? strncasecmp(keys, prefix, 1) != 0 : *keys != *prefix)
			return false;
		named = *prefix == '<' || (named && *prefix != '>');
	}
	return true;
}

bool
keymap_bind(struct keymap *keymap, const char *keys, enum action action, const char *argument,
	    struct error *error)
{
	const char *last_name = strrchr(keys, '<');
	size_t kept = 0;

	if (!*keys || (last_name && !strchr(last_name, '>')))
		return fail(error, "write keys as in vi: x, gx, <C-x>, <F2>, <Space>, <lt>");
	if (*keys == ':' || (*keys >= '1' && *keys <= '9'))
		return fail(error, "'%c' cannot be bound", *keys);
	array_each (binding, &keymap->bindings) {
		if (begins(binding->keys, keys) || begins(keys, binding->keys))
			free_binding(binding);
		else
			keymap->bindings.items[kept++] = *binding;
	}
	keymap->bindings.count = kept;
	if (action != ACTION_NONE)
		add_binding(keymap, copy_string(keys), action, argument);
	return true;
}

/* The pane's own keys come first, then everyone's, then those of other panes. */
static int
rank_of(const struct binding *binding, unsigned groups)
{
	unsigned group = action_info(binding->action)->group;

	if (group & GROUPS_EVERYWHERE)
		return 1;
	return group & groups ? 2 : 0;
}

static const struct binding *
find_binding(const struct keymap *keymap, unsigned groups)
{
	const struct binding *best = NULL;

	array_each (binding, &keymap->bindings)
		if (begins(binding->keys, buffer_text(&keymap->prefix)) &&
		    (!best || rank_of(binding, groups) > rank_of(best, groups)))
			best = binding;
	return best;
}

static bool
finish(struct keymap *keymap, enum action action, const char *argument, struct request *request)
{
	*request = (struct request){ action, MAX(keymap->count, 1), keymap->count > 0, argument };
	buffer_truncate(&keymap->prefix, 0);
	keymap->count = 0;
	keymap->waiting = ACTION_NONE;
	return true;
}

bool
keymap_feed(struct keymap *keymap, const struct key *key, unsigned groups, struct request *request)
{
	char first = key->text[0];

	if ((keymap->prefix.size > 0 || keymap->count > 0) &&
	    (key_is(key, "<Esc>") || key_is(key, "<C-c>")))
		return !finish(keymap, ACTION_NONE, "", request);
	if (keymap->waiting)
		return finish(keymap, keymap->waiting, key->text, request);
	if (keymap->prefix.size == 0 && first >= (keymap->count ? '0' : '1') && first <= '9') {
		keymap->count = MIN(keymap->count * 10 + (first - '0'), COUNT_LIMIT);
		return false;
	}
	buffer_add(&keymap->prefix, key->name);
	const struct binding *binding = find_binding(keymap, groups);

	if (!binding)
		return finish(keymap, ACTION_NONE, "", request);
	if (strlen(binding->keys) > keymap->prefix.size)
		return false;
	if ((action_info(binding->action)->flags & TAKES_LETTER) && !*binding->argument) {
		keymap->waiting = binding->action;
		return false;
	}
	return finish(keymap, binding->action, binding->argument, request);
}

static void
spell(const char *keys, struct buffer *out)
{
	for (bool named = false; *keys; keys++) {
		if (*keys == '<') {
			named = true;
		} else if (*keys == '>' && named) {
			named = false;
			buffer_add(out, keys[1] ? " " : "");
		} else {
			buffer_append(out, keys, 1);
		}
	}
}

void
keymap_describe_pending(const struct keymap *keymap, unsigned groups, struct buffer *out)
{
	const char *prefix = buffer_text(&keymap->prefix);
	bool listed[ACTION_COUNT] = { false };

	if (keymap->count)
		buffer_printf(out, "%d", keymap->count);
	spell(prefix, out);
	if (keymap->waiting) {
		buffer_printf(out, "  %s%s", keymap->waiting == ACTION_TRANSFORM ? "" : "a-z ",
			      action_info(keymap->waiting)->help);
		return;
	}
	for (int rank = 2; *prefix && rank > 0; rank--) {
		array_each (binding, &keymap->bindings) {
			if (!begins(binding->keys, prefix) || rank_of(binding, groups) != rank ||
			    listed[binding->action])
				continue;
			listed[binding->action] = true;
			buffer_add(out, "  ");
			spell(binding->keys + keymap->prefix.size, out);
			buffer_printf(out, " %s", action_info(binding->action)->name);
		}
	}
}

void
keymap_describe(const struct keymap *keymap, enum action action, struct buffer *out)
{
	const char *separator = "";

	array_each (binding, &keymap->bindings) {
		if (binding->action != action)
			continue;
		buffer_add(out, separator);
		spell(binding->keys, out);
		if (*binding->argument)
			buffer_printf(out, " (%s)", binding->argument);
		separator = ", ";
	}
}
