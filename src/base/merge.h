/* Reads any number of sealed tables as one, in the order of their first column. Ties keep the
 * order in which the tables were added, then row order. The tables need not be sorted: a block is
 * opened only when its minimum is due, so nearly sorted rows cost little time and no memory. */
#ifndef TRAWL_BASE_MERGE_H
#define TRAWL_BASE_MERGE_H

#include "base/table.h"

struct merge_cursor {
	int64_t key;
	uint32_t source;
	uint32_t block;
	uint16_t position, count;
	uint8_t *order; /* Of the block's rows, or NULL if they are sorted. */
};

/* A zeroed merge is empty. */
struct merge {
	/* The current row. */
	int64_t key;
	size_t source; /* Tables are numbered as they are added. */
	size_t row;
	const struct table *table;

	bool consume; /* Free each block once it has been read. */
	bool started;
	ARRAY(struct table *) tables;
	ARRAY(struct merge_cursor) waiting; /* Unopened blocks, the soonest last. */
	ARRAY(struct merge_cursor) heap;
};

void merge_add(struct merge *merge, struct table *table);

/* Steps to the next row. Returns false, having freed the merge, when there are no more. */
bool merge_next(struct merge *merge);

/* For giving up early. */
void merge_free(struct merge *merge);

static inline int64_t
merge_get(const struct merge *merge, int column)
{
	return table_get(merge->table, column, merge->row);
}

/* Seals a table and sorts it, stably, by its first column. */
void table_sort(struct table *table);

#endif
