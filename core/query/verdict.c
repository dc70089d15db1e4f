#include "core/query/verdict.h"

#include "core/query/executions.h"
#include "core/query/units.h"

/* Standard deviations on each side of a 95% interval. */
#define CONFIDENCE_WIDTH 1.96

#define LARGEST_LENGTH_GAP 0.10

#define UNFAIR_TEXT "These runs cannot fairly be compared."

static const json_t *fact(const struct weighing *run, const char *name)
{
	return json_object_get(run->profile->facts, name);
}

/* A launched program that is cut short leaves work undone. Other targets have no end to reach. */
static bool was_launched(const struct weighing *run)
{
	return profile_target(run->profile) == TARGET_LAUNCH;
}

/* Whether it covers a stretch of time, and not a piece of work from start to end. */
static bool is_window(const struct weighing *run)
{
	return !was_launched(run) && execution_telling(run->profile).ending != ENDING_WHILE_DONE;
}

static double length_ns(const struct weighing *run)
{
	return (double)execution_telling(run->profile).elapsed_ns;
}

/* How much longer the longer of two windows is, as a share of the other. Zero for other runs. */
static double length_gap(const struct weighing runs[SIDE_COUNT])
{
	double baseline = length_ns(&runs[BASELINE]);
	double candidate = length_ns(&runs[CANDIDATE]);

	if (!is_window(&runs[BASELINE]) || !is_window(&runs[CANDIDATE]) || baseline == candidate)
		return 0;
	return fabs(candidate - baseline) / fmax(1, fmin(baseline, candidate));
}

static void check_lengths(struct text_list *reasons, const struct weighing runs[SIDE_COUNT])
{
	AUTO_FREE char *baseline = units_format(length_ns(&runs[BASELINE]), "ns");
	AUTO_FREE char *candidate = units_format(length_ns(&runs[CANDIDATE]), "ns");

	if (length_gap(runs) > LARGEST_LENGTH_GAP)
		text_list_adopt(
			reasons,
			text_format("The baseline was recorded for %s, but the candidate for %s. "
				    "Unless a while-command ends both, their lengths must be "
				    "within %.0f%%",
				    baseline, candidate, 100 * LARGEST_LENGTH_GAP));
}

static void check_targets(struct text_list *reasons, const struct weighing runs[SIDE_COUNT])
{
	static const char *const samples[TARGET_KIND_COUNT] = {
		"a launched program", "attached processes", "whole CPUs or a cgroup"};
	enum target_kind baseline = profile_target(runs[BASELINE].profile);
	enum target_kind candidate = profile_target(runs[CANDIDATE].profile);
	enum side window = is_window(&runs[BASELINE]) ? BASELINE : CANDIDATE;

	if (baseline != candidate)
		text_list_adopt(reasons,
				text_format("The baseline is of %s, but the candidate of %s",
					    samples[baseline], samples[candidate]));
	else if (is_window(&runs[BASELINE]) != is_window(&runs[CANDIDATE]))
		text_list_adopt(
			reasons,
			text_format(
				"The %s covers the whole of a while-command, but the %s does not",
				side_names[window == BASELINE ? CANDIDATE : BASELINE],
				side_names[window]));
	else
		check_lengths(reasons, runs);
}

static void check_run(struct text_list *reasons, const struct weighing *run, const char *side)
{
	struct execution execution = execution_telling(run->profile);
	AUTO_FREE char *ending = execution_ending_text(&execution, profile_target(run->profile));

	if (execution.ending == ENDING_NONE)
		text_list_adopt(reasons, text_format("The %s's recording is unfinished", side));
	else if (execution.ending == ENDING_SIGNALLED)
		text_list_adopt(reasons, text_format("The %s %s", side, ending));
	else if (execution.ending != ENDING_EXITED && was_launched(run))
		text_list_adopt(reasons, text_format("The %s %s, so it did not do all of its work",
						     side, ending));
	else if (execution.ending == ENDING_TARGET_GONE &&
		 json_get_text(fact(run, "task"), "while_command"))
		text_list_adopt(
			reasons,
			text_format("The %s's target ended before its while-command did", side));
	if (run->total.samples == 0)
		text_list_adopt(reasons, text_format("The %s has no samples", side));
}

static void check_statuses(struct text_list *reasons, const struct weighing runs[SIDE_COUNT])
{
	struct execution baseline = execution_telling(runs[BASELINE].profile);
	struct execution candidate = execution_telling(runs[CANDIDATE].profile);

	if (baseline.ending == ENDING_EXITED && candidate.ending == ENDING_EXITED &&
	    baseline.status != candidate.status)
		text_list_adopt(reasons, text_format("The baseline exited with status %u, but the "
						     "candidate with status %u",
						     baseline.status, candidate.status));
	if (baseline.ending == ENDING_WHILE_DONE && candidate.ending == ENDING_WHILE_DONE &&
	    baseline.status != candidate.status)
		text_list_adopt(
			reasons,
			text_format("The baseline's while-command exited with status %u, but the "
				    "candidate's with status %u",
				    baseline.status, candidate.status));
}

