/* Code, and the functions that it was compiled from. */
#include "formats/v8/log.h"

#include <ctype.h>
#include <inttypes.h>

/* The kind's number changes between versions, so the tier is told by the marker. */
static void
set_tier(struct v8_log *log, struct v8_code *code, struct line marker, struct line title)
{
	const char *tier = "unknown";

	scan_prefix(&marker, "o");
	code->is_optimised = line_starts(marker, "+") || line_starts(marker, "*");
	if (line_starts(title, "wasm-function[") ||
	    (!line_find(title, ":") && !line_starts(marker, "~"))) {
		tier = "wasm";
	} else if (line_size(marker) == 0 || line_starts(marker, "~")) {
		tier = "interpreted";
		code->is_bytecode = true;
	} else if (line_starts(marker, "^")) {
		tier = "baseline";
	} else if (code->is_optimised) {
		tier = line_starts(marker, "+") ? "maglev" : "turbofan";
	}
	code->tier = v8_word(log, tier);
}

/* Takes ",0xFUNCTION,MARKER" from the right, as the name before it is not escaped. */
static bool
cut_function(struct line *title, uint64_t *address, struct line *marker)
{
	const char *last = memrchr(title->at, ',', line_size(*title));
	const char *comma = last ? memrchr(title->at, ',', (size_t) (last - title->at)) : NULL;

	if (!comma)
		return false;

	struct line digits = { comma + 1, last };

	if (!scan_prefix(&digits, "0x"))
		return false;
	*address = scan_hex(&digits);
	if (digits.at != digits.end)
		return false;
	*marker = (struct line){ last + 1, title->end };
	title->end = comma;
	return true;
}

static bool
is_function_type(struct line type)
{
	return line_is(type, "JS") || line_is(type, "Eval") || line_is(type, "LazyCompile") ||
	       line_is(type, "Function") || line_is(type, "Script");
}

bool
v8_code_is_unfinished(struct fields fields)
{
	struct line marker;
	uint64_t address;

	return is_function_type(take_text(&fields)) &&
	       !cut_function(&fields.rest, &address, &marker);
}

/* Another title at a known address is a new function there. */
static uint32_t
function_at(struct v8_log *log, uint64_t address, struct line text)
{
	string_id title = strings_intern(&log->titles, text.at, line_size(text));
	uint32_t function = (uint32_t) map_get(&log->function_addresses, address);

	if (function && log->functions.items[function].title == title)
		return function;
	map_put(&log->function_addresses, address, log->functions.count);
	array_push(&log->functions, (struct v8_function){ .title = title });
	log->is_worker |= line_ends(text, " node:internal/main/worker_thread:1:1");
	return (uint32_t) log->functions.count - 1;
}

static string_id
prefixed(struct v8_log *log, const char *prefix, struct line text)
{
	buffer_truncate(&log->text, 0);
	buffer_add(&log->text, prefix);
	buffer_append(&log->text, text.at, line_size(text));
	return strings_intern(&log->part->strings, log->text.bytes, log->text.size);
}

static void
name_own_code(struct v8_log *log, struct v8_code *code, struct line type, struct line name)
{
	const char *prefix = "", *tier = "stub";

	name = unescape(&log->unescaped, name, ESCAPED_LATIN1);
	if (line_is(type, "Builtin")) {
		tier = "builtin";
		v8_see_builtin(&log->builtins, code);
		array_push(&log->part->landmarks,
			   (struct landmark){ prefixed(log, "Builtins_", name), code->address });
	} else if (line_is(type, "BytecodeHandler")) {
		tier = "handler";
		v8_see_builtin(&log->builtins, code);
		prefix = "Bytecode: ";
	} else if (line_is(type, "RegExp")) {
		tier = "regexp";
		prefix = "RegExp: ";
	}
	code->tier = v8_word(log, tier);
	code->name = prefixed(log, prefix, name);
}

