#include "formats/perf/script_syntax.h"

#include "formats/perf/naming.h"

enum {
	/* perf pads these fields, which tells one number from another where words do not. */
	PERIOD_WIDTH = 10,
	ADDRESS_WIDTH = 16,
	/* The comm, ids and CPU are well within this. */
	FARTHEST_TIME = 96,
};

struct line
take_word(struct line *text)
{
	const char *at = text->at, *start;

	while (at < text->end && is_blank(*at))
		at++;
	for (start = at; at < text->end && !is_blank(*at);)
		at++;
	text->at = at;
	return (struct line){ start, at };
}

/* Splits off the last word, leaving in `before` the text up to the end of the one before. */
static struct line
last_word(struct line text, struct line *before)
{
	struct line word = { text.end, text.end };

	while (word.at > text.at && !is_blank(word.at[-1]))
		word.at--;
	*before = line_trim((struct line){ text.at, word.at });
	return word;
}

static bool
is_hex(struct line word)
{
	for (const char *at = word.at; at < word.end; at++)
		if (!is_digit(*at) && (*at < 'a' || *at > 'f'))
			return false;
	return word.at < word.end && line_size(word) <= ADDRESS_WIDTH;
}

/* 495.810412: */
static bool
parse_time(struct line word, int64_t *time)
{
	const char *point = memchr(word.at, '.', line_size(word));
	int64_t seconds, fraction;

	if (!point || word.end - point > 11 ||
	    !line_decimal((struct line){ word.at, point }, &seconds) ||
	    !line_decimal((struct line){ point + 1, word.end - 1 }, &fraction) ||
	    seconds >= TIME_LIMIT / SECOND)
		return false;
	for (ptrdiff_t digits = word.end - point - 2; digits < 9; digits++)
		fraction *= 10;
	*time = seconds * SECOND + fraction;
	return true;
}

static bool
parse_id(struct line word, int64_t *id)
{
	if (!line_is(word, "-1"))
		return line_decimal(word, id);
	*id = -1;
	return true;
}

static bool
parse_ids(struct line word, struct script_header *header)
{
	const char *slash = memchr(word.at, '/', line_size(word));
	int64_t process = NONE;

	if ((slash && !parse_id((struct line){ word.at, slash }, &process)) ||
	    !parse_id((struct line){ slash ? slash + 1 : word.at, word.end }, &header->thread))
		return false;
	header->process = process;
	return true;
}

static bool
is_cpu(struct line word)
{
	int64_t cpu;

	return line_size(word) > 2 && *word.at == '[' && word.end[-1] == ']' &&
	       parse_id((struct line){ word.at + 1, word.end - 1 }, &cpu);
}

/* A comm can hold anything, so the fields before the anchor are read from the right. Returns
 * whether there was any number among them. */
static bool
parse_task(struct line text, struct script_header *header)
{
	struct line whole = line_trim(text), before, word = last_word(text = whole, &before);

	if (header->time == NONE && text.end - before.end > PERIOD_WIDTH &&
	    line_decimal(word, &header->period))
		word = last_word(text = before, &before);
	if (is_cpu(word))
		word = last_word(text = before, &before);
	header->comm = parse_ids(word, header) ? before : text;
	return header->comm.end != whole.end;
}

static bool
is_event(struct line word)
{
	return (line_size(word) > 1 && word.end[-1] == ':') || line_starts(word, "PERF_RECORD_");
}

static void
set_event(struct script_header *header, struct line word, const char *end)
{
	header->is_record = line_starts(word, "PERF_RECORD_");
	header->event = (struct line){ word.at, word.end - 1 };
	header->rest = (struct line){ word.end, end };
	if (!header->is_record)
		return;
	/* As in "PERF_RECORD_FORK(1:2):(1:1)" and "PERF_RECORD_COMM: shop". */
	for (header->event.end = word.at;
	     header->event.end < word.end && !strchr("(:", *header->event.end);)
		header->event.end++;
}

