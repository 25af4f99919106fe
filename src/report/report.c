/* The `report` command: one page that says what was wrong. This file gathers it. */
#include "report/report_page.h"

#include "analysis/flat.h"
#include "analysis/names.h"
#include "report/link.h"

enum {
	OWNER_STACKS = 256, /* Lighter stacks than this share of a function are not looked into. */
};

static bool
is_about_code(const struct point_kind *kind)
{
	return kind == &point_kinds[POINT_DEOPT_LOOP] || kind == &point_kinds[POINT_MEGAMORPHIC] ||
	       kind == &point_kinds[POINT_DEPRECATED_MAP] || kind == &point_kinds[POINT_DEOPT];
}

static size_t
within_limit(const struct page *page, size_t count)
{
	size_t limit = page->report->output.limit;

	return limit ? MIN(count, limit) : count;
}

static const char *
find_blindness(const struct trace *trace, const struct selection *selection)
{
	if (trace->start >= trace->end)
		return "the profile has no time axis";
	if (selection->range.start >= selection->range.end)
		return "the range has no length";
	if (scheduling_lack(trace))
		return scheduling_lack(trace);
	array_each (track, &trace->tracks)
		if (track_is_scheduled(track) || track_is_switched(track) || track->loop)
			return NULL;
	return "no polls, switches or event loop were recorded";
}

static bool
gather_incidents(struct page *page, struct error *error)
{
	const struct point_request request = { .context = page->context,
					       .selection = page->report->selection };

	page->incidents = incident_list_new(&request, error);
	if (!page->incidents)
		return false;
	array_each (incident, &page->incidents->incidents) {
		if (is_about_code(incident->lead.kind))
			array_push(&page->code.incidents, incident);
		else if (incident->is_alarm)
			array_push(&page->stalls.incidents, incident);
	}
	page->stalls.shown = within_limit(page, page->stalls.incidents.count);
	page->code.shown = within_limit(page, page->code.incidents.count);
	page->blindness = find_blindness(page->context.trace, page->report->selection);
	return true;
}

static bool
gather_findings(struct page *page, struct error *error)
{
	bool done = check_health(&page->context, page->report->selection, &page->findings, error);

	array_each (finding, &page->findings)
		page->warnings += finding->verdict == VERDICT_WARNING;
	return done;
}

static function_id
leaf_of(const struct stacks *stacks, size_t stack)
{
	return stacks->frames.items[stacks->nodes.items[stack].frame].function;
}

static function_id
find_owner(const struct page *page, const struct function_weight *row, const double *weights)
{
	const struct stacks *stacks = &page->context.trace->stacks;
	double sums[OWNER_STACKS] = { 0 };
	struct map numbers = { 0 };
	function_id found = 0;

	for (size_t stack = 1; stack < stacks->nodes.count && !found; stack++) {
		if (weights[stack] * OWNER_STACKS <= row->self ||
		    leaf_of(stacks, stack) != row->function)
			continue;

		frame_id own = stack_landmarks(page->context.origins, (stack_id) stack).own;
		function_id owner = stacks->frames.items[own].function;
		size_t number = map_number(&numbers, owner);

		if (number < OWNER_STACKS && (sums[number] += weights[stack]) > row->self / 2)
			found = owner;
	}
	map_free(&numbers);
	/* A name in brackets stands in for one that is unknown. */
	return *function_name(page->context.trace, found) == '[' ? 0 : found;
}

/* That memcpy is hot says little without whose memcpy it is. */
static bool
gather_owners(struct page *page, struct error *error)
{
	const struct selection *selection = page->report->selection;
	struct sample_tally tally;
	double *weights = NULL;

	if (page->profile.is_diff || page->functions.has_costs || selection->transforms.count > 0 ||
	    selection->no_inline)
		return true;
	for (size_t i = 0; i < MIN(page->functions.rows.count, FUNCTIONS_ALONE); i++) {
		const struct function_weight *row = &page->functions.rows.items[i];

		if (row->self <= 0 || origin_of(page->context.origins, row->function) == ORIGIN_OWN)
			continue;
		if (!weights &&
		    !(weights = weigh_stacks(page->context.trace, selection, &tally, NULL, error)))
			return false;
		page->owners[i] = find_owner(page, row, weights);
	}
	free(weights);
	return true;
}

static bool
gather_functions(struct page *page, struct error *error)
{
	struct selection selection = command_selection(page->report);

	page->has_profile =
		profile_init_flat(&page->profile, page->context.trace, &selection, error);
	if (page->has_profile) {
		page->functions = list_functions(&page->profile);
		page->functions.order = page->functions.has_costs ? ORDER_COST : ORDER_SELF;
		sort_functions(&page->functions, FUNCTIONS_ALONE);
	}
	return page->has_profile && gather_owners(page, error);
}

