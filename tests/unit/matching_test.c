#include <string.h>

#include "core/base/memory.h"
#include "tests/unit/comparing.h"

static void compiler_suffixes_are_recognised(void **state UNUSED)
{
	static const char *const clones[] = {"work.isra.0",
					     "work.cold",
					     "work.part.1.cold",
					     "work.constprop.0.isra.0",
					     "work [clone .cold]",
					     "work.lto_priv.0",
					     "work.llvm.8812",
					     "work::h0123456789abcdef",
					     "work::h0123456789abcdef.llvm.7"};
	static const char *const originals[] = {"main.part", "pkg.coldStart", "libc.so.6+0x10",
						"net::handle_connections"};

	for (size_t i = 0; i < ARRAY_LENGTH(clones); i++)
		assert_int_equal(symbol_stem_length(clones[i]), strlen("work"));
	for (size_t i = 0; i < ARRAY_LENGTH(originals); i++)
		assert_int_equal(symbol_stem_length(originals[i]), strlen(originals[i]));
}

static void clones_join_their_original(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("work.isra.0", 10);
	AUTO(profile) struct profile *candidate = run_of("work.cold|-", 1);

	sketch_add(candidate, "work > work.part.1", 2);
	sketch_add(candidate, "work", 4);
	assert_comparison(baseline, candidate, "rows",
			  "[{'function': 'work', 'baseline': 10000000, 'candidate': 7000000,"
			  "  'candidate_total': 7000000, 'candidate_id': 1}]");
}

static void copies_of_two_static_functions_stay_apart(void **state UNUSED)
{
	AUTO(profile) struct profile *linked = run_of("step.lto_priv.0|-", 10);
	AUTO(profile) struct profile *cloned = run_of("step.isra.0|-", 10);

	sketch_add(linked, "step.lto_priv.1|-", 25);
	sketch_add(linked, "step.lto_priv.1.cold|-", 5);
	sketch_add(cloned, "other|-", 30);
	cloned->functions.items[1].name = cloned->functions.items[0].name;
	cloned->locations.items[1].address = 9;
	assert_comparison(linked, cloned, "rows",
			  "[{'baseline': 30000000, 'candidate': 30000000},"
			  " {'baseline': 10000000, 'candidate': 10000000}]");
}

static void copies_join_only_within_their_object_file(void **state UNUSED)
{
	AUTO(profile) struct profile *run = run_of("step.constprop.0|-", 10);

	sketch_add(run, "step.constprop.1|-", 25);
	sketch_add(run, "step.constprop.2|-", 5);
	run->functions.items[0].unit = 3;
	run->functions.items[1].unit = 4;
	run->functions.items[2].unit = 4;
	assert_comparison(run, run, "rows",
			  "[{'baseline': 30000000, 'candidate': 30000000},"
			  " {'baseline': 10000000, 'candidate': 10000000}]");
}

static void namesakes_stay_apart(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|/old/a.c", 10);
	AUTO(profile) struct profile *candidate = run_of("step|/new/b.c", 1);

	sketch_add(baseline, "step|/old/b.c", 30);
	sketch_add(candidate, "step|/new/a.c", 10);
	sketch_add(baseline, "put(int)", 5);
	sketch_add(candidate, "put(double)", 4);
	sketch_add(baseline, "init|-||one.so > init|-||two.so", 3);
	sketch_add(candidate, "init|-||two.so > init|-||one.so", 2);
	assert_comparison(baseline, candidate, "rows",
			  "[{'file': '/new/b.c', 'baseline': 30000000, 'candidate': 1000000},"
			  " {'signature': 'put(int)', 'candidate': 0, 'candidate_id': null},"
			  " {'signature': 'put(double)', 'baseline_id': null},"
			  " {'module': 'two.so', 'baseline': 3000000, 'candidate': 0},"
			  " {'module': 'one.so', 'baseline': 0, 'candidate': 2000000},"
			  " {'file': '/new/a.c', 'baseline': 10000000, 'candidate': 10000000}]");
}

static void a_namesake_that_one_run_lacks_is_not_taken_for_the_other(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("first|a.c > second|b.c > step|a.c", 1);
	AUTO(profile) struct profile *candidate = run_of("first|a.c > second|b.c > step|b.c", 1);

	assert_comparison(baseline, candidate, "row_count", "4");
}

static void a_build_without_signatures_matches_one_with_them(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|a.c > step|b.c", 1);
	AUTO(profile) struct profile *candidate = run_of("step(int)|b.c > step(int)|a.c", 1);
	AUTO(profile) struct profile *moved = run_of("step|c.c > step|d.c", 1);

	assert_comparison(
		baseline, candidate, "rows",
		"[{'baseline_id': 1, 'candidate_id': 0}, {'baseline_id': 0, 'candidate_id': 1}]");
	assert_comparison(baseline, moved, "row_count", "4");
}

