/* perf empties each CPU's buffer in turn, and marks the end of each round. A round overlaps the
 * next in time but never the one after, so two rounds are all that need be held. */
#include "formats/perf/recording.h"

enum {
	PAGE_ROOM = 256 << 10,
	LOOK_AHEAD = 8,
};

struct queued {
	int64_t time;
	const uint8_t *bytes;
	struct chain_key chain_key;
};

struct pages {
	ARRAY(uint8_t *) all;
	size_t used, filled; /* Pages, and bytes of the last of those. */
};

struct record_queue {
	ARRAY(struct queued) records;
	struct pages this_round, last_round;
	int64_t latest, latest_of_last_round;
};

struct record_queue *
record_queue_new(void)
{
	struct record_queue *queue = allocate(1, sizeof(*queue));

	queue->latest = queue->latest_of_last_round = -1;
	return queue;
}

static void
pages_free(struct pages *pages)
{
	array_each (page, &pages->all)
		free(*page);
	array_free(&pages->all);
}

void
record_queue_free(struct record_queue *queue)
{
	pages_free(&queue->this_round);
	pages_free(&queue->last_round);
	array_free(&queue->records);
	free(queue);
}

static uint8_t *
take_room(struct pages *pages, size_t size)
{
	if (pages->used == 0 || pages->filled + size > PAGE_ROOM) {
		if (pages->used++ == pages->all.count)
			array_push(&pages->all, reallocate(NULL, PAGE_ROOM, 1));
		pages->filled = 0;
	}
	pages->filled += size;
	return pages->all.items[pages->used - 1] + pages->filled - size;
}

void
queue_record(struct recording *recording, const uint8_t *bytes, size_t size,
	     const struct record *record)
{
	struct record_queue *queue = recording->queue;
	const uint8_t *copy = memcpy(take_room(&queue->this_round, size), bytes, size);

	array_push(&queue->records, (struct queued){ record->time, copy, record->chain_key });
	queue->latest = MAX(queue->latest, record->time);
}

static size_t
end_of_run(const struct queued *records, size_t start, size_t count)
{
	size_t end = MIN(start + 1, count);

	while (end < count && records[end - 1].time <= records[end].time)
		end++;
	return end;
}

/* Merges each two runs that are in order into one, and returns how many that leaves. */
static size_t
merge_runs(const struct queued *from, struct queued *to, size_t count)
{
	size_t runs = 0;

	for (size_t left = 0; left < count; runs++) {
		size_t middle = end_of_run(from, left, count), right = middle;
		size_t end = end_of_run(from, middle, count);

		while (left < middle && right < end)
			*to++ = from[right].time < from[left].time ? from[right++] : from[left++];
		to = mempcpy(to, from + left, (middle - left) * sizeof(*to));
		to = mempcpy(to, from + right, (end - right) * sizeof(*to));
		left = end;
	}
	return runs;
}

/* Each buffer is in order already, so a pass or two do it. Ties keep their order. */
static void
sort_records(struct queued *records, size_t count)
{
	if (end_of_run(records, 0, count) == count)
		return;

	struct queued *spare = reallocate(NULL, count, sizeof(*spare));

	do
		merge_runs(records, spare, count);
	while (merge_runs(spare, records, count) > 1);
	free(spare);
}

static void
replay_until(struct recording *recording, int64_t time)
{
	struct record_queue *queue = recording->queue;
	struct queued *records = queue->records.items;
	size_t done = 0;

	if (queue->records.count == 0)
		return;
	sort_records(records, queue->records.count);
	for (; done < queue->records.count && records[done].time <= time; done++) {
		const struct queued *coming =
			&records[MIN(done + LOOK_AHEAD, queue->records.count - 1)];
		struct record record;

		expect_chain(recording->chains, coming->chain_key);
		__builtin_prefetch(coming->bytes);
		if (decode_record(recording, records[done].bytes, &record))
			continue;
		record.chain_key = records[done].chain_key;
		replay_record(recording, &record);
	}
	queue->records.count -= done;
	memmove(records, records + done, queue->records.count * sizeof(*records));
}

void
end_round(struct recording *recording)
{
	struct record_queue *queue = recording->queue;
	struct pages spent = { queue->last_round.all, 0, 0 };

	if (recording->is_backward || recording->is_directory)
		return;
	replay_until(recording, queue->latest_of_last_round);
	queue->latest_of_last_round = queue->latest;
	queue->last_round = queue->this_round;
	queue->this_round = spent;
}

void
drain_queue(struct recording *recording)
{
	replay_until(recording, INT64_MAX);
}
