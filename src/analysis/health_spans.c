/* Spans that are out of line with the others of their name. */
#include "analysis/health_checks.h"

#include "analysis/spans.h"

enum {
	OUTLIER_RATIO = 10,
	LEAST_SPANS = 20, /* For a name to have a usual length. */
};

#define LEAST_EXCESS (50 * MILLISECOND)
#define LEAST_STUCK SECOND /* Any recording ends with some spans in flight. */

struct stuck_spans {
	const struct trace *trace;
	struct map limits, counts; /* By name: what an open span must outlast, and how many did. */
};

static bool
has_true_spans(const struct trace *trace)
{
	array_each (type, &trace->event_types)
		if (type->is_span && type->rows.count > 0)
			return true;
	return false;
}

static bool
has_old_open_span(const struct trace *trace)
{
	array_each (type, &trace->event_types) {
		const struct table *rows = &type->rows;

		for (size_t row = 0;
		     type->is_span && (row = table_find(rows, SPAN_STATE, row, rows->count,
							SLICE_COMPLETE)) < rows->count;
		     row++)
			if (table_get(rows, EVENT_DURATION, row) > LEAST_STUCK)
				return true;
	}
	return false;
}

static struct finding *
warn_of_spans(struct checkup *checkup, const struct span_summary *name, enum unit unit,
	      int64_t value)
{
	struct finding *finding = checkup_warn(checkup, unit, value);
	struct buffer title = { 0 };

	span_title(checkup->trace, name, &title);
	free(finding->selection.span.name);
	finding->selection.span.name = buffer_take(&title);
	finding->view = "spans";
	return finding;
}

/* Where a tenth are that slow, the name covers two kinds of work. */
static void
judge_slowest(struct checkup *checkup, const struct span_summary *name)
{
	const struct trace *trace = checkup->trace;

	if (name->count - name->never_exited < LEAST_SPANS ||
	    !event_type_of(trace, name->slowest)->is_span ||
	    name->max / OUTLIER_RATIO <= name->p50 || name->max / 2 <= name->p90 ||
	    name->max - name->p50 < LEAST_EXCESS)
		return;

	struct finding *finding = warn_of_spans(checkup, name, UNIT_NANOSECONDS, name->max);

	buffer_printf(&finding->text,
		      "The slowest of %s \"%s\" spans took %s, at %s. The median is %s and p99 %s.",
		      format_count((double) name->count).text, finding->selection.span.name,
		      format_duration(name->max).text,
		      checkup_time(checkup, event_range(trace, name->slowest).start).text,
		      format_duration(name->p50).text, format_duration(name->p99).text);
}

static void
count_stuck(void *context, struct event span)
{
	struct stuck_spans *stuck = context;

	if (!span_is_open(stuck->trace, span))
		return;

	uint64_t key = span_key(stuck->trace, span);
	int64_t limit = (int64_t) map_get(&stuck->limits, key);

	if (limit && event_get(stuck->trace, span, EVENT_DURATION) > limit)
		map_put(&stuck->counts, key, map_get(&stuck->counts, key) + 1);
}

/* A span that covers the program's whole run is never exited either, but there are few of it. */
static void
judge_open(struct checkup *checkup, const struct span_names *names)
{
	struct stuck_spans stuck = { .trace = checkup->trace };

	for (const struct span_summary *name = names->rows; name < names->rows + names->count;
	     name++)
		if (name->count >= LEAST_SPANS)
			map_put(&stuck.limits, span_key(checkup->trace, name->slowest),
				(uint64_t) MAX(name->max, LEAST_STUCK));
	checkup->failed = !walk_spans(checkup->trace, checkup->selection, count_stuck, &stuck, NULL,
				      checkup->error);
	for (const struct span_summary *name = names->rows; name < names->rows + names->count;
	     name++) {
		uint64_t key = span_key(checkup->trace, name->slowest);
		uint64_t count = map_get(&stuck.counts, key);

		if (count == 0)
			continue;

		struct finding *finding = warn_of_spans(checkup, name, UNIT_COUNT, (int64_t) count);

		buffer_printf(&finding->text,
			      "%s of %s \"%s\" spans stayed entered for over %s and never exited.",
			      format_count((double) count).text,
			      format_count((double) name->count).text, finding->selection.span.name,
			      format_duration((int64_t) map_get(&stuck.limits, key)).text);
	}
	map_free(&stuck.limits);
	map_free(&stuck.counts);
}

void
check_span_lengths(struct checkup *checkup)
{
	if (!has_true_spans(checkup->trace)) {
		if (trace_is_scheduled(checkup->trace))
			checkup_conclude(checkup, VERDICT_UNKNOWN, "none were recorded");
		return;
	}

	struct span_names *names = span_names_new(checkup->trace, checkup->selection, SPANS_BY_MAX,
						  NULL, checkup->error);

	checkup->failed = !names;
	if (!names)
		return;
	for (size_t i = 0; i < names->count; i++)
		judge_slowest(checkup, &names->rows[i]);
	if (has_old_open_span(checkup->trace))
		judge_open(checkup, names);
	checkup_conclude(checkup, VERDICT_FINE, "none is stuck or far slower than its like");
	free(names);
}