static void offsets_match_only_within_one_build(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("old+0x1a40|-||old", 1);
	AUTO(profile) struct profile *candidate = run_of("new+0x1a40|-||new", 1);

	baseline->modules.items[0].build_id = profile_intern(baseline, "ab12");
	candidate->modules.items[0].build_id = profile_intern(candidate, "ab12");
	assert_comparison(baseline, candidate, "row_count", "1");
	candidate->modules.items[0].build_id = profile_intern(candidate, "cd34");
	assert_comparison(baseline, candidate, "row_count", "2");
}

static void assert_search(const struct profile *baseline, const struct profile *candidate,
			  const char *search, const char *rows)
{
	AUTO_JSON json_t *comparison = compare_as(
		baseline, candidate, (struct compare_request){.search = search, .sort = "name"});

	assert_json(comparison, "rows", rows);
}

static void add_code(struct profile *profile, const char *bytes)
{
	VECTOR_PUSH(&profile->code,
		    (struct code_range){0, 0x1a40, {text_copy(bytes), strlen(bytes)}});
}

static void without_build_ids_the_code_tells_builds_apart(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("app+0x1a40|-", 100);
	AUTO(profile) struct profile *same = run_of("app+0x1a40|-", 100);
	AUTO(profile) struct profile *rebuilt = run_of("app+0x1a40|-", 100);
	AUTO(profile) struct profile *elsewhere = run_of("app+0x1a41|-", 100);

	add_code(baseline, "abc");
	add_code(same, "abc");
	add_code(rebuilt, "abd");
	add_code(elsewhere, "xyz");
	elsewhere->code.items[0].address++;
	assert_comparison(baseline, elsewhere, "differences", "[]");
	assert_comparison(baseline, same, "", "{'row_count': 1, 'differences': [], 'notes': []}");

	AUTO_JSON json_t *comparison = compare(baseline, rebuilt);

	assert_json(comparison, "",
		    "{'differences': [{'kind': 'binary', 'candidate': 'no build id, other code'}],"
		    " 'rows': [{'status': 'unmatched', 'significant': false, 'noise': null},"
		    "          {'status': 'unmatched'}]}");
	assert_json_contains(comparison, "notes.0", "cannot be matched");
}

static void a_function_does_not_vanish_when_its_program_is_stripped(void **state UNUSED)
{
	AUTO(profile) struct profile *named = run_of("work|-||old", 100);
	AUTO(profile) struct profile *stripped = run_of("new+0x10|-||new", 100);

	stripped->modules.items[0].names = NAMES_EXPORTED;
	assert_comparison(named, stripped, "rows",
			  "[{'status': 'unmatched'}, {'status': 'unmatched'}]");
}

static void namesakes_in_files_of_one_name_follow_their_folders(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|/old/net/util.c", 10);
	AUTO(profile) struct profile *candidate = run_of("step|/new/src/disk/util.c", 30);

	sketch_add(baseline, "step|/old/disk/util.c", 30);
	sketch_add(candidate, "step|/new/src/net/util.c", 10);
	assert_comparison(
		baseline, candidate, "rows",
		"[{'baseline_id': 1, 'candidate_id': 0}, {'baseline_id': 0, 'candidate_id': 1}]");
}

static void namesakes_that_nothing_tells_apart_are_not_news(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|-", 100);
	AUTO(profile) struct profile *candidate = run_of("step|a.c", 100);

	sketch_add(candidate, "step|b.c", 100);
	assert_comparison(baseline, candidate, "counts",
			  "{'new': 0, 'vanished': 0, 'significant': 0}");
}

static void renumbered_lambdas_match_by_their_text(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline =
		run_of("each<main::$_0> > main::$_0::operator|l.cpp|2", 100);
	AUTO(profile) struct profile *candidate =
		run_of("each<main::$_0> > main::$_0::operator|l.cpp|2", 70);
	struct profile *const profiles[] = {baseline, candidate};

	sketch_add(baseline, "each<main::$_1> > main::$_1::operator|l.cpp|3", 200);
	sketch_add(candidate, "each<main::$_1> > main::$_1::operator|l.cpp|3", 100);
	sketch_add(candidate, "each<main::$_2> > main::$_2::operator|l.cpp|4", 200);
	sketch_set_source(baseline, "l.cpp", SOURCE_TEXT_FOUND,
			  "{\n each([] { parse(); });\n each([] { print(); });\n");
	sketch_set_source(candidate, "l.cpp", SOURCE_TEXT_FOUND,
			  "{\r\n each([] { check(); });\r\n\teach([] { parse(); });\r\n each([] { "
			  "print(); });");
	/* A sketch would take the brackets for parameters. */
	for (size_t i = 0; i < ARRAY_LENGTH(profiles); i++) {
		VECTOR_EACH(function, &profiles[i]->functions) {
			AUTO_FREE char *name =
				text_format("%s()", profile_string(profiles[i], function->name));

			if (strstr(name, "operator"))
				function->name = profile_intern(profiles[i], name);
		}
	}

	const char *rows = "[{'status': 'new', 'candidate_total': 70000000},"
			   " {'baseline_total': 100000000, 'candidate_total': 100000000},"
			   " {'baseline_total': 200000000, 'candidate_total': 200000000}]";

	assert_search(baseline, candidate, "operator", rows);
	assert_search(baseline, candidate, "each", rows);
}

