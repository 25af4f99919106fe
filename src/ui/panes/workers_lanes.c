/* Which lanes the workers pane has, and in what order. */
#include "ui/panes/workers.h"

#include "base/hash.h"

/* A run of lanes: one for each track that `has_track` accepts, or else one for a counter. */
struct section {
	const struct lane_kind *kind;
	bool (*has_track)(const struct trace *trace, const struct track *track);
	const struct counter *(*counter)(const struct trace *trace);
	bool leads; /* It comes before the workers when they do not all fit. */
};

static bool
is_worker(UNUSED const struct trace *trace, const struct track *track)
{
	return track_is_scheduled(track);
}

static bool
is_sampled_thread(const struct trace *trace, const struct track *track)
{
	return !track_is_scheduled(track) &&
	       (track_samples(trace, track, metric_of_kind(trace, METRIC_ON_CPU), ALL_TIME) > 0 ||
		track_samples(trace, track, metric_of_kind(trace, METRIC_OFF_CPU), ALL_TIME) > 0);
}

static bool
has_queued(UNUSED const struct trace *trace, const struct track *track)
{
	return table_find(&track->queue, LEVEL_VALUE, 0, track->queue.count, 0) <
	       track->queue.count;
}

static const struct counter *
global_queue(const struct trace *trace)
{
	return trace_counter(trace, COUNTER_QUEUE);
}

static const struct counter *
task_count(const struct trace *trace)
{
	const struct counter *live = trace_counter(trace, COUNTER_TASKS);

	return live ? live : trace_counter(trace, COUNTER_TASK_CHANGE);
}

static const struct section sections[] = {
	{ .kind = &worker_lane, .has_track = is_worker },
	{ .kind = &counter_lane, .counter = global_queue, .leads = true },
	{ .kind = &counter_lane, .counter = task_count },
	{ .kind = &thread_lane, .has_track = is_sampled_thread },
	{ .kind = &queue_lane, .has_track = has_queued },
};

/* `order` holds the numbers of the tracks; NULL means their own order. */
static void
visit_section(const struct trace *trace, const struct section *section, const size_t *order,
	      void (*visit)(void *context, struct lane lane), void *context)
{
	const struct counter *counter = section->counter ? section->counter(trace) : NULL;

	if (counter && counter->levels.count > 0)
		visit(context, (struct lane){ section->kind, NULL, counter });
	for (size_t i = 0; section->has_track && i < trace->tracks.count; i++) {
		const struct track *track = &trace->tracks.items[order ? order[i] : i];

		if (section->has_track(trace, track))
			visit(context, (struct lane){ section->kind, track, NULL });
	}
}

void
each_lane(const struct trace *trace, void (*visit)(void *context, struct lane lane), void *context)
{
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		visit_section(trace, &sections[i], NULL, visit, context);
}

static void
add_lane(void *context, struct lane lane)
{
	struct workers *self = context;

	if (filter_keeps(self, &lane))
		array_push(&self->lanes, lane);
}

/* Whether the tracks of the first kind of lane are too many to see at once. */
static bool
is_crowded(const struct workers *self)
{
	size_t count = 0;

	array_each (lane, &self->lanes)
		count += lane->track && lane->kind == self->lanes.items[0].kind;
	return count > (size_t) MAX(self->pane.list.height, 1);
}

/* The one track of the point that was gone to, or NULL. */
static const struct track *
point_track(const struct session *session)
{
	const struct state *state = &session->state;
	unsigned parts = SELECTION_RANGE | SELECTION_TRACKS;

	if (state->selection.tracks.count != 1 ||
	    selection_hash(&state->selection, parts) == selection_hash(&state->scope, parts))
		return NULL;
	return trace_track(session->trace, state->selection.tracks.items[0]);
}

static bool
is_zoomed(const struct session *session)
{
	return session->state.window.start > session->trace->start ||
	       session->state.window.end < session->trace->end;
}

static void
list_worst_first(struct workers *self)
{
	const struct session *session = self->pane.session;
	const struct trace *trace = session->trace;
	size_t *order = rank_tracks(trace, selection_range(&session->state.selection, trace));

	self->lanes.count = 0;
	/* Until the window is narrowed, the overview is the summary. */
	if (is_zoomed(session))
		array_push(&self->lanes, (struct lane){ &summary_lane, NULL, NULL });
	for (int leading = 1; leading >= 0; leading--)
		for (size_t i = 0; i < COUNT_OF(sections); i++)
			if (sections[i].leads == leading)
				visit_section(trace, &sections[i], order, add_lane, self);
	free(order);
}

/* Puts the cursor on the first lane like `wanted`, in which a NULL kind stands for any track's. */
static void
return_to(struct workers *self, struct lane wanted)
{
	array_each (lane, &self->lanes) {
		if (wanted.kind ? memcmp(lane, &wanted, sizeof(wanted)) == 0
				: lane->track && (!wanted.track || lane->track == wanted.track)) {
			self->pane.list.top = 0;
			self->pane.list.cursor = 0;
			list_go(&self->pane.list, (size_t) (lane - self->lanes.items));
			return;
		}
	}
}

void
update_lanes(struct workers *self)
{
	const struct session *session = self->pane.session;
	uint64_t point_key =
		selection_hash(&session->state.selection, SELECTION_RANGE | SELECTION_TRACKS);
	uint64_t key =
		hash_mix(point_key, (uint64_t) self->pane.list.height << 1 | is_zoomed(session));

	if (key == self->lanes_key)
		return;

	struct lane wanted = { 0 };
	size_t cursor = self->pane.list.cursor;

	if (!self->pane.focused || (point_key != self->point_key && point_track(session)))
		wanted.track = point_track(session);
	else if (cursor_lane(self))
		wanted = *cursor_lane(self);
	self->lanes_key = key;
	self->point_key = point_key;
	self->lanes.count = 0;
	each_lane(session->trace, add_lane, self);
	self->wanted_lanes = self->lanes.count;
	if (is_crowded(self))
		list_worst_first(self);
	list_set_count(&self->pane.list, self->lanes.count);
	if (cursor >= self->lanes.count || !wanted.kind ||
	    memcmp(&self->lanes.items[cursor], &wanted, sizeof(wanted)) != 0)
		return_to(self, wanted);
}
