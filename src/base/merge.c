#include "base/merge.h"

static const struct merge_rank last_rank = { INT64_MAX, UINT64_MAX };

static inline bool
precedes(struct merge_rank a, struct merge_rank b)
{
	return a.key < b.key || (a.key == b.key && a.tie < b.tie);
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

/* Which of two rows is next cannot be predicted, so the tournament is played without branches.
 * Returns the winner. */
static inline struct merge_rank
replay(struct merge_rank *tree, size_t node, struct merge_rank rank)
{
	for (; node > 1; node /= 2) {
		struct merge_rank rival = tree[node ^ 1];

		tree[node] = rank;
		if (__builtin_expect(rival.key == rank.key, false))
			rank.tie = MIN(rank.tie, rival.tie);
		rank.tie ^= (rank.tie ^ rival.tie) & -(uint64_t) (rival.key < rank.key);
		rank.key = MIN(rank.key, rival.key);
	}
	return tree[1] = rank;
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
		replay(merge->tournament, slots + slot, before[old + slot]);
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
	struct table *table = merge->tables.items[block.source];

	if (merge->vacant.count == 0)
		double_slots(merge);

	size_t slot = merge->vacant.items[--merge->vacant.count];
	struct merge_cursor *cursor = merge->cursors.items[slot];

	if (!cursor)
		cursor = merge->cursors.items[slot] = allocate(1, sizeof(*cursor));
	cursor->block = block;
	cursor->table = table;
	cursor->slot = slot;
	cursor->position = cursor->columns.count = 0;
	for (int column = 0; column < table->width; column++)
		array_push(&cursor->columns, *table_block(table, column, block.first_row));
	cursor->count = table_read(table, 0, block.first_row, table->count, cursor->keys);
	sort_block(cursor);
	replay(merge->tournament, merge->cursors.count + slot,
	       (struct merge_rank){ block.rank.key, block.rank.tie | slot });
}

static void
close_spent_block(struct merge *merge)
{
	const struct merge_cursor *cursor = merge->spent;

	if (merge->consume)
		table_drop_block(cursor->table, cursor->block.first_row / BLOCK_ROWS);
	array_push(&merge->vacant, cursor->slot);
	merge->spent = NULL;
}

static struct merge_rank
soonest_waiting(const struct merge *merge)
{
	return merge->waiting.count > 0 ? array_last(&merge->waiting)->rank : last_rank;
}

/* Until a block must be opened or closed. Choosing many rows at once keeps the tournament apart
 * from the caller's unpredictable branches. */
static void
pick_rows(struct merge *merge)
{
	struct merge_rank *tree = merge->tournament, winner = tree[1], due = soonest_waiting(merge);
	struct merge_pick *pick = merge->next_pick = merge->picks, *end = pick + BLOCK_ROWS;
	struct merge_cursor **cursors = merge->cursors.items;
	size_t slots = merge->cursors.count;

	while (pick < end && precedes(winner, due)) {
		size_t slot = (uint32_t) winner.tie;
		struct merge_cursor *cursor = cursors[slot];
		size_t position = cursor->position++;

		*pick++ = (struct merge_pick){ cursor, cursor->order[position], winner.key };
		if (position + 1 == cursor->count) {
			merge->spent = cursor;
			replay(tree, slots + slot, last_rank);
			break;
		}
		winner.key = cursor->keys[position + 1];
		winner = replay(tree, slots + slot, winner);
	}
	merge->picks_end = pick;
}

bool
merge_pick_rows(struct merge *merge)
{
	if (!merge->tournament) {
		array_sort(&merge->waiting, compare_latest_first);
		double_slots(merge);
		merge->picks = reallocate(NULL, BLOCK_ROWS, sizeof(*merge->picks));
	}
	if (merge->spent)
		close_spent_block(merge);
	while (precedes(soonest_waiting(merge), merge->tournament[1]))
		open_next_block(merge);
	if (merge->tournament[1].tie == last_rank.tie) {
		merge_free(merge);
		return false;
	}
	pick_rows(merge);
	return true;
}

void
merge_free(struct merge *merge)
{
	array_each (cursor, &merge->cursors) {
		if (*cursor)
			array_free(&(*cursor)->columns);
		free(*cursor);
	}
	array_free(&merge->cursors);
	array_free(&merge->vacant);
	array_free(&merge->waiting);
	array_free(&merge->tables);
	free(merge->tournament);
	free(merge->picks);
	merge->tournament = NULL;
	merge->picks = merge->next_pick = merge->picks_end = NULL;
	merge->spent = NULL;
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
