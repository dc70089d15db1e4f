#include "core/query/compare/compare_waits.h"

#include "core/query/units.h"

/* Elapsed time has changed from this share on, whatever its noise. */
#define LEAST_ELAPSED_CHANGE 0.10

/* Other programs' load is mentioned from this share of the machine. */
#define NOTABLE_OTHER_LOAD 0.25

struct compared_part {
	size_t part;
	struct contrast contrast;
};

static const struct profile *profile_of(const struct pairing *pairing, enum side side)
{
	return pairing->runs[side].profile;
}

static bool is_wait_run(const struct pairing *pairing, enum side side)
{
	return pairing->runs[side].filter.waits != NULL;
}

static const char *wait_method(const struct pairing *pairing, enum side side)
{
	return json_get_text(json_object_get(profile_of(pairing, side)->facts, "recording"),
			     "wait_stacks");
}

bool runs_see_waits_differently(const struct pairing *pairing)
{
	return pairing_has_waits(pairing) &&
	       !text_equals(wait_method(pairing, BASELINE), wait_method(pairing, CANDIDATE));
}

void trial_check_analyses(struct trial *trial)
{
	const struct pairing *pairing = trial->pairing;
	enum side side = is_wait_run(pairing, BASELINE) ? BASELINE : CANDIDATE;
	bool has_cpu_time =
		metric_find(profile_of(pairing, other_side(side)), CPU_TIME_METRIC) != NO_INDEX;

	if (is_wait_run(pairing, BASELINE) == is_wait_run(pairing, CANDIDATE) || !has_cpu_time)
		return;
	if (trial->measure->kind == MEASURE_SAMPLES &&
	    (!pairing->is_metric_chosen || !pairing_has_one_metric(pairing)))
		ADD_SENTENCE(&trial->reasons,
			     "Only the %s is a wait analysis. Record both alike, or choose a "
			     "metric that both have, such as cpu-time or elapsed",
			     side_names[side]);
	else
		ADD_SENTENCE(&trial->notes,
			     "Only the %s is a wait analysis, which makes each of its context "
			     "switches cost more",
			     side_names[side]);
}

/* Less waiting is no gain if it became spinning or idling, and more is no loss if threads were
 * added. */
static void check_elapsed(struct trial *trial)
{
	const struct pairing *pairing = trial->pairing;
	struct measure measure = measure_of_elapsed(pairing);
	struct contrast elapsed = noise_contrast_measure(&trial->model, &measure);
	double change = contrast_difference(&elapsed);
	double waited = contrast_difference(&trial->contrast);
	bool has_changed =
		fabs(change) > fmax(contrast_margin(&elapsed),
				    LEAST_ELAPSED_CHANGE * elapsed.sides[BASELINE].value);
	bool waits_differ = fabs(waited) > trial->margin;
	bool is_whole = !pairing->runs[BASELINE].filter.has_chosen_labels;
	const char *title = pairing->runs[BASELINE].filter.region ? "Region time" : "Elapsed time";
	AUTO_FREE char *before = units_format(elapsed.sides[BASELINE].value, "ns");
	AUTO_FREE char *after = units_format(elapsed.sides[CANDIDATE].value, "ns");

	if (isnan(change) || run_is_window(profile_of(pairing, BASELINE)))
		return;
	if (waits_differ && has_changed && waited * change < 0)
		ADD_SENTENCE(is_whole ? &trial->reasons : &trial->notes,
			     "The candidate has %s %s, but took %s against %s. Compare their "
			     "%s instead",
			     waited < 0 ? "less" : "more", trial->measure->label, after, before,
			     measure.label);
	else if (has_changed && !waits_differ)
		ADD_SENTENCE(&trial->notes,
			     "%s is %s against %s, which this verdict does not judge", title, after,
			     before);
	else if (waits_differ)
		ADD_SENTENCE(&trial->notes,
			     "This adds up the time of all threads. %s is %s against %s", title,
			     after, before);
}

static double part_difference(const struct trial *trial, size_t part)
{
	struct contrast contrast = noise_contrast_part(&trial->model, part);

	return contrast_difference(&contrast);
}

