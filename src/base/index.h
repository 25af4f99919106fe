/* A hash index over items that the caller keeps, by their nonzero 32-bit ids. It holds no keys,
 * so the caller compares each candidate:
 *
 *	struct probe probe = index_probe(&index, hash);
 *
 *	while ((id = index_next(&index, &probe)))
 *		if (matches(id))
 *			return id;
 *	index_insert(&index, &probe, new_id);
 *
 * A zeroed index is empty. */
#ifndef TRAWL_BASE_INDEX_H
#define TRAWL_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct index_slot {
	uint32_t hash, id;
};

struct index {
	struct index_slot *slots;
	size_t mask, count;
};

struct probe {
	uint32_t hash;
	size_t position;
};

static inline struct probe
index_probe(const struct index *index, uint64_t hash)
{
	return (struct probe){ (uint32_t) hash, (uint32_t) hash & index->mask };
}

/* Says that `hash` may soon be probed for. */
static inline void
index_prefetch(const struct index *index, uint64_t hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[index_probe(index, hash).position]);
}

/* The next id filed under the probe's hash, or 0. */
static inline uint32_t
index_next(const struct index *index, struct probe *probe)
{
	while (index->slots && index->slots[probe->position].id) {
		struct index_slot slot = index->slots[probe->position];

		probe->position = (probe->position + 1) & index->mask;
		if (slot.hash == probe->hash)
			return slot.id;
	}
	return 0;
}

/* Files `id` under the hash of a probe that index_next() has run to its end. */
void index_insert(struct index *index, const struct probe *probe, uint32_t id);

/* Makes room for `count` ids, which saves rehashing when the number is known. */
void index_reserve(struct index *index, size_t count);

struct index index_copy(const struct index *index);
void index_free(struct index *index);

#endif
