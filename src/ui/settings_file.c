#include "ui/settings_file.h"

#include "base/text.h"
#include "ui/commands.h"
#include "ui/switches.h"

#include <unistd.h>

#define NAME "trawl/settings"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	MOST_MISTAKES = 20, /* Any more, and it is some other kind of file. */
};

/* NULL if there is no home. As XDG lays down, a relative path counts as none. */
static char *
choose_path(void)
{
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (folder && *folder == '/')
		return format_string("%s/" NAME, folder);
	return home && *home == '/' ? format_string("%s/.config/" NAME, home) : NULL;
}

/* Any word that starts with # begins a comment, but for the second, which may be a key to map. */
static void
strip_comment(char *line)
{
	for (char *at = line; (at = strchr(at, '\t'));)
		*at = ' ';
	for (int word = 1; *(line += strspn(line, " ")); word++) {
		if (*line == '#' && word != 2)
			*line = '\0';
		line += strcspn(line, " ");
	}
}

static bool
add_mapping(struct settings_file *file, const char *text, struct error *error)
{
	struct keymap trial = { 0 };
	bool good = map_keys(&trial, text, error);

	keymap_free(&trial);
	if (good)
		array_push(&file->mappings, copy_string(text));
	return good;
}

static bool
obey(struct settings_file *file, char *line, struct selection_options *options, struct error *error)
{
	struct request request;

	strip_comment(line);
	if (!parse_command(line, &request, error))
		return false;
	switch (request.action) {
	case ACTION_NONE:
		return true;
	case ACTION_SET:
		return preset_setting(options, request.argument, error);
	case ACTION_MAP:
		return add_mapping(file, request.argument, error);
	case ACTION_MAP_SOURCE:
		return source_paths_add(&options->settings.source_paths, request.argument, error);
	default:
		return fail(error, "only set, map and map-source belong here");
	}
}

/* Ends the first line, and moves `*text` to the next, or to NULL. */
static char *
take_line(char **text)
{
	bool has_crlf = starts_with(*text + strcspn(*text, "\r\n"), "\r\n");
	char *line = strsep(text, "\r\n");

	if (has_crlf)
		++*text;
	return line;
}

static void
obey_lines(struct settings_file *file, const char *path, char *text,
	   struct selection_options *options)
{
	struct error error;

	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	for (size_t number = 1; text; number++) {
		if (obey(file, take_line(&text), options, &error))
			continue;
		if (file->mistakes.count == MOST_MISTAKES) {
			fail(&error, "too many mistakes; the rest is not read");
			text = NULL;
		}
		array_push(&file->mistakes,
			   format_string("%s:%zu: %s", path, number, error.message));
	}
}

void
settings_file_read(struct settings_file *file, struct selection_options *options)
{
	struct buffer text = { 0 };
	char *path = choose_path();
	const char *problem = NULL;
	struct error why;

	*file = (struct settings_file){ 0 };
	if (path && access(path, F_OK) == 0 && !read_regular_file(&text, path, &why))
		problem = why.message;
	if (!problem && strlen(buffer_text(&text)) < text.size)
		problem = "not UTF-8 text";
	if (problem)
		array_push(&file->mistakes, format_string("%s: %s", path, problem));
	else if (text.size > 0)
		obey_lines(file, path, text.bytes, options);
	file->presets = (struct presets){ options->settings, options->idle, options->no_inline };
	options->settings.presets = &file->presets;
	buffer_free(&text);
	free(path);
}

void
settings_file_free(struct settings_file *file)
{
	array_each (mapping, &file->mappings)
		free(*mapping);
	array_each (mistake, &file->mistakes)
		free(*mistake);
	array_free(&file->mappings);
	array_free(&file->mistakes);
}

void
settings_file_apply(const struct settings_file *file, struct shell *shell)
{
	struct error error;

	array_each (mapping, &file->mappings)
		map_keys(&shell->keymap, *mapping, &error);
	if (file->mistakes.count == 0)
		return;
	/* The folder would crowd the reason off the screen. */
	const char *first = strstr(file->mistakes.items[0], NAME ":");

	if (file->mistakes.count == 1)
		session_complain(&shell->session, "%s", first);
	else
		session_complain(&shell->session, "1 of %zu: %s", file->mistakes.count, first);
}
