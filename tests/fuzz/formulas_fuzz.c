/* A metric's formula, or a user's whole file of metrics. */
#include "core/metrics/definitions.h"
#include "core/metrics/metric_set.h"
#include "tests/fuzz/fuzz.h"

static void evaluate(const struct formula *formula)
{
	static const double values[] = {0, 1, 1e18};
	struct outcome counts[FORMULA_EVENT_LIMIT];

	for (size_t first = 0; first < ARRAY_LENGTH(values); first++) {
		for (size_t i = 0; i < FORMULA_EVENT_LIMIT; i++)
			counts[i] = (struct outcome){values[(first + i) % ARRAY_LENGTH(values)]};

		struct outcome outcome = formula_evaluate(formula, counts, values[first]);
		AUTO_FREE char *reason = outcome_reason(&outcome);

		/* A result is a number, or says why it is none. */
		if (isinf(outcome.value) || (isnan(outcome.value) && !reason))
			abort();
	}
}

static struct error *try_formula(const struct buffer *text)
{
	AUTO(formula) struct formula formula = {0};

	TRY(formula_parse(buffer_text(text), &formula));
	evaluate(&formula);
	return NULL;
}

static struct error *try_file(const struct buffer *text)
{
	const struct metric_request request = {
		.file_name = "own.ini", .file = text, .wants_all = true};
	AUTO(metric_set) struct metric_set set = {0};
	AUTO_JSON json_t *fact = NULL;

	TRY(metrics_define(&request, &fact));
	metric_set_of_fact(&set, fact);
	VECTOR_EACH(metric, &set.metrics)
		evaluate(&metric->formula);
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(buffer) struct buffer text = {0};

	buffer_append(&text, bytes, size);
	error_destroy(strchr(buffer_text(&text), '[') ? try_file(&text) : try_formula(&text));
	return 0;
}
