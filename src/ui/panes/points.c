/* The points of interest, as a quickfix list. It follows the scope that the user set, not the
 * selection, so going to a point leaves the list as it is. */
#include "ui/pane.h"

#include "analysis/names.h"
#include "analysis/point_list.h"
#include "analysis/point_story.h"
#include "base/hash.h"
#include "base/text.h"

enum {
	FIRST_LIMIT = 500,
	LIMIT_GROWTH = 4,
	LOOK_AHEAD = 100, /* More rows are asked for when the cursor is this near the last. */
	MERGED = POINT_KINDS,
	VALUE_WIDTH = 8,
};

static const char merged_name[] = "stalls";
static const char *const order_names[] = {
	[POINTS_WORST_FIRST] = "worst",
	[POINTS_BY_TIME] = "time",
};

struct choice {
	size_t kind; /* An index of point_kinds, or MERGED. */
	size_t order, limit;
};

/* A query's result. */
struct listing {
	struct point_list *list;
	struct origins *origins;
	int kind_width, track_width;
};

struct points {
	struct pane pane;
	struct query query;
	struct choice choice;
	uint64_t key;        /* Of all but the limit: while it holds, the list only grows. */
	struct point anchor; /* Where the cursor was when the list began to grow; else no kind. */
	bool visited;        /* A point of this list has been gone to. */
};

static void *
run_listing(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct choice *choice = input->parameters;
	struct listing listing = { .origins = origins_new(input->trace, input->settings->own) };
	struct point_request request = {
		.context = { input->trace, input->settings, listing.origins },
		.selection = input->selection,
		.kind = choice->kind == MERGED ? NULL : &point_kinds[choice->kind],
		.order = (enum point_order) choice->order,
		.progress = progress,
	};

	listing.list = point_list_new(&request, choice->limit, error);
	if (!listing.list) {
		origins_free(listing.origins);
		return NULL;
	}
	array_each (row, &listing.list->rows) {
		int kind = text_width(row->burst.worst.kind->label);
		int track = text_width(track_label(input->trace, row->burst.worst.track).text);

		listing.kind_width = MAX(listing.kind_width, kind);
		if (input->trace->tracks.count > 1 || !trace_is_vm(input->trace))
			listing.track_width = MAX(listing.track_width, track);
	}
	return memcpy(allocate(1, sizeof(listing)), &listing, sizeof(listing));
}

static void
free_listing(void *result)
{
	struct listing *listing = result;

	point_list_free(listing->list);
	origins_free(listing->origins);
	free(listing);
}

static size_t
listing_size(const void *result)
{
	const struct listing *listing = result;

	return listing->list->rows.count * 2 * sizeof(struct point_row);
}

static const struct query_type listing_query = { run_listing, free_listing, listing_size };

static const struct listing *
listing_of(const struct pane *pane)
{
	return ((const struct points *) pane)->query.result;
}

/* NULL if there is no such row. */
static const struct point_row *
row_at(const struct pane *pane, size_t row)
{
	const struct listing *listing = listing_of(pane);

	return listing && row < listing->list->rows.count ? &listing->list->rows.items[row] : NULL;
}

static struct point_context
context_of(const struct pane *pane)
{
	return (struct point_context){ pane->session->trace, pane->session->settings,
				       listing_of(pane)->origins };
}

static bool
applies(const struct trace *trace)
{
	return trace->start < trace->end;
}

static bool
suits(const struct session *session)
{
	return trace_has_points(session->trace, session->settings);
}

static void
init(struct pane *pane)
{
	((struct points *) pane)->choice.kind = MERGED;
}

static void
start_on_listing(struct points *self)
{
	struct pane *pane = &self->pane;
	const struct listing *listing = listing_of(pane);
	size_t cursor = 0;

	list_set_count(&pane->list, listing ? listing->list->rows.count : 0);
	for (size_t row = 0; self->anchor.kind && row < pane->list.count; row++)
		if (point_compare(&row_at(pane, row)->burst.worst, &self->anchor, POINTS_BY_TIME) ==
		    0)
			cursor = row;
	list_go(&pane->list, cursor);
}