static void the_only_lambda_of_its_kind_matches_under_any_number(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline =
		run_of("app::{closure#0} > main.run.func1 > A$$Lambda$3/0x1f.run", 9);
	AUTO(profile) struct profile *candidate =
		run_of("app::{closure#1} > main.run.func2 > A$$Lambda$4/0x2e.run", 9);

	assert_comparison(baseline, candidate, "row_count", "3");
}

static void only_cost_beyond_chance_is_new_or_vanished(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main > old", 300);
	AUTO(profile) struct profile *candidate = run_of("main > young", 300);

	sketch_add(candidate, "main > stray", 2);
	assert_search(baseline, candidate, "",
		      "[{'status': 'both'}, {'status': 'vanished'}, {'status': 'rare'}, {'status': "
		      "'new'}]");

	/* Nor is what twenty executions saw thirty times missed by one. */
	for (int i = 0; i < 19; i++) {
		VECTOR_PUSH(&candidate->executions, (struct execution){.ending = ENDING_EXITED});
		sketch_add(candidate, "main > young", 300);
		sketch_add(candidate, "main > stray", 1 + i % 2);
	}
	assert_search(baseline, candidate, "stray", "[{'status': 'rare', 'significant': false}]");
}

static void a_function_that_was_inlined_is_not_news(void **state UNUSED)
{
	AUTO(profile) struct profile *calling = run_of("main > leaf", 300);
	AUTO(profile) struct profile *inlining = run_of("main + leaf", 300);
	AUTO(profile) struct profile *bare = run_of("main", 280);
	const struct compare_request folded = {{{.fold_inlined = "true"}}, .search = "leaf"};

	assert_search(calling, inlining, "leaf", "[{'status': 'both'}]");
	assert_comparison_as(calling, inlining, folded, "{'rows': [{'status': 'moved'}]}");
	/* Debug info would have shown it. */
	assert_search(calling, bare, "leaf", "[{'status': 'vanished'}]");
	bare->modules.items[0].names = NAMES_SYMBOLS;
	assert_search(calling, bare, "leaf", "[{'status': 'moved'}]");
	bare->samples.count = 10;
	assert_search(calling, bare, "leaf", "[{'status': 'vanished'}]");
}

static void a_wrapper_lost_to_a_tail_call_is_not_news(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main > wrapper > work", 300);
	AUTO(profile) struct profile *candidate = run_of("main > work", 290);

	assert_search(baseline, candidate, "wrapper", "[{'status': 'moved'}]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compiler_suffixes_are_recognised),
		cmocka_unit_test(clones_join_their_original),
		cmocka_unit_test(copies_of_two_static_functions_stay_apart),
		cmocka_unit_test(copies_join_only_within_their_object_file),
		cmocka_unit_test(namesakes_stay_apart),
		cmocka_unit_test(a_namesake_that_one_run_lacks_is_not_taken_for_the_other),
		cmocka_unit_test(a_build_without_signatures_matches_one_with_them),
		cmocka_unit_test(offsets_match_only_within_one_build),
		cmocka_unit_test(without_build_ids_the_code_tells_builds_apart),
		cmocka_unit_test(a_function_does_not_vanish_when_its_program_is_stripped),
		cmocka_unit_test(namesakes_in_files_of_one_name_follow_their_folders),
		cmocka_unit_test(namesakes_that_nothing_tells_apart_are_not_news),
		cmocka_unit_test(renumbered_lambdas_match_by_their_text),
		cmocka_unit_test(the_only_lambda_of_its_kind_matches_under_any_number),
		cmocka_unit_test(only_cost_beyond_chance_is_new_or_vanished),
		cmocka_unit_test(a_function_that_was_inlined_is_not_news),
		cmocka_unit_test(a_wrapper_lost_to_a_tail_call_is_not_news),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
