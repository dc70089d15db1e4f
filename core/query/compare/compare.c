#include "core/query/compare/compare.h"

#include "core/base/memory.h"
#include "core/query/compare/compare_counts.h"
#include "core/query/compare/compare_findings.h"
#include "core/query/compare/compare_regions.h"
#include "core/query/compare/compare_rows.h"
#include "core/query/compare/compare_waits.h"
#include "core/query/compare/differences.h"
#include "core/query/compare/verdict.h"
#include "core/query/report.h"
#include "core/query/system/compare_systems.h"
#include "core/query/system/machine_use.h"

struct comparison {
	json_t *head; /* all but the rows */
	struct compared_functions functions;
};

static json_t *sides_to_json(double baseline, double candidate)
{
	json_t *json = json_object();

	json_set_quantity(json, "baseline", baseline);
	json_set_quantity(json, "candidate", candidate);
	return json;
}

static json_t *counter_to_json(const struct noise_model *model, const struct measure *measure,
			       bool is_fair)
{
	struct contrast contrast = noise_contrast_measure(model, measure);
	double difference = contrast_difference(&contrast);
	double margin = is_fair && !isnan(difference) ? contrast_margin(&contrast) : NAN;
	json_t *json = json_object();

	measure_set_names(json, measure);
	json_set_quantity(json, "baseline", contrast.sides[BASELINE].value);
	json_set_quantity(json, "candidate", contrast.sides[CANDIDATE].value);
	json_set_quantity(json, "noise", margin);
	json_set_bool(json, "significant", fabs(difference) > margin);
	return json;
}

static void set_counters(json_t *json, const struct trial *trial, const measure_list *measures)
{
	const struct pairing *pairing = trial->pairing;
	enum divisor divisor = pairing->divisor == PER_TOTAL ? PER_EXECUTION : pairing->divisor;
	struct noise_model model = noise_model_of(pairing, divisor);
	json_t *counters = json_array();

	VECTOR_EACH(measure, measures) {
		bool is_constant = measure->kind == MEASURE_ELAPSED && divisor == PER_SECOND;
		bool has_no_rate = counter_is_peak(measure->name) && divisor != PER_EXECUTION;

		if (measure->kind != MEASURE_SAMPLES && !is_constant && !has_no_rate)
			json_array_append_new(
				counters, counter_to_json(&model, measure, trial_is_fair(trial)));
	}
	json_object_set_new(json, "counters", counters);
	json_set_text(json, "counter_scale", divisor_names[divisor]);
}

/* The names that both runs have a value for. */
static json_t *choices_to_json(const struct pairing *pairing, const measure_list *measures)
{
	const struct profile *baseline = pairing->runs[BASELINE].profile;
	json_t *names = json_array();

	VECTOR_EACH(metric, &baseline->metrics) {
		const char *name = profile_string(baseline, metric->name);

		if (metric_find(pairing->runs[CANDIDATE].profile, name) != NO_INDEX)
			json_array_append_new(names, json_text(name));
	}
	VECTOR_EACH(measure, measures) {
		if (measure->kind != MEASURE_SAMPLES &&
		    metric_find(baseline, measure->name) == NO_INDEX &&
		    measure->sides[BASELINE].source != SOURCE_UNAVAILABLE &&
		    measure->sides[CANDIDATE].source != SOURCE_UNAVAILABLE)
			json_array_append_new(names, json_text(measure->name));
	}
	return names;
}

static json_t *work_to_json(const struct pairing *pairing)
{
	const struct work *work = pairing->work;
	json_t *json = sides_to_json(work[BASELINE].count > 0 ? work[BASELINE].count : NAN,
				     work[CANDIDATE].count > 0 ? work[CANDIDATE].count : NAN);

	json_set_text(json, "unit", pairing_work_unit(pairing));
	return json;
}

