/* A pprof profile: a sample for each call node that has weight of its own. A call node is a path of
 * functions, so each function has one location, under the same id. */
#include "report/export.h"

#include "io/output.h"
#include "io/profile_proto.h"

#include <math.h>

struct encoder {
	FILE *out;
	const struct trace *trace;
	struct buffer message, inner, head;
	struct strings strings; /* Ids are places in the profile's table. */
	struct map functions, mappings;
};

static void
add_varint(struct buffer *message, uint64_t value)
{
	uint8_t bytes[10];
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[size++] = (uint8_t) (value | 0x80);
	bytes[size++] = (uint8_t) value;
	buffer_append(message, bytes, size);
}

static void
add_number(struct buffer *message, unsigned field, uint64_t value)
{
	add_varint(message, field << 3 | WIRE_VARINT);
	add_varint(message, value);
}

/* Moves `body` into a field of `message`. */
static void
add_body(struct buffer *message, unsigned field, struct buffer *body)
{
	add_varint(message, field << 3 | WIRE_BYTES);
	add_varint(message, body->size);
	buffer_append(message, buffer_text(body), body->size);
	buffer_truncate(body, 0);
}

static void
add_text(struct encoder *encoder, unsigned field, const char *text)
{
	add_number(&encoder->message, field, strings_add(&encoder->strings, text));
}

/* Writes the message in hand as a field of the profile. */
static void
emit(struct encoder *encoder, unsigned field)
{
	add_body(&encoder->head, field, &encoder->message);
	fwrite(encoder->head.bytes, 1, encoder->head.size, encoder->out);
	buffer_truncate(&encoder->head, 0);
}

static void
emit_type(struct encoder *encoder, unsigned field, const char *name, enum unit unit)
{
	add_text(encoder, PPROF_TYPE_NAME, name);
	add_text(encoder, PPROF_TYPE_UNIT,
		 unit == UNIT_NANOSECONDS ? "nanoseconds"
		 : unit == UNIT_BYTES     ? "bytes"
					  : "count");
	emit(encoder, field);
}

static void
emit_header(struct encoder *encoder, const struct profile *profile,
	    const struct selection *selection)
{
	const struct trace *trace = encoder->trace;
	const struct metric *metric = profile->metric;
	struct range range = selection_range(selection, trace);
	int64_t start = trace_wall_time(trace, range.start);

	emit_type(encoder, PPROF_SAMPLE_TYPE, trace_text(trace, metric->name), metric->unit);
	if (metric->interval > 0) {
		emit_type(encoder, PPROF_PERIOD_TYPE,
			  metric->kind == METRIC_ON_CPU ? "cpu" : trace_text(trace, metric->name),
			  UNIT_NANOSECONDS);
		add_number(&encoder->head, PPROF_PERIOD, (uint64_t) metric->interval);
	}
	if (start != NONE)
		add_number(&encoder->head, PPROF_START, (uint64_t) start);
	if (!profile->is_diff)
		add_number(&encoder->head, PPROF_DURATION,
			   (uint64_t) (trace->end > trace->start ? range.end - range.start
								 : trace->duration));
}

/* Saying that a mapping has its functions keeps pprof from looking for the binary. */
static void
emit_mapping(struct encoder *encoder, string_id library)
{
	if (!library || map_get(&encoder->mappings, library))
		return;
	map_put(&encoder->mappings, library, 1);
	add_number(&encoder->message, PPROF_ID, library);
	add_text(encoder, PPROF_MAPPING_FILE, trace_text(encoder->trace, library));
	add_number(&encoder->message, PPROF_MAPPING_HAS_FUNCTIONS, true);
	emit(encoder, PPROF_MAPPING);
}

/* Returns its id in the profile. They are numbered as they come, which keeps them short. */
static uint64_t
emit_function(struct encoder *encoder, function_id which)
{
	const struct function *function = &encoder->trace->stacks.functions.items[which];
	size_t known = encoder->functions.count, id = map_number(&encoder->functions, which) + 1;

	if (id <= known)
		return id;
	emit_mapping(encoder, function->library);
	add_number(&encoder->message, PPROF_ID, id);
	add_text(encoder, PPROF_FUNCTION_NAME, trace_text(encoder->trace, function->name));
	add_text(encoder, PPROF_FUNCTION_FILE, trace_text(encoder->trace, function->file));
	add_number(&encoder->message, PPROF_FUNCTION_LINE, function->line);
	emit(encoder, PPROF_FUNCTION);

	add_number(&encoder->message, PPROF_ID, id);
	add_number(&encoder->message, PPROF_LOCATION_MAPPING, function->library);
	add_number(&encoder->inner, PPROF_LINE_FUNCTION, id);
	add_body(&encoder->message, PPROF_LOCATION_LINE, &encoder->inner);
	emit(encoder, PPROF_LOCATION);
	return id;
}

/* Values are whole numbers. Carrying what rounding leaves to the next keeps the total right. */
static void
emit_samples(struct encoder *encoder, const struct profile *profile)
{
	const struct call *nodes = profile->calls->nodes;
	struct buffer locations = { 0 };
	double carried = 0;

	for (call_id id = 0; id < profile->calls->count; id++) {
		double exact = profile->weights[id].self + carried;
		int64_t value = profile->weights[id].self != 0 ? llround(exact) : 0;

		carried = exact - (double) value;
		if (value == 0)
			continue;
		for (call_id call = id; call; call = nodes[call].parent)
			add_varint(&locations, emit_function(encoder, nodes[call].function));
		add_body(&encoder->message, PPROF_SAMPLE_LOCATION, &locations);
		add_number(&encoder->message, PPROF_SAMPLE_VALUE, (uint64_t) value);
		emit(encoder, PPROF_SAMPLE);
	}
	buffer_free(&locations);
}

void
write_pprof(FILE *out, struct profile *profile, const struct report *report)
{
	struct encoder encoder = { .out = gzip_stream(out), .trace = report->trace };

	strings_init(&encoder.strings);
	emit_header(&encoder, profile, report->selection);
	emit_samples(&encoder, profile);
	for (string_id id = 0; id < encoder.strings.texts.count; id++) {
		buffer_add(&encoder.message, strings_text(&encoder.strings, id));
		emit(&encoder, PPROF_STRING);
	}
	fclose(encoder.out);
	strings_free(&encoder.strings);
	map_free(&encoder.functions);
	map_free(&encoder.mappings);
	buffer_free(&encoder.message);
	buffer_free(&encoder.inner);
	buffer_free(&encoder.head);
}
