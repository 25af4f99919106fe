#include "base/merge.h"

void
merge_add(struct merge *merge, struct table *table)
{
	for (size_t row = 0; row < table->count; row += BLOCK_ROWS) {
		const struct block *keys = table_block(table, 0, row);

		array_push(&merge->waiting,
			   (struct merge_cursor){
				   .key = keys->sparse ? NONE : keys->min,
				   .source = (uint32_t) merge->tables.count,
				   .block = (uint32_t) (row / BLOCK_ROWS),
				   .count = (uint16_t) MIN(table->count - row, BLOCK_ROWS),
			   });
	}
	array_push(&merge->tables, table);
}

static inline bool
precedes(const struct merge_cursor *a, const struct merge_cursor *b)
{
	if (a->key != b->key)
		return a->key < b->key;
	return a->source != b->source ? a->source < b->source : a->block < b->block;
}

static int
compare_latest_first(const void *a, const void *b)
{
	return precedes(a, b) - precedes(b, a);
}

static inline size_t
cursor_row(const struct merge_cursor *cursor)
{
	return (size_t) cursor->block * BLOCK_ROWS +
	       (cursor->order ? cursor->order[cursor->position] : cursor->position);
}

/* An insertion sort, since disorder within a block is rare and local. */
static uint8_t *
order_block(const struct table *table, size_t first)
{
	int64_t keys[BLOCK_ROWS];
	size_t count = table_read(table, 0, first, table->count, keys), sorted = 1;

	while (sorted < count && keys[sorted - 1] <= keys[sorted])
		sorted++;
	if (sorted >= count)
		return NULL;

	uint8_t *order = allocate(count, sizeof(*order));

	for (size_t i = 0; i < count; i++) {
		size_t place = i;

		for (; place > 0 && keys[order[place - 1]] > keys[i]; place--)
			order[place] = order[place - 1];
		order[place] = (uint8_t) i;
	}
	return order;
}

static void
open_next_block(struct merge *merge)
{
	struct merge_cursor cursor = merge->waiting.items[--merge->waiting.count];
	size_t place = merge->heap.count;

	cursor.order =
		order_block(merge->tables.items[cursor.source], (size_t) cursor.block * BLOCK_ROWS);
	array_push(&merge->heap, cursor);
	for (; place > 0 && precedes(&cursor, &merge->heap.items[(place - 1) / 2]);
	     place = (place - 1) / 2)
		merge->heap.items[place] = merge->heap.items[(place - 1) / 2];
	merge->heap.items[place] = cursor;
}

static inline void
sift_down(struct merge_cursor *heap, size_t count)
{
	for (size_t place = 0, child; (child = place * 2 + 1) < count; place = child) {
		if (child + 1 < count)
			child += precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &heap[place]))
			break;

		struct merge_cursor sinking = heap[place];

		heap[place] = heap[child];
		heap[child] = sinking;
	}
}

static void
leave_row(struct merge *merge)
{
	struct merge_cursor *top = merge->heap.items;

	if (++top->position < top->count) {
		top->key = table_get(merge->table, 0, cursor_row(top));
	} else {
		if (merge->consume)
			table_drop_block(merge->tables.items[top->source], top->block);
		free(top->order);
		*top = merge->heap.items[--merge->heap.count];
	}
	sift_down(top, merge->heap.count);
}

bool
merge_next(struct merge *merge)
{
	if (merge->heap.count > 0) {
		leave_row(merge);
	} else if (!merge->started) {
		array_sort(&merge->waiting, compare_latest_first);
		merge->started = true;
	}
	while (merge->waiting.count > 0 &&
	       (merge->heap.count == 0 || precedes(array_last(&merge->waiting), merge->heap.items)))
		open_next_block(merge);
	if (merge->heap.count == 0) {
		merge_free(merge);
		return false;
	}

	const struct merge_cursor *top = merge->heap.items;

	merge->key = top->key;
	merge->source = top->source;
	merge->row = cursor_row(top);
	merge->table = merge->tables.items[top->source];
	return true;
}

void
merge_free(struct merge *merge)
{
	array_each (cursor, &merge->heap)
		free(cursor->order);
	array_free(&merge->heap);
	array_free(&merge->waiting);
	array_free(&merge->tables);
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
