/* The `events` command: markers and custom events, one by one or grouped by a field. */
#include "report/command.h"

#include "analysis/events.h"
#include "analysis/names.h"
#include "io/json_writer.h"

static const struct heading event_headings[] = {
	{ "time_ns", "TIME" }, { "duration_ns", "DURATION" },
	{ "worker", NULL },    { "track", "TRACK" },
	{ "task", NULL },      { "type", NULL },
	{ "name", "NAME" },    { "fields", NULL },
	{ "units", NULL },     { NULL, "FIELDS" },
};

static const struct heading group_headings[] = {
	{ "count", "COUNT" },        { "share", "SHARE" }, { "total_ns", "TOTAL" },
	{ "longest_ns", "LONGEST" }, { "value", NULL },    { NULL, "VALUE" },
	{ "note", "NOTE" },
};

bool
check_events(const struct command_options *options, struct error *error)
{
	enum event_order order;

	return !options->sort || event_order_named(options->sort, &order, error);
}

static void
write_stack(struct json *json, const struct trace *trace, stack_id stack)
{
	json_open_array(json);
	for (; stack; stack = trace->stacks.nodes.items[stack].parent)
		json_string(json, frame_name(trace, trace->stacks.nodes.items[stack].frame));
	json_close_array(json);
}

static void
write_as_text(struct json *json, const struct trace *trace, struct event_field field, int64_t value)
{
	struct buffer text = { 0 };

	field_exact_text(trace, field, value, &text);
	json_string(json, buffer_text(&text));
	buffer_free(&text);
}

static void
write_value(struct json *json, const struct trace *trace, struct event_field field, int64_t value)
{
	if (field.kind == FIELD_STACK)
		write_stack(json, trace, (stack_id) value);
	else if (field.kind == FIELD_ADDRESS || field.kind == FIELD_STATE)
		write_as_text(json, trace, field, value);
	else if (field.kind == FIELD_STRING || field.kind == FIELD_TEXT)
		json_string(json, trace_text(trace, (string_id) value));
	else if (field.kind == FIELD_BOOLEAN)
		json_boolean(json, value);
	else if (field.kind == FIELD_REAL)
		json_number(json, field_number(field, value));
	else if (field.kind == FIELD_UNSIGNED)
		json_unsigned(json, (uint64_t) value);
	else
		json_integer(json, value);
}

void
write_event_fields(struct json *json, const struct report *report, struct event event, bool units)
{
	const struct trace *trace = report->trace;
	const struct event_type *type = event_type_of(trace, event);

	if (!json)
		return;
	json_open_object(json);
	if (!units && event_is_linkable(trace, event)) {
		json_string(json, "id");
		json_unsigned(json, event.row);
	}
	for (size_t i = 0; i < type->fields.count; i++) {
		struct event_field field = field_at(type, i);
		int64_t value = field_value(type, field, event.row);

		if (value == NONE || (units && field.unit == UNIT_COUNT) ||
		    (field.kind == FIELD_TEXT && !report->options.texts))
			continue;
		json_string(json, trace_text(trace, type->fields.items[i].name));
		if (units)
			json_string(json, unit_name(field.unit));
		else
			write_value(json, trace, field, value);
	}
	json_close_object(json);
}

static void
write_event(struct rows *rows, const struct report *report, struct event event)
{
	const struct trace *trace = report->trace;
	const struct track *track = event_track(trace, event);
	int64_t task = event_get(trace, event, EVENT_TASK);
	struct buffer summary = { 0 };

	rows_time(rows, trace, report->settings->time, event_get(trace, event, EVENT_TIME));
	rows_integer(rows, UNIT_NANOSECONDS, event_get(trace, event, EVENT_DURATION));
	rows_id(rows, track ? track->key.id : NONE);
	rows_text(rows, track ? track_label(trace, track).text : NULL);
	rows_id(rows, task ? task : NONE);
	rows_text(rows, trace_text(trace, event_type_of(trace, event)->name));
	rows_text(rows, trace_text(trace, event_name(trace, event)));
	write_event_fields(rows_json(rows), report, event, false);
	write_event_fields(rows_json(rows), report, event, true);
	if (rows_wants_cell(rows))
		event_summary(trace, event, &summary);
	rows_text(rows, buffer_text(&summary));
	buffer_free(&summary);
}

static bool
list_events(const struct report *report, const struct event_request *request, struct error *error)
{
	struct event_list *list = event_list_new(request, error);

	if (!list)
		return false;

	struct rows *rows = rows_begin(&report->output, event_headings, COUNT_OF(event_headings));

	for (size_t i = 0; i < list->count && rows_next(rows); i++)
		write_event(rows, report, list->events[i]);
	rows_end(rows, list->count);
	free(list);
	return true;
}

static void
write_group(struct rows *rows, const struct trace *trace, const struct event_groups *groups,
	    const struct event_group *group, bool noted)
{
	struct buffer text = { 0 };

	rows_integer(rows, UNIT_COUNT, group->count);
	rows_share(rows, (double) group->count, (double) groups->events);
	rows_integer(rows, UNIT_NANOSECONDS, group->total);
	rows_integer(rows, UNIT_NANOSECONDS, group->longest);
	event_group_exact_text(trace, groups, group, &text);
	rows_text(rows, text.size > 0 ? text.bytes : NULL);
	buffer_truncate(&text, 0);
	event_group_text(trace, groups, group, &text);
	rows_text(rows, buffer_text(&text));
	buffer_truncate(&text, 0);
	event_group_notes(trace, groups, group, &text);
	if (noted)
		rows_text(rows, buffer_text(&text));
	buffer_free(&text);
}

static bool
list_groups(const struct report *report, const struct event_request *request, struct error *error)
{
	struct event_groups *groups = event_groups_new(request, report->options.group, error);

	if (!groups)
		return false;

	bool noted = groups->notes.count > 0;
	struct rows *rows =
		rows_begin(&report->output, group_headings, COUNT_OF(group_headings) - !noted);

	for (size_t i = 0; i < groups->rows.count && rows_next(rows); i++)
		write_group(rows, report->trace, groups, &groups->rows.items[i], noted);
	rows_end(rows, groups->rows.count);
	event_groups_free(groups);
	return true;
}

static bool
find_type(const struct trace *trace, const char *name, struct event_request *request,
	  struct error *error)
{
	struct buffer names = { 0 };

	array_each (type, &trace->event_types) {
		if (type->is_span)
			continue;
		if (strcmp(name, trace_text(trace, type->name)) == 0)
			request->type = type;
		buffer_printf(&names, "%s%s", names.size > 0 ? ", " : "",
			      trace_text(trace, type->name));
	}
	if (!request->type)
		fail(error, "this trace has no events of the type '%s'; it has %s", name,
		     names.size > 0 ? names.bytes : "none at all");
	buffer_free(&names);
	return request->type;
}

bool
report_events(const struct report *report, struct error *error)
{
	struct event_request request = { .trace = report->trace, .selection = report->selection };

	if (report->options.sort && !event_order_named(report->options.sort, &request.order, error))
		return false;
	if (report->options.kind &&
	    !find_type(report->trace, report->options.kind, &request, error))
		return false;
	return report->options.group ? list_groups(report, &request, error)
				     : list_events(report, &request, error);
}
