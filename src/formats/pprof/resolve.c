/* Translates the messages of a profile, once all have arrived. */
#include "formats/pprof/reader.h"

#include "model/labels.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	WORK_PER_CHECK = 1 << 14, /* Of the memory budget, in samples and frames. */
};

static const struct {
	const char *name;
	enum unit unit;
	int64_t scale;
} units[] = {
	{ "nanoseconds", UNIT_NANOSECONDS, 1 },
	{ "microseconds", UNIT_NANOSECONDS, MICROSECOND },
	{ "milliseconds", UNIT_NANOSECONDS, MILLISECOND },
	{ "seconds", UNIT_NANOSECONDS, SECOND },
	{ "bytes", UNIT_BYTES, 1 },
	{ "kilobytes", UNIT_BYTES, 1 << 10 },
	{ "megabytes", UNIT_BYTES, 1 << 20 },
};

struct sample_type {
	struct metric metric;
	int64_t scale;   /* To the metric's unit. */
	uint32_t number; /* In the part. */
	bool sampled;
};

struct mapping {
	string_id file;
	uint64_t bias; /* From an address to its offset in the file. */
};

/* Its frames in `frames`, the innermost first. */
struct location {
	uint32_t first, count;
};

struct numbers {
	uint64_t *items;
	size_t count, capacity;
};

struct resolver {
	const struct held_profile *held;
	struct reading *reading;
	struct part *part;
	struct error *error;

	ARRAY(struct sample_type) types;
	ARRAY(struct mapping) mappings;
	ARRAY(struct function) functions;
	ARRAY(struct location) locations;
	struct map mapping_ids, function_ids, location_ids; /* To a place in those, plus one. */
	struct map type_names, function_names;
	ARRAY(frame_id) frames;
	ARRAY(struct frame) lines; /* Of the location in hand. */

	/* Of the sample in hand. */
	struct numbers location_list, values;
	struct buffer labels;
	size_t work;
};

static bool
malformed(struct resolver *resolver)
{
	return fail(resolver->error, "is malformed");
}

static bool
decode(struct resolver *resolver, struct proto message, uint64_t *numbers)
{
	return proto_numbers(message, numbers) || malformed(resolver);
}

static bool
find_string(struct resolver *resolver, uint64_t index, string_id *id)
{
	if (index >= resolver->held->strings.count)
		return fail(resolver->error, "names string %" PRIu64 ", but there are %zu", index,
			    resolver->held->strings.count);
	*id = resolver->held->strings.items[index];
	return true;
}

static const char *
text_of(const struct resolver *resolver, string_id id)
{
	return strings_text(&resolver->part->strings, id);
}

static bool
define(struct resolver *resolver, struct map *ids, uint64_t id)
{
	if (id == 0)
		return fail(resolver->error, "has no id");
	if (map_get(ids, id))
		return fail(resolver->error, "repeats the id %" PRIu64, id);
	map_put(ids, id, ids->count + 1);
	return true;
}

static bool
missing(struct resolver *resolver, const char *kind, uint64_t id)
{
	return fail(resolver->error, "names %s %" PRIu64 ", which is not defined", kind, id);
}

static bool
read_type(struct resolver *resolver, struct proto message, struct sample_type *type)
{
	uint64_t fields[PPROF_FIELDS];
	string_id unit = 0;

	*type = (struct sample_type){ .scale = 1 };
	if (!decode(resolver, message, fields) ||
	    !find_string(resolver, fields[PPROF_TYPE_NAME], &type->metric.name) ||
	    !find_string(resolver, fields[PPROF_TYPE_UNIT], &unit))
		return false;
	if (!type->metric.name)
		type->metric.name = unit ? unit : strings_add(&resolver->part->strings, "samples");
	if (strcmp(text_of(resolver, type->metric.name), "samples") == 0)
		type->metric.unit = UNIT_SAMPLES;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strcmp(text_of(resolver, unit), units[i].name) == 0) {
			type->metric.unit = units[i].unit;
			type->scale = units[i].scale;
		}
	}
	return true;
}

static bool
add_type(struct resolver *resolver, struct proto message)
{
	struct strings *strings = &resolver->part->strings;
	struct sample_type type;

	if (!read_type(resolver, message, &type))
		return false;
	/* Metrics go by name, and two sample types may share one. */
	if (map_get(&resolver->type_names, type.metric.name)) {
		char *name = format_string("%s-%zu", text_of(resolver, type.metric.name),
					   resolver->types.count + 1);

		type.metric.name = strings_add(strings, name);
		free(name);
	}
	map_put(&resolver->type_names, type.metric.name, resolver->types.count + 1);
	array_push(&resolver->types, type);
	return true;
}

