#include "ui/frame.h"

#include "base/text.h"
#include "ui/comparison.h"
#include "ui/header.h"

struct canvas
begin_frame(const struct terminal *terminal, bool ascii)
{
	terminal_begin_frame();
	return (struct canvas){ .width = terminal->width,
				.height = terminal->height,
				.ascii = ascii };
}

static struct canvas
lines_of(const struct canvas *screen, int top, int count)
{
	return canvas_part(screen, 0, top, screen->width, count);
}

static void
add_separator(struct buffer *text, bool ascii)
{
	if (text->size > 0)
		buffer_printf(text, " %s ", glyph_text(ascii, GLYPH_SEPARATOR));
}

/* What the shell adds to the right of a title: work in progress, or the place in a long list. */
static void
add_status(const struct pane *pane, bool ascii, struct buffer *right)
{
	const struct query *query = pane_pending(pane, true);
	const struct list *list = &pane->list;

	if (query && query_age(query) >= PROGRESS_INTERVAL) {
		buffer_truncate(right, 0);
		buffer_add(right, "working");
		if (query_percent(query) >= 0)
			buffer_printf(right, " %d%%", query_percent(query));
		buffer_add(right, ", C-c stops");
	} else if (list->count > (size_t) list->height) {
		add_separator(right, ascii);
		buffer_printf(right, "%s/%s%s", format_count((double) list->cursor + 1).text,
			      format_count((double) list->count).text, list->has_more ? "+" : "");
	}
}

static int
tabs_width(const struct place *place, size_t first, size_t end)
{
	int width = (first > 0) + (end < place->tabs.count); /* The marks for the rest. */

	for (size_t tab = first; tab < end; tab++)
		width += text_width(place->tabs.items[tab]->type->name) + 2;
	return width;
}

/* Draws the tabs that fit in `room`: the current one, the next, and then from as near the start as
 * may be, so that the row scrolls only when it must. Returns the x after them. */
static int
draw_tabs(const struct place *place, const struct canvas *line, int room, unsigned style)
{
	size_t count = place->tabs.count, first = place->tab, end = first + 1;
	int x = 1;

	if (end < count && tabs_width(place, first, end + 1) <= room)
		end++;
	while (first > 0 && tabs_width(place, first - 1, end) <= room)
		first--;
	while (end < count && tabs_width(place, first, end + 1) <= room)
		end++;
	if (first > 0)
		x = canvas_printf(line, x, 0, STYLE_ACCENT, "<");
	for (size_t tab = first; tab < end; tab++) {
		const char *name = place->tabs.items[tab]->type->name;

		x = tab == place->tab ? canvas_printf(line, x, 0, style, "[%s]", name)
				      : canvas_printf(line, x, 0, STYLE_PLAIN, " %s ", name);
	}
	return end < count ? canvas_printf(line, x, 0, STYLE_ACCENT, ">") : x;
}

static int
draw_names(const struct place *place, const struct pane *pane, const struct canvas *line, int room)
{
	unsigned style = pane->focused ? STYLE_ACCENT | STYLE_REVERSE : STYLE_BOLD;

	if (!place)
		return 1;
	if (place->tabs.count == 1)
		return canvas_printf(line, 1, 0, style, " %s ", pane->type->name);
	return draw_tabs(place, line, room, style);
}

static int
padded_width(struct buffer *text)
{
	return text->size > 0 ? text_width(buffer_text(text)) + 2 : 0;
}

static void
draw_title(const struct place *place, struct pane *pane, const struct canvas *line)
{
	struct buffer left = { 0 }, right = { 0 };
	int end = line->width - 1;

	if (pane->type->title)
		pane->type->title(pane, &left, &right);
	add_status(pane, line->ascii, &right);
	canvas_fill(line, 0, 0, line->width, STYLE_FAINT, GLYPH_RULE);
	if (pane->focused)
		canvas_fill(line, 0, 0, 1, STYLE_ACCENT, GLYPH_BAR);
	int room = end - 2 - padded_width(&left) - padded_width(&right);
	int x = draw_names(place, pane, line, MAX(room, line->width / 3));

	if (right.size > 0) {
		char *padded = format_string(" %s ", right.bytes);

		end = canvas_right(line, x, 0, end - x, STYLE_PLAIN, padded);
		free(padded);
	}
	if (left.size > 0) {
		char *padded = format_string(" %s ", left.bytes);

		canvas_text(line, x, 0, end - x, place ? STYLE_PLAIN : STYLE_ACCENT | STYLE_REVERSE,
			    padded);
		free(padded);
	}
	buffer_free(&left);
	buffer_free(&right);
}

static void
draw_pane(const struct place *place, struct pane *pane, const struct canvas *screen, int top)
{
	struct canvas title = lines_of(screen, top, 1);
	struct canvas body = lines_of(screen, top + 1, pane->height);

	draw_title(place, pane, &title);
	if (body.height > 0)
		pane->type->draw(pane, &body);
}

static void
draw_panes(const struct layout *layout, const struct canvas *screen)
{
	struct pane *focused = layout_focused(layout);
	struct buffer detail = { 0 };

	if (layout->pager) {
		draw_pane(NULL, layout->pager, screen, layout->top);
		return;
	}
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
		if (layout->places[slot].top >= 0)
			draw_pane(&layout->places[slot], layout_pane(layout, slot), screen,
				  layout->places[slot].top);
	if (screen->height - layout->bottom > 1) {
		struct canvas rule = lines_of(screen, layout->bottom, 1);

		canvas_fill(&rule, 0, 0, rule.width, STYLE_FAINT, GLYPH_RULE);
		draw_comparison(layout_pane(layout, SLOT_VIEWS), &rule);
	}
	if (screen->height > layout->bottom && focused && focused->type->detail)
		focused->type->detail(focused, &detail);
	canvas_name(screen, 1, screen->height - 1, screen->width, STYLE_PLAIN,
		    buffer_text(&detail));
	buffer_free(&detail);
}

