/* One compilation of the chosen function, with its weight beside each instruction. */
#include "analysis/listing.h"
#include "analysis/names.h"
#include "analysis/settings.h"
#include "base/text.h"
#include "ui/panes/code_words.h"
#include "ui/panes/function_view.h"
#include "ui/recipe.h"

#include <inttypes.h>

enum {
	PAN_WIDTH = 16,
};

struct disassembly_view {
	struct function_view base;
	struct query compilations, listing;
	function_id function;
	size_t place; /* Among the compilations; SIZE_MAX until one is picked. */
	size_t code;  /* That which the cursor was last put in, plus one. */
	bool shown;
	size_t offset; /* The characters that are off to the left. */
};

static void *
run_listing(const struct query_input *input, struct progress *progress, struct error *error)
{
	return listing_new(input->trace, input->selection, *(const size_t *) input->parameters,
			   &input->settings->source_paths, progress, error);
}

static void
free_listing(void *listing)
{
	listing_free(listing);
}

static size_t
size_of_listing(const void *result)
{
	const struct listing *listing = result;

	return listing->texts.capacity + listing->rows.capacity * sizeof(struct listing_row);
}

static const struct query_type listing_query = { run_listing, free_listing, size_of_listing };

static struct disassembly_view *
view_of(struct pane *pane)
{
	return (struct disassembly_view *) pane;
}

static const struct compilations *
compilations_of(const struct disassembly_view *view)
{
	return view->compilations.result;
}

static const struct compilation *
compilation_of(const struct disassembly_view *view)
{
	return &compilations_of(view)->rows.items[view->place];
}

static const struct listing *
listing_of(const struct disassembly_view *view)
{
	return view->listing.result;
}

/* The one asked for, else the costliest, else the last. */
static size_t
pick_compilation(const struct compilations *compilations, uint32_t wanted)
{
	size_t best = 0;

	for (size_t i = 0; i < compilations->rows.count; i++) {
		if (compilations->rows.items[i].code + 1 == wanted)
			return i;
		if (compilations->rows.items[i].cost >= compilations->rows.items[best].cost)
			best = i;
	}
	return best;
}

/* The visit that has yet to be arrived at, or NULL. */
static const struct visit *
coming_visit(const struct pane *pane)
{
	const struct visit *visit = &pane->session->state.visit;

	return visit->view == pane->type && visit->number != pane->visit ? visit : NULL;
}

/* Code is filed under the function that was compiled, which need not be the one inlined at the
 * line that the user came from. */
static void
choose_function(struct disassembly_view *view)
{
	struct pane *pane = &view->base.pane;
	const struct trace *trace = pane->session->trace;
	const struct visit *visit = coming_visit(pane);
	function_id function = view->function;
	bool changed = view_ask(&view->base);

	if (pane_follow(pane) || changed)
		function = view_chosen_anyway(&view->base);
	if (visit && visit->topic.code)
		function = place_frame(trace, &trace_role_type(trace, ROLE_CODE)->rows,
				       visit->topic.code - 1)
				   ->function;
	if (function != view->function || visit)
		view->place = SIZE_MAX;
	view->function = function;
}

static bool
ask(struct disassembly_view *view)
{
	struct pane *pane = &view->base.pane;
	const struct selection *selection = &pane->session->state.selection;
	const char *maps = pane->session->settings->source_paths.maps;
	const struct visit *visit = coming_visit(pane);

	ask_compilations(pane, &view->compilations, view->function);
	if (view->compilations.pending || !compilations_of(view) ||
	    !compilations_of(view)->rows.count)
		return false;
	if (view->place == SIZE_MAX)
		view->place =
			pick_compilation(compilations_of(view), visit ? visit->topic.code : 0);
	pane_ask(pane, &view->listing,
		 &(struct question){ .type = &listing_query,
				     .key = hash_mix(selection_hash(selection, SELECTION_ALL),
						     hash_bytes(maps, strlen(maps))),
				     .selection = selection,
				     .parameters = &compilation_of(view)->code,
				     .parameters_size = sizeof(size_t) });
	return !view->listing.pending && listing_of(view);
}

