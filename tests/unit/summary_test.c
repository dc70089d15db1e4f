/* A run's summary: its execution, counters, timeline and quality. */
#include <signal.h>

#include "tests/unit/sketch.h"

static json_t *summarize(const struct profile *profile)
{
	json_t *summary = NULL;

	assert_succeeds(query_summary(profile, &(struct summary_request){0}, &summary));
	return summary;
}

static void assert_summary(const struct profile *profile, const char *path, const char *expected)
{
	AUTO_JSON json_t *summary = summarize(profile);

	assert_json(summary, path, expected);
}

static void assert_one_problem(const struct profile *profile, const char *kind, const char *part)
{
	AUTO_JSON json_t *summary = summarize(profile);
	AUTO_FREE char *expected = text_format("[{'kind': '%s'}]", kind);

	assert_json(summary, "quality.problems", expected);
	assert_json_contains(summary, "quality.warnings.0", part);
}

static void a_clean_run_has_no_problems(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 40);
	sketch_add(profile, "main > copy|string/copy.S|9|libc.so.6", 30);
	sketch_add(profile, "main + sort|/usr/include/sort.h", 20);
	sketch_add(profile, "main > fault|-||[kernel]", 10);
	sketch_set_source(profile, "string/copy.S", SOURCE_TEXT_MISSING, "");
	sketch_set_source(profile, "/usr/include/sort.h", SOURCE_TEXT_MISSING, "");
	sketch_set_fact(profile, "quality", "{'lost_samples': 0}");
	VECTOR_LAST(&profile->modules).names = NAMES_SYMBOLS;
	assert_summary(profile, "quality",
		       "{'lost_samples': 0, 'complete_stacks': 1, 'named_samples': 1,"
		       " 'warnings': [], 'problems': []}");
}

static void an_empty_profile_knows_nothing(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = profile_create();

	assert_summary(profile, "",
		       "{'total': 0, 'metrics': [], 'top_functions': [], 'ipc': null,"
		       " 'metric': {'source': 'unavailable'}, 'run': {},"
		       " 'execution': {'elapsed_ns': null, 'ending': 'none', 'status': null},"
		       " 'timeline': {'bucket_ns': null, 'user': []},"
		       " 'quality': {'lost_samples': null, 'complete_stacks': null,"
		       "  'problems': [{'kind': 'unfinished'}, {'kind': 'no-samples'}]}}");
}

static void facts_of_any_type_are_harmless(void **state UNUSED)
{
	static const char *const names[] = {"run", "task", "recording", "quality", "warnings"};
	static const char *const values[] = {"null", "7", "'text'", "[1, {'message': 2}]",
					     "{'call_stack': [], 'lost_samples': 'many'}"};

	for (size_t value = 0; value < ARRAY_LENGTH(values); value++) {
		AUTO(profile) struct profile *profile = sketch_create();

		sketch_add(profile, "main", 100);
		for (size_t name = 0; name < ARRAY_LENGTH(names); name++)
			sketch_set_fact(profile, names[name], values[value]);
		assert_summary(profile, "",
			       "{'run': {}, 'quality': {'lost_samples': null, 'problems': []}}");
	}
}

static void bad_endings_are_explained(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	struct execution *execution = &profile->executions.items[0];

	sketch_add(profile, "main", 100);
	execution->status = 2;
	assert_one_problem(profile, "exit-status", "exited with status 2");
	execution->ending = ENDING_SIGNALLED;
	execution->status = SIGSEGV;
	assert_one_problem(profile, "crashed", "crashed with SIGSEGV");
	execution->status = UINT32_MAX;
	assert_one_problem(profile, "crashed", "killed by signal 4294967295");
	execution->ending = ENDING_NONE;
	assert_one_problem(profile, "unfinished", "only a part");
	execution->ending = ENDING_DURATION;
	assert_summary(profile, "", "{'execution': {'status': null}, 'quality': {'problems': []}}");
}

