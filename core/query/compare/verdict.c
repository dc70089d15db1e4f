#include "core/query/compare/verdict.h"

#include "core/query/executions.h"
#include "core/query/units.h"

#define UNFAIR_TEXT "These runs cannot fairly be compared."

/* Keeps a change of exactly the allowed percentage from passing it by a rounding error. */
#define ROUNDING_ALLOWANCE 1e-9

static double value_of(const struct trial *trial, enum side side)
{
	return trial->contrast.sides[side].value;
}

/* Infinite where the baseline cost nothing. */
static double share_of_baseline(const struct trial *trial, double amount)
{
	return amount == 0 ? 0 : amount / fabs(value_of(trial, BASELINE));
}

static double change_of(const struct trial *trial)
{
	return share_of_baseline(trial, contrast_difference(&trial->contrast));
}

static bool differs(const struct trial *trial)
{
	return fabs(contrast_difference(&trial->contrast)) > trial->margin;
}

static const char *verdict_name(const struct trial *trial)
{
	if (!trial_is_fair(trial))
		return "not-comparable";
	if (!differs(trial))
		return "within-noise";
	return change_of(trial) < 0 ? "faster" : "slower";
}

static char *waiting_text(const struct trial *trial)
{
	AUTO_FREE char *percent = units_format_share(fabs(change_of(trial)));

	return text_format("%s, with %s %s %s", verdict_name(trial), percent,
			   change_of(trial) < 0 ? "less" : "more", trial->measure->label);
}

/* "12% slower", or "3.1 times faster" where a percentage would be harder to grasp. */
static char *difference_text(const struct trial *trial)
{
	double baseline = value_of(trial, BASELINE);
	double candidate = value_of(trial, CANDIDATE);
	double ratio = fmax(baseline, candidate) / fmin(baseline, candidate);

	if (!differs(trial))
		return text_copy("within noise of the baseline");
	if (baseline <= 0 || candidate <= 0)
		return text_copy(verdict_name(trial));
	/* Half the waiting is not twice the speed. */
	if (trial->measure->kind == MEASURE_SAMPLES && pairing_has_waits(trial->pairing))
		return waiting_text(trial);
	if (ratio >= 2)
		return text_format("%.1f times %s", ratio, verdict_name(trial));

	AUTO_FREE char *percent = units_format_share(fabs(change_of(trial)));

	return text_format("%s %s", percent, verdict_name(trial));
}

/* "1.20 s of CPU time per second", or "4.10 G instructions". */
static char *cost_text(const struct trial *trial, enum side side)
{
	const char *unit = measure_unit(trial->measure);
	const char *work_unit = pairing_work_unit(trial->pairing);
	AUTO_FREE char *amount = units_format(value_of(trial, side), unit);
	bool is_bare = text_equals(unit, "count") || value_of(trial, side) == 0;
	AUTO_FREE char *cost =
		text_format("%s %s%s", amount, is_bare ? "" : "of ", trial->measure->label);

	if (trial->model.divisor == PER_SECOND)
		return text_format("%s per second", cost);
	if (trial->model.divisor == PER_WORK && work_unit)
		return text_format("%s per unit of work (%s)", cost, work_unit);
	return trial->model.divisor == PER_WORK ? text_format("%s per unit of work", cost)
						: TAKE(cost);
}

/* What follows the two costs, to the end of the text. */
static char *noise_text(const struct trial *trial)
{
	AUTO_FREE char *margin = units_format(trial->margin, measure_unit(trial->measure));
	size_t baseline = trial->model.batches[BASELINE].executions;
	size_t candidate = trial->model.batches[CANDIDATE].executions;

	if (baseline > 1 && baseline == candidate)
		return text_format(", with noise of ±%s over %zu executions each.", margin,
				   baseline);
	if (baseline > 1 && candidate > 1)
		return text_format(", with noise of ±%s over %zu executions against %zu.", margin,
				   candidate, baseline);
	if (baseline > 1 || candidate > 1)
		return text_format(". Only the %s was repeated, so the noise (±%s) is that of its "
				   "%zu executions.",
				   side_names[candidate > 1], margin, baseline * candidate);
	if (trial->measure->sides[BASELINE].source == SOURCE_SIMULATED)
		return text_format(". A simulation hardly varies, so ±%s is assumed.", margin);
	if (text_equals(noise_source(&trial->model, trial->measure), "sampling"))
		return text_format(". Only sampling error (±%s) is known, not how much runs vary.",
				   margin);
	return text_format(". Single runs do not show how much runs vary, so ±%s is assumed.",
			   margin);
}

/* Half the misses are not twice the speed. Cycles, real or modelled, stand for time. */
static bool counts_events(const struct trial *trial)
{
	return text_equals(measure_unit(trial->measure), "count") &&
	       !text_ends_with(trial->measure->name, "cycles");
}

