/* From an offset in code to a line of a script, through whatever was inlined. */
#include "formats/v8/log.h"

#include <inttypes.h>

/* Far more than V8 inlines. It keeps the work for one address bounded. */
enum {
	DEEPEST_INLINING = 64
};

/* One function of those that are running at a position. */
struct level {
	struct frame frame;
	uint32_t column; /* 0 if the line is only the function's own. */
};

static uint32_t
script_number(struct v8_log *log, int64_t id)
{
	size_t number = map_number(&log->script_ids, (uint64_t) id) + 1;

	array_extend(&log->scripts, number + 1);
	return (uint32_t) number;
}

static uint32_t
count_utf16_units(struct line text)
{
	uint32_t count = 0;

	for (uint64_t word; line_size(text) >= sizeof(word); text.at += sizeof(word)) {
		memcpy(&word, text.at, sizeof(word));
		if (word & 0x8080808080808080) /* Not all ASCII. */
			break;
		count += sizeof(word);
	}
	for (const uint8_t *at = (const uint8_t *) text.at; at < (const uint8_t *) text.end; at++)
		count += (uint32_t) ((*at & 0xc0) != 0x80) + (*at >= 0xf0);
	return count;
}

void
v8_read_script(struct v8_log *log, struct fields *fields)
{
	int64_t id = take_number(fields);
	struct line url = take_text(fields), text = take_rest(fields);

	if (fields->problem)
		return;

	uint32_t number = script_number(log, id);
	struct v8_script *script = &log->scripts.items[number];

	script->url = line_is(url, "<unknown>") ? 0 : v8_unescape(log, url);
	text = unescape(&log->unescaped, text, ESCAPED_LATIN1);
	if (script->url)
		array_push(&log->part->sources,
			   (struct property){ script->url, v8_intern(log, text) });
	script->lines = (struct v8_run){ (uint32_t) log->line_starts.count, 0 };
	for (uint32_t offset = 0; text.at < text.end; script->lines.count++) {
		array_push(&log->line_starts, offset);
		offset += count_utf16_units(scan_line(&text)) + 1;
	}
	buffer_free(&log->unescaped); /* A bundle can be megabytes, and no other record is. */
}

static uint32_t
scan_inlining(struct line *text)
{
	return scan_prefix(text, "I") ? scan_decimal(text) + 1 : 0;
}

static struct v8_run
read_positions(struct v8_log *log, struct line text)
{
	struct v8_run run = { (uint32_t) log->positions.count, 0 };

	while (scan_prefix(&text, "C")) {
		struct v8_position position = { .code_offset = scan_decimal(&text) };

		if (!scan_prefix(&text, "O"))
			break;
		position.script_offset = scan_decimal(&text);
		position.inlining = scan_inlining(&text);
		array_push(&log->positions, position);
		run.count++;
	}
	return run;
}

/* The functions are looked up at once, since they move. */
static struct v8_run
read_inlinings(struct v8_log *log, uint32_t outer, struct line text, struct line addresses)
{
	struct v8_run run = { (uint32_t) log->inlinings.count, 0 };
	ARRAY(uint32_t) functions = { 0 };

	while (scan_prefix(&addresses, "S0x"))
		array_push(&functions,
			   (uint32_t) map_get(&log->function_addresses, scan_hex(&addresses)));
	while (scan_prefix(&text, "F")) {
		struct v8_inlining inlining = { .function = outer };

		if (!line_starts(text, "O")) {
			uint32_t index = scan_decimal(&text);

			inlining.function = index < functions.count ? functions.items[index] : 0;
		}
		scan_prefix(&text, "O");
		inlining.call_offset = scan_decimal(&text);
		inlining.caller = scan_inlining(&text);
		array_push(&log->inlinings, inlining);
		run.count++;
	}
	array_free(&functions);
	return run;
}

