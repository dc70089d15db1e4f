/* What holds for every profile under every selection, checked against a naive model. */
#include "core/profile/arrange.h"
#include "core/query/compare/compare_tree.h"
#include "core/query/groupings.h"
#include "tests/unit/naive.h"

enum {
	CASE_COUNT = 400
};

struct example {
	struct profile *profile;
	struct naive_selection naive;
	uint64_t seed;
};

typedef bool stack_test(const struct naive_stack *stack, const uint32_t *functions, size_t count);

static void for_examples(void (*check)(struct example *example))
{
	for (uint64_t i = 0; i < CASE_COUNT; i++) {
		struct example example = {.seed = i};

		example.profile = sketch_random(&example.seed);
		VECTOR_EACH(sample, &example.profile->samples)
			sample->cpu = (uint32_t)random_below(&example.seed, 3) - 1;
		example.profile->threads.items[0].pid = 2;
		if (i % 2)
			profile_arrange(example.profile);
		naive_selection_init(&example.naive, example.profile, &example.seed);
		check(&example);
		naive_selection_deinit(&example.naive);
		profile_destroy(example.profile);
	}
}

static int64_t cost_where(const struct example *example, stack_test *test,
			  const uint32_t *functions, size_t count)
{
	int64_t cost = 0;

	VECTOR_EACH(sample, &example->profile->samples) {
		struct naive_stack stack =
			naive_stack_of(&example->naive, example->profile, sample);

		if (stack.depth && test(&stack, functions, count))
			cost += sample->weight;
	}
	return cost;
}

static bool starts_with(const struct naive_stack *stack, const uint32_t *functions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i == stack->depth || stack->functions[i] != functions[i])
			return false;
	}
	return true;
}

/* The functions are leaf first. */
static bool ends_with(const struct naive_stack *stack, const uint32_t *functions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i == stack->depth || stack->functions[stack->depth - 1 - i] != functions[i])
			return false;
	}
	return true;
}

static bool holds(const struct naive_stack *stack, const uint32_t *functions, size_t count)
{
	for (size_t i = 0; i + count <= stack->depth; i++) {
		if (stack->functions[i] == functions[0] &&
		    stack->functions[i + count - 1] == functions[count - 1])
			return true;
	}
	return false;
}

static int64_t selected_cost(const struct example *example)
{
	return cost_where(example, starts_with, NULL, 0);
}

static json_t *report_of(const struct example *example, const char *by, const char *within)
{
	struct report_request request = {example->naive.selection, by};
	json_t *report = NULL;

	request.selection.within = within;
	assert_succeeds(query_report(example->profile, &request, &report));
	return report;
}

static void check_groupings(struct example *example)
{
	for (size_t by = 0; by < GROUPING_COUNT; by++) {
		AUTO_JSON json_t *report = report_of(example, grouping_names[by], NULL);
		int64_t sum = 0;
		size_t index;
		json_t *row;

		json_array_foreach(json_at(report, "rows"), index, row) {
			AUTO_JSON json_t *opened =
				report_of(example, "function", json_get_text(row, "within"));

			assert_int_equal(json_get_integer(opened, "total"),
					 json_get_integer(row, "self"));
			assert_in_range(json_get_integer(row, "total"),
					json_get_integer(row, "self"),
					json_get_integer(report, "total"));
			sum += json_get_integer(row, "self");
		}
		assert_int_equal(sum, json_get_integer(report, "total"));
		assert_int_equal(sum, selected_cost(example));
	}
}

static void selves_add_up_to_the_total_and_rows_open_into_their_self(void **state UNUSED)
{
	for_examples(check_groupings);
}

static void check_functions(struct example *example)
{
	AUTO_JSON json_t *report = report_of(example, "function", NULL);
	size_t index;
	json_t *row;

	json_array_foreach(json_at(report, "rows"), index, row) {
		uint32_t function = (uint32_t)json_get_integer(row, "function_id");

		assert_int_equal(json_get_integer(row, "self"),
				 cost_where(example, ends_with, &function, 1));
		assert_int_equal(json_get_integer(row, "total"),
				 cost_where(example, holds, &function, 1));
	}
}

static void functions_cost_what_their_samples_do(void **state UNUSED)
{
	for_examples(check_functions);
}

static int64_t cell(const json_t *tree, const char *column, size_t node)
{
	return json_integer_value(json_array_get(json_at(json_at(tree, "nodes"), column), node));
}

static size_t path_of(const json_t *tree, size_t node, uint32_t *path)
{
	if (node == 0)
		return 0;

	size_t depth = path_of(tree, (size_t)cell(tree, "parent", node), path);
	const json_t *function =
		json_array_get(json_at(tree, "functions"), (size_t)cell(tree, "function", node));

	path[depth] = (uint32_t)json_get_integer(function, "function_id");
	return depth + 1;
}

static void check_children(const json_t *tree, size_t node, size_t count)
{
	int64_t sum = cell(tree, "self", node);
	int64_t previous = INT64_MAX;

	for (size_t child = node + 1; child < count; child++) {
		if (cell(tree, "parent", child) != (int64_t)node)
			continue;
		assert_true(cell(tree, "total", child) <= previous);
		previous = cell(tree, "total", child);
		sum += previous;
	}
	assert_true(cell(tree, "omitted", node) ? sum < cell(tree, "total", node)
						: sum == cell(tree, "total", node));
}

