/* The Spans view: spans by name, or one name's under their histogram. What is chosen is part of
 * the selection, so the views of stacks follow it, and undo takes it back. */
#include "ui/panes/spans.h"

#include "analysis/span_choice.h"
#include "ui/recipe.h"

enum {
	LISTING_LINES = 9, /* The histogram with its captions, and five spans. */
	PAGE_ROWS = 256,
	NOTABLE_PARTS = 20, /* A state earns a column with one of so many parts of any span. */
};

static void *
run_names(const struct query_input *input, struct progress *progress, struct error *error)
{
	return span_names_new(input->trace, input->selection,
			      *(const enum span_order *) input->parameters, progress, error);
}

static size_t
names_size(const void *result)
{
	return ((const struct span_names *) result)->count * sizeof(struct span_summary);
}

static void *
run_list(const struct query_input *input, struct progress *progress, struct error *error)
{
	return span_list_new(input->trace, input->selection, SPANS_BY_MAX, progress, error);
}

static size_t
list_size(const void *result)
{
	return ((const struct event_list *) result)->count * sizeof(struct event);
}

static void *
run_mean(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	const struct span_rows *rows = input->parameters;
	const struct event_list *list = input->basis;
	int64_t *spent = allocate(TASK_STATES, sizeof(*spent));

	mean_split(input->trace, list->events + rows->first, rows->count, spent, progress);
	if (!is_cancelled(progress))
		return spent;
	free(spent);
	return NULL;
}

static size_t
mean_size(UNUSED const void *result)
{
	return TASK_STATES * sizeof(int64_t);
}

static void
free_page(void *result)
{
	free(((struct span_page *) result)->times);
	free(result);
}

static void *
run_page(const struct query_input *input, struct progress *progress, UNUSED struct error *error)
{
	const struct event_list *list = input->basis;
	struct span_page *page = allocate(1, sizeof(*page));

	page->rows = *(const struct span_rows *) input->parameters;
	page->times = split_spans(input->trace, list->events + page->rows.first, page->rows.count,
				  progress);
	for (const struct task_time *time = page->times; time < page->times + page->rows.count;
	     time++)
		for (int state = 0; state < TASK_STATES; state++)
			page->notable[state] |=
				time->spent[state] >
				(time->range.end - time->range.start) / NOTABLE_PARTS;
	if (!is_cancelled(progress))
		return page;
	free_page(page);
	return NULL;
}

static size_t
page_size(const void *result)
{
	return ((const struct span_page *) result)->rows.count * sizeof(struct task_time);
}

static const struct query_type names_query = { run_names, free, names_size };
static const struct query_type list_query = { run_list, free, list_size };
static const struct query_type mean_query = { run_mean, free, mean_size };
static const struct query_type page_query = { run_page, free_page, page_size };

const struct span_names *
shown_names(const struct spans *self)
{
	return self->listing ? NULL : self->names.result;
}

const struct event_list *
shown_spans(const struct spans *self)
{
	const struct event_list *list =
		self->listing && !self->all.pending ? self->all.result : NULL;

	return list && list->count > 0 ? list : NULL;
}

struct span_bins
spans_bins(const struct spans *self)
{
	return (struct span_bins){ self->pane.session->trace, shown_spans(self),
				   MAX(self->pane.width - 4, 1) };
}

struct span_rows
marked_rows(const struct spans *self)
{
	size_t cursor = self->pane.list.cursor, first = MIN(self->anchor, cursor);

	return self->marking ? (struct span_rows){ self->band.first + first,
						   MAX(self->anchor, cursor) - first + 1 }
			     : self->band;
}

static size_t
entered_row(struct spans *self)
{
	struct buffer title = { 0 };
	size_t row = 0;

	for (; row < self->pane.list.count; row++) {
		buffer_truncate(&title, 0);
		spans_row_text(&self->pane, row, &title);
		if (hash_bytes(buffer_text(&title), title.size) == self->entered)
			break;
	}
	buffer_free(&title);
	return row < self->pane.list.count ? row : 0;
}