/* The costliest instruction of the line that was come from, else of all. */
static size_t
first_row(const struct listing *listing, const struct visit *visit)
{
	const struct listing_row *rows = listing->rows.items;
	size_t best = SIZE_MAX;

	if (visit && visit->returning)
		return visit->row;
	for (size_t i = 0; visit && visit->topic.line && i < listing->rows.count; i++)
		if (rows[i].line == visit->topic.line && rows[i].file == visit->topic.file &&
		    (best == SIZE_MAX || rows[i].cost > rows[best].cost))
			best = i;
	best = best == SIZE_MAX ? listing_step(listing, SIZE_MAX, false) : best;
	return best == SIZE_MAX ? 0 : best;
}

static bool
has_ending_line(const struct disassembly_view *view)
{
	return compilation_of(view)->deopt != NONE && view->base.pane.height > 5;
}

static void
update(struct pane *pane)
{
	struct disassembly_view *view = view_of(pane);
	const struct visit *visit;

	choose_function(view);
	view->shown = view->function && !view_is_stale(&view->base) &&
		      view_any_profile(&view->base) && ask(view);
	if (!view->shown) {
		if (!pane_pending(pane, false)) {
			pane_arrival(pane);
			list_set_count(&pane->list, 0);
			view->code = 0;
		}
		return;
	}
	pane->list.header = 1 + has_ending_line(view) + !listing_of(view)->recorded;
	list_fit(&pane->list, pane->height);
	list_set_count(&pane->list, listing_of(view)->rows.count);
	visit = pane_arrival(pane);
	if (visit || view->code != listing_of(view)->code + 1) {
		list_go(&pane->list, first_row(listing_of(view), visit));
		list_centre(&pane->list);
	}
	view->code = listing_of(view)->code + 1;
	pane_choose(pane, view->function);
}

static bool
applies(const struct trace *trace)
{
	return trace_role_type(trace, ROLE_CODE);
}

static void
add_line(struct buffer *out, const struct trace *trace, const struct listing_row *row)
{
	buffer_printf(out, "%s:%" PRIu32, base_name(trace_text(trace, row->file)), row->line);
}

static void
row_text(struct pane *pane, size_t place, struct buffer *out)
{
	const struct listing *listing = listing_of(view_of(pane));
	const struct listing_row *row = &listing->rows.items[place];

	if (row->kind == LISTING_INSTRUCTION)
		buffer_printf(out, "%5" PRIx64 "  ", (uint64_t) row->offset);
	if (row->kind == LISTING_SOURCE) {
		add_line(out, pane->session->trace, row);
		buffer_add(out, "  ");
	}
	buffer_add(out, listing_text(listing, place));
}

static void
draw_row(struct disassembly_view *view, const struct canvas *canvas, size_t place,
	 const struct profile *profile)
{
	static const unsigned styles[] = { [LISTING_INSTRUCTION] = STYLE_PLAIN,
					   [LISTING_SOURCE] = STYLE_ACCENT,
					   [LISTING_HEADING] = STYLE_HEADING,
					   [LISTING_FEEDBACK] = STYLE_PLAIN };
	const struct listing_row *row = &listing_of(view)->rows.items[place];
	struct figure_widths widths = figure_widths(profile);
	int y = list_line(&view->base.pane.list, place), x = 3 + 2 * widths.value + widths.share;
	struct buffer text = { 0 };
	const char *shown;

	if (row->cost != 0)
		draw_figure(canvas, draw_figure(canvas, 1, y, widths, profile, row->cost), y,
			    (struct figure_widths){ widths.value, 0 }, profile, row->self);
	if (row->kind >= LISTING_HEADING)
		x = 2;
	row_text(&view->base.pane, place, &text);
	shown = buffer_text(&text);
	for (size_t i = 0; i < view->offset && *shown; i++)
		text_next(&shown);
	canvas_name(canvas, x, y, canvas->width - x,
		    styles[row->kind] | (row->cost != 0 ? STYLE_BOLD : 0), shown);
	buffer_free(&text);
}

