#include "core/query/compare/fairness.h"

#include <string.h>

#include "core/profile/conversion.h"
#include "core/query/compare/compare_counts.h"
#include "core/query/compare/compare_regions.h"
#include "core/query/compare/compare_waits.h"
#include "core/query/compare/differences.h"
#include "core/query/compare/region_measures.h"
#include "core/query/executions.h"
#include "core/query/system/machine_use.h"
#include "core/query/units.h"

#define LARGEST_LENGTH_GAP 0.10

/* The kernel's accounts must stray from the samples by this share before they are mentioned. */
#define LEAST_ACCOUNTS_GAP 0.05

/* From here on, a shell's statuses mean that a program could not start or was killed. */
#define SHELL_FAILURE_STATUS 126

static const struct profile *profile_of(const struct trial *trial, enum side side)
{
	return trial->pairing->runs[side].profile;
}

static const json_t *fact(const struct trial *trial, enum side side, const char *name)
{
	return json_object_get(profile_of(trial, side)->facts, name);
}

static bool was_launched(const struct profile *profile)
{
	return profile_target(profile) == TARGET_LAUNCH;
}

static bool is_cut(enum ending ending)
{
	return ending == ENDING_DURATION || ending == ENDING_STOPPED || ending == ENDING_SIZE_LIMIT;
}

bool run_was_cut_short(const struct profile *profile)
{
	return was_launched(profile) && is_cut(execution_telling(profile).ending);
}

static bool have_one_work_unit(const struct work work[SIDE_COUNT])
{
	return !work[BASELINE].unit || !work[CANDIDATE].unit ||
	       text_equals(work[BASELINE].unit, work[CANDIDATE].unit);
}

/*
 * Shares always add up to one, and a program that takes twice as long costs the same each second.
 * So those scales decide a verdict only for runs that cover a stretch of time.
 */
static enum divisor fair_divisor(const struct pairing *pairing)
{
	bool has_work = pairing_allows(pairing, PER_WORK) && have_one_work_unit(pairing->work);
	bool has_window = run_is_window(pairing->runs[BASELINE].profile) ||
			  run_is_window(pairing->runs[CANDIDATE].profile);

	if (has_work || pairing->divisor == PER_WORK)
		return PER_WORK;
	if (has_window && pairing->divisor != PER_EXECUTION && pairing_allows(pairing, PER_SECOND))
		return PER_SECOND;
	return PER_EXECUTION;
}

static void check_measure(struct trial *trial)
{
	const struct measure *measure = trial->measure;
	const struct scale *baseline = &trial->pairing->runs[BASELINE].scale;
	const struct scale *candidate = &trial->pairing->runs[CANDIDATE].scale;

	for (enum side side = 0; side < SIDE_COUNT && measure->kind != MEASURE_SAMPLES; side++) {
		const char *note = measure->sides[side].note ? measure->sides[side].note : "";

		if (measure->sides[side].source == SOURCE_UNAVAILABLE)
			ADD_SENTENCE(&trial->reasons, "The %s has no value for %s%s%.*s",
				     side_names[side], measure->label, *note ? ". " : "",
				     (int)strlen(note) - text_ends_with(note, "."), note);
	}
	if (measure->kind == MEASURE_SAMPLES && !pairing_has_one_metric(trial->pairing))
		ADD_SENTENCE(&trial->reasons,
			     "The baseline measures %s (%s), but the candidate %s (%s)",
			     baseline->name, baseline->unit, candidate->name, candidate->unit);
	else if (trial_is_fair(trial) &&
		 (measure->sides[BASELINE].source == SOURCE_SIMULATED) !=
			 (measure->sides[CANDIDATE].source == SOURCE_SIMULATED))
		ADD_SENTENCE(&trial->reasons, "Only one run's %s is simulated", measure->label);
}

