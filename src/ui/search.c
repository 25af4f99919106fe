#include "ui/search.h"

#include "base/clock.h"
#include "base/regex.h"

#include <poll.h>

#define PATIENCE (20 * MILLISECOND)

enum {
	ROWS_PER_CHECK = 256,
};

/* A search of a pane that supplies only the text of its rows. */
struct scan {
	struct pane *pane;
	const struct regex *regex;
	struct buffer text;
	int64_t deadline;
};

static bool
is_hit(struct scan *scan, size_t row)
{
	buffer_truncate(&scan->text, 0);
	scan->pane->type->row_text(scan->pane, row, &scan->text);
	return scan->text.size > 0 && regex_matches(scan->regex, scan->text.bytes);
}

static bool
is_late(const struct scan *scan, size_t rows)
{
	return rows % ROWS_PER_CHECK == ROWS_PER_CHECK - 1 && clock_now() > scan->deadline;
}

/* Counts for as long as will go unnoticed. The cursor is on a hit. */
static struct hits
count_hits(struct scan *scan)
{
	const struct list *list = &scan->pane->list;
	struct hits hits = { 0 };

	scan->deadline = clock_now() + PATIENCE;
	for (size_t row = 0; row < list->count && !hits.more; row++) {
		hits.count += is_hit(scan, row);
		if (row == list->cursor)
			hits.position = hits.count;
		hits.more = is_late(scan, row);
	}
	hits.count += hits.position == 0;
	return hits;
}

static struct hits
search_rows(struct pane *pane, const struct regex *regex, enum search_way way, int keyboard)
{
	struct scan scan = { pane, regex, .deadline = clock_now() + 5 * PATIENCE };
	size_t count = pane->list.count, start = pane->list.cursor;
	struct hits hits = { 0 };

	for (size_t step = 0; step < count && hits.count == 0 && !hits.more; step++) {
		size_t ahead =
			way == SEARCH_BACKWARD ? count - 1 - step : step + (way != SEARCH_HERE);
		size_t row = (start + ahead) % count;

		if (is_hit(&scan, row)) {
			list_go(&pane->list, row);
			hits = count_hits(&scan);
		} else if (is_late(&scan, step)) {
			hits.more = poll(&(struct pollfd){ keyboard, POLLIN, 0 }, 1, 0) > 0;
		}
	}
	buffer_free(&scan.text);
	return hits;
}

static void
describe_hits(struct search *search, const struct regex *regex, struct hits hits)
{
	struct figure count = format_count((double) hits.count);

	search->failed = !regex_check(regex, &search->outcome);
	if (search->failed)
		return;
	search->failed = hits.count == 0;
	if (hits.count == 0)
		fail(&search->outcome, hits.more ? "interrupted" : "no hits");
	else if (hits.position == 0)
		fail(&search->outcome, "one of %s%s", count.text, hits.more ? "+" : "");
	else
		fail(&search->outcome, "%s of %s%s", format_count((double) hits.position).text,
		     count.text, hits.more ? "+" : "");
}

static struct hits
find(struct search *search, struct pane *pane, struct regex *regex, enum search_way way)
{
	struct hits hits = { 0 };

	pane_update(pane);
	if (pane->type->search)
		hits = pane->type->search(pane, regex, way);
	else if (pane->type->row_text)
		hits = search_rows(pane, regex, way, search->keyboard);
	describe_hits(search, regex, hits);
	return hits;
}

void
search_free(struct search *search)
{
	free(search->pattern);
	regex_free(search->regex);
	regex_free(search->trial);
}

static void
find_anywhere(struct search *search, struct layout *layout, struct regex *regex,
	      enum search_way way)
{
	struct pane *first = layout_focused(layout);
	struct hits hits = find(search, first, regex, way);

	for (int slot = SLOT_VIEWS; !layout->pager && !hits.count && !hits.more && slot >= 0;
	     slot--) {
		struct pane *pane = layout_pane(layout, (enum slot) slot);

		if (pane && pane != first && (hits = find(search, pane, regex, way)).count > 0)
			layout->focus = (enum slot) slot;
	}
}

/* The panes that a search may move in are numbered as the slots are. NULL where there is none. */
static struct pane *
searched_pane(const struct layout *layout, enum slot slot)
{
	if (layout->pager)
		return slot == 0 ? layout->pager : NULL;
	return layout_pane(layout, slot);
}

void
search_begin(struct search *search, struct layout *layout)
{
	const struct state *state = &layout_focused(layout)->session->state;

	search->focus = layout->focus;
	search->window = state->window;
	search->cursor = state->cursor;
	search->outcome.message[0] = '\0';
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		struct pane *pane = searched_pane(layout, slot);

		if (!pane)
			continue;
		search->lists[slot] = pane->list;
		if (pane->type->bookmark)
			pane->type->bookmark(pane, false);
	}
}

void
search_end(struct search *search, struct layout *layout)
{
	struct state *state = &layout_focused(layout)->session->state;

	regex_free(search->trial);
	search->trial = NULL;
	search->outcome.message[0] = '\0';
	layout->focus = search->focus;
	state->window = search->window;
	state->cursor = search->cursor;
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		struct pane *pane = searched_pane(layout, slot);

		if (!pane)
			continue;
		if (pane->type->bookmark)
			pane->type->bookmark(pane, true);
		pane->list.cursor = search->lists[slot].cursor;
		pane->list.top = search->lists[slot].top;
		pane_update(pane);
	}
}

void
search_try(struct search *search, struct layout *layout, const char *pattern)
{
	search_end(search, layout);
	if (!*pattern)
		return;
	search->trial = regex_compile(pattern, &search->outcome);
	search->failed = true;
	if (search->trial)
		find_anywhere(search, layout, search->trial, SEARCH_HERE);
}

bool
search_for(struct search *search, struct layout *layout, const char *pattern, enum search_way way)
{
	struct regex *regex = regex_compile(pattern, &search->outcome);

	if (!regex)
		return false;
	regex_free(search->regex);
	free(search->pattern);
	search->regex = regex;
	search->pattern = copy_string(pattern);
	search->marking = true;
	find_anywhere(search, layout, regex, way);
	return true;
}

void
search_again(struct search *search, struct pane *pane, enum search_way way, int count)
{
	int64_t deadline = clock_now() + SECOND;
	struct hits hits = find(search, pane, search->regex, way);
	size_t rest = (size_t) count - 1;

	if (hits.count > 0 && !hits.more)
		rest %= hits.count;
	for (; rest > 0 && !search->failed && clock_now() < deadline; rest--)
		find(search, pane, search->regex, way);
	search->marking = true;
}

struct regex *
search_highlight(const struct search *search)
{
	if (search->trial)
		return search->trial;
	return search->marking ? search->regex : NULL;
}
