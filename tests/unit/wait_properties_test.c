/* What holds for every wait run under every selection. */
#include <sys/param.h>

#include "core/profile/arrange.h"
#include "core/query/groupings.h"
#include "tests/unit/comparing.h"
#include "tests/unit/wait_sketch.h"

enum {
	CASE_COUNT = 200,
	LENGTH_MS = 200
};

#define ANY_OF(seed, ...)                                                                          \
	({                                                                                         \
		static const char *const choices_[] = {__VA_ARGS__};                               \
		choices_[random_below(seed, ARRAY_LENGTH(choices_))];                              \
	})

static void add_random_thread(struct profile *profile, uint64_t *seed)
{
	wait_sketch_thread(profile, ANY_OF(seed, "app", "app", "make", "VM Thread"));
	for (int64_t at_ms = 0; at_ms < LENGTH_MS;) {
		int64_t wanted_ms = 1 + (int64_t)random_below(seed, 60);
		int64_t length_ms = MIN(wanted_ms, LENGTH_MS - at_ms);
		const char *stack = ANY_OF(seed, "main > a", "main > a > b + c", "main > b > b",
					   "main > c > read|-||libc.so.6");
		const char *labels =
			ANY_OF(seed, NULL, "cpu", "lock futex m", "lock futex", "disk read",
			       "pipe read", "condition futex", "network accept", "new");

		if (labels)
			wait_sketch_wait(profile, stack, labels, at_ms, length_ms);
		else
			wait_sketch_run(profile, stack, at_ms, length_ms);
		at_ms += length_ms;
	}
}

static struct profile *random_run(uint64_t *seed)
{
	struct profile *profile = wait_sketch_create(LENGTH_MS);

	add_random_thread(profile, seed);
	add_random_thread(profile, seed);
	wait_sketch_add_execution(profile, LENGTH_MS);
	for (uint64_t left = random_below(seed, 4); left > 0; left--)
		add_random_thread(profile, seed);
	return profile;
}

static struct selection random_selection(uint64_t *seed)
{
	struct selection selection = {.metric = ANY_OF(seed, "wait-time", "wall-time")};

	selection.execution = ANY_OF(seed, NULL, NULL, "1", "2");
	selection.from = ANY_OF(seed, NULL, "0", "33333333");
	selection.to = ANY_OF(seed, NULL, "77ms", "1s");
	selection.threads = ANY_OF(seed, NULL, NULL, "1");
	selection.labels =
		ANY_OF(seed, NULL, NULL, "reason=lock,condition,running", "syscall=read");
	selection.idle = ANY_OF(seed, NULL, "true");
	selection.focus = ANY_OF(seed, NULL, NULL, "1");
	selection.hide = ANY_OF(seed, NULL, "0");
	selection.recursion = ANY_OF(seed, NULL, "all");
	return selection;
}

/* Of an array's numbers, or of one member of its objects. */
static double sum_of(const json_t *array, const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < json_array_size(array); i++) {
		const json_t *item = json_array_get(array, i);

		sum += json_number_value(key ? json_object_get(item, key) : item);
	}
	return sum;
}

#define assert_same(left, right) assert_int_equal((int64_t)(left), (int64_t)(right))

static json_t *report_of(const struct profile *profile, struct selection selection, const char *by)
{
	json_t *report = NULL;

	assert_succeeds(query_report(
		profile, &(struct report_request){selection, by, .brief = "true"}, &report));
	return report;
}

static void for_examples(void (*check)(const struct profile *profile, struct selection selection))
{
	for (uint64_t i = 0; i < CASE_COUNT; i++) {
		uint64_t seed = i;
		AUTO(profile) struct profile *profile = random_run(&seed);

		if (i % 2)
			profile_arrange(profile);
		check(profile, random_selection(&seed));
	}
}

static void assert_same_head(const json_t *answer, const json_t *report)
{
	assert_same(json_get_number(answer, "total"), json_get_number(report, "total"));
	assert_true(json_equal(json_at(answer, "idle"), json_at(report, "idle")));
}

static void check_views(const struct profile *profile, struct selection selection)
{
	AUTO_JSON json_t *report = report_of(profile, selection, NULL);
	AUTO_JSON json_t *tree = NULL;
	AUTO_JSON json_t *timeline = NULL;
	double total = json_get_number(report, "total");

	for (size_t by = 0; by < GROUPING_COUNT; by++) {
		AUTO_JSON json_t *grouped = report_of(profile, selection, grouping_names[by]);

		assert_same(sum_of(json_at(grouped, "rows"), "self"), total);
	}
	assert_succeeds(query_tree(profile, &(struct tree_request){selection}, &tree));
	assert_same_head(tree, report);
	assert_same(sum_of(json_at(tree, "nodes.self"), NULL), total);
	assert_succeeds(query_timeline(profile, &(struct timeline_request){selection, .buckets = 7},
				       &timeline));
	assert_same_head(timeline, report);
	assert_same(sum_of(json_at(timeline, "all.values"), NULL),
		    json_number_value(json_at(timeline, "all.total")));
}

static void check_waits(const struct profile *profile, struct selection selection)
{
	selection.metric = "wait-time";

	AUTO_JSON json_t *report = report_of(profile, selection, NULL);
	AUTO_JSON json_t *waits = waits_of(profile, selection);
	static const char *const lists[] = {"reasons", "sites", "threads"};
	const json_t *lock;
	size_t index;

	assert_same_head(waits, report);
	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
		assert_same(sum_of(json_at(waits, lists[i]), "total"),
			    json_get_number(report, "total"));
	json_array_foreach(json_at(waits, "locks"), index, lock) {
		selection.within = json_get_text(lock, "within");

		AUTO_JSON json_t *part = report_of(profile, selection, NULL);

		assert_same(json_get_number(part, "total"), json_get_number(lock, "total"));
	}
}

