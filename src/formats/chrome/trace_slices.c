/* Slices, async pairs and instants. Each is listed as an event, and slices are also nested into
 * the `wall` metric. */
#include "formats/chrome/trace.h"
#include "formats/nesting.h"

#include "base/hash.h"

/* Each name is a type and each argument a column, within bounds: some producers put data in them.
 */
enum {
	MOST_TYPES = 4096,
	MOST_FIELDS = 128,
};

static void
see_time(struct trace_reader *reader, uint32_t track, int64_t time)
{
	reader->last_times.items[track] = MAX(reader->last_times.items[track], time);
	part_see_time(reader->part, time);
}

static void
add_value(struct trace_reader *reader, struct mark *mark, struct value value)
{
	array_push(&reader->values, value);
	mark->value_count++;
}

static struct mark
mark_event(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;
	struct strings *strings = &reader->part->strings;
	struct mark mark = { .time = event->time,
			     .name = event->name ? event->name : strings_add(strings, "(unnamed)"),
			     .category = event->category,
			     .track = chrome_track(reader),
			     .first_value = reader->values.count };

	array_each (argument, &reader->arguments)
		add_value(reader, &mark,
			  (struct value){ argument->name, argument->kind,
					  argument_value(reader, argument) });
	if (event->id && !find_argument(reader, "id"))
		add_value(reader, &mark,
			  (struct value){ strings_add(strings, "id"), FIELD_STRING, event->id });
	see_time(reader, mark.track, mark.time);
	return mark;
}

static uint32_t
type_of(struct trace_reader *reader, string_id name)
{
	struct part *part = reader->part;

	if (part->event_types.count >= MOST_TYPES &&
	    !map_get(&part->type_numbers, (uint64_t) name * 2))
		name = strings_add(&part->strings, "(other)");
	return part_event_type(part, name, false);
}

/* The column of a value, or 0 if there is no room for one. */
static int
column_of(struct trace_reader *reader, struct event_type *type, const struct value *value)
{
	bool fits = type->fields.count < MOST_FIELDS;

	for (size_t i = 0; !fits && i < type->fields.count; i++)
		fits = type->fields.items[i].name == value->name &&
		       type->fields.items[i].kind == value->kind;
	reader->has_dropped_fields |= !fits;
	return fits ? event_type_field(type,
				       (struct field){ .name = value->name, .kind = value->kind })
		    : 0;
}

/* Lists an event with the values of its beginning, and then of its end, which may be NULL. */
static void
list_event(struct trace_reader *reader, const struct mark *mark, const struct mark *end,
	   int64_t duration)
{
	struct part *part = reader->part;
	uint32_t number = type_of(reader, mark->name);
	struct event_type *type = &part->event_types.items[number];
	int64_t cells[EVENT_FIELDS + MOST_FIELDS];
	struct value category = { reader->category_field, FIELD_STRING, mark->category };

	for (size_t column = 0; column < EVENT_FIELDS + type->fields.count; column++)
		cells[column] = NONE;
	if (mark->category)
		cells[column_of(reader, type, &category)] = category.value;
	for (const struct mark *from = mark; from; from = from == mark ? end : NULL)
		for (size_t i = 0; i < from->value_count; i++) {
			const struct value *value = &reader->values.items[from->first_value + i];

			cells[column_of(reader, type, value)] = value->value;
		}

	int64_t *row = part_add_event(part, number, mark->time, mark->track);

	row[EVENT_DURATION] = duration;
	row[EVENT_NAME] = type->name == mark->name ? 0 : mark->name;
	memcpy(row + EVENT_FIELDS, cells + EVENT_FIELDS, type->fields.count * sizeof(*row));
}

static void
list_at_once(struct trace_reader *reader, const struct mark *mark, int64_t duration)
{
	list_event(reader, mark, NULL, duration);
	reader->values.count = mark->first_value;
}

/* The first of the event's categories. */
static string_id
frame_category(struct trace_reader *reader)
{
	static const char *const colours[] = { "blue",      "green", "purple",
					       "lightblue", "brown", "magenta" };
	struct part *part = reader->part;
	string_id list = reader->event.category;
	string_id name = (string_id) map_get(&reader->categories, list);

	if (name)
		return name;

	const char *text = trace_reader_text(reader, list);

	name = strings_intern(&part->strings, text, strcspn(text, ","));
	if (name && !map_get(&reader->categories, name)) {
		const char *colour = colours[part->categories.count % COUNT_OF(colours)];

		array_push(&part->categories,
			   (struct property){ name, strings_add(&part->strings, colour) });
		map_put(&reader->categories, name, name);
	}
	name = name ? name : reader->names.other_category;
	map_put(&reader->categories, list, name);
	return name;
}

static frame_id
slice_frame(struct trace_reader *reader, string_id name)
{
	struct stacks *stacks = &reader->part->stacks;
	struct function function = { .name = name };
	struct frame frame = { .category = frame_category(reader) };

	if (strcmp(trace_reader_text(reader, frame.category), "py-spy") == 0) {
		const struct argument *line = find_argument(reader, "line");

		frame.file = function.file = string_argument(reader, "filename");
		if (line && line->kind == FIELD_SIGNED)
			frame.line = (uint32_t) CLAMP(line->value, 0, INT32_MAX);
		function.flags = FUNCTION_SCRIPT;
	}
	frame.function = stacks_function(stacks, function);
	return stacks_frame(stacks, frame);
}

