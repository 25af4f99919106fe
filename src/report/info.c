/* The `info` command: what a trace holds. The metrics' totals follow the selection, and the counts
 * of tasks, spans and events its range. */
#include "report/command.h"

#include "analysis/labels.h"
#include "report/json_facts.h"

enum {
	VALUES_NAMED = 8,
};

struct summary {
	double *totals; /* Of each metric. */
	size_t workers, tasks, spans, other_events;
	struct label_weights labels;
};

static void
add_weights(void *total, const struct sample_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		*(double *) total += batch->weights[batch->offsets[i]];
}

/* The one that is made on demand comes last. */
static size_t
recorded_metrics(const struct trace *trace)
{
	return trace->metrics.count - (trace->stand_ins != 0);
}

static bool
total_metrics(const struct report *report, double *totals, struct error *error)
{
	const struct trace *trace = report->trace;
	struct selection selection = selection_copy(report->selection);
	struct sample_tally tally;
	bool done = true;

	for (size_t i = 0; done && i < recorded_metrics(trace); i++) {
		free(selection.metric);
		selection.metric = copy_string(trace_text(trace, trace->metrics.items[i].name));
		done = walk_samples(trace, &selection, add_weights, &totals[i], &tally, NULL,
				    error);
	}
	selection_free(&selection);
	return done;
}

static size_t
count_events(const struct event_type *type, struct range range)
{
	size_t count = 0;

	for (size_t row = 0; row < type->rows.count; row++) {
		int64_t start = table_get(&type->rows, EVENT_TIME, row);

		count += start <= range.end &&
			 start + MAX(table_get(&type->rows, EVENT_DURATION, row), 0) >= range.start;
	}
	return count;
}

static bool
summarise(const struct report *report, struct summary *summary, struct error *error)
{
	const struct trace *trace = report->trace;
	struct range range = report->selection->range;

	*summary = (struct summary){ .totals = allocate(trace->metrics.count, sizeof(double)) };
	array_each (track, &trace->tracks)
		summary->workers += track->key.kind == TRACK_WORKER;
	array_each (type, &trace->event_types)
		*(type->is_span ? &summary->spans : &summary->other_events) +=
			count_events(type, range);
	array_each (task, &trace->tasks)
		summary->tasks += task->spawned <= range.end &&
				  (task->ended == NONE || task->ended >= range.start);
	return total_metrics(report, summary->totals, error) &&
	       weigh_labels(trace, report->selection, &summary->labels, error);
}

static void
put_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
	json_string(json, key);
	json_open_array(json);
	for (size_t i = 0; i < count; i++)
		json_string(json, texts[i]);
	json_close_array(json);
}

static void
open_member(struct json *json, const char *key)
{
	json_string(json, key);
	json_open_object(json);
}

static void
put_metrics(struct json *json, const struct trace *trace, const double *totals)
{
	open_member(json, "metrics");
	for (size_t i = 0; i < recorded_metrics(trace); i++) {
		const struct metric *metric = &trace->metrics.items[i];

		open_member(json, trace_text(trace, metric->name));
		json_put_text(json, "unit", unit_name(metric->unit));
		json_string(json, "total");
		json_number(json, totals[i]);
		json_close_object(json);
	}
	json_close_object(json);
}

static void
put_labels(struct json *json, const struct trace *trace, const struct label_weights *labels)
{
	open_member(json, "labels");
	for (size_t i = 0; i < labels->count;) {
		string_id key = labels->items[i].label->key;

		open_member(json, trace_text(trace, key));
		for (; i < labels->count && labels->items[i].label->key == key; i++) {
			json_string(json, trace_text(trace, labels->items[i].label->value));
			json_number(json, labels->items[i].total);
		}
		json_close_object(json);
	}
	json_close_object(json);
}

