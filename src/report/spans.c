/* The `spans` command: spans summed up by name, or those of one name and where their time went. */
#include "report/command.h"

#include "analysis/span_time.h"

enum {
	HISTOGRAM_ROWS = 10,
	BAR_WIDTH = 40,
};

static const struct heading name_headings[] = {
	{ "count", "COUNT" }, { "total_ns", "TOTAL" },    { "min_ns", NULL },
	{ "p50_ns", "P50" },  { "p90_ns", "P90" },        { "p99_ns", "P99" },
	{ "max_ns", "MAX" },  { "never_exited", "OPEN" }, { "name", "NAME" },
};

/* The states are in the order of enum task_state. */
enum {
	FIRST_STATE = 2
};
static const struct heading span_headings[] = {
	{ "time_ns", "TIME" },
	{ "duration_ns", "ELAPSED" },
	{ "running_ns", "RUNNING" },
	{ "blocked_ns", "BLOCKED" },
	{ "descheduled_ns", "NO CPU" },
	{ "queued_ns", "QUEUED" },
	{ "idle_ns", "IDLE" },
	{ "unknown_ns", "UNKNOWN" },
	{ "task", "TASK" },
	{ "worker", NULL },
	{ "name", NULL },
	{ "exited", NULL },
	{ "fields", NULL },
	{ "units", NULL },
	{ NULL, "FIELDS" },
};

bool
check_spans(const struct command_options *options, struct error *error)
{
	enum span_order order;

	return !options->sort || span_order_named(options->sort, &order, error);
}

static bool
list_names(const struct report *report, enum span_order order, struct error *error)
{
	struct span_names *names =
		span_names_new(report->trace, report->selection, order, NULL, error);

	if (!names)
		return false;

	struct rows *rows = rows_begin(&report->output, name_headings, COUNT_OF(name_headings));

	for (size_t i = 0; i < names->count && rows_next(rows); i++) {
		const struct span_summary *row = &names->rows[i];
		const int64_t durations[] = { row->total, row->min, row->p50,
					      row->p90,   row->p99, row->max };
		struct buffer title = { 0 };

		rows_integer(rows, UNIT_COUNT, (int64_t) row->count);
		for (size_t column = 0; column < COUNT_OF(durations); column++)
			rows_integer(rows, UNIT_NANOSECONDS, durations[column]);
		rows_integer(rows, UNIT_COUNT, (int64_t) row->never_exited);
		span_title(report->trace, row, &title);
		rows_text(rows, buffer_text(&title));
		buffer_free(&title);
	}
	rows_end(rows, names->count);
	free(names);
	return true;
}

static void
write_span(struct rows *rows, const struct report *report, struct event span,
	   const struct task_time *time)
{
	const struct trace *trace = report->trace;
	const struct track *track = event_track(trace, span);
	struct buffer summary = { 0 };

	rows_time(rows, trace, report->settings->time, time->range.start);
	rows_integer(rows, UNIT_NANOSECONDS, event_get(trace, span, EVENT_DURATION));
	for (int state = 0; state < TASK_STATES; state++)
		rows_integer(rows, UNIT_NANOSECONDS,
			     time->spent[state] || report->output.json ? time->spent[state] : NONE);
	rows_id(rows, time->task ? time->task : NONE);
	rows_id(rows, track ? track->key.id : NONE);
	rows_text(rows, trace_text(trace, event_name(trace, span)));
	rows_boolean(rows, !span_is_open(trace, span));
	write_event_fields(rows_json(rows), report, span, false);
	write_event_fields(rows_json(rows), report, span, true);
	if (rows_wants_cell(rows))
		span_fields(trace, span, &summary);
	rows_text(rows, buffer_text(&summary));
	buffer_free(&summary);
}

static void
write_spans(const struct report *report, const struct event_list *list)
{
	struct heading headings[COUNT_OF(span_headings)];
	size_t count = report->output.limit ? MIN(report->output.limit, list->count) : list->count;
	struct task_time *times = NULL;

	memcpy(headings, span_headings, sizeof(headings));
	for (int i = 0; i <= TASK_STATES && !trace_splits_spans(report->trace); i++)
		headings[FIRST_STATE + i].title = NULL;

	struct rows *rows = rows_begin(&report->output, headings, COUNT_OF(headings));

	for (size_t i = 0; i < list->count && rows_next(rows); i++) {
		if (i % SPLIT_BATCH == 0) {
			free(times);
			times = split_spans(report->trace, list->events + i,
					    MIN(count - i, SPLIT_BATCH), NULL);
		}
		write_span(rows, report, list->events[i], &times[i % SPLIT_BATCH]);
	}
	rows_end(rows, list->count);
	free(times);
}

static void
write_histogram(FILE *stream, const struct span_bins *bins)
{
	size_t most = 1;

	for (int bin = 0; bin < bins->count; bin++)
		most = MAX(most, span_bin_size(bins, bin));
	fprintf(stream, "%9s %10s\n", "FROM", "SPANS");
	for (int bin = 0; bin < bins->count; bin++) {
		size_t size = span_bin_size(bins, bin);

		fprintf(stream, "%9s %10s%s", format_duration(span_bin_start(bins, bin)).text,
			format_count((double) size).text, size > 0 ? "  " : "");
		for (size_t cell = 0; cell * most < size * BAR_WIDTH; cell++)
			fputc('#', stream);
		fputc('\n', stream);
	}
	fputc('\n', stream);
}

static void
write_split(const struct report *report, const struct event_list *list)
{
	struct buffer text = { 0 };
	int64_t spent[TASK_STATES];

	mean_split(report->trace, list->events, list->count, spent, NULL);
	describe_split(&text, spent);
	if (text.size > 0)
		fprintf(report->output.stream, "%s span%s: %s\n\n",
			format_count((double) list->count).text, list->count == 1 ? "" : "s",
			text.bytes);
	buffer_free(&text);
}

static bool
list_spans(const struct report *report, enum span_order order, struct error *error)
{
	struct event_list *list =
		span_list_new(report->trace, report->selection, order, NULL, error);

	if (!list)
		return false;
	if (!report->output.json && order != SPANS_BY_TIME && list->count > HISTOGRAM_ROWS)
		write_histogram(report->output.stream,
				&(struct span_bins){ report->trace, list, HISTOGRAM_ROWS });
	if (!report->output.json && trace_splits_spans(report->trace))
		write_split(report, list);
	write_spans(report, list);
	free(list);
	return true;
}

bool
report_spans(const struct report *report, struct error *error)
{
	enum span_order order = SPANS_BY_TOTAL;

	if (report->options.sort && !span_order_named(report->options.sort, &order, error))
		return false;
	if (report->selection->filters.count > 0)
		return fail(error,
			    "--filter is on stacks; to choose spans by a field, use --where");
	if (!trace_has_spans(report->trace))
		print_notice("this trace has no spans");
	return report->selection->span.name ? list_spans(report, order, error)
					    : list_names(report, order, error);
}