void
v8_read_code(struct v8_log *log, struct fields *fields)
{
	struct line type = take_text(fields), marker;
	struct v8_code code = { 0 };
	uint64_t function;

	take_number(fields);
	code.time = take_time(fields);
	code.address = take_address(fields);

	int64_t size = take_number(fields);
	struct line title = take_rest(fields);

	if (size < 0 || size > INT32_MAX)
		fields->problem = "the code's size is out of range";
	if (!v8_accept(log, fields, code.time))
		return;
	code.size = (uint32_t) size;
	if (cut_function(&title, &function, &marker)) {
		code.function = function_at(log, function, title);
		set_tier(log, &code, marker, title);
	} else {
		name_own_code(log, &code, type, title);
	}
	code_map_put(&log->code_map, (uint32_t) log->codes.count, code.address, code.size);
	array_push(&log->codes, code);
}

void
v8_read_code_move(struct v8_log *log, struct fields *fields)
{
	uint32_t code = code_map_find_start(&log->code_map, take_address(fields));
	uint64_t to = take_address(fields);

	if (!code || fields->problem)
		return;
	code_map_remove(&log->code_map, code);
	code_map_put(&log->code_map, code, to, log->codes.items[code].size);
}

void
v8_read_code_delete(struct v8_log *log, struct fields *fields)
{
	uint32_t code = code_map_find_start(&log->code_map, take_address(fields));

	if (code && !fields->problem)
		code_map_remove(&log->code_map, code);
}

void
v8_read_function_move(struct v8_log *log, struct fields *fields)
{
	uint64_t from = take_address(fields), to = take_address(fields);
	uint64_t function = map_get(&log->function_addresses, from);

	if (!function || fields->problem)
		return;
	map_remove(&log->function_addresses, from);
	map_put(&log->function_addresses, to, function);
}

static bool
starts_like_url(struct line text)
{
	const char *at = text.at;

	while (at < text.end && isalpha((uint8_t) *at))
		at++;
	return at < text.end && *at == (at == text.at ? '/' : ':');
}

/* The space between a name and a URL, either of which may hold more; or NULL. */
static const char *
find_url(struct v8_log *log, struct line title, string_id known)
{
	struct line url = v8_text(&log->part->strings, known);
	const char *last = NULL;

	if (known && line_size(title) > line_size(url) && line_ends(title, url.at) &&
	    *(title.end - line_size(url) - 1) == ' ')
		return title.end - line_size(url) - 1;
	for (const char *space; (space = memchr(title.at, ' ', line_size(title))); last = space) {
		title.at = space + 1;
		if (starts_like_url(title))
			return space;
	}
	return last;
}

function_id
v8_function_id(struct v8_log *log, uint32_t number)
{
	struct v8_function *own = &log->functions.items[number];

	if (own->id)
		return own->id;

	struct line name = v8_text(&log->titles, own->title);
	struct function function = { .flags = FUNCTION_SCRIPT };
	const char *space = cut_position(&name, &function.line, &function.column)
				    ? find_url(log, name, log->scripts.items[own->script].url)
				    : NULL;

	if (space) {
		function.file = v8_unescape(log, (struct line){ space + 1, name.end });
		name.end = space;
	}
	function.name = line_size(name) > 0 ? v8_intern(log, name) : log->names.anonymous;
	own->id = stacks_function(&log->part->stacks, function);
	return own->id;
}

struct frame
v8_code_frame(struct v8_log *log, uint32_t number)
{
	const struct v8_code *code = &log->codes.items[number];
	struct stacks *stacks = &log->part->stacks;
	struct function own = { .name = code->name ? code->name : log->names.anonymous,
				.flags = FUNCTION_SCRIPT_RELEVANT };
	function_id id =
		code->function ? v8_function_id(log, code->function) : stacks_function(stacks, own);

	return (struct frame){ .function = id,
			       .file = stacks->functions.items[id].file,
			       .line = stacks->functions.items[id].line,
			       .category = log->names.script_category,
			       .subcategory = code->tier };
}

static bool
scan_bytes(struct line *line)
{
	struct line rest = *line;

	scan_hex(&rest);
	if (rest.at == line->at || (rest.at - line->at) % 2 || !scan_prefix(&rest, " "))
		return false;
	*line = rest;
	return true;
}

