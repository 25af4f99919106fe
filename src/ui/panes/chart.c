/* The stack chart. Its rows are depths, and it takes its axis, panning and zooming from the
 * timeline. */
#include "analysis/diff.h"
#include "analysis/origin.h"
#include "ui/panes/chart_queries.h"
#include "ui/panes/chart_view.h"
#include "ui/panes/stack_view.h"
#include "ui/recipe.h"

static void
go_to_column(struct chart_view *view, int x)
{
	struct state *state = &view->pane.session->state;
	const struct chart_column *column = &view->columns.items[x];
	int64_t time = column->start;

	if (column->first < column->end)
		time = MAX(time, table_get(&view->chart->runs, RUN_START, column->shown));
	view->column = x;
	view->seen_time = state->cursor = CLAMP(time, state->window.start, state->window.end);
}

/* Puts the cursor on the widest box of the chosen function; failing that, of the application's
 * innermost frames; failing that, of any leaves. */
static void
show_opening(struct chart_view *view)
{
	const char *chosen = view->pane.session->state.function;
	int best = 0, best_x = -1, length = 0;
	call_id best_call = 0, previous = 0;

	for (int x = 0; x < width_of(view); x++) {
		const struct chart_column *column = &view->columns.items[x];
		call_id leaf = 0, pick = 0;
		int rank = 0;

		if (column->first < column->end)
			pick = leaf =
				(call_id) table_get(&view->chart->runs, RUN_CALL, column->shown);
		for (call_id call = leaf; call && rank < 2;
		     call = view->chart->calls->nodes[call].parent) {
			int worth = origin_of(view->origins.result, function_of(view, call)) ==
				    ORIGIN_OWN;

			if (chosen && strcmp(chosen, name_of(view, call)) == 0)
				worth = 2;
			if (worth > rank) {
				rank = worth;
				pick = call;
			}
		}
		length = pick == previous ? length + 1 : 1;
		previous = pick;
		if (pick && rank * width_of(view) + length > best) {
			best = rank * width_of(view) + length;
			best_x = x - length + 1;
			best_call = pick;
		}
	}
	if (best_x < 0)
		return;
	go_to_column(view, best_x);
	list_go(&view->pane.list, view->chart->about[best_call].depth - 1);
	list_act(&view->pane.list, &(struct request){ ACTION_SCROLL_MIDDLE, 1, false, "" });
}

static void
forget_hits(struct chart_view *view)
{
	free(view->hits.nearest);
	free(view->pattern);
	view->hits = (struct chart_hits){ 0 };
	view->pattern = NULL;
}

static void
find_hits(struct chart_view *view, const struct regex *regex)
{
	if (view->pattern && strcmp(view->pattern, regex_pattern(regex)) == 0)
		return;
	forget_hits(view);
	view->hits = chart_search(view->chart, regex);
	view->pattern = copy_string(regex_pattern(regex));
}

static void
free_view(struct pane *pane)
{
	forget_hits(view_of(pane));
	array_free(&view_of(pane)->columns);
}

/* The place of the track on show among the busy ones, or their count. */
static size_t
track_rank(const struct chart_view *view)
{
	const struct busy_tracks *busy = view->tracks.result;
	size_t rank = 0;

	while (rank < busy->count && busy->items[rank].track != view->track)
		rank++;
	return rank;
}

/* Returns whether the chart has changed. */
static bool
ask(struct chart_view *view)
{
	struct pane *pane = &view->pane;
	const struct selection *selection = &pane->session->state.selection;
	const struct busy_tracks *busy;
	int64_t track;

	ask_origins(pane, &view->origins);
	ask_calls(pane, &view->calls);
	pane_ask(pane, &view->tracks,
		 &(struct question){ .type = &busy_tracks_query,
				     .key = selection_hash(selection, SELECTION_ALL),
				     .selection = selection });
	busy = view->tracks.result;
	if (view->calls.pending || view->tracks.pending || !busy)
		return false;
	if (busy->count > 0 && track_rank(view) == busy->count)
		view->track = busy->items[0].track;
	if (!view->track)
		return false;
	track = view->track - pane->session->trace->tracks.items;
	return pane_ask(pane, &view->index,
			&(struct question){
				.type = &chart_query,
				.key = selection_hash(selection, SELECTION_ALL & ~SELECTION_RANGE &
									 ~SELECTION_TRACKS),
				.selection = selection,
				.parameters = &track,
				.parameters_size = sizeof(track),
				.basis = view->calls.result ? &view->calls : NULL,
			});
}

/* Makes a hit's column show it, however little of the column it takes. */
static bool
reveal_hit(struct chart_view *view)
{
	for (int x = 0; view->hit.depth && x < width_of(view); x++) {
		struct chart_column *column = &view->columns.items[x];

		if (view->hit.run < column->first || view->hit.run >= column->end)
			continue;
		chart_show_run(view->chart, view->columns.items, width_of(view), x, view->hit.run);
		view->column = x;
		return true;
	}
	return false;
}

