#include "formats/perf/naming.h"
#include "formats/perf/recording.h"

#include <inttypes.h>

/* These are newer than some kernels' headers. */
enum {
	BRANCH_HAS_INDEX = 1 << 17,
	BRANCH_HAS_COUNTERS = 1 << 19,
};

enum {
	WORD = sizeof(uint64_t),
	BRANCH_SIZE = 3 * WORD,
	BEFORE_SAMPLE_ID = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	AFTER_TRAILER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
	TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_TRAILER_ID |
			 PERF_SAMPLE_IDENTIFIER,
};

/* The least that each type of record holds, besides its header and trailer. */
static const uint8_t body_sizes[RECORD_TYPES] = {
	[PERF_RECORD_MMAP] = 32,        [PERF_RECORD_MMAP2] = 64,          [PERF_RECORD_COMM] = 8,
	[PERF_RECORD_FORK] = 24,        [PERF_RECORD_EXIT] = 24,           [PERF_RECORD_LOST] = 16,
	[PERF_RECORD_LOST_SAMPLES] = 8, [PERF_RECORD_SWITCH_CPU_WIDE] = 8,
};

static size_t
count_bits(uint64_t bits)
{
	return (size_t) __builtin_popcountll(bits);
}

void
add_recorded_event(struct recording *recording, struct unpacker attr, struct unpacker ids)
{
	struct recorded_event event = { 0 };

	memcpy(&event.attr, attr.at, MIN(sizeof(event.attr), (size_t) (attr.end - attr.at)));
	array_push(&recording->events, event);
	recording->is_backward |= event.attr.write_backward;
	for (const uint8_t *id; (id = unpack(&ids, 1, WORD));) {
		map_put(&recording->event_numbers, load_u64(id), recording->events.count);
		if (!recording->first_id)
			recording->first_id = load_u64(id);
	}
}

struct recorded_event *
event_with_id(const struct recording *recording, uint64_t id)
{
	size_t number = map_get(&recording->event_numbers, id);

	return number ? &recording->events.items[number - 1] : NULL;
}

static char *
name_from_attr(const struct perf_event_attr *attr)
{
	static const char *const hardware[] = { "cycles",       "instructions", "cache-references",
						"cache-misses", "branches",     "branch-misses" };
	static const char *const software[] = { "cpu-clock",      "task-clock",
						"page-faults",    "context-switches",
						"cpu-migrations", "minor-faults",
						"major-faults" };
	uint64_t config = attr->config;

	/* On a hybrid CPU the upper half says which kind of core. */
	if (attr->type == PERF_TYPE_HARDWARE && (uint32_t) config < COUNT_OF(hardware))
		return copy_string(hardware[(uint32_t) config]);
	if (attr->type == PERF_TYPE_SOFTWARE && config < COUNT_OF(software))
		return copy_string(software[config]);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return format_string("tracepoint-%" PRIu64, config);
	return format_string("event-%" PRIu32 "-0x%" PRIx64, attr->type, config);
}

static int64_t
sampling_interval(const struct perf_event_attr *attr, const struct metric *metric)
{
	if (metric->kind != METRIC_ON_CPU || attr->sample_period == 0 ||
	    attr->sample_period >= PERIOD_LIMIT)
		return 0;
	if (attr->freq)
		return SECOND / (int64_t) attr->sample_freq;
	return metric->unit == UNIT_NANOSECONDS ? (int64_t) attr->sample_period : 0;
}

/* Events such as "cycles:u" and "cycles:k" are not to be added up, so the later keeps its whole
 * name. */
static uint32_t
add_metric(struct part *part, const char *name, bool has_period)
{
	size_t count = part->metrics.count;
	uint32_t number = perf_metric(part, (struct line){ name, name + strlen(name) }, has_period);
	struct metric metric = part->metrics.items[number].metric;

	if (number == count)
		return number;
	metric.name = strings_add(&part->strings, name);
	return part_metric(part, metric);
}

uint32_t
event_metric(struct recording *recording, struct recorded_event *event)
{
	struct part *part = recording->part;
	const struct perf_event_attr *attr = &event->attr;

	if (event->has_metric)
		return event->metric;

	char *name = event->name ? copy_string(strings_text(&part->strings, event->name))
				 : name_from_attr(attr);

	event->metric = add_metric(part, name,
				   attr->type != PERF_TYPE_TRACEPOINT || attr->sample_period != 1);
	event->has_metric = true;
	free(name);

	struct metric *metric = &part->metrics.items[event->metric].metric;

	metric->interval = sampling_interval(attr, metric);
	return event->metric;
}

/* All events agree on where the id is. What perf makes up bears none, and goes with the first. */
static struct recorded_event *
find_event(const struct recording *recording, const struct record *record)
{
	struct recorded_event *first = recording->events.items;
	uint64_t fields = first->attr.sample_type;
	size_t size = (size_t) (record->body.end - record->body.at), offset;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;

	if (recording->events.count == 1 || (!is_sample && !first->attr.sample_id_all))
		return first;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		offset = 0;
	else if (fields & PERF_SAMPLE_ID)
		offset = WORD *
			 count_bits(fields & (is_sample ? BEFORE_SAMPLE_ID : AFTER_TRAILER_ID));
	else
		return first;
	if (offset + WORD > size)
		return first;

	uint64_t id = load_u64(record->body.at + (is_sample ? offset : size - offset - WORD));
	struct recorded_event *event = event_with_id(recording, id);

	return event || (is_sample && id) ? event : first;
}

