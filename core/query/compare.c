/* Two runs side by side, function by function. */
#include "core/query/compare.h"

#include "core/base/memory.h"
#include "core/query/report.h"
#include "core/query/tally.h"
#include "core/query/verdict.h"

/* One function's cost per execution in one run. */
struct half_row {
	double self;
	double total;
	uint32_t function; /* NO_INDEX if the run has no samples in it */
};

struct pair {
	struct half_row sides[SIDE_COUNT];
	uint32_t number;
};

static bool is_clone(const struct profile *profile, uint32_t function)
{
	const char *name = profile_string(profile, profile->functions.items[function].name);

	return name[symbol_stem_length(name)] != '\0';
}

static void fill_side(struct pair *pairs, const struct matching *matching,
		      const struct weighing *run, enum side side)
{
	const struct profile *profile = run->profile;
	const uint32_t *numbers = matching->numbers[side];
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		groups[i] = numbers[profile->frames.items[i].function];

	AUTO_FREE struct cost *costs = tally_frames(run, groups, matching->count);

	for (uint32_t i = 0; i < matching->count; i++) {
		pairs[i].number = i;
		pairs[i].sides[side] =
			(struct half_row){per_execution(run, costs[i].self.value),
					  per_execution(run, costs[i].total.value), NO_INDEX};
	}
	/* The original stands for its clones, where the run has it. */
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		uint32_t *function = &pairs[numbers[i]].sides[side].function;

		if (costs[numbers[i]].total.samples &&
		    (*function == NO_INDEX || !is_clone(profile, i)))
			*function = i;
	}
}

static int compare_pairs(const void *left_pair, const void *right_pair)
{
	const struct pair *pairs[] = {left_pair, right_pair};
	double keys[2][3];

	for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
		const struct half_row *sides = pairs[i]->sides;

		keys[i][0] = fabs(sides[CANDIDATE].self - sides[BASELINE].self);
		keys[i][1] = sides[BASELINE].self;
		keys[i][2] = fabs(sides[CANDIDATE].total - sides[BASELINE].total);
	}
	for (size_t key = 0; key < ARRAY_LENGTH(keys[0]); key++) {
		if (keys[0][key] != keys[1][key])
			return COMPARE(keys[1][key], keys[0][key]);
	}
	return COMPARE(pairs[0]->number, pairs[1]->number);
}

static json_t *id_to_json(const struct half_row *half)
{
	return half->function == NO_INDEX ? json_null() : json_integer(half->function);
}

static json_t *stem_to_json(const char *name)
{
	return json_text_bytes(name, symbol_stem_length(name));
}

static json_t *pair_to_json(const struct pair *pair, const struct weighing runs[SIDE_COUNT])
{
	enum side shown = pair->sides[CANDIDATE].function == NO_INDEX ? BASELINE : CANDIDATE;
	const struct profile *profile = runs[shown].profile;
	const struct function *function = &profile->functions.items[pair->sides[shown].function];
	const char *signature = profile_string(profile, function->signature);
	json_t *json = json_object();

	json_set_integer(json, "id", pair->number);
	json_object_set_new(json, "function",
			    stem_to_json(profile_string(profile, function->name)));
	json_object_set_new(json, "signature", *signature ? stem_to_json(signature) : json_null());
	json_set_text(json, "module",
		      profile_string(profile, function_module(profile, function)->name));
	json_set_text(json, "file", file_path(profile, function->file));
	json_set_quantity(json, "baseline", pair->sides[BASELINE].self);
	json_set_quantity(json, "candidate", pair->sides[CANDIDATE].self);
	json_set_quantity(json, "baseline_total", pair->sides[BASELINE].total);
	json_set_quantity(json, "candidate_total", pair->sides[CANDIDATE].total);
	json_object_set_new(json, "baseline_id", id_to_json(&pair->sides[BASELINE]));
	json_object_set_new(json, "candidate_id", id_to_json(&pair->sides[CANDIDATE]));
	return json;
}

static void set_rows(json_t *json, const struct weighing runs[SIDE_COUNT], size_t limit)
{
	const struct profile *const profiles[] = {runs[BASELINE].profile, runs[CANDIDATE].profile};
	AUTO(matching) struct matching matching = matching_find(profiles);
	AUTO_FREE struct pair *pairs = NEW_ARRAY(struct pair, matching.count);
	json_t *rows = json_array();
	size_t count = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		fill_side(pairs, &matching, &runs[side], side);
	for (size_t i = 0; i < matching.count; i++) {
		if (pairs[i].sides[BASELINE].function != NO_INDEX ||
		    pairs[i].sides[CANDIDATE].function != NO_INDEX)
			pairs[count++] = pairs[i];
	}
	qsort(pairs, count, sizeof(*pairs), compare_pairs);
	for (size_t i = 0; i < count && (limit == 0 || i < limit); i++)
		json_array_append_new(rows, pair_to_json(&pairs[i], runs));
	json_set_integer(json, "row_count", (int64_t)count);
	json_object_set_new(json, "rows", rows);
}

/* A run that lacks the metric is weighed by its own first, and the verdict says so. */
static struct error *weigh_run(struct weighing *run, const struct profile *profile,
			       struct selection selection)
{
	if (metric_find(profile, selection.metric) == NO_INDEX)
		selection.metric = NULL;
	return weighing_init(run, profile, &selection);
}

struct error *query_compare(const struct profile *baseline, const struct profile *candidate,
			    const struct compare_request *request, json_t **out)
{
	AUTO(weighing) struct weighing before = {0};
	AUTO(weighing) struct weighing after = {0};
	struct selection selection = request->pairing.selection;

	if (!selection.metric || !*selection.metric)
		selection.metric = scale_of_metric(baseline, 0).name;
	else if (metric_find(baseline, selection.metric) == NO_INDEX &&
		 metric_find(candidate, selection.metric) == NO_INDEX)
		return metric_unknown(baseline, selection.metric);
	TRY(weigh_run(&before, baseline, selection));
	TRY(weigh_run(&after, candidate, selection));

	const struct weighing runs[SIDE_COUNT] = {before, after};
	json_t *json = json_object();

	verdict_set(json, runs);
	json_object_set_new(json, "metric", scale_to_json(&before.scale));
	json_object_set_new(json, "baseline", summary_to_json(&before));
	json_object_set_new(json, "candidate", summary_to_json(&after));
	set_rows(json, runs, request->limit);
	*out = json;
	return NULL;
}
