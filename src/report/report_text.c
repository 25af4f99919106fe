/* The report as text, in ASCII and within 80 columns. Commands stay on one line, to be copied. */
#include "report/report_page.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/text.h"
#include "report/link.h"

enum {
	PAGE_WIDTH = 79,
	INDENT = 3,
	LABEL_WIDTH = 16,
	MOST_CLAIMS = 3,
};

struct sheet {
	const struct page *page;
	const struct trace *trace;
	FILE *stream;
	struct buffer text; /* The paragraph in hand. */
};

/* Writes the paragraph after `lead`, with its later lines lined up under its first. */
static void
flush_paragraph(struct sheet *sheet, const char *lead)
{
	struct buffer lines = { 0 };

	text_wrap(&lines, lead, buffer_text(&sheet->text), PAGE_WIDTH);
	fputs(buffer_text(&lines), sheet->stream);
	buffer_free(&lines);
	buffer_truncate(&sheet->text, 0);
}

PRINTF_LIKE(3, 4)
static void
write_paragraph(struct sheet *sheet, const char *lead, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&sheet->text, format, arguments);
	va_end(arguments);
	flush_paragraph(sheet, lead);
}

static void
write_heading(const struct sheet *sheet, const char *heading)
{
	fprintf(sheet->stream, "\n%s\n", heading);
}

/* Frees the link. */
static void
write_link(const struct sheet *sheet, char *link)
{
	fprintf(sheet->stream, "%*s$ %s\n", INDENT, "", link);
	free(link);
}

static void
write_remainder(struct sheet *sheet, size_t left)
{
	if (left > 0)
		write_paragraph(sheet, "   ", "(%s more; --limit 0 gives all)",
				format_count((double) left).text);
}

static struct figure
time_of(const struct sheet *sheet, int64_t time)
{
	return format_time(sheet->trace, sheet->page->context.settings->time, time, MILLISECOND);
}

static void
write_title(struct sheet *sheet)
{
	const struct trace *trace = sheet->trace;
	const struct report *report = sheet->page->report;
	struct figure date = format_date(trace, report->settings->time, trace->start);
	struct range range = selection_range(report->selection, trace);
	size_t workers = 0;

	array_each (track, &trace->tracks)
		workers += track->key.kind == TRACK_WORKER;
	write_paragraph(sheet, "", "%s", trace->title);
	buffer_add(&sheet->text, trace->format);
	if (workers > 0)
		buffer_printf(&sheet->text, ", %zu worker%s", workers, workers == 1 ? "" : "s");
	if (trace_duration(trace) > 0)
		buffer_printf(&sheet->text, ", %s", format_duration(trace_duration(trace)).text);
	if (*date.text)
		buffer_printf(&sheet->text, " from %s", date.text);
	flush_paragraph(sheet, "");
	if (range.start > trace->start || range.end < trace->end)
		write_paragraph(sheet, "", "Only from %s to %s.", time_of(sheet, range.start).text,
				time_of(sheet, range.end).text);
	if (page_is_narrowed(sheet->page))
		write_paragraph(sheet, "",
				"Incidents and stacks are only those that the options select.");
	putc('\n', sheet->stream);
	page_summary(sheet->page, &sheet->text);
	flush_paragraph(sheet, "");
}

/* "179 ms long poll: DdbClient::query_metric, blocked in socket" */
static void
add_headline(struct sheet *sheet, const struct incident *incident)
{
	const struct point *lead = &incident->lead;
	struct buffer description = { 0 };

	/* A point in the code is valued at its function's time, which it did not last for. */
	if (lead->value > 0 && !lead->affected)
		buffer_printf(&sheet->text, "%s ",
			      format_value(lead->kind->unit, (double) lead->value).text);
	buffer_printf(&sheet->text, "%s: ", lead->kind->label);
	incident_describe(&sheet->page->context, incident, &description);

	/* The gap that parts a row's subject from its cause would be a slip in prose. */
	const char *text = buffer_text(&description), *gap = strstr(text, "  ");

	if (gap)
		buffer_printf(&sheet->text, "%.*s, %s", (int) (gap - text), text, gap + 2);
	else
		buffer_add(&sheet->text, text);
	buffer_free(&description);
}

