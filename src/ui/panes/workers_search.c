/* `/` and `&` in the workers pane. A pattern that names a lane is about lanes; any other is about
 * polls, by task or spawn site. */
#include "ui/panes/workers.h"

#include "analysis/poll_match.h"

enum {
	MOST_HITS = 1000, /* Counted one by one. */
};

static bool
names_lane(const struct trace *trace, const struct regex *regex, const struct lane *lane)
{
	return regex_matches(regex, lane->kind->label(trace, lane).text) ||
	       (lane->track && lane->track->name &&
		regex_matches(regex, trace_text(trace, lane->track->name))) ||
	       (lane->track && lane->track->group &&
		regex_matches(regex, trace_text(trace, lane->track->group)));
}

static struct hits
search_lanes(struct workers *self, const struct regex *regex, enum search_way way)
{
	struct list *list = &self->pane.list;
	ARRAY(size_t) rows = { 0 };
	size_t before = 0;

	for (size_t row = 0; row < self->lanes.count; row++) {
		if (!names_lane(self->pane.session->trace, regex, &self->lanes.items[row]))
			continue;
		array_push(&rows, row);
		before += row < list->cursor + (way == SEARCH_FORWARD);
	}

	struct hits hits = { .count = rows.count };

	if (rows.count > 0) {
		hits.position =
			(before + (way == SEARCH_BACKWARD ? rows.count - 1 : 0)) % rows.count + 1;
		list_go(list, rows.items[hits.position - 1]);
	}
	array_free(&rows);
	return hits;
}

/* Hits are in order of time, then of track. */
struct place {
	int64_t time;
	const struct track *track; /* NULL is before them all. */
	size_t lane;
};

/* The number of a track's polls that start before `place`, or at it too if `inclusive`. */
static size_t
polls_before(const struct table *polls, const struct track *track, struct place place,
	     bool inclusive)
{
	struct row_range at = instants_within(polls, (struct range){ place.time, place.time });

	return place.track && (track == place.track ? inclusive : track < place.track) ? at.end
										       : at.first;
}

/* The nearest hit to `from` in one direction; its track is NULL if there is none. */
static struct place
find_poll(const struct workers *self, struct poll_matcher *matcher, struct place from,
	  enum search_way way)
{
	bool backward = way == SEARCH_BACKWARD;
	struct place best = { .time = backward ? INT64_MIN : INT64_MAX };

	array_each (lane, &self->lanes) {
		if (lane->kind != &worker_lane)
			continue;

		const struct table *polls = shown_polls(self, lane->track);
		size_t near = polls_before(polls, lane->track, from, way == SEARCH_FORWARD);
		size_t far = polls_before(polls, lane->track, best, backward);
		struct row_range rows = { backward ? far : near, backward ? near : far };
		size_t row = poll_matcher_find(matcher, polls, rows, backward);

		if (row < rows.end)
			best = (struct place){ table_get(polls, SLICE_START, row), lane->track,
					       (size_t) (lane - self->lanes.items) };
	}
	return best;
}

static struct hits
count_polls(const struct workers *self, struct poll_matcher *matcher, struct place found)
{
	struct hits hits = { 0 };

	array_each (lane, &self->lanes) {
		if (lane->kind != &worker_lane)
			continue;

		const struct table *polls = shown_polls(self, lane->track);
		size_t before = polls_before(polls, lane->track, found, true);
		struct row_range rows = { 0, polls->count };

		while ((rows.first = poll_matcher_find(matcher, polls, rows, false)) < rows.end) {
			if (hits.count == MOST_HITS)
				return (struct hits){ .count = MOST_HITS, .more = true };
			hits.count++;
			hits.position += rows.first++ < before;
		}
	}
	return hits;
}

struct hits
workers_search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct workers *self = (struct workers *) pane;
	struct hits hits = search_lanes(self, regex, way);

	if (hits.count > 0 || !cursor_lane(self))
		return hits;

	struct poll_matcher matcher = poll_matcher_new(pane->session->trace, regex);
	struct place from = { pane->session->state.cursor, cursor_lane(self)->track, 0 };
	struct place found = find_poll(self, &matcher, from, way);

	if (!found.track) {
		from = (struct place){ .time = way == SEARCH_BACKWARD ? INT64_MAX : INT64_MIN };
		found = find_poll(self, &matcher, from, way);
	}
	if (found.track) {
		list_go(&pane->list, found.lane);
		move_cursor(self, found.time);
		hits = count_polls(self, &matcher, found);
	}
	poll_matcher_free(&matcher);
	return hits;
}

