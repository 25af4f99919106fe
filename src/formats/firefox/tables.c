/* Looking things up in a profile's tables, and saying what is wrong with them. */
#include "formats/firefox/profile.h"

#include <inttypes.h>

string_id
intern_scratch(struct profile *profile)
{
	string_id id = strings_intern(&profile->part->strings, buffer_text(&profile->text),
				      profile->text.size);

	buffer_truncate(&profile->text, 0);
	return id;
}

struct value
member(const struct profile *profile, struct value object, const char *key)
{
	if (object.kind != VALUE_OBJECT)
		return (struct value){ 0 };
	return value_find(object, strings_find(&profile->part->strings, key));
}

bool
member_is(const struct profile *profile, struct value object, const char *key, const char *text)
{
	return strcmp(text_of(profile, string_of(member(profile, object, key))), text) == 0;
}

struct cursor
column(struct profile *profile, struct value table, const char *name)
{
	struct value schema = member(profile, table, "schema");
	struct value place = member(profile, schema, name);
	struct cursor rows = { 0 };

	if (schema.kind != VALUE_OBJECT)
		return value_items(member(profile, table, name));
	if (place.kind == VALUE_NUMBER) {
		rows = value_items(member(profile, table, "data"));
		rows.place = (size_t) natural(place) + 1;
	} else if (place.kind != VALUE_NULL) {
		complain(profile, schema,
			 "places the column \"%s\" by something other than a number", name);
	}
	return rows;
}

struct cursor
column_or(struct profile *profile, struct value table, const char *name, const char *other_name)
{
	struct cursor cursor = column(profile, table, name);

	return cursor_more(&cursor) ? cursor : column(profile, table, other_name);
}

void
complain(struct profile *profile, struct value where, const char *format, ...)
{
	struct buffer cause = { 0 };
	va_list arguments;

	if (profile->is_faulty)
		return;
	va_start(arguments, format);
	buffer_vprintf(&cause, format, arguments);
	va_end(arguments);
	profile->is_faulty = true;
	fail(&profile->fault, "the object at offset %" PRIu64 " %s", value_offset(where),
	     buffer_text(&cause));
	buffer_free(&cause);
}

size_t
no_such_row(struct profile *profile, struct value where, struct value index, size_t count,
	    const char *what)
{
	if (index.kind == VALUE_NUMBER && index.number != -1)
		complain(profile, where, "refers to %s %.15g, but there are %zu", what,
			 index.number, count);
	else if (index.kind != VALUE_NUMBER && index.kind != VALUE_NULL)
		complain(profile, where, "refers to a %s by something other than a number", what);
	return NO_ROW;
}

uint32_t
id_at(struct profile *profile, struct value where, struct value index, const struct ids *ids,
      const char *what)
{
	size_t row = row_of(profile, where, index, ids->count, what);

	return row == NO_ROW ? 0 : ids->items[row];
}

void
read_strings(struct value array, struct ids *strings)
{
	for (struct cursor items = value_items(array); cursor_more(&items);)
		array_push(strings, string_of(cursor_next(&items)));
}

int64_t
whole(double number)
{
	const double limit = (double) TIME_LIMIT / 2;

	if (!(number > -limit && number < limit))
		return number > 0 ? TIME_LIMIT / 2 - 1 : 1 - TIME_LIMIT / 2;
	return (int64_t) (number + (number < 0 ? -0.5 : 0.5));
}

int64_t
thread_time(struct thread *thread, double milliseconds)
{
	int64_t time = whole((milliseconds + thread->shift) * MILLISECOND);

	if (llabs(time) == TIME_LIMIT / 2 - 1) {
		complain(thread->profile, thread->object,
			 "has the time %g ms, which is out of range", milliseconds);
		time = thread->start <= thread->end ? thread->end : 0;
	}
	if (thread->profile->is_timeless)
		time = 0;
	thread->start = MIN(thread->start, time);
	thread->end = MAX(thread->end, time);
	return time;
}

/* The oldest profiles have no list, and bit flags for indexes, so a miss is no fault. */
const struct category *
category_at(const struct profile *profile, struct value index)
{
	double number = number_or(index, -1);

	if (!(number >= 0 && number < (double) profile->categories.count))
		return NULL;
	return &profile->categories.items[(size_t) number];
}

bool
has_room(struct profile *profile, size_t row)
{
	struct input *input = &profile->reading->input;
	enum pressure before = input->pressure;

	/* All the text has been read by now, so high pressure alone loses nothing. */
	if (row % 65536 == 65535 && input_check_memory(input) != PRESSURE_FULL)
		input->pressure = before;
	return input->pressure != PRESSURE_FULL;
}