/* A trailer has some of a sample's first fields, in the same order. */
static inline __attribute__((always_inline)) void
unpack_fields(struct unpacker *from, uint64_t fields, struct record *record)
{
	if (fields & PERF_SAMPLE_IDENTIFIER)
		unpack_u64(from);
	if (fields & PERF_SAMPLE_IP)
		record->ip = unpack_u64(from);
	if (fields & PERF_SAMPLE_TID) {
		record->pid = (int32_t) unpack_u32(from);
		record->tid = (int32_t) unpack_u32(from);
	}
	if (fields & PERF_SAMPLE_TIME)
		record->time = (int64_t) unpack_u64(from);
	if (fields & PERF_SAMPLE_ADDR)
		unpack_u64(from);
	if (fields & PERF_SAMPLE_ID)
		unpack_u64(from);
	if (fields & PERF_SAMPLE_STREAM_ID)
		unpack_u64(from);
	if (fields & PERF_SAMPLE_CPU)
		record->cpu = (int32_t) unpack_u64(from);
	if (fields & PERF_SAMPLE_PERIOD)
		record->period = unpack_u64(from);
}

static void
unpack_trailer(struct record *record)
{
	const struct perf_event_attr *attr = &record->event->attr;
	uint64_t fields = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;
	struct unpacker *body = &record->body;
	size_t size = WORD * count_bits(fields);

	body->is_short = (size_t) (body->end - body->at) < body_sizes[record->type] + size;
	if (body->is_short)
		return;

	struct unpacker trailer = { body->end - size, body->end, false };

	body->end = trailer.at;
	unpack_fields(&trailer, fields & ~(uint64_t) PERF_SAMPLE_IDENTIFIER, record);
	if (record->time == -1)
		record->time = 0;
}

const char *
decode_record(const struct recording *recording, const uint8_t *bytes, struct record *record)
{
	/* Field by field, since compilers clear a struct of this size with a slow instruction. */
	record->type = load_u32(bytes);
	record->misc = load_u16(bytes + 4);
	record->time = 0;
	record->pid = record->tid = record->cpu = -1;
	record->body =
		(struct unpacker){ bytes + RECORD_HEADER_SIZE, bytes + load_u16(bytes + 6), false };
	record->ip = record->period = 0;
	record->chain_key = (struct chain_key){ 0 };
	if (recording->events.count == 0)
		return "it comes before any event is described";
	if (!(record->event = find_event(recording, record)))
		return "it is a sample of no known event";
	if (record->type == PERF_RECORD_SAMPLE) {
		record->period = record->event->attr.freq ? 1 : record->event->attr.sample_period;
		unpack_fields(&record->body, record->event->attr.sample_type, record);
	} else {
		unpack_trailer(record);
	}
	if (record->body.is_short)
		return "it is too short for its fields";
	if (record->time < 0 || record->time >= TIME_LIMIT)
		return "its time is impossible";
	return record->period >= PERIOD_LIMIT ? "its period is impossible" : NULL;
}

static struct unpacker
unpack_counts(struct unpacker *from, uint64_t format)
{
	const uint8_t *start = from->at;
	uint64_t members = format & PERF_FORMAT_GROUP ? unpack_u64(from) : 1;

	unpack(from, count_bits(format & COUNT_TIMES), WORD);
	unpack(from, members, WORD * (1 + count_bits(format & (PERF_FORMAT_ID | COUNT_HAS_LOST))));
	return (struct unpacker){ start, from->at, false };
}

static void
skip_branches(struct unpacker *from, uint64_t type)
{
	uint64_t count = unpack_u64(from);

	if (type & BRANCH_HAS_INDEX)
		unpack_u64(from);
	unpack(from, count, BRANCH_SIZE + (type & BRANCH_HAS_COUNTERS ? WORD : 0));
}

bool
decode_sample_parts(const struct record *record, struct sample_parts *parts)
{
	static const struct sample_parts no_parts; /* Copying it is quicker than clearing. */
	const struct perf_event_attr *attr = &record->event->attr;
	struct unpacker from = record->body;
	uint64_t size;

	*parts = no_parts;
	if (attr->sample_type & PERF_SAMPLE_READ)
		parts->counts = unpack_counts(&from, attr->read_format);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		parts->depth = unpack_u64(&from);
		parts->chain = unpack(&from, parts->depth, WORD);
	}
	if (attr->sample_type & PERF_SAMPLE_RAW) {
		parts->raw_size = unpack_u32(&from);
		parts->raw = unpack(&from, parts->raw_size, 1);
	}
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&from, attr->branch_sample_type);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER && (parts->register_abi = unpack_u64(&from)))
		parts->registers = unpack(&from, count_bits(attr->sample_regs_user), WORD);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER && (size = unpack_u64(&from))) {
		parts->user_stack = unpack(&from, size, 1);
		parts->user_stack_size = unpack_u64(&from);
		parts->user_stack_size = MIN(parts->user_stack_size, size);
	}
	return !from.is_short;
}
