/* Append-only tables of 64-bit integers, stored by column.
 *
 * Each block of a column is packed as offsets from its minimum, in as few whole bytes as they
 * need: a time takes three or four, and a column that never changes takes none. A block also
 * knows its maximum and the running sum, so the packing is the index: sums and searches over any
 * range of rows touch at most two blocks' values, and a maximum reads one figure a block.
 *
 * Append, then seal, then read. Ranges of rows are [first, end). */
#ifndef TRAWL_BASE_TABLE_H
#define TRAWL_BASE_TABLE_H

#include "base/array.h"
#include "base/bytes.h"

#include <stdbool.h>

/* An absent value. It costs no room, adds nothing to a sum and is less than any other. */
#define NONE INT64_MIN

enum {
	BLOCK_SHIFT = 8,
	BLOCK_ROWS = 1 << BLOCK_SHIFT,
};

struct block {
	const uint8_t *bytes;
	uint64_t mask;    /* Of the `width` low bytes. */
	int64_t min, max; /* Of the values present; NONE if there are none. */
	int64_t sum;      /* Of this block and all before it. */
	uint8_t width;
	bool sparse;   /* An offset equal to `mask` stands for NONE. */
	bool is_owner; /* `bytes` begins an allocation, which later columns may share. */
};

struct column {
	ARRAY(struct block) blocks;
};

struct table {
	size_t count;
	int width; /* The number of columns. */
	struct column *columns;
	int64_t *open; /* The rows not yet packed. */
	size_t open_count, open_capacity;
};

void table_init(struct table *table, int width);
void table_free(struct table *table);

/* Of a sealed table. */
struct table table_copy(const struct table *table);

/* Packs the last rows. Nothing may be appended afterwards. */
void table_seal(struct table *table);

/* Adds a column in which the rows so far are NONE, and returns its number. */
int table_add_column(struct table *table);

/* Moves the columns of `extra` to the right of `table`. Both are sealed, with equal counts. */
void table_join(struct table *table, struct table *extra);

/* Frees the values of one block, which must not be read again. */
void table_drop_block(struct table *table, size_t block);

/* table_add_row's helper. */
void table_make_room(struct table *table);

/* Appends a row and returns its values, all of which the caller must set at once. */
static inline int64_t *
table_add_row(struct table *table)
{
	if (table->open_count == table->open_capacity)
		table_make_room(table);
	table->count++;
	return table->open + table->open_count++ * (size_t) table->width;
}

/* The values of the row before the one just added, or NULL if that has been packed. */
static inline int64_t *
table_previous_row(struct table *table)
{
	return table->open_count > 1 ? table->open + (table->open_count - 2) * (size_t) table->width
				     : NULL;
}

/* Takes back the row just added. */
static inline void
table_retract_row(struct table *table)
{
	table->count--;
	table->open_count--;
}

/* Appends a row given as its values, in column order. */
#define table_append(table, ...)                                                           \
	do {                                                                               \
		const int64_t row_[] = { __VA_ARGS__ };                                    \
		int64_t *added_ = table_add_row(table);                                    \
		_Pragma("GCC unroll 16") for (size_t at_ = 0; at_ < COUNT_OF(row_); at_++) \
			added_[at_] = row_[at_];                                           \
	} while (0)

static inline int64_t
block_get(const struct block *block, size_t position)
{
	uint64_t offset = load_u64(block->bytes + position * block->width) & block->mask;
	int64_t value = (int64_t) ((uint64_t) block->min + offset);

	return (block->sparse & (offset == block->mask)) ? NONE : value;
}

static inline const struct block *
table_block(const struct table *table, int column, size_t row)
{
	return &table->columns[column].blocks.items[row >> BLOCK_SHIFT];
}

static inline int64_t
table_get(const struct table *table, int column, size_t row)
{
	return block_get(table_block(table, column, row), row & (BLOCK_ROWS - 1));
}

/* Unpacks from `first` to `end` or the end of its block, whichever comes sooner, into room for
 * BLOCK_ROWS values. Returns how many. This is the quick way to scan a column. */
size_t table_read(const struct table *table, int column, size_t first, size_t end, int64_t *values);

/* In a column sorted upwards, the first row whose value is at least `value`, or the count. */
size_t table_search(const struct table *table, int column, int64_t value);

int64_t table_sum(const struct table *table, int column, size_t first, size_t end);

/* The largest value, or NONE. */
int64_t table_max(const struct table *table, int column, size_t first, size_t end);

/* The first, or last, row whose value exceeds `floor`; `end` if there is none. */
size_t table_find(const struct table *table, int column, size_t first, size_t end, int64_t floor);
size_t table_find_last(const struct table *table, int column, size_t first, size_t end,
		       int64_t floor);

#endif
