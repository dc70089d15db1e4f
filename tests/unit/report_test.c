#include <string.h>

#include "core/base/memory.h"
#include "core/formats/folded.h"
#include "core/query/units.h"
#include "tests/unit/sketch.h"

static json_t *report_by(const struct profile *profile, const char *by)
{
	json_t *report = NULL;

	assert_succeeds(query_report(profile, &(struct report_request){.by = by}, &report));
	return report;
}

static char *folded_text(const struct profile *profile)
{
	AUTO(weighing) struct weighing weighing = {0};
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	assert_succeeds(weighing_init(&weighing, profile, &(struct selection){0}));
	folded_write(&weighing, stream);
	fclose(stream);
	return text;
}

static void inlined_functions_have_rows_of_their_own(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > work||7 + add|sum.h|3", 6);
	sketch_add(profile, "main + work||8", 3);
	sketch_add(profile, "main > unsampled", 0);

	AUTO_JSON json_t *report = report_by(profile, NULL);

	assert_json(report, "", "{'total': 9000000, 'samples': 9, 'row_count': 3, 'findings': []}");
	assert_json(report, "rows",
		    "[{'function': 'add', 'module': 'app', 'file': 'sum.h', 'line': 1,"
		    "  'self': 6000000, 'total': 6000000, 'samples': 6, 'inlined': true},"
		    " {'function': 'work', 'self': 3000000, 'total': 9000000, 'inlined': false},"
		    " {'function': 'main', 'self': 0, 'total': 9000000, 'signature': null}]");
}

static void rows_by_line_module_and_thread(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main||5", 2);
	sketch_add(profile, "main||6 > copy|-||libc.so.6", 3);
	VECTOR_PUSH(&profile->threads,
		    (struct thread){0, 10, 11, profile_intern(profile, "worker")});
	profile->samples.items[0].thread = 0;

	AUTO_JSON json_t *lines = report_by(profile, "line");
	AUTO_JSON json_t *modules = report_by(profile, "module");
	AUTO_JSON json_t *threads = report_by(profile, "thread");

	assert_json(lines, "rows",
		    "[{'function': 'copy', 'file': null, 'line': null},"
		    " {'line': 5, 'self': 2000000}, {'line': 6, 'self': 0, 'total': 3000000}]");
	assert_json(modules, "rows",
		    "[{'module': 'libc.so.6', 'function': null, 'self': 3000000},"
		    " {'module': 'app', 'self': 2000000, 'total': 5000000}]");
	assert_json(threads, "rows",
		    "[{'thread': null, 'tid': null, 'samples': 4},"
		    " {'thread': 'worker', 'pid': 10, 'tid': 11, 'total': 1000000}]");
}

static void deep_recursion_counts_once(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "descend", 1);
	for (uint32_t parent = 0; parent < 500000; parent++)
		VECTOR_PUSH(&profile->stacks, (struct stack){0, parent});
	profile->samples.items[0].stack = (uint32_t)profile->stacks.count - 1;

	AUTO_JSON json_t *report = report_by(profile, NULL);
	AUTO_FREE char *folded = folded_text(profile);

	assert_json(report, "rows", "[{'self': 1000000, 'total': 1000000}]");
	assert_int_equal(strlen(folded), strlen("descend;") * 500001 + strlen("1000000\n"));
}

static void an_estimated_metric_scales_its_base(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO_JSON json_t *cycles = NULL;

	sketch_add(profile, "main", 3);
	profile->metrics.count = 0;
	sketch_add_metric(profile, "cpu-time", "ns", 1, 1.0 / 3);
	sketch_add_metric(profile, "cycles", "count", 1, 1);
	VECTOR_EACH(sample, &profile->samples)
		sample->metric = 1;

	AUTO_JSON json_t *report = report_by(profile, NULL);

	assert_json(
		report, "",
		"{'metric': {'name': 'cpu-time', 'source': 'estimated'}, 'total': 999999,"
		" 'metrics': [{'total': 999999, 'samples': 3}, {'total': 3000000, 'samples': 3}]}");
	assert_succeeds(query_report(profile, &(struct report_request){{"cycles"}}, &cycles));
	assert_json(cycles, "rows", "[{'self': 3000000}]");
}

static void unknown_choices_list_the_known(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	json_t *report = NULL;
	struct error *metric = query_report(profile, &(struct report_request){{"joules"}}, &report);
	struct error *by = query_report(profile, &(struct report_request){.by = "core"}, &report);

	assert_string_equal(metric->remedy, "Choose one of: cpu-time.");
	assert_string_equal(by->remedy,
			    "Choose one of: function, line, file, module, thread, process, cpu, "
			    "reason, syscall, lock.");
	assert_string_equal(by->field, "by");
	assert_fails(metric, ERROR_INVALID, "joules");
	assert_fails(by, ERROR_INVALID, "core");
}