static void
update_names(struct spans *self, const struct selection *selection, bool switched)
{
	struct list *list = &self->pane.list;
	bool changed = pane_ask(
		&self->pane, &self->names,
		&(struct question){ &names_query, selection_hash(selection, SPAN_SELECTION),
				    selection, &self->order, sizeof(self->order), NULL });
	const struct span_names *names = self->names.result;

	list->header = 1;
	list_set_count(list, names ? names->count : 0);
	if (changed || switched)
		list_go(list, entered_row(self));
}

static void
ask_splits(struct spans *self)
{
	size_t from = self->pane.list.top / PAGE_ROWS * PAGE_ROWS;
	struct span_rows page = { self->band.first + from,
				  MIN(self->band.count - from,
				      PAGE_ROWS + (size_t) self->pane.height) };

	pane_ask(&self->pane, &self->page,
		 &(struct question){ &page_query, 0, NULL, &page, sizeof(page), &self->all });
	pane_ask(&self->pane, &self->mean,
		 &(struct question){ &mean_query, 0, NULL, &self->band, sizeof(self->band),
				     &self->all });
}

static void
update_list(struct spans *self, struct selection borrowed, bool switched)
{
	const struct trace *trace = self->pane.session->trace;
	struct list *list = &self->pane.list;
	struct range wanted = borrowed.span.band;
	struct span_rows band = { 0 };

	borrowed.span.band = ANY_DURATION;
	switched |= pane_ask(&self->pane, &self->all,
			     &(struct question){ .type = &list_query,
						 .key = selection_hash(&borrowed, SPAN_SELECTION),
						 .selection = &borrowed });
	if (shown_spans(self)) {
		band.first = spans_slower(trace, shown_spans(self), wanted.end);
		band.count = spans_slower(trace, shown_spans(self), wanted.start - 1);
		band.count -= MIN(band.first, band.count);
	}
	self->entered = hash_bytes(borrowed.span.name, strlen(borrowed.span.name));
	list->header = spans_header_height(self);
	list_set_count(list, band.count);
	if (switched || band.first != self->band.first || band.count != self->band.count) {
		self->marking = false;
		list_go(list, 0);
	}
	self->band = band;
	if (band.count > 0 && trace_splits_spans(trace))
		ask_splits(self);
}

/* Like the points, the spans are those of the scope, so going to one leaves the list alone. */
static bool
inherit(struct pane *pane, const struct pane *old)
{
	((struct spans *) pane)->order = ((const struct spans *) old)->order;
	return false;
}

static int
wanted_height(struct pane *pane)
{
	return ((const struct spans *) pane)->listing ? LISTING_LINES : 0;
}

static uint64_t
row_key(struct pane *pane, size_t row)
{
	const struct spans *self = (const struct spans *) pane;
	const struct trace *trace = pane->session->trace;

	if (shown_spans(self))
		return (uint64_t) event_get(
			trace, shown_spans(self)->events[self->band.first + row], EVENT_TIME);

	const char *name =
		shown_names(self) ? trace_text(trace, shown_names(self)->rows[row].name) : "";

	return hash_bytes(name, strlen(name));
}

static void
update(struct pane *pane)
{
	struct spans *self = (struct spans *) pane;
	struct selection borrowed = pane->session->state.scope;
	bool was_listing = self->listing;

	self->mean.background = self->page.background = true;
	borrowed.span = pane->session->state.selection.span;
	borrowed.span.start = NONE;
	self->listing = borrowed.span.name;
	self->marking &= self->listing;
	if (self->listing)
		update_list(self, borrowed, !was_listing);
	else
		update_names(self, &borrowed, was_listing);
	pane->holds_trace = self->marking;
}

