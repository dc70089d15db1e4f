#include "core/query/compare/compare_counts.h"

#include "core/base/buffer.h"
#include "core/query/compare/cost_model.h"
#include "core/query/compare/region_measures.h"
#include "core/query/counters/count_sheet.h"
#include "core/query/units.h"

static const struct profile *profile_of(const struct pairing *pairing, enum side side)
{
	return pairing->runs[side].profile;
}

bool pairing_lacks_samples(const struct pairing *pairing)
{
	return profile_is_counted(profile_of(pairing, BASELINE)) ||
	       profile_is_counted(profile_of(pairing, CANDIDATE));
}

/* NULL unless both runs have a value for it. */
static const struct measure *shared_measure(const measure_list *measures, const char *name)
{
	const struct measure *measure = measures_find(measures, name);

	if (!text_equals(measure->name, name) ||
	    measure->sides[BASELINE].source == SOURCE_UNAVAILABLE ||
	    measure->sides[CANDIDATE].source == SOURCE_UNAVAILABLE)
		return NULL;
	return measure;
}

const struct measure *measures_choose(const measure_list *measures, const struct pairing *pairing,
				      const char *name)
{
	if (pairing->is_metric_chosen || pairing_has_region(pairing))
		return measures_find(measures, name);
	if (pairing_lacks_samples(pairing))
		return shared_measure(measures, "task-clock")
			       ?: measures_find(measures, ELAPSED_MEASURE);
	return shared_measure(measures, MODEL_MEASURE) ?: &measures->items[0];
}

void trial_check_simulation(struct trial *trial)
{
	bool is_simulated[] = {profile_is_simulated(profile_of(trial->pairing, BASELINE)),
			       profile_is_simulated(profile_of(trial->pairing, CANDIDATE))};

	if (is_simulated[BASELINE] != is_simulated[CANDIDATE])
		ADD_SENTENCE(&trial->reasons,
			     "The %s is simulated, but the %s is measured. Record both with "
			     "--simulate, or neither",
			     side_names[is_simulated[CANDIDATE]],
			     side_names[is_simulated[BASELINE]]);
}

/* Appends "87% fewer branch-misses", if they differ beyond noise. */
static void add_change(struct buffer *text, const struct trial *trial,
		       const struct measure *measure)
{
	struct contrast contrast = noise_contrast_measure(&trial->model, measure);

	if (!contrast_is_significant(&contrast))
		return;

	AUTO_FREE char *change = measure_count_change(measure, contrast.sides[BASELINE].value,
						      contrast.sides[CANDIDATE].value);

	buffer_format(text, "%s%s", text->size ? ", " : "", change);
}

static void explain_model(struct trial *trial, const measure_list *measures)
{
	AUTO(buffer) struct buffer changes = {0};

	ADD_SENTENCE(&trial->notes,
		     "A simulation's time means nothing, so the verdict rests on counts: 1 cycle "
		     "for an instruction, 10 for an L1 miss or a wrong branch, and 100 for a "
		     "last-level miss");
	for (const struct model_term *term = model_terms; term->event; term++) {
		const struct measure *measure = shared_measure(measures, term->event);

		if (measure && measure_matters_in_model(measure, term, trial->measure))
			add_change(&changes, trial, measure);
	}
	if (changes.size)
		ADD_SENTENCE(&trial->notes, "The candidate has %s", buffer_text(&changes));
}

static const json_t *simulation_of(const struct pairing *pairing, enum side side)
{
	return json_object_get(json_object_get(profile_of(pairing, side)->facts, "recording"),
			       "simulated");
}

void trial_note_counts(struct trial *trial, const measure_list *measures)
{
	const struct measurements *sides = trial->measure->sides;

	if (!trial_is_fair(trial))
		return;
	if (trial->measure->kind == MEASURE_MODEL)
		explain_model(trial, measures);
	else if (sides[BASELINE].source == SOURCE_SIMULATED)
		ADD_SENTENCE(&trial->notes, "These values are simulated, so the verdict rests on "
					    "this count alone, and not on time");
	if (trial->measure->kind == MEASURE_COUNTER &&
	    (sides[BASELINE].source == SOURCE_ESTIMATED ||
	     sides[CANDIDATE].source == SOURCE_ESTIMATED))
		ADD_SENTENCE(
			&trial->notes,
			"This count is an estimate. With fewer events at once, each is counted "
			"all the time");
	if (sides[BASELINE].source == SOURCE_SIMULATED &&
	    !json_equal(simulation_of(trial->pairing, BASELINE),
			simulation_of(trial->pairing, CANDIDATE)))
		ADD_SENTENCE(&trial->notes, "The runs simulated different caches, which alone may "
					    "explain a difference in misses");
}