static void
parse_after_time(struct line text, struct script_header *header)
{
	struct line first, second;

	header->rest = text;
	first = take_word(&text);
	if (is_event(first)) {
		set_event(header, first, text.end);
		return;
	}
	second = take_word(&text);
	if ((is_event(second) || first.end - header->rest.at <= ADDRESS_WIDTH) &&
	    line_decimal(first, &header->period)) {
		header->rest.at = first.end;
		if (is_event(second))
			set_event(header, second, text.end);
	}
}

bool
parse_script_header(struct line line, enum header_mark least, struct script_header *header)
{
	struct line text = line, none = { line.end, line.end }, event = none;

	*header = (struct script_header){ .event = none,
					  .rest = none,
					  .process = NONE,
					  .thread = NONE,
					  .time = NONE,
					  .period = NONE };
	while (text.at < text.end && text.at - line.at < FARTHEST_TIME) {
		struct line word = take_word(&text);

		if (!is_event(word))
			continue;
		if (word.end[-1] == ':' && parse_time(word, &header->time)) {
			header->mark = MARK_TIME;
			parse_task((struct line){ line.at, word.at }, header);
			parse_after_time(text, header);
			return true;
		}
		/* An earlier one may have been part of the comm. */
		if (event.at == line.end ||
		    (word.at - line.at > 1 && event.end - line.at < 16 &&
		     !is_digit(event.at > line.at + 1 ? event.at[-2] : ' ')))
			event = word;
	}
	if (least == MARK_TIME)
		return false;

	bool has_number = parse_task((struct line){ line.at, event.at }, header);

	if (event.at < event.end) {
		set_event(header, event, line.end);
		if (has_number && !line_starts(line_trim(header->rest), "(/"))
			header->mark = MARK_EVENT;
	}
	return header->mark >= least;
}

/* A symbol's own parentheses may be unbalanced, so the module's are matched from the right. */
static struct line
take_module(struct line *text)
{
	int depth = 0;

	for (const char *at = text->end; line_ends(*text, ")") && at-- > text->at;) {
		depth += (*at == ')') - (*at == '(');
		if (depth > 0)
			continue;
		if (at > text->at && !is_blank(at[-1]))
			break;

		struct line module = { at + 1, text->end - 1 };

		*text = line_trim((struct line){ text->at, at });
		return module;
	}
	return (struct line){ text->end, text->end };
}

bool
parse_script_frame(struct line line, struct script_frame *frame)
{
	frame->address = take_word(&line);
	if (!is_hex(frame->address))
		return false;
	frame->symbol = line_trim(line);
	frame->module = take_module(&frame->symbol);
	frame->is_inlined = line_is(frame->module, "inlined");
	if (frame->is_inlined)
		frame->module = take_module(&frame->symbol);

	const char *plus = memrchr(frame->symbol.at, '+', line_size(frame->symbol));

	if (plus && line_starts((struct line){ plus, frame->symbol.end }, "+0x") &&
	    is_hex((struct line){ plus + 3, frame->symbol.end }))
		frame->symbol.end = plus;
	return true;
}

/* A tracepoint's fields or a data address may come first: the frame starts at the last address that
 * is padded to its full width. */
struct line
find_header_frame(const struct script_header *header)
{
	struct line text = header->rest, frame = { text.end, text.end };

	for (const char *before = text.at; text.at < text.end; before = text.at) {
		struct line word = take_word(&text);

		if (is_hex(word) &&
		    (word.end - before > ADDRESS_WIDTH ||
		     (before == header->rest.at && !perf_is_tracepoint(header->event))))
			frame.at = word.at;
	}
	return frame;
}

bool
is_source_line(struct line line)
{
	struct script_frame frame;

	return line_size(line) > 2 && line_starts(line, "  ") && !is_blank(line.at[2]) &&
	       !parse_script_frame(line, &frame);
}
