/* Explaining a task's wait for a worker, and the waiting that came with a poll. */
#include "analysis/explain_claims.h"

#include "analysis/point_story.h"
#include "base/sums.h"

enum {
	MOST_POLLS_READ = 4096, /* Of each worker. */
	MOST_SITES = 3,
	MOST_NAMED = 3, /* Workers that get a claim each. */
};

/* What the tasks of one spawn site took of the workers' time. */
struct site_share {
	string_id site;
	int64_t time, polls, first_polls;
};

struct census {
	ARRAY(struct site_share) sites;
	struct map numbers;
	int64_t workers, parked;
	bool is_estimate; /* Then polls are not counted. */
};

static void
count_poll(struct census *census, const struct table *polls, size_t row, int64_t time)
{
	string_id site = (string_id) table_get(polls, POLL_SITE, row);
	size_t number = map_number(&census->numbers, site);

	if (number == census->sites.count)
		array_push(&census->sites, (struct site_share){ .site = site });

	struct site_share *share = &census->sites.items[number];

	share->time = saturating_add(share->time, time);
	share->polls++;
	share->first_polls += table_get(polls, POLL_SPAWN_DELAY, row) != NONE;
}

/* Too many polls are probed at even steps in time, which no long one can slip between. */
static void
count_worker(struct census *census, const struct track *track, struct range range)
{
	const struct table *polls = &track->polls;
	struct row_range rows = slices_within(polls, range);
	struct coverage parks = slices_coverage(&track->parks, range);

	census->workers++;
	census->parked = saturating_add(census->parked, parks.time + parks.unfinished_time);
	if (rows.end - rows.first <= MOST_POLLS_READ) {
		for (size_t row = rows.first; row < rows.end; row++)
			count_poll(census, polls, row,
				   range_overlap(slice_range(polls, row), range));
		return;
	}
	census->is_estimate = true;
	for (int probe = 0; probe < MOST_POLLS_READ; probe++) {
		struct range cell = window_cell(range, MOST_POLLS_READ, probe);
		size_t row = slices_reaching(polls, cell.start);

		if (row < polls->count && table_get(polls, SLICE_START, row) <= cell.start)
			count_poll(census, polls, row, length_of(cell));
	}
}

static int
compare_shares(const void *first, const void *second)
{
	const struct site_share *a = first, *b = second;

	return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->site, b->site);
}

static void
state_share(const struct explainer *self, const struct point *point, const struct census *census,
	    const struct site_share *share)
{
	const struct trace *trace = self->trace;
	struct buffer *text = add_claim(self, CLAIM_WHY, "Tasks spawned at %s",
					share->site ? "" : "an unknown place");

	add_site(trace, share->site, text);
	buffer_printf(text, " took %s%s of the ", census->is_estimate ? "about " : "",
		      share_of(share->time / census->workers, point->range).text);
	if (census->workers > 1)
		buffer_printf(text, "%s workers' time",
			      format_count((double) census->workers).text);
	else
		buffer_add(text, "worker's time");
	if (!census->is_estimate && share->polls > 1)
		buffer_printf(text, ", in %s polls", format_count((double) share->polls).text);
	if (!census->is_estimate && share->polls > 1 && share->first_polls > share->polls / 2)
		buffer_printf(text, ", of which %s were the first of a new task",
			      format_count((double) share->first_polls).text);

	struct selection *evidence = cite(self, NULL, point->range, NULL);

	if (share->site)
		evidence->site = copy_string(trace_text(trace, share->site));
}

static void
state_shares(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	struct census census = { 0 };

	array_each (track, &self->trace->tracks)
		if (is_fellow_worker(point->track, track))
			count_worker(&census, track, point->range);
	if (census.workers == 0)
		return;
	array_sort(&census.sites, compare_shares);
	for (size_t i = 0; i < MIN(census.sites.count, MOST_SITES); i++)
		if (cause->holder_count < (size_t) census.workers &&
		    (i == 0 ||
		     census.sites.items[i].time / census.workers > length_of(point->range) / 20))
			state_share(self, point, &census, &census.sites.items[i]);
	if (cause->class == CAUSE_QUEUED &&
	    census.parked / census.workers > length_of(point->range) / 5) {
		add_claim(self, CLAIM_MEANWHILE,
			  "The workers were parked for %s of their time, yet none took this task",
			  share_of(census.parked / census.workers, point->range).text);
		cite(self, NULL, point->range, NULL);
	}
	array_free(&census.sites);
	map_free(&census.numbers);
}

/* Appends "task 103 (a.rs:1), blocked in socket...", briefly if `known` has told the rest. */
static void
add_holding_poll(const struct explainer *self, const struct point *poll, const struct cause *known,
		 struct buffer *out)
{
	struct cause cause = point_cause(self->context, poll);

	describe_task(self->trace, poll->task, poll->site, out);
	buffer_add(out, ", ");
	if (known && cause.stack && cause.key == known->key && cause.own == known->own) {
		buffer_add(out, "likewise ");
		cause_brief(self->trace, &cause, out);
		if (cause.kernel != known->kernel)
			add_frame_name(self->trace, ", with the kernel in ", cause.kernel, out);
	} else {
		cause_phrase(self->trace, &cause, out);
	}
	cite(self, poll->track, poll->range, cause.metric);
}