static bool
add_period(struct resolver *resolver, struct proto message)
{
	uint64_t period = resolver->held->numbers[PPROF_PERIOD];
	struct sample_type of;

	if (!read_type(resolver, message, &of))
		return false;
	if (of.metric.unit != UNIT_NANOSECONDS || period >= (uint64_t) (TIME_LIMIT / of.scale))
		return true;
	array_each (type, &resolver->types) {
		if (type->metric.unit != UNIT_SAMPLES && type->metric.name != of.metric.name)
			continue;
		if (type->metric.unit == UNIT_COUNT)
			type->metric.unit = UNIT_SAMPLES;
		type->metric.interval = (int64_t) period * of.scale;
		if (strcmp(text_of(resolver, of.metric.name), "cpu") == 0)
			type->metric.kind = METRIC_ON_CPU;
	}
	return true;
}

static bool
add_mapping(struct resolver *resolver, struct proto message)
{
	uint64_t fields[PPROF_FIELDS];
	struct property build = { 0 };

	if (!decode(resolver, message, fields) ||
	    !define(resolver, &resolver->mapping_ids, fields[PPROF_ID]) ||
	    !find_string(resolver, fields[PPROF_MAPPING_FILE], &build.key) ||
	    !find_string(resolver, fields[PPROF_MAPPING_BUILD_ID], &build.value))
		return false;
	if (build.key && build.value)
		array_push(&resolver->part->build_ids, build);

	struct mapping mapping = { build.key,
				   fields[PPROF_MAPPING_OFFSET] - fields[PPROF_MAPPING_START] };

	array_push(&resolver->mappings, mapping);
	if (build.key)
		array_push(&resolver->part->binaries,
			   (struct binary){ .path = build.key,
					    .code_end = fields[PPROF_MAPPING_LIMIT] + mapping.bias,
					    .keeps_addresses = true });
	return true;
}

static uint32_t
line_number(uint64_t line)
{
	return line <= INT32_MAX ? (uint32_t) line : 0;
}

static bool
add_function(struct resolver *resolver, struct proto message)
{
	uint64_t fields[PPROF_FIELDS];
	struct function function = { 0 };

	if (!decode(resolver, message, fields) ||
	    !define(resolver, &resolver->function_ids, fields[PPROF_ID]) ||
	    !find_string(resolver, fields[PPROF_FUNCTION_NAME], &function.name) ||
	    !find_string(resolver, fields[PPROF_FUNCTION_FILE], &function.file) ||
	    (!function.name &&
	     !find_string(resolver, fields[PPROF_FUNCTION_SYSTEM_NAME], &function.name)))
		return false;
	function.line = line_number(fields[PPROF_FUNCTION_LINE]);
	array_push(&resolver->functions, function);
	return true;
}

/* As in pprof, a name is one function, whichever files its lines are in: the first stands for all.
 */
static function_id
function_called(struct resolver *resolver, struct function function)
{
	uint64_t id = map_get(&resolver->function_names, function.name);

	if (!id) {
		id = stacks_function(&resolver->part->stacks, function);
		map_put(&resolver->function_names, function.name, id);
	}
	return (function_id) id;
}

static bool
add_line(struct resolver *resolver, struct proto message, string_id library)
{
	uint64_t fields[PPROF_FIELDS];

	if (!decode(resolver, message, fields))
		return false;

	uint64_t id = fields[PPROF_LINE_FUNCTION], place = map_get(&resolver->function_ids, id);

	if (!place)
		return id == 0 || missing(resolver, "function", id);

	struct function function = resolver->functions.items[place - 1];

	function.library = library;
	if (strncmp(text_of(resolver, library), "[kernel", strlen("[kernel")) == 0)
		function.flags = FUNCTION_KERNEL;
	if (function.name)
		array_push(&resolver->lines,
			   (struct frame){ .function = function_called(resolver, function),
					   .file = function.file,
					   .line = line_number(fields[PPROF_LINE_NUMBER]),
					   .flags = FRAME_INLINED });
	return true;
}

