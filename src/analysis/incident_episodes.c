/* Points of one cause that overlap begin as one episode. Each rule then sweeps over the episodes
 * in order of time, and joins those that are one event seen from two sides. */
#include "analysis/incident_episodes.h"

#include "analysis/point_waits.h"

/* Things that end or begin this near to each other do so together. */
#define TOGETHER MILLISECOND

enum {
	CAUSES_AT_ONCE = 512
};

struct episode {
	const struct member *lead; /* The worst of its cause. */
	struct range range;
	size_t first, end;      /* The members of its cause, among the finder's `sorted`. */
	struct episode *joined; /* The one that it is a symptom of, or NULL. */
};

struct finder {
	const struct point_context *context;
	member_array *members;
	ARRAY(struct member *) sorted; /* All but those behind a poll, by cause and time. */
	ARRAY(struct episode) episodes;
	size_t *holders;  /* For each member, the poll that it waited behind, from 1; or 0. */
	struct map polls; /* From a poll_key() to its member, from 1. */
	const struct progress *progress;
};

struct rule {
	/* The greatest episode that is still going on and that `opens` accepts is tried with each
	 * that begins. */
	bool (*opens)(const struct finder *finder, const struct episode *episode);
	bool (*joins)(const struct episode *earlier, const struct episode *later);
	bool within_track;   /* Else within a runtime or process. */
	bool later_is_cause; /* Else the earlier is. */
};

static int64_t
length_of(struct range range)
{
	return range.end - range.start;
}

static bool
is_kind(const struct member *member, int kind)
{
	return member->point.kind == &point_kinds[kind];
}

static bool
is_poll(const struct member *member)
{
	return is_kind(member, POINT_LONG_POLL) || is_kind(member, POINT_UNFINISHED_POLL);
}

static bool
is_task_delay(const struct member *member)
{
	return point_is_delay(&member->point) && track_is_scheduled(member->point.track);
}

static uint64_t
poll_key(const struct trace *trace, const struct track *track, size_t row)
{
	return (uint64_t) row * trace->tracks.count + (uint64_t) (track - trace->tracks.items);
}

/* The key of a cause goes by function, which does not tell two markers or two sites apart. */
static uint64_t
key_of(const struct trace *trace, const struct point *point, const struct cause *cause)
{
	if (point->kind == &point_kinds[POINT_LONG_MARKER])
		return hash_mix(cause->key, event_name(trace, point_event(trace, point)));
	if (point->place)
		return hash_mix(hash_mix(cause->key, point->row),
				(uint64_t) (point->kind - point_kinds));
	return hash_mix(cause->key, cause->class == CAUSE_UNKNOWN && point_is_delay(point));
}

static int
compare_times(const void *first, const void *second)
{
	const struct member *a = first, *b = second;

	return point_compare(&a->point, &b->point, POINTS_BY_TIME);
}

static void
find_some_causes(void *context, size_t batch)
{
	const struct finder *finder = context;
	const struct trace *trace = finder->context->trace;
	size_t end = MIN((batch + 1) * CAUSES_AT_ONCE, finder->members->count);

	for (size_t i = batch * CAUSES_AT_ONCE; i < end && !is_cancelled(finder->progress); i++) {
		struct member *member = &finder->members->items[i];
		struct cause cause = point_cause(finder->context, &member->point);

		member->class = cause.class;
		member->key = key_of(trace, &member->point, &cause);
		member->site = cause.site;
		member->is_symptom = cause.class == CAUSE_GC && !is_kind(member, POINT_GC_PAUSE);
		if (cause.holder_count > 0)
			finder->holders[i] =
				map_get(&finder->polls, poll_key(trace, cause.holders[0].track,
								 cause.holders[0].row));
	}
}

static bool
find_causes(struct finder *finder)
{
	const struct trace *trace = finder->context->trace;
	struct member *members = finder->members->items;
	size_t count = finder->members->count;

	/* Neighbours read the same rows, which are then in the processor's cache. */
	array_sort(finder->members, compare_times);
	for (size_t i = 0; i < count; i++)
		if (is_poll(&members[i]))
			map_put(&finder->polls,
				poll_key(trace, members[i].point.track, members[i].point.row),
				i + 1);
	parallel_for((count + CAUSES_AT_ONCE - 1) / CAUSES_AT_ONCE, find_some_causes, finder);
	for (size_t i = 0; i < count; i++)
		if (!finder->holders[i])
			array_push(&finder->sorted, &members[i]);
	map_free(&finder->polls);
	return !is_cancelled(finder->progress);
}

