/* Counter events, in which each numeric argument is a series. */
#include "base/hash.h"
#include "formats/chrome/trace.h"

#include <inttypes.h>
#include <math.h>

static string_id
series_name(struct trace_reader *reader, const struct argument *argument)
{
	const char *id = trace_reader_text(reader, reader->event.id);
	const char *member = trace_reader_text(reader, argument->name);
	struct buffer *name = &reader->path;

	buffer_truncate(name, 0);
	buffer_add(name, trace_reader_text(reader, reader->event.name));
	/* Node gives every counter the id 0x0, and calls its one value "data". */
	if (*id && strcmp(id, "0x0") != 0)
		buffer_printf(name, "[%s]", id);
	if (name->size == 0 || (strcmp(member, "data") != 0 && strcmp(member, "value") != 0))
		buffer_printf(name, "%s%s", name->size > 0 ? " " : "", member);
	return strings_add(&reader->part->strings, buffer_text(name));
}

static bool
numeric_value(const struct trace_reader *reader, const struct argument *argument, double *value)
{
	struct json_token text = { .text = buffer_text(&reader->texts) + argument->text_start,
				   .size = (uint32_t) argument->text_size };

	if (argument->kind == FIELD_STRING)
		return json_to_double(&text, value);
	if (argument->kind == FIELD_REAL)
		memcpy(value, &argument->value, sizeof(*value));
	else
		*value = (double) argument->value;
	return true;
}

void
take_counter(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;

	array_each (argument, &reader->arguments) {
		double value;

		if (!numeric_value(reader, argument, &value))
			continue;

		string_id name = series_name(reader, argument);
		size_t number = map_number(&reader->series_numbers,
					   hash_mix((uint64_t) event->process, name));

		if (number == reader->series.count)
			array_push(&reader->series,
				   (struct series){ .name = name, .process = event->process });

		struct series *series = &reader->series.items[number];

		value = CLAMP(value, -0x1p61, 0x1p61);
		series->has_fractions |= value != floor(value);
		series->largest = fmax(series->largest, fabs(value));
		array_push(&reader->levels,
			   (struct series_level){ event->time, value, (uint32_t) number });
		part_see_time(reader->part, event->time);
	}
}

/* Where several processes have a series of one name, each says whose it is. */
static void
declare_counters(struct trace_reader *reader)
{
	struct part *part = reader->part;
	struct map uses = { 0 };

	array_each (series, &reader->series)
		map_put(&uses, series->name, map_get(&uses, series->name) + 1);
	array_each (series, &reader->series) {
		buffer_truncate(&reader->path, 0);
		buffer_add(&reader->path, trace_reader_text(reader, series->name));
		if (map_get(&uses, series->name) > 1)
			buffer_printf(&reader->path, " (pid %" PRId64 ")", series->process);
		series->counter =
			part_counter(part, strings_add(&part->strings, buffer_text(&reader->path)),
				     UNIT_COUNT, COUNTER_OTHER);
		series->has_fractions &= series->largest < 1e12;
		part->counters.items[series->counter].decimals = series->has_fractions ? 6 : 0;
	}
	map_free(&uses);
}

void
finish_counters(struct trace_reader *reader)
{
	declare_counters(reader);
	array_each (level, &reader->levels) {
		const struct series *series = &reader->series.items[level->series];

		part_add_level(reader->part, series->counter, level->time,
			       llround(level->value * (series->has_fractions ? 1e6 : 1)));
	}
	array_free(&reader->series);
	array_free(&reader->levels);
	map_free(&reader->series_numbers);
}