static bool
add_location(struct resolver *resolver, struct proto message)
{
	uint64_t fields[PPROF_FIELDS];
	struct proto_field field;

	if (!decode(resolver, message, fields) ||
	    !define(resolver, &resolver->location_ids, fields[PPROF_ID]))
		return false;

	/* Some writers name a mapping that they leave out, and pprof lets them. */
	uint64_t place = map_get(&resolver->mapping_ids, fields[PPROF_LOCATION_MAPPING]);
	struct mapping mapping =
		place ? resolver->mappings.items[place - 1] : (struct mapping){ 0 };
	struct address address = { .value = fields[PPROF_LOCATION_ADDRESS] +
					    (mapping.file ? mapping.bias : 0),
				   .library = mapping.file };
	size_t first = resolver->frames.count;

	resolver->lines.count = 0;
	while (proto_next(&message, &field) == PROTO_FIELD)
		if (field.number == PPROF_LOCATION_LINE &&
		    !add_line(resolver, field.body, mapping.file))
			return false;
	if (resolver->lines.count > 0)
		array_last(&resolver->lines)->flags = 0;
	else
		array_push(&resolver->frames, part_address_frame(resolver->part, address));
	array_each (line, &resolver->lines)
		array_push(&resolver->frames, stacks_frame(&resolver->part->stacks, *line));
	array_push(
		&resolver->locations,
		(struct location){ (uint32_t) first, (uint32_t) (resolver->frames.count - first) });
	return true;
}

static bool
add_comments(struct resolver *resolver, struct proto list)
{
	while (list.at < list.end) {
		uint64_t index;
		string_id text = 0;
		char key[32];

		list.at = load_varint(list.at, &index);
		if (!find_string(resolver, index, &text))
			return false;
		snprintf(key, sizeof(key), "comment %zu", resolver->part->properties.count + 1);
		part_add_property(resolver->part, strings_add(&resolver->part->strings, key), text);
	}
	return true;
}

static bool
add_label(struct resolver *resolver, struct proto message)
{
	uint64_t fields[PPROF_FIELDS];
	string_id key = 0, text = 0;
	char number[24];

	if (!decode(resolver, message, fields) ||
	    !find_string(resolver, fields[PPROF_LABEL_KEY], &key) ||
	    !find_string(resolver, fields[PPROF_LABEL_TEXT], &text))
		return false;
	if (!text)
		snprintf(number, sizeof(number), "%" PRId64, (int64_t) fields[PPROF_LABEL_NUMBER]);
	labels_append(&resolver->labels, text_of(resolver, key),
		      text ? text_of(resolver, text) : number);
	return true;
}

static bool
add_numbers(struct numbers *numbers, struct proto list)
{
	array_reserve(numbers, numbers->count + (size_t) (list.end - list.at));
	while (list.at < list.end)
		list.at = load_varint(list.at, &numbers->items[numbers->count++]);
	return list.at == list.end;
}

static bool
read_sample(struct resolver *resolver, struct proto message)
{
	struct proto_field field;

	resolver->location_list.count = resolver->values.count = 0;
	buffer_truncate(&resolver->labels, 0);
	while (proto_next(&message, &field) == PROTO_FIELD) {
		if ((field.number == PPROF_SAMPLE_LOCATION &&
		     !add_numbers(&resolver->location_list, field.body)) ||
		    (field.number == PPROF_SAMPLE_VALUE &&
		     !add_numbers(&resolver->values, field.body)))
			return malformed(resolver);
		if (field.number == PPROF_SAMPLE_LABEL && !add_label(resolver, field.body))
			return false;
	}
	if (message.at != message.end)
		return malformed(resolver);
	return resolver->values.count == resolver->types.count ||
	       fail(resolver->error, "has %zu values for %zu sample types", resolver->values.count,
		    resolver->types.count);
}

static bool
find_stack(struct resolver *resolver, stack_id *stack)
{
	for (size_t i = resolver->location_list.count, depth = 0; i-- > 0;) {
		uint64_t id = resolver->location_list.items[i];
		uint64_t place = map_get(&resolver->location_ids, id);

		if (!place)
			return missing(resolver, "location", id);

		struct location location = resolver->locations.items[place - 1];

		resolver->work += location.count;
		if ((depth += location.count) > STACK_DEPTH_LIMIT)
			return fail(resolver->error, "has " TOO_DEEP);
		while (location.count-- > 0)
			*stack = stacks_push(
				&resolver->part->stacks, *stack,
				resolver->frames.items[location.first + location.count]);
	}
	return true;
}

static bool
is_out_of_memory(struct resolver *resolver)
{
	struct input *input = &resolver->reading->input;

	if (++resolver->work >= WORK_PER_CHECK && input->pressure == PRESSURE_NONE) {
		resolver->work = 0;
		input_check_memory(input);
	}
	return input->pressure != PRESSURE_NONE;
}