static void check_settings(struct trial *trial)
{
	const struct work *work = trial->pairing->work;
	/* The length of a wait does not depend on what may be sampled. */
	bool is_only_waits = pairing_has_waits(trial->pairing) &&
			     trial->pairing->runs[BASELINE].scale.plus_base == NO_INDEX;
	bool has_range = (trial->measure->kind == MEASURE_SAMPLES && !is_only_waits) ||
			 trial->measure->kind == MEASURE_COUNTER;
	const char *ranges[SIDE_COUNT];
	double delays_s[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ranges[side] = json_get_text(fact(trial, side, "recording"), "range");
		delays_s[side] = json_get_number(fact(trial, side, "task"), "delay_s");
	}
	if (has_range && ranges[BASELINE] && ranges[CANDIDATE] &&
	    !text_equals(ranges[BASELINE], ranges[CANDIDATE]))
		ADD_SENTENCE(
			&trial->reasons,
			"The baseline's sampling range is \"%s\", but the candidate's is \"%s\"",
			ranges[BASELINE], ranges[CANDIDATE]);
	if (delays_s[BASELINE] != delays_s[CANDIDATE])
		ADD_SENTENCE(&trial->reasons,
			     "Sampling began after %g s in the baseline, but after %g s in the "
			     "candidate",
			     delays_s[BASELINE], delays_s[CANDIDATE]);
	if (trial->model.divisor == PER_WORK && !have_one_work_unit(work))
		ADD_SENTENCE(&trial->reasons,
			     "The baseline counts its work in %s, but the candidate in %s",
			     work[BASELINE].unit, work[CANDIDATE].unit);
}

static void check_lengths(struct trial *trial)
{
	AUTO_FREE char *baseline = units_format(run_length_ns(profile_of(trial, BASELINE)), "ns");
	AUTO_FREE char *candidate = units_format(run_length_ns(profile_of(trial, CANDIDATE)), "ns");

	if (trial->model.length_gap > LARGEST_LENGTH_GAP)
		ADD_SENTENCE(&trial->reasons,
			     "The baseline was recorded for %s, but the candidate for %s. Unless "
			     "their lengths are within %.0f%%, compare them per second or per unit "
			     "of work",
			     baseline, candidate, 100 * LARGEST_LENGTH_GAP);
}

static void check_targets(struct trial *trial)
{
	static const char *const samples[TARGET_KIND_COUNT] = {
		"a launched program", "attached processes", "the whole system, CPUs or a cgroup"};
	enum target_kind baseline = profile_target(profile_of(trial, BASELINE));
	enum target_kind candidate = profile_target(profile_of(trial, CANDIDATE));
	bool is_window[] = {run_is_window(profile_of(trial, BASELINE)),
			    run_is_window(profile_of(trial, CANDIDATE))};

	if (baseline != candidate)
		ADD_SENTENCE(&trial->reasons, "The baseline is of %s, but the candidate of %s",
			     samples[baseline], samples[candidate]);
	else if (trial->model.divisor == PER_WORK || !(is_window[BASELINE] || is_window[CANDIDATE]))
		return;
	else if (trial->model.divisor == PER_EXECUTION &&
		 is_window[BASELINE] != is_window[CANDIDATE])
		ADD_SENTENCE(&trial->reasons,
			     "The %s covers the whole of a while-command, but the %s does not",
			     side_names[is_window[BASELINE]], side_names[is_window[CANDIDATE]]);
	else if (trial->measure->kind == MEASURE_ELAPSED)
		ADD_SENTENCE(
			&trial->reasons,
			"Elapsed time only says how long these runs were recorded. Give them a "
			"while-command or a work count");
	else
		check_lengths(trial);
}

/* A count that the task gave beforehand is what the program would have done, had it finished. */
static bool was_work_counted(const struct trial *trial, enum side side)
{
	return trial->model.divisor == PER_WORK &&
	       trial->pairing->work[side].count !=
		       json_get_number(fact(trial, side, "task"), "work_count");
}

