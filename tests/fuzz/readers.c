/* Loads the input as a trace, and runs commands on it so that the analyses meet odd traces too.
 * TRAWL_FUZZ_FORMAT names the only format that is worth the commands. */
#include "fuzzing.h"

#include "analysis/options.h"
#include "formats/load.h"
#include "report/command.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct question {
	const char *command;
	struct command_options options;
	bool json;
};

static const struct question of_whole[] = {
	{ .command = "report" },
	{ .command = "info" },
	{ .command = "top", .json = true },
	{ .command = "tree", .options.invert = true },
	{ .command = "workers" },
	{ .command = "tasks" },
	{ .command = "poi", .json = true },
	{ .command = "explain" },
	{ .command = "explain", .options.nth = 3 },
	{ .command = "spans" },
	{ .command = "events" },
	{ .command = "events", .json = true },
	{ .command = "export", .options.to = "folded" },
	{ .command = "export", .options.to = "svg" },
	{ 0 },
};

static const struct question of_part[] = {
	{ .command = "report", .json = true },
	{ .command = "workers", .json = true },
	{ .command = "tree" },
	{ .command = "export", .options.to = "pprof" },
	{ 0 },
};

static void
ask(const struct question *questions, const struct load_request *request, const struct trace *trace,
    const char *metric)
{
	const struct selection_options options = { .range = request->range,
						   .metric = metric,
						   .settings = settings_default() };
	struct selection selection;
	struct error error;
	struct report report = {
		.request = request,
		.trace = trace,
		.selection = &selection,
		.settings = &options.settings,
		.output = { .stream = fopen("/dev/null", "we"), .limit = 10 },
	};

	selection_from_options(trace, &options, &selection, &error);
	for (const struct question *question = questions; question->command; question++) {
		const struct command *command = command_find(question->command);

		report.options = question->options;
		report.output.json = question->json;
		selection.idle = command->flags & COMMAND_COUNTS_IDLE;
		command->run(&report, &error);
	}
	selection_free(&selection);
	fclose(report.output.stream);
}

/* Loads the middle third as an excerpt, and compares its last metric with the whole file's. */
static void
examine_part(struct load_request request, const struct trace *whole)
{
	int64_t third = (whole->end - whole->start) / 3;
	struct error error;
	char range[64];

	snprintf(range, sizeof(range), "%" PRId64 "ns..%" PRId64 "ns", third, 2 * third);
	request.range = third > 0 ? range : NULL;
	request.most_rows = 1;
	request.base = request.paths[0];

	struct trace *trace = load_trace(&request, NULL, &error);

	if (trace)
		ask(of_part, &request, trace,
		    trace->metrics.count > 0 ? trace_text(trace, array_last(&trace->metrics)->name)
					     : NULL);
	trace_release(trace);
}

static void
examine(const char *path)
{
	const struct load_request request = { .paths = &path,
					      .path_count = 1,
					      .max_memory = UINT64_C(2) << 30 };
	const char *format = getenv("TRAWL_FUZZ_FORMAT");
	struct error error;
	struct trace *trace = load_trace(&request, NULL, &error);

	if (trace && (!format || strcmp(format, trace->format) == 0)) {
		ask(of_whole, &request, trace, NULL);
		examine_part(request, trace);
	}
	trace_release(trace);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int file = memfd_create("input", MFD_CLOEXEC);
	char path[32];

	if (file < 0 || write(file, bytes, size) != (ssize_t) size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	confine_to(path);
	examine(path);
	confine_to(NULL);
	close(file);
	return 0;
}
