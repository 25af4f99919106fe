/* Reading a profile's JSON. v8_samples.c turns what was read into samples. */
#include "formats/chrome/v8_profile.h"

#include "formats/nesting.h"

static string_id
add_category(struct part *part, const char *name, const char *colour)
{
	struct property category = { strings_add(&part->strings, name),
				     strings_add(&part->strings, colour) };

	array_push(&part->categories, category);
	return category.key;
}

void
v8_names_init(struct v8_names *names, struct part *part)
{
	names->root = strings_add(&part->strings, "(root)");
	names->idle = strings_add(&part->strings, "(idle)");
	names->program = strings_add(&part->strings, "(program)");
	names->collector = strings_add(&part->strings, "(garbage collector)");
	names->anonymous = strings_add(&part->strings, "(anonymous)");
	names->other_category = add_category(part, "Other", "grey");
	names->script_category = add_category(part, "JavaScript", "yellow");
	names->collector_category = add_category(part, "GC", "orange");
	names->idle_category = add_category(part, "Idle", "transparent");
}

int64_t
read_microseconds(struct json_reader *json, int64_t fallback)
{
	int64_t time = json_read_scaled(json, 3, NONE);

	if (time != NONE && llabs(time) >= SIGNED_TIME_LIMIT)
		json_fail(json, "a time is too large to be in microseconds");
	return time == NONE || json->state != JSON_SOUND ? fallback : time;
}

static frame_id
frame_of(const struct v8_profile *profile, struct function function)
{
	const struct v8_names *names = profile->names;
	struct stacks *stacks = &profile->part->stacks;
	struct frame frame = { .category = names->script_category };

	if (function.file) {
		function.flags = FUNCTION_SCRIPT;
	} else if (function.name == names->root) {
		return 0;
	} else if (function.name == names->idle) {
		frame.category = names->idle_category;
	} else if (function.name == names->program) {
		frame.category = names->other_category;
	} else if (function.name == names->collector) {
		frame.category = names->collector_category;
		function.flags = FUNCTION_SCRIPT_RELEVANT;
	} else {
		/* Evaluated code has a position but no file, and a built-in has neither. */
		function.flags = function.line ? FUNCTION_SCRIPT : FUNCTION_SCRIPT_RELEVANT;
	}
	if (!function.name)
		function.name = names->anonymous;
	frame.function = stacks_function(stacks, function);
	return stacks_frame(stacks, frame);
}

/* From the file's numbering, which starts at 0, or is -1 if unknown. */
static uint32_t
read_position(struct json_reader *json)
{
	int64_t position = json_read_integer(json, -1);

	return (uint32_t) (CLAMP(position, -1, INT32_MAX) + 1);
}

static void
read_function_member(struct json_reader *json, const struct json_token *key,
		     struct strings *strings, struct function *function)
{
	if (json_is(key, "functionName"))
		function->name = json_read_string(json, strings);
	else if (json_is(key, "url"))
		function->file = json_read_string(json, strings);
	else if (json_is(key, "lineNumber"))
		function->line = read_position(json);
	else if (json_is(key, "columnNumber"))
		function->column = read_position(json);
	else
		json_skip(json);
}

static void
read_ticks(struct v8_profile *profile, struct json_reader *json, struct v8_node *node)
{
	int64_t reach = 0;

	node->first_line = (uint32_t) profile->ticks.count;
	json_each_element (json) {
		int64_t line = 0, ticks = 0;

		json_each_member (json, key)
			if (json_is(key, "line"))
				line = json_read_integer(json, 0);
			else if (json_is(key, "ticks"))
				ticks = json_read_integer(json, 0);
			else
				json_skip(json);
		if (ticks <= 0 || ticks > INT32_MAX - reach)
			continue;
		reach += ticks;
		array_push(&profile->ticks,
			   (struct line_ticks){ (uint32_t) CLAMP(line, 0, INT32_MAX),
						(uint32_t) reach });
	}
	node->line_count = (uint32_t) profile->ticks.count - node->first_line;
}

static int64_t
read_weight(struct json_reader *json)
{
	int64_t weight = json_read_integer(json, 0);

	if (weight >= 0 && weight < INT64_C(1) << 48)
		return weight;
	json_fail(json, "a node's size or count is out of range");
	return 0;
}

static void
read_link(struct v8_profile *profile, struct json_reader *json, uint32_t node, bool is_child)
{
	struct node_link link = { json_read_integer(json, NONE), node, is_child };

	array_push(&profile->tree.links, link);
}