/* "At 3.812 s (03:12:40.812 UTC), in task 7 (main.rs:23). " */
static void
add_setting(struct sheet *sheet, const struct incident *incident)
{
	const struct trace *trace = sheet->trace;
	const struct point *lead = &incident->lead;
	struct buffer *text = &sheet->text;

	buffer_printf(text, "At %s", time_of(sheet, lead->range.start).text);
	if (trace->anchors.count > 0 && sheet->page->context.settings->time == TIME_RELATIVE)
		buffer_printf(
			text, " (%s UTC)",
			format_time(trace, TIME_UNIVERSAL, lead->range.start, MILLISECOND).text);
	if (lead->task) {
		buffer_add(text, ", in ");
		describe_task(trace, lead->task, lead->site, text);
	} else if (lead->track && incident->tracks <= 1 && trace->tracks.count > 1) {
		buffer_printf(text, ", on %s", track_label(trace, lead->track).text);
	}
	buffer_add(text, ". ");
}

/* The symptom is in the headline already, and the effect in the toll. A blocked thread's waker is
 * what it waited for, while a task's only made it ready. */
static bool
is_telling(const struct claim *claim, const struct point *point)
{
	if (claim->kind == CLAIM_WAKE)
		return point->track && track_is_switched(point->track);
	return claim->kind != CLAIM_WHAT && claim->kind != CLAIM_EFFECT;
}

static void
add_claims(struct sheet *sheet, const struct point *point)
{
	struct explanation explanation = explain_point(&sheet->page->context, point);
	size_t count = 0;

	array_each (claim, &explanation.claims)
		if (is_telling(claim, point) && count++ < MOST_CLAIMS)
			buffer_printf(&sheet->text, "%s ", buffer_text(&claim->text));
	explanation_free(&explanation);
}

/* How much of its function's time a point in the code cost is not known. */
static void
add_stake(struct sheet *sheet, const struct point *point)
{
	short_name(&sheet->text, function_name(sheet->trace, point->affected));
	if (point->value > 0)
		buffer_printf(&sheet->text, " ran for %s in all.",
			      format_duration(point->value).text);
	else
		buffer_add(&sheet->text, " was never sampled.");
}

static void
write_incident(struct sheet *sheet, const struct incident *incident, size_t number)
{
	struct figure lead;

	snprintf(lead.text, sizeof(lead.text), "%zu. ", number);
	add_headline(sheet, incident);
	flush_paragraph(sheet, lead.text);
	add_setting(sheet, incident);
	if (incident->lead.affected) {
		add_stake(sheet, &incident->lead);
	} else {
		add_claims(sheet, &incident->lead);
		incident_toll(&sheet->page->context, incident, &sheet->text);
	}
	flush_paragraph(sheet, "   ");
	write_link(sheet, page_incident_link(sheet->page, incident));
}

static void
write_section(struct sheet *sheet, const char *heading, const struct page_section *section)
{
	if (section->incidents.count == 0)
		return;
	write_heading(sheet, heading);
	for (size_t i = 0; i < section->shown; i++) {
		if (i > 0)
			putc('\n', sheet->stream);
		write_incident(sheet, section->incidents.items[i], i + 1);
	}
	write_remainder(sheet, section->incidents.count - section->shown);
}

static void
write_warnings(struct sheet *sheet)
{
	const struct page *page = sheet->page;
	size_t limit = page->report->output.limit, run = 0, left = 0;

	array_each (finding, &page->findings) {
		if (finding->verdict != VERDICT_WARNING)
			continue;
		run = finding > page->findings.items && finding[-1].check == finding->check
			      ? run + 1
			      : 0;
		if (limit && run >= limit) {
			left++;
			continue;
		}
		write_paragraph(sheet, "!  ", "%s: %s", finding->label,
				buffer_text(&finding->text));
		write_link(sheet, page_link(page, &finding->selection, finding->view));
	}
	write_remainder(sheet, left);
}

static void
write_verdict(struct sheet *sheet, enum verdict verdict, const char *label, const char *text)
{
	struct figure lead;

	snprintf(lead.text, sizeof(lead.text), "%-*s%-*s", INDENT,
		 verdict == VERDICT_FINE ? "ok" : "?", LABEL_WIDTH, label);
	write_paragraph(sheet, lead.text, "%s%s",
			verdict == VERDICT_FINE ? "" : "not checked: ", text);
}

static void
write_health(struct sheet *sheet)
{
	const struct page *page = sheet->page;

	write_heading(sheet, "HEALTH");
	write_warnings(sheet);
	if (page->stalls.incidents.count == 0 && !page->blindness)
		write_verdict(sheet, VERDICT_FINE, "stalls", "none long enough to matter");
	array_each (finding, &page->findings)
		if (finding->verdict == VERDICT_FINE)
			write_verdict(sheet, VERDICT_FINE, finding->label,
				      buffer_text(&finding->text));
	if (page->blindness)
		write_verdict(sheet, VERDICT_UNKNOWN, "stalls", page->blindness);
	array_each (finding, &page->findings)
		if (finding->verdict == VERDICT_UNKNOWN)
			write_verdict(sheet, VERDICT_UNKNOWN, finding->label,
				      buffer_text(&finding->text));
}

