/* Sifts the steps of spans. Ids recur, so a step before the window goes only if a close follows it
 * there; a step beyond the window stays until the close of a span that was open. */
#include "model/sieve/steps.h"

enum {
	/* Closes stay for a while, for the steps that other threads have yet to hand over. */
	LINGERING_CLOSES = 1 << 16,
};

/* A time is kept in a map as its distance from the window. */
struct closes {
	struct sieve *sieve;
	struct map before, after; /* From an id to its nearest close. */
	struct map witnesses;
	bool cuts_spans;
};

static void
keep_least(struct map *map, uint64_t key, uint64_t value)
{
	uint64_t known = map_get(map, key);

	if (!known || value < known)
		map_put(map, key, value);
}

static uint64_t
distance(struct range window, int64_t time)
{
	return (uint64_t) (time < window.start ? window.start - time : time - window.end);
}

static void
find_closes(struct closes *closes, struct table *log)
{
	struct range window = closes->sieve->window;

	table_seal(log);
	for (size_t row = 0; row < log->count; row++) {
		uint64_t id = (uint64_t) table_get(log, KEY_LOG_KEY, row);
		int64_t time = row_time(log, row);

		if (!is_within(window, time))
			keep_least(time < window.start ? &closes->before : &closes->after, id,
				   distance(window, time));
	}
}

/* Whether a step at a time up to the window's end is of a span that is not known to be over. */
static bool
may_reach_window(const struct closes *closes, uint64_t id, int64_t time)
{
	struct range window = closes->sieve->window;
	uint64_t closed = map_get(&closes->before, id);

	return time >= window.start || !closed || distance(window, time) < closed;
}

static bool
is_step_needed(const struct closes *closes, uint64_t id, int64_t time)
{
	struct range window = closes->sieve->window;

	if (time <= window.end)
		return may_reach_window(closes, id, time);
	if (!map_get(&closes->sieve->spans, id))
		return false;

	uint64_t closed = map_get(&closes->after, id);

	return !closed || distance(window, time) <= closed;
}

static void
find_open(const struct closes *closes, struct table *rows, struct map *open)
{
	struct sieve *sieve = closes->sieve;

	table_seal(rows);
	for (size_t row = 0; row < rows->count; row++) {
		uint64_t id = (uint64_t) table_get(rows, SPAN_NUMBER, row);
		int64_t time = row_time(rows, row);

		if (time > sieve->window.end || table_get(rows, SPAN_STATE, row) == SPAN_WHOLE ||
		    !may_reach_window(closes, id, time))
			continue;
		map_put(open, id, 1);
		if (sieve->has_cut_spans && !map_get(&sieve->spans, id)) {
			sieve->late_span =
				sieve->has_late_span ? MIN(sieve->late_span, time) : time;
			sieve->has_late_span = true;
		}
	}
}

/* One finished row stays, with its close, to show that the type was recorded. */
static void
sift_steps(struct closes *closes, struct table *rows)
{
	struct range window = closes->sieve->window;
	uint8_t *marks = allocate(rows->count + 1, 1);
	bool has_witness = false;

	for (size_t row = 0; row < rows->count; row++) {
		uint64_t id = (uint64_t) table_get(rows, SPAN_NUMBER, row);
		int64_t time = row_time(rows, row), step = table_get(rows, SPAN_STATE, row);
		int64_t end = time + MAX(table_get(rows, EVENT_DURATION, row), 0);

		if (step == SPAN_WHOLE) {
			marks[row] = time <= window.end && end >= window.start;
		} else {
			marks[row] = is_step_needed(closes, id, time);
			closes->cuts_spans |= !marks[row] && time > window.end;
		}
		if (!has_witness && (step == SPAN_WHOLE || step == SPAN_VISIT)) {
			has_witness = true;
			marks[row] = MARK_KEEP;
			map_put(&closes->witnesses, id, 1);
		}
	}
	keep_marked(rows, marks, NULL, NULL);
}

/* `*lingering` is how many more may linger. The newest are given the room. */
static void
sift_closes(const struct closes *closes, struct table *log, size_t *lingering)
{
	struct range window = closes->sieve->window;
	uint8_t *marks = mark_window(log, window);

	for (size_t row = log->count; row-- > 0;) {
		uint64_t id = (uint64_t) table_get(log, KEY_LOG_KEY, row);
		int64_t time = row_time(log, row);

		if (time > window.end) {
			marks[row] = is_step_needed(closes, id, time);
		} else if (time < window.start &&
			   map_get(&closes->before, id) == distance(window, time)) {
			bool lingers = *lingering > 0;

			*lingering -= lingers;
			marks[row] = lingers || map_get(&closes->witnesses, id);
		}
	}
	keep_marked(log, marks, NULL, NULL);
}

void
sift_spans(const struct sifting *sifting)
{
	struct sieve *sieve = sifting->sieve;
	struct closes closes = { .sieve = sieve };
	struct map open = sieve->knows_spans ? map_copy(&sieve->spans) : (struct map){ 0 };
	size_t lingering = LINGERING_CLOSES;

	array_each (part, &sifting->parts)
		find_closes(&closes, &(*part)->span_closes);
	array_each (part, &sifting->parts)
		array_each (type, &(*part)->event_types)
			if (type->is_span)
				find_open(&closes, &type->rows, &open);
	map_free(&sieve->spans);
	sieve->spans = open;
	array_each (part, &sifting->parts)
		array_each (type, &(*part)->event_types)
			if (type->is_span)
				sift_steps(&closes, &type->rows);
	for (size_t i = sifting->parts.count; i-- > 0;)
		sift_closes(&closes, &sifting->parts.items[i]->span_closes, &lingering);
	sieve->has_cut_spans |= closes.cuts_spans;
	map_free(&closes.before);
	map_free(&closes.after);
	map_free(&closes.witnesses);
}
