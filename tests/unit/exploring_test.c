/* Selections as people give them, the order of rows, and moving about in a tree. */
#include "core/query/compare/compare_tree.h"
#include "tests/unit/sketch.h"

static struct profile *small_run(void)
{
	struct profile *profile = sketch_create();

	sketch_add(profile, "main > parse|app.c|4 + pair<a, b>|pair.h|9", 4);
	sketch_add(profile, "main > parse|app.c|5 > copy|-||libc.so.6", 2);
	sketch_add(profile, "main > Write|out.c > copy|-||libc.so.6", 1);
	return profile;
}

static json_t *report_of(const struct profile *profile, struct report_request request)
{
	json_t *report = NULL;

	assert_succeeds(query_report(profile, &request, &report));
	return report;
}

static void typed_selections_take_names_and_seconds(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = small_run();
	AUTO_JSON json_t *report =
		report_of(profile, (struct report_request){{.hide = " pair<a, b> ,copy,",
							    .focus = "parse",
							    .from = "0.001",
							    .to = "5 ms",
							    .is_typed = true}});

	assert_json(report, "", "{'samples': 4, 'rows': [{'function': 'parse', 'samples': 4}]}");
	assert_json(report, "metrics.0.samples", "7");
}

static void folded_cost_goes_to_the_calling_line(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = small_run();
	AUTO_JSON json_t *report =
		report_of(profile, (struct report_request){{.fold_inlined = "1"}, "line", 1});

	assert_json(report, "rows", "[{'function': 'parse', 'line': 4, 'samples': 4}]");
}

static void libraries_fold_into_the_code_that_called_them(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > save|app.c|5 > write|-||libc.so.6 > trap|-||libc.so.6", 4);
	sketch_add(profile, "main > qsort|-||libc.so.6 > order|app.c|9", 2);
	sketch_add(profile, "start|-||libc.so.6 > exit|-||libc.so.6", 1);

	AUTO_JSON json_t *report =
		report_of(profile, (struct report_request){{.fold_libraries = "1"}, "line", 3});

	assert_json(report, "rows",
		    "[{'function': 'save', 'line': 5, 'samples': 4},"
		    " {'function': 'order', 'samples': 2}, {'function': 'exit', 'samples': 1}]");
	assert_json(report, "row_count", "5");
}

static void quality_is_of_the_whole_run(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = small_run();

	sketch_add(profile, TRUNCATED_NAME " > parse", 7);

	AUTO_JSON json_t *report =
		report_of(profile, (struct report_request){{.focus = "parse", .is_typed = true}});
	AUTO_JSON json_t *brief =
		report_of(profile, (struct report_request){{.focus = "parse", .is_typed = true},
							   .brief = "true"});

	assert_json(report, "quality.complete_stacks", "0.5");
	assert_null(json_object_get(brief, "quality"));
	assert_true(json_equal(json_at(brief, "rows"), json_at(report, "rows")));
}

static void bad_selections_name_their_field(void **state UNUSED)
{
	static const struct {
		struct selection selection;
		const char *field;
	} cases[] = {
		{{.execution = "0"}, "execution"},
		{{.execution = "2"}, "execution"},
		{{.from = "soon"}, "from_ns"},
		{{.from = "2", .to = "1"}, "to_ns"},
		{{.threads = "7"}, "threads"},
		{{.focus = "parse"}, "focus"},
		{{.drop = "99999999999999999999"}, "drop"},
		{{.hide = "-1"}, "hide"},
		{{.within = "line"}, "within"},
		{{.within = "module:9"}, "within"},
		{{.fold_inlined = "maybe"}, "fold_inlined"},
		{{.recursion = "some"}, "recursion"},
	};
	AUTO(profile) struct profile *profile = small_run();

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		json_t *report = NULL;
		AUTO(error) struct error *error = query_report(
			profile, &(struct report_request){cases[i].selection}, &report);

		assert_string_equal(error ? error->field : "", cases[i].field);
	}
}

static void rows_are_searched_and_sorted_before_the_limit(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = small_run();
	AUTO_JSON json_t *by_name =
		report_of(profile, (struct report_request){.sort = "-name", .limit = 2});
	AUTO_JSON json_t *found = report_of(
		profile, (struct report_request){.search = " APP.C ", .sort = "total", .limit = 1});
	AUTO_JSON json_t *files =
		report_of(profile, (struct report_request){.by = "file", .limit = 2});

	assert_json(by_name, "rows", "[{'function': 'Write'}, {'function': 'parse'}]");
	assert_json(found, "", "{'row_count': 2, 'rows': [{'function': 'parse'}]}");
	assert_json(files, "rows", "[{'file': 'pair.h'}, {'file': null, 'module': 'libc.so.6'}]");
}

