#include "analysis/line_marks.h"

#include "analysis/compilations.h"

/* For each role that marks lines, the two columns that tell its marks apart. */
static const struct {
	enum event_role role;
	int site, detail;
} marking_roles[] = {
	{ ROLE_DEOPT, DEOPT_SITE, DEOPT_REASON },
	{ ROLE_CACHE, CACHE_SITE, EVENT_NAME },
	{ ROLE_MAP_CHANGE, MAP_CHANGE_SITE, EVENT_NAME },
};

/* MARK_KINDS if the event makes no mark. */
static enum mark_kind
kind_of(const struct event_type *type, size_t row)
{
	if (type->role == ROLE_DEOPT)
		return table_get(&type->rows, DEOPT_ROUTINE, row) > 0 ? MARK_ROUTINE_DEOPT
								      : MARK_DEOPT;
	if (type->role == ROLE_CACHE)
		return table_get(&type->rows, CACHE_MEGAMORPHIC, row) > 0 ? MARK_MEGAMORPHIC
									  : MARK_CACHE;
	return table_get(&type->rows, MAP_CHANGE_DEPRECATES, row) > 0 ? MARK_DEPRECATION
								      : MARK_KINDS;
}

static void
add_marks(struct line_marks *marks, const struct trace *trace, string_id file, size_t which)
{
	const struct event_type *type = trace_role_type(trace, marking_roles[which].role);
	size_t first = marks->rows.count;
	struct map numbers = { 0 };

	for (size_t row = 0; type && row < type->rows.count; row++) {
		const struct frame *frame = place_frame(trace, &type->rows, row);
		struct line_mark next, *mark;
		uint64_t site, detail;
		size_t number;

		if (frame->file != file || !frame->line || kind_of(type, row) == MARK_KINDS)
			continue;
		next = (struct line_mark){ frame->line, kind_of(type, row), type->role, row, 0 };
		site = (uint32_t) table_get(&type->rows, marking_roles[which].site, row);
		detail = (uint32_t) table_get(&type->rows, marking_roles[which].detail, row);
		number = first + map_number(&numbers,
					    hash_mix(hash_mix(0, next.line), site << 32 | detail));
		if (number == marks->rows.count)
			array_push(&marks->rows, next);
		mark = &marks->rows.items[number];
		mark->count++;
		if (next.kind <= mark->kind) {
			mark->kind = next.kind;
			mark->row = row;
		}
	}
	map_free(&numbers);
}

static int
compare_marks(const void *first, const void *second)
{
	const struct line_mark *a = first, *b = second;

	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->row, b->row);
}

struct line_marks
list_line_marks(const struct trace *trace, string_id file)
{
	struct line_marks marks = { 0 };

	for (size_t i = 0; file && i < COUNT_OF(marking_roles); i++)
		add_marks(&marks, trace, file, i);
	array_sort(&marks.rows, compare_marks);
	return marks;
}

const struct line_mark *
marks_at(const struct line_marks *marks, size_t line, size_t *count)
{
	const struct line_mark *rows = marks->rows.items;
	size_t first = 0, end = marks->rows.count;

	while (first < end) {
		size_t middle = first + (end - first) / 2;

		if (rows[middle].line < line)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < marks->rows.count && rows[end].line == line)
		end++;
	*count = end - first;
	return *count ? &rows[first] : NULL;
}

struct topic
mark_topic(const struct trace *trace, const struct line_mark *mark)
{
	size_t type = (size_t) (trace_role_type(trace, mark->role) - trace->event_types.items);

	return topic_of_event(
		trace, (struct event){ .type = (uint32_t) type, .row = (uint32_t) mark->row });
}

const char *
mark_site(const struct trace *trace, const struct line_mark *mark)
{
	size_t which = 0;

	while (marking_roles[which].role != mark->role)
		which++;
	return event_string(trace, &trace_role_type(trace, mark->role)->rows,
			    marking_roles[which].site, mark->row);
}

void
describe_mark(struct buffer *out, const struct trace *trace, const struct line_mark *mark)
{
	const struct table *events = &trace_role_type(trace, mark->role)->rows;

	if (mark->role == ROLE_CACHE) {
		const char *key = event_string(trace, events, CACHE_KEY, mark->row);

		buffer_printf(out, "%s %s%s%s", event_string(trace, events, CACHE_TO, mark->row),
			      event_string(trace, events, EVENT_NAME, mark->row), *key ? " " : "",
			      key);
		return;
	}
	if (mark->count > 1)
		buffer_printf(out, "%zu ", mark->count);
	if (mark->role == ROLE_DEOPT)
		buffer_printf(out, "deopt%s: %s", mark->count > 1 ? "s" : "",
			      event_string(trace, events, DEOPT_REASON, mark->row));
	else
		buffer_printf(out, "map%s deprecated", mark->count > 1 ? "s" : "");
}
