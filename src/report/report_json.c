/* The report as one JSON object. */
#include "report/report_page.h"

#include "analysis/names.h"
#include "report/json_facts.h"

static const char *const verdict_names[] = {
	[VERDICT_WARNING] = "warning",
	[VERDICT_FINE] = "ok",
	[VERDICT_UNKNOWN] = "unknown",
};

/* Frees the text. */
static void
put_made(struct json *json, const char *key, char *text)
{
	json_put_text(json, key, text);
	free(text);
}

static const char *
name_or_null(const struct trace *trace, function_id function)
{
	return function ? function_name(trace, function) : NULL;
}

static const char *
text_or_null(const struct trace *trace, string_id id)
{
	return id ? trace_text(trace, id) : NULL;
}

static void
open_list(struct json *json, const char *key)
{
	json_string(json, key);
	json_open_array(json);
}

static void
put_explanation(struct json *json, const struct page *page, const struct point *point)
{
	const struct trace *trace = page->context.trace;
	struct explanation explanation = explain_point(&page->context, point);
	const struct cause *cause = &explanation.cause;

	json_put_text(json, "cause", cause_class_name(cause->class));
	json_put_text(json, "site", text_or_null(trace, cause->site));
	put_frame(json, "function", "name", trace, cause->own);
	put_frame(json, "call", "name", trace, cause->call);
	put_frame(json, "caller", "name", trace, cause->caller);
	put_frame(json, "kernel", "name", trace, cause->kernel);
	open_list(json, "claims");
	array_each (claim, &explanation.claims) {
		json_open_object(json);
		json_put_text(json, "kind", claim_kind_name(claim->kind));
		json_put_text(json, "text", buffer_text(&claim->text));
		json_close_object(json);
	}
	json_close_array(json);
	explanation_free(&explanation);
}

static void
put_incident(struct json *json, const struct page *page, const struct incident *incident)
{
	const struct trace *trace = page->context.trace;
	struct buffer description = { 0 };

	incident_describe(&page->context, incident, &description);
	json_open_object(json);
	json_put_text(json, "kind", incident->lead.kind->name);
	json_put_integer(json, "value", incident->lead.value);
	json_put_text(json, "unit", unit_name(incident->lead.kind->unit));
	json_put_integer(json, "time_ns", incident->range.start - trace->start);
	json_put_integer(json, "end_ns", incident->range.end - trace->start);
	json_put_integer(json, "workers", (int64_t) incident->tracks);
	json_put_integer(json, "repeats", (int64_t) incident->repeats);
	json_put_integer(json, "waiting_ns", incident->waiting);
	put_made(json, "description", buffer_take(&description));
	put_explanation(json, page, &incident->lead);
	put_made(json, "command", page_incident_link(page, incident));
	json_close_object(json);
}

static void
put_section(struct json *json, const char *key, const struct page *page,
	    const struct page_section *section)
{
	open_list(json, key);
	for (size_t i = 0; i < section->shown; i++)
		put_incident(json, page, section->incidents.items[i]);
	json_close_array(json);
	if (section->shown < section->incidents.count)
		print_notice("\"%s\" is cut after %zu; --limit 0 gives all", key, section->shown);
}

static void
put_finding(struct json *json, const struct page *page, const struct finding *finding)
{
	const struct trace *trace = page->context.trace;

	json_open_object(json);
	json_put_text(json, "check", finding->check);
	json_put_text(json, "verdict", verdict_names[finding->verdict]);
	json_put_text(json, "text", buffer_text(&finding->text));
	if (finding->verdict == VERDICT_WARNING) {
		json_put_integer(json, "value", finding->value);
		json_put_text(json, "unit", unit_name(finding->unit));
		json_put_text(json, "site", text_or_null(trace, finding->site));
		json_put_text(json, "function", name_or_null(trace, finding->function));
		put_made(json, "command", page_link(page, &finding->selection, finding->view));
	}
	json_close_object(json);
}

static void
put_functions(struct json *json, const struct page *page)
{
	const struct trace *trace = page->context.trace;
	const struct metric *metric = page->profile.metric;

	json_string(json, "hottest");
	json_open_object(json);
	json_put_text(json, "metric", metric ? trace_text(trace, metric->name) : NULL);
	json_put_text(json, "unit", metric ? unit_name(metric->unit) : NULL);
	open_list(json, "functions");
	for (size_t i = 0; i < page->functions_shown; i++) {
		const struct function_weight *row = &page->functions.rows.items[i];

		json_open_object(json);
		json_put_text(json, "name", function_name(trace, row->function));
		json_put_number(json, "self", row->self);
		json_put_number(json, "total", row->total);
		json_put_number(json, "cost", page_weight(page, row));
		json_put_text(json, "under", name_or_null(trace, page->owners[i]));
		json_close_object(json);
	}
	json_close_array(json);
	put_made(json, "command", page_link(page, page->report->selection, "functions"));
	json_close_object(json);
}

void
write_page_json(const struct page *page)
{
	const struct trace *trace = page->context.trace;
	struct json *json = json_begin(page->report->output.stream, JSON_INDENTED);
	struct buffer summary = { 0 };

	page_summary(page, &summary);
	json_open_object(json);
	put_trace_facts(json, trace);
	json_put_text(json, "verdict",
		      verdict_names[page_troubles(page) > 0 ? VERDICT_WARNING
				    : page->blindness       ? VERDICT_UNKNOWN
							    : VERDICT_FINE]);
	put_made(json, "summary", buffer_take(&summary));
	put_section(json, "incidents", page, &page->stalls);
	open_list(json, "health");
	array_each (finding, &page->findings)
		put_finding(json, page, finding);
	json_close_array(json);
	put_section(json, "optimisation", page, &page->code);
	put_functions(json, page);
	open_list(json, "notices");
	array_each (notice, &trace->notices)
		json_string(json, *notice);
	json_close_array(json);
	json_close_object(json);
	json_end(json);
}