static void
update(struct pane *pane)
{
	struct points *self = (struct points *) pane;
	const struct selection *scope = &pane->session->state.scope;
	const struct listing *listing = listing_of(pane);
	struct settings settings = *pane->session->settings;

	settings.time = TIME_RELATIVE; /* The rows do not depend on it. */

	uint64_t key = hash_mix(selection_hash(scope, POINT_SELECTION), settings_hash(&settings));

	key = hash_mix(hash_mix(key, self->choice.kind), self->choice.order);
	if (key != self->key) {
		self->key = key;
		self->choice.limit = FIRST_LIMIT;
		self->anchor.kind = NULL;
		self->visited = false;
	} else if (listing && listing->list->more && !self->query.pending &&
		   pane->list.cursor + LOOK_AHEAD >= self->choice.limit) {
		self->choice.limit *= LIMIT_GROWTH;
		self->anchor = row_at(pane, pane->list.cursor)->burst.worst;
	}
	if (pane_ask(pane, &self->query,
		     &(struct question){ &listing_query, key, scope, &self->choice,
					 sizeof(self->choice), NULL }))
		start_on_listing(self);
}

static int
wanted_height(struct pane *pane)
{
	return (int) CLAMP(pane->list.count, 1, FIRST_LIMIT);
}

static void
title(struct pane *pane, struct buffer *left, UNUSED struct buffer *right)
{
	const struct points *self = (const struct points *) pane;
	const char *dot = glyph_text(pane->session->ascii, GLYPH_SEPARATOR);
	bool by_time = self->choice.order == POINTS_BY_TIME, merged = self->choice.kind == MERGED;

	if (!merged)
		buffer_printf(left, "%s %s ", point_kinds[self->choice.kind].name, dot);
	buffer_add(left, by_time ? "in time order" : "worst first");
	if (listing_of(pane) && listing_of(pane)->list->more)
		buffer_printf(left, " %s the %s %s", dot, by_time && !merged ? "first" : "worst",
			      format_count((double) pane->list.count).text);
	array_each (filter, &pane->session->state.scope.filters)
		buffer_printf(left, " %s &%s%s", dot, filter->drop ? "!" : "", filter->pattern);
}

static void
draw_empty(struct points *self, const struct canvas *canvas)
{
	const struct session *session = self->pane.session;
	const struct selection everything = selection_everything();
	bool merged = self->choice.kind == MERGED;
	bool narrowed = selection_hash(&session->state.scope, POINT_SELECTION) !=
			selection_hash(&everything, POINT_SELECTION);
	size_t usual = trace_is_scheduled(session->trace)  ? POINT_LONG_POLL
		       : trace_is_switched(session->trace) ? POINT_LONG_WAIT
							   : POINT_LONG_TASK;
	const char *name = point_kinds[merged ? usual : self->choice.kind].name;

	if (self->query.pending)
		return;
	if (!self->query.result)
		canvas_printf(canvas, 2, 0, STYLE_ALERT, "%s", self->query.error.message);
	else if (narrowed)
		canvas_printf(canvas, 2, 0, STYLE_FAINT,
			      "No %s in this selection: u undoes, Backspace widens.",
			      merged ? "stalls" : name);
	else if (!merged && point_kinds[self->choice.kind].derive && !setting_find(name))
		canvas_printf(canvas, 2, 0, STYLE_FAINT,
			      "None was recorded: f lists another kind.");
	else
		canvas_printf(
			canvas, 2, 0, STYLE_FAINT,
			"No %s over the threshold: f lists another kind, :set %s= changes it.",
			merged ? "stalls" : "points", name);
}

static struct figure
time_of(const struct pane *pane, int64_t time)
{
	const struct trace *trace = pane->session->trace;

	return format_time(trace, pane->session->settings->time, time,
			   trace->end - trace->start < SECOND ? 10 * MICROSECOND
							      : 10 * MILLISECOND);
}

static struct figure
value_of(const struct point *point)
{
	if (point->value == NONE)
		return (struct figure){ "-" };
	return format_value(point->kind->unit, (double) point->value);
}

/* The cause comes last but matters most, so where room is short the subject gives way: first its
 * type or module, then its place, since half a line number would mislead, then its end. */
