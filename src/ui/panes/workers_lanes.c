/* Which lanes the workers pane has, and in what order. */
#include "ui/panes/workers.h"

#include "base/hash.h"
#include "model/vm.h"
#include "ui/panes/events.h"
#include "ui/recipe.h"

struct visitor {
	const struct workers *self;
	const size_t *order; /* The numbers of the tracks; NULL means their own order. */
	size_t first, end;   /* The part of that order to visit. */
	void (*visit)(void *context, struct lane lane);
	void *context;
};

static void
visit_tracks(const struct visitor *visitor, const struct lane_kind *kind,
	     bool (*has_lane)(const struct trace *trace, const struct track *track))
{
	const struct trace *trace = visitor->self->pane.session->trace;

	for (size_t i = visitor->first; i < visitor->end; i++) {
		const struct track *track =
			&trace->tracks.items[visitor->order ? visitor->order[i] : i];

		if (has_lane(trace, track))
			visitor->visit(visitor->context,
				       (struct lane){ .kind = track_is_switched(track)
								      ? &switch_lane
								      : kind,
						      .track = track });
	}
}

static void
visit_counters(const struct visitor *visitor, enum counter_kind kind)
{
	array_each (counter, &visitor->self->pane.session->trace->counters)
		if (counter->kind == kind && counter->levels.count > 0)
			visitor->visit(visitor->context,
				       (struct lane){ .kind = &counter_lane, .counter = counter });
}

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
was_ever_busy(const struct trace *trace, const struct track *track)
{
	array_each (metric, &trace->metrics)
		if (track_samples(trace, track, metric, ALL_TIME) > 0)
			return true;
	return track_is_switched(track);
}

static bool
has_queued(UNUSED const struct trace *trace, const struct track *track)
{
	return table_find(&track->queue, LEVEL_VALUE, 0, track->queue.count, 0) <
	       track->queue.count;
}

static void
visit_all_events(const struct visitor *visitor)
{
	if (trace_has_events(visitor->self->pane.session->trace))
		visitor->visit(visitor->context, (struct lane){ .kind = &event_lane });
}

/* A lone type would repeat the lane of all events. */
static void
visit_event_types(const struct visitor *visitor)
{
	const struct trace *trace = visitor->self->pane.session->trace;
	size_t count = 0;

	array_each (type, &trace->event_types)
		count += !type->is_span;
	array_each (type, &trace->event_types)
		if (count > 1 && !type->is_span && type->role == ROLE_NONE)
			visitor->visit(visitor->context,
				       (struct lane){ .kind = &event_lane, .type = type });
}

/* When the workers do not all fit, the global queue comes before them. */
static void
visit_runtime(const struct visitor *visitor, bool crowded)
{
	if (visitor->self->pane.session->state.scope.task)
		visitor->visit(visitor->context, (struct lane){ .kind = &task_lane });
	if (crowded)
		visit_counters(visitor, COUNTER_QUEUE);
	visit_tracks(visitor, &worker_lane, is_worker);
	if (!crowded)
		visit_counters(visitor, COUNTER_QUEUE);
	visit_counters(visitor, COUNTER_TASKS);
	visit_counters(visitor, COUNTER_TASK_CHANGE);
	visit_all_events(visitor);
	visit_counters(visitor, COUNTER_OTHER);
	visit_tracks(visitor, &thread_lane, is_sampled_thread);
	visit_tracks(visitor, &queue_lane, has_queued);
	visit_event_types(visitor);
}

/* The lanes of a trace with no workers that deserve room: events, busy threads and counters. */
static void
visit_main_lanes(const struct visitor *visitor)
{
	visit_all_events(visitor);
	visit_tracks(visitor, &thread_lane, was_ever_busy);
	visit_counters(visitor, COUNTER_OTHER);
}

static void
visit_role(const struct visitor *visitor, const struct track *track, enum event_role role)
{
	const struct event_type *type = trace_role_type(visitor->self->pane.session->trace, role);

	if (type)
		visitor->visit(visitor->context,
			       (struct lane){ .kind = &event_lane, .track = track, .type = type });
}

/* A third of a small screen holds five lanes, so what tells of every isolate's health comes before
 * the rest of any. */
static void
visit_isolates(const struct visitor *visitor)
{
	static const enum event_role roles[] = { ROLE_DEOPT, ROLE_CACHE,      ROLE_CODE,
						 ROLE_MAP,   ROLE_MAP_CHANGE, ROLE_TIMER };
	const struct trace *trace = visitor->self->pane.session->trace;

	array_each (track, &trace->tracks) {
		if (!is_sampled_thread(trace, track))
			continue;
		visitor->visit(visitor->context,
			       (struct lane){ .kind = &thread_lane, .track = track });
		visitor->visit(visitor->context,
			       (struct lane){ .kind = &state_lane, .track = track });
	}
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		array_each (track, &trace->tracks)
			visit_role(visitor, track, roles[i]);
	visit_counters(visitor, COUNTER_OTHER);
	visit_event_types(visitor);
}

