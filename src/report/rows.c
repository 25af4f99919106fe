#include "report/rows.h"

#include "base/text.h"
#include "io/json_writer.h"

#include <inttypes.h>

enum {
	MEASURED_ROWS = 1000,
	COLUMN_GAP = 2,
	LEAST_LAST_WIDTH = 16, /* With less room than this, wrapping loses less than cutting. */
};

#define ELLIPSIS "..."

struct table_column {
	int width;
	bool right;
};

struct rows {
	const struct output *output;
	const struct heading *headings;
	size_t next;  /* The heading of the next cell. */
	size_t count; /* Of rows started. */
	bool cut;     /* A row was refused at the limit. */
	struct json *json;

	ARRAY(struct table_column) columns; /* Of the headings that have titles. */
	struct buffer cells; /* Safe text not yet written, with a NUL after each cell. */
	ARRAY(int) widths;   /* Of those cells. */
	struct buffer line;
};

void
print_notice(const char *format, ...)
{
	struct buffer message = { 0 }, safe = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	text_append(&safe, buffer_text(&message));
	fprintf(stderr, "trawl: %s\n", buffer_text(&safe));
	buffer_free(&message);
	buffer_free(&safe);
}

static void
add_table_cell(struct rows *rows, const char *text, bool right)
{
	struct table_column *column =
		&rows->columns.items[rows->widths.count % rows->columns.count];
	int width = text_width(text);

	column->width = MAX(column->width, width);
	column->right |= right;
	array_push(&rows->widths, width);
	text_append(&rows->cells, text);
	buffer_append(&rows->cells, "", 1);
}

static void
pad(struct buffer *line, int width)
{
	static const char blanks[] = "                ";

	for (; width > 0; width -= (int) strlen(blanks))
		buffer_append(line, blanks, MIN((size_t) width, strlen(blanks)));
}

static void
append_within(struct buffer *line, const char *text, int room)
{
	const char *end = text, *next = text;

	if (room < LEAST_LAST_WIDTH || text_width(text) <= room) {
		buffer_add(line, text);
		return;
	}
	for (room -= (int) strlen(ELLIPSIS); (room -= text_next(&next).width) >= 0;)
		end = next;
	buffer_append(line, text, (size_t) (end - text));
	buffer_add(line, ELLIPSIS);
}

/* Writes the row whose first cell is `cell`, and returns the cell after it. */
static const char *
write_line(struct rows *rows, const char *cell, const int *widths)
{
	struct buffer *line = &rows->line;
	int room = rows->output->width;

	buffer_truncate(line, 0);
	array_each (column, &rows->columns) {
		int slack = column->width - *widths++;

		pad(line, column->right ? slack : 0);
		if (column == array_last(&rows->columns)) {
			append_within(line, cell, room);
		} else {
			buffer_add(line, cell);
			pad(line, COLUMN_GAP + (column->right ? 0 : slack));
		}
		room -= column->width + COLUMN_GAP;
		cell += strlen(cell) + 1;
	}
	while (line->size > 0 && line->bytes[line->size - 1] == ' ')
		buffer_truncate(line, line->size - 1);
	buffer_add(line, "\n");
	fwrite(line->bytes, 1, line->size, rows->output->stream);
	return cell;
}

static void
write_lines(struct rows *rows)
{
	const char *cell = buffer_text(&rows->cells);

	for (size_t i = 0; i < rows->widths.count; i += rows->columns.count)
		cell = write_line(rows, cell, &rows->widths.items[i]);
	buffer_truncate(&rows->cells, 0);
	rows->widths.count = 0;
}

struct rows *
rows_begin(const struct output *output, const struct heading *headings, size_t count)
{
	struct rows *rows = allocate(1, sizeof(*rows));

	*rows = (struct rows){ .output = output, .headings = headings };
	if (output->json) {
		rows->json = json_begin(output->stream, JSON_LINES);
		json_open_array(rows->json);
		return rows;
	}
	for (size_t i = 0; i < count; i++)
		if (headings[i].title)
			array_push(&rows->columns, (struct table_column){ 0 });
	for (size_t i = 0; i < count; i++)
		if (headings[i].title)
			add_table_cell(rows, headings[i].title, false);
	return rows;
}

bool
rows_next(struct rows *rows)
{
	rows->cut = rows->output->limit > 0 && rows->count == rows->output->limit;
	if (rows->cut || ferror(rows->output->stream))
		return false;
	if (rows->json) {
		if (rows->count > 0)
			json_close_object(rows->json);
		json_open_object(rows->json);
	} else if (rows->count >= MEASURED_ROWS) {
		write_lines(rows);
	}
	rows->count++;
	rows->next = 0;
	return true;
}

