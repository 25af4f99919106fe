/* What the files of the V8 reader share. Addresses are reused, so the log is replayed in order and
 * each is resolved as it is read. Code and maps gain details later, and become events at the end.
 * Item 0 of `codes`, `functions`, `scripts` and `maps` means "none". */
#ifndef TRAWL_FORMATS_V8_LOG_H
#define TRAWL_FORMATS_V8_LOG_H

#include "formats/chrome/v8_profile.h"
#include "formats/v8/code_map.h"
#include "formats/v8/fields.h"
#include "model/vm.h"

/* Items of one of the log's arrays. */
struct v8_run {
	uint32_t first, count;
};

struct v8_script {
	string_id url;
	struct v8_run lines; /* Of `line_starts`. There are none if its text was not logged. */
};

/* What V8 calls a SharedFunctionInfo. */
struct v8_function {
	string_id title; /* In `titles`: "NAME URL:LINE:COLUMN". */
	uint32_t script;
	function_id id; /* 0 until needed, by when its script's URL can tell where NAME ends. */
};

/* An `inlining` counts from 1 within its code's, and 0 is the compiled function itself. */
struct v8_position {
	uint32_t code_offset, script_offset, inlining;
};

struct v8_inlining {
	uint32_t function;
	uint32_t call_offset, caller; /* The caller is another inlining. */
};

struct v8_code {
	int64_t time;
	uint64_t address;
	uint32_t size;
	uint32_t function; /* 0 for the machine's own code, which has a `name`. */
	string_id name, tier, listing, feedback;
	bool is_optimised, is_bytecode;
	struct v8_run positions, inlinings;
};

/* Where a map or a cache was changed. */
struct v8_place {
	stack_id stack;
	string_id site;
	uint32_t code;
};

/* A place that has been worked out, and from what. */
struct v8_known_place {
	uint32_t offset, line, column;
	struct v8_place place;
};

struct v8_map {
	int64_t time;
	uint64_t address;
	struct v8_place place;
	string_id edge, name, reason, layout, details;
	uint32_t parent;
	uint32_t ancestor; /* Leads to its tree's root in few steps; 0 in a root. */
};

struct v8_library {
	uint64_t start, end;
	string_id path;
};

struct v8_builtins {
	uint64_t start, end; /* As logged. */
	uint64_t code_range; /* Where it starts, if it holds a copy of them; else 0. */
	uint64_t guesses;
};

struct v8_timer {
	int64_t start, end; /* The end is NONE while it is open. */
	string_id name;
	uint32_t outer; /* The open timer of the same name before it, plus one. */
};

/* One frame of a tick. */
struct v8_step {
	uint64_t address;
	/* The step holds while this does: where its code starts, or, if it has no code or is a
	 * guess, the count of changes to the maps of code and libraries. */
	uint64_t proviso;
	uint32_t code, offset;
	frame_id frame; /* 0 if the address is unknown. */
	bool is_leaf, is_guess;
};

enum {
	REMEMBERED_STEPS = 1 << 16,
	REMEMBERED_PLACES = 1 << 12,
};

struct v8_ticks {
	uint32_t metric;
	int64_t last_time;
	ARRAY(int64_t) gaps;
	uint64_t overflows, truncated;
	struct v8_step *remembered; /* By their addresses' hash. */

	/* The latest tick, root first. The next shares most of it, which then needs no work. */
	ARRAY(struct v8_step) steps;
	ARRAY(struct stack) path; /* `parent` is the stack so far. */
	ARRAY(size_t) tails;      /* For each caller, the size of the text from its address on. */
	struct buffer text;       /* Of the callers; empty if they cannot be used again. */
	uint64_t changes;
};

struct v8_log {
	struct part *part;
	struct v8_names names;
	uint32_t track, types[ROLES];
	int64_t time; /* Of the last record that had one. */
	int64_t interval;
	struct line record; /* The name of the one being read. */
	struct buffer unescaped, text;

	struct code_map code_map;
	ARRAY(struct v8_code) codes;
	ARRAY(struct v8_function) functions;
	struct map function_addresses;
	struct strings titles;
	ARRAY(struct v8_library) libraries;
	struct code_map library_map; /* Numbers them from 1. */
	struct v8_builtins builtins;
	int64_t major_version;
	bool is_worker;