void
v8_read_positions(struct v8_log *log, struct fields *fields)
{
	uint32_t number = code_map_find_start(&log->code_map, take_address(fields));
	int64_t script = take_number(fields);

	take_number(fields);
	take_number(fields);

	struct line positions = take_text(fields), inlinings = take_text(fields);
	struct line functions = take_text(fields);
	struct v8_code *code = &log->codes.items[number];

	if (fields->problem || !code->function)
		return;
	log->functions.items[code->function].script = script_number(log, script);
	code->positions = read_positions(log, positions);
	code->inlinings = read_inlinings(log, code->function, inlinings, functions);
}

/* How many of a run of items, each starting with a number in rising order, are at most `limit`. */
static uint32_t
count_up_to(const void *items, size_t size, struct v8_run run, uint32_t limit)
{
	uint32_t low = 0, high = run.count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (*(const uint32_t *) ((const char *) items + (run.first + middle) * size) <=
		    limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Without the script's text, or with no offset, the line is that of the definition. */
static struct level
level_at(struct v8_log *log, uint32_t function, int64_t offset)
{
	function_id id = v8_function_id(log, function);
	const struct function *known = &log->part->stacks.functions.items[id];
	struct level level = { .frame = { id, known->file, known->line } };
	struct v8_run lines = log->scripts.items[log->functions.items[function].script].lines;

	if (offset == NONE || lines.count == 0)
		return level;
	level.frame.line =
		count_up_to(log->line_starts.items, sizeof(uint32_t), lines, (uint32_t) offset);
	level.column =
		(uint32_t) offset - log->line_starts.items[lines.first + level.frame.line - 1] + 1;
	return level;
}

/* Fills `levels`, innermost first, and returns how many there are. */
static size_t
unfold(struct v8_log *log, uint32_t number, uint32_t inlining, int64_t offset, struct level *levels)
{
	const struct v8_code *code = &log->codes.items[number];
	size_t count = 0;

	for (; inlining && inlining <= code->inlinings.count && count + 1 < DEEPEST_INLINING;
	     count++) {
		struct v8_inlining call =
			log->inlinings.items[code->inlinings.first + inlining - 1];

		levels[count] = level_at(log, call.function, offset);
		levels[count].frame.flags = FRAME_INLINED;
		offset = call.call_offset;
		inlining = call.caller;
	}
	if (number && !code->function) {
		levels[count] = (struct level){ .frame = v8_code_frame(log, number) };
	} else {
		levels[count] = level_at(log, code->function, inlining ? NONE : offset);
		levels[count].frame.category = log->names.script_category;
		levels[count].frame.subcategory = code->tier;
	}
	return count + 1;
}

static size_t
unfold_offset(struct v8_log *log, uint32_t code, uint32_t offset, struct level *levels)
{
	struct v8_run run = log->codes.items[code].positions;
	uint32_t count = count_up_to(log->positions.items, sizeof(struct v8_position), run, offset);

	if (count == 0)
		return unfold(log, code, 0, NONE, levels);

	struct v8_position position = log->positions.items[run.first + count - 1];

	return unfold(log, code, position.inlining, position.script_offset, levels);
}

frame_id
v8_frame_at(struct v8_log *log, uint32_t code, uint32_t offset)
{
	struct level levels[DEEPEST_INLINING];
	size_t count = unfold_offset(log, code, offset, levels);
	frame_id frame = 0;

	for (size_t i = 0; i < count; i++) {
		levels[i].frame.inlinee = frame;
		frame = stacks_frame(&log->part->stacks, levels[i].frame);
	}
	return frame;
}

uint32_t
v8_call_offset(const struct v8_log *log, uint32_t code, uint64_t address)
{
	uint32_t offset = (uint32_t) (address - log->code_map.ranges.items[code].start);

	return offset - (offset > 0 && !log->codes.items[code].is_bytecode);
}

/* Printing is slow, and most sites recur. */
static string_id
site_of(struct v8_log *log, const struct level *level, frame_id frame)
{
	uint64_t key = (uint64_t) frame << 32 | level->column;
	string_id site = (string_id) map_get(&log->sites, key), file = level->frame.file;

	if (site || !level->frame.line)
		return site;
	buffer_truncate(&log->text, 0);
	buffer_printf(&log->text, "%s:%" PRIu32 ":%" PRIu32,
		      file ? strings_text(&log->part->strings, file) : "(eval)", level->frame.line,
		      level->column);
	site = v8_word(log, log->text.bytes);
	map_put(&log->sites, key, site);
	return site;
}

static struct v8_place
place_of(struct v8_log *log, uint32_t code, const struct level *levels, size_t count)
{
	struct stacks *stacks = &log->part->stacks;
	struct v8_place place = { .code = code };
	frame_id frame = 0;

	while (count-- > 0) {
		frame = stacks_frame(stacks, levels[count].frame);
		place.stack = stacks_push(stacks, place.stack, frame);
	}
	place.site = site_of(log, levels, frame);
	return place;
}

static struct v8_place
find_place(struct v8_log *log, uint32_t code, uint32_t offset, uint32_t line, uint32_t column)
{
	struct level levels[DEEPEST_INLINING];
	size_t count = unfold_offset(log, code, offset, levels);

	/* V8 counts lines in the compiled function's script, even for what came from another. */
	if (line > 0 && levels[0].frame.file == levels[count - 1].frame.file) {
		levels[0].frame.line = line;
		levels[0].column = column;
	}
	return place_of(log, code, levels, count);
}

static uint32_t
take_coordinate(struct fields *fields)
{
	int64_t number = take_number(fields);

	return (uint32_t) CLAMP(number, 0, INT32_MAX);
}

struct v8_place
v8_take_place(struct v8_log *log, struct fields *fields, uint64_t address)
{
	uint32_t line = take_coordinate(fields), column = take_coordinate(fields);
	uint32_t code = code_map_find(&log->code_map, address);

	if (fields->problem || (!code && !line))
		return (struct v8_place){ 0 };

	uint32_t offset = code ? v8_call_offset(log, code, address) : 0;
	struct v8_known_place *known = &log->places[hash_mix(code, offset) % REMEMBERED_PLACES];

	if (known->place.code != code || known->offset != offset || known->line != line ||
	    known->column != column)
		*known = (struct v8_known_place){ offset, line, column,
						  find_place(log, code, offset, line, column) };
	return known->place;
}

static bool
scan_location(struct v8_log *log, struct line *text, struct level *level)
{
	static const char separator[] = "> inlined at ";
	const char *end = line_find(*text, separator);
	struct line url = { text->at, end ? end : text->end - line_ends(*text, ">") };
	uint32_t line, column;

	text->at = end ? end + strlen(separator) : text->end;
	if (!scan_prefix(&url, "<") || !cut_position(&url, &line, &column))
		return false;
	level->frame.file = line_is(url, "unknown") ? 0 : v8_unescape(log, url);
	level->frame.line = line;
	level->column = column;
	return true;
}

struct v8_place
v8_deopt_place(struct v8_log *log, uint32_t code, int64_t inlining_id, struct line location)
{
	struct level levels[DEEPEST_INLINING], located[DEEPEST_INLINING] = { 0 };
	uint32_t inlining = (uint32_t) (CLAMP(inlining_id, -1, INT32_MAX) + 1);
	size_t known = unfold(log, code, inlining, NONE, levels), count = 0;

	while (count < DEEPEST_INLINING && scan_location(log, &location, &located[count]))
		count++;
	if (count == 0)
		return place_of(log, code, levels, known);
	/* Without source positions, the log says where the inlined functions were but not which. */
	for (size_t i = 0; i < count; i++) {
		struct frame frame = { .function = v8_function_id(log, 0), .flags = FRAME_INLINED };

		if (i + 1 == count || known == count)
			frame = levels[known - (count - i)].frame;
		frame.file = located[i].frame.file;
		frame.line = located[i].frame.line;
		located[i].frame = frame;
	}
	return place_of(log, code, located, count);
}