static void
put_tracks(struct json *json, const struct trace *trace)
{
	json_string(json, "tracks");
	json_open_array(json);
	array_each (track, &trace->tracks) {
		json_open_object(json);
		json_put_text(json, "kind", track->key.kind == TRACK_WORKER ? "worker" : "thread");
		json_put_integer(json, "id", track->key.id);
		json_put_text(json, "name", trace_text(trace, track->name));
		json_put_text(json, "group", trace_text(trace, track->group));
		json_close_object(json);
	}
	json_close_array(json);
}

static void
put_event_types(struct json *json, const struct trace *trace, struct range range)
{
	json_string(json, "event_types");
	json_open_array(json);
	array_each (type, &trace->event_types) {
		json_open_object(json);
		json_put_text(json, "name", trace_text(trace, type->name));
		json_put_text(json, "kind", type->is_span ? "span" : "event");
		json_put_integer(json, "count", (int64_t) count_events(type, range));
		json_string(json, "fields");
		json_open_array(json);
		array_each (field, &type->fields)
			json_string(json, trace_text(trace, field->name));
		json_close_array(json);
		json_close_object(json);
	}
	json_close_array(json);
}

static void
write_json(const struct report *report, const struct summary *summary)
{
	const struct trace *trace = report->trace;
	struct json *json = json_begin(report->output.stream, JSON_INDENTED);

	json_open_object(json);
	put_trace_facts(json, trace);
	put_texts(json, "files", trace->files.items, trace->files.count);
	json_put_integer(json, "skipped_files", (int64_t) trace->skipped_files);
	put_texts(json, "notices", trace->notices.items, trace->notices.count);
	json_put_integer(json, "tasks", (int64_t) summary->tasks);
	json_put_integer(json, "spans", (int64_t) summary->spans);
	put_metrics(json, trace, summary->totals);
	open_member(json, "events");
	array_each (record, &trace->records)
		json_put_integer(json, trace_text(trace, record->name), (int64_t) record->count);
	json_close_object(json);
	put_labels(json, trace, &summary->labels);
	put_tracks(json, trace);
	put_event_types(json, trace, report->selection->range);
	open_member(json, "properties");
	array_each (property, &trace->properties)
		json_put_text(json, trace_text(trace, property->key),
			      trace_text(trace, property->value));
	json_close_object(json);
	json_close_object(json);
	json_end(json);
}

static void
write_fact(struct rows *rows, const char *label, const char *text)
{
	if (*text && rows_next(rows)) {
		rows_text(rows, label);
		rows_text(rows, text);
	}
}

static void
write_count(struct rows *rows, const char *label, size_t count)
{
	write_fact(rows, label, count > 0 ? format_count((double) count).text : "");
}

static void
write_overview(const struct report *report, const struct summary *summary)
{
	static const char *const states[] = {
		[TRACE_WHOLE] = "complete",
		[TRACE_CUT] = "cut off in mid-record",
		[TRACE_PARTIAL] = "partial",
	};
	const struct trace *trace = report->trace;
	const struct heading headings[] = { { NULL, "trace" }, { NULL, trace->title } };
	const struct output output = { .stream = report->output.stream };
	struct rows *rows = rows_begin(&output, headings, COUNT_OF(headings));

	write_fact(rows, "format", trace->format);
	write_fact(rows, "state", states[trace->integrity]);
	write_count(rows, "files", trace->files.count > 1 ? trace->files.count : 0);
	write_count(rows, "files outside the range", trace->skipped_files);
	write_fact(rows, "start", format_date(trace, report->settings->time, trace->start).text);
	if (trace_duration(trace) > 0)
		write_fact(rows, "duration", format_duration(trace_duration(trace)).text);
	write_count(rows, "workers", summary->workers);
	write_count(rows, summary->workers > 0 ? "other threads" : "threads",
		    trace_track_count(trace) - summary->workers);
	write_count(rows, "tasks", summary->tasks);
	write_count(rows, "spans", summary->spans);
	write_count(rows, "other events", summary->other_events);
	rows_end(rows, 0);
}

