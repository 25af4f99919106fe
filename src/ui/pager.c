#include "ui/pager.h"

#include "base/text.h"

/* A line of the screen: a piece of one of the text's. */
struct segment {
	const char *line;
	size_t start, end;
	int indent;
	bool heading;
};

struct destination {
	const char *line;
	struct selection selection;
	struct topic topic;
};

struct pager {
	struct pane pane;
	char *title;
	char *text; /* With a NUL for each line's end. */
	size_t size;
	ARRAY(struct segment) segments;
	int wrapped_width;
	char *(*compose)(void *context, int width); /* Only a plain one has it. */
	void *context;
	ARRAY(struct destination) destinations;
	struct trace *trace; /* That their topics are of, or NULL. */
};

static int
margin_of(const struct pager *pager)
{
	return pager->compose ? 0 : 2;
}

/* Takes over `text`. */
static void
set_text(struct pager *pager, char *text)
{
	free(pager->text);
	pager->text = text;
	pager->size = strlen(text);
	for (char *rest = text; rest;)
		strsep(&rest, "\n");
}

static int
hanging_indent(const char *line, int width)
{
	int indent = 0, x = 0, blanks = 0;

	while (*line && x <= width / 2) {
		struct character character = text_next(&line);

		if (character.code != ' ' && blanks >= 2)
			indent = x;
		blanks = character.code == ' ' ? blanks + 1 : 0;
		x += character.width;
	}
	return indent;
}

/* Where to break: after the last blank that fits, or else in mid-word. */
static size_t
segment_end(const char *line, size_t start, int width)
{
	const char *at = line + start, *after_blank = NULL;

	for (const char *next = at; *next; at = next) {
		struct character character = text_next(&next);

		width -= character.width;
		if (width < 0 && at > line + start)
			return (size_t) ((after_blank ? after_blank : at) - line);
		if (character.code == ' ' && width < 30)
			after_blank = next;
	}
	return (size_t) (at - line);
}

static void
wrap_line(struct pager *pager, const char *line, bool heading)
{
	int width = pager->pane.width - margin_of(pager), indent = hanging_indent(line, width);
	struct segment segment = { .line = line, .heading = heading };

	do {
		segment.end = segment_end(line, segment.start, width - segment.indent);
		array_push(&pager->segments, segment);
		segment.start = segment.end;
		segment.indent = indent;
	} while (line[segment.start]);
}

static void
go_to_first_link(struct pager *pager)
{
	for (size_t row = 0; pager->destinations.count > 0 && row < pager->segments.count; row++)
		if (pager->segments.items[row].line == pager->destinations.items[0].line) {
			pager->pane.list.cursor = row;
			return;
		}
}

static void
update(struct pane *pane)
{
	struct pager *pager = (struct pager *) pane;

	if (pager->wrapped_width == pane->width)
		return;
	if (pager->compose)
		set_text(pager, pager->compose(pager->context, pane->width));

	const char *end = pager->text + pager->size;
	bool is_new = pager->segments.count == 0;

	pager->wrapped_width = pane->width;
	pager->segments.count = 0;
	for (const char *line = pager->text, *next; line < end; line = next) {
		next = line + strlen(line) + 1;
		wrap_line(pager, line,
			  !pager->compose && *line != ' ' && next < end && *next == ' ');
	}
	list_set_count(&pane->list, pager->segments.count);
	if (is_new)
		go_to_first_link(pager);
}

static void
title(struct pane *pane, struct buffer *left, struct buffer *right UNUSED)
{
	buffer_add(left, ((struct pager *) pane)->title);
}

static void
draw(struct pane *pane, const struct canvas *canvas)
{
	int margin = margin_of((struct pager *) pane);

	for (size_t row = pane->list.top; row < list_end(&pane->list); row++) {
		const struct segment *segment = &((struct pager *) pane)->segments.items[row];
		char *text =
			copy_bytes(segment->line + segment->start, segment->end - segment->start);

		canvas_name(canvas, margin + segment->indent, list_line(&pane->list, row),
			    canvas->width, segment->heading ? STYLE_BOLD : STYLE_PLAIN, text);
		free(text);
	}
	if (margin > 0)
		list_draw_cursor(&pane->list, canvas, false, 0);
}

