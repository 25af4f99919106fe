#include "formats/dial9/meaning.h"

#include "base/text.h"

struct named_role {
	const char *name;
	enum role role;
};

struct named_slot {
	const char *name;
	enum slot slot;
};

static const struct named_role roles[] = {
	{ "PollStartEvent", ROLE_POLL_START },
	{ "PollEndEvent", ROLE_POLL_END },
	{ "WorkerParkEvent", ROLE_PARK },
	{ "WorkerUnparkEvent", ROLE_UNPARK },
	{ "QueueSampleEvent", ROLE_LEVELS },
	{ "RuntimeMetricsEvent", ROLE_LEVELS },
	{ "TaskSpawnEvent", ROLE_SPAWN },
	{ "TaskTerminateEvent", ROLE_TERMINATE },
	{ "WakeEventEvent", ROLE_WAKE },
	{ "CpuSampleEvent", ROLE_SAMPLE },
	{ "TaskDumpEvent", ROLE_DUMP },
	{ "TaskSampleEvent", ROLE_DUMP },
	{ "AllocEvent", ROLE_ALLOCATE },
	{ "FreeEvent", ROLE_FREE },
	{ "SymbolTableEntry", ROLE_SYMBOL },
	{ "CallframeDefEvent", ROLE_SYMBOL },
	{ "SegmentMetadataEvent", ROLE_METADATA },
	{ "ClockSyncEvent", ROLE_CLOCK },
	{ "SpanCloseEvent", ROLE_SPAN_CLOSE },
};

/* What follows one of these names the call site, which an entry and its exit share. */
static const struct named_role span_prefixes[] = {
	{ "SpanEnter:", ROLE_SPAN_ENTER },     { "SpanExit:", ROLE_SPAN_EXIT },
	{ "SpanEnter__", ROLE_SPAN_ENTER },    { "SpanExit__", ROLE_SPAN_EXIT },
	{ "SpanEnterEvent", ROLE_SPAN_ENTER }, { "SpanExitEvent", ROLE_SPAN_EXIT },
	{ "SpanClose__", ROLE_SPAN_CLOSE },
};

static const struct named_slot built_in_slots[] = {
	{ "worker_id", SLOT_WORKER },
	{ "target_worker", SLOT_WORKER }, /* Despite its name, the one that issued the wake. */
	{ "task_id", SLOT_TASK },
	{ "woken_task_id", SLOT_TASK },
	{ "waker_task_id", SLOT_WAKER },
	{ "tid", SLOT_THREAD },
	{ "local_queue", SLOT_QUEUE },
	{ "global_queue", SLOT_QUEUE },
	{ "global_queue_depth", SLOT_QUEUE },
	{ "active_tasks", SLOT_TASK_COUNT },
	{ "alive_tasks", SLOT_TASK_COUNT },
	{ "cpu_time_ns", SLOT_CPU_TIME },
	{ "sched_wait_ns", SLOT_WAIT },
	{ "instrumented", SLOT_INSTRUMENTED },
	{ "spawn_loc", SLOT_PLACE },
	{ "source", SLOT_SOURCE },
	{ "thread_name", SLOT_NAME },
	{ "callchain", SLOT_STACK },
	{ "addr", SLOT_ADDRESS },
	{ "address", SLOT_ADDRESS },
	{ "size", SLOT_SIZE },
	{ "symbol_name", SLOT_NAME },
	{ "symbol", SLOT_NAME },
	{ "inline_depth", SLOT_DEPTH },
	{ "source_file", SLOT_PLACE },
	{ "location", SLOT_PLACE },
	{ "source_line", SLOT_LINE },
	{ "realtime_ns", SLOT_MOMENT },
	{ "alloc_timestamp_ns", SLOT_MOMENT },
	{ "entries", SLOT_ENTRIES },
	{ "span_id", SLOT_SPAN },
	{ NULL, SLOT_COUNT },
};

static const struct named_slot span_slots[] = {
	{ "worker_id", SLOT_WORKER }, { "dial9.tokio.task_id", SLOT_TASK },
	{ "span_id", SLOT_SPAN },     { "parent_span_id", SLOT_PARENT },
	{ "span_name", SLOT_NAME },   { NULL, SLOT_COUNT },
};

/* By the annotation "dial9.role". */
static const struct named_slot annotated_slots[] = {
	{ "span.duration", SLOT_DURATION }, { "span.start", SLOT_MOMENT },
	{ "span.name", SLOT_NAME },         { "tokio.task_id", SLOT_TASK },
	{ "tokio.worker_id", SLOT_WORKER }, { NULL, SLOT_COUNT },
};

static const struct wire_field absent_field = { .value = NONE };

