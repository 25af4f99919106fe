/* The recorder's key and value pairs, a few of which say how to read the rest. */
#include "formats/dial9/reader.h"

#include "base/text.h"

#define YEAR_2020 (INT64_C(1577836800) * SECOND)

static void
name_runtime(struct part *part, const char *name, const char *workers)
{
	for (char *end;; workers = end + 1) {
		int64_t id = strtoll(workers, &end, 10);

		if (end == workers || (*end && *end != ','))
			return;

		uint32_t track = part_track(part, (struct track_key){ TRACK_WORKER, 0, id });

		part->tracks.items[track].group = strings_add(&part->strings, name);
		if (!*end)
			return;
	}
}

static void
read_pair(void *context, string_id key_id, string_id value_id)
{
	struct reader *reader = context;
	struct part *part = reader->part;
	const char *key = strings_text(&part->strings, key_id);
	const char *value = strings_text(&part->strings, value_id);
	int64_t amount = strtoll(value, NULL, 10);

	if (strcmp(key, "boot_id") == 0) {
		reader->other_run = part->run && part->run != value_id;
		if (reader->other_run)
			return;
		part->run = value_id;
	} else if (strcmp(key, "segment.complete") == 0) {
		part->undrained = strcmp(value, "true") != 0;
		return;
	} else if (strcmp(key, "cpu.profile.frequency_hz") == 0 && amount > 0) {
		dial9_set_frequency(reader, amount);
	} else if (strcmp(key, "memory.sample_rate_bytes") == 0 && amount > 0) {
		dial9_set_sample_bytes(reader, MIN(amount, INT32_MAX));
	} else if (starts_with(key, "runtime.")) {
		name_runtime(part, key + strlen("runtime."), value);
	}
	part_add_property(part, key_id, value_id);
}

void
dial9_metadata_read(struct reader *reader)
{
	if (reader->epoch == NONE && reader->wire.time >= YEAR_2020)
		reader->epoch = reader->wire.time;
	wire_each_pair(&reader->wire, reader->meaning->slots[SLOT_ENTRIES], read_pair, reader);
}

/* Before clock events, metadata was stamped with the wall time of roughly the first event. */
void
dial9_metadata_end(struct reader *reader)
{
	struct part *part = reader->part;

	if (part->anchors.count == 0 && reader->epoch != NONE && part->start <= part->end)
		part_add_anchor(part, part->start, reader->epoch);
}