static int
compare_causes(const void *first, const void *second)
{
	const struct member *a = *(struct member *const *) first,
			    *b = *(struct member *const *) second;

	if (a->key != b->key)
		return COMPARE(a->key, b->key);
	return a->point.range.start != b->point.range.start
		       ? COMPARE(a->point.range.start, b->point.range.start)
		       : COMPARE(a, b);
}

/* Stalls must overlap, but a burst of delays has lulls. Those are measured from its worst, or
 * steady load would be one episode without end. */
static bool
continues(const struct episode *episode, const struct member *member, int64_t gap)
{
	int64_t start = member->point.range.start;

	return member->key == episode->lead->key &&
	       (start < episode->range.end ||
		(is_task_delay(member) &&
		 (gap < 0 || start - episode->lead->point.range.end <= gap)));
}

static int
compare_starts(const void *first, const void *second)
{
	const struct episode *a = first, *b = second;

	return a->range.start != b->range.start ? COMPARE(a->range.start, b->range.start)
						: COMPARE(a->lead, b->lead);
}

static void
begin_episodes(struct finder *finder)
{
	array_sort(&finder->sorted, compare_causes);
	for (size_t i = 0; i < finder->sorted.count; i++) {
		const struct member *member = finder->sorted.items[i];

		if (i == 0 || !continues(array_last(&finder->episodes), member,
					 finder->context->settings->burst_gap))
			array_push(&finder->episodes,
				   (struct episode){ member, member->point.range, i, i, NULL });

		struct episode *episode = array_last(&finder->episodes);

		episode->end++;
		episode->range.end = MAX(episode->range.end, member->point.range.end);
		if (member->point.value > episode->lead->point.value)
			episode->lead = member;
	}
	array_sort(&finder->episodes, compare_starts);
}

static bool
covers_most_of(const struct episode *part, const struct episode *whole)
{
	return range_overlap(part->range, whole->lead->point.range) >
	       length_of(whole->lead->point.range) / 2;
}

static bool
is_long_task(UNUSED const struct finder *finder, const struct episode *episode)
{
	return is_kind(episode->lead, POINT_LONG_TASK);
}

static bool
is_its_pause(const struct episode *task, const struct episode *pause)
{
	return (is_kind(pause->lead, POINT_GC_PAUSE) ||
		is_kind(pause->lead, POINT_COMPILE_PAUSE)) &&
	       covers_most_of(pause, task);
}

static bool
is_for_parked_worker(UNUSED const struct finder *finder, const struct episode *episode)
{
	return episode->lead->class == CAUSE_PARKED;
}

static bool
is_its_wait_for_cpu(const struct episode *delay, const struct episode *wait)
{
	return is_kind(wait->lead, POINT_SCHED) && covers_most_of(wait, delay);
}

static bool
is_lock_wait(UNUSED const struct finder *finder, const struct episode *episode)
{
	return episode->lead->class == CAUSE_LOCK &&
	       episode->lead->point.kind->derive != derive_wait_sums;
}

/* No trace names its locks, but those who wait for one from different places are let go together.
 */
static bool
is_released_with(const struct episode *earlier, const struct episode *later)
{
	return is_lock_wait(NULL, later) && covers_most_of(earlier, later) &&
	       llabs(later->range.end - earlier->range.end) <= TOGETHER;
}

static bool
is_queue(UNUSED const struct finder *finder, const struct episode *episode)
{
	return episode->lead->class == CAUSE_QUEUED;
}

/* The queue's own tasks, those who waited among them, and the want of CPU that came of it. A poll
 * that blocked or that took much of the time has a cause of its own. */
static bool
is_part_of_queue(const struct episode *queue, const struct episode *part)
{
	const struct member *lead = part->lead;

	if (part->range.start >= queue->range.end)
		return false;
	if (is_task_delay(lead))
		return lead->point.value <= queue->lead->point.value;
	if (lead->point.value > queue->lead->point.value / 4)
		return false;
	if (lead->class == CAUSE_DESCHEDULED)
		return true;
	return (lead->class == CAUSE_ON_CPU || lead->class == CAUSE_UNKNOWN) &&
	       (is_kind(lead, POINT_OFF_CPU_ACTIVE) ||
		(is_poll(lead) && lead->site == queue->lead->site));
}