static enum slot
find_slot(const struct named_slot *slots, const char *name, const struct wire_field *field)
{
	while (slots->name && strcmp(slots->name, name) != 0)
		slots++;
	return slots->slot >= SLOT_NAME || wire_is_integer(field->type) ? slots->slot : SLOT_COUNT;
}

/* One event is a whole span if it has a duration or a start, but not both, and no role twice. */
static bool
is_whole_span(const struct wire_schema *schema, const struct strings *strings)
{
	int counts[SLOT_COUNT + 1] = { 0 };

	for (size_t i = 0; i < schema->field_count; i++) {
		const struct wire_field *field = &schema->fields[i];
		enum slot slot =
			find_slot(annotated_slots, strings_text(strings, field->role), field);

		if (++counts[slot] > 1 && slot != SLOT_COUNT)
			return false;
	}
	return counts[SLOT_DURATION] + counts[SLOT_MOMENT] == 1;
}

/* Also moves `*name` past a span's prefix. */
static enum role
find_role(const struct wire_schema *schema, const struct strings *strings, const char **name)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (strcmp(*name, roles[i].name) == 0)
			return roles[i].role;
	for (size_t i = 0; i < COUNT_OF(span_prefixes); i++) {
		if (starts_with(*name, span_prefixes[i].name)) {
			*name += strlen(span_prefixes[i].name);
			return span_prefixes[i].role;
		}
	}
	return is_whole_span(schema, strings) ? ROLE_SPAN_WHOLE : ROLE_CUSTOM;
}

static enum slot
slot_of(const struct wire_field *field, enum role role, const struct strings *strings)
{
	const char *name = strings_text(strings, field->name);

	if (role < ROLE_SPAN_ENTER)
		return find_slot(built_in_slots, name, field);
	if (role == ROLE_SPAN_WHOLE)
		return find_slot(annotated_slots, strings_text(strings, field->role), field);
	if (role != ROLE_CUSTOM)
		return find_slot(span_slots, name, field);
	return SLOT_COUNT;
}

/* Nanoseconds in the field's unit, or 0 if that is no time. */
static int64_t
time_scale(const struct wire_field *field, const struct strings *strings)
{
	char *one = format_string("1%s", strings_text(strings, field->unit));
	int64_t scale = 0;

	if (!field->unit || !parse_duration(one, &scale))
		scale = 0;
	free(one);
	return scale;
}

static enum field_kind
kind_of(enum wire_type type)
{
	if (type == WIRE_STACK || type == WIRE_POOLED_STACK)
		return FIELD_STACK;
	if (type == WIRE_F64)
		return FIELD_REAL;
	if (type == WIRE_BOOL)
		return FIELD_BOOLEAN;
	if (type == WIRE_I64)
		return FIELD_SIGNED;
	return wire_is_integer(type) ? FIELD_UNSIGNED : FIELD_STRING;
}

static void
add_attribute(struct meaning *meaning, const struct wire_field *field, struct part *part)
{
	struct field kept = { .name = field->name, .kind = kind_of(field->type) };
	int64_t scale = kept.kind <= FIELD_REAL ? time_scale(field, &part->strings) : 0;

	if (scale)
		kept.unit = UNIT_NANOSECONDS;
	else if (strcmp(strings_text(&part->strings, field->unit), "bytes") == 0)
		kept.unit = UNIT_BYTES;
	meaning->attributes[meaning->attribute_count++] =
		(struct attribute){ field, kept.kind,
				    event_type_field(&part->event_types.items[meaning->type], kept),
				    MAX(scale, 1) };
}

struct meaning *
meaning_of(const struct wire_schema *schema, struct part *part)
{
	struct meaning *meaning =
		allocate(1, sizeof(*meaning) + schema->field_count * sizeof(*meaning->attributes));
	const char *name = strings_text(&part->strings, schema->name);

	meaning->role = find_role(schema, &part->strings, &name);
	for (size_t slot = 0; slot < SLOT_COUNT; slot++)
		meaning->slots[slot] = &absent_field;
	if (meaning->role >= ROLE_SPAN_ENTER)
		meaning->type =
			part_event_type(part, strings_add(&part->strings, *name ? name : "span"),
					meaning->role != ROLE_CUSTOM);
	for (size_t i = 0; i < schema->field_count; i++) {
		const struct wire_field *field = &schema->fields[i];
		enum slot slot = slot_of(field, meaning->role, &part->strings);

		if (slot != SLOT_COUNT && meaning->slots[slot] == &absent_field)
			meaning->slots[slot] = field;
		else if (meaning->role >= ROLE_SPAN_ENTER)
			add_attribute(meaning, field, part);
		if (slot == SLOT_DURATION || slot == SLOT_MOMENT) {
			int64_t scale = time_scale(field, &part->strings);

			meaning->span_scale = MAX(scale, 1);
		}
	}
	return meaning;
}
