#include <string.h>

#include "core/query/source_text.h"
#include "tests/unit/sketch.h"

static json_t *source_of(const struct profile *profile, const char *name)
{
	struct source_request request = {.function = sketch_function(profile, name)};
	json_t *source = NULL;

	assert_succeeds(query_source(profile, &request, &source));
	return source;
}

static void lines_come_from_every_inlined_file(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main||30 + work||12 + add|sum.h|3", 50);
	sketch_add(profile, "main||31 > work||11", 20);
	sketch_add(profile, "main||31 > work||13 > work||13 > leaf|leaf.c", 10);
	sketch_add(profile, "main||31 > work||0", 2);
	sketch_add(profile, "main||32 + add|sum.h|4", 5);
	sketch_set_source(profile, "sum.h", SOURCE_TEXT_FOUND, "a\r\nb\r\n");
	sketch_set_fact(profile, "recording", "{'skid_corrected': true}");

	AUTO_JSON json_t *source = source_of(profile, "work");

	assert_json(source, "",
		    "{'function': {'function': 'work', 'total': 82000000}, 'total': 87000000,"
		    " 'self_without_line': 2000000, 'skid_corrected': true, 'problems': []}");
	assert_json(source, "files",
		    "[{'path': 'app.c', 'self': 20000000, 'total': 80000000, 'hottest_line': 11,"
		    "  'lines': [{'line': 11, 'self': 20000000, 'total': 20000000},"
		    "            {'line': 12, 'self': 0, 'total': 50000000},"
		    "            {'line': 13, 'self': 0, 'total': 10000000}]},"
		    " {'path': 'sum.h', 'status': 'found', 'text': 'a\\nb\\n', 'hottest_line': 3,"
		    "  'lines': [{'line': 3, 'self': 50000000}]}]");
}

static void a_caller_opens_on_its_costliest_call(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main||4", 1);
	sketch_add(profile, "main||9 > work", 99);

	AUTO_JSON json_t *source = source_of(profile, "main");

	assert_json(source, "files", "[{'hottest_line': 9}]");
}

static void assert_problem(const struct profile *profile, const char *name, const char *expected)
{
	AUTO_JSON json_t *source = source_of(profile, name);

	assert_json(source, "", expected);
	assert_json_contains(source, "problems.0.remedy", ".");
}

static void what_is_missing_is_explained(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "[truncated] > main > stub|- > bare|-||bare.so > fault|-||[kernel]", 1);
	profile->modules.items[2].names = NAMES_SYMBOLS;
	sketch_set_source(profile, "app.c", SOURCE_TEXT_MISSING, "");

	assert_problem(profile, "main",
		       "{'problems': [{'kind': 'source-missing'}],"
		       " 'files': [{'status': 'missing', 'text': null, 'lines': [{'line': 1}]}]}");
	assert_problem(profile, "stub", "{'problems': [{'kind': 'no-debug-info'}], 'files': []}");
	assert_problem(profile, "bare", "{'problems': [{'kind': 'no-debug-info'}]}");
	assert_problem(profile, "fault",
		       "{'problems': [{'kind': 'kernel-code'}], 'self_without_line': 1000000}");
	assert_problem(profile, TRUNCATED_NAME, "{'problems': [{'kind': 'not-code'}]}");
}

static void an_unknown_function_is_not_found(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	json_t *source = NULL;

	assert_fails(query_source(profile, &(struct source_request){.function = 0}, &source),
		     ERROR_NOT_FOUND, "no function 0");
}

static void assert_decodes(char *bytes, const char *expected)
{
	assert_owned_text(source_text_decode(&(struct blob){bytes, strlen(bytes)}), expected);
}

static void text_is_decoded_however_it_was_saved(void **state UNUSED)
{
	assert_decodes("", "");
	assert_decodes("\ufeffint x;\r\n\r\nint y;\rint z;", "int x;\n\nint y;\nint z;");
	assert_decodes("/* 热点 */\n", "/* 热点 */\n");
	assert_decodes("/* caf\xe9 \xa9 */\n", "/* café © */\n");
	assert_decodes("é \xff\n", "é \ufffd\n");
	assert_owned_text(source_text_decode(&(struct blob){"a\0b", 3}), "a\ufffdb");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_come_from_every_inlined_file),
		cmocka_unit_test(a_caller_opens_on_its_costliest_call),
		cmocka_unit_test(what_is_missing_is_explained),
		cmocka_unit_test(an_unknown_function_is_not_found),
		cmocka_unit_test(text_is_decoded_however_it_was_saved),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
