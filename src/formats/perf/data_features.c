#include "formats/perf/recording.h"

enum {
	BUILD_ID_SIZE = 20,
	BUILD_ID_ROOM = 24,
	BUILD_ID_HAS_SIZE = 1 << 15, /* In an entry's misc. */
};

/* Named as `perf report --header` names them. */
static const char *const text_features[] = {
	[FEATURE_KERNEL_RELEASE] = "os release",
	[FEATURE_PERF_VERSION] = "perf version",
	[FEATURE_ARCHITECTURE] = "arch",
	[FEATURE_CPU_MODEL] = "cpudesc",
};

static string_id
unpack_string(struct unpacker *from, struct strings *strings)
{
	uint32_t size = unpack_u32(from);

	return unpack_text(from, size, strings);
}

static void
add_property(struct part *part, const char *key, string_id value)
{
	if (value)
		part_add_property(part, strings_add(&part->strings, key), value);
}

void
add_build_id(struct recording *recording, string_id path, const uint8_t *id, size_t size)
{
	struct part *part = recording->part;
	struct buffer text = { 0 };

	for (size_t i = 0; i < MIN(size, BUILD_ID_SIZE); i++)
		buffer_printf(&text, "%02x", id[i]);
	array_push(&part->build_ids,
		   (struct property){ path, strings_add(&part->strings, buffer_text(&text)) });
	buffer_free(&text);
}

/* An old perf gave no size, and padded the shorter kinds of id with zeros. */
static size_t
guess_id_size(const uint8_t *id)
{
	size_t size = BUILD_ID_SIZE;

	while (size > 0 && load_u32(id + size - sizeof(uint32_t)) == 0)
		size -= sizeof(uint32_t);
	return size;
}

void
read_build_ids(struct recording *recording, struct unpacker entries)
{
	const size_t fixed = RECORD_HEADER_SIZE + sizeof(int32_t) + BUILD_ID_ROOM;

	for (const uint8_t *entry; (entry = unpack(&entries, 1, fixed));) {
		const uint8_t *id = entries.at - BUILD_ID_ROOM;
		uint16_t misc = load_u16(entry + 4);
		string_id path = unpack_text(&entries, load_u16(entry + 6) - fixed,
					     &recording->part->strings);

		if (path)
			add_build_id(recording, path, id,
				     misc & BUILD_ID_HAS_SIZE ? id[BUILD_ID_SIZE]
							      : guess_id_size(id));
	}
}

static void
read_command_line(struct part *part, struct unpacker from)
{
	struct buffer line = { 0 };

	for (uint32_t count = unpack_u32(&from); count > 0 && !from.is_short; count--)
		buffer_printf(&line, "%s%s", line.size > 0 ? " " : "",
			      strings_text(&part->strings, unpack_string(&from, &part->strings)));
	add_property(part, "cmdline", strings_add(&part->strings, buffer_text(&line)));
	buffer_free(&line);
}

static void
read_cpu_counts(struct part *part, struct unpacker from)
{
	unpack_u32(&from);

	char *online = format_string("%u", unpack_u32(&from));

	add_property(part, "nrcpus online", strings_add(&part->strings, online));
	free(online);
}

static void
read_event_names(struct recording *recording, struct unpacker from)
{
	uint32_t count = unpack_u32(&from), attr_size = unpack_u32(&from);

	for (size_t i = 0; i < MIN(count, recording->events.count); i++) {
		unpack(&from, attr_size, 1);

		uint32_t ids = unpack_u32(&from);

		recording->events.items[i].name = unpack_string(&from, &recording->part->strings);
		unpack(&from, ids, sizeof(uint64_t));
	}
}

static void
read_clock(struct part *part, struct unpacker from)
{
	unpack(&from, 2, sizeof(uint32_t)); /* The version, and which clock. */

	uint64_t wall_time = unpack_u64(&from), time = unpack_u64(&from);

	if (!from.is_short && time < TIME_LIMIT)
		part_add_anchor(part, (int64_t) time, (int64_t) wall_time);
}

void
read_feature(struct recording *recording, uint64_t number, struct unpacker bytes)
{
	struct part *part = recording->part;

	switch (number) {
	case FEATURE_TRACING_DATA:
		buffer_truncate(&recording->tracing_data, 0);
		buffer_append(&recording->tracing_data, bytes.at, (size_t) (bytes.end - bytes.at));
		break;
	case FEATURE_BUILD_IDS:
		read_build_ids(recording, bytes);
		break;
	case FEATURE_HOSTNAME:
		part->host = unpack_string(&bytes, &part->strings);
		add_property(part, "hostname", part->host);
		break;
	case FEATURE_CPU_COUNTS:
		read_cpu_counts(part, bytes);
		break;
	case FEATURE_COMMAND_LINE:
		read_command_line(part, bytes);
		break;
	case FEATURE_EVENT_NAMES:
		read_event_names(recording, bytes);
		break;
	case FEATURE_CLOCK:
		read_clock(part, bytes);
		break;
	default:
		if (number < COUNT_OF(text_features) && text_features[number])
			add_property(part, text_features[number],
				     unpack_string(&bytes, &part->strings));
	}
}
