/* Hash functions. */
#ifndef TRAWL_BASE_HASH_H
#define TRAWL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size);

/* Folds `value` into `hash`. Every bit of the result depends on both. */
static inline uint64_t
hash_mix(uint64_t hash, uint64_t value)
{
	uint64_t mixed = (hash * 0xff51afd7ed558ccdU + value + 1) * 0x9e3779b97f4a7c15U;

	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
	return mixed ^ mixed >> 32;
}

#endif