static bool has_status(const struct execution *execution)
{
	return execution->ending == ENDING_EXITED || execution->ending == ENDING_WHILE_DONE;
}

static bool was_truncated(const struct profile *profile)
{
	const json_t *warning;
	size_t index;

	json_array_foreach(json_object_get(profile->facts, "warnings"), index, warning) {
		if (text_equals(json_get_text(warning, "kind"), CUT_FILE_WARNING))
			return true;
	}
	return false;
}

/* Completes "The baseline", or gives NULL for an execution that can be compared. */
static char *execution_fault(const struct trial *trial, enum side side, size_t index)
{
	const struct profile *profile = profile_of(trial, side);
	const struct execution *first = &profile->executions.items[0];
	const struct execution *execution = first + index;
	AUTO_FREE char *ending = execution_ending_text(execution, profile_target(profile));
	bool has_failed = has_status(execution) && execution->status != 0 &&
			  (execution->status >= SHELL_FAILURE_STATUS || first->status == 0);

	if (execution->ending == ENDING_NONE)
		return text_copy("'s recording is unfinished");
	if (execution->ending == ENDING_IMPORTED)
		return was_truncated(profile) ? text_copy("'s file was truncated") : NULL;
	if (execution->ending == ENDING_SIGNALLED || has_failed)
		return text_format(" %s", ending);
	if (has_status(execution) && has_status(first) && execution->status != first->status)
		return text_format(" %s, not %u as at first", ending, first->status);
	if (execution->ending != ENDING_EXITED && was_launched(profile) &&
	    !(is_cut(execution->ending) && was_work_counted(trial, side)))
		return text_format(" %s, so it did not do all of its work", ending);
	if (execution->ending == ENDING_TARGET_GONE &&
	    json_get_text(fact(trial, side, "task"), "while_command"))
		return text_copy("'s target ended before its while-command did");
	return NULL;
}

/* Returns whether every execution can be compared. */
static bool check_executions(struct trial *trial, enum side side)
{
	size_t count = profile_of(trial, side)->executions.count;
	size_t planned = executions_planned(profile_of(trial, side));

	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *fault = execution_fault(trial, side, i);

		if (!fault)
			continue;
		if (planned == 1)
			ADD_SENTENCE(&trial->reasons, "The %s%s", side_names[side], fault);
		else
			ADD_SENTENCE(&trial->reasons, "In execution %zu of %zu, the %s%s", i + 1,
				     planned, side_names[side], fault);
		return false;
	}
	if (count > 0 && count == planned)
		return true;
	ADD_SENTENCE(&trial->reasons, "The %s's recording is unfinished", side_names[side]);
	return false;
}

/* Some programs end with another status than zero when all is well, so only a change counts. */
static void check_statuses(struct trial *trial)
{
	struct execution baseline = execution_telling(profile_of(trial, BASELINE));
	struct execution candidate = execution_telling(profile_of(trial, CANDIDATE));
	bool is_load =
		baseline.ending == ENDING_WHILE_DONE || candidate.ending == ENDING_WHILE_DONE;
	uint32_t before = has_status(&baseline) ? baseline.status : 0;
	uint32_t after = has_status(&candidate) ? candidate.status : 0;

	if (baseline.ending == ENDING_IMPORTED || candidate.ending == ENDING_IMPORTED)
		ADD_SENTENCE(&trial->notes,
			     "An import does not say how much work its program did. The verdict "
			     "holds only if both did the same");
	if (before != after)
		ADD_SENTENCE(
			&trial->reasons,
			"The baseline%s exited with status %u, but the candidate%s with status %u",
			is_load ? "'s while-command" : "", before, is_load ? "'s" : "", after);
	else if (before != 0)
		ADD_SENTENCE(
			&trial->notes,
			"Both %s exited with status %u. If that is a failure, these are the costs "
			"of failing",
			is_load ? "while-commands" : "programs", before);
}

