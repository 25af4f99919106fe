/* Writing rows as an aligned table for people, or as a JSON array of objects, by the same calls:
 *
 *	static const struct heading headings[] = { { "self", "SELF" }, { "name", "FUNCTION" } };
 *	struct rows *rows = rows_begin(output, headings, COUNT_OF(headings));
 *
 *	for (size_t i = 0; i < count && rows_next(rows); i++) {
 *		rows_value(rows, unit, items[i].self);
 *		rows_text(rows, items[i].name);
 *	}
 *	rows_end(rows, count);
 *
 * Every row gives one cell for each heading, in order. Rows are streamed: a table takes its
 * widths from the first thousand. Text is made safe. On a terminal, and only there, the last
 * column is cut to fit, so put the long names last. */
#ifndef TRAWL_REPORT_ROWS_H
#define TRAWL_REPORT_ROWS_H

#include "model/times.h"

#include <stdio.h>

struct output {
	FILE *stream;
	bool json;
	size_t limit; /* The most rows to write; 0 means all. */
	int width;    /* The terminal's, or 0 if the stream is not one. */
};

/* With no key a column is only in the table, and with no title only in the JSON. */
struct heading {
	const char *key, *title;
};

struct json;
struct rows;

/* The output and the headings must outlast the rows. */
struct rows *rows_begin(const struct output *output, const struct heading *headings, size_t count);

/* Starts a row. Returns false, starting none, at the limit or once writing has failed. */
bool rows_next(struct rows *rows);

/* Finishes and frees the rows. `total` is how many there would be with no limit, or 0 if that is
 * unknown. If some were left out it says so: under a table, or on standard error for JSON. */
void rows_end(struct rows *rows, size_t total);

/* Whether the next cell will be written. If not, rows_none() can stand in for a costly one. */
bool rows_wants_cell(const struct rows *rows);

/* Cells. Text is aligned left and the rest right. An integer that is NONE, a text that is NULL
 * and rows_none() are all "-" in a table and null in JSON. */
void rows_none(struct rows *rows);
void rows_text(struct rows *rows, const char *text);
void rows_printf(struct rows *rows, const char *format, ...) PRINTF_LIKE(2, 3);
void rows_boolean(struct rows *rows, bool value);
void rows_id(struct rows *rows, int64_t id); /* With no separators. */

/* Formatted by format_value() in a table; a plain number in JSON. */
void rows_integer(struct rows *rows, enum unit unit, int64_t value);
void rows_value(struct rows *rows, enum unit unit, double value);

/* The same, with a sign in a table. */
void rows_change(struct rows *rows, enum unit unit, double change);

/* "12.5%" in a table; a fraction in JSON. None if `whole` is 0. */
void rows_share(struct rows *rows, double part, double whole);

/* To the microsecond in a table; nanoseconds from the trace's start in JSON. */
void rows_time(struct rows *rows, const struct trace *trace, enum time_style style, int64_t time);

/* Starts a cell that is only in the JSON, and returns where to write its value; else NULL. */
struct json *rows_json(struct rows *rows);

/* Writes "trawl: ", the message made safe, and a newline to standard error. */
void print_notice(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