static void check_settings(struct text_list *reasons, const struct weighing runs[SIDE_COUNT])
{
	const struct scale *baseline = &runs[BASELINE].scale;
	const struct scale *candidate = &runs[CANDIDATE].scale;
	const char *ranges[SIDE_COUNT];
	double delays_s[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ranges[side] = json_get_text(fact(&runs[side], "recording"), "range");
		delays_s[side] = json_get_number(fact(&runs[side], "task"), "delay_s");
	}
	if (!text_equals(baseline->name, candidate->name) ||
	    !text_equals(baseline->unit, candidate->unit))
		text_list_adopt(reasons, text_format("The baseline measures %s (%s), but the "
						     "candidate %s (%s)",
						     baseline->name, baseline->unit,
						     candidate->name, candidate->unit));
	if (ranges[BASELINE] && ranges[CANDIDATE] &&
	    !text_equals(ranges[BASELINE], ranges[CANDIDATE]))
		text_list_adopt(reasons, text_format("The baseline's sampling range is \"%s\", but "
						     "the candidate's is \"%s\"",
						     ranges[BASELINE], ranges[CANDIDATE]));
	if (delays_s[BASELINE] != delays_s[CANDIDATE])
		text_list_adopt(reasons, text_format("Sampling began after %g s in the baseline, "
						     "but after %g s in the candidate",
						     delays_s[BASELINE], delays_s[CANDIDATE]));
}

/* How far apart two runs of equal cost may read: by chance, lost samples and unequal lengths. */
static double sampling_error(const struct weighing runs[SIDE_COUNT])
{
	double deviations[SIDE_COUNT];
	double lost_cost = 0;
	double cheaper_cost = INFINITY;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct weighing *run = &runs[side];
		double lost = fmax(0, json_get_number(fact(run, "quality"), "lost_samples"));
		double mean = fabs(run->total.value) / (double)run->total.samples;

		deviations[side] = per_execution(run, sqrt(run->variance));
		lost_cost = fmax(lost_cost, per_execution(run, lost * mean));
		cheaper_cost = fmin(cheaper_cost, per_execution(run, fabs(run->total.value)));
	}
	return CONFIDENCE_WIDTH * hypot(deviations[BASELINE], deviations[CANDIDATE]) + lost_cost +
	       length_gap(runs) * cheaper_cost;
}

/* User and system time by the kernel's accounts. NAN where that is no check on the samples. */
static double accounted_time(const struct weighing *run)
{
	double time_ns = 0;

	if (!was_launched(run) || !text_equals(run->scale.name, CPU_TIME_METRIC) ||
	    text_equals(json_get_text(fact(run, "recording"), "range"), "kernel"))
		return NAN;
	VECTOR_EACH(execution, &run->profile->executions) {
		if (execution->user_ns < 0 || execution->system_ns < 0)
			return NAN;
		time_ns += (double)(execution->user_ns + execution->system_ns);
	}
	return time_ns > 0 ? per_execution(run, time_ns) : NAN;
}

static double sampled_change(const struct weighing runs[SIDE_COUNT])
{
	return per_execution(&runs[CANDIDATE], runs[CANDIDATE].total.value) -
	       per_execution(&runs[BASELINE], runs[BASELINE].total.value);
}

/* Samples miss the kernel in user mode, and short threads. Work that moves there is no gain. */
static void check_accounts(struct text_list *reasons, const struct weighing runs[SIDE_COUNT])
{
	double baseline = accounted_time(&runs[BASELINE]);
	double candidate = accounted_time(&runs[CANDIDATE]);
	double sampled = sampled_change(runs);
	double error = sampling_error(runs);
	bool is_opposite = (sampled < -error && candidate - baseline > error) ||
			   (sampled > error && candidate - baseline < -error);

	if (!is_opposite)
		return;

	AUTO_FREE char *before = units_format(baseline, "ns");
	AUTO_FREE char *after = units_format(candidate, "ns");

	text_list_adopt(reasons,
			text_format("The candidate's samples show %s CPU time, but with what they "
				    "missed it took %s against %s",
				    sampled < 0 ? "less" : "more", after, before));
}

/* A sentence to follow the verdict if the kernel's accounts tell another story, or else "". */
static char *accounts_text(const struct weighing runs[SIDE_COUNT])
{
	double baseline = accounted_time(&runs[BASELINE]);
	double candidate = accounted_time(&runs[CANDIDATE]);
	bool differs = fabs(candidate - baseline - sampled_change(runs)) > sampling_error(runs);

	if (!differs)
		return text_copy("");

	AUTO_FREE char *before = units_format(baseline, "ns");
	AUTO_FREE char *after = units_format(candidate, "ns");

	return text_format(" With the time that the samples missed, it is %s against %s.", after,
			   before);
}