static void
title(struct pane *pane, UNUSED struct buffer *left, struct buffer *right)
{
	const struct spans *self = (const struct spans *) pane;

	if (self->listing)
		buffer_add(right, "slowest first");
	else
		buffer_printf(right, "by %s", span_order_name(self->order));
}

/* The state in which to choose spans: without the limits of any point that was gone to. */
static struct state
next_state(const struct spans *self)
{
	struct state next = state_copy(&self->pane.session->state);

	state_follow_scope(&next);
	next.selection.span.start = NONE;
	return next;
}

static void
choose_name(struct spans *self, struct state *next)
{
	struct buffer title = { 0 };

	spans_row_text(&self->pane, self->pane.list.cursor, &title);
	next->selection.span.name = buffer_take(&title);
}

/* A band that reaches either end of the histogram is left open there. */
static void
choose_marked(struct spans *self, struct state *next)
{
	const struct trace *trace = self->pane.session->trace;
	const struct event_list *list = shown_spans(self);
	struct span_rows rows = marked_rows(self);
	struct range *band = &next->selection.span.band;

	*band = ANY_DURATION;
	if (rows.first > 0)
		band->end = event_get(trace, list->events[rows.first], EVENT_DURATION);
	if (rows.first + rows.count < list->count)
		band->start =
			event_get(trace, list->events[rows.first + rows.count - 1], EVENT_DURATION);
	self->marking = false;
}

static void
choose_one(struct spans *self, struct state *next)
{
	const struct trace *trace = self->pane.session->trace;
	struct range range = event_range(
		trace, shown_spans(self)->events[self->band.first + self->pane.list.cursor]);

	next->cursor = next->selection.span.start = range.start;
	state_frame(next, trace, range);
}

static void
select_row(struct spans *self)
{
	struct state next = next_state(self);

	if (!self->listing)
		choose_name(self, &next);
	else if (self->marking)
		choose_marked(self, &next);
	else
		choose_one(self, &next);
	session_commit(self->pane.session, &next);
}

static void
select_band(struct spans *self, const char *text)
{
	struct session *session = self->pane.session;
	struct state next = next_state(self);
	struct error error;

	if (band_in_list(session->trace, shown_spans(self), strcmp(text, "all") == 0 ? ".." : text,
			 &next.selection.span.band, &error)) {
		session_commit(session, &next);
	} else {
		session_complain(session, "%s", error.message);
		state_free(&next);
	}
}

/* Compares what is marked or chosen, or else the slowest tenth, with typical spans. */
static void
compare(struct spans *self)
{
	struct session *session = self->pane.session;
	struct state next = next_state(self);
	struct span_choice *choice = &next.selection.span;
	struct error error;

	if (self->marking)
		choose_marked(self, &next);
	else
		choice->start = session->state.selection.span.start;
	if (choice->start == NONE && !span_choice_has_band(choice))
		band_in_list(session->trace, shown_spans(self), "p90..", &choice->band, &error);
	next.selection.base.off = false;
	next.selection.base.is_typical = true;
	session_commit(session, &next);
	session->wanted_view = &functions_pane;
}

/* Goes to the far side of the next bin that holds any, so that marking takes it whole. */
static void
step_bin(struct spans *self, bool slower)
{
	struct span_bins bins = spans_bins(self);
	size_t row = self->band.first + self->pane.list.cursor;

	if (slower)
		row = span_bin_end(&bins, span_bin_of(&bins, row - (row > 0)) + 1);
	else
		row = span_bin_end(&bins, span_bin_of(&bins, MIN(row + 1, bins.list->count - 1))) -
		      1;
	list_go(&self->pane.list,
		CLAMP(row, self->band.first, self->band.first + self->band.count - 1) -
			self->band.first);
}

static void
choose_order(struct spans *self, const char *name)
{
	struct error error;

	self->entered = 0;
	if (!*name)
		self->order = (self->order + 1) % SPAN_ORDERS;
	else if (!span_order_named(name, &self->order, &error))
		session_complain(self->pane.session, "%s", error.message);
}