/* Starts a table under the one before. */
static struct rows *
begin_section(const struct output *output, const struct heading *headings, size_t count)
{
	putc('\n', output->stream);
	return rows_begin(output, headings, count);
}

static void
write_metrics(const struct output *output, const struct trace *trace, const double *totals)
{
	static const struct heading headings[] = {
		{ NULL, "METRIC" },
		{ NULL, "TOTAL" },
		{ NULL, "UNIT" },
	};
	struct rows *rows = begin_section(output, headings, COUNT_OF(headings));

	for (size_t i = 0; i < recorded_metrics(trace) && rows_next(rows); i++) {
		const struct metric *metric = &trace->metrics.items[i];

		rows_text(rows, trace_text(trace, metric->name));
		rows_value(rows, metric->unit, totals[i]);
		rows_text(rows, unit_name(metric->unit));
	}
	rows_end(rows, recorded_metrics(trace));
}

/* A key may have thousands of values, so only the heaviest are named. */
static void
write_labels(const struct report *report, const struct label_weights *labels)
{
	static const struct heading headings[] = { { NULL, "LABEL" },
						   { NULL, "TOTAL" },
						   { NULL, "VALUE" } };
	const struct metric *metric = selection_metric(report->selection, report->trace);
	struct rows *rows = begin_section(&report->output, headings, COUNT_OF(headings));

	for (size_t i = 0, first = 0, end = 0; i < labels->count && rows_next(rows); i++) {
		const struct label *label = labels->items[i].label;

		if (i == end)
			for (first = i;
			     end < labels->count && labels->items[end].label->key == label->key;)
				end++;
		rows_text(rows, trace_text(report->trace, label->key));
		if (i - first < VALUES_NAMED || i + 1 == end) {
			rows_value(rows, metric->unit, labels->items[i].total);
			rows_text(rows, trace_text(report->trace, label->value));
		} else {
			rows_none(rows);
			rows_printf(rows, "and %zu more, which --json lists", end - i);
			i = end - 1;
		}
	}
	rows_end(rows, 0);
}

static void
write_records(const struct output *output, const struct trace *trace)
{
	static const struct heading headings[] = { { NULL, "COUNT" }, { NULL, "RECORD" } };
	struct rows *rows = begin_section(output, headings, COUNT_OF(headings));

	for (size_t i = 0; i < trace->records.count && rows_next(rows); i++) {
		rows_integer(rows, UNIT_COUNT, (int64_t) trace->records.items[i].count);
		rows_text(rows, trace_text(trace, trace->records.items[i].name));
	}
	rows_end(rows, trace->records.count);
}

static void
write_properties(const struct output *output, const struct trace *trace)
{
	static const struct heading headings[] = { { NULL, "PROPERTY" }, { NULL, "VALUE" } };
	struct rows *rows = begin_section(output, headings, COUNT_OF(headings));

	for (size_t i = 0; i < trace->properties.count && rows_next(rows); i++) {
		rows_text(rows, trace_text(trace, trace->properties.items[i].key));
		rows_text(rows, trace_text(trace, trace->properties.items[i].value));
	}
	rows_end(rows, trace->properties.count);
}

static void
write_tables(const struct report *report, const struct summary *summary)
{
	const struct trace *trace = report->trace;

	write_overview(report, summary);
	if (trace->metrics.count > 0)
		write_metrics(&report->output, trace, summary->totals);
	if (summary->labels.count > 0)
		write_labels(report, &summary->labels);
	if (trace->records.count > 0)
		write_records(&report->output, trace);
	if (trace->properties.count > 0)
		write_properties(&report->output, trace);
}

bool
report_info(const struct report *report, struct error *error)
{
	struct summary summary;
	bool done = summarise(report, &summary, error);

	if (done && report->output.json)
		write_json(report, &summary);
	else if (done)
		write_tables(report, &summary);
	free(summary.totals);
	array_free(&summary.labels);
	return done;
}
