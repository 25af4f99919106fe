#include "formats/perf/recording.h"
#include "io/expansion.h"

#include <inttypes.h>
#include <zstd.h>

/* The types of record that perf adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_PADDED = 83,
};

enum {
	UPDATE_NAME = 2,
	INFLATED_ROOM = 256 << 10, /* Enough for the longest record, several times. */
};

/* All the compressed records of a file are one stream, which is cut with no regard for the records
 * within it. */
struct inflater {
	ZSTD_DStream *stream;
	ZSTD_outBuffer out;
	struct expansion expansion;
};

static size_t
record_size(const uint8_t *bytes)
{
	return load_u16(bytes + 6);
}

static struct unpacker
record_body(const uint8_t *bytes)
{
	return (struct unpacker){ bytes + RECORD_HEADER_SIZE, bytes + record_size(bytes), false };
}

/* This and the next few return NULL, or what is wrong with the record. */
static const char *
check_header(const uint8_t *bytes)
{
	if (record_size(bytes) < RECORD_HEADER_SIZE)
		return "its size is impossible";
	return load_u32(bytes) == 0 || load_u32(bytes) >= RECORD_TYPES ? "its type is impossible"
								       : NULL;
}

static const char *
take_kernel_record(struct recording *recording, const uint8_t *bytes)
{
	struct record record;
	struct sample_parts parts;
	const char *fault = decode_record(recording, bytes, &record);

	if (fault)
		return fault;
	if (record.type == PERF_RECORD_SAMPLE) {
		if (!decode_sample_parts(&record, &parts))
			return "the sample's contents overrun it";
		record.chain_key = hash_chain(&parts);
	}
	if (recording->is_backward)
		count_in_ring(recording, &record, record_size(bytes));
	queue_record(recording, bytes, record_size(bytes), &record);
	return NULL;
}

static const char *
take_attr(struct recording *recording, struct unpacker body)
{
	struct unpacker ids = body;

	unpack_u32(&body);

	uint32_t size = unpack_u32(&body);
	const uint8_t *attr = unpack(&ids, size, 1);

	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return "it describes no event";
	add_recorded_event(recording, (struct unpacker){ attr, ids.at, false }, ids);
	return NULL;
}

static void
update_event(struct recording *recording, struct unpacker body)
{
	uint64_t kind = unpack_u64(&body);
	struct recorded_event *event = event_with_id(recording, unpack_u64(&body));

	if (event && kind == UPDATE_NAME)
		event->name = unpack_text(&body, (size_t) (body.end - body.at),
					  &recording->part->strings);
}

static const char *
take_record(struct recording *recording, const uint8_t *bytes)
{
	struct unpacker body = record_body(bytes);
	uint32_t type = load_u32(bytes);

	if (type < RECORD_ATTR)
		return take_kernel_record(recording, bytes);
	if (type == RECORD_ATTR)
		return take_attr(recording, body);
	if (type == RECORD_FINISHED_ROUND) {
		end_round(recording);
	} else if (type == RECORD_BUILD_ID) {
		read_build_ids(recording, (struct unpacker){ bytes, body.end, false });
	} else if (type == RECORD_EVENT_UPDATE) {
		update_event(recording, body);
	} else if (type == RECORD_FEATURE) {
		uint64_t number = unpack_u64(&body);

		read_feature(recording, number, body);
	}
	return NULL;
}

/* Takes the records that are whole, and moves what is left to the front. */
static const char *
take_inflated(struct recording *recording, ZSTD_outBuffer *out)
{
	const uint8_t *at = out->dst, *end = at + out->pos;

	for (; end - at >= RECORD_HEADER_SIZE; at += record_size(at)) {
		const char *fault = check_header(at);

		if (!fault && record_size(at) > (size_t) (end - at))
			break;
		if (fault || (fault = take_record(recording, at)))
			return fault;
	}
	out->pos = (size_t) (end - at);
	memmove(out->dst, at, out->pos);
	return NULL;
}