static enum reaction
act_on_names(struct spans *self, const struct request *request)
{
	bool enters = request->action == ACTION_SELECT || request->action == ACTION_RIGHT;

	if (enters && self->pane.list.count > 0)
		select_row(self);
	else if (request->action == ACTION_SORT)
		choose_order(self, request->argument);
	else if (request->action == ACTION_BASE && !*request->argument)
		session_say(self->pane.session,
			    "Enter lists a name's spans; gb then compares them.");
	else
		return REACTION_IGNORED;
	return REACTION_DONE;
}

static enum reaction
act_on_spans(struct spans *self, const struct request *request)
{
	switch (request->action) {
	case ACTION_SELECT:
		select_row(self);
		return REACTION_DONE;
	case ACTION_LEFT:
	case ACTION_RIGHT:
		for (int i = 0; i < MIN(request->count, self->pane.width); i++)
			step_bin(self, request->action == ACTION_RIGHT);
		return REACTION_DONE;
	case ACTION_VISUAL:
		self->marking = !self->marking;
		self->anchor = self->pane.list.cursor;
		return REACTION_DONE;
	case ACTION_CANCEL:
		self->marking = false;
		return REACTION_IGNORED;
	case ACTION_BASE:
		if (*request->argument || self->pane.session->trace->metrics.count == 0)
			return REACTION_IGNORED;
		compare(self);
		return REACTION_DONE;
	default:
		return REACTION_IGNORED;
	}
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct spans *self = (struct spans *) pane;

	if (!self->listing)
		return act_on_names(self, request);
	if (request->action != ACTION_KIND || !shown_spans(self))
		return pane->list.count > 0 ? act_on_spans(self, request) : REACTION_IGNORED;
	if (*request->argument)
		select_band(self, request->argument);
	else
		session_ask(pane->session, "kind ");
	return REACTION_DONE;
}

static void
complete(UNUSED struct pane *pane, enum action action, struct completions *completions)
{
	static const char *const bands[] = { "p99..", "p90..", "p50..", "p25..p75", "all" };

	for (size_t i = 0; action == ACTION_KIND && i < COUNT_OF(bands); i++)
		completions_add(completions, bands[i]);
	for (enum span_order order = 0; action == ACTION_SORT && order < SPAN_ORDERS; order++)
		completions_add(completions, span_order_name(order));
}

static const char *
hints(struct pane *pane)
{
	const struct spans *self = (const struct spans *) pane;

	if (!self->listing)
		return "Enter list these  s sort  & filter";
	return self->marking ? "h/l extend  Enter select the band  Esc cancel"
			     : "Enter select  v/f band  gb vs typical  Backspace back";
}

static void
filter(struct pane *pane, const char *pattern, bool drop)
{
	struct state next = next_state((struct spans *) pane);
	struct span_choice *choice = &next.selection.span;

	if (*pattern)
		array_push(&choice->filters, (struct filter){ copy_string(pattern), drop });
	while (!*pattern && choice->filters.count > 0)
		free(choice->filters.items[--choice->filters.count].pattern);
	session_commit(pane->session, &next);
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct spans *self = (const struct spans *) pane;

	if (!self->listing && self->order != 0)
		recipe_add(recipe, "sort %s", span_order_name(self->order));
}

const struct pane_type spans_pane = {
	.name = "Spans",
	.slot = SLOT_VIEWS,
	.groups = GROUP_LIST | GROUP_TIMELINE,
	.size = sizeof(struct spans),
	.applies = trace_has_spans,
	.inherit = inherit,
	.row_key = row_key,
	.update = update,
	.wanted_height = wanted_height,
	.title = title,
	.draw = draw_spans,
	.act = act,
	.save = save,
	.complete = complete,
	.hints = hints,
	.detail = spans_detail,
	.details = spans_details,
	.row_text = spans_row_text,
	.filter = filter,
};
