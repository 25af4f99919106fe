/* Reading one trace event. Its members come in any order, so none is acted on here. */
#include "formats/chrome/trace.h"

enum {
	LONGEST_TEXT = 2048,          /* Screenshots and snapshots are not worth their memory. */
	FIRST_WORDED_ID = 1000000000, /* Above any that a kernel gives. */
};

static void
read_number(const struct json_token *token, struct argument *argument)
{
	double real = 0;

	if (!memchr(token->text, '.', token->size) && !memchr(token->text, '-', token->size) &&
	    json_to_scaled(token, 0, &argument->value))
		return;
	json_to_double(token, &real);
	if (real > -0x1p53 && real < 0x1p53 && real == (double) (int64_t) real) {
		argument->value = (int64_t) real;
	} else {
		argument->kind = FIELD_REAL;
		memcpy(&argument->value, &real, sizeof(real));
	}
}

static void
read_argument(struct trace_reader *reader)
{
	struct json_reader *json = &reader->json;
	enum json_kind kind = json_peek(json);
	struct argument argument = {
		.name = strings_intern(&reader->part->strings, buffer_text(&reader->path),
				       reader->path.size),
		.kind = FIELD_SIGNED,
	};

	if (kind == JSON_NULL) {
		json_skip(json);
		return;
	}
	if (kind == JSON_NUMBER) {
		read_number(json_next(json), &argument);
	} else if (kind == JSON_TRUE || kind == JSON_FALSE) {
		argument.kind = FIELD_BOOLEAN;
		argument.value = json_read_bool(json, false);
	} else {
		argument.kind = FIELD_STRING;
		argument.text_start = reader->texts.size;
		json_capture(json, &reader->texts);
		argument.text_size = reader->texts.size - argument.text_start;
		argument.offset = json_offset(json);
	}
	array_push(&reader->arguments, argument);
}

void
read_arguments(struct trace_reader *reader)
{
	struct json_reader *json = &reader->json;

	reader->arguments.count = 0;
	buffer_truncate(&reader->texts, 0);
	/* Chrome writes a string in place of arguments that it has stripped. */
	if (json_peek(json) != JSON_OBJECT) {
		json_skip(json);
		return;
	}
	json_each_member (json, key) {
		size_t size = key->size;

		buffer_truncate(&reader->path, 0);
		buffer_append(&reader->path, key->text, size);
		if (json_peek(json) != JSON_OBJECT) {
			read_argument(reader);
			continue;
		}
		buffer_add(&reader->path, ".");
		json_each_member (json, inner) {
			buffer_truncate(&reader->path, size + 1);
			buffer_append(&reader->path, inner->text, inner->size);
			read_argument(reader);
		}
	}
}

const struct argument *
find_argument(const struct trace_reader *reader, const char *name)
{
	array_each (argument, &reader->arguments)
		if (strcmp(trace_reader_text(reader, argument->name), name) == 0)
			return argument;
	return NULL;
}

int64_t
argument_value(struct trace_reader *reader, const struct argument *argument)
{
	if (argument->kind != FIELD_STRING)
		return argument->value;

	const char *text = buffer_text(&reader->texts) + argument->text_start;

	if (argument->text_size <= LONGEST_TEXT)
		return strings_intern(&reader->part->strings, text, argument->text_size);
	buffer_truncate(&reader->path, 0);
	buffer_printf(&reader->path, "%.*s... (%zu bytes)", LONGEST_TEXT, text,
		      argument->text_size);
	return strings_add(&reader->part->strings, buffer_text(&reader->path));
}

string_id
string_argument(struct trace_reader *reader, const char *name)
{
	const struct argument *argument = find_argument(reader, name);

	return argument && argument->kind == FIELD_STRING
		       ? (string_id) argument_value(reader, argument)
		       : 0;
}

/* Some producers give a process or thread a word in place of a number. */
static int64_t
read_owner(struct trace_reader *reader, string_id *name)
{
	const struct json_token *token = json_read_text(&reader->json);
	int64_t id = 0;

	if (token->size == 0 || json_to_scaled(token, 0, &id))
		return id;
	*name = strings_intern(&reader->part->strings, token->text, token->size);
	return FIRST_WORDED_ID + (int64_t) map_number(&reader->worded_ids, *name);
}

static void
read_scoped_id(struct trace_reader *reader)
{
	json_each_member (&reader->json, key) {
		reader->event.has_local_id = json_is(key, "local");
		reader->event.id = json_read_string(&reader->json, &reader->part->strings);
	}
}

static char
read_phase(struct json_reader *json)
{
	const struct json_token *token = json_read_text(json);

	if (token->size != 1 || token->text[0] <= ' ' || token->text[0] > '~')
		return '?';
	return token->text[0];
}

bool
read_event(struct trace_reader *reader)
{
	struct json_reader *json = &reader->json;
	struct strings *strings = &reader->part->strings;
	struct trace_event *event = &reader->event;

	*event = (struct trace_event){
		.time = NONE, .duration = NONE, .cpu_duration = NONE, .weight = 1
	};
	reader->arguments.count = 0;
	json_each_member (json, key)
		if (json_is(key, "ph"))
			event->phase = read_phase(json);
		else if (json_is(key, "ts"))
			event->time = read_microseconds(json, NONE);
		else if (json_is(key, "pid"))
			event->process = read_owner(reader, &event->process_name);
		else if (json_is(key, "tid"))
			event->thread = read_owner(reader, &event->thread_name);
		else if (json_is(key, "name"))
			event->name = json_read_string(json, strings);
		else if (json_is(key, "cat"))
			event->category = json_read_string(json, strings);
		else if (json_is(key, "args"))
			read_arguments(reader);
		else if (json_is(key, "dur"))
			event->duration = read_microseconds(json, NONE);
		else if (json_is(key, "tdur"))
			event->cpu_duration = read_microseconds(json, NONE);
		else if (json_is(key, "id"))
			event->id = json_read_string(json, strings);
		else if (json_is(key, "id2"))
			read_scoped_id(reader);
		else if (json_is(key, "sf"))
			event->stack_frame = json_read_string(json, strings);
		else if (json_is(key, "weight"))
			event->weight = json_read_integer(json, 1);
		else
			json_skip(json);
	reader->order++;
	return json->state == JSON_SOUND;
}

uint32_t
chrome_track(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;
	uint32_t number = part_track(reader->part, (struct track_key){ .kind = TRACK_THREAD,
								       .process = event->process,
								       .id = event->thread });

	if (number == reader->last_times.count) {
		reader->part->tracks.items[number].name = event->thread_name;
		reader->part->tracks.items[number].group = event->process_name;
		array_push(&reader->last_times, NONE);
	}
	return number;
}
