/* Maps, their transitions, and the inline caches that tell them apart. */
#include "formats/v8/log.h"

static uint32_t
new_map(struct v8_log *log, uint64_t address)
{
	map_put(&log->map_addresses, address, log->maps.count);
	array_push(&log->maps, (struct v8_map){ .time = log->time, .address = address });
	return (uint32_t) log->maps.count - 1;
}

/* One whose creation was not logged dates from its first mention. */
static uint32_t
map_at(struct v8_log *log, uint64_t address)
{
	uint32_t map = (uint32_t) map_get(&log->map_addresses, address);

	return map || !address ? map : new_map(log, address);
}

void
v8_read_map_creation(struct v8_log *log, struct fields *fields)
{
	int64_t time = take_time(fields);
	uint64_t address = take_address(fields);

	if (v8_accept(log, fields, time) && address)
		new_map(log, address);
}

void
v8_read_map_move(struct v8_log *log, struct fields *fields)
{
	int64_t time = take_time(fields);
	uint64_t from = take_address(fields), to = take_address(fields);
	uint64_t map = map_get(&log->map_addresses, from);

	if (!v8_accept(log, fields, time) || !map)
		return;
	map_remove(&log->map_addresses, from);
	map_put(&log->map_addresses, to, map);
}

/* From the words in brackets: "const data field 1:s, p: 0" or "const accessor descriptor". */
static const char *
representation_of(struct line kind)
{
	const char *colon = memchr(kind.at, ':', line_size(kind));

	if (line_starts(kind, "accessor"))
		return "accessor";
	if (!line_starts(kind, "data field") || !colon || colon + 1 == kind.end)
		return "constant";
	switch (colon[1]) {
	case 's':
		return "small integer";
	case 'd':
		return "double";
	case 'h':
		return "heap object";
	case 'v':
		return "none";
	default:
		return "any";
	}
}

/* "  [0]: 0x1: [String] in OldSpace: #price (data field 0:d, ...", or "... <Symbol: name> (...". */
static void
add_property(struct buffer *layout, struct line line)
{
	struct line name = line, kind = line;

	do {
		name.end = memchr(kind.at, '(', line_size(kind));
		if (!name.end)
			return;
		kind.at = name.end + 1;
		scan_prefix(&kind, "const ");
	} while (!line_starts(kind, "data ") && !line_starts(kind, "accessor "));
	while (name.at < name.end && *name.at != '#' && *name.at != '<' && *name.at != '"')
		name.at++;
	scan_prefix(&name, "#");
	name = line_trim(name);
	buffer_append(layout, name.at, line_size(name));
	buffer_add(layout, "\t");
	buffer_add(layout, representation_of(kind));
	buffer_add(layout, "\n");
}

/* Each map of a chain repeats its parent's properties, which can be most of a log. The layout has
 * them all, so a map with a parent keeps the full line of only its last. */
static string_id
keep_details(struct v8_log *log, struct line text, const char *first, const char *last)
{
	struct line parent = { line_find((struct line){ text.at, first }, "back pointer: "),
			       first };

	if (first == last || !parent.at || !line_find(scan_line(&parent), "<Map"))
		return v8_intern(log, text);
	buffer_truncate(&log->text, 0);
	buffer_append(&log->text, text.at, (size_t) (first - text.at));
	buffer_add(&log->text, "  (its parent's properties)\n");
	buffer_append(&log->text, last, (size_t) (text.end - last));
	return strings_intern(&log->part->strings, log->text.bytes, log->text.size);
}

void
v8_read_map_details(struct v8_log *log, struct fields *fields)
{
	int64_t time = take_time(fields);
	uint64_t address = take_address(fields);
	struct line text = unescape(&log->unescaped, take_rest(fields), ESCAPED_BYTES);

	if (!v8_accept(log, fields, time) || !address)
		return;

	uint32_t map = map_at(log, address);
	const char *first = text.at, *last = text.at;

	buffer_truncate(&log->text, 0);
	for (struct line rest = text; rest.at < rest.end;) {
		struct line line = scan_line(&rest);

		if (!line_starts(line, "  ["))
			continue;
		first = log->text.size > 0 ? first : line.at;
		last = line.at;
		add_property(&log->text, line);
	}
	log->maps.items[map].layout =
		strings_intern(&log->part->strings, log->text.bytes, log->text.size);
	log->maps.items[map].details = keep_details(log, text, first, last);
}

static uint32_t
find_root(struct v8_map *maps, uint32_t map)
{
	for (; maps[map].ancestor; map = maps[map].ancestor)
		if (maps[maps[map].ancestor].ancestor)
			maps[map].ancestor = maps[maps[map].ancestor].ancestor;
	return map;
}