static bool is_amount(const struct derived_metric *metric)
{
	static const char *const units[] = {"count", "ns", "bytes"};

	return text_index(metric->unit, units, ARRAY_LENGTH(units)) >= 0;
}

/* One run's value, and how it varies between executions. An amount is for one execution. */
static struct estimate estimate_metric(const struct count_sheet *sheet,
				       const struct derived_metric *metric, double value)
{
	struct batches batches = batches_of(sheet->profile);
	double sums[BATCH_LIMIT] = {0};

	batches.divisor_sum = (double)batches.executions;
	for (size_t i = 0; i < batches.executions; i++) {
		sums[batch_of(&batches, i)] +=
			i < sheet->executions.count
				? counts_evaluate(&sheet->executions.items[i], &metric->formula,
						  sheet->seconds[i], NULL)
					  .value
				: value;
		batches.divisors[batch_of(&batches, i)]++;
	}

	struct estimate estimate = estimate_of(sums, &batches);

	estimate.value = is_amount(metric) ? value / batches.divisor_sum : value;
	return estimate;
}

/* As a share of the value, squared: each event adds its own, and a small count more. */
static double relative_variance(const struct formula *formula, const struct outcome *used,
				bool is_repeated)
{
	double variance = 0;

	for (size_t i = 0; i < formula->events.count; i++) {
		variance += 1 / fmax(1, used[i].value);
		if (!is_repeated)
			variance += pow(noise_assumed_deviation(used[i].source), 2);
	}
	return variance;
}

static json_t *metric_to_json(const struct trial *trial, const struct count_sheet *sheets,
			      const struct derived_metric *metric)
{
	bool is_repeated = sheets[BASELINE].executions.count || sheets[CANDIDATE].executions.count;
	const json_t *category =
		metric_set_entry(&sheets[BASELINE].set, "categories", metric->category);
	struct contrast contrast = {.risk = 1 - CONFIDENCE};
	struct outcome weaker = {0};
	json_t *json = json_object();

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		struct outcome used[FORMULA_EVENT_LIMIT];
		struct outcome outcome = count_sheet_metric(&sheets[side], metric, used);

		contrast.sides[side] = estimate_metric(&sheets[side], metric, outcome.value);
		contrast.least_variance += pow(contrast.sides[side].value, 2) *
					   relative_variance(&metric->formula, used, is_repeated);
		json_set_quantity(json, side_names[side], contrast.sides[side].value);
		if (outcome.source > weaker.source ||
		    (outcome.source == weaker.source && !weaker.note))
			weaker = outcome;
	}
	contrast.least_margin =
		noise_least_drift(weaker.source) * fabs(contrast.sides[BASELINE].value);

	double difference = contrast_difference(&contrast);
	double margin =
		trial_is_fair(trial) && isfinite(difference) ? contrast_margin(&contrast) : NAN;
	AUTO_FREE char *note = outcome_reason(&weaker);

	derived_metric_describe(json, metric);
	json_set_text(json, "category_label", json_get_text(category, "label") ?: metric->category);
	json_set_text(json, "source", value_source_names[weaker.source]);
	json_set_text(json, "note", note);
	json_set_quantity(json, "noise", margin);
	json_set_bool(json, "significant", fabs(difference) > margin);
	return json;
}

/* One name can stand for other events on another CPU, and those values do not compare. */
static bool is_shared(const struct derived_metric *metric, const struct metric_set *other)
{
	const struct derived_metric *twin = metric_set_find(other, metric->name);

	return twin && text_equals(twin->formula_text, metric->formula_text);
}

void compare_counts_set(json_t *json, const struct trial *trial)
{
	const struct profile *baseline = profile_of(trial->pairing, BASELINE);
	const struct profile *candidate = profile_of(trial->pairing, CANDIDATE);
	struct count_sheet sheets[SIDE_COUNT];
	json_t *metrics = json_array();

	json_object_set_new(json, "counter_metrics", metrics);
	if (!profile_has_named_events(baseline) || !profile_has_named_events(candidate) ||
	    profile_is_simulated(baseline) != profile_is_simulated(candidate))
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++)
		count_sheet_init(&sheets[side], profile_of(trial->pairing, side), NO_INDEX, NULL);
	VECTOR_EACH(metric, &sheets[BASELINE].set.metrics) {
		/* A bare event is among the comparison's counters. */
		if (metric->formula.steps.count > 1 && is_shared(metric, &sheets[CANDIDATE].set))
			json_array_append_new(metrics, metric_to_json(trial, sheets, metric));
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		count_sheet_deinit(&sheets[side]);
}
