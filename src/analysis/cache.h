/* Results by key. Those in use are counted and always kept; of the rest, the least recently used
 * go when there are too many or they take too much room. For one thread. */
#ifndef TRAWL_ANALYSIS_CACHE_H
#define TRAWL_ANALYSIS_CACHE_H

#include "base/array.h"

#include <stdint.h>

enum {
	CACHE_ENTRIES = 256, /* The most that are kept unused. */
};

struct cache_entry {
	uint64_t key;
	void *value;
	void (*free)(void *value);
	size_t (*measure)(const void *value); /* May be NULL for something small. */
	size_t size;                          /* When last released: a value may grow in use. */
	int references;
};

/* Zero all but the limit. */
struct cache {
	size_t limit;                        /* In bytes, for the unused entries. */
	ARRAY(struct cache_entry *) entries; /* The least recently used first. */
};

/* These return a reference to release, or NULL if there is no such key. Of `entry`, the key, the
 * value and the functions are used; the cache takes the value over. */
struct cache_entry *cache_find(struct cache *cache, uint64_t key);
struct cache_entry *cache_add(struct cache *cache, struct cache_entry entry);

/* NULL is ignored. */
void cache_release(struct cache *cache, struct cache_entry *entry);

/* Frees every value, in use or not. */
void cache_free(struct cache *cache);

#endif
