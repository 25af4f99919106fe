#include "base/index.h"

#include "base/memory.h"

#include <stdbool.h>

static bool
is_crowded(size_t count, size_t slots)
{
	return count * 4 > slots * 3;
}

static void
place(struct index *index, struct index_slot slot, size_t position)
{
	while (index->slots[position].id)
		position = (position + 1) & index->mask;
	index->slots[position] = slot;
}

void
index_reserve(struct index *index, size_t count)
{
	struct index old = *index;
	size_t slots = 16;

	while (is_crowded(count, slots))
		slots *= 2;
	if (slots <= old.mask + 1)
		return;
	index->slots = allocate(slots, sizeof(*index->slots));
	index->mask = slots - 1;
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].id)
			place(index, old.slots[i], old.slots[i].hash & index->mask);
	free(old.slots);
}

void
index_insert(struct index *index, const struct probe *probe, uint32_t id)
{
	size_t position = probe->position;

	if (is_crowded(++index->count, index->mask + 1)) {
		index_reserve(index, index->count);
		position = probe->hash & index->mask;
	}
	place(index, (struct index_slot){ probe->hash, id }, position);
}

void
index_free(struct index *index)
{
	free(index->slots);
	*index = (struct index){ 0 };
}

struct index
index_copy(const struct index *index)
{
	struct index copy = *index;

	if (index->slots)
		copy.slots = (void *) copy_bytes(index->slots,
						 (index->mask + 1) * sizeof(*index->slots));
	return copy;
}