/* A map keeps the first edge that leads to it, unless that would close a cycle. */
static bool
add_edge(struct v8_log *log, uint32_t to, const struct v8_map *edge)
{
	struct v8_map *map = &log->maps.items[to];

	if (!to || map->parent || (map->edge && !edge->parent) ||
	    find_root(log->maps.items, edge->parent) == to)
		return false;
	map->parent = map->ancestor = edge->parent;
	map->place = edge->place;
	map->edge = edge->edge;
	map->name = edge->name;
	map->reason = edge->reason;
	return true;
}

void
v8_read_map(struct v8_log *log, struct fields *fields)
{
	struct line type = take_text(fields);
	int64_t time = take_time(fields);
	uint64_t from = take_address(fields), to = take_address(fields);
	struct v8_map edge = { .place = v8_take_place(log, fields, take_address(fields)) };

	edge.reason = v8_unescape(log, take_text(fields));
	edge.name = v8_unescape(log, take_rest(fields));
	if (!v8_accept(log, fields, time))
		return;
	edge.edge = v8_intern(log, type);
	edge.parent = map_at(log, from);

	uint32_t target = map_at(log, to);

	if (!line_is(type, "NormalizeCached") && add_edge(log, target, &edge))
		return;

	int64_t *row = v8_add_event(log, ROLE_MAP_CHANGE, time);

	row[EVENT_NAME] = edge.edge;
	row[MAP_CHANGE_PLACE] = v8_optional(edge.place.stack);
	row[MAP_CHANGE_SITE] = v8_optional(edge.place.site);
	row[MAP_CHANGE_REASON] = v8_optional(edge.reason);
	row[MAP_CHANGE_DEPRECATES] = line_is(type, "Deprecate");
	row[MAP_CHANGE_MAP] = v8_link(edge.parent);
	row[MAP_CHANGE_TARGET] = v8_link(target);
	row[MAP_CHANGE_CODE] = v8_link(edge.place.code);
}

static string_id
cache_state(struct v8_log *log, struct line mark)
{
	static const char *const states[256] = {
		['X'] = "no feedback", ['0'] = "uninitialised", ['1'] = "monomorphic",
		['^'] = "recomputed",  ['P'] = "polymorphic",   ['N'] = "megamorphic",
		['D'] = "mega-DOM",    ['G'] = "generic",
	};
	uint8_t letter = line_size(mark) == 1 ? (uint8_t) *mark.at : 0;

	if (!states[letter])
		return v8_intern(log, mark);
	if (!log->cache_states[letter])
		log->cache_states[letter] = v8_word(log, states[letter]);
	return log->cache_states[letter];
}

void
v8_read_cache(struct v8_log *log, struct fields *fields)
{
	uint64_t address = take_address(fields);
	int64_t time = take_time(fields);
	struct v8_place place = v8_take_place(log, fields, address);
	struct line from = take_text(fields), to = take_text(fields);
	uint64_t map = take_address(fields);
	struct line key = take_text(fields), modifier = take_text(fields);
	struct line reason = take_text(fields);

	if (!v8_accept(log, fields, time))
		return;

	int64_t *row = v8_add_event(log, ROLE_CACHE, time);

	row[EVENT_NAME] = v8_intern(log, log->record);
	row[CACHE_PLACE] = v8_optional(place.stack);
	row[CACHE_SITE] = v8_optional(place.site);
	row[CACHE_KEY] = v8_optional(v8_unescape(log, key));
	row[CACHE_FROM] = cache_state(log, from);
	row[CACHE_TO] = cache_state(log, to);
	row[CACHE_MEGAMORPHIC] = line_is(to, "N");
	row[CACHE_MAP] = v8_link(map_at(log, map));
	row[CACHE_CODE] = v8_link(place.code);
	row[CACHE_MODIFIER] = v8_optional(v8_intern(log, modifier));
	row[CACHE_REASON] = v8_optional(v8_unescape(log, reason));
}

void
v8_finish_maps(struct v8_log *log)
{
	for (size_t number = 1; number < log->maps.count; number++) {
		const struct v8_map *map = &log->maps.items[number];
		int64_t *row = v8_add_event(log, ROLE_MAP, map->time);

		row[EVENT_NAME] = map->edge;
		row[MAP_PLACE] = v8_optional(map->place.stack);
		row[MAP_SITE] = v8_optional(map->place.site);
		row[MAP_NAME] = v8_optional(map->name);
		row[MAP_REASON] = v8_optional(map->reason);
		row[MAP_PARENT] = v8_link(map->parent);
		row[MAP_CODE] = v8_link(map->place.code);
		row[MAP_ADDRESS] = (int64_t) map->address;
		row[MAP_LAYOUT] = v8_optional(map->layout);
		row[MAP_DETAILS] = v8_optional(map->details);
	}
}
