#include "perf_writer.h"

#include "base/bytes.h"

#include <zstd.h>

enum {
	WORD = sizeof(uint64_t),
	ATTR_SIZE = PERF_ATTR_SIZE_VER5,
	NAME_SIZE = 64,
	COMPRESSED_PIECE = 37, /* So that records straddle the pieces. */
};

#define put_words(out, ...) \
	buffer_append(out, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

static uint64_t
pair(int64_t low, int64_t high)
{
	return (uint32_t) low | (uint64_t) high << 32;
}

static void
put_name(struct buffer *out, const char *name)
{
	char padded[NAME_SIZE] = { 0 };

	memcpy(padded, name, strlen(name) + 1);
	buffer_append(out, padded, sizeof(padded));
}

static void
put_buffer(struct buffer *out, struct buffer *from)
{
	buffer_append(out, buffer_text(from), from->size);
	buffer_free(from);
}

static void
put_record(struct buffer *out, uint32_t type, uint16_t misc, struct buffer *body)
{
	put_words(out, pair(type, misc | (int64_t) (body->size + WORD) << 16));
	put_buffer(out, body);
}

void
perf_add_event(struct perf_writer *writer, const char *name, uint64_t software_counter)
{
	writer->names[writer->event_count] = name;
	writer->attrs[writer->event_count++] = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = ATTR_SIZE,
		.config = software_counter,
		.sample_period = 1000,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.sample_id_all = true,
		.write_backward = writer->is_backward,
	};
}

void
perf_write_record(struct perf_writer *writer, uint32_t type, uint16_t misc, const void *body,
		  size_t size)
{
	struct buffer copy = { 0 };

	buffer_append(&copy, body, size);
	put_record(&writer->records, type, misc, &copy);
}

static void
write_with_trailer(struct perf_writer *writer, uint32_t type, uint16_t misc, int64_t time,
		   int32_t pid, struct buffer *body)
{
	put_words(body, pair(pid, pid), (uint64_t) time, time > 0);
	put_record(&writer->records, type, misc, body);
}

void
perf_write_mapping(struct perf_writer *writer, int64_t time, int32_t pid, uint64_t start,
		   uint64_t size, const char *path)
{
	struct buffer body = { 0 };

	put_words(&body, pair(pid, pid), start, size, 0, 0, 0, 0, 0);
	put_name(&body, path);
	write_with_trailer(writer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, time, pid, &body);
}

void
perf_write_name(struct perf_writer *writer, int64_t time, int32_t pid, const char *name,
		bool is_exec)
{
	struct buffer body = { 0 };

	put_words(&body, pair(pid, pid));
	put_name(&body, name);
	write_with_trailer(writer, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, time,
			   pid, &body);
}

void
perf_write_fork(struct perf_writer *writer, int64_t time, int32_t pid, int32_t parent)
{
	struct buffer body = { 0 };

	put_words(&body, pair(pid, parent), pair(pid, parent), (uint64_t) time);
	write_with_trailer(writer, PERF_RECORD_FORK, 0, time, parent, &body);
}

void
perf_write_lost(struct perf_writer *writer, int64_t time, uint64_t count)
{
	struct buffer body = { 0 };

	put_words(&body, 1, count);
	write_with_trailer(writer, PERF_RECORD_LOST, 0, time, 1, &body);
}

void
perf_write_chain(struct perf_writer *writer, size_t event, int64_t time, int32_t pid,
		 uint64_t period, const uint64_t *chain, size_t depth)
{
	struct buffer body = { 0 };

	put_words(&body, chain[0], pair(pid, pid), (uint64_t) time, event + 1, period, depth + 1,
		  PERF_CONTEXT_USER);
	buffer_append(&body, chain, depth * WORD);
	put_record(&writer->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body);
}

void
perf_end_round(struct perf_writer *writer)
{
	perf_write_record(writer, 68, 0, "", 0);
}

void
perf_compress(struct perf_writer *writer, uint32_t type)
{
	size_t room = ZSTD_compressBound(writer->records.size);
	char *packed = allocate(room, 1);
	size_t size = ZSTD_compress(packed, room, writer->records.bytes, writer->records.size, 1);

	buffer_free(&writer->records);
	for (size_t at = 0; at < size; at += COMPRESSED_PIECE) {
		size_t piece = MIN(COMPRESSED_PIECE, size - at);
		struct buffer body = { 0 };

		if (type == 83)
			put_words(&body, piece);
		buffer_append(&body, packed + at, piece);
		if (type == 83)
			buffer_append(&body, "\0\0\0\0\0\0\0", -piece % WORD);
		put_record(&writer->records, type, 0, &body);
	}
	free(packed);
}

static struct buffer
event_names(const struct perf_writer *writer)
{
	struct buffer out = { 0 };

	put_words(&out, pair((int64_t) writer->event_count, ATTR_SIZE));
	for (size_t i = 0; i < writer->event_count; i++) {
		buffer_append(&out, &writer->attrs[i], ATTR_SIZE);
		put_words(&out, pair(1, NAME_SIZE));
		put_name(&out, writer->names[i]);
		put_words(&out, i + 1);
	}
	return out;
}

static void
put_pipe_header(struct buffer *out, const struct perf_writer *writer)
{
	struct buffer body = { 0 }, names = event_names(writer);

	put_words(out, 16);
	for (size_t i = 0; i < writer->event_count; i++) {
		buffer_append(&body, &writer->attrs[i], ATTR_SIZE);
		put_words(&body, i + 1);
		put_record(out, 64, 0, &body);
	}
	put_words(&body, 12);
	put_buffer(&body, &names);
	put_record(out, 80, 0, &body);
}

static void
put_file_header(struct buffer *out, const struct perf_writer *writer, uint64_t data_size)
{
	uint64_t ids = 104, attrs = ids + writer->event_count * WORD, entry = ATTR_SIZE + 2 * WORD;
	uint64_t features = 1 << 12 | writer->is_directory << 24 | (writer->wall_offset != 0) << 29;

	put_words(out, 104, entry, attrs, entry * writer->event_count,
		  attrs + entry * writer->event_count, data_size, 0, 0, features, 0, 0, 0);
	for (size_t i = 0; i < writer->event_count; i++)
		put_words(out, i + 1);
	for (size_t i = 0; i < writer->event_count; i++) {
		buffer_append(out, &writer->attrs[i], ATTR_SIZE);
		put_words(out, ids + i * WORD, WORD);
	}
}

static void
put_features(struct buffer *out, const struct perf_writer *writer)
{
	struct buffer features[3] = { event_names(writer) };
	size_t count = 1;

	if (writer->is_directory)
		put_words(&features[count++], 1);
	if (writer->wall_offset)
		put_words(&features[count++], pair(1, 1), (uint64_t) writer->wall_offset + 5, 5);

	uint64_t offset = out->size + count * 2 * WORD;

	for (size_t i = 0; i < count; offset += features[i++].size)
		put_words(out, offset, features[i].size);
	for (size_t i = 0; i < count; i++)
		put_buffer(out, &features[i]);
}

struct buffer
perf_finish(struct perf_writer *writer, enum perf_mode mode)
{
	struct buffer out = { 0 };

	buffer_add(&out, "PERFILE2");
	if (mode == PERF_PIPE)
		put_pipe_header(&out, writer);
	else
		put_file_header(&out, writer, mode == PERF_FILE ? writer->records.size : 0);
	put_buffer(&out, &writer->records);
	if (mode == PERF_FILE)
		put_features(&out, writer);
	return out;
}