/* "0xADDRESS HEX BYTES TEXT", or for bytecode "[POSITION S>] 0xADDRESS @ DECIMAL : BYTES TEXT".
 * Leaves the text. */
static bool
scan_instruction(struct line *line, uint32_t *offset)
{
	*line = line_trim(*line);
	if (!line_starts(*line, "0x")) {
		scan_decimal(line);
		if (!scan_prefix(line, " S> ") && !scan_prefix(line, " E> "))
			return false;
	}
	if (!scan_prefix(line, "0x"))
		return false;
	scan_hex(line);
	if (!scan_prefix(line, " "))
		return false;

	bool is_bytecode = scan_prefix(line, "@");

	*line = line_trim(*line);
	*offset = is_bytecode ? scan_decimal(line) : (uint32_t) scan_hex(line);
	if (!scan_prefix(line, is_bytecode ? " : " : "  "))
		return false;
	while (scan_bytes(line) && is_bytecode)
		continue;
	*line = line_trim(*line);
	return true;
}

static void
list_instruction(struct v8_log *log, uint32_t code, uint32_t offset, struct line text)
{
	frame_id id = v8_frame_at(log, code, offset);
	const struct frame *frames = log->part->stacks.frames.items;

	while (frames[id].inlinee)
		id = frames[id].inlinee;
	buffer_printf(&log->text, "%" PRIu32 "\t", offset);
	if (frames[id].file)
		buffer_printf(&log->text, "%s:%" PRIu32,
			      strings_text(&log->part->strings, frames[id].file), frames[id].line);
	buffer_add(&log->text, "\t");
	buffer_append(&log->text, text.at, line_size(text));
	buffer_add(&log->text, "\n");
}

void
v8_read_disassembly(struct v8_log *log, struct fields *fields)
{
	uint32_t code = code_map_find_start(&log->code_map, take_address(fields)), offset;

	take_text(fields);

	struct line text = take_rest(fields);

	if (!code || fields->problem)
		return;

	struct buffer room = { 0 };

	text = unescape(&room, text, ESCAPED_BYTES);
	buffer_truncate(&log->text, 0);
	while (text.at < text.end) {
		struct line line = scan_line(&text);

		if (line_starts(line, "Safepoints") || line_starts(line, "Constant pool"))
			break;
		if (scan_instruction(&line, &offset))
			list_instruction(log, code, offset, line);
	}
	log->codes.items[code].listing =
		strings_intern(&log->part->strings, log->text.bytes, log->text.size);
	buffer_free(&room);
}

/* The fields before the text differ by version, and the last may be joined to it. */
void
v8_read_feedback(struct v8_log *log, struct fields *fields)
{
	int64_t time = take_time(fields);

	take_address(fields);
	take_number(fields);

	uint32_t code = code_map_find_start(&log->code_map, take_address(fields));
	struct line text = take_text(fields);

	while (!fields->ended)
		text = take_text(fields);
	if (!v8_accept(log, fields, time) || !code || !(text.at = line_find(text, "0x")))
		return;
	log->codes.items[code].feedback =
		v8_intern(log, unescape(&log->unescaped, text, ESCAPED_BYTES));
}

void
v8_finish_code(struct v8_log *log)
{
	struct stacks *stacks = &log->part->stacks;

	for (uint32_t number = 1; number < log->codes.count; number++) {
		const struct v8_code *code = &log->codes.items[number];
		frame_id frame = stacks_frame(stacks, v8_code_frame(log, number));
		int64_t *row = v8_add_event(log, ROLE_CODE, code->time);

		row[CODE_PLACE] = stacks_push(stacks, 0, frame);
		row[CODE_TIER] = code->tier;
		row[CODE_OPTIMISED] = code->is_optimised;
		row[CODE_ADDRESS] = (int64_t) code->address;
		row[CODE_SIZE] = code->size;
		row[CODE_LISTING] = v8_optional(code->listing);
		row[CODE_FEEDBACK] = v8_optional(code->feedback);
	}
}
