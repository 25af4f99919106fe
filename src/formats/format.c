#include "formats/format.h"

#include "base/buffer.h"
#include "formats/chrome/chrome.h"
#include "formats/dial9/dial9.h"
#include "formats/firefox/firefox.h"
#include "formats/folded.h"
#include "formats/json_format.h"
#include "formats/perf/data.h"
#include "formats/perf/script.h"
#include "formats/pprof/pprof.h"
#include "formats/speedscope.h"
#include "formats/v8/v8.h"

/* In the order in which they are tried: those with a magic number first. */
static const struct format *const formats[] = {
	&dial9_format,      &perf_data_format,  &v8_log_format,      &firefox_format,
	&gecko_format,      &cpuprofile_format, &heapprofile_format, &trace_events_format,
	&speedscope_format, &pprof_format,      &perf_script_format, &folded_format,
};

/* Files that are easily mistaken for ones that trawl reads. */
static const struct {
	const char *magic, *explanation;
} strangers[] = {
	{ "TOKIOTRC",
	  "this is the TOKIOTRC format of dial9 0.1; record again with dial9 0.2 or later" },
	{ "2ELIFREP", "this perf.data is big-endian; open the output of `perf script` instead" },
	{ "PERFFILE",
	  "this perf.data is from before Linux 3.4; open the output of `perf script` instead" },
};

const struct format *
recognise_format(const uint8_t *bytes, size_t size, struct error *error)
{
	struct buffer names = { 0 };

	for (size_t i = 0; i < COUNT_OF(strangers); i++) {
		size_t length = strlen(strangers[i].magic);

		if (size >= length && memcmp(bytes, strangers[i].magic, length) == 0) {
			fail(error, "%s", strangers[i].explanation);
			return NULL;
		}
	}
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (formats[i]->recognise && !looks_like_json(bytes, size) &&
		    formats[i]->recognise(bytes, size))
			return formats[i];
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		buffer_printf(&names, "%s%s", i > 0 ? ", " : "", formats[i]->name);
	fail(error, "unknown format (trawl reads %s)", buffer_text(&names));
	buffer_free(&names);
	return NULL;
}

const struct format *
recognise_input(struct input *input, struct error *error)
{
	if (looks_like_json(input->at, input_size(input)))
		return recognise_json(input, formats, COUNT_OF(formats), error);
	return recognise_format(input->at, input_size(input), error);
}
