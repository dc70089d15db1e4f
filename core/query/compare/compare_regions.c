#include "core/query/compare/compare_regions.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/compare/region_measures.h"
#include "core/query/regions/region_parts.h"
#include "core/query/units.h"

/* Calls may differ by this share before they are mentioned. */
#define NOTABLE_CALL_GAP 0.01

static double mean_of(const struct trial *trial, enum side side, double sum)
{
	return sum / (double)trial->model.batches[side].executions;
}

static bool has_lost_markers(const struct profile *profile)
{
	static const char *const kinds[] = {"regions-dropped", "regions-too-many-threads",
					    "regions-damaged"};
	const json_t *warning;
	size_t index;

	json_array_foreach(json_object_get(profile->facts, "warnings"), index, warning) {
		if (text_index(json_get_text(warning, "kind"), kinds, ARRAY_LENGTH(kinds)) >= 0)
			return true;
	}
	return false;
}

/* Time that was not seen would pass for time that was saved. */
static void check_wholeness(struct trial *trial, enum side side, const struct region *region)
{
	if (has_lost_markers(trial->pairing->runs[side].profile))
		ADD_SENTENCE(&trial->reasons,
			     "The %s lost markers, so the region's figures may be too low",
			     side_names[side]);
	if (region->sum.cut_calls > 0)
		ADD_SENTENCE(
			&trial->notes,
			"In the %s, %.0f of the region's %.0f calls lack a beginning or an end, "
			"and count as far as they were seen",
			side_names[side], region->sum.cut_calls, region->sum.calls);
}

static void caution_about_calls(struct trial *trial, const struct region *const sides[SIDE_COUNT])
{
	double before = mean_of(trial, BASELINE, sides[BASELINE]->sum.calls);
	double after = mean_of(trial, CANDIDATE, sides[CANDIDATE]->sum.calls);

	if (trial->model.divisor != PER_WORK && fabs(after - before) > NOTABLE_CALL_GAP * before)
		ADD_SENTENCE(
			&trial->notes,
			"The region's calls differ, %.10g against %.10g in an execution, and the "
			"verdict is about all of them together",
			rint(10 * after) / 10, rint(10 * before) / 10);
}

static void caution_about_threads(struct trial *trial, const struct region *const sides[SIDE_COUNT])
{
	AUTO_FREE char *before =
		units_format(mean_of(trial, BASELINE, sides[BASELINE]->longest_thread_ns), "ns");
	AUTO_FREE char *after =
		units_format(mean_of(trial, CANDIDATE, sides[CANDIDATE]->longest_thread_ns), "ns");

	if (sides[BASELINE]->threads > 1 || sides[CANDIDATE]->threads > 1)
		ADD_SENTENCE(
			&trial->notes,
			"The region's time is summed over its threads, %zu against %zu. On the "
			"longest of them it is %s against %s",
			sides[CANDIDATE]->threads, sides[BASELINE]->threads, after, before);
}

void trial_check_region(struct trial *trial)
{
	if (!pairing_has_region(trial->pairing))
		return;

	AUTO(regions) struct regions before =
		regions_collect(&trial->pairing->runs[BASELINE].filter);
	AUTO(regions) struct regions after =
		regions_collect(&trial->pairing->runs[CANDIDATE].filter);
	const struct region *const sides[SIDE_COUNT] = {before.list.items, after.list.items};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		check_wholeness(trial, side, sides[side]);
	if (!trial_is_fair(trial))
		return;
	caution_about_calls(trial, sides);
	caution_about_threads(trial, sides);
}

/* One run's regions, to be found by name. */
struct side_regions {
	struct regions regions;
	struct string_pool names; /* each has its region's position as its index */
};

static void side_regions_deinit(struct side_regions *side)
{
	regions_deinit(&side->regions);
	string_pool_deinit(&side->names);
}

static const char *name_of(const struct side_regions *side, const struct region *region)
{
	return profile_string(side->regions.profile, region->name);
}

static void side_regions_init(struct side_regions *side, const struct profile *profile)
{
	*side = (struct side_regions){regions_of(profile)};
	regions_nest(&side->regions, REGION_ROW_LIMIT);
	VECTOR_EACH(region, &side->regions.list)
		string_pool_intern(&side->names, name_of(side, region));
}

static const struct region *side_regions_find(struct side_regions *side, const char *name)
{
	uint32_t place = string_pool_find(&side->names, name, strlen(name));

	return place == NO_INDEX ? NULL : &side->regions.list.items[place];
}

static json_t *half_to_json(const struct noise_model *model, enum side side,
			    const struct region *region)
{
	if (!region)
		return json_null();

	const struct region_sum *sum = &region->sum;
	json_t *json = json_object();

	json_set_quantity(json, "calls", sum->calls / (double)model->batches[side].executions);
	json_set_quantity(json, "cut_calls", sum->cut_calls);
	json_set_quantity(json, "per_call_ns", region_per_call_ns(sum));
	json_set_integer(json, "thread_count", (int64_t)region->threads);
	json_object_set_new(json, "parts",
			    region_parts_to_json(model->pairing->runs[side].profile, sum));
	return json;
}

static json_t *row_to_json(const struct trial *trial, struct side_regions sides[SIDE_COUNT],
			   const char *name, uint32_t depth)
{
	struct measure measure = {MEASURE_ELAPSED};
	json_t *json = json_object();

	json_set_text(json, "name", name);
	json_set_integer(json, "depth", depth);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct region *region = side_regions_find(&sides[side], name);
		AUTO_FREE char *key = text_format("%s_details", side_names[side]);

		measure.sides[side] = region_time_measurements(sides[side].regions.profile, region);
		json_object_set_new(json, key, half_to_json(&trial->model, side, region));
	}

	struct contrast contrast = noise_contrast_measure(&trial->model, &measure);
	double difference = contrast_difference(&contrast);
	double margin =
		trial_is_fair(trial) && !isnan(difference) ? contrast_margin(&contrast) : NAN;
	bool is_estimated = measure.sides[BASELINE].source == SOURCE_ESTIMATED ||
			    measure.sides[CANDIDATE].source == SOURCE_ESTIMATED;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_set_quantity(json, side_names[side], contrast.sides[side].value);
	json_set_quantity(json, "noise", margin);
	json_set_bool(json, "significant", fabs(difference) > margin);
	json_set_bool(json, "estimated", is_estimated);
	return json;
}

void compare_regions_set(json_t *json, const struct trial *trial)
{
	const struct weighing *runs = trial->pairing->runs;
	struct side_regions sides[SIDE_COUNT];
	json_t *rows = json_array();

	for (enum side side = 0; side < SIDE_COUNT; side++)
		side_regions_init(&sides[side], runs[side].filter.run);
	VECTOR_EACH(region, &sides[CANDIDATE].regions.list)
		json_array_append_new(rows,
				      row_to_json(trial, sides, name_of(&sides[CANDIDATE], region),
						  region->depth));
	VECTOR_EACH(region, &sides[BASELINE].regions.list) {
		const char *name = name_of(&sides[BASELINE], region);

		if (!side_regions_find(&sides[CANDIDATE], name))
			json_array_append_new(rows, row_to_json(trial, sides, name, 0));
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		side_regions_deinit(&sides[side]);
	json_set_text(json, "region", filter_region_name(&runs[CANDIDATE].filter));
	json_object_set_new(json, "regions", rows);
}
