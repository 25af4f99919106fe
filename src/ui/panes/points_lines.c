/* Which incidents are open, and finding a place in the list again. */
#include "ui/panes/points.h"
#include "ui/recipe.h"

#include <inttypes.h>

/* Opens or closes the incident under the cursor, or all of them. The cursor stays with its row. */
static void
set_open(struct points *self, bool open, bool all)
{
	struct pane *pane = &self->pane;
	const struct points_listing *listing = points_listing(pane);

	if (pane->list.count == 0 || !listing->incidents)
		return;

	struct points_line here = self->lines.items[pane->list.cursor];
	bool *opened = allocate(listing->list->rows.count, sizeof(*opened));
	size_t cursor = 0;

	array_each (line, &self->lines)
		opened[line->head] = all || line->head == here.head ? open : line->child > 0;
	self->lines.count = 0;
	for (size_t head = 0; head < listing->list->rows.count; head++) {
		size_t points = listing->incidents->incidents.items[head].points.count;

		if (head == here.head)
			cursor = self->lines.count + (open ? here.child : 0);
		for (size_t child = 0; child <= (opened[head] && points > 1 ? points : 0); child++)
			array_push(&self->lines, (struct points_line){ head, child });
	}
	list_set_count(&pane->list, self->lines.count);
	list_go(&pane->list, cursor);
	free(opened);
}

enum reaction
points_open_or_close(struct points *self, enum action action)
{
	struct list *list = &self->pane.list;
	bool is_open = points_is_open(&self->pane, list->cursor);
	bool is_closed = points_incident(&self->pane, list->cursor) && !is_open;

	switch (action) {
	case ACTION_RIGHT:
		if (is_open)
			list_go(list, list->cursor + 1);
		else
			set_open(self, true, false);
		return REACTION_DONE;
	case ACTION_OPEN:
	case ACTION_OPEN_BELOW:
	case ACTION_OPEN_ALL:
		set_open(self, true, action == ACTION_OPEN_ALL);
		return REACTION_DONE;
	case ACTION_LEFT:
	case ACTION_CLOSE:
	case ACTION_CLOSE_ALL:
		set_open(self, false, action == ACTION_CLOSE_ALL);
		return REACTION_DONE;
	case ACTION_TOGGLE:
		set_open(self, is_closed, false);
		return REACTION_DONE;
	default:
		return REACTION_IGNORED;
	}
}

static int64_t
length_of(const struct point *point)
{
	return point->range.end - point->range.start;
}

void
points_save(struct points *self, struct recipe *recipe)
{
	struct pane *pane = &self->pane;
	const struct trace *trace = pane->session->trace;
	const struct point *point = points_point(pane, pane->list.cursor);

	if (!point)
		return;
	for (size_t row = 0; row < pane->list.count; row++)
		if (self->lines.items[row].child == 1)
			buffer_printf(&recipe->place, "%s%zu", recipe->place.size ? "," : " o",
				      row);
	/* Rows move as segments come and go, but a point is known by its length to the nanosecond.
	 */
	if (trace->extents.count > 0 && trace->extents.items[0].rotates)
		buffer_printf(&recipe->place, " p%" PRId64, length_of(point));
	recipe->at_home &= recipe->place.size == 0;
}

static bool
go_to_length(struct points *self, int64_t length)
{
	struct pane *pane = &self->pane;

	for (size_t row = 0; row < pane->list.count; row++) {
		if (length_of(points_point(pane, row)) == length) {
			list_go(&pane->list, row);
			return true;
		}
	}
	return false;
}

static void
open_to_length(struct points *self, int64_t length)
{
	for (size_t row = 0; row < self->pane.list.count; row++) {
		const struct incident *incident = points_incident(&self->pane, row);

		for (size_t i = 0; incident && i < incident->points.count; i++) {
			if (length_of(&incident->points.items[i]) == length) {
				list_go(&self->pane.list, row);
				set_open(self, true, false);
				go_to_length(self, length);
				return;
			}
		}
	}
	session_complain(self->pane.session, "The point that was shared is not in this list.");
}

enum reaction
points_restore(struct points *self, const struct request *request)
{
	struct pane *pane = &self->pane;
	int64_t length = (int64_t) place_number(request, 'p');
	char *end;

	if (pane->list.count == 0)
		return REACTION_DONE;
	for (const char *row = place_word(request, 'o'); row; row = *end == ',' ? end + 1 : NULL) {
		list_go(&pane->list, strtoul(row, &end, 10) - 1);
		set_open(self, true, false);
	}
	place_list(&pane->list, request);
	if (place_word(request, 'p') &&
	    length_of(points_point(pane, pane->list.cursor)) != length &&
	    !go_to_length(self, length))
		open_to_length(self, length);
	return REACTION_DONE;
}
