/* Formulas, metric files, and the choice of metrics. */
#include <string.h>

#include "core/base/name_list.h"
#include "core/metrics/definitions.h"
#include "core/metrics/metric_set.h"
#include "core/metrics/set_file.h"
#include "tests/unit/sketch.h"

#define OWN_FILE                                                                                   \
	"# Ours\n"                                                                                 \
	"[metric faults-per-switch]\n"                                                             \
	"label = Fehler je Wechsel, größer\n"                                                    \
	"formula = page-faults /\n"                                                                \
	"  context-switches\n"                                                                     \
	"better = lower\n"

/* The events are worth 12, 4, 0 and 3, in the order in which they occur. */
static struct outcome evaluate(const char *text, struct formula *formula)
{
	const struct outcome counts[FORMULA_EVENT_LIMIT] = {{12}, {4}, {0}, {3}};

	assert_succeeds(formula_parse(text, formula));
	return formula_evaluate(formula, counts, 2);
}

static void formulas_follow_arithmetic(void **state UNUSED)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{"a + b * 2", 20},    {"(a + b) * 2", 32},
		{"a - b - 1", 7},     {"a / b / 2", 1.5},
		{"a/b", 3},	      {"a-x.y:u - b", 8},
		{"a / seconds", 6},   {"min(a, b) + a", 16},
		{"max(0, 1 - a)", 0}, {"1e3 * a / .5", 24000},
		{"a * -1", -12},      {"\ta *a ", 144},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(formula) struct formula formula = {0};

		if (evaluate(cases[i].text, &formula).value != cases[i].value)
			fail_msg("%s is not %g", cases[i].text, cases[i].value);
	}
}

static void a_zero_divisor_is_unavailable_with_its_reason(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"(a + b) / c", "c: It is zero, so there is nothing to divide by"},
		{"max(0, a / (b - 4))", "The formula's divisor is zero"},
		{"min(1, a * 1e308)", "The result is too large"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(formula) struct formula formula = {0};
		struct outcome outcome = evaluate(cases[i][0], &formula);
		AUTO_JSON json_t *json = json_object();

		outcome_describe(json, &outcome);
		assert_json(json, "", "{'value': null, 'state': 'unavailable'}");
		assert_string_equal(json_get_text(json, "note"), cases[i][1]);
	}
}

static void a_result_is_as_certain_as_its_worst_count(void **state UNUSED)
{
	AUTO(formula) struct formula formula = {0};

	assert_succeeds(formula_parse("a / b", &formula));
	for (enum value_source source = 0; source < SOURCE_COUNT; source++) {
		const struct outcome counts[] = {{6}, {3, source, "Why"}};
		struct outcome outcome = formula_evaluate(&formula, counts, NAN);

		assert_int_equal(outcome.source, source);
		assert_true(source == SOURCE_UNAVAILABLE ? isnan(outcome.value)
							 : outcome.value == 2);
		if (source != SOURCE_MEASURED)
			assert_owned_text(outcome_reason(&outcome), "b: Why");
	}
}

static void bad_formulas_say_what_is_due(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"a /", "ends where an event or a number is due"},
		{"(a", "closing bracket"},
		{"a b", "has \"b\" where one of + - * / is due"},
		{"sqrt(a)", "no function \"sqrt\""},
		{"min(a)", "a comma"},
		{"1 + 2", "no event"},
		{"a * 1e999", "a number"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(formula) struct formula formula = {0};

		assert_fails(formula_parse(cases[i][0], &formula), ERROR_INVALID, cases[i][1]);
	}
}

static void the_deepest_formula_is_evaluated_and_a_deeper_one_refused(void **state UNUSED)
{
	AUTO_FREE char *text = text_copy("a + a * a");
	AUTO(formula) struct formula deepest = {0};
	AUTO(formula) struct formula deeper = {0};

	for (int i = 0; i < FORMULA_DEPTH_LIMIT; i++)
		text_replace(&text, text_format("a + a * min(0, %s)", text));
	assert_true(evaluate(text, &deepest).value == 12);
	text_replace(&text, text_format("(%s)", text));
	assert_fails(formula_parse(text, &deeper), ERROR_TOO_LARGE, "brackets deep");
}

static struct error *define(const char *words, const char *file, json_t **out)
{
	AUTO(text_list) struct text_list metrics = {0};
	AUTO(buffer) struct buffer bytes = {0};

	name_list_parse(words, &metrics);
	buffer_append_text(&bytes, file ? file : "");
	return metrics_define(&(struct metric_request){.metrics = &metrics,
						       .file_name = file ? "/etc/own.ini" : NULL,
						       .file = &bytes,
						       .has_default = true},
			      out);
}

static void names_work_as_people_type_them(void **state UNUSED)
{
	AUTO_JSON json_t *fact = NULL;

	assert_succeeds(define("IPC, Memory cache 'Branch_MPKI'", NULL, &fact));
	assert_json(fact, "categories",
		    "[{'name': 'overview'}, {'name': 'cache'}, {'name': 'branches'}]");
	assert_json(fact, "metrics.0", "{'name': 'ipc', 'events': ['instructions', 'cycles']}");
	assert_json(fact, "metrics.1.category", "'cache'");
}

