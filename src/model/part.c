#include "model/part.h"

#include "base/buffer.h"

struct part *
part_new(void)
{
	struct part *part = allocate(1, sizeof(*part));

	strings_init(&part->strings);
	stacks_init(&part->stacks);
	table_init(&part->task_log, TASK_LOG_COLUMNS);
	table_init(&part->wakes, WAKE_COLUMNS);
	table_init(&part->awaits, AWAIT_COLUMNS);
	table_init(&part->releases, KEY_LOG_COLUMNS);
	table_init(&part->span_closes, KEY_LOG_COLUMNS);
	table_init(&part->switch_log, SWITCH_LOG_COLUMNS);
	part->start = INT64_MAX;
	part->end = INT64_MIN;
	return part;
}

static void
each_table(struct part *part, void (*visit)(struct table *table))
{
	array_each (track, &part->tracks) {
		visit(&track->poll_log);
		visit(&track->park_log);
	}
	array_each (metric, &part->metrics)
		visit(&metric->samples);
	array_each (counter, &part->counters)
		visit(&counter->levels);
	array_each (type, &part->event_types)
		visit(&type->rows);
	visit(&part->task_log);
	visit(&part->wakes);
	visit(&part->awaits);
	visit(&part->releases);
	visit(&part->span_closes);
	visit(&part->switch_log);
}

void
part_seal(struct part *part)
{
	each_table(part, table_seal);
}

static void
unshare_table(struct table *table)
{
	*table = table_copy(table);
}

static void
unshare_arrays(struct part *part)
{
	array_unshare(&part->addresses);
	array_unshare(&part->symbols);
	array_unshare(&part->binaries);
	array_unshare(&part->landmarks);
	array_unshare(&part->tracks);
	array_unshare(&part->metrics);
	array_unshare(&part->counters);
	array_unshare(&part->event_types);
	array_unshare(&part->anchors);
	array_unshare(&part->properties);
	array_unshare(&part->sources);
	array_unshare(&part->build_ids);
	array_unshare(&part->categories);
	array_unshare(&part->records);
	array_unshare(&part->notices);
	array_each (type, &part->event_types)
		array_unshare(&type->fields);
	array_each (notice, &part->notices)
		*notice = copy_string(*notice);
}

struct part *
part_copy(const struct part *part)
{
	struct part *copy = allocate(1, sizeof(*copy));

	*copy = *part;
	unshare_arrays(copy);
	each_table(copy, unshare_table);
	copy->stacks = stacks_copy(&part->stacks);
	strings_init(&copy->strings);
	for (string_id id = 1; id < part->strings.texts.count; id++)
		strings_intern(&copy->strings, strings_text(&part->strings, id),
			       strings_size(&part->strings, id));
	copy->address_index = copy->track_index = (struct index){ 0 };
	copy->metric_numbers = copy->counter_numbers = (struct map){ 0 };
	copy->type_numbers = copy->record_numbers = (struct map){ 0 };
	return copy;
}

void
part_free(struct part *part)
{
	if (!part)
		return;
	each_table(part, table_free);
	array_each (type, &part->event_types)
		array_free(&type->fields);
	array_each (notice, &part->notices)
		free(*notice);
	strings_free(&part->strings);
	stacks_free(&part->stacks);
	index_free(&part->address_index);
	index_free(&part->track_index);
	map_free(&part->metric_numbers);
	map_free(&part->counter_numbers);
	map_free(&part->type_numbers);
	map_free(&part->record_numbers);
	array_free(&part->addresses);
	array_free(&part->symbols);
	array_free(&part->binaries);
	array_free(&part->landmarks);
	array_free(&part->tracks);
	array_free(&part->metrics);
	array_free(&part->counters);
	array_free(&part->event_types);
	array_free(&part->anchors);
	array_free(&part->properties);
	array_free(&part->sources);
	array_free(&part->build_ids);
	array_free(&part->categories);
	array_free(&part->records);
	array_free(&part->notices);
	free(part);
}

void
part_note(struct part *part, enum integrity integrity, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	array_push(&part->notices, buffer_take(&text));
	part->integrity = MAX(part->integrity, integrity);
}

void
part_forget_notices(struct part *part)
{
	array_each (notice, &part->notices)
		free(*notice);
	part->notices.count = 0;
	part->integrity = TRACE_WHOLE;
	part->lost_data = false;
}

