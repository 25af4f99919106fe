#include "formats/dial9/dial9.h"

#include "formats/dial9/reader.h"
#include "model/sieve.h"

#include <inttypes.h>

enum {
	/* A thread hands its batch over when it reaches this size, and otherwise only when told to.
	 */
	FULL_BATCH = 1023 * 1024,
	BATCH_OVERSHOOT = 16 * 1024,
	BUSY_BATCH = 64 * 1024,
};

static void
read_parking(struct reader *reader, uint32_t track)
{
	int64_t cpu_time = number(reader, SLOT_CPU_TIME), wait = number(reader, SLOT_WAIT);
	struct parking parking = {
		.time = reader->wire.time,
		.waking = reader->meaning->role == ROLE_UNPARK,
		.queue = number(reader, SLOT_QUEUE),
		.cpu_time =
			cpu_time > 0 ? cpu_time : NONE, /* It is 0 where there is no such clock. */
		.wait = wait >= 0 ? MIN(wait, TIME_LIMIT) : NONE,
		.thread = number(reader, SLOT_THREAD),
	};

	part_add_parking(reader->part, track, &parking);
}

static void
read_scheduling(struct reader *reader, enum role role)
{
	int64_t track = dial9_worker_track(reader);

	if (track == NONE)
		return;
	if (track != reader->batch_track) {
		reader->batch_is_shared |= reader->batch_track != NONE;
		reader->batch_track = track;
		reader->part->tracks.items[track].interrupted = false;
	}
	if (role == ROLE_POLL_START)
		part_start_poll(reader->part, (uint32_t) track, reader->wire.time,
				number_or_zero(reader, SLOT_TASK), text(reader, SLOT_PLACE),
				number(reader, SLOT_QUEUE));
	else if (role == ROLE_POLL_END)
		part_end_poll(reader->part, (uint32_t) track, reader->wire.time);
	else
		read_parking(reader, (uint32_t) track);
}

static void
read_level(struct reader *reader, uint32_t counter, enum slot slot)
{
	if (number(reader, slot) != NONE)
		part_add_level(reader->part, counter, reader->wire.time, number(reader, slot));
}

static int64_t
scaled(int64_t value, int64_t scale)
{
	int64_t product;

	return __builtin_mul_overflow(value, scale, &product) ? NONE : product;
}

static int64_t
attribute_value(struct reader *reader, const struct attribute *attribute)
{
	const struct wire_field *field = attribute->field;

	if (field->value == NONE)
		return NONE;
	switch (attribute->kind) {
	case FIELD_STRING:
		return wire_string(&reader->wire, field);
	case FIELD_STACK:
		return wire_stack(&reader->wire, field);
	case FIELD_REAL:
		return real_to_bits(real_from_bits(field->value) * (double) attribute->scale);
	case FIELD_BOOLEAN:
		return field->value != 0;
	default:
		return scaled(field->value, attribute->scale);
	}
}

static int64_t *
add_typed_event(struct reader *reader, int64_t start, int64_t span)
{
	const struct meaning *meaning = reader->meaning;
	int64_t *row = part_add_event(reader->part, meaning->type, reader->wire.time,
				      dial9_worker_track(reader));

	row[EVENT_NAME] = text(reader, SLOT_NAME);
	row[EVENT_TASK] = number_or_zero(reader, SLOT_TASK);
	if (!part_wants_fields(reader->part, (struct range){ start, reader->wire.time }, span))
		return row;
	for (size_t i = 0; i < meaning->attribute_count; i++)
		row[meaning->attributes[i].column] =
			attribute_value(reader, &meaning->attributes[i]);
	return row;
}

/* Ids may have their top bit set, and the one with no other would read as absent. */
static int64_t
span_id(const struct reader *reader)
{
	return number(reader, SLOT_SPAN) == NONE ? -1 : number(reader, SLOT_SPAN);
}

static void
read_span_step(struct reader *reader, enum span_step step)
{
	int64_t *row = add_typed_event(reader, reader->wire.time, span_id(reader));

	row[SPAN_NUMBER] = span_id(reader);
	row[SPAN_PARENT] = number(reader, SLOT_PARENT);
	row[SPAN_STATE] = step;
	if (step == SPAN_EXIT)
		part_exit_span(reader->part, reader->meaning->type, row);
}

/* The event is written when the span ends. */
static void
read_whole_span(struct reader *reader)
{
	int64_t end = reader->wire.time, scale = reader->meaning->span_scale;
	int64_t start = number(reader, SLOT_MOMENT), duration = number(reader, SLOT_DURATION);

	duration = start >= 0 ? end - CLAMP(scaled(start, scale), 0, end) : scaled(duration, scale);
	duration = CLAMP(duration, 0, end);

	int64_t *row = add_typed_event(reader, end - duration, NONE);

	row[EVENT_DURATION] = duration;
	row[EVENT_TIME] = end - duration;
	row[SPAN_STATE] = SPAN_WHOLE;
}

