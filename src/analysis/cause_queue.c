/* What a task waited behind. */
#include "analysis/cause.h"

enum {
	QUEUE_PROBES = 64, /* Enough to tell whose polls filled a wait of any length. */
};

bool
is_fellow_worker(const struct track *track, const struct track *other)
{
	return track_is_scheduled(other) && other->group == track->group;
}

static bool
is_most_of(int64_t time, struct range range)
{
	return time > (range.end - range.start) / 2;
}

bool
find_holder(const struct track *track, struct range range, struct holder *holder)
{
	size_t row = slices_dominant(&track->polls, range);

	if (row == track->polls.count)
		return false;
	*holder = (struct holder){ track, row,
				   range_overlap(slice_range(&track->polls, row), range) };
	return is_most_of(holder->time, range);
}

static void
add_holder(struct cause *cause, const struct track *track, struct range range)
{
	struct holder holder;

	if (find_holder(track, range, &holder))
		cause->holders[cause->holder_count++] = holder;
}

/* Looks at what a worker was polling at evenly spaced moments. */
static string_id
commonest_site(const struct table *polls, struct range range)
{
	string_id sites[QUEUE_PROBES + 1], commonest = 0;
	int counts[QUEUE_PROBES] = { 0 }, known = 0, best = 0;
	size_t row = slices_reaching(polls, range.start);

	for (int probe = 0; probe < QUEUE_PROBES; probe++) {
		int64_t time = window_cell(range, QUEUE_PROBES, probe).start;
		int number = 0;

		if (row < polls->count && slice_end(polls, row) < time && ++row < polls->count &&
		    slice_end(polls, row) < time)
			row = slices_reaching(polls, time);
		if (row == polls->count || table_get(polls, SLICE_START, row) >= range.end)
			break;
		sites[known] = (string_id) table_get(polls, POLL_SITE, row);
		while (sites[number] != sites[known])
			number++;
		known += number == known;
		if (++counts[number] > best) {
			best++;
			commonest = sites[number];
		}
	}
	return commonest;
}

static bool
is_filled_by(const struct table *slices, struct range range)
{
	struct coverage coverage = slices_coverage(slices, range);

	return is_most_of(coverage.time + coverage.unfinished_time, range);
}

struct cause
queue_cause(const struct trace *trace, const struct point *point)
{
	const struct track *own = point->track;
	struct cause cause = { .class = CAUSE_QUEUED };

	add_holder(&cause, own, point->range);
	if (cause.holder_count > 0) {
		array_each (track, &trace->tracks)
			if (cause.holder_count < MOST_HOLDERS && track != own &&
			    is_fellow_worker(own, track))
				add_holder(&cause, track, point->range);
		cause.site = holder_point(cause.holders).site;
	} else if (is_filled_by(&own->polls, point->range)) {
		cause.site = commonest_site(&own->polls, point->range);
	} else {
		cause.class =
			is_filled_by(&own->parks, point->range) ? CAUSE_PARKED : CAUSE_UNKNOWN;
	}
	return cause;
}

struct point
holder_point(const struct holder *holder)
{
	bool is_complete =
		table_get(&holder->track->polls, SLICE_STATE, holder->row) == SLICE_COMPLETE;

	return point_at(&point_kinds[is_complete ? POINT_LONG_POLL : POINT_UNFINISHED_POLL],
			holder->track, holder->row);
}
