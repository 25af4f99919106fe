#include "config.h"

#include "arguments.h"
#include "base/budget.h"
#include "completion.h"
#include "formats/load.h"
#include "model/grouping.h"
#include "model/labels.h"
#include "ui/explorer.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

/* Exiting frees a large trace far sooner than we could, so only a leak checker waits for us. */
#ifdef __SANITIZE_ADDRESS__
#define CHECKS_FOR_LEAKS true
#elif defined(__has_feature)
#define CHECKS_FOR_LEAKS __has_feature(address_sanitizer)
#else
#define CHECKS_FOR_LEAKS false
#endif

enum status {
	STATUS_DONE,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_PARTIAL,
};

/* Only the character type: asking for everything fails if any one variable names a locale that
 * is not installed, which is the usual state of a server reached by SSH. */
static void
choose_locale(void)
{
	if (!setlocale(LC_CTYPE, ""))
		setlocale(LC_CTYPE, "C.UTF-8");
}

/* What one thread frees while loading, another must be able to reuse. */
static void
share_heap(void)
{
#if defined(HAVE_MALLOPT) && defined(M_ARENA_MAX)
	mallopt(M_ARENA_MAX, 1);
	/* Growing or shrinking the heap stalls every thread, so do it in large steps. */
	mallopt(M_TOP_PAD, 8 << 20);
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

static struct output
choose_output(const struct arguments *arguments, const struct command *command)
{
	struct output output = { .stream = stdout, .json = arguments->json };
	struct winsize size;

	if (arguments->limit != NONE)
		output.limit = (size_t) arguments->limit;
	else if (!output.json)
		output.limit = command->limit;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		output.width = size.ws_col;
	return output;
}

/* An export to a file must be left to clear up after itself. */
static void
stop_command(void *context)
{
	const struct report *report = context;
	struct error error;

	report->progress->cancelled = true;
	if (report->options.output)
		return;
	fail_over_budget(&error, report->request->max_memory);
	print_notice("%s", error.message);
	_exit(STATUS_FAILED);
}

static bool
answer(const struct arguments *arguments, const struct command *command,
       const struct load_request *request, const struct trace *trace, struct error *error)
{
	struct selection selection;
	struct report report = {
		.request = request,
		.trace = trace,
		.selection = &selection,
		.settings = &arguments->selection.settings,
		.options = arguments->options,
		.output = choose_output(arguments, command),
		.progress = &(struct progress){ 0 },
	};

	if (!selection_from_options(trace, &arguments->selection, &selection, error))
		return false;
	selection.idle |= (command->flags & COMMAND_COUNTS_IDLE) != 0;

	struct budget_guard *guard = budget_guard_start(request->max_memory, stop_command, &report);
	struct trace *grouped =
		selection.group ? trace_grouped(trace, label_key(trace, selection.group), NULL)
				: NULL;

	report.trace = grouped ? grouped : trace;

	bool answered = command->run(&report, error);

	if (budget_guard_finish(guard) && !answered)
		fail_over_budget(error, request->max_memory);
	trace_release(grouped);
	selection_free(&selection);
	return answered;
}

static int
run_command(const struct arguments *arguments, const struct command *command,
	    const struct load_request *request)
{
	struct error error;
	struct trace *trace = load_trace(request, NULL, &error);
	int status = STATUS_FAILED;

	if (trace) {
		if (!(command->flags & COMMAND_TELLS_NOTICES) || !isatty(STDOUT_FILENO))
			array_each (notice, &trace->notices)
				print_notice("%s", *notice);
		if (answer(arguments, command, request, trace, &error))
			status = trace->integrity == TRACE_PARTIAL ? STATUS_PARTIAL : STATUS_DONE;
	}
	if (status == STATUS_FAILED)
		print_notice("%s", error.message);
	if (CHECKS_FOR_LEAKS)
		trace_release(trace);
	return status;
}

static int
run(const struct arguments *arguments)
{
	const struct load_request request = {
		.paths = arguments->paths.items,
		.path_count = arguments->paths.count,
		.base = arguments->base,
		/* Two ranges may lie in any segments. */
		.range = arguments->selection.base_range ? NULL : arguments->selection.range,
		.time_style = arguments->selection.settings.time,
		.symfs = arguments->symfs,
		.skips_dwarf = arguments->selection.no_inline,
		.max_memory = arguments->max_memory ? arguments->max_memory : budget_default(),
		.has_default_memory = !arguments->max_memory,
	};

	array_each (mistake, &arguments->settings_file.mistakes)
		print_notice("%s", *mistake);
	if (!arguments->command && !arguments->json && isatty(STDOUT_FILENO))
		return explore(&request, &arguments->selection, &arguments->settings_file);

	/* A reader that has seen enough ends us quietly, even if our parent ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	return run_command(arguments,
			   arguments->command ? arguments->command : command_find("report"),
			   &request);
}

/* A write that failed at any time makes the whole run a failure. */
static bool
finish_output(void)
{
	errno = 0;
	/* A failed write empties the buffer, so it takes another to learn why. */
	if (ferror(stdout))
		putchar('\n');
	if (fflush(stdout) == 0 && !ferror(stdout))
		return true;
	print_notice("cannot write to standard output: %s", strerror(errno ? errno : EIO));
	return false;
}

int
main(int argc, char **argv)
{
	struct arguments arguments;
	struct error error;
	int status = STATUS_DONE;

	if (argc > 2 && strcmp(argv[1], "--complete") == 0) {
		print_completions(argv + 2, (size_t) argc - 2);
		return finish_output() ? STATUS_DONE : STATUS_FAILED;
	}
	share_heap();
	choose_locale();
	/* A file that outgrows its limit is a failed write, to be cleaned up like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if (!arguments_parse(&arguments, argc, argv, &error)) {
		print_notice("%s (see trawl --help)", error.message);
		status = STATUS_USAGE;
	} else if (arguments.help) {
		print_help(stdout);
	} else if (arguments.version) {
		puts(PACKAGE_STRING);
	} else {
		status = run(&arguments);
	}
	arguments_free(&arguments);
	return finish_output() ? status : STATUS_FAILED;
}
