/* Splits a log into records, counts them, and says which isolate of which process wrote it. */
#include "formats/v8/v8.h"

#include "base/text.h"
#include "formats/v8/log.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	LONGEST_RECORD_NAME = 48,
	MOST_JOINED_LINES = 16,
};

/* A kind of record that has been met. */
struct record {
	v8_record_reader *read; /* NULL if it is only counted. */
	uint64_t count;
	bool is_known;
};

struct reader {
	struct v8_log log;
	struct lines lines;
	struct skipped *skipped;
	struct strings names;
	string_id last_name;          /* Records of one kind come in runs. */
	ARRAY(struct record) records; /* By the name's id. */
	struct buffer unfinished;     /* A record that may go on in the next line. */
	int joined_lines;
};

static void
read_version(struct v8_log *log, struct fields *fields)
{
	struct fields first = *fields;

	log->major_version = take_number(&first);
	buffer_truncate(&log->text, 0);
	for (int i = 0; i < 4; i++)
		buffer_printf(&log->text, "%s%" PRId64, i > 0 ? "." : "", take_number(fields));
	if (!fields->problem)
		part_add_property(log->part, v8_word(log, "V8"), v8_word(log, log->text.bytes));
}

static void
read_platform(struct v8_log *log, struct fields *fields)
{
	part_add_property(log->part, v8_word(log, "platform"), v8_unescape(log, take_text(fields)));
}

static const struct {
	const char *name;
	v8_record_reader *read;
} known_records[] = {
	{ "code-creation", v8_read_code },
	{ "code-delete", v8_read_code_delete },
	{ "code-deopt", v8_read_deopt },
	{ "code-disable-optimization", v8_read_disabled_optimisation },
	{ "code-disassemble", v8_read_disassembly },
	{ "code-move", v8_read_code_move },
	{ "code-source-info", v8_read_positions },
	{ "compilation-cache", v8_read_compilation_cache },
	{ "current-time", NULL },
	{ "delete", NULL },
	{ "feedback-vector", v8_read_feedback },
	{ "function", v8_read_function_event },
	{ "heap-available", NULL },
	{ "heap-capacity", NULL },
	{ "map", v8_read_map },
	{ "map-create", v8_read_map_creation },
	{ "map-details", v8_read_map_details },
	{ "map-move", v8_read_map_move },
	{ "new", v8_read_allocation },
	{ "profiler", v8_read_profiler },
	{ "script", v8_read_script_event },
	{ "script-details", v8_read_script_details },
	{ "script-source", v8_read_script },
	{ "sfi-move", v8_read_function_move },
	{ "shared-library", v8_read_library },
	{ "shared-library-end", NULL },
	{ "tick", v8_read_tick },
	{ "timer-event", v8_read_timer_mark },
	{ "timer-event-end", v8_read_timer_end },
	{ "timer-event-start", v8_read_timer_start },
	{ "v8-platform", read_platform },
	{ "v8-version", read_version },
};

static bool
is_record_name(struct line name)
{
	if (line_size(name) == 0 || line_size(name) > LONGEST_RECORD_NAME ||
	    !isalpha((uint8_t) *name.at))
		return false;
	for (; name.at < name.end; name.at++)
		if (!isalnum((uint8_t) *name.at) && *name.at != '-' && *name.at != '_')
			return false;
	return true;
}

/* NULL if no record could have that name. */
static struct record *
find_record(struct reader *reader, struct line name)
{
	struct line last = v8_text(&reader->names, reader->last_name);

	if (reader->last_name && line_size(name) == line_size(last) &&
	    memcmp(name.at, last.at, line_size(name)) == 0)
		return &reader->records.items[reader->last_name];
	if (!is_record_name(name))
		return NULL;

	string_id id = reader->last_name = strings_intern(&reader->names, name.at, line_size(name));

	if (id >= reader->records.count) {
		struct record record = { 0 };

		if (line_ends(name, "IC"))
			record = (struct record){ .read = v8_read_cache, .is_known = true };
		for (size_t i = 0; i < COUNT_OF(known_records); i++)
			if (line_is(name, known_records[i].name))
				record = (struct record){ known_records[i].read, 0, true };
		array_extend(&reader->records, id);
		array_push(&reader->records, record);
	}
	return &reader->records.items[id];
}

static void
skip(struct reader *reader, enum integrity integrity, struct line line, const char *cause)
{
	skip_line(reader->skipped, integrity, reader->lines.number, line, cause);
}

/* Returns false, having done nothing, if the record is unfinished and `may_wait`. */
static bool
read_record(struct reader *reader, struct line line, bool may_wait)
{
	struct fields fields = { .rest = line };
	struct line name = reader->log.record = take_text(&fields);
	struct record *record = find_record(reader, name);

	if (!record || (!record->is_known && fields.ended)) {
		/* A log on standard output has V8's own traces among its lines. */
		if (line_size(line) > 0)
			skip(reader, *line.at == '[' ? TRACE_WHOLE : TRACE_PARTIAL, line,
			     "it is not a record");
		return true;
	}
	if (may_wait && record->read == v8_read_code && v8_code_is_unfinished(fields))
		return false;
	if (record->read)
		record->read(&reader->log, &fields);
	if (fields.problem)
		skip(reader, TRACE_PARTIAL, line, fields.problem);
	else
		record->count++;
	return true;
}

static void
read_unfinished(struct reader *reader, bool may_wait)
{
	struct buffer *text = &reader->unfinished;

	if (text->size > 0 &&
	    read_record(reader, (struct line){ text->bytes, text->bytes + text->size }, may_wait))
		buffer_truncate(text, 0);
}

