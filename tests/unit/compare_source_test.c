#include "core/query/compare/compare.h"
#include "core/query/compare/compare_source.h"
#include "tests/unit/sketch.h"

#define RUNS                                                                                       \
	AUTO(profile) struct profile *before = sketch_create();                                    \
	AUTO(profile) struct profile *after = sketch_create()

static void declare(struct profile *profile, const char *name, uint32_t line)
{
	profile->functions.items[sketch_function(profile, name)].line = line;
}

static uint32_t id_of(const struct profile *before, const struct profile *after, const char *name)
{
	AUTO_JSON json_t *comparison = NULL;
	const json_t *row;
	size_t index;

	assert_succeeds(query_compare(before, after, &(struct compare_request){0}, &comparison));
	json_array_foreach(json_at(comparison, "rows"), index, row) {
		if (text_equals(json_get_text(row, "function"), name))
			return (uint32_t)json_get_integer(row, "id");
	}
	fail_msg("no row for %s", name);
	return 0;
}

static json_t *source_of(const struct profile *before, const struct profile *after,
			 const char *name)
{
	struct compare_source_request request = {.function = id_of(before, after, name)};
	json_t *source = NULL;

	assert_succeeds(query_compare_source(before, after, &request, &source));
	return source;
}

static void costs_follow_their_lines_through_an_edit(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "work|/old/a.c|2", 100);
	sketch_add(before, "work|/old/a.c|3", 4);
	sketch_add(after, "work|/new/a.c|2", 1);
	sketch_add(after, "work|/new/a.c|3", 20);
	sketch_add(after, "work.cold|/new/a.c|3", 5);
	sketch_set_source(before, "/old/a.c", SOURCE_TEXT_FOUND,
			  "\ufeffwork()\r\nsum += cell[i];\r\nlog();\r\n");
	sketch_set_source(after, "/new/a.c", SOURCE_TEXT_FOUND,
			  "work()\nif (x)\nsum += cell[j];\n");
	declare(before, "work", 1);
	declare(after, "work", 1);

	AUTO_JSON json_t *source = source_of(before, after, "work");

	assert_json(source, "",
		    "{'baseline': {'self': 104000000}, 'candidate': {'self': 26000000}}");
	assert_json(
		source, "files",
		"[{'aligned_by': 'text', 'moved': false, 'same_text': false, 'blocks':"
		" [{'kind': 'same'}, {'kind': 'added'}, {'kind': 'edited'}, {'kind': 'removed'}],"
		" 'lines': [{'row': 1, 'baseline_line': null, 'candidate': 1000000},"
		"  {'row': 2, 'baseline_line': 2, 'candidate_line': 3, 'baseline': 100000000,"
		"   'candidate': 25000000},"
		"  {'row': 3, 'candidate_line': null, 'baseline': 4000000, 'candidate': 0}]}]");
}

static void a_renamed_function_in_a_renamed_file_meets_its_successor(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "by_column|column.c|3", 90);
	sketch_add(after, "by_row|row.c|3", 10);
	sketch_add(after, "other|other.c|1", 10);
	sketch_set_source(before, "column.c", SOURCE_TEXT_FOUND, "by_column()\nloop\nsum++;\n");
	sketch_set_source(after, "row.c", SOURCE_TEXT_FOUND, "by_row()\nloop\nsum++;\n");
	sketch_set_source(after, "other.c", SOURCE_TEXT_FOUND, "nothing\nof the kind\n");

	AUTO_JSON json_t *old = source_of(before, after, "by_column");
	AUTO_JSON json_t *new = source_of(before, after, "by_row");
	AUTO_JSON json_t *lone = source_of(before, after, "other");
	AUTO_JSON json_t *chosen = NULL;
	struct compare_source_request request = {.function = id_of(before, after, "by_column"),
						 .has_against = true,
						 .against = id_of(before, after, "other")};

	assert_json(old, "candidate.function", "'by_row'");
	assert_json(old, "files.0.lines", "[{'baseline': 90000000, 'candidate': 10000000}]");
	assert_true(json_equal(old, new));
	assert_json(lone, "",
		    "{'baseline': null, 'files': [{'baseline': null, 'aligned_by': null}]}");
	assert_succeeds(query_compare_source(before, after, &request, &chosen));
	assert_json(chosen, "files", "[{'candidate': {'path': 'other.c'}}]");
}

static void a_function_that_was_only_missed_has_no_successor(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "get<int>||1", 1);
	sketch_add(after, "get<long>||1", 1);
	sketch_set_source(before, "app.c", SOURCE_TEXT_FOUND, "get()\n");
	sketch_set_source(after, "app.c", SOURCE_TEXT_FOUND, "get()\n");

	AUTO_JSON json_t *source = source_of(before, after, "get<int>");

	assert_json(
		source, "",
		"{'candidate': null, 'files': [{'same_text': true,"
		" 'baseline': {'text': 'get()\\n'}, 'candidate': {'text': null, 'total': 0}}]}");
}

