/* Reads any number of sealed tables as one, in the order of their first column. Ties keep the
 * order in which the tables were added, then row order. The tables need not be sorted: a block is
 * opened only when its minimum is due, so nearly sorted rows cost little time and no memory. */
#ifndef TRAWL_BASE_MERGE_H
#define TRAWL_BASE_MERGE_H

#include "base/table.h"

struct merge_rank {
	int64_t key;
	uint64_t tie; /* The block's place among all blocks, above the slot of its cursor. */
};

struct merge_block {
	struct merge_rank rank;
	size_t source, first_row;
};

struct merge_cursor {
	struct merge_block block;
	struct table *table;
	size_t slot;
	size_t position, count;
	int64_t keys[BLOCK_ROWS];
	uint8_t order[BLOCK_ROWS];
	ARRAY(struct block) columns; /* Side by side, for merge_get(). */
};

struct merge_pick {
	const struct merge_cursor *cursor;
	size_t position; /* In its block. */
	int64_t key;
};

/* A zeroed merge is empty. */
struct merge {
	/* The current row. */
	int64_t key;
	size_t source; /* Tables are numbered as they are added. */
	size_t row;
	const struct table *table;
	const struct block *columns;

	bool consume; /* Free each block once it has been read. */
	ARRAY(struct table *) tables;
	ARRAY(struct merge_block) waiting;    /* Unopened blocks, the soonest last. */
	ARRAY(struct merge_cursor *) cursors; /* By slot. */
	ARRAY(size_t) vacant;
	struct merge_rank *tournament; /* A binary tree over the slots, with the winner at 1. */
	struct merge_pick *picks, *next_pick, *picks_end; /* The rows that come next. */
	struct merge_cursor *spent; /* The one whose last row is the last pick, if any. */
};

void merge_add(struct merge *merge, struct table *table);

/* merge_next's helper. */
bool merge_pick_rows(struct merge *merge);

/* Steps to the next row. Returns false, having freed the merge, when there are no more. */
static inline bool
merge_next(struct merge *merge)
{
	if (merge->next_pick == merge->picks_end && !merge_pick_rows(merge))
		return false;

	struct merge_pick pick = *merge->next_pick++;

	merge->key = pick.key;
	merge->source = pick.cursor->block.source;
	merge->row = pick.cursor->block.first_row + pick.position;
	merge->table = pick.cursor->table;
	merge->columns = pick.cursor->columns.items;
	return true;
}

/* For giving up early. */
void merge_free(struct merge *merge);

static inline int64_t
merge_get(const struct merge *merge, int column)
{
	return block_get(&merge->columns[column], merge->row % BLOCK_ROWS);
}

/* Seals a table and sorts it, stably, by its first column. */
void table_sort(struct table *table);

#endif
