/* The call trees of two runs, as one. */
#include "core/query/compare/compare_tree.h"

#include "core/query/call_tree.h"
#include "core/query/compare/fairness.h"
#include "core/query/report.h"

static json_t *function_to_json(uint32_t number, const void *context)
{
	static const char *const id_names[SIDE_COUNT] = {"baseline_id", "candidate_id"};
	const struct pairing *pairing = context;
	json_t *json = json_object();

	paired_names_set(json, pairing_names(pairing, number));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *profile = pairing->runs[side].profile;
		uint32_t id = pairing->functions[side][number];

		json_object_set_new(json, id_names[side],
				    id == NO_INDEX ? json_null() : json_integer(id));
		if (id != NO_INDEX)
			json_set_bool(
				json, "kernel",
				function_module(profile, &profile->functions.items[id])->kind ==
					MODULE_KERNEL);
	}
	return json;
}

/* The margin of the difference in all samples, on the tree's scale. NAN if they cannot be compared.
 */
static double total_noise(const struct pairing *pairing, const char *metric)
{
	AUTO_VECTOR measure_list measures = measures_collect(pairing);
	AUTO(trial) struct trial trial = trial_of(pairing, measures_find(&measures, metric));
	struct noise_model model = noise_model_of(pairing, pairing->divisor);
	struct contrast contrast = noise_contrast_measure(&model, &measures.items[0]);

	return trial_is_fair(&trial) && pairing_has_one_metric(pairing) ? contrast_margin(&contrast)
									: NAN;
}

struct error *query_compare_tree(const struct profile *baseline, const struct profile *candidate,
				 const struct compare_tree_request *request, json_t **out)
{
	AUTO(pairing) struct pairing pairing = {0};
	AUTO(call_tree) struct call_tree tree = {0};
	struct tree_side sides[SIDE_COUNT];

	TRY(pairing_init(&pairing, baseline, candidate, &request->pairing));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		sides[side] = (struct tree_side){
			&pairing.runs[side], pairing.matching.numbers[side], pairing.sums[side]};
	TRY(call_tree_init(&tree, sides, pairing.matching.count, &request->shape));
	*out = json_pack("{so ss}", "metric", scale_to_json(&pairing.runs[BASELINE].scale), "scale",
			 divisor_names[pairing.divisor]);
	json_set_integer(*out, "baseline_samples", (int64_t)pairing.runs[BASELINE].total.samples);
	json_set_integer(*out, "candidate_samples", (int64_t)pairing.runs[CANDIDATE].total.samples);
	json_set_quantity(*out, "noise", total_noise(&pairing, request->pairing.selection.metric));
	call_tree_set_json(*out, &tree, (const char *const[]){"baseline_", "candidate_"},
			   function_to_json, &pairing);
	return NULL;
}