/* "is 12% slower", or "is 3.1 times faster" where a percentage would be harder to grasp. */
static char *difference_text(double baseline, double candidate, const char *verdict)
{
	double ratio = fmax(baseline, candidate) / fmin(baseline, candidate);

	if (baseline <= 0 || candidate <= 0)
		return text_format("is %s", verdict);
	if (ratio >= 2)
		return text_format("is %.1f times %s", ratio, verdict);

	AUTO_FREE char *percent = units_format_share(fabs(candidate - baseline) / baseline);

	return text_format("is %s %s", percent, verdict);
}

static const char *metric_words(const struct scale *scale)
{
	return text_equals(scale->name, CPU_TIME_METRIC) ? "CPU time" : scale->name;
}

static void set_measured(json_t *json, const struct weighing runs[SIDE_COUNT])
{
	const struct scale *scale = &runs[BASELINE].scale;
	double baseline = per_execution(&runs[BASELINE], runs[BASELINE].total.value);
	double candidate = per_execution(&runs[CANDIDATE], runs[CANDIDATE].total.value);
	double error = sampling_error(runs);
	bool differs = fabs(candidate - baseline) > error;
	const char *direction = candidate < baseline ? "faster" : "slower";
	AUTO_FREE char *difference = differs ? difference_text(baseline, candidate, direction)
					     : text_copy("is within noise of the baseline");
	AUTO_FREE char *before = units_format(baseline, scale->unit);
	AUTO_FREE char *after = units_format(candidate, scale->unit);
	AUTO_FREE char *margin = units_format(error, scale->unit);
	AUTO_FREE char *accounts = accounts_text(runs);
	AUTO_FREE char *text = text_format(
		"The candidate %s: %s of %s against %s.%s Only sampling error (±%s) is known, not "
		"how much runs vary.",
		difference, after, metric_words(scale), before, accounts, margin);

	json_set_text(json, "verdict", differs ? direction : "within-noise");
	json_set_text(json, "text", text);
	json_set_quantity(json, "change", (candidate - baseline) / fabs(baseline));
	json_set_quantity(json, "noise", error / fabs(baseline));
}

static bool has_succeeded(const struct weighing *run)
{
	struct execution execution = execution_telling(run->profile);

	return execution.ending == ENDING_EXITED && execution.status == 0;
}

static bool was_cut_short(const struct weighing *run)
{
	enum ending ending = execution_telling(run->profile).ending;

	return was_launched(run) && (ending == ENDING_DURATION || ending == ENDING_STOPPED ||
				     ending == ENDING_SIZE_LIMIT);
}

/*
 * A run that was cut short would only have cost more. So if it is past one that finished, a bound
 * is known. NULL otherwise.
 */
static char *bound_text(const struct weighing runs[SIDE_COUNT])
{
	enum side cut = was_cut_short(&runs[BASELINE]) ? BASELINE : CANDIDATE;
	enum side whole = cut == BASELINE ? CANDIDATE : BASELINE;
	double cut_cost = per_execution(&runs[cut], runs[cut].total.value);
	double whole_cost = per_execution(&runs[whole], runs[whole].total.value);

	if (!was_cut_short(&runs[cut]) || !has_succeeded(&runs[whole]) || whole_cost <= 0 ||
	    cut_cost - whole_cost <= sampling_error(runs))
		return NULL;

	AUTO_FREE char *spent = units_format(cut_cost, runs[cut].scale.unit);
	AUTO_FREE char *needed = units_format(whole_cost, runs[whole].scale.unit);

	return text_format(UNFAIR_TEXT " But the %s finished in %s of %s, and the %s had not after "
				       "%s: at least %.1f times as much.",
			   side_names[whole], needed, metric_words(&runs[whole].scale),
			   side_names[cut], spent, floor(10 * cut_cost / whole_cost) / 10);
}

void verdict_set(json_t *json, const struct weighing runs[SIDE_COUNT])
{
	AUTO(text_list) struct text_list reasons = {0};

	check_settings(&reasons, runs);
	check_targets(&reasons, runs);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		check_run(&reasons, &runs[side], side_names[side]);
	check_statuses(&reasons, runs);
	if (reasons.count == 0)
		check_accounts(&reasons, runs);

	if (reasons.count == 0) {
		set_measured(json, runs);
	} else {
		AUTO_FREE char *bound = reasons.count == 1 ? bound_text(runs) : NULL;

		json_set_text(json, "verdict", "not-comparable");
		json_set_text(json, "text", bound ? bound : UNFAIR_TEXT);
		json_set_quantity(json, "change", NAN);
		json_set_quantity(json, "noise", NAN);
	}
	json_object_set_new(json, "reasons", json_text_list(&reasons));
}