static void
place_columns(struct chart_view *view)
{
	const struct state *state = &view->pane.session->state;
	int cells = timeline_of(view)->cells;
	uint64_t key = hash_mix(hash_bytes(&state->window, sizeof(state->window)),
				(uint64_t) cells * 2 + view->same_widths);

	if (state->cursor == view->seen_time && key == view->columns_key)
		return;
	if (state->cursor != view->seen_time)
		view->hit.depth = 0;
	view->columns_key = key;
	view->seen_time = state->cursor;
	view->columns.count = 0;
	array_extend(&view->columns, (size_t) cells);
	chart_columns(view->chart, state->window, view->same_widths, view->columns.items, cells);
	if (reveal_hit(view))
		return;
	view->column = 0;
	while (view->column + 1 < cells && view->columns.items[view->column].stop <= state->cursor)
		view->column++;
}

static bool
inherit(struct pane *pane, const struct pane *old)
{
	view_of(pane)->same_widths = ((const struct chart_view *) old)->same_widths;
	return false;
}

static void
update(struct pane *pane)
{
	struct chart_view *view = view_of(pane);
	bool changed = ask(view), was_shown = view->chart;
	const struct busy_tracks *busy = view->tracks.result;
	const struct chart *chart = view->index.result;

	/* It may be out of sight, and so not know the screen's width. */
	timeline_of(view)->pane.width = pane->width;
	pane_update(&timeline_of(view)->pane);
	view->chart =
		chart && chart->count && view->origins.result && busy && busy->count ? chart : NULL;
	pane->list.header = pane->height > 3;
	list_set_count(&pane->list, view->chart ? chart->depth : 0);
	list_fit(&pane->list, pane->height);
	if (changed) {
		forget_hits(view);
		view->hit.depth = 0;
		view->columns_key = 0;
	}
	if (!view->chart)
		return;
	place_columns(view);
	if (((!pane_pending(pane, false) && pane_follow(pane)) || changed || !was_shown) &&
	    !pane->bearing.is_set)
		show_opening(view);
	if (!pane_pending(pane, false))
		pane_choose(pane, function_of(view, cursor_call(view)));
}

static void
title(struct pane *pane, UNUSED struct buffer *left, struct buffer *right)
{
	const struct chart_view *view = view_of(pane);
	const struct busy_tracks *busy = view->tracks.result;
	const char *separator = glyph_text(pane->session->ascii, GLYPH_SEPARATOR);

	if (!view->chart)
		return;
	buffer_add(right, track_label(view->chart->trace, view->chart->track).text);
	if (busy->count > 1)
		buffer_printf(right, " (%zu of %zu)", track_rank(view) + 1, busy->count);
	if (selection_is_diff(&pane->session->state.selection, pane->session->trace))
		buffer_printf(right, " %s after only", separator);
	if (view->same_widths)
		buffer_printf(right, " %s same widths", separator);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	struct chart_view *view = view_of(pane);
	const struct busy_tracks *busy = view->tracks.result;
	struct buffer why = { 0 };

	if (view->chart) {
		if (canvas->highlight)
			find_hits(view, canvas->highlight);
		chart_draw_rows(view, canvas);
	} else if (pane_pending(pane, false)) {
		return;
	} else if (!busy || (busy->count > 0 && !view->index.result)) {
		canvas_printf(canvas, 1, 0, STYLE_ALERT, "%s",
			      busy ? view->index.error.message : view->tracks.error.message);
	} else {
		explain_no_stacks(&why, pane->session->trace, &pane->session->state.selection,
				  &busy->tally);
		canvas_printf(canvas, 1, 0, STYLE_PLAIN, "%s", buffer_text(&why));
		buffer_free(&why);
	}
}

/* To the next box, or the next cell of a crowd. Returns false if there is none in the window. */
static bool
step_sideways(struct chart_view *view, int way)
{
	uint32_t depth = cursor_depth(view);

	for (int x = view->column + way; x >= 0 && x < width_of(view); x += way) {
		if (cell_call(view, x, depth) && !is_joined(view, way > 0 ? x : x + 1, depth)) {
			go_to_column(view, x);
			return true;
		}
	}
	return false;
}

static void
move_sideways(struct chart_view *view, int way, int count)
{
	while (count > 0 && step_sideways(view, way))
		count--;
	if (count > 0)
		workers_act(
			&timeline_of(view)->pane,
			&(struct request){ way > 0 ? ACTION_PAN_HALF_RIGHT : ACTION_PAN_HALF_LEFT,
					   1, false, "" });
}

static void
step_track(struct chart_view *view, int way, int count)
{
	const struct busy_tracks *busy = view->tracks.result;
	size_t steps = (size_t) count % busy->count;

	if (busy->count == 1)
		session_say(view->pane.session, "No other selected track has samples.");
	view->track = busy->items[(track_rank(view) + (way > 0 ? steps : busy->count - steps)) %
				  busy->count]
			      .track;
}