static void few_samples_and_the_recorders_warnings_are_listed(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 3);
	assert_one_problem(profile, "few-samples", "only 3 samples");
	sketch_add(profile, "main", 100);
	sketch_set_fact(profile, "warnings",
			"[{'kind': 'lost', 'message': 'Lost', 'remedy': 'Mend.'}]");
	assert_one_problem(profile, "lost", "Lost. Mend.");
}

static void an_attached_run_ends_as_a_recording(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	struct execution *execution = &profile->executions.items[0];

	sketch_add(profile, "main", 100);
	sketch_set_fact(profile, "recording", "{'target': 'attach'}");
	execution->ending = ENDING_DURATION;
	assert_summary(profile, "",
		       "{'execution': {'text': 'The recording ended when the duration was up'},"
		       " 'quality': {'problems': []}}");
	execution->ending = ENDING_TARGET_GONE;
	assert_summary(profile, "", "{'execution': {'status': null}, 'quality': {'problems': []}}");
	sketch_set_fact(profile, "task", "{'while_command': 'load'}");
	assert_one_problem(profile, "target-gone", "before the while-command");
	execution->ending = ENDING_SIZE_LIMIT;
	assert_one_problem(profile, "size-limit", "--size-limit");
	execution->ending = ENDING_WHILE_DONE;
	assert_summary(profile, "", "{'execution': {'status': 0}, 'quality': {'problems': []}}");
	execution->status = 7;
	assert_one_problem(profile, "while-failed", "status 7");
}

static void the_quality_report_has_the_recorders_figures_and_bare_modules(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 10);
	sketch_add(profile, "main > small|-||small.so", 5);
	sketch_add(profile, "main > caller|-||caller.so > large|-||large.so", 60);
	sketch_add(profile, "main > fault|-||[kernel]", 25);
	for (size_t i = 1; i < profile->modules.count; i++)
		profile->modules.items[i].names = NAMES_SYMBOLS;
	sketch_set_fact(profile, "quality",
			"{'throttles': 2, 'sampled_ns': 9, 'steal_share': 0.25}");
	assert_summary(
		profile, "quality",
		"{'throttles': 2, 'sampled_ns': 9, 'steal_share': 0.25, 'accounted_ns': null,"
		" 'recorder_cpu_ns': null, 'recorder_peak_bytes': null,"
		" 'modules_without_debug_info': [{'module': 'large.so', 'share': 0.6},"
		"  {'module': 'small.so', 'share': 0.05}]}");
	assert_one_problem(profile, "no-debug-info", "large.so (60% of the run) has no debug info");
}

static void cut_stacks_are_counted_and_their_remedy_fits(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > app+0x1a40|-", 25);
	sketch_add(profile, "[truncated] > deep > deeper", 75);
	assert_summary(profile, "quality", "{'complete_stacks': 0.25, 'named_samples': 0.75}");
	assert_summary(profile, "top_functions",
		       "[{'function': 'deeper'}, {'function': 'app+0x1a40'}]");
	assert_one_problem(profile, "cut-stacks", "--call-stack fp");
	sketch_set_fact(profile, "recording", "{'call_stack': 'fp'}");
	assert_one_problem(profile, "cut-stacks", "--call-stack dwarf");
	sketch_set_fact(profile, "recording", "{'call_stack': 'none'}");
	assert_summary(profile, "quality", "{'complete_stacks': null, 'problems': []}");
}

static void costly_code_without_names_or_source_says_what_to_do(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 58);
	sketch_add(profile, "main > copy|-||libc.so.6", 40);
	sketch_add(profile, "main > rare|-||plugin.so", 2);
	profile->modules.items[2].names = NAMES_NONE;

	sketch_set_source(profile, "app.c", SOURCE_TEXT_MISSING, "");
	assert_one_problem(profile, "source-missing", "app.c was not found (58% of the run)");
	sketch_set_source(profile, "app.c", SOURCE_TEXT_AMBIGUOUS, "");
	assert_one_problem(profile, "source-ambiguous", "Narrow");
	sketch_set_source(profile, "app.c", SOURCE_TEXT_NEWER, "");
	assert_one_problem(profile, "source-newer", "Rebuild");
	sketch_set_source(profile, "app.c", SOURCE_TEXT_FOUND, "");

	profile->modules.items[0].names = NAMES_SYMBOLS;
	assert_one_problem(profile, "no-debug-info", "Build it with -g");
	profile->modules.items[0].names = NAMES_DEBUG;
	profile->modules.items[1].names = NAMES_EXPORTED;
	assert_one_problem(profile, "no-symbols", "debug package");
}