/* Each fills in its own fields of the page, so they can run at once. */
static bool (*const gatherers[])(struct page *page, struct error *error) = {
	gather_incidents,
	gather_findings,
	gather_functions,
};

struct gathering {
	struct page *page;
	bool done[COUNT_OF(gatherers)];
	struct error errors[COUNT_OF(gatherers)];
};

static void
run_gatherer(void *context, size_t item)
{
	struct gathering *gathering = context;

	gathering->done[item] = gatherers[item](gathering->page, &gathering->errors[item]);
}

size_t
page_troubles(const struct page *page)
{
	return page->stalls.incidents.count + page->code.incidents.count + page->warnings;
}

static bool
gather(struct page *page, struct error *error)
{
	struct gathering gathering = { .page = page };

	parallel_for(COUNT_OF(gatherers), run_gatherer, &gathering);
	for (size_t i = 0; i < COUNT_OF(gatherers); i++)
		if (!gathering.done[i])
			return fail(error, "%s", gathering.errors[i].message);

	size_t most = page_troubles(page) > 0 ? FUNCTIONS_BESIDE : FUNCTIONS_ALONE;

	most = within_limit(page, MIN(most, page->functions.rows.count));
	while (page->functions_shown < most &&
	       page_weight(page, &page->functions.rows.items[page->functions_shown]) != 0)
		page->functions_shown++;
	return true;
}

double
page_weight(const struct page *page, const struct function_weight *row)
{
	return page->functions.has_costs ? row->cost : row->self;
}

bool
page_is_narrowed(const struct page *page)
{
	const struct selection *selection = page->report->selection;

	return selection->tracks.count > 0 || selection->task || selection->site ||
	       selection->span.name || selection->filters.count > 0 || selection->labels.count > 0;
}

void
page_summary(const struct page *page, struct buffer *out)
{
	const struct trace *trace = page->context.trace;
	size_t start = out->size;

	add_tally(out, start, page->stalls.incidents.count, "incident");
	add_tally(out, start, page->warnings, "health warning");
	add_tally(out, start, page->code.incidents.count, "optimisation problem");
	if (page_troubles(page) > 0)
		buffer_add(out, ".");
	else if (page->blindness)
		buffer_add(out,
			   "This trace shows where the work went, but not whether it stalled.");
	else
		buffer_add(out, "Nothing is wrong, as far as this trace shows.");
	if (trace->integrity == TRACE_PARTIAL)
		buffer_add(out, " Only part of the trace was read: see the notes.");
	else if (trace->lost_data)
		buffer_add(out, " The recording has holes: see the notes.");
	else if (trace->integrity == TRACE_CUT)
		buffer_add(out, " The trace's end is cut off.");
}

static char *
make_link(const struct page *page, const struct selection *selection, const char *view,
	  const char *const *commands)
{
	const struct report *report = page->report;

	return link_text(&(struct link){
		.request = report->request,
		.trace = report->trace,
		.selection = selection,
		.settings = report->settings,
		.view = view,
		.commands = commands,
	});
}

char *
page_link(const struct page *page, const struct selection *selection, const char *view)
{
	return make_link(page, selection, view, NULL);
}

/* A point in the code has no range to select, so this finds its row and goes to its source. */
static char *
code_link(const struct page *page, const struct point *point)
{
	const struct trace *trace = page->context.trace;
	struct buffer kind = { 0 }, search = { 0 };

	buffer_printf(&kind, "kind %s", point->kind->name);
	add_frame_place(trace, "search ", trace->stacks.nodes.items[point->place].frame, &search);

	const char *const commands[] = { kind.bytes, search.bytes, "source", NULL };
	char *link = make_link(page, page->report->selection, NULL, commands);

	buffer_free(&kind);
	buffer_free(&search);
	return link;
}

char *
page_incident_link(const struct page *page, const struct incident *incident)
{
	if (is_about_code(incident->lead.kind))
		return code_link(page, &incident->lead);

	struct selection selection = selection_copy(page->report->selection);
	char *link;

	incident_select(&page->context, incident, &selection);
	link = page_link(page, &selection, NULL);
	selection_free(&selection);
	return link;
}

static void
page_free(struct page *page)
{
	array_free(&page->stalls.incidents);
	array_free(&page->code.incidents);
	incident_list_free(page->incidents);
	findings_free(&page->findings);
	if (page->has_profile) {
		function_list_free(&page->functions);
		profile_discard(&page->profile);
	}
}

bool
report_page(const struct report *report, struct error *error)
{
	struct origins *origins = origins_new(report->trace, report->settings->own);
	struct page page = { .report = report,
			     .context = { report->trace, report->settings, origins } };
	bool done = gather(&page, error);

	if (done)
		(report->output.json ? write_page_json : write_page_text)(&page);
	page_free(&page);
	origins_free(origins);
	return done;
}
