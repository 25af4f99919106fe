#include "analysis/span_choice.h"
#include "base/histogram.h"

#include <math.h>

/* One end of a band. */
struct bound {
	int64_t duration;
	double percent; /* Instead, unless negative. */
};

struct start_search {
	const struct trace *trace;
	int64_t time, nearest, distance;
};

/* A bare name stands for all its call sites. */
static char *
exact_name(const struct trace *trace, const struct span_names *names, const char *text)
{
	struct buffer title = { 0 };
	bool found = false;

	for (size_t row = 0; row < names->count && !found; row++) {
		buffer_truncate(&title, 0);
		span_title(trace, &names->rows[row], &title);
		found = strcmp(text, buffer_text(&title)) == 0 ||
			strcmp(text, trace_text(trace, names->rows[row].name)) == 0;
	}
	buffer_free(&title);
	return found ? copy_string(text) : NULL;
}

static char *
name_holding(const struct trace *trace, const struct span_names *names, const char *text,
	     struct error *error)
{
	struct buffer titles[2] = { 0 };
	size_t found = 0;

	for (size_t row = 0; row < names->count && found < COUNT_OF(titles); row++) {
		buffer_truncate(&titles[found], 0);
		span_title(trace, &names->rows[row], &titles[found]);
		found += strstr(buffer_text(&titles[found]), text) != NULL;
	}

	char *name = found == 1 ? buffer_take(&titles[0]) : NULL;

	if (found == 0)
		fail(error, "no span is called '%s'", text);
	else if (found > 1)
		fail(error, "the span '%s' could be %s or %s", text, buffer_text(&titles[0]),
		     buffer_text(&titles[1]));
	buffer_free(&titles[0]);
	buffer_free(&titles[1]);
	return name;
}

static bool
choose_name(const struct trace *trace, const char *text, struct span_choice *choice,
	    struct error *error)
{
	struct selection all = selection_everything();
	struct span_names *names = span_names_new(trace, &all, SPANS_BY_TOTAL, NULL, error);

	free(choice->name);
	choice->name = names ? exact_name(trace, names, text) : NULL;
	if (names && !choice->name)
		choice->name = name_holding(trace, names, text, error);
	free(names);
	return choice->name;
}

static void
try_start(void *context, struct event span)
{
	struct start_search *search = context;
	int64_t start = event_get(search->trace, span, EVENT_TIME);

	if (llabs(start - search->time) < search->distance) {
		search->distance = llabs(start - search->time);
		search->nearest = start;
	}
}

/* A time that was copied from a table has been rounded. */
static bool
choose_start(const struct trace *trace, enum time_style style, const char *text,
	     struct selection *selection, struct error *error)
{
	struct start_search search = { trace, 0, NONE, MILLISECOND };

	if (!parse_time(trace, style, text, &search.time, error) ||
	    !walk_spans(trace, selection, try_start, &search, NULL, error))
		return false;
	selection->span.start = search.nearest;
	return search.nearest != NONE ||
	       fail(error, "no span called '%s' began at %s", selection->span.name, text);
}

bool
choose_span(const struct trace *trace, enum time_style style, const char *text,
	    struct selection *selection, struct error *error)
{
	const char *at = strrchr(text, '@');

	if (choose_name(trace, text, &selection->span, error))
		return true;
	if (!at)
		return false;

	char *name = copy_bytes(text, (size_t) (at - text));
	bool good = choose_name(trace, name, &selection->span, error) &&
		    choose_start(trace, style, at + 1, selection, error);

	free(name);
	return good;
}

static bool
parse_bound(const char *text, struct bound *bound)
{
	char *end;

	if (*text != 'p')
		return !*text || (parse_duration(text, &bound->duration) && bound->duration >= 0);
	bound->percent = strtod(text + 1, &end);
	return end > text + 1 && !*end && bound->percent >= 0 && bound->percent <= 100;
}

static bool
parse_band(const char *text, struct bound bounds[2], struct error *error)
{
	bounds[0] = (struct bound){ ANY_DURATION.start, -1 };
	bounds[1] = (struct bound){ ANY_DURATION.end, -1 };

	const char *dots = strstr(text, "..");
	char *from = copy_bytes(text, dots ? (size_t) (dots - text) : 0);
	bool good = dots && parse_bound(from, &bounds[0]) && parse_bound(dots + 2, &bounds[1]);

	free(from);
	if (!good)
		return fail(error, "'%s' is not a band, such as 10ms..50ms or p99..", text);
	if (bounds[0].duration > bounds[1].duration ||
	    (bounds[1].percent >= 0 && bounds[0].percent > bounds[1].percent))
		return fail(error, "the band '%s' ends before it starts", text);
	return true;
}