/* A line is searched whole, so that a hit may cross a wrap. */
static void
row_text(struct pane *pane, size_t row, struct buffer *out)
{
	const struct segment *segment = &((struct pager *) pane)->segments.items[row];

	if (segment->start == 0)
		buffer_add(out, segment->line);
}

static void
copy(struct pane *pane, struct buffer *out)
{
	if (pane->list.count > 0) {
		const char *line = ((struct pager *) pane)->segments.items[pane->list.cursor].line;

		buffer_add(out, line + strspn(line, " "));
	}
}

static const struct destination *
destination_under_cursor(const struct pager *pager)
{
	array_each (destination, &pager->destinations)
		if (pager->pane.list.count > 0 &&
		    destination->line == pager->segments.items[pager->pane.list.cursor].line)
			return destination;
	return NULL;
}

static enum reaction
act(struct pane *pane, const struct request *request)
{
	const struct pager *pager = (struct pager *) pane;
	const struct destination *to = destination_under_cursor(pager);
	struct session *session = pane->session;

	if (request->action != ACTION_SELECT || !to)
		return REACTION_IGNORED;

	struct state next = state_copy(&session->state);

	selection_take_limits(&next.selection, &to->selection);

	struct range range = selection_range(&next.selection, session->trace);

	next.cursor = range.start;
	state_frame(&next, session->trace, range);
	if (to->topic.function && pager->trace == session->trace)
		pane_visit(pane, &next, &source_pane, &to->topic);
	else
		session_step(session, &next);
	return REACTION_SHOW_VIEW;
}

static const char *
hints(struct pane *pane)
{
	if (destination_under_cursor((struct pager *) pane))
		return "q close  j/k move  Enter see the evidence, then u to come back  y copy line";
	return "q close  j/k move  C-f/C-b page  / search  y copy line";
}

static void
free_pager(struct pane *pane)
{
	struct pager *pager = (struct pager *) pane;

	free(pager->title);
	free(pager->text);
	array_free(&pager->segments);
	array_each (destination, &pager->destinations)
		selection_free(&destination->selection);
	array_free(&pager->destinations);
	trace_release(pager->trace);
}

static const struct pane_type pager_pane = {
	.name = "",
	.size = sizeof(struct pager),
	.free = free_pager,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act,
	.hints = hints,
	.copy = copy,
	.row_text = row_text,
};

struct pane *
pager_open(struct session *session, const char *title_text, const char *text)
{
	struct pager *pager = (struct pager *) pane_open(&pager_pane, session);

	pager->title = copy_string(title_text);
	set_text(pager, copy_string(text));
	return &pager->pane;
}

/* With no cursor on show, a step must move the text. */
static enum reaction
act_plainly(struct pane *pane, const struct request *request)
{
	struct request scroll = *request;

	if (request->action != ACTION_DOWN && request->action != ACTION_UP)
		return REACTION_IGNORED;
	scroll.action = request->action == ACTION_DOWN ? ACTION_SCROLL_DOWN : ACTION_SCROLL_UP;
	list_act(&pane->list, &scroll);
	return REACTION_DONE;
}

static void
copy_all(struct pane *pane, struct buffer *out)
{
	struct pager *pager = (struct pager *) pane;
	char *text = pager->compose(pager->context, 0);

	buffer_add(out, text);
	free(text);
}

static const char *
plain_hints(struct pane *pane UNUSED)
{
	return "y copy all  q close  j/k scroll  C-f/C-b page  / search";
}

static const struct pane_type plain_pane = {
	.name = "",
	.size = sizeof(struct pager),
	.free = free_pager,
	.update = update,
	.title = title,
	.draw = draw,
	.act = act_plainly,
	.hints = plain_hints,
	.copy = copy_all,
	.row_text = row_text,
};

struct pane *
pager_open_plain(struct session *session, const char *title_text,
		 char *(*compose)(void *context, int width), void *context)
{
	struct pager *pager = (struct pager *) pane_open(&plain_pane, session);

	pager->title = copy_string(title_text);
	pager->compose = compose;
	pager->context = context;
	return &pager->pane;
}

void
pager_link(struct pane *pane, size_t offset, const struct selection *selection, struct topic topic)
{
	struct pager *pager = (struct pager *) pane;

	if (!pager->trace && topic.function)
		pager->trace = trace_retain(pane->session->trace);
	array_push(&pager->destinations,
		   (struct destination){ pager->text + offset, selection_copy(selection), topic });
}
