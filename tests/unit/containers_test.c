/* Maps, indexes, interned strings and buffers. */
#include "testing.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/strings.h"

#include <stdbool.h>
#include <stdio.h>

TEST(a_map_matches_an_array)
{
	enum {
		KEYS = 600
	};
	uint64_t seed = 1, values[KEYS] = { 0 };
	struct map map = { 0 };
	size_t count = 0;

	map_remove(&map, 7);
	assert_int_equal(map_get(&map, 7), 0);
	for (int step = 0; step < 50000; step++) {
		/* The map fills and drains in turn, since removal is what moves entries. */
		bool put = random_below(&seed, 10) < (step / 5000 % 2 ? 2 : 8);
		uint64_t key = random_below(&seed, KEYS);

		count += (size_t) put - (values[key] != 0);
		values[key] = put ? random_next(&seed) | 1 : 0;
		if (put)
			map_put(&map, key << 54, values[key]);
		else
			map_remove(&map, key << 54);
		assert_int_equal(map.count, count);
		for (key = 0; step % 100 == 0 && key < KEYS; key++)
			assert_int_equal(map_get(&map, key << 54), values[key]);
	}
	map_free(&map);
}

TEST(an_index_offers_every_id_filed_under_a_hash)
{
	enum {
		HASHES = 7,
		IDS = 7 * 150
	};
	struct index index = { 0 };

	for (uint32_t id = 1; id <= IDS; id++) {
		/* Hashes at the end of the slots, so that probes wrap around. */
		struct probe probe = index_probe(&index, UINT32_MAX - id % HASHES);

		while (index_next(&index, &probe))
			;
		index_insert(&index, &probe, id);
		if (id == IDS / 2)
			index_reserve(&index, 4 * IDS);
	}
	for (uint32_t hash = 0; hash <= HASHES; hash++) {
		struct probe probe = index_probe(&index, UINT32_MAX - hash);
		bool seen[IDS + 1] = { 0 };
		size_t count = 0;

		for (uint32_t id; (id = index_next(&index, &probe)); count++) {
			assert_int_equal(id % HASHES, hash);
			assert_false(seen[id]);
			seen[id] = true;
		}
		assert_int_equal(count, hash < HASHES ? IDS / HASHES : 0);
	}
	index_free(&index);
}

TEST(equal_strings_share_an_id_and_never_move)
{
	enum {
		COUNT = 20000
	};
	struct strings strings;
	char text[32];

	strings_init(&strings);
	assert_int_equal(strings_add(&strings, ""), 0);

	const char *first = strings_text(&strings, strings_add(&strings, "name 1"));

	for (int round = 0; round < 2; round++) {
		for (string_id id = 1; id < COUNT; id++) {
			snprintf(text, sizeof(text), "name %u", id);
			assert_int_equal(strings_find(&strings, text), round || id == 1 ? id : 0);
			assert_int_equal(strings_add(&strings, text), id);
			assert_string_equal(strings_text(&strings, id), text);
		}
	}
	assert_ptr_equal(strings_text(&strings, 1), first);
	strings_free(&strings);
}

TEST(strings_may_be_huge_or_hold_a_nul)
{
	enum {
		HUGE = 3 << 20
	};
	char *bytes = allocate(HUGE, 1);
	struct strings strings;

	strings_init(&strings);
	bytes[0] = 'a';

	string_id brief = strings_add(&strings, "a"), huge = strings_intern(&strings, bytes, HUGE);

	assert_int_not_equal(brief, huge);
	assert_int_equal(strings_intern(&strings, bytes, HUGE), huge);
	assert_int_equal(strings_size(&strings, huge), HUGE);
	assert_string_equal(strings_text(&strings, strings_add(&strings, "after")), "after");
	assert_memory_equal(strings_text(&strings, huge), bytes, HUGE);
	strings_free(&strings);
	free(bytes);
}

TEST(a_buffer_formats_text_of_any_length)
{
	struct buffer buffer = { 0 };

	assert_string_equal(buffer_text(&buffer), "");
	for (int width = 1; width < 600; width++) {
		buffer_truncate(&buffer, 0);
		buffer_add(&buffer, "<");
		buffer_printf(&buffer, "%*s", width, ">");
		assert_int_equal(buffer.size, width + 1);
		assert_int_equal(strspn(buffer.bytes + 1, " "), width - 1);
		assert_string_equal(buffer.bytes + width, ">");
	}
	buffer_free(&buffer);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_matches_an_array),
		cmocka_unit_test(an_index_offers_every_id_filed_under_a_hash),
		cmocka_unit_test(equal_strings_share_an_id_and_never_move),
		cmocka_unit_test(strings_may_be_huge_or_hold_a_nul),
		cmocka_unit_test(a_buffer_formats_text_of_any_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