static void
state_holders(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	const struct cause *root = &self->explanation->cause;
	struct point first = holder_point(cause->holders);

	for (size_t i = 0; i < MIN(cause->holder_count, MOST_NAMED); i++) {
		const struct holder *holder = &cause->holders[i];
		struct point poll = holder_point(holder);

		add_holding_poll(self, &poll, i > 0 ? root : NULL,
				 add_claim(self, CLAIM_WHY, "For %s of the wait, %s was held by ",
					   share_of(holder->time, point->range).text,
					   track_label(self->trace, holder->track).text));
	}
	if (root->class == CAUSE_LOCK || root->class == CAUSE_DESCHEDULED)
		explain_rivals(self, first.track, first.range, root->class);
	else if (root->class == CAUSE_UNKNOWN)
		explain_gap(self, &first, root);
}

static void
state_busy_code(const struct explainer *self, const struct point *point)
{
	struct cause running = running_cause(self->context, point->track, point->range);

	if (!running.stack)
		return;
	cause_phrase(self->trace, &running,
		     add_claim(self, CLAIM_WHY, "In %.0f%% of its CPU samples, %s was ",
			       100 * running.share, track_label(self->trace, point->track).text));
	cite(self, point->track, point->range, running.metric);
}

/* A spawn names no parent, so this is said only if one poll of another site was running. */
static void
state_spawner(const struct explainer *self, const struct point *point)
{
	struct range moment = { point->range.start, point->range.start };
	struct holder found = { 0 };

	array_each (track, &self->trace->tracks) {
		struct row_range rows = slices_within(&track->polls, moment);

		if (rows.first == rows.end ||
		    table_get(&track->polls, POLL_SITE, rows.first) == point->site)
			continue;
		if (found.track)
			return;
		found = (struct holder){ track, rows.first, 0 };
	}
	if (!found.track)
		return;

	struct point poll = holder_point(&found);

	describe_task(self->trace, poll.task, poll.site,
		      add_claim(self, CLAIM_MEANWHILE, "As it was spawned, %s was polling ",
				track_label(self->trace, poll.track).text));
	cite(self, poll.track, poll.range, NULL);
}

void
explain_queue(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	struct figure worker = track_label(self->trace, point->track);

	if (cause->holder_count > 0) {
		state_holders(self, point, cause);
	} else if (cause->class == CAUSE_PARKED) {
		add_claim(self, CLAIM_WHY,
			  "%s, which ran it in the end, was parked for most of the wait",
			  worker.text);
		cite(self, point->track, point->range, NULL);
	} else if (cause->class == CAUSE_UNKNOWN) {
		add_claim(self, CLAIM_UNKNOWN,
			  "Neither polls nor parks fill most of %s's time, so the trace "
			  "cannot tell what kept it",
			  worker.text);
		cite(self, point->track, point->range, NULL);
	}
	state_shares(self, point, cause);
	if (cause->class == CAUSE_QUEUED && cause->holder_count == 0)
		state_busy_code(self, point);
	if (point->kind == &point_kinds[POINT_SPAWN_DELAY])
		state_spawner(self, point);
	else
		explain_task_wakes(self, point->track, point->row);
}

/* The waits that lay mostly within a poll. */
struct waiters {
	int64_t count;
	struct point worst;
};

static void
count_waiters(const struct explainer *self, const struct track *track, struct range range,
	      struct waiters *waiters)
{
	const struct table *polls = &track->polls;
	size_t row = table_search(polls, SLICE_START, range.start);
	size_t end = table_search(polls, SLICE_START, range.end + length_of(range));
	int64_t floor = MAX(self->context->settings->wake_delay, length_of(range) / 10);

	for (int read = 0; read < MOST_POLLS_READ &&
			   (row = table_find(polls, POLL_WAKE_DELAY, row, end, floor)) < end;
	     read++) {
		struct point wait = point_at(&point_kinds[POINT_WAKE_DELAY], track, row++);

		if (range_overlap(wait.range, range) <= wait.value / 2)
			continue;
		if (waiters->count++ == 0 || wait.value > waiters->worst.value)
			waiters->worst = wait;
	}
}

static void
state_waiters(const struct explainer *self, const struct waiters *waiters)
{
	const struct point *worst = &waiters->worst;
	struct buffer *text =
		add_claim(self, CLAIM_EFFECT, "A wait of %s for a worker fell within it: that of ",
			  format_duration(worst->value).text);

	describe_task(self->trace, worst->task, worst->site, text);
	if (waiters->count > 1)
		buffer_printf(text, ", the longest of %s",
			      format_count((double) waiters->count).text);
	cite(self, worst->track, worst->range, NULL);
}

void
explain_fellows(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	struct waiters waiters = { 0 };
	int64_t workers = 1, held = 1;

	count_waiters(self, point->track, point->range, &waiters);
	array_each (track, &self->trace->tracks) {
		struct holder holder;

		if (track == point->track || !is_fellow_worker(point->track, track))
			continue;
		workers++;
		count_waiters(self, track, point->range, &waiters);
		if (!find_holder(track, point->range, &holder) || held++ > MOST_NAMED)
			continue;

		struct point poll = holder_point(&holder);

		add_holding_poll(self, &poll, cause,
				 add_claim(self, CLAIM_MEANWHILE, "%s was held by ",
					   track_label(self->trace, track).text));
	}
	if (held == workers && workers > 1) {
		add_claim(self, CLAIM_EFFECT, "Every worker was held, so no other task could run");
		cite(self, NULL, point->range, NULL);
	}
	if (waiters.count > 0)
		state_waiters(self, &waiters);
}
