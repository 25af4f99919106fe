/* Loads the input as a trace, and runs commands on it so that the analyses meet odd traces too.
 * TRAWL_FUZZ_FORMAT names the only format that is worth the commands. */
#include "fuzzing.h"

#include "analysis/options.h"
#include "formats/load.h"
#include "report/command.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct question {
	const char *command;
	struct command_options options;
	bool json;
} questions[] = {
	{ .command = "report" },
	{ .command = "info" },
	{ .command = "top", .json = true },
	{ .command = "tree", .options.invert = true },
	{ .command = "workers" },
	{ .command = "tasks" },
	{ .command = "poi", .json = true },
	{ .command = "explain" },
	{ .command = "spans" },
	{ .command = "events" },
	{ .command = "events", .json = true },
	{ .command = "export", .options.to = "folded" },
	{ .command = "export", .options.to = "svg" },
};

static void
ask(const struct question *question, const struct load_request *request, const struct trace *trace,
    FILE *out)
{
	const struct command *command = command_find(question->command);
	const struct selection_options options = { .settings = settings_default() };
	struct selection selection;
	struct error error;
	const struct report report = {
		.request = request,
		.trace = trace,
		.selection = &selection,
		.settings = &options.settings,
		.options = question->options,
		.output = { .stream = out, .json = question->json, .limit = 10 },
	};

	if (!selection_from_options(trace, &options, &selection, &error))
		abort();
	selection.idle = command->flags & COMMAND_COUNTS_IDLE;
	command->run(&report, &error);
	selection_free(&selection);
}

static void
examine(const char *path, FILE *out)
{
	const struct load_request request = { .paths = &path,
					      .path_count = 1,
					      .max_memory = UINT64_C(2) << 30 };
	const char *format = getenv("TRAWL_FUZZ_FORMAT");
	struct error error;
	struct trace *trace = load_trace(&request, NULL, &error);

	if (trace && (!format || strcmp(format, trace->format) == 0))
		for (size_t i = 0; i < COUNT_OF(questions); i++)
			ask(&questions[i], &request, trace, out);
	trace_release(trace);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int file = memfd_create("input", MFD_CLOEXEC);
	FILE *out = fopen("/dev/null", "we");
	char path[32];

	if (!out || file < 0 || write(file, bytes, size) != (ssize_t) size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	confine_to(path);
	examine(path, out);
	confine_to(NULL);
	fclose(out);
	close(file);
	return 0;
}
