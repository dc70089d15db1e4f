#include <string.h>

#include "core/base/buffer.h"
#include "core/base/line_diff.h"
#include "core/base/text.h"
#include "tests/unit/unit.h"

static struct line_diff diff_of(const char *left, const char *right)
{
	return line_diff_find((const char *[]){left, right}, (uint32_t[]){0, 0});
}

/* One character for each row: = same, _ spaced, ~ edited, ! replaced, - removed, + added. */
static void assert_rows(struct line_diff diff, const char *expected)
{
	struct buffer rows = {0};

	VECTOR_EACH(block, &diff.blocks) {
		for (uint64_t i = 0; i < block->count; i++)
			buffer_append_byte(&rows, "=_~!-+"[block->kind]);
	}
	line_diff_deinit(&diff);
	assert_owned_text(buffer_take(&rows), expected);
}

static void plain_edits_line_up(void **state UNUSED)
{
	assert_rows(diff_of("", ""), "");
	assert_rows(diff_of("", "a\n\n"), "++");
	assert_rows(diff_of("a\nb", "a\nb\n"), "==");
	assert_rows(diff_of("a\nb\nc\n", "b\nc\nd\n"), "-==+");
	assert_rows(diff_of("a\nfoo();\nb\n", "a\nx = 1;\ny = 2;\nb\n"), "=!+=");
}

static void an_edited_line_finds_its_old_self_among_new_ones(void **state UNUSED)
{
	assert_rows(
		diff_of("{\nsum += table[index];\n}\n",
			"{\n/* Faster. */\nprefetch(next);\nsum += table[index] * 2;\nn++;\n}\n"),
		"=++~+=");
}

static void white_space_does_not_part_lines(void **state UNUSED)
{
	assert_rows(diff_of("f()\n{\n\tx=1;\n\ty = 2;\n}\n",
			    "f()\r\n{\n  if (on) {\n    x = 1;\n    y = 2;\n  }\n}\n"),
		    "_=+__+=");
}

static void swapped_loops_are_edits(void **state UNUSED)
{
	assert_rows(diff_of("a\nfor (int col = 0; col < N; col++)\n for (int row = 0; row < N; "
			    "row++)\nb\n",
			    "a\nfor (int row = 0; row < N; row++)\n for (int col = 0; col < N; "
			    "col++)\nb\n"),
		    "=~~=");
}

static void a_pin_follows_code_that_moved(void **state UNUSED)
{
	const char *const texts[] = {"hot()\nspin;\ncold()\none;\ntwo;\n",
				     "cold()\none;\ntwo;\nhot()\nspin;\n"};
	struct line_diff pinned = line_diff_find(texts, (uint32_t[]){1, 4});
	struct line_diff steady = line_diff_find(texts, (uint32_t[]){3, 1});

	assert_true(pinned.is_moved);
	assert_rows(pinned, "+++==---");
	assert_false(steady.is_moved);
	assert_rows(steady, "--===++");
	assert_rows(line_diff_find(texts, (uint32_t[]){1, 99}), "--===++");
}

static char *join(const struct text_list *lines)
{
	struct buffer text = {0};

	for (size_t i = 0; i < lines->count; i++)
		buffer_format(&text, "%s\n", lines->items[i]);
	return buffer_take(&text);
}

static void assert_sound(const struct line_diff *diff, const struct text_list lines[2])
{
	for (int side = 0; side < 2; side++) {
		assert_int_equal(diff->line_counts[side], lines[side].count);
		for (uint64_t line = 1; line <= lines[side].count; line++) {
			uint64_t row = line_diff_row(diff, side, line);
			uint64_t partner = line_diff_partner(diff, side, line);

			assert_true(row < diff->row_count);
			assert_true(line == 1 || row > line_diff_row(diff, side, line - 1));
			assert_true(!partner || row == line_diff_row(diff, !side, partner));
		}
	}
	if (!lines[0].items || !lines[1].items)
		return;
	VECTOR_EACH(block, &diff->blocks) {
		for (uint64_t i = 0; i < block->count && block->kind <= ROW_EDITED; i++)
			assert_int_equal(text_equals(lines[0].items[block->start[0] + i],
						     lines[1].items[block->start[1] + i]),
					 block->kind == ROW_SAME);
	}
}

