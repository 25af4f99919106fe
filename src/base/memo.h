/* Remembers what was worked out from a text, by the text's 64-bit hash alone: among a million
 * texts, the odds that any two are confused are 1 in 30 million. Its size is fixed, and a new entry
 * pushes out the one in its place, so the work must be safe to repeat. */
#ifndef TRAWL_BASE_MEMO_H
#define TRAWL_BASE_MEMO_H

#include "base/map.h"
#include "base/memory.h"

enum {
	MEMO_SIZE = 1 << 17
};

struct memo {
	struct map_entry entries[MEMO_SIZE];
};

/* Release with free(). */
static inline struct memo *
memo_new(void)
{
	return allocate(1, sizeof(struct memo));
}

/* Says that the slot for `hash` will soon be wanted. */
static inline void
memo_prefetch(const struct memo *memo, uint64_t hash)
{
	__builtin_prefetch(&memo->entries[hash % MEMO_SIZE]);
}

/* Where the value for `hash` is kept. It is 0 if there is none yet, and the caller's to set. */
static inline uint64_t *
memo_slot(struct memo *memo, uint64_t hash)
{
	struct map_entry *entry = &memo->entries[hash % MEMO_SIZE];

	if (entry->key != hash)
		*entry = (struct map_entry){ .key = hash };
	return &entry->value;
}

#endif
