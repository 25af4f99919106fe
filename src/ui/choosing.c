#include "ui/choosing.h"

#include "base/text.h"
#include "formats/load.h"
#include "ui/events.h"
#include "ui/frame.h"

#include <time.h>

enum {
	HEADER_LINES = 3,
	NAME_WIDTH = 24,
};

struct chooser {
	const char *path;
	struct folders folders;
	struct list list;
	struct keymap keymap;
	int64_t now; /* In seconds since 1970. */
};

static void
draw_folder(const struct chooser *chooser, const struct canvas *canvas, size_t row)
{
	const struct folder *folder = &chooser->folders.items[row];
	int64_t age = CLAMP(chooser->now - folder->written, 0, INT32_MAX);
	int y = list_line(&chooser->list, row), x = 2 + NAME_WIDTH;

	canvas_text(canvas, 2, y, NAME_WIDTH, STYLE_PLAIN, base_name(folder->path));
	x = canvas_printf(canvas, x, y, STYLE_PLAIN, "%6zu %10s  ", folder->file_count,
			  format_bytes((double) folder->size).text);
	if (age < 2)
		canvas_printf(canvas, x, y, STYLE_PLAIN, "just now");
	else
		canvas_printf(canvas, x, y, STYLE_PLAIN, "%s ago",
			      format_duration(age * SECOND).text);
}

static void
draw(struct chooser *chooser, const struct terminal *terminal)
{
	struct canvas screen = begin_frame(terminal, !terminal->utf8);

	list_fit(&chooser->list, screen.height - 1);
	canvas_printf(&screen, 1, 0, STYLE_BOLD, "Which process? There are %zu in %s",
		      chooser->folders.count, chooser->path);
	canvas_printf(&screen, 2, HEADER_LINES - 1, STYLE_FAINT, "%-*s%6s %10s  last written",
		      NAME_WIDTH, "directory", "files", "size");
	for (size_t row = chooser->list.top; row < list_end(&chooser->list); row++)
		draw_folder(chooser, &screen, row);
	list_draw_cursor(&chooser->list, &screen, true, 2 + NAME_WIDTH);
	canvas_printf(&screen, 1, screen.height - 1, STYLE_PLAIN, "j/k move  Enter open  q quit");
	terminal_end_frame(-1, 0);
}

/* Returns ACTION_SELECT or ACTION_QUIT, or ACTION_NONE when the keys run out. */
static enum action
take_keys(struct chooser *chooser, struct terminal *terminal, struct input *input)
{
	struct request request;
	struct key key;

	while (input_take(input, &key)) {
		if (key.kind == KEY_KIND_PASTED ||
		    !keymap_feed(&chooser->keymap, &key, 0, &request))
			continue;
		if (request.action == ACTION_SELECT || request.action == ACTION_QUIT)
			return request.action;
		if (request.action == ACTION_DISMISS || request.action == ACTION_STOP)
			return ACTION_QUIT;
		if (request.action == ACTION_SUSPEND)
			terminal_suspend(terminal);
		list_act(&chooser->list, &request);
	}
	return ACTION_NONE;
}

bool
choose_folder(const char *path, struct terminal *terminal, struct input *input, char **folder)
{
	struct chooser chooser = { path, list_folders(path), .list.header = HEADER_LINES,
				   .now = time(NULL) };
	enum action action = ACTION_NONE;

	keymap_init(&chooser.keymap);
	list_set_count(&chooser.list, chooser.folders.count);
	while (chooser.folders.count > 1 && action == ACTION_NONE) {
		draw(&chooser, terminal);
		action = await_events(terminal, input, -1, 0) ? take_keys(&chooser, terminal, input)
							      : ACTION_QUIT;
	}
	if (action == ACTION_SELECT)
		*folder = copy_string(chooser.folders.items[chooser.list.cursor].path);
	keymap_free(&chooser.keymap);
	folders_free(&chooser.folders);
	return action != ACTION_QUIT;
}