static void add_counter(struct profile *profile, const char *name, enum value_source source,
			int64_t value)
{
	VECTOR_PUSH(&profile->counters, (struct counter){.name = profile_intern(profile, name),
							 .source = source,
							 .value = value});
}

static void unknown_values_are_null(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	profile->executions.items[0] = (struct execution){5, 4, -1, ENDING_EXITED, 0};
	add_counter(profile, "instructions", SOURCE_MEASURED, 100);
	add_counter(profile, "instructions", SOURCE_MEASURED, 200);
	add_counter(profile, "cycles", SOURCE_UNAVAILABLE, 200);
	assert_summary(
		profile, "",
		"{'execution': {'elapsed_ns': 5, 'user_ns': 4, 'system_ns': null, 'status': 0},"
		" 'counters': [{'value': 300}, {'value': null, 'source': 'unavailable'}],"
		" 'ipc': null}");
	profile->counters.items[2].source = SOURCE_MEASURED;
	assert_summary(profile, "ipc", "1.5");
}

static void the_timeline_separates_user_and_kernel(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 30);
	sketch_add(profile, "main > fault|-||[kernel]", 25);
	assert_summary(profile, "timeline",
		       "{'bucket_ns': 20000000, 'user': [1, 0.5, 0], 'kernel': [0, 0.5, 1]}");
}

static void one_busy_cpu_is_a_flat_line_at_any_length(void **state UNUSED)
{
	uint64_t seed = 3;

	for (int round = 0; round < 60; round++) {
		AUTO(profile) struct profile *profile = sketch_create();

		sketch_add(profile, "main", 1 + (unsigned)random_below(&seed, 4U << round % 15));

		AUTO_JSON json_t *summary = summarize(profile);
		json_t *user = json_at(summary, "timeline.user");

		assert_in_range(json_array_size(user), 1, 200);
		for (size_t i = 0; i < json_array_size(user); i++)
			assert_json(json_array_get(user, i), "", "1");
	}
}

static void extreme_values_stay_within_bounds(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 4);
	profile->metrics.items[0].scale = 1e308;
	VECTOR_EACH(sample, &profile->samples) {
		sample->weight = INT64_MAX;
		sample->time_ns = INT64_MAX;
	}
	profile->samples.items[0].weight = INT64_MIN;

	AUTO_JSON json_t *summary = summarize(profile);

	assert_json(summary, "total", "null");
	assert_in_range(json_array_size(json_at(summary, "timeline.user")), 1, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_clean_run_has_no_problems),
		cmocka_unit_test(an_empty_profile_knows_nothing),
		cmocka_unit_test(facts_of_any_type_are_harmless),
		cmocka_unit_test(bad_endings_are_explained),
		cmocka_unit_test(few_samples_and_the_recorders_warnings_are_listed),
		cmocka_unit_test(an_attached_run_ends_as_a_recording),
		cmocka_unit_test(the_quality_report_has_the_recorders_figures_and_bare_modules),
		cmocka_unit_test(cut_stacks_are_counted_and_their_remedy_fits),
		cmocka_unit_test(costly_code_without_names_or_source_says_what_to_do),
		cmocka_unit_test(unknown_values_are_null),
		cmocka_unit_test(the_timeline_separates_user_and_kernel),
		cmocka_unit_test(one_busy_cpu_is_a_flat_line_at_any_length),
		cmocka_unit_test(extreme_values_stay_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
