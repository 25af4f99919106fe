#include "ui/explorer.h"

#include "analysis/options.h"
#include "base/clock.h"
#include "report/rows.h"
#include "ui/events.h"
#include "ui/frame.h"
#include "ui/loading.h"
#include "ui/script.h"

/* How long a frame waits for results just asked for, rather than show the old ones for an instant.
 */
#define GRACE (30 * MILLISECOND)

/* With TRAWL_TEST set, SETTLED is sent once all that came before PROBE is on the screen; also at
 * the start, and after being suspended. Tests wait for it rather than sleep. */
#define PROBE "<F20>"
#define SETTLED "\033]7777;settled\a"

enum {
	EXIT_PARTIAL = 3,
};

/* Feeds the shell until the keys run out, or it must wait. */
static void
take_keys(struct shell *shell, struct script *script, struct input *input, bool *probed)
{
	struct key key;

	for (bool ready; ((ready = shell_resume(shell)) || input_skip_to(input, "<C-c>")) &&
			 !shell->quitting;) {
		if (ready && script_step(script, shell))
			continue;
		if (!input_take(input, &key))
			break;
		if (key_is(&key, PROBE))
			*probed = true;
		else
			shell_key(shell, &key);
	}
}

static void
run(struct shell *shell, struct script *script, struct input *input)
{
	struct terminal *terminal = shell->terminal;
	bool testing = getenv("TRAWL_TEST"), probed = true;
	int64_t deadline, due = 0; /* When a frame that has been put off must be drawn. */

	do {
		take_keys(shell, script, input, &probed);
		if (shell->quitting)
			return;
		shell_settle(shell);
		const struct query *busy = layout_pending(&shell->layout, true);
		int64_t now = clock_now();

		if (!due)
			due = now + GRACE;
		deadline = due;
		if (busy && query_age(busy) < GRACE && now < due)
			continue;
		draw_frame(shell);
		due = 0;
		deadline = busy ? now + PROGRESS_INTERVAL : 0;
		if (testing && !busy && !shell->writing.query.pending &&
		    (probed || terminal->resumed)) {
			terminal_send(terminal, SETTLED);
			probed = terminal->resumed = false;
		}
	} while (await_events(terminal, input, deadline));
}

static int
report_failure(const struct error *error)
{
	print_notice("%s", error->message);
	return EXIT_FAILURE;
}

int
explore(const struct load_request *request, const struct selection_options *options)
{
	struct terminal terminal;
	struct selection selection;
	struct input input;
	struct error error;
	struct shell shell;
	struct script script = { .lines = options->commands.items,
				 .count = options->commands.count };

	if (!terminal_open(&terminal, &error))
		return report_failure(&error);
	input_init(&input);
	struct trace *trace = load_on_screen(request, &terminal, &input, &error);
	bool good = trace && selection_from_options(trace, options, &selection, &error);
	int status = good && trace->integrity == TRACE_PARTIAL ? EXIT_PARTIAL : EXIT_SUCCESS;

	if (good) {
		shell_init(&shell, &terminal, trace, &options->settings, &selection);
		shell.request = request;
		shell.loaded_range = shell.session.state.selection.range;
		shell.session.state.inverted = options->inverted;
		run(&shell, &script, &input);
		shell_free(&shell);
	}
	terminal_close(&terminal);
	input_free(&input);
	trace_release(trace);
	return good ? status : report_failure(&error);
}
