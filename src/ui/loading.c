#include "ui/loading.h"

#include "base/clock.h"
#include "base/text.h"
#include "ui/events.h"
#include "ui/frame.h"

#include <unistd.h>

#define RETRY_INTERVAL (SECOND / 4)

enum {
	BAR_WIDTH = 60,
};

struct loader {
	const struct load_request *request;
	struct follower *follower; /* Or NULL. */
	int64_t window;
	int wake;
	struct progress progress;
	struct trace *trace;
	struct error *error;
	atomic_bool finished;
};

static void *
load(void *context)
{
	struct loader *loader = context;

	loader->trace = loader->follower
				? follower_load(loader->follower,
						(struct follow_limits){ loader->window, NONE },
						&loader->progress, loader->error)
				: load_trace(loader->request, &loader->progress, loader->error);
	loader->finished = true;
	ssize_t written UNUSED = write(loader->wake, "", 1);
	return NULL;
}

static void
draw_progress(const struct canvas *area, uint64_t done, uint64_t total)
{
	struct figure read = format_bytes((double) done);

	if (total == 0) {
		canvas_printf(area, 0, 1, STYLE_PLAIN, "%s read", read.text);
		return;
	}
	double share = (double) MIN(done, total) / (double) total;
	int x = canvas_fill(area, 0, 0, (int) (share * area->width), STYLE_ACCENT, GLYPH_BAR);

	canvas_fill(area, x, 0, area->width - x, STYLE_FAINT, GLYPH_RULE);
	if (done >= total)
		canvas_printf(area, 0, 1, STYLE_PLAIN, "%s read; indexing", read.text);
	else
		canvas_printf(area, 0, 1, STYLE_PLAIN, "%d%% of %s", (int) (share * 100),
			      format_bytes((double) total).text);
}

static void
draw(const struct loader *loader, const struct terminal *terminal)
{
	const struct load_request *request = loader->request;
	struct canvas screen = begin_frame(terminal, !terminal->utf8);
	int left = MAX((screen.width - BAR_WIDTH) / 2, 0), top = MAX(screen.height / 2 - 2, 0);
	struct canvas area = canvas_part(&screen, left, top, BAR_WIDTH, 3);
	struct canvas bar = canvas_part(&area, 0, 1, BAR_WIDTH, 2);
	const char *path = request->paths[0];

	if (request->path_count > 1)
		canvas_printf(&area, 0, 0, STYLE_BOLD, "Loading %zu files", request->path_count);
	else if (strcmp(path, "-") == 0)
		canvas_printf(&area, 0, 0, STYLE_BOLD, "Loading standard input");
	else
		canvas_printf(&area, 0, 0, STYLE_BOLD, "Loading %s",
			      *base_name(path) ? base_name(path) : path);
	draw_progress(&bar, loader->progress.done, loader->progress.total);
	canvas_printf(&screen, 1, screen.height - 1, STYLE_PLAIN, "q quit");
	terminal_end_frame(-1, 0);
}

/* Acts on the keys that cannot wait for the trace. Returns false if one means quit. */
static bool
check_keys(struct terminal *terminal, struct input *input)
{
	bool typing = false; /* A q in a pattern or a command is only a letter. */
	struct key key;

	array_each (waiting, &input->keys) {
		if (key_is(waiting, "<C-c>") || (key_is(waiting, "q") && !typing))
			return false;
		if (key_is(waiting, "<Enter>") || key_is(waiting, "<Esc>"))
			typing = false;
		typing |= key_is(waiting, "/") || key_is(waiting, "&");
	}
	if (input_skip_to(input, "<C-z>")) {
		while (input_take(input, &key))
			;
		terminal_suspend(terminal);
	}
	return true;
}

static void
wait_or_quit(struct terminal *terminal, struct input *input, int watched, int64_t deadline)
{
	if (await_events(terminal, input, watched, deadline) && check_keys(terminal, input))
		return;
	terminal_close(terminal);
	_exit(EXIT_SUCCESS);
}

static void
load_behind_bar(struct loader *loader, struct terminal *terminal, struct input *input)
{
	pthread_t thread;

	loader->finished = false;
	if (!thread_start(&thread, load, loader)) {
		load(loader);
		return;
	}
	while (!loader->finished) {
		wait_or_quit(terminal, input, -1, clock_now() + PROGRESS_INTERVAL);
		if (!loader->finished)
			draw(loader, terminal);
	}
	pthread_join(thread, NULL);
}

static void
draw_waiting(const struct terminal *terminal, const struct error *why)
{
	struct canvas screen = begin_frame(terminal, !terminal->utf8);
	int top = MAX(screen.height / 2 - 2, 0);

	canvas_printf(&screen, 1, top, STYLE_BOLD, "Waiting for a trace to be written");
	canvas_printf(&screen, 1, top + 1, STYLE_PLAIN, "%s", why->message);
	canvas_printf(&screen, 1, screen.height - 1, STYLE_PLAIN, "q quit");
	terminal_end_frame(-1, 0);
}

/* A file that is written without pause, and is still no trace, must not be read without pause. */
static void
await_change(struct loader *loader, struct terminal *terminal, struct input *input,
	     const struct error *why)
{
	int64_t due = clock_now() + RETRY_INTERVAL;

	for (bool early; (early = clock_now() < due) || !follower_stirred(loader->follower);) {
		draw_waiting(terminal, why);
		wait_or_quit(terminal, input, early ? -1 : follower_descriptor(loader->follower),
			     early ? due : 0);
	}
}

struct trace *
load_on_screen(const struct load_request *request, struct follower *follower, int64_t window,
	       struct terminal *terminal, struct input *input, struct error *error)
{
	struct loader loader = { .request = request,
				 .follower = follower,
				 .window = window,
				 .wake = terminal->wake[1],
				 .error = error };
	struct error why = { 0 };

	draw(&loader, terminal);
	load_behind_bar(&loader, terminal, input);
	while (follower && !loader.trace) {
		why = error->message[0] ? *error : why;
		await_change(&loader, terminal, input, &why);
		load_behind_bar(&loader, terminal, input);
	}
	return loader.trace;
}
