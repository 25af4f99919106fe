/* Moments and ranges of a trace as people type and read them. */
#ifndef TRAWL_MODEL_TIMES_H
#define TRAWL_MODEL_TIMES_H

#include "base/error.h"
#include "model/trace.h"

/* Both ends are included. */
struct range {
	int64_t start, end;
};

#define ALL_TIME ((struct range){ INT64_MIN, INT64_MAX })

enum time_style {
	TIME_RELATIVE,  /* "3.812 s" */
	TIME_UNIVERSAL, /* "03:12:40.812" */
	TIME_LOCAL,     /* The same, in the zone that TZ names. */
};

/* Parses a time from the start ("3.8s"), a time of day ("03:12:40.5", on the day nearest the
 * trace) or ISO 8601 ("2026-04-03T03:12:40Z"). With no zone, clock times are UTC unless `style`
 * is TIME_LOCAL. Of the trace, only `start`, `end` and `anchors` are used. */
bool parse_time(const struct trace *trace, enum time_style style, const char *text, int64_t *time,
		struct error *error);

/* Parses "A..B", "A..", "..B", "A+DURATION" or "A+-DURATION". */
bool parse_range(const struct trace *trace, enum time_style style, const char *text,
		 struct range *range, struct error *error);

/* Checks the syntax alone, before there is a trace. */
bool check_range(const char *text, struct error *error);

/* `time` with enough decimals to tell apart moments `resolution` apart. A trace with no clock is
 * always shown in relative time. parse_time() reads the result. */
struct figure format_time(const struct trace *trace, enum time_style style, int64_t time,
			  int64_t resolution);

/* "2026-04-03 03:12:40 UTC", or "" if the trace has no clock. TIME_RELATIVE means UTC. */
struct figure format_date(const struct trace *trace, enum time_style style, int64_t time);

#endif
