/* Text as people type it: strings, words, paths and quantities. */
#include <string.h>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/quantity.h"
#include "core/base/words.h"
#include "tests/unit/unit.h"

static void fill_randomly(uint64_t *seed, char *text, size_t capacity, const char *alphabet)
{
	size_t length = random_below(seed, capacity);

	for (size_t i = 0; i < length; i++)
		text[i] = alphabet[random_below(seed, strlen(alphabet))];
	text[length] = '\0';
}

static void trimming_knows_pasted_spaces(void **state UNUSED)
{
	assert_owned_text(text_trim("\ufeff\u00a0 a b\u3000\r\n"), "a b");
	assert_owned_text(text_trim(" \t"), "");
	assert_owned_text(text_trim("voilà"), "voilà");
}

static void any_bytes_become_the_utf8_that_jansson_accepts(void **state UNUSED)
{
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		char bytes[8];

		fill_randomly(&seed, bytes, sizeof(bytes),
			      "a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5\xff");

		AUTO_FREE char *valid = text_to_utf8(bytes, strlen(bytes));
		AUTO_JSON json_t *before = json_string(bytes);
		AUTO_JSON json_t *after = json_string(valid);

		assert_non_null(after);
		assert_int_equal(text_equals(valid, bytes), before != NULL);
	}
}

static void printable_text_cannot_steer_a_terminal(void **state UNUSED)
{
	assert_owned_text(text_printable("\x1b[2J\n\x7f\xc2\x9b 热é"),
			  "\\x1b[2J\\x0a\\x7f\\x9b 热é");
	assert_owned_text(text_printable("\x9b"), "\ufffd");
}

static void assert_words(const char *line, const char *expected_json)
{
	AUTO(text_list) struct text_list words = {0};

	assert_succeeds(words_split(line, "/home/u", &words));

	AUTO_JSON json_t *list = json_text_list(&words);

	assert_owned_text(json_dumps(list, JSON_COMPACT), expected_json);
}

static void words_split_as_in_a_shell(void **state UNUSED)
{
	AUTO(text_list) struct text_list words = {0};

	assert_words(" \r\n", "[]");
	assert_words("a 'b c' d\\ e \"\" f\"g h\"'i'", "[\"a\",\"b c\",\"d e\",\"\",\"fg hi\"]");
	assert_words("$HOME * | >x", "[\"$HOME\",\"*\",\"|\",\">x\"]");
	assert_words("~ ~/x '~' a~ ~x", "[\"/home/u\",\"/home/u/x\",\"~\",\"a~\",\"~x\"]");
	assert_words("a \\\r\n b\\\nc \"\\$\\n\"", "[\"a\",\"bc\",\"$\\\\n\"]");
	assert_fails(words_split("it's", NULL, &words), ERROR_INVALID, "single quote");
}

static void joined_words_split_back(void **state UNUSED)
{
	uint64_t seed = 2;

	for (int round = 0; round < 2000; round++) {
		AUTO(text_list) struct text_list words = {0};
		AUTO(text_list) struct text_list again = {0};
		char word[8];

		for (uint64_t left = random_below(&seed, 4); left > 0; left--) {
			fill_randomly(&seed, word, sizeof(word), "ab '\"\\\n\r~$/\xe9");
			text_list_add(&words, word);
		}

		AUTO_FREE char *line = words_join(&words);

		assert_succeeds(words_split(line, "/home/u", &again));
		assert_int_equal(again.count, words.count);
		for (size_t i = 0; i < words.count && i < again.count; i++)
			assert_string_equal(again.items[i], words.items[i]);
	}
}

static void paths_are_taken_apart_and_put_together(void **state UNUSED)
{
	assert_string_equal(path_base("/a/b.c"), "b.c");
	assert_owned_text(path_directory("/a"), "/");
	assert_owned_text(path_directory("a"), ".");
	assert_owned_text(path_join("/a/", "b"), "/a/b");
	assert_owned_text(path_join("/a", "/b"), "/b");
	assert_owned_text(path_normalize("/../a//./b/../c/"), "/a/c");
	assert_owned_text(path_normalize("a/../../b"), "../b");
	assert_owned_text(path_normalize("a/.."), ".");
	assert_int_equal(path_common_suffix("/x/src/a.c", "src/a.c"), 2);
	assert_int_equal(path_common_suffix("/x/mysrc/a.c", "/src/a.c"), 1);
	assert_int_equal(path_common_suffix("/ba.c", "/a.c"), 0);
}

static void pasted_paths_are_cleaned(void **state UNUSED)
{
	assert_owned_text(path_from_input(" \"/my dir/\"\r\n"), "/my dir");
	assert_owned_text(path_from_input("“/源码//”"), "/源码");
	assert_owned_text(path_from_input("/"), "/");
	assert_owned_text(path_from_input("'"), "'");
	assert_owned_text(path_expand_home("~/x", "/home/u"), "/home/u/x");
	assert_owned_text(path_expand_home("~x", "/home/u"), "~x");
}

static void quantities_take_units_and_refuse_the_ambiguous(void **state UNUSED)
{
	static const struct quantity_unit units[] = {{"", 1}, {"kHz", 1000}, {0}};
	static const char *const good[] = {"1500", " 1.5 khz ", "1.5e3", "+1500", "１．５ｋＨｚ"};
	static const char *const bad[] = {"",	 "kHz", "1,500", "-1",	  "0x10",
					  "inf", "nan", "1e999", "1 500", "5 MHz"};
	double value = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(good); i++) {
		assert_true(quantity_parse(good[i], units, &value));
		assert_true(value == 1500);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
		assert_false(quantity_parse(bad[i], units, &value));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trimming_knows_pasted_spaces),
		cmocka_unit_test(any_bytes_become_the_utf8_that_jansson_accepts),
		cmocka_unit_test(printable_text_cannot_steer_a_terminal),
		cmocka_unit_test(words_split_as_in_a_shell),
		cmocka_unit_test(joined_words_split_back),
		cmocka_unit_test(paths_are_taken_apart_and_put_together),
		cmocka_unit_test(pasted_paths_are_cleaned),
		cmocka_unit_test(quantities_take_units_and_refuse_the_ambiguous),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
