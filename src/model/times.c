#include "model/times.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define DAY (24 * HOUR)

/* A clock time as typed. */
struct clock_reading {
	struct tm fields;
	int64_t fraction;
	bool has_date, has_zone;
	int64_t zone; /* Seconds east of UTC. */
};

static bool
skip(const char **text, const char *word)
{
	size_t size = strlen(word);

	if (strncasecmp(*text, word, size) != 0)
		return false;
	*text += size;
	return true;
}

static bool
skip_fields(const char **text, const char *format, struct tm *fields)
{
	struct tm read = *fields;
	const char *rest = strptime(*text, format, &read);

	if (!rest)
		return false;
	*text = rest;
	*fields = read;
	return true;
}

static bool
read_clock(const char *text, struct clock_reading *reading)
{
	struct tm zone = { 0 };

	*reading = (struct clock_reading){ 0 };
	reading->has_date = skip_fields(&text, "%Y-%m-%d", &reading->fields);
	if (reading->has_date && !skip(&text, "T") && !skip(&text, " "))
		return false;
	if (!skip_fields(&text, "%H:%M", &reading->fields))
		return false;
	if (skip_fields(&text, ":%S", &reading->fields) && (skip(&text, ".") || skip(&text, ",")))
		for (int64_t place = SECOND / 10; isdigit((unsigned char) *text); place /= 10)
			reading->fraction += (*text++ - '0') * place;
	skip(&text, " ");
	reading->has_zone = skip(&text, "UTC") || (*text && skip_fields(&text, "%z", &zone));
	reading->zone = zone.tm_gmtoff;
	return !*text && (!reading->has_date ||
			  (reading->fields.tm_year >= 70 && reading->fields.tm_year < 200));
}

static struct tm
split_time(int64_t wall_time, bool local)
{
	time_t seconds = (time_t) (wall_time / SECOND);
	struct tm fields = { 0 };

	if (local)
		localtime_r(&seconds, &fields);
	else
		gmtime_r(&seconds, &fields);
	return fields;
}

static int64_t
wall_time_of(const struct trace *trace, enum time_style style, struct clock_reading reading)
{
	bool local = style == TIME_LOCAL && !reading.has_zone;
	int64_t middle = trace_wall_time(trace, trace->start + (trace->end - trace->start) / 2);
	struct tm *fields = &reading.fields;

	if (!reading.has_date) {
		struct tm today = split_time(middle, local);

		fields->tm_year = today.tm_year;
		fields->tm_mon = today.tm_mon;
		fields->tm_mday = today.tm_mday;
	}
	fields->tm_isdst = -1;

	int64_t seconds = local ? mktime(fields) : timegm(fields) - reading.zone;
	int64_t wall_time = seconds * SECOND + reading.fraction;

	while (!reading.has_date && llabs(wall_time - middle) > DAY / 2)
		wall_time += wall_time < middle ? DAY : -DAY;
	return wall_time;
}

bool
parse_time(const struct trace *trace, enum time_style style, const char *text, int64_t *time,
	   struct error *error)
{
	struct clock_reading reading;

	text += strspn(text, " ");
	if (parse_duration(text, time)) {
		*time += trace_origin(trace);
		return true;
	}
	if (!read_clock(text, &reading))
		return fail(error, "'%s' is not a time: try 3.8s, 03:12:40 or 2026-04-03T03:12:40Z",
			    text);
	if (trace->anchors.count == 0)
		return fail(
			error,
			"this trace has no wall clock: give a time from its start, such as 3.8s");
	*time = trace_time_at(trace, wall_time_of(trace, style, reading));
	return true;
}

/* Parses the first `size` bytes of `text`, leaving `time` alone if they are blank. */
static bool
parse_edge(const struct trace *trace, enum time_style style, const char *text, size_t size,
	   int64_t *time, struct error *error)
{
	while (size > 0 && text[size - 1] == ' ')
		size--;

	char *edge = copy_bytes(text, size);
	bool parsed = size == 0 || parse_time(trace, style, edge, time, error);

	free(edge);
	return parsed;
}

