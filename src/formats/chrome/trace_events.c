/* Chrome's trace events: the file's outline, its metadata, and what to do with each event. */
#include "formats/chrome/chrome.h"
#include "formats/chrome/trace.h"

static bool
is_named(const struct trace_reader *reader, const char *name)
{
	return strcmp(trace_reader_text(reader, reader->event.name), name) == 0;
}

static void
remember(struct map *map, int64_t process, string_id text)
{
	if (text)
		map_put(map, (uint64_t) process, text);
}

static void
take_metadata(struct trace_reader *reader)
{
	if (is_named(reader, "thread_name")) {
		uint32_t track = chrome_track(reader);

		reader->part->tracks.items[track].name = string_argument(reader, "name");
	} else if (is_named(reader, "process_name")) {
		remember(&reader->process_names, reader->event.process,
			 string_argument(reader, "name"));
	} else if (is_named(reader, "process_labels")) {
		remember(&reader->process_labels, reader->event.process,
			 string_argument(reader, "labels"));
	}
}

static void
take_event(struct trace_reader *reader)
{
	char phase = reader->event.phase;

	reader->phase_counts[(int) phase]++;
	if (phase == 'M')
		take_metadata(reader);
	if (!phase || !strchr("XBEbeSFCPiIRnTpstf", phase))
		return;
	if (reader->event.time == NONE)
		json_fail(&reader->json, "an event has no \"ts\"");
	else if (phase == 'X')
		take_slice(reader);
	else if (phase == 'B' || phase == 'E')
		take_half(reader, phase == 'B', false);
	else if (strchr("beSF", phase))
		take_half(reader, phase == 'b' || phase == 'S', true);
	else if (phase == 'C')
		take_counter(reader);
	else if (phase == 'P' && reader->event.stack_frame)
		take_frame_sample(reader);
	else if (phase == 'P' ? is_named(reader, "Profile") || is_named(reader, "ProfileChunk")
			      : is_named(reader, "CpuProfile"))
		take_profile_piece(reader);
	else
		take_instant(reader);
}

/* Returns whether the last event that was begun was whole. */
static bool
read_events(struct trace_reader *reader)
{
	json_each_element (&reader->json) {
		if (!read_event(reader))
			return false;
		take_event(reader);
	}
	return true;
}

static void
read_samples(struct trace_reader *reader)
{
	json_each_element (&reader->json) {
		if (read_event(reader) && reader->event.time == NONE)
			json_fail(&reader->json, "a sample has no \"ts\"");
		if (reader->json.state == JSON_SOUND)
			take_frame_sample(reader);
	}
	if (reader->frame_samples.count > 0)
		part_count_records(reader->part, strings_add(&reader->part->strings, "samples"),
				   reader->frame_samples.count);
}

static void
read_properties(struct trace_reader *reader)
{
	read_arguments(reader);
	array_each (argument, &reader->arguments)
		if (argument->kind == FIELD_STRING && argument->text_size > 0 &&
		    argument->text_size < 200)
			part_add_property(reader->part, argument->name,
					  (string_id) argument_value(reader, argument));
}

static void
read_object(struct trace_reader *reader)
{
	struct json_reader *json = &reader->json;

	json_each_member (json, key)
		if (json_is(key, "traceEvents"))
			read_events(reader);
		else if (json_is(key, "stackFrames"))
			read_stack_frames(reader);
		else if (json_is(key, "samples"))
			read_samples(reader);
		else if (json_is(key, "metadata") || json_is(key, "otherData"))
			read_properties(reader);
		else if (json_is(key, "beginningOfTime"))
			part_add_anchor(reader->part, 0, json_read_scaled(json, 3, 0));
		else
			json_skip(json);
}

static void
name_processes(struct trace_reader *reader)
{
	array_each (track, &reader->part->tracks) {
		string_id name =
			(string_id) map_get(&reader->process_names, (uint64_t) track->key.process);
		string_id labels =
			(string_id) map_get(&reader->process_labels, (uint64_t) track->key.process);

		track->group = name ? name : track->group;
		if (!labels)
			continue;
		buffer_truncate(&reader->path, 0);
		buffer_printf(&reader->path, "%s%s(%s)", trace_reader_text(reader, track->group),
			      track->group ? " " : "", trace_reader_text(reader, labels));
		track->group = strings_add(&reader->part->strings, buffer_text(&reader->path));
	}
}

static void
finish(struct trace_reader *reader)
{
	struct part *part = reader->part;

	finish_profiles(reader);
	finish_counters(reader);
	finish_slices(reader);
	name_processes(reader);
	for (size_t phase = 1; phase < COUNT_OF(reader->phase_counts); phase++)
		if (reader->phase_counts[phase] > 0)
			part_count_records(
				part, strings_intern(&part->strings, &(char){ (char) phase }, 1),
				reader->phase_counts[phase]);
	array_free(&reader->arguments);
	array_free(&reader->last_times);
	buffer_free(&reader->texts);
	buffer_free(&reader->path);
	map_free(&reader->worded_ids);
	map_free(&reader->process_names);
	map_free(&reader->process_labels);
}

static bool
read_trace(struct reading *reading, struct error *error)
{
	struct trace_reader reader = { .part = reading->part,
				       .category_field =
					       strings_add(&reading->part->strings, "category") };
	bool may_stop = false;

	v8_names_init(&reader.names, reader.part);
	json_reader_open(&reader.json, &reading->input);
	/* Writers append to the bare array until they die, so it need not be closed. */
	if (json_peek(&reader.json) == JSON_ARRAY)
		may_stop = read_events(&reader);
	else
		read_object(&reader);
	json_finish(&reader.json, error);
	json_reader_close(&reader.json);
	finish(&reader);
	if (reader.json.state == JSON_CUT && !may_stop)
		part_note(reader.part, TRACE_CUT, "%s", reader.json.error.message);
	return reader.json.state != JSON_DAMAGED;
}

const struct format trace_events_format = {
	.name = "chrome",
	.json_keys = (const char *const[]){ "traceEvents", "[].ph", "stackFrames", "samples[].sf",
					    NULL },
	.read = read_trace,
};