static void a_limit_keeps_the_hottest_rows(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO_JSON json_t *report = NULL;

	sketch_add(profile, "main > cool", 1);
	sketch_add(profile, "main > hot", 2);
	assert_succeeds(query_report(profile, &(struct report_request){.limit = 1}, &report));
	assert_json(report, "", "{'row_count': 3, 'rows': [{'function': 'hot'}]}");
}

static void selves_add_up_under_every_grouping(void **state UNUSED)
{
	static const char *const groupings[] = {"function", "line", "module", "thread"};
	uint64_t seed = 1;

	for (size_t round = 0; round < 400; round++) {
		AUTO(profile) struct profile *profile = sketch_random(&seed);

		profile->metrics.items[0].scale = round % 3 ? 1 : 0.2917;

		AUTO_JSON json_t *report = report_by(profile, groupings[round % 4]);
		int64_t left = json_get_integer(report, "total");
		int64_t previous = left;
		json_t *row;
		size_t i;

		assert_true(left > 0);
		json_array_foreach(json_at(report, "rows"), i, row) {
			int64_t self = json_get_integer(row, "self");

			assert_true(self <= previous);
			assert_in_range(json_get_integer(row, "total"), self,
					json_get_integer(report, "total"));
			left -= self;
			previous = self;
		}
		assert_int_equal(left, 0);
	}
}

static bool stack_has(const struct profile *profile, uint32_t stack, int64_t function)
{
	for (; stack != NO_INDEX; stack = profile->stacks.items[stack].parent) {
		for (uint32_t frame = stack_frame(profile, stack); frame != NO_INDEX;
		     frame = profile->frames.items[frame].caller) {
			if (profile->frames.items[frame].function == function)
				return true;
		}
	}
	return false;
}

static void totals_agree_with_walking_each_sample(void **state UNUSED)
{
	uint64_t seed = 2;

	for (int round = 0; round < 200; round++) {
		AUTO(profile) struct profile *profile = sketch_random(&seed);
		AUTO_JSON json_t *report = report_by(profile, NULL);
		json_t *row;
		size_t i;

		json_array_foreach(json_at(report, "rows"), i, row) {
			int64_t total = 0;

			VECTOR_EACH(sample, &profile->samples) {
				if (stack_has(profile, sample->stack,
					      json_get_integer(row, "function_id")))
					total += sample->weight;
			}
			assert_int_equal(json_get_integer(row, "total"), total);
		}
	}
}

static void folded_stacks_merge_and_keep_to_their_lines(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main||5 > work + add", 1);
	sketch_add(profile, "main||6 + work > add", 2);
	sketch_add(profile, "main > [u8; 4]\nnext", 1);
	assert_owned_text(folded_text(profile),
			  "main;work;add 3000000\nmain;[u8: 4]\\x0anext 1000000\n");

	profile->metrics.items[0] = (struct metric){.scale = 0.5e-6};
	assert_owned_text(folded_text(profile), "main;work;add 1.5\nmain;[u8: 4]\\x0anext 0.5\n");
}

static void values_read_in_human_units(void **state UNUSED)
{
	assert_owned_text(units_format(1204000000, "ns"), "1.20 s");
	assert_owned_text(units_format(999700, "ns"), "1.00 ms");
	assert_owned_text(units_format(-35e6, "ns"), "-35.0 ms");
	assert_owned_text(units_format(7200e9, "ns"), "7200 s");
	assert_owned_text(units_format(3 << 20, "bytes"), "3.00 MiB");
	assert_owned_text(units_format(12, "count"), "12");
	assert_owned_text(units_format(4100, "joules"), "4.10 k joules");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(inlined_functions_have_rows_of_their_own),
		cmocka_unit_test(rows_by_line_module_and_thread),
		cmocka_unit_test(deep_recursion_counts_once),
		cmocka_unit_test(an_estimated_metric_scales_its_base),
		cmocka_unit_test(unknown_choices_list_the_known),
		cmocka_unit_test(a_limit_keeps_the_hottest_rows),
		cmocka_unit_test(selves_add_up_under_every_grouping),
		cmocka_unit_test(totals_agree_with_walking_each_sample),
		cmocka_unit_test(folded_stacks_merge_and_keep_to_their_lines),
		cmocka_unit_test(values_read_in_human_units),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
