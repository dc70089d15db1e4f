#include "core/query/compare/pairing.h"

#include <sys/param.h>

#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "core/query/compare/region_measures.h"
#include "core/query/regions/region_names.h"

/* Past these a work count is a slip, and costs divided by it would leave the range of doubles. */
#define SMALLEST_WORK 1e-9
#define LARGEST_WORK 1e18

const char *const divisor_names[DIVISOR_COUNT] = {"execution", "share", "second", "work"};
const char *const side_names[SIDE_COUNT] = {"baseline", "candidate"};

static bool is_work_count(double count)
{
	return count >= SMALLEST_WORK && count <= LARGEST_WORK;
}

struct error *work_count_parse(const char *text, const char *field, double *count)
{
	if (!text || (quantity_parse(text, quantity_amount_units, count) && is_work_count(*count)))
		return NULL;
	return error_with_field(error_create(ERROR_INVALID,
					     "Give a number above zero, such as 25000 or 25k.",
					     "\"%s\" is not a work count", text),
				field);
}

static struct work work_of(const struct profile *profile, double given, const char *given_unit)
{
	const json_t *fact = json_object_get(profile->facts, "work");
	const char *unit = given_unit ? given_unit : json_get_text(fact, "unit");
	double count = given > 0 ? given : json_get_number(fact, "count");

	return (struct work){is_work_count(count) ? count : 0, unit && *unit ? unit : NULL};
}

static double elapsed_seconds(const struct profile *profile)
{
	double elapsed_ns = 0;

	VECTOR_EACH(execution, &profile->executions) {
		if (execution->elapsed_ns < 0)
			return 0;
		elapsed_ns += (double)execution->elapsed_ns;
	}
	return elapsed_ns / 1e9;
}

double pairing_divisor_sum(const struct pairing *pairing, enum side side, enum divisor divisor)
{
	const struct weighing *run = &pairing->runs[side];
	double executions = fmax(1, (double)run->profile->executions.count);

	switch (divisor) {
	case PER_TOTAL:
		return run->total.value != 0 ? fabs(run->total.value) : 1;
	case PER_SECOND:
		return elapsed_seconds(run->profile);
	case PER_WORK:
		return pairing->work[side].count * executions;
	default:
		return executions;
	}
}

double pairing_divisor(const struct pairing *pairing, enum side side, enum divisor divisor,
		       size_t execution)
{
	const struct weighing *run = &pairing->runs[side];

	switch (divisor) {
	case PER_TOTAL:
		return copysign(1, run->total.value) * pairing->execution_totals[side][execution];
	case PER_SECOND:
		return (double)run->profile->executions.items[execution].elapsed_ns / 1e9;
	case PER_WORK:
		return pairing->work[side].count;
	default:
		return 1;
	}
}

static size_t smaller_size(const struct profile *baseline, const struct profile *candidate)
{
	return MIN(baseline->samples.count, candidate->samples.count);
}

size_t pairing_size(const struct pairing *pairing)
{
	return smaller_size(pairing->runs[BASELINE].profile, pairing->runs[CANDIDATE].profile);
}

bool pairing_allows(const struct pairing *pairing, enum divisor divisor)
{
	return pairing_divisor_sum(pairing, BASELINE, divisor) > 0 &&
	       pairing_divisor_sum(pairing, CANDIDATE, divisor) > 0;
}

bool pairing_has_one_metric(const struct pairing *pairing)
{
	const struct scale *baseline = &pairing->runs[BASELINE].scale;
	const struct scale *candidate = &pairing->runs[CANDIDATE].scale;

	return text_equals(baseline->name, candidate->name) &&
	       text_equals(baseline->unit, candidate->unit);
}

const char *pairing_work_unit(const struct pairing *pairing)
{
	const char *unit = pairing->work[CANDIDATE].unit;

	return unit ? unit : pairing->work[BASELINE].unit;
}

static struct error *find_divisor(const char *name, enum divisor *out)
{
	int index = name && *name ? text_index(name, divisor_names, DIVISOR_COUNT) : PER_EXECUTION;

	if (index < 0)
		return error_with_field(error_create(ERROR_INVALID,
						     "Choose execution, share, second or work.",
						     "There is no scale \"%s\"", name),
					"scale");
	*out = (enum divisor)index;
	return NULL;
}

static struct error *divisor_unknown(enum side side, enum divisor divisor)
{
	struct error *error =
		error_create(ERROR_INVALID, "Choose another scale.", "The %s has no %s",
			     side_names[side], divisor == PER_WORK ? "work count" : "elapsed time");

	if (divisor == PER_WORK)
		error = error_with_remedy(error,
					  "Give one for the run or for this comparison "
					  "(--%s-work), or choose another scale.",
					  side_names[side]);
	return error_with_field(error, "scale");
}

/* The metric whose samples are weighed. */
static struct error *choose_metric(const struct profile *const profiles[SIDE_COUNT],
				   const char *region, const char **name)
{
	if (*name && **name) {
		if (metric_find(profiles[BASELINE], *name) != NO_INDEX ||
		    metric_find(profiles[CANDIDATE], *name) != NO_INDEX)
			return NULL;
		TRY(region_is_given(region) ? region_measure_check_name(profiles, region, *name)
					    : measure_check_name(profiles, *name));
	}
	*name = scale_of_metric(profiles[BASELINE], metric_default(profiles[BASELINE])).name;
	return NULL;
}