static void
draw_description(const struct canvas *canvas, int x, int y, const char *description)
{
	const char *cause = strstr(description, "  ");
	int room = canvas->width - x;

	if (cause && text_width(description) > room) {
		char *subject = copy_bytes(description, (size_t) (cause - description));
		const char *own_name = strstr(subject, "::");
		bool is_bare = own_name && !memchr(subject, ' ', (size_t) (own_name - subject));
		int width = MAX(room - text_width(cause), room / 3);
		const char *name = is_bare ? own_name + 2 : subject;
		char *place = ends_with(subject, ")") ? strstr(subject, " (") : NULL;

		if (place && text_width(name) > width)
			*place = '\0';
		x = canvas_name(canvas, x, y, width, STYLE_PLAIN, name);
		description = cause;
		free(subject);
	}
	canvas_name(canvas, x, y, canvas->width - x, STYLE_PLAIN, description);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	const struct listing *listing = listing_of(pane);
	const struct trace *trace = pane->session->trace;

	if (pane->list.count == 0) {
		draw_empty((struct points *) pane, canvas);
		return;
	}

	int track_width = MIN(listing->track_width, canvas->width / 5);
	int time_width = text_width(time_of(pane, trace->end).text);

	for (size_t at = pane->list.top; at < list_end(&pane->list); at++) {
		const struct point_row *row = row_at(pane, at);
		const struct point *point = &row->burst.worst;
		int x = 1 + VALUE_WIDTH + 2, y = list_line(&pane->list, at);

		canvas_right(canvas, 1, y, VALUE_WIDTH, STYLE_FIGURE, value_of(point).text);
		canvas_name(canvas, x, y, listing->kind_width,
			    point->kind->place == PLACE_THROUGHOUT ? STYLE_ALERT : STYLE_WAITING,
			    point->kind->label);
		x += listing->kind_width + 1;
		canvas_right(canvas, x, y, time_width, STYLE_FAINT,
			     time_of(pane, point->range.start).text);
		x += time_width + 2;
		canvas_name(canvas, x, y, track_width, STYLE_PLAIN,
			    track_label(trace, point->track).text);
		x += track_width > 0 ? track_width + 2 : 0;
		draw_description(canvas, x, y, row->description);
	}
	list_draw_cursor(&pane->list, canvas, pane->focused, 1 + VALUE_WIDTH);
}

static void
topic(struct pane *pane, struct topic *topic)
{
	const struct point_row *row = row_at(pane, pane->list.cursor);
	const struct trace *trace = pane->session->trace;

	if (row && row->burst.worst.place)
		*topic = topic_of_event(trace, point_event(trace, &row->burst.worst));
}

static enum reaction
go(struct points *self)
{
	struct session *session = self->pane.session;
	const struct point_row *row = row_at(&self->pane, self->pane.list.cursor);

	if (!row) {
		session_complain(session, "There is no point to go to");
		return REACTION_DONE;
	}

	struct point_context context = context_of(&self->pane);
	struct state next = state_copy(&session->state);
	struct topic about = { 0 };

	if (row->burst.worst.place)
		state_follow_scope(&next);
	burst_select(&context, &row->burst, &next.selection);
	next.cursor = row->burst.worst.range.start;
	state_frame(&next, session->trace, selection_range(&next.selection, session->trace));
	if (row->burst.worst.place) {
		topic(&self->pane, &about);
		pane_visit(&self->pane, &next, &source_pane, &about);
	} else {
		session_commit(session, &next);
	}
	self->visited = true;
	return REACTION_SHOW_VIEW;
}

/* The first step goes to the row under the cursor, which would otherwise be skipped. */
static enum reaction
step(struct points *self, bool forward, size_t count)
{
	struct list *list = &self->pane.list;
	size_t room = forward ? list->count - 1 - list->cursor : list->cursor;

	if (list->count == 0)
		return go(self);
	count -= !self->visited;
	if (count > 0 && room == 0) {
		session_complain(self->pane.session, "This is the %s point",
				 forward ? "last" : "first");
		return REACTION_DONE;
	}
	list_go(list, forward ? list->cursor + MIN(count, room) : list->cursor - MIN(count, room));
	return go(self);
}