void
take_instant(struct trace_reader *reader)
{
	struct mark mark = mark_event(reader);

	list_at_once(reader, &mark, NONE);
}

void
take_slice(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;
	int64_t duration = MAX(event->duration != NONE ? event->duration : event->cpu_duration, 0);

	if (event->time + duration >= SIGNED_TIME_LIMIT) {
		json_fail(&reader->json, "a slice ends too late to be in microseconds");
		return;
	}

	struct mark mark = mark_event(reader);

	see_time(reader, mark.track, mark.time + duration);
	array_push(&reader->slices, (struct slice){ mark.time, mark.time + duration, reader->order,
						    mark.track, slice_frame(reader, mark.name) });
	list_at_once(reader, &mark, duration);
}

void
take_half(struct trace_reader *reader, bool begins, bool is_async)
{
	const struct trace_event *event = &reader->event;
	struct half half = { .mark = mark_event(reader),
			     .order = reader->order,
			     .begins = begins,
			     .is_async = is_async };

	half.key = half.mark.track;
	if (is_async) {
		half.key = hash_mix(hash_mix(hash_mix(0, event->category), event->id), event->name);
		half.key = hash_mix(half.key,
				    (uint64_t) (event->has_local_id ? event->process : NONE));
	} else if (begins) {
		half.frame = slice_frame(reader, half.mark.name);
	}
	array_push(&reader->halves, half);
}

static int
compare_halves(const void *left, const void *right)
{
	const struct half *a = left, *b = right;

	if (a->key != b->key)
		return COMPARE(a->key, b->key);
	return a->mark.time != b->mark.time ? COMPARE(a->mark.time, b->mark.time)
					    : COMPARE(a->order, b->order);
}

/* With no `end`, it lasts as long as its thread, or if async as long as the trace. */
static void
add_pair(struct trace_reader *reader, const struct half *begin, const struct half *end)
{
	struct part *part = reader->part;
	struct mark closing =
		end ? end->mark : (struct mark){ .first_value = reader->values.count };

	if (!end) {
		closing.time =
			begin->is_async ? part->end : reader->last_times.items[begin->mark.track];
		add_value(reader, &closing,
			  (struct value){ strings_add(&part->strings, "unfinished"), FIELD_BOOLEAN,
					  true });
	}
	list_event(reader, &begin->mark, &closing, closing.time - begin->mark.time);
	if (!begin->is_async)
		array_push(&reader->slices,
			   (struct slice){ begin->mark.time, closing.time, begin->order,
					   begin->mark.track, begin->frame });
}

static void
pair_halves(struct trace_reader *reader)
{
	ARRAY(const struct half *) open = { 0 };

	array_sort(&reader->halves, compare_halves);
	array_each (half, &reader->halves) {
		if (half->begins)
			array_push(&open, half);
		else if (open.count > 0)
			add_pair(reader, open.items[--open.count], half);
		else if (half->is_async)
			list_event(reader, &half->mark, NULL, NONE);
		if (half == array_last(&reader->halves) || half[1].key != half->key)
			while (open.count > 0)
				add_pair(reader, open.items[--open.count], NULL);
	}
	array_free(&open);
	array_free(&reader->halves);
	array_free(&reader->values);
}

static int
compare_slices(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	if (a->track != b->track)
		return COMPARE(a->track, b->track);
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

/* clang puts the total of each kind of work on an invented thread of its own. */
static bool
is_summary(const struct trace_reader *reader, const struct slice *slice, size_t count)
{
	const struct stacks *stacks = &reader->part->stacks;
	string_id name = stacks->functions.items[stacks->frames.items[slice->frame].function].name;

	return count == 1 && slice->start == 0 &&
	       strncmp(trace_reader_text(reader, name), "Total ", strlen("Total ")) == 0;
}

/* A slice that outlives its parent is cut short. */
static void
nest_track(struct part *part, const struct slice *slices, size_t count)
{
	struct nesting nesting = { .part = part,
				   .metric = wall_metric(part),
				   .track = slices->track };
	ARRAY(int64_t) ends = { 0 };

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		while (ends.count > 0 && *array_last(&ends) <= slice->start)
			nesting_leave(&nesting, ends.items[--ends.count]);
		nesting_enter(&nesting, slice->start, slice->frame);
		array_push(&ends,
			   ends.count > 0 ? MIN(slice->end, *array_last(&ends)) : slice->end);
	}
	while (ends.count > 0)
		nesting_leave(&nesting, ends.items[--ends.count]);
	array_free(&ends);
}

void
finish_slices(struct trace_reader *reader)
{
	pair_halves(reader);
	array_sort(&reader->slices, compare_slices);

	const struct slice *slices = reader->slices.items;

	for (size_t first = 0, end = 0; first < reader->slices.count; first = end) {
		while (end < reader->slices.count && slices[end].track == slices[first].track)
			end++;
		if (!is_summary(reader, &slices[first], end - first))
			nest_track(reader->part, &slices[first], end - first);
	}
	if (reader->has_dropped_fields)
		part_note(reader->part, TRACE_WHOLE,
			  "only %d different arguments are kept for events of one name",
			  MOST_FIELDS);
	array_free(&reader->slices);
	map_free(&reader->categories);
}