void
each_lane(const struct workers *self, void (*visit)(void *context, struct lane lane), void *context)
{
	struct visitor visitor = { self,  NULL,   0, self->pane.session->trace->tracks.count,
				   visit, context };

	if (self->scheduled) {
		visit_runtime(&visitor, false);
	} else if (trace_is_vm(self->pane.session->trace)) {
		visit_isolates(&visitor);
	} else {
		visit_main_lanes(&visitor);
		visit_event_types(&visitor);
	}
}

static void
add_lane(void *context, struct lane lane)
{
	struct workers *self = context;

	if (filter_keeps(self, &lane) && (!lane.type || lane_marks(self, &lane)->count > 0))
		array_push(&self->lanes, lane);
}

/* Whether the tracks of the first kind of lane are too many to see at once. */
static bool
is_crowded(const struct workers *self)
{
	size_t first = self->lanes.count > 1 && self->lanes.items[0].kind == &task_lane;
	size_t count = first;

	array_each (lane, &self->lanes)
		count += lane->track && lane->kind == self->lanes.items[first].kind;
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
	size_t *order =
		rank_tracks(trace, self->metric, selection_range(&session->state.selection, trace));

	self->lanes.count = 0;
	/* Until the window is narrowed, the overview is the summary. */
	if (is_zoomed(session) && !session->state.scope.task)
		array_push(&self->lanes, (struct lane){ .kind = &summary_lane });
	visit_runtime(&(struct visitor){ self, order, 0, trace->tracks.count, add_lane, self },
		      true);
	free(order);
}

static void
list_workers(struct workers *self)
{
	each_lane(self, add_lane, self);
	self->wanted_lanes = self->lanes.count;
	if (is_crowded(self))
		list_worst_first(self);
}

static void
list_isolates(struct workers *self)
{
	each_lane(self, add_lane, self);
	self->wanted_lanes = self->lanes.count;
}

/* Quiet threads and the types of event ask for no room: they are scrolled to. */
static void
list_threads(struct workers *self)
{
	const struct session *session = self->pane.session;
	const struct trace *trace = session->trace;
	struct visitor visitor = { .self = self, .visit = add_lane, .context = self };
	size_t *order = rank_threads(trace, self->metric,
				     selection_range(&session->state.scope, trace), &visitor.end);

	visitor.order = order;
	visit_main_lanes(&visitor);
	self->wanted_lanes = self->lanes.count;
	visitor.first = visitor.end;
	visitor.end = trace->tracks.count;
	visit_tracks(&visitor, &thread_lane, was_ever_busy);
	visit_event_types(&visitor);
	if (self->filter.pattern)
		self->wanted_lanes = self->lanes.count;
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

static struct lane
lane_of_event(const struct trace *trace, struct event event)
{
	const struct event_type *type = event_type_of(trace, event);

	if (type->role == ROLE_NONE)
		return (struct lane){ .kind = &event_lane };
	return (struct lane){ .kind = &event_lane,
			      .track = event_track(trace, event),
			      .type = type };
}

void
update_lanes(struct workers *self)
{
	const struct session *session = self->pane.session;
	uint64_t point_key =
		selection_hash(&session->state.selection, SELECTION_RANGE | SELECTION_TRACKS);
	uint64_t key =
		hash_mix(point_key, (uint64_t) self->pane.list.height << 1 | is_zoomed(session));

	key = hash_mix(key, (uintptr_t) self->metric);
	key = hash_mix(key,
		       selection_hash(&session->state.scope, SELECTION_RANGE | SELECTION_TRACKS));
	key = hash_mix(key, session->state.scope.task != 0);
	if (current_event(session))
		key = hash_mix(key, event_type_of(session->trace, *current_event(session))->role);
	if (key == self->lanes_key && !self->has_new_marks)
		return;

	struct lane wanted = { 0 };
	size_t cursor = self->pane.list.cursor;
	/* Marks that come late must not undo the user's scrolling. */
	bool follows = !self->pane.focused && key != self->lanes_key;

	if (current_event(session))
		wanted = lane_of_event(session->trace, *current_event(session));
	else if (follows && session->state.scope.task && !point_track(session))
		wanted.kind = &task_lane;
	else if (follows || (point_key != self->point_key && point_track(session)))
		wanted.track = point_track(session);
	else if (cursor_lane(self))
		wanted = *cursor_lane(self);
	self->lanes_key = key;
	self->has_new_marks = false;
	self->point_key = point_key;
	self->lanes.count = 0;
	if (self->scheduled)
		list_workers(self);
	else if (trace_is_vm(session->trace))
		list_isolates(self);
	else
		list_threads(self);
	list_set_count(&self->pane.list, self->lanes.count);
	if (cursor >= self->lanes.count || !wanted.kind ||
	    memcmp(&self->lanes.items[cursor], &wanted, sizeof(wanted)) != 0)
		return_to(self, wanted);
}

void
workers_save(struct pane *pane, struct recipe *recipe)
{
	struct list list = pane->list;

	pane->list.cursor = pane->list.top = 0;
	return_to((struct workers *) pane, (struct lane){ .track = point_track(pane->session) });
	recipe->at_home = list.cursor == pane->list.cursor && list.top == pane->list.top;
	pane->list = list;
}