static char *measured_text(const struct trial *trial)
{
	bool is_count = counts_events(trial) && differs(trial);
	AUTO_FREE char *difference =
		is_count ? measure_count_change(trial->measure, value_of(trial, BASELINE),
						value_of(trial, CANDIDATE))
			 : difference_text(trial);
	AUTO_FREE char *before =
		units_format(value_of(trial, BASELINE), measure_unit(trial->measure));
	AUTO_FREE char *after = cost_text(trial, CANDIDATE);
	AUTO_FREE char *noise = noise_text(trial);
	const char *region = filter_region_name(&trial->pairing->runs[CANDIDATE].filter);
	AUTO_FREE char *subject = region ? text_format("In the region \"%s\", the", region) : NULL;

	if (trial->measure->sides[CANDIDATE].source == SOURCE_SIMULATED)
		text_replace(&subject, text_copy("In the simulation, the"));

	return text_format("%s candidate %s %s: %s against %s%s", subject ? subject : "The",
			   is_count ? "has" : "is", difference, after, before, noise);
}

static struct execution ending_of(const struct trial *trial, enum side side)
{
	return execution_telling(trial->pairing->runs[side].profile);
}

/* A run that was cut short would only have cost more, so past a finished one it gives a bound. */
static char *unfair_text(const struct trial *trial)
{
	enum side cut =
		run_was_cut_short(trial->pairing->runs[BASELINE].profile) ? BASELINE : CANDIDATE;
	enum side whole = other_side(cut);
	struct execution ending = ending_of(trial, whole);
	double ratio = value_of(trial, cut) / value_of(trial, whole);

	if (trial->reasons.count > 1 || !run_was_cut_short(trial->pairing->runs[cut].profile) ||
	    ending.ending != ENDING_EXITED || ending.status != 0 || !differs(trial) ||
	    !isfinite(ratio) || ratio <= 1)
		return text_copy(UNFAIR_TEXT);

	AUTO_FREE char *spent = units_format(value_of(trial, cut), measure_unit(trial->measure));
	AUTO_FREE char *needed = cost_text(trial, whole);

	return text_format(
		UNFAIR_TEXT " But the %s finished in %s, and the %s had not after %s: at "
			    "least %.1f times as much.",
		side_names[whole], needed, side_names[cut], spent, floor(10 * ratio) / 10);
}

static json_t *measure_to_json(const struct trial *trial)
{
	const struct measure *measure = trial->measure;
	enum divisor divisor = trial->model.divisor;
	json_t *json = json_object();

	measure_set_names(json, measure);
	json_set_text(json, "scale", divisor_names[divisor]);
	json_set_quantity(json, "baseline", value_of(trial, BASELINE));
	json_set_quantity(json, "candidate", value_of(trial, CANDIDATE));
	json_set_quantity(json, "noise", trial_is_fair(trial) ? trial->margin : NAN);
	json_object_set_new(json, "baseline_values",
			    measure_values_to_json(measure, trial->pairing, BASELINE, divisor));
	json_object_set_new(json, "candidate_values",
			    measure_values_to_json(measure, trial->pairing, CANDIDATE, divisor));
	return json;
}

void verdict_set(json_t *json, const struct trial *trial)
{
	bool is_fair = trial_is_fair(trial);
	AUTO_FREE char *text = is_fair ? measured_text(trial) : unfair_text(trial);

	json_set_text(json, "verdict", verdict_name(trial));
	json_set_text(json, "text", text);
	json_object_set_new(json, "reasons", json_text_list(&trial->reasons));
	json_object_set_new(json, "notes", json_text_list(&trial->notes));
	json_set_quantity(json, "change", is_fair ? change_of(trial) : NAN);
	json_set_quantity(json, "noise", is_fair ? share_of_baseline(trial, trial->margin) : NAN);
	json_set_quantity(json, "confidence", CONFIDENCE);
	json_set_text(json, "noise_source", noise_source(&trial->model, trial->measure));
	json_object_set_new(json, "measure", measure_to_json(trial));
}

static json_t *gate_to_json(double allowed_percent, const char *result, char *owned_text)
{
	AUTO_FREE char *text = owned_text;
	json_t *json = json_object();

	json_set_quantity(json, "fail_above", allowed_percent);
	json_set_text(json, "result", result);
	json_set_text(json, "text", text);
	return json;
}

/* A pass that the noise allowed must not read like one that the candidate earned. */
static char *pass_text(const struct trial *trial, double allowed_percent)
{
	double worst =
		share_of_baseline(trial, contrast_difference(&trial->contrast) + trial->margin);
	AUTO_FREE char *percent = units_format_share(worst);

	if (100 * worst <= allowed_percent || !isfinite(worst))
		return text_format("The candidate is within the %g%% allowed.", allowed_percent);
	return text_format("The candidate is not shown to be slower by more than the %g%% allowed, "
			   "but noise could hide up to %s. More repeats would narrow that.",
			   allowed_percent, percent);
}

json_t *verdict_gate_to_json(const struct trial *trial, double allowed_percent)
{
	uint32_t status = ending_of(trial, CANDIDATE).status;

	if (!trial_is_fair(trial))
		return gate_to_json(allowed_percent, "not-comparable",
				    text_format("%s.", trial->reasons.items[0]));
	if (differs(trial) && change_of(trial) < 0 && status != 0)
		return gate_to_json(
			allowed_percent, "not-comparable",
			text_format("The candidate is faster, but ended with status %u, so "
				    "it may only have failed sooner.",
				    status));
	if (differs(trial) && 100 * change_of(trial) > allowed_percent + ROUNDING_ALLOWANCE)
		return gate_to_json(
			allowed_percent, "failed",
			text_format("The candidate is slower by more than the %g%% allowed.",
				    allowed_percent));
	return gate_to_json(allowed_percent, "passed", pass_text(trial, allowed_percent));
}
