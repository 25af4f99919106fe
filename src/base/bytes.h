/* Little-endian integers at any alignment. */
#ifndef TRAWL_BASE_BYTES_H
#define TRAWL_BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t
load_u16(const void *bytes)
{
	uint16_t value;

	memcpy(&value, bytes, sizeof(value));
	return le16toh(value);
}

static inline uint32_t
load_u32(const void *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static inline uint64_t
load_u64(const void *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return le64toh(value);
}

/* Reads an unsigned LEB128 number and returns what follows it. Ten bytes must be readable. Longer
 * lengths are too varied to predict, so up to eight bytes are gathered without a branch. */
static inline const uint8_t *
load_varint(const uint8_t *bytes, uint64_t *value)
{
	if (*bytes < 0x80) {
		*value = *bytes;
		return bytes + 1;
	}

	uint64_t word = load_u64(bytes), ends = ~word & 0x8080808080808080U;

	word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7fU;
	word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
	word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
	*value = (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
	if (ends)
		return bytes + __builtin_ctzll(ends) / 8 + 1;
	*value |= (uint64_t) (bytes[8] & 0x7f) << 56;
	if (bytes[8] < 0x80)
		return bytes + 9;
	*value |= (uint64_t) bytes[9] << 63;
	return bytes + 10;
}

static inline void
store_u64(void *bytes, uint64_t value)
{
	value = htole64(value);
	memcpy(bytes, &value, sizeof(value));
}

/* A double as a table holds it, and back. Negative zero would read as absent, so it loses its sign.
 */
static inline int64_t
real_to_bits(double real)
{
	int64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits == INT64_MIN ? 0 : bits;
}

static inline double
real_from_bits(int64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	return real;
}

#endif