static void headers_pair_by_the_ends_of_their_paths(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "work|/1/a.c|1 + f|/1/x/util.h|1", 30);
	sketch_add(before, "work|/1/a.c|1 + g|/1/y/util.h|1", 20);
	sketch_add(before, "work|/1/a.c|1 + h|/1/old.h|1", 10);
	sketch_add(after, "work|/2/a.c|1 + g|/2/y/util.h|1", 5);
	sketch_add(after, "work|/2/a.c|1 + h|/2/new.h|1", 5);
	sketch_add(after, "work|/2/a.c|1 + i|/2/extra.h|1", 5);

	AUTO_JSON json_t *source = source_of(before, after, "work");

	assert_json(source, "files",
		    "[{'baseline': {'path': '/1/a.c'}, 'candidate': {'path': '/2/a.c'}},"
		    " {'baseline': {'path': '/1/x/util.h'}, 'candidate': null},"
		    " {'baseline': {'path': '/1/y/util.h'}, 'candidate': {'path': '/2/y/util.h'}},"
		    " {'baseline': {'path': '/1/old.h'}, 'candidate': {'path': '/2/new.h'}},"
		    " {'baseline': null, 'candidate': {'path': '/2/extra.h'}}]");
}

static void without_text_lines_count_from_the_head_of_the_function(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "work||12", 3);
	sketch_add(after, "work||2000000002", 4);
	sketch_add(after, "work||2000000005", 1);
	sketch_set_source(before, "app.c", SOURCE_TEXT_MISSING, "");
	declare(before, "work", 10);
	declare(after, "work", 2000000000);

	AUTO_JSON json_t *source = source_of(before, after, "work");

	assert_json(source, "files",
		    "[{'aligned_by': 'number',"
		    "  'lines': [{'baseline': 3000000, 'candidate': 4000000}, {'baseline_line': "
		    "15}]}]");
	assert_json(source, "baseline.problems", "[{'kind': 'source-missing'}]");
}

static void the_scale_applies_and_bad_ids_are_refused(void **state UNUSED)
{
	RUNS;

	sketch_add(before, "work||2", 100);
	sketch_add(after, "work||2", 100);

	AUTO_JSON json_t *source = NULL;
	struct compare_source_request request = {.pairing = {.scale = "work", .work = {10, 100}}};

	assert_succeeds(query_compare_source(before, after, &request, &source));
	assert_json(source, "files.0.lines", "[{'baseline': 10000000, 'candidate': 1000000}]");
	/* A hundred samples are good to about a tenth. */
	assert_in_range(json_number_value(json_at(source, "files.0.lines.0.noise")), 3e6, 3.1e6);
	request.function = 99;
	assert_fails(query_compare_source(before, after, &request, &source), ERROR_NOT_FOUND, "99");
}

static double sum_of_lines(const json_t *source, const char *key)
{
	const json_t *file;
	const json_t *line;
	size_t i;
	size_t j;
	double sum = 0;

	json_array_foreach(json_at(source, "files"), i, file) {
		json_array_foreach(json_at(file, "lines"), j, line)
			sum += json_get_number(line, key);
	}
	return sum;
}

/* The self of a run's own listing, with what was inlined into the function. */
static double sum_of_own_source(const struct profile *profile, const json_t *half)
{
	struct source_request request = {.function =
						 (uint32_t)json_get_integer(half, "function_id")};
	AUTO_JSON json_t *own = NULL;
	const json_t *file;
	size_t i;
	double sum = 0;

	assert_succeeds(query_source(profile, &request, &own));
	json_array_foreach(json_at(own, "files"), i, file)
		sum += json_get_number(file, "self");
	return sum / (double)profile->executions.count;
}

static void no_cost_is_lost_or_doubled(void **state UNUSED)
{
	uint64_t seed = 3;
	size_t checked = 0;

	for (int round = 0; round < 50; round++) {
		AUTO(profile) struct profile *before = sketch_random(&seed);
		AUTO(profile) struct profile *after = sketch_random(&seed);
		const struct profile *profiles[] = {before, after};

		for (uint32_t id = 0; id < before->functions.count; id++) {
			struct compare_source_request request = {.function = id};
			AUTO_JSON json_t *source = NULL;

			error_destroy(query_compare_source(before, after, &request, &source));
			for (enum side side = 0; side < SIDE_COUNT; side++) {
				const json_t *half = json_object_get(source, side_names[side]);

				/* A run's own source leaves out the clones, which "step" has. */
				if (!json_is_object(half) ||
				    text_equals(json_get_text(half, "function"), "step"))
					continue;
				assert_true(fabs(sum_of_lines(source, side_names[side]) -
						 sum_of_own_source(profiles[side], half)) < 1);
				checked++;
			}
		}
	}
	assert_true(checked > 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(costs_follow_their_lines_through_an_edit),
		cmocka_unit_test(a_renamed_function_in_a_renamed_file_meets_its_successor),
		cmocka_unit_test(a_function_that_was_only_missed_has_no_successor),
		cmocka_unit_test(headers_pair_by_the_ends_of_their_paths),
		cmocka_unit_test(without_text_lines_count_from_the_head_of_the_function),
		cmocka_unit_test(the_scale_applies_and_bad_ids_are_refused),
		cmocka_unit_test(no_cost_is_lost_or_doubled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
