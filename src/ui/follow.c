#include "ui/follow.h"

#include "base/clock.h"

#include <unistd.h>

#define SHORTEST_INTERVAL (SECOND / 2)

enum {
	/* From one load to the next, as a multiple of its CPU time. This keeps the share of a core
	 * under a tenth, though loads grow dearer until the window is full. */
	PACE = 12,
};

enum phase {
	PHASE_WATCHING,
	PHASE_RESTING, /* Something has changed, but the next load is not due. */
	PHASE_LOADING,
	PHASE_PREPARING, /* The newer trace's panes are waiting for their results. */
};

struct follow {
	const struct load_request *request;
	struct follower *follower; /* NULL while stopped. */
	enum phase phase;
	int64_t due;
	int64_t began, cpu_before; /* Of the present load. */
	struct follow_limits limits;

	pthread_t thread;
	int wake;
	struct progress progress;
	struct trace *loaded;
	struct error error;
	atomic_bool finished;

	/* While preparing. Only its trace, queries and state are its own. */
	struct session session;
	struct layout layout;
	bool has_layout;
};

static int64_t
cpu_time(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * SECOND + used.tv_nsec;
}

struct follow *
follow_new(struct shell *shell, const struct load_request *request, struct follower *follower)
{
	struct follow *follow = allocate(1, sizeof(*follow));

	follow->request = request;
	follow->follower = follower;
	follow->wake = shell->terminal->wake[1];
	follow->limits.window = shell->settings.follow_window;
	shell->session.follows = follower;
	return follow;
}

static void
drop_layout(struct follow *follow)
{
	if (!follow->has_layout)
		return;
	layout_free(&follow->layout);
	state_free(&follow->session.state);
	buffer_free(&follow->session.message);
	follow->has_layout = false;
}

static void
stop(struct follow *follow)
{
	if (follow->phase == PHASE_LOADING) {
		follow->progress.cancelled = true;
		pthread_join(follow->thread, NULL);
		trace_release(follow->loaded);
	} else if (follow->phase == PHASE_PREPARING) {
		drop_layout(follow);
		queries_finish(follow->session.queries);
	}
	follower_free(follow->follower);
	follow->follower = NULL;
	follow->phase = PHASE_WATCHING;
}

void
follow_free(struct follow *follow)
{
	stop(follow);
	free(follow);
}

static void
start(struct follow *follow, struct session *session)
{
	follow->follower = follower_new(follow->request, session->trace, &follow->error);
	session->follows = follow->follower;
	if (!follow->follower) {
		session_complain(session, "%s", follow->error.message);
		return;
	}
	follow->phase = PHASE_RESTING;
	follow->due = clock_now();
	session_say(session, "Following; F stops.");
}

static void *
load(void *context)
{
	struct follow *follow = context;

	follow->loaded =
		follower_load(follow->follower, follow->limits, &follow->progress, &follow->error);
	follow->finished = true;
	ssize_t written UNUSED = write(follow->wake, "", 1);
	return NULL;
}

/* The earliest time that the user has selected or zoomed in on, or NONE. */
static int64_t
time_in_use(const struct session *session)
{
	const struct state *state = &session->state;
	int64_t time = state->window.end < session->trace->end ? state->window.start : INT64_MAX;

	if (state->selection.range.start > selection_everything().range.start)
		time = MIN(time, state->selection.range.start);
	return time == INT64_MAX ? NONE : time;
}

static void
rest(struct follow *follow)
{
	int64_t cost = cpu_time() - follow->cpu_before;

	follow->due = follow->began + MAX(cost * PACE, SHORTEST_INTERVAL);
	follow->phase = PHASE_WATCHING;
}

static void
begin_load(struct follow *follow, const struct session *session)
{
	follower_stirred(follow->follower);
	follow->began = clock_now();
	follow->cpu_before = cpu_time();
	follow->limits =
		(struct follow_limits){ session->settings->follow_window, time_in_use(session) };
	follow->finished = follow->progress.cancelled = false;
	if (thread_start(&follow->thread, load, follow))
		follow->phase = PHASE_LOADING;
	else
		follow->due = follow->began + SHORTEST_INTERVAL;
}

static void
end_load(struct follow *follow, struct shell *shell)
{
	pthread_join(follow->thread, NULL);
	if (!follow->loaded) {
		if (follow->error.message[0])
			session_say(&shell->session, "%s", follow->error.message);
		rest(follow);
		return;
	}
	follow->session.trace = follow->loaded;
	follow->session.queries = queries_start(follow->loaded, &shell->settings, follow->wake);
	queries_fit_budget(follow->session.queries, shell->request->max_memory);
	trace_release(follow->loaded);
	follow->phase = PHASE_PREPARING;
}

