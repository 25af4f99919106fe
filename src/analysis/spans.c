#include "analysis/spans.h"

#include "analysis/event_walk.h"
#include "base/histogram.h"
#include "base/sums.h"
#include "base/text.h"

static const char *const order_names[SPAN_ORDERS] = {
	[SPANS_BY_TOTAL] = "total", [SPANS_BY_COUNT] = "count", [SPANS_BY_P50] = "p50",
	[SPANS_BY_P99] = "p99",     [SPANS_BY_MAX] = "max",     [SPANS_BY_NAME] = "name",
	[SPANS_BY_TIME] = "time",
};

struct walk {
	const struct trace *trace;
	const struct span_choice *choice;
	string_id name;
	bool *sites; /* By type, whether it is the call site that was named; NULL if none was. */
	void (*visit)(void *context, struct event span);
	void *context;
};

struct tally {
	struct span_summary summary;
	ARRAY(int64_t) durations;
	int64_t key;
	const char *text;
};

struct census {
	const struct trace *trace;
	struct map numbers; /* From a span_key() to its tally. */
	ARRAY(struct tally) tallies;
	uint64_t last_key; /* With `last_number`, of the span before. */
	size_t last_number;
};

bool
trace_has_spans(const struct trace *trace)
{
	array_each (type, &trace->event_types)
		if (type_has_spans(type))
			return true;
	return false;
}

const char *
span_order_name(enum span_order order)
{
	return order_names[order];
}

bool
span_order_named(const char *name, enum span_order *order, struct error *error)
{
	for (enum span_order each = 0; each < SPAN_ORDERS; each++) {
		if (strcmp(name, order_names[each]) == 0) {
			*order = each;
			return true;
		}
	}
	return fail(error, "the orders are total, count, p50, p99, max, name and time");
}

/* A type of span is named after its call site, and ends with the file and line. */
static void
add_site(const struct trace *trace, const struct event_type *type, struct buffer *out)
{
	buffer_printf(out, " (%s)", base_name(trace_text(trace, type->name)));
}

void
span_title(const struct trace *trace, const struct span_summary *summary, struct buffer *out)
{
	buffer_add(out, trace_text(trace, summary->name));
	if (summary->has_namesake)
		add_site(trace, event_type_of(trace, summary->slowest), out);
}

uint64_t
span_key(const struct trace *trace, struct event span)
{
	uint64_t site = event_type_of(trace, span)->is_span ? span.type + 1 : 0;

	return site << 32 | event_name(trace, span);
}

bool
span_is_open(const struct trace *trace, struct event span)
{
	return event_type_of(trace, span)->is_span &&
	       event_get(trace, span, SPAN_STATE) == SLICE_OPEN;
}

void
span_fields(const struct trace *trace, struct event span, struct buffer *out)
{
	if (span_is_open(trace, span))
		buffer_add(out, "(never exited) ");
	event_summary(trace, span, out);
}

static void
visit_chosen(void *context, struct event span)
{
	const struct walk *walk = context;
	const struct span_choice *choice = walk->choice;
	int64_t duration = event_get(walk->trace, span, EVENT_DURATION);

	if (duration >= choice->band.start && duration <= choice->band.end &&
	    (!choice->name || event_name(walk->trace, span) == walk->name) &&
	    (!walk->sites || walk->sites[span.type]) &&
	    (choice->start == NONE || event_get(walk->trace, span, EVENT_TIME) == choice->start))
		walk->visit(walk->context, span);
}

static void
find_sites(struct walk *walk, const char *title)
{
	const struct trace *trace = walk->trace;
	struct buffer site = { 0 };
	size_t size = strlen(title);

	walk->sites = allocate(trace->event_types.count, sizeof(*walk->sites));
	array_each (type, &trace->event_types) {
		buffer_truncate(&site, 0);
		add_site(trace, type, &site);
		if (site.size > size || strcmp(title + size - site.size, site.bytes) != 0)
			continue;

		char *name = copy_bytes(title, size - site.size);

		walk->name = strings_find(&trace->strings, name);
		walk->sites[type - trace->event_types.items] = true;
		free(name);
	}
	buffer_free(&site);
}

bool
walk_spans(const struct trace *trace, const struct selection *selection,
	   void (*visit)(void *context, struct event span), void *context,
	   const struct progress *progress, struct error *error)
{
	const struct span_choice *choice = &selection->span;
	struct selection borrowed = *selection;
	struct event_request request = {
		.trace = trace, .selection = &borrowed, .progress = progress, .spans = true
	};
	struct walk walk = { trace, choice, 0, NULL, visit, context };

	borrowed.filters.items = choice->filters.items;
	borrowed.filters.count = choice->filters.count;
	if (choice->name)
		walk.name = strings_find(&trace->strings, choice->name);
	if (choice->name && *choice->name && !walk.name)
		find_sites(&walk, choice->name);

	bool done = walk_events(&request, visit_chosen, &walk, error);

	free(walk.sites);
	return done;
}

