/* Reads a thread's markers, and pairs their starts and ends. */
#include "formats/firefox/profile.h"

enum phase {
	PHASE_INSTANT,
	PHASE_INTERVAL,
	PHASE_START,
	PHASE_END,
};

/* Half of a marker, whose other half may yet come. */
struct half {
	struct marker marker;
	enum phase phase; /* PHASE_INSTANT once it is paired. */
	size_t outer;     /* The start of the same name that was open before, plus one. */
};

struct pairing {
	struct thread *thread;
	ARRAY(struct half) halves;
	struct map open, requests; /* From a name, or a request's id, to a half, plus one. */
};

static size_t
hold(struct pairing *pairing, const struct marker *marker, enum phase phase, size_t outer)
{
	array_push(&pairing->halves, (struct half){ *marker, phase, outer });
	return pairing->halves.count;
}

static void
join(struct pairing *pairing, const struct marker *start, const struct marker *end)
{
	struct marker marker = *start;

	marker.end = end->end;
	marker.data[1] = end->data[0];
	add_marker(pairing->thread, &marker);
}

/* Returns the half, which lasts until another is held. */
static const struct half *
take(struct pairing *pairing, size_t place)
{
	struct half *half = &pairing->halves.items[place - 1];

	half->phase = PHASE_INSTANT;
	pairing->halves.count -= place == pairing->halves.count;
	return half;
}

static void
pair_by_name(struct pairing *pairing, const struct marker *marker, enum phase phase)
{
	size_t latest = map_get(&pairing->open, marker->name);

	if (phase == PHASE_START) {
		map_put(&pairing->open, marker->name, hold(pairing, marker, phase, latest));
	} else if (!latest) {
		hold(pairing, marker, phase, 0);
	} else {
		const struct half *start = take(pairing, latest);

		if (start->outer)
			map_put(&pairing->open, marker->name, start->outer);
		else
			map_remove(&pairing->open, marker->name);
		join(pairing, &start->marker, marker);
	}
}

/* A request is two intervals, the wait to start and the rest, which come in either order. */
static void
pair_request(struct pairing *pairing, const struct marker *marker)
{
	const struct profile *profile = pairing->thread->profile;
	uint64_t id = (uint64_t) real_to_bits(number_or(member(profile, marker->data[0], "id"), 0));
	enum phase phase = member_is(profile, marker->data[0], "status", "STATUS_START")
				   ? PHASE_START
				   : PHASE_INTERVAL;
	size_t other = map_get(&pairing->requests, id);

	if (!other || pairing->halves.items[other - 1].phase == phase) {
		map_put(&pairing->requests, id, hold(pairing, marker, phase, 0));
		return;
	}
	map_remove(&pairing->requests, id);
	if (phase == PHASE_START)
		join(pairing, marker, &take(pairing, other)->marker);
	else
		join(pairing, &take(pairing, other)->marker, marker);
}

static void
add_lone_halves(struct pairing *pairing)
{
	array_each (half, &pairing->halves) {
		if (half->phase == PHASE_START)
			half->marker.end = pairing->thread->end;
		else if (half->phase == PHASE_END)
			half->marker.start = pairing->thread->start;
		half->marker.is_incomplete = half->phase != PHASE_INTERVAL;
		if (half->phase != PHASE_INSTANT)
			add_marker(pairing->thread, &half->marker);
	}
}

/* Before markers had phases, their payloads told. */
static enum phase
old_phase(const struct profile *profile, struct value data, struct value *start, struct value *end)
{
	struct value from = member(profile, data, "startTime"),
		     to = member(profile, data, "endTime");

	*end = *start;
	if (member_is(profile, data, "interval", "start"))
		return PHASE_START;
	if (member_is(profile, data, "interval", "end"))
		return PHASE_END;
	if (from.kind != VALUE_NUMBER || to.kind != VALUE_NUMBER)
		return PHASE_INSTANT;
	*start = from;
	*end = to;
	return PHASE_INTERVAL;
}

static struct sample
allocation_of(struct thread *thread, const struct marker *marker)
{
	return (struct sample){
		.time = marker->start,
		.stack = payload_stack(thread, marker->data[0]),
		.weight = whole(number_or(member(thread->profile, marker->data[0], "size"), 0)),
	};
}

static void
route(struct pairing *pairing, const struct marker *marker, enum phase phase)
{
	struct thread *thread = pairing->thread;
	const struct profile *profile = thread->profile;
	struct value data = marker->data[0];
	const char *type = text_of(profile, string_of(member(profile, data, "type")));

	if (profile->is_gecko && strcmp(type, "JS allocation") == 0)
		add_script_allocation(thread, allocation_of(thread, marker),
				      string_of(member(profile, data, "className")));
	else if (profile->is_gecko && strcmp(type, "Native allocation") == 0)
		add_native_allocation(thread, allocation_of(thread, marker),
				      member(profile, data, "memoryAddress"));
	else if (phase == PHASE_START || phase == PHASE_END)
		pair_by_name(pairing, marker, phase);
	else if (phase == PHASE_INTERVAL && strcmp(type, "Network") == 0)
		pair_request(pairing, marker);
	else
		add_marker(thread, marker);
}

void
read_markers(struct thread *thread)
{
	struct profile *profile = thread->profile;
	struct value table = member(profile, thread->object, "markers");
	struct cursor names = column(profile, table, "name");
	struct cursor starts = column_or(profile, table, "startTime", "time");
	struct cursor ends = column(profile, table, "endTime");
	struct cursor phases = column(profile, table, "phase");
	struct cursor categories = column(profile, table, "category");
	struct cursor payloads = column(profile, table, "data");
	struct pairing pairing = { .thread = thread };
	bool has_phases = cursor_more(&phases);
	size_t row = 0;

	for (; cursor_more(&names) && has_room(profile, row); row++) {
		const struct category *category = category_at(profile, cursor_next(&categories));
		struct value start = cursor_next(&starts), end = cursor_next(&ends);
		struct marker marker = { .name = id_at(profile, table, cursor_next(&names),
						       thread->tables->strings, "string"),
					 .category = category ? category->name : 0,
					 .end = NONE,
					 .data = { cursor_next(&payloads) } };
		enum phase phase = has_phases ? natural(cursor_next(&phases))
					      : old_phase(profile, marker.data[0], &start, &end);

		start = phase == PHASE_END ? end : start;
		if (start.kind != VALUE_NUMBER || phase > PHASE_END) {
			complain(profile, table, "lacks a time or a known phase for marker %zu",
				 row);
			continue;
		}
		marker.start = thread_time(thread, start.number);
		if (phase == PHASE_INTERVAL || phase == PHASE_END)
			marker.end = thread_time(thread, number_or(end, start.number));
		route(&pairing, &marker, phase);
	}
	add_lone_halves(&pairing);
	if (row > 0)
		part_count_records(profile->part, intern(profile, "markers"), row);
	array_free(&pairing.halves);
	map_free(&pairing.open);
	map_free(&pairing.requests);
}