void
part_count_records(struct part *part, string_id name, uint64_t count)
{
	size_t number = map_number(&part->record_numbers, name);

	array_extend(&part->records, number + 1);
	part->records.items[number].name = name;
	part->records.items[number].count += count;
}

void
part_add_property(struct part *part, string_id key, string_id value)
{
	array_push(&part->properties, (struct property){ key, value });
}

void
part_add_anchor(struct part *part, int64_t time, int64_t wall_time)
{
	if (wall_time > 0 && wall_time < TIME_LIMIT)
		array_push(&part->anchors, (struct clock_anchor){ time, wall_time - time });
}

static uint32_t
address_number(struct part *part, struct address address)
{
	struct probe probe =
		index_probe(&part->address_index, hash_mix(address.library, address.value));

	for (uint32_t id; (id = index_next(&part->address_index, &probe));)
		if (part->addresses.items[id - 1].value == address.value &&
		    part->addresses.items[id - 1].library == address.library)
			return id - 1;
	array_push(&part->addresses, address);
	index_insert(&part->address_index, &probe, (uint32_t) part->addresses.count);
	return (uint32_t) part->addresses.count - 1;
}

frame_id
part_address_frame(struct part *part, struct address address)
{
	return stacks_frame(&part->stacks,
			    (struct frame){ .function = address_number(part, address),
					    .flags = FRAME_ADDRESS });
}

void
part_add_symbol(struct part *part, struct address address, uint32_t depth, struct frame frame)
{
	frame.flags |= depth > 0 ? FRAME_INLINED : 0;
	array_push(&part->symbols, (struct symbol){ address_number(part, address), depth,
						    stacks_frame(&part->stacks, frame) });
}

static string_id
borrow_text(struct part *part, const struct part *from, string_id id)
{
	return strings_add(&part->strings, strings_text(&from->strings, id));
}

void
part_borrow_symbols(struct part *part, const struct part *from)
{
	size_t known = part->addresses.count;

	part->process = MAX(part->process, from->process);
	array_each (symbol, &from->symbols) {
		struct address address = from->addresses.items[symbol->address];
		struct frame frame = from->stacks.frames.items[symbol->frame];
		struct function function = from->stacks.functions.items[frame.function];

		if (address.library || address_number(part, address) < known)
			continue;
		function.name = borrow_text(part, from, function.name);
		function.library = borrow_text(part, from, function.library);
		function.file = borrow_text(part, from, function.file);
		part_add_symbol(
			part, address, symbol->depth,
			(struct frame){ .function = stacks_function(&part->stacks, function),
					.file = borrow_text(part, from, frame.file),
					.line = frame.line });
	}
}

uint32_t
part_track(struct part *part, struct track_key key)
{
	uint64_t hash = hash_mix((uint64_t) key.process * 2 + key.kind, (uint64_t) key.id);
	struct probe probe = index_probe(&part->track_index, hash);
	struct part_track track = { .key = key };

	for (uint32_t id; (id = index_next(&part->track_index, &probe));)
		if (track_key_compare(part->tracks.items[id - 1].key, key) == 0)
			return id - 1;
	table_init(&track.poll_log, POLL_LOG_COLUMNS);
	table_init(&track.park_log, PARK_LOG_COLUMNS);
	array_push(&part->tracks, track);
	index_insert(&part->track_index, &probe, (uint32_t) part->tracks.count);
	return (uint32_t) part->tracks.count - 1;
}

uint32_t
part_metric(struct part *part, struct metric metric)
{
	size_t number = map_number(&part->metric_numbers, metric.name);

	if (number == part->metrics.count) {
		array_push(&part->metrics, (struct part_metric){ .metric = metric });
		table_init(&array_last(&part->metrics)->samples, SAMPLE_LOG_COLUMNS);
	}
	return (uint32_t) number;
}

uint32_t
part_counter(struct part *part, string_id name, enum unit unit, enum counter_kind kind)
{
	size_t number = map_number(&part->counter_numbers, name);

	if (number == part->counters.count) {
		array_push(&part->counters,
			   (struct counter){ .name = name, .unit = unit, .kind = kind });
		table_init(&array_last(&part->counters)->levels, LEVEL_COLUMNS);
	}
	return (uint32_t) number;
}