static void any_two_texts_give_sound_rows(void **state UNUSED)
{
	uint64_t seed = 1;

	for (int round = 0; round < 1000; round++) {
		uint64_t words = 1 + random_below(&seed, 60);
		uint64_t longest = round % 100 ? 40 : 1500;
		struct text_list lines[2] = {0};
		uint32_t pin[2];

		for (int side = 0; side < 2; side++) {
			for (uint64_t n = random_below(&seed, longest); n > 0; n--)
				text_list_adopt(&lines[side],
						text_format("%*s%.0d", (int)random_below(&seed, 2),
							    "", (int)random_below(&seed, words)));
			pin[side] = (uint32_t)random_below(&seed, lines[side].count + 1);
		}

		AUTO_FREE char *left = join(&lines[0]);
		AUTO_FREE char *right = join(&lines[1]);
		AUTO(line_diff) struct line_diff self = diff_of(left, left);
		AUTO(line_diff)
		struct line_diff diff = line_diff_find((const char *[]){left, right}, pin);

		assert_sound(&diff, lines);
		if (pin[0] && pin[1])
			assert_int_equal(line_diff_partner(&diff, 0, pin[0]), pin[1]);
		assert_int_equal(self.blocks.count, *left != '\0');
		assert_true(!*left || self.blocks.items[0].kind == ROW_SAME);
		text_list_deinit(&lines[0]);
		text_list_deinit(&lines[1]);
	}
}

static void every_distinct_line_that_survives_edits_is_found(void **state UNUSED)
{
	uint64_t seed = 2;

	for (int round = 0; round < 100; round++) {
		AUTO(buffer) struct buffer left = {0};
		AUTO(buffer) struct buffer right = {0};
		uint64_t expected[200] = {0};
		uint64_t count = 0;

		for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
			buffer_format(&left, "call(%zu);\n}\n", i);
			for (; random_below(&seed, 5) == 0; count += 2)
				buffer_format(&right, "}\nother(%zu);\n", i);
			if (random_below(&seed, 5)) {
				buffer_format(&right, "call(%zu);\n}\n", i);
				expected[i] = count + 1;
				count += 2;
			}
		}

		AUTO(line_diff) struct line_diff diff = diff_of(left.bytes, right.bytes);

		for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
			if (expected[i])
				assert_int_equal(line_diff_partner(&diff, 0, 2 * i + 1),
						 expected[i]);
		}
	}
}

static void a_long_text_stays_exact_and_a_hopeless_one_says_so(void **state UNUSED)
{
	AUTO(buffer) struct buffer original = {0};
	AUTO(buffer) struct buffer edited = {0};
	AUTO(buffer) struct buffer other = {0};

	for (int i = 0; i < 100000; i++) {
		buffer_format(&original, "value[%d] = 1;\n", i);
		buffer_format(&edited, "value[%d] = %d;\n", i, i % 10 ? 1 : 2);
		buffer_format(&other, "# %x\n", i);
	}

	AUTO(line_diff) struct line_diff near = diff_of(original.bytes, edited.bytes);
	AUTO(line_diff) struct line_diff far = diff_of(original.bytes, other.bytes);

	assert_false(near.is_rough);
	assert_int_equal(near.row_count, 100000);
	assert_float_equal(line_diff_likeness((const char *[]){original.bytes, edited.bytes}), 0.9,
			   1e-6);
	assert_true(far.is_rough);
	assert_int_equal(far.line_counts[1], 100000);
	assert_float_equal(line_diff_likeness((const char *[]){original.bytes, other.bytes}), 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_edits_line_up),
		cmocka_unit_test(an_edited_line_finds_its_old_self_among_new_ones),
		cmocka_unit_test(white_space_does_not_part_lines),
		cmocka_unit_test(swapped_loops_are_edits),
		cmocka_unit_test(a_pin_follows_code_that_moved),
		cmocka_unit_test(any_two_texts_give_sound_rows),
		cmocka_unit_test(every_distinct_line_that_survives_edits_is_found),
		cmocka_unit_test(a_long_text_stays_exact_and_a_hopeless_one_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
