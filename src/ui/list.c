#include "ui/list.h"

static size_t
page_of(const struct list *list)
{
	return (size_t) MAX(list->height, 1);
}

static size_t
minus(size_t from, size_t amount)
{
	return from > amount ? from - amount : 0;
}

static void
set_top(struct list *list, size_t top)
{
	list->top = MIN(top, minus(list->count, page_of(list)));
}

/* Moves the cursor and scrolls as little as will show it. */
static void
step_to(struct list *list, size_t row)
{
	list->cursor = MIN(row, minus(list->count, 1));
	set_top(list, CLAMP(list->top, minus(list->cursor + 1, page_of(list)), list->cursor));
}

/* Scrolls, and moves the cursor as little as will keep it in view. */
static void
scroll_to(struct list *list, size_t top)
{
	set_top(list, top);
	step_to(list, CLAMP(list->cursor, list->top, list->top + page_of(list) - 1));
}

static void
turn_page(struct list *list, size_t rows, bool down)
{
	set_top(list, down ? list->top + rows : minus(list->top, rows));
	step_to(list, down ? list->cursor + rows : minus(list->cursor, rows));
}

void
list_set_count(struct list *list, size_t count)
{
	list->count = count;
	step_to(list, list->cursor);
}

void
list_fit(struct list *list, int height)
{
	list->height = MAX(height - list->header, 0);
	step_to(list, list->cursor);
}

void
list_go(struct list *list, size_t row)
{
	if (row + 1 < list->top || row > list_end(list))
		set_top(list, minus(row, page_of(list) / 2));
	step_to(list, row);
}

void
list_centre(struct list *list)
{
	set_top(list, minus(list->cursor, (page_of(list) - 1) / 2));
}

bool
list_act(struct list *list, const struct request *request)
{
	size_t count = (size_t) request->count, page = page_of(list), end = list_end(list);

	switch (request->action) {
	case ACTION_DOWN:
		step_to(list, list->cursor + count);
		break;
	case ACTION_UP:
		step_to(list, minus(list->cursor, count));
		break;
	case ACTION_FIRST:
		list_go(list, count - 1);
		break;
	case ACTION_LAST:
		list_go(list, request->counted ? count - 1 : list->count);
		break;
	case ACTION_HIGH:
		step_to(list, MIN(list->top + count - 1, minus(end, 1)));
		break;
	case ACTION_MIDDLE:
		step_to(list, minus(list->top + end, 1) / 2);
		break;
	case ACTION_LOW:
		step_to(list, MAX(minus(end, count), list->top));
		break;
	case ACTION_HALF_DOWN:
	case ACTION_HALF_UP:
		turn_page(list, count * ((page + 1) / 2), request->action == ACTION_HALF_DOWN);
		break;
	case ACTION_PAGE_DOWN:
	case ACTION_PAGE_UP:
		turn_page(list, count * page, request->action == ACTION_PAGE_DOWN);
		break;
	case ACTION_SCROLL_DOWN:
		scroll_to(list, list->top + count);
		break;
	case ACTION_SCROLL_UP:
		scroll_to(list, minus(list->top, count));
		break;
	case ACTION_SCROLL_MIDDLE:
		list_centre(list);
		break;
	case ACTION_SCROLL_TOP:
		set_top(list, list->cursor);
		break;
	case ACTION_SCROLL_BOTTOM:
		set_top(list, minus(list->cursor + 1, page));
		break;
	default:
		return false;
	}
	return true;
}

size_t
list_reach(const struct list *list, const struct request *request)
{
	struct list endless = *list;

	endless.count = SIZE_MAX / 2;
	list_act(&endless, request);
	return endless.cursor;
}

size_t
list_end(const struct list *list)
{
	return MIN(list->top + (size_t) list->height, list->count);
}

int
list_line(const struct list *list, size_t row)
{
	return list->header + (int) (row - list->top);
}

bool
list_click(struct list *list, int y)
{
	if (y < list->header || list->top + (size_t) (y - list->header) >= list_end(list))
		return false;
	list->cursor = list->top + (size_t) (y - list->header);
	return true;
}

void
list_draw_cursor(const struct list *list, const struct canvas *canvas, bool focused, int lead)
{
	int y = list_line(list, list->cursor);

	if (list->count == 0)
		return;
	canvas_text(canvas, 0, y, 1, focused ? STYLE_PLAIN : STYLE_FAINT, ">");
	if (focused)
		canvas_modify(canvas, 0, y, lead, STYLE_REVERSE);
}