static void
choose_kind(struct points *self, const char *name)
{
	struct error error;
	const struct point_kind *kind;

	if (!*name)
		session_ask(self->pane.session, "kind ");
	else if (strcmp(name, merged_name) == 0)
		self->choice.kind = MERGED;
	else if ((kind = point_kind_named(name, &error)))
		self->choice.kind = (size_t) (kind - point_kinds);
	else
		session_complain(self->pane.session, "%s", error.message);
}

static void
choose_order(struct points *self, const char *name)
{
	size_t order = 0;

	while (order < COUNT_OF(order_names) && strcmp(name, order_names[order]) != 0)
		order++;
	if (!*name)
		self->choice.order = (self->choice.order + 1) % COUNT_OF(order_names);
	else if (order < COUNT_OF(order_names))
		self->choice.order = order;
	else
		session_complain(self->pane.session, "The orders are worst and time");
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct points *self = (struct points *) pane;

	switch (request->action) {
	case ACTION_SELECT:
		return go(self);
	case ACTION_NEXT_POINT:
	case ACTION_PREVIOUS_POINT:
		return step(self, request->action == ACTION_NEXT_POINT, (size_t) request->count);
	case ACTION_KIND:
		choose_kind(self, request->argument);
		return REACTION_DONE;
	case ACTION_SORT:
		choose_order(self, request->argument);
		return REACTION_DONE;
	default:
		return REACTION_IGNORED;
	}
}

static void
complete(UNUSED struct pane *pane, enum action action, struct completions *completions)
{
	if (action == ACTION_KIND) {
		completions_add(completions, merged_name);
		for (size_t i = 0; i < POINT_KINDS; i++)
			completions_add(completions, point_kinds[i].name);
	}
	for (size_t i = 0; action == ACTION_SORT && i < COUNT_OF(order_names); i++)
		completions_add(completions, order_names[i]);
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "Enter go there  f kind  s sort";
}

/* Calls one of the functions that put a burst into words on the row under the cursor. */
static void
tell(struct pane *pane, struct buffer *out,
     void (*words)(const struct point_context *, const struct burst *, struct buffer *))
{
	const struct point_row *row = row_at(pane, pane->list.cursor);

	if (row) {
		struct point_context context = context_of(pane);

		words(&context, &row->burst, out);
	}
}

static void
detail(struct pane *pane, struct buffer *out)
{
	tell(pane, out, burst_sentence);
}

static void
details(struct pane *pane, struct buffer *out)
{
	tell(pane, out, burst_details);
}

static void
add_row(struct pane *pane, const struct point_row *row, struct buffer *out)
{
	const struct point *point = &row->burst.worst;

	buffer_printf(out, "%s  %s  %s  %s  %s", value_of(point).text, point->kind->label,
		      time_of(pane, point->range.start).text,
		      track_label(pane->session->trace, point->track).text, row->description);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (row_at(pane, pane->list.cursor))
		add_row(pane, row_at(pane, pane->list.cursor), out);
}

static void
add_function(const struct point_context *context, const struct burst *burst, struct buffer *out)
{
	frame_id own = stack_landmarks(context->origins, point_stack(context, &burst->worst)).own;

	buffer_add(out, own ? frame_name(context->trace, own)
			    : trace_text(context->trace, burst->worst.site));
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	tell(pane, out, add_function);
}

static void
row_text(struct pane *pane, size_t at, struct buffer *out)
{
	const struct point_row *row = row_at(pane, at);
	const struct point *point = &row->burst.worst;
	struct point_context context = context_of(pane);

	add_row(pane, row, out);
	buffer_printf(out, "  %s  ", trace_text(context.trace, point->site));
	if (point->task)
		describe_task(context.trace, point->task, 0, out);
	buffer_add(out, "  ");
	add_function(&context, &row->burst, out);
}

const struct pane_type points_pane = {
	.name = "Points of interest",
	.slot = SLOT_POINTS,
	.groups = GROUP_LIST,
	.size = sizeof(struct points),
	.applies = applies,
	.suits = suits,
	.init = init,
	.update = update,
	.wanted_height = wanted_height,
	.title = title,
	.draw = draw,
	.act = act,
	.complete = complete,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = copy,
	.symbol = symbol,
	.topic = topic,
	.row_text = row_text,
	.filter = pane_filter_rows,
};
