/* Quantities as people read and type them. */
#ifndef TRAWL_BASE_UNITS_H
#define TRAWL_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

enum unit {
	UNIT_COUNT,
	UNIT_SAMPLES,
	UNIT_NANOSECONDS,
	UNIT_BYTES,
};

/* Short ASCII text, returned by value: printf("%s", format_duration(ns).text). */
struct figure {
	char text[48];
};

/* "count", "samples", "ns" or "bytes". */
const char *unit_name(enum unit unit);

/* Three significant digits: "179 ms", "8.96 us", "4.71 s"; long ones as "2m 05s", "1h 02m". */
struct figure format_duration(int64_t nanoseconds);

/* The shortest text from which parse_duration() makes the same, which must not be negative. */
struct figure format_exact_duration(int64_t nanoseconds);

/* Three significant digits, in powers of 1024: "512 B", "1.50 MiB". */
struct figure format_bytes(double bytes);

/* "31,004", or "31.23" where there is a fraction. */
struct figure format_count(double count);

struct figure format_value(enum unit unit, double value);

/* The same with a sign. */
struct figure format_change(enum unit unit, double change);

/* Decimal digits and nothing else. */
bool parse_count(const char *text, int64_t *count);

/* "250us", "1.5 s", "2m", "1h30m". A bare number is in seconds. The whole text must parse. */
bool parse_duration(const char *text, int64_t *nanoseconds);

/* "4096", "512M", "2GiB", "1.5 GB"; the prefixes are powers of 1024. */
bool parse_bytes(const char *text, uint64_t *bytes);

#endif
