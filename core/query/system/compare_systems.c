#include "core/query/system/compare_systems.h"

#include <math.h>

#include "core/base/buffer.h"
#include "core/query/executions.h"
#include "core/query/statistics.h"
#include "core/query/system/configuration.h"
#include "core/query/system/system.h"
#include "core/query/units.h"

/* Two recordings differ by more than the seconds of one do. As shares of the larger mean: */
#define LEAST_NOISE 0.10
#define ASSUMED_NOISE 0.30 /* where a run is too short to show how it varies */

#define TICK_NS 10e6

enum {
	LEAST_BATCHES = 4,
	NAMED_LIMIT = 3
};

struct system_pair {
	struct machine_use sides[SIDE_COUNT];
	size_t compared;
	size_t differing;
	struct buffer examples; /* of figures that differ */
	size_t example_count;
};

static void system_pair_deinit(struct system_pair *pair)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		machine_use_deinit(&pair->sides[side]);
	buffer_deinit(&pair->examples);
}
DEFINE_AUTO_DEINIT(system_pair)

/* Stretches of the run take the place of executions. */
static struct estimate estimate_over_time(const struct machine_figure *figure, size_t bucket_count)
{
	struct batches batches = {bucket_count,
				  bucket_count < BATCH_LIMIT ? bucket_count : BATCH_LIMIT};
	double sums[BATCH_LIMIT] = {0};

	for (size_t i = 0; i < bucket_count; i++) {
		sums[batch_of(&batches, i)] += figure->sums[i];
		batches.divisors[batch_of(&batches, i)] += figure->weights[i];
		batches.divisor_sum += figure->weights[i];
	}
	batches.executions = batches.count;
	return estimate_of(sums, &batches);
}

static bool shows_variation(const struct system_pair *pair)
{
	return pair->sides[BASELINE].buckets.count >= LEAST_BATCHES &&
	       pair->sides[CANDIDATE].buckets.count >= LEAST_BATCHES;
}

/* A share of time can be off by a tick of the kernel's clock in each run. */
static double tick_error(const struct system_pair *pair, const struct figure_type *type)
{
	if (!text_equals(type->unit, "share"))
		return 0;
	return TICK_NS / pair->sides[BASELINE].buckets.length_ns +
	       TICK_NS / pair->sides[CANDIDATE].buckets.length_ns;
}

static double noise_of(const struct system_pair *pair, const struct figure_type *type,
		       const struct machine_figure figures[SIDE_COUNT])
{
	double larger = fmax(fabs(figures[BASELINE].mean), fabs(figures[CANDIDATE].mean));
	struct contrast contrast = {.least_margin = fmax(type->slight, LEAST_NOISE * larger),
				    .risk = 1 - CONFIDENCE};

	if (isnan(figures[BASELINE].mean) || isnan(figures[CANDIDATE].mean))
		return NAN;
	/* Errors in only one run matter, however they bunch up. */
	if (type->aspect == ASPECT_ERRORS && figures[BASELINE].mean * figures[CANDIDATE].mean == 0)
		return type->slight;
	if (!shows_variation(pair))
		return fmax(type->slight, ASSUMED_NOISE * larger) + tick_error(pair, type);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		contrast.sides[side] =
			estimate_over_time(&figures[side], pair->sides[side].buckets.count);
	return contrast_margin(&contrast);
}

static void add_example(struct system_pair *pair, enum resource resource,
			const struct figure_type *type,
			const struct machine_figure figures[SIDE_COUNT])
{
	AUTO_FREE char *before = units_format(figures[BASELINE].mean, type->unit);
	AUTO_FREE char *after = units_format(figures[CANDIDATE].mean, type->unit);
	AUTO_FREE char *title = figure_type_title(resource, type);

	if (pair->example_count++ < NAMED_LIMIT)
		buffer_format(&pair->examples, " %s: %s against %s.", title, after, before);
}

static json_t *side_to_json(const struct machine_use *use, const struct machine_figure *figure)
{
	return json_pack("{s:o, s:o, s:s, s:o, s:o}", "mean", rounded_figure_to_json(figure->mean),
			 "peak", rounded_figure_to_json(figure->peak), "source",
			 value_source_names[figure->source], "device",
			 json_text(figure->device ? figure->device->name : NULL), "values",
			 machine_figure_values_to_json(use, figure));
}