/* "A+DURATION" or "A+-DURATION". The last plus is the one, since a zone may hold another. */
static bool
parse_around(const struct trace *trace, enum time_style style, const char *text,
	     struct range *range, struct error *error)
{
	const char *plus = strrchr(text, '+');
	int64_t time = trace->start, length;

	if (!plus || !parse_duration(plus + 1 + (plus[1] == '-'), &length))
		return fail(error, "'%s' is not a range: try 3.8s..3.9s or 03:12:40+-5s", text);
	if (!parse_edge(trace, style, text, (size_t) (plus - text), &time, error))
		return false;
	*range = (struct range){ plus[1] == '-' ? time - length : time, time + length };
	return true;
}

static bool
parse_edges(const struct trace *trace, enum time_style style, const char *text, struct range *range,
	    struct error *error)
{
	const char *dots = strstr(text, "..");

	if (!dots)
		return parse_around(trace, style, text, range, error);
	*range = ALL_TIME;
	return parse_edge(trace, style, text, (size_t) (dots - text), &range->start, error) &&
	       parse_edge(trace, style, dots + 2, strlen(dots + 2), &range->end, error);
}

bool
parse_range(const struct trace *trace, enum time_style style, const char *text, struct range *range,
	    struct error *error)
{
	if (!parse_edges(trace, style, text, range, error))
		return false;
	return range->start <= range->end ||
	       fail(error, "the range '%s' ends before it starts", text);
}

bool
check_range(const char *text, struct error *error)
{
	struct clock_anchor anchor = { 0 };
	struct trace any = { .anchors = { &anchor, 1, 1 } };
	struct range range;

	/* The order of clock times depends on the day, which only the trace knows. */
	return strchr(text, ':') ? parse_edges(&any, TIME_UNIVERSAL, text, &range, error)
				 : parse_range(&any, TIME_UNIVERSAL, text, &range, error);
}

/* ".812", with as many digits as `resolution` calls for, or nothing. */
static struct figure
format_fraction(int64_t time, int64_t resolution)
{
	struct figure figure;
	int digits = 0;

	for (int64_t place = SECOND; place > MAX(resolution, 1); place /= 10)
		digits++;
	snprintf(figure.text, sizeof(figure.text), ".%09" PRId64, (int64_t) llabs(time % SECOND));
	figure.text[digits > 0 ? digits + 1 : 0] = '\0';
	return figure;
}

struct figure
format_time(const struct trace *trace, enum time_style style, int64_t time, int64_t resolution)
{
	int64_t wall_time = trace_wall_time(trace, time), since = time - trace_origin(trace);
	struct figure figure;

	if (style == TIME_RELATIVE || wall_time == NONE) {
		snprintf(figure.text, sizeof(figure.text), "%s%lld%.10s s", since < 0 ? "-" : "",
			 llabs(since / SECOND), format_fraction(since, resolution).text);
		return figure;
	}

	struct tm fields = split_time(wall_time, style == TIME_LOCAL);

	snprintf(figure.text, sizeof(figure.text), "%02d:%02d:%02d%.10s", fields.tm_hour,
		 fields.tm_min, fields.tm_sec, format_fraction(wall_time, resolution).text);
	return figure;
}

struct figure
format_date(const struct trace *trace, enum time_style style, int64_t time)
{
	int64_t wall_time = trace_wall_time(trace, time);
	struct figure figure = { 0 };

	if (wall_time != NONE) {
		struct tm fields = split_time(wall_time, style == TIME_LOCAL);

		strftime(figure.text, sizeof(figure.text),
			 style == TIME_LOCAL ? "%Y-%m-%d %H:%M:%S %Z" : "%Y-%m-%d %H:%M:%S UTC",
			 &fields);
	}
	return figure;
}