/* Draws the first of some "KEY meaning" items, which are two blanks apart, and steps past it.
 * Returns false, having done neither, unless it fits before `end`. */
static bool
draw_item(const struct canvas *canvas, int *x, int y, int end, const char **items)
{
	const char *gap = strstr(*items, "  ");
	char *item = copy_bytes(*items, gap ? (size_t) (gap - *items) : strlen(*items));
	char *meaning = item + strcspn(item, " ");
	int width = text_width(item);
	bool fits = *item && *x + width <= end;

	if (fits) {
		int after = canvas_printf(canvas, *x, y, STYLE_PLAIN, "%.*s",
					  (int) (meaning - item), item);

		canvas_printf(canvas, after, y, STYLE_FAINT, "%s", meaning);
		*items += strlen(item) + (gap ? 2 : 0);
		*x += width + 2;
	}
	free(item);
	return fits;
}

/* Draws as many as fit, and returns the x for the next. */
static int
draw_items(const struct canvas *line, int x, int end, const char *items)
{
	while (draw_item(line, &x, 0, end, &items))
		;
	return x;
}

/* Draws items on as many lines as they need, and returns how many that is. */
static int
flow_items(const struct canvas *canvas, const char *items)
{
	for (int y = 0;; y++) {
		int x = 1;

		while (draw_item(canvas, &x, y, canvas->width, &items))
			;
		if (x == 1)
			return y;
	}
}

static void
draw_hints(struct shell *shell, const struct canvas *line)
{
	static const char last[] = "? help";
	const struct layout *layout = &shell->layout;
	struct pane *pane = layout_focused(layout);
	const char *own = pane && pane->type->hints ? pane->type->hints(pane) : "";
	int end = line->width - (int) sizeof(last) - 2, x = draw_items(line, 1, end, own);

	if (!layout->pager) {
		x = draw_items(line, x, end, shell->session.past.count > 0 ? "u undo" : "");
		x = draw_items(line, x, end, layout_count_places(layout) > 1 ? "Tab pane" : "");
		x = draw_items(line, x, end,
			       layout->places[SLOT_VIEWS].tabs.count > 1 ? "gt view" : "");
		x = draw_items(line, x, end, "K details  / search  q quit");
	}
	draw_items(line, x, line->width, layout->pager ? "" : last);
}

/* Returns the x of the cursor. */
static int
draw_prompt(struct shell *shell, const struct canvas *line)
{
	const struct search *search = &shell->search;
	struct canvas typing = *line;

	if (shell->prompt.sign == '/' && search->outcome.message[0])
		typing.width = canvas_right(line, line->width / 3, 0, line->width * 2 / 3 - 1,
					    search->failed ? STYLE_WARNING : STYLE_PLAIN,
					    search->outcome.message) -
			       1;
	return prompt_draw(&shell->prompt, &typing);
}

/* Makes room for `count` lines just above the bottom one, over whatever was there. */
static struct canvas
pop_up(const struct canvas *screen, int count)
{
	count = MIN(count, screen->height / 2);
	int top = screen->height - 1 - count;
	struct canvas area = lines_of(screen, top, count);

	canvas_clear(&area);
	if (count > 0)
		canvas_fill(screen, 0, top - 1, screen->width, STYLE_FAINT, GLYPH_RULE);
	return area;
}

/* The count and prefix typed so far, under what may follow them. */
static void
draw_pending(const struct canvas *screen, const char *text)
{
	const char *gap = strstr(text, "  "), *choices = gap ? gap + 2 : "";
	struct canvas nowhere = lines_of(screen, 0, 0);
	struct canvas area = pop_up(screen, flow_items(&nowhere, choices));

	flow_items(&area, choices);
	canvas_printf(screen, 1, screen->height - 1, STYLE_BOLD, "%.*s",
		      (int) (strlen(text) - strlen(choices)), text);
}

void
draw_frame(struct shell *shell)
{
	const struct session *session = &shell->session;
	const struct pane *pane = layout_focused(&shell->layout);
	struct canvas screen = begin_frame(shell->terminal, session->ascii);
	struct buffer pending = { 0 };
	int cursor = -1;

	screen.highlight = search_highlight(&shell->search);
	struct canvas above = lines_of(&screen, 0, screen.height - 1);
	struct canvas bottom = lines_of(&screen, screen.height - 1, 1);

	if (shell->layout.top > 0)
		draw_header(session, &above);
	draw_panes(&shell->layout, &above);
	keymap_describe_pending(&shell->keymap, pane ? pane->type->groups : 0, &pending);
	if (shell->prompt.sign) {
		struct canvas area =
			pop_up(&screen, prompt_menu_height(&shell->prompt, screen.width));

		prompt_draw_menu(&shell->prompt, &area);
		cursor = draw_prompt(shell, &bottom);
	} else if (pending.size > 0) {
		draw_pending(&screen, pending.bytes);
	} else if (session->message.size > 0) {
		canvas_printf(&bottom, 1, 0, session->complaint ? STYLE_ALERT : STYLE_PLAIN, "%s",
			      session->message.bytes);
	} else {
		draw_hints(shell, &bottom);
	}
	buffer_free(&pending);
	terminal_end_frame(cursor, screen.height - 1);
}