/* The first figure that differs speaks for the resource. */
static json_t *resource_to_json(struct system_pair *pair, enum resource resource)
{
	size_t differing_before = pair->differing;
	json_t *all = json_object();

	for (const struct figure_type *type = resource_types[resource].figures; type->name;
	     type++) {
		struct machine_figure figures[SIDE_COUNT];
		json_t *json = figure_type_to_json(type);

		for (enum side side = 0; side < SIDE_COUNT; side++) {
			figures[side] =
				machine_use_figure(&pair->sides[side], resource, type, NULL);
			json_object_set_new(json, side_names[side],
					    side_to_json(&pair->sides[side], &figures[side]));
		}

		double noise = noise_of(pair, type, figures);
		bool differs = fabs(figures[CANDIDATE].mean - figures[BASELINE].mean) > noise;

		if (differs && pair->differing == differing_before)
			add_example(pair, resource, type, figures);
		pair->compared += !isnan(noise);
		pair->differing += differs;
		json_object_set_new(json, "noise", rounded_figure_to_json(noise));
		json_set_bool(json, "significant", differs);
		json_object_set_new(all, type->name, json);
	}
	return json_pack("{s:s, s:o}", "label", resource_types[resource].label, "figures", all);
}

static json_t *notes_to_json(const struct system_pair *pair)
{
	AUTO(text_list) struct text_list notes = {0};
	double before_ns = pair->sides[BASELINE].buckets.length_ns;
	double after_ns = pair->sides[CANDIDATE].buckets.length_ns;
	AUTO_FREE char *before = units_format(before_ns, "ns");
	AUTO_FREE char *after = units_format(after_ns, "ns");

	text_list_add(&notes, shows_variation(pair)
				      ? "Noise is how each figure varied within the runs, not from "
					"one day or load to another"
				      : "A run is too short to show how its figures vary, so their "
					"noise is assumed");
	if (fmax(before_ns, after_ns) > 1.2 * fmin(before_ns, after_ns))
		text_list_adopt(&notes, text_format("The baseline lasted %s and the candidate %s. "
						    "Figures are means over each",
						    before, after));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (execution_telling(pair->sides[side].profile).ending == ENDING_NONE)
			text_list_adopt(&notes, text_format("The %s's recording is unfinished",
							    side_names[side]));
	}
	return json_text_list(&notes);
}

static char *verdict_text(const struct system_pair *pair)
{
	if (!pair->compared)
		return text_copy("These runs cannot be compared.");
	if (!pair->differing)
		return text_format(
			"None of the candidate's %zu figures differs from the baseline's "
			"beyond noise.",
			pair->compared);
	return text_format("%zu of the candidate's %zu figures differ%s beyond noise.%s",
			   pair->differing, pair->compared, pair->differing == 1 ? "s" : "",
			   buffer_text(&pair->examples));
}

/* A busier machine is neither faster nor slower. */
static void set_verdict(json_t *comparison, const struct system_pair *pair)
{
	AUTO_FREE char *text = verdict_text(pair);
	json_t *gate = json_object_get(comparison, "gate");
	const char *verdict = pair->differing ? "different" : "within-noise";

	json_set_text(comparison, "verdict", pair->compared ? verdict : "not-comparable");
	json_set_text(comparison, "text", text);
	json_object_set_new(comparison, "reasons",
			    pair->compared ? json_array()
					   : json_pack("[s]", "No figure was read in both runs"));
	json_object_set_new(comparison, "notes",
			    pair->compared ? notes_to_json(pair) : json_array());
	json_set_quantity(comparison, "change", NAN);
	json_set_quantity(comparison, "noise", NAN);
	json_set_text(comparison, "noise_source", shows_variation(pair) ? "time" : "assumed");
	json_set_quantity(json_object_get(comparison, "measure"), "noise", NAN);
	if (!gate)
		return;
	json_set_text(gate, "result", "not-comparable");
	json_set_text(gate, "text",
		      "System runs are neither faster nor slower. If they watched a command, "
		      "--metric elapsed judges its time.");
}

/* The configuration tells all that the short description of a machine does, but for its name. */
static void set_differences(json_t *comparison, const struct system_pair *pair)
{
	json_t *differences = json_object_get(comparison, "differences");

	for (size_t i = json_array_size(differences); i-- > 0;) {
		const json_t *row = json_array_get(differences, i);

		if (text_equals(json_get_text(row, "kind"), "machine") &&
		    !text_equals(json_get_text(row, "name"), "hostname"))
			json_array_remove(differences, i);
	}
	configuration_add_differences(differences, pair->sides[BASELINE].configuration,
				      pair->sides[CANDIDATE].configuration);
}

void system_comparison_set(json_t *comparison, const struct profile *const profiles[SIDE_COUNT],
			   const struct compare_request *request)
{
	const char *measure = request->pairing.selection.metric;
	AUTO(system_pair) struct system_pair pair = {0};
	json_t *json = json_object();

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		json_t *axis = json_object();

		machine_use_init(&pair.sides[side], profiles[side]);
		machine_use_set_axis(axis, &pair.sides[side]);
		json_object_set_new(json, side_names[side], axis);
	}
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
		json_object_set_new(json, resource_types[resource].name,
				    resource_to_json(&pair, resource));
	json_object_set_new(json, "processes", compared_processes_to_json(profiles));
	json_object_set_new(comparison, "system", json);
	set_differences(comparison, &pair);
	if (!measure || !*measure)
		set_verdict(comparison, &pair);
}
