#include "base/table.h"

/* What blocks of width 0 point at, so that reading needs no test for them. */
static const uint8_t no_bytes[sizeof(uint64_t)];

static const struct block absent_block = { .bytes = no_bytes, .min = NONE, .max = NONE };

void
table_init(struct table *table, int width)
{
	*table = (struct table){
		.width = width,
		.columns = allocate((size_t) width, sizeof(*table->columns)),
	};
}

static void
drop(struct block *block)
{
	if (block->width > 0)
		free((void *) block->bytes);
	block->width = 0;
	block->bytes = no_bytes;
}

void
table_drop_block(struct table *table, size_t block)
{
	for (int i = 0; i < table->width; i++)
		drop(&table->columns[i].blocks.items[block]);
}

void
table_free(struct table *table)
{
	for (int i = 0; i < table->width; i++) {
		array_each (block, &table->columns[i].blocks)
			drop(block);
		array_free(&table->columns[i].blocks);
	}
	free(table->columns);
	free(table->open);
	*table = (struct table){ 0 };
}

/* Finds a block's extremes, sum and width. The arithmetic wraps so that NONE needs no branch. */
static struct block
measure(const int64_t *values, size_t count, size_t stride)
{
	int64_t below_min = INT64_MAX, max = NONE;
	uint64_t sum = 0, absent = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t value = values[i * stride];
		int64_t below = (int64_t) ((uint64_t) value - 1);

		below_min = MIN(below_min, below);
		max = MAX(max, value);
		sum += (uint64_t) value;
		absent += value == NONE;
	}
	if (absent == count)
		return absent_block;

	struct block block = {
		.bytes = no_bytes,
		.min = below_min + 1,
		.max = max,
		.sum = (int64_t) (sum - absent * (uint64_t) NONE),
		.sparse = absent > 0,
	};

	for (uint64_t range = (uint64_t) max - (uint64_t) block.min + block.sparse; range;
	     range >>= 8) {
		block.mask = block.mask << 8 | 0xff;
		block.width++;
	}
	return block;
}

static void
pack(struct column *column, const int64_t *values, size_t count, size_t stride)
{
	struct block block = measure(values, count, stride);

	if (block.width > 0) {
		/* Values are written and read eight bytes at a time, hence the slack. */
		uint8_t *bytes = reallocate(NULL, (count - 1) * block.width + sizeof(uint64_t), 1);

		for (size_t i = 0; i < count; i++) {
			int64_t value = values[i * stride];
			uint64_t offset = (uint64_t) value - (uint64_t) block.min;

			store_u64(bytes + i * block.width, offset | -(uint64_t) (value == NONE));
		}
		block.bytes = bytes;
	}
	if (column->blocks.count > 0)
		block.sum = (int64_t) ((uint64_t) block.sum +
				       (uint64_t) array_last(&column->blocks)->sum);
	array_push(&column->blocks, block);
}

static void
pack_open_rows(struct table *table)
{
	for (int i = 0; i < table->width; i++)
		pack(&table->columns[i], table->open + i, table->open_count, (size_t) table->width);
	table->open_count = 0;
}

void
table_make_room(struct table *table)
{
	if (table->open_count == BLOCK_ROWS) {
		pack_open_rows(table);
		return;
	}
	table->open_capacity = MAX(4, table->open_capacity * 4);
	table->open = reallocate(table->open, table->open_capacity * (size_t) table->width,
				 sizeof(*table->open));
}

void
table_seal(struct table *table)
{
	if (table->open_count > 0)
		pack_open_rows(table);
	free(table->open);
	table->open = NULL;
	table->open_capacity = 0;
}

