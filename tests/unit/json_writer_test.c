#include "core/base/json_writer.h"

#include "tests/unit/unit.h"

static void assert_as_jansson(json_t *owned)
{
	AUTO_JSON json_t *value = owned;
	AUTO_FREE char *expected =
		json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	AUTO(buffer) struct buffer written = {0};

	assert_non_null(expected);
	json_write(value, &written);
	assert_string_equal(buffer_text(&written), expected);
}

static void every_byte_is_escaped_as_by_jansson(void **state)
{
	(void)state;
	for (char byte = 0; byte < 127; byte++) {
		const char text[] = {byte, 'a', byte, byte, 127};

		assert_as_jansson(json_stringn(text, sizeof(text)));
	}
	assert_as_jansson(json_pack("{s:s}", "größe \"\n", "速度 😀 </script>"));
}

static void numbers_and_containers_are_as_by_jansson(void **state)
{
	(void)state;
	assert_as_jansson(json_pack("[I, I, i, i, f, f, f, f]", (json_int_t)INT64_MIN,
				    (json_int_t)INT64_MAX, 0, -10, 1.0, 0.1 + 0.2, -1e-7, 1e300));
	assert_as_jansson(json_pack("{s:[], s:{}, s:[[n], {s:b}, b], s:s}", "z", "a", "m", "", true,
				    false, "empty", ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_is_escaped_as_by_jansson),
		cmocka_unit_test(numbers_and_containers_are_as_by_jansson),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
