#include "base/units.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct scale {
	const char *name;
	int64_t size;
};

/* The first four are the ones written; all are read, so a name precedes its own prefixes. */
static const struct scale time_scales[] = {
	{ "ns", 1 },           { "us", MICROSECOND }, { "ms", MILLISECOND }, { "s", SECOND },
	{ "µs", MICROSECOND }, { "min", MINUTE },     { "m", MINUTE },       { "h", HOUR },
};

static const struct scale byte_scales[] = {
	{ "B", 1 },         { "KiB", 1 << 10 },          { "MiB", 1 << 20 },
	{ "GiB", 1 << 30 }, { "TiB", INT64_C(1) << 40 },
};

const char *
unit_name(enum unit unit)
{
	static const char *const names[] = { "count", "samples", "ns", "bytes" };

	return names[unit];
}

static struct figure
format_scaled(double value, const struct scale *scales, size_t count)
{
	struct figure figure;
	size_t step = 0;

	while (step + 1 < count && fabs(value) / (double) scales[step].size >= 999.5)
		step++;
	value /= (double) scales[step].size;

	int decimals = step == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);

	snprintf(figure.text, sizeof(figure.text), "%.*f %s", decimals, value, scales[step].name);
	return figure;
}

struct figure
format_duration(int64_t nanoseconds)
{
	int64_t seconds = llabs(nanoseconds / SECOND);
	const char *sign = nanoseconds < 0 ? "-" : "";
	struct figure figure;

	if (seconds < 120)
		return format_scaled((double) nanoseconds, time_scales, 4);
	if (seconds < 3600)
		snprintf(figure.text, sizeof(figure.text), "%s%" PRId64 "m %02" PRId64 "s", sign,
			 seconds / 60, seconds % 60);
	else
		snprintf(figure.text, sizeof(figure.text), "%s%" PRId64 "h %02" PRId64 "m", sign,
			 seconds / 3600, seconds / 60 % 60);
	return figure;
}

struct figure
format_exact_duration(int64_t nanoseconds)
{
	const struct scale *scale = time_scales;
	struct figure figure;
	int decimals = 0;

	for (; decimals < 9 && nanoseconds >= scale[1].size; decimals += 3)
		scale++;

	int size = snprintf(figure.text, sizeof(figure.text), "%" PRId64 ".%0*" PRId64,
			    nanoseconds / scale->size, decimals, nanoseconds % scale->size);

	while (figure.text[size - 1] == '0')
		size--;
	size -= figure.text[size - 1] == '.';
	snprintf(figure.text + size, sizeof(figure.text) - (size_t) size, "%s", scale->name);
	return figure;
}

struct figure
format_bytes(double bytes)
{
	return format_scaled(bytes, byte_scales, COUNT_OF(byte_scales));
}

struct figure
format_count(double count)
{
	struct figure figure = { 0 };
	char plain[32], *out = figure.text;

	snprintf(plain, sizeof(plain), "%.*f", count == floor(count) ? 0 : 2, fabs(count));
	if (count < 0)
		*out++ = '-';
	for (size_t i = 0, whole = strcspn(plain, "."); plain[i]; i++) {
		if (i > 0 && i < whole && (whole - i) % 3 == 0)
			*out++ = ',';
		*out++ = plain[i];
	}
	return figure;
}

struct figure
format_value(enum unit unit, double value)
{
	if (unit == UNIT_NANOSECONDS)
		return format_duration(llround(value));
	return unit == UNIT_BYTES ? format_bytes(value) : format_count(value);
}

bool
parse_count(const char *text, int64_t *count)
{
	char *end;

	errno = 0;
	*count = strtoll(text, &end, 10);
	return isdigit((unsigned char) *text) && !*end && errno == 0;
}

struct figure
format_change(enum unit unit, double change)
{
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), "%s%.40s", change > 0 ? "+" : "",
		 format_value(unit, change).text);
	return figure;
}

/* Reads a plain decimal number and the blanks around it. */
static bool
parse_number(const char **text, long double *number)
{
	const char *start = *text + strspn(*text, " ");
	char *end;

	*number = strtold(start, &end);
	*text = end + strspn(end, " ");
	return end > start && end == start + strspn(start, "0123456789.");
}

static int64_t
parse_time_scale(const char **text)
{
	for (size_t i = 0; i < COUNT_OF(time_scales); i++) {
		size_t length = strlen(time_scales[i].name);

		if (strncmp(*text, time_scales[i].name, length) == 0) {
			*text += length + strspn(*text + length, " ");
			return time_scales[i].size;
		}
	}
	return **text ? 0 : SECOND;
}

bool
parse_duration(const char *text, int64_t *nanoseconds)
{
	long double total = 0, number;

	do {
		int64_t scale = parse_number(&text, &number) ? parse_time_scale(&text) : 0;

		if (!scale)
			return false;
		total += number * (long double) scale;
	} while (*text);
	if (total > (long double) (INT64_MAX / 4))
		return false;
	*nanoseconds = llroundl(total);
	return true;
}

bool
parse_bytes(const char *text, uint64_t *bytes)
{
	long double number;

	if (!parse_number(&text, &number))
		return false;
	for (size_t i = 1; i < COUNT_OF(byte_scales); i++) {
		if (toupper((unsigned char) *text) == byte_scales[i].name[0]) {
			number *= (long double) byte_scales[i].size;
			text += text[1] == 'i' ? 2 : 1;
			break;
		}
	}
	if ((*text && strcasecmp(text, "B") != 0) || number > (long double) INT64_MAX)
		return false;
	*bytes = (uint64_t) number;
	return true;
}