static const char *
take_compressed(struct recording *recording, struct inflater *inflater, struct input *input)
{
	const uint8_t *bytes = input->at;
	struct unpacker body = record_body(bytes);
	uint64_t size = load_u32(bytes) == RECORD_COMPRESSED ? (size_t) (body.end - body.at)
							     : unpack_u64(&body);
	ZSTD_inBuffer in = { unpack(&body, size, 1), size, 0 };
	const char *fault = in.src ? NULL : "its compressed data overrun it";

	if (!inflater->stream) {
		inflater->stream = ZSTD_createDStream();
		inflater->out = (ZSTD_outBuffer){ allocate(INFLATED_ROOM, 1), INFLATED_ROOM, 0 };
	}
	for (bool was_full = false; !fault && (in.pos < in.size || was_full);) {
		size_t kept = inflater->out.pos;

		if (ZSTD_isError(ZSTD_decompressStream(inflater->stream, &inflater->out, &in)))
			return "it cannot be decompressed";
		was_full = inflater->out.pos == inflater->out.size;
		if (expands_beyond(&inflater->expansion, inflater->out.pos - kept,
				   input_offset(input) + in.pos, EXPANSION_LIMIT))
			return "it looks like a decompression bomb";
		if (was_full && input_check_memory(input) >= input->stop_at)
			return "memory is short";
		fault = take_inflated(recording, &inflater->out);
	}
	return fault;
}

bool
skip_to_offset(struct input *input, uint64_t offset)
{
	while (input->end_offset < offset) {
		input->at = input->end;
		if (!input_more(input))
			return false;
	}
	input->at = input->end - (input->end_offset - offset);
	return true;
}

/* Steps over a record and the data that two types have after them, uncounted in their size. Returns
 * false if the input ends first. */
static bool
pass_record(struct recording *recording, struct input *input)
{
	struct unpacker body = record_body(input->at);
	uint32_t type = load_u32(input->at);

	input->at = body.end;
	if (type == RECORD_AUXTRACE) {
		uint64_t size = unpack_u64(&body);

		return size < INT64_MAX && skip_to_offset(input, input_offset(input) + size);
	}
	if (type == RECORD_TRACING_DATA) {
		uint32_t size = unpack_u32(&body);

		if (!input_want(input, size))
			return false;
		read_feature(recording, FEATURE_TRACING_DATA,
			     (struct unpacker){ input->at, input->at + size, false });
		input->at += size;
	}
	return true;
}

static inline bool
has_bytes(struct input *input, size_t size)
{
	return input_size(input) >= size || input_want(input, size);
}

/* With 2>&1, perf's farewell follows the last record in a pipe. */
static bool
is_farewell(const struct input *input)
{
	return memcmp(input->at, "[ perf r", RECORD_HEADER_SIZE) == 0;
}

static bool
note_cut(struct recording *recording, uint64_t offset)
{
	part_note(recording->part, TRACE_CUT, "the records break off at byte %" PRIu64, offset);
	return true;
}

static bool
read_each(struct recording *recording, struct inflater *inflater, struct input *input, uint64_t end,
	  struct error *error)
{
	for (uint64_t offset; (offset = input_offset(input)) < end;) {
		if (!has_bytes(input, RECORD_HEADER_SIZE))
			return (end == UINT64_MAX && input_size(input) == 0) ||
			       note_cut(recording, offset);
		if (is_farewell(input))
			return true;

		uint32_t type = load_u32(input->at);
		const char *fault = check_header(input->at);

		if (!fault && record_size(input->at) > end - offset)
			fault = "it runs past the end of the records";
		if (!fault && !has_bytes(input, record_size(input->at)))
			return note_cut(recording, offset);
		if (!fault)
			fault = type == RECORD_COMPRESSED || type == RECORD_COMPRESSED_PADDED
					? take_compressed(recording, inflater, input)
					: take_record(recording, input->at);
		if (fault)
			return fail(error, "the record at byte %" PRIu64 " is damaged: %s", offset,
				    fault);
		if (!pass_record(recording, input))
			return note_cut(recording, offset);
	}
	return true;
}

bool
read_records(struct recording *recording, struct input *input, uint64_t end, struct error *error)
{
	struct inflater inflater = { 0 };
	bool read = read_each(recording, &inflater, input, end, error);

	ZSTD_freeDStream(inflater.stream);
	free(inflater.out.dst);
	return read;
}
