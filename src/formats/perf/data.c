#include "formats/perf/data.h"

#include "base/text.h"
#include "formats/perf/recording.h"
#include "io/regular.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "PERFILE2"

enum {
	MAGIC_SIZE = 8,
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	FEATURE_COUNT = 256,
};

struct section {
	uint64_t offset, size;
};

struct file_header {
	uint64_t attr_size;
	struct section attrs, data;
	uint8_t features[FEATURE_COUNT / 8];
};

static bool
recognise(const uint8_t *bytes, size_t size)
{
	return size >= MAGIC_SIZE && memcmp(bytes, MAGIC, MAGIC_SIZE) == 0;
}

static struct section
unpack_section(struct unpacker *from)
{
	uint64_t offset = unpack_u64(from);

	return (struct section){ offset, unpack_u64(from) };
}

/* The bytes of a section, if the window holds them all. */
static struct unpacker
in_window(const struct input *input, struct section section)
{
	struct unpacker window = { input->at, input->end, false };
	const uint8_t *bytes = NULL;

	if (section.offset >= input_offset(input) &&
	    unpack(&window, section.offset - input_offset(input), 1))
		bytes = unpack(&window, section.size, 1);
	return bytes ? (struct unpacker){ bytes, window.at, false }
		     : (struct unpacker){ input->end, input->end, true };
}

static struct file_header
unpack_header(const uint8_t *bytes)
{
	struct unpacker from = { bytes + PIPE_HEADER_SIZE, bytes + FILE_HEADER_SIZE, false };
	struct file_header header = { .attr_size = unpack_u64(&from) };

	header.attrs = unpack_section(&from);
	header.data = unpack_section(&from);
	memcpy(header.features, from.end - sizeof(header.features), sizeof(header.features));
	return header;
}

static bool
has_feature(const struct file_header *header, unsigned number)
{
	return header->features[number / 8] >> number % 8 & 1;
}

static bool
read_attrs(struct recording *recording, const struct file_header *header, struct error *error)
{
	struct input *input = &recording->reading->input;
	uint64_t size = header->attr_size;

	if (size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || header->attrs.size < size ||
	    header->data.offset < FILE_HEADER_SIZE || header->data.offset > INT32_MAX ||
	    header->data.size > INT64_MAX)
		return fail(error, "the header is damaged");
	if (!input_want(input, header->data.offset))
		return fail(error, "the file ends at byte %" PRIu64 ", before its first record",
			    input->end_offset);

	struct unpacker entries = in_window(input, header->attrs);

	for (const uint8_t *attr; (attr = unpack(&entries, 1, size));) {
		struct unpacker place = { entries.at - SECTION_SIZE, entries.at, false };
		struct unpacker fields = { attr, place.at, false };

		add_recorded_event(recording, fields, in_window(input, unpack_section(&place)));
	}
	return recording->events.count > 0 || fail(error, "the header's list of events is damaged");
}

/* Reads the rest of the input into its window. Returns false if a feature is not there. */
static bool
read_feature_table(struct recording *recording, const struct file_header *header,
		   struct input *input)
{
	struct section entry = { header->data.offset + header->data.size, SECTION_SIZE };
	bool is_whole = true;

	input_want(input, SIZE_MAX);
	for (unsigned number = 0; number < FEATURE_COUNT; number++) {
		if (!has_feature(header, number))
			continue;

		struct unpacker place = in_window(input, entry);
		struct unpacker bytes = in_window(input, unpack_section(&place));

		if (place.is_short || bytes.is_short)
			is_whole = false;
		else
			read_feature(recording, number, bytes);
		entry.offset += SECTION_SIZE;
	}
	return is_whole;
}

static bool
is_uncompressed(const char *path)
{
	int descriptor = open_regular(path, &(struct error){ 0 });
	uint8_t magic[MAGIC_SIZE];
	bool is_plain = descriptor >= 0 && read(descriptor, magic, MAGIC_SIZE) == MAGIC_SIZE &&
			recognise(magic, MAGIC_SIZE);

	if (descriptor >= 0)
		close(descriptor);
	return is_plain;
}

/* The features follow the records, which cannot be understood without them. So a file is opened a
 * second time, and what a pipe brings is held in memory. */