	ARRAY(struct v8_script) scripts;
	struct map script_ids, sites;
	ARRAY(uint32_t) line_starts; /* In UTF-16 units. */
	ARRAY(struct v8_position) positions;
	ARRAY(struct v8_inlining) inlinings;
	struct v8_known_place *places; /* By their hash. */

	ARRAY(struct v8_map) maps;
	struct map map_addresses;
	string_id cache_states[UINT8_MAX + 1]; /* By their marks. */
	ARRAY(struct v8_timer) timers;
	struct map open_timers;
	struct v8_ticks ticks;
};

static inline string_id
v8_intern(struct v8_log *log, struct line text)
{
	return strings_intern(&log->part->strings, text.at, line_size(text));
}

static inline string_id
v8_unescape(struct v8_log *log, struct line text)
{
	return v8_intern(log, unescape(&log->unescaped, text, ESCAPED_LATIN1));
}

static inline string_id
v8_word(struct v8_log *log, const char *text)
{
	return strings_add(&log->part->strings, text);
}

/* A string's text as a line. */
static inline struct line
v8_text(const struct strings *strings, string_id id)
{
	const char *text = strings_text(strings, id);

	return (struct line){ text, text + strings_size(strings, id) };
}

static inline int64_t *
v8_add_event(struct v8_log *log, enum event_role role, int64_t time)
{
	return part_add_event(log->part, log->types[role], time, log->track);
}

/* The link to code or a map. */
static inline int64_t
v8_link(uint32_t number)
{
	return number ? (int64_t) number - 1 : NONE;
}

/* An empty string is an absent field. */
static inline int64_t
v8_optional(uint32_t id)
{
	return id ? (int64_t) id : NONE;
}

/* Whether all the fields so far were sound. If so, the log has reached `time`. */
static inline bool
v8_accept(struct v8_log *log, const struct fields *fields, int64_t time)
{
	if (fields->problem)
		return false;
	log->time = time;
	part_see_time(log->part, time);
	return true;
}

/* Reads the fields after a record's name. It changes nothing if they have a problem. */
typedef void v8_record_reader(struct v8_log *log, struct fields *fields);

/* code.c */
v8_record_reader v8_read_code, v8_read_code_move, v8_read_code_delete, v8_read_function_move;
v8_record_reader v8_read_disassembly, v8_read_feedback;
/* Whether a code-creation's fields stop within a function's name, which then held a newline. */
bool v8_code_is_unfinished(struct fields fields);
function_id v8_function_id(struct v8_log *log, uint32_t number);
/* The frame of the code's function, at its definition. */
struct frame v8_code_frame(struct v8_log *log, uint32_t number);
void v8_finish_code(struct v8_log *log);

/* positions.c */
v8_record_reader v8_read_script, v8_read_positions;
/* The frame at an offset in code, with its inlinees. */
frame_id v8_frame_at(struct v8_log *log, uint32_t code, uint32_t offset);
/* The offset of what was running in code that has called out and will go on at `address`. */
uint32_t v8_call_offset(const struct v8_log *log, uint32_t code, uint64_t address);
/* Takes a record's line and column, which come with `address`. */
struct v8_place v8_take_place(struct v8_log *log, struct fields *fields, uint64_t address);
/* From a deopt's "<URL:LINE:COLUMN> inlined at <...>". */
struct v8_place v8_deopt_place(struct v8_log *log, uint32_t code, int64_t inlining_id,
			       struct line location);

/* ticks.c */
v8_record_reader v8_read_tick, v8_read_library, v8_read_profiler;
void v8_finish_ticks(struct v8_log *log);

/* builtin_copy.c */
v8_record_reader v8_read_allocation;
void v8_see_builtin(struct v8_builtins *builtins, const struct v8_code *code);
/* The logged address of what is at `address` in the copy, or else `address` itself. */
uint64_t v8_original_builtin(struct v8_log *log, uint64_t address);
void v8_finish_builtins(struct v8_log *log);

/* maps.c */
v8_record_reader v8_read_map, v8_read_map_creation, v8_read_map_details, v8_read_map_move;
v8_record_reader v8_read_cache;
void v8_finish_maps(struct v8_log *log);

/* events.c */
v8_record_reader v8_read_deopt, v8_read_timer_start, v8_read_timer_end, v8_read_timer_mark;
v8_record_reader v8_read_function_event, v8_read_script_event, v8_read_compilation_cache;
v8_record_reader v8_read_script_details, v8_read_disabled_optimisation;
void v8_finish_timers(struct v8_log *log);

#endif