static void
draw_headings(const struct disassembly_view *view, const struct canvas *canvas,
	      const struct profile *profile)
{
	const struct session *session = view->base.pane.session;
	struct figure_widths widths = figure_widths(profile);
	int x = draw_figure_heading(canvas, 1, 0, widths,
				    view_any_profile(&view->base)->is_diff ? "after" : "cost");
	struct buffer text = { 0 };

	short_name(&text, function_name(session->trace, view->function));
	buffer_printf(&text, ", %zu of %zu: ", view->place + 1, compilations_of(view)->rows.count);
	describe_compilation(&text, session, compilation_of(view));
	canvas_printf(canvas, x, 0, STYLE_HEADING, "%*s  %s", widths.value, "self", text.bytes);
	buffer_truncate(&text, 0);
	describe_ending(&text, session, compilation_of(view));
	if (has_ending_line(view))
		canvas_printf(canvas, 2, 1, STYLE_WARNING, "%s", text.bytes);
	if (!listing_of(view)->recorded)
		canvas_printf(canvas, 2, view->base.pane.list.header - 1, STYLE_FAINT,
			      "No listing was recorded; node --log-code-disassemble writes one.");
	buffer_free(&text);
}

static void
draw_nothing(const struct disassembly_view *view, const struct canvas *canvas)
{
	const struct compilations *compilations = compilations_of(view);

	if (!view->function || !view_any_profile(&view->base)) {
		view_draw_nothing(&view->base, canvas);
	} else if (pane_pending(&view->base.pane, false)) {
		return;
	} else if (compilations && compilations->rows.count == 0) {
		canvas_printf(canvas, 1, 0, STYLE_PLAIN, "No code is recorded for %s",
			      function_name(view->base.pane.session->trace, view->function));
		canvas_printf(canvas, 1, 1, STYLE_FAINT,
			      "gf lists the functions; gc on one shows its code");
	} else {
		canvas_printf(canvas, 1, 0, STYLE_ALERT, "%s",
			      (compilations ? &view->listing : &view->compilations)->error.message);
	}
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	struct disassembly_view *view = view_of(pane);
	struct profile profile;

	if (!view->shown) {
		draw_nothing(view, canvas);
		return;
	}
	/* A baseline has other code, so these figures are never changes. */
	profile = *view_any_profile(&view->base);
	if (profile.is_diff)
		profile = (struct profile){ .trace = profile.trace, .metric = profile.metric };
	draw_headings(view, canvas, &profile);
	for (size_t row = pane->list.top; row < list_end(&pane->list); row++)
		draw_row(view, canvas, row, &profile);
	list_draw_cursor(&pane->list, canvas, pane->focused, 1);
}

static void
step_by_heat(struct disassembly_view *view, int count, bool hotter)
{
	struct pane *pane = &view->base.pane;

	for (int i = 0; i < count; i++) {
		size_t row = listing_step(listing_of(view), pane->list.cursor, hotter);

		if (row == SIZE_MAX) {
			session_say(pane->session, "No %s instruction.",
				    hotter ? "hotter" : "cooler");
			return;
		}
		list_go(&pane->list, row);
		list_centre(&pane->list);
	}
}

static void
step_compilation(struct disassembly_view *view, size_t count, bool later)
{
	size_t room = later ? compilations_of(view)->rows.count - 1 - view->place : view->place;

	if (room == 0)
		session_say(view->base.pane.session, "No %s compilation.",
			    later ? "later" : "earlier");
	view->place = later ? view->place + MIN(count, room) : view->place - MIN(count, room);
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	struct disassembly_view *view = view_of(pane);
	size_t count = (size_t) request->count;

	if (!view->shown)
		return REACTION_IGNORED;
	switch (request->action) {
	case ACTION_LEFT:
		view->offset -= MIN(count * PAN_WIDTH, view->offset);
		return REACTION_DONE;
	case ACTION_RIGHT:
		view->offset += count * PAN_WIDTH;
		return REACTION_DONE;
	case ACTION_COOLER_LINE:
	case ACTION_HOTTER_LINE:
		step_by_heat(view, request->count, request->action == ACTION_HOTTER_LINE);
		return REACTION_DONE;
	case ACTION_PLACE:
		view->offset = place_number(request, 'x');
		if (place_number(request, 'c') - 1 < compilations_of(view)->rows.count)
			view->place = place_number(request, 'c') - 1;
		return REACTION_IGNORED;
	case ACTION_NEXT_CODE:
	case ACTION_PREVIOUS_CODE:
		step_compilation(view, count, request->action == ACTION_NEXT_CODE);
		return REACTION_DONE;
	default:
		return REACTION_IGNORED;
	}
}