static bool
add_sample(struct resolver *resolver, struct proto message)
{
	struct part *part = resolver->part;
	struct sample sample = { .track = part_track(part,
						     (struct track_key){ .kind = TRACK_THREAD }) };

	if (is_out_of_memory(resolver))
		return true;
	if (!read_sample(resolver, message) || !find_stack(resolver, &sample.stack))
		return false;
	if (resolver->labels.size > 0)
		sample.labels = strings_intern(&part->strings, resolver->labels.bytes,
					       resolver->labels.size);
	for (size_t i = 0; i < resolver->types.count; i++) {
		struct sample_type *type = &resolver->types.items[i];

		if (__builtin_mul_overflow((int64_t) resolver->values.items[i], type->scale,
					   &sample.weight) ||
		    sample.weight == NONE)
			return fail(resolver->error, "has a value that is out of range");
		/* One sample of nothing keeps a metric that is all zeros. */
		if (sample.weight != 0 || !type->sampled)
			part_add_sample(part, type->number, &sample);
		type->sampled = true;
	}
	return true;
}

/* Gives `add` each field of a number. Its message is the end of a sentence about that field. */
static bool
add_all(struct resolver *resolver, int number, const char *kind,
	bool (*add)(struct resolver *resolver, struct proto message))
{
	const uint8_t *bodies = (const uint8_t *) resolver->held->bodies.bytes;

	array_each (field, &resolver->held->fields[number])
		if (!add(resolver, (struct proto){ bodies + field->start,
						   bodies + field->start + field->size }))
			return fail(resolver->error, "at byte %" PRIu64 ": a %s %s", field->offset,
				    kind, resolver->error->message);
	return true;
}

/* The default is the one that the file names, or else the last. */
static bool
add_metrics(struct resolver *resolver)
{
	string_id name = 0;

	if (resolver->types.count == 0)
		return fail(resolver->error, "the profile has no sample types");
	if (!find_string(resolver, resolver->held->numbers[PPROF_DEFAULT_TYPE], &name))
		return fail(resolver->error, "the default sample type %s",
			    resolver->error->message);

	uint64_t place = map_get(&resolver->type_names, name);

	part_metric(resolver->part,
		    resolver->types.items[(place ? place : resolver->types.count) - 1].metric);
	array_each (type, &resolver->types)
		type->number = part_metric(resolver->part, type->metric);
	return true;
}

static bool
resolve(struct resolver *resolver)
{
	const struct held_profile *held = resolver->held;
	struct part *part = resolver->part;

	if (held->strings.count == 0 || held->strings.items[0] != 0)
		return fail(resolver->error, "at byte %" PRIu64 ": the profile ends with %s",
			    input_offset(&resolver->reading->input),
			    held->strings.count ? "a first string that is not empty"
						: "no strings");
	if (held->numbers[PPROF_DURATION] < (uint64_t) TIME_LIMIT)
		part->duration = (int64_t) held->numbers[PPROF_DURATION];
	part_add_anchor(part, 0, (int64_t) held->numbers[PPROF_START]);
	part_count_records(part, strings_add(&part->strings, "Sample"),
			   held->fields[PPROF_SAMPLE].count);
	return add_all(resolver, PPROF_SAMPLE_TYPE, "sample type", add_type) &&
	       add_all(resolver, PPROF_PERIOD_TYPE, "period type", add_period) &&
	       add_metrics(resolver) && add_all(resolver, PPROF_COMMENT, "comment", add_comments) &&
	       add_all(resolver, PPROF_MAPPING, "mapping", add_mapping) &&
	       add_all(resolver, PPROF_FUNCTION, "function", add_function) &&
	       add_all(resolver, PPROF_LOCATION, "location", add_location) &&
	       add_all(resolver, PPROF_SAMPLE, "sample", add_sample);
}

bool
pprof_resolve(const struct held_profile *held, struct reading *reading, struct error *error)
{
	struct resolver resolver = {
		.held = held, .reading = reading, .part = reading->part, .error = error
	};
	bool done = resolve(&resolver);

	array_free(&resolver.types);
	array_free(&resolver.mappings);
	array_free(&resolver.functions);
	array_free(&resolver.locations);
	array_free(&resolver.frames);
	array_free(&resolver.lines);
	array_free(&resolver.location_list);
	array_free(&resolver.values);
	map_free(&resolver.type_names);
	map_free(&resolver.function_names);
	map_free(&resolver.mapping_ids);
	map_free(&resolver.function_ids);
	map_free(&resolver.location_ids);
	buffer_free(&resolver.labels);
	return done;
}