static void
select_box(struct chart_view *view)
{
	struct session *session = view->pane.session;
	const struct chart_column *column = &view->columns.items[view->column];
	struct state next = state_copy(&session->state);
	struct chart_box box = { .start = column->start, .stop = column->stop };

	if (cursor_call(view) && !chart_is_crowded(view, view->column, cursor_depth(view)))
		box = chart_box_at(view->chart, column->shown, cursor_depth(view));
	next.scope.range = (struct range){ box.start, MAX(box.start, box.stop - 1) };
	state_follow_scope(&next);
	state_frame(&next, session->trace, next.selection.range);
	session_commit(session, &next);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct chart_view *view = view_of(pane);

	if (!view->chart)
		return REACTION_IGNORED;
	switch (request->action) {
	case ACTION_LEFT:
	case ACTION_PREVIOUS_POLL:
		move_sideways(view, -1, request->count);
		break;
	case ACTION_RIGHT:
	case ACTION_NEXT_POLL:
		move_sideways(view, 1, request->count);
		break;
	case ACTION_PLACE:
		if (place_word(request, 'k'))
			step_track(view, 1, (int) MIN(place_number(request, 'k'), INT16_MAX));
		return REACTION_IGNORED;
	case ACTION_NEXT_TRACK:
	case ACTION_PREVIOUS_TRACK:
		step_track(view, request->action == ACTION_NEXT_TRACK ? 1 : -1, request->count);
		break;
	case ACTION_SAME_WIDTHS:
		view->same_widths = !view->same_widths;
		break;
	case ACTION_SELECT:
		select_box(view);
		break;
	default:
		return move_in_time(timeline_of(view), request) ? REACTION_DONE : REACTION_IGNORED;
	}
	return REACTION_DONE;
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "+/- zoom  Enter select  ]t track  W same widths";
}

static void
symbol(struct pane *pane, struct buffer *out)
{
	if (cursor_call(view_of(pane)))
		buffer_add(out, name_of(view_of(pane), cursor_call(view_of(pane))));
}

static void
spot(struct pane *pane, struct spot *spot)
{
	const struct chart_view *view = view_of(pane);
	call_id call = cursor_call(view);

	if (!call)
		return;
	spot->function = function_of(view, call);
	spot->category = category_of(view, call);
	array_extend(&spot->path, cursor_depth(view));
	for (size_t at = spot->path.count; at-- > 0; call = view->chart->calls->nodes[call].parent)
		spot->path.items[at] = function_of(view, call);
}

static struct hits
search(struct pane *pane, struct regex *regex, enum search_way way)
{
	struct chart_view *view = view_of(pane);
	struct chart_place from = { 0, cursor_depth(view) - (way == SEARCH_HERE) };

	if (!view->chart)
		return (struct hits){ 0 };
	find_hits(view, regex);
	if (view->hits.count == 0)
		return (struct hits){ 0 };
	if (cursor_call(view))
		from.run = chart_box_at(view->chart, view->columns.items[view->column].shown,
					cursor_depth(view))
				   .first;
	else
		from = (struct chart_place){
			MIN(view->columns.items[view->column].first, view->chart->count - 1), 0
		};
	view->hit = chart_next_hit(view->chart, &view->hits, from, way == SEARCH_BACKWARD);
	view->seen_time = table_get(&view->chart->runs, RUN_START, view->hit.run);
	view->columns_key = 0;
	move_cursor(timeline_of(view), view->seen_time);
	list_go(&pane->list, view->hit.depth - 1);
	place_columns(view);
	return (struct hits){ .count = view->hits.count };
}

static void
click(struct pane *pane, int x, UNUSED int y)
{
	struct chart_view *view = view_of(pane);

	if (view->chart)
		go_to_column(view, CLAMP(x - timeline_of(view)->gutter, 0, width_of(view) - 1));
}

static bool
applies(const struct trace *trace)
{
	return trace_has_stacks(trace) &&
	       (workers_pane.applies(trace) || threads_pane.applies(trace));
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	const struct chart_view *view = view_of(pane);

	recipe->moves_cursor = true;
	if (view->chart && track_rank(view) > 0)
		recipe_add(recipe, "place k%zu", track_rank(view));
	if (view->same_widths)
		recipe_add(recipe, "same-widths");
}

const struct pane_type chart_pane = {
	.name = "Chart",
	.slot = SLOT_VIEWS,
	.groups = GROUP_TIMELINE,
	.size = sizeof(struct chart_view),
	.applies = applies,
	.free = free_view,
	.inherit = inherit,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.save = save,
	.hints = hints,
	.detail = chart_detail,
	.details = chart_details,
	.copy = symbol,
	.symbol = symbol,
	.spot = spot,
	.search = search,
	.click = click,
};