static bool
starts_record(struct reader *reader, struct line line)
{
	struct fields fields = { .rest = line };
	const struct record *record = find_record(reader, take_text(&fields));

	return record && record->is_known;
}

static void
read_line(struct reader *reader, struct line line)
{
	if (reader->unfinished.size > 0 && !starts_record(reader, line)) {
		buffer_add(&reader->unfinished, "\n");
		buffer_append(&reader->unfinished, line.at, line_size(line));
		read_unfinished(reader, ++reader->joined_lines < MOST_JOINED_LINES);
		return;
	}
	read_unfinished(reader, false);
	if (read_record(reader, line, true))
		return;
	buffer_append(&reader->unfinished, line.at, line_size(line));
	reader->joined_lines = 0;
}

/* No record names the process or the thread, but the file may be "isolate-0xADDRESS-PID-...".
 * Where the last library was put, which is random, tells processes apart even when it is not. */
static void
identify(struct v8_log *log, const char *path)
{
	struct part_track *track = &log->part->tracks.items[log->track];
	const char *file = base_name(path);
	struct line name = { file, file + strlen(file) };
	uint64_t process = 0;

	if (scan_prefix(&name, "isolate-0x") && scan_hex(&name) && scan_prefix(&name, "-"))
		process = scan_decimal(&name);
	track->name = v8_word(log, log->is_worker ? "worker" : "main");
	track->key.id = 1 + log->is_worker;
	track->key.process = (int64_t) process;
	buffer_truncate(&log->text, 0);
	buffer_printf(&log->text, "%" PRIu64 " ", process);
	if (log->libraries.count > 0)
		buffer_printf(&log->text, "%" PRIx64, array_last(&log->libraries)->start);
	else if (!process)
		buffer_add(&log->text, path);
	log->part->run = v8_word(log, log->text.bytes);
}

static void
log_init(struct v8_log *log, struct part *part)
{
	log->part = part;
	v8_names_init(&log->names, part);
	strings_init(&log->titles);
	log->track = part_track(part, (struct track_key){ .kind = TRACK_THREAD });
	for (enum event_role role = ROLE_CODE; role <= ROLE_TIMER; role++)
		log->types[role] = part_role_type(part, role);
	array_extend(&log->codes, 1);
	array_extend(&log->scripts, 1);
	array_extend(&log->maps, 1);
	array_push(&log->functions,
		   (struct v8_function){ .title = strings_add(&log->titles, "(unknown)") });
	log->places = allocate(REMEMBERED_PLACES, sizeof(*log->places));
	log->ticks.metric = cpu_metric(part);
	log->ticks.remembered = allocate(REMEMBERED_STEPS, sizeof(*log->ticks.remembered));
}

static void
log_free(struct v8_log *log)
{
	void *blocks[] = {
		log->code_map.ranges.items, log->library_map.ranges.items,
		log->codes.items,           log->functions.items,
		log->libraries.items,       log->scripts.items,
		log->line_starts.items,     log->positions.items,
		log->inlinings.items,       log->maps.items,
		log->timers.items,          log->ticks.gaps.items,
		log->ticks.steps.items,     log->ticks.path.items,
		log->ticks.remembered,      log->places,
		log->ticks.tails.items,
	};

	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		free(blocks[i]);
	buffer_free(&log->unescaped);
	buffer_free(&log->text);
	buffer_free(&log->ticks.text);
	strings_free(&log->titles);
	map_free(&log->function_addresses);
	map_free(&log->script_ids);
	map_free(&log->sites);
	map_free(&log->map_addresses);
	map_free(&log->open_timers);
}

static void
finish_log(struct reader *reader, const char *path)
{
	struct v8_log *log = &reader->log;

	v8_finish_code(log);
	v8_finish_maps(log);
	v8_finish_timers(log);
	v8_finish_ticks(log);
	v8_finish_builtins(log);
	identify(log, path);
	for (string_id id = 1; id < reader->records.count; id++)
		if (reader->records.items[id].count > 0)
			part_count_records(log->part, v8_intern(log, v8_text(&reader->names, id)),
					   reader->records.items[id].count);
}

static bool
read_log(struct reading *reading, struct error *error)
{
	struct reader reader = { .skipped = &reading->skipped };

	log_init(&reader.log, reading->part);
	strings_init(&reader.names);
	lines_open(&reader.lines, &reading->input);
	for (struct line line; lines_next(&reader.lines, &line);)
		if (!reader.lines.unterminated)
			read_line(&reader, line_trim(line));
		else if (line_size(line_trim(line)) > 0)
			skip(&reader, TRACE_CUT, line, "the file ends within a record");
	read_unfinished(&reader, false);
	reader.skipped->lines_read = reader.lines.number;
	finish_log(&reader, reading->path);
	log_free(&reader.log);
	strings_free(&reader.names);
	array_free(&reader.records);
	buffer_free(&reader.unfinished);
	return lines_close(&reader.lines, error);
}

static bool
recognise(const uint8_t *bytes, size_t size)
{
	struct lines lines;
	struct line line;
	struct error ignored;
	bool found = false;

	lines_open_bytes(&lines, bytes, size);
	while (lines_next(&lines, &line) && !(found = line_starts(line, "v8-version,")) &&
	       line_size(line_trim(line)) == 0)
		continue;
	lines_close(&lines, &ignored);
	return found;
}

const struct format v8_log_format = {
	.name = "v8-log",
	.recognise = recognise,
	.read = read_log,
	.has_file_per_thread = true,
};
