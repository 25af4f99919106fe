/* A command line, one word a line, as far as the selection that it makes. No command is run. The
 * first byte chooses the trace. */
#include "fuzzing.h"
#include "sample.h"

#include "arguments.h"

#include <getopt.h>

/* A link to a view relies on this. */
static void
check_rereading(const struct trace *trace, const struct transform *transform)
{
	struct buffer text = { 0 }, again = { 0 };
	struct transform reread;
	struct error error;

	transform_write(&text, transform);
	if (!transform_parse(buffer_text(&text), trace, &reread, &error))
		abort();
	transform_write(&again, &reread);
	if (strcmp(buffer_text(&text), buffer_text(&again)) != 0)
		abort();
	transform_free(&reread);
	buffer_free(&text);
	buffer_free(&again);
}

static void
select_in(const struct trace *trace, const struct selection_options *options)
{
	struct selection selection;
	struct error error;

	if (!selection_from_options(trace, options, &selection, &error))
		return;
	array_each (transform, &selection.transforms)
		check_rereading(trace, transform);
	selection_free(&selection);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size == 0)
		return 0;

	char *text = copy_bytes((const char *) bytes + 1, size - 1), program[] = "trawl";
	ARRAY(char *) words = { 0 };
	struct arguments arguments;
	struct error error;

	array_push(&words, program);
	for (char *rest = text; rest;)
		array_push(&words, strsep(&rest, "\n"));
	array_push(&words, NULL);
	optind = 0;
	getopt_long(1, words.items, "-", NULL, NULL); /* It forgets the last input. */
	if (arguments_parse(&arguments, (int) words.count - 1, words.items, &error))
		select_in(sample_trace(bytes[0]), &arguments.selection);
	arguments_free(&arguments);
	array_free(&words);
	free(text);
	return 0;
}
