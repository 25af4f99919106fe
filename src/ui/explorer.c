#include "ui/explorer.h"

#include "analysis/options.h"
#include "base/clock.h"
#include "report/rows.h"
#include "ui/choosing.h"
#include "ui/events.h"
#include "ui/follow.h"
#include "ui/frame.h"
#include "ui/loading.h"
#include "ui/script.h"
#include "ui/settings_file.h"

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

/* Feeds the shell until the keys run out, or it must wait. Returns whether anything was done. */
static bool
take_keys(struct shell *shell, struct script *script, struct input *input, bool *probed)
{
	bool has_acted = shell->held.action != ACTION_NONE;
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
		has_acted = true;
	}
	return has_acted;
}

static void
run(struct shell *shell, struct script *script, struct follow *follow, struct input *input)
{
	struct terminal *terminal = shell->terminal;
	bool testing = getenv("TRAWL_TEST"), probed = true;
	int64_t deadline, due = 0; /* When a frame that has been put off must be drawn. */

	do {
		bool has_acted = take_keys(shell, script, input, &probed);

		if (shell->quitting)
			return;
		shell_settle(shell);
		follow_update(follow, shell, has_acted, testing && probed);
		const struct query *busy = layout_pending(&shell->layout, true);
		int64_t now = clock_now();

		if (!due)
			due = now + GRACE;
		deadline = due;
		if (busy && query_age(busy) < GRACE && now < due)
			continue;
		draw_frame(shell);
		due = 0;
		deadline = busy ? now + PROGRESS_INTERVAL : follow_deadline(follow);
		if (testing && !busy && !follow_is_busy(follow, shell) &&
		    !shell->writing.query.pending && (probed || terminal->resumed)) {
			terminal_send(terminal, SETTLED);
			probed = terminal->resumed = false;
		}
	} while (await_events(terminal, input, follow_descriptor(follow), deadline));
}

static int
report_failure(const struct error *error)
{
	print_notice("%s", error->message);
	return EXIT_FAILURE;
}

/* Returns the exit status, which is EXIT_FAILURE if there is a message. */
static int
load_and_run(const struct load_request *request, const struct selection_options *options,
	     const struct settings_file *file, struct terminal *terminal, struct input *input,
	     struct error *error)
{
	struct follower *follower = NULL;
	struct selection selection;
	struct shell shell;
	struct script script = { .lines = options->commands.items,
				 .count = options->commands.count };

	if (options->follow && !(follower = follower_new(request, NULL, error)))
		return EXIT_FAILURE;

	struct trace *trace = load_on_screen(request, follower, options->settings.follow_window,
					     terminal, input, error);

	if (!trace || !selection_from_options(trace, options, &selection, error)) {
		trace_release(trace);
		follower_free(follower);
		return EXIT_FAILURE;
	}

	int status = trace->integrity == TRACE_PARTIAL ? EXIT_PARTIAL : EXIT_SUCCESS;

	trace_confine(trace);
	shell_init(&shell, terminal, trace, &options->settings, &selection);
	trace_release(trace);
	shell.request = request;
	queries_fit_budget(shell.session.queries, request->max_memory);
	shell.loaded_range = shell.session.state.selection.range;
	shell.session.state.inverted = options->inverted;
	shell.session.ascii |= options->ascii;
	terminal_set_mouse(terminal, options->mouse);
	settings_file_apply(file, &shell);

	struct follow *follow = follow_new(&shell, request, follower);

	run(&shell, &script, follow, input);
	follow_free(follow);
	shell_free(&shell);
	return status;
}

int
explore(const struct load_request *request, const struct selection_options *options,
	const struct settings_file *file)
{
	struct load_request chosen = *request;
	struct terminal terminal;
	struct input input;
	struct error error;
	char *folder = NULL;
	int status = EXIT_SUCCESS;

	if (!terminal_open(&terminal, &error))
		return report_failure(&error);
	input_init(&input);
	if (request->path_count > 1 ||
	    choose_folder(request->paths[0], &terminal, &input, &folder)) {
		if (folder)
			chosen.paths = (const char *const *) &folder;
		status = load_and_run(&chosen, options, file, &terminal, &input, &error);
	}
	terminal_close(&terminal);
	input_free(&input);
	free(folder);
	return status == EXIT_FAILURE ? report_failure(&error) : status;
}
