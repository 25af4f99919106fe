/* Deopts, timers, and what the compiler says of functions and scripts. */
#include "formats/v8/log.h"

void
v8_read_deopt(struct v8_log *log, struct fields *fields)
{
	int64_t time = take_time(fields);

	take_number(fields);

	uint32_t code = code_map_find_start(&log->code_map, take_address(fields));
	int64_t inlining = take_number(fields);

	take_number(fields);

	struct line kind = take_text(fields), location = take_text(fields);
	struct line reason = take_text(fields);

	if (!v8_accept(log, fields, time))
		return;

	struct v8_place place = v8_deopt_place(log, code, inlining, location);
	int64_t *row = v8_add_event(log, ROLE_DEOPT, time);

	scan_prefix(&kind, "deopt-");
	row[DEOPT_PLACE] = place.stack;
	row[DEOPT_SITE] = v8_optional(place.site);
	row[DEOPT_KIND] = v8_intern(log, kind);
	row[DEOPT_REASON] = v8_unescape(log, reason);
	row[DEOPT_ROUTINE] = line_starts(reason, "prepare for on stack replacement") ||
			     line_starts(reason, "exit from OSR");
	row[DEOPT_CODE] = v8_link(code);
}

static int64_t
timer_state(struct line name)
{
	if (line_find(name, "Background") || line_find(name, "Concurrent"))
		return NONE;
	if (line_starts(name, "V8.GC"))
		return VM_COLLECTING;
	if (line_starts(name, "V8.Parse") || line_starts(name, "V8.PreParse"))
		return VM_PARSING;
	if (line_starts(name, "V8.Compile"))
		return VM_COMPILING;
	if (line_starts(name, "V8.Optimize") || line_starts(name, "V8.Recompile"))
		return VM_OPTIMISING;
	return NONE;
}

static void
add_timer(struct v8_log *log, string_id name, int64_t start, int64_t duration)
{
	int64_t *row = v8_add_event(log, ROLE_TIMER, start);

	row[EVENT_NAME] = name;
	row[EVENT_DURATION] = duration;
	row[TIMER_STATE] =
		duration == NONE ? NONE : timer_state(v8_text(&log->part->strings, name));
}

void
v8_read_timer_start(struct v8_log *log, struct fields *fields)
{
	string_id name = v8_unescape(log, take_text(fields));
	int64_t time = take_time(fields);

	if (!v8_accept(log, fields, time))
		return;
	array_push(&log->timers, (struct v8_timer){ time, NONE, name,
						    (uint32_t) map_get(&log->open_timers, name) });
	map_put(&log->open_timers, name, log->timers.count);
}

/* Timers of several threads are mixed, so an end belongs to the last start of its own name. */
void
v8_read_timer_end(struct v8_log *log, struct fields *fields)
{
	string_id name = v8_unescape(log, take_text(fields));
	int64_t time = take_time(fields);
	uint64_t number = map_get(&log->open_timers, name);

	if (!v8_accept(log, fields, time) || !number)
		return;

	struct v8_timer *timer = &log->timers.items[number - 1];

	timer->end = MAX(time, timer->start);
	if (timer->outer)
		map_put(&log->open_timers, name, timer->outer);
	else
		map_remove(&log->open_timers, name);
}

void
v8_read_timer_mark(struct v8_log *log, struct fields *fields)
{
	string_id name = v8_unescape(log, take_text(fields));
	int64_t time = take_time(fields);

	if (v8_accept(log, fields, time))
		add_timer(log, name, time, NONE);
}

void
v8_finish_timers(struct v8_log *log)
{
	array_each (timer, &log->timers)
		add_timer(log, timer->name, timer->start,
			  (timer->end == NONE ? log->part->end : timer->end) - timer->start);
}

/* A field of an event that has no role. */
struct detail {
	const char *name;
	enum field_kind kind;
	int64_t value;
};

enum {
	MOST_DETAILS = 4
};

/* The event's type is named after the record. The details end at one with no name. */
static void
add_plain_event(struct v8_log *log, struct line name, int64_t time, int64_t duration,
		const struct detail details[MOST_DETAILS])
{
	uint32_t type = part_event_type(log->part, v8_intern(log, log->record), false);
	int columns[MOST_DETAILS], count = 0;

	for (; count < MOST_DETAILS && details[count].name; count++)
		columns[count] =
			event_type_field(&log->part->event_types.items[type],
					 (struct field){ .name = v8_word(log, details[count].name),
							 .kind = details[count].kind,
							 .unit = UNIT_COUNT });

	int64_t *row = part_add_event(log->part, type, time, log->track);

	row[EVENT_NAME] = v8_unescape(log, name);
	row[EVENT_DURATION] = duration;
	while (count-- > 0)
		row[columns[count]] = details[count].value;
}

/* Takes a script's id and the offsets in it at which a function starts and ends. */
static void
take_extent(struct fields *fields, struct detail *details)
{
	static const char *const names[] = { "script", "from-offset", "to-offset" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		details[i] = (struct detail){ names[i], FIELD_SIGNED, take_number(fields) };
}

/* The record is written when the work, whose length is in milliseconds, has ended. */
void
v8_read_function_event(struct v8_log *log, struct fields *fields)
{
	struct line name = take_text(fields);
	struct detail details[MOST_DETAILS];

	take_extent(fields, details);

	/* The comma that follows stops the conversion. */
	struct line length = take_text(fields);
	int64_t time = take_time(fields);
	string_id function = v8_unescape(log, take_rest(fields));

	if (!v8_accept(log, fields, time))
		return;

	double nanoseconds = strtod(length.at, NULL) * 1e6 + 0.5;
	int64_t duration =
		nanoseconds >= 1 && nanoseconds < (double) time ? (int64_t) nanoseconds : 0;

	details[3] = (struct detail){ "subject", FIELD_STRING, v8_optional(function) };
	part_see_time(log->part, time - duration);
	add_plain_event(log, name, time - duration, duration ? duration : NONE, details);
}

void
v8_read_script_event(struct v8_log *log, struct fields *fields)
{
	struct line name = take_text(fields);
	struct detail details[MOST_DETAILS] = { { "script", FIELD_SIGNED, take_number(fields) } };
	int64_t time = take_time(fields);

	if (v8_accept(log, fields, time))
		add_plain_event(log, name, time, NONE, details);
}

void
v8_read_script_details(struct v8_log *log, struct fields *fields)
{
	struct detail details[MOST_DETAILS] = { { "script", FIELD_SIGNED, take_number(fields) } };
	struct line url = take_text(fields);

	if (v8_accept(log, fields, log->time))
		add_plain_event(log, url, log->time, NONE, details);
}

void
v8_read_compilation_cache(struct v8_log *log, struct fields *fields)
{
	struct line action = take_text(fields);
	struct detail details[MOST_DETAILS];

	details[3] = (struct detail){ "kind", FIELD_STRING, v8_intern(log, take_text(fields)) };
	take_extent(fields, details);

	int64_t time = take_time(fields);

	if (v8_accept(log, fields, time))
		add_plain_event(log, action, time, NONE, details);
}

void
v8_read_disabled_optimisation(struct v8_log *log, struct fields *fields)
{
	struct line name = take_text(fields), reason = take_text(fields);

	/* The name is not escaped. */
	while (!fields->ended) {
		name.end = reason.end;
		reason = take_text(fields);
	}

	struct detail details[MOST_DETAILS] = { { "reason", FIELD_STRING,
						  v8_unescape(log, reason) } };

	if (v8_accept(log, fields, log->time))
		add_plain_event(log, name, log->time, NONE, details);
}
