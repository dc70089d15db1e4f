/* The map, the string pool, vectors, buffers and the cursor. */
#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/base/string_pool.h"
#include "tests/unit/unit.h"

enum {
	KEY_COUNT = 300
};

static void the_map_agrees_with_an_array(void **state UNUSED)
{
	AUTO(map) struct map map = {0};
	uint32_t model[KEY_COUNT];
	uint64_t keys[KEY_COUNT] = {0, UINT64_MAX};
	uint64_t seed = 1;

	memset(model, 0xff, sizeof(model));
	for (size_t i = 2; i < KEY_COUNT; i++)
		keys[i] = i % 2 ? random_below(&seed, UINT64_MAX) : map_pair_key((uint32_t)i, 0);
	for (uint32_t step = 0; step < 5000; step++) {
		size_t chosen = random_below(&seed, KEY_COUNT);
		size_t count = 0;

		model[chosen] = random_below(&seed, 2) ? step : NO_INDEX;
		if (model[chosen] == NO_INDEX)
			map_remove(&map, keys[chosen]);
		else
			map_put(&map, keys[chosen], step);
		for (size_t i = 0; i < KEY_COUNT; i++) {
			assert_int_equal(map_get(&map, keys[i]), model[i]);
			count += model[i] != NO_INDEX;
		}
		assert_int_equal(map.count, count);
	}
}

static void the_pool_numbers_distinct_bytes(void **state UNUSED)
{
	AUTO(string_pool) struct string_pool pool = {0};
	static const char zeros[40] = {0};
	const char *first = string_pool_get(&pool, string_pool_intern(&pool, "first"));

	for (int pass = 0; pass < 2; pass++) {
		for (size_t size = 0; size < sizeof(zeros); size++)
			assert_int_equal(string_pool_intern_bytes(&pool, zeros, size), 1 + size);
	}
	assert_ptr_equal(string_pool_get(&pool, 0), first);
	assert_int_equal(string_pool_find(&pool, "first", 5), 0);
	assert_int_equal(string_pool_find(&pool, "first", 4), NO_INDEX);
}

static void a_vector_can_push_its_own_item_and_be_searched(void **state UNUSED)
{
	AUTO_VECTOR VECTOR(struct { int key; }) numbers = {0};

	assert_int_equal(VECTOR_UPPER_BOUND(&numbers, key, 5), 0);
	VECTOR_RESIZE(&numbers, 1);
	for (size_t i = 1; i < 100; i++) {
		assert_int_equal(VECTOR_PUSH(&numbers, VECTOR_LAST(&numbers)), i);
		VECTOR_LAST(&numbers).key += 2;
	}
	assert_int_equal(VECTOR_UPPER_BOUND(&numbers, key, -1), 0);
	assert_int_equal(VECTOR_UPPER_BOUND(&numbers, key, 4), 3);
	assert_int_equal(VECTOR_UPPER_BOUND(&numbers, key, 1000), 100);
}

static void sorting_by_a_key_keeps_the_order_of_equal_items(void **state UNUSED)
{
	struct item {
		size_t position;
		uint64_t key;
	};
	AUTO_VECTOR VECTOR(struct item) items = {0};
	uint64_t seed = 1;
	size_t position_sum = 0;

	VECTOR_SORT_BY(&items, key);
	for (size_t i = 0; i < KEY_COUNT; i++)
		VECTOR_PUSH(&items,
			    (struct item){i, random_below(&seed, 4) << random_below(&seed, 63)});
	VECTOR_SORT_BY(&items, key);
	for (const struct item *item = items.items + 1; item < items.items + KEY_COUNT; item++) {
		assert_true(item[-1].key < item->key ||
			    (item[-1].key == item->key && item[-1].position < item->position));
		position_sum += item->position;
	}
	assert_int_equal(position_sum + items.items[0].position, KEY_COUNT * (KEY_COUNT - 1) / 2);
}

static void the_cursor_reads_what_a_buffer_wrote(void **state UNUSED)
{
	for (unsigned bits = 0; bits < 64; bits++) {
		AUTO(buffer) struct buffer bytes = {0};

		buffer_append_uleb(&bytes, UINT64_MAX >> bits);
		buffer_append_sized(&bytes, "word", 4);
		for (size_t size = 0; size <= bytes.size; size++) {
			struct cursor cursor = cursor_over(bytes.bytes, size);
			uint64_t number = cursor_uleb(&cursor);
			struct cursor word = cursor_sized(&cursor);

			assert_int_equal(cursor.failed, size < bytes.size);
			assert_int_equal(cursor_equals(&word, "word"), !cursor.failed);
			assert_true(cursor.failed || number == UINT64_MAX >> bits);
		}
	}
}

static void the_cursor_reads_signed_numbers_and_strings(void **state UNUSED)
{
	struct cursor cursor = cursor_over("\x7e\xff\x00\x80\x7fname\0cut", 13);

	assert_int_equal(cursor_sleb(&cursor), -2);
	assert_int_equal(cursor_sleb(&cursor), 127);
	assert_int_equal(cursor_sleb(&cursor), -128);
	assert_string_equal(cursor_string(&cursor), "name");
	assert_false(cursor.failed);
	assert_string_equal(cursor_string(&cursor), "");
	assert_int_equal(cursor_u32(&cursor), 0);
	assert_true(cursor.failed);
}

static void an_endless_number_fails(void **state UNUSED)
{
	uint8_t bytes[32];
	struct cursor cursor = cursor_over(memset(bytes, 0x80, sizeof(bytes)), sizeof(bytes));

	assert_int_equal(cursor_uleb(&cursor), 0);
	assert_true(cursor.failed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_map_agrees_with_an_array),
		cmocka_unit_test(the_pool_numbers_distinct_bytes),
		cmocka_unit_test(a_vector_can_push_its_own_item_and_be_searched),
		cmocka_unit_test(sorting_by_a_key_keeps_the_order_of_equal_items),
		cmocka_unit_test(the_cursor_reads_what_a_buffer_wrote),
		cmocka_unit_test(the_cursor_reads_signed_numbers_and_strings),
		cmocka_unit_test(an_endless_number_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