/* Of those that ended, in a list that has the slowest first; 0 if none did. */
static int64_t
percentile(const struct trace *trace, const struct event_list *list, double percent)
{
	size_t ended = 0;

	for (size_t row = 0; row < list->count; row++)
		ended += !span_is_open(trace, list->events[row]);

	size_t rank = (size_t) MAX(ceil(percent * (double) ended / 100), 1);

	for (size_t row = list->count; row-- > 0;)
		if (!span_is_open(trace, list->events[row]) && --rank == 0)
			return event_get(trace, list->events[row], EVENT_DURATION);
	return 0;
}

bool
band_in_list(const struct trace *trace, const struct event_list *list, const char *text,
	     struct range *band, struct error *error)
{
	struct bound bounds[2];

	if (!parse_band(text, bounds, error))
		return false;
	for (int i = 0; i < 2; i++)
		if (bounds[i].percent >= 0)
			bounds[i].duration = percentile(trace, list, bounds[i].percent);
	*band = (struct range){ bounds[0].duration, bounds[1].duration };
	return true;
}

struct lengths {
	const struct trace *trace;
	ARRAY(int64_t) ended;
};

static void
add_length(void *context, struct event span)
{
	struct lengths *lengths = context;

	if (!span_is_open(lengths->trace, span))
		array_push(&lengths->ended, event_get(lengths->trace, span, EVENT_DURATION));
}

bool
choose_band(const struct trace *trace, const char *text, struct selection *selection,
	    const struct progress *progress, struct error *error)
{
	struct bound bounds[2];

	if (!parse_band(text, bounds, error))
		return false;
	if (!trace)
		return true;

	struct selection borrowed = *selection;
	struct lengths lengths = { .trace = trace };

	borrowed.span.band = ANY_DURATION;
	borrowed.span.start = NONE;

	bool good = walk_spans(trace, &borrowed, add_length, &lengths, progress, error);

	for (int i = 0; good && i < 2; i++)
		if (bounds[i].percent >= 0)
			bounds[i].duration =
				lengths.ended.count == 0
					? 0
					: exact_percentile(lengths.ended.items, lengths.ended.count,
							   bounds[i].percent);
	if (good)
		selection->span.band = (struct range){ bounds[0].duration, bounds[1].duration };
	array_free(&lengths.ended);
	return good;
}

bool
choose_typical(const struct trace *trace, struct selection *selection,
	       const struct progress *progress, struct error *error)
{
	selection->span.start = NONE;
	return choose_band(trace, "p25..p75", selection, progress, error);
}

bool
span_choice_widen(struct span_choice *choice)
{
	if (choice->start != NONE) {
		choice->start = NONE;
	} else if (span_choice_has_band(choice)) {
		choice->band = ANY_DURATION;
	} else if (choice->filters.count > 0) {
		free(choice->filters.items[--choice->filters.count].pattern);
	} else if (choice->name) {
		span_choice_set(choice, NULL);
	} else {
		return false;
	}
	return true;
}

void
describe_band(struct buffer *out, struct range band)
{
	if (band.end == ANY_DURATION.end)
		buffer_printf(out, "from %s", format_duration(band.start).text);
	else if (band.start == ANY_DURATION.start)
		buffer_printf(out, "up to %s", format_duration(band.end).text);
	else
		buffer_printf(out, "%s to %s", format_duration(band.start).text,
			      format_duration(band.end).text);
}

void
describe_span_choice(struct buffer *out, const struct trace *trace, enum time_style style,
		     const struct span_choice *choice)
{
	buffer_add(out, choice->name ? choice->name : "spans");
	if (choice->start != NONE) {
		buffer_printf(out, " at %s",
			      format_time(trace, style, choice->start, 100 * MICROSECOND).text);
	} else if (span_choice_has_band(choice)) {
		buffer_add(out, " ");
		describe_band(out, choice->band);
	}
	array_each (filter, &choice->filters)
		buffer_printf(out, " &%s%s", filter->drop ? "!" : "", filter->pattern);
}
