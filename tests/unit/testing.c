#include "testing.h"

#include "base/hash.h"

uint64_t
random_next(uint64_t *seed)
{
	return hash_mix(0, (*seed)++);
}

uint64_t
random_below(uint64_t *seed, uint64_t bound)
{
	return random_next(seed) % bound;
}