static void set_scale(json_t *json, const struct pairing *pairing)
{
	const struct weighing *runs = pairing->runs;
	json_t *scales = json_array();

	for (enum divisor divisor = 0; divisor < DIVISOR_COUNT; divisor++) {
		if (pairing_allows(pairing, divisor))
			json_array_append_new(scales, json_string(divisor_names[divisor]));
	}
	json_object_set_new(json, "metric", scale_to_json(&runs[BASELINE].scale));
	json_set_text(json, "scale", divisor_names[pairing->divisor]);
	json_object_set_new(json, "scales", scales);
	json_set_quantity(json, "baseline_total",
			  pairing_scaled(pairing, BASELINE, runs[BASELINE].total.value));
	json_set_quantity(json, "candidate_total",
			  pairing_scaled(pairing, CANDIDATE, runs[CANDIDATE].total.value));
}

struct summaries {
	const struct weighing *runs;
	json_t *sides[SIDE_COUNT];
};

static void summarize_side(void *context, enum side side)
{
	struct summaries *summaries = context;

	summaries->sides[side] = summary_head_to_json(&summaries->runs[side]);
}

static json_t *details_to_json(const struct trial *trial, const measure_list *measures)
{
	const struct pairing *pairing = trial->pairing;
	const struct weighing *runs = pairing->runs;
	struct summaries summaries = {runs};
	json_t *json = json_object();

	json_object_set_new(json, "measures", choices_to_json(pairing, measures));
	json_object_set_new(json, "executions",
			    sides_to_json((double)runs[BASELINE].profile->executions.count,
					  (double)runs[CANDIDATE].profile->executions.count));
	json_object_set_new(json, "work", work_to_json(pairing));
	json_object_set_new(json, "differences", differences_to_json(pairing));
	set_counters(json, trial, measures);
	set_scale(json, pairing);
	compare_waits_set(json, trial);
	compare_counts_set(json, trial);
	compare_regions_set(json, trial);
	sides_run(summarize_side, &summaries, pairing_size(pairing));
	/* A run that was cut short may only have had no time to show a finding. */
	json_object_set_new(json, "findings",
			    trial->reasons.count
				    ? json_array()
				    : compare_findings_to_json(&runs[BASELINE], &runs[CANDIDATE]));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_object_set_new(json, side_names[side], summaries.sides[side]);
	return json;
}

struct error *comparison_create(const struct profile *baseline, const struct profile *candidate,
				const struct compare_request *request, struct comparison **out)
{
	AUTO(pairing) struct pairing pairing = {0};

	TRY(pairing_init(&pairing, baseline, candidate, &request->pairing));

	AUTO_VECTOR measure_list measures = measures_collect(&pairing);
	AUTO(trial) struct trial trial = trial_of(
		&pairing, measures_choose(&measures, &pairing, request->pairing.selection.metric));
	struct comparison *comparison = NEW(struct comparison);

	trial_note_counts(&trial, &measures);
	if (!profile_is_system(baseline) && !profile_is_system(candidate) &&
	    !pairing_lacks_samples(&pairing))
		comparison->functions = compared_functions_find(&trial);
	comparison->head = json_object();
	verdict_set(comparison->head, &trial);
	if (request->has_gate)
		json_object_set_new(comparison->head, "gate",
				    verdict_gate_to_json(&trial, request->fail_above_percent));
	json_object_update_new(comparison->head, details_to_json(&trial, &measures));
	if (profile_is_system(baseline) && profile_is_system(candidate))
		system_comparison_set(comparison->head,
				      (const struct profile *[]){baseline, candidate}, request);
	else if (profile_is_system(baseline) || profile_is_system(candidate))
		json_array_clear(json_object_get(comparison->head, "counters"));
	*out = comparison;
	return NULL;
}

struct error *comparison_to_json(const struct comparison *comparison,
				 const struct compare_request *request, json_t **out)
{
	AUTO_JSON json_t *json = json_deep_copy(comparison->head);

	TRY(compare_rows_set(json, &comparison->functions, request));
	system_comparison_choose_rows(json, request);
	*out = TAKE(json);
	return NULL;
}

void comparison_destroy(struct comparison *comparison)
{
	if (!comparison)
		return;
	json_decref(comparison->head);
	compared_functions_deinit(&comparison->functions);
	free(comparison);
}

struct error *query_compare(const struct profile *baseline, const struct profile *candidate,
			    const struct compare_request *request, json_t **out)
{
	AUTO(comparison) struct comparison *comparison = NULL;

	TRY(comparison_create(baseline, candidate, request, &comparison));
	return comparison_to_json(comparison, request, out);
}
