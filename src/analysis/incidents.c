#include "analysis/incidents.h"

#include "analysis/incident_episodes.h"
#include "analysis/point_story.h"
#include "analysis/point_waits.h"
#include "base/sums.h"

enum {
	/* The worst points of each kind that are gathered. The quota goes by kind so that a flood
	 * of delays cannot crowd out the poll that caused it. */
	QUOTA = 5000,
	QUOTA_FROM = 50000,
	SUM_SHARE = 20, /* A sum grows with the recording, so an alarm is also this part of it. */
};

struct summary {
	const struct member *lead;
	int64_t waiting;
	bool is_alarm;
	size_t incident;
};

static bool
gather(const struct point_request *request, member_array *members, int64_t *floor,
       struct error *error)
{
	struct point_request merged = { request->context, request->selection,
					.progress = request->progress, .quota = QUOTA,
					.quota_from = QUOTA_FROM };
	struct point_search *search = point_search_new(&merged, error);
	struct point point;

	if (!search)
		return false;
	while (point_search_next(search, &point))
		array_push(members, (struct member){ .point = point });
	*floor = point_search_floor(search);

	bool gathered = point_search_check(search, error);

	point_search_free(search);
	return gathered;
}

static bool
is_alarming(const struct trace *trace, const struct point *point)
{
	/* A thread's wait for a CPU is no worse after a wake than after a preemption. */
	bool is_for_cpu = point_is_delay(point) && track_is_switched(point->track);
	int64_t alarm = (is_for_cpu ? &point_kinds[POINT_PREEMPTED] : point->kind)->alarm;

	if (point->kind->derive == derive_wait_sums)
		alarm = MAX(alarm, trace_duration(trace) / SUM_SHARE);
	return alarm > 0 && point->value > alarm;
}

/* Causes before symptoms, and then the worst first. */
static int
compare_weights(const void *first, const void *second)
{
	const struct member *a = first, *b = second;

	return a->is_symptom != b->is_symptom
		       ? COMPARE(a->is_symptom, b->is_symptom)
		       : point_compare(&a->point, &b->point, POINTS_WORST_FIRST);
}

static int
compare_places(const void *first, const void *second)
{
	const struct member *a = first, *b = second;

	if (a->episode != b->episode)
		return COMPARE(a->episode, b->episode);
	return a->point.track != b->point.track
		       ? COMPARE(a->point.track, b->point.track)
		       : COMPARE(a->point.range.start, b->point.range.start);
}

/* Each task's delay counts, but a track's time only once, however many points tell of it. */
static void
add_up(const struct trace *trace, member_array *members, struct summary *summaries)
{
	const struct member *last = NULL;
	int64_t counted = 0;

	array_sort(members, compare_places);
	array_each (member, members) {
		const struct point *point = &member->point;
		struct summary *summary = &summaries[member->episode];

		summary->is_alarm |= is_alarming(trace, point);
		if (!point_is_stretch(point)) {
			summary->waiting = saturating_add(summary->waiting, MAX(point->value, 0));
			continue;
		}
		if (!last || last->episode != member->episode || last->point.track != point->track)
			counted = point->range.start;
		summary->waiting =
			saturating_add(summary->waiting,
				       MAX(point->range.end - MAX(counted, point->range.start), 0));
		counted = MAX(counted, point->range.end);
		last = member;
	}
}

/* Brief delays and waits for a CPU come all the time, and are no repeats of a grave one. */
static uint64_t
repeat_key(const struct summary *summary)
{
	const struct member *lead = summary->lead;

	return hash_mix(lead->key, summary->is_alarm && (point_is_delay(&lead->point) ||
							 lead->class == CAUSE_DESCHEDULED));
}

static void
count_repeats(member_array *members, struct summary *summaries, struct incident_list *list)
{
	struct map numbers = { 0 };

	array_sort(members, compare_weights);
	array_each (member, members) {
		struct summary *summary = &summaries[member->episode];

		if (!summary->lead) {
			summary->lead = member;
			summary->incident = map_number(&numbers, repeat_key(summary));
			if (summary->incident == list->incidents.count)
				array_push(&list->incidents,
					   (struct incident){ .lead = member->point });

			struct incident *incident = &list->incidents.items[summary->incident];

			incident->repeats++;
			incident->waiting = saturating_add(incident->waiting, summary->waiting);
			incident->is_alarm |= summary->is_alarm;
		}
		array_push(&list->incidents.items[summary->incident].points, member->point);
	}
	map_free(&numbers);
}

/* Whether both held a track for most of the lead's time. */
static bool
is_beside(const struct point *point, const struct point *lead)
{
	return point_is_stretch(lead) && point->kind == lead->kind &&
	       range_overlap(point->range, lead->range) > lead->value / 2;
}

static void
measure(struct incident *incident)
{
	const struct point *lead = &incident->lead;
	struct map tracks = { 0 };

	incident->range = lead->range;
	array_each (point, &incident->points) {
		if (is_beside(point, lead))
			map_number(&tracks, (uintptr_t) point->track);
		else if (!point_is_delay(lead) || !point_is_delay(point) ||
			 !range_overlap(point->range, lead->range))
			continue;
		incident->range.start = MIN(incident->range.start, point->range.start);
		incident->range.end = MAX(incident->range.end, point->range.end);
	}
	incident->tracks = MAX(tracks.count, 1);
	map_free(&tracks);
}