static const char *
hints(UNUSED struct pane *pane)
{
	return "]c/[c compilations  ]h/[h hottest  gd source  K feedback";
}

/* NULL if there are no rows. */
static const struct listing_row *
cursor_row(struct pane *pane)
{
	const struct disassembly_view *view = view_of(pane);

	return view->shown && pane->list.count ? &listing_of(view)->rows.items[pane->list.cursor]
					       : NULL;
}

static void
detail(struct pane *pane, struct buffer *out)
{
	const struct disassembly_view *view = view_of(pane);
	const struct listing_row *row = cursor_row(pane);

	if (!view->shown)
		return;
	if (row && row->line) {
		add_line(out, pane->session->trace, row);
		buffer_add(out, ": ");
	}
	buffer_printf(out, "%s of this code's %s samples", format_count(row ? row->cost : 0).text,
		      format_count(compilation_of(view)->cost).text);
	if (compilation_of(view)->deopt != NONE && !has_ending_line(view)) {
		buffer_add(out, "; ");
		describe_ending(out, pane->session, compilation_of(view));
	}
}

static void
details(struct pane *pane, struct buffer *out)
{
	const struct disassembly_view *view = view_of(pane);
	const struct trace *trace = pane->session->trace;
	const char *feedback;

	if (!view->shown)
		return;
	feedback = event_string(trace, &trace_role_type(trace, ROLE_CODE)->rows, CODE_FEEDBACK,
				compilation_of(view)->code);
	buffer_printf(out, "%s, ", function_name(trace, view->function));
	describe_compilation(out, pane->session, compilation_of(view));
	buffer_printf(
		out, "\n\n%s\n",
		*feedback
			? feedback
			: "No feedback vector was recorded; node --log-feedback-vector writes one for optimised code.");
	describe_tiers(out, pane, view_any_profile(&view->base), view->function);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (cursor_row(pane))
		row_text(pane, pane->list.cursor, out);
}

static void
spot(struct pane *pane, struct spot *spot)
{
	spot->function = view_of(pane)->function;
}

static void
topic(struct pane *pane, struct topic *topic)
{
	const struct disassembly_view *view = view_of(pane);
	const struct listing_row *row = cursor_row(pane);

	topic->function = view->function;
	topic->code = view->shown ? (uint32_t) compilation_of(view)->code + 1 : 0;
	if (!row || !row->line)
		return;
	topic->file = row->file;
	topic->line = row->line;
	topic->function =
		function_at_line(pane->session->trace, view->function, row->file, row->line);
}

static void
save(struct pane *pane, struct recipe *recipe)
{
	recipe_choose(pane, recipe);
	if (view_of(pane)->offset)
		buffer_printf(&recipe->place, " x%zu", view_of(pane)->offset);
	if (view_of(pane)->shown && compilations_of(view_of(pane))->rows.count > 1)
		recipe_add(recipe, "place c%zu", view_of(pane)->place + 1);
}

const struct pane_type disassembly_pane = {
	.name = "Disassembly",
	.slot = SLOT_VIEWS,
	.size = sizeof(struct disassembly_view),
	.applies = applies,
	.update = update,
	.title = view_title,
	.draw = draw,
	.act = act,
	.save = save,
	.hints = hints,
	.detail = detail,
	.details = details,
	.copy = copy,
	.symbol = view_symbol,
	.spot = spot,
	.topic = topic,
	.row_text = row_text,
};
