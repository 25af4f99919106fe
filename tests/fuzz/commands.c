/* `:` commands, one a line, completed and then run by an explorer that draws on /dev/null. Those
 * that reach outside it are only parsed. The first byte chooses the trace. */
#include "fuzzing.h"
#include "sample.h"

#include "ui/commands.h"
#include "ui/frame.h"
#include "ui/theme.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static struct terminal *
unseen_terminal(void)
{
	static struct terminal terminal = { .fd = -1, .width = 80, .height = 24, .utf8 = true };

	if (terminal.screen)
		return &terminal;
	terminal.stream = fopen("/dev/null", "r+");
	terminal.screen = newterm("xterm-256color", terminal.stream, terminal.stream);
	if (!terminal.screen || pipe2(terminal.wake, O_NONBLOCK) != 0)
		abort();
	theme_start();
	return &terminal;
}

static void
settle(struct shell *shell)
{
	while (!shell_resume(shell) || layout_pending(&shell->layout, true)) {
		poll(&(struct pollfd){ shell->terminal->wake[0], POLLIN, 0 }, 1, -1);
		terminal_catch_up(shell->terminal);
	}
	draw_frame(shell);
}

static bool
stays_inside(const char *line)
{
	char *words = copy_string(line);
	struct request request;
	struct error error;

	parse_command(words, &request, &error);
	free(words);
	return request.action == ACTION_MAP || !(action_info(request.action)->flags & BY_HAND);
}

static void
complete(struct shell *shell, const char *line)
{
	struct completions completions = { 0 };

	if (complete_command(shell, line, &completions) > strlen(line))
		abort();
	array_each (word, &completions.words)
		free(*word);
	array_free(&completions.words);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size == 0)
		return 0;

	struct trace *trace = sample_trace(bytes[0]);
	char *text = copy_bytes((const char *) bytes + 1, size - 1);
	struct selection selection = selection_everything();
	struct settings settings = settings_default();
	struct shell shell;

	shell_init(&shell, unseen_terminal(), trace, &settings, &selection);
	confine_to("");
	for (char *rest = text; rest && !shell.quitting;) {
		const char *line = strsep(&rest, "\n");

		settle(&shell);
		complete(&shell, line);
		if (stays_inside(line))
			shell_command(&shell, line);
	}
	settle(&shell);
	shell_free(&shell);
	confine_to(NULL);
	free(text);
	return 0;
}