static bool
read_features(struct recording *recording, const struct file_header *header)
{
	struct reading *reading = recording->reading;
	uint64_t start = header->data.offset + header->data.size;
	struct stretch stretch = WHOLE_REGULAR_FILE;
	struct stat status;
	struct input tail;

	if (strcmp(reading->path, "-") == 0 || stat(reading->path, &status) != 0 ||
	    !S_ISREG(status.st_mode))
		return read_feature_table(recording, header, &reading->input);
	if (is_uncompressed(reading->path))
		stretch = (struct stretch){ start, MAX(start, (uint64_t) status.st_size), true };
	if (!input_open(&tail, reading->path, stretch, reading->request->max_memory, NULL,
			&(struct error){ 0 }))
		return false;

	bool is_whole =
		skip_to_offset(&tail, start) && read_feature_table(recording, header, &tail);

	input_close(&tail);
	return is_whole;
}

static bool
read_sibling(struct recording *recording, const char *path, struct error *error)
{
	struct reading *reading = recording->reading;
	struct input input;

	if (!input_open(&input, path, WHOLE_REGULAR_FILE, reading->request->max_memory, NULL,
			error))
		return false;

	bool read = read_records(recording, &input, UINT64_MAX, error);

	if (input.ending == SOURCE_FAILED)
		read = fail(error, "%s", input.why.message);
	reading->input.pressure = MAX(reading->input.pressure, input.pressure);
	input_close(&input);
	return read;
}

/* With --threads, each of the recorder's threads writes its records to a numbered file. */
static bool
read_siblings(struct recording *recording, struct error *error)
{
	bool read = true, exists = true;

	for (unsigned number = 0; read && exists; number++) {
		char *path = format_string("%s.%u", recording->reading->path, number);

		exists = access(path, F_OK) == 0;
		if (exists && !read_sibling(recording, path, error))
			read = fail(error, "%s: %s", base_name(path), error->message);
		else if (!exists && number == 0)
			read = fail(error, "its samples are in %s, which is missing", path);
		free(path);
	}
	return read;
}

static bool
read_file(struct recording *recording, struct error *error)
{
	struct input *input = &recording->reading->input;
	struct file_header header = unpack_header(input->at);
	bool is_finished = header.data.size > 0;

	if (!read_attrs(recording, &header, error))
		return false;
	recording->is_directory = has_feature(&header, FEATURE_DIRECTORY);
	if (!is_finished)
		part_note(recording->part, TRACE_CUT,
			  "perf was killed or is still recording, so build ids and tracepoint "
			  "formats are missing");
	else if (!read_features(recording, &header))
		part_note(recording->part, TRACE_CUT,
			  "the end of the file is missing or damaged, and with it build ids and "
			  "tracepoint formats");
	skip_to_offset(input, header.data.offset);
	return read_records(recording, input,
			    is_finished ? header.data.offset + header.data.size : UINT64_MAX,
			    error) &&
	       (!recording->is_directory || read_siblings(recording, error));
}

static bool
read_either_mode(struct recording *recording, struct error *error)
{
	struct input *input = &recording->reading->input;

	if (input_want(input, PIPE_HEADER_SIZE) &&
	    load_u64(input->at + MAGIC_SIZE) == PIPE_HEADER_SIZE) {
		input->at += PIPE_HEADER_SIZE;
		return read_records(recording, input, UINT64_MAX, error);
	}
	if (!input_want(input, FILE_HEADER_SIZE))
		return fail(error, "the file ends at byte %" PRIu64 ", within its header",
			    input->end_offset);
	return read_file(recording, error);
}

static bool
read_recording(struct reading *reading, struct error *error)
{
	struct recording recording = { .reading = reading,
				       .part = reading->part,
				       .queue = record_queue_new(),
				       .chains = chain_cache_new() };

	recording.unwinder = unwinder_new(&recording);

	bool read = read_either_mode(&recording, error);

	drain_queue(&recording);
	end_replay(&recording);
	record_queue_free(recording.queue);
	chain_cache_free(recording.chains);
	unwinder_free(recording.unwinder);
	free_processes(&recording);
	array_free(&recording.events);
	map_free(&recording.event_numbers);
	array_free(&recording.rings);
	map_free(&recording.last_counts);
	map_free(&recording.last_switches);
	buffer_free(&recording.tracing_data);
	return read;
}

const struct format perf_data_format = {
	.name = "perf-data",
	.can_be_sifted = true,
	.recognise = recognise,
	.read = read_recording,
	.has_segments = true,
};