static void caution_about_load(struct trial *trial)
{
	double waited = contrast_difference(&trial->contrast);
	struct wait_mix *const *mixes = trial->pairing->mixes;
	double load = fmax(mixes[BASELINE]->other_load, mixes[CANDIDATE]->other_load);
	AUTO_FREE char *percent = units_format_share(load);

	if (load >= NOTABLE_OTHER_LOAD && fabs(waited) <= trial->margin)
		ADD_SENTENCE(&trial->notes,
			     "Other programs took %s of the machine's CPUs, which widens the noise",
			     percent);
	if (fabs(waited) > trial->margin && part_difference(trial, REASON_CPU) / waited > 0.5)
		ADD_SENTENCE(&trial->notes, "Most of the difference is in waiting for a CPU, which "
					    "the machine's other load also changes");
}

/* A total can hide that one kind of waiting gave way to another. */
static void point_to_reasons(struct trial *trial)
{
	if (fabs(contrast_difference(&trial->contrast)) > trial->margin)
		return;
	for (size_t part = 0; part < MIX_PART_COUNT; part++) {
		struct contrast contrast = noise_contrast_part(&trial->model, part);

		if (contrast_is_significant(&contrast))
			ADD_SENTENCE(&trial->notes,
				     "The time for the reason \"%s\" is %s, beyond noise",
				     wait_part_name(part),
				     contrast_difference(&contrast) < 0 ? "less" : "more");
	}
}

void trial_check_waits(struct trial *trial)
{
	if (trial->measure->kind != MEASURE_SAMPLES || !pairing_has_waits(trial->pairing))
		return;
	if (runs_see_waits_differently(trial->pairing) &&
	    trial->pairing->runs[BASELINE].filter.has_chosen_labels) {
		ADD_SENTENCE(
			&trial->reasons,
			"The runs saw their waits in different ways, so their labels do not "
			"line up. Record both as the same user, or compare all of their waits");
		return;
	}
	check_elapsed(trial);
	if (!trial_is_fair(trial))
		return;
	caution_about_load(trial);
	if (runs_see_waits_differently(trial->pairing))
		ADD_SENTENCE(&trial->notes,
			     "The runs saw their waits in different ways, so only their totals are "
			     "judged, and not their reasons or functions");
	else
		point_to_reasons(trial);
}

static int compare_parts(const void *left_item, const void *right_item)
{
	const struct compared_part *left = left_item;
	const struct compared_part *right = right_item;
	int order = COMPARE(fabs(contrast_difference(&right->contrast)),
			    fabs(contrast_difference(&left->contrast)));

	return order ? order : COMPARE(left->part, right->part);
}

static json_t *part_to_json(const struct compared_part *row, bool has_noise)
{
	json_t *json = json_object();

	json_set_text(json, "reason", wait_part_name(row->part));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_set_quantity(json, side_names[side], row->contrast.sides[side].value);
	json_set_quantity(json, "noise", has_noise ? contrast_margin(&row->contrast) : NAN);
	json_set_bool(json, "significant", has_noise && contrast_is_significant(&row->contrast));
	return json;
}

static json_t *parts_to_json(const struct trial *trial)
{
	const struct pairing *pairing = trial->pairing;
	struct noise_model model = noise_model_of(pairing, pairing->divisor);
	bool has_noise = trial_is_fair(trial) && !runs_see_waits_differently(pairing);
	AUTO_VECTOR VECTOR(struct compared_part) rows = {0};
	json_t *array = json_array();

	for (size_t part = 0; part < MIX_PART_COUNT; part++) {
		struct contrast contrast = noise_contrast_part(&model, part);

		if (contrast.sides[BASELINE].value != 0 || contrast.sides[CANDIDATE].value != 0)
			VECTOR_PUSH(&rows, (struct compared_part){part, contrast});
	}
	VECTOR_SORT(&rows, compare_parts);
	VECTOR_EACH(row, &rows)
		json_array_append_new(array, part_to_json(row, has_noise));
	return array;
}

static json_t *idle_to_json(const struct pairing *pairing)
{
	json_t *json = json_object();

	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_set_quantity(json, side_names[side],
				  pairing_scaled(pairing, side, pairing->runs[side].idle_ns));
	json_set_bool(json, "included", pairing->runs[BASELINE].filter.includes_idle);
	return json;
}

void compare_waits_set(json_t *json, const struct trial *trial)
{
	bool has_waits = pairing_has_waits(trial->pairing);

	json_object_set_new(json, "wait_reasons", has_waits ? parts_to_json(trial) : json_null());
	json_object_set_new(json, "idle", has_waits ? idle_to_json(trial->pairing) : json_null());
}