static void
count_span(void *context, struct event span)
{
	struct census *census = context;
	const struct trace *trace = census->trace;
	uint64_t key = span_key(trace, span);
	string_id name = (string_id) key;
	size_t number = census->tallies.count > 0 && key == census->last_key
				? census->last_number
				: map_number(&census->numbers, key);
	int64_t duration = event_get(trace, span, EVENT_DURATION);

	if (number == census->tallies.count)
		array_push(&census->tallies,
			   (struct tally){ .summary = { name, 0, 0, NONE, NONE, NONE, NONE, NONE,
							NONE, INT64_MAX, span, false },
					   .text = trace_text(trace, name) });

	struct span_summary *summary = &census->tallies.items[number].summary;

	census->last_key = key;
	census->last_number = number;
	summary->count++;
	summary->first = MIN(summary->first, event_get(trace, span, EVENT_TIME));
	if (span_is_open(trace, span)) {
		summary->never_exited++;
		return;
	}
	if (duration > summary->max) {
		summary->max = duration;
		summary->slowest = span;
	}
	summary->min = summary->min == NONE ? duration : MIN(summary->min, duration);
	summary->total = saturating_add(MAX(summary->total, 0), duration);
	array_push(&census->tallies.items[number].durations, duration);
}

static void
find_percentiles(struct tally *tally)
{
	tally->summary.p50 = exact_percentile(tally->durations.items, tally->durations.count, 50);
	tally->summary.p90 = exact_percentile(tally->durations.items, tally->durations.count, 90);
	tally->summary.p99 = exact_percentile(tally->durations.items, tally->durations.count, 99);
}

static void
find_namesakes(struct census *census)
{
	struct map uses = { 0 };

	array_each (tally, &census->tallies)
		map_put(&uses, tally->summary.name, map_get(&uses, tally->summary.name) + 1);
	array_each (tally, &census->tallies)
		tally->summary.has_namesake = map_get(&uses, tally->summary.name) > 1;
	map_free(&uses);
}

static int64_t
sort_key(const struct span_summary *summary, enum span_order order)
{
	const int64_t keys[SPAN_ORDERS] = {
		[SPANS_BY_TOTAL] = summary->total, [SPANS_BY_COUNT] = (int64_t) summary->count,
		[SPANS_BY_P50] = summary->p50,     [SPANS_BY_P99] = summary->p99,
		[SPANS_BY_MAX] = summary->max,     [SPANS_BY_TIME] = ~summary->first,
	};

	return keys[order];
}

static int
compare_tallies(const void *first, const void *second)
{
	const struct tally *a = first, *b = second;

	int order = a->key != b->key ? COMPARE(b->key, a->key) : strcmp(a->text, b->text);

	return order ? order : COMPARE(a->summary.slowest.type, b->summary.slowest.type);
}

struct span_names *
span_names_new(const struct trace *trace, const struct selection *selection, enum span_order order,
	       const struct progress *progress, struct error *error)
{
	struct census census = { .trace = trace };
	struct span_names *names = NULL;
	bool done = walk_spans(trace, selection, count_span, &census, progress, error);

	array_each (tally, &census.tallies) {
		if (done && !is_cancelled(progress))
			find_percentiles(tally);
		array_free(&tally->durations);
	}
	if (done && !is_cancelled(progress)) {
		names = allocate(1, sizeof(*names) + census.tallies.count * sizeof(*names->rows));
		array_each (tally, &census.tallies)
			tally->key = sort_key(&tally->summary, order);
		find_namesakes(&census);
		array_sort(&census.tallies, compare_tallies);
		array_each (tally, &census.tallies) {
			names->rows[names->count++] = tally->summary;
			names->spans += tally->summary.count;
		}
	}
	array_free(&census.tallies);
	map_free(&census.numbers);
	return names;
}

struct event_list *
span_list_new(const struct trace *trace, const struct selection *selection, enum span_order order,
	      const struct progress *progress, struct error *error)
{
	struct event_request request = {
		.trace = trace,
		.order = order == SPANS_BY_TIME ? EVENTS_BY_TIME : EVENTS_BY_DURATION,
		.progress = progress,
	};
	keyed_array all = { 0 };
	struct event_list *list = NULL;

	if (walk_spans(trace, selection, collect_event, &all, progress, error))
		list = list_events(&request, &all);
	array_free(&all);
	return list;
}