/* The polls that a filter keeps, as a table for each track. */
struct kept_polls {
	size_t count;
	struct table tables[];
};

static void
free_kept(void *result)
{
	struct kept_polls *kept = result;

	for (size_t i = 0; i < kept->count; i++)
		table_free(&kept->tables[i]);
	free(kept);
}

struct filtering {
	const struct poll_matcher *matcher;
	bool drop;
	struct kept_polls *kept;
	const struct progress *progress;
};

static void
filter_track(void *context, size_t track)
{
	const struct filtering *work = context;

	poll_matcher_filter(work->matcher, &work->matcher->trace->tracks.items[track].polls,
			    work->drop, &work->kept->tables[track], work->progress);
}

/* The parameters are '!' to drop or ' ' to keep, then the pattern. */
static void *
run_filter(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct trace *trace = input->trace;
	const char *text = input->parameters;
	struct regex *regex = regex_compile(text + 1, error);

	if (!regex)
		return NULL;

	struct poll_matcher matcher = poll_matcher_new(trace, regex);
	struct kept_polls *kept =
		allocate(1, sizeof(*kept) + trace->tracks.count * sizeof(struct table));

	kept->count = trace->tracks.count;
	parallel_for(kept->count, filter_track,
		     &(struct filtering){ &matcher, *text == '!', kept, progress });
	if (is_cancelled(progress) || !regex_check(regex, error)) {
		free_kept(kept);
		kept = NULL;
	}
	poll_matcher_free(&matcher);
	regex_free(regex);
	return kept;
}

static size_t
kept_size(const void *result)
{
	const struct kept_polls *kept = result;
	size_t rows = 0;

	for (size_t i = 0; i < kept->count; i++)
		rows += kept->tables[i].count;
	return rows * 2 * sizeof(int64_t);
}

static const struct query_type filter_query = { run_filter, free_kept, kept_size };

static void
check_lane(void *context, struct lane lane)
{
	struct workers *self = context;

	self->filter.names_lanes |=
		names_lane(self->pane.session->trace, self->filter.regex, &lane);
}

void
workers_filter(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = state_copy(&pane->session->state);

	add_filter(&next.lanes, "", false);
	add_filter(&next.lanes, pattern, drop);
	session_commit(pane->session, &next);
}

void
free_filter(struct lane_filter *filter)
{
	free(filter->pattern);
	regex_free(filter->regex);
}

static void
follow_filter(struct workers *self)
{
	const struct selection *lanes = &self->pane.session->state.lanes;
	const char *pattern = lanes->filters.count > 0 ? lanes->filters.items[0].pattern : "";
	bool drop = *pattern && lanes->filters.items[0].drop;
	struct lane_filter *filter = &self->filter;
	struct error error;

	if (drop == filter->drop && strcmp(pattern, filter->pattern ? filter->pattern : "") == 0)
		return;
	free_filter(filter);
	filter->regex = *pattern ? regex_compile(pattern, &error) : NULL;
	filter->pattern = filter->regex ? copy_string(pattern) : NULL;
	filter->drop = drop;
	filter->names_lanes = filter->regex && !self->scheduled;
	if (filter->regex)
		each_lane(self, check_lane, self);
	self->lanes_key = 0;
}

void
update_filter(struct workers *self)
{
	struct lane_filter *filter = &self->filter;

	follow_filter(self);
	if (!filter->pattern || filter->names_lanes)
		return;

	char *text = format_string("%c%s", filter->drop ? '!' : ' ', filter->pattern);

	if (pane_ask(&self->pane, &filter->polls,
		     &(struct question){ &filter_query, 0, NULL, text, strlen(text) + 1, NULL })) {
		self->lanes_key = 0;
		if (!filter->polls.result)
			session_complain(self->pane.session, "%s", filter->polls.error.message);
	}
	free(text);
}

const struct table *
shown_polls(const struct workers *self, const struct track *track)
{
	const struct kept_polls *kept = self->filter.polls.result;

	if (!self->filter.pattern || self->filter.names_lanes || !kept)
		return &track->polls;
	return &kept->tables[track - self->pane.session->trace->tracks.items];
}

bool
filter_keeps(const struct workers *self, const struct lane *lane)
{
	const struct lane_filter *filter = &self->filter;

	if (filter->names_lanes)
		return names_lane(self->pane.session->trace, filter->regex, lane) != filter->drop;
	return !filter->pattern || !lane->track || shown_polls(self, lane->track)->count > 0;
}