static double *total_executions(const struct weighing *run)
{
	size_t count = run->profile->executions.count;
	double *totals = NEW_ARRAY(double, count ? count : 1);

	if (count <= 1) {
		totals[0] = run->total.value;
		return totals;
	}
	VECTOR_EACH(sample, &run->profile->samples) {
		if (weighing_takes(run, sample))
			totals[sample->execution] += weighing_value(run, sample);
	}
	return totals;
}

struct weighing_job {
	struct pairing *pairing;
	const struct profile *const *profiles;
	struct selection selection;
	struct error *errors[SIDE_COUNT];
};

static void weigh_side(void *context, enum side side)
{
	struct weighing_job *job = context;
	struct weighing *run = &job->pairing->runs[side];
	struct selection selection = job->selection;

	if (metric_find(job->profiles[side], selection.metric) == NO_INDEX)
		selection.metric = NULL;
	job->errors[side] = weighing_init(run, job->profiles[side], &selection);
	if (job->errors[side])
		return;
	job->pairing->execution_totals[side] = total_executions(run);
	job->pairing->mixes[side] = wait_mix_create(run);
}

static struct error *weigh_runs(struct pairing *pairing,
				const struct profile *const profiles[SIDE_COUNT],
				struct selection selection)
{
	struct weighing_job job = {pairing, profiles, selection};

	TRY(region_check_sides(profiles, selection.region));
	TRY(choose_metric(profiles, selection.region, &job.selection.metric));
	sides_run(weigh_side, &job, smaller_size(profiles[BASELINE], profiles[CANDIDATE]));

	AUTO(error) struct error *second_error = job.errors[CANDIDATE];

	TRY(job.errors[BASELINE]);
	return TAKE(second_error);
}

/* The original stands for its clones, where the run has it. */
static uint32_t *choose_functions(const struct profile *profile, const uint32_t *numbers,
				  size_t count)
{
	uint32_t *functions = NEW_ARRAY(uint32_t, count);

	for (size_t i = 0; i < count; i++)
		functions[i] = NO_INDEX;
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		const char *name = profile_string(profile, profile->functions.items[i].name);

		if (functions[numbers[i]] == NO_INDEX || !symbol_is_clone(name))
			functions[numbers[i]] = i;
	}
	return functions;
}

struct error *pairing_init(struct pairing *pairing, const struct profile *baseline,
			   const struct profile *candidate, const struct pairing_request *request)
{
	const struct profile *const profiles[SIDE_COUNT] = {baseline, candidate};
	struct selection selection = selection_for_any_run(&request->selection);
	AUTO(pairing) struct pairing made = {.is_metric_chosen =
						     selection.metric && *selection.metric};

	TRY(find_divisor(request->scale, &made.divisor));
	TRY(selection_read_switch(selection.fold_inlined, "fold_inlined", &made.folds_inlined));
	TRY(weigh_runs(&made, profiles, selection));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		made.work[side] =
			work_of(profiles[side], request->work[side], request->work_units[side]);
		made.sums[side] = pairing_divisor_sum(&made, side, made.divisor);
		if (made.sums[side] == 0)
			return divisor_unknown(side, made.divisor);
		made.factors[side] = 1 / made.sums[side];
	}
	/* The runs as recorded are matched, so that ids hold however their stacks are shaped. */
	made.matching = matching_find(profiles);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		made.functions[side] = choose_functions(profiles[side], made.matching.numbers[side],
							made.matching.count);
	*pairing = made;
	made = (struct pairing){0};
	return NULL;
}

void pairing_deinit(struct pairing *pairing)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		weighing_deinit(&pairing->runs[side]);
		free(TAKE(pairing->functions[side]));
		free(TAKE(pairing->execution_totals[side]));
		wait_mix_destroy(TAKE(pairing->mixes[side]));
	}
	matching_deinit(&pairing->matching);
}

bool pairing_has(const struct pairing *pairing, uint64_t number)
{
	return number < pairing->matching.count &&
	       (pairing->functions[BASELINE][number] != NO_INDEX ||
		pairing->functions[CANDIDATE][number] != NO_INDEX);
}

static json_t *stem_to_json(const char *name)
{
	return json_text_bytes(name, symbol_stem_length(name));
}

struct paired_names pairing_names(const struct pairing *pairing, uint32_t number)
{
	enum side side = pairing_naming_side(pairing, number);
	const struct profile *profile = pairing->runs[side].profile;
	const struct function *function =
		&profile->functions.items[pairing->functions[side][number]];

	return (struct paired_names){
		.id = number,
		.line = function->line,
		.function = profile_string(profile, function->name),
		.signature = profile_string(profile, function->signature),
		.module = profile_string(profile, function_module(profile, function)->name),
		.file = file_path(profile, function->file),
	};
}

void paired_names_set(json_t *json, struct paired_names names)
{
	json_set_integer(json, "id", names.id);
	json_object_set_new(json, "function", stem_to_json(names.function));
	json_object_set_new(json, "signature",
			    *names.signature ? stem_to_json(names.signature) : json_null());
	json_set_text(json, "module", names.module);
	json_set_text(json, "file", names.file);
	json_set_quantity(json, "line", names.line ? (double)names.line : NAN);
}
