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
	if (block->is_owner)
		free((void *) block->bytes);
	block->is_owner = false;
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

struct table
table_copy(const struct table *table)
{
	struct table copy;

	table_init(&copy, table->width);
	copy.count = table->count;
	for (int i = 0; i < table->width; i++) {
		size_t left = table->count;

		copy.columns[i] = table->columns[i];
		array_unshare(&copy.columns[i].blocks);
		array_each (block, &copy.columns[i].blocks) {
			size_t rows = MIN(left, BLOCK_ROWS), size = rows * block->width;

			block->is_owner = size > 0;
			if (size > 0)
				block->bytes = memcpy(allocate(size + sizeof(uint64_t), 1),
						      block->bytes, size);
			left -= rows;
		}
	}
	return copy;
}

enum {
	LANES = 4
};

typedef int64_t lanes __attribute__((vector_size(LANES * sizeof(int64_t))));
typedef uint64_t unsigned_lanes __attribute__((vector_size(sizeof(lanes))));

/* Of LANES neighbouring columns. The arithmetic wraps so that NONE needs no branch. */
struct extremes {
	lanes below_min, max, absent;
	unsigned_lanes sum;
};

static inline __attribute__((always_inline)) void
scan_rows(const int64_t *values, size_t count, size_t stride, struct extremes *found)
{
	struct extremes so_far = { .below_min = (lanes){ 0 } + INT64_MAX,
				   .max = (lanes){ 0 } + NONE };

	for (; count > 0; count--, values += stride) {
		lanes row;

		memcpy(&row, values, sizeof(row));

		lanes below = (lanes) ((unsigned_lanes) row - 1);

		so_far.below_min ^= (so_far.below_min ^ below) & (below < so_far.below_min);
		so_far.max ^= (so_far.max ^ row) & (row > so_far.max);
		so_far.sum += (unsigned_lanes) row;
		so_far.absent -= row == NONE;
	}
	*found = so_far;
}

#ifdef __x86_64__
/* The baseline x86-64 cannot compare 64-bit lanes. */
__attribute__((target("avx2"))) static void
scan_rows_avx2(const int64_t *values, size_t count, size_t stride, struct extremes *found)
{
	scan_rows(values, count, stride, found);
}
#endif

static void
find_extremes(const int64_t *values, size_t count, size_t stride, struct extremes *found)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2")) {
		scan_rows_avx2(values, count, stride, found);
		return;
	}
#endif
	scan_rows(values, count, stride, found);
}

static struct block
plan_block(const struct extremes *found, int lane, size_t count)
{
	uint64_t absent = (uint64_t) found->absent[lane];

	if (absent == count)
		return absent_block;

	struct block block = {
		.bytes = no_bytes,
		.min = found->below_min[lane] + 1,
		.max = found->max[lane],
		.sum = (int64_t) (found->sum[lane] - absent * (uint64_t) NONE),
		.sparse = absent > 0,
	};

	for (uint64_t range = (uint64_t) block.max - (uint64_t) block.min + block.sparse; range;
	     range >>= 8) {
		block.mask = block.mask << 8 | 0xff;
		block.width++;
	}
	return block;
}

static void
pack_values(uint8_t *at, const struct block block, const int64_t *values, size_t count,
	    size_t stride)
{
	uint64_t min = (uint64_t) block.min;

	if (block.sparse) {
#pragma GCC unroll 4
		for (; count > 0; count--, at += block.width, values += stride)
			store_u64(at, ((uint64_t) *values - min) | -(uint64_t) (*values == NONE));
	} else {
#pragma GCC unroll 4
		for (; count > 0; count--, at += block.width, values += stride)
			store_u64(at, (uint64_t) *values - min);
	}
}

/* Gives each column a block that lacks only its bytes, and returns the sum of their widths. */
static size_t
plan_open_rows(struct table *table)
{
	size_t row_size = 0;
	struct extremes found;

	for (int i = 0; i < table->width; i++) {
		struct column *column = &table->columns[i];

		if (i % LANES == 0)
			find_extremes(table->open + i, table->open_count, (size_t) table->width,
				      &found);

		struct block block = plan_block(&found, i % LANES, table->open_count);

		if (column->blocks.count > 0)
			block.sum = (int64_t) ((uint64_t) block.sum +
					       (uint64_t) array_last(&column->blocks)->sum);
		array_push(&column->blocks, block);
		row_size += block.width;
	}
	return row_size;
}

/* The columns share one allocation, since threads take turns at the heap. */
static void
pack_open_rows(struct table *table)
{
	size_t count = table->open_count, size = plan_open_rows(table) * count, used = 0;
	uint8_t *bytes = NULL;

	for (int i = 0; i < table->width; i++) {
		struct block *block = array_last(&table->columns[i].blocks);

		if (block->width == 0)
			continue;
		block->is_owner = !bytes;
		/* Values are written and read eight bytes at a time, hence the slack. */
		if (!bytes)
			bytes = reallocate(NULL, size + sizeof(uint64_t), 1);
		block->bytes = bytes + used;
		pack_values(bytes + used, *block, table->open + i, count, (size_t) table->width);
		used += block->width * count;
	}
	table->open_count = 0;
}

/* The last lanes may reach past the last row. */
static int64_t *
allocate_rows(size_t count, size_t width)
{
	return allocate(count * width + LANES, sizeof(int64_t));
}

void
table_make_room(struct table *table)
{
	if (table->open_count == BLOCK_ROWS) {
		pack_open_rows(table);
		return;
	}
	table->open_capacity = MAX(4, table->open_capacity * 4);
	int64_t *open = allocate_rows(table->open_capacity, (size_t) table->width);

	if (table->open)
		memcpy(open, table->open,
		       table->open_count * (size_t) table->width * sizeof(*open));
	free(table->open);
	table->open = open;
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
	int64_t *open = allocate_rows(table->open_capacity, old + 1);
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

	/* Apart, so that the usual loop is compiled without the test for NONE. */
	if (block.sparse) {
		for (size_t i = 0; i < count; i++)
			values[i] = block_get(&block, skipped + i);
		return count;
	}
#pragma GCC unroll 4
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