static void
read_event(struct reader *reader, enum role role)
{
	struct part *part = reader->part;
	int64_t time = reader->wire.time, task = number_or_zero(reader, SLOT_TASK);

	switch (role) {
	case ROLE_POLL_START:
	case ROLE_POLL_END:
	case ROLE_PARK:
	case ROLE_UNPARK:
		read_scheduling(reader, role);
		break;
	case ROLE_WAKE:
		part_add_wake(part, time, task, number_or_zero(reader, SLOT_WAKER),
			      dial9_worker_track(reader));
		break;
	case ROLE_SPAWN:
		part_spawn_task(part, time, task, text(reader, SLOT_PLACE),
				number(reader, SLOT_INSTRUMENTED) == 0);
		break;
	case ROLE_TERMINATE:
		part_end_task(part, time, task);
		break;
	case ROLE_LEVELS:
		read_level(reader, reader->queue, SLOT_QUEUE);
		read_level(reader, reader->tasks, SLOT_TASK_COUNT);
		break;
	case ROLE_DUMP:
		part_add_await(part, time, task,
			       wire_stack(&reader->wire, reader->meaning->slots[SLOT_STACK]));
		break;
	case ROLE_SPAN_ENTER:
	case ROLE_SPAN_EXIT:
		read_span_step(reader, role == ROLE_SPAN_ENTER ? SPAN_ENTER : SPAN_EXIT);
		break;
	case ROLE_SPAN_CLOSE:
		part_close_span(part, time, span_id(reader));
		break;
	case ROLE_SPAN_WHOLE:
		read_whole_span(reader);
		break;
	case ROLE_CUSTOM:
		add_typed_event(reader, time, NONE);
		break;
	case ROLE_SAMPLE:
		dial9_sample(reader);
		break;
	case ROLE_ALLOCATE:
		dial9_allocate(reader);
		break;
	case ROLE_FREE:
		dial9_free(reader);
		break;
	case ROLE_SYMBOL:
		dial9_symbol(reader);
		break;
	case ROLE_METADATA:
		dial9_metadata_read(reader);
		break;
	case ROLE_CLOCK:
		part_add_anchor(part, time, number(reader, SLOT_MOMENT));
		break;
	}
}

/* A batch that is full, or that was cut short, stops at no particular point of its worker's work.
 * Unless another follows, the poll that it leaves open is no hang. */
static void
end_batch(struct reader *reader, uint64_t end, bool is_cut)
{
	uint64_t size = end - reader->batch_offset;
	bool is_full = size >= FULL_BATCH && size < FULL_BATCH + BATCH_OVERSHOOT;

	if (reader->batch_track != NONE && !reader->batch_is_shared && reader->batch_offset > 0)
		reader->part->tracks.items[reader->batch_track].interrupted =
			is_full || (is_cut && size >= BUSY_BATCH);
	reader->batch_offset = end;
	reader->batch_track = NONE;
	reader->batch_is_shared = false;
}

/* After damage, and at the memory limit, only the symbols are wanted, since pairing across the
 * hole would invent stalls. */
static enum wire_result
read_events(struct reader *reader, enum extent extent, bool is_damaged)
{
	struct wire *wire = &reader->wire;
	enum wire_result result;

	while ((result = wire_next(wire)) == WIRE_EVENT) {
		struct wire_schema *schema = wire->schema;

		if (wire->batch_offset > reader->batch_offset)
			end_batch(reader, wire->batch_offset,
				  wire->input->pressure != PRESSURE_NONE);
		if (!schema->meaning)
			schema->meaning = meaning_of(schema, reader->part);
		reader->meaning = schema->meaning;

		enum role role = reader->meaning->role;

		if (role != ROLE_SYMBOL && (is_damaged || wire->input->pressure != PRESSURE_NONE))
			continue;
		if (role > ROLE_METADATA && schema->timed)
			part_see_time(reader->part, wire->time);
		schema->count += extent == READ_EVERYTHING;
		if (extent == READ_EVERYTHING || role <= ROLE_CLOCK)
			read_event(reader, role);
		if (reader->other_run || (extent == READ_OPENING && role > ROLE_METADATA))
			return WIRE_END;
	}
	return result;
}

static bool
read_stream(struct reader *reader, enum extent extent, struct error *error)
{
	enum wire_result result = read_events(reader, extent, false);
	uint64_t offset = input_offset(reader->wire.input);

	end_batch(reader, offset, result != WIRE_END || reader->wire.input->ending != SOURCE_ENDED);
	if (reader->other_run)
		return fail(error, "at byte %" PRIu64 ": the trace of another process begins",
			    offset);
	if (result == WIRE_CUT)
		part_note(reader->part, TRACE_CUT, "cut off in the frame at byte %" PRIu64, offset);
	if (result != WIRE_DAMAGED)
		return true;
	fail(error, "at byte %" PRIu64 ": %s", offset, reader->wire.damage.message);
	while (result == WIRE_DAMAGED && wire_recover(&reader->wire))
		result = read_events(reader, extent, true);
	return false;
}

static bool
read_dial9(struct reading *reading, struct error *error)
{
	struct part *part = reading->part;
	struct reader reader = {
		.wire = { .input = &reading->input, .part = part },
		.part = part,
		.last_worker = NONE,
		.batch_track = NONE,
		.queue = part_counter(part, strings_add(&part->strings, "global queue"), UNIT_COUNT,
				      COUNTER_QUEUE),
		.tasks = part_counter(part, strings_add(&part->strings, "live tasks"), UNIT_COUNT,
				      COUNTER_TASKS),
		.epoch = NONE,
	};

	/* The symbols come last. */
	reading->input.stop_at = PRESSURE_FULL;
	dial9_declare_metrics(&reader);

	bool read = read_stream(&reader, reading->extent, error);

	dial9_metadata_end(&reader);
	wire_free(&reader.wire);
	return read;
}

static bool
recognise_dial9(const uint8_t *bytes, size_t size)
{
	return size >= sizeof(WIRE_MAGIC) && memcmp(bytes, WIRE_MAGIC, sizeof(WIRE_MAGIC)) == 0;
}

const struct format dial9_format = {
	.name = "dial9",
	.can_be_sifted = true,
	.recognise = recognise_dial9,
	.read = read_dial9,
	.find_boundary = wire_find_header,
	.has_segments = true,
};