int
table_add_column(struct table *table)
{
	size_t old = (size_t) table->width++;
	int64_t *open = allocate(table->open_capacity * (old + 1), sizeof(*open));
	struct column column = { 0 };

	for (size_t row = 0; row < table->open_count; row++) {
		memcpy(open + row * (old + 1), table->open + row * old, old * sizeof(*open));
		open[row * (old + 1) + old] = NONE;
	}
	free(table->open);
	table->open = open;
	for (size_t row = 0; row < table->count - table->open_count; row += BLOCK_ROWS)
		array_push(&column.blocks, absent_block);
	table->columns = reallocate(table->columns, old + 1, sizeof(column));
	table->columns[old] = column;
	return (int) old;
}

void
table_join(struct table *table, struct table *extra)
{
	size_t width = (size_t) table->width, added = (size_t) extra->width;

	table->columns = reallocate(table->columns, width + added, sizeof(*table->columns));
	memcpy(table->columns + width, extra->columns, added * sizeof(*table->columns));
	table->width += extra->width;
	extra->width = 0;
	table_free(extra);
}

/* The first row of the block after the one that holds `row`, but no later than `end`. */
static size_t
block_end(size_t row, size_t end)
{
	return MIN((row | (BLOCK_ROWS - 1)) + 1, end);
}

size_t
table_read(const struct table *table, int column, size_t first, size_t end, int64_t *values)
{
	const struct block block = *table_block(table, column, first);
	size_t count = block_end(first, end) - first, skipped = first % BLOCK_ROWS;

	for (size_t i = 0; i < count; i++)
		values[i] = block_get(&block, skipped + i);
	return count;
}

size_t
table_search(const struct table *table, int column, int64_t value)
{
	size_t low = 0, high = (table->count + BLOCK_ROWS - 1) / BLOCK_ROWS;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table_block(table, column, middle * BLOCK_ROWS)->max < value)
			low = middle + 1;
		else
			high = middle;
	}
	low = MIN(low * BLOCK_ROWS, table->count);
	high = block_end(low, table->count);
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table_get(table, column, middle) < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The sum of rows that lie in one block. */
static uint64_t
sum_within(const struct table *table, int column, size_t first, size_t end)
{
	uint64_t sum = 0;

	for (size_t row = first; row < end; row++) {
		int64_t value = table_get(table, column, row);

		sum += value == NONE ? 0 : (uint64_t) value;
	}
	return sum;
}

int64_t
table_sum(const struct table *table, int column, size_t first, size_t end)
{
	if (first >= end)
		return 0;

	size_t head_end = block_end(first, end);
	size_t tail = MAX(end - end % BLOCK_ROWS, head_end);
	uint64_t whole_blocks = (uint64_t) table_block(table, column, tail - 1)->sum -
				(uint64_t) table_block(table, column, first)->sum;

	return (int64_t) (sum_within(table, column, first, head_end) + whole_blocks +
			  sum_within(table, column, tail, end));
}

int64_t
table_max(const struct table *table, int column, size_t first, size_t end)
{
	int64_t max = NONE;

	for (size_t row = first; row < end; row = block_end(row, end)) {
		const struct block *block = table_block(table, column, row);
		size_t stop = block_end(row, end);

		if (stop - row == BLOCK_ROWS)
			max = MAX(max, block->max);
		for (size_t i = row; i < stop && max < block->max; i++)
			max = MAX(max, block_get(block, i % BLOCK_ROWS));
	}
	return max;
}

size_t
table_find(const struct table *table, int column, size_t first, size_t end, int64_t floor)
{
	for (size_t row = first; row < end; row = block_end(row, end)) {
		const struct block *block = table_block(table, column, row);

		if (block->max <= floor)
			continue;
		for (size_t i = row, stop = block_end(row, end); i < stop; i++)
			if (block_get(block, i % BLOCK_ROWS) > floor)
				return i;
	}
	return end;
}

size_t
table_find_last(const struct table *table, int column, size_t first, size_t end, int64_t floor)
{
	for (size_t row = end; row > first;) {
		const struct block *block = table_block(table, column, --row);

		if (block->max <= floor)
			row -= row % BLOCK_ROWS;
		else if (block_get(block, row % BLOCK_ROWS) > floor)
			return row;
	}
	return end;
}