static json_t *tree_of(const struct profile *profile, struct tree_shape shape)
{
	json_t *tree = NULL;

	assert_succeeds(query_tree(profile, &(struct tree_request){.shape = shape}, &tree));
	return tree;
}

static void a_path_is_followed_as_far_as_it_leads(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = small_run();
	AUTO_FREE char *path =
		text_format("%u,%u,%u", sketch_function(profile, "main"),
			    sketch_function(profile, "parse"), sketch_function(profile, "Write"));
	AUTO_JSON json_t *tree = tree_of(profile, (struct tree_shape){.path = path});
	AUTO_JSON json_t *shallow = tree_of(profile, (struct tree_shape){.path = "0", .depth = 1});

	assert_json(tree, "root", "2");
	assert_json(tree, "nodes",
		    "{'parent': [-1, 0, 1, 2, 2], 'omitted': [0, 1, 0, 0, 0],"
		    " 'inlined': [0, 0, 0, 1, 0]}");
	assert_json(shallow, "nodes", "{'parent': [-1, 0, 1, 1], 'omitted': [0, 0, 2, 1]}");
}

static void a_tree_grows_toward_a_function_however_light(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > heavy", 9);
	sketch_add(profile, "main > light > goal > goal > below", 1);

	AUTO_FREE char *goal = text_format("%u", sketch_function(profile, "goal"));
	AUTO_JSON json_t *down = tree_of(profile, (struct tree_shape){.toward = goal});
	AUTO_JSON json_t *up = tree_of(
		profile,
		(struct tree_shape){.inverted = "true", .search = "LIGHT", .toward = "search"});
	json_t *refused = NULL;

	assert_json(down, "functions",
		    "[{'function': 'main'}, {'function': 'light'}, {'function': 'goal'}]");
	assert_json(down, "nodes",
		    "{'omitted': [0, 1, 0, 1], 'total': [10000000, 10000000, 1000000, 1000000]}");
	assert_json(up, "functions",
		    "[{'function': 'below'}, {'function': 'goal'}, {'function': 'light'}]");
	assert_json(up, "nodes.omitted", "[1, 0, 0, 0, 1]");

	struct error *error =
		query_tree(profile, &(struct tree_request){.shape.toward = "search"}, &refused);

	assert_non_null(error);
	assert_string_equal(error->field, "toward");
	error_destroy(error);
}

static void two_trees_merge_by_matched_function(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = sketch_create();
	AUTO(profile) struct profile *candidate = sketch_create();
	AUTO_JSON json_t *tree = NULL;

	sketch_add(baseline, "main > gone", 1);
	sketch_add(baseline, "main > work", 2);
	sketch_add(candidate, "main > work.isra.0", 3);
	assert_succeeds(
		query_compare_tree(baseline, candidate, &(struct compare_tree_request){0}, &tree));
	assert_json(tree, "functions",
		    "[{'function': 'main'}, {'function': 'work'}, {'candidate_id': null}]");
	assert_json(tree, "nodes",
		    "{'baseline_self': [0, 0, 2000000, 1000000], 'candidate_self': [0, 0, 3000000, "
		    "0]}");
}

static void an_empty_run_has_an_empty_tree_and_timeline(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = profile_create();
	AUTO_JSON json_t *tree = tree_of(profile, (struct tree_shape){"true", "0", "x"});
	AUTO_JSON json_t *timeline = NULL;

	assert_succeeds(query_timeline(profile, &(struct timeline_request){0}, &timeline));
	assert_json(tree, "nodes", "{'parent': [-1], 'total': [0]}");
	assert_json(timeline, "", "{'duration_ns': null, 'threads': [], 'all': {'values': []}}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typed_selections_take_names_and_seconds),
		cmocka_unit_test(folded_cost_goes_to_the_calling_line),
		cmocka_unit_test(libraries_fold_into_the_code_that_called_them),
		cmocka_unit_test(quality_is_of_the_whole_run),
		cmocka_unit_test(bad_selections_name_their_field),
		cmocka_unit_test(rows_are_searched_and_sorted_before_the_limit),
		cmocka_unit_test(a_path_is_followed_as_far_as_it_leads),
		cmocka_unit_test(a_tree_grows_toward_a_function_however_light),
		cmocka_unit_test(two_trees_merge_by_matched_function),
		cmocka_unit_test(an_empty_run_has_an_empty_tree_and_timeline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