static double total_of(const struct profile *profile, struct selection selection, const char *path)
{
	AUTO_JSON json_t *report = report_of(profile, selection, NULL);

	return json_number_value(json_at(report, path));
}

static void check_parts(const struct profile *profile, struct selection selection)
{
	selection.from = selection.to = selection.idle = NULL;

	struct selection early = selection;
	struct selection late = selection;
	struct selection with_idle = selection;
	double total = total_of(profile, selection, "total");

	early.to = late.from = "91234567";
	with_idle.idle = "true";
	assert_same(total_of(profile, early, "total") + total_of(profile, late, "total"), total);
	assert_same(total_of(profile, with_idle, "total"),
		    total + total_of(profile, selection, "idle.total"));
}

static void check_states(const struct profile *profile, struct selection selection)
{
	AUTO_JSON json_t *timeline = NULL;
	double all = 0;
	const char *name;
	const json_t *values;

	selection.threads = NULL;
	assert_succeeds(query_timeline(profile, &(struct timeline_request){selection, .buckets = 9},
				       &timeline));

	AUTO_JSON json_t *waits = waits_of(profile, selection);
	json_t *states = json_at(timeline, "all.states");
	const json_t *times = json_at(waits, "states");

	json_object_foreach(states, name, values)
		all += sum_of(values, NULL);
	assert_same(all, json_get_number(times, "lifetime_ns"));
	assert_same(sum_of(json_object_get(states, "running"), NULL),
		    json_get_number(times, "running_ns"));
	assert_same(sum_of(json_object_get(states, "runnable"), NULL),
		    json_get_number(times, "runnable_ns"));
}

static void check_comparison(const struct profile *profile, struct selection selection)
{
	selection = selection_for_any_run(&selection);

	AUTO_JSON json_t *comparison =
		compare_as(profile, profile, (struct compare_request){{selection}});
	double each = total_of(profile, selection, "total") / 2;

	assert_json(comparison, "", "{'verdict': 'within-noise', 'counts': {'significant': 0}}");
	assert_same(sum_of(json_at(comparison, "wait_reasons"), "baseline"), each);
	assert_same(sum_of(json_at(comparison, "rows"), "candidate"), each);
}

static int64_t any_number(uint64_t *seed, int64_t usual)
{
	const int64_t numbers[] = {usual,     usual,	 usual,	       0, -1, 1,
				   INT64_MIN, INT64_MAX, INT64_MAX / 2};

	return numbers[random_below(seed, ARRAY_LENGTH(numbers))];
}

static void damage(struct profile *profile, uint64_t *seed)
{
	VECTOR_EACH(sample, &profile->samples) {
		sample->time_ns = any_number(seed, sample->time_ns);
		sample->weight = any_number(seed, sample->weight);
		sample->waits = (uint32_t)any_number(seed, sample->waits);
		sample->thread = random_below(seed, 9) ? sample->thread : NO_INDEX;
		sample->labels = random_below(seed, 9) ? sample->labels : NO_INDEX;
	}
	VECTOR_EACH(row, &profile->thread_times) {
		row->from_ns = any_number(seed, row->from_ns);
		row->to_ns = any_number(seed, row->to_ns);
		row->blocked_ns = any_number(seed, row->blocked_ns);
		row->delays = any_number(seed, row->delays);
	}
	profile->metrics.items[random_below(seed, 3)].plus = (uint32_t)random_below(seed, 3);
}

static void any_values_give_answers(void **state UNUSED)
{
	for (uint64_t i = 0; i < CASE_COUNT; i++) {
		uint64_t seed = i;
		AUTO(profile) struct profile *profile = random_run(&seed);
		struct selection selection = random_selection(&seed);
		AUTO_JSON json_t *timeline = NULL;
		AUTO_JSON json_t *summary = NULL;

		damage(profile, &seed);
		assert_succeeds(profile_validate(profile));
		assert_succeeds(
			query_timeline(profile, &(struct timeline_request){selection}, &timeline));
		assert_succeeds(
			query_summary(profile, &(struct summary_request){selection}, &summary));

		AUTO_JSON json_t *waits = waits_of(profile, selection);
		AUTO_JSON json_t *comparison =
			compare_as(profile, profile, (struct compare_request){{selection}});

		assert_true(json_is_number(json_at(waits, "total")));
		assert_string_not_equal(json_get_text(comparison, "verdict"), "faster");
	}
}

static void views_agree(void **state UNUSED)
{
	for_examples(check_views);
}

static void lists_of_waits_agree_with_the_report(void **state UNUSED)
{
	for_examples(check_waits);
}

static void ranges_and_idle_waits_add_up(void **state UNUSED)
{
	for_examples(check_parts);
}

static void states_add_up_to_lifetimes(void **state UNUSED)
{
	for_examples(check_states);
}

static void a_run_equals_itself(void **state UNUSED)
{
	for_examples(check_comparison);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(views_agree),
		cmocka_unit_test(lists_of_waits_agree_with_the_report),
		cmocka_unit_test(ranges_and_idle_waits_add_up),
		cmocka_unit_test(states_add_up_to_lifetimes),
		cmocka_unit_test(a_run_equals_itself),
		cmocka_unit_test(any_values_give_answers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
