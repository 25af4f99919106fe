#include "formats/extents.h"

/* Takes out of `wanted` the addresses that a part names, and returns whether there were any. */
static bool
supplies(const struct part *part, struct map *wanted)
{
	size_t before = wanted->count;

	array_each (symbol, &part->symbols)
		if (wanted->count > 0)
			map_remove(wanted, part->addresses.items[symbol->address].value);
	return wanted->count < before;
}

struct file_extent *
measure_segments(const struct segment *segments, size_t count)
{
	struct file_extent *extents = allocate(count, sizeof(*extents));
	struct map wanted = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct part *part = segments[i].part;
		bool rotates = segments[i].file->sequence != NONE;

		extents[i] = (struct file_extent){ .start = part->start,
						   .end = part->end,
						   .rotates = rotates };
		extents[i].borrows_names = rotates && part->symbols.count == 0;
		if (extents[i].borrows_names && count > 1)
			array_each (address, &part->addresses)
				map_put(&wanted, address->value, 1);
	}
	/* The newest are the last to rotate away. */
	for (size_t i = count; i-- > 0;)
		extents[i].lends_names = supplies(segments[i].part, &wanted);
	map_free(&wanted);
	return extents;
}