static void
write_function(struct sheet *sheet, size_t place)
{
	const struct function_weight *row = &sheet->page->functions.rows.items[place];
	const struct profile *profile = &sheet->page->profile;
	struct figure package = origin_package(sheet->page->context.origins, row->function);
	double weight = page_weight(sheet->page, row);
	struct buffer lead = { 0 };

	buffer_printf(
		&lead, "%*s%10s  ", INDENT, "",
		(profile->is_diff ? format_change : format_value)(profile->metric->unit, weight)
			.text);
	if (profile_has_shares(profile))
		buffer_printf(&lead, "%5.1f%%  ", 100 * weight / profile->magnitude);
	short_name(&sheet->text, function_name(sheet->trace, row->function));
	if (*package.text && *buffer_text(&sheet->text) != '(' &&
	    !strstr(buffer_text(&sheet->text), package.text))
		buffer_printf(&sheet->text, " (%s)", package.text);
	if (sheet->page->owners[place]) {
		buffer_add(&sheet->text, ", mostly under ");
		short_name(&sheet->text, function_name(sheet->trace, sheet->page->owners[place]));
	}
	flush_paragraph(sheet, buffer_text(&lead));
	buffer_free(&lead);
}

/* "Of 52 cpu samples:", "Of 600 ms of cpu-clock:" */
static void
add_total(struct sheet *sheet)
{
	const struct profile *profile = &sheet->page->profile;
	const char *name = trace_text(sheet->trace, profile->metric->name);
	enum unit unit = profile->metric->unit;

	buffer_printf(&sheet->text, "Of %s %s%s", format_value(unit, profile->magnitude).text,
		      unit == UNIT_BYTES || unit == UNIT_NANOSECONDS ? "of " : "", name);
	if (unit == UNIT_SAMPLES && strcmp(name, unit_name(unit)) != 0)
		buffer_add(&sheet->text, " samples");
	if (sheet->page->functions.has_costs)
		buffer_add(&sheet->text, ", with native code charged to its caller");
	buffer_add(&sheet->text, ":");
}

static void
write_functions(struct sheet *sheet)
{
	const struct page *page = sheet->page;
	const struct profile *profile = &page->profile;

	write_heading(sheet,
		      profile->is_diff ? "FUNCTIONS THAT CHANGED MOST" : "HOTTEST FUNCTIONS");
	if (profile->is_diff) {
		describe_diff(&sheet->text, &profile->diff, "->");
	} else if (page->functions_shown == 0) {
		explain_no_stacks(&sheet->text, sheet->trace, page->report->selection,
				  &profile->tally);
	} else {
		add_total(sheet);
	}
	flush_paragraph(sheet, "   ");
	for (size_t i = 0; i < page->functions_shown; i++)
		write_function(sheet, i);
	if (page->functions_shown > 0)
		write_link(sheet, page_link(page, page->report->selection, "functions"));
}

static void
write_notes(struct sheet *sheet)
{
	const struct trace *trace = sheet->trace;
	bool is_piped = came_through_pipe(sheet->page->report->request);

	if (trace->notices.count == 0 && !scheduling_lack(trace) && !is_piped)
		return;
	write_heading(sheet, "NOTES");
	if (is_piped)
		write_paragraph(
			sheet, "-  ",
			"the trace came through a pipe: save it, and put its name for " PIPE_STAND_IN
			" in the commands");
	array_each (notice, &trace->notices)
		write_paragraph(sheet, "-  ", "%s", *notice);
	if (scheduling_lack(trace))
		write_paragraph(sheet, "-  ", "%s: %s", scheduling_lack(trace),
				trace->scheduling_advice);
}

void
write_page_text(const struct page *page)
{
	struct sheet sheet = {
		.page = page,
		.trace = page->context.trace,
		.stream = page->report->output.stream,
	};

	write_title(&sheet);
	write_section(&sheet, "INCIDENTS", &page->stalls);
	write_health(&sheet);
	write_section(&sheet, "OPTIMISATION", &page->code);
	write_functions(&sheet);
	write_notes(&sheet);
	buffer_free(&sheet.text);
}