/* That a thread never waited is a result. */
static bool lacks_samples(const struct trial *trial, enum side side)
{
	const struct weighing *run = &trial->pairing->runs[side];

	return run->total.samples == 0 &&
	       !(run->scale.has_waits && run->profile->thread_times.count > 0);
}

static void check_runs(struct trial *trial)
{
	bool are_whole = true;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		are_whole &= check_executions(trial, side);
		if (trial->measure->kind == MEASURE_SAMPLES && lacks_samples(trial, side))
			ADD_SENTENCE(&trial->reasons, "The %s has no samples", side_names[side]);
	}
	if (are_whole)
		check_statuses(trial);
}

/* User and system time by the kernel's accounts. NAN unless the program was launched. */
static double accounted_time(const struct trial *trial, enum side side)
{
	double time_ns = 0;

	if (pairing_has_region(trial->pairing))
		return region_running_ns(&trial->pairing->runs[side].filter) /
		       trial->model.batches[side].divisor_sum;
	if (!was_launched(profile_of(trial, side)))
		return NAN;
	VECTOR_EACH(execution, &profile_of(trial, side)->executions) {
		if (execution->user_ns < 0 || execution->system_ns < 0)
			return NAN;
		time_ns += (double)execution->user_ns + (double)execution->system_ns;
	}
	return time_ns > 0 ? time_ns / trial->model.batches[side].divisor_sum : NAN;
}

/* Samples miss the kernel in user mode, and short threads. Work that moves there is no gain. */
static void check_accounts(struct trial *trial)
{
	double baseline = accounted_time(trial, BASELINE);
	double candidate = accounted_time(trial, CANDIDATE);
	double accounted = candidate - baseline;
	double sampled = contrast_difference(&trial->contrast);
	double error = fmax(trial->margin, LEAST_ACCOUNTS_GAP * baseline);

	if (!text_equals(trial->measure->name, CPU_TIME_METRIC) ||
	    text_equals(json_get_text(fact(trial, BASELINE, "recording"), "range"), "kernel"))
		return;
	if (isnan(accounted) || fabs(accounted - sampled) <= error)
		return;

	AUTO_FREE char *before = units_format(baseline, "ns");
	AUTO_FREE char *after = units_format(candidate, "ns");

	if (accounted * sampled < 0 && fabs(sampled) > trial->margin && fabs(accounted) > error)
		ADD_SENTENCE(
			&trial->reasons,
			"The candidate's samples show %s CPU time, but with what they missed it "
			"took %s against %s",
			sampled < 0 ? "less" : "more", after, before);
	else
		ADD_SENTENCE(&trial->notes,
			     "With the time that the samples missed, it is %s against %s", after,
			     before);
}

/* Whether both runs know a fact of their machines, and it differs. */
static bool machines_differ(const struct trial *trial, const char *name)
{
	const json_t *baseline = json_object_get(fact(trial, BASELINE, "machine"), name);
	const json_t *candidate = json_object_get(fact(trial, CANDIDATE, "machine"), name);

	return baseline && candidate && !json_equal(baseline, candidate);
}

/* Whether elapsed time changed, and CPU time by less than half as much that way. */
static bool differs_in_waiting(const struct trial *trial)
{
	double elapsed = contrast_difference(&trial->contrast);
	double accounted = accounted_time(trial, CANDIDATE) - accounted_time(trial, BASELINE);

	return trial->measure->kind == MEASURE_ELAPSED && fabs(elapsed) > trial->margin &&
	       accounted / elapsed < 0.5;
}

static const char *call_stack_of(const struct trial *trial, enum side side)
{
	return json_get_text(fact(trial, side, "recording"), "call_stack");
}

bool trial_has_like_totals(const struct trial *trial)
{
	return text_equals(call_stack_of(trial, BASELINE), "none") ==
	       text_equals(call_stack_of(trial, CANDIDATE), "none");
}