/* A window on the whole trace stays so, and one at its end moves with the end, unless it frames a
 * selection. */
static void
move_window(struct state *state, const struct trace *old, const struct trace *trace)
{
	struct range *window = &state->window;
	int64_t length = window->end - window->start;

	if (window->start <= old->start && window->end >= old->end)
		*window = (struct range){ trace->start, trace->end };
	else if (window->end >= old->end && state->selection.range.end > old->end)
		*window = (struct range){ trace->end - length, trace->end };
	else if (window->start < trace->start)
		*window = (struct range){ trace->start, trace->start + length };
	if (state->cursor >= old->end && window->end >= trace->end)
		state->cursor = trace->end;
}

static void
open_layout(struct follow *follow, const struct shell *shell)
{
	const struct session *old = &shell->session;
	struct session *session = &follow->session;

	*session = (struct session){ .trace = session->trace,
				     .queries = session->queries,
				     .settings = old->settings,
				     .ascii = old->ascii,
				     .state = state_copy(&old->state) };
	state_forget_ids(&session->state, session->trace);
	move_window(&session->state, old->trace, session->trace);
	layout_inherit(&follow->layout, session, &shell->layout);
	follow->has_layout = true;
}

static void
tell_of_changes(struct session *session, const struct trace *old, const struct trace *trace)
{
	int64_t end = session->state.selection.range.end;

	if (trace_origin(trace) != trace_origin(old))
		session_say(session, "The recording has started again.");
	else if (end >= old->start && end < trace->start)
		session_say(
			session,
			"The selection is older than follow-window allows; Backspace widens it.");
}

static void
swap(struct follow *follow, struct shell *shell)
{
	struct session *session = &shell->session;

	tell_of_changes(session, session->trace, follow->session.trace);
	follow->layout.pager = shell->layout.pager;
	shell->layout.pager = NULL;
	layout_free(&shell->layout);
	query_drop(session->queries, &shell->writing.query);
	queries_finish(session->queries);

	session->trace = follow->session.trace;
	session_forget_ids(session);
	state_free(&session->state);
	session->queries = follow->session.queries;
	session->state = follow->session.state;
	session->timeline = follow->session.timeline;
	session->events_view = follow->session.events_view;
	shell->layout = follow->layout;
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		array_each (pane, &shell->layout.places[slot].tabs)
			(*pane)->session = session;
	buffer_free(&follow->session.message);
	follow->has_layout = false;
	layout_update(&shell->layout, shell->terminal->width, shell->terminal->height);
}

/* A search that is being typed must be able to return to where it began. */
static bool
is_midway(const struct shell *shell)
{
	const struct pane *pane = layout_focused(&shell->layout);

	return shell->prompt.sign == '/' || (pane && pane->holds_trace);
}

static void
prepare(struct follow *follow, struct shell *shell, bool has_acted)
{
	bool must_wait = is_midway(shell) || shell->held.action != ACTION_NONE ||
			 shell->writing.query.pending || layout_pending(&shell->layout, false);

	if (has_acted || must_wait)
		drop_layout(follow);
	if (must_wait)
		return;
	if (!follow->has_layout)
		open_layout(follow, shell);
	layout_update(&follow->layout, shell->terminal->width, shell->terminal->height);
	if (layout_pending(&follow->layout, true))
		return;
	swap(follow, shell);
	rest(follow);
}

void
follow_update(struct follow *follow, struct shell *shell, bool has_acted, bool is_urgent)
{
	struct session *session = &shell->session;

	if (session->follows && !follow->follower) {
		start(follow, session);
	} else if (!session->follows && follow->follower) {
		stop(follow);
		session_say(session, "Stopped following; F starts again.");
	}
	if (!follow->follower)
		return;
	if (follow->phase == PHASE_LOADING && follow->finished)
		end_load(follow, shell);
	if (follow->phase == PHASE_PREPARING)
		prepare(follow, shell, has_acted);
	if (follow->phase == PHASE_WATCHING &&
	    (follower_stirred(follow->follower) ||
	     follow->limits.window != shell->settings.follow_window))
		follow->phase = PHASE_RESTING;
	if (follow->phase == PHASE_RESTING && (is_urgent || clock_now() >= follow->due))
		begin_load(follow, session);
}

int
follow_descriptor(const struct follow *follow)
{
	return follow->follower && follow->phase == PHASE_WATCHING
		       ? follower_descriptor(follow->follower)
		       : -1;
}

int64_t
follow_deadline(const struct follow *follow)
{
	return follow->phase == PHASE_RESTING ? follow->due : 0;
}

bool
follow_is_busy(const struct follow *follow, const struct shell *shell)
{
	return follow->phase != PHASE_WATCHING && !is_midway(shell);
}
