/* Stack samples, sampled allocations, and the symbols that name their addresses. */
#include "formats/dial9/reader.h"

#include "base/text.h"

#include <ctype.h>

enum {
	DEFAULT_HERTZ = 99,
	DEFAULT_SAMPLE_BYTES = 512 * 1024,
	SOURCE_CONTEXT_SWITCH = 1,
};

static uint32_t
declare(struct part *part, const char *name, enum unit unit, enum metric_kind kind,
	int64_t interval)
{
	return part_metric(part, (struct metric){ .name = strings_add(&part->strings, name),
						  .unit = unit,
						  .kind = kind,
						  .interval = interval });
}

void
dial9_declare_metrics(struct reader *reader)
{
	struct part *part = reader->part;

	reader->on_cpu = declare(part, "cpu", UNIT_SAMPLES, METRIC_ON_CPU, SECOND / DEFAULT_HERTZ);
	reader->off_cpu = declare(part, "off-cpu", UNIT_SAMPLES, METRIC_OFF_CPU, 0);
	reader->allocated = declare(part, "allocated", UNIT_BYTES, METRIC_OTHER, 0);
	reader->live = declare(part, "live", UNIT_BYTES, METRIC_LIVE, 0);
	part->metrics.items[reader->allocated].sampled_every = DEFAULT_SAMPLE_BYTES;
	part->metrics.items[reader->live].sampled_every = DEFAULT_SAMPLE_BYTES;
}

void
dial9_set_frequency(struct reader *reader, int64_t hertz)
{
	struct part_metric *on_cpu = &reader->part->metrics.items[reader->on_cpu];

	on_cpu->metric.interval = SECOND / hertz;
	on_cpu->is_stated = true;
}

void
dial9_set_sample_bytes(struct reader *reader, int64_t bytes)
{
	struct part_metric *metrics = reader->part->metrics.items;

	metrics[reader->allocated].sampled_every = metrics[reader->live].sampled_every = bytes;
	metrics[reader->allocated].is_stated = metrics[reader->live].is_stated = true;
}

static uint32_t
thread_track(struct reader *reader)
{
	return part_track(reader->part, (struct track_key){ TRACK_THREAD, 0,
							    number_or_zero(reader, SLOT_THREAD) });
}

void
dial9_sample(struct reader *reader)
{
	struct part *part = reader->part;
	int64_t worker = dial9_worker_track(reader);
	string_id name = text(reader, SLOT_NAME);
	struct sample sample = {
		.time = reader->wire.time,
		.track = thread_track(reader),
		.stack = wire_stack(&reader->wire, reader->meaning->slots[SLOT_STACK]),
		.weight = 1,
		.has_worker = worker != NONE,
		.worker = (uint32_t) worker,
	};

	if (name && strcmp(strings_text(&part->strings, name), "<no thread name>") != 0)
		part->tracks.items[sample.track].name = name;
	part_add_sample(part,
			number(reader, SLOT_SOURCE) == SOURCE_CONTEXT_SWITCH ? reader->off_cpu
									     : reader->on_cpu,
			&sample);
}

/* Addresses are reused, so a free names its allocation by address and time. */
static int64_t
allocation_key(const struct reader *reader, int64_t time)
{
	return (int64_t) hash_mix((uint64_t) number(reader, SLOT_ADDRESS), (uint64_t) time);
}

void
dial9_allocate(struct reader *reader)
{
	struct sample sample = {
		.time = reader->wire.time,
		.track = thread_track(reader),
		.stack = wire_stack(&reader->wire, reader->meaning->slots[SLOT_STACK]),
		.weight = CLAMP(number(reader, SLOT_SIZE), 0, TIME_LIMIT),
	};

	part_add_sample(reader->part, reader->allocated, &sample);
	sample.key = allocation_key(reader, sample.time);
	part_add_sample(reader->part, reader->live, &sample);
}

void
dial9_free(struct reader *reader)
{
	part_release(reader->part, reader->wire.time,
		     allocation_key(reader, number(reader, SLOT_MOMENT)));
}

/* The earliest releases wrote "file:line" in one field. */
static void
split_location(struct strings *strings, struct frame *frame)
{
	const char *location = strings_text(strings, frame->file), *colon = strrchr(location, ':');

	if (!colon || !isdigit((unsigned char) colon[1]))
		return;
	frame->line = (uint32_t) strtoul(colon + 1, NULL, 10);
	frame->file = strings_intern(strings, location, (size_t) (colon - location));
}

void
dial9_symbol(struct reader *reader)
{
	struct part *part = reader->part;
	struct address address = wire_address((uint64_t) number(reader, SLOT_ADDRESS));
	struct function function = { .name = text(reader, SLOT_NAME), .flags = address.flags };
	struct frame frame = { .file = text(reader, SLOT_PLACE),
			       .line = (uint32_t) number_or_zero(reader, SLOT_LINE) };
	const char *name = strings_text(&part->strings, function.name);

	if (!function.name)
		return;
	/* The recorder's own placeholders read "[kernel] 0x..." and the like. */
	if (name[0] == '[' && strstr(name, "] 0x"))
		function.flags |= FUNCTION_UNNAMED;
	if (number(reader, SLOT_LINE) == NONE)
		split_location(&part->strings, &frame);
	frame.function = stacks_function(&part->stacks, function);
	part_add_symbol(part, address, (uint32_t) number_or_zero(reader, SLOT_DEPTH), frame);
}