static void
tell_of_cut(const struct rows *rows, size_t total)
{
	struct figure shown = format_count((double) rows->count);
	char *note = total > rows->count ? format_string("%s of %s rows", shown.text,
							 format_count((double) total).text)
					 : format_string("cut after row %s", shown.text);

	if (rows->output->json)
		print_notice("%s; --limit 0 gives all", note);
	else
		fprintf(rows->output->stream, "(%s; --limit 0 gives all)\n", note);
	free(note);
}

void
rows_end(struct rows *rows, size_t total)
{
	if (rows->json) {
		if (rows->count > 0)
			json_close_object(rows->json);
		json_close_array(rows->json);
		json_end(rows->json);
	} else {
		write_lines(rows);
	}
	if (rows->cut || (total > rows->count && !ferror(rows->output->stream)))
		tell_of_cut(rows, total);
	array_free(&rows->columns);
	array_free(&rows->widths);
	buffer_free(&rows->cells);
	buffer_free(&rows->line);
	free(rows);
}

bool
rows_wants_cell(const struct rows *rows)
{
	const struct heading *heading = &rows->headings[rows->next];

	return rows->json ? heading->key : heading->title;
}

/* Moves on to the next cell, writing its key, and returns whether it needs a value. */
static bool
start_cell(struct rows *rows)
{
	bool wanted = rows_wants_cell(rows);

	if (wanted && rows->json)
		json_string(rows->json, rows->headings[rows->next].key);
	rows->next++;
	return wanted;
}

struct json *
rows_json(struct rows *rows)
{
	return start_cell(rows) ? rows->json : NULL;
}

void
rows_none(struct rows *rows)
{
	if (!start_cell(rows))
		return;
	if (rows->json)
		json_null(rows->json);
	else
		add_table_cell(rows, "-", false);
}

void
rows_text(struct rows *rows, const char *text)
{
	if (!text)
		rows_none(rows);
	else if (!start_cell(rows))
		return;
	else if (rows->json)
		json_string(rows->json, text);
	else
		add_table_cell(rows, text, false);
}

void
rows_printf(struct rows *rows, const char *format, ...)
{
	va_list arguments;

	buffer_truncate(&rows->line, 0);
	va_start(arguments, format);
	if (rows_wants_cell(rows))
		buffer_vprintf(&rows->line, format, arguments);
	va_end(arguments);
	rows_text(rows, buffer_text(&rows->line));
}

void
rows_boolean(struct rows *rows, bool value)
{
	if (!start_cell(rows))
		return;
	if (rows->json)
		json_boolean(rows->json, value);
	else
		add_table_cell(rows, value ? "yes" : "no", true);
}

/* Deals with an integer cell unless the table needs its text, for which it returns true. */
static bool
start_integer(struct rows *rows, int64_t value)
{
	if (value == NONE) {
		rows_none(rows);
		return false;
	}
	if (!start_cell(rows))
		return false;
	if (rows->json)
		json_integer(rows->json, value);
	return !rows->json;
}

/* The same for a real number. */
static bool
start_number(struct rows *rows, double value)
{
	if (!start_cell(rows))
		return false;
	if (rows->json)
		json_number(rows->json, value);
	return !rows->json;
}

void
rows_id(struct rows *rows, int64_t id)
{
	struct figure figure;

	if (!start_integer(rows, id))
		return;
	snprintf(figure.text, sizeof(figure.text), "%" PRId64, id);
	add_table_cell(rows, figure.text, true);
}

void
rows_integer(struct rows *rows, enum unit unit, int64_t value)
{
	if (start_integer(rows, value))
		add_table_cell(rows, format_value(unit, (double) value).text, true);
}

void
rows_value(struct rows *rows, enum unit unit, double value)
{
	if (start_number(rows, value))
		add_table_cell(rows, format_value(unit, value).text, true);
}

void
rows_change(struct rows *rows, enum unit unit, double change)
{
	if (start_number(rows, change))
		add_table_cell(rows, format_change(unit, change).text, true);
}

void
rows_share(struct rows *rows, double part, double whole)
{
	struct figure figure;

	if (whole == 0) {
		rows_none(rows);
	} else if (start_number(rows, part / whole)) {
		snprintf(figure.text, sizeof(figure.text), "%.1f%%", 100 * part / whole);
		add_table_cell(rows, figure.text, true);
	}
}

void
rows_time(struct rows *rows, const struct trace *trace, enum time_style style, int64_t time)
{
	if (start_integer(rows, time == NONE ? NONE : time - trace->start))
		add_table_cell(rows, format_time(trace, style, time, MICROSECOND).text, true);
}