uint32_t
part_event_type(struct part *part, string_id name, bool is_span)
{
	size_t number = map_number(&part->type_numbers, (uint64_t) name * 2 + is_span);

	if (number == part->event_types.count) {
		array_push(&part->event_types,
			   (struct event_type){ .name = name, .is_span = is_span });
		table_init(&array_last(&part->event_types)->rows,
			   is_span ? SPAN_FIELDS : EVENT_FIELDS);
	}
	return (uint32_t) number;
}

int
event_type_field(struct event_type *type, struct field field)
{
	array_each (known, &type->fields) {
		if (known->name != field.name || known->kind != field.kind)
			continue;
		if (field.unit != UNIT_COUNT)
			known->unit = field.unit;
		return event_first_field(type) + (int) (known - type->fields.items);
	}
	array_push(&type->fields, field);
	return table_add_column(&type->rows);
}

int64_t *
part_add_event(struct part *part, uint32_t type, int64_t time, int64_t track)
{
	struct table *rows = &part->event_types.items[type].rows;
	int64_t *row = table_add_row(rows);

	for (int column = EVENT_FIELDS; column < rows->width; column++)
		row[column] = NONE;
	row[EVENT_TIME] = time;
	row[EVENT_DURATION] = NONE;
	row[EVENT_NAME] = 0;
	row[EVENT_TRACK] = track;
	row[EVENT_TASK] = 0;
	if (track != NONE)
		part->tracks.items[track].pinned = true;
	return row;
}

/* Most exits directly follow their entry, and one row for both halves the work. */
void
part_exit_span(struct part *part, uint32_t type, const int64_t *row)
{
	struct table *rows = &part->event_types.items[type].rows;
	int64_t *entry = table_previous_row(rows);

	if (!entry || entry[SPAN_STATE] != SPAN_ENTER || entry[SPAN_NUMBER] != row[SPAN_NUMBER] ||
	    entry[EVENT_TIME] > row[EVENT_TIME])
		return;
	entry[SPAN_STATE] = SPAN_VISIT;
	entry[EVENT_DURATION] = row[EVENT_TIME] - entry[EVENT_TIME];
	for (int column = SPAN_FIELDS; column < rows->width; column++)
		entry[column] = row[column] == NONE ? entry[column] : row[column];
	table_retract_row(rows);
}

void
part_close_span(struct part *part, int64_t time, int64_t id)
{
	table_append(&part->span_closes, time, id);
}

void
part_add_parking(struct part *part, uint32_t track, const struct parking *parking)
{
	struct part_track *logs = &part->tracks.items[track];

	table_append(&logs->park_log, parking->time, parking->waking, parking->queue,
		     parking->cpu_time, parking->wait, parking->thread,
		     (int64_t) logs->poll_log.count);
}

void
part_spawn_task(struct part *part, int64_t time, int64_t task, string_id site, bool uninstrumented)
{
	table_append(&part->task_log, time, task, site, uninstrumented);
}

void
part_end_task(struct part *part, int64_t time, int64_t task)
{
	table_append(&part->task_log, time, task, NONE, 0);
}

void
part_add_switch(struct part *part, const struct switching *switching)
{
	table_append(&part->switch_log, switching->time, switching->step, switching->thread,
		     switching->track, switching->stack, switching->is_exact);
	if (switching->track != NONE)
		part->tracks.items[switching->track].pinned = true;
	if (switching->step == SWITCH_WAKE)
		part->switch_facts |= SWITCHES_WOKEN;
	else if (switching->step < SWITCH_EXIT)
		part->switch_facts |= switching->is_exact ? SWITCHES_EXACT : SWITCHES_PLACED;
}

void
part_add_await(struct part *part, int64_t time, int64_t task, stack_id stack)
{
	table_append(&part->awaits, time, task, stack);
}

void
part_add_level(struct part *part, uint32_t counter, int64_t time, int64_t value)
{
	table_append(&part->counters.items[counter].levels, time, value);
}

void
part_add_sample(struct part *part, uint32_t metric, const struct sample *sample)
{
	table_append(&part->metrics.items[metric].samples, sample->time, sample->track,
		     sample->has_worker ? sample->worker : NONE, sample->stack, sample->weight,
		     sample->fraction, sample->idle, sample->key, sample->labels, sample->arguments,
		     sample->entered, sample->state, sample->code ? sample->code - 1 : NONE,
		     sample->offset);
}

void
part_release(struct part *part, int64_t time, int64_t key)
{
	table_append(&part->releases, time, key);
}