static void caution_about_stacks(struct trial *trial)
{
	const char *baseline = call_stack_of(trial, BASELINE);
	const char *candidate = call_stack_of(trial, CANDIDATE);

	if (!trial_has_like_totals(trial))
		ADD_SENTENCE(&trial->notes,
			     "The %s was recorded without call stacks, so only functions' self "
			     "costs line up, not their totals, flame graphs or call trees",
			     side_names[text_equals(candidate, "none")]);
	else if (baseline && candidate && !text_equals(baseline, candidate))
		ADD_SENTENCE(
			&trial->notes,
			"Call stacks came from %s in the baseline and %s in the candidate, "
			"which alone may change functions' totals, flame graphs and call trees",
			baseline, candidate);
}

/* Repeats cannot show how a machine changed between two recordings, but this can. */
static void caution_about_one_build(struct trial *trial)
{
	if (fabs(contrast_difference(&trial->contrast)) > trial->margin &&
	    was_launched(profile_of(trial, BASELINE)) && runs_are_set_up_alike(trial->pairing))
		ADD_SENTENCE(&trial->notes,
			     "The command and the sampled binaries are the same in both runs. "
			     "Unless a script, an input or the environment changed, the difference "
			     "is the machine's");
}

static void add_cautions(struct trial *trial)
{
	const struct pairing *pairing = trial->pairing;
	bool has_like_work = pairing->work[BASELINE].count == pairing->work[CANDIDATE].count;

	if (machines_differ(trial, "cpu_model") || machines_differ(trial, "cpus"))
		ADD_SENTENCE(&trial->notes, "The runs had different processors, which alone may "
					    "explain a difference");
	if (trial->model.divisor != PER_WORK && run_is_window(profile_of(trial, BASELINE)))
		ADD_SENTENCE(&trial->notes,
			     "Without work counts, a lighter load also reads as faster");
	if (trial->model.divisor == PER_WORK && pairing->divisor == PER_EXECUTION && !has_like_work)
		ADD_SENTENCE(&trial->notes,
			     "The runs did different amounts of work. Only the verdict "
			     "allows for that, unless the scale is \"work\"");
	if (differs_in_waiting(trial))
		ADD_SENTENCE(&trial->notes,
			     "CPU time does not explain the difference. It lies in waiting "
			     "or in parallelism, which a busy machine also changes");
	caution_about_stacks(trial);
	caution_about_one_build(trial);
}

static void check_kinds(struct trial *trial)
{
	enum side side = profile_is_system(profile_of(trial, BASELINE)) ? BASELINE : CANDIDATE;

	if (profile_is_system(profile_of(trial, side)) &&
	    !profile_is_system(profile_of(trial, other_side(side))))
		ADD_SENTENCE(&trial->reasons,
			     "The %s is a system run, with figures of a machine, but the %s is a "
			     "profile of functions. A system run compares only with another",
			     side_names[side], side_names[other_side(side)]);
}

struct trial trial_of(const struct pairing *pairing, const struct measure *measure)
{
	struct trial trial = {pairing, measure, noise_model_of(pairing, fair_divisor(pairing))};

	trial.contrast = noise_contrast_measure(&trial.model, measure);
	trial.margin = contrast_margin(&trial.contrast);
	check_kinds(&trial);
	if (trial_is_fair(&trial))
		trial_check_simulation(&trial);
	if (!trial_is_fair(&trial))
		return trial;
	trial_check_analyses(&trial);
	if (trial_is_fair(&trial))
		check_measure(&trial);
	check_settings(&trial);
	check_targets(&trial);
	check_runs(&trial);
	trial_check_region(&trial);
	if (trial_is_fair(&trial))
		check_accounts(&trial);
	if (trial_is_fair(&trial))
		trial_check_waits(&trial);
	if (trial_is_fair(&trial))
		add_cautions(&trial);
	return trial;
}

void trial_deinit(struct trial *trial)
{
	text_list_deinit(&trial->reasons);
	text_list_deinit(&trial->notes);
}