static void unknown_names_get_suggestions(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"pipline", "Did you mean pipeline?"},
		{"branch-miss-rate", "Did you mean branch-miss-ratio?"},
		{"page-faults", "--event page-faults"},
		{"zzzzzz", "The categories are overview, cache, tlb, branches, pipeline, os;"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		json_t *fact = NULL;
		AUTO(error) struct error *error = define(cases[i][0], NULL, &fact);

		assert_non_null(error);
		assert_string_equal(error->field, "metrics");
		assert_non_null(strstr(error->remedy, cases[i][1]));
	}
}

static void a_file_reads_alike_however_it_was_saved(void **state UNUSED)
{
	static const char *const files[] = {
		OWN_FILE,
		"\ufeff[Metric  faults-per-switch ]\r\n\r\nLabel=\"Fehler je Wechsel, größer\"\r\n"
		"FORMULA\t=\tpage-faults / context-switches  # why\r\nbetter = Lower",
		"  [metric faults-per-switch] ; ours\r  label = Fehler je Wechsel, größer\r"
		"  formula = page-faults / context-switches\r  better = lower\r",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
		AUTO_JSON json_t *fact = NULL;

		assert_succeeds(define("own", files[i], &fact));
		assert_json(fact, "",
			    "{'sets': ['Generic', 'own.ini'], 'metrics': [{'name': "
			    "'faults-per-switch', "
			    "'label': 'Fehler je Wechsel, größer', 'better': 'lower', "
			    "'formula': 'page-faults / context-switches'}]}");
	}
}

static void a_file_amends_what_is_built_in(void **state UNUSED)
{
	AUTO_JSON json_t *fact = NULL;

	assert_succeeds(define("ipc",
			       "[metric ipc]\nformula = retired / cycles\n"
			       "[event retired]\nencoding = cpu/event=0xc0/\n",
			       &fact));
	assert_json(fact, "metrics",
		    "[{'label': 'Instructions per cycle', 'formula': 'retired / cycles'}]");
	assert_json(fact, "events.0", "{'name': 'retired', 'encoding': 'cpu/event=0xc0/'}");
}

static void errors_in_a_file_give_the_line(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{OWN_FILE "[metric b]\n\nformula = a +\nunit = x\n",
		 "own.ini, line 9: The formula ends"},
		{OWN_FILE "[metric b]\nunit = x\n", "line 7: The metric b has no formula"},
		{OWN_FILE "formla = a\n", "line 7: [metric] has no key \"formla\""},
		{OWN_FILE "high = 5%\n", "line 7: high cannot be"},
		{OWN_FILE "formula = a\n", "line 7: This section has a formula already"},
		{OWN_FILE "[metrics b]\n", "line 7: This is not a known section"},
		{"[metric b]\r\nformula = 2 * ipc\r\n", "line 2: ipc is a metric, not an event"},
		{"secret\n", "line 1: This is outside any section"},
		{"# nothing\n", "defines nothing"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		json_t *fact = NULL;

		assert_fails(define("", cases[i][0], &fact), ERROR_INVALID, cases[i][1]);
	}
}

static void damaged_files_are_read_or_refused(void **state UNUSED)
{
	static const char symbols[] = "[]=#;\n\r \t\"(-/a\xff";
	uint64_t seed = 7;
	int refused = 0;

	for (int round = 0; round < 2000; round++) {
		char file[] = OWN_FILE;
		AUTO_JSON json_t *library = json_object();

		for (int i = 0; i < 3; i++)
			file[random_below(&seed, sizeof(file) - 1)] =
				symbols[random_below(&seed, sizeof(symbols))];

		AUTO(error) struct error *error =
			set_file_apply(library, "f", file, sizeof(file) - 1);

		assert_true(!error || text_starts_with(error->message, "f, line "));
		refused += error != NULL;
	}
	assert_in_range(refused, 100, 1990);
}

static void small_values_do_not_read_as_zero(void **state UNUSED)
{
	assert_owned_text(derived_metric_format(0.000213, "share"), "0.021%");
	assert_owned_text(derived_metric_format(1e-9, "share"), "<0.001%");
	assert_owned_text(derived_metric_format(2.5, "GHz"), "2.50 GHz");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_follow_arithmetic),
		cmocka_unit_test(a_zero_divisor_is_unavailable_with_its_reason),
		cmocka_unit_test(a_result_is_as_certain_as_its_worst_count),
		cmocka_unit_test(bad_formulas_say_what_is_due),
		cmocka_unit_test(the_deepest_formula_is_evaluated_and_a_deeper_one_refused),
		cmocka_unit_test(names_work_as_people_type_them),
		cmocka_unit_test(unknown_names_get_suggestions),
		cmocka_unit_test(a_file_reads_alike_however_it_was_saved),
		cmocka_unit_test(a_file_amends_what_is_built_in),
		cmocka_unit_test(errors_in_a_file_give_the_line),
		cmocka_unit_test(damaged_files_are_read_or_refused),
		cmocka_unit_test(small_values_do_not_read_as_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
