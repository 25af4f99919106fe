/* The `explain` command: one point of interest, why it happened, and where to see that. */
#include "report/command.h"

#include "analysis/explain.h"
#include "analysis/incidents.h"
#include "analysis/names.h"
#include "base/text.h"
#include "report/json_facts.h"
#include "report/link.h"

#include <inttypes.h>

enum {
	MARGIN = 11,
	TEXT_WIDTH = 80,
};

/* The options that show a claim's evidence in the explorer, for the caller to free. */
static char *
evidence_options(const struct report *report, const struct claim *claim)
{
	return link_limits(&(struct link){ report->request, report->trace, &claim->evidence,
					   .settings = report->settings });
}

static void
print_text(const struct report *report, const struct point *point,
	   const struct explanation *explanation)
{
	struct buffer page = { 0 };
	int width = report->output.width;
	struct figure date = format_date(report->trace, report->settings->time, point->range.start);

	buffer_printf(
		&page, "%-*s%s%s%s\n", MARGIN, "when",
		format_time(report->trace, report->settings->time, point->range.start, MICROSECOND)
			.text,
		*date.text ? ", " : "", date.text);
	array_each (claim, &explanation->claims) {
		char *options = evidence_options(report, claim);
		char *lead = format_string("%-*s", MARGIN, claim_kind_name(claim->kind));

		text_wrap(&page, lead, buffer_text(&claim->text), (width ? width : TEXT_WIDTH) - 1);
		if (claim->has_evidence && *options)
			buffer_printf(&page, "%*s  %s\n", MARGIN, "", options);
		free(lead);
		free(options);
	}
	fputs(buffer_text(&page), report->output.stream);
	buffer_free(&page);
}

static void
write_cause(struct json *json, const struct trace *trace, const struct cause *cause)
{
	json_string(json, "cause");
	json_open_object(json);
	json_put_text(json, "class", cause_class_name(cause->class));
	put_frame(json, "own", "function", trace, cause->own);
	put_frame(json, "call", "function", trace, cause->call);
	put_frame(json, "caller", "function", trace, cause->caller);
	put_frame(json, "kernel", "function", trace, cause->kernel);
	json_put_text(json, "site", cause->site ? trace_text(trace, cause->site) : NULL);
	json_close_object(json);
}

static void
print_json(const struct report *report, const struct point *point,
	   const struct explanation *explanation)
{
	struct json *json = json_begin(report->output.stream, JSON_INDENTED);

	json_open_object(json);
	json_put_text(json, "kind", point->kind->name);
	json_put_integer(json, "value", point->value);
	json_put_text(json, "unit", unit_name(point->kind->unit));
	json_put_integer(json, "time_ns", point->range.start - report->trace->start);
	json_put_integer(json, "end_ns", point->range.end - report->trace->start);
	json_put_integer(json, "worker", point->track ? point->track->key.id : NONE);
	json_put_integer(json, "task", point->task ? point->task : NONE);
	write_cause(json, report->trace, &explanation->cause);
	json_string(json, "claims");
	json_open_array(json);
	array_each (claim, &explanation->claims) {
		char *options = evidence_options(report, claim);

		json_open_object(json);
		json_put_text(json, "kind", claim_kind_name(claim->kind));
		json_put_text(json, "text", buffer_text(&claim->text));
		json_put_text(json, "evidence", claim->has_evidence ? options : NULL);
		json_close_object(json);
		free(options);
	}
	json_close_array(json);
	json_close_object(json);
	json_end(json);
}

static bool
lacks_nth(int64_t nth, int64_t found, const char *noun, struct error *error)
{
	if (found == 0)
		return fail(error, "the selection has no point of interest to explain");
	return fail(error, "--nth %" PRId64 " is past the last %s, which is number %" PRId64, nth,
		    noun, found);
}

static bool
find_point(const struct point_request *request, int64_t nth, struct point *point,
	   struct error *error)
{
	struct point_search *search = point_search_new(request, error);
	int64_t found = 0;

	if (!search)
		return false;
	while (found < nth && point_search_next(search, point))
		found++;

	bool is_sound = point_search_check(search, error);

	point_search_free(search);
	return is_sound && (found == nth || lacks_nth(nth, found, "point", error));
}

/* Alarms come first, so their numbers are those of the report. */
static bool
find_incident(const struct point_request *request, int64_t nth, struct point *point,
	      struct error *error)
{
	struct incident_list *list = incident_list_new(request, error);

	if (!list)
		return false;

	int64_t found = (int64_t) list->incidents.count;

	if (nth <= found)
		*point = list->incidents.items[nth - 1].lead;
	incident_list_free(list);
	return nth <= found || lacks_nth(nth, found, "incident", error);
}

bool
report_explain(const struct report *report, struct error *error)
{
	struct origins *origins = origins_new(report->trace, report->settings->own);
	struct selection selection = selection_copy(report->selection);
	struct point_request request = {
		.context = { report->trace, report->settings, origins },
		.selection = &selection,
		.kind = report->options.kind ? point_kind_named(report->options.kind, error) : NULL,
	};
	struct point point;
	bool done = !report->options.at ||
		    parse_time(report->trace, report->settings->time, report->options.at,
			       &selection.range.start, error);

	if (report->options.at)
		selection.range.end = selection.range.start;
	done = done && (request.kind || report->options.at ? find_point : find_incident)(
			       &request, MAX(report->options.nth, 1), &point, error);
	if (done) {
		struct explanation explanation = explain_point(&request.context, &point);

		(report->output.json ? print_json : print_text)(report, &point, &explanation);
		explanation_free(&explanation);
	}
	selection_free(&selection);
	origins_free(origins);
	return done;
}
