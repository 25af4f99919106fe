/* Half of all mutations put an extreme in a number's place. Random bytes seldom do that and leave
 * the input readable. */
#include "base/hash.h"
#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* libFuzzer's, so absent from a replay. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

struct mutation {
	uint8_t *bytes;
	size_t size, room;
	uint64_t seed;
};

static uint64_t
pick(struct mutation *mutation, uint64_t bound)
{
	return hash_mix(0, mutation->seed++) % bound;
}

/* Near a power of two, perhaps in a coarser unit of time. */
static uint64_t
extreme(struct mutation *mutation)
{
	static const int powers[] = { 0, 1, 16, 31, 32, 53, 60, 61, 61, 62, 62, 63 };
	static const uint64_t units[] = { 1, 1, 1, 1000, 1000, 1000000, 1000000000 };
	uint64_t value = UINT64_C(1) << powers[pick(mutation, COUNT_OF(powers))];

	value -= pick(mutation, 2) ? pick(mutation, 2) : value >> 10;
	value /= units[pick(mutation, COUNT_OF(units))];
	return pick(mutation, 5) ? value : -value;
}

static void
replace(struct mutation *mutation, size_t start, size_t end, const void *with, size_t size)
{
	if (mutation->size - (end - start) + size > mutation->room)
		return;
	memmove(mutation->bytes + start + size, mutation->bytes + end, mutation->size - end);
	memcpy(mutation->bytes + start, with, size);
	mutation->size += size - (end - start);
}

static void
replace_decimal(struct mutation *mutation, size_t start)
{
	char text[32];

	while (start < mutation->size && !isdigit(mutation->bytes[start]))
		start++;

	size_t end = start;

	while (end < mutation->size && isdigit(mutation->bytes[end]))
		end++;
	snprintf(text, sizeof(text), "%" PRId64 "%s", (int64_t) extreme(mutation),
		 pick(mutation, 16) ? "" : "e290");
	replace(mutation, start, end, text, strlen(text));
}

static void
replace_varint(struct mutation *mutation, size_t start)
{
	uint64_t value = extreme(mutation);
	size_t end = start + 1, size = 0;
	uint8_t varint[10];

	while (end < mutation->size && mutation->bytes[end - 1] & 0x80)
		end++;
	for (; value > 0x7f; value >>= 7)
		varint[size++] = (uint8_t) (value | 0x80);
	varint[size++] = (uint8_t) value;
	replace(mutation, start, end, varint, size);
}

static void
replace_word(struct mutation *mutation, size_t start)
{
	uint64_t value = extreme(mutation);
	size_t size = pick(mutation, 4) ? 8 : 4;

	start -= pick(mutation, 2) ? start % size : 0;
	if (start + size <= mutation->size)
		memcpy(mutation->bytes + start, &value, size);
}

size_t
LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
	struct mutation mutation = { bytes, size, room, seed };

	if (size == 0 || pick(&mutation, 2))
		return LLVMFuzzerMutate(bytes, size, room);
	if (!memchr(bytes, '\0', size))
		replace_decimal(&mutation, pick(&mutation, size));
	else if (pick(&mutation, 2))
		replace_varint(&mutation, pick(&mutation, size));
	else
		replace_word(&mutation, pick(&mutation, size));
	return mutation.size;
}