static int
compare_incidents(const void *first, const void *second)
{
	const struct incident *a = first, *b = second;

	if (a->is_alarm != b->is_alarm)
		return COMPARE(b->is_alarm, a->is_alarm);
	return a->waiting != b->waiting ? COMPARE(b->waiting, a->waiting)
					: point_compare(&a->lead, &b->lead, POINTS_WORST_FIRST);
}

struct incident_list *
incident_list_new(const struct point_request *request, struct error *error)
{
	member_array members = { 0 };
	struct incident_list *list = NULL;
	int64_t floor;

	if (gather(request, &members, &floor, error) &&
	    find_episodes(&request->context, &members, request->progress)) {
		struct summary *summaries = allocate(members.count, sizeof(*summaries));

		list = allocate(1, sizeof(*list));
		list->floor = floor;
		add_up(request->context.trace, &members, summaries);
		count_repeats(&members, summaries, list);
		array_each (incident, &list->incidents) {
			measure(incident);
			incident->is_partial = floor > 0;
		}
		array_sort(&list->incidents, compare_incidents);
		free(summaries);
	}
	array_free(&members);
	return list;
}

void
incident_list_add_leaks(struct incident_list *list, const struct point_request *request)
{
	struct point_request leaks = { request->context, request->selection,
				       &point_kinds[POINT_TASK_LEAK],
				       .progress = request->progress };
	struct error error;
	struct point_search *search = point_search_new(&leaks, &error);
	struct point leak;

	while (search && point_search_next(search, &leak)) {
		array_push(&list->incidents, (struct incident){ leak, leak.range, .tracks = 1,
								.repeats = 1, .is_alarm = true });
		array_push(&array_last(&list->incidents)->points, leak);
	}
	point_search_free(search);
	array_sort(&list->incidents, compare_incidents);
}

void
incident_list_free(struct incident_list *list)
{
	if (!list)
		return;
	array_each (incident, &list->incidents)
		array_free(&incident->points);
	array_free(&list->incidents);
	free(list);
}

static void
add_tracks(const struct trace *trace, const struct incident *incident, struct buffer *out)
{
	const struct track *own = incident->lead.track;
	size_t workers = 0;

	array_each (track, &trace->tracks)
		workers += is_fellow_worker(own, track);
	if (!track_is_scheduled(own))
		buffer_printf(out, " (%zu threads)", incident->tracks);
	else if (workers != incident->tracks)
		buffer_printf(out, " (%zu workers)", incident->tracks);
	else if (workers == 2)
		buffer_add(out, " (both workers)");
	else
		buffer_printf(out, " (all %zu workers)", workers);
}

void
incident_describe(const struct point_context *context, const struct incident *incident,
		  struct buffer *out)
{
	if (point_is_delay(&incident->lead) && incident->points.count > 1) {
		struct cause cause = point_cause(context, &incident->lead);

		/* Which of them waited longest is chance. */
		if (cause.class == CAUSE_QUEUED && cause.site) {
			buffer_add(out, "queued behind tasks from ");
			add_site(context->trace, cause.site, out);
			return;
		}
	}
	point_describe(context, &incident->lead, out);
	if (incident->tracks > 1)
		add_tracks(context->trace, incident, out);
}

void
incident_toll(UNUSED const struct point_context *context, const struct incident *incident,
	      struct buffer *out)
{
	size_t delays = 0;

	array_each (point, &incident->points)
		delays += point_is_delay(point);
	buffer_printf(out, "%s%s lost", incident->is_partial ? "At least " : "",
		      format_duration(incident->waiting).text);
	if (incident->repeats > 1)
		buffer_printf(out, " on %s occasions",
			      format_count((double) incident->repeats).text);
	if (delays > 0 && incident->points.count > 1)
		buffer_printf(out, ", with %s delay%s", format_count((double) delays).text,
			      delays > 1 ? "s" : "");
	buffer_add(out, ".");
}

void
add_tally(struct buffer *out, size_t start, size_t count, const char *noun)
{
	if (count > 0)
		buffer_printf(out, "%s%s %s%s", out->size > start ? ", " : "",
			      format_count((double) count).text, noun, count == 1 ? "" : "s");
}

void
incident_select(const struct point_context *context, const struct incident *incident,
		struct selection *selection)
{
	const struct point *lead = &incident->lead;

	point_select(context, lead, selection);
	if (lead->place)
		return;
	selection->range.start = MIN(selection->range.start, incident->range.start);
	selection->range.end = MAX(selection->range.end, incident->range.end);
	if (incident->tracks == 1)
		return;
	selection->task = 0;
	selection->tracks.count = 0;

	struct map beside = { 0 };

	array_each (point, &incident->points)
		if (is_beside(point, lead))
			map_put(&beside, (uintptr_t) point->track, 1);
	array_each (track, &context->trace->tracks)
		if (map_get(&beside, (uintptr_t) track))
			array_push(&selection->tracks, track->key);
	map_free(&beside);
}