static void check_tree(struct example *example)
{
	bool is_inverted = random_below(&example->seed, 2);
	const struct tree_request request = {example->naive.selection,
					     {is_inverted ? "true" : NULL, .search = "PARS",
					      .limit = random_below(&example->seed, 60)}};
	AUTO_JSON json_t *tree = NULL;
	uint32_t parse = NO_INDEX;

	assert_succeeds(query_tree(example->profile, &request, &tree));

	size_t count = json_array_size(json_at(tree, "nodes.parent"));

	for (size_t node = 0; node < count; node++) {
		uint32_t path[NAIVE_DEPTH_LIMIT];
		size_t depth = path_of(tree, node, path);

		assert_int_equal(
			cell(tree, "total", node),
			cost_where(example, is_inverted ? ends_with : starts_with, path, depth));
		check_children(tree, node, count);
	}
	for (uint32_t i = 0; i < example->profile->functions.count; i++) {
		uint32_t name = example->profile->functions.items[i].name;

		if (text_equals(profile_string(example->profile, name), "parse"))
			parse = i;
	}
	assert_int_equal(json_get_integer(tree, "matched"), cost_where(example, holds, &parse, 1));
}

static void each_node_of_a_tree_costs_what_its_path_does(void **state UNUSED)
{
	for_examples(check_tree);
}

static void check_calls(struct example *example)
{
	size_t count = example->profile->functions.count;
	const struct calls_request request = {example->naive.selection,
					      (uint32_t)random_below(&example->seed, count)};
	AUTO_JSON json_t *calls = NULL;

	assert_succeeds(query_calls(example->profile, &request, &calls));
	for (uint32_t i = 0; i < 2 * count; i++) {
		uint32_t other = i / 2;
		bool is_caller = i % 2;
		const uint32_t pair[] = {is_caller ? other : request.function,
					 is_caller ? request.function : other};
		int64_t total = 0;
		size_t index;
		json_t *row;

		json_array_foreach(json_at(calls, is_caller ? "callers" : "callees"), index, row) {
			if (json_get_integer(row, "function_id") == other)
				total += json_get_integer(row, "total");
		}
		assert_int_equal(total, cost_where(example, holds, pair, 2));
	}
}

static void a_call_counts_once_in_each_sample(void **state UNUSED)
{
	for_examples(check_calls);
}

static int64_t sum_of(const json_t *numbers)
{
	int64_t sum = 0;

	for (size_t i = 0; i < json_array_size(numbers); i++)
		sum += json_integer_value(json_array_get(numbers, i));
	return sum;
}

static void check_timeline(struct example *example)
{
	const struct timeline_request request = {example->naive.selection, "0",
						 1 + random_below(&example->seed, 30),
						 1 + random_below(&example->seed, 4)};
	const uint32_t marked = 0;
	AUTO_JSON json_t *timeline = NULL;
	int64_t sum = 0;
	size_t index;
	json_t *track;

	assert_succeeds(query_timeline(example->profile, &request, &timeline));
	assert_int_equal(json_get_integer(timeline, "total"), selected_cost(example));
	json_array_foreach(json_at(timeline, "threads"), index, track) {
		example->naive.thread = (uint32_t)json_get_integer(track, "thread_id");
		if (example->naive.thread < example->profile->threads.count)
			assert_int_equal(sum_of(json_at(track, "values")), selected_cost(example));
		sum += sum_of(json_at(track, "values"));
	}
	example->naive.thread = NO_INDEX;
	sum += sum_of(json_object_get(json_at(timeline, "others"), "values"));
	assert_int_equal(sum, selected_cost(example));
	assert_int_equal(sum, sum_of(json_at(timeline, "all.values")));
	assert_int_equal(sum_of(json_at(timeline, "all.marked")),
			 cost_where(example, holds, &marked, 1));
}

static void a_timeline_loses_no_sample(void **state UNUSED)
{
	for_examples(check_timeline);
}

static void check_tree_against_itself(struct example *example)
{
	const struct compare_tree_request request = {
		{example->naive.selection, divisor_names[random_below(&example->seed, PER_WORK)]},
		{random_below(&example->seed, 2) ? "true" : NULL}};
	AUTO_JSON json_t *tree = NULL;

	assert_succeeds(query_compare_tree(example->profile, example->profile, &request, &tree));
	assert_true(json_array_size(json_at(tree, "nodes.parent")) > 1);
	assert_true(json_equal(json_at(tree, "nodes.baseline_self"),
			       json_at(tree, "nodes.candidate_self")));
	assert_true(json_equal(json_at(tree, "nodes.baseline_total"),
			       json_at(tree, "nodes.candidate_total")));
}

static void a_tree_compared_with_itself_differs_nowhere(void **state UNUSED)
{
	for_examples(check_tree_against_itself);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(selves_add_up_to_the_total_and_rows_open_into_their_self),
		cmocka_unit_test(functions_cost_what_their_samples_do),
		cmocka_unit_test(each_node_of_a_tree_costs_what_its_path_does),
		cmocka_unit_test(a_call_counts_once_in_each_sample),
		cmocka_unit_test(a_timeline_loses_no_sample),
		cmocka_unit_test(a_tree_compared_with_itself_differs_nowhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