static bool
is_delay(UNUSED const struct finder *finder, const struct episode *episode)
{
	return is_task_delay(episode->lead);
}

/* The first tasks of a burst wait for the workers to wake, not yet for each other. */
static bool
is_its_queue(const struct episode *onset, const struct episode *queue)
{
	return is_queue(NULL, queue) && queue->range.start < onset->range.end &&
	       onset->lead->point.value <= queue->lead->point.value / 4;
}

/* Whether, as it ended, each of the runtime's workers had long been in one poll. */
static bool
is_standstill(const struct finder *finder, const struct episode *episode)
{
	const struct point *lead = &episode->lead->point;
	struct range late = { lead->range.end - lead->value / 2, lead->range.end };

	if (!is_poll(episode->lead))
		return false;
	array_each (track, &finder->context->trace->tracks) {
		if (!is_fellow_worker(lead->track, track))
			continue;

		size_t row = slices_dominant(&track->polls, late);

		if (row == track->polls.count ||
		    range_overlap(slice_range(&track->polls, row), late) < length_of(late) / 10 * 9)
			return false;
	}
	return true;
}

/* With no worker free, nothing notices timers or I/O, and all that came due is woken afterwards. */
static bool
is_its_backlog(const struct episode *standstill, const struct episode *queue)
{
	return is_queue(NULL, queue) && queue->lead->point.value < standstill->lead->point.value;
}

static const struct rule rules[] = {
	{ is_long_task, is_its_pause, .within_track = true, .later_is_cause = true },
	{ .opens = is_lock_wait, .joins = is_released_with },
	{ .opens = is_queue, .joins = is_part_of_queue },
	{ is_delay, is_its_queue, .later_is_cause = true },
	{ .opens = is_standstill, .joins = is_its_backlog },
	{ is_for_parked_worker, is_its_wait_for_cpu, .within_track = true, .later_is_cause = true },
};

static void
apply_rule(struct finder *finder, const struct rule *rule)
{
	struct episode *episodes = finder->episodes.items;
	struct map open = { 0 }; /* From a track or a group to an episode, from 1. */

	for (size_t i = 0; i < finder->episodes.count; i++) {
		struct episode *later = &episodes[i];
		const struct track *track = later->lead->point.track;

		if (later->joined || !track)
			continue;

		uint64_t lane = rule->within_track
					? (uint64_t) (track - finder->context->trace->tracks.items)
					: track->group;
		uint64_t number = map_get(&open, lane);
		struct episode *earlier = number ? &episodes[number - 1] : NULL;

		if (earlier &&
		    (earlier->joined || later->range.start - earlier->range.end > TOGETHER))
			earlier = NULL;
		if (earlier && rule->joins(earlier, later)) {
			if (rule->later_is_cause)
				earlier->joined = later;
			else
				later->joined = earlier;
		} else if ((!earlier || earlier->range.end <= later->range.start ||
			    later->lead->point.value > earlier->lead->point.value) &&
			   rule->opens(finder, later)) {
			map_put(&open, lane, i + 1);
		}
	}
	map_free(&open);
}

static void
number_members(struct finder *finder)
{
	struct member *members = finder->members->items;

	array_each (episode, &finder->episodes) {
		const struct episode *root = episode;

		while (root->joined)
			root = root->joined;
		for (size_t i = episode->first; i < episode->end; i++) {
			finder->sorted.items[i]->episode = (size_t) (root - finder->episodes.items);
			finder->sorted.items[i]->is_symptom |= root != episode;
		}
	}
	for (size_t i = 0; i < finder->members->count; i++) {
		if (finder->holders[i]) {
			members[i].episode = members[finder->holders[i] - 1].episode;
			members[i].is_symptom = true;
		}
	}
}

bool
find_episodes(const struct point_context *context, member_array *members,
	      const struct progress *progress)
{
	struct finder finder = { context, members,
				 .holders = allocate(members->count, sizeof(size_t)),
				 .progress = progress };
	bool found = find_causes(&finder);

	if (found) {
		begin_episodes(&finder);
		for (size_t i = 0; i < COUNT_OF(rules); i++)
			apply_rule(&finder, &rules[i]);
		number_members(&finder);
	}
	array_free(&finder.sorted);
	array_free(&finder.episodes);
	free(finder.holders);
	return found;
}
