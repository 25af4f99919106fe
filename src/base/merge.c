#include "base/merge.h"

static const struct merge_rank last_rank = { INT64_MAX, UINT64_MAX };

static inline bool
precedes(struct merge_rank a, struct merge_rank b)
{
	return (a.key < b.key) | ((a.key == b.key) & (a.tie < b.tie));
}

void
merge_add(struct merge *merge, struct table *table)
{
	for (size_t row = 0; row < table->count; row += BLOCK_ROWS) {
		const struct block *keys = table_block(table, 0, row);
		struct merge_rank rank = { keys->sparse ? NONE : keys->min,
					   (uint64_t) merge->waiting.count << 32 };

		array_push(&merge->waiting, (struct merge_block){ rank, merge->tables.count, row });
	}
	array_push(&merge->tables, table);
}

static int
compare_latest_first(const void *left, const void *right)
{
	const struct merge_block *a = left, *b = right;

	return precedes(a->rank, b->rank) - precedes(b->rank, a->rank);
}

/* Which of two rows is next cannot be predicted, so the tournament is played without branches. */
static inline void
replay(struct merge *merge, size_t slot, struct merge_rank rank)
{
	struct merge_rank *tree = merge->tournament;
	size_t node = merge->cursors.count + slot;

	for (; node > 1; node /= 2) {
		struct merge_rank rival = tree[node ^ 1];
		uint64_t lost = -(uint64_t) precedes(rival, rank);

		tree[node] = rank;
		rank.key ^= (rank.key ^ rival.key) & (int64_t) lost;
		rank.tie ^= (rank.tie ^ rival.tie) & lost;
	}
	tree[1] = rank;
}

static void
double_slots(struct merge *merge)
{
	size_t old = merge->cursors.count, slots = MAX(old * 2, 1);
	struct merge_rank *before = merge->tournament;

	merge->tournament = allocate(slots * 2, sizeof(*before));
	for (size_t node = 0; node < slots * 2; node++)
		merge->tournament[node] = last_rank;
	for (size_t slot = old; slot < slots; slot++) {
		array_push(&merge->cursors, NULL);
		array_push(&merge->vacant, slot);
	}
	for (size_t slot = 0; slot < old; slot++)
		replay(merge, slot, before[old + slot]);
	free(before);
}

/* An insertion sort, since disorder within a block is rare and local. */
static void
sort_block(struct merge_cursor *cursor)
{
	for (size_t i = 0; i < cursor->count; i++) {
		int64_t key = cursor->keys[i];
		size_t place = i;

		for (; place > 0 && cursor->keys[place - 1] > key; place--) {
			cursor->keys[place] = cursor->keys[place - 1];
			cursor->order[place] = cursor->order[place - 1];
		}
		cursor->keys[place] = key;
		cursor->order[place] = (uint8_t) i;
	}
}

static void
open_next_block(struct merge *merge)
{
	struct merge_block block = merge->waiting.items[--merge->waiting.count];
	const struct table *table = merge->tables.items[block.source];

	if (merge->vacant.count == 0)
		double_slots(merge);

	size_t slot = merge->vacant.items[--merge->vacant.count];
	struct merge_cursor *cursor = merge->cursors.items[slot];

	if (!cursor)
		cursor = merge->cursors.items[slot] = allocate(1, sizeof(*cursor));
	cursor->block = block;
	cursor->position = 0;
	cursor->count = table_read(table, 0, block.first_row, table->count, cursor->keys);
	sort_block(cursor);
	replay(merge, slot, (struct merge_rank){ block.rank.key, block.rank.tie | slot });
}

static inline void
leave_row(struct merge *merge)
{
	struct merge_rank rank = merge->tournament[1];
	size_t slot = (uint32_t) rank.tie;
	struct merge_cursor *cursor = merge->cursors.items[slot];

	if (++cursor->position < cursor->count) {
		rank.key = cursor->keys[cursor->position];
	} else {
		if (merge->consume)
			table_drop_block(merge->tables.items[merge->source],
					 merge->row / BLOCK_ROWS);
		array_push(&merge->vacant, slot);
		rank = last_rank;
	}
	replay(merge, slot, rank);
}

bool
merge_next(struct merge *merge)
{
	if (merge->tournament) {
		leave_row(merge);
	} else {
		array_sort(&merge->waiting, compare_latest_first);
		double_slots(merge);
	}
	while (merge->waiting.count > 0 &&
	       precedes(array_last(&merge->waiting)->rank, merge->tournament[1]))
		open_next_block(merge);
	if (merge->tournament[1].tie == last_rank.tie) {
		merge_free(merge);
		return false;
	}

	const struct merge_cursor *cursor =
		merge->cursors.items[(uint32_t) merge->tournament[1].tie];

	merge->key = merge->tournament[1].key;
	merge->source = cursor->block.source;
	merge->row = cursor->block.first_row + cursor->order[cursor->position];
	merge->table = merge->tables.items[merge->source];
	return true;
}

void
merge_free(struct merge *merge)
{
	array_each (cursor, &merge->cursors)
		free(*cursor);
	array_free(&merge->cursors);
	array_free(&merge->vacant);
	array_free(&merge->waiting);
	array_free(&merge->tables);
	free(merge->tournament);
	merge->tournament = NULL;
}

void
table_sort(struct table *table)
{
	struct merge merge = { .consume = true };
	struct table sorted;

	table_seal(table);
	table_init(&sorted, table->width);
	merge_add(&merge, table);
	while (merge_next(&merge)) {
		int64_t *row = table_add_row(&sorted);

		for (int column = 0; column < sorted.width; column++)
			row[column] = merge_get(&merge, column);
	}
	table_seal(&sorted);
	table_free(table);
	*table = sorted;
}