static void
read_node_member(struct v8_profile *profile, struct json_reader *json, const struct json_token *key)
{
	struct open_node *open = array_last(&profile->open);
	struct v8_node *node = &profile->nodes.items[open->number];
	struct strings *strings = &profile->part->strings;

	if (json_is(key, "id")) {
		node_tree_set_id(&profile->tree, open->number,
				 (uint64_t) json_read_integer(json, 0));
	} else if (json_is(key, "callFrame")) {
		json_each_member (json, inner)
			read_function_member(json, inner, strings, &open->function);
	} else if (json_is(key, "hitCount")) {
		node->weight = read_weight(json);
	} else if (json_is(key, "selfSize")) {
		node->weight = read_weight(json);
		profile->is_heap = true;
	} else if (json_is(key, "children")) {
		open->in_children = json_enter(json, JSON_ARRAY);
	} else if (json_is(key, "parent")) {
		read_link(profile, json, open->number, false);
	} else if (json_is(key, "positionTicks")) {
		read_ticks(profile, json, node);
	} else {
		read_function_member(json, key, strings, &open->function);
	}
}

static void
open_node(struct v8_profile *profile, struct json_reader *json, uint32_t parent)
{
	if (!json_enter(json, JSON_OBJECT))
		return;

	uint32_t number = node_tree_add(&profile->tree);

	profile->tree.nodes.items[number].parent = parent;
	array_extend(&profile->nodes, number + 1);
	array_push(&profile->open, (struct open_node){ .number = number });
}

/* Reads a node, whose children are either ids or further nodes. */
static void
read_node(struct v8_profile *profile, struct json_reader *json)
{
	open_node(profile, json, 0);
	while (profile->open.count > 0) {
		struct open_node *open = array_last(&profile->open);

		if (open->in_children && json_element(json)) {
			if (json_peek(json) == JSON_OBJECT)
				open_node(profile, json, open->number);
			else
				read_link(profile, json, open->number, true);
			continue;
		}
		open->in_children = false;

		const struct json_token *key = json_member(json);

		if (key) {
			read_node_member(profile, json, key);
			continue;
		}
		profile->tree.nodes.items[open->number].frame = frame_of(profile, open->function);
		profile->open.count--;
	}
}

static void
read_samples(struct v8_profile *profile, struct json_reader *json)
{
	/* A heap profile's are objects, and say nothing that its nodes do not. */
	json_each_element (json) {
		if (json_peek(json) == JSON_OBJECT) {
			json_skip(json);
			continue;
		}

		int64_t id = json_read_integer(json, NONE);

		if (json->state == JSON_SOUND)
			array_push(&profile->samples, id);
	}
}

static void
read_times(struct v8_profile *profile, struct json_reader *json, bool are_absolute)
{
	int64_t previous = 0;

	profile->has_timestamps = are_absolute;
	json_each_element (json) {
		int64_t time = read_microseconds(json, previous);

		if (json->state == JSON_SOUND)
			array_push(&profile->deltas, time - previous);
		previous = are_absolute ? time : 0;
	}
}

void
v8_profile_read_member(struct v8_profile *profile, struct json_reader *json,
		       const struct json_token *key)
{
	if (json_is(key, "nodes")) {
		json_each_element (json)
			read_node(profile, json);
	} else if (json_is(key, "head")) {
		profile->is_nested = true;
		read_node(profile, json);
	} else if (json_is(key, "samples")) {
		read_samples(profile, json);
	} else if (json_is(key, "timeDeltas") || json_is(key, "timestamps")) {
		read_times(profile, json, json_is(key, "timestamps"));
	} else if (json_is(key, "lines")) {
		json_each_element (json)
			array_push(&profile->lines, json_read_integer(json, 0));
	} else if (json_is(key, "startTime")) {
		profile->start = read_microseconds(json, 0);
	} else if (json_is(key, "endTime")) {
		profile->end = read_microseconds(json, 0);
	} else {
		json_skip(json);
	}
}

void
v8_profile_read(struct v8_profile *profile, struct json_reader *json)
{
	json_each_member (json, key)
		v8_profile_read_member(profile, json, key);
}

void
v8_profile_end_chunk(struct v8_profile *profile, int64_t time)
{
	size_t first = profile->chunks.count > 0 ? array_last(&profile->chunks)->end : 0;
	size_t end = profile->samples.count;

	array_extend(&profile->deltas, end);
	array_extend(&profile->lines, end);
	profile->deltas.count = profile->lines.count = end;
	array_push(&profile->chunks, (struct v8_chunk){ time, first, end });
}

void
v8_profile_free(struct v8_profile *profile)
{
	node_tree_free(&profile->tree);
	array_free(&profile->nodes);
	array_free(&profile->ticks);
	array_free(&profile->open);
	array_free(&profile->samples);
	array_free(&profile->deltas);
	array_free(&profile->lines);
	array_free(&profile->chunks);
}
